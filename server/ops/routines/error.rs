//! Why `memls sync` was refused or failed. It takes a person's answer for each numbered line of ConKeeper's queue of
//! corrections: to drop the line, or which file to move it to.

use crate::ops::Error;

/// The queue cannot be changed as asked.
#[derive(Debug, thiserror::Error)]
pub enum SyncRefusal {
    #[error("a line of the queue changed after it was answered; run memls sync again")]
    QueueChanged,
    #[error("there is no queue that git ignores")]
    NoIgnoredQueue,
}

impl From<SyncRefusal> for Error {
    fn from(reason: SyncRefusal) -> Self {
        Self::refused(reason)
    }
}

/// An answer names a wrong line or file.
#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    #[error("the queue has no line {number}; it has {line_count}")]
    NoQueueLine { number: String, line_count: usize },
    #[error("line {0} is answered twice")]
    AnsweredTwice(String),
    #[error("{0} is not a Markdown file of the memory folder that can take the line")]
    NoPlaceForLine(String),
    #[error("there is no {typed}; did you mean {meant}? To start a file of that name, create it first")]
    MisspeltFile { typed: String, meant: String },
}

impl From<SyncError> for Error {
    fn from(reason: SyncError) -> Self {
        Self::failed(reason)
    }
}
