//! Why a request did not succeed.
//!
//! A folder of `ops/` declares its reasons in an `error.rs` of its own. `?` converts a `…Refusal` type to
//! `Error::Refused`, and an `…Error` type to `Error::Failed`. So the type of a reason decides the exit code.

use crate::engine::OpenError;
use crate::history::StoreError;
use crate::model::ModelError;
use crate::refactor::Refusal;
use crate::write;

pub type Result<T> = std::result::Result<T, Error>;

type Reason = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request was sound, and memls declined it. A command exits with 1.
    #[error(transparent)]
    Refused(Reason),
    /// The call was wrong, or an input is missing or damaged. A command exits with 2.
    #[error(transparent)]
    Failed(Reason),
}

impl Error {
    pub(super) fn refused(reason: impl Into<Reason>) -> Self {
        Self::Refused(reason.into())
    }

    pub(super) fn failed(reason: impl Into<Reason>) -> Self {
        Self::Failed(reason.into())
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_))
    }

    /// Returns the reason if it is of type `T`, for a front end that treats some reasons specially.
    pub fn downcast_ref<T: std::error::Error + 'static>(&self) -> Option<&T> {
        let (Self::Refused(reason) | Self::Failed(reason)) = self;
        reason.downcast_ref()
    }
}

impl From<write::Error> for Error {
    fn from(reason: write::Error) -> Self {
        if reason.is_refusal() { Self::refused(reason) } else { Self::failed(reason) }
    }
}

impl From<Refusal> for Error {
    fn from(reason: Refusal) -> Self {
        Self::refused(reason)
    }
}

impl From<OpenError> for Error {
    fn from(reason: OpenError) -> Self {
        Self::failed(reason)
    }
}

impl From<StoreError> for Error {
    fn from(reason: StoreError) -> Self {
        Self::failed(reason)
    }
}

impl From<ModelError> for Error {
    fn from(reason: ModelError) -> Self {
        Self::failed(reason)
    }
}
