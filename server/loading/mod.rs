//! What agents load when they start, in their order and within their limits.
//!
//! `walk.rs` gives one agent's files. `memls context` (`agent_files.rs`) and Cursor's rule (`team_context.rs`) are
//! made from it, and both add what a memory folder itself puts forward (`memory_files.rs`).

mod agent_files;
mod audience;
mod limits;
mod measure;
mod memory_files;
mod named_paths;
mod team_context;
mod walk;

pub use agent_files::{at_start, union};
pub use audience::{is_subagents, not_loaded, subagent_of, would_load};
pub use limits::Fit;
pub use measure::{Loaded, index, lost_entries, name_lost};
pub use memory_files::{FORMAT_REASONS, always_on, memory_files};
pub use named_paths::names_path;
pub use team_context::TeamContext;
pub use walk::fit;

#[cfg(test)]
mod tests;
