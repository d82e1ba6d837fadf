//! All that memls knows of git: where a checkout starts, which files it ignores, and how it merges.
//!
//! The modules:
//!
//! - `program`: the one place that starts git.
//! - `head`: which commit is checked out.
//! - `branches`: the present branch, and the files of other branches.
//! - `worktrees`: the other checkouts of a repository.
//! - `submodules`: the commits that seem to delete code, but may only have moved it into a submodule.
//! - `tracked`: which files git tracks.
//! - `check_ignore`: which files git says that it ignores.
//! - `ignore`: the ignore files, as memls itself reads them when it walks folders.
//! - `files`: the list of files at HEAD, and the new paths of files that earlier commits moved.
//! - `moves`: reads that list and the moves from git, or from the cache.
//! - `known_files`: keeps each project's list and moves in memory.
//! - `code`: a project's commits and their patches.
//! - `objects`: the text of a file as git stores it.
//! - `index`: the ids of the tracked files, and whether the disk still has them.
//! - `changed`: the files of a commit that differ on the disk.
//! - `since`: what a branch has changed.
//! - `folder_log`: the commits that changed a folder, across its moves.
//! - `dates`: when files were committed.
//! - `replaced`: whether git itself replaced a file.
//! - `merge`: git's merge of lines, and the settings for memls's merge driver.

mod branches;
mod changed;
mod check_ignore;
pub mod code;
mod dates;
mod files;
mod folder_log;
mod head;
mod ignore;
mod index;
mod known_files;
pub mod merge;
mod moves;
mod objects;
mod program;
mod replaced;
mod since;
mod submodules;
mod tracked;
mod worktrees;

use std::path::{Path, PathBuf};

use crate::disk::Disk;
use crate::syntax::paths::{normalize, parent_of};
pub use branches::{current_branch, only_on_other_branches, repository_of};
pub use check_ignore::IgnoreChecker;
pub use dates::days_changed;
pub use files::{Files, PathChange, has_tail};
pub use head::{head, head_folders};
pub use ignore::{IgnoreCache, IgnoreRules, is_globally_ignored, is_ignore_file};
pub use known_files::{KnownFiles, PastListing, WaitPolicy};
use program::{Subcommand, git};
pub use replaced::{ChangedFile, replaced_by_git};
pub use since::{BranchChanges, BranchFile, SinceError};
pub use tracked::may_be_tracked;
pub use worktrees::{bare_repository_of, is_nested_worktree, linked_worktrees};

/// The folder, or in a linked worktree the file, at the top of every checkout.
pub const GIT_FOLDER: &str = ".git";

/// The file that says what git ignores in its folder.
pub const IGNORE_FILE: &str = ".gitignore";

/// The file at the top of a checkout that has submodules.
pub const SUBMODULES_FILE: &str = ".gitmodules";

pub fn is_checkout(disk: &Disk, folder: &Path) -> bool {
    disk.exists(&folder.join(GIT_FOLDER))
}

/// Returns the top of the checkout that `path` is in.
pub fn checkout_of<'a>(disk: &Disk, path: &'a Path) -> Option<&'a Path> {
    path.ancestors().find(|folder| is_checkout(disk, folder))
}

/// Returns the checkout that a linked worktree was made from. Any other checkout is returned as it is.
pub fn main_checkout(disk: &Disk, checkout: &Path) -> PathBuf {
    let own = git_folder(disk, checkout);
    // A worktree's git folder is `<main>/.git/worktrees/<name>`, three levels below the main checkout.
    let main = own.ancestors().nth(3).filter(|_| parent_of(&own).ends_with(".git/worktrees"));
    main.unwrap_or(checkout).to_owned()
}

/// Returns where git keeps its own files. In a linked worktree or a submodule, `.git` only points there. It is then a
/// file that holds `gitdir: <path>`.
fn git_folder(disk: &Disk, checkout: &Path) -> PathBuf {
    let pointer = disk.text(&checkout.join(GIT_FOLDER)).unwrap_or_default();
    normalize(&checkout.join(pointer.strip_prefix("gitdir:").map_or(GIT_FOLDER, str::trim)))
}

/// Whether this is a sparse checkout, which leaves out some tracked files on purpose.
fn is_sparse(disk: &Disk, checkout: &Path) -> bool {
    if !disk.exists(&git_folder(disk, checkout).join("info/sparse-checkout")) {
        return false;
    }
    // `git sparse-checkout disable` leaves that file in place, and only turns this setting off.
    let setting = git(checkout, Subcommand::GetConfig).args(["--type=bool", "--default=false"]);
    !setting.arg("core.sparseCheckout").output().is_ok_and(|value| value.trim() == "false")
}

/// Returns the checkout's `info/exclude`, which linked worktrees share.
fn exclude_file(disk: &Disk, checkout: &Path) -> PathBuf {
    common_git_folder(disk, checkout).join("info/exclude")
}

/// Returns where git keeps the files that all worktrees of a repository share.
fn common_git_folder(disk: &Disk, checkout: &Path) -> PathBuf {
    let own = git_folder(disk, checkout);
    // Only a linked worktree has the file `commondir`, which holds the path of the shared folder.
    let shared = disk.text(&own.join("commondir")).unwrap_or_default();
    normalize(&own.join(shared.trim()))
}
