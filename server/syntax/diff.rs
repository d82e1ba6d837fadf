//! Compares two texts, or two lists of words. Every diff in memls is made here.
//!
//! `similar::TextDiff` is not used. It picks its algorithm and its way to compare lines at run time, and so puts a
//! megabyte of code into the binary, of which memls would run one path.

use std::time::{Duration, Instant};

use similar::algorithms::{Capture, Compact, IdentifyDistinct, Replace, myers};
use similar::udiff::UnifiedHunkHeader;
use similar::{DiffOp, DiffTag, DiffableStr, group_diff_ops};

/// Returns the steps that turn `old` into `new`. Past the deadline they are still right, but may change more than they
/// need to.
pub fn ops(old: &[&str], new: &[&str], deadline: Option<Instant>) -> Vec<DiffOp> {
    // Each distinct text gets a number, as numbers are quicker to compare.
    let numbers = IdentifyDistinct::<u32>::new(old, 0..old.len(), new, 0..new.len());
    let old_numbers = numbers.old_lookup();
    let new_numbers = numbers.new_lookup();
    // `Compact` joins changes that lie close together, and `Replace` joins a deletion with the insertion after it.
    let mut hook = Compact::new(Replace::new(Capture::new()), old_numbers, new_numbers);
    let Ok(()) =
        myers::diff_deadline(&mut hook, old_numbers, 0..old.len(), new_numbers, 0..new.len(), deadline);
    hook.into_inner().into_inner().into_ops()
}

/// The lines of two texts, each with its ending, and the steps from the old lines to the new.
pub struct LineDiff<'a> {
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
    ops: Vec<DiffOp>,
}

impl<'a> LineDiff<'a> {
    pub fn new(old: &'a str, new: &'a str, timeout: Duration) -> Self {
        let [old, new] = [old, new].map(DiffableStr::tokenize_lines);
        let ops = ops(&old, &new, Some(Instant::now() + timeout));
        Self { old, new, ops }
    }

    /// Returns the steps that delete, insert or replace lines.
    pub fn changes(&self) -> impl Iterator<Item = &DiffOp> {
        self.ops.iter().filter(|op| op.tag() != DiffTag::Equal)
    }

    /// Returns the hunks of a unified diff, with no header of file names.
    pub fn unified(self, context_lines: usize) -> String {
        let mut text = String::new();
        for hunk in group_diff_ops(self.ops, context_lines).into_iter().filter(|hunk| !hunk.is_empty()) {
            text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
            for change in hunk.iter().flat_map(|op| op.iter_changes(&self.old, &self.new)) {
                let line: &str = change.value();
                let ending = if line.ends_with_newline() { "" } else { "\n\\ No newline at end of file\n" };
                text += &format!("{}{line}{ending}", change.tag());
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unified_diff_has_a_hunk_for_each_place() {
        let unified =
            |old, new| LineDiff::new(old, new, Duration::from_secs(60)).unified(/* context_lines */ 1);
        assert_eq!(
            unified("a\nb\r\nc\nd\ne\nf", "A\nb\r\nc\nd\ne\nf\n"),
            "@@ -1,2 +1,2 @@\n-a\n+A\n b\r\n@@ -5,2 +5,2 @@\n e\n-f\n\\ No newline at end of file\n+f\n"
        );
        assert_eq!(unified("", "a\n"), "@@ -0,0 +1 @@\n+a\n");
        assert_eq!(unified("a\n", "a\n"), "");
    }
}
