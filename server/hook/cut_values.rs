//! Tells the agent of a front matter value that its host cut short while saving a note.
//!
//! Claude Code writes a note's front matter anew, and YAML takes an unquoted ` #` for the start of a comment:
//!
//! ```text
//! sent:  description: Keep the retry for #418 until it is fixed
//! saved: description: Keep the retry for
//! ```
//!
//! The saved file has no fault that a rule could find, so it is compared with the text that the agent sent, which
//! the hook's event holds.

use crate::host::{Event, FileWrite, loose_value};
use crate::note::{PublicText, public};
use crate::workspace::Workspace;

/// The keys whose values are prose.
const KEYS: [&str; 2] = ["name", "description"];

pub fn report(workspace: &Workspace, event: &Event) -> Option<PublicText> {
    let mut lines = Vec::new();
    for write in &event.writes {
        let Some(saved) = workspace.disk().text(&write.path) else { continue };
        for key in KEYS.into_iter().filter(|key| is_cut(write, &saved, key)) {
            lines.push(public!(
                "memls: the {} in {} was cut at its `#` as the file was saved. Write it again, in double quotes.",
                key,
                PublicText::path(&event.cwd, &write.path).escaped()
            ));
        }
    }
    if lines.is_empty() { None } else { Some(PublicText::join(lines, "\n")) }
}

/// Whether the write gave `key` a value with ` #` in it, and the `saved` text has only the part before the ` #`.
fn is_cut(write: &FileWrite, saved: &str, key: &str) -> bool {
    let sent_texts = write.content.iter().chain(write.replacements.iter().map(|edit| &edit.new));
    let mut sent_lines = sent_texts.flat_map(|text| text.lines());
    let sent_value = sent_lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
    let Some((kept, lost)) = sent_value.and_then(|value| value.split_once(" #")) else { return false };
    let saved_line = saved.lines().find(|line| line.starts_with(key)).unwrap_or_default();
    !saved_line.contains(lost.trim()) && loose_value(saved, key).unwrap_or_default() == kept.trim()
}
