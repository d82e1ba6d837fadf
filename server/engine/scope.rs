//! The consistent view of a workspace that an operation works on.

use std::path::{Path, PathBuf};

use super::options::Named;
use crate::note::PublicText;
use crate::vcs;
use crate::workspace::usual_folders::USUAL_FOLDERS;
use crate::workspace::{NoteId, Tree, Workspace};

pub struct Scope<'a> {
    pub workspace: &'a Workspace,
    /// The folder that the user is in, from which files are named.
    pub cwd: &'a Path,
    /// The files and folders that the request covers: what it names, and the memory that comes with that.
    pub paths: Vec<PathBuf>,
    pub named: &'a Named,
}

impl<'a> Scope<'a> {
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

    /// Like `project`. Without a checkout to mark the top, a memory folder belongs to the folder that holds it.
    pub fn owning_project(&self) -> PathBuf {
        if vcs::checkout_of(self.workspace.disk(), self.cwd).is_some() {
            return self.project();
        }
        let holder = |root: &Path| {
            let usual = USUAL_FOLDERS.iter().filter(|usual| root.ends_with(usual));
            let depth = usual.map(|usual| Path::new(usual).iter().count()).max()?;
            let is_memory = root == self.cwd || self.workspace.tree(root).is_some();
            root.ancestors().nth(depth).filter(|_| is_memory).map(Path::to_owned)
        };
        self.cwd.ancestors().find_map(holder).unwrap_or_else(|| self.project())
    }

    /// Whether `path` is at or under one of the request's paths.
    pub fn is_asked_for(&self, path: &Path) -> bool {
        path.ancestors()
            .any(|ancestor| self.paths.iter().any(|asked| asked.as_os_str() == ancestor.as_os_str()))
    }

    /// Returns each tree that was asked for, with those of its notes that were.
    pub fn selected(&self) -> Vec<(&'a Tree, Vec<NoteId>)> {
        let with_notes = self.workspace.trees().map(|tree| {
            let is_whole = self.is_asked_for(&tree.root);
            let ids = tree.ids().filter(|&id| is_whole || self.is_asked_for(&tree.note(id).path));
            (tree, ids.collect::<Vec<_>>())
        });
        with_notes.filter(|(_, ids)| !ids.is_empty()).collect()
    }
}
