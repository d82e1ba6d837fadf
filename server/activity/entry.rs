//! One line of the activity log. `mod.rs` has a sample.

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
    /// The agent's first call, with its host's name and the session's id.
    Started { agent: String, session: String },
    /// The hook quoted a passage.
    Recalled(Place),
    /// A trigger stopped a command or an edit.
    Stopped(Place),
    /// The agent read a file from which a passage had been recalled.
    Opened(PathBuf),
    /// The agent fired a trigger that had stopped it.
    Retried(Place),
}

/// Where a passage or a trigger stood at the time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: PathBuf,
    /// Counted from 1.
    pub line: usize,
}
