//! The files that only other branches have.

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
        let elsewhere =
            files_in(&["--branches", "--remotes", "--not", "HEAD"]).filter(|it| !it.is_empty())?;
        Some(&elsewhere - &files_in(&["HEAD"])?)
    };
    find().unwrap_or_default()
}
