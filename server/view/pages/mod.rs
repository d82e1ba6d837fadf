//! One file for each page. The templates are in `../templates`.
//!
//! - `timeline`: the front page, with notes by date.
//! - `search`: a search and its hits.
//! - `note`: one note.
//! - `history`: a note's earlier versions.
//! - `sessions`: the project's sessions, and a search of what was said in them.
//! - `session`: one session, and what memls did in it.
//! - `loads`: what each agent loads at start.
//! - `review`: what needs the user's decision.
//! - `dismissed`: what the user has set aside in the review.
//! - `projects`: the memory of all projects.
//! - `action`: previewing, applying and undoing a change.
//! - `done`: what an action did, and the recent changes.

pub mod action;
pub mod dismissed;
pub mod done;
pub mod history;
pub mod loads;
pub mod note;
pub mod projects;
pub mod review;
pub mod search;
pub mod session;
pub mod sessions;
pub mod timeline;
