//! Tells whether files have changed since a command last succeeded, for
//! `<!-- memls-before: git commit; needs: make lint -->`. That trigger stops `git commit` unless its *need*,
//! `make lint`, has succeeded since the last edit.
//!
//! The hook sees only what agents do. After each edit it stores a new *edit id*, the time of the edit. After a needed
//! command succeeds, it stores the edit id of that moment for the command. A need is met while the two ids are equal.
//! All of a project's sessions share the ids, as they share the files.

use std::hash::Hash;
use std::path::PathBuf;
use std::time::SystemTime;

use super::ToolUse;
use crate::hook::session_marks::SessionMarks;
use crate::loading::triggers::{ActiveTrigger, TriggerFiles, Wanted};
use crate::note::PublicText;
use crate::syntax::shell::SimpleCommand;
use crate::triggers::{CommandKey, Prerequisite};

type EditId = SystemTime;

const LAST_EDIT: &str = "last edit";

fn marks(tool: &ToolUse) -> SessionMarks {
    SessionMarks::shared(&tool.layout.environment, ("prerequisites", &tool.project))
}

/// The same command in a nested instruction file is another need, as it checks another folder.
fn success_key<'a>(trigger: &'a ActiveTrigger, need: &'a Prerequisite) -> impl Hash + 'a {
    (&trigger.folder, &need.command)
}

/// Whether any of the paths is a file of the project. One that git ignores, such as a log, does not count.
fn has_project_file(tool: &ToolUse, paths: &[PathBuf]) -> bool {
    paths.iter().any(|path| path.starts_with(&tool.project) && !tool.layout.is_ignored_or_excluded(path))
}

/// Stores a new edit id if the tool that has run changed a file.
pub(super) fn record_edits(tool: &ToolUse) {
    if has_project_file(tool, &tool.edited_paths) {
        marks(tool).set(LAST_EDIT, &EditId::now());
    }
}

/// Stores the present edit id for each need that the tool's commands have met.
pub(super) fn record_successes(tool: &ToolUse, files: &TriggerFiles) {
    let marks = marks(tool);
    let commands = &tool.event.commands;
    if commands.is_empty() || tool.event.failure_output.is_some() {
        return;
    }
    let Some(last_edit) = marks.get::<EditId>(LAST_EDIT) else { return };
    // This looks up the triggers that may need one of the commands. `forms_of` gives `pytest` for `uv run pytest` too.
    let wanted = Prerequisite::forms_of(commands).flat_map(CommandKey::all_of).map(Wanted::Needing);
    for trigger in files.triggers_with(&wanted.collect()) {
        for need in trigger.trigger.needs().iter().filter(|need| need.is_among(commands)) {
            marks.set(success_key(&trigger, need), &last_edit);
        }
    }
}

/// Returns the trigger's needs that have not succeeded since the last edit. `earlier` holds the commands that come
/// before the guarded command in the same script. A need among them counts as met, as in `make lint && git commit`.
pub(super) fn unmet(tool: &ToolUse, trigger: &ActiveTrigger, earlier: &[SimpleCommand]) -> Vec<PublicText> {
    let marks = marks(tool);
    let last_edit = marks.get::<EditId>(LAST_EDIT);
    // The script has not run yet, so its own edits have no edit id. They will outdate any earlier success.
    let edits_first = has_project_file(tool, &tool.paths_edited_by(earlier));
    let is_outdated = |need| edits_first || marks.get::<EditId>(success_key(trigger, need)) != last_edit;
    // This pairs each parsed need with its masked text, which is what the agent is shown.
    let needs = trigger.trigger.needs().iter().zip(&trigger.needs);
    needs
        .filter(|(need, _)| !need.is_among(earlier) && is_outdated(*need))
        .map(|(_, text)| text.clone())
        .collect()
}
