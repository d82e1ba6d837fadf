//! What the agent hears after a tool has written a file or a command has run: what memory lost, which faults are new,
//! which notes bear on what it did, and whether it should now write a *recap*, a note that sums up the session.

use super::call::HookCall;
use super::recaps::request;
use super::reply::{Reply, paragraphs, room_beside};
use super::{cut_values, faults, recall};
use crate::history::Observed;
use crate::loading::triggers::ActivePin;

/// `changes` are the memory files that the history has just found changed, and `pins` are the pinned commands whose
/// task the agent's command did in another way. Returns `None` if there is nothing to say.
pub fn report(call: &mut HookCall, changes: &[Observed], pins: &[ActivePin]) -> Option<Reply> {
    let faults = faults::report(&mut call.workspace, &call.event, changes);
    // The files that the tool read or wrote. `with_created` marks the ones that the tool created.
    let used_files = std::mem::take(&mut call.used_files).with_created(changes);
    // `recall` finds the notes about those files. It is given the report of faults, so as not to repeat that.
    let said_already = faults.as_deref().unwrap_or_default();
    let recalled = recall::after_tool(&call.workspace, &call.event, &used_files, pins, said_already);
    // `cut_values` reports a front matter value that the host cut short while saving the note.
    let text = paragraphs([cut_values::report(&call.workspace, &call.event), faults, recalled]);
    let recap = request::after_tool(call, room_beside(text.as_ref()));
    paragraphs([text, recap]).map(Reply::Context)
}
