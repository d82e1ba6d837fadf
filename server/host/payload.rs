//! The JSON that a host writes to the hook's standard input, and how to tell which host sent it.
//!
//! Claude Code's payload looks like this, and the other hosts' are variations on it:
//!
//! ```json
//! {"hook_event_name": "PreToolUse", "session_id": "1f", "cwd": "/shop",
//!  "tool_name": "Write", "tool_input": {"file_path": "a.md", "content": "…"}}
//! ```

use std::hash::BuildHasher;

use serde_json::Value;

use super::{HOSTS, Host};
use crate::syntax::escape::without_lone_surrogates;

const EVENT_KEY: &str = "hook_event_name";

/// One event's JSON. It may hold a secret, so this type has no `Debug`.
pub struct Payload(Value);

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

impl Payload {
    pub(super) fn parse(json: &str) -> Result<Self, PayloadError> {
        // A host written in JavaScript can cut a text within an emoji, and serde rejects the half that is left.
        let parsed =
            serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json)));
        parsed.map(Self).map_err(|_| PayloadError::NotJson)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.0.get(key).is_some()
    }

    /// Returns the value of a key, or `null` if there is no such key.
    pub(super) fn value(&self, key: &str) -> &Value {
        self.0.get(key).unwrap_or(&Value::Null)
    }

    /// Returns the string at a key, or an empty one.
    pub(super) fn text(&self, key: &str) -> &str {
        self.value(key).as_str().unwrap_or_default()
    }

    pub(super) fn event_name(&self) -> &str {
        self.text(EVENT_KEY)
    }

    pub(super) fn tool_name(&self) -> &str {
        self.text("tool_name")
    }

    /// Returns the host that sent the payload. `named` is the host in whose settings the hook stands, if the command
    /// says so with `--agent`.
    pub(super) fn sender(&self, named: Option<&'static Host>) -> Option<&'static Host> {
        // Copilot and Cursor also run the hooks in Claude Code's settings, so `--agent claude` does not prove the
        // sender. Any other name does.
        if named.is_some_and(|host| !host.others_run_its_hooks) {
            return named;
        }
        let is_sender = |host: &&Host| (host.is_sender)(self) && host.event(self.event_name()).is_some();
        HOSTS.iter().copied().find(is_sender).or(named).or_else(|| self.likeliest_sender())
    }

    /// Guesses the sender of a payload that has no telltale keys. Among the hosts that have an event of exactly this
    /// name, it prefers one that has a file-writing tool of the payload's `tool_name`, and else takes the first.
    fn likeliest_sender(&self) -> Option<&'static Host> {
        let has_event = |host: &&Host| host.events.iter().any(|(name, _)| *name == self.event_name());
        HOSTS
            .iter()
            .copied()
            .filter(has_event)
            .min_by_key(|host| host.writing_tool(self.tool_name()).is_none())
    }

    /// Returns the session's id, or an empty text. Cursor calls a session a conversation.
    pub(super) fn session(&self) -> &str {
        let ids = [self.text("session_id"), self.text("conversation_id")];
        ids.into_iter().find(|id| !id.is_empty()).unwrap_or_default()
    }

    /// Returns the agent's working folder. An editor may give no `cwd`, and only the folders that it has open.
    pub(super) fn working_folder(&self) -> &str {
        let given = ["/cwd", "/workspace_roots/0"].map(|at| self.0.pointer(at).and_then(Value::as_str));
        given.into_iter().flatten().find(|folder| !folder.is_empty()).unwrap_or_default()
    }

    /// Whether the agent is stopping again after a hook told it to go on, or its turn was broken off.
    pub(super) fn is_retry(&self) -> bool {
        // Cursor gives `loop_count` and `status`, and the other hosts `stop_hook_active`.
        self.value("stop_hook_active").as_bool() == Some(true)
            || self.value("loop_count").as_u64() > Some(0)
            || matches!(self.text("status"), "aborted" | "error")
    }

    /// Returns a hash by which to recognise an event that arrives twice, because two settings files have memls's hook.
    /// The event's name is left out, as each settings file may spell that name in its own way.
    pub(super) fn fingerprint(&self) -> u64 {
        let members = self.0.as_object().into_iter().flatten();
        let members: Vec<_> = members.filter(|(key, _)| *key != EVENT_KEY).collect();
        rustc_hash::FxBuildHasher.hash_one(members)
    }
}
