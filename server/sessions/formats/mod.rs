//! One `Format` for each host whose transcripts are read: `claude`, `codex`, `gemini` and `copilot`. `json` has what
//! their readers share.
//!
//! No host promises its format, so a reader takes the fields that it knows and skips all else. It parses a line into a
//! struct of only those fields, which passes over the rest without building it.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod json;

use std::path::{Path, PathBuf};

use super::recorder::Recorder;
use crate::disk::Disk;
use crate::host::{Environment, Host};

pub(super) static FORMATS: [&Format; 4] =
    [&claude::FORMAT, &codex::FORMAT, &gemini::FORMAT, &copilot::FORMAT];

pub(super) struct Format {
    pub host: &'static Host,
    /// Returns the transcripts that may be the project's. The caller then keeps each one whose agent was started in
    /// the project, as `Found::folder` or the transcript's header shows.
    pub find: fn(&Places) -> Vec<Found>,
    pub new_reader: fn() -> Box<dyn Reader>,
    /// Whether a line can take back or change earlier lines. If so, a transcript is always read from its start, and
    /// never from where the last reading stopped.
    pub is_replayed: bool,
    pub subagents: Option<SubagentFormat>,
}

/// How to read the files in which a host keeps the work of a session's subagents.
pub(super) struct SubagentFormat {
    /// Returns those files, given the session's own transcript.
    pub find: fn(&Disk, &Path) -> Vec<PathBuf>,
    pub read_line: fn(&str, &mut Recorder),
}

/// Where to look for transcripts.
pub(super) struct Places<'a> {
    pub environment: &'a Environment,
    pub disk: &'a Disk,
    /// The host's own folder, such as `~/.claude`.
    pub host_folder: PathBuf,
    /// The tops of the project's checkouts.
    pub roots: &'a [PathBuf],
}

pub(super) struct Found {
    pub path: PathBuf,
    /// The folder in which the agent was started, if the transcript does not say so itself.
    pub folder: Option<PathBuf>,
}

impl Found {
    fn at(path: PathBuf) -> Self {
        Self { path, folder: None }
    }
}

/// What a reader made of a line. A transcript with `Unknown` lines and no `Conversation` line is reported to the user
/// as unreadable.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineKind {
    /// A message or a tool's call or result, even if it gave no turn.
    Conversation,
    /// A line that a healthy transcript may have before anything is said.
    Bookkeeping,
    Unknown,
}

pub(super) trait Reader {
    fn read_line(&mut self, line: &str, recorder: &mut Recorder) -> LineKind;

    /// Is called after the last line, so that a reader which holds messages back can record them.
    fn finish(&mut self, _recorder: &mut Recorder) {}
}
