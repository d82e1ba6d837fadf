//! Why `memls sync` was refused or failed.

use crate::ops::Error;

/// The answers no longer fit the queue.
#[derive(Debug, thiserror::Error)]
pub enum SyncRefusal {
    #[error("a line of the queue changed after it was answered; run memls sync again")]
    QueueChanged,
}

impl From<SyncRefusal> for Error {
    fn from(reason: SyncRefusal) -> Self {
        Self::refused(reason)
    }
}

/// An answer names a wrong line or file.
#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    #[error("the queue has no line {0}; it has {1}")]
    NoQueueLine(String, usize),
    #[error("line {0} is answered twice")]
    AnsweredTwice(String),
    #[error("{0} is not a Markdown file of the memory folder that can take the line")]
    NoPlaceForLine(String),
    #[error("there is no {0}; did you mean {1}? To start a file of that name, create it first")]
    MisspeltFile(String, String),
}

impl From<SyncError> for Error {
    fn from(reason: SyncError) -> Self {
        Self::failed(reason)
    }
}
