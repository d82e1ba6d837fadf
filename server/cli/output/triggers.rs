//! The list of `memls triggers`, as text. Each trigger takes two lines: its place and what it does, and its passage.
//! A replay adds the latest times that it would have fired.

use super::sessions::NO_TIME;
use crate::note::counted;
use crate::ops::context::replay::Firing;
use crate::ops::context::triggers::Row;
use crate::syntax::dates::local_time;
use crate::syntax::escape::controls;
use crate::syntax::text::shorten;

const MAX_PASSAGE_CHARS: usize = 100;
const MAX_FIRINGS: usize = 5;

pub fn text(rows: &[Row]) -> String {
    rows.iter().map(trigger_text).collect()
}

fn trigger_text(row: &Row) -> String {
    let mut heading = format!("{}:{}  {}", row.path, row.line, row.summary);
    heading.extend(row.folder.iter().map(|folder| format!(", in {folder}")));
    heading.extend(row.subagent.iter().map(|name| format!(", for the subagent {name}")));
    // `controls` spells out control characters, so that a note cannot send escape codes to the terminal.
    let mut text = format!("{}\n", controls(&heading));
    if !row.passage.is_empty() {
        text += &format!("  {}\n", controls(&shorten(&row.passage, MAX_PASSAGE_CHARS)));
    }
    text + &row.firings.as_deref().map(firings_text).unwrap_or_default()
}

fn firings_text(firings: &[Firing]) -> String {
    if firings.is_empty() {
        return "  It would never have fired.\n".to_owned();
    }
    let latest = if firings.len() > MAX_FIRINGS { ", most lately" } else { "" };
    let mut text = format!("  It would have fired {}{latest}:\n", counted(firings.len(), "time"));
    for Firing { session, agent, time, action } in firings.iter().take(MAX_FIRINGS) {
        let action = shorten(action, MAX_PASSAGE_CHARS);
        text += &format!(
            "    {}  {agent}  {}\n      {}\n",
            time.as_ref().map_or(NO_TIME.into(), local_time),
            controls(session),
            controls(&action)
        );
    }
    text
}
