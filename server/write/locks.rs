//! Locks the folders that a change writes to, so that two memls processes never write the same tree at once.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cursor_rule;
use super::error::Result;
use crate::change::{Change, Lock};
use crate::engine::Scope;
use crate::syntax::paths::parent_of;

/// Returns the root of each tree that the change writes to, and the folder of each Cursor rule that it may refresh.
/// That rule is a file which memls generates from a project's memory, so that Cursor loads it.
pub(super) fn folders_to_lock(scope: &Scope, change: &Change) -> BTreeSet<PathBuf> {
    let workspace = scope.workspace;
    // A file in no tree is covered by a lock on its own folder. Links are resolved, so that one folder has one lock.
    let root_of = |path: &Path| {
        let tree = path.ancestors().find_map(|root| workspace.tree(root));
        // A tree that is not dedicated may share its folder with other files, such as code. Such a tree counts only if
        // `path` is one of its notes.
        let owning_tree = tree.filter(|tree| tree.is_dedicated || workspace.find(path).is_some());
        // The layout also knows a memory folder that has not been read, or does not exist yet.
        let root = workspace.layout.dedicated_root(path);
        let folder = root.as_deref().or(owning_tree.map(|tree| &*tree.root)).unwrap_or(parent_of(path));
        workspace.disk().resolve_links(folder)
    };
    let mut folders = BTreeSet::new();
    for file in &change.files {
        folders.insert(root_of(&file.path));
        // A file that moves into another memory folder needs that folder's lock too.
        let destination_in_tree =
            file.destination().filter(|to| workspace.layout.dedicated_root(to).is_some());
        folders.extend(destination_in_tree.map(root_of));
    }
    let projects = cursor_rule::projects_with_rule(scope, change);
    folders.extend(projects.iter().map(|project| root_of(&cursor_rule::path_in(project))));
    folders
}

/// Waits for the lock of each folder. All processes lock in the set's sorted order, so they cannot deadlock.
pub(super) fn lock(folders: &BTreeSet<PathBuf>) -> Result<Vec<Lock>> {
    folders.iter().map(|folder| Ok(Lock::take(folder)?)).collect()
}

/// Waits for the lock of every tree. A tree that cannot be locked is skipped: a writer needs the same lock, so that
/// tree is not being written either.
pub(super) fn lock_all_trees(scope: &Scope) -> Vec<Lock> {
    let roots: BTreeSet<&PathBuf> = scope.workspace.trees().map(|tree| &tree.real_root).collect();
    roots.into_iter().filter_map(|root| Lock::take(root).ok()).collect()
}
