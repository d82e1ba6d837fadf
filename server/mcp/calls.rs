//! Turns each tool's arguments into a request, and its result into text.
//!
//! Each public function below `Memory` carries out the tool of that name: `read` is `read_memory`. `live.ask` runs a
//! query on the current memory. `live.write` plans and writes a change, and its *target* says which memory folder to
//! open for that.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::number;
use super::replies::{self, ToolError};
use crate::note::PublicText;
use crate::ops;
use crate::ops::browse::read_note::read_note;
use crate::ops::live_memory::LiveMemory;
use crate::ops::live_search::LiveSearch;
use crate::ops::notes::archive::Archive;
use crate::ops::notes::destination;
use crate::ops::notes::edit_note::EditNote;
use crate::ops::notes::new_note::{NewNote, WriteNote};
use crate::ops::notes::save_note::SaveNote;
use crate::ops::sessions::Asker;
use crate::search::Question;

const DEFAULT_HITS: usize = 5;
pub const MAX_HITS: usize = 50;
/// The most of a note that one reply holds. It is about 6,000 tokens of English, which hosts pass on whole.
const MAX_NOTE_BYTES: usize = 24_000;

/// A tool's text for the model, or why the call was refused.
pub type Reply = Result<PublicText, ToolError>;

/// The state of one MCP session: the project's memory, kept current, and what is known of the client.
pub struct Memory {
    pub live: Arc<LiveMemory>,
    search: LiveSearch,
    /// What the client calls itself, which helps to choose the folder for a new note.
    pub client_name: String,
    /// The warnings about skipped paths or broken settings that the client has already been sent.
    sent_notices: BTreeSet<PublicText>,
}

impl Memory {
    pub fn new(live: LiveMemory) -> Self {
        let live = Arc::new(live);
        Self {
            search: LiveSearch::start(live.clone()),
            live,
            client_name: String::new(),
            sent_notices: BTreeSet::new(),
        }
    }

    /// Returns the warnings that the client has not been sent yet, and counts them as sent.
    pub fn new_notices(&mut self) -> Vec<PublicText> {
        self.live.notices().into_iter().filter(|notice| self.sent_notices.insert(notice.clone())).collect()
    }
}

#[derive(Deserialize)]
struct SearchArguments {
    query: String,
    // Some clients send a number as a string, which `number::deserialize_lenient` accepts too.
    #[serde(default, deserialize_with = "number::deserialize_lenient")]
    limit: Option<usize>,
    sessions: Option<bool>,
}

pub fn search(memory: &Memory, arguments: Value) -> Reply {
    let SearchArguments { query, limit, sessions } = serde_json::from_value(arguments)?;
    let limit = Some(limit.unwrap_or(DEFAULT_HITS).clamp(1, MAX_HITS));
    let question = Question { words: query, limit, ..Question::default() };
    if sessions == Some(true) {
        let results = ops::sessions::search(memory.live.environment(), &question, Asker::McpServer, &())?;
        if results.hits.is_empty() {
            return Ok(replies::no_hits("past sessions", memory.live.project()));
        }
        return Ok(PublicText::render(&*results.hits, replies::session_hits));
    }
    let hits = memory.search.find(&question)?.hits;
    if hits.is_empty() {
        return Ok(replies::no_hits("memory", memory.live.project()));
    }
    Ok(PublicText::render(&*hits, replies::hits))
}

#[derive(Deserialize)]
struct ReadArguments {
    path: String,
    #[serde(default, deserialize_with = "number::deserialize_lenient")]
    line: Option<usize>,
}

/// Returns a note from `line` on, counted from 1, as far as fits in one reply.
pub fn read(memory: &Memory, arguments: Value) -> Reply {
    let ReadArguments { path, line } = serde_json::from_value(arguments)?;
    let note = memory.live.ask(|scope| read_note(scope, &path, line.unwrap_or(1), MAX_NOTE_BYTES))?;
    Ok(PublicText::render(&note, replies::note))
}

/// An unknown argument is refused, as it may hold words that were meant to be saved.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SaveArguments {
    name: String,
    description: String,
    #[serde(rename = "type")]
    note_type: String,
    body: String,
    supersedes: Option<String>,
}

/// Writes a new note. One that supersedes another goes into that note's tree. An empty `supersedes` counts as none.
pub fn save(memory: &Memory, arguments: Value) -> Reply {
    let SaveArguments { name, description, note_type, body, supersedes } = serde_json::from_value(arguments)?;
    // `supersedes` turns from the client's name for the old note into a list with that note's path, or an empty list.
    let (supersedes, target) = memory.live.ask(|scope| match supersedes.filter(|old| !old.is_empty()) {
        Some(old) => destination::of_note_to_retire(scope, &old).map(|(path, target)| (vec![path], target)),
        None => Ok((Vec::new(), destination::for_new_note(scope, &memory.client_name))),
    })?;
    let note = NewNote { name, description, note_type, body, ..NewNote::default() };
    // `SaveNote` does what `WriteNote` does, and adds a remark if no agent loads the note's tree.
    let written = memory.live.write(&SaveNote { write: WriteNote { note, supersedes } }, &target)?;
    Ok(PublicText::render(&written, replies::written))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EditArguments {
    path: String,
    old: String,
    new: String,
}

/// Replaces the one occurrence of `old` in a note with `new`.
pub fn edit(memory: &Memory, arguments: Value) -> Reply {
    let EditArguments { path, old, new } = serde_json::from_value(arguments)?;
    let (_, target) = memory.live.ask(|scope| destination::of_note(scope, &path))?;
    let edit = memory.live.ask(|scope| EditNote::new(scope, &path, old, new))?;
    let written = memory.live.write(&edit, &target)?;
    Ok(PublicText::render(&written, replies::written))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RetireArguments {
    path: String,
    reason: String,
}

/// Moves a note to the archive, with the reason.
pub fn retire(memory: &Memory, arguments: Value) -> Reply {
    let RetireArguments { path, reason } = serde_json::from_value(arguments)?;
    let (path, target) = memory.live.ask(|scope| destination::of_note_to_retire(scope, &path))?;
    let written = memory.live.write(&Archive { notes: vec![path], reason, replaced_by: None }, &target)?;
    Ok(PublicText::render(&written, replies::written))
}

/// Lists the errors and warnings in all of the memory. It takes no arguments.
pub fn check(memory: &Memory, _: Value) -> Reply {
    Ok(PublicText::render(&memory.live.check()?, replies::findings))
}
