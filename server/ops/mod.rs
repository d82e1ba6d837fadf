//! Everything that a user can ask for, in folders by subject. A request takes typed arguments and returns a result.
//! Nothing here prints, or knows which front end is asking.
//!
//! | Folder | Requests |
//! |---|---|
//! | `notes` | Add, move, merge, supersede and archive notes, and update indexes |
//! | `check` | Report, explain and fix findings |
//! | `history` | List changes, undo and restore |
//! | `review` | List what needs a person's judgement |
//! | `search`, `browse` | Find notes, and show them |
//! | `context` | Say what each agent loads |
//! | `init`, `setup` | Connect agents and git; trust paths and fetch the model |
//! | `routines` | The steps that some memory formats prescribe |
//!
//! # Adding a command that writes
//!
//! 1. Plan the `Change` in a file of `refactor/`, which never writes.
//! 2. Implement [`Operation`] in a file of the subject's folder here. `notes/renumber.rs` is the shortest example.
//! 3. Give it arguments in `cli/args/`, and call [`run`] from `cli/`.
//! 4. Add it to `properties/writers.rs`, which tests that it loses and leaks no word, and can be undone.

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
