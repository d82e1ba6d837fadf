//! All the memory that has been found: which files are memory, which tree each is in, and their current text.

mod exposure;
mod grouping;
pub mod imports;
mod key_index;
mod keys;
mod layout;
mod listed;
mod loose_name;
mod near_copy;
mod note_id;
mod notices;
mod parallel;
mod privacy;
mod private_phrases;
mod reach;
mod reach_cache;
mod resolve;
mod scan;
pub mod settings;
mod severity;
mod supersession;
mod tree;
pub mod usual_folders;
mod usual_places;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grouping::Candidate;
use rustc_hash::FxHashSet;

use crate::disk::{Disk, reads};
use crate::host::{Purpose, is_readable_name};
use crate::note::{Form, Kind, Link, Note, record};
use crate::syntax::paths::{name_of, normalize, parent_of};

pub use exposure::{Exposure, IgnoredText};
pub use keys::{Flag, Key};
pub use layout::Layout;
pub use listed::ListedTree;
pub use near_copy::near_copy;
pub use note_id::NoteId;
pub use notices::{describe_outside_path, skipped_notice};
pub use parallel::parallel_map;
pub use privacy::{kept_out_of, leaks, mask_of, private_summaries};
pub use reach::{has_room_for_a_line, sub_indexes, unreached, update_reach};
pub use resolve::Destination;
pub use scan::{Scan, ScanDepth};
pub use settings::{HistoryLimits, Settings, SettingsError};
pub use severity::Severity;
pub use supersession::{descends_from, direct_successors, named_by, related, status, successors};
pub use tree::Tree;

#[derive(Default)]
pub struct Workspace {
    pub layout: Arc<Layout>,
    /// The trees, by root.
    trees: BTreeMap<PathBuf, Tree>,
    /// The Markdown files outside dedicated trees. Their contents decide whether they are memory.
    candidates: BTreeMap<PathBuf, Candidate>,
    /// The files that instruction files import, whether or not they exist.
    imported: BTreeSet<PathBuf>,
    /// The folders that were scanned, and how deep.
    scanned: BTreeMap<PathBuf, ScanDepth>,
    /// Files that have stopped being memory since this was last asked.
    removed: Vec<PathBuf>,
    /// Whether a scan only lists the files of dedicated trees, in `listed`.
    only_lists_trees: bool,
    listed: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl Workspace {
    pub fn new(layout: Layout) -> Self {
        Self { layout: Arc::new(layout), ..Self::default() }
    }

    pub fn disk(&self) -> &Disk {
        &self.layout.disk
    }

    pub fn trees(&self) -> impl Iterator<Item = &Tree> {
        self.trees.values()
    }

    /// Returns a workspace of the trees as they are now, for slow reading without a lock. It shares their notes.
    pub fn copy_of_trees(&self) -> Self {
        Self { layout: self.layout.clone(), trees: self.trees.clone(), ..Self::default() }
    }

    pub fn trees_mut(&mut self) -> impl Iterator<Item = &mut Tree> {
        self.trees.values_mut()
    }

    pub fn tree(&self, root: &Path) -> Option<&Tree> {
        self.trees.get(root)
    }

    /// Returns a copy of the tree at `root`, or an empty tree that could be started there.
    pub fn tree_or_new(&self, root: &Path) -> Tree {
        self.tree(root).cloned().unwrap_or_else(|| Tree::new(&self.layout, root, true))
    }

    pub fn find(&self, path: &Path) -> Option<(&Tree, NoteId)> {
        let mut trees = path.ancestors().filter_map(|root| self.trees.get(root));
        trees.find_map(|tree| Some((tree, tree.at_path(path)?)))
    }

    /// Like `find`, but passes over a source file, which is here only because an instruction file imports it.
    pub fn find_prose(&self, path: &Path) -> Option<(&Tree, NoteId)> {
        self.find(path).filter(|_| is_readable_name(name_of(path)))
    }

    /// Returns `path` as its tree spells it. A link, or a disk blind to case, can give one file several
    /// names.
    pub fn known_path(&self, path: &Path) -> PathBuf {
        if self.find(path).is_some() {
            return path.to_owned();
        }
        let mut real = self.disk().real_path(path);
        if real == path {
            real = self.disk().real_path(parent_of(path)).join(name_of(path));
        }
        let spelling_in = |tree: &Tree| {
            let respelt = normalize(&tree.root.join(real.strip_prefix(&tree.real_root).ok()?));
            (tree.is_dedicated || tree.at_path(&respelt).is_some()).then_some(respelt)
        };
        self.trees().find_map(spelling_in).unwrap_or_else(|| path.to_owned())
    }

    /// Returns the links and imports that lead to `path` from trees other than `home`, mostly instruction
    /// files.
    pub fn links_from_other_trees(&self, home: &Tree, path: &Path) -> Vec<(&Tree, &Note, &Link)> {
        let (mut links, wanted) = (Vec::new(), Destination::File(path.to_owned()));
        for tree in self.trees().filter(|tree| tree.root != home.root) {
            for note in tree.naming(name_of(path)).iter().map(|&id| tree.note(id)) {
                let by_path = note
                    .links
                    .iter()
                    .filter(|link| matches!(link.form, Form::Path | Form::Import | Form::Wiki));
                let leading_there = by_path.filter(|link| tree.destination(note, link) == wanted);
                links.extend(leading_there.map(|link| (tree, note, link)));
            }
        }
        links
    }

    /// Returns the Markdown files that were found but are not memory.
    pub fn other_markdown(&self) -> impl Iterator<Item = &Path> {
        self.candidates.keys().map(PathBuf::as_path).filter(|path| self.find(path).is_none())
    }

    pub fn take_removed(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.removed)
    }

