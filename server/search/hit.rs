//! A found passage as it is shown: where it is, and its masked text.
//!
//! A *document* is a whole note, or one item of a dialect whose items are found one by one, such as an atom. An
//! atom is one dated fact in a list.
//!
//! The ranking hands over a `Found`, in which `matched` is the passage that scored and `shown` is the document to show.
//! That is the passage's own document, unless its note is superseded: then the note's successor is shown.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::language::Language;
use super::lead_in::lead_in;
use super::order::Found;
use super::passage_id::PassageId;
use super::passages::{self, Outline, Passage};
use super::query::{Counts, Query};
use crate::drift::past::sentence_around;
use crate::drift::stale_paths::{PathStatus, StalePath};
use crate::note::{Mask, Note, PublicText, public, public_struct};
use crate::syntax::position::{LineIndex, Unit};
use crate::syntax::text::{after_bullet, line_at, lines_in, one_line, shorten, span_at};
use crate::syntax::words::words;
use crate::syntax::{Slice, Span};

/// The length to which a hit's one-line texts, such as its description, are shortened.
const MAX_TEXT_LEN: usize = 200;
/// The limit on `Hit::sentences`.
const MAX_SENTENCES_BYTES: usize = 340;
/// The length to which each part of `Hit::lead_in` is shortened.
const MAX_LEAD_IN_CHARS: usize = 80;
/// A note or a section up to this long is quoted whole.
const MAX_QUOTE_BYTES: usize = 800;

#[derive(Clone, Debug, serde::Serialize)]
pub struct Hit {
    /// The size of the note's body, or of the dialect's item.
    pub bytes: usize,
    pub date: Option<PublicText>,
    /// A line to list it by: the item's text, the note's description, or else its title and the line that matched.
    pub description: PublicText,
    /// The note's absolute path.
    #[serde(skip)]
    pub file: PathBuf,
    /// The paths that the passage mentions and that have since moved or gone.
    pub gone: Vec<GonePath>,
    /// The headings that the passage stands under, and the line that introduces its list, with ` > ` between them.
    pub heading: PublicText,
    #[serde(skip)]
    pub id: PassageId,
    /// The passage's line that has the most of the query's words, from 1.
    pub line: usize,
    /// The query's words that the note has.
    pub matched: Vec<PublicText>,
    /// The passage's own text, or all of a short note or section.
    pub passage: PublicText,
    /// The line on which `passage` starts.
    pub passage_line: usize,
    pub path: PublicText,
    /// Whose memory it is, in a search of several projects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<PublicText>,
    pub score: f64,
    pub status: &'static str,
    /// What `line` says. It is empty if the line is in the front matter, or the query has no words.
    pub text: PublicText,
    pub title: PublicText,
    /// `text`, but as whole sentences where those are short, since a line of wrapped prose starts and ends anywhere.
    #[serde(skip)]
    pub sentences: PublicText,
    /// What `sentences` stands under: the nearest headings, and the line that introduces its list, with ` > ` between
    /// them. It is empty for a dialect's item, which stands alone.
    #[serde(skip)]
    pub lead_in: PublicText,
    /// What the front matter says that the note is about. Unlike `description`, it has no fallback and may be empty.
    #[serde(skip)]
    pub own_description: PublicText,
    /// Whether the query's words are all in comments, which `text` shows and `passage` leaves out.
    #[serde(skip)]
    pub matches_only_in_comments: bool,
}

public_struct!(Hit: bytes, date, description, file, gone, heading, id, line, matched, passage, passage_line, path, project,
    score, status, text, title, sentences, lead_in, own_description, matches_only_in_comments);

