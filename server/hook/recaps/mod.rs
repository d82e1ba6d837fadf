//! Carries work from one session to the next. A *recap* is a note in which the agent sums up its session.
//!
//! - `work`: whether a session has done enough to be worth a recap.
//! - `request`: when to ask the agent for a recap, and in what words. Where memory is in the ConKeeper format, it asks
//!   for that format's own update of its files, the *sync*, instead.
//! - `draft`: the session's summary, which the agent uses as a draft of its recap.
//! - `next_steps`: what the latest recap left to do, for a new session.
//! - `earlier_sessions`: names the command that answers a prompt about an earlier session.

mod draft;
pub mod earlier_sessions;
pub mod next_steps;
pub mod request;
mod work;
