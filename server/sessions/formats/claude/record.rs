//! The fields that memls reads of a line of Claude Code's transcript. `mod.rs` has sample lines.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::sessions::formats::json::{Content, TextPart};
use crate::sessions::recorder::Recorder;
use crate::sessions::session::Outcome;

/// How a tool's result starts if the user refused the call.
pub(super) const REFUSAL_START: &str = "The user doesn't want to proceed with this tool use.";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Record {
    pub r#type: String,
    pub subtype: Option<String>,
    pub cwd: Option<PathBuf>,
    pub git_branch: Option<String>,
    pub timestamp: Option<String>,
    /// The line is a subagent's.
    pub is_sidechain: bool,
    /// The host wrote the message, as with the text of a skill.
    pub is_meta: bool,
    pub is_compact_summary: bool,
    /// The plan that the user approved, when a fresh context starts from it.
    pub plan_content: Option<String>,
    pub message: Option<Message>,
    /// Something that the host adds to a request to the model, such as a file that the user named with `@`. Each of
    /// its many types has fields of its own.
    pub attachment: Value,
    /// What a `queue-operation` line does.
    pub operation: String,
    /// The message of a `queue-operation` line, as a string or a list of parts.
    pub content: Content<TextPart>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message {
    pub model: Option<String>,
    pub content: Content<Block>,
    pub usage: Option<Usage>,
}

/// One part of a message. A text has `text`, a tool's call has `name`, and a tool's result has `tool_use_id`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Block {
    pub text: Option<String>,
    pub id: String,
    pub name: Option<String>,
    pub input: Value,
    pub tool_use_id: Option<String>,
    pub content: Content<TextPart>,
    pub is_error: Option<bool>,
}

impl Message {
    /// Returns the texts of its parts, each on lines of its own.
    pub fn text(&self) -> String {
        self.content.0.iter().filter_map(|block| block.text.as_deref()).collect::<Vec<_>>().join("\n")
    }
}

impl From<String> for Block {
    fn from(text: String) -> Self {
        Self { text: Some(text), ..Self::default() }
    }
}

impl Block {
    /// Records the tool's result that this block holds, if it holds one, and returns the tool's output.
    pub fn record_result(self, recorder: &mut Recorder) -> Option<String> {
        let call_id = self.tool_use_id?;
        let output = self.content.into_text();
        let outcome = if self.is_error == Some(true) {
            outcome_of_error(&output)
        } else if output.starts_with("Command running in background") {
            Outcome::Unknown
        } else {
            Outcome::Succeeded
        };
        recorder.tool_result(&call_id, outcome, &output);
        Some(output)
    }
}

/// A command that ran and failed gives `Exit code 2` and its output. An error that starts with one of `refusals`
/// means that the user, a hook or the host kept the tool from running.
fn outcome_of_error(output: &str) -> Outcome {
    let refusals = [REFUSAL_START, "<tool_use_error>", "[Request interrupted", "Permission ", "PreToolUse:"];
    if refusals.iter().any(|start| output.starts_with(start)) { Outcome::NotRun } else { Outcome::Failed }
}

#[derive(Deserialize)]
pub(super) struct Usage {
    pub input_tokens: Option<u64>,
    pub cache_creation_input_tokens: Option<u64>,
    pub cache_read_input_tokens: Option<u64>,
}

/// The line with the user's answers to the agent's questions: `{"toolUseResult": {"answers": {"Which?": "This"}}}`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AnswerRecord {
    pub tool_use_result: Answers,
}

#[derive(Default, Deserialize)]
pub(super) struct Answers {
    pub answers: BTreeMap<String, Value>,
}
