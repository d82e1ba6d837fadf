//! Lists the files below a folder. A walk of a project obeys ignore files such as `.gitignore`. A memory folder, or
//! a folder of an agent's rules, is walked whole, as agents read such files whether or not git ignores them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use super::Disk;

/// A walk of a project stops after this many files and folders, so that a huge project costs a bounded time.
const MAX_PROJECT_ENTRIES: usize = 20_000;

/// What a walk of a project leaves out, beside ignored files.
#[derive(Clone, Copy, PartialEq)]
pub enum Skip {
    /// Files and folders whose names start with a dot.
    Hidden,
    /// Whatever has this name.
    Named(&'static str),
    /// Whatever has this name, and each subfolder that directly holds something of this name. With `.git`, that
    /// leaves out nested checkouts.
    FoldersWith(&'static str),
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn walk_project(top: &Path, skip: Skip) -> impl Iterator<Item = DirEntry> {
    let is_wanted = move |entry: &DirEntry| match skip {
        // The walker leaves out hidden files itself, below.
        Skip::Hidden => true,
        Skip::Named(name) => entry.file_name() != name,
        Skip::FoldersWith(name) => {
            entry.file_name() != name && !(is_folder(entry) && entry.path().join(name).exists())
        }
    };
    let mut walk = WalkBuilder::new(top);
    // `require_git(false)` makes `.gitignore` count even before `git init`.
    walk.hidden(skip == Skip::Hidden).require_git(false).filter_entry(is_wanted);
    walk.build().flatten().take(MAX_PROJECT_ENTRIES)
}

impl Disk {
    /// Returns the files of the project at `top` that are not ignored. In a huge project it returns only some.
    pub fn project_files(&self, top: &Path, skip: Skip) -> Vec<PathBuf> {
        walk_project(top, skip).filter(|entry| !is_folder(entry)).map(DirEntry::into_path).collect()
    }

    /// Like `project_files`, for the files and folders called `name` that are not hidden.
    pub fn files_named(&self, top: &Path, name: &str) -> Vec<PathBuf> {
        walk_project(top, Skip::Hidden)
            .filter(|entry| entry.file_name() == name)
            .map(DirEntry::into_path)
            .collect()
    }

    /// Returns every file in and below `top`, ignored or not, in no fixed order. `enters` is asked about each folder
    /// below `top`, and about each symbolic link to one.
    pub fn files_under(&self, top: &Path, enters: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut pending = BTreeSet::from([top.to_owned()]);
        let mut entered = BTreeSet::new();
        while let Some(folder) = pending.pop_last() {
            // Links may lead in a circle.
            if !entered.insert(self.real_path(&folder)) {
                continue;
            }
            // A `Disk` can show the files as a planned change would leave them. These are the files and folders that
            // the change would write here, which the listing may lack.
            let mut assumed: BTreeSet<PathBuf> = self.assumed_children(&folder).into_iter().collect();
            let mut children = Vec::new();
            for (name, kind) in self.list(&folder).unwrap_or_default() {
                let path = folder.join(name);
                assumed.remove(&path);
                // `kind` does not follow a symbolic link, so the disk is asked about all but plain files.
                children.push((!kind.is_file() && self.is_folder(&path), path));
            }
            children.extend(assumed.into_iter().map(|path| (self.is_folder(&path), path)));
            for (is_folder, path) in children {
                if !is_folder {
                    files.push(path);
                } else if enters(&path) {
                    pending.insert(path);
                }
            }
        }
        files
    }
}
