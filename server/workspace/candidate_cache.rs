//! A cache of *candidates*: Markdown files outside dedicated trees, which are memory only if their text or their
//! neighbours show it. It keeps each file's `TextFacts`, such as whether it has a note's front matter.
//!
//! It serves search and the hook, which list the files of trees without reading them. A project may have thousands of
//! candidates, and the hook would otherwise read them all at every event.

use std::path::Path;

use super::grouping::{Candidate, TextFacts};
use super::layout::FolderInfo;
use super::{Layout, parallel_map};
use crate::cache::{CacheFile, StampCache};

/// Like `Candidate::read` of each file, but reads only those that have changed since the last scan. `scan_name` names
/// the cache file, so that scans of different folders or depths each have their own. `files` pairs each path with what
/// is known of its folder. The results are in the same order, with `None` for a file that has gone or cannot be
/// memory.
pub fn read_candidates(
    layout: &Layout,
    scan_name: &Path,
    files: &[(&FolderInfo, &Path)],
) -> Vec<Option<Candidate>> {
    /// With fewer files than this, reading them is faster than reading the cache, so none is used.
    const MIN_FILES: usize = 16;
    let cache_folder = layout.environment.cache_folder.as_deref().filter(|_| files.len() >= MIN_FILES);
    let cache: StampCache<TextFacts> =
        StampCache::open(CacheFile::new(cache_folder, "candidates", scan_name));
    let keyed = parallel_map(files, |&(info, path)| {
        // `unread` has only what the file's place and name show. The cache or the file's text supplies the rest.
        let unread = Candidate::unread(layout, path, info);
        // The key covers the file's path and stamp. The facts also depend on what a host reads the file for, its
        // `purpose`. A file that was saved just now gets no key, and is not cached.
        let key = cache.key(&layout.disk, path, unread.purpose);
        let candidate = match cache.get(key) {
            Some(&facts) => Some(unread.with_facts(facts)),
            None => unread.reread(layout, path),
        };
        let entry = key.zip(candidate.as_ref().and_then(Candidate::facts));
        (entry, candidate.filter(|candidate| candidate.may_be_memory(path, info)))
    });
    let entries = keyed.iter().filter_map(|(entry, _)| entry.as_ref());
    cache.save(&entries.map(|(key, facts)| (*key, facts)).collect());
    keyed.into_iter().map(|(_, candidate)| candidate).collect()
}
