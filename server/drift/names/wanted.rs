//! Gathers from git what became of the names of functions, types and constants that notes mention. `memls review`,
//! `check --select` and the engine's background thread do this before they run the `stale-name` rule.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::history::CommitHistory;
use super::{hash, mentions_a_lost_name, present};
use crate::cache::CacheFile;
use crate::disk::Disk;
use crate::note::Note;
use crate::progress::Progress;
use crate::vcs::checkout_of;
use crate::vcs::code::{Commit, moves_into_absent_submodules};
use crate::workspace::removed_names::RemovedNames;
use crate::workspace::{Layout, Tree};

/// The notes whose names are to be looked up, with their layout, by the folder of their project. It is quick to make
/// under the engine's lock, and needs no lock afterwards.
pub struct WantedNames {
    by_project: BTreeMap<PathBuf, ProjectNotes>,
}

struct ProjectNotes {
    layout: Arc<Layout>,
    notes: Vec<Arc<Note>>,
}

impl WantedNames {
    pub fn of<'a>(trees: impl Iterator<Item = &'a Tree>) -> Self {
        let mut by_project = BTreeMap::new();
        for tree in trees {
            let Some(project) = tree.described_project() else { continue };
            let ProjectNotes { notes, .. } = by_project
                .entry(project.to_owned())
                .or_insert(ProjectNotes { layout: tree.layout.clone(), notes: Vec::new() });
            // `shared_notes` gives all of the tree's notes, each in an `Arc`, so that they outlive the engine's lock.
            notes.extend(tree.shared_notes().cloned());
        }
        Self { by_project }
    }

    /// Asks git, and stores the answers with each project's layout. Returns true if any answer differs from the one
    /// stored before.
    pub fn gather(self, progress: &dyn Progress) -> bool {
        let mut has_changed = false;
        for (project, ProjectNotes { layout, notes }) in self.by_project {
            let Layout { disk, environment, .. } = &*layout;
            // A home folder that is kept in git is no project, and is far too large to read.
            let checkout =
                checkout_of(disk, &project).filter(|top| Some(*top) != environment.home.as_deref());
            let Some(checkout) = checkout else { continue };
            // The code is not read for a project whose notes mention no name that could be lost.
            if notes.iter().any(|note| mentions_a_lost_name(note, |_| true)) {
                let cache_folder = environment.cache_folder.as_deref();
                let removed = removed_names(disk, checkout, &notes, cache_folder, progress);
                has_changed |= layout.git.names.store(&project, removed);
            }
        }
        has_changed
    }
}

/// Reads the code of `checkout`, and then its history if the code lacks a name that `notes` mention. Returns no
/// names if git cannot answer, so that nothing is reported in doubt.
fn removed_names(
    disk: &Disk,
    checkout: &Path,
    notes: &[Arc<Note>],
    cache_folder: Option<&Path>,
    progress: &dyn Progress,
) -> RemovedNames {
    // Each checkout has two cache files: one for the names in its code, and one for the names that commits removed.
    let cache = |kind| CacheFile::new(cache_folder, kind, checkout);
    let Some(present) = present::names_in_code(disk, checkout, &cache("code-names"), progress) else {
        return RemovedNames::default();
    };
    if !notes.iter().any(|note| mentions_a_lost_name(note, |name| !present.contains(&hash(name)))) {
        return RemovedNames::default();
    }
    // `removed` maps the hash of a name to the index in `commits` of the commit that removed the name. `written` gives,
    // for each line of Markdown, the commit that first had it.
    let CommitHistory { commits, mut removed, written, .. } =
        CommitHistory::read(disk, checkout, &cache("removed-names"), progress);
    removed.retain(|name, _| !present.contains(name));
    // A commit that moved code into a submodule only seems to remove its names. If that submodule is not checked out,
    // its code could not be searched, so such commits do not count.
    let Some(moves) = moves_into_absent_submodules(disk, checkout) else { return RemovedNames::default() };
    let is_move = |commit: &Commit| moves.contains(&commit.id);
    removed.retain(|_, index| !commits.get(*index as usize).is_some_and(is_move));
    RemovedNames { commits, removed, written }
}
