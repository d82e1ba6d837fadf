//! Why `memls init` failed.

use crate::note::PublicText;
use crate::ops::Error;

/// There is nothing to set up, or the settings of an agent cannot be extended.
#[derive(Debug, thiserror::Error)]
pub enum InitError {
    /// A settings file is not a JSON object. `line` is where parsing stopped.
    #[error(
        "{path} is not a JSON object (at line {line}), so nothing was changed; mend it and run this again"
    )]
    NotJsonSettings { path: PublicText, line: usize },
    /// The settings file at this path has `hooks` in an unknown form.
    #[error("{0} has `hooks` in a form that its agent does not read, so nothing was changed")]
    UnknownHookForm(PublicText),
    /// No agent was named or found. The text lists the agents that memls has hooks for.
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
