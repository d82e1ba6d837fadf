//! Requests that add, move, merge and retire notes, and keep their indexes current.
//!
//! Each command has a file that implements `Operation` around a plan from `refactor/`. Two files are different:
//! `merge_driver` is called by git, and `destination` chooses the folder that MCP writes to.

pub mod adopt;
pub mod archive;
pub mod destination;
mod error;
pub mod index;
pub mod merge_driver;
pub mod merge_notes;
pub mod move_note;
pub mod new_note;
pub mod new_pin;
pub mod new_recap;
pub mod new_record;
pub mod renumber;
pub mod supersede;
