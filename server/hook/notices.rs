//! Puts memls's own troubles into the answer, as most hosts show nobody the standard error of a hook.

use super::recorder::written_memory;
use super::reply::{Answer, Reply, ToolDecision, paragraphs};
use super::session_marks::SessionMarks;
use crate::host::{Event, Moment, UserMessage};
use crate::note::{PublicText, public};
use crate::workspace::Workspace;

const MAX_NOTICES: usize = 5;

/// Adds to `reply` the new notices about the settings, skipped paths and the history. The user is shown the notices
/// where the host allows. The agent gets them too, as it may be working with nobody watching.
pub fn add_to(
    reply: Option<Reply>,
    workspace: &Workspace,
    event: &Event,
    history_warning: Option<PublicText>,
) -> Answer {
    let reply = allowed_by_settings(reply, workspace, event);
    let mut notices = Vec::from_iter(history_warning);
    if event.moment.takes_context() {
        notices.extend(untold_notices(workspace, event));
    }
    if notices.is_empty() {
        return Answer { reply, warning: None };
    }
    let warning = PublicText::join(notices.iter().map(|notice| public!("memls: {}", notice.escaped())), "\n");
    let opening = match event.host.user_message {
        UserMessage::Unsupported => "memls asks you to tell the user:",
        UserMessage::SystemMessage | UserMessage::ProgressLine => "memls has warned the user:",
    };
    let lines = PublicText::join(notices.iter().map(|notice| public!("- {}", notice.escaped())), "\n");
    let for_agent = public!("{}\n{}", opening, lines);
    let reply = match reply {
        Some(Reply::Context(text)) => paragraphs([Some(for_agent), Some(text)]).map(Reply::Context),
        None if event.moment.takes_context() => Some(Reply::Context(for_agent)),
        // A reply that stops a write, or keeps the agent going, takes no notices.
        other => other,
    };
    Answer { reply, warning: Some(warning) }
}

/// If the settings leave unknown what is secret, the reply is dropped, as it could quote a secret, and a write to
/// memory is refused.
fn allowed_by_settings(reply: Option<Reply>, workspace: &Workspace, event: &Event) -> Option<Reply> {
    match workspace.layout.check_settings() {
        Ok(()) => reply,
        Err(error) if event.moment == Moment::BeforeWrite && writes_memory(workspace, event) => {
            let reason = public!(
                "memls stopped this write, and nothing was saved. It cannot tell what is secret until its settings are mended:\n- {}\nMend that, or ask the user to, and then write it again.",
                PublicText::from_outside(error)
            );
            Some(Reply::StopTool(ToolDecision::Deny, reason))
        }
        // Only a refusal is kept. Here it either stops a change to the settings or comes from a trigger, and neither
        // kind quotes a note while the settings are broken.
        Err(_) => reply.filter(|reply| matches!(reply, Reply::StopTool(..))),
    }
}

/// Each notice is told once, as `mark` is true only the first time, and again whenever a session starts.
fn untold_notices(workspace: &Workspace, event: &Event) -> Vec<PublicText> {
    let told = SessionMarks::in_context(&workspace.layout.environment, event);
    let is_due =
        |notice: &PublicText| told.mark(("notice", &**notice)) || event.moment == Moment::SessionStart;
    // The filter is lazy, so a notice past the limit is not marked, and is told at the next event.
    workspace.layout.notices().into_iter().filter(is_due).take(MAX_NOTICES).collect()
}

fn writes_memory(workspace: &Workspace, event: &Event) -> bool {
    // Any file that an instruction file imports reaches the agent, and so counts as memory. `written_memory`
    // has only the files that the history keeps, which an imported source file is not.
    let is_imported = event.writes.iter().any(|write| workspace.is_imported(&write.path));
    is_imported || !written_memory(workspace, event).is_empty()
}
