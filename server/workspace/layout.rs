//! Works out a folder's project and settings, whether it is ignored and whether it is memory.
//! A walk and a single file's look-up take the same steps down, so they always agree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;

use super::settings::{self, Assignment};
use super::{Settings, SettingsError};
use crate::dialect::tiers::Tier;
use crate::disk::{Contents, Disk};
use crate::host::overlooked::Misnaming;
use crate::host::{Environment, HOSTS, Host, Purpose, Start, claude, is_instruction_name};
use crate::note::{INDEX_NAME, record};
use crate::syntax::paths::{is_markdown, name_of, normalize, parent_of};
use crate::vcs::{self, IgnoreCache, IgnoreRules};

/// How far below a dot-folder memory may lie, as in `.claude/projects/<slug>/memory`.
const DOT_FOLDER_REACH: u8 = 3;

/// Is called with each folder worth watching, before it is read, and with whether it holds memory already.
pub type Watch = Box<dyn Fn(&Path, bool) + Send + Sync>;

#[derive(Default)]
pub struct Layout {
    pub environment: Environment,
    pub disk: Arc<Disk>,
    pub project_files: vcs::KnownFiles,
    ignore_checker: vcs::IgnoreChecker,
    /// What `rules::WantedEvidence` has found. It outlasts a reload, so that findings do not flicker.
    pub names: Arc<vcs::names::NameEvidence>,
    /// The folders that the user is working in. Each is the top of a project.
    pub bases: Vec<PathBuf>,
    /// The folders that are dedicated trees whatever their names.
    pub forced_roots: Vec<PathBuf>,
    /// The trees that an agent keeps for itself in the home folder.
    pub home_memory: Vec<PathBuf>,
    /// The project that such a tree is about, by its root, if it is about one.
    pub home_projects: BTreeMap<PathBuf, PathBuf>,
    /// The folder whose secret patterns cover a tree that lies outside it, by the tree's root.
    tree_owners: BTreeMap<PathBuf, PathBuf>,
    /// Files that are memory because the user named them.
    named_files: Vec<PathBuf>,
    /// Folders that are looked into, though ignored, because the user named them.
    named_folders: Vec<PathBuf>,
    pub editor_settings: Vec<Assignment>,
    /// The rule names that settings may use.
    pub rule_names: Vec<&'static str>,
    pub watch: Option<Watch>,
    /// Past this many bytes, a scan shelves the text of notes. With `None`, all of it is kept.
    pub max_text_kept: Option<usize>,
    /// What `is_left_out` has learnt of each folder. Only a layout that sees no later change may keep this.
    folders_seen: Option<DashMap<PathBuf, FolderInfo>>,
    /// The settings of each folder, loaded when it is first met.
    settings: DashMap<PathBuf, Arc<Settings>>,
    ignore_cache: IgnoreCache,
    /// Claude Code's folder in the home folder, which every step of a walk compares with.
    claude_folder: Option<PathBuf>,
}

#[derive(Clone, Default)]
pub struct FolderInfo {
    pub folder: PathBuf,
    pub project: Option<Arc<Path>>,
    /// The root of the dedicated tree that it is in: a folder whose place alone makes every file in it
    /// memory.
    pub tree: Option<Arc<Path>>,
    /// The folder at or above it with a name such as `memory`. That is a tree only if its files look like
    /// memory.
    pub named_like_memory: Option<Arc<Path>>,
    /// The nearest folder of the project, this or above, with a `MEMORY.md`.
    pub index_folder: Option<Arc<Path>>,
    /// The nested worktree that it is in. That has another branch's memory, which is read only when asked for.
    pub nested_worktree: Option<Arc<Path>>,
    pub settings: Arc<Settings>,
    /// Steps below the project's top.
    pub depth: usize,
    /// Steps below the nearest dot-folder, while within its reach.
    pub below_dot: Option<u8>,
    /// Whether an ignore rule covers it or a folder above it.
    matches_ignore_rule: bool,
    /// The same, unless the user has asked for it all the same.
    is_ignored: bool,
    /// Whether it is in a folder such as `.git` or `node_modules`, or is excluded by the settings.
    is_excluded: bool,
    in_repository: bool,
    ignore_rules: IgnoreRules,
}

