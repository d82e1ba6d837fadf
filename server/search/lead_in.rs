//! Finds what a line of a note stands under, without which a quote of it could say the opposite:
//!
//! ```text
//! ## Rejected options
//! Never do these:
//! - Flush the session store.
//! ```

use super::passages::{Outline, Passage};
use crate::note::Note;
use crate::syntax::Span;
use crate::syntax::text::{Line, after_bullet, line_at, lines_above};

/// A heading further out seldom changes what a line means.
const MAX_PARTS: usize = 2;

/// Returns the nearest of the headings above `line`, apart from the note's title, and the line that introduces its
/// list. The outermost comes first.
pub(super) fn lead_in(note: &Note, outline: &Outline, passage: &Passage, line: Span) -> Vec<Span> {
    // The line that matched may be one of the headings, or in the front matter.
    if !passage.span.overlaps(line) {
        return Vec::new();
    }
    let mut parts = outline.context(passage);
    let introduction =
        list_introduction(note, line).filter(|span| !parts.iter().any(|it| it.overlaps(*span)));
    parts.extend(introduction);
    parts.split_off(parts.len().saturating_sub(MAX_PARTS))
}

/// If `line` is in a list's item, returns the line that leads up to that list with a colon. In a nested list that is
/// the outer item.
fn list_introduction(note: &Note, line: Span) -> Option<Span> {
    let is_item = |line: &Line| after_bullet(line.text).is_some();
    let own = line_at(&note.text, line.start());
    let above = lines_above(&note.text, note.body_start(), own);
    let mut upwards = std::iter::once(own).chain(above).filter(|line| !line.is_blank());
    // The further lines of a wrapped item are indented.
    let item = upwards.find(|line| is_item(line) || line.indent() == 0).filter(is_item)?;
    // A list of bullets and a numbered list below it are two lists.
    let is_numbered = |line: &Line| line.text.trim_start().starts_with(|c: char| c.is_ascii_digit());
    let is_sibling = |line: &Line| is_item(line) && is_numbered(line) == is_numbered(&item);
    let is_in_list =
        |line: &Line| line.indent() > item.indent() || (line.indent() == item.indent() && is_sibling(line));
    let before_list = upwards.find(|line| !is_in_list(line))?;
    // The colon may be inside bold marks, as in `**Never do these:**`.
    let has_colon = before_list.text.trim_end().trim_end_matches('*').ends_with(':');
    if has_colon && !before_list.text.starts_with('#') { Some(before_list.span()) } else { None }
}
