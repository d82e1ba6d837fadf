//! Recognises the hook's own words in a prompt. When the hook keeps an agent going, Copilot and Gemini CLI send its
//! reason back as a prompt. Recall for that would use up the one mention of notes that the user never asked about.

use super::session_marks::SessionMarks;
use crate::host::{Environment, Event, Moment};
use crate::syntax::Slice;

/// Only the start of a text is compared, as an event lacks the middle of a long prompt.
const COMPARED_BYTES: usize = 200;

/// Remembers the reason for which the agent is kept going.
pub fn remember(environment: &Environment, event: &Event, reason: &str) {
    SessionMarks::in_session(environment, event).set(key(reason), &true);
}

/// Whether the event is a prompt that repeats such a reason.
pub fn is_own(environment: &Environment, event: &Event) -> bool {
    event.moment == Moment::Prompt
        && SessionMarks::in_session(environment, event).get::<bool>(key(&event.prompt)).is_some()
}

fn key(text: &str) -> impl std::hash::Hash {
    ("own prompt", text.trim().before(COMPARED_BYTES))
}
