//! The agent is about to write. The guard may refuse the write, as when it would add a secret. The history records the
//! files as they still are, so that their text can be brought back.

use crate::hook::call::HookCall;
use crate::hook::guard;
use crate::hook::reply::Reply;

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    let objection = guard::judge(&mut call.workspace, &call.event);
    call.recorder.before_write(&call.workspace, &call.event);
    objection
}
