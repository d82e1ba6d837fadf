//! One function for each command, which turns its arguments into a request of `ops/` and prints the result.
//!
//! There is one file for each group of `memls --help`, as in `args/`.

pub mod check;
pub mod find;
pub mod get_back;
pub mod servers;
pub mod set_up;
pub mod write;
