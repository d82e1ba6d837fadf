//! All the memory that has been found: which files are memory, which tree each is in, and their current text.
//!
//! Where memory lies:
//! - `layout`: which folders are projects or memory, and which files are read.
//! - `settings`: `memls.toml` and the editor's settings.
//! - `severity`: the levels that a finding can have, and the settings can give a rule.
//! - `usual_folders`: the usual names of memory folders.
//! - `journals`: the places of memory outside such folders, such as `tasks/lessons.md`.
//! - `notices`: tells the user of broken settings and skipped paths.
//!
//! Reading it into a `Workspace`:
//! - `scan`: walks a folder.
//! - `load`: takes in a scan, or one changed file.
//! - `load_usual`: reads only the usual places, for a hook.
//! - `listed`: lists a tree's files without reading them, for search.
//! - `partial`: reads only as much of a tree as is needed to check a few of its notes, for a hook.
//! - `grouping`: sorts the files outside dedicated trees into trees.
//! - `candidate_cache`: remembers what the text of the files outside dedicated trees showed, so that a hook need not
//!   read them again.
//! - `imports`: follows the `@path` imports of instruction files.
//! - `parallel`: spreads work over the cores.
//! - `passed_over`: the large folders without memory, which the hook does not look through again.
//!
//! Holding it:
//! - `tree`: the notes of one memory folder.
//! - `note_id`: the handle of a note in its tree.
//! - `keys`: what a note can be looked up by.
//! - `key_index`: the map from those keys to notes.
//! - `removed_names`: the names that a project's code has lost.
//!
//! Questions about it:
//! - `resolve`: which note a link means.
//! - `loose_name`: one spelling for all the ways of writing a note's name.
//! - `reach`: which notes `MEMORY.md` does not lead to.
//! - `reach_cache`: what `reach` remembers between edits.
//! - `supersession`: which notes replace which.
//! - `working_files`: which notes a skill or an instruction file has the agent use by name.
//! - `usage`: whether such a note is only read, or also emptied.
//! - `near_copy`: which note says nearly the same as another.
//! - `privacy`: which lines of an index give away a private note.
//! - `private_phrases`: the phrases by which such a note is recognised.
//! - `exposure`: whether a change copies git-ignored words into a file that git sees.

mod candidate_cache;
mod exposure;
mod grouping;
pub mod imports;
mod journals;
mod key_index;
mod keys;
mod layout;
mod listed;
mod load;
mod load_usual;
mod loose_name;
mod near_copy;
mod note_id;
mod notices;
mod parallel;
mod partial;
mod passed_over;
mod privacy;
mod private_phrases;
mod reach;
mod reach_cache;
pub mod removed_names;
mod resolve;
mod scan;
pub mod settings;
mod severity;
mod supersession;
mod tree;
mod usage;
pub mod usual_folders;
mod working_files;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grouping::Candidate;

use crate::disk::{Disk, reads};
use crate::host::is_memory_or_rule_name;
use crate::note::{Form, Kind, Link, Note};
use crate::syntax::paths::{name_of, normalize, parent_of};
use removed_names::RemovedNamesByProject;

pub use exposure::{Exposure, IgnoredText};
pub use keys::{Flag, Key};
pub use layout::{ADR_DIR_FILE, Layout, WatchNeed};
pub use listed::ListedTree;
pub use near_copy::near_copy;
pub use note_id::NoteId;
pub use notices::{describe_outside_path, skipped_notice};
pub use parallel::{drop_in_background, parallel_map};
pub use partial::PartialTrees;
pub use privacy::{leaks, mask_in_tree, must_not_be_listed_in, private_summaries};
pub use reach::{has_room_for_a_line, sub_indexes, unreached, update_reach};
pub use reach_cache::Unreached;
pub use resolve::Destination;
pub use scan::{ListedFile, Scan, ScanDepth};
pub use settings::{HistoryLimits, Settings, SettingsError};
pub use severity::Severity;
pub use supersession::{direct_successors, named_by, related, status, successors, supersedes_through_chain};
pub use tree::Tree;
pub use usage::Usage;
pub use working_files::{is_named_like_a_working_file, usage_by_instructions, working_file_usage};

