//! What the hook can answer, and how each answer is written for a host.

use serde_json::{Value, json};

use crate::host::{Host, UserMessage, claude};
use crate::note::{PublicText, public_types};
use crate::syntax::Slice;

/// Every reply costs the user tokens. Past 10,000 characters, Claude Code saves it to a file and shows the model
/// only a preview.
const MAX_REPLY_BYTES: usize = 6_000;
/// The bytes of a reply that are left free for what `hook/notices.rs` may add.
const ROOM_FOR_NOTICES: usize = 600;

pub enum Reply {
    /// The tool is not to run, for this reason. Despite the name, this also stops a shell command that writes nothing.
    StopTool(ToolDecision, PublicText),
    /// Text for the model to read.
    Context(PublicText),
    /// The agent is to do this before it ends its turn.
    KeepGoing(PublicText),
    /// `addition` is appended to a subagent's task. `input` is the JSON input of the tool call that gives the task.
    ExtendTask { input: PublicText, addition: PublicText },
}

/// How firmly a tool is stopped. The stronger objection sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ToolDecision {
    /// The write silences a check or uncovers private text, so the user should decide.
    Ask,
    /// The write must not happen.
    Deny,
}

/// All that one run of the hook prints.
#[derive(Default)]
pub struct Answer {
    pub reply: Option<Reply>,
    /// Text for the user to see, where the host can show it.
    pub warning: Option<PublicText>,
}

// `Host` and `Answer` hold no unmasked text of a user's, so they may be arguments of `PublicText::render`.
public_types!(Host, Answer);

impl Answer {
    /// Returns the lines of JSON that `host` understands at the event that it calls `event_name`. They are empty if
    /// there is nothing to say.
    pub fn to_json(&self, host: &Host, event_name: &'static str) -> PublicText {
        PublicText::render(&(self, host, event_name), |(answer, host, event_name)| {
            answer.values(host, event_name).iter().map(|value| format!("{value}\n")).collect()
        })
    }

    fn values(&self, host: &Host, event_name: &str) -> Vec<Value> {
        let reply = self.reply.as_ref().map(|reply| reply.to_value(host, event_name));
        let Some(warning) = self.warning.as_ref().map(clipped) else { return Vec::from_iter(reply) };
        match host.user_message {
            UserMessage::SystemMessage => {
                let mut members = reply.and_then(|reply| reply.as_object().cloned()).unwrap_or_default();
                members.insert("systemMessage".to_owned(), warning.into());
                vec![Value::Object(members)]
            }
            UserMessage::ProgressLine => {
                std::iter::once(json!({"type": "progress", "message": warning})).chain(reply).collect()
            }
            UserMessage::Unsupported => Vec::from_iter(reply),
        }
    }
}

impl Reply {
    fn to_value(&self, host: &Host, event_name: &str) -> Value {
        match self {
            Self::StopTool(ToolDecision::Deny, reason) => (host.stop_write)("deny", clipped(reason)),
            Self::StopTool(ToolDecision::Ask, reason) if host.can_ask => {
                (host.stop_write)("ask", clipped(reason))
            }
            // A host that cannot ask its user would take `ask` for a yes, so the write is denied.
            Self::StopTool(ToolDecision::Ask, reason) => {
                let reason = format!("{} If that is meant, the user can make the edit.", clipped(reason));
                (host.stop_write)("deny", &reason)
            }
            Self::Context(text) => (host.add_context)(event_name, clipped(text)),
            Self::KeepGoing(reason) => (host.keep_going)(clipped(reason)),
            // memls sees a subagent being given a task only in Claude Code, so no other host gets this reply.
            Self::ExtendTask { input, addition } => claude::extend_task(input, clipped(addition)),
        }
    }
}

fn clipped(text: &PublicText) -> &str {
    text.before(MAX_REPLY_BYTES)
}

/// Returns how many more bytes a reply that has `text` can take.
pub fn room_beside(text: Option<&PublicText>) -> usize {
    MAX_REPLY_BYTES.saturating_sub(text.map_or(0, |text| text.len()) + ROOM_FOR_NOTICES)
}

/// Joins the parts that are present. Returns `None` if none is.
pub fn paragraphs(parts: impl IntoIterator<Item = Option<PublicText>>) -> Option<PublicText> {
    let parts: Vec<PublicText> = parts.into_iter().flatten().collect();
    if parts.is_empty() { None } else { Some(PublicText::join(parts, "\n")) }
}
