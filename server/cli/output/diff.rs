//! The files of a change, as text.

use anstyle::AnsiColor;

use crate::syntax::escape::controls as escape_controls;
use crate::write::diff::FileDiff;

/// Returns a unified diff, which is what a dry run prints.
pub fn unified(files: &[FileDiff]) -> String {
    let diffs = files.iter().map(|file| {
        let [old, new] = [&file.old_path, &file.new_path]
            .map(|path| escape_controls(path.as_deref().unwrap_or("/dev/null")));
        format!("--- {old}\n+++ {new}\n{}", coloured(&file.lines, /* indent */ ""))
    });
    diffs.collect()
}

/// Says what was done to each file, with its diff below.
pub fn listing(files: &[FileDiff]) -> String {
    let lines = files.iter().map(|file| {
        let done = match (file.old_path.as_deref(), file.new_path.as_deref()) {
            (Some(old), Some(new)) if old != new => format!("Moved {old} to {new}"),
            (Some(path), Some(_)) => format!("Updated {path}"),
            (Some(path), None) => format!("Removed {path}"),
            (None, path) => format!("Created {}", path.unwrap_or_default()),
        };
        format!("{}\n{}", escape_controls(&done), coloured(&file.lines, "  "))
    });
    lines.collect()
}

/// Colours and indents the lines of a unified diff, with their control characters escaped.
pub fn coloured(diff: &str, indent: &str) -> String {
    let lines = diff.lines().map(|line| {
        let style = match line.chars().next() {
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            Some('@') => AnsiColor::Cyan.on_default(),
            _ => anstyle::Style::new(),
        };
        // `{style:#}` ends the colour.
        format!("{indent}{style}{}{style:#}\n", escape_controls(line))
    });
    lines.collect()
}
