//! GitHub Copilot CLI's transcripts, at `~/.copilot/session-state/<session id>/events.jsonl`.
//!
//! ```text
//! {"type":"session.start","timestamp":"…","data":{"sessionId":"5c87…","context":{"cwd":"/shop","branch":"main"}}}
//! {"type":"user.message","data":{"content":"Run the tests"}}
//! {"type":"tool.execution_start","data":{"toolCallId":"c1","toolName":"bash","arguments":{"command":"make"}}}
//! {"type":"tool.execution_complete","data":{"toolCallId":"c1","success":true,"result":{"content":"…\n<shellId: 0 completed with exit code 2>"}}}
//! ```

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::json::{Content, TextPart, parse};
use super::{Format, Found, LineKind, Places, Reader};
use crate::host::copilot::HOST;
use crate::sessions::recorder::{Header, Recorder};
use crate::sessions::session::{ContextUse, Outcome, Speaker};

pub(super) static FORMAT: Format =
    Format { host: &HOST, find, new_reader: || Box::new(CopilotReader), is_replayed: false, subagents: None };

/// A line whose type starts with one of these is no part of the conversation, and may come before the first message.
const BOOKKEEPING_PREFIXES: [&str; 3] = ["session.", "hook.", "system."];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    r#type: String,
    timestamp: Option<String>,
    /// Only a subagent's lines have one.
    agent_id: Option<String>,
    data: Data,
}

/// The fields of all the kinds of line that are read.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    session_id: Option<String>,
    context: Value,
    content: Content<TextPart>,
    /// A user's message as the model got it, with what the host added.
    transformed_content: Value,
    /// The files and selections that came with a user's message.
    attachments: Value,
    /// What wrote a message in the user's name, such as a skill or a hook.
    source: Option<String>,
    /// Older versions mark a subagent's lines with this.
    parent_tool_call_id: Option<String>,
    tool_call_id: String,
    tool_name: String,
    arguments: Value,
    /// Whether the tool ran. It is true even for a shell command whose exit code is not 0.
    success: bool,
    result: Option<ToolResult>,
    tool_telemetry: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolResult {
    content: Content<TextPart>,
}

fn find(places: &Places) -> Vec<Found> {
    let folders = places.disk.children(&places.host_folder.join("session-state"));
    let files = folders.into_iter().map(|folder| folder.join("events.jsonl"));
    files.filter(|path| places.disk.exists(path)).map(Found::at).collect()
}

struct CopilotReader;

impl Reader for CopilotReader {
    fn read_line(&mut self, line: &str, recorder: &mut Recorder) -> LineKind {
        let Some(Record { r#type, timestamp, agent_id, data }) = parse(line) else {
            return LineKind::Unknown;
        };
        // A subagent's line is recognised as conversation, but nothing of it is recorded.
        if agent_id.is_some() || data.parent_tool_call_id.is_some() {
            return LineKind::Conversation;
        }
        recorder.set_time(timestamp.as_deref());
        match r#type.as_str() {
            "session.start" => {
                recorder.branch = data.context.get("branch").and_then(Value::as_str).map(str::to_owned);
                let folder = data.context.get("cwd").and_then(Value::as_str).map(PathBuf::from);
                recorder.start(Header { id: data.session_id, folder, is_subagent: false });
                return LineKind::Bookkeeping;
            }
            "user.message" => read_user_message(data, recorder),
            // The system prompt has the project's instruction files in it.
            "system.message" => {
                recorder.learn_secrets(&data.content.into_text());
                return LineKind::Bookkeeping;
            }
            "assistant.message" => recorder.message(Speaker::Agent, &data.content.into_text()),
            "tool.execution_start" => {
                recorder.tool_call(&HOST, &data.tool_call_id, hook_name(&data.tool_name), &data.arguments);
            }
            "tool.execution_complete" => read_result(data, recorder),
            "session.compaction_complete" => recorder.compaction(),
            other if BOOKKEEPING_PREFIXES.iter().any(|it| other.starts_with(it)) => {
                return LineKind::Bookkeeping;
            }
            _ => return LineKind::Unknown,
        }
        LineKind::Conversation
    }
}

fn read_user_message(data: Data, recorder: &mut Recorder) {
    recorder.learn_secrets_in_json(&data.transformed_content);
    recorder.learn_secrets_in_json(&data.attachments);
    let text = data.content.into_text();
    // A message that a skill or a hook wrote in the user's name gives no turn.
    if data.source.is_some_and(|source| source != "user") {
        recorder.learn_secrets(&text);
    } else {
        recorder.message(Speaker::User, &text);
    }
}

/// Translates a tool's name in a transcript to its name in a hook's payload. `HOST` lists tools by the latter.
fn hook_name(tool: &str) -> &str {
    match tool {
        "bash" | "powershell" => "Bash",
        "view" => "Read",
        "create" | "edit" | "apply_patch" => "Edit",
        other => other,
    }
}

fn read_result(data: Data, recorder: &mut Recorder) {
    let output = data.result.unwrap_or_default().content.into_text();
    // Only a command's output ends with its exit code.
    let exit_code = output.strip_suffix('>').and_then(|text| text.rsplit_once(" with exit code "));
    let outcome = match exit_code {
        Some((_, "0")) => Outcome::Succeeded,
        Some((_, code)) if code.parse::<i64>().is_ok() => Outcome::Failed,
        _ if data.success => Outcome::Succeeded,
        _ => Outcome::NotRun,
    };
    recorder.tool_result(&data.tool_call_id, outcome, &output);
    // The counts are written with a fraction, as in `11124.0`.
    let count = |name: &str| Some(data.tool_telemetry.get("metrics")?.get(name)?.as_f64()? as u64);
    if let Some(tokens) = count("context_current_tokens") {
        recorder.context = Some(ContextUse { tokens, limit: count("context_token_limit") });
    }
}
