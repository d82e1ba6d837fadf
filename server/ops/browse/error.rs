//! Why a note cannot be shown.

use crate::disk::ReadError;
use crate::note::PublicText;
use crate::ops::Error;

/// The note exists, but its text cannot be handed over.
#[derive(Debug, thiserror::Error)]
pub enum BrowseError {
    /// Holds the path of the private note.
    #[error("{0} is private, so its text is withheld")]
    Withheld(PublicText),
    #[error("{path} was not read: {reason}")]
    UnreadableNote { path: PublicText, reason: ReadError },
    #[error("{path} ends at line {line_count}")]
    NoSuchLine { path: PublicText, line_count: usize },
}

impl From<BrowseError> for Error {
    fn from(reason: BrowseError) -> Self {
        Self::failed(reason)
    }
}
