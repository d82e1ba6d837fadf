//! The arguments of the commands that tell what is wrong with memory. Clap turns the doc comments into `--help`.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{ArgGroup, Args, ValueEnum};

use super::PlainFormat;
use crate::ops::review::ItemKind;
use crate::workspace::Severity;

/// Find faults in memory and instruction files, and fix them
///
/// On a terminal, check shows any index that no agent loads, up to five findings, the worst first, and then the counts by rule and any index
/// that is 85% full. Piped, it shows eight of each rule, in order of path. Ten or more findings with one
/// cause are shown as one, unless you give --all. Colour follows the terminal and NO_COLOR.
/// --select and --fail-on lower --level as needed.
///
/// A named file counts as memory wherever it is. It is judged with the notes around it, and only its own
/// findings are shown. A named folder is only searched for memory; `include` in memls.toml makes all of it
/// memory.
///
/// --fix holds back, and names, a fix that would hide a secret or a leak from memls, put text that git
/// ignores into a file that it does not, or drop a word though it is rated safe. It leaves alone a file that
/// is read-only or has a merge conflict.
///
/// The one exception is a conflict in an index, where `--fix --unsafe-fixes --select conflict-marker` keeps
/// both sides' entries. An entry that one side removed comes back, unless git wrote the conflict in the diff3
/// style.
///
/// --since compares the working files, uncommitted work included, with the merge base of REV and HEAD, under
/// today's settings. A path or a name that the branch made stale is a warning. JSON then has `since`, with
/// `base`, `notes` (each a `path`, and the edited `files` that it names) and `loads` (each an `agent`, a `path`,
/// a `change` of added, removed or edited, `bytes_before`, `bytes` and `cut_at_line`).
///
/// The github and sarif formats name files from the top of the repository. SARIF is version 2.1.0, and its
/// partialFingerprints outlast a moved line.
#[derive(Args)]
pub struct CheckArgs {
    /// The files and folders to check [default: .]
    pub paths: Vec<PathBuf>,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: CheckFormat,
    /// The lowest severity shown [default: hint for json and sarif, else warning]
    #[arg(long, value_name = "SEVERITY")]
    pub level: Option<Severity>,
    /// The lowest severity that makes the exit code 1
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    pub fail_on: FailOn,
    /// Run only these comma-separated rules
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    pub select: Vec<String>,
    /// Leave out these comma-separated rules
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Show every finding, however many one rule has
    #[arg(long)]
    pub all: bool,
    /// Count the findings by rule instead of showing them
    #[arg(long)]
    pub statistics: bool,
    /// Report only what has changed since this branch left REV
    #[arg(long, value_name = "REV", conflicts_with_all = ["fix", "diff", "write_baseline"])]
    pub since: Option<String>,
    /// Hide the findings that this file records
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Record today's findings in this file, and exit 0
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    pub write_baseline: Option<PathBuf>,
    /// Apply the safe fixes of the findings at or above --level
    #[arg(long)]
    pub fix: bool,
    /// With --fix or --diff, also apply fixes that remove or reinterpret text
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Show what --fix would do, and exit 1 if anything; or what --write-baseline would write
    #[arg(long, alias = "dry-run")]
    pub diff: bool,
    /// Also check the memory and instructions that agents keep in your home folder
    #[arg(long)]
    pub home: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Github,
    Markdown,
    Sarif,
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
    /// Returns the severity of the same name, or `None` for `never`.
    pub fn severity(self) -> Option<Severity> {
        Severity::from_str(self.to_possible_value()?.get_name(), /* ignore_case */ false).ok()
    }
}

