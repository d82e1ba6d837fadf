//! What the hook does at each moment of an agent's session. Each file is named after its variant of `host::Moment`.
//! `Compaction` gives no reply, and has no file.
//!
//! To add a moment:
//!
//! 1. Add a variant to `host::Moment`, and name the event in the `events` of each host that sends it. If another
//!    moment has the same event, tell the two apart in `host/event.rs`.
//! 2. Give it a file here with a `respond` function, and an arm below.
//! 3. Say in the match in `ops/init/hook_items.rs` which tools it is for, so that `memls init` registers it.
//! 4. Say in `Moment::takes_context` whether its reply can carry text for the model.
//! 5. If files are written at it, see how `mod.rs`, `call.rs`, `notices.rs`, `recorder.rs` and `faults.rs` in `hook/`
//!    use `Moment`.

mod after_read;
mod after_shell;
mod after_write;
mod before_write;
mod delegation;
mod prompt;
mod session_start;
mod stop;
mod subagent_start;

use super::call::HookCall;
use super::recall;
use super::reply::{Reply, paragraphs, room_beside};
use crate::host::Moment;

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    let reply = reply_at_moment(call);
    let HookCall { workspace, event, .. } = call;
    // A compaction drops the passages that the hook had quoted from the agent's context. Some hosts send no
    // `SessionStart` afterwards, so the passages are quoted again in the next reply that can carry text for the model.
    if !event.moment.takes_context() || !recall::is_catch_up_due(&workspace.layout.environment, event) {
        return reply;
    }
    let text = match reply {
        Some(Reply::Context(text)) => Some(text),
        Some(other) => return Some(other),
        None => None,
    };
    let repeated = recall::catch_up(workspace, event, room_beside(text.as_ref()));
    paragraphs([text, repeated]).map(Reply::Context)
}

fn reply_at_moment(call: &mut HookCall) -> Option<Reply> {
    match call.event.moment {
        Moment::SessionStart => session_start::respond(call),
        Moment::Delegation => delegation::respond(call),
        Moment::SubagentStart => subagent_start::respond(call),
        Moment::Prompt => prompt::respond(call),
        Moment::BeforeWrite => before_write::respond(call),
        Moment::AfterWrite => after_write::respond(call),
        Moment::AfterShell => after_shell::respond(call),
        Moment::AfterRead => after_read::respond(call),
        Moment::Stop => stop::respond(call),
        // `HookCall::new` has already cleared the record of what the agent was told. Nothing else is needed.
        Moment::Compaction => None,
    }
}
