//! What has happened in an agent's session, in one form for every host. It is read from a hook's payload.
//!
//! `payload.rs` tells which host sent it, `tool_call.rs` reads the tool's input, and `prompt.rs` the user's words.

use std::path::PathBuf;

use super::payload::{Payload, PayloadError};
use super::tool_call::{Task, ToolCall, ToolRead};
use super::{Environment, FileWrite, Host, Reads, outcome, prompt, shell_writes};
use crate::disk::resolve_given;
use crate::syntax::shell::SimpleCommand;

/// The point in an agent's work at which a hook is called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// A tool is about to write a file, or any shell command is about to run.
    BeforeWrite,
    /// A tool has written the files in `Event::writes`.
    AfterWrite,
    /// A command has run, which may have written any file.
    AfterShell,
    /// A tool has read files.
    AfterRead,
    /// The user has sent a prompt, which the model has yet to see.
    Prompt,
    /// The host is about to sum up the context, and starts no new session for that.
    Compaction,
    SessionStart,
    /// The agent is about to give a subagent the task in `Event::task`.
    Delegation,
    SubagentStart,
    /// The agent is about to end its turn.
    Stop,
}

impl Moment {
    /// Whether a reply at this moment can add text to what the model reads.
    pub fn takes_context(self) -> bool {
        match self {
            Self::SessionStart
            | Self::SubagentStart
            | Self::Prompt
            | Self::AfterWrite
            | Self::AfterShell
            | Self::AfterRead => true,
            Self::BeforeWrite | Self::Delegation | Self::Compaction | Self::Stop => false,
        }
    }
}

/// How an agent comes to lose what it was told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ContextLoss {
    /// The user starts afresh.
    Cleared,
    /// The host replaces the context with a summary, and the work goes on.
    Compacted,
}

#[derive(Debug)]
pub struct Event {
    /// The host's name for the event, such as `PreToolUse`.
    pub name: &'static str,
    pub moment: Moment,
    pub host: &'static Host,
    /// The folder that the agent is in, from which its tool's paths start. It follows the agent's `cd`.
    pub working_folder: PathBuf,
    /// The folder from which the hook finds the project and names files. It is `working_folder`, unless
    /// `hook/session_folder.rs` finds that the agent has left its project.
    pub cwd: PathBuf,
    /// The session's id. It is empty if the payload has none.
    pub session: String,
    /// The id of the subagent, which has a context of its own. It is empty for the main agent.
    pub subagent: String,
    /// The name of the subagent's definition, such as `reviewer`. It is empty if the host does not tell.
    pub subagent_name: String,
    /// Some hosts run Claude Code's hooks besides their own, and so may send memls one event twice. Both copies have
    /// the same fingerprint, and no other event has it. `None` for the other hosts.
    pub fingerprint: Option<u64>,
    /// `None` if the agent still has what it was told.
    pub context_loss: Option<ContextLoss>,
    /// Whether the agent is stopping again after a hook told it to go on, or its turn was broken off.
    pub is_retry: bool,
    /// The files that the tool writes, with absolute paths. Before a shell command, these are the writes that the
    /// command spells out.
    pub writes: Vec<FileWrite>,
    /// What a shell tool is about to run, or has run.
    pub commands: Vec<SimpleCommand>,
    /// The start and the end of the output of `commands`, if the host says that they failed. It may hold secrets.
    pub failure_output: Option<String>,
    pub task: Option<Task>,
    tool_read: ToolRead,
    /// The user's own words, or the text of a subagent's task. The middle of a long one is left out.
    pub prompt: String,
    /// The session's transcript, if the host names one.
    pub transcript: Option<PathBuf>,
    /// The most tokens that the model's context can hold, if the host says.
    pub context_window_tokens: Option<u64>,
}

