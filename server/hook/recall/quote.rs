//! Words one passage for a reply, in a long and a short form:
//!
//! ```text
//! - memory/db.md:12 (2026-03-04): "Pool size" > "Never raise it above twenty."
//! ```

use std::path::{Path, PathBuf};

use crate::hook::quoting::{as_text, in_quotes};
use crate::note::{PublicText, public};
use crate::search::{Hit, PassageId};
use crate::syntax::text::{one_line, shorten};

/// Three such quotes fit in a reply, with their paths and dates.
const MAX_SHORT_QUOTE_BYTES: usize = 360;
/// No more is quoted of what a note is about, or of the headings above a passage.
const MAX_CONTEXT_CHARS: usize = 200;

pub struct Quote {
    pub file: PathBuf,
    /// The line on which the passage starts.
    pub line: usize,
    /// The passage alone, by which the same one is known again.
    pub passage: PublicText,
    /// `None` for a text that search did not find: a pin, or a passage of an instruction file.
    pub id: Option<PassageId>,
    pub full: PublicText,
    /// It is used where the reply has no room for `full`.
    pub short: PublicText,
}

impl Quote {
    /// Quotes what the note is about, the headings above the passage, and the passage itself. The short form is the
    /// line that matched, or else the description.
    pub fn of_hit(hit: &Hit) -> Self {
        // `own_description` is the front matter's alone, whereas `description` falls back on other text.
        let subject = if hit.own_description.is_empty() { &hit.title } else { &hit.own_description };
        let is_file_name = hit.file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(&**subject));
        let mut parts = Vec::new();
        if !is_file_name && !hit.passage.contains(&**subject) {
            parts.push(subject.map(|text| shorten(text, MAX_CONTEXT_CHARS)));
        }
        parts.extend([hit.heading.map(|text| shorten(text, MAX_CONTEXT_CHARS)), hit.passage.clone()]);
        parts.retain(|part| !part.is_empty());
        // `text` is empty if the match is in the front matter, or the query has no words.
        let matched = if hit.text.is_empty() { &hit.description } else { &hit.text };
        Self {
            file: hit.file.clone(),
            line: hit.passage_line,
            passage: hit.passage.clone(),
            id: Some(hit.id),
            full: line_of_hit(hit, hit.passage_line, &parts),
            short: line_of_hit(hit, hit.line, &[cut_short(matched)]),
        }
    }

    /// Like `of_hit`, for a passage that no query matched. Its short form is the note's description and the passage's
    /// start, as the description alone may be of many lessons.
    pub fn of_repeated(hit: &Hit) -> Self {
        const MAX_PART_BYTES: usize = MAX_SHORT_QUOTE_BYTES / 2;
        let parts = [&hit.own_description, &hit.passage].into_iter().filter(|part| !part.is_empty());
        let parts: Vec<PublicText> =
            parts.map(|part| as_text(&part.map(one_line)).cut_to(MAX_PART_BYTES)).collect();
        Self { short: line_of_hit(hit, hit.passage_line, &parts), ..Self::of_hit(hit) }
    }

    /// Quotes `parts` of a file, the first of which starts on `line`.
    pub fn of_text(cwd: &Path, file: &Path, line: usize, parts: &[PublicText]) -> Self {
        let place = public!("{}:{}", PublicText::path(cwd, file), line);
        let short_parts: Vec<PublicText> = parts.iter().map(cut_short).collect();
        Self {
            file: file.to_owned(),
            line,
            passage: PublicText::join(parts, "\n"),
            id: None,
            full: quote_line(&place, parts),
            short: quote_line(&place, &short_parts),
        }
    }
}

/// 200 characters take far more bytes in Chinese, or once each `<` is escaped. So the cut is in escaped bytes.
fn cut_short(text: &PublicText) -> PublicText {
    as_text(&text.map(one_line)).cut_to(MAX_SHORT_QUOTE_BYTES)
}

fn line_of_hit(hit: &Hit, line: usize, parts: &[PublicText]) -> PublicText {
    let date = hit.date.as_ref().map(|date| public!(" ({})", date)).unwrap_or_default();
    let stale = hit.staleness().map(|warning| public!(" {}", warning)).unwrap_or_default();
    public!("{}{}", quote_line(&public!("{}:{}{}", hit.path, line, date), parts), as_text(&stale))
}

fn quote_line(place: &PublicText, parts: &[PublicText]) -> PublicText {
    as_text(&public!("- {}: {}", place, PublicText::join(parts.iter().map(in_quotes), " > ")))
}
