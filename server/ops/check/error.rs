//! Why a check was refused or failed.
//!
//! A *baseline* is a file that lists the findings known so far, so that a later check reports only new ones.

use std::path::PathBuf;

use crate::ops::Error;

/// Writing the baseline would do harm.
#[derive(Debug, thiserror::Error)]
pub enum CheckRefusal {
    #[error("{0} exists and is not a baseline; choose another name")]
    OverwritesOtherFile(PathBuf),
}

impl From<CheckRefusal> for Error {
    fn from(reason: CheckRefusal) -> Self {
        Self::refused(reason)
    }
}

/// The request names an unknown rule, or a baseline or a revision that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error("unknown rule `{name}`{suggestion}")]
    UnknownRule { name: String, suggestion: String },
    #[error("{0}: no such baseline; make one with --write-baseline")]
    NoBaseline(PathBuf),
    #[error("{path}: not a baseline (at line {line}); write it again with --write-baseline")]
    DamagedBaseline { path: PathBuf, line: usize },
    #[error("{path}: its format is version {version}, which needs a newer memls")]
    NewerBaseline { path: PathBuf, version: u64 },
    #[error(transparent)]
    Since(crate::vcs::SinceError),
}

impl From<CheckError> for Error {
    fn from(reason: CheckError) -> Self {
        Self::failed(reason)
    }
}
