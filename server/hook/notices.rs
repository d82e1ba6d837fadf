//! Puts memls's own troubles into the reply, as hosts show nobody the standard error of a hook.

use super::recorder::written_memory;
use super::reply::{Reply, WriteDecision, paragraphs};
use super::session_marks::SessionMarks;
use crate::host::{Event, Moment};
use crate::note::{PublicText, public};
use crate::workspace::Workspace;

const MAX_NOTICES: usize = 5;

/// Adds what the agent has yet to hear about the settings, skipped paths and the history. If the settings leave
/// unknown what is secret, the reply is dropped, as it could quote a secret, and a write to memory is refused.
pub fn add_to(
    reply: Option<Reply>,
    workspace: &Workspace,
    event: &Event,
    history_warning: Option<PublicText>,
) -> Option<Reply> {
    let reply = match workspace.layout.check_settings() {
        Ok(()) => reply,
        Err(error) if event.moment == Moment::BeforeWrite && writes_memory(workspace, event) => {
            let reason = public!(
                "memls stopped this write, and nothing was saved. It cannot tell what is secret until its settings are mended:\n- {}\nMend that, or ask the user to, and then write it again.",
                PublicText::from_outside(error)
            );
            return Some(Reply::StopWrite(WriteDecision::Deny, reason));
        }
        // The only refusal that can remain here is of a change to the settings. It quotes nothing, so it is kept.
        Err(_) => reply.filter(|reply| matches!(reply, Reply::StopWrite(..))),
    };
    // Only at these moments can a reply add text to what the model sees.
    let can_carry_context = match event.moment {
        Moment::SessionStart
        | Moment::Prompt
        | Moment::AfterWrite
        | Moment::AfterShell
        | Moment::AfterRead => true,
        Moment::BeforeWrite | Moment::Compaction | Moment::Stop => false,
    };
    if !can_carry_context {
        return reply;
    }
    let context = match reply {
        Some(Reply::Context(text)) => Some(text),
        None => None,
        // A reply that stops a write, or keeps the agent going, takes no notices.
        other => return other,
    };
    let told = SessionMarks::in_context(&workspace.layout.environment, event);
    let mut notices = workspace.layout.notices();
    // Each is told once, and again whenever a session starts. `mark` returns true only the first time.
    notices.retain(|notice| told.mark(("notice", &**notice)) || event.moment == Moment::SessionStart);
    let lines = history_warning.iter().chain(notices.iter().take(MAX_NOTICES));
    let lines = PublicText::join(lines.map(|notice| public!("- {}", notice.escaped())), "\n");
    if lines.is_empty() {
        return context.map(Reply::Context);
    }
    paragraphs([Some(public!("memls asks you to tell the user:\n{}", lines)), context]).map(Reply::Context)
}

fn writes_memory(workspace: &Workspace, event: &Event) -> bool {
    // Any file that an instruction file imports reaches the agent, and so counts as memory. `written_memory`
    // has only the files that the history keeps, which an imported source file is not.
    let is_imported = event.writes.iter().any(|write| workspace.is_imported(&write.path));
    is_imported || !written_memory(workspace, event).is_empty()
}
