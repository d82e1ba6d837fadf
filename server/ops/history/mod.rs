//! Requests about earlier versions of files.
//!
//! | Module | Job |
//! |---|---|
//! | `undo` | Takes back a change of memls's |
//! | `restore` | Brings back an earlier version, or deleted notes |
//! | `reversal` | What those two share |
//! | `list` | Lists the recorded changes |
//! | `diff` | Decides whether an earlier version's lines may be shown |
//! | `forget` | Erases a file's history |
//! | `take_over` | Claims the history of a project's old path |
//! | `editor` | Records the notes that an editor opens and saves |
//! | `error` | Why a request was refused or failed |

mod diff;
mod editor;
mod error;
mod forget;
mod list;
pub mod restore;
mod reversal;
mod take_over;
pub mod undo;

pub use editor::{has_recorded_changes, record_in_background};
pub use forget::forget;
pub use list::{ChangeRow, FileRow, ListChanges, Listing, NoteHistory, note_history};
pub use take_over::take_over;
