//! Where a workspace keeps the names that its projects' code once declared and no longer has. `drift::names` gathers
//! them from git, and the `stale-name` rule looks them up. Names and lines are kept only as hashes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::disk::reads;
use crate::vcs::code::Commit;

/// One project's removed names, such as those of deleted functions. `removed` and `written` together tell whether a
/// note's line was written before the name that it mentions was removed.
#[derive(Clone, Default, PartialEq)]
pub struct RemovedNames {
    /// The commits that `removed` and `written` point into, the oldest first.
    pub commits: Vec<Commit>,
    /// For each name, the index in `commits` of its last removal. It is `commits.len()` for an uncommitted removal.
    pub removed: FxHashMap<u64, u32>,
    /// For each line of Markdown, the index of the commit that first had it.
    pub written: FxHashMap<u64, u32>,
}

/// What has been gathered so far, by the project's folder. A look-up never runs git.
#[derive(Default)]
pub struct RemovedNamesByProject(DashMap<PathBuf, Arc<RemovedNames>>);

impl RemovedNamesByProject {
    /// `of` records this key as something that the running check has read. When the removed names change, the workspace
    /// runs every check that read the key again. The text itself is arbitrary.
    pub const KEY: &str = "the names that are gone";

    /// Returns the project's removed names, or `None` if they have not been gathered yet.
    pub fn of(&self, project: &Path) -> Option<Arc<RemovedNames>> {
        reads::record(Self::KEY);
        self.0.get(project).map(|names| names.clone())
    }

    /// Stores the project's removed names, and returns true if they differ from what was known.
    /// A project that was not known counts as having had no removed names.
    pub fn store(&self, project: &Path, names: RemovedNames) -> bool {
        let names = Arc::new(names);
        self.0.insert(project.to_owned(), names.clone()).unwrap_or_default() != names
    }

    /// Forgets every removal but those that one of `commit_ids` made, and those that are not committed.
    pub fn keep_removals_by(&self, commit_ids: &FxHashSet<String>) {
        for mut names in self.0.iter_mut() {
            let RemovedNames { commits, removed, .. } = Arc::make_mut(names.value_mut());
            removed.retain(|_, index| {
                commits.get(*index as usize).is_none_or(|commit| commit_ids.contains(&commit.id))
            });
        }
    }
}
