//! Requests about findings.
//!
//! `run` is the `check` command, which uses `fix` and `baseline` and returns a `report`. `explain` says what a rule
//! is for, and `actions` gives an editor the fixes and refactorings at a place.

pub mod actions;
mod baseline;
mod error;
pub mod explain;
pub mod fix;
pub mod report;
pub mod run;

pub use run::{Check, Checked};