fn is_memory_name(name: &str) -> bool {
    matches!(name, "memory" | "memories" | ".memory" | "memory-bank")
}

impl Layout {
    pub fn new(environment: Environment, bases: Vec<PathBuf>) -> Self {
        Self {
            project_files: vcs::KnownFiles::new(environment.cache_folder.clone(), vcs::WaitPolicy::UntilRead),
            ignore_checker: vcs::IgnoreChecker::new(
                environment.home.clone(),
                environment.config_home.clone(),
            ),
            claude_folder: environment.folder_of(&claude::HOST),
            environment,
            bases,
            ..Self::default()
        }
    }

    /// Returns a layout with the same projects and settings, which sees only the saved files.
    pub fn without_buffers(&self) -> Self {
        Self {
            editor_settings: self.editor_settings.clone(),
            rule_names: self.rule_names.clone(),
            home_projects: self.home_projects.clone(),
            tree_owners: self.tree_owners.clone(),
            ..Self::new(self.environment.clone(), self.bases.clone())
        }
    }

    /// Adds the memory that lies outside the projects: the agents' own, and what the projects' settings name.
    pub fn add_outside_memory(&mut self) {
        self.add_home_memory();
        for base in self.bases.clone() {
            self.add_includes_of(&base);
        }
    }

    /// Adds the memory that agents keep in the home folder, both for each project and global.
    pub fn add_home_memory(&mut self) {
        self.add_home_projects();
        self.home_memory.extend(self.home_projects.keys().cloned());
        if !self.bases.is_empty() {
            let global = |host: &&Host| Some(self.environment.folder_of(host)?.join(host.global_memory?));
            self.home_memory.extend(HOSTS.iter().filter_map(global).map(|folder| normalize(&folder)));
        }
        self.home_memory.sort();
        self.home_memory.dedup();
        self.forced_roots.extend(self.home_memory.clone());
    }

    /// Records which project each memory folder at home is about, without reading the folder.
    pub fn add_home_projects(&mut self) {
        for (host, base) in HOSTS.iter().flat_map(|host| self.bases.iter().map(move |base| (host, base))) {
            if let Some(root) = (host.project_memory)(&self.environment, &self.disk, base) {
                self.home_projects.insert(normalize(&root), self.project_of(base));
            }
        }
    }

    /// Takes in a path from the command line. A file is memory because it was named, and so is a folder with
    /// a memory's name.
    pub fn add_named_path(&mut self, path: &Path) {
        if !self.disk.is_folder(path) {
            self.named_files.push(path.to_owned());
        } else if is_memory_name(name_of(path)) && !vcs::is_checkout(&self.disk, path) {
            self.forced_roots.push(path.to_owned());
        } else if self.folder_info(path).tree.is_none() && vcs::checkout_of(&self.disk, path).is_none() {
            self.bases.push(path.to_owned());
        } else {
            self.named_folders.push(path.to_owned());
        }
    }

    /// Makes trees of the folders that the settings of `folder` name outside it.
    pub fn add_includes_of(&mut self, folder: &Path) {
        let settings = self.settings_at(folder);
        let disk = self.disk.clone();
        let outside =
            settings.include.iter().filter(|it| settings.folder == folder && !it.starts_with(folder));
        for root in outside.filter(|path| disk.is_folder(path)) {
            self.add_tree(root, Some(folder));
        }
    }

    /// Makes a tree of `root`, whatever its name. The secret patterns that hold in `owner` cover it too.
    pub fn add_tree(&mut self, root: &Path, owner: Option<&Path>) {
        self.forced_roots.push(root.to_owned());
        self.tree_owners.extend(owner.map(|owner| (root.to_owned(), owner.to_owned())));
    }

