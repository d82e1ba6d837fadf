//! Requests about earlier versions of files.
//!
//! | Module | Job |
//! |---|---|
//! | `undo` | Takes back a change of memls's |
//! | `restore` | Brings back an earlier version, or deleted notes |
//! | `reversal` | The steps that `undo` and `restore` share |
//! | `list` | Lists the recorded changes |
//! | `note_history` | All that is kept of one note, for the viewer |
//! | `recent` | Lists memls's own changes, and whether each can be undone |
//! | `diff` | Withholds the diff of an earlier version that may hold private text |
//! | `forget` | Erases a file's history |
//! | `take_over` | Gives a project that has moved the history of its old path |
//! | `editor` | Records the notes that an editor opens and saves |
//! | `error` | Why a request was refused or failed |

mod diff;
mod editor;
mod error;
mod forget;
mod list;
mod note_history;
pub mod recent;
pub mod restore;
mod reversal;
mod take_over;
pub mod undo;

pub use editor::{has_recorded_changes, record_in_background};
pub use forget::forget;
pub use list::{ChangeRow, FileRow, ListChanges, Listing};
pub use note_history::{NoteHistory, note_history, path_of_gone_note};
pub use take_over::take_over;
