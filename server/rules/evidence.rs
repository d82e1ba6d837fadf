//! Asks git what the slow rules need to know. Until then they report nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::stale_name;
use crate::note::Note;
use crate::progress::Progress;
use crate::vcs::checkout_of;
use crate::vcs::names::GoneNames;
use crate::workspace::{Layout, Tree};

/// The notes of each project. It is quick to make, and needs no lock afterwards.
pub struct WantedNames(BTreeMap<PathBuf, (Arc<Layout>, Vec<Arc<Note>>)>);

impl WantedNames {
    pub fn of<'a>(trees: impl Iterator<Item = &'a Tree>) -> Self {
        let mut by_project = BTreeMap::new();
        for tree in trees {
            let Some(project) = tree.described_project() else { continue };
            let (_, notes) =
                by_project.entry(project.to_owned()).or_insert((tree.layout.clone(), Vec::new()));
            notes.extend(tree.shared_notes().cloned());
        }
        Self(by_project)
    }

    /// Returns true if the answers have changed.
    pub fn gather(self, progress: &dyn Progress) -> bool {
        let mut has_changed = false;
        for (project, (layout, notes)) in self.0 {
            let Layout { disk, environment, .. } = &*layout;
            // A home folder that is kept in git is no project, and is far too large to read.
            let checkout =
                checkout_of(disk, &project).filter(|top| Some(*top) != environment.home.as_deref());
            let Some(checkout) = checkout else { continue };
            let mut names = BTreeSet::new();
            for note in notes {
                names.extend(stale_name::mentioned_names(&note).map(str::to_owned));
            }
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            if !names.is_empty() {
                let cache_folder = environment.cache_folder.as_deref();
                let gone = GoneNames::gather(disk, checkout, &names, cache_folder, progress);
                has_changed |= layout.git.names.store(&project, gone);
            }
        }
        has_changed
    }
}