    pub fn is_forced_root(&self, folder: &Path) -> bool {
        self.forced_roots.iter().any(|root| root == folder)
    }

    pub fn is_home_memory(&self, root: &Path) -> bool {
        self.home_memory.iter().any(|it| it == root)
            || self.claude_folder.as_ref().is_some_and(|claude| root.starts_with(claude))
    }

    pub fn folder_info(&self, folder: &Path) -> FolderInfo {
        let mut info = FolderInfo::default();
        for step in folder.ancestors().collect::<Vec<_>>().into_iter().rev() {
            info = self.step_into(&info, step);
        }
        info
    }

    /// Describes `folder` without listing it: the disk is asked for each name that matters.
    fn step_into(&self, parent: &FolderInfo, folder: &Path) -> FolderInfo {
        self.add_contents(self.child_info(parent, folder), &|name| self.disk.exists(&folder.join(name)))
    }

    /// Returns what a folder's name and parent tell, before it is listed. `add_contents` completes it.
    pub(super) fn child_info(&self, parent: &FolderInfo, folder: &Path) -> FolderInfo {
        let name = name_of(folder);
        let is_claude_folder = self.claude_folder.as_deref() == Some(folder);
        let is_base = self.bases.iter().any(|base| base == folder);
        let mut info = FolderInfo { folder: folder.to_owned(), depth: parent.depth + 1, ..parent.clone() };
        let inherited = parent.below_dot.map(|steps| steps + 1).filter(|steps| *steps < DOT_FOLDER_REACH);
        info.below_dot = if name.starts_with('.') || is_claude_folder { Some(0) } else { inherited };
        let is_matched = parent.ignore_rules.ignores(folder, true);
        info.matches_ignore_rule |= is_matched;
        info.is_ignored |= is_matched;
        info.is_excluded |= matches!(name, vcs::GIT_FOLDER | "node_modules")
            || (name == "target" && parent.tree.is_none())
            || parent.settings.excludes(folder);
        let is_chosen = self.is_forced_root(folder) || parent.settings.include.iter().any(|it| it == folder);
        if is_base || is_chosen || self.named_folders.iter().any(|it| it == folder) {
            info.is_excluded = parent.settings.excludes(folder);
            info.is_ignored = false;
        }
        let is_above_project = || !parent.in_repository && self.has_base_below(folder);
        if parent.tree.is_none() && (is_chosen || self.is_dedicated_folder(parent, folder)) {
            info.tree = Some(folder.into());
        } else if is_memory_name(name) && !info.is_ignored && !is_above_project() {
            info.named_like_memory.get_or_insert_with(|| folder.into());
        }
        if is_base {
            info.start_project();
        }
        info
    }

    fn has_base_below(&self, folder: &Path) -> bool {
        self.bases.iter().any(|base| base != folder && base.starts_with(folder))
    }

    fn is_dedicated_folder(&self, parent: &FolderInfo, folder: &Path) -> bool {
        let (name, parent_name) = (name_of(folder), name_of(&parent.folder));
        let in_claude = parent_name == claude::FOLDER || self.claude_folder.as_ref() == Some(&parent.folder);
        let is_base = || self.bases.iter().any(|base| base == folder);
        let is_top = match &parent.project {
            Some(project) => **project == parent.folder || (!parent.in_repository && is_base()),
            // In no project, a memory folder stands on its own, unless a project lies inside it.
            None => !self.has_base_below(folder) || self.disk.exists(&folder.join(INDEX_NAME)),
        };
        let below_dot = parent.below_dot.is_some();
        let in_tool_folder = below_dot && !matches!(parent_name, "skills" | "commands" | "plugins");
        (is_memory_name(name) && (is_top || in_tool_folder || name.starts_with('.')))
            || (claude::SUBAGENT_FOLDERS.contains(&parent_name) && (!parent.is_ignored || below_dot))
            || (in_claude && Tier::of_folder_name(name).is_some())
    }

