//! One file for each page. The templates are in `../templates`.

pub mod action;
pub mod history;
pub mod loads;
pub mod note;
pub mod projects;
pub mod review;
pub mod search;
pub mod timeline;
