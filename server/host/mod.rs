//! The agents that read memory, which memls calls hosts. Each has a file with a `Host` that describes what it
//! loads, its limits and its hooks. Other code goes through `HOSTS`, so that adding an agent needs no change
//! elsewhere.
//!
//! The hosts are `claude`, `cline`, `codex`, `copilot`, `cursor`, `gemini`, `hermes`, `kiro`, `letta`, `openclaw`,
//! `opencode` and `windsurf`. The other modules:
//!
//! - `environment`: the process's folders and variables.
//! - `start`: an agent that is starting, and the look-ups that `Host::loads` needs.
//! - `source`: a file that loads at start, and its limits.
//! - `imports`: how a host follows an `@path`.
//! - `purpose`: what a host reads a file for.
//! - `misnamed`: files that a host would read if their names were right.
//! - `in_use`: which hosts a project uses.
//! - `home_memory`: the memory folders in the home folder.
//! - `project_list`: a host's list of the projects that it has run in.
//! - `wiring`: which files `memls init` edits to connect a host.
//! - `payload`: the JSON that a hook is sent, and which host sent it.
//! - `event`: what that JSON says, in one form for every host.
//! - `tool_call`: what the event's tool does.
//! - `outcome`: whether a command has failed, and with what output.
//! - `prompt`: the user's own words in a prompt.
//! - `read`: the files that a tool or a command has read, moved or deleted.
//! - `shown_lines`: how much of a file such a read shows.
//! - `write`: the write that a tool is about to make.
//! - `patch`: the writes in a patch.
//! - `shell_writes`: the writes that a shell command is about to make.
//! - `shell_changes`: the files that it moves, deletes or edits in place.
//! - `serena`: the writing tools of Serena, an MCP server.

pub mod claude;
mod cline;
pub mod codex;
pub mod copilot;
mod cursor;
mod environment;
mod event;
pub mod gemini;
mod hermes;
pub mod home_memory;
mod imports;
mod in_use;
mod kiro;
mod letta;
pub mod misnamed;
mod openclaw;
mod opencode;
mod outcome;
mod patch;
mod payload;
mod project_list;
mod prompt;
mod purpose;
mod read;
pub mod serena;
mod shell_changes;
mod shell_writes;
mod shown_lines;
mod source;
mod start;
mod tool_call;
mod windsurf;
mod wiring;
mod write;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::disk::Disk;
use crate::syntax::paths::file_name;
pub use environment::Environment;
pub use event::{ContextLoss, Event, Moment};
pub use imports::Imports;
pub use in_use::hosts_in_use;
use payload::Payload;
pub use payload::PayloadError;
pub use prompt::without_host_text;
pub use purpose::{Purpose, instruction_paths, is_memory_or_rule_name};
pub use read::{Departure, Reads};
pub use shell_changes::{ChangeKind, ShellChange, changes_of};
pub use shell_writes::writes_of;
pub use source::{INSTRUCTIONS_REASON, Limit, Overflow, Part, Source};
pub use start::{INDEX_REASON, PathFilter, SKILL_REASON, Start, loose_value};
pub use tool_call::{Task, read_paths};
pub use wiring::{COMMON_INSTRUCTIONS, HookForm, McpForm, McpSettings, Timeout, Wiring};
pub use write::FileWrite;

/// Every host. If a hook's payload could be from several hosts, it is taken to be from the first in this list.
pub static HOSTS: &[&Host] = &[
    &claude::HOST,
    &codex::HOST,
    &gemini::HOST,
    &cursor::HOST,
    &copilot::HOST,
    &opencode::HOST,
    &windsurf::HOST,
    &kiro::HOST,
    &cline::HOST,
    &openclaw::HOST,
    &hermes::HOST,
    &letta::HOST,
];

/// Turns a tool's input into the writes that it makes. Returns `None` if the input is not as documented.
type ToolReader = fn(&Value) -> Option<Vec<FileWrite>>;

