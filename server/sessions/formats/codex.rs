//! Codex's transcripts, which it calls rollouts, at `~/.codex/sessions/2026/05/05/rollout-….jsonl`. All projects
//! share those folders. An old rollout may be compressed, as `.jsonl.zst`.
//!
//! ```text
//! {"timestamp":"…","type":"session_meta","payload":{"id":"019c…","cwd":"/shop","git":{"branch":"main"}}}
//! {"type":"response_item","payload":{"type":"message","role":"user","content":[{"text":"Run the tests"}]}}
//! {"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"make\"}","call_id":"c1"}}
//! {"type":"response_item","payload":{"type":"function_call_output","call_id":"c1","output":"Process exited with code 0\nOutput:\nok"}}
//! ```
//!
//! Lines of the type `event_msg` repeat the messages, so only their token counts are read.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::json::{Content, TextPart, parse};
use super::{Format, Found, LineKind, Places, Reader};
use crate::host::codex::HOST;
use crate::sessions::recorder::{Header, Recorder};
use crate::sessions::session::{ContextUse, Outcome, Speaker};
use crate::syntax::paths::name_of;

pub(super) static FORMAT: Format =
    Format { host: &HOST, find, new_reader: || Box::new(CodexReader), is_replayed: false, subagents: None };

/// Codex writes some messages itself, with the role `user`. Each starts with one of these, or passes `is_host_element`.
const INJECTED_STARTS: [&str; 8] = [
    "# AGENTS.md instructions",
    "Another language model started to solve this problem",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec processes",
    "<skill>",
    "<image>",
    "<image name=",
    "</image>",
];

/// An editor's extension puts the open tabs and the selection before this heading.
const REQUEST_HEADING: &str = "## My request for Codex:";

#[derive(Deserialize)]
struct Record {
    timestamp: Option<String>,
    r#type: String,
    payload: Payload,
}

/// The fields of all the kinds of payload that are read.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    r#type: String,
    id: Option<String>,
    cwd: Option<PathBuf>,
    /// What started the session: a name such as `"cli"`, or `{"subagent": …}`.
    source: Value,
    git: Value,
    role: Option<String>,
    content: Content<TextPart>,
    name: Option<String>,
    call_id: Option<String>,
    /// A function's arguments, as JSON in a string.
    arguments: Option<String>,
    /// The text of a patch.
    input: Value,
    output: Content<TextPart>,
    /// The token counts.
    info: Value,
}

fn find(places: &Places) -> Vec<Found> {
    let folders = ["sessions", "archived_sessions"].map(|name| places.host_folder.join(name));
    let files = folders.iter().flat_map(|folder| places.disk.files_under(folder, |_| true));
    // While the host packs or unpacks a rollout, both forms exist. Only the plain one is then taken.
    let is_rollout = |path: &PathBuf| {
        name_of(path).ends_with(".jsonl")
            || (name_of(path).ends_with(".jsonl.zst") && !places.disk.exists(&path.with_extension("")))
    };
    files.filter(is_rollout).map(Found::at).collect()
}

struct CodexReader;

