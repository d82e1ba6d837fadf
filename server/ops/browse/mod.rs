//! Requests that show memory to a reader, and the changes that a reader previews before applying them.

mod error;
pub mod facets;
pub mod note_details;
pub mod projects;
pub mod proposal;
pub mod read_note;
pub mod timeline;
