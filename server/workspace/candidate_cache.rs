//! A cache of *candidates*: Markdown files outside dedicated trees, which are memory only if their text or their
//! neighbours show it. It keeps each file's `TextFacts`, such as whether it has a note's front matter.
//!
//! It serves search and the hook, which list the files of trees without reading them. A project may have thousands of
//! candidates, and the hook would otherwise read them all at every event.

use std::hash::BuildHasher;
use std::path::Path;
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::grouping::{Candidate, TextFacts};
use super::layout::FolderInfo;
use super::{Layout, parallel_map};
use crate::cache::{CacheFile, build_id};

/// Like `Candidate::read` of each file, but reads only those that have changed since the last scan. `scan_name` names
/// the cache file, so that scans of different folders or depths each have their own. `files` pairs each path with what
/// is known of its folder. The results are in the same order, with `None` for a file that has gone.
pub fn read_candidates(
    layout: &Layout,
    scan_name: &Path,
    files: &[(&FolderInfo, &Path)],
) -> Vec<Option<Candidate>> {
    /// With fewer files than this, reading them is faster than reading the cache, so none is used.
    const MIN_FILES: usize = 16;
    let cache_folder = layout.environment.cache_folder.as_deref().filter(|_| files.len() >= MIN_FILES);
    let cache = CacheFile::new(cache_folder, "candidates", scan_name);
    // Each key is a hash of this build of memls and of a file's path, stamp and purpose (instructions, say, or a skill).
    let known: FxHashMap<u64, TextFacts> = cache.read().unwrap_or_default();
    let now = SystemTime::now();
    let keyed = parallel_map(files, |&(info, path)| {
        let stamp = layout.disk.stamp(path);
        let unread = Candidate::unread(layout, path, info);
        let key = Xxh3DefaultBuilder.hash_one((build_id(), path.as_os_str(), stamp, unread.purpose));
        let candidate = match known.get(&key) {
            Some(&facts) => Some(unread.with_facts(facts)),
            None => unread.reread(layout, path),
        };
        // A file that was saved just now is not cached: a second save within the clock's tick could keep its stamp.
        (Some(key).filter(|_| stamp.is_settled(now)), candidate)
    });
    let to_keep = keyed.iter().filter_map(|(key, candidate)| Some(((*key)?, candidate.as_ref()?.facts()?)));
    let current: FxHashMap<u64, TextFacts> = to_keep.collect();
    if current != known {
        cache.write(&current);
    }
    keyed.into_iter().map(|(_, candidate)| candidate).collect()
}
