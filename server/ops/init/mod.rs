//! `memls init`: connects a project's agents to memls, or takes that out again.
//!
//! | Module | Job |
//! |---|---|
//! | `run` | Chooses the agents, and takes the steps for each |
//! | `hooks` | The step that registers `memls hook` |
//! | `hook_items` | What a hook looks like in the settings, and which ones are missing |
//! | `hook_files` | Edits the file that holds the hooks, in each of its forms |
//! | `mcp` | The step that registers `memls mcp` |
//! | `instructions` | The step that points an agent to another agent's instruction file, such as `CLAUDE.md` |
//! | `memory` | The step that points an agent to the project's `MEMORY.md` |
//! | `merges` | The step of `--git`, which sets up the merge driver |
//! | `plan` | What the steps have decided so far |
//! | `json` | Edits JSON settings, and keeps their layout |
//! | `toml_tables` | Adds and removes a table of TOML settings |
//! | `leads` | The line that those two steps add to an instruction file, such as an `@path` import |
//! | `marked_lines` | Adds and removes a line of an instruction file |
//! | `error` | Why `init` failed |
//!
//! A new kind of set-up is a file with an `add` and a `remove`, listed in `STEPS` in `run.rs`. A new hook event or tool
//! needs only its line in the `Host` value under `host/`.

mod error;
mod hook_files;
mod hook_items;
mod hooks;
mod instructions;
mod json;
mod leads;
mod marked_lines;
mod mcp;
mod memory;
mod merges;
mod plan;
mod run;
mod toml_tables;

#[cfg(feature = "fuzzing")]
pub use json::Json;
pub use run::{Init, loses_hooks, runs_hooks, would_lead_to};
