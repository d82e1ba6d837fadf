//! Splits a unified diff into the lines that `templates/diff.html` draws.

use crate::note::PublicText;
use crate::syntax::escape::controls;

/// The most lines that are shown. Further lines are only counted.
const MAX_LINES: usize = 400;

pub struct Diff {
    /// Each line's CSS class and text. The text keeps its `+` or `-`, so that added and removed lines differ by more
    /// than their colour.
    pub lines: Vec<(&'static str, String)>,
    /// How many further lines are left out.
    pub more: usize,
}

impl Diff {
    pub fn new(unified: &PublicText) -> Self {
        // `\ No newline at end of file` is of no interest to a reader.
        let shown = unified.lines().filter(|line| !line.starts_with('\\'));
        let line = |text: &str| {
            let class = match text.chars().next() {
                Some('+') => "added",
                Some('-') => "removed",
                Some('@') => "gap",
                _ => "same",
            };
            (class, controls(&text.replace('\t', "    ")).into_owned())
        };
        Self {
            lines: shown.clone().take(MAX_LINES).map(line).collect(),
            more: shown.count().saturating_sub(MAX_LINES),
        }
    }
}
