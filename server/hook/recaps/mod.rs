//! Carries work from one session to the next.
//!
//! - `work`: whether a session has done enough to be worth a recap.
//! - `request`: when to ask for a recap, or for ConKeeper's sync, and in what words.
//! - `draft`: the session's summary, for the agent to start from.
//! - `next_steps`: what the latest recap left to do, for a new session.
//! - `earlier_sessions`: names the command that answers a prompt about an earlier session.

mod draft;
pub mod earlier_sessions;
pub mod next_steps;
pub mod request;
mod work;
