//! Claude Code's transcripts, at `~/.claude/projects/<slug of the working folder>/<session id>.jsonl`.
//!
//! ```text
//! {"type":"user","cwd":"/shop","gitBranch":"main","timestamp":"…","message":{"content":"Run the tests"}}
//! {"type":"assistant","message":{"content":[{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"make"}}]}}
//! {"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":"ok"}]}}
//! {"type":"attachment","attachment":{"type":"file","content":{"file":{"filePath":"/shop/.env","content":"…"}}}}
//! ```

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::json::{Content, TextPart, parse};
use super::{Format, Found, LineKind, Places, Reader};
use crate::host::claude::{self, HOST};
use crate::host::without_host_text;
use crate::sessions::recorder::{Header, Recorder};
use crate::sessions::session::{ContextUse, Outcome, Speaker};
use crate::syntax::paths::name_of;

pub(super) static FORMAT: Format =
    Format { host: &HOST, find, new_reader: || Box::new(ClaudeReader), is_replayed: false };

const BOOKKEEPING_TYPES: [&str; 6] =
    ["summary", "file-history-snapshot", "queue-operation", "progress", "system", "attachment"];

/// Claude Code writes some messages itself, with the type `user`, and each starts with one of these. They are notices,
/// hooks' replies, and the input and output of commands that it runs without the model, such as `/clear` or `! ls`.
const INJECTED_STARTS: [&str; 10] = [
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "The user wants to clarify these questions.",
    "<user-prompt-submit-hook>",
    "<command-name>",
    "<local-command-",
    "<bash-",
    "This session is being continued from a previous conversation",
];

/// How a tool's result starts if the user refused the call. Their reason, if they gave one, follows `REASON_MARK`.
const REFUSAL_START: &str = "The user doesn't want to proceed with this tool use.";
const REASON_MARK: &str = "the user said:\n";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    r#type: String,
    subtype: Option<String>,
    cwd: Option<PathBuf>,
    git_branch: Option<String>,
    timestamp: Option<String>,
    /// The line is a subagent's.
    is_sidechain: bool,
    /// The host wrote the message, as with the text of a skill.
    is_meta: bool,
    is_compact_summary: bool,
    /// The plan that the user approved, when a fresh context starts from it.
    plan_content: Option<String>,
    message: Option<Message>,
    /// Something that the host adds to a request to the model, such as a file that the user named with `@`. Each of
    /// its many types has fields of its own.
    attachment: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    model: Option<String>,
    content: Content<Block>,
    usage: Option<Usage>,
}

/// One part of a message. A text has `text`, a tool's call has `name`, and a tool's result has `tool_use_id`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    text: Option<String>,
    id: String,
    name: Option<String>,
    input: Value,
    tool_use_id: Option<String>,
    content: Content<TextPart>,
    is_error: Option<bool>,
}

impl From<String> for Block {
    fn from(text: String) -> Self {
        Self { text: Some(text), ..Self::default() }
    }
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
}

/// The line with the user's answers to the agent's questions: `{"toolUseResult": {"answers": {"Which?": "This"}}}`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct AnswerRecord {
    tool_use_result: Answers,
}

#[derive(Default, Deserialize)]
struct Answers {
    answers: BTreeMap<String, String>,
}

fn find(places: &Places) -> Vec<Found> {
    let folders = claude::transcript_folders(places.environment, places.disk, places.roots);
    let files = folders.iter().flat_map(|folder| places.disk.children(folder));
    files.filter(|path| name_of(path).ends_with(".jsonl")).map(Found::at).collect()
}

struct ClaudeReader;

impl Reader for ClaudeReader {
    fn read_line(&mut self, line: &str, recorder: &mut Recorder) -> LineKind {
        let Some(mut record) = parse::<Record>(line) else { return LineKind::Unknown };
        let kind = match record.r#type.as_str() {
            "user" | "assistant" if record.message.is_some() => LineKind::Conversation,
            other if BOOKKEEPING_TYPES.contains(&other) => LineKind::Bookkeeping,
            _ => return LineKind::Unknown,
        };
        if record.is_sidechain {
            return kind;
        }
        if let Some(folder) = record.cwd.take() {
            // There is no header line. `start` keeps only its first call, so the first `cwd` is where the agent began.
            recorder.start(Header { folder: Some(folder.clone()), ..Header::default() });
            recorder.folder = folder;
        }
        recorder.branch = record.git_branch.take().or(recorder.branch.take());
        recorder.set_time(record.timestamp.as_deref());
        read_record(record, line, recorder);
        kind
    }
}

fn read_record(record: Record, line: &str, recorder: &mut Recorder) {
    let message = record.message.unwrap_or_default();
    match record.r#type.as_str() {
        "user" if record.is_meta || record.is_compact_summary => {
            for text in message.content.0.iter().filter_map(|block| block.text.as_deref()) {
                recorder.learn_secrets(text);
            }
        }
        "user" if let Some(plan) = &record.plan_content => recorder.message(Speaker::Plan, plan),
        "user" => read_user_message(message, line, recorder),
        // The host shows an error of the API as a message from this model.
        "assistant" if message.model.as_deref() == Some("<synthetic>") => {}
        "assistant" => read_agent_message(message, recorder),
        "system" if record.subtype.as_deref() == Some("compact_boundary") => recorder.compaction(),
        "attachment" => read_attachment(&record.attachment, recorder),
        _ => {}
    }
}

