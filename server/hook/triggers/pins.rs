//! Finds the pins that a command has departed from. A *pin* is memory's one right command for a task, such as
//! `cargo nextest run` for "test". A command *departs* from it by doing that task in another way, as `cargo test` does.
//! A pin is only advice, so this is checked after the command has run.

use rustc_hash::FxHashSet;

use super::ToolUse;
use crate::loading::triggers::{ActivePin, TriggerFiles, Wanted, active_pins};
use crate::triggers::CommandKey;

/// Returns the pins that the tool's commands departed from. A command that follows any pin departs from none, because
/// two pins may cover one command, as the pins for "test" and "test one file" do.
pub(super) fn departed_from(tool: &ToolUse, files: &TriggerFiles) -> Vec<ActivePin> {
    let commands = &tool.event.commands;
    let keys = commands.iter().flat_map(|command| CommandKey::all_of(&command.words));
    let wanted: FxHashSet<Wanted> = keys.map(Wanted::Pinning).collect();
    let mut pins = Vec::new();
    for tree in files.trees_with(&wanted) {
        pins.extend(tree.ids_by_path().into_iter().flat_map(|id| active_pins(&tree, id, &tool.project)));
    }
    // In a script with a syntax error, a command's words are only a guess.
    let mut unpinned: Vec<_> = commands.iter().filter(|command| !command.is_in_broken_script).collect();
    unpinned.retain(|command| !pins.iter().any(|pin| pin.command.is_followed_by(&command.words)));
    pins.retain(|pin| {
        unpinned.iter().any(|command| {
            // A pin with a `folder` holds only for commands that run in or below that folder.
            let is_in_folder = pin.folder.as_ref().is_none_or(|own| tool.folder_of(command).starts_with(own));
            is_in_folder && pin.command.is_task_of(&command.words)
        })
    });
    pins
}
