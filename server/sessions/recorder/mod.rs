//! Collects what a host's reader finds in a transcript. The text in it is raw until `finish` masks it.

mod finish;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::held_notes;
use super::json_strings::strings_in;
use super::session::{ContextUse, Event, Outcome, Speaker, Turn};
use crate::host::{self, Host};
use crate::note::privacy;
use crate::secrets::{Scanner, names_credential};
use crate::syntax::paths::normalize;

/// The line in which git reports a commit: `[main 9843002] Add the pool`, or `[main (root-commit) 9843002] …`.
static COMMIT_REPORT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?mR)^\[[^\]\n]+ ([0-9a-f]{7,40})\] (.+)$").ok());

/// A line of `git log --oneline`: `9843002 Add the pool`, or `9843002 (HEAD -> main) Add the pool`.
static LOGGED_COMMIT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?mR)^([0-9a-f]{7,40}) (?:\(HEAD[^)\n]*\) )?(.+)$").ok());

/// A position in `Recorder::texts`.
type TextId = usize;
/// A position in `Recorder::turns`.
pub(super) type TurnId = usize;

/// What a transcript says of its session before the conversation starts.
#[derive(Clone, Default)]
pub(super) struct Header {
    /// `None` if the file's name is the id.
    pub id: Option<String>,
    /// `None` if only the transcript's place tells where the agent was started.
    pub folder: Option<PathBuf>,
    /// A subagent's "user" is another agent, so its transcript is not listed.
    pub is_subagent: bool,
}

/// An item of the agent's to-do list.
struct Task {
    /// The id by which the host later changes the task's status. It is empty if the host always sends the whole list.
    id: String,
    text: String,
    is_open: bool,
}

#[derive(Default)]
pub(super) struct Recorder {
    pub header: Option<Header>,
    /// The folder from which a relative path starts, as of the line being read.
    pub folder: PathBuf,
    pub branch: Option<String>,
    /// How full the model's context was at the last report. A compaction clears it.
    pub context: Option<ContextUse>,
    /// The file names of the transcripts from which the host has copied a plan, for this session to start from.
    pub plan_sources: Vec<String>,
    /// The time of the line being read.
    time: Option<Timestamp>,
    /// The raw texts of the turns, and unshown texts that hold secrets. They are kept in one list to be masked together.
    texts: Vec<String>,
    /// Of the agent's messages since the user last spoke, the latest that names a password or a key.
    open_question: Option<TextId>,
    /// For each of the user's messages, the `open_question` that it may answer.
    questions: FxHashMap<TextId, TextId>,
    /// The text of each private note that the session has read or written.
    private_notes: Vec<String>,
    /// A turn becomes `None` when it is taken back, or when a file tool's call turns out to have failed.
    turns: Vec<Option<Turn<TextId>>>,
    /// Where the subagents' turns start, which follow all of the session's own.
    first_subagent_turn: Option<TurnId>,
    /// The positions in `turns` of each tool call that has no result yet, by the call's id.
    open_calls: FxHashMap<String, Range<TurnId>>,
    tasks: Vec<Task>,
    /// Whether the line being read gave the header, a message, a command, a compaction, a secret or private text.
    is_line_needed: bool,
}

impl Recorder {
    /// Records the header, unless there is one already.
    pub fn start(&mut self, header: Header) {
        if self.header.is_none() {
            self.folder = header.folder.clone().unwrap_or(std::mem::take(&mut self.folder));
            self.header = Some(header);
            self.is_line_needed = true;
        }
    }

    /// Sets the time of the turns that follow. A time that is missing or malformed leaves the last one in force.
    pub fn set_time(&mut self, written: Option<&str>) {
        self.time = written.and_then(|time| time.parse().ok()).or(self.time);
    }

    /// Whether a later reading of the messages and commands needs the line that was just read. Asking resets it.
    pub fn take_line_needed(&mut self) -> bool {
        std::mem::take(&mut self.is_line_needed)
    }

    pub fn message(&mut self, speaker: Speaker, text: &str) {
        if !text.trim().is_empty() {
            self.add_private_notes(held_notes::in_text(text));
            let id = self.add_text(text);
            match speaker {
                Speaker::Agent if names_credential(text) => self.open_question = Some(id),
                Speaker::Agent if self.has_user_spoken_last() => self.open_question = None,
                Speaker::User => self.questions.extend(self.open_question.map(|question| (id, question))),
                Speaker::Agent | Speaker::Plan => {}
            }
            self.add(Event::Message { speaker, text: id });
            self.is_line_needed = true;
        }
    }

