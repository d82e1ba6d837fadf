//! Changes that span several trees.

mod paths;
mod references;
mod supersede;
mod transfer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Draft, Plan, Refusal};
use crate::change::Change;
use crate::dialect::open_forge;
use crate::note::{Kind, Note};
use crate::workspace::{NoteId, Tree, Workspace};
pub use paths::publishes;
pub(super) use paths::{describe, value_for};
pub(super) use references::{as_if_at, redirect, shows_only_name, target_of, unlink};
pub use supersede::supersede;
pub(super) use supersede::{list_if_unreached, refuse_retired};
pub use transfer::transfer;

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

    pub(super) fn name(self) -> String {
        self.note().rel().to_owned()
    }

    /// Refuses indexes, records, instructions and the like, whose place and form have a meaning of their own.
    pub(super) fn require_plain_note(self, action: &'static str) -> Plan<()> {
        let note = self.note();
        if let Some(reason) = &note.skipped {
            return Err(Refusal::Unreadable(self.name(), reason.clone()));
        }
        if note.card.kind != Kind::Note || open_forge::is_entrypoint(note.rel()) {
            return Err(Refusal::NotAPlainNote(self.name(), action));
        }
        Ok(())
    }
}

/// A draft of each tree that a change has touched so far.
pub(super) struct Drafts<'a> {
    workspace: &'a Workspace,
    by_root: BTreeMap<PathBuf, Draft>,
}

impl<'a> Drafts<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, by_root: BTreeMap::new() }
    }

    pub fn of(&mut self, tree: &Tree) -> &mut Draft {
        self.by_root.entry(tree.root.clone()).or_insert_with(|| Draft::of(tree))
    }

    /// Returns `tree` as the steps so far have left it.
    pub fn current<'b>(&'b self, tree: &'b Tree) -> &'b Tree {
        self.by_root.get(&tree.root).map_or(tree, |draft| &draft.tree)
    }

    pub fn finish(&self) -> Change {
        Change { files: self.by_root.values().flat_map(|draft| draft.finish().files).collect() }
    }
}
