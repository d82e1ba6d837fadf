//! The arguments of the commands that write, retire and rearrange notes. Clap turns the doc comments into `--help`.
//!
//! Some flags serve one dialect, each described in `docs/formats/`. `--kind`, `--scope` and `--relevance` are fields of
//! typed memories, and `--state` is the Open Forge folder that a note goes into. `--tier` writes a tier rule: a
//! standing instruction in one of four layered folders, of which a higher one overrides a lower.
//! ConKeeper is a memory tool that queues the user's corrections; `sync` moves (*routes*) each into a memory file.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use jiff::civil::Date;

use super::WriteOptions;

/// Write a note, a decision record, a command pin or a recap
#[derive(Subcommand)]
pub enum New {
    /// Write a note, with its body from standard input, and its index line
    ///
    /// An index line that would fall past the agent's limit is left out, with a warning. `memls index --fit 80`
    /// makes room and adds it.
    ///
    /// A name that a note in the folder has in another spelling is refused.
    ///
    /// In an Open Forge folder that also has typed notes and a MEMORY.md, --state has no default.
    Note(NoteArgs),
    /// Write a decision record, with the next number and in the style of the last
    Adr {
        /// The decision, in a few words
        #[arg(allow_hyphen_values = true)]
        title: String,
        /// Comma-separated tags
        #[arg(long, value_delimiter = ',')]
        tags: Vec<String>,
        /// A record that this one replaces; may be repeated
        #[arg(long, value_name = "PATH")]
        supersedes: Vec<PathBuf>,
        #[command(flatten)]
        options: WriteOptions,
    },
    /// Pin the one right command for a verb, with its reason
    ///
    /// --replace changes the pin's first fenced block and its reason, and keeps your prose around them.
    Pin {
        /// What the command does, such as test or lint
        verb: String,
        /// The command, as it is typed
        #[arg(long, allow_hyphen_values = true)]
        command: String,
        /// Why this command and no other
        #[arg(long, allow_hyphen_values = true)]
        why: String,
        /// Change the pin that this verb already has
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        options: WriteOptions,
    },
    /// Write a session recap, from summary XML on standard input
    Recap {
        /// The day of the session [default: today]
        #[arg(long, value_name = "YYYY-MM-DD")]
        date: Option<Date>,
        /// Replace secrets instead of refusing them
        #[arg(long)]
        redact: bool,
        #[command(flatten)]
        options: WriteOptions,
    },
}

#[derive(Args)]
pub struct NoteArgs {
    /// The note's name; its file is named after it
    #[arg(long, allow_hyphen_values = true)]
    pub name: String,
    /// One line that tells the agent whether to read the note
    #[arg(long, allow_hyphen_values = true)]
    pub description: String,
    /// user, feedback, project or reference
    #[arg(long = "type", value_name = "TYPE")]
    pub note_type: String,
    /// lesson, decision, architectural-rule, preference or warning
    #[arg(long)]
    pub kind: Option<String>,
    /// Comma-separated tags that say where the note applies
    #[arg(long, value_delimiter = ',')]
    pub scope: Vec<String>,
    /// always, on-demand, when-… or during-…
    #[arg(long, value_delimiter = ',')]
    pub relevance: Vec<String>,
    /// The Open Forge state [default: emerging]
    #[arg(long)]
    pub state: Option<String>,
    /// A note that this one replaces; may be repeated
    #[arg(long, value_name = "PATH")]
    pub supersedes: Vec<PathBuf>,
    /// Write an architectural rule into this tier
    #[arg(long, value_parser = ["shipped", "company", "user", "project"], conflicts_with_all = ["root", "home", "state"])]
    pub tier: Option<String>,
    /// Replace secrets instead of refusing them
    #[arg(long)]
    pub redact: bool,
    #[command(flatten)]
    pub options: WriteOptions,
}

