//! Helps to find the commits that seem to delete code, but may only have moved it into a submodule. If that submodule
//! is not checked out, memls cannot search it, and so cannot tell whether the code is gone.

use std::path::Path;

use super::{SUBMODULES_FILE, is_checkout};
use crate::disk::Disk;

/// These arguments make `git log` print the id of each commit that changed the list of submodules, and those of its
/// parents. The parents count because code is often deleted in one commit, and the submodule added in the next.
pub(super) const SUBMODULE_LOG_ARGUMENTS: [&str; 3] = ["--format=%H %P", "--", SUBMODULES_FILE];

/// Whether the checkout has a submodule whose files are not on disk. `.gitmodules` names each on a line such as
/// `path = vendor/ui`.
pub(super) fn any_is_absent(disk: &Disk, checkout: &Path) -> bool {
    let list = disk.text(&checkout.join(SUBMODULES_FILE)).unwrap_or_default();
    let settings = list.lines().filter_map(|line| line.split_once('='));
    let mut paths = settings.filter(|(key, _)| key.trim() == "path").map(|(_, path)| path.trim());
    paths.any(|path| !is_checkout(disk, &checkout.join(path.trim_matches('"'))))
}
