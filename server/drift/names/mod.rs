//! Finds the names of functions, types and constants that a note mentions and the project's code no longer has.
//!
//! Git's history is too slow to read during a check. So `WantedNames::gather` reads it beforehand and stores the result
//! with the workspace, and the `stale-name` rule only asks `removal`.
//!
//! - `mentioned` finds the names in a note.
//! - `source` finds the names in a line of code.
//! - `present` collects those that the code has now.
//! - `history` reads from git when each was removed.
//! - `wanted` joins the three for each project.
//! - `removal` looks up one mention in the result.
//! - `declarations` finds where the code declares a name, for the editor.

mod declarations;
mod history;
mod mentioned;
mod present;
mod removal;
mod source;
mod wanted;

pub use declarations::{Declaration, DeclarationSearch};
pub use mentioned::{mentioned_names, mentions_a_lost_name};
pub use removal::{Removal, removal};
pub use source::{identifiers, without_comment};
pub use wanted::WantedNames;

/// Names and lines are stored, and cached on disk, only as this hash.
fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.trim().as_bytes())
}
