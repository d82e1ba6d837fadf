//! The notes of one memory folder. They are indexed by `Key`, so that any question about another note is a single
//! look-up.
//!
//! While a note is being checked, the methods here record what it reads (`disk::reads`), and an edit records what
//! it changes (`Touched`). The engine matches the two to decide which notes to check again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::key_index::KeyIndex;
use super::keys::{Key, Shortcut, keys_of};
use super::parallel::{MIN_PARALLEL_ITEMS, parallel_map};
use super::reach_cache::ReachCache;
use super::{Layout, NoteId, Settings};
use crate::dialect::{Census, Dialect, Traits, TreeFacts, Vote};
use crate::disk::{Contents, Disk, reads};
use crate::host::Purpose;
use crate::note::signature::Signature;
use crate::note::{Card, INDEX_NAME, Kind, Note};
use crate::syntax::anchors::Anchors;
use crate::syntax::paths::{parent_of, with_forward_slashes};
use rayon::prelude::*;

/// What has changed in a tree since `take_touched` was last called.
#[derive(Clone, Debug, Default)]
pub struct Touched {
    /// Whether every note must be checked again. The lists below are then not filled in.
    pub everything: bool,
    /// The notes that were added, edited or removed.
    pub notes: Vec<NoteId>,
    /// The hash of each `Key` whose look-up now gives another answer.
    pub keys: Vec<u64>,
    /// The groups of similarly worded notes (`Key::Band`) that a note has joined or left. The notes in them must be
    /// checked again, as they may have gained or lost a near copy.
    pub bands: Vec<u64>,
}

/// The notes of one memory folder. A copy shares the notes themselves. A `rel` is a note's path from `root`, with
/// forward slashes.
#[derive(Clone)]
pub struct Tree {
    pub root: PathBuf,
    /// The root with every link followed.
    pub real_root: PathBuf,
    /// Whether its place alone makes every file in it memory.
    pub is_dedicated: bool,
    /// The folder that project paths start from, if the tree is in a project.
    pub project: Option<PathBuf>,
    pub settings: Arc<Settings>,
    pub layout: Arc<Layout>,
    pub disk: Arc<Disk>,
    /// The notes, by `NoteId`. A removed note leaves `None`, and its id goes into `free`.
    slots: Vec<Option<Arc<Note>>>,
    free: Vec<NoteId>,
    /// Maps each hashed key to the list of notes filed under it. Each list is in order of path, so that answers do not
    /// depend on the order of edits.
    key_index: KeyIndex,
    /// Counts how many notes show each dialect, from each note's `Vote`. `traits` follows from these counts.
    census: Census,
    /// The facts about the whole tree that decide which dialect a note is in.
    traits: Traits,
    /// The files that are in this tree only because an instruction file imports them.
    pub(super) only_imported: BTreeSet<PathBuf>,
    /// Which notes `MEMORY.md` does not lead to.
    pub(super) reach: ReachCache,
    /// Each note's position in an order that puts it before the notes that replace it. `supersession.rs` computes
    /// it when first needed, and it is dropped when any card changes.
    pub(super) succession_order: OnceLock<FxHashMap<NoteId, usize>>,
    pub(super) touched: Touched,
    revision: u64,
}

/// Returns a number that no tree has had.
fn new_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// What the id of a removed note yields, so that a stale id cannot cause a panic.
static NO_NOTE: LazyLock<Note> = LazyLock::new(Note::default);

impl Tree {
    /// Returns an empty tree for a folder whose place alone makes every file in it memory.
    pub(super) fn new_dedicated(layout: &Arc<Layout>, root: &Path) -> Self {
        Self { is_dedicated: true, ..Self::new_grouped(layout, root) }
    }

