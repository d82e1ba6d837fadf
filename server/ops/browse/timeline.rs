//! The notes in the order of their dates, for the viewer's timeline. A note has the same date here as in a search. The
//! timeline also remembers which notes have appeared or changed since the viewer started.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use jiff::civil::Date;
use jiff::{ToSpan, ZonedDateTime};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::disk::Disk;
use crate::engine::Scope;
use crate::note::{Kind, Mask, Note, PublicText};
use crate::ops::error::Result;
use crate::ops::live_memory::LiveMemory;
use crate::ops::lookup::find_served;
use crate::search::{WrittenDate, written_date};
use crate::syntax::paths::name_of;
use crate::syntax::text::{after_bullet, one_line, shorten};
use crate::syntax::{Slice, Span};
use crate::vcs;
use crate::workspace::{mask_in_tree, status};

const GIT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_SECTION_LEN: usize = 600;
const DAYS_IN_CHART: i64 = 60;
/// A *recap* is a note that summarises one session. Its row shows the text under these headings.
const RECAP_SECTIONS: [&str; 4] = ["Request", "Learned", "Completed", "Next steps"];

/// A note's absolute path. As plain bytes, it is hashed and compared faster than as a `Path`.
type PathKey = Arc<std::ffi::OsStr>;

/// Sorts by a note's date, and then by when it was saved.
type NewestFirst = Reverse<(Option<Date>, SystemTime)>;

/// The date of every note, kept between requests so that git is asked only about notes that have changed.
pub struct Timeline {
    /// When the viewer started.
    start: SystemTime,
    notes: FxHashMap<PathKey, DatedNote>,
    /// False until the first update, in which every note is unknown and yet none counts as new.
    has_been_updated: bool,
    /// The newest first, and those without a date last.
    order: Vec<(NewestFirst, PathKey)>,
}

#[derive(Clone)]
struct DatedNote {
    /// A note that is read again is a new allocation, so comparing pointers tells whether it may have changed.
    note: Weak<Note>,
    day: Option<Date>,
    saved_at: SystemTime,
    /// `new` if the note has appeared since the viewer started, or `changed` if it has been saved again since then.
    change_badge: Option<&'static str>,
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

pub struct TimelineRow {
    pub path: PublicText,
    pub title: PublicText,
    pub summary: PublicText,
    /// The time of day, if the file was saved on the day under which the row is listed.
    pub time: Option<PublicText>,
    pub change_badge: Option<&'static str>,
    /// Short badges, such as `private`, `decision` or `superseded`.
    pub labels: Vec<PublicText>,
    /// If the note is a recap, the title and the Markdown of each of its `RECAP_SECTIONS`.
    pub sections: Vec<(&'static str, PublicText)>,
}

impl Timeline {
    pub fn starting_now() -> Self {
        Self {
            start: SystemTime::now(),
            notes: FxHashMap::default(),
            has_been_updated: false,
            order: Vec::new(),
        }
    }

