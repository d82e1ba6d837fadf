//! The list of `memls triggers`, as text. Each trigger takes two lines: its place and what it does, and its passage.

use crate::ops::context::triggers::Row;
use crate::syntax::escape::controls;
use crate::syntax::text::shorten;

const MAX_PASSAGE_CHARS: usize = 100;

pub fn text(rows: &[Row]) -> String {
    rows.iter().map(trigger_text).collect()
}

fn trigger_text(row: &Row) -> String {
    let mut heading = format!("{}:{}  {}", row.path, row.line, row.summary);
    heading.extend(row.folder.iter().map(|folder| format!(", in {folder}")));
    heading.extend(row.subagent.iter().map(|name| format!(", for the subagent {name}")));
    let mut text = format!("{}\n", controls(&heading));
    if !row.passage.is_empty() {
        text += &format!("  {}\n", controls(&shorten(&row.passage, MAX_PASSAGE_CHARS)));
    }
    text
}