    /// Returns an empty tree that is not dedicated. `grouping.rs` picks its files one by one, as other files may lie
    /// among them.
    pub(super) fn new_grouped(layout: &Arc<Layout>, root: &Path) -> Self {
        let info = layout.cached_folder_info(root);
        Self {
            root: root.to_owned(),
            real_root: layout.disk.real_path(root),
            is_dedicated: false,
            project: info.project.as_deref().map(Path::to_owned),
            settings: info.settings,
            layout: layout.clone(),
            disk: layout.disk.clone(),
            slots: Vec::new(),
            free: Vec::new(),
            key_index: KeyIndex::default(),
            census: Census::default(),
            traits: Traits::default(),
            only_imported: BTreeSet::new(),
            reach: ReachCache::default(),
            succession_order: OnceLock::new(),
            touched: Touched { everything: true, ..Touched::default() },
            revision: new_revision(),
        }
    }

    /// Returns the project that the notes are about, also for memory that is kept in the home folder.
    pub fn described_project(&self) -> Option<&Path> {
        self.layout.roots.home_projects.get(&self.root).or(self.project.as_ref()).map(PathBuf::as_path)
    }

    /// Returns a number that changes at every edit. Two trees with the same number have the same notes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Returns a tree of one file, for the checks that can run before its neighbours have been read.
    pub fn of_one(layout: &Arc<Layout>, root: &Path, path: &Path, text: Arc<String>) -> (Self, NoteId) {
        let mut tree = Self::new_dedicated(layout, root);
        let id = tree.put_text(path, text);
        (tree, id)
    }

    /// Like `of_one`, but returns `None` unless the file's place or name alone makes it memory.
    /// A file outside any dedicated tree counts if it has a purpose, as `CLAUDE.md` does. Its folder is then the root.
    pub fn of_obvious_memory(layout: &Arc<Layout>, path: &Path, text: Arc<String>) -> Option<(Self, NoteId)> {
        let root = layout.dedicated_root(path).or_else(|| {
            let is_excluded = || layout.settings_at(parent_of(path)).excludes(path);
            (layout.purpose_of(path).is_some() && !is_excluded()).then(|| parent_of(path).to_owned())
        })?;
        Some(Self::of_one(layout, &root, path, text))
    }

    /// Returns a copy to try changes on. `everything` is set so that the copy does not record what the changes touch.
    pub fn scratch_copy(&self) -> Self {
        Self { touched: Touched { everything: true, ..Touched::default() }, ..self.clone() }
    }

    /// Puts `text` at `path` in this tree alone, not on the disk. It is meant for a scratch copy.
    pub fn put_text(&mut self, path: &Path, text: Arc<String>) -> NoteId {
        self.put(self.read_note(path, Ok(text)))
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn contains(&self, id: NoteId) -> bool {
        self.slots.get(id.0 as usize).is_some_and(Option::is_some)
    }

    /// Returns the note's path from the root. The running check is not recorded as depending on it.
    pub(super) fn rel_unrecorded(&self, id: NoteId) -> &str {
        &self.note_unrecorded(id).card.rel
    }

    /// Like `note`, but the running check is not recorded as depending on it.
    pub(super) fn note_unrecorded(&self, id: NoteId) -> &Note {
        self.slots.get(id.0 as usize).and_then(Option::as_deref).unwrap_or(&NO_NOTE)
    }

    /// Returns the MinHash of the note's wording, by which near copies are found.
    pub(super) fn signature(&self, id: NoteId) -> Option<Signature> {
        Key::Text(id).record_read();
        self.note_unrecorded(id).signature
    }

    /// Returns the whole note. Prefer `card`: a check that reads another note this way runs again at every
    /// keystroke in that note.
    pub fn note(&self, id: NoteId) -> &Note {
        Key::Text(id).record_read();
        self.note_unrecorded(id)
    }

    /// Returns what other notes may know of this one. The running check runs again only when that changes.
    pub fn card(&self, id: NoteId) -> &Card {
        Key::Card(id).record_read();
        &self.note_unrecorded(id).card
    }

    /// Returns what a link's `#fragment` can name in the note. The running check runs again only when those names
    /// change.
    pub fn anchors(&self, id: NoteId) -> Anchors {
        Key::Anchors(id).record_read();
        Anchors::of(&self.note_unrecorded(id).text)
    }

    /// Returns every note's id, in no fixed order.
    pub fn ids(&self) -> impl Iterator<Item = NoteId> {
        Key::EveryNote.record_read();
        (0..).zip(&self.slots).filter(|(_, slot)| slot.is_some()).map(|(id, _)| NoteId(id))
    }

    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.ids().map(|id| self.note_unrecorded(id))
    }

