//! Why a note cannot be shown.

use crate::disk::ReadError;
use crate::note::PublicText;
use crate::ops::Error;

/// The note exists, but its text cannot be handed over. `{0}` is the note's path.
#[derive(Debug, thiserror::Error)]
pub enum BrowseError {
    #[error("{0} is private, so its text is withheld")]
    Withheld(PublicText),
    #[error("{0} was not read: {1}")]
    UnreadableNote(PublicText, ReadError),
    #[error("{0} ends at line {1}")]
    NoSuchLine(PublicText, usize),
}

impl From<BrowseError> for Error {
    fn from(reason: BrowseError) -> Self {
        Self::failed(reason)
    }
}
