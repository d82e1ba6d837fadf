//! Finds where notes have drifted from the code: the paths, names and commands that they mention and the project no
//! longer has. The rules `stale-path`, `stale-name` and `stale-command` report it, and search marks it in a hit.
//!
//! - `mentions` finds the paths and commands in a note.
//! - `code_paths` finds the file that such a path means.
//! - `stale_paths` asks git what became of a path that is gone.
//! - `stale_links` does the same for a link to code.
//! - `names` does the same for the names of functions and types.
//! - `tasks` reads commands such as `npm run build`, and the files that define them.
//! - `claims` judges whether a mention says that the thing exists today.
//! - `past` recognises notes and sentences that tell of the past.
//! - `samples` recognises examples, and text written for any project.
//! - `word_lists` has the words by which prose is judged. It is laid out by hand, to keep the lists short.

pub mod claims;
pub mod code_paths;
pub mod mentions;
pub mod names;
pub mod past;
pub mod samples;
pub mod stale_links;
pub mod stale_paths;
pub mod tasks;
#[rustfmt::skip]
pub mod word_lists;
