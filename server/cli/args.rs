//! Every command and flag. Their names are a promise to scripts.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use jiff::civil::Date;

use crate::workspace::Severity;

/// A language server and checker for the Markdown in which coding agents keep their memory
#[derive(Parser)]
#[command(name = "memls", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the language server on standard input and output
    Lsp {
        /// Accepted for clients that pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
    /// Set up the agents in use here: hooks, MCP and memory
    Init(InitArgs),
    /// Check all memory at or under the paths
    Check(CheckArgs),
    /// List what needs a decision, the most harmful first
    Review(super::review::ReviewArgs),
    /// Rebuild indexes, and add unreachable notes to MEMORY.md
    Index(IndexArgs),
    /// List the rules, or explain one
    Rules {
        /// The rule to explain
        rule: Option<String>,
    },
    /// Show what an agent loads at start, and what is cut
    Context(ContextArgs),
    /// Find notes by their words or meaning, or list the newest
    Search(Box<SearchArgs>),
    /// Fetch, show or remove the model for search by meaning
    #[command(subcommand)]
    Model(ModelAction),
    /// List every project's memory in the home folder
    Projects {
        /// The form of the output
        #[arg(long, default_value = "text")]
        format: PlainFormat,
    },
    /// Copy in the memory that a moved project left behind
    Adopt {
        /// A memory folder that `memls projects` lists, the folder above it, or the project's old path
        folder: PathBuf,
        /// The tree to copy into [default: the same agent's memory for this project]
        #[arg(long, value_name = "DIR")]
        root: Option<PathBuf>,
        /// Copy into this project's Claude Code memory, whichever agent wrote the notes
        #[arg(long, conflicts_with = "root")]
        home: bool,
        /// Print the change and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Write a note, a decision record, a command pin or a recap
    #[command(subcommand)]
    New(Box<New>),
    /// Record, on both sides, that NEW replaces each OLD
    #[command(override_usage = "memls supersede [OPTIONS] <OLD>... <NEW>")]
    Supersede {
        /// Each OLD note, then the NEW one
        #[arg(required = true, num_args = 2.., value_name = "NOTE")]
        notes: Vec<PathBuf>,
        #[command(flatten)]
        writing: Writing,
    },
    /// Merge notes into one, and archive the others
    Merge {
        /// The notes to merge and archive, of any tree
        #[arg(required = true, value_name = "NOTE")]
        notes: Vec<PathBuf>,
        /// The note that stays
        #[arg(long, value_name = "NOTE")]
        into: PathBuf,
        #[command(flatten)]
        writing: Writing,
    },
    /// Move or rename a note, with every reference to it
    Move {
        /// The note
        from: PathBuf,
        /// A file in this tree or another, or a folder: one that exists, or a name that ends in /
        to: PathBuf,
        #[command(flatten)]
        writing: Writing,
    },
    /// Give a decision record the next free number
    Renumber {
        /// The record
        record: PathBuf,
        #[command(flatten)]
        writing: Writing,
    },
    /// Merge two versions of an index, for git
    MergeDriver {
        /// The common ancestor
        base: PathBuf,
        /// Our version, which receives the result
        ours: PathBuf,
        /// Their version
        theirs: PathBuf,
        /// The names of the three in conflict markers
        labels: Vec<String>,
        /// The length of conflict markers
        #[arg(long, value_name = "N", default_value = "7", value_parser = clap::value_parser!(u16).range(3..))]
        marker_size: u16,
    },
    /// Move notes to the archive, with the reason
    Archive(ArchiveArgs),
    /// List the recorded changes to memory, or erase them
    History(HistoryArgs),
    /// Take back memls's last change; again, the one before
    Undo {
        /// Print the change and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Bring back a previous version, or deleted notes
    Restore(RestoreArgs),
    /// Finish a ConKeeper sync
    Sync(SyncArgs),
    /// Hand over new transcript turns, or mark them distilled
    Refine {
        /// The half of the routine to run
        step: RefineStep,
        #[command(flatten)]
        writing: Writing,
    },
    /// Answer an agent's hook event, read from standard input
    Hook,
    /// Serve memory over the Model Context Protocol
    Mcp {
        /// A folder of the project; by default the working folder
        folder: Option<PathBuf>,
    },
    /// See what your agents remember, live, in a browser
    View {
        /// A folder of the project; by default the working folder
        path: Option<PathBuf>,
        /// Only print the address
        #[arg(long)]
        no_open: bool,
        /// The port to listen on; by default any free one
        #[arg(long)]
        port: Option<u16>,
        /// Also the memory that agents load in every project
        #[arg(long)]
        home: bool,
        /// Also the memory that agents keep in the home folder for every project
        #[arg(long)]
        all_projects: bool,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
pub enum ModelAction {
    /// Download the model from the Hugging Face hub; no other command uses the network
    Fetch,
    /// Say which model search uses, and where it is
    Status,
    /// Delete the downloaded model; search then goes by words alone
    Remove,
}

/// Which tree a command writes to, and whether it really does.
#[derive(Args, Clone, Default)]
pub struct Writing {
    /// The tree to act on [default: the only one in sight]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Act on this project's Claude Code memory, which lies outside it (index: on that and the global one too)
    #[arg(long, conflicts_with = "root")]
    pub home: bool,
    /// Print the change and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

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
}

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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Github,
    Sarif,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PlainFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Info,
    Hint,
    Never,
}

impl FailOn {
    pub fn severity(self) -> Option<Severity> {
        Severity::from_str(self.to_possible_value()?.get_name(), false).ok()
    }
}

#[derive(Args)]
pub struct CheckArgs {
    /// A named file is judged within its whole tree [default: .]
    pub paths: Vec<PathBuf>,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: CheckFormat,
    /// The lowest severity shown [default: warning for text and github, else hint]
    #[arg(long, value_name = "SEVERITY")]
    pub level: Option<Severity>,
    /// The lowest severity that makes the exit code 1
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    pub fail_on: FailOn,
    /// Run only these rules
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    pub select: Vec<String>,
    /// Leave out these rules
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Show every finding, however many one rule has
    #[arg(long)]
    pub all: bool,
    /// Count the findings by rule instead of showing them
    #[arg(long)]
    pub statistics: bool,
    /// Hide the findings that this file records
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Record today's findings in this file, and exit 0
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "diff"])]
    pub write_baseline: Option<PathBuf>,
    /// Apply the safe fixes of the findings at or above --level
    #[arg(long)]
    pub fix: bool,
    /// With --fix or --diff, also apply fixes that remove or reinterpret text
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Show what --fix would do; exit 1 if anything
    #[arg(long, alias = "dry-run")]
    pub diff: bool,
    /// Also check this project's Claude Code memory and the global one
    #[arg(long)]
    pub home: bool,
}

