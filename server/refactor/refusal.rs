//! Why a change was not planned, and what the user can do. A `String` here is a path or an argument, never a note's
//! text. Where a variant has one field and no comment, that is the file or folder that its message is about.

use std::path::PathBuf;

use crate::disk::ReadError;
use crate::note::PublicText;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// The new path, and the existing one.
    #[error(
        "{0} differs from {1} only by letter case, which macOS and Windows cannot tell apart; choose another name"
    )]
    DiffersOnlyByCase(String, String),
    /// The file, and the tree's root.
    #[error("{0} is outside the memory folder {1}")]
    OutsideTree(String, PathBuf),
    /// The file, and why it could not be read.
    #[error("{0} cannot be changed: {1}")]
    Unreadable(String, ReadError),
    /// The path that a file was to be created at or moved to. `NoteExists` is for a new note, and advises on flags.
    #[error("{0} already exists; choose another name")]
    Exists(String),
    #[error("{0} is written by its agent, so memls does not change it")]
    Generated(String),
    /// The path that was asked for, and the tree's root.
    #[error("{0} is not a note of {1}")]
    NotANote(String, PathBuf),
    /// `place` says where it is, such as "the body". `name` is the pattern's name, and `advice` says what to do.
    #[error("{place} holds a secret ({name}), which would be replayed into later prompts. {advice}")]
    Secret { place: &'static str, name: String, advice: &'static str },
    /// The name of the rule that the new text would break, and its message.
    #[error("nothing was written, as it would be a fault ({0}): {1}")]
    WouldBeFault(&'static str, PublicText),
    #[error("this link leads to no note")]
    LinkLeadsNowhere,
    #[error("{0} is archived already")]
    ArchivedAlready(String),
    #[error("{0} is not an archived note or record")]
    NotArchived(String),
    /// The path that an archived note was to return to.
    #[error("another note is at {0} now. Rename one of the two with `memls move` first")]
    FormerPathTaken(String),
    #[error("{0} is not a note or a record, so it cannot be archived")]
    NotArchivable(String),
    #[error("a note cannot be replaced by one that is archived with it")]
    SuccessorArchived,
    #[error("{0} has no MEMORY.md")]
    NoIndex(PathBuf),
    /// A fold moves lines of an overlong `MEMORY.md` into further index files, the sub-indexes.
    #[error(
        "MEMORY.md cannot be folded that far: private text, secrets, the newest line, lines marked memls-keep and links to sub-indexes stay where they are. Shorten it by hand"
    )]
    CannotFold,
    /// The tree's root, as an argument for the suggested command.
    #[error("MEMORY.md is nearly full. Make room with `memls index --fit 80 {0}`")]
    IndexFull(PublicText),
    #[error("a note can move only inside the memory folder {0}, or into another memory folder")]
    LeavesTree(PathBuf),
    #[error("{0} is not the name of a Markdown file. End it with .md, or a new folder with /")]
    NotMarkdown(String),
    #[error("the agent loads MEMORY.md by that name, so it cannot move")]
    MovesIndex,
    /// No wiki link could spell the path that a note was to move to. `UnlinkableName` says the same of a new `name` in
    /// a note's front matter.
    #[error("a wiki link could not name that file; leave out brackets, bars, quotes and '#'")]
    UnlinkableFile,
    #[error("{0} already exists. Edit it, or choose another --name and pass --supersedes")]
    NoteExists(String),
    /// A new note's file name that would make it something other than a note, such as `MEMORY.md`.
    #[error("{0} is the name of a file with another job. Choose another --name")]
    ReservedName(String),
    #[error("the name needs a letter or a digit outside private text, as the file is named after it")]
    UnusableName,
    #[error("the description is empty, and the agent finds a note by it. Give one line")]
    EmptyDescription,
    #[error("the body is empty. Give it on standard input")]
    EmptyBody,
    /// Coding guidelines lie in four folders, the *tiers*, each overriding the one below. `shipped` is the lowest,
    /// and is not the user's to write.
    #[error("the shipped tier is never written. Override its rule with --tier company, user or project")]
    ShippedTier,
    /// Open Forge's usual states, such as `emerging`, joined by commas.
    #[error("--state must be one of {0}, or listed in the settings")]
    UnknownState(String),
    /// The empty argument. A pin is the one right command for a task, and its verb is the task's name, such as
    /// `test`.
    #[error("{0} is empty; a pin needs a verb, a command and a reason")]
    EmptyPinPart(&'static str),
    /// The verb, and the file that has its pin.
    #[error("'{0}' is already pinned in {1}. Pass --replace to overwrite it")]
    PinnedAlready(String, String),
    #[error("that pin holds private text; edit it by hand")]
    PrivatePin,
    /// A recap, the note that sums up a session, is written from the XML that the message shows.
    #[error(
        "standard input holds no summary. Give <summary><request>…</request><learned>…</learned><completed>…</completed></summary>"
    )]
    NoSummary,
    #[error(
        "the title or a tag holds private text, which the file name and the index would show. Put it in the record's body"
    )]
    PrivateTitle,
    #[error("the title needs a letter or a digit, as the file is named after it")]
    UnusableTitle,
    /// A file that was to be renumbered as a decision record, but has no number such as the `0007` of `0007-queue.md`.
    #[error("{0} has no number")]
    NoNumber(String),
    /// The editor's action that puts a selection between `<private>` tags found nothing to put there.
    #[error("select text in the body that is not private yet")]
    NothingToMark,
    #[error("a wiki link could not hold that name; leave out brackets, bars, slashes and '#'")]
    UnlinkableName,
    /// The note that the name leads to at present.
    #[error("that name already means {0}; choose another")]
    NameTaken(String),
    /// The note's front matter has no `name` to rename.
    #[error("the note has no name")]
    NoName,
    /// A tag was to be renamed, but the dialect of this note, which uses the tag, does not allow the new name.
    #[error("{0} could not hold that tag; use letters, digits and hyphens")]
    InvalidTag(String),
    #[error("the line would land inside a private block of {0}; close the block first")]
    IntoPrivateBlock(String),
    #[error("private text and secrets are never moved")]
    MovesHiddenText,
    /// The queue is the file of the user's corrections that `memls sync` sorts into notes.
    #[error(
        "that line of the queue holds private text or a secret, which is never moved. Edit it or reject it"
    )]
    HiddenQueueLine,
    /// The ignored file that the text comes from, and the file that would receive it.
    #[error("git ignores {0}, but not {1}. Add that to .gitignore first")]
    WouldExpose(String, String),
    #[error("{0} is not a note or a decision record")]
    CannotSupersede(String),
    #[error("{0} cannot supersede itself")]
    SupersedesItself(String),
    /// The note that was to be superseded, and the one that was to supersede it.
    #[error("{0} already supersedes {1}, so this would make a ring. Write a new note that supersedes {0}")]
    Cycle(String, String),
    /// The old note, and its present successor.
    #[error("{0} is already superseded by {1}. Supersede {1} instead")]
    SupersededAlready(String, String),
    #[error("{0} has a merge conflict; resolve that first")]
    Conflicted(String),
    #[error("that pin's command has no closing fence; edit it by hand")]
    UnclosedPin,
    /// The file, and what was asked, such as "be merged".
    #[error("{0} is not an ordinary note, so it cannot {1}")]
    NotAPlainNote(String, &'static str),
    #[error("{0} is superseded or archived; name a note that is in force")]
    Retired(String),
    #[error("{0} cannot be merged into itself")]
    MergesItself(String),
    /// The private note, and the one that it was to be merged into.
    #[error("{0} is private and {1} is not. Merge the other way, or set `private: true` in {1} first")]
    MergesPrivateNote(String, String),
    /// The note, and its fault, such as "broken front matter".
    #[error("{0} has {1}; mend that first")]
    FixBeforeMerging(String, &'static str),
    /// The two notes that were to be merged.
    #[error("{0} and {1} give one footnote or link label two meanings; rename it in one of them first")]
    ClashingLabels(String, String),
    #[error("{0} holds private text or a secret, which must not enter a repository. Take it out first")]
    PublishesHiddenText(String),
    /// The note with the reference, and the name of the file that it refers to.
    #[error(
        "{0} refers to {1}, and could go on doing so only by a path of this machine. Remove that reference first"
    )]
    NeedsMachinePath(String, String),
    /// A move's destination that would not be a note, such as `MEMORY.md`. `ReservedName` says the same of a new
    /// note.
    #[error("{0} is the name of a file with another job; choose another")]
    NameWithAnotherJob(String),
}
