//! The one way to write. Every command, fix, undo and editor action takes the same steps:
//!
//! 1. `prepare` locks the trees, plans again, refuses to expose git-ignored text, and adds the generated files.
//! 2. `Prepared::commit` records the change in the history, and applies it.
//!
//! `preview` is the first step without the locks. The code that applies a change is private to `commit`.
//!
//! | Module | Job |
//! |---|---|
//! | `plan` | `Planned`, a change that has yet to be written |
//! | `prepare` | Step 1: locks, plans again and checks the plan |
//! | `locks` | Which folders to lock |
//! | `exposure` | Keeps git-ignored text out of files that git sees |
//! | `cursor_rule` | Generates the Cursor rule that holds what other agents load |
//! | `commit` | Step 2: records the change, and writes the files |
//! | `recording` | Enters the change in the history |
//! | `editor` | Splits a change between the disk and an editor |
//! | `state_file` | Reads and replaces the files that memls owns |
//! | `diff` | Shows a change, masked |
//! | `warnings` | What a change leaves for the user to look at |
//! | `error` | Why a change was not written |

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
pub use commit::{EditorState, replace_merge_result};
pub use error::Error;
pub use exposure::exposes;
pub use plan::{HistoryMode, Planned};
pub use prepare::{Planner, prepare, preview};
pub use warnings::Warning;
