//! Everything that a user can ask for, in folders by subject. A request takes typed arguments and returns a result.
//! Nothing here prints, or knows which front end is asking.
//!
//! | Folder | Requests |
//! |---|---|
//! | `notes` | Add, move, merge, supersede and archive notes, and update indexes |
//! | `check` | Report, explain and fix findings |
//! | `history` | List changes, undo and restore |
//! | `review` | List what needs a person's judgement |
//! | `search` | Find notes |
//! | `sessions` | List, sum up and search agents' past sessions |
//! | `browse` | Show notes and projects |
//! | `context` | Say what each agent loads |
//! | `init` | Connect agents and git |
//! | `status` | Say whether memls is at work, and what to do next |
//! | `setup` | Trust paths, and fetch the model |
//! | `routines` | The steps that some memory formats prescribe |
//!
//! | Shared file | Job |
//! |---|---|
//! | `operation` | The trait of every request that writes, and what carries one out |
//! | `planned` | The usual ways to finish a plan with its remarks and warnings |
//! | `select` | Which notes and which tree a command's arguments mean |
//! | `lookup` | Which note a client of MCP or the viewer means, and whether it may be shown |
//! | `home_memories` | The home memory of all of a user's projects |
//! | `live_memory` | A project's memory, kept current for MCP and the viewer |
//! | `live_search` | Searching that memory |
//! | `error` | Why a request did not succeed |
//! | `properties` | Property tests of all the requests that write |
//!
//! # Adding a command
//!
//! One that only reads needs a function in its subject's folder here, and steps 3 to 6. One that writes needs all:
//!
//! 1. Plan the `Change` in a file of `refactor/`, which never writes.
//! 2. Implement [`Operation`] in a file of the subject's folder here. `notes/renumber.rs` is the shortest example.
//! 3. Choose its group in `memls --help`. Declare its arguments in `cli/args/<group>.rs`, and list it in `Command` in
//!    `cli/args/mod.rs`.
//! 4. Write its function in `cli/commands/<group>.rs`. One that writes passes its `Operation` to `cli::writing::run`,
//!    which calls [`run`] here and prints the result. That brings `--dry-run` and all the steps of writing.
//! 5. Add its line to `dispatch` in `cli/mod.rs`.
//! 6. Give it an example in `cli/help.rs`.
//! 7. Add it to `properties/writers.rs`, which tests that it loses and leaks no word, and can be undone.

pub mod browse;
pub mod check;
pub mod context;
mod error;
pub mod history;
mod home_memories;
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
pub mod sessions;
pub mod setup;
pub mod status;

pub use error::Error;
pub use operation::{NotAsShown, Operation, Written, run};

pub use crate::write::{Planned, Warning};
