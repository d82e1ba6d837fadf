//! The notes in the order in which they last changed.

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
use crate::note::{Kind, Mask, Note, PublicText, public};
use crate::ops::error::Result;
use crate::ops::live_memory::LiveMemory;
use crate::ops::lookup::find_served;
use crate::syntax::paths::name_of;
use crate::syntax::text::{after_bullet, one_line, shorten};
use crate::syntax::{Slice, Span};
use crate::vcs;
use crate::workspace::{mask_of, status};

const GIT_TIMEOUT: Duration = Duration::from_secs(5);
const DAYS_IN_CHART: i64 = 60;
const RECAP_SECTIONS: [&str; 4] = ["Request", "Learned", "Completed", "Next steps"];

/// A note's absolute path. As plain bytes, it is hashed and compared faster.
type Key = Arc<std::ffi::OsStr>;

pub struct Timeline {
    /// When the watch began.
    start: SystemTime,
    /// By absolute path.
    seen: FxHashMap<Key, Seen>,
    has_looked: bool,
    /// The paths, the last changed first.
    order: Vec<(Reverse<(Date, SystemTime)>, Key)>,
}

#[derive(Clone)]
struct Seen {
    /// A note that is read again is a new one, so this tells at once whether it may have changed.
    note: Weak<Note>,
    day: Date,
    saved: SystemTime,
    /// `new` or `changed`, if that happened since the first look.
    news: Option<&'static str>,
}

pub struct Page {
    pub days: Vec<(Date, Vec<Entry>)>,
    pub total: usize,
    /// How many notes last changed on each day, up to the newest.
    pub activity: Vec<(Date, usize)>,
}

pub struct Entry {
    pub path: PublicText,
    pub title: PublicText,
    pub summary: PublicText,
    /// The time of day, if the file was saved on its day.
    pub time: Option<PublicText>,
    pub news: Option<&'static str>,
    pub labels: Vec<PublicText>,
    /// A recap's sections, as Markdown.
    pub sections: Vec<(&'static str, PublicText)>,
}

impl Timeline {
    pub fn starting_now() -> Self {
        Self { start: SystemTime::now(), seen: FxHashMap::default(), has_looked: false, order: Vec::new() }
    }

    /// Returns `count` entries, after the first `skip`.
    pub fn page(&mut self, memory: &LiveMemory, skip: usize, count: usize) -> Result<Page> {
        let (disk, trees) =
            memory.ask(|scope| Ok((scope.workspace.layout.disk.clone(), listed_notes(scope))))?;
        self.update(&disk, &trees);
        let mut days: Vec<(Date, Vec<Entry>)> = Vec::new();
        memory.ask(|scope| {
            for (_, path) in self.order.iter().skip(skip).take(count) {
                let Some(seen) = self.seen.get(path) else { continue };
                let Some(entry) = Entry::new(scope, Path::new(path), seen) else { continue };
                match days.last_mut() {
                    Some((day, entries)) if *day == seen.day => entries.push(entry),
                    _ => days.push((seen.day, vec![entry])),
                }
            }
            Ok(())
        })?;
        Ok(Page { days, total: self.order.len(), activity: self.activity() })
    }

    fn update(&mut self, disk: &Disk, trees: &[(PathBuf, Vec<Arc<Note>>)]) {
        let has_looked = std::mem::replace(&mut self.has_looked, true);
        let (mut earlier, mut seen) = (std::mem::take(&mut self.seen), FxHashMap::default());
        let mut has_changed = false;
        let departed = departed(&earlier, trees);
        for (root, notes) in trees {
            let mut unknown = Vec::new();
            for note in notes {
                match earlier.remove_entry(note.path.as_os_str()) {
                    Some((path, known)) if known.note.as_ptr() == Arc::as_ptr(note) => {
                        _ = seen.insert(path, known)
                    }
                    known => unknown.push((note, known.map(|(_, known)| known))),
                }
            }
            has_changed |= !unknown.is_empty();
            // On this thread, as the others may all be cataloguing the tree for search.
            let saved = |note: &Note| disk.modified(&note.path).unwrap_or(SystemTime::UNIX_EPOCH);
            let times: Vec<SystemTime> = unknown.iter().map(|(note, _)| saved(note)).collect();
            // A note that has been moved is no new one: it has kept its time of saving, or its file name.
            for ((note, known), saved) in
                unknown.iter_mut().zip(&times).filter(|((_, known), _)| known.is_none())
            {
                let by_name = || departed.by_name.get(name_of(&note.path));
                *known = departed.by_time.get(saved).or_else(by_name).cloned();
            }
            // After a clone, only git knows when a note changed. One that changes while memls watches changed now.
            let older = unknown
                .iter()
                .zip(&times)
                .filter(|((_, known), saved)| known.is_none() && **saved < self.start);
            let paths: Vec<&Path> = older.map(|((note, _), _)| &*note.path).collect();
            let days = if paths.is_empty() {
                FxHashMap::default()
            } else {
                vcs::days_committed(disk, root, &paths, GIT_TIMEOUT).unwrap_or_default()
            };
            for ((note, known), saved) in unknown.into_iter().zip(times) {
                let day =
                    days.get(&note.path).copied().or(local(saved).map(|it| it.date())).unwrap_or_default();
                let (day, news) = match known {
                    Some(known) if known.saved == saved => (known.day, known.news),
                    Some(known) => (day, known.news.or(Some("changed"))),
                    None => (day, (has_looked && saved >= self.start).then_some("new")),
                };
                seen.insert(
                    note.path.as_os_str().into(),
                    Seen { note: Arc::downgrade(note), day, saved, news },
                );
            }
        }
        if has_changed || !earlier.is_empty() {
            self.order =
                seen.iter().map(|(path, it)| (Reverse((it.day, it.saved)), Arc::clone(path))).collect();
            self.order.sort_unstable();
        }
        self.seen = seen;
    }