    /// Like `message`, and returns the turn for `take_back`. A blank text gives no turn.
    pub fn provisional_message(&mut self, speaker: Speaker, text: &str) -> Option<TurnId> {
        let turn = self.turns.len();
        self.message(speaker, text);
        if turn < self.turns.len() { Some(turn) } else { None }
    }

    /// Removes a turn. What its text marks as secret or private is still hidden in the other turns.
    pub fn take_back(&mut self, turn: TurnId) {
        if let Some(turn) = self.turns.get_mut(turn) {
            *turn = None;
        }
        self.is_line_needed = true;
    }

    /// Makes all turns from here on those of the session's subagents.
    pub fn start_subagents(&mut self) {
        self.first_subagent_turn = Some(self.turns.len());
    }

    pub fn compaction(&mut self) {
        self.add(Event::Compaction);
        self.context = None;
        self.is_line_needed = true;
    }

    /// Records the start of a shell command. `folder` is the one that the call names, if any.
    pub fn command(&mut self, call_id: &str, script: &str, folder: Option<&str>) {
        self.add_private_notes(held_notes::in_script(script));
        let script = self.add_text(script);
        let folder = self.resolve(Path::new(folder.unwrap_or_default()));
        self.add_call(call_id, [Event::Command { script, folder, outcome: Outcome::Unknown }]);
        self.is_line_needed = true;
    }

    /// Records a call of one of the tools that the description of `host` lists. Any other gives no turn, though its
    /// input may show what is secret.
    pub fn tool_call(&mut self, host: &Host, call_id: &str, name: &str, input: &Value) {
        if host.shell_tools.contains(&name) {
            if let Some(script) = input["command"].as_str() {
                self.command(call_id, script, input["dir_path"].as_str());
            }
        } else if host.read_tools.contains(&name) {
            let paths = host::read_paths(input).into_iter();
            let reads: Vec<_> = paths.map(|path| Event::Read(self.resolve(Path::new(&path)))).collect();
            self.add_call(call_id, reads);
        } else if let Some(writes) = host.writing_tool(name).and_then(|read| read(input)) {
            for write in &writes {
                let edits = write.replacements.iter().flat_map(|edit| [&edit.old, &edit.new]);
                for text in write.content.iter().chain(edits).chain([&write.appended]) {
                    self.keep_if_marked(text);
                }
                self.add_private_notes(held_notes::in_write(write));
            }
            let changes: Vec<_> =
                writes.iter().map(|write| Event::Changed(self.resolve(&write.path))).collect();
            self.add_call(call_id, changes);
        } else {
            // The input of an unknown tool, such as an MCP server's that saves a note, may hold any text.
            self.learn_secrets_in_json(input);
        }
    }

    /// Calls `learn_secrets` on each string in `json`.
    pub fn learn_secrets_in_json(&mut self, json: &Value) {
        strings_in(json).into_iter().for_each(|text| self.learn_secrets(text));
    }

    /// Moves an open call from `old_id` to `new_id`, so that a result for `new_id` completes it. Codex reports the end
    /// of a long command in a later call, which has another id.
    pub fn continue_call(&mut self, old_id: &str, new_id: &str) {
        if let Some(turns) = self.open_calls.remove(old_id) {
            self.open_calls.insert(new_id.to_owned(), turns);
        }
    }

    /// Takes a text that is never shown, such as a tool's output or an attached file. If it holds a secret, a private
    /// tag or a private note, `finish` hides the same words in the turns. After `cat .env`, the agent may repeat a
    /// password without the label that gave it away.
    pub fn learn_secrets(&mut self, text: &str) {
        self.keep_if_marked(text);
        self.add_private_notes(held_notes::in_text(text));
    }

    fn add_private_notes(&mut self, notes: impl IntoIterator<Item = String>) {
        for note in notes {
            self.private_notes.push(note);
            self.is_line_needed = true;
        }
    }

    /// Keeps an unshown text if it has a secret or a private tag. The default scanner is enough, as a project's own
    /// patterns match a secret by its shape and need no label.
    fn keep_if_marked(&mut self, text: &str) {
        if privacy::has_tag(text) || !Scanner::default().scan(text).is_empty() {
            self.add_text(text);
            self.is_line_needed = true;
        }
    }

