//! Reads git's history once, for when each declaration was removed from the code and each line of Markdown was
//! written. A note's line that is older than the removal of a name in it is stale. Names and lines are kept as
//! hashes.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::hash;
use super::source::{SOURCE_EXTENSIONS, declared_name, is_compound};
use crate::cache::{CacheFile, build_id};
use crate::disk::Disk;
use crate::progress::Progress;
use crate::vcs::code::{self, Commit, FileFilter, PatchLine};

/// A first reading goes back no further than this.
const MAX_COMMITS: usize = 5_000;
/// How many commits one run of git is asked for. The runs go on in parallel.
const COMMITS_PER_PROCESS: usize = 50;
/// Git fails at a commit whose files' contents are missing from the clone, and is then run again from the next commit.
/// A partial clone lacks the contents for nearly every commit, so the tries are limited.
const TRIES_PER_BATCH: usize = 3;
const MARKDOWN_EXTENSIONS: [&str; 2] = ["md", "mdc"];
/// These folders hold third-party code or a build's output, and are not read.
const FOREIGN_FOLDERS: [&str; 6] = ["node_modules", "vendor", "third_party", "dist", ".venv", "venv"];

/// What the commits did, as it is cached. A name counts as removed whenever a line that declares it was removed, so the
/// caller must drop the names that the code still has, such as one that only moved to another file.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct CommitHistory {
    /// A cached history is used only if this equals the present `Origin`.
    origin: Origin,
    /// The oldest first.
    pub commits: Vec<Commit>,
    /// For each name, the index in `commits` of its last removal. One past the end if that is not committed.
    pub removed: FxHashMap<u64, u32>,
    /// For each line of Markdown, the index in `commits` of the first that had it.
    pub written: FxHashMap<u64, u32>,
}

/// What a reading of the history depends on, beside the commits that it lists.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Origin {
    memls_build_id: u64,
    /// This changes when a shallow clone is deepened.
    oldest_commit_id: String,
}

/// What one commit did.
#[derive(Default)]
struct Patch {
    removed_names: Vec<u64>,
    written_lines: Vec<u64>,
}

impl CommitHistory {
    /// Reads the commits that the cache lacks, and then the changes that are not committed.
    pub(super) fn read(disk: &Disk, checkout: &Path, cache: &CacheFile, progress: &dyn Progress) -> Self {
        let (commits, removed_names) =
            rayon::join(|| code::first_parents(checkout), || names_in_changed_files(disk, checkout));
        let Some(oldest) = commits.first() else { return Self::default() };
        let origin = Origin { memls_build_id: build_id(), oldest_commit_id: oldest.id.clone() };
        // The cache serves if it has the same origin, and its last commit is still on this branch.
        let resume = |cached: Self| {
            let last = commits.iter().rposition(|commit| Some(commit) == cached.commits.last())?;
            if cached.origin == origin { Some((cached, last + 1)) } else { None }
        };
        let (mut history, start) = match cache.read().and_then(resume) {
            Some(resumed) => resumed,
            None => (Self { origin, ..Self::default() }, commits.len().saturating_sub(MAX_COMMITS)),
        };
        let unread = commits.get(start..).unwrap_or_default();
        if !unread.is_empty() {
            for (commit, patch) in unread.iter().zip(patches_of(checkout, unread, progress)) {
                history.add(patch);
                history.commits.push(commit.clone());
            }
            cache.write(&history);
        }
        // Changes that are not committed count as one more commit. It has no `written_lines`, as a line of Markdown
        // that is not committed may have been written long ago.
        history.add(Patch { removed_names, ..Patch::default() });
        history
    }

    /// Records the patch as that of the next commit, which the caller has not added to `commits` yet.
    fn add(&mut self, patch: Patch) {
        let index = self.commits.len() as u32;
        self.removed.extend(patch.removed_names.into_iter().map(|name| (name, index)));
        for line in patch.written_lines {
            self.written.entry(line).or_insert(index);
        }
    }
}

/// Returns all the names that HEAD declares in the source files that have changed since. Any of them may have been
/// removed, and the caller of `CommitHistory::read` drops the names that the code still has.
fn names_in_changed_files(disk: &Disk, checkout: &Path) -> Vec<u64> {
    let filter = FileFilter { extensions: &SOURCE_EXTENSIONS, excluded_folders: &FOREIGN_FOLDERS };
    let old_texts = code::old_texts_of_changed_files(disk, checkout, &filter).unwrap_or_default();
    old_texts.iter().flat_map(|text| text.lines()).filter_map(declared_compound).collect()
}

/// Returns the hash of the name that a line of code declares, if that name has several words, as `retry_limit` has.
/// A single word in a note need not mean the code.
fn declared_compound(line: &str) -> Option<u64> {
    declared_name(line).filter(|name| is_compound(name)).map(hash)
}

/// Returns one patch for each commit. It is empty if git cannot show it.
fn patches_of(checkout: &Path, commits: &[Commit], progress: &dyn Progress) -> Vec<Patch> {
    let done = AtomicU64::new(0);
    let report = |more: u64| {
        progress.report(
            "Reading history",
            done.fetch_add(more, Ordering::Relaxed) + more,
            commits.len() as u64,
        )
    };
    report(0);
    let read_batch = |batch: &[Commit]| {
        let mut patches = Vec::new();
        for _ in 0..TRIES_PER_BATCH {
            let Some(rest) = batch.get(patches.len()..).filter(|rest| !rest.is_empty()) else { break };
            let read = read_patches(checkout, rest);
            // If git failed at the very first commit, that gets an empty patch, so that the next try starts after it.
            patches.extend(if read.is_empty() { vec![Patch::default()] } else { read });
        }
        patches.resize_with(batch.len(), Patch::default);
        report(batch.len() as u64);
        patches
    };
    commits.par_chunks(COMMITS_PER_PROCESS).flat_map_iter(read_batch).collect()
}

/// Returns the patches of the first of `commits`, up to the one at which git fails.
fn read_patches(checkout: &Path, commits: &[Commit]) -> Vec<Patch> {
    let extensions = [SOURCE_EXTENSIONS.as_slice(), &MARKDOWN_EXTENSIONS].concat();
    let filter = FileFilter { extensions: &extensions, excluded_folders: &FOREIGN_FOLDERS };
    let mut patches: Vec<Patch> = Vec::new();
    let mut is_markdown = false;
    code::read_patches(checkout, commits, &filter, |line| match (line, patches.last_mut()) {
        (PatchLine::Commit, _) => patches.push(Patch::default()),
        (PatchLine::File { extension }, _) => is_markdown = MARKDOWN_EXTENSIONS.contains(&extension),
        // Only a line with a code span can mention a name.
        (PatchLine::Added(text), Some(patch)) if is_markdown && text.contains(&b'`') => {
            patch.written_lines.push(hash(str::from_utf8(text).unwrap_or_default()));
        }
        (PatchLine::Removed(text), Some(patch)) if !is_markdown => {
            patch.removed_names.extend(declared_compound(str::from_utf8(text).unwrap_or_default()));
        }
        _ => {}
    });
    patches
}
