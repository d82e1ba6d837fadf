//! `memls new pin`: records the one right command for a task such as `test`. Such a record is a *pin*, and the task is
//! its *verb*.
//!
//! The pin goes into the file that already has that verb, or else the file with pins that is nearest the project's top.
//! If there is none, a file is started in `.claude/rules`.

use crate::dialect::pins::pins;
use crate::engine::Scope;
use crate::note::Note;
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};
use crate::refactor::new_pin::{holds_pins, new_pin};
use crate::rules::guard::without_new_errors;

pub use crate::refactor::new_pin::NewPin;

impl Operation for NewPin<'_> {
    fn plan(&self, scope: &Scope) -> Result<Planned> {
        // The folder that the user gave with `--root`, if any.
        let root = scope.named.root.as_ref();
        let project = scope.project();
        let notes = scope.workspace.trees().flat_map(|tree| tree.notes().map(move |note| (tree, note)));
        let with_pins = notes
            .filter(|(tree, note)| holds_pins(tree, note) && note.path.starts_with(root.unwrap_or(&project)));
        let has_verb = |note: &Note| {
            pins(note).iter().any(|pin| note.slice(pin.verb).eq_ignore_ascii_case(self.verb.trim()))
        };
        let (tree, file) =
            match with_pins.min_by_key(|(_, note)| (!has_verb(note), note.path.iter().count(), &note.path)) {
                Some((tree, note)) => (tree.clone(), Some(note)),
                None => (scope.workspace.tree_or_new(root.unwrap_or(&project.join(".claude/rules"))), None),
            };
        let change = new_pin(&tree, file, self)?;
        // Refuse a pin that would bring an error, such as a secret in its command.
        without_new_errors(&tree, &change)?;
        // Writing refuses to copy words from a git-ignored note into a file that git sees. `with_callers_text` relaxes
        // that check, since a short phrase that the caller typed may match such a note by chance.
        // `--replace` overwrites the old pin, whose words then remain only in the history.
        Ok(Planned { discards_text: self.replace, ..Planned::with_callers_text(change) })
    }
}
