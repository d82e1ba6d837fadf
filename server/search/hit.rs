//! A found passage, as it is shown.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::Found;
use super::query::{Counts, Query};
use crate::drift::stale_paths::{PathStatus, StalePath};
use crate::note::{Mask, Note, PublicText, public, public_struct};
use crate::syntax::position::{LineIndex, Unit};
use crate::syntax::text::{after_bullet, lines_in, one_line, shorten};
use crate::syntax::words::words;
use crate::syntax::{Slice, Span};

const MAX_TEXT_LEN: usize = 200;

#[derive(Clone, Debug, serde::Serialize)]
pub struct Hit {
    pub bytes: usize,
    pub date: Option<PublicText>,
    pub description: PublicText,
    /// The note's absolute path.
    #[serde(skip)]
    pub file: PathBuf,
    /// The paths that it mentions and that have since moved or gone.
    pub gone: Vec<Gone>,
    /// The line that has the most of the query's words, from 1.
    pub line: usize,
    /// The query's words that it has.
    pub matched: Vec<PublicText>,
    pub path: PublicText,
    /// Whose memory it is, in a search of several projects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<PublicText>,
    pub score: f64,
    pub status: &'static str,
    /// What that line says. It is empty if the line is in the front matter, or nothing was asked.
    pub text: PublicText,
    pub title: PublicText,
}

public_struct!(Hit: bytes, date, description, file, gone, line, matched, path, project, score, status, text, title);

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Gone {
    /// Where it is now, if git knows.
    pub moved_to: Option<PublicText>,
    pub path: PublicText,
}

public_struct!(Gone: moved_to, path);

impl Hit {
    /// `note` is that of the row that is shown. Returns `None` if it has changed since it was catalogued.
    pub fn new(found: &Found, note: &Note, query: &Query, base: &Path, stale: &[StalePath]) -> Option<Self> {
        let Found { matched, shown } = found;
        let mask = shown.mask(note)?;
        let span = shown.entry.unwrap_or(note.span_of(note.body()));
        let (line, has_match) = best_line(note, &mask, shown.entry, query);
        let is_in_body = line.start() >= note.body_start() && !query.is_empty();
        let text = if is_in_body { line_text(note, &mask, line, query) } else { PublicText::default() };
        let description = match shown.entry {
            Some(entry) => mask.public(entry).map(bare_words),
            None if !note.card.description.is_empty() => note.card.description.clone(),
            None if !has_match || line.start() <= span.start() => note.card.title.clone(),
            None => public!("{}: {}", note.card.title, text),
        };
        let catalog = &matched.collection.catalog;
        Some(Self {
            bytes: span.len(),
            date: shown.date.map(|date| public!("{}", date)),
            description: description.map(|text| shorten(text, MAX_TEXT_LEN)),
            file: note.path.clone(),
            gone: gone(stale, &mask, shown.entry),
            line: LineIndex::new(&note.text, Unit::Byte).line(line.start()) + 1,
            matched: query.words_counted(&query.look_up(0.0, |term| catalog.frequency(matched.row, term))),
            path: PublicText::path(base, &note.path),
            project: None,
            score: (f64::from(matched.score) * 100.0).round() / 100.0,
            status: shown.status.name(),
            text,
            title: note.card.title.clone(),
        })
    }

    /// Returns a sentence that warns of the paths that have gone, if any has.
    pub fn staleness(&self) -> Option<PublicText> {
        const MAX_SHOWN: usize = 3;
        let clause = |gone: &Gone| match &gone.moved_to {
            Some(to) => public!("{} is now {}", gone.path, to),
            None => public!("{} is gone", gone.path),
        };
        let more = self.gone.len().saturating_sub(MAX_SHOWN);
        let clauses = self
            .gone
            .iter()
            .take(MAX_SHOWN)
            .map(clause)
            .chain((more > 0).then(|| public!("and {} more", more)));
        (!self.gone.is_empty()).then(|| public!("May be out of date: {}.", PublicText::join(clauses, "; ")))
    }
}

/// Returns each of the public paths once. Those of a file's other entries say nothing of this one.
fn gone(stale: &[StalePath], mask: &Mask, entry: Option<Span>) -> Vec<Gone> {
    let mut all = Vec::new();
    for StalePath { span, status } in
        stale.iter().filter(|it| entry.is_none_or(|entry| entry.covers(it.span)))
    {
        let moved_to = match status {
            PathStatus::Moved { to, .. } => Some(PublicText::from_outside(to)),
            _ => None,
        };
        let gone = mask.unhidden(*span).map(|path| Gone { moved_to, path });
        all.extend(gone.filter(|it| !all.contains(it)));
    }
    all
}

/// Returns the first line with the most of the query's terms, and whether it has any. The body wins a tie.
fn best_line(note: &Note, mask: &Mask, entry: Option<Span>, query: &Query) -> (Span, bool) {
    let extent = entry.unwrap_or(Span::new(0, note.text.len()));
    if query.is_empty() {
        return (extent, false);
    }
    let terms_on = |line: Span| {
        let mut counts = Counts::default();
        for part in mask.public_parts(line) {
            query.count(&mut counts, note.slice(part), 1);
            query.count_names(&mut counts, note.slice(part));
        }
        counts.distinct()
    };
    let lines = lines_in(&note.text, extent).filter(|line| !line.is_blank()).map(|line| line.span());
    let counted = lines.map(|line| (line, terms_on(line)));
    let best = counted.min_by_key(|(line, terms)| (Reverse(*terms), line.start() < note.body_start()));
    best.map_or((extent, false), |(line, terms)| (line, terms > 0))
}

/// Returns the line's words. A long line is cut so that its first match shows.
fn line_text(note: &Note, mask: &Mask, line: Span, query: &Query) -> PublicText {
    const LEAD: usize = 50;
    let public_words = mask.public_parts(line).into_iter().flat_map(|part| words(note.slice(part)));
    let first_match = public_words.map(|word| note.span_of(word)).find(|it| query.has_word(note.slice(*it)));
    let at = first_match.map_or(line.start(), |word| word.start());
    if line.len() <= MAX_TEXT_LEN || at < line.start() + MAX_TEXT_LEN - LEAD {
        return mask.public(line).map(|text| shorten(&bare_words(text), MAX_TEXT_LEN));
    }
    let lead = note.text.before(at).after(note.text.ceil_char_boundary(at - LEAD));
    let start = at - lead.split_once(' ').map_or(lead, |(_, whole_words)| whole_words).len();
    mask.public(Span::new(start, line.end()))
        .map(|text| shorten(&format!("…{}", one_line(text)), MAX_TEXT_LEN))
}

/// Returns the text on one line, without its bullet, heading marks or comments.
fn bare_words(text: &str) -> String {
    let text = after_bullet(text).or_else(|| text.trim_start_matches('#').strip_prefix(' ')).unwrap_or(text);
    one_line(text.split("<!--").next().unwrap_or_default())
}
