//! Brings a new context up to date: it gets the notes with `relevance: always`, and after a compaction the passages
//! that the old context was given. Only the ids of those passages were kept, so each is read and masked afresh.
//!
//! This is called *catching up*. It happens when a session or a subagent starts. Some hosts send no such event after
//! a compaction, and their agents catch up at the next prompt or tool.

use super::quote::Quote;
use super::quotes::{Budget, Quotes, RECALLED};
use super::with_opening;
use crate::dialect::capture::MAX_ALWAYS_ON_FILES;
use crate::hook::session_marks::SessionMarks;
use crate::host::{ContextLoss, Environment, Event};
use crate::note::{PublicText, public};
use crate::search::{Occasion, PassageId, Recall};
use crate::workspace::Workspace;

/// The key of the list of passages that a compaction has taken from the agent, the earliest first.
const LOST: &str = "lost";
/// Catching up may take half of a reply. At a start, the same reply may also have to list the errors in memory, and
/// quote an index that the agent does not load itself.
const MAX_BYTES: usize = 3_000;
/// The room for the opening and the lines between the quotes.
const FRAME_BYTES: usize = 350;

/// Forgets what the agent was told. After a compaction, the ids of the recalled passages are kept for `catch_up`.
pub fn forget_context(environment: &Environment, event: &Event, loss: ContextLoss) {
    let marks = SessionMarks::in_context(environment, event);
    // A host may announce one compaction twice before any catching up, so the list from the first time is kept.
    let mut lost: Vec<PassageId> = marks.get(LOST).unwrap_or_default();
    lost.extend(marks.list::<PassageId>(RECALLED));
    marks.forget();
    if loss == ContextLoss::Compacted && !lost.is_empty() {
        marks.set(LOST, &lost);
    }
}

/// Whether a compaction has taken passages that have yet to be said again.
pub fn is_catch_up_due(environment: &Environment, event: &Event) -> bool {
    SessionMarks::in_context(environment, event).get::<Vec<PassageId>>(LOST).is_some()
}

/// Returns what the context lacks, in no more than `room` bytes. Of the lost passages, the latest come first. One that
/// does not fit can be recalled again as usual.
pub fn catch_up(workspace: &Workspace, event: &Event, room: usize) -> Option<PublicText> {
    let mut quotes = Quotes::new(workspace, event)?;
    let max_bytes = room.min(MAX_BYTES).checked_sub(FRAME_BYTES)?;
    // Passages are quoted in full only up to two thirds of the room, and in a short form after that, so that a few
    // long notes cannot crowd out the rest.
    quotes.budget = Budget { max_quotes: MAX_ALWAYS_ON_FILES, full_bytes: max_bytes * 2 / 3, max_bytes };
    let mut lost: Vec<PassageId> = quotes.told.get(LOST).unwrap_or_default();
    quotes.told.unmark(LOST);
    lost.reverse();
    let recall = Recall::open(&workspace.layout, &event.cwd);
    let mut parts = Vec::new();
    if let Some(lines) = quotes.take_hits(&recall.due_at(Occasion::Start, &quotes)) {
        parts.push(public!("Notes that always apply:\n{}", lines));
    }
    if quotes.has_left_out {
        parts.push("More notes have `relevance: always` than fit here.".into());
    }
    if let Some(lines) = quotes.take(recall.again(&lost, &quotes).iter().map(Quote::of_repeated)) {
        parts.push(public!("Recalled before the context was compacted:\n{}", lines));
    }
    with_opening(parts)
}
