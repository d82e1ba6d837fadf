//! The list of `memls projects`, as text.
//!
//! Each home memory folder takes three lines: its project and agent, its counts, and its own path.

use crate::note::counted;
use crate::ops::browse::projects::Row;
use crate::syntax::escape::controls;

pub fn text(rows: &[Row]) -> String {
    let mut text: String = rows.iter().map(project_text).collect();
    if rows.iter().any(|row| row.project_state == Some("gone")) {
        text += "\nIf a project has only moved, run `memls adopt` in its new place, with its memory folder from above.\n";
    }
    text
}

fn project_text(row: &Row) -> String {
    let state = match row.project_state {
        Some("gone") => "; its folder is gone",
        Some("unknown") => "; cannot tell if its folder is still there",
        _ => "",
    };
    let details = [
        Some(counted(row.notes, "note").to_string()),
        row.last_change.as_ref().map(|date| format!("changed {date}")),
        Some(counted(row.errors, "error").to_string()),
        // This is how much of its agent's size limit the memory takes.
        row.percent_full.map(|percent| format!("{percent}% full")),
    ];
    let details = details.into_iter().flatten().collect::<Vec<_>>().join(", ");
    // `controls` escapes control characters, so that a path cannot steer the terminal.
    let mut text = format!(
        "{}  ({}{state})\n  {details}\n  {}\n",
        controls(&row.project),
        row.agent,
        controls(&row.memory)
    );
    for other in &row.shared_with {
        text += &format!(
            "  {} loads this memory too. Rename one of the two folders to part them.\n",
            controls(other)
        );
    }
    text
}
