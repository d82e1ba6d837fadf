//! The agent is about to end its turn. The hook tells it to go on in two cases:
//!
//! - A write that no event announced has made memory lose text or gain faults.
//! - It is time for the agent to write a *recap*, a note that sums up the session.

use crate::hook::call::HookCall;
use crate::hook::faults;
use crate::hook::recaps::request;
use crate::hook::reply::{Reply, paragraphs, room_beside};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // `is_retry` means that a hook has kept the agent going once already, or that its turn was broken off. The agent
    // may then stop, and what it changed meanwhile is told at the next event.
    if call.event.is_retry {
        return None;
    }
    // These are the writes that no event announced, such as a script's. The history records them now.
    let changes = call.recorder.after_unseen_writes(&call.workspace.layout, &call.event);
    let faults = faults::report(&mut call.workspace, &call.event, &changes);
    let recap = request::at_stop(call, room_beside(faults.as_ref()));
    paragraphs([faults, recap]).map(Reply::KeepGoing)
}