/// Mark old notes as replaced by a new one
///
/// Both sides record the change, and each old note leaves MEMORY.md. Words that only its index line had move
/// to the end of the old note. An index line that holds more than the one entry stays, as does an @ import,
/// and the command names their file.
///
/// The notes may be in two memory folders. Links to the old note stay as they are. A project's note that your
/// own memory supersedes gets `superseded: true`, and names its successor in words, as a path would be your
/// machine's.
#[derive(Args)]
#[command(override_usage = "memls supersede [OPTIONS] <OLD>... <NEW>")]
pub struct SupersedeArgs {
    /// Each OLD note, then the NEW one
    #[arg(required = true, num_args = 2.., value_name = "NOTE")]
    pub notes: Vec<PathBuf>,
    #[command(flatten)]
    pub options: WriteOptions,
}

/// Merge notes into one, and archive the others
///
/// The note that stays gains the paragraphs, list items, tables and code blocks that it lacks, each under the
/// heading that it had. Blocks are compared word for word, apart from wrapping and bullets. Two wordings of
/// one fact both stay, so read the result.
///
/// Tags and other lists are joined, and a description with new words becomes a line that starts with
/// **Also:**. Private text keeps its tags. Titles, other fields and fields with private text stay in the
/// archived notes.
///
/// Links, imports and index lines turn to the note that stays, and a list item that would only link it a
/// second time is removed. If that note is outside the repository, links lead to the archived note instead,
/// and its index line goes.
///
/// merge refuses to put a private note into a public one, a note that git ignores into one that it tracks, or
/// a secret anywhere. It takes ordinary notes only: supersede a decision record instead.
#[derive(Args)]
pub struct MergeArgs {
    /// The notes to merge and archive, from any memory folder
    #[arg(required = true, value_name = "NOTE")]
    pub notes: Vec<PathBuf>,
    /// The note that stays
    #[arg(long, value_name = "NOTE")]
    pub into: PathBuf,
    #[command(flatten)]
    pub options: WriteOptions,
}

/// Move or rename a note, with every reference to it
///
/// move never overwrites, and refuses a name that differs from a neighbour's only by letter case. It rewrites
/// links, relations, imports (@path, Cursor's mdc:path and Kiro's #[[file:path]]) and mentions that end in
/// .md. It leaves alone a mention that could mean another file, such as the project's own README.md.
///
/// A name without .md may be a word or a command, so it changes only where it is clearly the note: bold in an
/// index, after "see", or with a type prefix such as feedback_. For a note that nothing links to, it also
/// changes in backticks or at the head of an index entry. move warns if the note ends up unreachable.
///
/// Each reference keeps its style, with two exceptions that a move back does not undo: ./a.md loses its ./
/// when it has to climb a folder, and [[db/a]] becomes [[a]] when the note moves to the top of its memory
/// folder.
///
/// In a move to another memory folder the index line goes too, and a wiki link becomes a path. An import or a
/// relation that would need a path of your machine stops the move.
///
/// Only memory and what an agent loads are edited. Other Markdown that seems to link to the note is listed,
/// and excluded files are not read.
#[derive(Args)]
pub struct MoveArgs {
    /// The note to move
    pub from: PathBuf,
    /// The new path, or a folder: one that exists, or a name that ends in /
    pub to: PathBuf,
    #[command(flatten)]
    pub options: WriteOptions,
}

/// Move notes to the archive, with the reason
///
/// The notes go to archive/, or in Open Forge to archived/, and leave MEMORY.md. An index line that holds
/// more than the one entry stays, as does an @ import, and the command names their file. Other references
/// follow, as in `memls move`.
#[derive(Args)]
pub struct ArchiveArgs {
    /// The notes, all from one memory folder
    #[arg(required = true, value_name = "NOTE")]
    pub notes: Vec<PathBuf>,
    /// Why the notes no longer hold
    #[arg(long, allow_hyphen_values = true)]
    pub reason: String,
    /// The note to read instead
    #[arg(long, value_name = "PATH")]
    pub replaced_by: Option<PathBuf>,
    #[command(flatten)]
    pub options: WriteOptions,
}

