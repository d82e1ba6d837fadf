//! The notes in the order of their dates, for the viewer's timeline. A note has the same date here as in a search. The
//! timeline also remembers which notes have appeared or changed since the viewer started.
//!
//! - `dated_note`: what is kept of a note between requests, and how it gets its date.
//! - `index_text`: what an index says besides its entries.
//! - `row`: what is shown of a note.

mod dated_note;
mod index_text;
mod row;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use jiff::ToSpan;
use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::disk::Disk;
use crate::engine::Scope;
use crate::note::{Kind, Note};
use crate::ops::error::Result;
use crate::ops::live_memory::LiveMemory;
use crate::syntax::paths::name_of;
use crate::vcs;
use crate::workspace::Tree;
use dated_note::{DatedNote, add_dates};
use row::TimelineRow;

const DAYS_IN_CHART: i64 = 60;

/// A note's absolute path. As plain bytes, it is hashed and compared faster than as a `Path`.
type PathKey = Arc<std::ffi::OsStr>;

/// Sorts by a note's date, and then by when it was saved.
type NewestFirst = Reverse<(Option<Date>, SystemTime)>;

/// The date of every note, kept between requests so that git is asked only about notes that have changed.
pub struct Timeline {
    /// When the viewer started.
    start: SystemTime,
    notes: FxHashMap<PathKey, DatedNote>,
    /// For each tree in a checkout, by its root, the commit at HEAD when its notes were last dated.
    heads: FxHashMap<PathBuf, Option<String>>,
    /// False until the first update, in which every note is unknown and yet none counts as new.
    has_been_updated: bool,
    /// The newest first, and those without a date last.
    order: Vec<(NewestFirst, PathKey)>,
}

/// The notes of one tree that the timeline shows.
struct TreeNotes {
    root: PathBuf,
    notes: Vec<Arc<Note>>,
}

pub struct Page {
    /// The notes that have no date come last, under `None`.
    pub days: Vec<(Option<Date>, Vec<TimelineRow>)>,
    /// How many notes all the pages have together.
    pub total: usize,
    /// The chart's number of notes for each day. It covers `DAYS_IN_CHART` days, and ends on the newest note's date.
    pub activity: Vec<(Date, usize)>,
}

impl Timeline {
    pub fn starting_now() -> Self {
        Self {
            start: SystemTime::now(),
            notes: FxHashMap::default(),
            heads: FxHashMap::default(),
            has_been_updated: false,
            order: Vec::new(),
        }
    }

    /// Returns `count` rows, after the first `skip`.
    pub fn page(&mut self, memory: &LiveMemory, skip: usize, count: usize) -> Result<Page> {
        // `ask` holds the engine's lock. `update` may wait for git, so it runs between two calls of `ask`.
        let (disk, trees) =
            memory.ask(|scope| Ok((scope.workspace.layout.disk.clone(), notes_to_show(scope))))?;
        self.update(memory, &disk, &trees);
        let mut days: Vec<(Option<Date>, Vec<TimelineRow>)> = Vec::new();
        memory.ask(|scope| {
            for (_, path) in self.order.iter().skip(skip).take(count) {
                let Some(dated) = self.notes.get(path) else { continue };
                let Some(row) = TimelineRow::new(scope, Path::new(path), dated) else { continue };
                match days.last_mut() {
                    Some((day, rows)) if *day == dated.day => rows.push(row),
                    _ => days.push((dated.day, vec![row])),
                }
            }
            Ok(())
        })?;
        Ok(Page { days, total: self.order.len(), activity: self.activity() })
    }

