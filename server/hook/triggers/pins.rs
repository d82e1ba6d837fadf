//! After a command: finds the pins that it departed from. The command has run, as a pin is advice and no ban.

use rustc_hash::FxHashSet;

use super::ToolUse;
use crate::loading::triggers::{ActivePin, TriggerFiles, Wanted, active_pins};
use crate::triggers::CommandKey;

/// Returns the pins whose task a command did without following any pin. Two pins may cover one command, as those for
/// "test" and "test one file" do.
pub(super) fn departed_from(tool: &ToolUse, files: &TriggerFiles) -> Vec<ActivePin> {
    let commands = &tool.event.commands;
    let keys = commands.iter().flat_map(|command| CommandKey::all_of(&command.words));
    let wanted: FxHashSet<Wanted> = keys.map(Wanted::Pinning).collect();
    let mut pins = Vec::new();
    for tree in files.trees_with(&wanted) {
        pins.extend(tree.ids_by_path().into_iter().flat_map(|id| active_pins(&tree, id, &tool.project)));
    }
    let mut unpinned: Vec<_> = commands.iter().filter(|command| !command.is_in_broken_script).collect();
    unpinned.retain(|command| !pins.iter().any(|pin| pin.command.is_followed_by(&command.words)));
    pins.retain(|pin| {
        unpinned.iter().any(|command| {
            let is_in_folder = pin.folder.as_ref().is_none_or(|own| tool.folder_of(command).starts_with(own));
            is_in_folder && pin.command.is_task_of(&command.words)
        })
    });
    pins
}
