//! Requests that set memls itself up: trusting paths outside a repository, and fetching the model for search.

pub mod model;
pub mod trust;
