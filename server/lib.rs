//! memls: a language server and checker for the Markdown in which coding agents keep their memory.
//!
//! The interface is the `memls` command. This library exists to be called by it.

mod activity;
mod cache;
mod change;
mod cli;
mod dialect;
mod disk;
mod drift;
mod engine;
#[cfg(test)]
mod fixture;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod history;
mod hook;
mod host;
mod ide;
#[cfg(test)]
mod layers;
mod loading;
mod lsp;
mod mcp;
mod model;
mod note;
mod ops;
mod progress;
mod refactor;
mod rules;
mod search;
mod secrets;
mod sessions;
mod syntax;
mod triggers;
mod trust;
mod vcs;
mod view;
mod workspace;
mod write;

pub use cli::run;