    /// Adds what the files directly in the folder tell. `has` says whether it has a file of that name.
    pub(super) fn add_contents(&self, mut info: FolderInfo, has: &dyn Fn(&str) -> bool) -> FolderInfo {
        if has(vcs::GIT_FOLDER) {
            // A checkout that only has a memory's name, or lies in such a folder, is a project.
            let is_hidden = |root: &Path| name_of(parent_of(root)).starts_with('.');
            let is_memory = |root: &Path| {
                has(INDEX_NAME) || self.is_forced_root(root) || is_hidden(root) || self.is_home_memory(root)
            };
            info.tree.take_if(|root| **root != info.folder || !is_memory(root));
            info.named_like_memory.take_if(|root| **root != info.folder);
            if info.tree.is_none() && is_memory_name(name_of(&info.folder)) {
                info.named_like_memory = Some(info.folder.as_path().into());
            }
            info.is_excluded |= info.is_ignored && info.tree.is_none();
            if info.tree.is_none() && vcs::is_nested_worktree(&self.disk, &info.folder) {
                info.nested_worktree = Some(info.folder.as_path().into());
            }
            info.in_repository = true;
            info.start_project();
        }
        info.settings = self.settings_of(&info, has);
        if has(INDEX_NAME) && (info.project.is_some() || info.tree.is_none()) {
            info.index_folder = Some(info.folder.as_path().into());
        }
        if info.project.is_some() {
            info.ignore_rules.enter(&info.folder, has, &self.disk, &self.ignore_cache);
        }
        info
    }

    /// Returns the settings that hold in a folder. `info` has those of its parent.
    fn settings_of(&self, info: &FolderInfo, has: &dyn Fn(&str) -> bool) -> Arc<Settings> {
        let (folder, outer) = (&info.folder, &info.settings);
        let is_top = info.project.as_deref() == Some(folder) || folder.parent().is_none();
        let file_name = settings::FILE_NAMES.into_iter().find(|name| has(name));
        let has_own = file_name.is_some() || (outer.file.is_none() && is_top);
        // A project's secret patterns cover the memory that it keeps elsewhere.
        let owner = self.home_projects.get(folder).or(self.tree_owners.get(folder));
        let owner = owner.filter(|owner| !owner.starts_with(folder) && !folder.starts_with(owner));
        if !has_own && owner.is_none() {
            return outer.clone();
        }
        if let Some(known) = self.settings.get(folder) {
            return known.clone();
        }
        let mut settings = if has_own { Settings::load(self, folder, file_name) } else { (**outer).clone() };
        if has_own {
            settings.add_patterns_of(outer);
        }
        if let Some(owner) = owner {
            settings.add_patterns_of(&self.settings_at(owner));
        }
        self.settings.entry(folder.clone()).or_insert(Arc::new(settings)).clone()
    }

    /// Returns the settings of the nearest settings file below `root` and at or above `folder`.
    pub(super) fn settings_between(&self, root: &Path, folder: &Path) -> Option<Arc<Settings>> {
        let between = folder.ancestors().take_while(|it| *it != root);
        between.filter_map(|it| Some(self.settings.get(it)?.clone())).find(|settings| settings.file.is_some())
    }

    /// Returns the settings that hold at or below `root`, as far as they have been read.
    pub(super) fn settings_under(&self, root: &Path) -> Vec<Arc<Settings>> {
        let own = self.settings_at(root);
        let below = self.settings.iter().filter(|it| it.key().starts_with(root) && it.key() != root);
        let mut all: Vec<_> = below.map(|it| it.clone()).chain([own]).collect();
        all.sort_by(|a, b| a.folder.cmp(&b.folder));
        all
    }

    /// Returns what is wrong with the settings read so far, the blocking errors first.
    pub fn settings_errors(&self) -> Vec<SettingsError> {
        let mut errors: Vec<_> = self.settings.iter().flat_map(|it| it.errors.clone()).collect();
        errors.sort_by_key(|error| (!error.is_blocking, error.to_string()));
        errors.dedup_by_key(|error| error.to_string());
        errors
    }

