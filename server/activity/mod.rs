//! The *activity log*: what the hook did in each session, and what the agent did next. The hook writes it, and
//! `memls status` and the viewer read it.
//!
//! Each session has a file `activity/<project>/<session>.jsonl` in the state folder, where both names are hashes. The
//! file's time of change is that of the agent's last call. A passage is known only by its file and line, so the log has
//! no prompt, no command and no text of a note.
//!
//! ```text
//! {"time":"2026-05-04T10:01:00Z","step":{"started":{"agent":"claude","session":"7d1c2a90"}}}
//! {"time":"2026-05-04T10:01:02Z","step":{"recalled":{"file":"/shop/memory/pool.md","line":7}}}
//! {"time":"2026-05-04T10:01:09Z","step":{"opened":"/shop/memory/pool.md"}}
//! ```
//!
//! - `entry`: one line of the log.
//! - `files`: where the files are, and how they are kept small.
//! - `writer`: adds to a session's log.
//! - `reader`: reads a project's logs back.

mod entry;
mod files;
mod reader;
#[cfg(test)]
mod tests;
mod writer;

pub use entry::Place;
pub use reader::{Action, ActionKind, SessionActivity, sessions_of, stamps_of};
pub use writer::ActivityLog;
