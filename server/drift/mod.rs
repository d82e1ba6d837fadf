//! Finds where notes have drifted from the code: the paths, names and commands that they mention and the project no
//! longer has.

pub mod claims;
pub mod code_paths;
pub mod mentions;
pub mod past;
pub mod samples;
pub mod stale_paths;
pub mod tasks;