/// Only a message that the user typed while the agent was at work becomes a turn. It is written as
/// `{"commandMode": "prompt", "prompt": "…"}`.
fn read_attachment(attachment: &Value, recorder: &mut Recorder) {
    if attachment["commandMode"] == "prompt" {
        let prompt = Content::<TextPart>::deserialize(&attachment["prompt"]).unwrap_or_default();
        let words = read_users_text(&prompt.into_text(), recorder);
        recorder.message(Speaker::User, &words);
    } else {
        recorder.learn_secrets_in_json(attachment);
    }
}

fn read_user_message(message: Message, line: &str, recorder: &mut Recorder) {
    let mut texts = Vec::new();
    for block in message.content.0 {
        if let Some(call_id) = &block.tool_use_id {
            let output = block.content.into_text();
            let outcome =
                if block.is_error == Some(true) { outcome_of_error(&output) } else { Outcome::Succeeded };
            recorder.tool_result(call_id, outcome, &output);
            read_result_text(&output, line, recorder);
        }
        texts.extend(block.text.map(|text| read_users_text(&text, recorder)));
    }
    // A private block may open in one part and close in the next, so the parts make one message.
    recorder.message(Speaker::User, &texts.join("\n"));
}

/// A command that ran and failed gives `Exit code 2` and its output. An error that starts with one of `refusals`
/// means that the user, a hook or the host kept the tool from running.
fn outcome_of_error(output: &str) -> Outcome {
    let refusals = [REFUSAL_START, "<tool_use_error>", "[Request interrupted", "Permission ", "PreToolUse:"];
    if refusals.iter().any(|start| output.starts_with(start)) { Outcome::NotRun } else { Outcome::Failed }
}

/// Records three things that the host delivers as a tool's result: the user's reason for refusing a call, the user's
/// answers to the agent's questions, and a newly created task.
fn read_result_text(output: &str, line: &str, recorder: &mut Recorder) {
    if let Some((_, reason)) =
        output.strip_prefix(REFUSAL_START).and_then(|rest| rest.split_once(REASON_MARK))
    {
        recorder.message(Speaker::User, &users_words(reason));
    } else if output.starts_with("User has answered your questions") {
        // Most lines have a large `toolUseResult` of some other shape, so it is parsed only here.
        for (question, answer) in parse::<AnswerRecord>(line).unwrap_or_default().tool_use_result.answers {
            recorder.message(Speaker::Agent, &question);
            recorder.message(Speaker::User, &answer);
        }
    } else if let Some(rest) = output.strip_prefix("Task #")
        && let Some((id, subject)) = rest.split_once(" created successfully: ")
    {
        // Only the result of `TaskCreate` has the id by which `TaskUpdate` names the task.
        recorder.add_task(id, subject);
    }
}

fn read_agent_message(message: Message, recorder: &mut Recorder) {
    if let Some(usage) = message.usage {
        let parts = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
        let tokens = parts.into_iter().flatten().fold(0, u64::saturating_add);
        recorder.context = Some(ContextUse { tokens, limit: None });
    }
    let texts: Vec<&str> = message.content.0.iter().filter_map(|block| block.text.as_deref()).collect();
    recorder.message(Speaker::Agent, &texts.join("\n"));
    for Block { id, name, input, .. } in &message.content.0 {
        match name.as_deref() {
            Some("TodoWrite") => recorder.set_tasks(&input["todos"], /* text_key */ "content"),
            Some("TaskUpdate") => {
                if let (Some(task), Some(status)) = (input["taskId"].as_str(), input["status"].as_str()) {
                    recorder.set_task_status(task, status);
                }
            }
            Some("ExitPlanMode") => {
                recorder.message(Speaker::Plan, input["plan"].as_str().unwrap_or_default())
            }
            Some(name) => recorder.tool_call(&HOST, id, name, input),
            None => {}
        }
    }
}

/// Returns the `users_words` of a text block, and lets the recorder learn the secrets in the rest.
fn read_users_text(text: &str, recorder: &mut Recorder) -> String {
    let words = users_words(text);
    recorder.learn_secrets_left_out(text, &words);
    words
}

/// Returns the part of a user's text block that the user typed.
fn users_words(text: &str) -> String {
    let text = without_host_text(text, &HOST);
    let text = text.trim();
    if INJECTED_STARTS.iter().any(|start| text.starts_with(start)) {
        return String::new();
    }
    // `/review the pool` is written as `<command-message>review</command-message><command-name>/review</command-name>`
    // and `<command-args>the pool</command-args>`.
    if text.starts_with("<command-message>") {
        return format!("{} {}", element(text, "command-name"), element(text, "command-args"));
    }
    text.to_owned()
}

/// Returns what stands between `<tag>` and `</tag>`, or nothing.
fn element<'a>(text: &'a str, tag: &str) -> &'a str {
    let rest = text.split_once(&format!("<{tag}>")).map_or("", |(_, rest)| rest);
    rest.rsplit_once(&format!("</{tag}>")).map_or(rest, |(inner, _)| inner)
}
