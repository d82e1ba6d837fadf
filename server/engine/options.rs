//! The options with which a command opens a workspace: which files and folders to read, and how much of them.

use std::path::PathBuf;

#[derive(Clone, Default)]
pub struct OpenOptions {
    /// The paths as the user gave them. With none, the working folder is read.
    pub named: Named,
    /// Whether to add the user's own files: the memory and instructions that agents keep in the home folder.
    pub home: bool,
    pub extent: Extent,
}

/// The files and folders that the user gave as a command's arguments. `OpenOptions` has the paths as they were typed.
/// A `Scope` has them absolute, and spelt as their trees spell them, even if the user went through a symbolic link.
#[derive(Clone, Default)]
pub struct Named {
    /// The files and folders to look at.
    pub paths: Vec<PathBuf>,
    /// The notes to act on. A relative path is tried from the working folder, and then from `root`.
    pub notes: Vec<PathBuf>,
    /// The tree to act on, whatever its folder is called.
    pub root: Option<PathBuf>,
    /// Further folders to read as trees.
    pub more_trees: Vec<ExtraTree>,
}

/// A folder to read as a tree, such as another project's memory.
#[derive(Clone)]
pub struct ExtraTree {
    pub root: PathBuf,
    /// The project that the folder belongs to. Its settings' secret patterns are used to mask the folder's notes.
    pub owner: Option<PathBuf>,
}

/// How much is read.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Extent {
    /// The files and folders that the user gave.
    #[default]
    Named,
    /// The named files and folders, and also the whole project, so that the instruction files which lead to a note are
    /// seen.
    WholeProject,
    /// Like `Named`, but the files of a dedicated tree are listed and not read, for a caller that has a cache of
    /// their contents, as search does.
    Listing,
    /// No note is read. The caller loads what it needs, as a hook does. It must then call `Layout::check_settings`
    /// itself, to learn of mistakes in the settings.
    OnDemand,
}

/// Which tree to write to. With neither field set, the operation picks one.
#[derive(Clone, Default)]
pub struct Target {
    /// The tree's folder, if the user gave one.
    pub root: Option<PathBuf>,
    /// Whether to write to the home memory that Claude Code keeps for this project.
    pub home: bool,
}

impl OpenOptions {
    /// Reads `paths`, and with `home` the home memory too.
    pub fn of_paths(paths: Vec<PathBuf>, home: bool) -> Self {
        Self { named: Named { paths, ..Named::default() }, home, extent: Extent::Named }
    }

    /// The options of a hook, which reads no note until it needs one.
    pub fn on_demand() -> Self {
        Self { home: true, extent: Extent::OnDemand, ..Self::default() }
    }
}

impl Named {
    pub(super) const NOTHING: &Self =
        &Self { paths: Vec::new(), notes: Vec::new(), root: None, more_trees: Vec::new() };

    /// Returns every path, whichever field holds it.
    pub(super) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        let trees = self.more_trees.iter().map(|tree| &tree.root);
        self.paths.iter().chain(&self.notes).chain(&self.root).chain(trees)
    }

    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let trees = self.more_trees.iter_mut().map(|tree| &mut tree.root);
        self.paths.iter_mut().chain(&mut self.notes).chain(&mut self.root).chain(trees)
    }
}
