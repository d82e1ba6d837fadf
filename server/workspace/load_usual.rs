//! Reads only the places where memory usually is, for a hook. Unlike a walk of the whole project, that takes no
//! longer in a huge one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::usual_folders::RECORD_LOG_PARENTS;
use super::{Layout, ListedFile, Scan, ScanDepth, Tree, Workspace, journals};
use crate::host::Purpose;
use crate::note::record;
use crate::syntax::paths::{normalize, parent_of};

impl Workspace {
    /// Reads the memory at the top of each project and of `cwd`, with the journals there (files such as
    /// `tasks/lessons.md`). It also reads home memory, what the settings include, the journals that instructions name,
    /// and the log of decision records that a project's `.adr-dir` file names.
    pub fn load_usual_places(&mut self, cwd: &Path) {
        let layout = self.layout.clone();
        let tops: BTreeSet<&Path> =
            layout.roots.projects.iter().map(|base| base.as_path()).chain([cwd]).collect();
        // `rescan` goes only as deep as it is told, while `load` reads all that is under a folder.
        tops.into_iter().for_each(|folder| self.rescan(folder, ScanDepth::UsualPlaces));
        // `named_logs` are the folders that `.adr-dir` files name.
        layout.roots.named_logs.iter().for_each(|log| self.rescan(log, ScanDepth::OwnFiles));
        let included = layout.roots.projects.iter().flat_map(|base| layout.settings_at(base).include.clone());
        // The `explicit` roots are the folders that the user, a setting or a host names as trees, home memory included.
        layout.roots.explicit.iter().cloned().chain(included).for_each(|root| self.load(&root));
        self.load_named_journals();
    }

    /// Reads the journals in other folders that the instruction files name, such as `notes/ai/LESSONS.md`.
    fn load_named_journals(&mut self) {
        let notes = self.trees().flat_map(Tree::notes);
        let mut named = BTreeSet::new();
        for note in notes.filter(|note| note.purpose == Some(Purpose::Instructions)) {
            named.extend(
                journals::named_in(&note.text).map(|path| normalize(&parent_of(&note.path).join(path))),
            );
        }
        named.retain(|path| !self.candidates.contains_key(path) && self.disk().exists(path));
        named.retain(|path| !self.layout.is_ignored_or_excluded(path));
        named.iter().for_each(|path| self.load(path));
    }

    /// Reads the logs of decision records that lie at the top of a project or in its documentation.
    pub fn load_usual_logs(&mut self) {
        self.layout.usual_logs().iter().for_each(|log| self.load(log));
    }
}

impl Layout {
    fn usual_logs(&self) -> Vec<PathBuf> {
        let parents =
            self.roots.projects.iter().flat_map(|base| RECORD_LOG_PARENTS.map(|parent| base.join(parent)));
        parents
            .flat_map(|parent| self.disk.children(&parent))
            .filter(|folder| record::is_log_folder(folder))
            .collect()
    }

    /// Lists the files that `load_usual_places` and `load_usual_logs` would look at, and reads none.
    pub fn usual_files(&self, project: &Path) -> Vec<ListedFile> {
        let mut files = Scan::files(self, project, ScanDepth::UsualPlaces);
        let included = self.settings_at(project).include.clone();
        let named = self.roots.explicit.iter().chain(&self.roots.named_logs).cloned();
        let places: BTreeSet<PathBuf> = named.chain(included).chain(self.usual_logs()).collect();
        for place in places.into_iter().filter(|place| self.disk.exists(place)) {
            let is_listed = || files.iter().any(|file| file.root.as_deref() == Some(&place));
            if !self.disk.is_folder(&place) {
                files.push(ListedFile { path: place, root: None });
            } else if !is_listed() {
                files.extend(Scan::files(self, &place, ScanDepth::All));
            }
        }
        files
    }
}
