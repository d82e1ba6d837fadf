//! Finds the project that a home memory belongs to, and tells a project that was deleted from one that is only
//! on a disk that is not attached.

use std::path::{Path, PathBuf};

use crate::disk::Disk;
use crate::host::claude::slug;
use crate::syntax::paths::parent_of;

/// `of_slug` gives up after this many folders, as links can give one folder endless names.
const MAX_FOLDERS: usize = 200;

/// Whether the project's folder is still there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Presence {
    Found,
    Gone,
    /// The path is not known, or may be on a disk that is not attached.
    #[default]
    Unknown,
}

#[derive(Debug, Default)]
pub struct ProjectLocation {
    pub path: Option<PathBuf>,
    pub presence: Presence,
    /// The other existing projects for which the host has used this memory. `shop-api` and `shop/api` share a memory,
    /// as their paths give the same slug.
    pub shared_with: Vec<PathBuf>,
}

impl ProjectLocation {
    fn new(path: Option<PathBuf>, presence: Presence) -> Self {
        Self { path, presence, shared_with: Vec::new() }
    }
}

/// Picks the project from the paths that a host has on record for one home memory: the first that exists. The project
/// counts as gone only if all of the paths are gone.
pub(super) fn of_recorded(disk: &Disk, mut paths: Vec<PathBuf>) -> ProjectLocation {
    paths.sort();
    paths.dedup();
    let mut found = paths.iter().filter(|path| path.is_absolute() && disk.is_folder(path));
    if let Some(first) = found.next() {
        let shared_with =
            found.filter(|other| disk.real_path(other) != disk.real_path(first)).cloned().collect();
        return ProjectLocation { path: Some(first.clone()), presence: Presence::Found, shared_with };
    }
    let is_gone =
        |path: &PathBuf| path.is_absolute() && disk.is_missing(path) && is_mounted(disk, parent_of(path));
    let are_gone = !paths.is_empty() && paths.iter().all(is_gone);
    ProjectLocation::new(paths.pop(), if are_gone { Presence::Gone } else { Presence::Unknown })
}

/// Guesses whether the disk of `folder` is attached, from whether the folder holds anything. The mount point of a
/// detached disk is empty or absent, and a project that is missing from it may come back.
fn is_mounted(disk: &Disk, folder: &Path) -> bool {
    disk.holds_more_than(folder, /* entries */ 0)
}

/// Finds the project from Claude Code's slug alone, which is its path with a hyphen for each character that is no ASCII
/// letter or digit. `-home-me-my-shop` may be `/home/me/my-shop` or `/home/me/my/shop`, so this walks down from the top
/// of the disk, through every folder whose name fits the next part of the slug.
pub(super) fn of_slug(disk: &Disk, whole_slug: &str) -> ProjectLocation {
    let Some(top) = top_of(whole_slug) else { return ProjectLocation::default() };
    let mut pending = vec![top];
    // Each folder where the walk could go no further, with the part of the slug that was left.
    let mut ends: Vec<(PathBuf, &str)> = Vec::new();
    for _ in 0..MAX_FOLDERS {
        let Some((folder, rest)) = pending.pop() else { break };
        let pending_before = pending.len();
        for (name, kind) in disk.list(&folder).unwrap_or_default() {
            let Some(after) = rest.strip_prefix(&slug(&name.to_string_lossy())) else { continue };
            let path = folder.join(name);
            if after.is_empty() && disk.is_folder(&path) {
                return ProjectLocation::new(Some(path), Presence::Found);
            }
            // A broken link is followed too. It then fails `is_mounted` below, so the project is not reported as gone.
            if !kind.is_file() && (after.is_empty() || after.starts_with('-')) {
                pending.push((path, after.strip_prefix('-').unwrap_or(after)));
            }
        }
        if pending.len() == pending_before {
            ends.push((folder, rest));
        }
    }
    // The walk gave up, or ended in a folder whose disk may not be attached, so nothing is known.
    if !pending.is_empty() || !ends.iter().all(|(folder, _)| is_mounted(disk, folder)) {
        return ProjectLocation::default();
    }
    // A hyphen may stand for a slash or any other mark, so the missing folder's path is known only if the walk ended in
    // one place, and the rest of the slug has no hyphen.
    match ends.as_slice() {
        [(folder, rest)] if !rest.contains('-') => {
            ProjectLocation::new(Some(folder.join(rest)), Presence::Gone)
        }
        _ => ProjectLocation::default(),
    }
}

/// Splits a slug into the top of its disk and the rest. `None` if it was not made from a path of this system.
fn top_of(whole_slug: &str) -> Option<(PathBuf, &str)> {
    if cfg!(windows) {
        // `C:\shop` gives `C--shop`.
        let (drive, rest) = whole_slug.split_once("--").filter(|(drive, _)| drive.len() == 1)?;
        return Some((format!("{drive}:\\").into(), rest));
    }
    Some(("/".into(), whole_slug.strip_prefix('-')?))
}
