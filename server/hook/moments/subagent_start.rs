//! A subagent starts: it hears of the errors in its own memory, such as a `MEMORY.md` that is cut off, and gets the
//! notes that always apply.

use super::session_start::report_errors;
use crate::hook::call::HookCall;
use crate::hook::recall;
use crate::hook::reply::{Reply, paragraphs, room_beside};
use crate::host::{INDEX_REASON, Start};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    let HookCall { workspace, event, .. } = call;
    let layout = workspace.layout.clone();
    recall::claim_task_marks(&layout.environment, event);
    let project = layout.project_of(&event.cwd);
    let start = Start { subagent: Some(&event.subagent_name), ..layout.start(&project, &event.cwd) };
    // Only its own memory is read. The main agent has heard of the errors in the rest.
    for source in (event.host.loads)(&start) {
        if source.reason == INDEX_REASON && start.has(&source.path) {
            workspace.load(&source.path);
        }
    }
    let report = report_errors(workspace, &event.cwd);
    let notes = recall::catch_up(workspace, event, room_beside(report.as_ref()));
    paragraphs([report, notes]).map(Reply::Context)
}
