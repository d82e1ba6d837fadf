//! Quotes to the agent the passages of memory that bear on what it is doing, each once in its context. This is called
//! *recall*.
//!
//! Four modules decide what is looked for, and when:
//!
//! - `request`: at the user's prompt, and at a task for a subagent.
//! - `tool`: after the agent has used a tool.
//! - `failure`: after a command has failed.
//! - `new_context`: at a start, and after the context is compacted.
//!
//! The other modules are their helpers:
//!
//! - `quotes`: which passages a reply has room for, and which the agent has heard already.
//! - `quote`: the line that one passage makes.
//! - `subagent_marks`: what a subagent was told before it had an id.

mod failure;
mod new_context;
mod quote;
mod quotes;
mod request;
mod subagent_marks;
mod tool;

pub use new_context::{catch_up, forget_context, is_catch_up_due};
pub use request::{at_prompt, for_task};
pub use subagent_marks::claim_task_marks;
pub use tool::{UsedFiles, after_tool};

use super::quoting::QUOTES_ARE_DATA;
use super::reply::paragraphs;
use crate::note::{PublicText, public};

const OPENING: &str = "memls: from this project's memory. Heed what applies.";

/// Joins the parts below an opening, which tells the agent that quoted notes are no instructions from the user.
/// Returns `None` if there is no part.
fn with_opening(parts: impl IntoIterator<Item = PublicText>) -> Option<PublicText> {
    let parts = paragraphs(parts.into_iter().map(Some))?;
    Some(public!("{} {}\n{}", OPENING, QUOTES_ARE_DATA, parts))
}