impl Reader for CodexReader {
    fn read_line(&mut self, line: &str, recorder: &mut Recorder) -> LineKind {
        let Some(Record { timestamp, r#type, payload }) = parse(line) else { return LineKind::Unknown };
        recorder.set_time(timestamp.as_deref());
        match r#type.as_str() {
            "response_item" => {
                read_item(payload, recorder);
                return LineKind::Conversation;
            }
            "session_meta" => {
                recorder.branch = payload.git.get("branch").and_then(Value::as_str).map(str::to_owned);
                let is_subagent = payload.source.get("subagent").is_some();
                recorder.start(Header { id: payload.id, folder: payload.cwd, is_subagent });
            }
            "turn_context" => recorder.folder = payload.cwd.unwrap_or(recorder.folder.clone()),
            "compacted" => recorder.compaction(),
            "event_msg" => {
                if let Some(tokens) =
                    payload.info.pointer("/last_token_usage/total_tokens").and_then(Value::as_u64)
                {
                    recorder.context = Some(ContextUse {
                        tokens,
                        limit: payload.info.get("model_context_window").and_then(Value::as_u64),
                    });
                }
            }
            _ => return LineKind::Unknown,
        }
        LineKind::Bookkeeping
    }
}

fn read_item(item: Payload, recorder: &mut Recorder) {
    let call_id = item.call_id.unwrap_or_default();
    let name = item.name.unwrap_or_default();
    match (item.r#type.as_str(), item.role.as_deref()) {
        ("message", Some("user")) => {
            let mut typed = Vec::new();
            for text in item.content.0.iter().filter_map(|part| part.text.as_deref()) {
                let words = users_words(text);
                recorder.learn_secrets_left_out(text, words.unwrap_or_default());
                typed.extend(words);
            }
            recorder.message(Speaker::User, &typed.join("\n"));
        }
        ("message", Some("assistant")) => recorder.message(Speaker::Agent, &item.content.into_text()),
        // The host's own messages, with the role `developer`, pass on skills and hooks' replies.
        ("message", _) => recorder.learn_secrets(&item.content.into_text()),
        ("function_call", _) => {
            let arguments = item.arguments.as_deref().and_then(parse).unwrap_or_default();
            read_function_call(&call_id, &name, &arguments, recorder);
        }
        ("custom_tool_call", _) => recorder.tool_call(&HOST, &call_id, &name, &item.input),
        ("function_call_output" | "custom_tool_call_output", _) => {
            read_output(&call_id, &item.output.into_text(), recorder);
        }
        _ => {}
    }
}

fn read_function_call(call_id: &str, name: &str, arguments: &Value, recorder: &mut Recorder) {
    match name {
        "exec_command" | "shell_command" | "shell" => {
            if let Some(script) = script_of(arguments.get("cmd").unwrap_or(&arguments["command"])) {
                recorder.command(call_id, &script, arguments["workdir"].as_str());
            }
        }
        // The agent calls this to wait for a command that was still running. The result of this call then counts as
        // that command's result.
        "write_stdin" => recorder.continue_call(&process_key(&arguments["session_id"].to_string()), call_id),
        "update_plan" => recorder.set_tasks(&arguments["plan"], /* text_key */ "step"),
        _ => recorder.tool_call(&HOST, call_id, name, arguments),
    }
}

/// Reads a command that is given as `"make test"`, `["bash", "-lc", "make test"]` or `["make", "test"]`.
fn script_of(command: &Value) -> Option<String> {
    let Some(list) = command.as_array() else { return command.as_str().map(str::to_owned) };
    let words: Vec<&str> = list.iter().filter_map(Value::as_str).collect();
    match words.as_slice() {
        [_shell, "-c" | "-lc", script] => Some((*script).to_owned()),
        _ => shlex::try_join(words).ok(),
    }
}

/// Returns the id under which a command stays open between the calls that wait for it.
fn process_key(process_id: &str) -> String {
    format!("process {process_id}")
}

fn read_output(call_id: &str, text: &str, recorder: &mut Recorder) {
    let outcome_of = |is_zero| if is_zero { Outcome::Succeeded } else { Outcome::Failed };
    // Older versions write `{"output": "ok", "metadata": {"exit_code": 0}}`.
    if text.starts_with("{\"output\"")
        && let Some(result) = parse::<Value>(text)
    {
        let outcome = outcome_of(result.pointer("/metadata/exit_code").and_then(Value::as_i64) == Some(0));
        return recorder.tool_result(
            call_id,
            outcome,
            result.get("output").and_then(Value::as_str).unwrap_or_default(),
        );
    }
    let (status, output) = text.split_once("\nOutput:").unwrap_or((text, text));
    let field = |label: &str| status.lines().find_map(|line| line.strip_prefix(label));
    if let Some(process_id) = field("Process running with session ID ") {
        // The command has no result yet, so it stays open under its process's id until a `write_stdin` call takes it
        // over. Its output so far may have secrets, which must be masked if the agent repeats them.
        recorder.learn_secrets(output);
        recorder.continue_call(call_id, &process_key(process_id));
    } else if text.starts_with("Success. Updated the following files") {
        recorder.tool_result(call_id, Outcome::Succeeded, text);
    } else {
        // A result with no exit code is a refusal, such as `apply_patch verification failed: …`.
        let exit_code = field("Process exited with code ").or_else(|| field("Exit code: "));
        recorder.tool_result(
            call_id,
            exit_code.map_or(Outcome::NotRun, |code| outcome_of(code == "0")),
            output,
        );
    }
}

/// Returns what the user typed of one part of a message.
fn users_words(text: &str) -> Option<&str> {
    let text = text.trim();
    if is_host_element(text) || INJECTED_STARTS.iter().any(|start| text.starts_with(start)) {
        return None;
    }
    // The heading counts only in a text that itself starts with a heading, as the editor extension's text does.
    let request = text.split_once(REQUEST_HEADING).filter(|_| text.starts_with("# "));
    Some(request.map_or(text, |(_, request)| request))
}

/// Whether all of `text` is one element with a name in snake case, such as `<environment_context>…`. Nearly every
/// release of the host adds such a name, so no list of them would last.
fn is_host_element(text: &str) -> bool {
    let name = text.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    name.is_some_and(|name| name.contains('_') && text.ends_with(&format!("</{name}>")))
}
