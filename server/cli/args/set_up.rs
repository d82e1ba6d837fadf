//! The arguments of the commands that set up agents, git, the model and the shell. Clap turns the doc comments into
//! `--help`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

/// Set up the agents in use here: hooks, MCP and memory
///
/// init shows the diff and asks. With no terminal and no --yes, it writes nothing and exits 1. Settings keep
/// their layout, comments and other entries; if one file does not parse, nothing is written.
///
/// A hook that the plugin, your own settings or an earlier run already gives is not added again. Nor is the
/// MCP server, where the project's settings have it, or your own for Codex, Gemini CLI, Cursor or Copilot.
/// After an upgrade of memls, run init again: it renews its hooks, and adds the events and tools that they lack.
///
/// Each hook runs in a POSIX shell and in PowerShell, and has 30 seconds. For a colleague without memls on PATH
/// the hooks do nothing, and the agent reports an MCP server that did not start.
///
/// init leads agents to each MEMORY.md up to two folders below the project's top, or in a project folder that
/// `include` names. Its line goes at the end of the instruction file, or at the top if that ends in an open
/// code fence, comment or private block. Memory that git ignores is imported in CLAUDE.local.md, and left out
/// for the other agents.
///
/// An agent with no instructions of its own gets a line that leads to another agent's, such as CLAUDE.md.
///
/// Claude Code reads a project's hooks only in the folder that it starts in. Run in a subfolder, init writes
/// them there as well as at the top, and --remove takes out both.
///
/// --git names MEMORY.md, the INDEX.md of decision records and Open Forge's entrypoints in .gitattributes,
/// and defines the merge driver in the clone's own .git/config. Run it again after you start an Open Forge
/// folder, or decision records outside adr/ and decisions/.
///
/// --remove takes out the hooks, an MCP entry that is still as init wrote it, and the lines marked (added by
/// memls init) that no other agent needs. A list, object or file with nothing else in it goes too, unless git
/// tracks the file or it was an empty instruction file before. Every other byte stays.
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
    /// Take out what init added, for every agent and git, or for those named
    #[arg(long)]
    pub remove: bool,
}

/// Let this repository's links, imports and settings lead outside it
///
/// A file that git tracks was written by whoever wrote the repository. If it is a symbolic link, an import, an
/// `include` or an `autoMemoryDirectory` that leads out of the project, memls skips it until you trust it. Files
/// that git does not track are your own, and need no trust.
///
/// trust lists each such path and asks. Your answer is kept outside the project, and holds for its worktrees too.
/// A path that later leads somewhere else is skipped again.
#[derive(Args)]
pub struct TrustArgs {
    /// Further links to ask about, such as one that a command refused to write through
    pub paths: Vec<PathBuf>,
    /// Trust what is listed without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Take back all trust in this project
    #[arg(long, conflicts_with_all = ["yes", "paths"])]
    pub revoke: bool,
}

/// Fetch, show or remove the model for search by meaning
#[derive(Subcommand)]
pub enum ModelAction {
    /// Download the model from the Hugging Face hub; no other command uses the network
    Fetch,
    /// Say which model search uses, and where it is
    Status,
    /// Delete the downloaded model; search then goes by words alone
    Remove,
}

/// Print a shell's completion script
#[derive(Args)]
pub struct CompletionsArgs {
    /// The shell that will read it
    pub shell: clap_complete::Shell,
}
