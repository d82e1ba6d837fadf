//! Every command and flag. Scripts depend on their names, so none may be renamed or removed.
//!
//! There is one file for each group of `memls --help`. A command's doc comment is its help: the first
//! paragraph is the summary, and `help.rs` puts the others last, under "Details".

mod check;
mod find;
mod get_back;
mod servers;
mod set_up;
mod write;

use std::path::PathBuf;

pub use check::*;
use clap::{Args, Parser, Subcommand, ValueEnum};
pub use find::*;
pub use get_back::*;
pub use servers::*;
pub use set_up::*;
pub use write::*;

/// Check, search and repair the Markdown in which coding agents keep their memory
#[derive(Parser)]
#[command(name = "memls", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
}

// The blank lines part the groups of `--help`. The largest variants are boxed, to keep the enum small.
#[derive(Subcommand)]
pub enum Command {
    Status(StatusArgs),
    Check(CheckArgs),
    Review(ReviewArgs),
    Context(ContextArgs),
    Triggers(TriggersArgs),
    Rules(RulesArgs),

    Search(Box<SearchArgs>),
    Sessions(SessionsArgs),
    View(ViewArgs),
    Projects(ProjectsArgs),

    #[command(subcommand)]
    New(Box<New>),
    Supersede(SupersedeArgs),
    Merge(MergeArgs),
    Move(MoveArgs),
    Archive(ArchiveArgs),
    Unarchive(UnarchiveArgs),
    Renumber(RenumberArgs),
    Index(IndexArgs),
    Sync(SyncArgs),
    Refine(RefineArgs),

    Undo(UndoArgs),
    Restore(RestoreArgs),
    History(HistoryArgs),
    Adopt(AdoptArgs),

    Init(InitArgs),
    Trust(TrustArgs),
    #[command(subcommand)]
    Model(ModelAction),
    Completions(CompletionsArgs),

    Lsp(LspArgs),
    Mcp(McpArgs),
    Hook(HookArgs),
    MergeDriver(MergeDriverArgs),
}

/// Which memory folder a command writes to, and whether it really does.
#[derive(Args, Clone, Default)]
pub struct WriteOptions {
    /// The memory folder to act on [default: the only one here]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Act on the memory that Claude Code keeps for this project in your home folder
    #[arg(long, conflicts_with = "root")]
    pub home: bool,
    /// Print the change and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

// The values of `--format` for the commands that print only text or JSON.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PlainFormat {
    Text,
    Json,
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
