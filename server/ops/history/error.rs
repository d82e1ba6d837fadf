//! Why a request about the history was refused or failed.

use crate::disk::ReadError;
use crate::note::PublicText;
use crate::ops::Error;

/// The history has nothing to bring back, or bringing it back would do harm. Unless a variant says otherwise, its
/// `PublicText` is the path of the file or folder that was asked for.
#[derive(Debug, thiserror::Error)]
pub enum HistoryRefusal {
    #[error("history is off here; `enabled` under `[history]` in the settings turns it on")]
    HistoryOff,
    /// The store was damaged or cannot be opened. This holds the history's own warning about that.
    #[error("{0}")]
    HistoryLost(PublicText),
    #[error("there is nothing to undo in this project")]
    NothingToUndo,
    #[error("that change has been undone already")]
    UndoneAlready,
    #[error("nothing of that change can be put back")]
    Irreversible,
    #[error("the history does not keep that change, or has it from another project or git branch")]
    NotUndoable,
    /// This holds the branch's name.
    #[error(
        "there is nothing to undo here. The last change was made on the branch {0}; switch to it to undo that"
    )]
    OnlyOnOtherBranch(PublicText),
    #[error(
        "{files} changed after `{command}`, so nothing was undone. To put one file back as it was before that: `memls restore PATH --at {change_id}`"
    )]
    ChangedSince { files: PublicText, command: String, change_id: i64 },
    #[error(
        "{path} cannot be replaced, as {reason} and the history cannot keep it. Move it away, and restore again"
    )]
    NotText { path: PublicText, reason: ReadError },
    /// The old version is the present text without what marks it private, such as `<private>` tags.
    #[error(
        "that version of {0} only lacks its private marks, which a restore never removes. For another, pass --at with a number from `memls history`"
    )]
    OnlyMarksDiffer(PublicText),
    #[error("that version of {0} has text that is private now, in a place where it cannot be marked so")]
    CannotStayPrivate(PublicText),
    #[error("no earlier version of {0} is kept")]
    NoEarlierVersion(PublicText),
    #[error("no deleted note of {0} is kept; to restore an edited one, name it")]
    NoDeletedNotes(PublicText),
    #[error("the notes that {0} lacks belong to other git branches; to restore one here, name it")]
    OnOtherBranches(PublicText),
    #[error("{path} did not exist before change {change_id}, or is as it was then")]
    NothingBefore { path: PublicText, change_id: i64 },
}

impl From<HistoryRefusal> for Error {
    fn from(reason: HistoryRefusal) -> Self {
        Self::refused(reason)
    }
}

/// The request names the wrong project or change.
#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    /// The old path that `--moved-from` names still holds files.
    #[error("{0} is still there, and keeps its own history")]
    ProjectStillThere(PublicText),
    #[error("no history is kept of a project at {0}")]
    NoHistoryAt(PublicText),
    #[error("no change {change_id} to {path} is kept; `memls history` lists those that are")]
    NoSuchChange { change_id: i64, path: PublicText },
}

impl From<HistoryError> for Error {
    fn from(reason: HistoryError) -> Self {
        Self::failed(reason)
    }
}