impl Event {
    /// Reads a payload. `agent` is the host that `memls hook --agent` names, if any.
    pub fn read(
        json: &str,
        agent: Option<&'static Host>,
        environment: &Environment,
    ) -> Result<Self, PayloadError> {
        let payload = Payload::parse(json)?;
        let host = payload.sender(agent).ok_or(PayloadError::UnknownEvent)?;
        let (name, moment) = host.event(payload.event_name()).ok_or(PayloadError::UnknownEvent)?;
        let working_folder = resolve_given(&environment.cwd, payload.working_folder());
        let tool_call = ToolCall::of(&payload, host, environment, &working_folder)?;
        // `event_stamp` is the payload's key that tells two like events apart. A fingerprint is of no use without it.
        let is_stamped = host.event_stamp.is_some_and(|key| payload.has(key));
        let mut event = Self {
            name,
            moment,
            host,
            cwd: working_folder.clone(),
            working_folder,
            session: payload.session().to_owned(),
            subagent: payload.text("agent_id").to_owned(),
            subagent_name: payload.text("agent_type").to_owned(),
            fingerprint: if is_stamped { Some(payload.fingerprint()) } else { None },
            context_loss: context_loss(&payload, host, moment),
            is_retry: payload.is_retry(),
            writes: Vec::new(),
            commands: Vec::new(),
            failure_output: outcome::failure_output(&payload),
            task: None,
            tool_read: ToolRead::default(),
            prompt: prompt::own_words(payload.text("prompt"), host),
            transcript: Some(PathBuf::from(payload.text("transcript_path"))).filter(|it| it.is_absolute()),
            context_window_tokens: payload.value("context_window")["context_window_size"].as_u64(),
        };
        event.add_tool_call(tool_call, environment);
        Ok(event)
    }

    /// Fills in what the tool does. Hosts send one event after any tool, so the tool also decides the moment.
    fn add_tool_call(&mut self, tool_call: ToolCall, environment: &Environment) {
        let is_before = self.moment == Moment::BeforeWrite;
        match tool_call {
            ToolCall::Write(writes) => self.writes = writes,
            ToolCall::Shell(commands) => {
                if is_before {
                    self.writes = shell_writes::writes_of(&commands, environment, &self.working_folder);
                } else {
                    self.moment = Moment::AfterShell;
                }
                self.commands = commands;
            }
            ToolCall::Read(read) if !is_before => {
                self.moment = Moment::AfterRead;
                self.tool_read = read;
            }
            ToolCall::Delegate(task) if is_before => {
                self.moment = Moment::Delegation;
                let text = task.input.get("prompt").and_then(|text| text.as_str());
                self.prompt = prompt::own_words(text.unwrap_or_default(), self.host);
                self.task = Some(task);
            }
            ToolCall::Read(_) | ToolCall::Delegate(_) | ToolCall::Other => {}
        }
    }

    /// Whether `prompt` is so long that its middle may have been left out.
    pub fn is_prompt_cut(&self) -> bool {
        // A cut never splits a character, so each kept end may be up to one character shorter than the limit.
        self.prompt.len() > 2 * (prompt::KEPT_AT_EACH_END - char::MAX.len_utf8())
    }

    /// Returns what a shell command or a reading tool has just been asked to read.
    pub fn reads(&self) -> Reads {
        match self.moment {
            Moment::AfterShell => Reads::of_commands(&self.commands, &self.working_folder),
            _ => Reads::of_tool(&self.tool_read, &self.working_folder),
        }
    }
}

fn context_loss(payload: &Payload, host: &Host, moment: Moment) -> Option<ContextLoss> {
    // A host may send its event for a compaction without compacting. A real compaction then has the host's
    // `compaction_trigger` as the payload's `trigger`.
    let is_real_compaction = host.compaction_trigger.is_none_or(|trigger| trigger == payload.text("trigger"));
    // `source` says why a session starts.
    match (moment, payload.text("source")) {
        (Moment::SessionStart, "clear") => Some(ContextLoss::Cleared),
        (Moment::SessionStart, "compact") => Some(ContextLoss::Compacted),
        (Moment::Compaction, _) if is_real_compaction => Some(ContextLoss::Compacted),
        _ => None,
    }
}
