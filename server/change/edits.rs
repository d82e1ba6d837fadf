//! Text edits that keep a file's line ending, its byte-order mark and a missing final newline.
//!
//! Where a function takes the file's `text` and new `lines`, the caller ends the lines with LF, and the function
//! converts each LF to the file's own line ending.

use std::time::Duration;

use crate::syntax::diff::LineDiff;
use crate::syntax::text::{after_bullet, content_start, line_at, lines, with_line_ending_of};
use crate::syntax::{Slice, Span};

/// Puts `text` in the place of `span`.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::at(offset), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }

    /// Puts `lines`, written with LF, below the line that holds `offset`.
    pub fn below(text: &str, offset: usize, lines: &str) -> Self {
        Self::insert(line_at(text, offset).end(), with_line_ending_of(text, &format!("\n{lines}")))
    }

    /// Puts `lines`, written with LF, above the line that holds `offset`.
    pub fn above(text: &str, offset: usize, lines: &str) -> Self {
        Self::insert(line_at(text, offset).start, with_line_ending_of(text, &format!("{lines}\n")))
    }

    /// Puts `lines` below the last text of the file, after a blank line.
    pub fn append_block(text: &str, lines: &str) -> Self {
        Self::append(text, lines, /* needs_blank_line */ true)
    }

    /// Puts `lines` below the last text of the file, after a blank line if `needs_blank_line` is set.
    /// A file that is all white space is replaced.
    pub fn append(text: &str, lines: &str, needs_blank_line: bool) -> Self {
        let start = content_start(text);
        let len = text.after(start).trim_end().len();
        if len == 0 {
            let added = with_line_ending_of(text, &format!("{lines}\n"));
            return Self::replace(Span::new(start, text.len()), added);
        }
        let gap = if needs_blank_line { "\n" } else { "" };
        Self::below(text, start + len, &format!("{gap}{lines}"))
    }

    /// Whether it only adds a list item, with no blank line above it.
    pub fn adds_an_item(&self) -> bool {
        // The item is on the first line of the new text or, as `below` starts with a line break, on the second.
        self.span.is_empty() && lines(&self.text).take(2).any(|line| after_bullet(line.text).is_some())
    }

    /// Removes the lines that `span` touches.
    pub fn delete_lines(text: &str, span: Span) -> Self {
        Self::delete(Span::new(line_at(text, span.start()).start, line_at(text, span.end()).next))
    }
}

/// Returns the edits in the order in which they apply. Edits at the same place keep their given order.
pub fn ordered(edits: &[Edit]) -> Vec<&Edit> {
    let mut ordered: Vec<&Edit> = edits.iter().collect();
    ordered.sort_by_key(|edit| edit.span);
    ordered
}

/// Returns `text` with the edits made. Their spans all refer to `text` as it was given.
pub fn apply_edits(text: &str, edits: &[Edit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied_to = 0;
    for edit in ordered(edits) {
        result.extend([Span::new(copied_to, edit.span.start()).of(text), &edit.text]);
        copied_to = copied_to.max(edit.span.end());
    }
    result + text.after(copied_to)
}

/// Returns small edits that turn `old` into `new`.
pub fn between(old: &str, new: &str) -> Vec<Edit> {
    // Past this time the diff settles for larger edits.
    const DIFF_TIMEOUT: Duration = Duration::from_millis(500);
    let diff = LineDiff::new(old, new, DIFF_TIMEOUT);
    let old_starts = starts(&diff.old);
    let new_starts = starts(&diff.new);
    let span = |starts: &[usize], lines: std::ops::Range<usize>| {
        Some(Span::new(*starts.get(lines.start)?, *starts.get(lines.end)?))
    };
    let edits = diff.changes().filter_map(|op| {
        let replacement = span(&new_starts, op.new_range())?.of(new);
        Some(minimal_edit(old, span(&old_starts, op.old_range())?, replacement))
    });
    let edits: Vec<Edit> = edits.collect();
    // As a safeguard, edits that do not give `new` exactly are dropped for a single one.
    if apply_edits(old, &edits) == new {
        edits
    } else {
        vec![minimal_edit(old, Span::new(0, old.len()), new)]
    }
}

/// Returns the offset at which each line starts, and that of the end.
fn starts(lines: &[&str]) -> Vec<usize> {
    let mut starts = vec![0];
    for line in lines {
        starts.push(starts.last().unwrap_or(&0) + line.len());
    }
    starts
}

/// Replaces `span` with `text`, leaving out what the two share at each end. It never splits a CRLF,
/// which no editor can address.
fn minimal_edit(old: &str, span: Span, text: &str) -> Edit {
    let replaced = span.of(old);
    let shared_len = |a: &mut dyn Iterator<Item = char>, b: &mut dyn Iterator<Item = char>| -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    // `head` and `tail` count the bytes that the two share at the start and at the end. Each shrinks by one if the edit
    // would otherwise start or end right after a `\r`, which may be the middle of a CRLF.
    let head = shared_len(&mut replaced.chars(), &mut text.chars());
    let head = head - usize::from(replaced.before(head).ends_with('\r'));
    let tail = shared_len(&mut replaced.after(head).chars().rev(), &mut text.after(head).chars().rev());
    let tail = tail - usize::from(tail > 0 && replaced.before(replaced.len() - tail).ends_with('\r'));
    let changed = Span::new(span.start() + head, span.end() - tail);
    Edit::replace(changed, text.before(text.len() - tail).after(head))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_lines_keep_the_ending_and_the_missing_final_newline() {
        let text = "a\r\nb";
        assert_eq!(
            apply_edits(text, &[Edit::append(text, "c\nd", true), Edit::above(text, 0, "z")]),
            "z\r\na\r\nb\r\n\r\nc\r\nd"
        );
        assert_eq!(apply_edits("\u{feff}", &[Edit::append("\u{feff}", "c", true)]), "\u{feff}c\n");
    }

    #[test]
    fn a_difference_becomes_the_smallest_edits() {
        let edits = between("one é\r\ntwo\r\nthree\r\n", "one è\r\ntwo\r\nthree!\r\n");
        assert_eq!(edits, [Edit::replace(Span::new(4, 6), "è"), Edit::insert(18, "!")]);
    }
}
