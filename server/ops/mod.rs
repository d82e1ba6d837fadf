//! What a user can ask for, one file each: a typed request in; a change, warnings and a result out. Nothing here
//! prints, or knows which front end is asking.

pub mod actions;
pub mod adopt;
pub mod agent;
pub mod archive;
mod baseline;
pub mod check;
pub mod context;
mod context_report;
pub mod cursor_rule;
pub mod destination;
mod error;
pub mod explain;
pub mod facets;
pub mod fix;
pub mod history;
mod history_diff;
pub mod index;
pub mod init;
pub mod live_memory;
pub mod live_search;
pub mod loads;
pub mod merge_driver;
pub mod merge_notes;
pub mod model;
pub mod move_note;
pub mod new_note;
pub mod new_pin;
pub mod new_recap;
pub mod new_record;
pub mod note_details;
mod operation;
pub mod projects;
#[cfg(test)]
mod properties;
pub mod proposal;
pub mod read_note;
pub mod refine;
pub mod renumber;
pub mod report;
pub mod restore;
mod reversal;
pub mod review;
pub mod search;
mod select;
pub mod supersede;
pub mod sync;
pub mod timeline;
pub mod trust;
pub mod undo;

pub use error::Error;
pub use operation::{Operation, Written, run};

pub use crate::write::{Planned, Warning};
