//! The user has sent a prompt: the agent hears of the notes that bear on it, of a standing instruction in it, and of
//! the command that finds an earlier session which it asks about.

use crate::hook::call::HookCall;
use crate::hook::recaps::earlier_sessions;
use crate::hook::reply::{Reply, paragraphs};
use crate::hook::{recall, standing};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // To recall is to search memory for the prompt's words. It comes first, or it would find this very prompt in
    // ConKeeper's queue.
    let recalled = recall::at_prompt(&call.workspace, &call.event);
    let on_sessions = earlier_sessions::advise(&call.workspace, &call.event);
    // `Reply::Context` adds the text to what the model reads.
    paragraphs([recalled, standing::notice(call), on_sessions]).map(Reply::Context)
}
