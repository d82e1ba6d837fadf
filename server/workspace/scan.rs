//! Walks a folder and reads the files that may be memory. `Workspace::merge_scan` takes the result. A scan needs no
//! workspace, so a server can run one without holding its lock.
//!
//! A *journal* is a file of memory outside any memory folder, such as `tasks/lessons.md`. A *dot-folder* is one such as
//! `.claude`. A `FolderInfo` describes one folder: `pkg/.claude/rules` has the `depth` 3, counted from the project's
//! top, and `steps_below_dot_folder` 1. Its `tree` is the root of the dedicated tree that the folder is in, if any.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::candidate_cache::read_candidates;
use super::grouping::Candidate;
use super::layout::FolderInfo;
use super::layout::WatchNeed;
use super::passed_over::{self, FolderState};
use super::{Layout, journals, parallel_map};
use crate::disk::{Contents, ReadError};
use crate::host::{is_instruction_name, is_memory_or_rule_name};
use crate::note::{Kind, Note, record};
use crate::syntax::paths::{is_markdown, name_of, parent_of, with_forward_slashes};

/// A level of the walk with fewer folders is listed on one thread.
const MIN_PARALLEL_FOLDERS: usize = 8;

/// How far below its folder a scan goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScanDepth {
    /// The folder's own files.
    OwnFiles,
    /// The folder's own files, and the places where memory usually is. Such a scan takes no longer in a huge project.
    UsualPlaces,
    All,
}

/// What one walk of `folder` found.
pub struct Scan {
    pub(super) folder: PathBuf,
    pub(super) depth: ScanDepth,
    /// The folders that were not entered: trees that are known already, and nested worktrees.
    pub(super) skipped_folders: Vec<PathBuf>,
    /// The notes of dedicated trees, by root.
    pub(super) notes: BTreeMap<Arc<Path>, Vec<Arc<Note>>>,
    /// The files outside dedicated trees, which may or may not turn out to be memory.
    pub(super) candidates: Vec<(PathBuf, Candidate)>,
    /// The paths of the files of dedicated trees, by root. Only `list_only` sets this, in place of reading `notes`.
    pub(super) listed: Option<BTreeMap<Arc<Path>, Vec<PathBuf>>>,
}

/// A file that may be memory, and has not been read.
pub struct ListedFile {
    pub path: PathBuf,
    /// The root of the dedicated tree that it is in.
    pub root: Option<Arc<Path>>,
}

/// One folder's files to read and subfolders to enter.
#[derive(Default)]
struct Listing {
    info: FolderInfo,
    files: Vec<PathBuf>,
    folders: Vec<FolderInfo>,
    /// Why the folder could not be listed, if it exists.
    failure: Option<ReadError>,
    /// The folder's state before it was listed, if this scan may pass over its files.
    state: Option<FolderState>,
}

impl Scan {
    /// Scans `folder`, without entering the folders in `skipped_folders`.
    pub fn run(layout: &Layout, folder: &Path, depth: ScanDepth, skipped_folders: &[PathBuf]) -> Self {
        Self::new(folder, depth, skipped_folders).walk(layout)
    }

    /// Like `run`, but only lists the files of dedicated trees.
    pub(super) fn list_only(
        layout: &Layout,
        folder: &Path,
        depth: ScanDepth,
        skipped_folders: &[PathBuf],
    ) -> Self {
        Self { listed: Some(BTreeMap::new()), ..Self::new(folder, depth, skipped_folders) }.walk(layout)
    }

    /// Returns the files that `run` would read, and reads none.
    pub fn files(layout: &Layout, folder: &Path, depth: ScanDepth) -> Vec<ListedFile> {
        let listings = Self::new(folder, depth, &[]).list_folders(layout);
        let files_of = |listing: Listing| {
            listing.files.into_iter().map(move |path| ListedFile { path, root: listing.info.tree.clone() })
        };
        listings.into_iter().flat_map(files_of).collect()
    }

    fn new(folder: &Path, depth: ScanDepth, skipped_folders: &[PathBuf]) -> Self {
        Self {
            folder: folder.to_owned(),
            depth,
            skipped_folders: skipped_folders.to_vec(),
            notes: BTreeMap::new(),
            candidates: Vec::new(),
            listed: None,
        }
    }

    fn walk(mut self, layout: &Layout) -> Self {
        let mut listings = self.list_folders(layout);
        // This moves the files out of the listings, so `read_notes` below does not read them.
        if let Some(listed) = &mut self.listed {
            for Listing { info, files, .. } in listings.iter_mut().filter(|listing| !listing.files.is_empty())
            {
                if let Some(root) = &info.tree {
                    listed.entry(root.clone()).or_default().append(files);
                }
            }
        }
        self.read_notes(layout, &listings);
        listings.retain(|listing| listing.info.tree.is_none());
        self.read_candidates(layout, &listings);
        self
    }

