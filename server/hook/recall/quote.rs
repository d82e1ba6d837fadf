//! Formats one passage of memory as a line of the hook's reply. Each quote has a full and a short form.
//!
//! ```text
//! - memory/db.md:12 (2026-03-04): "Pool size" > "Never raise it above twenty."
//! ```

use std::path::{Path, PathBuf};

use crate::hook::quoting::{as_text, in_quotes, on_one_line};
use crate::note::{PublicText, public};
use crate::search::{Hit, PassageId};
use crate::syntax::text::shorten;

/// Three short quotes fit in a reply, with their paths and dates.
const MAX_SHORT_QUOTE_BYTES: usize = 360;
/// The limit on what a short quote stands under.
const MAX_LEAD_IN_BYTES: usize = 170;
/// The limit on a quote's description or title, and separately on its headings.
const MAX_CONTEXT_CHARS: usize = 200;

pub struct Quote {
    pub file: PathBuf,
    /// The line on which the passage starts.
    pub line: usize,
    /// The passage without its place or headings. The hook compares it to avoid quoting the same text twice.
    pub passage: PublicText,
    /// `None` for a text that did not come from search: a pinned command, or a passage of an instruction file.
    pub id: Option<PassageId>,
    pub full: PublicText,
    /// The form that is used when the reply has no room for `full`.
    pub short: PublicText,
}

impl Quote {
    /// Quotes what the note is about, the headings above the passage, and the passage itself. The short form is the
    /// sentences that matched, after what they stand under, or else the description.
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
        // `sentences` is empty if the match is in the front matter, or the query has no words.
        let matched = if hit.sentences.is_empty() { &hit.description } else { &hit.sentences };
        // Right below a title such as "Never do these", the title is what the sentences stand under.
        let has_title_only = hit.lead_in.is_empty() && hit.own_description.is_empty() && !is_file_name;
        let lead_in =
            if has_title_only && !matched.contains(&*hit.title) { &hit.title } else { &hit.lead_in };
        let mut short_parts = vec![as_text(lead_in).cut_to(MAX_LEAD_IN_BYTES), cut_short(matched)];
        short_parts.retain(|part| !part.is_empty());
        Self {
            file: hit.file.clone(),
            line: hit.passage_line,
            passage: hit.passage.clone(),
            id: Some(hit.id),
            full: line_of_hit(hit, hit.passage_line, &parts),
            short: line_of_hit(hit, hit.line, &short_parts),
        }
    }

    /// Like `of_hit`, for a passage that is quoted again because the agent's context was compacted. There is no query,
    /// and so no matching line. The short form is the note's description and the passage's start, because the
    /// description alone would not show which of the note's passages is meant.
    pub fn of_repeated(hit: &Hit) -> Self {
        const MAX_PART_BYTES: usize = MAX_SHORT_QUOTE_BYTES / 2;
        let parts = [&hit.own_description, &hit.passage].into_iter().filter(|part| !part.is_empty());
        let parts: Vec<PublicText> =
            parts.map(|part| as_text(&part.map(on_one_line)).cut_to(MAX_PART_BYTES)).collect();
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

/// Puts `text` on one line, escapes it with `as_text`, and then cuts it. The limit counts bytes after escaping, because
/// a Chinese character, or a `<` written as `&lt;`, takes several bytes of the reply.
fn cut_short(text: &PublicText) -> PublicText {
    as_text(&text.map(on_one_line)).cut_to(MAX_SHORT_QUOTE_BYTES)
}

fn line_of_hit(hit: &Hit, line: usize, parts: &[PublicText]) -> PublicText {
    let date = hit.date.as_ref().map(|date| public!(" ({})", date)).unwrap_or_default();
    let stale = hit.staleness().map(|warning| public!(" {}", warning)).unwrap_or_default();
    public!("{}{}", quote_line(&public!("{}:{}{}", hit.path, line, date), parts), as_text(&stale))
}

fn quote_line(place: &PublicText, parts: &[PublicText]) -> PublicText {
    as_text(&public!("- {}: {}", place, PublicText::join(parts.iter().map(in_quotes), " > ")))
}