    /// Calls `learn_secrets` on a message if `shown` is only a part of it. The host has added the rest, which may be an
    /// attached file, an editor's selection or an instruction file.
    pub fn learn_secrets_left_out(&mut self, whole: &str, shown: &str) {
        if shown.trim() != whole.trim() {
            self.learn_secrets(whole);
        }
    }

    /// Records how a call ended. Of its `output`, only git's reports of commits become turns.
    pub fn tool_result(&mut self, call_id: &str, result: Outcome, output: &str) {
        self.learn_secrets(output);
        let Some(positions) = self.open_calls.remove(call_id) else { return };
        let mut commits = Vec::new();
        for turn in self.turns.get_mut(positions).unwrap_or_default() {
            if let Some(Turn { event: Event::Command { script, outcome, .. }, .. }) = turn {
                *outcome = result;
                commits =
                    self.texts.get(*script).map(|script| commits_in(output, script)).unwrap_or_default();
            } else if matches!(result, Outcome::Failed | Outcome::NotRun) {
                *turn = None;
            }
        }
        for commit in commits {
            let text = self.add_text(&commit);
            self.add(Event::Commit(text));
        }
    }

    /// Replaces the task list with one such as `[{"step": "Add the test", "status": "pending"}]`. Hosts differ in
    /// the key of a task's text.
    pub fn set_tasks(&mut self, list: &Value, text_key: &str) {
        let task = |item: &Value| {
            let text = item.get(text_key)?.as_str()?.to_owned();
            Some(Task {
                id: String::new(),
                text,
                is_open: is_open(item["status"].as_str().unwrap_or_default()),
            })
        };
        if let Some(items) = list.as_array() {
            self.tasks = items.iter().filter_map(task).collect();
        }
    }

    pub fn add_task(&mut self, id: &str, text: &str) {
        self.tasks.push(Task { id: id.to_owned(), text: text.to_owned(), is_open: true });
    }

    pub fn set_task_status(&mut self, id: &str, status: &str) {
        // A host may number its tasks from 1 again, so the latest with this id is meant.
        if let Some(task) = self.tasks.iter_mut().rfind(|task| task.id == id) {
            task.is_open = is_open(status);
        }
    }

    /// Returns the turn of the last message.
    pub fn last_message(&self) -> Option<&Turn<TextId>> {
        self.turns.iter().flatten().rfind(|turn| matches!(turn.event, Event::Message { .. }))
    }

    fn has_user_spoken_last(&self) -> bool {
        matches!(self.last_message(), Some(Turn { event: Event::Message { speaker: Speaker::User, .. }, .. }))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        normalize(&self.folder.join(path))
    }

    fn add_text(&mut self, text: &str) -> TextId {
        self.texts.push(text.to_owned());
        self.texts.len() - 1
    }

    fn add(&mut self, event: Event<TextId>) {
        self.turns.push(Some(Turn { time: self.time, event }));
    }

    fn add_call(&mut self, call_id: &str, events: impl IntoIterator<Item = Event<TextId>>) {
        let first = self.turns.len();
        events.into_iter().for_each(|event| self.add(event));
        self.open_calls.insert(call_id.to_owned(), first..self.turns.len());
    }
}

/// Returns the hash and subject of each commit that `script` made, as far as its `output` shows.
fn commits_in(output: &str, script: &str) -> Vec<String> {
    if !script.contains("commit") {
        return Vec::new();
    }
    let lines_of = |pattern: &'static Option<Regex>| {
        pattern.iter().flat_map(|pattern| pattern.captures_iter(output)).map(|found| found.extract::<2>().1)
    };
    let mut commits: Vec<[&str; 2]> = lines_of(&COMMIT_REPORT).collect();
    if commits.is_empty() && script.contains("git commit") {
        // After a quiet commit, agents often print the log, whose first line then has the subject that they gave.
        let is_given = |subject: &str| {
            ["\"", "'", "\n"].iter().any(|mark| script.contains(&format!("{mark}{subject}{mark}")))
        };
        commits.extend(lines_of(&LOGGED_COMMIT).next().filter(|[_hash, subject]| is_given(subject)));
    }
    commits.into_iter().map(|parts| parts.join(" ")).collect()
}

fn is_open(task_status: &str) -> bool {
    !["completed", "cancelled", "deleted"].contains(&task_status)
}
