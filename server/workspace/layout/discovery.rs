//! Decides which folders are projects, which are memory, and which files are read.
//!
//! A folder's `FolderInfo` follows from its parent's, its name and the names of its files. A walk (`scan.rs`) and the
//! look-up of a single file take these same steps down from the top of the disk, so they always agree.
//!
//! A *dot-folder* is one such as `.claude` or `.agents`, where tools keep their files. A *journal* is a file of memory
//! outside any memory folder, such as `tasks/lessons.md`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;

use super::Layout;
use super::folder_info::{FolderInfo, MAX_DOT_FOLDER_DEPTH};
use crate::dialect::tiers::Tier;
use crate::host::{claude, is_instruction_name};
use crate::note::{INDEX_NAME, record};
use crate::syntax::paths::{is_markdown, name_of, parent_of};
use crate::vcs;
use crate::workspace::journals;
use crate::workspace::settings::{self, Settings};
use crate::workspace::usual_folders::is_memory_name;

impl Layout {
    /// Describes `folder`, by stepping down to it from the top of the disk.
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
    pub(in crate::workspace) fn child_info(&self, parent: &FolderInfo, folder: &Path) -> FolderInfo {
        let name = name_of(folder);
        let is_claude_folder = self.roots.claude_folder.as_deref() == Some(folder);
        let is_project_root = self.roots.projects.iter().any(|base| base == folder);
        let mut info = FolderInfo { folder: folder.to_owned(), depth: parent.depth + 1, ..parent.clone() };
        // Claude Code's folder at home counts as a dot-folder even if it has been moved and renamed.
        let inherited = parent
            .steps_below_dot_folder
            .map(|steps| steps + 1)
            .filter(|steps| *steps < MAX_DOT_FOLDER_DEPTH);
        info.steps_below_dot_folder =
            if name.starts_with('.') || is_claude_folder { Some(0) } else { inherited };
        let is_matched = parent.ignore_rules.ignores(folder, /* is_folder */ true);
        // `matches_ignore_rule` stays set in every folder further down. `is_ignored` does too, except that it is
        // cleared below for a folder that the user asked for.
        info.matches_ignore_rule |= is_matched;
        info.is_ignored |= is_matched;
        // Memory may still be read in an ignored folder, but not in an excluded one.
        // `target` is Cargo's output, but inside a tree it is only a folder of notes.
        info.is_excluded |= matches!(name, vcs::GIT_FOLDER | "node_modules")
            || (name == "target" && parent.tree.is_none())
            || parent.settings.excludes(folder);
        // The user has made the folder a tree, whatever its name.
        let is_chosen = self.roots.is_explicit(folder)
            || parent.settings.include.iter().any(|included| included == folder);
        // What the user asked for is read even if it is ignored or lies in `node_modules`. Only `exclude` still
        // holds.
        if is_project_root || is_chosen || self.roots.named_folders.iter().any(|named| named == folder) {
            info.is_excluded = parent.settings.excludes(folder);
            info.is_ignored = false;
        }
        // In `~/memory/shop`, where `shop` is the project, `memory` is only a folder of projects.
        let is_above_project = || !parent.in_repository && self.roots.has_project_below(folder);
        if parent.tree.is_none() && (is_chosen || self.is_dedicated_folder(parent, folder)) {
            info.tree = Some(folder.into());
        } else if is_memory_name(name) && !info.is_ignored && !is_above_project() {
            info.memory_named_folder.get_or_insert_with(|| folder.into());
        }
        if is_project_root {
            info.start_project();
        }
        info
    }

    /// Whether its place alone makes `folder` a memory folder: `memory` at a project's top or in a tool's dot-folder,
    /// `.memory` anywhere, a subagent's folder such as `agent-memory/reviewer`, or one of the folders of tier rules
    /// (coding guidelines, see `dialect/tiers.rs`) in `.claude`.
    fn is_dedicated_folder(&self, parent: &FolderInfo, folder: &Path) -> bool {
        let name = name_of(folder);
        let parent_name = name_of(&parent.folder);
        let in_claude =
            parent_name == claude::FOLDER || self.roots.claude_folder.as_ref() == Some(&parent.folder);
        let is_project_root = || self.roots.projects.iter().any(|base| base == folder);
        // Whether the folder lies directly in a project's top folder, or counts as if it did.
        let is_top = match &parent.project {
            // Outside a repository, a folder that was itself opened as a project counts too.
            Some(project) => **project == parent.folder || (!parent.in_repository && is_project_root()),
            // In no project, a memory folder stands on its own, unless a project lies inside it.
            None => !self.roots.has_project_below(folder) || self.disk.exists(&folder.join(INDEX_NAME)),
        };
        let is_in_dot_folder = parent.steps_below_dot_folder.is_some();
        // `.claude/skills/memory` is a skill called "memory", and likewise for a command or a plugin.
        let in_tool_folder = is_in_dot_folder && !matches!(parent_name, "skills" | "commands" | "plugins");
        let is_memory_folder = is_memory_name(name) && (is_top || in_tool_folder || name.starts_with('.'));
        // A dot-folder such as `.claude` is often ignored whole, and its subagents' memory still counts.
        let is_subagent_folder =
            || claude::SUBAGENT_FOLDERS.contains(&parent_name) && (!parent.is_ignored || is_in_dot_folder);
        let is_tier_folder = || in_claude && Tier::of_folder_name(name).is_some();
        is_memory_folder || is_subagent_folder() || is_tier_folder()
    }

