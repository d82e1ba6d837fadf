//! Gemini CLI's transcripts, at `~/.gemini/tmp/<slug>/chats/session-….jsonl`. Each line changes a list of messages,
//! so the file is *replayed*, and only the list that results is recorded.
//!
//! ```text
//! {"sessionId":"20f1…","kind":"main"}
//! {"id":"m1","timestamp":"…","type":"user","content":[{"text":"Run the tests"}]}    adds or replaces a message
//! {"$patch":{"updates":[{"id":"m1","content":"…"}],"removeIds":["m0"]}}             changes or removes some
//! {"$set":{"messages":[…]}}                                                         replaces them all
//! {"$rewindTo":"m1"}                                                                removes one and all after it
//! ```
//!
//! An older transcript is one `.json` object, with `sessionId` and `messages`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::json::{Content, parse};
use super::{Format, Found, LineKind, Places, Reader};
use crate::dialect::refine::hex;
use crate::host::gemini::{HOST, project_slugs};
use crate::host::without_host_text;
use crate::sessions::recorder::{Header, Recorder};
use crate::sessions::session::{ContextUse, Outcome, Speaker};
use crate::syntax::paths::name_of;

pub(super) static FORMAT: Format =
    Format { host: &HOST, find, new_reader: || Box::<Replay>::default(), is_replayed: true, subagents: None };

/// Gemini CLI writes some messages itself, as if from the user or the model. Each starts with one of these.
const INJECTED_STARTS: [&str; 9] = [
    "<session_context>",
    "This is the Gemini CLI. We are setting up the context",
    "You are an AI agent that brings the power of Gemini",
    "I ran the following shell command:",
    "Here is the user's editor context",
    "System: Please continue.",
    "System: Potential loop detected.",
    "Got it. Thanks for the context!",
    "Got it. Thanks for the additional context!",
];

/// The host adds the files that a prompt names with `@` below this line.
const FILES_HEADING: &str = "--- Content from referenced files ---";
/// The summary that a compaction leaves ends with this.
const SUMMARY_END: &str = "</state_snapshot>";

/// The fields of all the kinds of line. Of a line that is a message, only `id` is read here, and the line is then
/// parsed again as a `Message`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    session_id: Option<String>,
    kind: Option<String>,
    messages: Option<Vec<Message>>,
    id: Option<String>,
    #[serde(rename = "$set")]
    set: Option<Box<Record>>,
    #[serde(rename = "$patch")]
    patch: Option<Patch>,
    #[serde(rename = "$rewindTo")]
    rewind_to: Option<String>,
}

/// A change to the message `id`, with changes to others in `updates`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Patch {
    id: String,
    content: Option<Content<Part>>,
    updates: Vec<Patch>,
    remove_ids: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    id: String,
    timestamp: Option<String>,
    r#type: String,
    content: Content<Part>,
    tool_calls: Vec<ToolCall>,
    tokens: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part {
    text: Option<String>,
    /// The text is the model's thinking, and no answer.
    thought: bool,
    /// A tool's result, as `{"response": {"output": "…"}}`.
    function_response: Value,
}

