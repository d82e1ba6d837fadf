//! `memls hook`, which an agent runs at each of its events: a payload comes in, and a reply may go out.
//!
//! `moments/` has one file for each kind of event. The other files here are the parts that the moments put together.
//! The hook never replies `allow`, which would skip the user's own permission prompt. When all is well it says nothing.
//!
//! The parts:
//!
//! - `call`: one run of the hook, which each moment is handed.
//! - `linked_paths`: the name under which a linked file is memory.
//! - `guard`: whether to stop a write.
//! - `recorder`: keeping the history current.
//! - `attribution`: which session made a change.
//! - `before_changes`: memory as it was before a change.
//! - `tool_report`: what is said after a write or a command.
//! - `faults`: the new faults in changed files.
//! - `loss`: the text that has gone from memory.
//! - `recall`: the notes that bear on a prompt or a file.
//! - `departures`: the notes that name a file which was just moved or deleted.
//! - `stranded`: the memory that a renamed project left behind.
//! - `notices`: memls's own troubles.
//! - `session_marks`: what an agent has been told already.
//! - `reply`: the answer, in each host's JSON.

mod attribution;
mod before_changes;
mod call;
mod departures;
mod faults;
mod guard;
mod linked_paths;
mod loss;
mod moments;
mod notices;
mod recall;
mod recorder;
pub mod reply;
mod session_marks;
mod stranded;
mod tool_report;

use crate::engine::{OpenError, OpenOptions, Snapshot};
use crate::host::{Environment, Event, Moment, PayloadError};
use crate::note::PublicText;
use call::HookCall;

#[derive(Debug, thiserror::Error)]
pub enum HookError {
    #[error(transparent)]
    Payload(#[from] PayloadError),
    #[error(transparent)]
    Open(#[from] OpenError),
}

#[derive(Default)]
pub struct HookOutput {
    /// A line of JSON for the host, or nothing.
    pub reply: PublicText,
    /// For standard error, as not every kind of event takes a reply that could carry it.
    pub history_warning: Option<PublicText>,
}

/// Answers one payload, the JSON that a host sends for an event.
pub fn respond(environment: &Environment, payload: &str) -> Result<HookOutput, HookError> {
    let event = Event::read(payload, environment)?;
    // Most tools and commands write no file, and need no workspace to be opened.
    if matches!(event.moment, Moment::BeforeWrite | Moment::AfterWrite) && event.writes.is_empty() {
        return Ok(HookOutput::default());
    }
    // The agent's working folder counts, and not the hook's own. No note is read until a moment needs it.
    let snapshot =
        Snapshot::open(&environment.tolerating_bad_settings(&event.cwd), &OpenOptions::on_demand())?;
    let mut call = HookCall::new(snapshot.workspace, event);
    let reply = moments::respond(&mut call);
    let history_warning = call.recorder.take_warning();
    let reply = notices::add_to(reply, &call.workspace, &call.event, history_warning.clone());
    Ok(HookOutput {
        reply: reply.map(|reply| reply.to_json(&call.event)).unwrap_or_default(),
        history_warning,
    })
}
