//! Where memory lies and which settings hold there. A `Layout` answers such questions about any path without reading
//! a note. It is built once, and then shared by a workspace and all of its trees.
//!
//! - `roots`: the projects, and the folders and files that memls was told to read.
//! - `folder_info`: what is known about one folder.
//! - `discovery`: works out each folder's `FolderInfo`, and decides which files are read.
//! - `purpose`: what a file is for, if it is no ordinary note.
//! - `git`: git's answers, such as which files it ignores.

mod discovery;
mod folder_info;
mod git;
mod purpose;
mod roots;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxHashMap;

use super::settings::{SettingsCache, SettingsSources};
use super::usage::UsageByPath;
use super::{Settings, SettingsError};
use crate::disk::{Contents, Disk};
use crate::host::{Environment, Start, claude};
use crate::note::Note;
use crate::vcs;
pub use folder_info::FolderInfo;
use git::GitState;
pub use roots::ADR_DIR_FILE;
use roots::Roots;

/// Why a folder is watched.
#[derive(Clone, Copy, PartialEq)]
pub enum WatchNeed {
    /// It holds memory, or something that memory depends on.
    Required,
    /// It is watched only while there are watches to spare, as when memory may yet appear in it.
    Optional,
}

/// Is called with each folder worth watching, before it is read.
pub type Watch = Box<dyn Fn(&Path, WatchNeed) + Send + Sync>;

/// The starting points of the search for memory, with the caches that all questions about paths share.
#[derive(Default)]
pub struct Layout {
    pub environment: Environment,
    pub disk: Arc<Disk>,
    pub roots: Roots,
    pub git: GitState,
    pub settings: SettingsCache,
    /// Set by a server, which must hear of later changes on the disk.
    pub watch: Option<Watch>,
    /// Notes that another workspace with the same settings has parsed, by path. A scan takes one from here if its file
    /// has the same text, as most do when `check --since` opens an earlier commit.
    pub parsed_notes: FxHashMap<PathBuf, Arc<Note>>,
    /// What is known of each folder that has been looked at. A server has no such cache, as folders change under it.
    folder_cache: Option<DashMap<PathBuf, FolderInfo>>,
    /// The working files of each project that has been asked about. It is `None` in a server too.
    pub(super) working_files_cache: Option<DashMap<PathBuf, Arc<UsageByPath>>>,
}

impl Layout {
    /// Each of `projects` is the top of a project.
    pub fn new(environment: Environment, projects: Vec<PathBuf>) -> Self {
        let claude_folder = environment.folder_of(&claude::HOST);
        Self {
            roots: Roots { projects, claude_folder, ..Roots::default() },
            git: GitState::new(&environment),
            environment,
            ..Self::default()
        }
    }

    /// Returns a layout with the same projects and settings, which sees only the saved files and not an editor's
    /// unsaved text.
    pub fn without_buffers(&self) -> Self {
        let mut layout = Self::new(self.environment.clone(), self.roots.projects.clone());
        // The project that each tree in the home folder is about.
        layout.roots.home_projects = self.roots.home_projects.clone();
        // The folders of decision records that a `.adr-dir` file names.
        layout.roots.named_logs = self.roots.named_logs.clone();
        // For a tree outside its project, the project whose secret patterns cover it.
        layout.roots.owners = self.roots.owners.clone();
        layout.settings.from_editor = self.settings.from_editor.clone();
        layout.settings.rule_names = self.settings.rule_names.clone();
        layout
    }

    fn settings_sources(&self) -> SettingsSources<'_> {
        SettingsSources {
            environment: &self.environment,
            disk: &self.disk,
            from_editor: &self.settings.from_editor,
            rule_names: &self.settings.rule_names,
            project: self.roots.projects.first().map(PathBuf::as_path),
        }
    }

    /// Returns the settings that hold at or below `root`, as far as they have been read, in order of folder.
    pub(super) fn settings_under(&self, root: &Path) -> Vec<Arc<Settings>> {
        let own = self.settings_at(root);
        let mut all = self.settings.below(root);
        all.push(own);
        all.sort_by(|a, b| a.folder.cmp(&b.folder));
        all
    }

    /// Fails if a mistake in the settings read so far must stop the work. A *blocking* mistake always stops it, as
    /// memls then cannot tell what is secret. In a strict environment every mistake stops it. A command's environment
    /// is strict when a user is there to mend the settings.
    pub fn check_settings(&self) -> Result<(), SettingsError> {
        let stops_work = |error: &SettingsError| error.is_blocking || self.environment.is_strict;
        self.settings.errors().into_iter().find(stops_work).map_or(Ok(()), Err)
    }

    /// Whether each symbolic link on the way to `path` is the user's own, stays in its checkout or is trusted.
    pub fn may_follow_links(&self, path: &Path) -> bool {
        self.environment.trust.allows_links(&self.disk, path)
    }

    /// Reads a single file, with the check of trust that a walk would have made. One behind a link that may not be
    /// followed counts as absent.
    pub fn read(&self, path: &Path) -> Option<Contents> {
        if self.may_follow_links(path) { self.disk.read(path) } else { None }
    }

    /// Describes a main agent, not a subagent, that starts in `folder` of `project` and sees every file. A host works
    /// out from this description which files the agent loads.
    pub fn start<'a>(&'a self, project: &'a Path, folder: &'a Path) -> Start<'a> {
        Start {
            environment: &self.environment,
            disk: &self.disk,
            project,
            folder,
            subagent: None,
            filter: None,
        }
    }

    /// Returns the settings that hold in `folder`.
    pub fn settings_at(&self, folder: &Path) -> Arc<Settings> {
        self.cached_folder_info(folder).settings
    }

    /// Returns the checkout that `folder` is in, or else `folder` itself.
    pub fn project_of(&self, folder: &Path) -> PathBuf {
        vcs::checkout_of(&self.disk, folder).unwrap_or(folder).to_owned()
    }
}
