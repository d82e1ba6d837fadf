//! Reads files into a workspace: a whole folder by a scan, or one file again after it has changed.
//!
//! A file in a dedicated tree is memory by its place. Any other Markdown file is first a `Candidate`, and `regroup`
//! decides from all the candidates which of them are memory, and in which tree.
//!
//! A *journal* is a file of memory outside any memory folder, such as `tasks/lessons.md`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashSet;

use super::grouping::{self, Candidate};
use super::{Scan, ScanDepth, Tree, Workspace, journals, parallel_map};
use crate::host::{Purpose, is_memory_or_rule_name};
use crate::note::{Note, record};
use crate::syntax::paths::{name_of, parent_of};

impl Workspace {
    /// Reads the memory at or under `path`, with all of any tree that it is a part of. A folder that has been scanned
    /// already is not scanned again.
    pub fn load(&mut self, path: &Path) {
        let Some((folder, depth)) = self.folder_to_scan(path) else { return self.refresh(path) };
        let info = self.layout.folder_info(&folder);
        // A full scan from above has covered the folder, unless that lies in a nested worktree, which no walk enters.
        let is_scanned = self.scanned.iter().any(|(scanned_folder, &scanned_depth)| {
            (*scanned_folder == folder && scanned_depth >= depth)
                || (info.is_walked_from(scanned_folder) && scanned_depth == ScanDepth::All)
        });
        // A scan from further up may not have entered a folder that the user named as a tree.
        let is_unread_tree = || self.layout.roots.is_explicit(&folder) && self.tree(&folder).is_none();
        if !is_scanned || (depth == ScanDepth::All && is_unread_tree()) {
            self.rescan(&folder, depth);
        }
        // A scan does not read every Markdown file, so one that is still unknown is tried by itself.
        if self.find(path).is_none() && is_memory_or_rule_name(name_of(path)) {
            self.refresh(path);
        }
    }

    /// Returns the folder that must be scanned to judge `path`, and how deep. A note is checked against its whole
    /// tree, so this is the root of the tree that it would be in: a memory folder, a log of records, the folder of a
    /// `MEMORY.md`, a journal's folder, or else its own. `None` if the file alone is enough, as an instruction file
    /// is, or if it is not memory.
    pub fn folder_to_scan(&self, path: &Path) -> Option<(PathBuf, ScanDepth)> {
        let is_folder = self.disk().is_folder(path);
        let info = self.layout.folder_info(if is_folder { path } else { parent_of(path) });
        if let Some(root) = info.tree.as_ref().or(info.memory_named_folder.as_ref()) {
            return Some((root.to_path_buf(), ScanDepth::All));
        }
        // A record lies in its log, or one folder below it.
        if let Some(log) = info.folder.ancestors().take(2).find(|ancestor| record::is_log_folder(ancestor)) {
            return Some((log.to_owned(), ScanDepth::All));
        }
        let index_folder = info.index_folder.as_deref();
        if is_folder {
            return Some((index_folder.unwrap_or(path).to_owned(), ScanDepth::All));
        }
        let purpose = self.layout.purpose_of(path);
        // A file that a host reads as its set-up, such as `CLAUDE.md` or a skill, belongs to no tree of notes.
        if purpose.is_some_and(|purpose| !purpose.is_memory()) {
            return None;
        }
        let candidate = Candidate::read(&self.layout, path, &info)?;
        // A `MEMORY.md` above the file takes it into its tree if the file looks like a note, or if the index links it.
        let takes_file_in = |folder: &&Path| {
            candidate.looks_like_note || grouping::is_linked_from_index(&self.layout, folder, path)
        };
        if let Some(folder) = index_folder.filter(takes_file_in) {
            return Some((folder.to_owned(), ScanDepth::All));
        }
        if purpose == Some(Purpose::Journal)
            && let Some((place, root)) = journals::place_of(path)
        {
            return Some((
                root.to_owned(),
                if place.has_subfolders() { ScanDepth::All } else { ScanDepth::OwnFiles },
            ));
        }
        let is_record = purpose == Some(Purpose::Record) || record::is_record_path(path);
        // `is_named` is set for a file that is memory by name, as when the user or the settings name it.
        let is_memory = candidate.looks_like_note || candidate.is_named || is_record;
        is_memory.then_some((info.folder, ScanDepth::OwnFiles))
    }

    /// Scans `folder`, even if it has been scanned before.
    pub fn rescan(&mut self, folder: &Path, depth: ScanDepth) {
        // A search may want only the names of the files in dedicated trees, as it has their text in its cache.
        let scan = if self.is_listing_only { Scan::list_only } else { Scan::run };
        self.merge_scan(scan(&self.layout, folder, depth, /* folders to skip */ &[]));
    }

