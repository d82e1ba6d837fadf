//! What is known about one folder: its project, its settings, and whether it is memory or ignored. `discovery.rs`
//! derives it from that of the parent folder.
//!
//! A *dot-folder* is one whose name starts with a dot, such as `.claude`. Tools keep their memory in such folders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::host::claude;
use crate::syntax::paths::name_of;
use crate::vcs::IgnoreRules;
use crate::workspace::{Settings, journals};

/// How far below a dot-folder memory may lie, as in `.claude/projects/<slug>/memory`.
pub(super) const MAX_DOT_FOLDER_DEPTH: u8 = 3;

#[derive(Clone, Default)]
pub struct FolderInfo {
    pub folder: PathBuf,
    /// The top of the project that it is in.
    pub project: Option<Arc<Path>>,
    /// The root of the dedicated tree that it is in: a folder whose place alone makes every file in it
    /// memory.
    pub tree: Option<Arc<Path>>,
    /// The folder at or above it with a name such as `memory`. That is a tree only if its files look like
    /// memory.
    pub memory_named_folder: Option<Arc<Path>>,
    /// The nearest folder of the project, this or above, with a `MEMORY.md`.
    pub index_folder: Option<Arc<Path>>,
    /// The nested worktree that it is in. That has another branch's memory, which is read only when asked for.
    pub nested_worktree: Option<Arc<Path>>,
    pub settings: Arc<Settings>,
    /// Steps below the project's top.
    pub depth: usize,
    /// Steps below the nearest folder whose name starts with a dot: 0 for `.claude`, 1 for `.claude/rules`. `None` if
    /// there is none, or from `MAX_DOT_FOLDER_DEPTH` steps on.
    pub steps_below_dot_folder: Option<u8>,
    /// Whether a pattern of an ignore file, such as `.gitignore`, covers it or a folder above it.
    pub(super) matches_ignore_rule: bool,
    /// Whether memls treats it as ignored. This differs from `matches_ignore_rule` at and below a project's top, or a
    /// folder that the user or the settings named: what the user asked for is read even if a pattern covers it.
    pub(super) is_ignored: bool,
    /// Whether it is in a folder such as `.git` or `node_modules`, or is excluded by the settings.
    pub(super) is_excluded: bool,
    /// Whether it, or a folder above it, has a `.git`.
    pub(super) in_repository: bool,
    /// The patterns of the ignore files that hold here.
    pub(super) ignore_rules: IgnoreRules,
}

impl FolderInfo {
    /// Whether a walk from `start` comes here, which it does not through the top of a nested worktree.
    pub fn is_walked_from(&self, start: &Path) -> bool {
        self.folder.starts_with(start)
            && self.nested_worktree.as_ref().is_none_or(|top| start.starts_with(top))
    }

    /// Whether its project may have a journal, a file of memory such as `tasks/lessons.md`, in or below it.
    pub fn leads_to_journals(&self) -> bool {
        self.project.as_ref().is_some_and(|project| journals::leads_to_place(project, &self.folder))
    }

    /// Makes this folder the top of a project, unless it lies in a memory folder.
    pub(super) fn start_project(&mut self) {
        if self.tree.is_none() {
            // A dot-folder above a project, as in `~/.work/shop`, does not make the project's folders a tool's.
            // `.claude` is the exception, as Claude Code keeps memory for each project below it.
            let in_claude = self
                .folder
                .ancestors()
                .take(MAX_DOT_FOLDER_DEPTH.into())
                .any(|ancestor| name_of(ancestor) == claude::FOLDER);
            self.steps_below_dot_folder = self.steps_below_dot_folder.filter(|_| in_claude);
            self.project = Some(self.folder.as_path().into());
            self.index_folder = None;
            self.depth = 0;
        }
    }
}
