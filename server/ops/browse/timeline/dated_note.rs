//! What the timeline keeps of one note between requests, and how the note gets its date.

use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::SystemTime;

use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::index_text::own_lines;
use crate::disk::Disk;
use crate::note::Note;
use crate::search::{GitTimeouts, WrittenDate, written_date};
use crate::vcs;

#[derive(Clone)]
pub struct DatedNote {
    /// A note that is read again is a new allocation, so comparing pointers tells whether it may have changed.
    note: Weak<Note>,
    pub day: Option<Date>,
    pub saved_at: SystemTime,
    /// `new` if the note has appeared since the viewer started, or `changed` if it has been saved again since then.
    pub change_badge: Option<&'static str>,
    /// False for an index that has nothing but entries.
    pub is_listed: bool,
    /// If the note is an index, its text when the timeline first saw it.
    pub first_index_text: Option<Arc<String>>,
}

impl DatedNote {
    /// Returns a record with no day yet. `last_seen` is the same note's earlier record. A note counts as changed if its
    /// time of saving differs from that record's, and a new note that changes stays new.
    pub fn new(note: &Arc<Note>, saved_at: SystemTime, last_seen: Option<&Self>) -> Self {
        let change_badge = last_seen.and_then(|last_seen| {
            if last_seen.saved_at == saved_at {
                last_seen.change_badge
            } else {
                last_seen.change_badge.or(Some("changed"))
            }
        });
        let is_index = note.card.kind.is_list();
        let earlier_text = last_seen.and_then(|last_seen| last_seen.first_index_text.clone());
        Self {
            note: Arc::downgrade(note),
            day: None,
            saved_at,
            change_badge,
            is_listed: !is_index || !own_lines(note).is_empty(),
            first_index_text: earlier_text.or_else(|| Some(note.text.clone())).filter(|_| is_index),
        }
    }

    pub fn is_of(&self, note: &Arc<Note>) -> bool {
        self.note.as_ptr() == Arc::as_ptr(note)
    }

    /// Returns the time of saving in the local time zone.
    pub fn saved_time(&self) -> Option<ZonedDateTime> {
        ZonedDateTime::try_from(self.saved_at).ok()
    }

    /// Whether the day may be no commit's, so that git must be asked again once HEAD has moved. A branch switch or a
    /// pull writes the files before it moves HEAD, and until then their wording looks new.
    pub fn may_be_uncommitted(&self) -> bool {
        self.day.is_none() || self.day == self.saved_time().map(|time| time.date())
    }
}

/// Gives each note the date that it states itself, or else the day on which its wording last changed. A note stays
/// undated if its own date is ambiguous, as `01/02/2024` is, or if git takes too long.
pub fn add_dates(disk: &Disk, root: &Path, notes: &mut [(&Note, DatedNote)]) {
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
    let days = vcs::days_changed(disk, root, &paths, GitTimeouts::SERVER.dates).unwrap_or_default();
    for (path, dated) in undated {
        dated.day = days.get(path).copied();
    }
}
