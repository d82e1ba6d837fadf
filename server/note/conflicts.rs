//! Finds the merge conflicts that git has left in a note.
//!
//! ```text
//! <<<<<<< HEAD
//! our text
//! =======
//! their text
//! >>>>>>> topic
//! ```

use super::Note;
use crate::syntax::Span;
use crate::syntax::text::lines;

/// Returns the first line of each conflict. A conflict counts only if it has all three markers, in order. One that
/// opens inside a code block is only an example, and is left out.
pub fn conflicts(note: &Note) -> Vec<Span> {
    // Most notes have no marker, and this is quicker than to read their lines.
    if memchr::memmem::find(note.text.as_bytes(), b"<<<<<<<").is_none() {
        return Vec::new();
    }
    let is_marker = |line: &str, marker| {
        line.strip_prefix(marker).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with(' '))
    };
    let mut conflict_starts = Vec::new();
    let mut open_marker = None;
    let mut is_divided = false;
    for line in lines(&note.text) {
        if is_marker(line.text, "<<<<<<<") && !note.markdown.in_code(line.start) {
            open_marker = Some(line.span());
            is_divided = false;
        } else if is_marker(line.text, ">>>>>>>") && is_divided {
            conflict_starts.extend(open_marker.take());
        }
        is_divided |= line.text.trim_end() == "=======";
    }
    conflict_starts
}
