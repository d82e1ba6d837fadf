//! The agent has read a file: it hears of the notes about that file. If its context is filling up, it may also be
//! asked to write a *recap*, a note that sums up the session.

use crate::hook::call::HookCall;
use crate::hook::recall;
use crate::hook::recaps::request;
use crate::hook::reply::{Reply, paragraphs, room_beside};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // `recall::after_tool` also serves writes and shell commands. It takes what the reply says already, so as not to
    // repeat it, and the pinned commands that the agent failed to use. After a read, both are empty.
    let said_already = "";
    let recalled =
        recall::after_tool(&call.workspace, &call.event, &call.used_files, /* pins */ &[], said_already);
    // `room_beside` gives the bytes that the reply has left after the recalled notes.
    let recap = request::after_tool(call, room_beside(recalled.as_ref()));
    paragraphs([recalled, recap]).map(Reply::Context)
}