    /// Reads the memory at or under `path`, with all of any tree that it is a part of.
    pub fn load(&mut self, path: &Path) {
        let Some((folder, depth)) = self.scope_of(path) else { return self.refresh(path) };
        let info = self.layout.folder_info(&folder);
        let is_scanned = self.scanned.iter().any(|(done, &how_deep)| {
            (*done == folder && how_deep >= depth)
                || (info.is_walked_from(done) && how_deep == ScanDepth::All)
        });
        let is_unread_tree = || self.layout.roots.is_explicit(&folder) && self.tree(&folder).is_none();
        if !is_scanned || (depth == ScanDepth::All && is_unread_tree()) {
            self.rescan(&folder, depth);
        }
        if self.find(path).is_none() && is_readable_name(name_of(path)) {
            self.refresh(path);
        }
    }

    /// Returns the folder that must be scanned to judge `path`, and how deep. `None` if the file alone is
    /// enough.
    pub fn scope_of(&self, path: &Path) -> Option<(PathBuf, ScanDepth)> {
        let is_folder = self.disk().is_folder(path);
        let info = self.layout.folder_info(if is_folder { path } else { parent_of(path) });
        if let Some(root) = info.tree.as_ref().or(info.named_like_memory.as_ref()) {
            return Some((root.to_path_buf(), ScanDepth::All));
        }
        if let Some(log) = info.folder.ancestors().take(2).find(|ancestor| record::is_log_folder(ancestor)) {
            return Some((log.to_owned(), ScanDepth::All));
        }
        let index_folder = info.index_folder.as_deref();
        if is_folder {
            return Some((index_folder.unwrap_or(path).to_owned(), ScanDepth::All));
        }
        if self.layout.purpose_of(path).is_some_and(|purpose| purpose != Purpose::Prose) {
            return None;
        }
        let candidate = Candidate::read(&self.layout, path, &info)?;
        let lists =
            |folder: &&Path| candidate.looks_like_note || grouping::is_listed(&self.layout, folder, path);
        if let Some(folder) = index_folder.filter(lists) {
            return Some((folder.to_owned(), ScanDepth::All));
        }
        let is_memory = candidate.looks_like_note || candidate.is_named || record::is_record_path(path);
        is_memory.then_some((info.folder, ScanDepth::Files))
    }

