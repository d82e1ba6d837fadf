//! A workspace that is read once, for a command or a hook.

use std::path::{Path, PathBuf};

use super::scope::Scope;
use crate::disk::{Disk, ReadError};
use crate::host::{Environment, claude, is_readable_name};
use crate::syntax::paths::{name_of, normalize};
use crate::workspace::{Layout, SettingsError, Workspace};

const HOOKS_TIME_FOR_GIT: std::time::Duration = std::time::Duration::from_millis(150);

pub struct Snapshot {
    pub workspace: Workspace,
    cwd: PathBuf,
    paths: Vec<PathBuf>,
}

/// What to read.
#[derive(Clone, Default)]
pub struct ScopeOptions {
    /// The files and folders to read. With none, the working folder is read.
    pub paths: Vec<PathBuf>,
    /// Whether to add the user's own files: the memory and instructions that agents keep in the home folder.
    pub home: bool,
    /// A folder that is a tree whatever its name.
    pub root: Option<PathBuf>,
}

/// Which tree to write to. With neither field set, the operation picks one.
#[derive(Clone, Default)]
pub struct Target {
    pub root: Option<PathBuf>,
    /// The project's Claude Code memory.
    pub home: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot read the working folder: {0}")]
    WorkingFolder(#[from] std::io::Error),
    #[error("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")]
    NoHome,
    #[error("{0}: no such file or folder")]
    Missing(PathBuf),
    #[error("{0}: it is not a Markdown file")]
    NotMarkdown(PathBuf),
    #[error("{0}: {1}")]
    Unreadable(PathBuf, ReadError),
    #[error(transparent)]
    Settings(SettingsError),
}

/// Returns the layout that every workspace starts from. Each of `projects` is the top of one.
pub(super) fn new_layout(projects: Vec<PathBuf>) -> Layout {
    let mut layout = Layout::new(Environment::of_process(), projects);
    layout.rule_names = crate::rules::names();
    layout
}

fn working_folder() -> Result<PathBuf, OpenError> {
    Ok(dunce::simplified(&std::env::current_dir()?).to_owned())
}

/// Makes a path from the command line absolute, and fails unless it is a folder or a Markdown file that can be read.
fn readable_path(disk: &Disk, cwd: &Path, given: &Path) -> Result<PathBuf, OpenError> {
    let path = normalize(&cwd.join(given));
    let opened = if disk.is_folder(&path) {
        disk.list(&path).map(drop)
    } else if !disk.exists(&path) {
        return Err(OpenError::Missing(given.into()));
    } else if !is_readable_name(name_of(&path)) {
        return Err(OpenError::NotMarkdown(given.into()));
    } else {
        disk.try_open(&path)
    };
    opened.map(|()| path).map_err(|error| OpenError::Unreadable(given.into(), error))
}

impl Snapshot {
    pub fn open(options: &ScopeOptions) -> Result<Self, OpenError> {
        Self::open_with_trees(options, &[])
    }

    pub fn working_folder() -> Result<PathBuf, OpenError> {
        working_folder()
    }

    /// Like `open`, and also reads each of `trees` as a tree. They follow the root in the scope's paths.
    pub fn open_with_trees(options: &ScopeOptions, trees: &[PathBuf]) -> Result<Self, OpenError> {
        Self::open_into(Workspace::new, options, trees)
    }

    /// Like `open_with_trees`, but only lists the files of dedicated trees.
    pub fn open_listing(options: &ScopeOptions, trees: &[PathBuf]) -> Result<Self, OpenError> {
        Self::open_into(|layout| Workspace::listing(layout.into()), options, trees)
    }

