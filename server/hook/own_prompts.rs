//! Recognises the hook's own words in a prompt. When an agent is about to end its turn, the hook may tell it to keep
//! going, and give a reason. Copilot and Gemini CLI send that reason back to the hook as if the user had typed it.
//!
//! The hook must not search memory for such a prompt. It quotes each passage to an agent only once, and would waste
//! that one time on something that the user never asked about.

use super::session_marks::SessionMarks;
use crate::host::{Environment, Event, Moment};
use crate::syntax::Slice;

/// Only the start of a text is compared, as `Event::prompt` keeps only the two ends of a long prompt.
const COMPARED_BYTES: usize = 200;

/// Remembers the reason that the hook gave when it told the agent to keep going.
pub fn remember(environment: &Environment, event: &Event, reason: &str) {
    SessionMarks::in_session(environment, event).set(key(reason), &true);
}

/// Whether the event is a prompt that repeats a reason passed to `remember`.
pub fn is_own(environment: &Environment, event: &Event) -> bool {
    event.moment == Moment::Prompt
        && SessionMarks::in_session(environment, event).get::<bool>(key(&event.prompt)).is_some()
}

fn key(text: &str) -> impl std::hash::Hash {
    ("own prompt", text.trim().before(COMPARED_BYTES))
}
