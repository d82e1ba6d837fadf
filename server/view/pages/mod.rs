//! One file for each page, beside its template.

pub mod change;
pub mod history;
pub mod loads;
pub mod note;
pub mod projects;
pub mod review;
pub mod search;
pub mod timeline;
