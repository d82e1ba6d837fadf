//! A shell command has run, and may have written any file. So all of memory is compared with the history. The agent
//! hears of any text lost and any new fault in the changed files, and of the notes about the command and its error.

use crate::hook::call::HookCall;
use crate::hook::reply::Reply;
use crate::hook::{tool_report, triggers};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // A *pin* in memory names the one right command for a task. These are the pins that the command did not follow.
    let departed_pins = triggers::after_shell(call);
    let changes = call.recorder.after_unseen_writes(&call.workspace.layout, &call.event);
    tool_report::report(call, &changes, &departed_pins)
}
