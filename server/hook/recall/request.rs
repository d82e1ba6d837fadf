//! Recalls what bears on a request: the user's prompt, or the task that an agent gives a subagent. To *recall* is to
//! search memory and quote the best passages. `Event::prompt` holds the text of either kind of request.

use super::quotes::Quotes;
use super::{subagent_marks, with_opening};
use crate::hook::session_marks::SessionMarks;
use crate::host::{Event, Task};
use crate::note::PublicText;
use crate::search::Recall;
use crate::workspace::Workspace;

/// Returns the quotes that bear on the user's prompt, or `None` if there is none that is new to the agent.
pub fn at_prompt(workspace: &Workspace, event: &Event) -> Option<PublicText> {
    quote_for_prompt(&mut Quotes::new(workspace, event)?, event)
}

/// Returns the quotes that bear on a subagent's task. The subagent's context starts empty, so a passage is quoted even
/// if the main agent has been told it.
pub fn for_task(workspace: &Workspace, event: &Event, task: &Task) -> Option<PublicText> {
    let mut quotes = Quotes::new(workspace, event)?;
    quotes.told = SessionMarks::none();
    quotes.subagent_name = &task.subagent_name;
    let text = quote_for_prompt(&mut quotes, event);
    // The subagent has no id yet. The quoted passages are stored, to be marked as told to it when it starts.
    subagent_marks::record_task(&workspace.layout.environment, event, &quotes.passages);
    text
}

fn quote_for_prompt(quotes: &mut Quotes, event: &Event) -> Option<PublicText> {
    if event.prompt.is_empty() {
        return None;
    }
    let hits = Recall::for_prompt(&quotes.workspace.layout, &event.cwd, &event.prompt, quotes);
    with_opening(quotes.take_hits(&hits))
}
