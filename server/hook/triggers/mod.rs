//! Holds an agent to the triggers in its memory, before a command or an edit.
//!
//! - `refusal`: stops a command or an edit that fires a trigger.
//! - `prerequisites`: serves triggers that require another command first, as in `needs: make lint`. It remembers
//!   whether files have changed since that command last succeeded.
//! - `dropping`: asks the user before a tool removes a trigger that is declared in a comment.
//! - `pins`: finds the pins that a command has departed from. A *pin* is memory's one right command for a task, and a
//!   command *departs* from it by doing the task in another way.

mod dropping;
mod pins;
mod prerequisites;
mod refusal;

use std::path::{Path, PathBuf};

use super::call::HookCall;
use super::reply::Reply;
use crate::host::{ChangeKind, Event, ShellChange, changes_of, writes_of};
use crate::loading::triggers::{ActivePin, ActiveTrigger, Audience, TriggerFiles};
use crate::note::{PublicText, public};
use crate::syntax::paths::parent_of;
use crate::syntax::shell::SimpleCommand;
use crate::workspace::Layout;

/// Returns the objection to a tool that is about to run, if it fires a trigger or would remove one from memory.
pub fn before_tool(call: &HookCall) -> Option<Reply> {
    let tool = ToolUse::of(call)?;
    let files = tool.trigger_files();
    refusal::judge(&tool, &files).or_else(|| dropping::judge(&tool, &files))
}

/// Records that a tool has edited files, so that a command which a trigger `needs` must be run again.
pub fn after_write(call: &HookCall) {
    if let Some(tool) = ToolUse::of(call) {
        prerequisites::record_edits(&tool);
    }
}

/// Records a command's edits as `after_write` does, and records its success if a trigger `needs` that command. Returns
/// the pins that the command departed from.
pub fn after_shell(call: &HookCall) -> Vec<ActivePin> {
    let Some(tool) = ToolUse::of(call) else { return Vec::new() };
    let files = tool.trigger_files();
    prerequisites::record_edits(&tool);
    prerequisites::record_successes(&tool, &files);
    pins::departed_from(&tool, &files)
}

/// What the event's tool does, as far as triggers care.
struct ToolUse<'a> {
    call: &'a HookCall,
    event: &'a Event,
    layout: &'a Layout,
    project: PathBuf,
    /// What the tool's shell commands do to files: moves, deletions, edits in place and redirections of output.
    shell_changes: Vec<ShellChange>,
    /// The files that the tool writes, moves or deletes, directly or through its shell commands.
    edited_paths: Vec<PathBuf>,
}

impl<'a> ToolUse<'a> {
    /// Returns `None` if triggers are turned off.
    fn of(call: &'a HookCall) -> Option<Self> {
        let event = &call.event;
        let layout = &*call.workspace.layout;
        if layout.settings_at(&event.cwd).are_triggers_off {
            return None;
        }
        let project = layout.project_of(&event.cwd);
        let mut tool =
            Self { call, event, layout, project, shell_changes: Vec::new(), edited_paths: Vec::new() };
        tool.shell_changes = tool.changes_by(&event.commands);
        tool.edited_paths = [call.written_paths.clone(), tool.paths_edited_by(&event.commands)].concat();
        tool.edited_paths.sort();
        tool.edited_paths.dedup();
        Some(tool)
    }

    fn changes_by(&self, commands: &[SimpleCommand]) -> Vec<ShellChange> {
        let Layout { disk, environment, .. } = self.layout;
        commands
            .iter()
            .flat_map(|command| changes_of(command, disk, environment, &self.event.working_folder))
            .collect()
    }

    /// Returns the files that the commands write, move or delete. A file that only gets a program's output, as in
    /// `generate > api.ts`, is left out, because that is how a generated file is meant to change.
    fn paths_edited_by(&self, commands: &[SimpleCommand]) -> Vec<PathBuf> {
        let writes = writes_of(commands, &self.layout.environment, &self.event.working_folder);
        let changes =
            self.changes_by(commands).into_iter().filter(|change| change.kind != ChangeKind::Redirected);
        writes.into_iter().map(|write| write.path).chain(changes.map(|change| change.path)).collect()
    }

    fn subagent(&self) -> Option<&str> {
        Some(self.event.subagent_name.as_str()).filter(|name| !name.is_empty())
    }

    fn folder_of(&self, command: &SimpleCommand) -> PathBuf {
        self.layout.environment.folder_of_command(&self.event.working_folder, command)
    }

    fn trigger_files(&self) -> TriggerFiles {
        let changed = self.edited_paths.iter().chain(self.shell_changes.iter().map(|change| &change.path));
        let mut folders: Vec<PathBuf> = changed.map(|path| parent_of(path).to_owned()).collect();
        folders.extend(self.event.commands.iter().map(|command| self.folder_of(command)));
        let hosts = &[self.event.host];
        let audience =
            Audience { hosts, subagent: self.subagent(), project: &self.project, folders: &folders };
        TriggerFiles::find(&self.call.workspace.layout, &audience)
    }

    fn name(&self, path: &Path) -> PublicText {
        PublicText::path(&self.event.cwd, path)
    }

    /// Returns where the trigger stands, such as `CLAUDE.md:12`.
    fn place_of(&self, trigger: &ActiveTrigger) -> PublicText {
        public!("{}:{}", self.name(&trigger.file), trigger.line)
    }

    /// Whether a note's words may be shown. While the settings are broken, memls cannot tell what is secret.
    fn may_quote(&self) -> bool {
        self.layout.check_settings().is_ok()
    }
}
