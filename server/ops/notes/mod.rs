//! Requests that add, move, merge and retire notes, and keep their indexes current. Most implement `Operation` around a
//! plan from `refactor/`.
//!
//! | Module | Job |
//! |---|---|
//! | `new_note` | Writes a note |
//! | `new_record` | Writes a decision record |
//! | `new_pin` | Records the one right command for a task |
//! | `new_recap` | Writes the summary of a session |
//! | `save_note` | Writes a note for an agent, over MCP |
//! | `edit_note` | Replaces a piece of a note's text, over MCP |
//! | `destination` | Chooses the folder that MCP writes a note to |
//! | `move_note` | Moves or renames a note |
//! | `renumber` | Gives a decision record the next free number |
//! | `merge_notes` | Merges notes into one |
//! | `supersede` | Marks notes as replaced |
//! | `archive` | Moves notes to the archive |
//! | `unarchive` | Brings notes back from it |
//! | `adopt` | Copies in memory that a moved project left behind |
//! | `index` | Updates indexes, and shortens a full one |
//! | `merge_driver` | Merges two versions of an index, for git |
//! | `error` | Why a request was refused or failed |

pub mod adopt;
pub mod archive;
pub mod destination;
pub mod edit_note;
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
pub mod save_note;
pub mod supersede;
pub mod unarchive;
