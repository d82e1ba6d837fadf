//! The other checkouts of one repository.
//!
//! For each linked worktree, git keeps a folder `.git/worktrees/<name>`. Its file `gitdir` holds the path of the
//! worktree's `.git`, and only such a folder has a `commondir`.

use std::path::{Path, PathBuf};

use super::{GIT_FOLDER, checkout_of, git_folder};
use crate::disk::Disk;
use crate::syntax::paths::{normalize, parent_of};

/// Whether the checkout at `top` is a linked worktree that lies inside another checkout, as agents make them.
pub fn is_nested_worktree(disk: &Disk, top: &Path) -> bool {
    disk.exists(&git_folder(disk, top).join("commondir")) && checkout_of(disk, parent_of(top)).is_some()
}

/// Returns the worktrees that git has on record for a main checkout. Some may have been deleted since.
pub fn linked_worktrees(disk: &Disk, main: &Path) -> Vec<PathBuf> {
    let records = disk.children(&main.join(GIT_FOLDER).join("worktrees"));
    let worktree = |record: &PathBuf| {
        let pointer = disk.text(&record.join("gitdir"))?;
        Some(parent_of(&normalize(&record.join(pointer.trim()))).to_owned())
    };
    records.iter().filter_map(worktree).collect()
}
