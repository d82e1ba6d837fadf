//! One line of the activity log, which records as JSON what the hook did in a session, and what the agent did next.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub time: Timestamp,
    pub step: Step,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    /// The agent called the hook for the first time. `agent` is its host's name, and `session` is the session's id.
    Started { agent: String, session: String },
    /// The hook quoted a passage.
    Recalled(Place),
    /// A trigger stopped a command or an edit.
    Stopped(Place),
    /// The agent read a file from which a passage had been recalled.
    Opened(PathBuf),
    /// The agent again tried a command or an edit that matches a trigger which had stopped it before.
    Retried(Place),
}

/// Where a passage or a trigger stood at the time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: PathBuf,
    /// Counted from 1.
    pub line: usize,
}