/// The text by which a list shows a hit.
pub struct Excerpt {
    /// What the note is about.
    pub subject: PublicText,
    /// The sentences that matched, after what they stand under. `None` if `subject` says all that already.
    pub quote: Option<PublicText>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct GonePath {
    /// Where it is now, if git knows.
    pub moved_to: Option<PublicText>,
    pub path: PublicText,
}

public_struct!(GonePath: moved_to, path);

impl Hit {
    /// Builds the hit from `note`, the file that is shown, and `stale`, the moved or missing paths that it mentions.
    /// The hit's `path` is relative to `base`. Returns `None` if the note has changed since it was indexed.
    pub(super) fn new(
        found: &Found,
        note: &Note,
        query: &Query,
        base: &Path,
        stale: &[StalePath],
    ) -> Option<Self> {
        let file = found.shown.file;
        let document = found.shown.document;
        let reader = Reader {
            note,
            // This is `None` if the note's text is not the one that was indexed.
            mask: file.mask(note)?,
            outline: Outline::of(note),
            language: file.language,
            query,
        };
        let whole = document.span(note);
        let passages = passages::split(note, whole);
        let position = position_shown(found, query);
        let from_passage = passages.get(position..)?;
        let passage = from_passage.first()?;
        let quoted = reader.span_to_quote(whole, from_passage);
        let BestLine { line, has_match } = reader.best_line(document.item, passage);
        let is_in_body = line.start() >= note.body_start() && !query.is_empty();
        let text = if is_in_body { reader.line_text(line) } else { PublicText::default() };
        let sentences =
            reader.sentences(line, passage).filter(|_| is_in_body).unwrap_or_else(|| text.clone());
        let title = note.card.title.map(|text| before_comment(text).to_owned());
        // `item` is where the text of a dialect's item is, and `None` for a whole note.
        let description = match document.item {
            Some(item) => reader.mask.public_without_comments(note, item).map(bare_words),
            None if !note.card.description.is_empty() => note.card.description.clone(),
            // The body's first line is usually the title itself, and a line above it is front matter.
            None if !has_match || line.start() <= whole.start() => title.clone(),
            None => public!("{}: {}", title, text),
        };
        // A hit that stands for the whole note warns of all its paths, those in the front matter too.
        let is_whole_note = document.item.is_none() && (quoted == whole || query.is_empty());
        let lines = LineIndex::new(&note.text, Unit::Byte);
        Some(Self {
            bytes: whole.len(),
            date: file.date_of(document).map(|date| public!("{}", date)),
            description: description.map(|text| shorten(text, MAX_TEXT_LEN)),
            file: note.path.clone(),
            gone: reader
                .gone_paths(stale, if is_whole_note { Span::new(0, note.text.len()) } else { quoted }),
            heading: reader.heading(passage, quoted),
            id: PassageId::new(found.shown, position),
            line: lines.line(line.start()) + 1,
            matched: words_matched(found, query),
            passage: reader.mask.public_without_comments(note, quoted),
            passage_line: lines.line(reader.first_shown(quoted)) + 1,
            path: PublicText::path(base, &note.path),
            project: None,
            score: (f64::from(found.matched.score) * 100.0).round() / 100.0,
            status: file.status.name(),
            text,
            title,
            sentences,
            lead_in: if document.item.is_none() && is_in_body {
                reader.lead_in(passage, line)
            } else {
                "".into()
            },
            matches_only_in_comments: has_match && reader.matches_only_in_comments(line, quoted),
            own_description: note.card.description.map(|text| shorten(text, MAX_TEXT_LEN)),
        })
    }

    pub fn excerpt(&self) -> Excerpt {
        let parts = [&self.lead_in, &self.sentences].into_iter().filter(|part| !part.is_empty());
        let quote = PublicText::join(parts, " > ");
        if self.description.contains(quote.trim_end_matches('…')) {
            return Excerpt { subject: self.description.clone(), quote: None };
        }
        // Such a description only adds a line to the title, and the quote has that line.
        let is_title_and_line = self.own_description.is_empty() && self.description.starts_with(&*self.title);
        let subject = if is_title_and_line { &self.title } else { &self.description };
        Excerpt { subject: subject.map(|text| shorten(text, MAX_TEXT_LEN)), quote: Some(quote) }
    }