    /// Fails if a mistake in the settings read so far must stop the work.
    pub fn check_settings(&self) -> Result<(), SettingsError> {
        let stops_work = |error: &SettingsError| error.is_blocking || self.environment.is_strict;
        self.settings_errors().into_iter().find(stops_work).map_or(Ok(()), Err)
    }

    /// Whether each symbolic link on the way to `path` is the user's own, stays in its checkout or is trusted.
    pub fn may_follow_links(&self, path: &Path) -> bool {
        self.environment.trust.allows_links(&self.disk, path)
    }

    /// Reads a file that no walk has vouched for. One behind a link that may not be followed counts as absent.
    pub fn read(&self, path: &Path) -> Option<Contents> {
        if self.may_follow_links(path) { self.disk.read(path) } else { None }
    }

    /// Whether `path` may be read, which a setting or an import in the file `source` names.
    pub fn may_follow(&self, source: &Path, path: &Path) -> bool {
        // What is in an agent's home folder is the user's own, even if they keep it in a repository.
        let mut own_folders = HOSTS.iter().filter_map(|host| self.environment.folder_of(host));
        own_folders.any(|folder| source.starts_with(folder))
            || self.environment.trust.allows_named(&self.disk, source, path)
    }

    /// Whether to read the file at `path`. `info` describes its folder.
    pub(super) fn should_read(&self, info: &FolderInfo, path: &Path) -> bool {
        let name = name_of(path);
        let is_hosts = !is_instruction_name(name) && info.tree.is_none() && self.purpose_of(path).is_some();
        let is_kept_folder = !info.is_ignored || name_of(&info.folder) == claude::FOLDER;
        // Agents load these whether or not git tracks them.
        let is_always_loaded =
            is_instruction_name(name) || name == "canonical-commands.md" || name == INDEX_NAME;
        let reads_ignored_files =
            info.named_like_memory.is_some() || record::is_log_folder(&info.folder) || is_always_loaded;
        let is_visible = info.tree.is_some()
            || is_hosts
            || (is_kept_folder && reads_ignored_files)
            || (!info.is_ignored && !info.ignore_rules.ignores(path, false));
        (is_hosts || is_markdown(name))
            && ((is_visible && !info.is_excluded) || self.is_named(info, path))
            && !info.settings.excludes(path)
    }

    pub(super) fn is_named(&self, info: &FolderInfo, path: &Path) -> bool {
        self.named_files.iter().chain(&info.settings.include).any(|named| named == path)
    }

    /// Whether anything in or below the folder could be read.
    pub(super) fn is_worth_entering(&self, info: &FolderInfo) -> bool {
        let mut chosen = self.forced_roots.iter().chain(&info.settings.include).chain(&self.bases);
        let may_hide_memory = info.tree.is_some()
            || info.below_dot.is_some()
            || claude::SUBAGENT_FOLDERS.contains(&name_of(&info.folder));
        (!info.is_excluded && (!info.is_ignored || may_hide_memory))
            || chosen.any(|it| it.starts_with(&info.folder))
    }

    /// Lets `is_left_out` look at each folder only once.
    pub fn expect_no_changes(&mut self) {
        self.folders_seen = Some(DashMap::new());
    }

    fn remembered_folder_info(&self, folder: &Path) -> FolderInfo {
        let Some(seen) = &self.folders_seen else { return self.folder_info(folder) };
        let unseen: Vec<&Path> = folder.ancestors().take_while(|it| !seen.contains_key(*it)).collect();
        let nearest = folder.ancestors().nth(unseen.len()).and_then(|it| seen.get(it));
        let mut info = nearest.map(|it| it.clone()).unwrap_or_default();
        for step in unseen.into_iter().rev() {
            info = self.step_into(&info, step);
            seen.insert(step.to_owned(), info.clone());
        }
        info
    }

