//! A tool has written a file, or a command has run and may have written any. The agent hears what memory lost, which
//! faults are new, and which notes are about the files that it used.

use crate::history::Observed;
use crate::hook::call::HookCall;
use crate::hook::reply::{Reply, paragraphs};
use crate::hook::{faults, recall};

pub fn respond_to_write(call: &mut HookCall) -> Option<Reply> {
    for write in &call.event.writes {
        call.workspace.load(&write.path);
    }
    let changes = call.recorder.after_write(&call.workspace, &call.event);
    report(call, &changes)
}

pub fn respond_to_command(call: &mut HookCall) -> Option<Reply> {
    let changes = call.recorder.after_unseen_writes(&call.workspace.layout, &call.event);
    report(call, &changes)
}

fn report(call: &mut HookCall, changes: &[Observed]) -> Option<Reply> {
    let faults = faults::report(&mut call.workspace, &call.event, changes);
    let used_files = std::mem::take(&mut call.used_files).with_created(changes);
    let said_already = faults.as_deref().unwrap_or_default();
    let recalled = recall::after_tool(&mut call.workspace, &call.event, &used_files, said_already);
    paragraphs([faults, recalled]).map(Reply::Context)
}
