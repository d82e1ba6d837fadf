//! The consistent view of a workspace that an operation works on.

use std::path::{Path, PathBuf};

use super::options::Named;
use crate::note::PublicText;
use crate::vcs;
use crate::workspace::usual_folders::USUAL_FOLDERS;
use crate::workspace::{NoteId, Tree, Workspace};

/// A workspace, with the part of it that one command or request is about.
pub struct Scope<'a> {
    pub workspace: &'a Workspace,
    /// The working folder. Messages show paths relative to it.
    pub cwd: &'a Path,
    /// The files and folders to work on: those that the user gave, and the memory that comes with them, such as the
    /// folders that the settings include.
    pub paths: Vec<PathBuf>,
    /// Only what the user gave, with a field for each role: paths to look at, notes to act on, and so on.
    pub named: &'a Named,
}

impl<'a> Scope<'a> {
    /// Makes a scope for a request that has no arguments of its own, as in a server.
    pub fn new(workspace: &'a Workspace, cwd: &'a Path, paths: Vec<PathBuf>) -> Self {
        Self { workspace, cwd, paths, named: Named::NOTHING }
    }

    /// Returns `path` as messages show it: from the working folder, with secrets masked.
    pub fn name(&self, path: &Path) -> PublicText {
        PublicText::path(self.cwd, path)
    }

    /// Returns the top of the checkout that the working folder is in, or else that folder.
    pub fn project(&self) -> PathBuf {
        self.workspace.layout.project_of(self.cwd)
    }

    /// Like `project`, except when the working folder is in no checkout and lies in a usual memory folder. The project
    /// is then the folder that holds the memory folder: from `shop/.claude/memory/db`, it is `shop`.
    pub fn owning_project(&self) -> PathBuf {
        if vcs::checkout_of(self.workspace.disk(), self.cwd).is_some() {
            return self.project();
        }
        let holder = |root: &Path| {
            let usual = USUAL_FOLDERS.iter().filter(|usual| root.ends_with(usual));
            // The longest match counts: `.claude/memory` is two levels below its project, though it also ends in
            // `memory`.
            let depth = usual.map(|usual| Path::new(usual).iter().count()).max()?;
            // A folder above the working one counts only if it was read as a tree, as its name alone may be chance.
            let is_memory = root == self.cwd || self.workspace.tree(root).is_some();
            root.ancestors().nth(depth).filter(|_| is_memory).map(Path::to_owned)
        };
        self.cwd.ancestors().find_map(holder).unwrap_or_else(|| self.project())
    }

    /// Whether `path` is at or under one of the request's paths.
    pub fn is_asked_for(&self, path: &Path) -> bool {
        // Comparing bytes is quicker, but Windows has two separators.
        let is_same =
            |a: &Path, b: &Path| if cfg!(windows) { a == b } else { a.as_os_str() == b.as_os_str() };
        path.ancestors().any(|ancestor| self.paths.iter().any(|asked| is_same(asked, ancestor)))
    }

    /// Returns the trees at or under the request's paths that hold notes, and not only instructions for an agent.
    pub fn note_trees(&self) -> impl Iterator<Item = &Tree> {
        self.workspace.note_trees().filter(|tree| self.is_asked_for(&tree.root))
    }

    /// Returns the notes that are at or under the request's paths, grouped by tree.
    pub fn selected(&self) -> Vec<(&'a Tree, Vec<NoteId>)> {
        let with_notes = self.workspace.trees().map(|tree| {
            let is_whole = self.is_asked_for(&tree.root);
            let ids = tree.ids().filter(|&id| is_whole || self.is_asked_for(&tree.note(id).path));
            (tree, ids.collect::<Vec<_>>())
        });
        with_notes.filter(|(_, ids)| !ids.is_empty()).collect()
    }
}
