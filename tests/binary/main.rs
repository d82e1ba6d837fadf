//! Tests that drive the real binary, each in a project and a home folder of its own.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::unwrap_used,
    clippy::indexing_slicing,
    clippy::string_slice,
    reason = "these are tests"
)]

#[cfg(unix)]
mod adopt;
mod baseline;
mod broken_settings;
mod check;
#[cfg(unix)]
mod check_alarms;
mod check_causes;
mod check_fixes;
mod check_formats;
#[cfg(unix)]
mod check_since;
mod claude_code;
mod client;
mod context;
mod cursor_rule;
mod first_release;
#[cfg(unix)]
mod git;
mod hidden_words;
mod history;
#[cfg(unix)]
mod history_follows;
mod hook;
mod hook_guards;
mod hook_hosts;
#[cfg(unix)]
mod hook_loss;
mod hook_moments;
mod hook_noise;
mod hook_protocol;
mod hook_recall;
mod hook_sessions;
#[cfg(unix)]
mod hostile;
mod index;
mod init;
mod init_hooks;
mod journals;
mod mcp;
mod merge_notes;
#[cfg(unix)]
mod merges;
mod model;
mod moves;
mod new;
mod one_memory;
#[cfg(unix)]
mod plain_text;
#[cfg(unix)]
mod plugin;
mod project;
#[cfg(unix)]
mod projects;
mod protocol;
mod protocol_crossing;
mod protocol_editing;
mod protocol_notes;
mod protocol_requests;
mod protocol_search;
mod refine;
mod review;
mod rules;
mod search;
mod search_cache;
#[cfg(unix)]
mod second_release;
mod secret_names;
mod sessions;
mod sessions_claude;
#[cfg(unix)]
mod stale_paths;
mod status;
mod sync;
mod tiny_model;
mod transcript;
mod triggers;
#[cfg(unix)]
mod trust;
mod unarchive;
#[cfg(windows)]
mod windows;
mod writing;
