//! Names a note together with its tree, for the plans whose notes may lie in different trees.

use std::path::Path;

use super::{Plan, Refusal};
use crate::dialect::open_forge;
use crate::note::{Kind, Note, Status};
use crate::workspace::{NoteId, Tree, status};

/// A note with its tree, as they were before the change.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub tree: &'a Tree,
    pub id: NoteId,
}

impl<'a> Located<'a> {
    pub fn note(self) -> &'a Note {
        self.tree.note(self.id)
    }

    pub fn path(self) -> &'a Path {
        &self.note().path
    }

    pub fn shares_tree(self, other: Self) -> bool {
        self.tree.root == other.tree.root
    }

    /// Returns the note's path in its tree, by which a refusal names the note.
    pub(super) fn owned_rel(self) -> String {
        self.note().rel().to_owned()
    }

    /// Refuses indexes, records, instructions and the like, whose place and form have a meaning of their own.
    /// `action` ends the message "… is not an ordinary note, so it cannot", as in "be merged".
    pub(super) fn require_plain_note(self, action: &'static str) -> Plan<()> {
        let note = self.note();

        if let Some(reason) = &note.read_error {
            return Err(Refusal::Unreadable(self.owned_rel(), reason.clone()));
        }
        // An entrypoint may have the kind of a note, but is an index.
        if note.card.kind != Kind::Note || open_forge::is_entrypoint(note.rel()) {
            return Err(Refusal::NotAPlainNote(self.owned_rel(), action));
        }
        Ok(())
    }

    /// Refuses a note that is superseded or archived.
    pub(super) fn require_in_force(self) -> Plan<()> {
        // The statuses are ordered, and only `Archived` comes after `Superseded`.
        if status(self.tree, self.id) >= Status::Superseded {
            return Err(Refusal::Retired(self.owned_rel()));
        }
        Ok(())
    }
}
