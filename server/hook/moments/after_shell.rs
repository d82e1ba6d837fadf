//! A shell command has run, and may have written any file. The history looks at all of memory, and the agent hears
//! what came of the changes that it finds, and what memory has on the command and on its error.

use crate::hook::call::HookCall;
use crate::hook::reply::Reply;
use crate::hook::{tool_report, triggers};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    let departed_pins = triggers::after_shell(call);
    let changes = call.recorder.after_unseen_writes(&call.workspace.layout, &call.event);
    tool_report::report(call, &changes, &departed_pins)
}
