//! A subagent starts: it hears of the errors in its own memory, such as a `MEMORY.md` too long to load whole, and
//! gets the notes that always apply.

use super::session_start::report_errors;
use crate::hook::call::HookCall;
use crate::hook::recall;
use crate::hook::reply::{Reply, paragraphs, room_beside};
use crate::host::{INDEX_REASON, Start};

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    let HookCall { workspace, event, .. } = call;
    let layout = workspace.layout.clone();
    // The hook may have added quotes to the subagent's task. They are marked as told, so that none is given twice.
    recall::claim_task_marks(&layout.environment, event);
    let project = layout.project_of(&event.cwd);
    let start = Start { subagent: Some(&event.subagent_name), ..layout.start(&project, &event.cwd) };
    // `loads` lists the files that the host would load for this subagent, each with a reason. `INDEX_REASON` marks a
    // `MEMORY.md`. Only that memory is read, if it exists, as the main agent has heard of the errors in the rest.
    for source in (event.host.loads)(&start) {
        if source.reason == INDEX_REASON && start.has(&source.path) {
            workspace.load(&source.path);
        }
    }
    let report = report_errors(workspace, &event.cwd);
    // `catch_up` quotes the notes that always apply, within the bytes that the reply has left.
    let notes = recall::catch_up(workspace, event, room_beside(report.as_ref()));
    paragraphs([report, notes]).map(Reply::Context)
}
