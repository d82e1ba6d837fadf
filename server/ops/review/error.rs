//! Why a request about the review list failed.

use std::path::PathBuf;

use crate::ops::Error;

/// The item is not on the list, or the file of dismissals cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ReviewError {
    #[error("no item has the id {0}; it may be settled, or need the paths or --home that listed it")]
    NoSuchItem(String),
    #[error("that item is no longer on the list")]
    ItemGone,
    #[error("{path}: its format is version {version}, which needs a newer memls")]
    NewerDismissals { path: PathBuf, version: u64 },
}

impl From<ReviewError> for Error {
    fn from(reason: ReviewError) -> Self {
        Self::failed(reason)
    }
}