/// How a hook's reply shows a text to the user.
#[derive(Clone, Copy, Debug)]
pub enum UserMessage {
    /// The reply has the key `systemMessage`.
    SystemMessage,
    /// A line `{"type": "progress", "message": …}` comes before the reply.
    ProgressLine,
    Unsupported,
}

/// The description of one agent, which "it" means in the comments below.
#[derive(Debug)]
pub struct Host {
    /// What `--agent` calls it.
    pub name: &'static str,
    /// Its name in messages, such as `Claude Code`.
    pub title: &'static str,
    /// The host's folder, in the home folder and in a project.
    pub folder: &'static str,
    /// The environment variable that names another place for its folder in the home folder, such as `CODEX_HOME`.
    pub folder_variable: Option<&'static str>,
    /// The environment variable that stands in for the whole home folder, such as `GEMINI_CLI_HOME`.
    pub home_variable: Option<&'static str>,
    /// Other environment variables that change what it loads.
    pub variables: &'static [&'static str],
    /// The environment variable in which it gives a session's id to the commands that it runs.
    pub session_variable: Option<&'static str>,
    /// The files and folders that show it to be in use in a project.
    pub signs: &'static [&'static str],
    /// Whether a folder shows it to be in use in a way that no single name in `signs` can.
    pub has_unnamed_sign: fn(&Disk, &Path) -> bool,
    /// Returns the files that it loads at start, in order. They need not exist.
    pub loads: fn(&Start) -> Vec<Source>,
    /// The files that it may read besides `instruction_files`, as patterns that start at a dot-folder or a dot-file.
    /// `**` stands for any text, as in `.cursor/rules/**.mdc`.
    pub files: &'static [(&'static str, Purpose)],
    /// Returns the purpose of a file of the host's that no pattern in `files` can describe, such as `HERMES.md`.
    pub recognises: fn(&Disk, &Path) -> Option<Purpose>,
    /// Returns the instruction files that a project's settings add to the usual ones.
    pub configured_files: fn(&Start) -> Vec<PathBuf>,
    /// Every limit that `loads` uses.
    pub limits: &'static [Limit],
    /// The limit on one of its rule files that does not load at start, but only when it is needed.
    pub limit_on_demand: Option<Limit>,
    /// The folders, within its own in the home folder, that hold memory which belongs to no project, such as Claude
    /// Code's `agent-memory`. They are read with the user's own files, under `--home`.
    pub memory_of_no_project: &'static [&'static str],
    /// The files that it loads in each folder, from the project's top down.
    pub instruction_files: &'static [&'static str],
    /// The files and folders that are one person's own, and not the team's.
    pub personal_files: &'static [&'static str],
    /// How it follows an import, such as `@docs/style.md` in an instruction file. `None` if an `@` is only text.
    pub imports: Option<&'static Imports>,
    /// It skips an instruction file or an import that is larger than this.
    pub max_instruction_bytes: usize,
    /// Returns where it keeps its memory of the project that a folder is in.
    pub project_memory: fn(&Environment, &Disk, &Path) -> Option<PathBuf>,
    /// The folder, within its own in the home folder, of the memory that goes with every project. Unlike
    /// `memory_of_no_project`, it is read as a part of each project's home memory.
    pub memory_of_every_project: Option<&'static str>,
    /// Its hook events, by name.
    pub events: &'static [(&'static str, Moment)],
    /// Its tools that write files, by name.
    pub tools: &'static [(&'static str, ToolReader)],
    /// Its tools that run commands, by name.
    pub shell_tools: &'static [&'static str],
    /// Its tools that read files, by name.
    pub read_tools: &'static [&'static str],
    /// Its tools that give a subagent a task, by name.
    pub subagent_tools: &'static [&'static str],
    /// The tags of the blocks that it puts before the user's own words in a prompt.
    pub prompt_tags: &'static [&'static str],
    /// The tags that mark a prompt as another agent's message.
    pub message_tags: &'static [&'static str],
    /// Set for a host that may send its compaction event without compacting. The event then counts only if the
    /// payload's `trigger` field has this value, such as Gemini CLI's `manual`.
    pub compaction_trigger: Option<&'static str>,
    /// Whether a hook can put a question to the user.
    pub can_ask: bool,
    /// How many tokens its models' context usually holds, for when neither an event nor the transcript says.
    pub usual_context_tokens: u64,
    /// Builds the reply that stops a write, from the decision (`deny` or `ask`) and its reason.
    pub stop_write: fn(&str, &str) -> Value,
    /// Builds the reply that the model reads, from the event's name and the text.
    pub add_context: fn(&str, &str) -> Value,
    /// Builds the reply that keeps the agent from ending its turn, from the reason.
    pub keep_going: fn(&str) -> Value,
    pub user_message: UserMessage,
    /// Whether other hosts run the hooks in its settings too, so that `--agent` with its name does not tell who sent
    /// a payload.
    others_run_its_hooks: bool,
    /// Whether a payload has the keys that mark it as this host's.
    is_sender: fn(&Payload) -> bool,
    /// Set for a host that runs Claude Code's hooks besides its own, and so may send memls one event twice. It names a
    /// payload field, such as `timestamp`, whose value tells that repeat from a new event that looks the same.
    pub event_stamp: Option<&'static str>,
    /// How `memls init` connects it. `None` if memls has no hook for it.
    pub wiring: Option<Wiring>,
}