    /// Walks breadth first, so that all the folders of one level can be listed in parallel.
    fn list_folders(&mut self, layout: &Layout) -> Vec<Listing> {
        let folder = &self.folder;
        let parent = folder.parent().map(|parent| layout.folder_info(parent)).unwrap_or_default();
        let mut level = vec![layout.child_info(&parent, folder)];
        level.retain(|info| layout.may_follow_links(&info.folder));
        let mut all = Vec::new();
        while !level.is_empty() {
            level.retain(|info| {
                layout.is_worth_entering(info) && !self.skipped_folders.contains(&info.folder)
            });
            let list = |info: &FolderInfo| self.list(layout, info.clone());
            // One folder may have a thousand files, so `with_max_len(1)` makes each folder a task of its own.
            let mut listings: Vec<Listing> = if level.len() < MIN_PARALLEL_FOLDERS {
                level.iter().map(list).collect()
            } else {
                level.par_iter().with_max_len(1).map(list).collect()
            };
            // Only its contents show that a folder is a nested worktree, so such a folder is left out after it is
            // listed.
            let not_entered = listings.iter().filter(|listing| !listing.info.is_walked_from(&self.folder));
            self.skipped_folders
                .extend(not_entered.map(|listing| listing.info.folder.clone()).collect::<Vec<_>>());
            level = listings.iter_mut().flat_map(|listing| std::mem::take(&mut listing.folders)).collect();
            all.append(&mut listings);
        }
        all
    }

    /// Lists one folder, and picks the files to read and the subfolders to enter. A server starts to watch the folder
    /// first, so that it misses no change. A symbolic link is followed only if it is trusted, makes no loop, and
    /// leads to nothing that is found anyway.
    fn list(&self, layout: &Layout, info: FolderInfo) -> Listing {
        if let Some(watch) = layout.watch.as_ref().filter(|_| holds_memory(&info) || may_get_memory(&info)) {
            watch(&info.folder, if holds_memory(&info) { WatchNeed::Required } else { WatchNeed::Optional });
        }
        let state = if self.may_pass_over(&info) { FolderState::of(&info) } else { None };
        let entries = match layout.disk.list(&info.folder) {
            Ok(entries) => entries,
            Err(error) => {
                let failure = layout.disk.is_folder(&info.folder).then_some(error);
                return Listing { info, failure, ..Listing::default() };
            }
        };
        let info = layout.add_contents(info, &|name| entries.iter().any(|(entry, _)| entry == name));
        if !info.is_walked_from(&self.folder) {
            return Listing { info, ..Listing::default() };
        }
        let is_passed_over = state.is_some_and(|state| passed_over::is_marked(layout, &info, state));
        // In a folder such as `docs`, a scan of the usual places reads nothing but journals.
        let wants_all_files =
            self.depth != ScanDepth::UsualPlaces || info.folder == self.folder || is_usual(&info);
        let is_wanted = |path: &Path| {
            let is_wanted_here =
                if is_passed_over { is_instruction_name(name_of(path)) } else { wants_all_files };
            is_wanted_here || journals::place_of(path).is_some()
        };
        let mut files = Vec::new();
        let mut folders = Vec::new();
        for (name, kind) in entries {
            let is_note = is_memory_or_rule_name(&name.to_string_lossy());
            if kind.is_file() && !is_note {
                continue;
            }
            let path = info.folder.join(name);
            let makes_loop = || layout.disk.real_path(&info.folder).starts_with(layout.disk.real_path(&path));
            let is_duplicate = || kind.is_symlink() && is_alias_of_read_file(layout, &info, &path);
            let is_allowed = || !kind.is_symlink() || layout.may_follow_links(&path);
            if kind.is_dir() || (kind.is_symlink() && layout.disk.is_folder(&path) && !makes_loop()) {
                let child = layout.child_info(&info, &path);
                if self.reaches(&child) && (kind.is_dir() || follows_link_to(&child)) && is_allowed() {
                    folders.push(child);
                }
            } else if is_note
                && is_wanted(&path)
                && layout.should_read(&info, &path)
                && !is_duplicate()
                && is_allowed()
            {
                files.push(path);
            }
        }
        Listing { info, files, folders, failure: None, state }
    }

    /// Whether this is the hook's quick scan, and the folder is one that it may pass over if it had no memory before.
    fn may_pass_over(&self, info: &FolderInfo) -> bool {
        let is_quick = self.depth == ScanDepth::UsualPlaces && self.listed.is_some();
        is_quick && info.tree.is_none() && is_usual(info)
    }

    /// Whether the scan goes deep enough to enter the folder `child`.
    fn reaches(&self, child: &FolderInfo) -> bool {
        match self.depth {
            ScanDepth::OwnFiles => false,
            ScanDepth::UsualPlaces => is_usual(child) || child.leads_to_journals(),
            ScanDepth::All => true,
        }
    }

