//! Why a request about the review list failed.

use std::path::PathBuf;

use crate::note::PublicText;
use crate::ops::Error;

/// The item is not on the list, or the file of dismissals cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ReviewError {
    #[error("no item has the id {0}; it may be settled, or need the paths or --home that listed it")]
    NoSuchItem(String),
    #[error("nothing that is dismissed has the id {0}; `memls review --dismissed` lists what is")]
    NotDismissed(String),
    #[error("{0} lies in a dismissed folder; restore that folder, whose id `memls review --dismissed` gives")]
    InDismissedFolder(String),
    #[error("{0} has changed since the item was listed, so nothing was dismissed; list it again")]
    ChangedSinceListed(PublicText),
    #[error("{0} is not a folder with memory in it")]
    NotAMemoryFolder(PathBuf),
    #[error("a folder with a line break or another control character in its path cannot be dismissed")]
    ControlCharacterInFolder,
    #[error(
        "{0} is ignored by git or has a secret in its name, which .memls-dismissed would publish; dismiss its items \
        by id instead"
    )]
    HiddenFolder(PublicText),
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
