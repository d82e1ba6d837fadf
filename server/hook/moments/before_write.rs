//! The agent is about to write, or to run a command. A trigger may refuse that, and the guard may refuse a write, as
//! when it would add a secret. The history records the files as they still are, so that their text can be brought back.

use crate::hook::call::HookCall;
use crate::hook::reply::Reply;
use crate::hook::{guard, triggers};
use crate::note::public;

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    // Triggers must read the files as they still are, so they come first. The guard lays each file's proposed text
    // over the disk as an open buffer, and later reads would get that text.
    let by_triggers = triggers::before_tool(call);
    if call.event.writes.is_empty() {
        return by_triggers;
    }
    let by_guard = guard::judge(&mut call.workspace, &call.event);
    call.recorder.before_write(&call.workspace, &call.event);
    match (by_triggers, by_guard) {
        (Some(Reply::StopTool(first, reason)), Some(Reply::StopTool(second, further_reason))) => {
            Some(Reply::StopTool(first.max(second), public!("{}\n{}", reason, further_reason)))
        }
        (by_triggers, by_guard) => by_triggers.or(by_guard),
    }
}
