//! What a user can ask for, in folders by subject: a typed request in; a change, warnings and a result out. Nothing here
//! prints, or knows which front end is asking.

pub mod browse;
pub mod check;
pub mod context;
mod error;
pub mod history;
pub mod init;
pub mod live_memory;
pub mod live_search;
pub mod lookup;
pub mod notes;
mod operation;
mod planned;
#[cfg(test)]
mod properties;
pub mod review;
pub mod routines;
pub mod search;
pub mod select;
pub mod setup;
mod stores;

pub use error::Error;
pub use operation::{NotAsShown, Operation, Written, run};

pub use crate::write::{Planned, Warning};
