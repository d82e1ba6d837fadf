//! Turns the results of operations into text. Nothing here prints: a command passes one of these functions to
//! `PublicText::render`, and prints what that returns.
//!
//! | Module | Renders |
//! |---|---|
//! | `branch` | What `check --since` says beside its findings |
//! | `diff` | The files of a change |
//! | `findings` | The full text report of `check` |
//! | `first_screen` | Its short report for a terminal |
//! | `formats` | JSON, GitHub annotations, Markdown and SARIF |
//! | `history` | The list of recorded changes |
//! | `hits` | Search results |
//! | `projects` | The list of home memory folders |
//! | `review` | The items that need a decision |
//! | `sessions` | Past sessions, and what was found in them |
//! | `status` | The screen of `memls status` |
//! | `triggers` | The list of triggers |

mod branch;
pub mod diff;
pub mod findings;
pub mod first_screen;
pub mod formats;
pub mod history;
pub mod hits;
pub mod projects;
pub mod review;
pub mod sessions;
pub mod status;
pub mod triggers;