    pub fn rescan(&mut self, folder: &Path, depth: ScanDepth) {
        let take = if self.only_lists_trees { Scan::take_listing } else { Scan::take };
        self.merge_scan(take(&self.layout, folder, depth, &[]));
    }

    /// Takes in a scan, in place of what was known of the same files.
    pub fn merge_scan(&mut self, scan: Scan) {
        let is_left_out = |path: &Path| scan.left_out.iter().any(|root| path.starts_with(root));
        let was_scanned = |path: &Path| match scan.depth {
            ScanDepth::All => path.starts_with(&scan.folder) && !is_left_out(path),
            ScanDepth::Files | ScanDepth::UsualPlaces => parent_of(path) == scan.folder,
        };
        self.candidates.retain(|path, _| !was_scanned(path));
        self.candidates.extend(scan.candidates);
        for (root, files) in scan.listed.into_iter().flatten() {
            self.listed.entry(root.to_path_buf()).or_default().extend(files);
        }
        let overlaps_scan = |root: &Path| root.starts_with(&scan.folder) || scan.folder.starts_with(root);
        for tree in self.trees.values_mut().filter(|tree| tree.is_dedicated && overlaps_scan(&tree.root)) {
            let notes = scan.notes.get(tree.root.as_path()).into_iter().flatten();
            let kept: FxHashSet<&str> = notes.map(|note| &*note.card.rel).collect();
            self.removed
                .extend(tree.remove_where(|note| was_scanned(&note.path) && !kept.contains(&*note.card.rel)));
        }
        // Of two names for one folder, the real one is the tree.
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
        for path in self.disk().open_paths().into_iter().filter(|path| path.starts_with(&scan.folder)) {
            self.refresh(&path);
        }
        self.update_imported();
        self.path_created_or_removed(&scan.folder);
    }

    /// Returns the tree at `root`, starting it if need be. `None` if the folder is a tree under another name.
    fn dedicated_tree(&mut self, root: &Path) -> Option<&mut Tree> {
        if !self.trees.contains_key(root) {
            let tree = Tree::new(&self.layout, root, true);
            if self.trees().any(|other| other.is_dedicated && other.real_root == tree.real_root) {
                return None;
            }
            self.trees.insert(root.to_owned(), tree);
        }
        self.trees.get_mut(root)
    }

    /// Reads one file again, from its buffer if it is open. It may be new, or gone.
    pub fn refresh(&mut self, path: &Path) {
        self.file_changed(path);
        if is_readable_name(name_of(path)) {
            self.refresh_own(path);
        }
        let is_imported = self.is_imported(path);
        if is_imported {
            match self.find(path) {
                Some((tree, _)) => self.reread(&tree.root.clone(), path),
                None => self.regroup(&|other| other == path),
            }
        }
        if is_imported || self.layout.purpose_of(path) == Some(Purpose::Instructions) {
            self.update_imported();
        }
    }

    /// Reads a file again that may be memory by itself, and not through an import.
    fn refresh_own(&mut self, path: &Path) {
        let member_of = self.find(path).map(|(tree, _)| (tree.root.clone(), tree.is_dedicated));
        match (member_of, self.candidates.get(path)) {
            (Some((root, true)), _) => self.reread(&root, path),
            (member_of, Some(old)) => {
                let candidate = old.reread(&self.layout, path);
                match member_of {
                    _ if candidate.as_ref() != Some(old) => self.set_candidate(path, candidate),
                    Some((root, _)) => self.reread(&root, path),
                    None => {}
                }
            }
            _ => self.discover(path),
        }
    }

    /// Takes in a file that was not known before.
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

