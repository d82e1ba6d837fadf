//! What the agent hears after a tool has written a file or a command has run: what memory lost, which faults are new,
//! which notes bear on what it did, and whether a recap is due.

use super::call::HookCall;
use super::recaps::request;
use super::reply::{Reply, paragraphs, room_beside};
use super::{cut_values, faults, recall};
use crate::history::Observed;
use crate::loading::triggers::ActivePin;

/// `changes` are the memory files that the history has just found changed, and `pins` those that a command departed
/// from. Returns `None` if there is nothing to say.
pub fn report(call: &mut HookCall, changes: &[Observed], pins: &[ActivePin]) -> Option<Reply> {
    let faults = faults::report(&mut call.workspace, &call.event, changes);
    // The files that the tool read or wrote. For those that it created, the whole text counts as new.
    let used_files = std::mem::take(&mut call.used_files).with_created(changes);
    // `recall` finds the notes about those files. It is given the report of faults, so as not to repeat that.
    let said_already = faults.as_deref().unwrap_or_default();
    let recalled = recall::after_tool(&call.workspace, &call.event, &used_files, pins, said_already);
    let text = paragraphs([cut_values::report(&call.workspace, &call.event), faults, recalled]);
    let recap = request::after_tool(call, room_beside(text.as_ref()));
    paragraphs([text, recap]).map(Reply::Context)
}
