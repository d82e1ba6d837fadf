//! Tells which removals may only have moved code into a submodule.

use std::path::Path;

use super::{SUBMODULES_FILE, is_checkout};
use crate::disk::Disk;

/// Finds the commits that may have moved code into a submodule.
/// These arguments make `git log` print the id of each commit that changed the list of submodules, and those of its
/// parents: code is often taken out in one commit and linked in the next.
pub(super) const SUBMODULE_LOG_ARGUMENTS: [&str; 3] = ["--format=%H %P", "--", SUBMODULES_FILE];

/// Whether the checkout has a submodule whose files are not on disk. `.gitmodules` names each on a line such as `path
/// = vendor/ui`.
pub(super) fn any_is_absent(disk: &Disk, checkout: &Path) -> bool {
    let list = disk.text(&checkout.join(SUBMODULES_FILE)).unwrap_or_default();
    let settings = list.lines().filter_map(|line| line.split_once('='));
    let mut paths = settings.filter(|(key, _)| key.trim() == "path").map(|(_, path)| path.trim());
    paths.any(|path| !is_checkout(disk, &checkout.join(path.trim_matches('"'))))
}