    /// Like `notes`, for a caller that keeps them after the tree's lock is released.
    pub fn shared_notes(&self) -> impl Iterator<Item = &Arc<Note>> {
        Key::EveryNote.record_read();
        self.slots.iter().flatten()
    }

    /// Like `notes`, but the running check is not recorded as depending on them.
    pub(super) fn notes_unrecorded(&self) -> impl Iterator<Item = &Note> {
        self.slots.iter().flatten().map(|note| &**note)
    }

    pub fn ids_by_path(&self) -> Vec<NoteId> {
        let mut ids: Vec<NoteId> = self.ids().collect();
        ids.sort_by_key(|&id| self.rel_unrecorded(id));
        ids
    }

    /// The notes filed under `key`, in order of path.
    pub fn lookup(&self, key: Key) -> &[NoteId] {
        key.record_read();
        self.key_index.get(key.hashed())
    }

    /// The notes filed under `shortcut`, in order of path.
    pub(super) fn shortcut(&self, shortcut: Shortcut) -> &[NoteId] {
        reads::record(shortcut.tagged());
        self.key_index.get(reads::hashed(shortcut.tagged()))
    }

    /// Finds where a statement is already recorded: in a bullet of `MEMORY.md`, or else as the description of a
    /// current note. `statement` is the statement as `refine::normalized_statement` normalises it.
    pub fn stating(&self, statement: &str) -> Option<NoteId> {
        let ids = self.shortcut(Shortcut::Statement(statement));
        // If several notes state it, the last by path is taken.
        self.index().filter(|index| ids.contains(index)).or(ids.last().copied())
    }

    /// Returns the note at `rel`, a path from the root with forward slashes.
    pub fn at(&self, rel: &str) -> Option<NoteId> {
        self.lookup(Key::Path(rel)).iter().copied().find(|&id| self.rel_unrecorded(id) == rel)
    }

    pub fn at_path(&self, path: &Path) -> Option<NoteId> {
        self.at(&self.rel_of(path)?)
    }

    /// Returns the path from the root, with forward slashes. `None` if `path` is outside the tree.
    pub fn rel_of(&self, path: &Path) -> Option<String> {
        path.strip_prefix(&self.root).ok().map(with_forward_slashes)
    }

    pub fn path_of(&self, rel: &str) -> PathBuf {
        crate::syntax::paths::normalize(&self.root.join(rel))
    }

    /// Returns the tree's `MEMORY.md`, unless the host keeps prose in that file or generates it.
    pub fn index(&self) -> Option<NoteId> {
        self.at(INDEX_NAME)
            .filter(|&id| !self.note_unrecorded(id).purpose.is_some_and(Purpose::rules_out_index))
    }

    /// Whether memls may list notes in the tree's `MEMORY.md`, or start one. It may not where a host keeps that file
    /// as prose, or generates it.
    pub fn takes_index(&self) -> bool {
        !self.layout.purpose_of(&self.root.join(INDEX_NAME)).is_some_and(Purpose::rules_out_index)
    }

    /// Whether all its memory is journals, files such as `tasks/lessons.md`. The root then belongs to another tool, or
    /// is an ordinary folder of the project. Instruction files and an agent's list of commands (`Pins`) do not count.
    pub fn has_only_journals(&self) -> bool {
        let mut notes = self.notes().filter(|note| !matches!(note.card.kind, Kind::Instruction | Kind::Pins));
        notes.next().is_some_and(|first| first.card.is_journal) && notes.all(|note| note.card.is_journal)
    }

    pub fn traits(&self) -> Traits {
        self.traits
    }

