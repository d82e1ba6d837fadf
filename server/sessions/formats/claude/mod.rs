//! Claude Code's transcripts, at `~/.claude/projects/<slug of the working folder>/<session id>.jsonl`.
//!
//! ```text
//! {"type":"user","cwd":"/shop","gitBranch":"main","timestamp":"…","message":{"content":"Run the tests"}}
//! {"type":"assistant","message":{"content":[{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"make"}}]}}
//! {"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":"ok"}]}}
//! {"type":"attachment","attachment":{"type":"file","content":{"file":{"filePath":"/shop/.env","content":"…"}}}}
//! ```

mod queue;
mod record;
mod subagents;
mod typed;

use serde::Deserialize;
use serde_json::Value;

use self::queue::Queue;
use self::record::{AnswerRecord, Block, Message, REFUSAL_START, Record};
use self::typed::{PROMPT_REFUSED_START, read_users_text, users_words};
use super::json::{Content, TextPart, parse};
use super::{Format, Found, LineKind, Places, Reader, SubagentFormat};
use crate::host::claude::{self, HOST};
use crate::sessions::json_strings::strings_in;
use crate::sessions::recorder::{Header, Recorder};
use crate::sessions::session::{ContextUse, Speaker};
use crate::syntax::Slice;
use crate::syntax::paths::name_of;

pub(super) static FORMAT: Format = Format {
    host: &HOST,
    find,
    new_reader: || Box::<ClaudeReader>::default(),
    is_replayed: false,
    subagents: Some(SubagentFormat { find: subagents::find, read_line: subagents::read_line }),
};

const BOOKKEEPING_TYPES: [&str; 6] =
    ["summary", "file-history-snapshot", "queue-operation", "progress", "system", "attachment"];

/// In the result of a call that the user refused, their reason follows this, if they gave one.
const REASON_MARK: &str = "the user said:\n";
/// Versions of the host word the opening of the user's answers differently, as in "User has answered your questions"
/// or "Your questions have been answered".
const MAX_OPENING_BYTES: usize = 60;
/// Below a copied plan, the path of the transcript in which the plan was made follows this.
const PLAN_SOURCE_MARK: &str = "read the full transcript at: ";

fn find(places: &Places) -> Vec<Found> {
    let folders = claude::transcript_folders(places.environment, places.disk, places.roots);
    let files = folders.iter().flat_map(|folder| places.disk.children(folder));
    files.filter(|path| name_of(path).ends_with(".jsonl")).map(Found::at).collect()
}

#[derive(Default)]
struct ClaudeReader {
    queue: Queue,
}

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
        self.read_record(record, line, recorder);
        kind
    }
}

impl ClaudeReader {
    fn read_record(&mut self, record: Record, line: &str, recorder: &mut Recorder) {
        let message = record.message.unwrap_or_default();
        match record.r#type.as_str() {
            "user" if record.is_compact_summary => recorder.learn_secrets(&message.text()),
            "user" if record.is_meta => {
                let text = message.text();
                recorder.learn_secrets(&text);
                // The host queues prompts of its own too, and marks them only here.
                self.queue.take_back_repeated(&users_words(&text), recorder);
            }
            "user" if let Some(plan) = &record.plan_content => {
                read_copied_plan(plan, &message.text(), recorder)
            }
            "user" => self.read_user_message(message, line, recorder),
            // The host shows an error of the API as a message from this model.
            "assistant" if message.model.as_deref() == Some("<synthetic>") => {}
            "assistant" => read_agent_message(message, recorder),
            "system" if record.subtype.as_deref() == Some("compact_boundary") => recorder.compaction(),
            "attachment" => self.read_attachment(&record.attachment, recorder),
            "queue-operation" => {
                self.queue.read_operation(&record.operation, &record.content.into_text(), recorder)
            }
            _ => {}
        }
    }

    /// Only a message that the user typed while the agent was at work becomes a turn. It is written as
    /// `{"commandMode": "prompt", "prompt": "…"}`.
    fn read_attachment(&mut self, attachment: &Value, recorder: &mut Recorder) {
        if attachment["commandMode"] == "prompt" {
            let prompt = Content::<TextPart>::deserialize(&attachment["prompt"]).unwrap_or_default();
            let words = read_users_text(&prompt.into_text(), recorder);
            self.record_users_words(&words, recorder);
        } else {
            recorder.learn_secrets_in_json(attachment);
        }
    }

    fn read_user_message(&mut self, message: Message, line: &str, recorder: &mut Recorder) {
        if message.text().starts_with(PROMPT_REFUSED_START) {
            self.queue.take_back_last(recorder);
        }
        let mut texts = Vec::new();
        for block in message.content.0 {
            texts.extend(block.text.as_ref().map(|text| read_users_text(text, recorder)));
            if let Some(output) = block.record_result(recorder) {
                read_result_text(&output, line, recorder);
            }
        }
        // A private block may open in one part and close in the next, so the parts make one message.
        self.record_users_words(&texts.join("\n"), recorder);
    }

    fn record_users_words(&mut self, words: &str, recorder: &mut Recorder) {
        self.queue.take_back_repeated(words, recorder);
        recorder.message(Speaker::User, words);
    }
}

/// Records the `plan` that a session starts from. `text` is the host's whole message around the plan.
fn read_copied_plan(plan: &str, text: &str, recorder: &mut Recorder) {
    let path = text.rsplit_once(PLAN_SOURCE_MARK).and_then(|(_, rest)| rest.split_inclusive(".jsonl").next());
    let name = path.and_then(|path| path.rsplit(['/', '\\']).next()).filter(|name| name.ends_with(".jsonl"));
    recorder.plan_sources.extend(name.map(str::to_owned));
    recorder.message(Speaker::Plan, plan);
}

/// Records the user's answers to the agent's questions.
fn read_answers(line: &str, recorder: &mut Recorder) {
    for (question, answer) in parse::<AnswerRecord>(line).unwrap_or_default().tool_use_result.answers {
        recorder.message(Speaker::Agent, &question);
        // A question that allows several choices may have a list for its answer.
        recorder.message(Speaker::User, &strings_in(&answer).join(", "));
    }
}

/// Records three things that the host delivers as a tool's result: the user's reason for refusing a call, the user's
/// answers to the agent's questions, and a newly created task.
fn read_result_text(output: &str, line: &str, recorder: &mut Recorder) {
    if let Some((_, reason)) =
        output.strip_prefix(REFUSAL_START).and_then(|rest| rest.split_once(REASON_MARK))
    {
        recorder.message(Speaker::User, &users_words(reason));
    } else if output.before(MAX_OPENING_BYTES).contains("answered") {
        // Most lines have a large `toolUseResult` of some other shape, so it is parsed only here.
        read_answers(line, recorder);
    } else if let Some(rest) = output.strip_prefix("Task #")
        && let Some((id, subject)) = rest.split_once(" created successfully: ")
    {
        // Only the result of `TaskCreate` has the id by which `TaskUpdate` names the task.
        recorder.add_task(id, subject);
    }
}

fn read_agent_message(message: Message, recorder: &mut Recorder) {
    if let Some(usage) = &message.usage {
        let parts = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
        let tokens = parts.into_iter().flatten().fold(0, u64::saturating_add);
        recorder.context = Some(ContextUse { tokens, limit: None });
    }
    recorder.message(Speaker::Agent, &message.text());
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
