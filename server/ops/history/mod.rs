//! Requests about earlier versions of files.
//!
//! `undo` and `restore` write, and share `reversal`. `list` shows the changes, with the diffs of `diff`. `forget` and
//! `take_over` change only the store, and `editor` feeds it from the language server.

mod diff;
mod editor;
mod error;
mod forget;
mod list;
pub mod restore;
mod reversal;
mod take_over;
pub mod undo;

pub use editor::{has_changes, observe_in_background};
pub use forget::forget;
pub use list::{ChangeRow, FileRow, ListChanges, Listing, of_note};
pub use take_over::take_over;
