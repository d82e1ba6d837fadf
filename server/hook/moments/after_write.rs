//! A tool has written files. The history records them, and the agent hears what came of the write.

use crate::hook::call::HookCall;
use crate::hook::reply::Reply;
use crate::hook::tool_report;

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // A hook reads no note until it needs one, so the written files are read now.
    for write in &call.event.writes {
        call.workspace.load(&write.path);
    }
    let changes = call.recorder.after_write(&call.workspace, &call.event);
    tool_report::report(call, &changes)
}
