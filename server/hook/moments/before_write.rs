//! The agent is about to write: the guard may stop it, and the history takes the files as they still are.

use crate::hook::call::HookCall;
use crate::hook::guard;
use crate::hook::reply::Reply;

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    let objection = guard::judge(&mut call.workspace, &call.event);
    call.recorder.before_write(&call.workspace, &call.event);
    objection
}
