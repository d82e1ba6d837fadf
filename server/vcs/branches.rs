//! The branch that is checked out, and the files that only other branches have.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::checkout_of;
use super::program::{Subcommand, git};
use crate::disk::Disk;
use crate::syntax::paths::relative_to;

/// Returns the files under `folder` that another branch has had, and the one that is checked out never did. Returns
/// none if git cannot say.
pub fn only_on_other_branches(disk: &Disk, folder: &Path) -> FxHashSet<PathBuf> {
    let find = || {
        let top = checkout_of(disk, folder)?;
        let files_in = |commits: &[&str]| {
            let log = git(top, Subcommand::Log).args(["--format=", "--name-only", "--no-renames", "-z"]);
            let pathspec = format!("./{}", relative_to(top, folder));
            let names = log.args(commits).args(["--", &pathspec]).output().ok()?;
            Some(names.split_terminator('\0').map(|name| top.join(name)).collect::<FxHashSet<_>>())
        };
        // The files of the commits that HEAD lacks. If there are none, HEAD's own history need not be read.
        let elsewhere =
            files_in(&["--branches", "--remotes", "--not", "HEAD"]).filter(|it| !it.is_empty())?;
        Some(&elsewhere - &files_in(&["HEAD"])?)
    };
    find().unwrap_or_default()
}

/// Returns the name of the branch that is checked out at `top`, or the commit's id if HEAD is detached. `None` if
/// `top` is not the top folder of a checkout.
pub fn current_branch(disk: &Disk, top: &Path) -> Option<String> {
    let head = disk.read_saved(&super::git_folder(disk, top).join("HEAD"))?.ok()?;
    // The file holds `ref: refs/heads/main`, or a commit's id.
    let mut reference = head.trim().trim_start_matches("ref: ").to_owned();
    // With git's `reftable` format, the file always names this dummy branch, so git itself is asked.
    if reference == "refs/heads/.invalid" {
        reference = git(top, Subcommand::CurrentBranch).output().ok()?;
    }
    let name = reference.trim().trim_start_matches("refs/heads/");
    (!name.is_empty()).then(|| name.to_owned())
}

/// Returns the `.git` folder that all checkouts of the repository at `top` share. `None` if `top` is no checkout.
pub fn repository_of(disk: &Disk, top: &Path) -> Option<PathBuf> {
    super::is_checkout(disk, top).then(|| super::common_git_folder(disk, top))
}
