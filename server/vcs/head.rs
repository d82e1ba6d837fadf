//! Which commit is checked out, read from git's own files so that no program is started.
//!
//! `.git/HEAD` holds a commit's id, or a branch as in `ref: refs/heads/main`. The branch's commit is in a file of
//! that name, or on a line `<id> refs/heads/main` of `packed-refs`.

use std::path::{Path, PathBuf};

use super::{common_git_folder, git_folder};
use crate::disk::Disk;

/// Returns the id of the commit at HEAD, or `None` if there is none yet. It reads through `Disk`, so a check that
/// asks runs again when HEAD changes. Git's `reftable` format keeps branches in binary tables, which memls does not
/// read. The result is then the list of those tables' names. That is no id, but it changes whenever HEAD does.
pub fn head(disk: &Disk, checkout: &Path) -> Option<String> {
    // A linked worktree has its own `HEAD`, but shares the branches with the main checkout. In any other checkout,
    // `own` and `shared` are the same folder.
    let own = git_folder(disk, checkout);
    let shared = common_git_folder(disk, checkout);
    let text = disk.text(&own.join("HEAD"))?;
    let Some(branch) = text.strip_prefix("ref:").map(str::trim) else {
        return Some(text.trim().to_owned()).filter(|id| is_commit_id(id));
    };
    let loose = || Some(disk.text(&shared.join(branch))?.trim().to_owned());
    let packed = || {
        let list = disk.text(&shared.join("packed-refs"))?;
        list.lines().find_map(|line| Some(line.strip_suffix(branch)?.strip_suffix(' ')?.to_owned()))
    };
    let in_tables = || {
        let tables = |folder: &Path| disk.text(&folder.join("reftable/tables.list"));
        Some(format!("{}{}", tables(&shared)?, tables(&own).unwrap_or_default()))
    };
    loose().or_else(packed).filter(|id| is_commit_id(id)).or_else(in_tables)
}

/// Whether `text` is a whole SHA-1 or SHA-256 in hex.
pub(super) fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Returns the folders in which a file changes when HEAD does, for a server to watch.
pub fn head_folders(disk: &Disk, checkout: &Path) -> Vec<PathBuf> {
    let own = git_folder(disk, checkout);
    let shared = common_git_folder(disk, checkout);
    let text = disk.text(&own.join("HEAD")).unwrap_or_default();
    let branch = shared.join(text.strip_prefix("ref:").unwrap_or_default().trim());
    let mut folders = vec![own.join("reftable"), shared.join("reftable"), own];
    // For the branch `refs/heads/fix/a`, these are `refs/heads/fix` and each folder above it, up to the shared one.
    folders.extend(
        branch.ancestors().skip(1).take_while(|ancestor| ancestor.starts_with(&shared)).map(Path::to_owned),
    );
    folders
}