    /// Whether the project's own ignore files or settings leave out `path`, which need not exist. Unlike git's
    /// answer, this is the same on every machine.
    pub fn is_left_out(&self, path: &Path) -> bool {
        let info = self.remembered_folder_info(parent_of(path));
        let is_matched = |is_folder| info.ignore_rules.ignores(path, is_folder);
        info.is_ignored || info.is_excluded || is_matched(false) || is_matched(true)
    }

    /// Whether git leaves out `path`, which need not exist. Where there is no git to ask, as before `git init`, the
    /// project's ignore files say what it would.
    pub fn git_ignores(&self, path: &Path) -> bool {
        self.ignore_checker.ignores(&self.disk, path).unwrap_or_else(|| {
            let info = self.remembered_folder_info(parent_of(path));
            info.matches_ignore_rule || info.ignore_rules.ignores(path, false)
        })
    }

    /// Whether git ignores `from` but not `to`, so that moving text between them would publish it.
    pub fn exposes(&self, from: &Path, to: &Path) -> bool {
        self.git_ignores(from) && !self.git_ignores(to)
    }

    /// Whether the settings exclude `path`, or it lies in a folder such as `node_modules`.
    pub(super) fn is_excluded(&self, path: &Path) -> bool {
        let info = self.folder_info(parent_of(path));
        info.is_excluded || info.settings.excludes(path)
    }

    /// Returns what a host reads the file for, if its place shows that one does.
    pub fn purpose_of(&self, path: &Path) -> Option<Purpose> {
        let by_neighbours = || HOSTS.iter().find_map(|host| (host.recognises)(&self.disk, path));
        Purpose::of(&self.environment.as_unmoved(path))
            .or_else(by_neighbours)
            .or_else(|| self.is_misnamed(path).then_some(Purpose::Misnamed))
    }

    /// In a memory folder every file is a note, whatever its name.
    fn is_misnamed(&self, path: &Path) -> bool {
        let is_memory = |info: FolderInfo| info.tree.is_some() || info.named_like_memory.is_some();
        Misnaming::of(&self.disk, path).is_some() && !is_memory(self.folder_info(parent_of(path)))
    }

    /// Describes an agent that starts in `folder` of `project`.
    pub fn start<'a>(&'a self, project: &'a Path, folder: &'a Path) -> Start<'a> {
        Start { environment: &self.environment, disk: &self.disk, project, folder, subagent: None }
    }

    pub fn settings_at(&self, folder: &Path) -> Arc<Settings> {
        self.folder_info(folder).settings
    }

    /// Returns the root of the dedicated tree that `path` is in.
    pub fn dedicated_root(&self, path: &Path) -> Option<PathBuf> {
        let info = self.folder_info(parent_of(path));
        info.tree.as_deref().filter(|_| self.should_read(&info, path)).map(Path::to_owned)
    }

    /// Returns the checkout that `folder` is in, or else `folder` itself.
    pub fn project_of(&self, folder: &Path) -> PathBuf {
        vcs::checkout_of(&self.disk, folder).unwrap_or(folder).to_owned()
    }
}

impl FolderInfo {
    /// Whether a walk from `start` comes here, which it does not through the top of a nested worktree.
    pub fn is_walked_from(&self, start: &Path) -> bool {
        self.folder.starts_with(start)
            && self.nested_worktree.as_ref().is_none_or(|top| start.starts_with(top))
    }

    fn start_project(&mut self) {
        if self.tree.is_none() {
            // Only Claude's own folder reaches into a project that lies below it.
            let in_claude =
                self.folder.ancestors().take(DOT_FOLDER_REACH.into()).any(|it| name_of(it) == claude::FOLDER);
            self.below_dot = self.below_dot.filter(|_| in_claude);
            self.project = Some(self.folder.as_path().into());
            self.index_folder = None;
            self.depth = 0;
        }
    }
}