    /// Reads the listed files that are in dedicated trees, in parallel. One that has gone since is left out.
    fn read_notes(&mut self, layout: &Layout, listings: &[Listing]) {
        let files =
            listings.iter().flat_map(|listing| listing.files.iter().map(move |path| (&listing.info, path)));
        let in_trees: Vec<_> = files.filter(|(info, _)| info.tree.is_some()).collect();
        let read = |info: &FolderInfo, path: &Path, contents: Contents| {
            let root = info.tree.clone()?;
            let rel = with_forward_slashes(path.strip_prefix(&root).ok()?);
            // A file of a dedicated tree is never a journal, so that test is spared.
            let purpose = layout.purpose_unless_journal(path);
            let is_unchanged = |note: &&Arc<Note>| {
                contents.as_ref().is_ok_and(|text| note.read_error.is_none() && *text == note.text)
                    && note.rel() == rel
                    && note.purpose == purpose
                    // A decision record keeps no trace of whether `.adr-dir`, which may have changed, made it one.
                    && note.card.kind != Kind::Record
            };
            let note = match layout.parsed_notes.get(path).filter(is_unchanged) {
                Some(note) => note.clone(),
                None => {
                    Arc::new(Note::read_as(purpose, path.to_owned(), &rel, contents, &info.settings.scanner))
                }
            };
            Some((root, note))
        };
        let notes = parallel_map(&in_trees, |(info, path)| read(info, path, layout.disk.read(path)?));
        // A folder that cannot be listed becomes a note that holds only the error, so that it is reported.
        let unreadable = listings
            .iter()
            .map(|listing| read(&listing.info, &listing.info.folder, Err(listing.failure.clone()?)));
        for (root, note) in notes.into_iter().chain(unreadable).flatten() {
            self.notes.entry(root).or_default().push(note);
        }
    }

    /// Reads the files outside dedicated trees for signs of being memory. A scan that only lists uses a cache for that.
    fn read_candidates(&mut self, layout: &Layout, listings: &[Listing]) {
        let files = listings
            .iter()
            .flat_map(|listing| listing.files.iter().map(move |path| (&listing.info, path.as_path())));
        let files: Vec<(&FolderInfo, &Path)> = files.collect();
        let candidates = if self.listed.is_some() {
            // A path such as `<folder>/UsualPlaces` is no file. It is the key of the cache for this folder and depth.
            read_candidates(layout, &self.folder.join(format!("{:?}", self.depth)), &files)
        } else {
            parallel_map(&files, |&(info, path)| Candidate::read(layout, path, info))
        };
        let mut candidates = candidates.into_iter();
        for listing in listings {
            let in_folder = listing.files.iter().zip(&mut candidates);
            let found: Vec<_> = in_folder.filter_map(|(path, found)| Some((path.clone(), found?))).collect();
            if listing.files.len() >= passed_over::MIN_FILES && is_usual(&listing.info) {
                passed_over::update_mark(layout, &listing.info, listing.state, &found);
            }
            self.candidates.extend(found);
        }
    }
}

/// Whether the folder is in a dedicated tree, or in a dot-folder at its project's top.
fn is_usual(info: &FolderInfo) -> bool {
    // A dot-folder at the top has depth 1 and 0 steps, and both grow by one with each folder below it.
    info.tree.is_some()
        || info.steps_below_dot_folder.is_some_and(|steps| info.depth == usize::from(steps) + 1)
}

/// Whether a symbolic link at this folder is followed. So that no file is found twice, the link must stand for a
/// tree's root, a dot-folder at the project's top, or the subagents' memory, as in `.claude/agent-memory`.
fn follows_link_to(info: &FolderInfo) -> bool {
    match &info.tree {
        Some(root) => **root == info.folder,
        None if info.depth == 1 => info.steps_below_dot_folder.is_some(),
        None => info.depth == 2 && name_of(&info.folder).starts_with("agent-memory"),
    }
}

/// Whether the folder is in a dedicated tree or a folder named like one, or is a log of records or directly in one.
fn holds_memory(info: &FolderInfo) -> bool {
    let in_log = || info.folder.ancestors().take(2).any(record::is_log_folder);
    info.tree.is_some() || info.memory_named_folder.is_some() || in_log()
}

/// Whether memory is likely to appear here: near the top, as in `src` or `docs/design`; in a dot-folder or directly
/// below one, down to the depth of `pkg/.claude/rules`; or on the way to a journal. A server watches such folders, as
/// watching every folder would use up the system's watches.
fn may_get_memory(info: &FolderInfo) -> bool {
    let is_near_top =
        info.depth <= 1 || (info.depth == 2 && matches!(name_of(parent_of(&info.folder)), "docs" | "doc"));
    is_near_top
        || info.steps_below_dot_folder.is_some_and(|steps| steps <= 1 && info.depth <= 3)
        || info.leads_to_journals()
}

/// Whether `link` leads to a file that is read under its own name anyway, as from `CLAUDE.md` to `AGENTS.md`.
fn is_alias_of_read_file(layout: &Layout, info: &FolderInfo, link: &Path) -> bool {
    let real = layout.disk.real_path(link);
    // Outside a tree, only an instruction file in the same folder is sure to be found.
    let is_beside =
        parent_of(&real) == layout.disk.real_path(&info.folder) && is_instruction_name(name_of(&real));
    let in_same_tree = info.tree.as_deref().is_some_and(|root| real.starts_with(layout.disk.real_path(root)));
    real != link && is_markdown(name_of(&real)) && (is_beside || in_same_tree)
}
