//! The agent is about to end its turn. It is told to go on if memory has changed without the hook's knowledge and has
//! lost text or gained faults, or if a recap is due, a note that sums up the session.

use crate::hook::call::HookCall;
use crate::hook::faults;
use crate::hook::recaps::request;
use crate::hook::reply::{Reply, paragraphs, room_beside};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // `is_retry` means that a hook has kept the agent going once already, or that its turn was broken off. It may then
    // stop, and what it changed meanwhile is told at the next event.
    if call.event.is_retry {
        return None;
    }
    // These are the writes that no event announced, such as a script's. The history records them now.
    let changes = call.recorder.after_unseen_writes(&call.workspace.layout, &call.event);
    let faults = faults::report(&mut call.workspace, &call.event, &changes);
    let recap = request::at_stop(call, room_beside(faults.as_ref()));
    paragraphs([faults, recap]).map(Reply::KeepGoing)
}
