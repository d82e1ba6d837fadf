//! Takes the texts of a `Hit` out of its note: the line that matched, its sentences, the passage to quote and the
//! headings above it. All of them pass the note's mask.

use std::cmp::Reverse;

use super::language::Language;
use super::lead_in::lead_in;
use super::passages::{Outline, Passage};
use super::query::{Counts, Query};
use crate::drift::past::sentence_around;
use crate::drift::stale_paths::{PathStatus, StalePath};
use crate::note::{Mask, Note, PublicText, public_struct};
use crate::syntax::text::{after_bullet, line_at, lines_in, one_line, shorten, span_at};
use crate::syntax::words::words;
use crate::syntax::{Slice, Span};

/// The length to which a hit's one-line texts, such as its description, are shortened.
pub(super) const MAX_TEXT_LEN: usize = 200;
/// The limit on `Hit::sentences`.
const MAX_SENTENCES_BYTES: usize = 340;
/// The length to which each part of `Hit::lead_in` is shortened.
const MAX_LEAD_IN_CHARS: usize = 80;
/// A note or a section up to this long is quoted whole.
const MAX_QUOTE_BYTES: usize = 800;

/// A path that a passage mentions, and that has since moved or gone.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct GonePath {
    /// Where it is now, if git knows.
    pub moved_to: Option<PublicText>,
    pub path: PublicText,
}

public_struct!(GonePath: moved_to, path);

/// The line of a note that a hit points to.
pub(super) struct BestLine {
    pub line: Span,
    /// Whether the line has any of the query's terms.
    pub has_match: bool,
}

/// Takes the parts of a hit out of its note.
pub(super) struct Reader<'a> {
    pub note: &'a Note,
    pub mask: Mask<'a>,
    pub outline: Outline<'a>,
    pub language: Language,
    pub query: &'a Query,
}

