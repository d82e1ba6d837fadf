//! Keeps a subagent from hearing again what was quoted in its task.
//!
//! The task is given before the subagent has an id, and the event of its start does not say which task is its own. So
//! the session keeps a list of the tasks that are waiting. A subagent that starts counts as told what all of those
//! quote. That is exact for one task, and for several it errs towards telling a passage twice.

use super::quotes::RECALLED;
use crate::hook::session_marks::SessionMarks;
use crate::host::{Environment, Event};
use crate::search::PassageId;

const WAITING_TASKS: &str = "waiting tasks";
const STARTED_SUBAGENTS: &str = "started subagents";

pub(super) fn record_task(environment: &Environment, event: &Event, quoted: &[PassageId]) {
    SessionMarks::in_session(environment, event).push(WAITING_TASKS, &quoted);
}

/// Marks what its task quoted as told to the subagent that is starting.
pub fn claim_task_marks(environment: &Environment, event: &Event) {
    let session = SessionMarks::in_session(environment, event);
    let tasks: Vec<Vec<PassageId>> = session.list(WAITING_TASKS);
    session.push(STARTED_SUBAGENTS, &());
    if session.list::<()>(STARTED_SUBAGENTS).len() >= tasks.len() {
        session.unmark(WAITING_TASKS);
        session.unmark(STARTED_SUBAGENTS);
    }
    let told = SessionMarks::in_context(environment, event);
    for id in tasks.first().into_iter().flatten().filter(|id| tasks.iter().all(|task| task.contains(id))) {
        if told.mark(id) {
            told.push(RECALLED, id);
        }
    }
}
