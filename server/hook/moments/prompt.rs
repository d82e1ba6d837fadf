//! The user has sent a prompt: the agent hears of the notes that bear on it. If the prompt gives a *standing
//! instruction*, such as "from now on, run the tests first", the agent is asked to keep it. If the prompt asks about an
//! earlier session, the agent is told which command finds that session.

use crate::hook::call::HookCall;
use crate::hook::recaps::earlier_sessions;
use crate::hook::reply::{Reply, paragraphs};
use crate::hook::{recall, standing};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // To recall is to search memory for the prompt's words. It must come before `standing::notice`, which may save the
    // instruction to a queue file in memory. The search would otherwise find the prompt's own sentence there.
    let recalled = recall::at_prompt(&call.workspace, &call.event);
    let on_sessions = earlier_sessions::advise(&call.workspace, &call.event);
    // `Reply::Context` adds the text to what the model reads.
    paragraphs([recalled, standing::notice(call), on_sessions]).map(Reply::Context)
}
