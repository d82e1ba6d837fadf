//! Requests that set memls up: agents, git, trust and the model.

pub mod model;
pub mod trust;