    /// Adds a scan's files, in place of what was known of them. A file that the scan no longer found is removed.
    pub fn merge_scan(&mut self, scan: Scan) {
        let was_not_entered = |path: &Path| scan.skipped_folders.iter().any(|root| path.starts_with(root));
        let was_scanned = |path: &Path| match scan.depth {
            ScanDepth::All => path.starts_with(&scan.folder) && !was_not_entered(path),
            // `UsualPlaces` enters only some subfolders, so a file that it did not find below may still be there.
            ScanDepth::OwnFiles | ScanDepth::UsualPlaces => parent_of(path) == scan.folder,
        };
        self.candidates.retain(|path, _| !was_scanned(path));
        // Paths are slow to compare, so they are sorted on all cores, and then enter the map in one pass.
        let mut candidates = scan.candidates;
        candidates.par_sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        self.candidates.append(&mut candidates.into_iter().collect());
        // Only `Scan::list_only` fills `listed`, with the paths of the files of dedicated trees that it did not read.
        for (root, files) in scan.listed.into_iter().flatten() {
            self.listed_dedicated.entry(root.to_path_buf()).or_default().extend(files);
        }
        let overlaps_scan = |root: &Path| root.starts_with(&scan.folder) || scan.folder.starts_with(root);
        for tree in self.trees.values_mut().filter(|tree| tree.is_dedicated && overlaps_scan(&tree.root)) {
            let notes = scan.notes.get(tree.root.as_path()).into_iter().flatten();
            let kept: FxHashSet<&str> = notes.map(|note| &*note.card.rel).collect();
            self.removed
                .extend(tree.remove_where(|note| was_scanned(&note.path) && !kept.contains(&*note.card.rel)));
        }
        // If a folder was also found through a symbolic link, its real path goes first and becomes the tree.
        let mut by_root: Vec<_> = scan.notes.into_iter().collect();
        by_root.sort_by_key(|(root, _)| self.disk().real_path(root) != **root);
        for (root, notes) in by_root {
            if let Some(tree) = self.dedicated_tree(&root) {
                tree.put_all(notes);
            }
        }
        self.regroup(&was_scanned);
        let depth = self.scanned.entry(scan.folder.clone()).or_insert(scan.depth);
        *depth = scan.depth.max(*depth);
        // A buffer may have been edited while the scan ran, or may not be on the disk yet.
        for path in self.disk().open_paths().into_iter().filter(|path| path.starts_with(&scan.folder)) {
            self.refresh(&path);
        }
        self.update_imported();
        // Any file in the folder may have come or gone, so the checks that looked there are marked as out of date.
        self.path_created_or_removed(&scan.folder);
    }

    /// Returns the tree at `root`, starting it if need be. `None` if the same folder is a tree already under another
    /// path, through a symbolic link.
    pub(super) fn dedicated_tree(&mut self, root: &Path) -> Option<&mut Tree> {
        if !self.trees.contains_key(root) {
            let tree = Tree::new_dedicated(&self.layout, root);
            if self.trees().any(|other| other.is_dedicated && other.real_root == tree.real_root) {
                return None;
            }
            self.trees.insert(root.to_owned(), tree);
        }
        self.trees.get_mut(root)
    }

    /// Reads one file again, from its buffer if it is open. It may be new, or gone.
    pub fn refresh(&mut self, path: &Path) {
        // This marks as out of date the checks that read the file from the disk.
        self.file_changed(path);
        if is_memory_or_rule_name(name_of(path)) {
            self.refresh_without_imports(path);
        }
        let is_imported = self.is_imported(path);
        if is_imported {
            match self.find(path) {
                Some((tree, _)) => self.reread(&tree.root.clone(), path),
                None => self.regroup(&|other| other == path),
            }
        }
        let purpose = self.layout.purpose_of(path);
        if purpose.is_some_and(Purpose::gives_instructions) {
            self.refresh_named_journals();
        }
        if is_imported || purpose == Some(Purpose::Instructions) {
            self.update_imported();
        }
    }

    /// Judges again the files that are journals only while an instruction file names them.
    fn refresh_named_journals(&mut self) {
        let needs_naming = |path: &&PathBuf| {
            journals::place_of(path)
                .is_some_and(|(place, _)| place.sign == journals::Sign::NamedByInstructions)
        };
        let paths: Vec<PathBuf> = self.candidates.keys().filter(needs_naming).cloned().collect();
        paths.iter().for_each(|path| self.refresh_without_imports(path));
    }

    /// Reads a file again that may be memory by itself, and not through an import.
    pub(super) fn refresh_without_imports(&mut self, path: &Path) {
        let member_of = self.find(path).map(|(tree, _)| (tree.root.clone(), tree.is_dedicated));
        match (member_of, self.candidates.get(path)) {
            (Some((root, is_dedicated)), _) if is_dedicated => self.reread(&root, path),
            (member_of, Some(old)) => {
                let candidate = old.reread(&self.layout, path);
                match member_of {
                    // The edit may have changed which files are memory, as a new link in an index does.
                    _ if candidate.as_ref() != Some(old) => self.set_candidate(path, candidate),
                    Some((root, _)) => self.reread(&root, path),
                    None => {}
                }
            }
            _ => self.discover(path),
        }
    }

