//! A tool has written files. The history records them, and the agent is told of any faults or losses they caused.

use crate::hook::call::HookCall;
use crate::hook::reply::Reply;
use crate::hook::{tool_report, triggers};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // After an edit, a trigger's prerequisite, such as `cargo test` before a push, must succeed again.
    triggers::after_write(call);
    // Outside a dedicated tree, a file must be read to learn whether it is memory that the history keeps.
    for write in &call.event.writes {
        if call.workspace.layout.dedicated_root(&write.path).is_none() {
            call.workspace.load(&write.path);
        }
    }
    let changes = call.recorder.after_write(&call.workspace, &call.event);
    // Only a shell command can depart from a command pin, so there are no pins to report.
    tool_report::report(call, &changes, /* pins */ &[])
}
