//! Turns the results of operations into text. Nothing here prints: a command passes one of these functions to
//! `PublicText::render`, and prints what that returns.

pub mod diff;
pub mod findings;
pub mod first_screen;
pub mod formats;
pub mod history;
pub mod hits;
pub mod projects;
pub mod review;
