//! The agent is about to end its turn. It is told to go on if memory has changed without the hook's knowledge and has
//! lost text or gained faults, or if the settings ask for a recap, a note that sums up the session.

use crate::hook::call::HookCall;
use crate::hook::faults;
use crate::hook::reply::{Reply, paragraphs};
use crate::hook::session_marks::SessionMarks;
use crate::note::PublicText;

const RECAP_REQUEST: &str = "This project keeps a recap of each session. If this one did or learned anything worth \
    keeping, pipe <summary><request/><investigated/><learned/><completed/><next_steps/><notes/></summary>, filled in, \
    to `memls new recap` (with --home for Claude Code's own memory).";

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // `is_retry` means that a hook has kept the agent going once already, or that its turn was broken off. It may then
    // stop, and what it changed meanwhile is told at the next event.
    if call.event.is_retry {
        return None;
    }
    // These are the writes that no event announced, such as a script's. The history records them now.
    let changes = call.recorder.after_unseen_writes(&call.workspace.layout, &call.event);
    let faults = faults::report(&mut call.workspace, &call.event, &changes);
    paragraphs([faults, recap_request(call)]).map(Reply::KeepGoing)
}

/// Asks for a recap if the settings want one. The host sends this event after every turn, so the request is marked as
/// made, and comes once a session.
fn recap_request(call: &HookCall) -> Option<PublicText> {
    let layout = &call.workspace.layout;
    let marks = SessionMarks::in_session(&layout.environment, &call.event);
    // `mark` is true only the first time.
    if layout.settings_at(&call.event.cwd).asks_for_recap && marks.mark(("recap", &call.event.cwd)) {
        return Some(RECAP_REQUEST.into());
    }
    None
}
