//! The arguments of the commands that bring back what was changed, deleted or left behind. Clap turns the doc comments
//! into `--help`.

use std::path::PathBuf;

use clap::Args;

use super::PlainFormat;

/// Take back memls's last change in this project
///
/// Run it again for the change before. It also takes back a change that was killed halfway. For an agent's
/// writes or your own, use `memls restore`, and for init, `memls init --remove`. If the editor has not
/// saved its part of a change, the files that gained text stay as they are, and undo names them.
///
/// It passes over a change that was made on another git branch, unless its files are still as it left them, are
/// ignored by git or lie outside the checkout.
///
/// It exits 1 and writes nothing if there is nothing to undo, or if one of the change's files has been edited
/// since. restore can still bring back single files then.
///
/// A file that adopt copied and that is not text, such as a picture, is removed only while its original has
/// the same bytes. Otherwise it stays, and undo names it.
#[derive(Args)]
pub struct UndoArgs {
    /// Print the change and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// Bring back a note that was overwritten or deleted
///
/// A file gets its newest version that differs from what is there now; run it again for the one before. A
/// folder gets back its deleted notes, but for those that only other git branches have had. With --at, it gets
/// every file that the change edited or deleted. `memls undo` takes a restore back.
///
/// What is private in the file now stays marked so in the version that comes back. A file that is not UTF-8,
/// as after PowerShell's >, is not replaced, since the history could not keep it: move it away first.
#[derive(Args)]
pub struct RestoreArgs {
    /// A file, or a folder whose deleted notes are to come back
    pub path: PathBuf,
    /// Go back to just before this change, which `memls history` lists
    #[arg(long, value_name = "ID")]
    pub at: Option<i64>,
    /// Print the change and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// List the recorded changes to memory, or erase them
///
/// A file's changes include those under its earlier names, and in worktrees that have been removed. --diff shows
/// no lines of a file that has or had private text.
///
/// --forget overwrites every version, under the file's earlier and later names too, whether `memls move` or
/// mv moved it. Identical versions of the project's other files go with it, and so does a damaged store that
/// was set aside. The changes that touched the file can no longer be undone.
///
/// Text that another file shares, such as an index line, stays in that file's history. A file that still
/// exists is recorded again when memls next sees it.
///
/// JSON has `version` (1), `changes`, newest first, and `older`, the number that --limit left out. A change
/// has `id`, `time`, `by`, `undone` and `files`. A file has `path`, `action` (created, edited, moved or
/// deleted), `moved_from`, the lines `added` and `removed`, and with --diff its `diff`.
#[derive(Args)]
pub struct HistoryArgs {
    /// A file or a folder, which may be gone [default: this project and its memory]
    pub path: Option<PathBuf>,
    /// Show each change's lines, without secrets or private text
    #[arg(long)]
    pub diff: bool,
    /// The most changes to list
    #[arg(long, value_name = "N", default_value = "20")]
    pub limit: usize,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
    /// Erase all that is kept of a file or a folder
    #[arg(long, value_name = "PATH", conflicts_with_all = ["path", "diff", "limit", "format"])]
    pub forget: Option<PathBuf>,
    /// Take over the history that this project had at an old path, as on another disk
    #[arg(long, value_name = "DIR", conflicts_with_all = ["path", "diff", "limit", "format", "forget"])]
    pub moved_from: Option<PathBuf>,
}

/// Copy in the memory that a moved project left behind
///
/// Run it in the project's new place. The files go to this project's Claude Code memory, or Gemini's to
/// Gemini's. The source is never changed, and a second run adds only what has changed in it. So a
/// note that you have since edited, archived or deleted does not come back; .memls-adopted records which.
///
/// Every file is copied, in sub-folders too, with its permissions and writable by you. A symbolic link that
/// is not a note is named and left out. Of two different files with one name, yours stays and the other
/// becomes NAME_adopted.md; links lead to the version that they meant.
///
/// Lines of MEMORY.md keep their words and their heading. If they would not fit, or the index is private, it
/// is kept whole as MEMORY-adopted.md and linked. A note with private text or a secret is refused if it would
/// go from where git does not see it to where git does.
///
/// The hook suggests adopt when a session starts with no memory, and a worktree of the same repository or a
/// project that is gone has some. That project must have had the same folder name, or be this very folder,
/// which the history knew before it was renamed. Find any other with `memls projects`.
#[derive(Args)]
pub struct AdoptArgs {
    /// A memory folder that `memls projects` lists, the folder above it, or the project's old path
    pub folder: PathBuf,
    /// The memory folder to copy into [default: the same agent's memory for this project]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Copy into this project's Claude Code memory, whichever agent wrote the notes
    #[arg(long, conflicts_with = "root")]
    pub home: bool,
    /// Print the change and write nothing
    #[arg(long)]
    pub dry_run: bool,
}
