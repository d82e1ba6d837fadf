//! The agent has read a file: it hears of the notes about that file, and whether a recap is due.

use crate::hook::call::HookCall;
use crate::hook::recall;
use crate::hook::recaps::request;
use crate::hook::reply::{Reply, paragraphs, room_beside};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // Nothing else is in this reply that the recalled notes could repeat.
    let said_already = "";
    let recalled =
        recall::after_tool(&call.workspace, &call.event, &call.used_files, /* pins */ &[], said_already);
    let recap = request::after_tool(call, room_beside(recalled.as_ref()));
    paragraphs([recalled, recap]).map(Reply::Context)
}
