//! A copy of a tree that changes are tried on, so that a step can build on the one before it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::guard::Guard;
use super::{Plan, note_at};
use crate::change::{Change, Edit, FileChange, FileOutcome, edits};

use crate::note::Note;
use crate::workspace::Tree;

#[derive(Clone)]
pub struct Draft {
    pub tree: Tree,
    /// Each file touched so far, by where it is now.
    touched: BTreeMap<PathBuf, OriginalFile>,
    deleted: Vec<OriginalFile>,
}

/// A file as it was before the first step.
#[derive(Clone)]
struct OriginalFile {
    path: PathBuf,
    /// `None` if a step created the file.
    text: Option<Arc<String>>,
    /// Whether a step moved text into it. Such a file is written first, so that an interrupted write loses nothing.
    receives_text: bool,
}

impl OriginalFile {
    fn change(&self, edits: Vec<Edit>, outcome: FileOutcome) -> FileChange {
        let path = self.path.clone();
        let before = self.text.clone();
        FileChange {
            path,
            before,
            edits,
            outcome,
            receives_text: self.receives_text,
            ..FileChange::default()
        }
    }
}

impl Draft {
    pub fn of(tree: &Tree) -> Self {
        Self { tree: tree.scratch_copy(), touched: BTreeMap::new(), deleted: Vec::new() }
    }

    /// Plans a step against the tree as it now stands, and applies the step to the draft.
    pub fn step(&mut self, plan: impl FnOnce(&Tree) -> Plan) -> Plan<()> {
        let change = plan(&self.tree)?;
        self.apply(change)
    }

    /// Takes a step that only edits the note at `rel`.
    pub fn edit(&mut self, rel: &str, edits: impl FnOnce(&Note) -> Vec<Edit>) -> Plan<()> {
        let note = self.tree.note(note_at(&self.tree, rel)?);
        self.apply(Change::editing(note, edits(note)))
    }

    /// Takes a step that is planned already. Refuses one that would leave the tree, overwrite a file, or edit one
    /// that memls may not or could not read.
    pub fn apply(&mut self, change: Change) -> Plan<()> {
        let mut guard = Guard::of(&self.tree);
        change.files.iter().try_for_each(|file| guard.admit(file))?;
        for file in change.files {
            let first_seen =
                || OriginalFile { path: file.path.clone(), text: file.before.clone(), receives_text: false };
            let mut original = self.touched.remove(&file.path).unwrap_or_else(first_seen);
            original.receives_text |= file.receives_text;
            let is_moved_or_deleted = file.outcome != FileOutcome::Stays;
            if is_moved_or_deleted && let Some(id) = self.tree.at_path(&file.path) {
                self.tree.remove(id);
            }
            match file.destination() {
                Some(path) => {
                    self.tree.put_text(path, Arc::new(file.new_text()));
                    self.touched.insert(path.to_owned(), original);
                }
                None => self.deleted.push(original),
            }
        }
        Ok(())
    }

    /// Returns all the steps as one change. Each file's first text is compared with its last, so a file that was
    /// created and then deleted does not appear.
    pub fn finish(&self) -> Change {
        let mut files = Vec::new();
        for (path, original) in &self.touched {
            let Some(id) = self.tree.at_path(path) else { continue };
            let text = &self.tree.note(id).text;
            // A file that a step created is simply created at its last path, even if a later step moved it.
            let Some(old) = &original.text else {
                let edits = vec![Edit::insert(0, text.as_str())];
                files.push(FileChange { path: path.clone(), ..original.change(edits, FileOutcome::Stays) });
                continue;
            };
            let edits = edits::between(old, text);
            if *path != original.path {
                files.push(original.change(edits, FileOutcome::MovesTo(path.clone())));
            } else if !edits.is_empty() {
                files.push(original.change(edits, FileOutcome::Stays));
            }
        }
        for original in self.deleted.iter().filter(|original| original.text.is_some()) {
            // Text that an earlier step moved into the file is deleted with it, so the file need not be written first.
            files.push(FileChange {
                receives_text: false,
                ..original.change(Vec::new(), FileOutcome::Deleted)
            });
        }
        Change { files }
    }
}

/// A draft of each tree that a change has touched so far.
#[derive(Default)]
pub(super) struct Drafts {
    by_root: BTreeMap<PathBuf, Draft>,
}

impl Drafts {
    /// Returns the draft of `tree`, which is started on first use.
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
