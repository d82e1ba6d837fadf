//! The one way to write. Every command, fix, undo and editor action takes the same steps:
//!
//! 1. `prepare` locks the trees, plans again, refuses to expose git-ignored text, and adds the generated files.
//! 2. `Prepared::commit` records the change in the history, and applies it.
//!
//! `preview` is the first step without the locks. The code that applies a change is private to `commit`.

mod commit;
pub mod cursor_rule;
pub mod diff;
pub mod editor;
mod error;
mod exposure;
mod locks;
mod plan;
mod prepare;
pub mod recording;
pub mod state_file;
pub mod warnings;

#[cfg(test)]
pub use commit::apply_for_test;
pub use commit::replace_merge_result;
pub use error::Error;
pub use exposure::exposes;
pub use plan::{HistoryMode, Planned};
pub use prepare::{Planner, prepare, preview};
pub use warnings::Warning;