/// List what needs a decision, the most harmful first
///
/// review exits 0 whatever it finds; to fail a build, use check. The commands that it prints are quoted for a
/// POSIX shell. To dismiss or restore an item, give the same paths and --home as when you listed it.
///
/// All of a note's faults are one item, under the most harmful kind. Notes share an item if one rule's fix
/// settles them all, or if each names only the same thing that has gone. A rule that is off or ignored gives no
/// items. A note's age is from the date that it gives, or else from its last commit.
///
/// A note is in one pair at most, and all but the five closest pairs wait at the end of the list. One run
/// spends up to five seconds on notes that the model has not seen, and the next goes on from there.
///
/// Never paired by meaning are notes of which one links or names the other, history, logs, accounts of work,
/// decision records, indexes, files of many entries, private notes and exact copies in two folders. Nor is a series: names with
/// different numbers, the same headings, or a note that is close to more than three others.
///
/// JSON has `version` (1), `items`, `not_shown` (the counts past --limit, by kind), `dismissed` (a count),
/// `dismissed_folders` (each with `id`, `path` and `kind`), `has_model` and `not_compared` (how many notes the model has yet to see). An item has `id`, `kind`,
/// `notes`, `evidence` and `actions`. A note has `path`, the absolute `file`, `line`, `title`, `description`
/// and `date`. Evidence has `message` and, where they apply, `rule`, `line` and `note`, a position in `notes`
/// from 0.
///
/// An action has `title`, `label` (which names its notes), `key` (which changes if the action comes to do
/// anything else), `command` and `action`, which is one of `edit` (with `file`, `line` and no
/// command), `fix` (`rule`, `files`, `safe`), `fold` (`root`, `percent`), `merge` (`files`, `into`),
/// `supersede` (`files`, `by`), `archive` (`file`, `reason`) and `dismiss`.
#[derive(Args)]
#[command(group(ArgGroup::new("change").conflicts_with_all(["limit", "format", "dismissed"])))]
pub struct ReviewArgs {
    /// The files and folders to review [default: .]
    pub paths: Vec<PathBuf>,
    /// Also review the memory that agents keep in your home folder
    #[arg(long)]
    pub home: bool,
    /// Only items of these kinds, separated by commas
    #[arg(long, value_delimiter = ',', conflicts_with_all = ["dismiss", "restore"])]
    pub kind: Vec<ItemKind>,
    /// The most items to list; the rest are counted
    #[arg(long, value_name = "N", default_value = "20")]
    pub limit: usize,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
    /// Hide these items, each until one of its notes changes
    #[arg(long, value_name = "ID", num_args = 1.., group = "change")]
    pub dismiss: Vec<String>,
    /// Hide this folder's items, or those of --kind, from now on; a secret is never hidden
    #[arg(long, value_name = "FOLDER", group = "change", conflicts_with_all = ["paths", "home"])]
    pub dismiss_folder: Option<PathBuf>,
    /// List the dismissed items and folders instead
    #[arg(long)]
    pub dismissed: bool,
    /// Put these dismissed items or folders back on the list
    #[arg(long, value_name = "ID", num_args = 1.., group = "change")]
    pub restore: Vec<String>,
    /// With --dismiss, --dismiss-folder or --restore, print the change and write nothing
    #[arg(long, requires = "change")]
    pub dry_run: bool,
}