    /// Adds what the files directly in the folder tell: `.git` starts a project, and a settings file, a `MEMORY.md`
    /// or an ignore file holds from here down. `has` says whether the folder has a file of that name.
    pub(in crate::workspace) fn add_contents(
        &self,
        mut info: FolderInfo,
        has: &dyn Fn(&str) -> bool,
    ) -> FolderInfo {
        if has(vcs::GIT_FOLDER) {
            // A checkout that only has a name such as `memory`, or lies in such a folder, is a project and no tree.
            // But memory may be kept in a repository of its own, as `.claude/memory` may be. So the checkout stays a
            // tree if it is the tree's root and has one of the further signs of memory that `is_memory` tests.
            let is_in_dot_folder = |root: &Path| name_of(parent_of(root)).starts_with('.');
            let is_memory = |root: &Path| {
                has(INDEX_NAME)
                    || self.roots.is_explicit(root)
                    || is_in_dot_folder(root)
                    || self.is_home_memory(root)
            };
            info.tree.take_if(|root| **root != info.folder || !is_memory(root));
            info.memory_named_folder.take_if(|root| **root != info.folder);
            if info.tree.is_none() && is_memory_name(name_of(&info.folder)) {
                info.memory_named_folder = Some(info.folder.as_path().into());
            }
            // An ignored checkout, such as a vendored dependency, is somebody else's project.
            info.is_excluded |= info.is_ignored && info.tree.is_none();
            if info.tree.is_none() && vcs::is_nested_worktree(&self.disk, &info.folder) {
                info.nested_worktree = Some(info.folder.as_path().into());
            }
            info.in_repository = true;
            info.start_project();
        }
        info.settings = self.settings_of(&info, has);
        // A tree outside any project is read from its own root, so a `MEMORY.md` in it need not mark a folder.
        if has(INDEX_NAME) && (info.project.is_some() || info.tree.is_none()) {
            info.index_folder = Some(info.folder.as_path().into());
        }
        // An ignore file above every project, as in the home folder, does not count.
        if info.project.is_some() {
            info.ignore_rules.enter(&info.folder, has, &self.disk, &self.git.ignore_files);
        }
        info
    }

    /// Returns the settings that hold in a folder. `info` has those of its parent, which hold on unless the folder
    /// has a settings file, or is a project's top with no such file above it. Secret patterns are always inherited.
    fn settings_of(&self, info: &FolderInfo, has: &dyn Fn(&str) -> bool) -> Arc<Settings> {
        let folder = &info.folder;
        let outer = &info.settings;
        let is_top = info.project.as_deref() == Some(folder) || folder.parent().is_none();
        let file_name = settings::FILE_NAMES.into_iter().find(|name| has(name));
        let has_own_settings = file_name.is_some() || (outer.file.is_none() && is_top);
        // A project's secret patterns also cover the memory that it keeps elsewhere. If this folder is such memory,
        // `owner` is that project. `home_projects` gives the owner of home memory, and `owners` gives the owner of any
        // other outside tree, such as one that the `include` setting names.
        let owner = self.roots.home_projects.get(folder).or(self.roots.owners.get(folder));
        // An owner above or below the folder is left to the ordinary inheritance, and asking for its settings could
        // recurse.
        let owner = owner.filter(|owner| !owner.starts_with(folder) && !folder.starts_with(owner));
        if !has_own_settings && owner.is_none() {
            return outer.clone();
        }
        if let Some(known) = self.settings.get(folder) {
            return known;
        }
        let mut settings = if has_own_settings {
            Settings::load(&self.settings_sources(), folder, file_name)
        } else {
            (**outer).clone()
        };
        if has_own_settings {
            settings.add_patterns_of(outer);
        }
        if let Some(owner) = owner {
            settings.add_patterns_of(&self.settings_at(owner));
        }
        self.settings.insert(folder, settings)
    }

