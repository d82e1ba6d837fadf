//! Reads the small files in which memls keeps one value on each line, such as `.memls-dismissed`. People commit, merge
//! and edit them, so any line ending, a byte-order mark and git's conflict markers are all expected.
//!
//! ```text
//! # A comment
//! version 1
//! a1b2c3d4 0123456789abcdef
//! ```

use super::text::lines;

pub struct DataLine<'a> {
    /// Counted from 1.
    pub number: usize,
    /// The line without white space at its ends.
    pub text: &'a str,
}

/// Returns the lines that are neither blank nor a comment. The markers of a merge conflict are passed over too, so the
/// lines of both sides count.
pub fn data_lines(text: &str) -> impl Iterator<Item = DataLine<'_>> {
    let numbered = (1..).zip(lines(text)).map(|(number, line)| DataLine { number, text: line.text.trim() });
    numbered.filter(|line| !line.text.is_empty() && !line.text.starts_with(['#', '<', '=', '>', '|']))
}
