//! Works out which session made a change, when several sessions share one memory, so that a loss is reported to its
//! author. The history records a change at the next event of any session, which may be a bystander's.
//!
//! Each run of the hook is a new process, so what the sessions know is kept in `SessionMarks`, which are small files.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::session_marks::{SessionMarks, hashed};
use crate::history::{History, Observed};
use crate::host::Event;
use crate::workspace::Layout;

/// A session's notice to the other sessions that it is about to write a file. It lasts until the event after the write.
#[derive(Deserialize, Serialize)]
struct Announcement {
    /// A hash of the session's id.
    session: String,
    /// The size that the file will have. The user may yet refuse the write, so a change that leaves the file with
    /// another size is not taken for this write.
    bytes: usize,
}

/// The session that sent the event.
pub struct Session<'a> {
    layout: &'a Layout,
    event: &'a Event,
    /// What only this agent or subagent needs to remember.
    own_marks: SessionMarks,
}

impl<'a> Session<'a> {
    pub fn new(layout: &'a Layout, event: &'a Event) -> Self {
        Self { layout, event, own_marks: SessionMarks::in_context(&layout.environment, event) }
    }

    /// Returns the id of the history's newest change at the time of the session's last event.
    pub fn last_seen_change(&self) -> Option<i64> {
        self.own_marks.get("last seen change")
    }

    pub fn set_last_seen_change(&self, change: i64) {
        if self.last_seen_change() != Some(change) {
            self.own_marks.set("last seen change", &change);
        }
    }

    /// Notes that the session is about to write a file, which will then have `bytes`. `last_change_id` is the id of the
    /// history's newest change. It does nothing for an event with no session id.
    pub fn announce(&self, path: &Path, bytes: usize, last_change_id: i64) {
        if !self.event.session.is_empty() {
            self.own_marks.set(("write", path), &last_change_id);
            self.announcements(path).set("write", &Announcement { session: self.id(), bytes });
        }
    }

    /// Ends the announcement of a write, and returns the `last_change_id` that `announce` was given. Another session's
    /// hook may have recorded the write first, and the caller finds it among the history's changes after that id.
    pub fn finish_write(&self, path: &Path) -> Option<i64> {
        let announcements = self.announcements(path);
        if announcements.get::<Announcement>("write").is_some_and(|write| write.session == self.id()) {
            announcements.forget();
        }
        let last_change_id = self.own_marks.get(("write", path));
        self.own_marks.unmark(("write", path));
        last_change_id
    }

    /// Whether the change is a write that another session has announced. The hook reports it to that session instead.
    pub fn is_announced_by_other_session(&self, change: &Observed) -> bool {
        let Some(write) = self.announcements(&change.path).get::<Announcement>("write") else { return false };
        let bytes = self.layout.disk.text(&change.path).map_or(0, |text| text.len());
        write.session != self.id() && write.bytes == bytes
    }

    /// Returns the files and folders in the session's shell command. The project and the folders above it are left
    /// out, as they would cover every change.
    pub fn named_places(&self) -> Vec<PathBuf> {
        let Layout { disk, environment, .. } = self.layout;
        let project = self.layout.project_of(&self.event.cwd);
        // `places` takes each word for a path even if no file is there, as the command may have deleted the file.
        let mut named = self.event.reads().places(disk, environment);
        named.retain(|place| !project.starts_with(place));
        named
    }

    /// Claims the history's change with this id as the session's work. Returns `false` if it is claimed already.
    pub fn claim(&self, change: i64) -> bool {
        SessionMarks::shared(&self.layout.environment, ("change", change)).mark("claimed")
    }

    /// Returns where all sessions announce their writes to `path`.
    fn announcements(&self, path: &Path) -> SessionMarks {
        SessionMarks::shared(&self.layout.environment, ("write", History::stored_path(path)))
    }

    fn id(&self) -> String {
        hashed((&self.event.session, &self.event.subagent))
    }
}
