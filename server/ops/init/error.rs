//! Why `memls init` failed.

use crate::note::PublicText;
use crate::ops::Error;

/// There is nothing to set up, or the settings of an agent cannot be extended.
#[derive(Debug, thiserror::Error)]
pub enum InitError {
    /// The settings file's path, and the line at which it stops parsing.
    #[error(
        "{path} is not a JSON object (at line {line}), so nothing was changed; mend it and run this again"
    )]
    NotJsonSettings { path: PublicText, line: usize },
    /// The settings file's path.
    #[error("{0} has `hooks` in a form that its agent does not read, so nothing was changed")]
    UnknownHookForm(PublicText),
    /// The names that `--agent` takes.
    #[error("no agent is in use here; name one with --agent: {0}")]
    NoAgentInUse(PublicText),
    #[error("this project is in no git repository, so there are no merges to set up")]
    NoRepository,
}

impl From<InitError> for Error {
    fn from(reason: InitError) -> Self {
        Self::failed(reason)
    }
}