    fn reread(&mut self, root: &Path, path: &Path) {
        let Some(tree) = self.trees.get_mut(root) else { return };
        let old = tree.at_path(path);
        match (self.layout.read(path), old) {
            (Some(Ok(text)), Some(id)) if is_read_from(tree.note_untracked(id), &text) => return,
            (Some(contents), _) => _ = tree.put(tree.read_note(path, contents)),
            (None, _) => self.removed.extend(old.and_then(|id| tree.remove(id))),
        }
        if old.is_some() != tree.at_path(path).is_some() {
            self.path_created_or_removed(path);
        }
        self.trees.retain(|_, tree| !tree.is_empty());
    }

    /// Sorts the files outside dedicated trees into trees again. `is_stale` tells which to read anew.
    fn regroup(&mut self, is_stale: &dyn Fn(&Path) -> bool) {
        let linked = self.trees().filter(|tree| tree.is_dedicated && tree.real_root != tree.root);
        let linked_roots: Vec<&Path> = linked.map(|tree| &*tree.real_root).collect();
        let mut groups = grouping::group(&self.candidates, &linked_roots);
        // A file that is memory anyway stays what it is.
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
        for tree in self.trees.values_mut().filter(|tree| !tree.is_dedicated) {
            let members = groups.get(tree.root.as_path());
            self.removed.extend(
                tree.remove_where(|note| !members.is_some_and(|group| group.contains(note.path.as_path()))),
            );
        }
        for (root, members) in groups {
            let tree = self.trees.entry(root.into()).or_insert_with(|| Tree::new(&self.layout, root, false));
            let imported = members.intersection(&only_imported).map(|path| path.to_path_buf()).collect();
            let was_imported = std::mem::replace(&mut tree.only_imported, imported);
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

    /// Marks as out of date the checks that read this file from the disk rather than from their own tree.
    pub fn file_changed(&mut self, path: &Path) {
        self.trees.values_mut().for_each(|tree| tree.touch(reads::hashed(path)));
    }

    /// Marks as out of date the checks that asked which names are gone.
    pub fn name_evidence_changed(&mut self) {
        let key = reads::hashed(crate::vcs::names::NameEvidence::KEY);
        self.trees.values_mut().for_each(|tree| tree.touch(key));
    }

    /// Like `file_changed`, for a file or folder that was made or removed. The folders above it and all that
    /// is below it may have come or gone too.
    pub fn path_created_or_removed(&mut self, path: &Path) {
        let below =
            if is_readable_name(name_of(path)) { Vec::new() } else { self.disk().take_inputs_under(path) };
        path.ancestors().chain(below.iter().map(PathBuf::as_path)).for_each(|path| self.file_changed(path));
    }

    /// Whether `folder`, which may be gone, held any known file.
    pub fn knows_under(&self, folder: &Path) -> bool {
        let in_tree = |tree: &Tree| {
            tree.root.starts_with(folder)
                || tree.rel_of(folder).is_some_and(|rel| !tree.lookup(Key::Folder(&rel)).is_empty())
        };
        let next = self.candidates.range(folder.to_owned()..).next();
        next.is_some_and(|(path, _)| path != folder && path.starts_with(folder)) || self.trees().any(in_tree)
    }

    /// Whether `path` lies where a scan has been.
    pub fn is_scanned(&self, path: &Path) -> bool {
        let info = self.layout.folder_info(path);
        self.scanned.iter().any(|(folder, depth)| {
            if *depth == ScanDepth::Files { parent_of(path) == folder } else { info.is_walked_from(folder) }
        })
    }

    /// Works out what depends on a tree as a whole. Findings are current only after this.
    pub fn update_reach(&mut self) {
        self.trees.values_mut().for_each(update_reach);
    }

    /// Returns the trees that hold notes, and not only instruction files and rules.
    pub fn note_trees(&self) -> impl Iterator<Item = &Tree> {
        let is_note =
            |note: &Note| !matches!(note.card.kind, Kind::Instruction | Kind::Pins | Kind::TierRule);
        self.trees().filter(move |tree| tree.notes().any(is_note))
    }
}

/// Whether reading `text` would give `note` again.
fn is_read_from(note: &Note, text: &str) -> bool {
    *note.text == text && note.skipped.is_none()
}

#[cfg(test)]
mod tests;
