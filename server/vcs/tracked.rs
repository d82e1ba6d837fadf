//! Whether git tracks a file.

use std::path::Path;

use super::program::git;
use super::{checkout_of, git_folder};
use crate::disk::Disk;
use crate::syntax::paths::{name_of, parent_of};

/// Returns `true` also if git has tracked files here and cannot be asked about this one.
pub fn may_be_tracked(disk: &Disk, path: &Path) -> bool {
    const NO_MATCH: i32 = 1;
    if !checkout_of(disk, path).is_some_and(|top| disk.exists(&git_folder(disk, top).join("index"))) {
        return false;
    }
    let mut git = git(parent_of(path));
    git.args(["ls-files", "--error-unmatch", "--"]).arg(name_of(path));
    !git.output().is_ok_and(|output| output.status.code() == Some(NO_MATCH))
}
