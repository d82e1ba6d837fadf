//! Finds where notes have drifted from the code: the paths, names and commands that they mention and the project no
//! longer has. The rules `stale-path`, `stale-name` and `stale-command` report it, and search marks it in a hit.
//!
//! `mentions`, `names` and `tasks` find what a note mentions, and `stale_paths` and `names` ask git what became of it.
//! `claims`, `past` and `samples` then judge from the prose whether the note says that it exists today. Their words
//! are all in `word_lists`.

pub mod claims;
pub mod code_paths;
pub mod mentions;
pub mod names;
pub mod past;
pub mod samples;
pub mod stale_paths;
pub mod tasks;
#[rustfmt::skip]
pub mod word_lists;
