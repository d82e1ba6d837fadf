//! Connects a project's agents to memls, or takes that out again.
//!
//! A new kind of set-up is a file with an `add` and a `remove`, listed in `STEPS` in `run.rs`. A new hook
//! event or tool needs only its line in the host's description.

mod error;
mod hooks;
mod json;
mod marked_lines;
mod mcp;
mod memory;
mod merges;
mod plan;
mod run;

#[cfg(feature = "fuzzing")]
pub use json::Json;
pub use run::{Init, would_lead_to};
