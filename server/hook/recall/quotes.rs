//! Chooses the quotes of one reply: those that are new to the agent, as far as there is room.
//!
//! A `Quote` has a *full* form, with the whole passage, and a *short* form, such as only the sentences that matched.

use std::path::Path;

use super::quote::Quote;
use crate::activity::{ActivityLog, Place};
use crate::hook::session_marks::{SessionMarks, hashed};
use crate::host::{Event, claude};
use crate::note::PublicText;
use crate::search::{Hit, Listener, PassageId};
use crate::syntax::paths::{name_of, parent_of};
use crate::workspace::Workspace;

/// The key in `SessionMarks` of the list of passages quoted in the agent's present context, the earliest first.
pub const RECALLED: &str = "recalled";
/// A note up to this long holds one lesson.
const MAX_SHORT_NOTE_BYTES: usize = 1_000;

/// The room for the quotes of one reply.
#[derive(Clone, Copy)]
pub struct Budget {
    pub max_quotes: usize,
    /// A quote gets its full form only if the reply's quotes then take no more than this many bytes in all.
    pub full_bytes: usize,
    /// A quote is left out if even its short form would bring the reply's quotes above this many bytes in all.
    pub max_bytes: usize,
}

impl Budget {
    /// `full_bytes` and the reply's opening sentence come to about 400 tokens. `max_bytes` leaves room for two short
    /// quotes more.
    const USUAL: Self = Self { max_quotes: 3, full_bytes: 1_450, max_bytes: 2_300 };
}

pub struct Quotes<'a> {
    pub workspace: &'a Workspace,
    event: &'a Event,
    /// What the agent has been told in its present context, kept between runs of the hook. `mark` records a key and
    /// returns whether it was new.
    pub told: SessionMarks,
    /// The name of the subagent that will read the quotes. It is empty for the main agent.
    pub subagent_name: &'a str,
    pub budget: Budget,
    /// The ids of the passages quoted so far. Only a passage that search found has an id.
    pub passages: Vec<PassageId>,
    /// Whether `take` was offered a quote for which there was no room.
    pub has_left_out: bool,
    /// How many quotes the reply has so far, and how many bytes they take.
    count: usize,
    bytes: usize,
}

impl<'a> Quotes<'a> {
    /// Returns `None` if recall is turned off.
    pub fn new(workspace: &'a Workspace, event: &'a Event) -> Option<Self> {
        let layout = &workspace.layout;
        if layout.settings_at(&event.cwd).is_recall_off {
            return None;
        }
        Some(Self {
            workspace,
            event,
            told: SessionMarks::in_context(&layout.environment, event),
            subagent_name: &event.subagent_name,
            budget: Budget::USUAL,
            passages: Vec::new(),
            has_left_out: false,
            count: 0,
            bytes: 0,
        })
    }

    /// The agent needs no quote from a note that it has read or written whole, even through a symbolic link, for as
    /// long as the note stays as it is.
    pub fn mark_note_as_seen(&self, note: &Path) {
        self.told.set(self.workspace.disk().real_path(note), &self.text_hash(note));
    }

    /// After its own edit, the agent still knows a note that it had seen whole. It also knows a short one, as a host
    /// shows it the lines around an edit.
    pub fn mark_note_as_edited(&self, note: &Path) {
        let is_short =
            self.workspace.disk().text(note).is_some_and(|text| text.len() <= MAX_SHORT_NOTE_BYTES);
        if is_short || self.seen_hash(note).is_some() {
            self.mark_note_as_seen(note);
        }
    }

    fn has_seen_note(&self, note: &Path) -> bool {
        self.seen_hash(note).is_some_and(|hash| hash == self.text_hash(note))
    }

    /// Returns the hash of the text that the note had when the agent last saw it whole.
    fn seen_hash(&self, note: &Path) -> Option<String> {
        self.told.get(self.workspace.disk().real_path(note))
    }

    fn text_hash(&self, note: &Path) -> String {
        hashed(self.workspace.disk().text(note))
    }

    /// Like `take`, for what search has found.
    pub fn take_hits(&mut self, hits: &[Hit]) -> Option<PublicText> {
        // A quote leaves comments out, so it would show nothing of a match in one.
        self.take(hits.iter().filter(|hit| !hit.matches_only_in_comments).map(Quote::of_hit))
    }

    /// Returns a line for each quote that is new to the agent and fits the budget. The quotes are first chosen by the
    /// size of their short forms. Then each in turn gets its full form if there is still room.
    pub fn take(&mut self, quotes: impl IntoIterator<Item = Quote>) -> Option<PublicText> {
        let mut taken = Vec::new();
        for quote in quotes {
            let is_full = self.count == self.budget.max_quotes;
            if is_full || self.bytes + quote.short.len() > self.budget.max_bytes {
                self.has_left_out = true;
            } else if self.mark_as_told(&quote) {
                self.count += 1;
                self.bytes += quote.short.len();
                taken.push(quote);
            }
        }
        let mut lines = Vec::new();
        for Quote { file, line, full, short, .. } in taken {
            ActivityLog::of(&self.workspace.layout, self.event).record_recall(Place { file, line });
            let bytes_with_full = self.bytes - short.len() + full.len();
            if bytes_with_full <= self.budget.full_bytes {
                self.bytes = bytes_with_full;
                lines.push(full);
            } else {
                lines.push(short);
            }
        }
        if lines.is_empty() { None } else { Some(PublicText::join(lines, "\n")) }
    }

    /// Marks the quote as told, and returns whether it was new to the agent.
    ///
    /// A quote with no id comes from an instruction file, or is a *pin*, which names the one right command for a task.
    /// It is a reminder of what the agent has loaded anyway, so it counts as new even if the agent has read its file.
    fn mark_as_told(&mut self, quote: &Quote) -> bool {
        // The id changes with any edit of the note, and neighbouring passages may give one quote. So the text has a
        // mark too.
        let text_key = (self.workspace.disk().real_path(&quote.file), &*quote.passage);
        let Some(id) = quote.id else { return self.told.mark(text_key) };
        let is_new = !self.has_seen_note(&quote.file) && self.told.mark(id) && self.told.mark(text_key);
        if is_new {
            self.told.push(RECALLED, &id);
            self.passages.push(id);
        }
        is_new
    }
}

impl Listener for Quotes<'_> {
    /// Tells search whether a passage may still be quoted to this agent.
    fn needs(&self, note: &Path, id: PassageId) -> bool {
        // What a subagent keeps for itself, as in `agent-memory/reviewer/`, is not quoted to other agents.
        let is_anothers_memory = |folder: &Path| {
            claude::SUBAGENT_FOLDERS.contains(&name_of(parent_of(folder)))
                && name_of(folder) != self.subagent_name
        };
        !note.ancestors().any(is_anothers_memory) && !self.has_seen_note(note) && self.told.is_new(id)
    }
}
