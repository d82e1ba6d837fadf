//! A copy of a tree that changes are tried on, so that a step can build on the one before it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::note_at;
use crate::change::{Change, Edit, FileChange, FileOutcome, edits};
use crate::host::Purpose;
use crate::note::Note;
use crate::refactor::{Plan, Refusal};
use crate::syntax::paths::{name_of, parent_of, with_forward_slashes};
use crate::workspace::{Key, Tree};

#[derive(Clone)]
pub struct Draft {
    pub tree: Tree,
    /// Each file touched so far, by where it is now.
    live: BTreeMap<PathBuf, Origin>,
    deleted: Vec<Origin>,
}

/// A file as it was before the first step.
#[derive(Clone)]
struct Origin {
    path: PathBuf,
    text: Option<Arc<String>>,
    receives: bool,
}

impl Origin {
    fn change(&self, edits: Vec<Edit>, outcome: FileOutcome) -> FileChange {
        let (path, before) = (self.path.clone(), self.text.clone());
        FileChange { path, before, edits, outcome, receives: self.receives, ..FileChange::default() }
    }
}

impl Draft {
    pub fn of(tree: &Tree) -> Self {
        Self { tree: tree.scratch_copy(), live: BTreeMap::new(), deleted: Vec::new() }
    }

    /// Plans a step against the tree as it now stands, and takes it.
    pub fn step(&mut self, plan: impl FnOnce(&Tree) -> Plan) -> Plan<()> {
        let change = plan(&self.tree)?;
        self.apply(change)
    }

    /// Takes a step that only edits the note at `rel`.
    pub fn edit(&mut self, rel: &str, edits: impl FnOnce(&Note) -> Vec<Edit>) -> Plan<()> {
        let note = self.tree.note(note_at(&self.tree, rel)?);
        self.apply(Change::editing(note, edits(note)))
    }

    pub fn apply(&mut self, change: Change) -> Plan<()> {
        let mut guard = Guard::of(&self.tree);
        change.files.iter().try_for_each(|file| guard.admit(file))?;
        for file in change.files {
            let fresh = || Origin { path: file.path.clone(), text: file.before.clone(), receives: false };
            let mut origin = self.live.remove(&file.path).unwrap_or_else(fresh);
            origin.receives |= file.receives;
            let leaves_its_place = file.outcome != FileOutcome::Stays;
            if leaves_its_place && let Some(id) = self.tree.at_path(&file.path) {
                self.tree.remove(id);
            }
            match file.destination() {
                Some(path) => {
                    self.tree.with_text(path, Arc::new(file.new_text()));
                    self.live.insert(path.to_owned(), origin);
                }
                None => self.deleted.push(origin),
            }
        }
        Ok(())
    }

    /// Returns all the steps as one change.
    pub fn finish(&self) -> Change {
        let mut files = Vec::new();
        for (path, origin) in &self.live {
            let Some(id) = self.tree.at_path(path) else { continue };
            let text = &self.tree.note(id).text;
            let Some(old) = &origin.text else {
                let edits = vec![Edit::insert(0, text.as_str())];
                files.push(FileChange { path: path.clone(), ..origin.change(edits, FileOutcome::Stays) });
                continue;
            };
            let edits = edits::between(old, text);
            if *path != origin.path {
                files.push(origin.change(edits, FileOutcome::MovesTo(path.clone())));
            } else if !edits.is_empty() {
                files.push(origin.change(edits, FileOutcome::Stays));
            }
        }
        for origin in self.deleted.iter().filter(|origin| origin.text.is_some()) {
            files.push(FileChange { receives: false, ..origin.change(Vec::new(), FileOutcome::Deleted) });
        }
        Change { files }
    }
}

/// Refuses what no change may do: leave the tree, overwrite a file on any kind of disk, or edit one that was
/// not read.
pub fn check_allowed(tree: &Tree, file: &FileChange) -> Plan<()> {
    Guard::of(tree).admit(file)
}

/// Does what `check_allowed` does for the files of one change, and lists each folder only once.
pub(super) struct Guard<'a> {
    tree: &'a Tree,
    /// What each folder holds or is about to, by name in lower case.
    folders: BTreeMap<PathBuf, BTreeMap<String, Vec<PathBuf>>>,
}

impl<'a> Guard<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        Self { tree, folders: BTreeMap::new() }
    }

    pub fn admit(&mut self, file: &FileChange) -> Plan<()> {
        let tree = self.tree;
        let mut places = std::iter::once(file.path.as_path()).chain(file.destination());
        if let Some(outside) = places.find(|path| !path.starts_with(&tree.root)) {
            return Err(Refusal::OutsideTree(self.name(outside), tree.root.clone()));
        }
        if tree.layout.purpose_of(&file.path) == Some(Purpose::Generated) {
            return Err(Refusal::Generated(self.name(&file.path)));
        }
        let skipped = tree.at_path(&file.path).and_then(|id| tree.note(id).skipped.as_ref());
        if let (Some(reason), Some(_)) = (skipped, &file.before) {
            return Err(Refusal::Unreadable(self.name(&file.path), reason.clone()));
        }
        let Some(place) = file.new_place() else { return Ok(()) };
        if tree.is_taken(place) || self.spellings(place).iter().any(|other| other == place) {
            return Err(Refusal::Exists(self.name(place)));
        }
        self.refuse_other_case(place, &file.path)?;
        self.spellings(place).push(place.to_owned());
        Ok(())
    }

    /// Refuses `place` if a neighbour has its name in another case. The file that goes there, `from`, and the
    /// folders that it lies in are no neighbours.
    pub fn refuse_other_case(&mut self, place: &Path, from: &Path) -> Plan<()> {
        match self.spellings(place).iter().find(|other| !from.starts_with(other)).cloned() {
            Some(other) => Err(Refusal::DiffersOnlyByCase(self.name(place), self.name(&other))),
            None => Ok(()),
        }
    }

    /// Returns what lies in the folder of `place` under its name, in any case.
    fn spellings(&mut self, place: &Path) -> &mut Vec<PathBuf> {
        let (tree, folder) = (self.tree, parent_of(place));
        let names = self.folders.entry(folder.to_owned()).or_insert_with(|| {
            let notes = tree.lookup(Key::Folder(&tree.rel_of(folder).unwrap_or_default()));
            let paths = notes.iter().map(|&id| tree.note(id).path.clone()).chain(tree.disk.children(folder));
            let mut names: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
            paths.for_each(|path| names.entry(name_of(&path).to_lowercase()).or_default().push(path));
            names
        });
        names.entry(name_of(place).to_lowercase()).or_default()
    }

    fn name(&self, path: &Path) -> String {
        self.tree.rel_of(path).unwrap_or_else(|| with_forward_slashes(path))
    }
}