impl Host {
    /// The defaults that a description starts from.
    const BASE: Self = Self {
        name: "",
        title: "",
        folder: "",
        folder_variable: None,
        home_variable: None,
        variables: &[],
        session_variable: None,
        signs: &[],
        has_unnamed_sign: |_, _| false,
        loads: |_| Vec::new(),
        files: &[],
        recognises: |_, _| None,
        configured_files: |_| Vec::new(),
        limits: &[],
        limit_on_demand: None,
        memory_of_no_project: &[],
        instruction_files: &[],
        personal_files: &[],
        imports: None,
        max_instruction_bytes: usize::MAX,
        project_memory: |_, _, _| None,
        memory_of_every_project: None,
        events: &[],
        tools: &[],
        shell_tools: &[],
        read_tools: &[],
        subagent_tools: &[],
        prompt_tags: &[],
        message_tags: &[],
        compaction_trigger: None,
        can_ask: false,
        usual_context_tokens: 200_000,
        stop_write: claude::stop_write,
        add_context: claude::add_context,
        keep_going: |reason| serde_json::json!({"decision": "block", "reason": reason}),
        user_message: UserMessage::SystemMessage,
        others_run_its_hooks: false,
        is_sender: |_| false,
        event_stamp: None,
        wiring: None,
    };

    /// Returns its event of that name. Letter case is ignored, as Cursor may send `preToolUse` in Claude Code's
    /// spelling.
    fn event(&self, name: &str) -> Option<(&'static str, Moment)> {
        self.events.iter().copied().find(|(own, _)| own.eq_ignore_ascii_case(name))
    }

    /// Returns the function that reads the input of its writing tool of that name.
    pub fn writing_tool(&self, name: &str) -> Option<ToolReader> {
        self.tools.iter().find(|(own, _)| *own == name).map(|(_, read)| *read)
    }
}

pub fn by_name(name: &str) -> Option<&'static Host> {
    HOSTS.iter().copied().find(|host| host.name.eq_ignore_ascii_case(name))
}

/// Returns the limits of all hosts.
pub fn limits() -> impl Iterator<Item = &'static Limit> {
    HOSTS.iter().flat_map(|host| host.limits)
}

/// Returns the host that loads an instruction file of this name.
pub fn by_instruction_file(name: &str) -> Option<&'static Host> {
    HOSTS.iter().copied().find(|host| host.instruction_files.iter().any(|path| file_name(path) == name))
}

pub fn is_instruction_name(name: &str) -> bool {
    by_instruction_file(name).is_some()
}

/// Whether the file is, or lies in, something that a host keeps for one person.
pub fn is_personal(path: &Path) -> bool {
    let mut names = HOSTS.iter().flat_map(|host| host.personal_files);
    names.any(|name| path.iter().any(|part| part == *name))
}