    pub fn dialect(&self, card: &Card) -> &'static Dialect {
        self.traits.dialect_of(card)
    }

    /// The dialect that a new note takes.
    pub fn main_dialect(&self) -> &'static Dialect {
        self.census.main_dialect(self.traits)
    }

    /// The settings nearest above `path`.
    pub fn settings_for(&self, path: &Path) -> Arc<Settings> {
        self.layout.settings.between(&self.root, parent_of(path)).unwrap_or_else(|| self.settings.clone())
    }

    /// Parses `contents` as a note of this tree, with the tree's secret patterns. It does not add the note.
    pub fn read_note(&self, path: &Path, contents: Contents) -> Note {
        let rel = self.rel_of(path).unwrap_or_default();
        let purpose = match self.layout.purpose_of(path) {
            // A file that is imported does load, even if the host would not find it by its name, as with `claude.md`
            // for `CLAUDE.md`.
            None | Some(Purpose::Misnamed) if self.only_imported.contains(path) => Some(Purpose::Import),
            purpose => purpose,
        };
        Note::read_as(purpose, path.to_owned(), &rel, contents, &self.settings_for(path).scanner)
    }

    /// Adds or replaces many notes. Filling an empty tree, as every command does, runs on all cores.
    pub(super) fn put_all(&mut self, mut notes: Vec<Arc<Note>>) {
        // In order of path, each note lands at the end of its keys' lists.
        notes.par_sort_unstable_by(|a, b| a.card.rel.cmp(&b.card.rel));
        // The parallel way below numbers the notes from 0, so it works only for an empty tree.
        if !self.slots.is_empty() || notes.len() < MIN_PARALLEL_ITEMS {
            for note in notes {
                self.put(note);
            }
            return;
        }
        const BATCH_LEN: usize = 1024;
        self.key_index.reserve(notes.len());
        let mut ids = (0..).map(NoteId);
        let mut previous_keys: Vec<Vec<u64>> = Vec::new();
        // One batch enters the index while the keys of the next are computed. An empty batch is added at the end, so
        // that the last real batch enters the index too.
        for batch in notes.chunks(BATCH_LEN).chain([&[][..]]) {
            let index_previous = || {
                for (keys, id) in previous_keys.iter().zip(&mut ids) {
                    // `usize::MAX` puts the note last in the key's list.
                    keys.iter().for_each(|&key| self.key_index.insert(key, usize::MAX, id));
                }
            };
            let compute_keys = || batch.par_iter().map(|note| keys_of(note)).collect();
            previous_keys = rayon::join(index_previous, compute_keys).1;
        }
        parallel_map(&notes, |note| Vote::of(&note.card))
            .into_iter()
            .for_each(|vote| self.census.count(vote, 1));
        self.slots = notes.into_iter().map(Some).collect();
        self.revision = new_revision();
        self.succession_order.take();
        self.reach.invalidate();
        self.update_traits();
    }

    /// Lets notes that have not been read count towards the traits. A `Vote` says which dialects one note shows.
    /// `count_change` is 1 to add their votes, and -1 to take them out again.
    pub(super) fn count_unread_votes(&mut self, votes: impl Iterator<Item = Vote>, count_change: isize) {
        votes.for_each(|vote| self.census.count(vote, count_change));
        self.update_traits();
    }

    /// Adds the note, or replaces the one at its path.
    pub(super) fn put(&mut self, note: impl Into<Arc<Note>>) -> NoteId {
        let note: Arc<Note> = note.into();
        let id = self.at(&note.card.rel).or_else(|| self.free.pop()).unwrap_or_else(|| {
            self.slots.push(None);
            NoteId(u32::try_from(self.slots.len() - 1).unwrap_or(u32::MAX))
        });
        self.replace_slot(id, Some(note));
        id
    }

    /// Removes the note, and returns the path that it had.
    pub fn remove(&mut self, id: NoteId) -> Option<PathBuf> {
        let path = self.slots.get(id.0 as usize)?.as_ref()?.path.clone();
        self.replace_slot(id, None);
        self.free.push(id);
        Some(path)
    }

    pub(super) fn remove_where(&mut self, is_gone: impl Fn(&Note) -> bool) -> Vec<PathBuf> {
        let gone: Vec<NoteId> = self.ids().filter(|&id| is_gone(self.note_unrecorded(id))).collect();
        gone.into_iter().filter_map(|id| self.remove(id)).collect()
    }

    /// Replaces, adds or removes the note `id`, updates the index of keys, and records what has changed.
    fn replace_slot(&mut self, id: NoteId, new: Option<Arc<Note>>) {
        let Some(slot) = self.slots.get_mut(id.0 as usize) else { return };
        let old = std::mem::replace(slot, new.clone());
        self.revision = new_revision();
        let [old_keys, new_keys] = [&old, &new].map(|note| note.as_deref().map(keys_of).unwrap_or_default());
        let rel = new.as_ref().or(old.as_ref()).map_or("", |note| &note.card.rel);
        let mut touched = vec![Key::Text(id).hashed(), Key::EveryNote.hashed()];
        for &key in old_keys.iter().filter(|key| new_keys.binary_search(key).is_err()) {
            self.key_index.remove(key, self.position_under(key, id, rel));
            touched.push(key);
        }
        for &key in new_keys.iter().filter(|key| old_keys.binary_search(key).is_err()) {
            self.key_index.insert(key, self.position_under(key, id, rel), id);
            touched.push(key);
        }
        let [old_card, new_card] = [&old, &new].map(|note| note.as_ref().map(|note| &note.card));
        if old_card != new_card {
            touched.push(Key::Card(id).hashed());
            self.succession_order.take();
            if let Some(card) = old_card {
                self.census.count(Vote::of(card), -1);
            }
            if let Some(card) = new_card {
                self.census.count(Vote::of(card), 1);
            }
            self.update_traits();
        }
        if !self.touched.everything {
            let [old_bands, new_bands] = [&old, &new].map(|note| {
                note.as_ref()
                    .and_then(|note| note.signature)
                    .iter()
                    .flat_map(Signature::bands)
                    .collect::<BTreeSet<_>>()
            });
            self.touched.bands.extend(old_bands.symmetric_difference(&new_bands));
            let [old_anchors, new_anchors] =
                [&old, &new].map(|note| Anchors::of(note.as_ref().map_or("", |note| &note.text)));
            if !old_anchors.has_same_names(&new_anchors) {
                touched.push(Key::Anchors(id).hashed());
            }
            self.touched.keys.extend(touched);
            self.touched.notes.push(id);
        }
        self.reach.note_changed(id, old, new.as_deref());
    }

    /// Returns the place in the key's list where the note `id`, whose path is `rel`, is or belongs.
    fn position_under(&self, key: u64, id: NoteId, rel: &str) -> usize {
        self.key_index.get(key).partition_point(|&other| other != id && self.rel_unrecorded(other) < rel)
    }

    /// Works out the traits again. If they have changed, any note may be in another dialect, so all are checked
    /// again.
    fn update_traits(&mut self) {
        // The tree lies under `.claude`, or is a host's memory in the home folder.
        let is_hosts_folder = self.root.iter().any(|name| name == crate::host::claude::FOLDER)
            || self.layout.is_home_memory(&self.root);
        let traits = self.census.traits(TreeFacts { has_index: self.index().is_some(), is_hosts_folder });
        if std::mem::replace(&mut self.traits, traits) != traits {
            self.touched = Touched { everything: true, ..Touched::default() };
            self.reach.invalidate();
        }
    }

    /// Records that whatever was read under the hashed `key` is out of date.
    pub(super) fn touch(&mut self, key: u64) {
        if !self.touched.everything {
            self.touched.keys.push(key);
        }
    }

    pub fn take_touched(&mut self) -> Touched {
        std::mem::take(&mut self.touched)
    }

    /// Whether a new file at `path` would collide with a note or with anything on the disk.
    pub fn is_taken(&self, path: &Path) -> bool {
        self.at_path(path).is_some() || self.disk.exists(path)
    }
}