#[derive(Args)]
pub struct InitArgs {
    /// The agents to set up [default: those in use here]
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',', value_parser = crate::ops::context::agent_names(), ignore_case = true)]
    pub agent: Vec<String>,
    /// Have git merge MEMORY.md and generated indexes by entry; sets up no agent unless one is named
    #[arg(long)]
    pub git: bool,
    /// Write without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Print the change and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Take out what init added
    #[arg(long)]
    pub remove: bool,
}

#[derive(Args)]
pub struct IndexArgs {
    /// [default: .]
    pub paths: Vec<PathBuf>,
    /// Write nothing, and exit 1 if a generated index is stale
    #[arg(long, conflicts_with = "fit")]
    pub check: bool,
    /// Fold MEMORY.md down to this share of what the agent loads
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub fit: Option<usize>,
    #[command(flatten)]
    pub writing: Writing,
}

fn percent(text: &str) -> Result<usize, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|share| (1..=100).contains(share)).ok_or("give a whole number from 1 to 100")
}

#[derive(Args)]
pub struct ContextArgs {
    /// The folder that the agent starts in [default: .]
    pub path: Option<PathBuf>,
    /// Show exactly what this agent loads
    #[arg(long, value_name = "NAME", value_parser = crate::ops::context::agent_names(), ignore_case = true, conflicts_with = "cursor")]
    pub agent: Option<String>,
    /// Show what this subagent loads
    #[arg(long, value_name = "NAME", conflicts_with = "cursor")]
    pub subagent: Option<String>,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
    /// Print the text itself, without private text or secrets
    #[arg(long, conflicts_with = "format")]
    pub print: bool,
    /// Write the project's part to .cursor/rules/memls-context.mdc
    #[arg(long, conflicts_with_all = ["format", "print"])]
    pub cursor: bool,
    /// With --cursor, print the change and write nothing
    #[arg(long, requires = "cursor")]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct SearchArgs {
    /// A question, or words to look for
    pub query: Option<String>,
    /// [default: .]
    pub path: Option<PathBuf>,
    /// Find the kin of this note
    #[arg(long, value_name = "NOTE")]
    pub like: Option<PathBuf>,
    /// Only notes that name this file or folder
    #[arg(long, value_name = "PATH", conflicts_with = "like")]
    pub about: Option<PathBuf>,
    /// Go by words alone, even with a model
    #[arg(long)]
    pub lexical: bool,
    /// A note's or an atom's type
    #[arg(long = "type", value_name = "TYPE")]
    pub note_type: Option<String>,
    /// On or after this day
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub since: Option<Date>,
    /// Before this day
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub before: Option<Date>,
    /// Only notes with this scope
    #[arg(long)]
    pub scope: Option<String>,
    /// Only notes of this kind
    #[arg(long)]
    pub kind: Option<String>,
    /// Only entries with this @category
    #[arg(long)]
    pub category: Option<String>,
    /// Only notes and entries with this tag
    #[arg(long)]
    pub tag: Option<String>,
    /// The most hits shown [default: 10, or 50 with no query]
    #[arg(long)]
    pub limit: Option<usize>,
    /// Also superseded and archived notes
    #[arg(long)]
    pub all: bool,
    /// Also this project's Claude Code memory and the global one
    #[arg(long)]
    pub home: bool,
    /// Also the memory that agents keep in the home folder for every project
    #[arg(long)]
    pub all_projects: bool,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
}

