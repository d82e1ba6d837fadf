//! The user has sent a prompt: the agent hears of the notes that bear on it.

use crate::hook::call::HookCall;
use crate::hook::recall;
use crate::hook::reply::Reply;

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // To recall is to search memory for the prompt's words. `Reply::Context` adds what is found to what the model
    // reads.
    recall::at_prompt(&call.workspace, &call.event).map(Reply::Context)
}
