//! Why a search was refused or failed.

use std::path::PathBuf;

use crate::ops::Error;

/// The results would reveal private words.
#[derive(Debug, thiserror::Error)]
pub enum SearchRefusal {
    /// `--like` named a private note. The notes that resemble it would tell what it says.
    #[error("that note is private, so its words are never matched")]
    PrivateNote,
}

impl From<SearchRefusal> for Error {
    fn from(reason: SearchRefusal) -> Self {
        Self::refused(reason)
    }
}

/// There is nowhere to search, or the index could not be built.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// Holds the path that was given. In `memls search pool size`, the word `size` is taken for a path.
    #[error("{0}: no such file or folder. To search for several words, put them in quotes")]
    NoPlaceToSearch(PathBuf),
    #[error("the notes were not indexed, as the model failed or the cache folder cannot be written")]
    CacheNotWritten,
}

impl From<SearchError> for Error {
    fn from(reason: SearchError) -> Self {
        Self::failed(reason)
    }
}
