//! The checks that every planned file must pass. A `Draft` applies them to each of its steps.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Plan, Refusal};
use crate::change::FileChange;
use crate::host::Purpose;
use crate::syntax::paths::{name_of, parent_of, with_forward_slashes};
use crate::workspace::{Key, Tree};

/// Refuses what no change may do: leave the tree, touch a file that its agent generates, edit one that could not be
/// read, or overwrite one. A name that differs only by case counts, as it is the same file on macOS and Windows.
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

    /// Refuses the file's change, or notes the name that it takes so that no later file can take it too.
    pub fn admit(&mut self, file: &FileChange) -> Plan<()> {
        let tree = self.tree;
        let mut places = std::iter::once(file.path.as_path()).chain(file.destination());
        if let Some(outside) = places.find(|path| !path.starts_with(&tree.root)) {
            return Err(Refusal::OutsideTree(self.name(outside), tree.root.clone()));
        }
        // The host writes such a file itself, so memls never does.
        if tree.layout.purpose_of(&file.path) == Some(Purpose::Generated) {
            return Err(Refusal::Generated(self.name(&file.path)));
        }
        // A file that could not be read, as one that is not UTF-8, has no text to edit. `before` is `None` for a
        // new file.
        let read_error = tree.at_path(&file.path).and_then(|id| tree.note(id).read_error.as_ref());
        if let (Some(reason), Some(_)) = (read_error, &file.before) {
            return Err(Refusal::Unreadable(self.name(&file.path), reason.clone()));
        }
        // Only a file that is created or moved takes a new name.
        let Some(place) = file.new_path() else { return Ok(()) };
        if tree.is_taken(place) || self.spellings(place).iter().any(|other| other == place) {
            return Err(Refusal::Exists(self.name(place)));
        }
        self.refuse_other_case(place, &file.path)?;
        self.spellings(place).push(place.to_owned());
        Ok(())
    }

    /// Refuses `place` if its folder has the same name in another case. `from` is the file that moves there. It and
    /// its own folders do not count, so `a.md` can be renamed to `A.md`.
    pub fn refuse_other_case(&mut self, place: &Path, from: &Path) -> Plan<()> {
        match self.spellings(place).iter().find(|other| !from.starts_with(other)).cloned() {
            Some(other) => Err(Refusal::DiffersOnlyByCase(self.name(place), self.name(&other))),
            None => Ok(()),
        }
    }

    /// Returns what lies in the folder of `place` under its name, in any case.
    fn spellings(&mut self, place: &Path) -> &mut Vec<PathBuf> {
        let tree = self.tree;
        let folder = parent_of(place);
        let names = self.folders.entry(folder.to_owned()).or_insert_with(|| {
            let notes = tree.lookup(Key::Folder(&tree.rel_of(folder).unwrap_or_default()));
            let paths = notes.iter().map(|&id| tree.note(id).path.clone()).chain(tree.disk.children(folder));
            let mut names: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
            paths.for_each(|path| names.entry(name_of(&path).to_lowercase()).or_default().push(path));
            names
        });
        names.entry(name_of(place).to_lowercase()).or_default()
    }

    /// Returns the path as a refusal shows it: from the tree's root, if it is inside.
    fn name(&self, path: &Path) -> String {
        self.tree.rel_of(path).unwrap_or_else(|| with_forward_slashes(path))
    }
}
