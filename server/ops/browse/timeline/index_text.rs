//! What an index says besides its entries. An agent often writes a fact straight into `MEMORY.md`:
//!
//! ```text
//! # Memory
//! - [Pool size](pool.md): twenty for each worker
//! - The staging database is reset on Mondays.
//! ```
//!
//! Only the last line is the index's *own*. The entry above it is on the timeline already, as the note that it leads to.

use rustc_hash::FxHashSet;

use crate::dialect::claude;
use crate::note::{Mask, Note, PublicText};
use crate::syntax::Span;
use crate::syntax::text::{Line, after_bullet, overlaps_any, shorten};

const MAX_LINES: usize = 3;
const MAX_LINE_LEN: usize = 200;

/// Returns the lines that have words, and are neither a heading, a comment nor part of an entry.
pub fn own_lines(index: &Note) -> Vec<Line<'_>> {
    let entries: Vec<Span> = claude::entries(index).map(|entry| entry.whole).collect();
    let headings: Vec<Span> = index.markdown.headings.iter().map(|heading| heading.span).collect();
    let is_own = |line: &Line| {
        // An item below an entry says something of its own, unless it is an entry too.
        let is_plain_item = after_bullet(line.text).is_some() && !line.text.contains('[');
        line.text.contains(char::is_alphanumeric)
            && !overlaps_any(&headings, line.span())
            && (is_plain_item || !overlaps_any(&entries, line.span()))
    };
    claude::counted_lines(index).filter(is_own).collect()
}

/// Returns a title and the Markdown of the last few own lines that `first_text`, an earlier version, lacks. If it lacks
/// none, they are the last few own lines of all, as an agent usually adds at the end.
pub fn latest_lines(index: &Note, mask: &Mask, first_text: &str) -> Option<(&'static str, PublicText)> {
    let earlier: FxHashSet<&str> = first_text.lines().collect();
    let mut lines = own_lines(index);
    let mut title = "Ends with";
    if lines.iter().any(|line| !earlier.contains(line.text)) {
        lines.retain(|line| !earlier.contains(line.text));
        title = "Added";
    }
    let text_of = |line: &Line| {
        mask.public_without_comments(index, line.span()).map(|text| shorten(text, MAX_LINE_LEN))
    };
    let mut texts: Vec<PublicText> =
        lines.iter().rev().map(text_of).filter(|text| !text.is_empty()).take(MAX_LINES).collect();
    texts.reverse();
    if texts.is_empty() { None } else { Some((title, PublicText::join(texts, "\n"))) }
}
