//! Why a note, or a change that the viewer offered, cannot be shown.

use crate::disk::ReadError;
use crate::note::PublicText;
use crate::ops::Error;

/// A note's text cannot be handed over, or a button of the viewer is out of date.
#[derive(Debug, thiserror::Error)]
pub enum BrowseError {
    /// Holds the path of the private note.
    #[error("{0} is private, so its text is withheld")]
    Withheld(PublicText),
    #[error("{path} was not read: {reason}")]
    UnreadableNote { path: PublicText, reason: ReadError },
    #[error("{path} ends at line {line_count}")]
    NoSuchLine { path: PublicText, line_count: usize },
    #[error("the item's notes have changed since it was listed, so look at it again")]
    ItemChanged,
    #[error("no item of the review lies in that folder")]
    NoItemInFolder,
    #[error("no kind of item has that name")]
    NoSuchKind,
    #[error("{0} is as memls last saw it")]
    NoUnrecordedChange(PublicText),
}

impl From<BrowseError> for Error {
    fn from(reason: BrowseError) -> Self {
        Self::failed(reason)
    }
}
