//! What `memls check --since` says of a branch, beside its findings.
//!
//! ```text
//! Notes about files that were edited:
//! - memory/pool.md: src/pool.ts
//!
//! What agents load at start:
//! - Claude Code loads other text from CLAUDE.md (120 bytes, from 80)
//! ```

use crate::note::{PublicText, counted, list_some, public, with_commas};
use crate::ops::check::since::{BranchReport, LoadChange, LoadChangeKind};

const MAX_ITEMS: usize = 20;
const MAX_FILES_NAMED: usize = 3;

/// Returns the two lists shown above, each with a blank line after it. An empty list is left out. `escape` makes an
/// item's text safe for the caller's output format.
pub fn lists(branch: &BranchReport, escape: fn(&str) -> String) -> String {
    let notes =
        branch.notes.iter().map(|note| public!("{}: {}", note.path, list_some(&note.files, MAX_FILES_NAMED)));
    list("Notes about files that were edited:", notes.collect(), escape)
        + &list("What agents load at start:", branch.loads.iter().map(load_sentence).collect(), escape)
}

fn list(title: &str, items: Vec<PublicText>, escape: fn(&str) -> String) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut text = format!("{title}\n");
    for item in items.iter().take(MAX_ITEMS) {
        text += &format!("- {}\n", escape(item));
    }
    if items.len() > MAX_ITEMS {
        text += &format!("- and {} more, which --format json lists\n", with_commas(items.len() - MAX_ITEMS));
    }
    text + "\n"
}

fn load_sentence(load: &LoadChange) -> PublicText {
    let size = counted(load.bytes, "byte");
    let sentence = match load.change {
        LoadChangeKind::Added => public!("{} now loads {} ({})", load.agent, load.path, size),
        LoadChangeKind::Removed => public!("{} no longer loads {}", load.agent, load.path),
        LoadChangeKind::Edited => {
            let before = with_commas(load.bytes_before);
            public!("{} loads other text from {} ({}, from {})", load.agent, load.path, size, before)
        }
    };
    match load.cut_at_line {
        Some(line) => public!("{}, and cuts it at line {}", sentence, line),
        None => sentence,
    }
}