#[derive(Subcommand)]
pub enum New {
    /// A note, with its body on standard input, and its index line
    Note(NoteArgs),
    /// A decision record: the next number, in the log's own style
    Adr {
        /// The decision, in a few words
        #[arg(allow_hyphen_values = true)]
        title: String,
        /// Comma-separated
        #[arg(long, value_delimiter = ',')]
        tags: Vec<String>,
        /// A record that this one replaces; may be repeated
        #[arg(long, value_name = "PATH")]
        supersedes: Vec<PathBuf>,
        #[command(flatten)]
        writing: Writing,
    },
    /// The one right command for a verb, with its reason
    Pin {
        /// What the command does, such as test or lint
        verb: String,
        /// The command, as it is typed
        #[arg(long, allow_hyphen_values = true)]
        command: String,
        /// Why this command and no other
        #[arg(long, allow_hyphen_values = true)]
        why: String,
        /// Overwrite the verb's present pin
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        writing: Writing,
    },
    /// A session recap, from summary XML on standard input
    Recap {
        /// [default: today]
        #[arg(long, value_name = "YYYY-MM-DD")]
        date: Option<Date>,
        /// Replace secrets instead of refusing them
        #[arg(long)]
        redact: bool,
        #[command(flatten)]
        writing: Writing,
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
    pub writing: Writing,
}

#[derive(Args)]
pub struct ArchiveArgs {
    /// The notes, all of one tree
    #[arg(required = true, value_name = "NOTE")]
    pub notes: Vec<PathBuf>,
    /// Why the notes no longer hold
    #[arg(long, allow_hyphen_values = true)]
    pub reason: String,
    /// The note to read instead
    #[arg(long, value_name = "PATH")]
    pub replaced_by: Option<PathBuf>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Args)]
pub struct SyncArgs {
    /// Route line N of the queue to its suggested file, or to FILE
    #[arg(long, value_name = "N[=FILE]", value_delimiter = ',')]
    pub accept: Vec<String>,
    /// Drop line N of the queue
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub reject: Vec<String>,
    /// Only stamp .last-sync
    #[arg(long, conflicts_with_all = ["accept", "reject"])]
    pub auto: bool,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RefineStep {
    /// Write the unseen turns to refine/.inbox.md
    Prepare,
    /// Add them to the watermark
    Commit,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_argument_has_help() {
        let mut commands = vec![super::Arguments::command()];
        while let Some(command) = commands.pop() {
            for argument in command.get_arguments() {
                assert!(argument.get_help().is_some(), "{} {}", command.get_name(), argument.get_id());
            }
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
