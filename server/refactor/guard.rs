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
    /// The paths that each folder holds or is about to hold, by file name in lower case.
    folders: BTreeMap<PathBuf, BTreeMap<String, Vec<PathBuf>>>,
}

impl<'a> Guard<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        Self { tree, folders: BTreeMap::new() }
    }

    /// Refuses the file's change, or records the file's new name so that no later file can take the same name.
    pub fn admit(&mut self, file: &FileChange) -> Plan<()> {
        let tree = self.tree;
        let mut paths = std::iter::once(file.path.as_path()).chain(file.destination());
        if let Some(outside) = paths.find(|path| !path.starts_with(&tree.root)) {
            return Err(Refusal::OutsideTree(self.shown_path(outside), tree.root.clone()));
        }
        // The host writes such a file itself, so memls never does.
        if tree.layout.purpose_of(&file.path) == Some(Purpose::Generated) {
            return Err(Refusal::Generated(self.shown_path(&file.path)));
        }
        // A file that could not be read, as one that is not UTF-8, has no text to edit. `before` is `None` for a
        // new file.
        let read_error = tree.at_path(&file.path).and_then(|id| tree.note(id).read_error.as_ref());
        if let (Some(reason), Some(_)) = (read_error, &file.before) {
            return Err(Refusal::Unreadable(self.shown_path(&file.path), reason.clone()));
        }
        // Only a file that is created or moved takes a new name.
        let Some(new_path) = file.new_path() else { return Ok(()) };
        if tree.is_taken(new_path) || self.same_name_paths(new_path).iter().any(|other| other == new_path) {
            return Err(Refusal::Exists(self.shown_path(new_path)));
        }
        self.refuse_other_case(new_path, &file.path)?;
        self.same_name_paths(new_path).push(new_path.to_owned());
        Ok(())
    }

    /// Refuses `new_path` if its folder has the same name in another case. The file `from`, which moves there, and the
    /// folders above that file do not count, so `a.md` can be renamed to `A.md`.
    pub fn refuse_other_case(&mut self, new_path: &Path, from: &Path) -> Plan<()> {
        match self.same_name_paths(new_path).iter().find(|other| !from.starts_with(other)).cloned() {
            Some(other) => {
                Err(Refusal::DiffersOnlyByCase(self.shown_path(new_path), self.shown_path(&other)))
            }
            None => Ok(()),
        }
    }

    /// Returns the paths in the folder of `new_path` that have its name, ignoring upper and lower case.
    fn same_name_paths(&mut self, new_path: &Path) -> &mut Vec<PathBuf> {
        let tree = self.tree;
        let folder = parent_of(new_path);
        let names = self.folders.entry(folder.to_owned()).or_insert_with(|| {
            let notes = tree.lookup(Key::Folder(&tree.rel_of(folder).unwrap_or_default()));
            let paths = notes.iter().map(|&id| tree.note(id).path.clone()).chain(tree.disk.children(folder));
            let mut names: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
            paths.for_each(|path| names.entry(name_of(&path).to_lowercase()).or_default().push(path));
            names
        });
        names.entry(name_of(new_path).to_lowercase()).or_default()
    }

    /// Returns the path as a refusal shows it: from the tree's root, if it is inside.
    fn shown_path(&self, path: &Path) -> String {
        self.tree.rel_of(path).unwrap_or_else(|| with_forward_slashes(path))
    }
}