    /// Returns a sentence that warns of the paths that have gone, if any has.
    pub fn staleness(&self) -> Option<PublicText> {
        const MAX_SHOWN: usize = 3;
        if self.gone.is_empty() {
            return None;
        }
        let clause = |gone: &GonePath| match &gone.moved_to {
            Some(to) => public!("{} is now {}", gone.path, to),
            None => public!("{} is gone", gone.path),
        };
        let mut clauses: Vec<PublicText> = self.gone.iter().take(MAX_SHOWN).map(clause).collect();
        if self.gone.len() > MAX_SHOWN {
            clauses.push(public!("and {} more", self.gone.len() - MAX_SHOWN));
        }
        Some(public!("May be out of date: {}.", PublicText::join(clauses, "; ")))
    }
}

/// Returns the position of the passage that matched. If a successor is shown instead, it is the first of the
/// successor's passages with the most of the query's words.
fn position_shown(found: &Found, query: &Query) -> usize {
    if !found.is_successor() {
        return found.matched.position;
    }
    let counts = query.count_in_document(found.shown.document, found.shown.file.language);
    let best = counts.passages.iter().enumerate().min_by_key(|(_, counts)| Reverse(counts.distinct()));
    best.map_or(0, |(position, _)| position)
}

/// Returns the query's words that the document has. If the document covers many separate topics, as a long list does,
/// only the words in the matched passage and in the header count. The header is the note's name, description and tags.
fn words_matched(found: &Found, query: &Query) -> Vec<PublicText> {
    let source = found.matched.source;
    let mut counts = query.count_in_document(source.document, source.file.language);
    match counts.passages.get_mut(found.matched.position) {
        Some(in_passage) if source.document.has_many_topics() => {
            in_passage.include(&counts.header);
            query.words_counted(in_passage)
        }
        _ => query.words_counted(&counts.whole),
    }
}

/// The line of a note that a hit points to.
struct BestLine {
    line: Span,
    /// Whether the line has any of the query's terms.
    has_match: bool,
}

/// Takes the parts of a hit out of its note.
struct Reader<'a> {
    note: &'a Note,
    mask: Mask<'a>,
    outline: Outline<'a>,
    language: Language,
    query: &'a Query,
}

impl Reader<'_> {
    /// `passages` runs from the passage to show to the end of the document. Returns the longest text around that
    /// passage that fits `MAX_QUOTE_BYTES`: the `whole` document, a section, or the passage with the passages that
    /// continue it. The text runs on because a note's advice often comes after the words that matched.
    fn span_to_quote(&self, whole: Span, passages: &[Passage]) -> Span {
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
    fn heading(&self, passage: &Passage, quoted: Span) -> PublicText {
        let above = self.outline.context(passage).into_iter().filter(|span| !quoted.overlaps(*span));
        let texts = above.map(|span| self.mask.public_without_comments(self.note, span).map(one_line));
        PublicText::join(texts.filter(|text| !text.is_empty()), " > ")
    }

    fn lead_in(&self, passage: &Passage, line: Span) -> PublicText {
        let spans = lead_in(self.note, &self.outline, passage, line).into_iter();
        let texts = spans.map(|span| self.mask.public_without_comments(self.note, span));
        let short = texts.map(|text| text.map(|text| shorten(&bare_words(text), MAX_LEAD_IN_CHARS)));
        PublicText::join(short.filter(|text| !text.is_empty()), " > ")
    }

    /// Returns where the quoted text starts, which is below any comment or private text at the top.
    fn first_shown(&self, span: Span) -> usize {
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
    fn matches_only_in_comments(&self, best_line: Span, quoted: Span) -> bool {
        span_at(&self.note.markdown.comments, best_line.trimmed(&self.note.text).start()).is_some()
            && self.note.markdown.outside_comments(quoted).into_iter().all(|part| self.count_terms(part) == 0)
    }

    /// Returns the `stale` paths that lie within `span`, each once, apart from any that the mask hides.
    fn gone_paths(&self, stale: &[StalePath], span: Span) -> Vec<GonePath> {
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
    fn best_line(&self, item: Option<Span>, passage: &Passage) -> BestLine {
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
    fn sentences(&self, line: Span, passage: &Passage) -> Option<PublicText> {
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
    fn line_text(&self, line: Span) -> PublicText {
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
fn bare_words(text: &str) -> String {
    let text = after_bullet(text).or_else(|| text.trim_start_matches('#').strip_prefix(' ')).unwrap_or(text);
    one_line(text)
}

fn before_comment(line: &str) -> &str {
    line.split("<!--").next().unwrap_or_default().trim_end()
}
