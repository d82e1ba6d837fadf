//! What the hook does at each moment of an agent's session.
//!
//! To add one: add a variant to `host::Moment`, name the event in the `events` of each host that sends it, and give
//! it a file here with a `respond` function. `memls init` then registers it.

mod after_read;
mod after_tool;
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
        Moment::AfterWrite => after_tool::respond_to_write(call),
        Moment::AfterShell => after_tool::respond_to_command(call),
        Moment::AfterRead => after_read::respond(call),
        Moment::Stop => stop::respond(call),
        // `HookCall::new` has already forgotten what the agent was told, and there is nothing else to do.
        Moment::Compaction => None,
    }
}
