//! `memls hook`, which an agent runs at each of its events: a payload comes in, and a reply may go out.
//!
//! `moments/` has one file for each kind of event. The other files here are the parts that the moments put together.
//! The hook never replies `allow`, which would skip the user's own permission prompt. When all is well it says nothing.
//!
//! The parts:
//!
//! - `call`: one run of the hook, which each moment is handed.
//! - `session_folder`: the project that the session began in.
//! - `linked_paths`: the name under which a linked file is memory.
//! - `guard`: whether to stop a write.
//! - `uncovering`: whether a write makes private text public.
//! - `triggers`: whether to stop a command or an edit that memory forbids.
//! - `recorder`: keeping the history current.
//! - `attribution`: which session made a change.
//! - `before_changes`: memory as it was before a change.
//! - `tool_report`: what is said after a write or a command.
//! - `faults`: the new faults in changed files.
//! - `cut_values`: front matter that the host cut short as it saved a note.
//! - `loss`: the text that has gone from memory.
//! - `own_prompts`: the hook's own words, when a host sends them back as a prompt.
//! - `recall`: the notes that bear on a prompt, a task, a file or an error.
//! - `recaps`: carrying work from one session to the next.
//! - `standing`: a rule in the user's prompt that is worth a note.
//! - `phrases`: finding phrases in a prompt.
//! - `departures`: the notes that name a file which was just moved or deleted.
//! - `missing_index`: the index that an agent does not load itself.
//! - `stranded`: the memory that a renamed project left behind.
//! - `notices`: memls's own troubles.
//! - `session_marks`: what an agent has been told already.
//! - `quoting`: a note's words within a reply.
//! - `reply`: the answer, in each host's JSON.

mod attribution;
mod before_changes;
mod call;
mod cut_values;
mod departures;
mod faults;
mod guard;
mod linked_paths;
mod loss;
mod missing_index;
mod moments;
mod notices;
mod own_prompts;
mod phrases;
mod quoting;
mod recall;
mod recaps;
mod recorder;
pub mod reply;
mod session_folder;
mod session_marks;
mod standing;
mod stranded;
mod tool_report;
mod triggers;
mod uncovering;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::engine::{OpenError, OpenOptions, Snapshot};
use crate::host::{Environment, Event, Host, Moment, PayloadError};
use crate::note::PublicText;
use call::HookCall;
use reply::{Answer, Reply};
use session_marks::SessionMarks;

#[derive(Debug, thiserror::Error)]
pub enum HookError {
    #[error(transparent)]
    Payload(#[from] PayloadError),
    #[error(transparent)]
    Open(#[from] OpenError),
}

#[derive(Default)]
pub struct HookOutput {
    /// The JSON for the host, or nothing.
    pub reply: PublicText,
    /// For standard error, as not every host can show its user a warning.
    pub history_warning: Option<PublicText>,
}

/// Answers one payload, the JSON that a host sends for an event. `agent` is the host that `--agent` names.
pub fn respond(
    environment: &Environment,
    agent: Option<&'static Host>,
    payload: &str,
) -> Result<HookOutput, HookError> {
    let event = Event::read(payload, agent, environment)?;
    // A tool that neither writes a file nor runs a command needs no workspace to be opened.
    let does_nothing = matches!(event.moment, Moment::BeforeWrite | Moment::AfterWrite)
        && event.writes.is_empty()
        && event.commands.is_empty();
    if does_nothing || is_answered_already(environment, &event) {
        return Ok(HookOutput::default());
    }
    // Some hosts send the hook's own request to go on back as a prompt, which is not the user's.
    if own_prompts::is_own(environment, &event) {
        return Ok(HookOutput::default());
    }
    let Event { host, name, .. } = event;
    // A panic becomes a warning, as a host can take a failed hook for a refusal of the tool call.
    catch_unwind(AssertUnwindSafe(|| answer(environment, event))).unwrap_or_else(|_| {
        let warning = Some("memls: an internal error; this step of the agent went unchecked.".into());
        Ok(HookOutput { reply: Answer { reply: None, warning }.to_json(host, name), history_warning: None })
    })
}

/// Whether the host has run memls for this very event from another settings file. A write is judged each time, so that
/// no mistake here can let a secret through.
fn is_answered_already(environment: &Environment, event: &Event) -> bool {
    let Some(fingerprint) = event.fingerprint else { return false };
    let marks = SessionMarks::in_session(environment, event);
    event.moment != Moment::BeforeWrite && marks.is_second_mark(("event", event.name, fingerprint))
}

fn answer(environment: &Environment, mut event: Event) -> Result<HookOutput, HookError> {
    // The project is found from the folder that the payload names, and not from this process's working folder.
    event.cwd = session_folder::find(environment, &event.working_folder);
    // No note is read until a moment needs it.
    let snapshot = Snapshot::open(&environment.tolerant_in_folder(&event.cwd), &OpenOptions::on_demand())?;
    let mut call = HookCall::new(snapshot.workspace, event);
    let reply = moments::respond(&mut call).map(|reply| session_folder::explain_paths(reply, &call.event));
    if let Some(Reply::KeepGoing(reason)) = &reply {
        own_prompts::remember(environment, &call.event, reason);
    }
    let history_warning = call.recorder.take_warning();
    let answer = notices::add_to(reply, &call.workspace, &call.event, history_warning.clone());
    Ok(HookOutput { reply: answer.to_json(call.event.host, call.event.name), history_warning })
}
