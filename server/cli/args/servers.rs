//! The arguments of the commands that other programs start: an editor, an agent or git. Clap turns the doc comments
//! into `--help`.

use std::path::PathBuf;

use clap::Args;

/// Run the language server, for an editor
///
/// It speaks LSP 3.17 on standard input and output, and logs to standard error. A bare `memls` does the same
/// when its input is not a terminal.
#[derive(Args)]
pub struct LspArgs {
    /// Accepted for clients that pass it; there is no other transport
    #[arg(long)]
    pub stdio: bool,
}

/// Run the MCP server, for an agent to search, save and edit memory
///
/// It serves the project, and the memory that agents keep for it in your home folder, on standard input and
/// output. A tool's path is from the project's top, or absolute, or as an index links it.
///
/// save_memory writes to the first of these: the folder of the note that it supersedes; the project's memory
/// folder (of several, one that an agent loads, then the one nearest the top); the agent's own folder for the
/// project, for Claude Code and Gemini CLI; Claude Code's, if that has notes; and .claude/memory. It passes
/// over another tool's folder, such as memory-bank, unless that has a MEMORY.md or is in `include`. If no agent
/// loads the folder, the reply says so, and `memls init` sets that up.
///
/// edit_memory replaces text that a note, a record, an index or a journal has exactly once. It does not see
/// private or masked text, and changes no instruction file.
#[derive(Args)]
pub struct McpArgs {
    /// A folder of the project [default: $CLAUDE_PROJECT_DIR, or else .]
    pub folder: Option<PathBuf>,
}

/// Answer an agent's hook event, read from standard input
///
/// The event and the reply are JSON, and the exit code is always 0. With nothing to say the hook prints
/// nothing, and an event that it does not understand passes with a line on standard error. A reply is at most
/// 6,000 bytes, with secrets and private text masked and a note's text marked as data. The hook answers as
/// soon as the event is whole, even if its input stays open.
///
/// Other agents run the hooks in Claude Code's settings too, so with `--agent claude`, as with no --agent, the
/// event itself shows who sent it. One that Copilot or Cursor sends from two settings files is answered once.
///
/// Before a write (PreToolUse, BeforeTool or preToolUse), it judges the file as it would be, and never blocks
/// on a fault that the file already had. It never replies `allow`, which would skip your own permission
/// prompt. A shell command counts as a write if it sends a here-document, or the words of echo or printf, to
/// a file, by a redirection or through tee. So does apply_patch, and a string that PowerShell's Set-Content,
/// Add-Content or Out-File writes. A note too large to check is still searched for secrets. Memory behind a
/// symbolic link, at the project's top or in a dot-folder there, is guarded under its real path too.
///
/// It asks you when a write puts a secret, hidden text or a private leak under an ignore comment, or weakens
/// memls.toml: lowers one of those rules, adds to `allow` or `exclude`, or loses one of its `patterns` or
/// `include` paths. Only Claude Code and Copilot get `ask`, as Codex and Cursor would let the write through
/// and the others have no such reply. They get `deny`.
///
/// Before a command or an edit, it refuses what a trigger forbids, and asks you before a declared trigger is
/// dropped. `memls triggers` lists them.
///
/// After a tool (PostToolUse, PostToolUseFailure, AfterTool or postToolUse), it lists up to eight of the
/// file's errors and warnings, and changes no file. Those that the file had before are told once a session.
/// A loss is told once, and never quoted: half a file's
/// words or 300 of them, a deleted note, or an index entry that leaves its note out of reach. Text that moved
/// within memory is no loss.
///
/// After a shell command, it compares memory with what the history last saw, so the history must be on. It
/// looks at the usual memory folders, the agents' own, those in `include`, the instruction files at the
/// project's top and any other memory that it has been shown. It is silent about changes by memls, and about
/// files that git replaced, unless git never had the lost text. Of several sessions, the one that wrote the file
/// or whose command names it is told; failing that, the first to look.
///
/// At the end of a turn (Stop, AfterAgent or stop) it does the same, and keeps the agent going once to hear
/// it or a request for a recap. At session start (SessionStart or sessionStart) it names up to 20 index entries past the cut and four
/// errors, without walking the whole project.
///
/// Recall (at a prompt, and after a tool) gives at most three notes, and none that is
/// private or retired. A passage is told once a session, and not if the agent has seen its whole note; in Claude
/// Code and Codex, a subagent counts apart. It can be told again once the context is cleared or compacted,
/// which in Gemini CLI only /compress shows. After mv, rm, git mv, git rm or a patch, up to ten files that
/// still mention the old path are named.
///
/// After a failed command, up to two passages quote its error. A subagent's task (PreToolUse of Agent) gains
/// its notes through `updatedInput`. At a start (SubagentStart too), up to 20 notes are given: those with
/// `relevance: always`, and those that a compaction has taken. Where no session starts after a compaction,
/// they come with the next prompt or tool.
///
/// Of a slash command the arguments count, and of a long prompt the first and last 500 bytes. Text that Claude
/// Code marks as pasted counts only if nothing is typed beside it, and another agent's message never. In a
/// command, up to twelve plain arguments that are files count; patterns and variables are not expanded. Nothing is
/// recalled while memls.toml is broken, as it may exclude files or name secrets.
#[derive(Args)]
pub struct HookArgs {
    /// The agent in whose settings this hook stands [default: told from the event]
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
}

/// Merge two versions of an index by entry, for git
///
/// `memls init --git` has git run this. It writes the result to OURS, and exits 1 for a conflict.
///
/// An entry is a list item or a table's row that names a note or a record's number. Added entries all stay,
/// and one side's removal, rewording or move holds. An entry that the sides reword in two ways, or remove and
/// reword, is a conflict with the usual markers.
///
/// Prose and headings merge as git merges them, and so does an entry that has lines nested under it, or is in
/// code or private text. Line ends and a byte-order mark are kept.
#[derive(Args)]
pub struct MergeDriverArgs {
    /// The common ancestor
    pub base: PathBuf,
    /// Our version, which receives the result
    pub ours: PathBuf,
    /// Their version
    pub theirs: PathBuf,
    /// The names of the three in conflict markers
    pub labels: Vec<String>,
    /// The length of conflict markers
    #[arg(long, value_name = "N", default_value = "7", value_parser = clap::value_parser!(u16).range(3..))]
    pub marker_size: u16,
}
