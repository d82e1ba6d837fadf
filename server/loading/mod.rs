//! What agents load when they start, in their order and within their limits.
//!
//! - `walk` lists one agent's files, with their imports.
//! - `limits` compares a file with its limit.
//! - `measure` gives a loaded file's size and its masked text.
//! - `agent_files` turns the walk into what `memls context` shows.
//! - `memory_files` lists a memory folder's files that should load at start, such as notes with `relevance: always`.
//! - `team_context` makes the text of the Cursor rule that `memls context --cursor` generates.
//! - `audience` tells which agents load a given memory, if any.
//! - `unloaded` lists the indexes that a given agent does not load.
//! - `named_paths` tells whether instructions name a file.
//! - `triggers` tells which triggers hold for an agent.

mod agent_files;
mod audience;
mod limits;
mod measure;
mod memory_files;
mod named_paths;
mod team_context;
pub mod triggers;
mod unloaded;
mod walk;

pub use agent_files::{AtStart, at_start, union};
pub use audience::{is_subagents, not_loaded, subagent_of, usual_start_folder, would_load};
pub use limits::Fit;
pub use measure::{CostlyLine, Loaded, ShareOfLimit, index, lost_entries, name_lost};
pub use memory_files::{FORMAT_REASONS, always_on, memory_files};
pub use named_paths::names_path;
pub use team_context::TeamContext;
pub use unloaded::unloaded_indexes;
pub use walk::{SkipCause, Skipped, fit};

#[cfg(test)]
mod tests;
