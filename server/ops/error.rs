//! Why an operation failed.

use std::path::PathBuf;

use crate::disk::ReadError;
use crate::engine::OpenError;
use crate::note::PublicText;
use crate::refactor::Refusal;
use crate::write;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no subagent called {0}: no definition under .claude/agents, and no memory")]
    NoSubagent(String),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Write(#[from] write::Error),
    #[error("the notes are in two trees, {0} and {1}")]
    TwoTrees(PublicText, PublicText),
    #[error("that note is private, so its words are never matched")]
    PrivateNote,
    #[error("{0} exists and is not a baseline; choose another name")]
    OverwritesOtherFile(PathBuf),
    #[error("a line of the queue changed after it was answered; run memls sync again")]
    QueueChanged,
    #[error(
        "{0} may hold private text or a secret, and git does not ignore {1}. Add that to .gitignore first"
    )]
    AdoptsIntoGit(PublicText, PublicText),
    #[error("history is off here; `enabled` under `[history]` in the settings turns it on")]
    HistoryOff,
    #[error("{0}")]
    HistoryLost(PublicText),
    #[error("there is nothing to undo in this project")]
    NothingToUndo,
    #[error(
        "there is nothing to undo here. The last change was made on the branch {0}; switch to it to undo that"
    )]
    OnlyOnOtherBranch(PublicText),
    #[error(
        "{0} changed after `{1}`, so nothing was undone. To put one file back as it was before that: `memls restore PATH --at {2}`"
    )]
    ChangedSince(PublicText, String, i64),
    #[error("{0} cannot be replaced, as {1} and the history cannot keep it. Move it away, and restore again")]
    NotText(PublicText, ReadError),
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
    #[error("{0} did not exist before change {1}, or is as it was then")]
    NothingBefore(PublicText, i64),

    #[error(transparent)]
    History(#[from] crate::history::StoreError),
    #[error("{0} is still there, and keeps its own history")]
    ProjectStillThere(PublicText),
    #[error("no history is kept of a project at {0}")]
    NoHistoryAt(PublicText),
    #[error("no change {0} to {1} is kept; `memls history` lists those that are")]
    NoSuchChange(i64, PublicText),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Model(#[from] crate::model::ModelError),
    #[error("{0} is not a note")]
    NotANote(PublicText),
    #[error("{0} holds no memory; `memls projects` lists the folders that do")]
    NothingToAdopt(PathBuf),
    #[error(
        "{0} is, or overlaps, the memory that would receive it; run this in the project that is to have it"
    )]
    AdoptsItself(PathBuf),
    #[error("Gemini CLI has no folder for this project yet; start it here once, or pass --home or --root")]
    NoGeminiMemory,
    #[error("{0} is not a note in this project's memory; a search gives the paths of those that are")]
    NotInMemory(PublicText),
    #[error("several notes have that name; choose one of {0}")]
    SeveralNotes(PublicText),
    #[error("{0} is private, so its text is withheld")]
    Withheld(PublicText),
    #[error("{0} was not read: {1}")]
    UnreadableNote(PublicText, ReadError),
    #[error("name a note")]
    NoNote,
    #[error("several trees are in sight ({0}); choose one with --root")]
    SeveralTrees(PublicText),
    #[error("there is no memory here; name its folder with --root")]
    NoMemory,
    #[error("unknown rule `{0}`{1}")]
    UnknownRule(String, String),
    #[error("--reason is empty; say why the notes no longer hold")]
    EmptyReason,
    #[error("{0}: no such baseline; make one with --write-baseline")]
    NoBaseline(PathBuf),
    #[error("{0}: not a baseline (at line {1}); write it again with --write-baseline")]
    DamagedBaseline(PathBuf, usize),
    #[error("{0}: its format is version {1}, which needs a newer memls")]
    NewerBaseline(PathBuf, u64),
    #[error("{0} is not a JSON object (at line {1}), so nothing was changed; mend it and run this again")]
    NotJsonSettings(PublicText, usize),
    #[error("{0} has `hooks` in a form that its agent does not read, so nothing was changed")]
    UnknownHookForm(PublicText),
    #[error("no agent is in use here; name one with --agent: {0}")]
    NoAgentInUse(PublicText),
    #[error("this project is in no git repository, so there are no merges to set up")]
    NoRepository,
    #[error("{0}: no such file to merge")]
    NoVersion(PathBuf),
    #[error("cannot merge: {0}")]
    GitMerge(std::io::Error),
    #[error("no item has the id {0}; it may be settled, or need the paths or --home that listed it")]
    NoSuchItem(String),
    #[error("the queue has no line {0}; it has {1}")]
    NoQueueLine(String, usize),
    #[error("line {0} is answered twice")]
    AnsweredTwice(String),
    #[error("{0}: no such file or folder. To search for several words, put them in quotes")]
    NoPlaceToSearch(PathBuf),
    #[error("the notes were not indexed, as the model failed or the cache folder cannot be written")]
    CacheNotWritten,
    #[error("{0} is not a Markdown file of the tree that can take the line")]
    NoPlaceForLine(String),
    #[error("the files have changed since the change was shown")]
    NotAsShown,
    #[error("that item is no longer on the list")]
    ItemGone,
    #[error("there is no {0}; did you mean {1}? To start a file of that name, create it first")]
    MisspeltFile(String, String),
}

impl Error {
    /// Whether the request was sound and memls declined it, as against a wrong call or a damaged input.
    pub fn is_refusal(&self) -> bool {
        use Error::*;
        matches!(self, Write(error) if error.is_refusal())
            || matches!(self, Refused(_) | TwoTrees(..) | PrivateNote | QueueChanged)
            || matches!(
                self,
                HistoryOff | HistoryLost(_) | NothingToUndo | OnlyOnOtherBranch(_) | ChangedSince(..)
            )
            || matches!(
                self,
                NoEarlierVersion(_) | NoDeletedNotes(_) | OnOtherBranches(_) | NothingBefore(..)
            )
            || matches!(self, OverwritesOtherFile(_) | AdoptsIntoGit(..))
            || matches!(self, NotText(..) | OnlyMarksDiffer(_) | CannotStayPrivate(_))
    }
}
