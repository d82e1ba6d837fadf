//! The agent is about to give a subagent a task: the notes that bear on the task are added to its text. They cannot be
//! chosen later, as the event for the subagent's start does not say what its task is.

use crate::hook::call::HookCall;
use crate::hook::recall;
use crate::hook::reply::Reply;
use crate::host::Task;
use crate::note::PublicText;

pub fn respond(call: &mut HookCall) -> Option<Reply> {
    let task = call.event.task.as_ref()?;
    let input = public_input(task)?;
    Some(Reply::ExtendTask { input, addition: recall::for_task(&call.workspace, &call.event, task)? })
}

/// Returns the tool's input as JSON, which the reply must repeat whole. Returns `None` if the input has a secret:
/// printing the secret would leak it, and masking it would change the task.
fn public_input(task: &Task) -> Option<PublicText> {
    let if_free_of_secrets =
        |text: &str| Some(PublicText::from_outside(text)).filter(|masked| **masked == *text);
    // In JSON, an escaped quote or line break can hide a secret from its pattern. So each value is tried alone too.
    for text in task.input.values().filter_map(|value| value.as_str()) {
        if_free_of_secrets(text)?;
    }
    if_free_of_secrets(&serde_json::to_string(&task.input).ok()?)
}
