//! Chooses the quotes of one reply: those that are new to the agent, as far as there is room.

use std::path::Path;

use super::quote::Quote;
use crate::activity::{ActivityLog, Place};
use crate::hook::session_marks::SessionMarks;
use crate::host::{Event, claude};
use crate::note::PublicText;
use crate::search::{Hit, Listener, PassageId};
use crate::syntax::paths::{name_of, parent_of};
use crate::workspace::Workspace;

/// The key of a context's list of the passages that it was given, the earliest first.
pub const RECALLED: &str = "recalled";

/// The room for the quotes of one reply.
#[derive(Clone, Copy)]
pub struct Budget {
    pub max_quotes: usize,
    /// A quote gets its full form only if all of them then take no more than this.
    pub full_bytes: usize,
    /// A quote whose short form would pass this is left out.
    pub max_bytes: usize,
}

impl Budget {
    /// With its opening, a reply then has about 400 tokens. Two short quotes may follow one that fills it.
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
    /// The passages of search's that the reply has so far.
    pub passages: Vec<PassageId>,
    /// Whether a quote that was new to the agent did not fit.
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

    /// The agent needs no quote from a note that it has read or written itself, even through a symbolic link.
    pub fn mark_note_as_seen(&self, note: &Path) {
        self.told.set(self.workspace.disk().real_path(note), &true);
    }

    fn has_seen_note(&self, note: &Path) -> bool {
        self.told.get::<bool>(self.workspace.disk().real_path(note)).is_some()
    }

    /// Like `take`, for what search has found.
    pub fn take_hits(&mut self, hits: &[Hit]) -> Option<PublicText> {
        // A quote leaves comments out, so it would show nothing of a match in one.
        self.take(hits.iter().filter(|hit| !hit.matches_only_in_comments).map(Quote::of_hit))
    }

    /// Returns a line for each of the first quotes that are new to the agent. Where the reply has no room for all of
    /// their passages, the last ones get their short form.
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

    /// Returns whether the quote is new to the agent. A pin or an instruction is a reminder of what the agent has
    /// loaded anyway, so it counts as new even if the agent has read its file.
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
    fn needs(&self, note: &Path, id: PassageId) -> bool {
        // What a subagent keeps for itself, as in `agent-memory/reviewer/`, is not pressed on other agents.
        let is_anothers_memory = |folder: &Path| {
            claude::SUBAGENT_FOLDERS.contains(&name_of(parent_of(folder)))
                && name_of(folder) != self.subagent_name
        };
        !note.ancestors().any(is_anothers_memory) && !self.has_seen_note(note) && self.told.is_new(id)
    }
}