/// Bring notes back from the archive
///
/// Each note returns to its folder, gets an index line again, and loses the lines that say when and why it was
/// archived. References follow, as in `memls move`. A note that was replaced or merged stays superseded.
#[derive(Args)]
pub struct UnarchiveArgs {
    /// The archived notes, all from one memory folder
    #[arg(required = true, value_name = "NOTE")]
    pub notes: Vec<PathBuf>,
    #[command(flatten)]
    pub options: WriteOptions,
}

/// Give a decision record the next free number
///
/// Use it when two branches took the same number. The file's name, its heading, the links to it and its row
/// in the index change together, and your own cells stay with the row. Text that gives only the old number
/// could mean either record, so check it yourself.
#[derive(Args)]
pub struct RenumberArgs {
    /// The record that gives up its number
    pub record: PathBuf,
    #[command(flatten)]
    pub options: WriteOptions,
}

/// Rebuild indexes, and add unreachable notes to MEMORY.md
///
/// A rebuild keeps the rows, tables and entries that hold your own words. In an Open Forge entrypoint, those
/// are the words after a line's tags. An index with a merge conflict is neither rebuilt nor folded, and
/// --check exits 1 for it. A note that git ignores gets no line in an index that git tracks.
///
/// Other commands rebuild the generated indexes around the notes that they change. Only index and sync drop
/// every stale line. --check judges generated indexes alone; a note missing from MEMORY.md is a warning of
/// `memls check`. With --home, index also covers ~/.claude/memory.
///
/// --fit moves lines, word for word, into linked sub-indexes. Whole sections go first, leaving their heading
/// and a link; otherwise single entries do. History and the oldest lines go first, and feedback and user
/// lines last. A line is dated by its own text and its note's front matter or file name, or else by its
/// heading.
///
/// The newest dated line stays, and so do private text, secrets and a line marked `<!-- memls-keep -->`. On a
/// line of its own the mark keeps the next line, and on a heading the whole section.
#[derive(Args)]
pub struct IndexArgs {
    /// The folders to index [default: .]
    pub paths: Vec<PathBuf>,
    /// Write nothing, and exit 1 if a generated index is stale
    #[arg(long, conflicts_with = "fit")]
    pub check: bool,
    /// Fold MEMORY.md down to this share of what the agent loads
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub fit: Option<usize>,
    #[command(flatten)]
    pub options: WriteOptions,
}

/// Parses `80` or `80%`.
fn percent(text: &str) -> Result<usize, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|share| (1..=100).contains(share)).ok_or("give a whole number from 1 to 100")
}

/// Route ConKeeper's queued corrections, and finish its sync
///
/// On a terminal, sync asks about each line of corrections-queue.md. Elsewhere it lists them by number;
/// answer in one call, since the lines that remain are renumbered.
///
/// An accepted line keeps its time and `ref:`. N=FILE may start a new file, but a name that is one slip from
/// a usual or existing one, such as glosary.md, is exit 2.
#[derive(Args)]
pub struct SyncArgs {
    /// Route line N of the queue to its suggested file, or to FILE
    #[arg(long, value_name = "N[=FILE]", value_delimiter = ',')]
    pub accept: Vec<String>,
    /// Drop line N of the queue
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub reject: Vec<String>,
    /// Route nothing, and only stamp .last-sync
    #[arg(long, conflicts_with_all = ["accept", "reject"])]
    pub auto: bool,
    #[command(flatten)]
    pub options: WriteOptions,
}

/// Collect unread transcript turns to distil, or mark them read
///
/// prepare redacts secrets and leaves out private text. Each turn is read alone: an unclosed `<private>`
/// hides the rest of its own turn only, and an open fence ends with it. To keep several turns out, put
/// `<private>` and `</private>` around them, each on a line of its own.
#[derive(Args)]
pub struct RefineArgs {
    /// The step to run
    pub step: RefineStep,
    /// With prepare: take the turns from your agents' own transcripts, a batch at a time
    #[arg(long)]
    pub sessions: bool,
    #[command(flatten)]
    pub options: WriteOptions,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RefineStep {
    /// Write the unread turns to refine/.inbox.md
    Prepare,
    /// Mark those turns as read, and remove the inbox
    Commit,
}
