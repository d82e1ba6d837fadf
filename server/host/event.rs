//! A hook's payload, in one form for every host.
//!
//! A payload is the JSON that a host writes to the hook's standard input. Claude Code's looks like this:
//!
//! ```json
//! {"hook_event_name": "PreToolUse", "session_id": "1f", "cwd": "/shop",
//! "tool_name": "Write", "tool_input": {"file_path": "a.md", "content": "…"}}
//! ```

use std::path::PathBuf;

use serde_json::Value;

use super::read::commands_of_shell_tool;
use super::{Environment, FileWrite, HOSTS, Host, Reads, prompt, shell_writes};
use crate::syntax::escape::without_lone_surrogates;
use crate::syntax::paths::normalize;

/// The point in an agent's work at which a hook is called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// A tool is about to write a file, or a command is about to run and may write one.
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
    /// The agent is about to end its turn.
    Stop,
}

#[derive(Debug)]
pub struct Event {
    /// The host's name for the event, such as `PreToolUse`.
    pub name: &'static str,
    pub moment: Moment,
    pub host: &'static Host,
    pub cwd: PathBuf,
    /// The session's id. It is empty if the payload has none.
    pub session: String,
    /// The id of the subagent, which has a context of its own. It is empty for the main agent.
    pub subagent: String,
    /// Whether the agent's context is cleared or compacted, so that it no longer has what it was told.
    pub loses_context: bool,
    /// Whether the agent is stopping again after a hook told it to go on, or its turn was broken off.
    pub is_retry: bool,
    /// The files that the tool writes, with absolute paths.
    pub writes: Vec<FileWrite>,
    /// The files that a shell command or a reading tool has just been asked to read.
    pub reads: Reads,
    /// The user's own words, cut short. It is empty for a slash command.
    pub prompt: String,
}

/// None of these quotes the payload, which may hold a secret.
#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error("the payload is not JSON")]
    NotJson,
    #[error("the payload has no hook_event_name that memls answers")]
    UnknownEvent,
    #[error("the tool's input is not as documented")]
    ToolInput,
}

impl Event {
    /// Works out which host sent the payload and at which moment, and reads the tool's input.
    pub fn read(payload: &str, environment: &Environment) -> Result<Self, PayloadError> {
        // A host written in JavaScript can cut a text within an emoji, and serde rejects the half that is left.
        let payload: Value = serde_json::from_str(payload)
            .or_else(|_| serde_json::from_str(&without_lone_surrogates(payload)))
            .map_err(|_| PayloadError::NotJson)?;
        let field = |key: &str| payload.get(key).and_then(Value::as_str).unwrap_or_default();
        let tool_of = |host: &Host| host.tools.iter().find(|(name, _)| *name == field("tool_name"));
        let events = HOSTS.iter().flat_map(|&host| host.events.iter().map(move |&event| (host, event)));
        // Cursor, which is known by a key in its payloads, also runs Claude Code's hooks, whose event names differ
        // from its own in letter case.
        let marked =
            HOSTS.iter().find(|host| host.payload_mark.is_some_and(|key| payload.get(key).is_some()));
        let named = events.filter(|(host, (name, _))| match marked {
            Some(marked) => marked.name == host.name && name.eq_ignore_ascii_case(field("hook_event_name")),
            None => *name == field("hook_event_name"),
        });
        // Claude Code and Codex both send `PreToolUse`. The host that has the tool is meant, else the first.
        let (host, (name, moment)) =
            named.min_by_key(|(host, _)| tool_of(host).is_none()).ok_or(PayloadError::UnknownEvent)?;
        let is_shell = HOSTS.iter().any(|host| host.shell_tools.contains(&field("tool_name")));
        let is_read = HOSTS.iter().any(|host| host.read_tools.contains(&field("tool_name")));
        // Hosts send one event after any tool, so the tool's name tells these moments apart.
        let moment = match moment {
            Moment::AfterWrite if is_shell => Moment::AfterShell,
            Moment::AfterWrite if is_read => Moment::AfterRead,
            other => other,
        };
        let reads = match (moment, payload.get("tool_input")) {
            (Moment::AfterShell, Some(input)) => {
                Reads::of_commands(commands_of_shell_tool(input, environment))
            }
            (Moment::AfterRead, Some(input)) => Reads::of_read_tool(input),
            _ => Reads::default(),
        };
        let loses_context = match moment {
            // `source` says why the session starts. After these two, the agent has lost what it was told.
            Moment::SessionStart => matches!(field("source"), "clear" | "compact"),
            // A host may send this event without compacting. Its `compaction_trigger` then marks the real ones.
            Moment::Compaction => host.compaction_trigger.is_none_or(|trigger| trigger == field("trigger")),
            _ => false,
        };
        let cwd = normalize(&environment.cwd.join(working_folder(&payload)));
        // A tool that this host's description lacks is looked for among the others'. Each tool comes with the
        // function that reads its input.
        let mut writes = match tool_of(host).or_else(|| HOSTS.iter().find_map(|host| tool_of(host))) {
            Some((_, read)) => payload.get("tool_input").and_then(read).ok_or(PayloadError::ToolInput)?,
            None if is_shell && moment == Moment::BeforeWrite => {
                let commands =
                    commands_of_shell_tool(payload.get("tool_input").unwrap_or(&Value::Null), environment);
                shell_writes::writes_of(&commands, environment, &cwd)
            }
            None => Vec::new(),
        };
        for write in &mut writes {
            write.path = normalize(&cwd.join(&write.path));
            // `from` is where the file is now, if the write moves it.
            write.from = write.from.as_ref().map(|from| normalize(&cwd.join(from)));
        }
        // Claude Code sets `stop_hook_active`. Cursor gives `loop_count` and `status`.
        let is_retry = payload.get("stop_hook_active") == Some(&Value::Bool(true))
            || payload.get("loop_count").and_then(Value::as_u64) > Some(0)
            || matches!(field("status"), "aborted" | "error");
        let session = ["session_id", "conversation_id"].map(field).into_iter().find(|id| !id.is_empty());
        Ok(Self {
            name,
            moment,
            host,
            cwd,
            session: session.unwrap_or_default().to_owned(),
            subagent: field("agent_id").to_owned(),
            loses_context,
            is_retry,
            writes,
            reads,
            prompt: prompt::own_words(field("prompt"), host.prompt_tags),
        })
    }
}

/// Returns the agent's working folder. An editor may give no `cwd`, and only the folders that it has open.
fn working_folder(payload: &Value) -> &str {
    let given = ["/cwd", "/workspace_roots/0"].map(|at| payload.pointer(at).and_then(Value::as_str));
    let folder = given.into_iter().flatten().find(|folder| !folder.is_empty()).unwrap_or_default();
    // On Windows such a folder is written as in a URI: `/c:/shop`.
    folder.strip_prefix('/').filter(|rest| cfg!(windows) && rest.get(1..2) == Some(":")).unwrap_or(folder)
}
