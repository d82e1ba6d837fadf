//! The list of `memls history`, as text.
//!
//! ```text
//! 12  2025-03-04 09:30  memls move
//!   moved memory/pool.md to memory/db/pool.md  +0 -0
//!   edited memory/MEMORY.md  +1 -1
//! ```

use super::diff::coloured;
use crate::note::counted;
use crate::ops::history::{FileRow, Listing};
use crate::syntax::escape::controls;

/// Returns the list. `controls` spells out control characters, so that a name cannot send commands to the terminal.
pub fn text(listing: &Listing) -> String {
    let mut text = String::new();
    for change in &listing.changes {
        let undone = if change.undone { " (undone)" } else { "" };
        text += &format!("{}  {}  {}{undone}\n", change.id, change.local_time, controls(&change.by));
        for FileRow { path, action, moved_from, added, removed, diff } in &change.files {
            let from = moved_from.as_ref().map(|from| format!("{} to ", controls(from))).unwrap_or_default();
            text += &format!("  {action} {from}{}  +{added} -{removed}\n", controls(path));
            text += &coloured(diff.as_deref().unwrap_or_default(), /* indent */ "    ");
        }
    }
    if listing.older > 0 {
        text += &format!("And {}; --limit lists more.\n", counted(listing.older, "older change"));
    }
    text
}
