//! Keeps a subagent from hearing again what was quoted in its task.
//!
//! The task is given before the subagent has an id, and the event of its start does not say which task is its own. So
//! the session keeps a list of the tasks that are waiting. When a subagent starts, a passage counts as told to it only
//! if every waiting task quotes that passage. That is exact for one task, and for several it errs towards telling a
//! passage twice.

use super::quotes::RECALLED;
use crate::hook::session_marks::SessionMarks;
use crate::host::{Environment, Event};
use crate::search::PassageId;

/// The key of a list that has, for each waiting task, the passages that were quoted in it.
const WAITING_TASKS: &str = "waiting tasks";
/// The key of a list that serves as a counter: each subagent that starts adds an empty item. Once there are as many
/// items as tasks, no task is waiting, and both lists are cleared.
const STARTED_SUBAGENTS: &str = "started subagents";

pub(super) fn record_task(environment: &Environment, event: &Event, quoted: &[PassageId]) {
    SessionMarks::in_session(environment, event).push(WAITING_TASKS, &quoted);
}

/// Records that the subagent which is starting has been told the passages in its task.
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
        // The mark keeps the passage from being quoted again. The `RECALLED` list brings it back after a compaction.
        if told.mark(id) {
            told.push(RECALLED, id);
        }
    }
}
