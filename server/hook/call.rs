//! One run of the hook: the event, and what a moment needs to answer it.

use std::path::{Path, PathBuf};

use super::linked_paths::name_in_memory;
use super::recall::{self, UsedFiles};
use super::recorder::Recorder;
use crate::activity::ActivityLog;
use crate::dialect::conkeeper;
use crate::host::{Event, Moment, Purpose, claude, is_memory_or_rule_name};
use crate::syntax::paths::name_of;
use crate::workspace::Workspace;
use crate::workspace::settings::is_settings_file;

pub struct HookCall {
    /// The workspace starts empty. Each moment loads only the files that it needs.
    pub workspace: Workspace,
    /// `event.writes` has only the writes that may concern memory.
    pub event: Event,
    /// The paths of all the event's writes, whether or not they concern memory, with the old paths of moved files.
    pub written_paths: Vec<PathBuf>,
    /// Every file that the agent has just read, written or moved, source files too.
    pub used_files: UsedFiles,
    /// Keeps the history of memory files current, and so learns which of them have changed.
    pub recorder: Recorder,
    pub activity: ActivityLog,
}

impl HookCall {
    /// Does what every moment needs first. It finds the real file of each write, drops the writes that cannot concern
    /// memory, clears the record of what the agent was told if the agent has lost its context, and logs the call.
    pub fn new(mut workspace: Workspace, mut event: Event) -> Self {
        for write in &mut event.writes {
            // Some tools search for the file that a partial path means. The search skips the folders that the project's
            // ignore files or settings exclude.
            write.find_file(workspace.disk(), &event.working_folder, |path| {
                workspace.layout.is_ignored_or_excluded(path)
            });
            // Through a symbolic link, the file may be memory under another path.
            write.path = name_in_memory(&workspace.layout, &write.path);
        }
        if let Some(loss) = event.context_loss {
            recall::forget_context(&workspace.layout.environment, &event, loss);
        }
        let used_files = UsedFiles::by(&workspace, &event);
        let activity = ActivityLog::of(&workspace.layout, &event);
        activity.record_call(&event);
        if matches!(event.moment, Moment::AfterRead | Moment::AfterShell) {
            used_files.possible_notes().for_each(|file| activity.record_read(file));
        }
        let written_paths = event.writes.iter().flat_map(|write| write.paths()).cloned().collect();
        event.writes.retain(|write| {
            let is_moved_from_memory =
                write.from.as_ref().is_some_and(|from| workspace.layout.dedicated_root(from).is_some());
            is_moved_from_memory || may_concern_memory(&mut workspace, &write.path)
        });
        let recorder = Recorder::new(&workspace.layout, &event.cwd);
        Self { workspace, event, written_paths, used_files, recorder, activity }
    }

    /// Whether ConKeeper's own hooks run in this session too.
    pub fn runs_conkeeper_plugin(&self) -> bool {
        let layout = &self.workspace.layout;
        let project = layout.project_of(&self.event.cwd);
        self.event.host.name == claude::HOST.name
            && claude::has_plugin(&layout.start(&project, &project), conkeeper::PLUGIN_ID)
    }
}

/// Whether the file could be memory, or is memls's settings. Any file at all can reach the agent through an import,
/// so the instruction files are read to find out.
fn may_concern_memory(workspace: &mut Workspace, path: &Path) -> bool {
    let layout = &workspace.layout;
    // Imports matter only for a file that would not load by itself. A misnamed one, such as `claude.md`, does not.
    if matches!(layout.purpose_of(path), None | Some(Purpose::Misnamed))
        && layout.dedicated_root(path).is_none()
    {
        workspace.load_importers(path);
    }
    // `is_memory_or_rule_name` accepts any Markdown file, and the hosts' rule files.
    is_memory_or_rule_name(name_of(path)) || is_settings_file(path) || workspace.is_imported(path)
}
