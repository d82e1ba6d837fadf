//! Tells whether a session has done *real work*: a commit, changes to several files, or a long investigation. It goes
//! by the hook's own events, so it needs no transcript.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::hook::call::HookCall;
use crate::hook::session_marks::{SessionMarks, hashed};
use crate::host::{ChangeKind, changes_of, writes_of};
use crate::syntax::paths::file_name;
use crate::syntax::shell::SimpleCommand;
use crate::syntax::shell_wrappers::innermost;

const MIN_CHANGED_FILES: usize = 3;
const MIN_TOOL_USES: usize = 25;
/// The key of the session's list of `ToolUse`s.
const TOOL_USES: &str = "tool uses";

#[derive(Serialize, Deserialize)]
struct ToolUse {
    /// A hash of the path of each file in the project that the tool changed.
    changed_files: Vec<String>,
    is_commit: bool,
}

/// Adds the tool that has just run to the session's work.
pub(super) fn record(call: &HookCall, marks: &SessionMarks) {
    let HookCall { workspace, event, .. } = call;
    let environment = &workspace.layout.environment;
    let mut paths = call.written_paths.clone();
    // A script that failed counts as a tool use, but its changes and commits do not count.
    let commands: &[SimpleCommand] = if event.failure_output.is_some() { &[] } else { &event.commands };
    paths.extend(writes_of(commands, environment, &event.working_folder).into_iter().map(|write| write.path));
    for command in commands {
        let changes = changes_of(command, workspace.disk(), environment, &event.working_folder);
        // A `Redirected` file only got a program's output, as in `cargo test > log.txt`, which is no edit.
        paths.extend(changes.into_iter().filter(|it| it.kind != ChangeKind::Redirected).map(|it| it.path));
    }
    let project = workspace.layout.project_of(&event.cwd);
    let changed_files = paths.iter().filter(|path| path.starts_with(&project)).map(hashed).collect();
    let is_commit = commands.iter().any(|command| runs(command, "git", "commit"));
    marks.push(TOOL_USES, &ToolUse { changed_files, is_commit });
}

pub(super) fn is_real(marks: &SessionMarks) -> bool {
    let uses: Vec<ToolUse> = marks.list(TOOL_USES);
    let files: FxHashSet<&String> = uses.iter().flat_map(|tool| &tool.changed_files).collect();
    uses.iter().any(|tool| tool.is_commit) || files.len() >= MIN_CHANGED_FILES || uses.len() >= MIN_TOOL_USES
}

/// Whether the command runs `program` with `argument`, which options may precede, as in `git -C web commit`.
pub(super) fn runs(command: &SimpleCommand, program: &str, argument: &str) -> bool {
    let Some((first, arguments)) = innermost(&command.words).split_first() else { return false };
    file_name(first) == program && arguments.iter().any(|word| word == argument)
}
