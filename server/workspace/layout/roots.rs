//! The folders and files that memls was told to read: by the user, by the settings, or by an agent's conventions.
//! All other memory is discovered by walking down from these.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Layout;
use crate::host::{HOSTS, Host};
use crate::syntax::paths::{name_of, normalize, parent_of};
use crate::syntax::text::lines;
use crate::vcs;
use crate::workspace::usual_folders::is_memory_name;

/// The file in which adr-tools keeps the path of a project's decision records.
pub const ADR_DIR_FILE: &str = ".adr-dir";

/// The starting points of a `Layout`. The methods below fill them in before anything is read.
#[derive(Default)]
pub struct Roots {
    /// The folders that the user is working in. Each is the top of a project.
    pub projects: Vec<PathBuf>,
    /// The folders that are dedicated trees whatever their names.
    pub explicit: Vec<PathBuf>,
    /// The trees that an agent keeps for itself in the home folder. Only `add_home_memory` fills this in.
    pub home_memory: Vec<PathBuf>,
    /// The project that a tree in the home folder is about, by the tree's root.
    pub home_projects: BTreeMap<PathBuf, PathBuf>,
    /// The folders of decision records that a `.adr-dir` names.
    pub named_logs: Vec<PathBuf>,
    /// Maps the root of a tree outside its project, such as one that `include` names, to that project's folder. The
    /// secret patterns in that folder's settings cover the tree too.
    pub(super) owners: BTreeMap<PathBuf, PathBuf>,
    /// Files that are memory because the user named them.
    pub(super) named_files: Vec<PathBuf>,
    /// Folders that the user named. They are walked even if git ignores them, but naming does not make them trees.
    pub(super) named_folders: Vec<PathBuf>,
    /// Claude Code's folder in the home folder, usually `~/.claude`. It is kept here because a walk compares every
    /// folder with it.
    pub(super) claude_folder: Option<PathBuf>,
}

impl Roots {
    pub fn is_explicit(&self, folder: &Path) -> bool {
        self.explicit.iter().any(|root| root == folder)
    }

    /// Whether a project's top lies strictly below `folder`.
    pub(super) fn has_project_below(&self, folder: &Path) -> bool {
        self.projects.iter().any(|project| project != folder && project.starts_with(folder))
    }
}

impl Layout {
    /// Adds the memory that lies outside the projects: the agents' own, and what the projects' settings name.
    pub fn add_outside_memory(&mut self) {
        self.add_home_memory();
        for base in self.roots.projects.clone() {
            self.add_includes_of(&base);
        }
    }

    /// Adds the memory that agents keep in the home folder, both for each project and global.
    pub fn add_home_memory(&mut self) {
        self.add_home_projects();
        self.roots.home_memory.extend(self.roots.home_projects.keys().cloned());
        // The memory that a host shares between all projects, which counts only when there is a project.
        if !self.roots.projects.is_empty() {
            let global =
                |host: &&Host| Some(self.environment.folder_of(host)?.join(host.memory_of_every_project?));
            self.roots.home_memory.extend(HOSTS.iter().filter_map(global).map(|folder| normalize(&folder)));
        }
        self.roots.home_memory.sort();
        self.roots.home_memory.dedup();
        self.roots.explicit.extend(self.roots.home_memory.clone());
    }

    /// Records which project each memory folder at home is about, without reading the folder.
    pub fn add_home_projects(&mut self) {
        for (host, base) in
            HOSTS.iter().flat_map(|host| self.roots.projects.iter().map(move |base| (host, base)))
        {
            if let Some(root) = (host.project_memory)(&self.environment, &self.disk, base) {
                self.roots.home_projects.insert(normalize(&root), self.project_of(base));
            }
        }
    }

    /// Takes in a path from the command line. The first of these cases that fits decides:
    ///
    /// - A file is memory.
    /// - A folder with a name such as `memory` is a tree, unless it is the checkout of a project with that name.
    /// - A folder in no checkout and no tree is a project of its own.
    /// - Any other folder is walked, even if git ignores it.
    pub fn add_named_path(&mut self, path: &Path) {
        if !self.disk.is_folder(path) {
            self.roots.named_files.push(path.to_owned());
        } else if is_memory_name(name_of(path)) && !vcs::is_checkout(&self.disk, path) {
            self.roots.explicit.push(path.to_owned());
        } else if self.folder_info(path).tree.is_none() && vcs::checkout_of(&self.disk, path).is_none() {
            self.roots.projects.push(path.to_owned());
        } else {
            self.roots.named_folders.push(path.to_owned());
        }
    }

    /// Returns the folder that the nearest `.adr-dir` at or above `folder` names. Whoever wrote the repository chose
    /// that path, so it never counts if it leads out of the project, or into git's own files.
    pub fn named_log(&self, folder: &Path) -> Option<PathBuf> {
        let project = self.project_of(folder);
        let mut folders = folder.ancestors().take_while(|ancestor| ancestor.starts_with(&project));
        let (base, text) =
            folders.find_map(|base| Some((base, self.read(&base.join(ADR_DIR_FILE))?.ok()?)))?;
        let written = lines(&text).map(|line| line.text.trim()).find(|line| !line.is_empty())?;
        let log = normalize(&base.join(written.replace('\\', "/")));
        let is_in_git =
            log.strip_prefix(&project).ok()?.iter().any(|name| name.eq_ignore_ascii_case(vcs::GIT_FOLDER));
        (!is_in_git && self.may_follow_links(&log)).then_some(log)
    }

    /// Adds the log that the `.adr-dir` of `folder` names, and a tree for each folder outside `folder` that its own
    /// settings `include`. An included folder inside it needs no root, as the walk comes to it.
    pub fn add_includes_of(&mut self, folder: &Path) {
        // Every path from the command line is passed here, so `folder` may be a file. It then takes its folder's log.
        let log = self.named_log(if self.disk.is_folder(folder) { folder } else { parent_of(folder) });
        self.roots.named_logs.extend(log.filter(|log| !self.roots.named_logs.contains(log)));
        let settings = self.settings_at(folder);
        let disk = self.disk.clone();
        // Settings that `folder` only inherits from a folder above it do not count here.
        let outside = settings
            .include
            .iter()
            .filter(|included| settings.folder == folder && !included.starts_with(folder));
        for root in outside.filter(|path| disk.is_folder(path)) {
            self.add_tree(root, Some(folder));
        }
    }

    /// Makes a tree of `root`, whatever its name. The secret patterns that hold in `owner` cover it too.
    pub fn add_tree(&mut self, root: &Path, owner: Option<&Path>) {
        self.roots.explicit.push(root.to_owned());
        self.roots.owners.extend(owner.map(|owner| (root.to_owned(), owner.to_owned())));
    }

    /// Whether `root` is memory that an agent keeps in the home folder.
    pub fn is_home_memory(&self, root: &Path) -> bool {
        self.roots.home_memory.iter().any(|home| home == root)
            // `home_memory` is empty unless home memory was asked for. A tree in Claude Code's folder counts anyway.
            || self.roots.claude_folder.as_ref().is_some_and(|claude| root.starts_with(claude))
    }
}
