//! Prints `memls projects`.

use serde_json::json;

use super::args::PlainFormat;
use super::console::{Exit, print, say};
use super::formats;
use crate::host::Environment;
use crate::note::{PublicText, counted};
use crate::ops::browse::projects;
use crate::ops::browse::projects::Row;
use crate::syntax::escape::controls;

pub fn run(environment: &Environment, format: PlainFormat) -> Exit {
    let rows = projects::list(environment)?;
    match format {
        PlainFormat::Json => print(&PublicText::render(&rows, |rows| {
            formats::pretty(&json!({"version": 1, "projects": rows}))
        })),
        PlainFormat::Text if rows.is_empty() => say("No agent keeps memory in the home folder."),
        PlainFormat::Text => print(&PublicText::render(&*rows, text)),
    }
}

fn text(rows: &[Row]) -> String {
    let mut text: String = rows.iter().map(entry).collect();
    if rows.iter().any(|row| row.project_state == Some("gone")) {
        text += "\nIf a project has only moved, run `memls adopt` in its new place, with its memory folder from above.\n";
    }
    text
}

fn entry(row: &Row) -> String {
    let state = match row.project_state {
        Some("gone") => "; its folder is gone",
        Some("unknown") => "; cannot tell if its folder is still there",
        _ => "",
    };
    let facts = [
        Some(counted(row.notes, "note").to_string()),
        row.last_change.as_ref().map(|date| format!("changed {date}")),
        Some(counted(row.errors, "error").to_string()),
        row.percent_full.map(|percent| format!("{percent}% full")),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    format!("{}  ({}{state})\n  {facts}\n  {}\n", controls(&row.project), row.agent, controls(&row.memory))
}