    /// Returns `count` rows, after the first `skip`.
    pub fn page(&mut self, memory: &LiveMemory, skip: usize, count: usize) -> Result<Page> {
        // `ask` holds the engine's lock. `update` may wait for git, so it runs between two calls of `ask`.
        let (disk, trees) =
            memory.ask(|scope| Ok((scope.workspace.layout.disk.clone(), notes_to_show(scope))))?;
        self.update(&disk, &trees);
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

    /// Brings `notes` and `order` up to date with `trees`. A note counts as changed if its time of saving differs, and
    /// as new if it is unknown and was saved after the viewer started. A new note that changes stays new.
    fn update(&mut self, disk: &Disk, trees: &[TreeNotes]) {
        let mut earlier = std::mem::take(&mut self.notes);
        let removed = RemovedNotes::among(&earlier, trees);
        let mut has_changed = false;
        for TreeNotes { root, notes } in trees {
            let mut changed = Vec::new();
            for note in notes {
                let last_seen = match earlier.remove_entry(note.path.as_os_str()) {
                    Some((path, last_seen)) if last_seen.note.as_ptr() == Arc::as_ptr(note) => {
                        self.notes.insert(path, last_seen);
                        continue;
                    }
                    last_seen => last_seen.map(|(_, last_seen)| last_seen),
                };
                let saved_at = disk.modified(&note.path).unwrap_or(SystemTime::UNIX_EPOCH);
                let change_badge = match last_seen.as_ref().or_else(|| removed.moved_to(&note.path, saved_at))
                {
                    Some(last_seen) if last_seen.saved_at == saved_at => last_seen.change_badge,
                    Some(last_seen) => last_seen.change_badge.or(Some("changed")),
                    None if self.has_been_updated && saved_at >= self.start => Some("new"),
                    None => None,
                };
                changed.push((
                    &**note,
                    DatedNote { note: Arc::downgrade(note), day: None, saved_at, change_badge },
                ));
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
            self.order = self.notes.iter().map(in_order).collect();
            self.order.sort_unstable();
        }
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

/// Gives each note the date that it states itself, or else the day on which its wording last changed. A note stays
/// undated if its own date is ambiguous, as `01/02/2024` is, or if git takes too long.
fn add_dates(disk: &Disk, root: &Path, notes: &mut [(&Note, DatedNote)]) {
    let mut undated = Vec::new();
    for (note, dated) in notes {
        match written_date(note) {
            WrittenDate::Day(day) => dated.day = Some(day),
            WrittenDate::Unreadable => {}
            WrittenDate::Absent => undated.push((note.path.as_path(), dated)),
        }
    }
    if undated.is_empty() {
        return;
    }
    let paths: Vec<&Path> = undated.iter().map(|(path, _)| *path).collect();
    let days = vcs::days_changed(disk, root, &paths, GIT_TIMEOUT).unwrap_or_default();
    for (path, dated) in undated {
        dated.day = days.get(path).copied();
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

fn local_time(time: SystemTime) -> Option<ZonedDateTime> {
    ZonedDateTime::try_from(time).ok()
}

/// Returns each tree's notes, less its indexes and what hosts read as instructions.
fn notes_to_show(scope: &Scope) -> Vec<TreeNotes> {
    // A tier rule is a coding guideline, and `Pins` is `canonical-commands.md`, a list of the commands to use.
    let is_shown =
        |note: &&Arc<Note>| matches!(note.card.kind, Kind::Note | Kind::Record | Kind::TierRule | Kind::Pins);
    let trees = scope.workspace.note_trees().filter(|tree| scope.is_asked_for(&tree.root));
    trees
        .map(|tree| TreeNotes {
            root: tree.root.clone(),
            notes: tree.shared_notes().filter(is_shown).cloned().collect(),
        })
        .collect()
}

impl TimelineRow {
    /// Returns `None` if the note has gone, or is not one that the viewer may show.
    fn new(scope: &Scope, path: &Path, dated: &DatedNote) -> Option<Self> {
        let (tree, id) = find_served(scope, path)?;
        let note = tree.note(id);
        let status = status(tree, id);
        let card = &note.card;
        let mask = mask_in_tree(tree, note);
        // The label `recap` stands in for a recap's type and status.
        let labels = [
            (card.is_private, "private".into()),
            (card.is_recap, "recap".into()),
            (card.kind == Kind::Record, "decision".into()),
            (!card.note_type.is_empty() && !card.is_recap, card.note_type.clone()),
            (!status.is_current() && !card.is_recap, status.name().into()),
        ];
        let sections: Vec<_> = RECAP_SECTIONS
            .into_iter()
            .filter(|_| card.is_recap)
            .filter_map(|title| Some((title, section(note, &mask, title)?)))
            .collect();
        let time = local_time(dated.saved_at).filter(|time| Some(time.date()) == dated.day);
        Some(Self {
            path: scope.name(path),
            title: card.title.clone(),
            // A recap's sections show its text already, so no paragraph stands in for a missing description.
            summary: if sections.is_empty() { summary(note, &mask) } else { card.description.clone() },
            time: time.map(|time| PublicText::from_outside(time.strftime("%H:%M"))),
            change_badge: dated.change_badge,
            labels: labels.into_iter().filter_map(|(applies, label)| applies.then_some(label)).collect(),
            sections,
        })
    }
}

/// Returns the description, or else the first paragraph of prose.
fn summary(note: &Note, mask: &Mask) -> PublicText {
    /// How much of the body is looked through.
    const MAX_BYTES: usize = 4_000;
    const MAX_SUMMARY_LEN: usize = 200;
    /// A shorter paragraph, such as `Status: done`, is taken for a label.
    const MIN_WORDS: usize = 6;
    if !note.card.description.is_empty() {
        return note.card.description.map(|text| shorten(text, MAX_SUMMARY_LEN));
    }
    mask.public(note.span_of(note.body().before(MAX_BYTES))).map(|text| {
        let lines: Vec<&str> =
            text.lines().map(|line| if line.starts_with('#') { "" } else { line.trim() }).collect();
        let paragraphs = lines.split(|line| line.is_empty()).map(|lines| lines.join(" ").replace('*', ""));
        // A table, HTML or a block of code makes no summary.
        let is_prose = |text: &String| {
            text.split(' ').count() >= MIN_WORDS && !text.starts_with(['|', '<']) && !text.starts_with("```")
        };
        let first = paragraphs.into_iter().find(is_prose).unwrap_or_default();
        shorten(&one_line(after_bullet(&first).unwrap_or(&first)), MAX_SUMMARY_LEN)
    })
}

/// Returns the start of the text under a heading.
fn section(note: &Note, mask: &Mask, title: &str) -> Option<PublicText> {
    let mut headings = note.markdown.headings.iter();
    let heading = headings
        .find(|heading| note.slice(heading.title).eq_ignore_ascii_case(title) && !mask.hides(heading.span))?;
    let end =
        headings.find(|later| later.level <= heading.level).map_or(note.text.len(), |next| next.span.start());
    // `shown` leaves a mark where text is hidden, while `public`, as in `summary`, leaves private text out.
    let text =
        mask.shown(Span::new(heading.span.end(), end)).map(|text| shorten(text.trim(), MAX_SECTION_LEN));
    (!text.is_empty()).then_some(text)
}
