//! The files that only other branches have.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::checkout_of;
use super::program::{git, output};
use crate::disk::Disk;
use crate::syntax::paths::relative_to;

/// Returns the files under `folder` that another branch has had, and the one that is checked out never did. Returns
/// none if git cannot say.
pub fn only_on_other_branches(disk: &Disk, folder: &Path) -> FxHashSet<PathBuf> {
    const MOST_TIME: Duration = Duration::from_secs(10);
    let find = || {
        let top = checkout_of(disk, folder)?;
        let files_in = |commits: &[&str]| {
            let mut git = git(top);
            git.args(["log", "--format=", "--name-only", "--no-renames", "-z"]).args(commits);
            let names =
                output(git.arg("--").arg(format!("./{}", relative_to(top, folder))), MOST_TIME).ok()?;
            Some(names.split_terminator('\0').map(|name| top.join(name)).collect::<FxHashSet<_>>())
        };
        let elsewhere =
            files_in(&["--branches", "--remotes", "--not", "HEAD"]).filter(|it| !it.is_empty())?;
        Some(&elsewhere - &files_in(&["HEAD"])?)
    };
    find().unwrap_or_default()
}
