//! A found passage as it is shown: where it is, and its masked text.
//!
//! A *document* is a whole note, or one item of a dialect whose items are found one by one, such as an atom. An
//! atom is one dated fact in a list.
//!
//! The ranking hands over a `Found`, in which `matched` is the passage that scored and `shown` is the document to show.
//! That is the passage's own document, unless its note is superseded: then the note's successor is shown.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::hit_text::{BestLine, GonePath, MAX_TEXT_LEN, Reader, bare_words};
use super::order::Found;
use super::passage_id::PassageId;
use super::passages::{self, Outline};
use super::query::Query;
use crate::drift::stale_paths::StalePath;
use crate::note::{Note, PublicText, public, public_struct};
use crate::syntax::Span;
use crate::syntax::position::{LineIndex, Unit};
use crate::syntax::text::shorten;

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

fn before_comment(line: &str) -> &str {
    line.split("<!--").next().unwrap_or_default().trim_end()
}
