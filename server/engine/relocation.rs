//! Notices that a memory folder has moved, or that a symbolic link has changed where one leads, as after
//! `mv .claude/memory docs/notes && ln -s ../docs/notes .claude/memory`.
//!
//! A tree's real path is fixed when the tree is made, and so is the choice among several paths to the same folder. So
//! such a change cannot be taken in file by file, and the workspace must be loaded again.

use std::path::{Path, PathBuf};

use super::live::LiveState;
use super::watcher::Watcher;
use crate::syntax::paths::{normalize, parent_of};
use crate::workspace::usual_folders::memory_folders;

#[derive(Default)]
pub struct Relocations {
    /// The memory folders that were links to nothing when `detect` was last called.
    dangling_links: Vec<PathBuf>,
}

impl Relocations {
    /// Returns true if the workspace must be loaded again, now that `paths` were created, removed or renamed. The
    /// watches of a tree that has moved are dropped, as they have followed the folder and not its path.
    pub fn detect(&mut self, live: &LiveState, paths: &[&Path], watcher: &Watcher) -> bool {
        let disk = live.workspace.disk();
        let mut has_moved = self.dangling_links.iter().any(|link| disk.is_folder(link));
        for tree in live.workspace.trees().filter(|tree| tree.is_dedicated) {
            if paths.iter().any(|path| tree.root.starts_with(path) || tree.real_root.starts_with(path)) {
                watcher.forget(&tree.root);
                has_moved = true;
            }
        }
        // Only a scan from the project's top can tell whether a link is one to follow.
        let is_link_to_folder =
            |path: &&Path| disk.is_link(path) && disk.is_folder(path) && live.workspace.is_scanned(path);
        self.watch_dangling_links(live, watcher);
        has_moved || paths.iter().any(is_link_to_folder)
    }

    /// Watches for the target of each memory folder that is a link to nothing. The target may lie outside the project,
    /// where nothing else is watched.
    fn watch_dangling_links(&mut self, live: &LiveState, watcher: &Watcher) {
        let disk = live.workspace.disk();
        let usual = live.folders.iter().flat_map(|top| memory_folders().map(|folder| top.join(folder)));
        self.dangling_links.clear();
        for folder in usual.chain(live.workspace.layout.roots.explicit.iter().cloned()) {
            let Some(target) = disk.link_target(&folder).filter(|_| !disk.is_folder(&folder)) else {
                continue;
            };
            watcher.watch_nearest(parent_of(&normalize(&parent_of(&folder).join(target))));
            self.dangling_links.push(folder);
        }
    }
}
