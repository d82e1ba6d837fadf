//! A session as every host's reader gives it. All of its text has been masked.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use crate::host::Host;
use crate::note::{PublicText, public_types};

#[derive(Debug)]
pub struct Session {
    /// The id that the host gave it, which its hook events carry too.
    pub id: PublicText,
    pub host: &'static Host,
    /// The folder in which the agent was started.
    pub folder: PathBuf,
    /// The last branch that the transcript names.
    pub branch: Option<PublicText>,
    pub turns: Vec<Turn>,
    /// What the session's subagents did, without their messages. It is empty if the session was only skimmed.
    pub subagent_turns: Vec<Turn>,
    /// The tasks on the agent's own list that were not done when the transcript ends.
    pub open_tasks: Vec<PublicText>,
    /// How full the context was when the host last counted its tokens. `None` if a compaction has happened since.
    pub context: Option<ContextUse>,
}

/// One thing that was said or done. While a transcript is being read, `Text` is a position in the
/// `Recorder`'s list of texts. In a finished `Session` it is always `PublicText`.
#[derive(Debug)]
pub struct Turn<Text = PublicText> {
    pub time: Option<Timestamp>,
    pub event: Event<Text>,
}

#[derive(Debug)]
pub enum Event<Text = PublicText> {
    Message {
        speaker: Speaker,
        text: Text,
    },
    /// A shell script, and the folder in which it started. What it printed is not kept.
    Command {
        script: Text,
        folder: PathBuf,
        outcome: Outcome,
    },
    /// The agent read the file with a tool that is made for that. A call that failed gives no turn.
    Read(PathBuf),
    /// The agent wrote, edited or deleted the file with a tool that is made for that. A call that failed gives no turn.
    Changed(PathBuf),
    /// A commit's short hash and subject, as `git commit` printed them.
    Commit(Text),
    /// The host replaced the conversation so far with a summary.
    Compaction,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    User,
    Agent,
    /// A plan that the agent wrote for the user to approve. A session may start from one, in place of a request.
    Plan,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The transcript has no result: the call is still running, or was left in the background.
    Unknown,
    Succeeded,
    Failed,
    /// The user or a hook refused the call, or it was cancelled.
    NotRun,
}

/// How full the model's context was at its last request.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ContextUse {
    pub tokens: u64,
    /// The most tokens that the context can hold. Claude Code and Gemini CLI do not record it.
    pub limit: Option<u64>,
}

public_types!(Speaker, ContextUse, Timestamp);

/// A turn in which something was said.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub time: Option<Timestamp>,
    pub speaker: Speaker,
    pub text: &'a PublicText,
}

impl Speaker {
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Agent => "agent",
            Self::Plan => "plan",
        }
    }
}

impl Turn {
    pub fn message(&self) -> Option<Message<'_>> {
        match &self.event {
            Event::Message { speaker, text } => Some(Message { time: self.time, speaker: *speaker, text }),
            _ => None,
        }
    }
}

impl Session {
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = Message<'_>> {
        self.turns.iter().filter_map(Turn::message)
    }

    /// Returns what the session was asked to do: the user's first message, or the plan that it started from.
    pub fn request(&self) -> Option<Message<'_>> {
        self.messages().find(|message| message.speaker != Speaker::Agent)
    }

    /// Puts the turns of an `earlier` transcript of the same session first. Gemini CLI starts a new file and keeps the
    /// id when the conversation is cleared or compacted.
    pub fn preceded_by(self, mut earlier: Self) -> Self {
        earlier.turns.extend(self.turns);
        Self { turns: earlier.turns, ..self }
    }

    /// Whether the last thing that happened is the start of a command with `text` in it.
    pub fn is_running(&self, text: &str) -> bool {
        let last = self.turns.last().map(|turn| &turn.event);
        matches!(last, Some(Event::Command { script, outcome: Outcome::Unknown, .. }) if script.contains(text))
    }
}