    fn activity(&self) -> Vec<(Date, usize)> {
        let days = self.order.iter().map(|(Reverse((day, _)), _)| *day);
        let Some(newest) = days.clone().next() else { return Vec::new() };
        let first = newest.saturating_sub((DAYS_IN_CHART - 1).days());
        let mut counts: BTreeMap<Date, usize> =
            first.series(1.day()).take_while(|day| *day <= newest).map(|day| (day, 0)).collect();
        days.take_while(|day| *day >= first).for_each(|day| *counts.entry(day).or_default() += 1);
        counts.into_iter().collect()
    }
}

/// The notes that have left their places since the last look.
#[derive(Default)]
struct Departed {
    by_time: FxHashMap<SystemTime, Seen>,
    by_name: FxHashMap<String, Seen>,
}

fn departed(earlier: &FxHashMap<Key, Seen>, trees: &[(PathBuf, Vec<Arc<Note>>)]) -> Departed {
    let present: FxHashSet<_> =
        trees.iter().flat_map(|(_, notes)| notes).map(|it| it.path.as_os_str()).collect();
    let mut departed = Departed::default();
    for (path, seen) in earlier.iter().filter(|(path, _)| !present.contains(&***path)) {
        departed.by_time.insert(seen.saved, seen.clone());
        departed.by_name.insert(name_of(Path::new(path)).to_owned(), seen.clone());
    }
    departed
}

fn local(time: SystemTime) -> Option<ZonedDateTime> {
    ZonedDateTime::try_from(time).ok()
}

/// Returns each tree's root with its notes, less its indexes and what hosts read as instructions.
fn listed_notes(scope: &Scope) -> Vec<(PathBuf, Vec<Arc<Note>>)> {
    let is_listed =
        |note: &&Arc<Note>| matches!(note.card.kind, Kind::Note | Kind::Record | Kind::TierRule | Kind::Pins);
    let trees = scope.workspace.note_trees().filter(|tree| scope.is_asked_for(&tree.root));
    trees.map(|tree| (tree.root.clone(), tree.shared_notes().filter(is_listed).cloned().collect())).collect()
}

impl Entry {
    fn new(scope: &Scope, path: &Path, seen: &Seen) -> Option<Self> {
        let (tree, id) = find_served(scope, path)?;
        let (note, status) = (tree.note(id), status(tree, id));
        let (card, mask) = (&note.card, mask_of(tree, note));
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
        let time = local(seen.saved).filter(|time| time.date() == seen.day);
        Some(Self {
            path: scope.name(path),
            title: card.title.clone(),
            summary: if sections.is_empty() { summary(note, &mask) } else { card.description.clone() },
            time: time.map(|time| public!("{}", PublicText::from_outside(time.strftime("%H:%M")))),
            news: seen.news,
            labels: labels.into_iter().filter_map(|(applies, label)| applies.then_some(label)).collect(),
            sections,
        })
    }
}

/// Returns the description, or else the first paragraph of prose.
fn summary(note: &Note, mask: &Mask) -> PublicText {
    const MAX_BYTES: usize = 4_000;
    if !note.card.description.is_empty() {
        return note.card.description.map(|text| shorten(text, 200));
    }
    mask.public(note.span_of(note.body().before(MAX_BYTES))).map(|text| {
        let lines: Vec<&str> =
            text.lines().map(|line| if line.starts_with('#') { "" } else { line.trim() }).collect();
        let paragraphs = lines.split(|line| line.is_empty()).map(|lines| lines.join(" ").replace('*', ""));
        let is_prose = |text: &String| {
            text.split(' ').count() > 5 && !text.starts_with(['|', '<']) && !text.starts_with("```")
        };
        let first = paragraphs.into_iter().find(is_prose).unwrap_or_default();
        shorten(&one_line(after_bullet(&first).unwrap_or(&first)), 200)
    })
}

/// Returns the start of the text under a heading.
fn section(note: &Note, mask: &Mask, title: &str) -> Option<PublicText> {
    let mut headings = note.markdown.headings.iter();
    let own = headings.find(|it| note.slice(it.title).eq_ignore_ascii_case(title) && !mask.hides(it.span))?;
    let end = headings.find(|it| it.level <= own.level).map_or(note.text.len(), |next| next.span.start());
    let text = mask.shown(Span::new(own.span.end(), end)).map(|text| shorten(text.trim(), 600));
    (!text.is_empty()).then_some(text)
}
