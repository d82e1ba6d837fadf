//! The names that a project once declared and no longer has. Names and lines are kept only as hashes.

mod present;
mod removals;
mod uncommitted;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::program::{HISTORY_TIMEOUT, Subcommand, git};
use super::submodules;
use crate::cache::CacheFile;
use crate::disk::{Disk, reads};
use crate::progress::Progress;
pub use removals::Commit;
use removals::History;

fn hash(text: &str) -> u64 {
    xxh3_64(text.trim().as_bytes())
}

/// What has been gathered so far, by project. A look-up never runs git.
#[derive(Default)]
pub struct NameEvidence(DashMap<PathBuf, Arc<GoneNames>>);

impl NameEvidence {
    /// What a check that looked here is recorded to have read.
    pub const KEY: &str = "the names that are gone";

    pub fn of(&self, project: &Path) -> Option<Arc<GoneNames>> {
        reads::record(Self::KEY);
        self.0.get(project).map(|gone| gone.clone())
    }

    /// Returns true if it differs from what was known.
    pub fn store(&self, project: &Path, gone: GoneNames) -> bool {
        let gone = Arc::new(gone);
        self.0.insert(project.to_owned(), gone.clone()).unwrap_or_default() != gone
    }
}

#[derive(Default, PartialEq)]
pub struct GoneNames {
    commits: Vec<Commit>,
    /// For each name, the place in `commits` of its last removal. One past the end if that is not committed.
    removed: FxHashMap<u64, u32>,
    /// For each line of Markdown, the place of the commit that first had it.
    written: FxHashMap<u64, u32>,
}

pub enum Removal<'a> {
    By(&'a Commit),
    NotCommitted,
}

impl GoneNames {
    /// Reads the code of `checkout`, and then its history if the code lacks any of the `mentioned` names.
    pub fn gather(
        disk: &Disk,
        checkout: &Path,
        mentioned: &[&str],
        cache_folder: Option<&Path>,
        progress: &dyn Progress,
    ) -> Self {
        let cache = |kind| CacheFile::new(cache_folder, kind, checkout);
        let Some(present) = present::names(disk, checkout, &cache("code-names"), progress) else {
            return Self::default();
        };
        if mentioned.iter().all(|name| present.contains(&hash(name))) {
            return Self::default();
        }
        let History { commits, mut removed, written, .. } =
            History::read(disk, checkout, &cache("removed-names"), progress);
        removed.retain(|name, _| !present.contains(name));
        if submodules::any_is_absent(disk, checkout) {
            let log = git(checkout, Subcommand::Log).arg("--first-parent").args(submodules::LOG_OF_SPLITS);
            let Ok(splits) = log.timeout(HISTORY_TIMEOUT).output() else { return Self::default() };
            // What such a commit removed may be in the code that could not be searched.
            let is_split = |commit: &Commit| splits.split_whitespace().any(|id| id == commit.id);
            removed.retain(|_, place| !commits.get(*place as usize).is_some_and(is_split));
        }
        Self { commits, removed, written }
    }

    /// Returns what removed `name` after `line` was written. A line that no commit has is as old as its file,
    /// for which `saved` is asked.
    pub fn removal<'a>(
        &self,
        name: &str,
        line: impl FnOnce() -> &'a str,
        saved: impl FnOnce() -> Option<Timestamp>,
    ) -> Option<Removal<'_>> {
        let place = *self.removed.get(&hash(name))?;
        let commit = self.commits.get(place as usize);
        let is_older = match self.written.get(&hash(line())) {
            Some(&written) => written < place,
            None => saved()?.as_second() < commit?.second,
        };
        is_older.then_some(commit.map_or(Removal::NotCommitted, Removal::By))
    }
}
