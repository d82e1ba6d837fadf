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
//! 5. If files are written at it, see how `mod.rs`, `recorder.rs` and `faults.rs` in `hook/` use `Moment`.

mod after_read;
mod after_shell;
mod after_write;
mod before_write;
mod prompt;
mod session_start;
mod stop;

use super::call::HookCall;
use super::reply::Reply;
use crate::host::Moment;

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    match call.event.moment {
        Moment::SessionStart => session_start::respond(call),
        Moment::Prompt => prompt::respond(call),
        Moment::BeforeWrite => before_write::respond(call),
        Moment::AfterWrite => after_write::respond(call),
        Moment::AfterShell => after_shell::respond(call),
        Moment::AfterRead => after_read::respond(call),
        Moment::Stop => stop::respond(call),
        // `HookCall::new` has already forgotten what the agent was told, and there is nothing else to do.
        Moment::Compaction => None,
    }
}