/// The trees that have been read, and what is needed to keep them current.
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
    /// The files that have stopped being memory since `take_removed` was last called.
    removed: Vec<PathBuf>,
    /// Whether a scan lists the files of dedicated trees without reading them, as a search needs.
    is_listing_only: bool,
    /// With `is_listing_only`, the unread files of the dedicated trees, by root.
    listed_dedicated: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// With `is_listing_only`, the unread files of the trees that are not dedicated, by root.
    listed_groups: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl Workspace {
    pub fn new(layout: Layout) -> Self {
        Self::sharing(Arc::new(layout))
    }

    /// Returns an empty workspace with the layout of another.
    pub fn sharing(layout: Arc<Layout>) -> Self {
        Self { layout, ..Self::default() }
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
        self.tree(root).cloned().unwrap_or_else(|| Tree::new_dedicated(&self.layout, root))
    }

    /// Returns the note at `path`, with its tree.
    pub fn find(&self, path: &Path) -> Option<(&Tree, NoteId)> {
        let mut trees = path.ancestors().filter_map(|root| self.trees.get(root));
        trees.find_map(|tree| Some((tree, tree.at_path(path)?)))
    }

    /// Like `find`, but returns `None` for a file such as source code, which is in a tree only because an instruction
    /// file imports it.
    pub fn find_markdown(&self, path: &Path) -> Option<(&Tree, NoteId)> {
        self.find(path).filter(|_| is_memory_or_rule_name(name_of(path)))
    }

    /// Returns `path` as its tree spells it. A symbolic link, or a case-insensitive file system, can give one file
    /// several names.
    pub fn known_path(&self, path: &Path) -> PathBuf {
        if self.find(path).is_some() {
            return path.to_owned();
        }
        let mut real = self.disk().real_path(path);
        // A file that is new or gone has no real path of its own, but its folder may be a link.
        if real == path {
            real = self.disk().real_path(parent_of(path)).join(name_of(path));
        }
        let spelling_in = |tree: &Tree| {
            let respelt = normalize(&tree.root.join(real.strip_prefix(&tree.real_root).ok()?));
            // Every file under a dedicated tree belongs to it, even a new one. Another tree has only its known notes.
            (tree.is_dedicated || tree.at_path(&respelt).is_some()).then_some(respelt)
        };
        self.trees().find_map(spelling_in).unwrap_or_else(|| path.to_owned())
    }

    /// Returns the links and imports that lead to `path` from outside `own_tree`, mostly from instruction files. Each
    /// comes with the tree and the note that hold it.
    pub fn links_from_other_trees(&self, own_tree: &Tree, path: &Path) -> Vec<(&Tree, &Note, &Link)> {
        let mut links = Vec::new();
        let wanted = Destination::File(path.to_owned());
        for tree in self.trees().filter(|tree| tree.root != own_tree.root) {
            for note in tree.naming(name_of(path)).iter().map(|&id| tree.note(id)) {
                // The forms that can spell a path into another tree: `[text](a.md)`, `@a.md` and `[[reviewer/a]]`.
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

    /// Returns the files that have stopped being memory since the last call, so that a server can clear their
    /// findings.
    pub fn take_removed(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.removed)
    }

    /// Marks as out of date the checks that read this file from the disk rather than from their own tree.
    pub fn file_changed(&mut self, path: &Path) {
        self.trees.values_mut().for_each(|tree| tree.touch(reads::hashed(path)));
    }

    /// Marks as out of date the checks that asked which names have been removed from the code.
    pub fn removed_names_changed(&mut self) {
        let key = reads::hashed(RemovedNamesByProject::KEY);
        self.trees.values_mut().for_each(|tree| tree.touch(key));
    }

    /// Like `file_changed`, for a file or folder that was created or removed. The folders above it, and all that is
    /// below it, may have been created or removed with it.
    pub fn path_created_or_removed(&mut self, path: &Path) {
        // A path with a name such as `a.md` is taken for a file. Any other may be a folder, and `below` is then the
        // paths under it that checks have read.
        let below = if is_memory_or_rule_name(name_of(path)) {
            Vec::new()
        } else {
            self.disk().take_inputs_under(path)
        };
        path.ancestors().chain(below.iter().map(PathBuf::as_path)).for_each(|path| self.file_changed(path));
    }

    /// Whether `folder`, which may be gone, held any known file.
    pub fn has_files_under(&self, folder: &Path) -> bool {
        let in_tree = |tree: &Tree| {
            tree.root.starts_with(folder)
                || tree.rel_of(folder).is_some_and(|rel| !tree.lookup(Key::Folder(&rel)).is_empty())
        };
        // Paths are sorted, so any candidate under `folder` comes directly after it.
        let next = self.candidates.range(folder.to_owned()..).next();
        next.is_some_and(|(path, _)| path != folder && path.starts_with(folder)) || self.trees().any(in_tree)
    }

    /// Whether `path` lies where a scan has been.
    pub fn is_scanned(&self, path: &Path) -> bool {
        let info = self.layout.folder_info(path);
        self.scanned.iter().any(|(folder, depth)| {
            // A scan of any depth but `OwnFiles` goes into subfolders, though not into a nested worktree.
            if *depth == ScanDepth::OwnFiles {
                parent_of(path) == folder
            } else {
                info.is_walked_from(folder)
            }
        })
    }

    /// Works out again which notes are unreachable from `MEMORY.md`. Call it after edits and before checking.
    pub fn update_reach(&mut self) {
        self.trees.values_mut().for_each(update_reach);
    }

    /// Returns the trees that hold notes, and not only what instructs an agent: instruction files, its list of
    /// commands (`Pins`) and its coding guidelines (`TierRule`).
    pub fn note_trees(&self) -> impl Iterator<Item = &Tree> {
        let is_note =
            |note: &Note| !matches!(note.card.kind, Kind::Instruction | Kind::Pins | Kind::TierRule);
        self.trees().filter(move |tree| tree.notes().any(is_note))
    }
}

#[cfg(test)]
mod tests;
