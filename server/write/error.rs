//! Why a change was not written.

use std::path::PathBuf;

use crate::change::WriteError;
use crate::disk::ReadError;
use crate::note::PublicText;
use crate::refactor::Refusal;
use crate::workspace::SettingsError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Disk(#[from] WriteError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The git-ignored file that the text comes from, and the file that would get it.
    #[error(
        "git ignores {0}, but not {1}, which would get text from it. Nothing was changed. Add {1} to .gitignore first"
    )]
    WouldExpose(PublicText, PublicText),
    /// Like `WouldExpose`, with the same two fields, but the text is private or a secret.
    #[error(
        "git ignores {0}, but not {1}, which would get private text or a secret from it. Nothing was changed. Take that out, or add {1} to .gitignore first"
    )]
    WouldExposeHidden(PublicText, PublicText),
    /// Why the history's store failed.
    #[error(
        "nothing was changed, as this would discard text that the history cannot take: {0}. Repair the history, or set `enabled = false` under `[history]` to work without it"
    )]
    HistoryFailed(PublicText),
    /// The path as it is shown, and the same path quoted for a shell.
    #[error(
        "{0} lies behind a link that leads out of this repository. Nothing was changed. `memls trust {1}` allows it"
    )]
    Untrusted(PublicText, PublicText),
    /// The name of a file that has unsaved edits in the editor.
    #[error("save {0} first: it is about to receive text, which must reach the disk")]
    Unsaved(String),
    /// The path of a file that memls would generate, such as Cursor's rule, where the user has one of their own.
    #[error("{0} was not written by memls; move it out of the way")]
    NotGenerated(&'static str),
    #[error("{0} cannot be used: {1}")]
    Unreadable(PathBuf, ReadError),
    /// A file of memls's own, and what is wrong with it.
    #[error("{0} is damaged ({1}). Restore it from version control, or delete it to start again")]
    Damaged(PathBuf, PublicText),
    #[error(transparent)]
    Settings(SettingsError),
}

impl Error {
    /// Whether memls declined a sound request. It is false if a file or the settings could not be read. A write that
    /// failed (`Disk`) counts as a refusal, as nothing was wrong with the request or its input.
    /// A command exits with 1 for a refusal, and with 2 for any other error.
    pub fn is_refusal(&self) -> bool {
        match self {
            Self::Disk(_)
            | Self::Refused(_)
            | Self::WouldExpose(..)
            | Self::WouldExposeHidden(..)
            | Self::HistoryFailed(_)
            | Self::Untrusted(..)
            | Self::Unsaved(_)
            | Self::NotGenerated(_) => true,
            Self::Unreadable(..) | Self::Damaged(..) | Self::Settings(_) => false,
        }
    }
}