    fn open_into(
        new_workspace: fn(Layout) -> Workspace,
        options: &ScopeOptions,
        trees: &[PathBuf],
    ) -> Result<Self, OpenError> {
        let cwd = working_folder()?;
        let mut layout = new_layout(vec![cwd.clone()]);
        let given = options.paths.iter().map(|path| readable_path(&layout.disk, &cwd, path));
        let mut paths = given.collect::<Result<Vec<_>, _>>()?;
        paths.iter().filter(|path| **path != cwd).for_each(|path| layout.add_named_path(path));
        match &options.root {
            Some(root) => layout.forced_roots.push(normalize(&cwd.join(root))),
            None if paths.is_empty() && trees.is_empty() => paths.push(cwd.clone()),
            None => {}
        }
        layout.forced_roots.extend_from_slice(trees);
        if options.home {
            layout.add_home_memory();
        } else if paths.iter().any(|path| !path.starts_with(&cwd)) {
            // A note of the project's home memory is about this project, however it was asked for.
            layout.add_home_projects();
        }
        paths.iter().for_each(|path| layout.add_includes_of(path));
        let roots: Vec<_> = layout.forced_roots.iter().filter(|root| !paths.contains(root)).collect();
        paths.extend(roots.into_iter().cloned());
        if options.home {
            paths.extend(layout.start(&layout.project_of(&cwd), &cwd).user_paths());
        }
        layout.expect_no_changes();
        let mut workspace = new_workspace(layout);
        paths.iter().for_each(|path| workspace.load(path));
        if options.home {
            let project = workspace.layout.project_of(&cwd);
            paths.extend(
                workspace
                    .imported()
                    .filter(|path| !path.starts_with(&project) && workspace.find(path).is_some())
                    .cloned(),
            );
        }
        workspace.update_reach();
        if let Some(error) = workspace.layout.settings_errors().into_iter().next() {
            return Err(OpenError::Settings(error));
        }
        let paths = paths.iter().map(|path| workspace.known_path(path)).collect();
        Ok(Self { workspace, cwd, paths })
    }

    /// Reads the whole project, so that instruction files which name a note are seen. The scope's paths are
    /// `notes`, then the target's root if it has one.
    pub fn for_writing(target: &Target, notes: &[PathBuf]) -> Result<Self, OpenError> {
        let (cwd, layout) = (working_folder()?, new_layout(Vec::new()));
        let root = if target.home {
            Some(claude::project_memory(&layout.environment, &layout.disk, &cwd).ok_or(OpenError::NoHome)?)
        } else {
            target.root.as_ref().map(|root| normalize(&cwd.join(root)))
        };
        // A note may be named from the working folder, or else from the tree's root.
        let locate = |note: &PathBuf| match root.as_ref().map(|root| root.join(note)) {
            Some(in_root) if !layout.disk.exists(&cwd.join(note)) && layout.disk.exists(&in_root) => in_root,
            _ => note.clone(),
        };
        let paths = notes.iter().map(locate).chain([layout.project_of(&cwd), cwd.clone()]).collect();
        let mut snapshot = Self::open(&ScopeOptions { paths, home: target.home, root: root.clone() })?;
        snapshot.paths.truncate(notes.len());
        snapshot.paths.extend(root.map(|root| snapshot.workspace.known_path(&root)));
        Ok(snapshot)
    }

    /// Reads no note yet: a hook runs on every write, and reads only what that write needs.
    pub fn for_hook(cwd: &Path) -> Self {
        let mut layout = new_layout(Vec::new());
        layout.project_files.patience = crate::vcs::Patience::Brief(HOOKS_TIME_FOR_GIT);
        layout.bases.push(layout.project_of(cwd));
        layout.add_outside_memory();
        Self { workspace: Workspace::new(layout), cwd: cwd.to_owned(), paths: Vec::new() }
    }

    /// Returns Claude Code's folder: the one in this project, or else the user's own.
    pub fn claude_folder(in_project: bool) -> Result<PathBuf, OpenError> {
        let layout = new_layout(Vec::new());
        if in_project {
            return Ok(layout.project_of(&working_folder()?).join(claude::FOLDER));
        }
        layout.environment.folder_of(&claude::HOST).ok_or(OpenError::NoHome)
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { workspace: &self.workspace, cwd: &self.cwd, paths: self.paths.clone() }
    }

    /// Leaks the workspace just before the process ends, as freeing a large tree takes longer than exiting.
    pub fn abandon(self) {
        std::mem::forget(self);
    }
}
