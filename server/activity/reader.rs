//! Reads a project's activity logs, and joins what the hook did to what the agent did next.

use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::entry::{Entry, Place, Step};
use super::files::{self, Child};
use crate::disk::Stamp;
use crate::host::{self, Host};
use crate::note::{PublicText, public_types};
use crate::workspace::Layout;

pub struct SessionActivity {
    pub host: &'static Host,
    /// The host's id for the session, which its transcript has too.
    pub id: PublicText,
    /// When the host last called the hook in this session.
    pub last_call: Timestamp,
    /// The earliest comes first.
    pub actions: Vec<Action>,
}

/// One thing that the hook did.
pub struct Action {
    pub time: Timestamp,
    pub kind: ActionKind,
    /// The file and line of the recalled passage, or of the trigger that stopped the tool.
    pub place: Place,
    /// Whether the agent then opened the recalled note, or tried the stopped tool again.
    pub is_followed_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ActionKind {
    Recalled,
    Stopped,
}

public_types!(ActionKind);

/// Returns the sessions of the project that `folder` is in, with the most recently active session first.
pub fn sessions_of(layout: &Layout, folder: &Path) -> Vec<SessionActivity> {
    let logs = files::project_folder(layout, folder).map(|folder| files::newest_first(&folder));
    logs.iter().flatten().filter_map(read_session).collect()
}

/// Returns the stamp of each log that `sessions_of` would read.
pub fn stamps_of(layout: &Layout, folder: &Path) -> Vec<Stamp> {
    let logs = files::project_folder(layout, folder).map(|folder| files::newest_first(&folder));
    logs.iter().flatten().map(|log| layout.disk.stamp(&log.path)).collect()
}

fn read_session(log: &Child) -> Option<SessionActivity> {
    let entries = files::read(&log.path);
    let mut activity = entries.iter().find_map(|entry| match &entry.step {
        Step::Started { agent, session } => Some(SessionActivity {
            host: host::by_name(agent)?,
            id: PublicText::from_outside(session),
            last_call: log.modified.try_into().ok()?,
            actions: Vec::new(),
        }),
        _ => None,
    })?;
    entries.into_iter().for_each(|entry| activity.add(entry));
    Some(activity)
}

impl SessionActivity {
    fn add(&mut self, Entry { time, step }: Entry) {
        let action = |kind, place| Action { time, kind, place, is_followed_up: false };
        match step {
            Step::Started { .. } => {}
            Step::Recalled(place) => self.actions.push(action(ActionKind::Recalled, place)),
            Step::Stopped(place) => self.actions.push(action(ActionKind::Stopped, place)),
            Step::Opened(file) => self.follow_up(ActionKind::Recalled, |place| place.file == file),
            Step::Retried(trigger) => self.follow_up(ActionKind::Stopped, |place| *place == trigger),
        }
    }

    /// Marks as followed up each earlier action of this `kind` whose place passes `is_at`.
    fn follow_up(&mut self, kind: ActionKind, is_at: impl Fn(&Place) -> bool) {
        for action in self.actions.iter_mut().filter(|action| action.kind == kind && is_at(&action.place)) {
            action.is_followed_up = true;
        }
    }
}
