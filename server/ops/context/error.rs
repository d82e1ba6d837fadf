//! Why the report on what agents load failed.

use crate::ops::Error;

/// The request names something that does not exist.
#[derive(Debug, thiserror::Error)]
pub enum ContextError {
    #[error("there is no subagent called {0}: no definition under .claude/agents, and no memory")]
    NoSubagent(String),
}

impl From<ContextError> for Error {
    fn from(reason: ContextError) -> Self {
        Self::failed(reason)
    }
}
