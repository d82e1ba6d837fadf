//! What a request asks to have read.

use std::path::PathBuf;

#[derive(Clone, Default)]
pub struct OpenOptions {
    /// As the user gave them. With nothing named, the working folder is read.
    pub named: Named,
    /// Whether to add the user's own files: the memory and instructions that agents keep in the home folder.
    pub home: bool,
    pub extent: Extent,
}

/// The places that a request names. In a `Scope`, each is absolute and spelt as its tree spells it.
#[derive(Clone, Default)]
pub struct Named {
    /// The files and folders to look at.
    pub paths: Vec<PathBuf>,
    /// The notes to act on. One may be named from the working folder, or else from `root`.
    pub notes: Vec<PathBuf>,
    /// The tree to act on, whatever its folder is called.
    pub root: Option<PathBuf>,
    pub more_trees: Vec<ExtraTree>,
}

/// A folder to read as a tree, such as another project's memory.
#[derive(Clone)]
pub struct ExtraTree {
    pub root: PathBuf,
    /// The project whose secret patterns cover it.
    pub owner: Option<PathBuf>,
}

/// How much is read.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Extent {
    /// What is named.
    #[default]
    Named,
    /// That, and the whole project, so that the instruction files which lead to a note are seen.
    WholeProject,
    /// What is named, but a dedicated tree is only listed, for a caller that has a cache of it.
    Listing,
    /// No note. The caller loads what it needs, as a hook does, and then asks `Layout::check_settings`.
    OnDemand,
}

/// Which tree to write to. With neither field set, the operation picks one.
#[derive(Clone, Default)]
pub struct Target {
    pub root: Option<PathBuf>,
    /// The project's Claude Code memory.
    pub home: bool,
}

impl OpenOptions {
    pub fn of_paths(paths: Vec<PathBuf>, home: bool) -> Self {
        Self { named: Named { paths, ..Named::default() }, home, extent: Extent::Named }
    }

    pub fn on_demand() -> Self {
        Self { home: true, extent: Extent::OnDemand, ..Self::default() }
    }
}

impl Named {
    pub(super) const NOTHING: &Self =
        &Self { paths: Vec::new(), notes: Vec::new(), root: None, more_trees: Vec::new() };

    pub(super) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        let trees = self.more_trees.iter().map(|tree| &tree.root);
        self.paths.iter().chain(&self.notes).chain(&self.root).chain(trees)
    }

    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let trees = self.more_trees.iter_mut().map(|tree| &mut tree.root);
        self.paths.iter_mut().chain(&mut self.notes).chain(&mut self.root).chain(trees)
    }
}