impl From<String> for Part {
    fn from(text: String) -> Self {
        Self { text: Some(text), ..Self::default() }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolCall {
    name: String,
    args: Value,
    status: String,
    result: Content<Part>,
}

fn find(places: &Places) -> Vec<Found> {
    let Places { environment, disk, host_folder, roots } = places;
    let slugs = project_slugs(environment, disk);
    let mut folders: FxHashMap<String, PathBuf> =
        slugs.into_iter().map(|(folder, slug)| (slug, folder)).collect();
    // Older versions have no list of slugs, and name a project's data folder by the SHA-256 of the project's path.
    let hash = |folder: &Path| hex(&Sha256::digest(folder.as_os_str().as_encoded_bytes()));
    folders.extend(roots.iter().chain([&environment.cwd]).map(|folder| (hash(folder), folder.clone())));
    // When the host resumes a `.json`, it goes on in a `.jsonl` copy of the same name.
    let is_transcript = |path: &PathBuf| {
        name_of(path).ends_with(".jsonl")
            || (name_of(path).ends_with(".json") && !disk.exists(&path.with_extension("jsonl")))
    };
    let mut found = Vec::new();
    for data_folder in disk.children(&host_folder.join("tmp")) {
        // If the slug is not known, the file `.project_root` may hold the project's path.
        let marked = || Some(PathBuf::from(disk.text(&data_folder.join(".project_root"))?.trim()));
        let Some(folder) = folders.remove(name_of(&data_folder)).or_else(marked) else { continue };
        let files = disk.children(&data_folder.join("chats")).into_iter().filter(is_transcript);
        found.extend(files.map(|path| Found { path, folder: Some(folder.clone()) }));
    }
    found
}

#[derive(Default)]
struct Replay {
    /// A message that was removed leaves `None`.
    messages: Vec<Option<Message>>,
    /// Each message's position in `messages`, by its id.
    positions: FxHashMap<String, usize>,
    /// A compaction adds a summary, and then removes the messages that it sums up. This is true between the two steps.
    /// That removal is skipped, because the session's record should keep everything that was said.
    is_compacting: bool,
}

impl Reader for Replay {
    fn read_line(&mut self, line: &str, recorder: &mut Recorder) -> LineKind {
        let Some(record) = parse::<Record>(line) else { return LineKind::Unknown };
        let is_header = record.session_id.is_some();
        if is_header {
            let is_subagent = record.kind.as_deref() == Some("subagent");
            recorder.start(Header { id: record.session_id, folder: None, is_subagent });
        }
        let is_set = record.set.is_some();
        if let Some(messages) = record.messages.or(record.set.and_then(|set| set.messages)) {
            self.replace_all(messages);
        } else if let Some(id) = record.rewind_to {
            self.rewind_to(&id);
        } else if let Some(patch) = record.patch {
            self.apply(patch);
        } else if let Some(message) = record.id.and_then(|_| parse(line)) {
            self.put(message);
        } else {
            return if is_header || is_set { LineKind::Bookkeeping } else { LineKind::Unknown };
        }
        LineKind::Conversation
    }

    fn finish(&mut self, recorder: &mut Recorder) {
        self.messages.drain(..).flatten().for_each(|message| message.record(recorder));
    }
}

impl Replay {
    fn put(&mut self, message: Message) {
        if let Some(known) = self.message(&message.id) {
            *known = message;
            return;
        }
        self.is_compacting |= message.is_summary();
        self.positions.insert(message.id.clone(), self.messages.len());
        self.messages.push(Some(message));
    }

    fn message(&mut self, id: &str) -> Option<&mut Message> {
        self.messages.get_mut(*self.positions.get(id)?)?.as_mut()
    }

    /// Replaces the list, unless `messages` has a compaction's summary. The earlier messages are then kept.
    fn replace_all(&mut self, messages: Vec<Message>) {
        if !messages.iter().any(Message::is_summary) {
            *self = Self::default();
        }
        messages.into_iter().for_each(|message| self.put(message));
        self.is_compacting = false;
    }

    /// As in the host, an id that is not known removes every message.
    fn rewind_to(&mut self, id: &str) {
        let first = self.positions.get(id).copied().unwrap_or(0);
        for message in self.messages.drain(first.min(self.messages.len())..).flatten() {
            self.positions.remove(&message.id);
        }
    }

    fn apply(&mut self, patch: Patch) {
        if let (Some(content), Some(message)) = (patch.content, self.message(&patch.id)) {
            message.content = content;
        }
        patch.updates.into_iter().for_each(|update| self.apply(update));
        if patch.remove_ids.is_empty() || std::mem::take(&mut self.is_compacting) {
            return;
        }
        for position in patch.remove_ids.iter().filter_map(|id| self.positions.remove(id)) {
            if let Some(message) = self.messages.get_mut(position) {
                *message = None;
            }
        }
    }
}

impl Message {
    fn text(&self) -> String {
        self.content.0.iter().filter(|part| !part.thought).filter_map(|part| part.text.as_deref()).collect()
    }

    fn is_summary(&self) -> bool {
        self.r#type == "user" && self.text().trim_end().ends_with(SUMMARY_END)
    }

    fn record(self, recorder: &mut Recorder) {
        recorder.set_time(self.timestamp.as_deref());
        let whole = self.text();
        let text = without_host_text(whole.split(FILES_HEADING).next().unwrap_or_default(), &HOST);
        match self.r#type.as_str() {
            _ if self.is_summary() => {
                recorder.learn_secrets(&whole);
                recorder.compaction();
            }
            _ if INJECTED_STARTS.iter().any(|start| text.trim_start().starts_with(start)) => {
                recorder.learn_secrets(&whole);
            }
            "user" => {
                recorder.learn_secrets_left_out(&whole, &text);
                recorder.message(Speaker::User, &text);
            }
            "gemini" => recorder.message(Speaker::Agent, &whole),
            _ => {}
        }
        if let Some(tokens) = self.tokens.get("total").and_then(Value::as_u64) {
            recorder.context = Some(ContextUse { tokens, limit: None });
        }
        self.tool_calls.iter().for_each(|call| call.record(recorder));
    }
}

impl ToolCall {
    fn record(&self, recorder: &mut Recorder) {
        if self.name == "write_todos" {
            return recorder.set_tasks(self.args.get("todos").unwrap_or(&Value::Null), "description");
        }
        let output = self.result.0.iter().find_map(|part| part.function_response.pointer("/response/output"));
        let output = output.and_then(Value::as_str).unwrap_or_default();
        // A tool that reads several files may give their texts as further parts.
        for text in self.result.0.iter().filter_map(|part| part.text.as_deref()) {
            recorder.learn_secrets(text);
        }
        // A command that ran has the status `success`, whatever its exit code. A code of 0 may be left out.
        let exit_code = output.lines().rev().find_map(|line| line.strip_prefix("Exit Code: "));
        let is_command = HOST.shell_tools.contains(&self.name.as_str());
        let outcome = match self.status.as_str() {
            "success" if is_command && exit_code.is_some_and(|code| code != "0") => Outcome::Failed,
            "success" => Outcome::Succeeded,
            "error" | "cancelled" => Outcome::NotRun,
            _ => Outcome::Unknown,
        };
        // The call and its result come together, so they need no id to pair them.
        recorder.tool_call(&HOST, "", &self.name, &self.args);
        // The recorder finds a commit by a line that starts like `[main 9843002]`, and a note by its `---`. The
        // host puts `Output: ` before the first line of the output, so that label is removed.
        recorder.tool_result("", outcome, &output.replace("Output: [", "[").replace("Output: ---", "---"));
    }
}
