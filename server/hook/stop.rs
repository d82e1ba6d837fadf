//! The end of a turn, when a project that wants one asks for a recap.

use super::session_marks::SessionMarks;
use crate::host::Event;
use crate::note::PublicText;
use crate::workspace::Workspace;

/// The host stops after every turn, so a mark keeps this to once a session.
pub fn recap_request(workspace: &Workspace, event: &Event) -> Option<PublicText> {
    if !workspace.layout.settings_at(&event.cwd).asks_for_recap {
        return None;
    }
    let is_first = SessionMarks::in_session(&workspace.layout.environment, event).mark(("recap", &event.cwd));
    is_first.then_some(
        "This project keeps a recap of each session. If this one did or learned anything worth keeping, pipe \
         <summary><request/><investigated/><learned/><completed/><next_steps/><notes/></summary>, filled in, to `memls new recap` (with --home for Claude Code's own memory).".into())
}
