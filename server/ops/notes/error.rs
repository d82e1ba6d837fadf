//! Why a request to change notes was refused or failed. The reasons of the plans themselves are `refactor::Refusal`.
//!
//! To *adopt* is to copy into this project the memory that was kept for another path, such as its old name.

use std::path::PathBuf;

use crate::note::PublicText;
use crate::ops::Error;

/// The change would do harm.
#[derive(Debug, thiserror::Error)]
pub enum NotesRefusal {
    /// The file to be adopted, and the place where git would see its copy.
    #[error(
        "{from} may hold private text or a secret, and git does not ignore {to}. Add that to .gitignore first"
    )]
    AdoptsIntoGit { from: PublicText, to: PublicText },
    /// The journal that was to be archived or superseded. A journal is a file such as `tasks/lessons.md`, which agents
    /// find by its fixed path, so it must stay in use there. `edit_memory` is a tool of the MCP server.
    #[error(
        "{0} is a journal, which is looked for by its path, so it stays in use. Change it with edit_memory"
    )]
    RetiresJournal(PublicText),
    /// Holds the path of the note that an agent was to change or retire.
    #[error("this would drop a trigger that {0} declares, which only the user may do")]
    DropsTrigger(PublicText),
}

impl From<NotesRefusal> for Error {
    fn from(reason: NotesRefusal) -> Self {
        Self::refused(reason)
    }
}

/// An argument is wrong, or git could not merge.
#[derive(Debug, thiserror::Error)]
pub enum NotesError {
    #[error("{0} holds no memory; `memls projects` lists the folders that do")]
    NothingToAdopt(PathBuf),
    #[error(
        "{0} is, or overlaps, the memory that would receive it; run this in the project that is to have it"
    )]
    AdoptsItself(PathBuf),
    #[error("Gemini CLI has no folder for this project yet; start it here once, or pass --home or --root")]
    NoGeminiMemory,
    #[error("--reason is empty; say why the notes no longer hold")]
    EmptyReason,
    /// One of the three files that git hands to the merge driver is missing.
    #[error("{0}: no such file to merge")]
    NoVersion(PathBuf),
    #[error("cannot merge: {0}")]
    GitMerge(std::io::Error),
}

impl From<NotesError> for Error {
    fn from(reason: NotesError) -> Self {
        Self::failed(reason)
    }
}