impl ValueEnum for ItemKind {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

/// Show what each agent loads at start, and what is cut
///
/// An agent is listed if the project has files of its own for it, or if you have it installed and it would
/// load something of the project. Codex stands in when no listed agent reads AGENTS.md. Then come the
/// subagents that have memory, each MEMORY.md that instructions tell an agent to read, and each that no agent
/// loads.
///
/// Your own files in the home folder always count, and so do the name and description of each skill, except
/// for OpenClaw, Hermes and Letta. An import in private text is left out. Without --agent, a list stops after
/// six files, except for those with a limit. From 80% of a limit on, a file's costliest lines are named.
///
/// A subagent that does not exist is exit 2. With --agent letta, --subagent takes an agent's id; the default
/// is the agent whose memory changed last.
///
/// --cursor writes what the project's other agents load, and the last day's recaps, as a rule with
/// `alwaysApply: true`. Home memory, personal files such as CLAUDE.local.md, private text and secrets stay
/// out. So do files that git ignores, unless it ignores the rule too.
///
/// context differs from three agents. It does not follow Copilot's @ imports. It shows no cut in Hermes's
/// instruction files, whose limit depends on the model. It cuts OpenClaw's AGENTS.md like the other files,
/// though OpenClaw keeps less of both ends and adds a digest of the rest.
///
/// JSON has `version` (1), `files`, `index_percent` (of the fullest MEMORY.md, or null), `agents` and
/// `not_loaded` (the path of each MEMORY.md that no agent loads). With no agent chosen, `files` has what any
/// agent in use loads, and --print adds each MEMORY.md that none does. An agent has `name` (as --agent takes
/// it), `title`, the `bytes` that it loads, `files`, and `skipped` (the paths that are too large, or wait for
/// your approval).
///
/// A file has `path`, `reason`, `lines`, `bytes`, `percent` and `limit` (in words; both null if it has no
/// limit), `costliest` (up to three of `line`, `characters`, `text`) and `cut`. That is null, or has the
/// first lost `line`, `lost_lines`, and `entries`: the notes past the cut, or with none the headings.
#[derive(Args)]
pub struct ContextArgs {
    /// The folder that the agent starts in [default: .]
    pub path: Option<PathBuf>,
    /// Show one agent, in use or not, with all its files
    #[arg(long, value_name = "NAME", value_parser = crate::ops::context::agent_names(), ignore_case = true, conflicts_with = "cursor")]
    pub agent: Option<String>,
    /// Show what this Claude Code subagent loads
    #[arg(long, value_name = "NAME", conflicts_with = "cursor")]
    pub subagent: Option<String>,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
    /// Print the text itself, without private text or secrets
    #[arg(long, conflicts_with = "format")]
    pub print: bool,
    /// Give Cursor what the other agents load, in .cursor/rules/memls-context.mdc
    #[arg(long, conflicts_with_all = ["format", "print"])]
    pub cursor: bool,
    /// With --cursor, print the change and write nothing
    #[arg(long, requires = "cursor")]
    pub dry_run: bool,
}

/// List the commands and edits that memory stops
///
/// A sentence such as "Never run `git stash`" makes the hook stop that command once a session. A comment
/// declares more: `<!-- memls-never: npm install -->`, `<!-- memls-never-edit: src/client/** -->` or
/// `<!-- memls-before: git commit; needs: make lint -->`. Your own files in the home folder always count.
///
/// JSON has `version` (1), `enabled` (false with `[hook] triggers = false`) and `triggers`. Each has `kind`
/// (prose, never, never-edit or before), `subject` (the command or glob), `needs` (a list of commands),
/// `summary`, `path`, `line` and `passage` (what the agent is told). `folder` and `subagent` are null unless
/// it holds only there. With --replay, each also has `firings`, the latest first, with `session`, `agent`,
/// `time` and `action` (the start of the command, or the edit).
#[derive(Args)]
pub struct TriggersArgs {
    /// Show where each would have stopped an agent in the project's past sessions
    #[arg(long)]
    pub replay: bool,
    /// A folder of the project [default: .]
    pub path: Option<PathBuf>,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
}

/// Show whether memls is at work here, and what to do next
///
/// JSON has `version` (1), `agents`, `search`, `activity` and `next` (a sentence). An agent has `name`, `title`,
/// `hook` (set-up, not-set-up or unsupported), `last_call` (null if none is on record) and `loads`, each with
/// `path`, `bytes` and `is_cut`. `search` has `notes`, `model` (null without one) and `missing_vectors`.
///
/// `activity` has the hook's last 50 actions, the latest first: `time`, `agent`, `session`, `kind` (recalled or
/// stopped), `path`, `line` (as it was then) and `followed_up` (the agent opened the note, or tried again).
#[derive(Args)]
pub struct StatusArgs {
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
}

/// List the rules, or explain one
#[derive(Args)]
pub struct RulesArgs {
    /// The rule to explain
    pub rule: Option<String>,
}