    /// Reads a file that was not known before, if it may be memory.
    fn discover(&mut self, path: &Path) {
        let info = &self.layout.folder_info(parent_of(path));
        if !self.layout.should_read(info, path)
            || !self.disk().exists(path)
            || !self.layout.may_follow_links(path)
        {
            return;
        }
        match &info.tree {
            Some(root) if self.dedicated_tree(root).is_some() => self.reread(root, path),
            // The folder is a tree already, under another path.
            Some(_) => {}
            None => self.set_candidate(path, Candidate::read(&self.layout, path, info)),
        }
    }

    /// Stores what is known of a file outside dedicated trees, or forgets the file, and sorts the trees
    /// again.
    fn set_candidate(&mut self, path: &Path, candidate: Option<Candidate>) {
        match candidate {
            Some(candidate) => self.candidates.insert(path.to_owned(), candidate),
            None => self.candidates.remove(path),
        };
        self.regroup(&|other| other == path);
        self.path_created_or_removed(path);
    }

    /// Reads a file of the tree at `root` again. It is removed if it is gone.
    fn reread(&mut self, root: &Path, path: &Path) {
        let Some(tree) = self.trees.get_mut(root) else { return };
        let old = tree.at_path(path);
        // `note_unrecorded` gets the note without recording that a check depends on it.
        match (self.layout.read(path), old) {
            (Some(Ok(text)), Some(id)) if is_read_from(tree.note_unrecorded(id), &text) => return,
            (Some(contents), _) => _ = tree.put(tree.read_note(path, contents)),
            (None, _) => self.removed.extend(old.and_then(|id| tree.remove(id))),
        }
        if old.is_some() != tree.at_path(path).is_some() {
            self.path_created_or_removed(path);
        }
        self.trees.retain(|_, tree| !tree.is_empty());
    }

    /// Sorts the files outside dedicated trees into trees again. `is_stale` tells which files to read anew.
    pub(super) fn regroup(&mut self, is_stale: &dyn Fn(&Path) -> bool) {
        // A memory folder that is a symbolic link is a tree already, so the files at its real path must not form
        // another.
        let linked = self.trees().filter(|tree| tree.is_dedicated && tree.real_root != tree.root);
        let linked_roots: Vec<&Path> = linked.map(|tree| &*tree.real_root).collect();
        let mut groups = grouping::group(&self.candidates, &linked_roots);
        // An imported file that is memory anyway stays in its tree. Any other imported file joins a tree in its own
        // folder. So does a misnamed file, such as `claude.md`, which no host would load but for the import.
        let is_grouped = |path: &Path| {
            path.ancestors().any(|root| groups.get(root).is_some_and(|group| group.contains(path)))
        };
        let is_only_imported = |path: &&PathBuf| {
            let real = self.disk().real_path(path);
            let in_linked_tree = linked_roots.iter().any(|root| real.starts_with(root));
            self.disk().exists(path)
                && (!(is_grouped(path) || is_grouped(&real))
                    || self.layout.purpose_of(path) == Some(Purpose::Misnamed))
                && !in_linked_tree
                && self.layout.dedicated_root(path).is_none()
        };
        let only_imported: BTreeSet<&Path> =
            self.imported.iter().filter(is_only_imported).map(PathBuf::as_path).collect();
        for path in &only_imported {
            groups.entry(parent_of(path)).or_default().insert(path);
        }
        if self.is_listing_only {
            // A search has these trees' text in its cache, so their files are only listed, and not read below.
            self.listed_groups = grouping::take_out_for_listing(
                &mut groups,
                &self.candidates,
                &only_imported,
                &self.layout.roots.projects,
            );
        }
        for tree in self.trees.values_mut().filter(|tree| !tree.is_dedicated) {
            let members = groups.get(tree.root.as_path());
            self.removed.extend(
                tree.remove_where(|note| !members.is_some_and(|group| group.contains(note.path.as_path()))),
            );
        }
        for (root, members) in groups {
            let tree = self.trees.entry(root.into()).or_insert_with(|| Tree::new_grouped(&self.layout, root));
            let imported = members.intersection(&only_imported).map(|path| path.to_path_buf()).collect();
            let was_imported = std::mem::replace(&mut tree.only_imported, imported);
            // A file is read if it is stale or new to the tree, or if it has started or stopped being only an import,
            // which changes its kind.
            let is_unread = |path: &&Path| {
                is_stale(path)
                    || tree.at_path(path).is_none()
                    || was_imported.contains(*path) != only_imported.contains(path)
            };
            let unread: Vec<&Path> = members.into_iter().filter(is_unread).collect();
            let read = |path: &&Path| Some(tree.read_note(path, tree.layout.read(path)?).into());
            tree.put_all(parallel_map(&unread, read).into_iter().flatten().collect());
        }
        self.trees.retain(|_, tree| !tree.is_empty());
    }
}

/// Whether reading `text` would give `note` again. A note that could not be read is always read anew.
fn is_read_from(note: &Note, text: &str) -> bool {
    *note.text == text && note.read_error.is_none()
}
