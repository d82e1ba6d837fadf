//! Decides which command pins apply to an agent. A *pin* names the one right command for a task. It is a heading with
//! a verb such as `test`, a code block with the command, and perhaps a reason.
//!
//! Like a trigger, a pin applies only where its file does: a pin in `web/AGENTS.md` is for work in `web`.

use std::path::{Path, PathBuf};

use super::{folder_of, may_make_triggers};
use crate::dialect::pins::{Pin, inside_fence, pins};
use crate::note::{Note, PublicText};
use crate::syntax::position::{LineIndex, Unit};
use crate::triggers::PinnedCommand;
use crate::workspace::{NoteId, Tree, mask_in_tree};

/// A pin that applies, with its text masked so that it can be shown.
pub struct ActivePin {
    pub command: PinnedCommand,
    pub file: PathBuf,
    /// The line of its heading, counted from 1.
    pub line: usize,
    /// Its verb, its command and its reason.
    pub parts: Vec<PublicText>,
    /// The folder below the project's top in which it applies. `None` if it applies wherever the agent goes.
    pub folder: Option<PathBuf>,
}

/// Returns the note's pins that apply to an agent that works in `project`.
pub fn active_pins(tree: &Tree, id: NoteId, project: &Path) -> Vec<ActivePin> {
    let note = tree.note(id);
    let found = pins(note);
    // A note may have pins on the same terms as triggers: it is in force, and lies where the hook looks.
    if found.is_empty() || !may_make_triggers(tree, id, project) {
        return Vec::new();
    }
    let mask = mask_in_tree(tree, note);
    let line_index = LineIndex::new(&note.text, Unit::Byte);
    let describe = |pin: &Pin| {
        let command = mask.public(pin.command?).map(inside_fence);
        let reason = pin.reason.map(|reason| mask.public_without_comments(note, reason));
        let parts = [mask.public_without_comments(note, pin.verb), command].into_iter().chain(reason);
        Some(ActivePin {
            command: PinnedCommand::of(note, pin)?,
            file: note.path.clone(),
            line: line_index.line(pin.verb.start()) + 1,
            parts: parts.filter(|part| !part.is_empty()).collect(),
            folder: folder_of(note, project),
        })
    };
    found.iter().filter_map(describe).collect()
}

/// Returns the commands of the note's pins.
pub(super) fn pinned_commands(note: &Note) -> Vec<PinnedCommand> {
    pins(note).iter().filter_map(|pin| PinnedCommand::of(note, pin)).collect()
}
