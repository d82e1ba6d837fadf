//! `Snapshot`, a workspace that is read once. Every command and hook opens its workspace this way.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::options::{Extent, Named, OpenOptions};
use super::scope::Scope;
use crate::disk::{Disk, ReadError, resolve_given};
use crate::host::{Environment, is_memory_or_rule_name};
use crate::syntax::paths::{name_of, parent_of};
use crate::vcs::WaitPolicy;
use crate::workspace::{Layout, SettingsError, Workspace};

/// How long a hook waits to learn from git which files have moved.
const ON_DEMAND_GIT_TIMEOUT: Duration = Duration::from_millis(150);

/// A workspace as it was when it was opened. It does not follow later changes.
pub struct Snapshot {
    pub workspace: Workspace,
    cwd: PathBuf,
    /// The paths that the user gave, made absolute.
    named: Named,
    /// Those paths, and the memory that comes with them, such as the folders that the settings include.
    paths: Vec<PathBuf>,
}

/// Why a workspace cannot be opened. Each path is as the user gave it.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot read the working folder")]
    WorkingFolder,
    #[error("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")]
    NoHome,
    #[error("{0}: no such file or folder")]
    Missing(PathBuf),
    #[error("{0}: it is not a Markdown file")]
    NotMarkdown(PathBuf),
    #[error("{0}: {1}")]
    Unreadable(PathBuf, ReadError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

/// Returns the layout that every workspace starts from. Each of `bases` is the top of a project.
pub(super) fn new_layout(environment: &Environment, bases: Vec<PathBuf>) -> Layout {
    let mut layout = Layout::new(environment.clone(), bases);
    layout.settings.rule_names = crate::rules::names();
    layout
}

/// Makes a path from the command line absolute, and fails unless it is a folder or a Markdown file that can be read.
/// A host's rule file, such as `.cursorrules`, counts as Markdown.
fn readable_path(disk: &Disk, cwd: &Path, given: &Path) -> Result<PathBuf, OpenError> {
    let path = resolve_given(cwd, given);
    let opened = if disk.is_folder(&path) {
        disk.list(&path).map(drop)
    } else if !disk.exists(&path) {
        return Err(OpenError::Missing(given.into()));
    } else if !is_memory_or_rule_name(name_of(&path)) {
        return Err(OpenError::NotMarkdown(given.into()));
    } else {
        disk.try_open(&path)
    };
    opened.map(|()| path).map_err(|error| OpenError::Unreadable(given.into(), error))
}

/// Makes every named path absolute. If none is named, the working folder is used.
fn resolve(disk: &Disk, cwd: &Path, options: &OpenOptions) -> Result<Named, OpenError> {
    let mut named = options.named.clone();
    named.root = named.root.map(|root| resolve_given(cwd, root));
    for note in &mut named.notes {
        // `root` is the tree that the user named. A note is looked for there only if the working folder lacks it.
        let in_root = named.root.as_ref().map(|root| root.join(&note)).filter(|path| disk.exists(path));
        if let Some(in_root) = in_root.filter(|_| !disk.exists(&cwd.join(&note))) {
            *note = in_root;
        }
    }
    for path in named.paths.iter_mut().chain(&mut named.notes) {
        *path = readable_path(disk, cwd, path)?;
    }
    if named.all().next().is_none() {
        named.paths.push(cwd.to_owned());
    }
    Ok(named)
}

/// Tells the layout of the paths that the user gave, and of the home memory if that is wanted. Returns the files and
/// folders to read.
fn add_named(layout: &mut Layout, named: &Named, options: &OpenOptions) -> Vec<PathBuf> {
    let cwd = layout.environment.cwd.clone();
    let mut paths: Vec<PathBuf> = named.paths.iter().chain(&named.notes).cloned().collect();
    // The project around the first path is read too, so that the instruction files which lead to a note are seen.
    if options.extent == Extent::WholeProject {
        let start = named.paths.first().unwrap_or(&cwd);
        let start = if layout.disk.is_folder(start) { start } else { parent_of(start) };
        paths.extend([layout.project_of(start), start.to_owned()]);
    }
    // Adding home memory records which project each of its folders belongs to, and so whose secret patterns hold there.
    // That must be known before the calls below look up the settings of a folder.
    if options.home {
        layout.add_home_memory();
    } else if named.all().any(|path| !path.starts_with(&cwd)) {
        // A path outside the working folder may be in this project's home memory, which then needs the same record.
        layout.add_home_projects();
    }
    // `more_trees` are memory folders such as another project's. Each gets the secret patterns of its `owner` project.
    for tree in &named.more_trees {
        layout.add_tree(&tree.root, tree.owner.as_deref());
    }
    // The `explicit` roots are dedicated trees, whatever their folders are called.
    layout.roots.explicit.extend(named.root.clone());
    // A file that the user names becomes memory, and a named folder may become a tree or a project. The working folder
    // is only the default path, so it does not count as named.
    paths.iter().filter(|path| **path != cwd).for_each(|path| layout.add_named_path(path));
    paths.iter().for_each(|path| layout.add_includes_of(path));
    let roots: Vec<PathBuf> =
        layout.roots.explicit.iter().filter(|root| !paths.contains(root)).cloned().collect();
    paths.extend(roots);
    if options.home {
        // These are the user's own files that a host reads, such as `~/.claude/CLAUDE.md`.
        paths.extend(layout.start(&layout.project_of(&cwd), &cwd).user_paths());
    }
    paths
}

impl Snapshot {
    /// Finds the project, loads its settings, and reads what the options ask for as far as the user trusts it.
    pub fn open(environment: &Environment, options: &OpenOptions) -> Result<Self, OpenError> {
        Self::open_with(environment, options, |_| {})
    }

    /// Like `open`, but lets `adjust` change the layout, such as its view of the disk. That happens once the named
    /// paths have been found on the real disk, and before any note is read.
    pub fn open_with(
        environment: &Environment,
        options: &OpenOptions,
        adjust: impl FnOnce(&mut Layout),
    ) -> Result<Self, OpenError> {
        let cwd = environment.cwd.clone();
        if !cwd.is_absolute() {
            return Err(OpenError::WorkingFolder);
        }
        let mut layout = new_layout(environment, vec![cwd.clone()]);
        let project = layout.project_of(&cwd);
        // No note is read now. The caller, such as a hook, loads what it needs, and checks the settings itself.
        if options.extent == Extent::OnDemand {
            layout.git.files.wait_policy = WaitPolicy::Timeout(ON_DEMAND_GIT_TIMEOUT);
            layout.roots.projects = vec![project];
            // This adds the home memory, and the folders that the settings include.
            layout.add_outside_memory();
            layout.cache_folder_infos();
            return Ok(Self {
                workspace: Workspace::new(layout),
                cwd,
                named: Named::default(),
                paths: Vec::new(),
            });
        }
        let mut named = resolve(&layout.disk, &cwd, options)?;
        adjust(&mut layout);
        let mut paths = add_named(&mut layout, &named, options);
        // A snapshot is short-lived, so the layout may keep what it learns of the disk.
        layout.cache_folder_infos();
        let mut workspace = match options.extent {
            // The files of a dedicated tree are listed and not read, for a caller that has a cache of them.
            Extent::Listing => Workspace::listing(layout.into()),
            _ => Workspace::new(layout),
        };
        paths.iter().for_each(|path| workspace.load(path));
        if options.home {
            // A file outside the project that an instruction file imports counts among the user's own.
            let is_outside = |path: &&PathBuf| !path.starts_with(&project) && workspace.find(path).is_some();
            paths.extend(workspace.imported().filter(is_outside).cloned());
        }
        workspace.update_reach();
        workspace.layout.check_settings()?;
        // A file that was given through a symbolic link may be in its tree under another path.
        for path in paths.iter_mut().chain(named.all_mut()) {
            *path = workspace.known_path(path);
        }
        Ok(Self { workspace, cwd, named, paths })
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { named: &self.named, ..Scope::new(&self.workspace, &self.cwd, self.paths.clone()) }
    }
}