    /// Brings `notes` and `order` up to date with `trees`. A note counts as new if it is unknown and was saved after
    /// the viewer started.
    fn update(&mut self, memory: &LiveMemory, disk: &Disk, trees: &[TreeNotes]) {
        let mut earlier = std::mem::take(&mut self.notes);
        let removed = RemovedNotes::among(&earlier, trees);
        let mut has_changed = false;
        for TreeNotes { root, notes } in trees {
            let has_head_moved = self.update_head(memory, disk, root);
            let needs_new_date = |dated: &DatedNote| has_head_moved && dated.may_be_uncommitted();
            let mut changed = Vec::new();
            for note in notes {
                let last_seen = match earlier.remove_entry(note.path.as_os_str()) {
                    Some((path, last_seen)) if last_seen.is_of(note) && !needs_new_date(&last_seen) => {
                        self.notes.insert(path, last_seen);
                        continue;
                    }
                    last_seen => last_seen.map(|(_, last_seen)| last_seen),
                };
                let saved_at = disk.modified(&note.path).unwrap_or(SystemTime::UNIX_EPOCH);
                let last_seen = last_seen.as_ref().or_else(|| removed.moved_to(&note.path, saved_at));
                let mut dated = DatedNote::new(note, saved_at, last_seen);
                if last_seen.is_none() && self.has_been_updated && saved_at >= self.start {
                    dated.change_badge = Some("new");
                }
                changed.push((&**note, dated));
            }
            has_changed |= !changed.is_empty();
            add_dates(disk, root, &mut changed);
            self.notes.extend(changed.into_iter().map(|(note, dated)| (note.path.as_os_str().into(), dated)));
        }
        self.has_been_updated = true;
        // What is left in `earlier` has been removed.
        if has_changed || !earlier.is_empty() {
            let in_order =
                |(path, dated): (&PathKey, &DatedNote)| (Reverse((dated.day, dated.saved_at)), path.clone());
            self.order = self.notes.iter().filter(|(_, dated)| dated.is_listed).map(in_order).collect();
            self.order.sort_unstable();
        }
    }

    /// Stores the commit at HEAD for the tree at `root`. Returns true if that is not the stored one.
    fn update_head(&mut self, memory: &LiveMemory, disk: &Disk, root: &Path) -> bool {
        let real_root = disk.real_path(root);
        let Some(checkout) = vcs::checkout_of(disk, &real_root) else { return false };
        let head = vcs::head(disk, checkout);
        let earlier = self.heads.insert(root.to_owned(), head.clone());
        if earlier.is_none() {
            memory.follow_head(checkout);
        }
        earlier != Some(head)
    }

    fn activity(&self) -> Vec<(Date, usize)> {
        let days = self.order.iter().filter_map(|(Reverse((day, _)), _)| *day);
        let Some(newest) = days.clone().next() else { return Vec::new() };
        let first = newest.saturating_sub((DAYS_IN_CHART - 1).days());
        let mut counts: BTreeMap<Date, usize> =
            first.series(1.day()).take_while(|day| *day <= newest).map(|day| (day, 0)).collect();
        days.take_while(|day| *day >= first).for_each(|day| *counts.entry(day).or_default() += 1);
        counts.into_iter().collect()
    }
}

/// The notes that have left their paths since the last update. One of them may only have been moved, and is then not
/// new where it appears.
#[derive(Default)]
struct RemovedNotes {
    by_time: FxHashMap<SystemTime, DatedNote>,
    by_name: FxHashMap<String, DatedNote>,
}

impl RemovedNotes {
    fn among(earlier: &FxHashMap<PathKey, DatedNote>, trees: &[TreeNotes]) -> Self {
        let present: FxHashSet<_> =
            trees.iter().flat_map(|tree| &tree.notes).map(|note| note.path.as_os_str()).collect();
        let mut removed = Self::default();
        for (path, dated) in earlier.iter().filter(|(path, _)| !present.contains(&***path)) {
            removed.by_time.insert(dated.saved_at, dated.clone());
            removed.by_name.insert(name_of(Path::new(path)).to_owned(), dated.clone());
        }
        removed
    }

    /// Returns the removed note that is now at `path`. A note that was moved has kept its time of saving, or its file
    /// name.
    fn moved_to(&self, path: &Path, saved_at: SystemTime) -> Option<&DatedNote> {
        self.by_time.get(&saved_at).or_else(|| self.by_name.get(name_of(path)))
    }
}

/// Returns each tree's notes and indexes, less what hosts read as instructions.
fn notes_to_show(scope: &Scope) -> Vec<TreeNotes> {
    // A tier rule is a coding guideline, and `Pins` is `canonical-commands.md`, a list of the commands to use.
    let is_shown = |note: &&Arc<Note>| {
        matches!(
            note.card.kind,
            Kind::Note | Kind::Record | Kind::TierRule | Kind::Pins | Kind::Index | Kind::SubIndex
        )
    };
    let notes_of = |tree: &Tree| TreeNotes {
        root: tree.root.clone(),
        notes: tree.shared_notes().filter(is_shown).cloned().collect(),
    };
    scope.note_trees().map(notes_of).collect()
}
