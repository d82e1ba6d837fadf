//! Memory as it was before some changes, so that the hook reports only the faults and losses that are new.

use std::path::Path;
use std::sync::Arc;

use crate::history::Observed;
use crate::workspace::{NoteId, Tree, Workspace, update_reach};

/// A copy of each changed tree, with the changes taken back.
pub struct TreesBefore(Vec<Tree>);

impl TreesBefore {
    pub fn of(workspace: &Workspace, changes: &[Observed]) -> Self {
        let mut trees = Vec::new();
        for tree in workspace.trees() {
            // A deleted file is no longer among the tree's notes, so it counts as a note if its path is in a
            // dedicated tree.
            let is_in_tree = |change: &&Observed| match change.after {
                Some(_) => tree.at_path(&change.path).is_some(),
                None => tree.is_dedicated && change.path.starts_with(&tree.root),
            };
            let mut changes_in_tree = changes.iter().filter(is_in_tree).peekable();
            if changes_in_tree.peek().is_none() {
                continue;
            }
            let mut copy = tree.scratch_copy();
            for change in changes_in_tree {
                // A file that had no earlier text was created by the change, so taking that back removes it.
                if let Some(text) = &change.before {
                    copy.put_text(&change.path, Arc::new(text.clone()));
                } else if let Some(id) = copy.at_path(&change.path) {
                    copy.remove(id);
                }
            }
            update_reach(&mut copy);
            trees.push(copy);
        }
        Self(trees)
    }

    pub fn trees(&self) -> &[Tree] {
        &self.0
    }

    pub fn find(&self, path: &Path) -> Option<(&Tree, NoteId)> {
        self.0.iter().find_map(|tree| Some((tree, tree.at_path(path)?)))
    }
}
