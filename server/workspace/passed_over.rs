//! Lets the hook pass over a large folder in which it has found no memory, such as `.agents/archive` with a thousand
//! reports. To look at each of those files after every tool would take longer than all the rest of the hook's work.
//!
//! The cache has a mark for each such folder. It holds until a file is added to the folder, removed or replaced. An
//! edit in place, which may give a report the front matter of a note, leaves the folder's stamp as it was. So every
//! other scan that finds memory there removes the mark: at a session's start, after the agent's own edit, and in a
//! command such as `check`.

use std::hash::BuildHasher;
use std::path::PathBuf;
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::Layout;
use super::grouping::Candidate;
use super::layout::FolderInfo;
use crate::cache::{CacheFile, build_id};
use crate::disk::Stamp;

/// A folder with fewer Markdown files than this is never passed over.
pub(super) const MIN_FILES: usize = 20;

/// A hash of a folder's stamp, and of what else decides whether its files are memory.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct FolderState(u64);

impl FolderState {
    /// Call this before listing the folder. `None` if it changed just now, and so could change again unnoticed.
    pub fn of(info: &FolderInfo) -> Option<Self> {
        let stamp = Stamp::of_folder(&info.folder).filter(|stamp| stamp.is_settled(SystemTime::now()))?;
        // A `MEMORY.md` further up, or the settings, can make any file memory.
        Some(Self(Xxh3DefaultBuilder.hash_one((
            build_id(),
            stamp,
            &info.index_folder,
            &info.settings.include,
        ))))
    }
}

/// Whether the folder was found to have no memory when it was in this `state`.
pub(super) fn is_marked(layout: &Layout, info: &FolderInfo, state: FolderState) -> bool {
    mark_of(layout, info).read() == Some(state)
}

/// Records what a scan has `found` among all the files of a large folder. Only the hook's scan gives a `state`.
pub(super) fn update_mark(
    layout: &Layout,
    info: &FolderInfo,
    state: Option<FolderState>,
    found: &[(PathBuf, Candidate)],
) {
    if found.iter().any(|(_, candidate)| candidate.is_sign_of_memory(info)) {
        mark_of(layout, info).remove();
    } else if let Some(state) = state {
        mark_of(layout, info).write(&state);
    }
}

fn mark_of(layout: &Layout, info: &FolderInfo) -> CacheFile {
    CacheFile::new(layout.environment.cache_folder.as_deref(), "no-memory", &info.folder)
}
