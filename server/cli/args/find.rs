//! The arguments of the commands that find and show notes. Clap turns the doc comments into `--help`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use jiff::civil::Date;

use super::PlainFormat;

/// Find notes by their words or meaning, or list the newest
///
/// Search goes by words, and after `memls model fetch` also by meaning. With no query it lists notes, newest
/// first.
///
/// A note's date may be written in any common way, such as 2020/05/04 or 4 May 2020. One that can be read in
/// two ways, such as 01/02/2024, counts as no date. A note that gives none has the day of the commit that
/// gave it its wording or, if it has changed since, the day on which it was saved.
///
/// JSON has `version` (1) and `hits`, best first. A hit has `path`, `line`, `date` (or null), `status`
/// (current, history, superseded or archived), `title`, `description`, `text` (the line, if it is in the
/// body), `passage`, `passage_line`, `heading`, `matched` (a list of words), `bytes`, `score` and, with
/// --all-projects, `project`. Scores compare only within one search. `gone` lists each `path` that the passage
/// names and the code no longer has, with
/// `moved_to` (or null). With --sessions, a hit has `session`, `agent`, `speaker` (user, agent or plan), `time`
/// (or null), `text`, `passage`, `matched` and `score`.
#[derive(Args)]
pub struct SearchArgs {
    /// A question, or words to look for
    pub query: Option<String>,
    /// The folder to search [default: .]
    pub path: Option<PathBuf>,
    /// Find the notes closest to this one
    #[arg(long, value_name = "NOTE")]
    pub like: Option<PathBuf>,
    /// Only notes that name this file or folder, by its path or the end of it
    #[arg(long, value_name = "PATH", conflicts_with = "like")]
    pub about: Option<PathBuf>,
    /// Search what you and your agents said in this project's sessions, and not the notes
    #[arg(long, conflicts_with_all = [
        "path", "like", "about", "note_type", "scope", "kind", "category", "tag", "all", "home", "all_projects",
    ])]
    pub sessions: bool,
    /// Go by words alone, even with a model
    #[arg(long)]
    pub lexical: bool,
    /// Only notes and entries of this type, such as feedback
    #[arg(long = "type", value_name = "TYPE")]
    pub note_type: Option<String>,
    /// Only notes from this day on
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub since: Option<Date>,
    /// Only notes from before this day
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
    /// Include superseded and archived notes
    #[arg(long)]
    pub all: bool,
    // The memory that agents keep in the home folder for this one project needs no flag. The flag adds the memory there
    // that applies to every project.
    /// Also search what agents keep in your home folder for all projects. This project's is searched anyway, unless a path is given
    #[arg(long)]
    pub home: bool,
    /// Include every project that `memls projects` lists
    #[arg(long)]
    pub all_projects: bool,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
}

/// List this project's sessions with your agents, or sum one up
///
/// It reads the transcripts that Claude Code, Codex, Gemini CLI and Copilot CLI keep of the sessions in this
/// project, its subfolders and its worktrees. Secrets are masked, and private text is left out.
///
/// JSON has `version` (1) and `sessions`, the latest first. Each has `id`, `agent`, `started`, `ended`,
/// `branch`, `request` and `messages`, a count. What is not known is null.
#[derive(Args)]
pub struct SessionsArgs {
    #[command(subcommand)]
    pub action: Option<SessionsAction>,
    /// The most sessions listed
    #[arg(long, default_value_t = 20)]
    pub limit: usize,
    /// The form of the output
    #[arg(long, default_value = "text", global = true)]
    pub format: PlainFormat,
}

#[derive(Subcommand)]
pub enum SessionsAction {
    /// Sum up a session: the request, files, commits, open tasks and the last answer
    ///
    /// JSON has `version` (1), `session` as in the list, and `summary`, with `request`, `later_requests`,
    /// `files_read`, `files_changed`, `commits`, `recoveries` (each with `failed` and `worked`),
    /// `failing_command`, `open_tasks`, `last_answer`, `compactions` and `context` (`tokens` and `limit`).
    Show {
        /// The session's id or the start of it, or `last`. An agent that asks for `last` gets the one before its own
        #[arg(default_value = "last")]
        id: String,
    },
}

/// See what your agents remember, live, in a browser
///
/// The first line of output is the viewer's address, and the server runs until Ctrl-C. The memory that agents
/// keep for this project in your home folder is always included. Over SSH, choose a --port and forward the
/// same port.
#[derive(Args)]
pub struct ViewArgs {
    /// A folder of the project [default: .]
    pub path: Option<PathBuf>,
    /// Print the address, and open no browser
    #[arg(long)]
    pub no_open: bool,
    /// The port to listen on [default: any free one]
    #[arg(long)]
    pub port: Option<u16>,
    /// Also show the memory that agents load in every project
    #[arg(long)]
    pub home: bool,
    /// Include every project that `memls projects` lists
    #[arg(long)]
    pub all_projects: bool,
}

/// List the memory of all your projects, the last changed first
///
/// It looks in ~/.claude/projects/*/memory, ~/.claude/agent-memory/*, ~/.claude/memory,
/// ~/.gemini/tmp/*/memory, ~/.codex/memories, ~/.hermes/memories, ~/.openclaw/workspace and
/// ~/.letta/agents/*/memory. "Full" measures Claude Code's MEMORY.md, and for Hermes and OpenClaw the fuller
/// of MEMORY.md and USER.md.
///
/// A project's path comes from the agent's records (.claude.json, the first lines of a session, Gemini's
/// projects.json), or from a folder on disk that fits the memory folder's name. Failing that, the name is
/// shown.
///
/// A project is called gone only if the folder that held it can be read and is not empty. Otherwise it may be on
/// another disk or machine, and memls says that it cannot tell.
///
/// JSON has `version` (1) and `projects`. Each has `agent`, `project` (as shown), `project_path`,
/// `project_state` (found, gone or unknown), `shared_with`, `memory`, `notes`, `last_change`, `errors` and `percent_full`.
/// What is not known, or does not apply, is null.
#[derive(Args)]
pub struct ProjectsArgs {
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
}
