//! Adds tables to the end of a TOML file, takes them out again, and leaves every other byte as it is.

use serde_json::Value;

use crate::syntax::text::{line_ending, with_line_ending_of, without_bom};

/// Converts TOML settings to JSON, so that the same code can find hooks in both. `None` if the TOML does not parse.
pub fn parse(text: &str) -> Option<Value> {
    serde_json::to_value(without_bom(text).parse::<toml::Table>().ok()?).ok()
}

/// Returns `text` with `tables` at its end. `None` if the result does not parse, as when `[[hooks.Stop]]` would follow
/// the inline table `hooks = {}`.
pub fn append(text: &str, tables: &str) -> Option<String> {
    let gap = if text.is_empty() { "" } else { line_ending(text) };
    let after = format!("{text}{gap}{}", with_line_ending_of(text, tables));
    parse(&after).map(|_| after)
}

/// Undoes `append`. Returns `None` unless the tables are still as they were written.
pub fn remove(text: &str, tables: &str) -> Option<String> {
    let (above, below) = text.split_once(&*with_line_ending_of(text, tables))?;
    // The user may have added a key or a subtable to the last of the tables. Without its header, that addition would
    // become part of another table, so then nothing is removed.
    let last_header = tables.lines().rfind(|line| line.starts_with('['))?.trim_matches(['[', ']']);
    let next = below.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    if next
        .is_some_and(|line| !line.starts_with('[') || line.trim_start_matches('[').starts_with(last_header))
    {
        return None;
    }
    // The line break that `append` put above the tables goes too, unless that would join two lines.
    let without_gap = above.strip_suffix(line_ending(text));
    let has_break_below = below.is_empty() || below.starts_with(['\r', '\n']);
    let above = without_gap.filter(|rest| has_break_below || rest.ends_with('\n')).unwrap_or(above);
    Some(format!("{above}{below}"))
}
