//! Adds to one session's activity log. A failure to write is ignored, as the log must never get in an agent's way.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::entry::{Entry, Place, Step};
use super::files;
use crate::host::Event;
use crate::workspace::Layout;

pub struct ActivityLog {
    /// `None` if there is no state folder, or the event names no session, as when a person tries the hook by hand.
    file: Option<PathBuf>,
}

impl ActivityLog {
    /// Returns the log of the event's session.
    pub fn of(layout: &Layout, event: &Event) -> Self {
        let folder = files::project_folder(layout, &event.cwd).filter(|_| !event.session.is_empty());
        Self { file: folder.map(|folder| files::session_file(&folder, event.host.name, &event.session)) }
    }

    /// Records that the agent has called the hook. It creates the session's file if `touch` finds none, so it must
    /// be called before the other `record_` methods, which only append.
    pub fn record_call(&self, event: &Event) {
        if let Some(file) = &self.file
            && files::touch(file).is_err()
        {
            let step = Step::Started { agent: event.host.name.to_owned(), session: event.session.clone() };
            _ = files::create(file, &Entry { time: Timestamp::now(), step });
        }
    }

    pub fn record_recall(&self, passage: Place) {
        self.append(Step::Recalled(passage));
    }

    pub fn record_stop(&self, trigger: Place) {
        self.append(Step::Stopped(trigger));
    }

    /// Records that the agent has read `file`, but only the first read after a passage of the file was recalled.
    pub fn record_read(&self, file: &Path) {
        let is_about_file = |step: &Step| match step {
            Step::Recalled(passage) => passage.file == file,
            Step::Opened(opened) => opened == file,
            _ => false,
        };
        if matches!(self.last_step(is_about_file), Some(Step::Recalled(_))) {
            self.append(Step::Opened(file.to_owned()));
        }
    }

    /// Is called when a tool call fires the trigger. It records a retry if the trigger has stopped a call, and no retry
    /// has been recorded since.
    pub fn record_attempt(&self, trigger: Place) {
        let is_about_trigger =
            |step: &Step| matches!(step, Step::Stopped(place) | Step::Retried(place) if *place == trigger);
        if matches!(self.last_step(is_about_trigger), Some(Step::Stopped(_))) {
            self.append(Step::Retried(trigger));
        }
    }

    fn last_step(&self, is_wanted: impl FnMut(&Step) -> bool) -> Option<Step> {
        files::read(self.file.as_ref()?).into_iter().map(|entry| entry.step).rfind(is_wanted)
    }

    fn append(&self, step: Step) {
        if let Some(file) = &self.file {
            _ = files::append(file, &Entry { time: Timestamp::now(), step });
        }
    }
}