    /// Whether to read the file at `path`. `info` describes its folder. Memory is often kept out of git, so a file
    /// that is likely to be memory is read even if it is ignored. Other Markdown is read only if it is not.
    pub(in crate::workspace) fn should_read(&self, info: &FolderInfo, path: &Path) -> bool {
        let name = name_of(path);
        // On other systems' disks and in archives, macOS keeps the attributes of `pool.md` in a binary `._pool.md`.
        if name.starts_with("._") {
            return false;
        }
        // A file that a host reads for some other purpose than instructions, such as a Cursor rule. It need not be
        // Markdown. In a tree, such as `.claude/rules`, only a file that is not Markdown needs this test.
        let is_agent_file = || {
            !is_instruction_name(name)
                && (info.tree.is_none() || !is_markdown(name))
                && self.purpose_of(path).is_some()
        };
        // `.claude` is often ignored whole, and its files are loaded all the same.
        let is_folder_in_use = !info.is_ignored || name_of(&info.folder) == claude::FOLDER;
        // Agents load these whether or not git tracks them. `canonical-commands.md` lists the one right command for
        // each task.
        let is_always_loaded =
            is_instruction_name(name) || name == "canonical-commands.md" || name == INDEX_NAME;
        let reads_ignored_files =
            || info.memory_named_folder.is_some() || is_always_loaded || record::is_log_folder(&info.folder);
        // The cheap tests that settle most files come first.
        let is_visible = info.tree.is_some()
            || (!info.is_ignored && !info.ignore_rules.ignores(path, /* is_folder */ false))
            || (is_folder_in_use && reads_ignored_files())
            // A file at a journal's usual path is always read. Only its text, or an instruction file, can show later
            // whether it really is a journal.
            || journals::place_of(path).is_some()
            || is_agent_file();
        (is_markdown(name) || is_agent_file())
            && ((is_visible && !info.is_excluded) || self.is_named(info, path))
            && !info.settings.excludes(path)
    }

    /// Whether the file was named on the command line or in `include`.
    pub(in crate::workspace) fn is_named(&self, info: &FolderInfo, path: &Path) -> bool {
        self.roots.named_files.iter().chain(&info.settings.include).any(|named| named == path)
    }

    /// Whether anything in or below the folder could be read.
    pub(in crate::workspace) fn is_worth_entering(&self, info: &FolderInfo) -> bool {
        let roots = &self.roots;
        // These are the folders that the user, the settings or a `.adr-dir` file named. Each is always entered, and so
        // is every folder above it.
        let mut chosen = roots
            .explicit
            .iter()
            .chain(&info.settings.include)
            .chain(&roots.projects)
            .chain(&roots.named_logs);
        // In a tree, a dot-folder or a folder of subagents' memory, memory is read even if git ignores it.
        let may_hide_memory = info.tree.is_some()
            || info.steps_below_dot_folder.is_some()
            || claude::SUBAGENT_FOLDERS.contains(&name_of(&info.folder));
        (!info.is_excluded && (!info.is_ignored || may_hide_memory || info.leads_to_journals()))
            || chosen.any(|root| root.starts_with(&info.folder))
    }

    /// Turns on the cache of `FolderInfo`s, which is never refreshed. That suits a short-lived command, but not a
    /// server.
    pub fn cache_folder_infos(&mut self) {
        self.folder_cache = Some(DashMap::new());
        self.working_files_cache = Some(DashMap::new());
    }

    /// Like `folder_info`, but starts from the nearest cached folder above, if the cache is on.
    pub fn cached_folder_info(&self, folder: &Path) -> FolderInfo {
        let Some(cache) = &self.folder_cache else { return self.folder_info(folder) };
        let uncached: Vec<&Path> =
            folder.ancestors().take_while(|ancestor| !cache.contains_key(*ancestor)).collect();
        let nearest = folder.ancestors().nth(uncached.len()).and_then(|ancestor| cache.get(ancestor));
        let mut info = nearest.map(|cached| cached.clone()).unwrap_or_default();
        for step in uncached.into_iter().rev() {
            info = self.step_into(&info, step);
            cache.insert(step.to_owned(), info.clone());
        }
        info
    }

    /// Returns the root of the dedicated tree that `path` is in.
    pub fn dedicated_root(&self, path: &Path) -> Option<PathBuf> {
        let info = self.folder_info(parent_of(path));
        info.tree.as_deref().filter(|_| self.should_read(&info, path)).map(Path::to_owned)
    }
}