impl Reader<'_> {
    /// `passages` runs from the passage to show to the end of the document. Returns the longest text around that
    /// passage that fits `MAX_QUOTE_BYTES`: the `whole` document, a section, or the passage with the passages that
    /// continue it. The text runs on because a note's advice often comes after the words that matched.
    pub fn span_to_quote(&self, whole: Span, passages: &[Passage]) -> Span {
        let Some(first) = passages.first().filter(|_| whole.len() > MAX_QUOTE_BYTES) else {
            return whole.trimmed(&self.note.text);
        };
        // A list's item stands alone, so it is not widened to its section.
        if !first.is_item {
            let text = &self.note.text;
            let headings = self.outline.headings_above(first.span);
            let mut sections =
                headings.into_iter().map(|heading| self.note.markdown.section(text, heading).trimmed(text));
            if let Some(section) = sections.find(|section| section.len() <= MAX_QUOTE_BYTES) {
                return section;
            }
        }
        // The passages of one section, or of one long item, share a `topic`.
        let continuing = passages.iter().take_while(|next| next.topic == first.topic);
        let spans = continuing.map(|next| first.span.join(next.span));
        spans.take_while(|span| span.len() <= MAX_QUOTE_BYTES).last().unwrap_or(first.span)
    }

    /// Joins the headings above the passage, apart from those that `quoted` shows already.
    pub fn heading(&self, passage: &Passage, quoted: Span) -> PublicText {
        let above = self.outline.context(passage).into_iter().filter(|span| !quoted.overlaps(*span));
        let texts = above.map(|span| self.mask.public_without_comments(self.note, span).map(one_line));
        PublicText::join(texts.filter(|text| !text.is_empty()), " > ")
    }

    pub fn lead_in(&self, passage: &Passage, line: Span) -> PublicText {
        let spans = lead_in(self.note, &self.outline, passage, line).into_iter();
        let texts = spans.map(|span| self.mask.public_without_comments(self.note, span));
        let short = texts.map(|text| text.map(|text| shorten(&bare_words(text), MAX_LEAD_IN_CHARS)));
        PublicText::join(short.filter(|text| !text.is_empty()), " > ")
    }

    /// Returns where the quoted text starts, which is below any comment or private text at the top.
    pub fn first_shown(&self, span: Span) -> usize {
        let public = self
            .note
            .markdown
            .outside_comments(span)
            .into_iter()
            .flat_map(|part| self.mask.public_parts(part));
        let first = public.map(|part| part.trimmed(&self.note.text)).find(|part| !part.is_empty());
        first.unwrap_or(span).start()
    }

    /// Whether the `best_line` starts in a comment, and what is `quoted` has no word of the query outside comments.
    pub fn matches_only_in_comments(&self, best_line: Span, quoted: Span) -> bool {
        span_at(&self.note.markdown.comments, best_line.trimmed(&self.note.text).start()).is_some()
            && self.note.markdown.outside_comments(quoted).into_iter().all(|part| self.count_terms(part) == 0)
    }

    /// Returns the `stale` paths that lie within `span`, each once, apart from any that the mask hides.
    pub fn gone_paths(&self, stale: &[StalePath], span: Span) -> Vec<GonePath> {
        let mut all = Vec::new();
        for stale in stale.iter().filter(|stale| span.covers(stale.span)) {
            let moved_to = match &stale.status {
                PathStatus::Moved { to, .. } => Some(PublicText::from_outside(to)),
                _ => None,
            };
            let gone = self.mask.unhidden(stale.span).map(|path| GonePath { moved_to, path });
            all.extend(gone.filter(|gone| !all.contains(gone)));
        }
        all
    }

    /// Returns how many of the query's different words and identifiers the public text of `span` has.
    fn count_terms(&self, span: Span) -> usize {
        let mut counts = Counts::default();
        for part in self.mask.public_parts(span) {
            self.query.count_in_text(&mut counts, self.note.slice(part), self.language, /* weight */ 1);
        }
        counts.distinct()
    }

    /// Returns the line with the most of the query's terms. In a tie, a line of the passage wins, then a heading above
    /// it, then a line of the front matter. With no query or no line, the result spans the whole `item` or note.
    pub fn best_line(&self, item: Option<Span>, passage: &Passage) -> BestLine {
        let note = self.note;
        let item_or_note = item.unwrap_or(Span::new(0, note.text.len()));
        if self.query.is_empty() {
            return BestLine { line: item_or_note, has_match: false };
        }
        let mut places = vec![passage.span];
        if item.is_none() {
            let headings = self.outline.headings_above(passage.span).into_iter().rev();
            places.extend(headings.filter_map(|position| Some(note.markdown.headings.get(position)?.span)));
            places.push(note.front.span);
        }
        let lines =
            places.into_iter().flat_map(|span| lines_in(&note.text, span)).filter(|line| !line.is_blank());
        let counted = lines.map(|line| (line.span(), self.count_terms(line.span())));
        counted.min_by_key(|(_, terms)| Reverse(*terms)).map_or(
            BestLine { line: item_or_note, has_match: false },
            |(line, terms)| BestLine { line, has_match: terms > 0 },
        )
    }

    /// Returns the first word of `line` that the query has.
    fn first_match(&self, line: Span) -> Option<Span> {
        let note = self.note;
        let public_words = self.mask.public_parts(line).into_iter().flat_map(|part| words(note.slice(part)));
        public_words.map(|word| note.span_of(word)).find(|word| self.count_terms(*word) > 0)
    }

    /// Returns the sentences that `line` is a part of, or else the one with its first match. `None` if even that is
    /// long, if the line is code, or if it is not in the passage, as a heading above it is not.
    pub fn sentences(&self, line: Span, passage: &Passage) -> Option<PublicText> {
        let note = self.note;
        let mut line_words = words(note.slice(line)).map(|word| note.span_of(word));
        let first_word = line_words.next().filter(|word| passage.span.covers(*word))?;
        if self.is_in_code_block(line) {
            return None;
        }
        let all_words = first_word.join(line_words.last().unwrap_or(first_word));
        // `sentence_around` stops before the full stop.
        let with_full_stop =
            |span: Span| Span::new(span.start(), note.text.ceil_char_boundary(span.end() + 1));
        let around = |span| with_full_stop(sentence_around(note, span)).trimmed(&note.text);
        let mut spans = [Some(all_words), self.first_match(line)].into_iter().flatten().map(around);
        let span = spans.find(|span| span.len() <= MAX_SENTENCES_BYTES && passage.span.covers(*span))?;
        Some(self.mask.public_without_comments(note, span).map(bare_words))
    }

    /// Whether all of the line is code. A line that only starts with a code span is prose.
    fn is_in_code_block(&self, line: Span) -> bool {
        let text = line.trimmed(&self.note.text);
        self.note.markdown.in_code(text.start()) && !self.note.slice(text).starts_with('`')
    }

    /// Returns the span's text without comments, unless it lies within a comment of several lines.
    fn shown_text(&self, span: Span) -> PublicText {
        let is_inside = |comment: Span| comment.start() < line_at(&self.note.text, span.start()).start;
        if span_at(&self.note.markdown.comments, span.start()).is_some_and(is_inside) {
            return self.mask.public(span);
        }
        self.mask.public_without_comments(self.note, span)
    }

    /// Returns the line's words. A long line is cut so that its first match shows.
    pub fn line_text(&self, line: Span) -> PublicText {
        const BYTES_BEFORE_MATCH: usize = 50;
        let note = self.note;
        let offset = self.first_match(line).map_or(line.start(), |word| word.start());
        if line.len() <= MAX_TEXT_LEN || offset < line.start() + MAX_TEXT_LEN - BYTES_BEFORE_MATCH {
            return self.shown_text(line).map(|text| shorten(&bare_words(text), MAX_TEXT_LEN));
        }
        let lead = note.text.before(offset).after(note.text.ceil_char_boundary(offset - BYTES_BEFORE_MATCH));
        let start = offset - lead.split_once(' ').map_or(lead, |(_, whole_words)| whole_words).len();
        let rest = self.shown_text(Span::new(start, line.end()));
        rest.map(|text| shorten(&format!("…{}", one_line(text)), MAX_TEXT_LEN))
    }
}

/// Returns the text on one line, without its bullet or heading marks.
pub(super) fn bare_words(text: &str) -> String {
    let text = after_bullet(text).or_else(|| text.trim_start_matches('#').strip_prefix(' ')).unwrap_or(text);
    one_line(text)
}
