//! Asks git which files it tracks. `trust` needs that to tell what came with a clone, and `check_ignore` because a
//! tracked file is never ignored.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::program::{GitError, Subcommand, git};
use super::{checkout_of, git_folder};
use crate::disk::Disk;
use crate::syntax::paths::{parent_of, relative_to};

/// Returns the tracked files at or under `path`, in the checkout at `top`.
pub(super) fn tracked_under(top: &Path, path: &Path) -> Result<FxHashSet<PathBuf>, GitError> {
    let names =
        git(top, Subcommand::LsFiles).arg("--").arg(format!("./{}", relative_to(top, path))).output()?;
    Ok(names.split_terminator('\0').map(|name| top.join(name)).collect())
}

/// Whether git tracks the file or the symbolic link at `path`. It also returns `true` if the checkout has a
/// `.git/index` but git fails to answer.
pub fn may_be_tracked(disk: &Disk, path: &Path) -> bool {
    let Some(name) = path.file_name() else { return false };
    let path = disk.resolve_links(parent_of(path)).join(name);
    // A repository with no `.git/index` tracks nothing yet.
    let has_index = |top: &&Path| disk.exists(&git_folder(disk, top).join("index"));
    let Some(top) = checkout_of(disk, parent_of(&path)).filter(has_index) else { return false };
    // On a case-insensitive disk, git may track `Notes.md` where `path` says `notes.md`, so `icase` is used. That needs
    // `LsFilesOfPatterns`, as `LsFiles` would take `:(literal,icase)` for a part of the name.
    let pathspec = format!(":(literal,icase){}", relative_to(top, &path));
    // Only an empty answer shows that it is untracked. A failure counts as tracked.
    !git(top, Subcommand::LsFilesOfPatterns)
        .args(["--", &pathspec])
        .output()
        .is_ok_and(|names| names.is_empty())
}
