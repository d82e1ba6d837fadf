//! The agent has read a file: it hears of the notes about that file.

use crate::hook::call::HookCall;
use crate::hook::recall;
use crate::hook::reply::Reply;

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // Nothing else is in this reply that the recalled notes could repeat.
    let said_already = "";
    recall::after_tool(&call.workspace, &call.event, &call.used_files, /* pins */ &[], said_already)
        .map(Reply::Context)
}
