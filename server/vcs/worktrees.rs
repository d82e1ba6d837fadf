//! The other checkouts of one repository.
//!
//! For each linked worktree, git keeps a folder `.git/worktrees/<name>` with two files. `gitdir` holds the path of the
//! worktree's `.git`. `commondir` holds the path of the shared repository, and a main checkout has no such file.

use std::path::{Path, PathBuf};

use super::{GIT_FOLDER, checkout_of, common_git_folder, git_folder};
use crate::disk::Disk;
use crate::syntax::paths::{normalize, parent_of};

/// Whether the checkout at `top` is a linked worktree that lies inside another checkout, as agents make them.
pub fn is_nested_worktree(disk: &Disk, top: &Path) -> bool {
    disk.exists(&git_folder(disk, top).join("commondir")) && checkout_of(disk, parent_of(top)).is_some()
}

/// Returns the bare repository, such as `shop.git` or `.bare`, that the checkout is a linked worktree of. `None` for
/// any other checkout.
pub fn bare_repository_of(disk: &Disk, checkout: &Path) -> Option<PathBuf> {
    let own = git_folder(disk, checkout);
    let shared = common_git_folder(disk, checkout);
    // `commondir` could name any folder, so the worktree's own git folder must lie in that folder's `worktrees`. A
    // shared folder named `.git` belongs to a main checkout, and so is not bare.
    (parent_of(&own) == shared.join("worktrees") && !shared.ends_with(GIT_FOLDER)).then_some(shared)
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
