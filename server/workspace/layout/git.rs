//! What a layout knows from git, and the questions about ignored files that it answers with that.

use std::path::Path;
use std::sync::Arc;

use super::Layout;
use crate::host::Environment;
use crate::syntax::paths::parent_of;
use crate::vcs::{self, IgnoreCache, IgnoreChecker, KnownFiles, WaitPolicy};
use crate::workspace::removed_names::RemovedNamesByProject;

/// Git's answers. Each is fetched when first needed, and then cached.
#[derive(Default)]
pub struct GitState {
    /// The files that each project has, and those that were moved or deleted.
    pub files: KnownFiles,
    /// The names, such as those of functions, that each project's code once had and has lost. They are kept when the
    /// workspace is reloaded, so that findings about those names do not vanish while git is asked again.
    pub names: Arc<RemovedNamesByProject>,
    /// Asks git itself which paths it ignores.
    ignore_checker: IgnoreChecker,
    /// The project's parsed ignore files, for walks.
    pub(super) ignore_files: IgnoreCache,
}

impl GitState {
    /// Nothing is asked of git yet. With `UntilRead`, a later question about a project's files waits for git's
    /// answer.
    pub(super) fn new(environment: &Environment) -> Self {
        Self {
            files: KnownFiles::new(environment.cache_folder.clone(), WaitPolicy::UntilRead),
            ignore_checker: IgnoreChecker::new(environment.home.clone(), environment.config_home.clone()),
            ..Self::default()
        }
    }
}

impl Layout {
    /// Whether the project's own ignore files or settings leave `path` out of what memls reads. It need not exist.
    /// Unlike git's answer, this is the same on every machine.
    pub fn is_ignored_or_excluded(&self, path: &Path) -> bool {
        // A note may write a folder as `hooks/state/`, and no pattern would match it with that slash.
        let path = path.components().as_path();
        let info = self.cached_folder_info(parent_of(path));
        let is_matched = |is_folder| info.ignore_rules.ignores(path, is_folder);
        // An ignore file covers the folder, it has a name such as `node_modules`, or the settings exclude the path.
        let is_left_out = info.is_ignored || info.is_excluded || info.settings.excludes(path);
        // The path may not exist, so it is tried both as a file and as a folder. A pattern such as `build/` fits only
        // the latter.
        is_left_out || is_matched(/* is_folder */ false) || is_matched(/* is_folder */ true)
    }

    /// Whether git leaves out `path`, which need not exist. Where there is no git to ask, as before `git init`, the
    /// project's ignore files say what it would.
    pub fn git_ignores(&self, path: &Path) -> bool {
        self.git_ignores_each(&[path]) == [true]
    }

    /// Like `git_ignores` of each path, but far quicker for many.
    pub fn git_ignores_each(&self, paths: &[&Path]) -> Vec<bool> {
        let without_git = |path: &Path| {
            let info = self.cached_folder_info(parent_of(path));
            // `info.is_ignored` will not do here. It is false in a folder that the user or the settings named, which
            // memls reads whatever the patterns say, but which git still ignores. The last test is for the user's
            // global ignore file.
            info.matches_ignore_rule
                || info.ignore_rules.ignores(path, /* is_folder */ false)
                || vcs::checkout_of(&self.disk, path).is_some_and(|top| vcs::is_globally_ignored(top, path))
        };
        let answers = self.git.ignore_checker.ignores(&self.disk, paths);
        paths.iter().zip(answers).map(|(path, answer)| answer.unwrap_or_else(|| without_git(path))).collect()
    }

    /// Whether git ignores `from` but not `to`, so that moving text between them would publish it.
    pub fn exposes(&self, from: &Path, to: &Path) -> bool {
        self.git_ignores(from) && !self.git_ignores(to)
    }

    /// Whether the settings exclude `path`, or it lies in a folder such as `node_modules`. Ignore files play no part.
    pub(in crate::workspace) fn is_excluded(&self, path: &Path) -> bool {
        let info = self.folder_info(parent_of(path));
        info.is_excluded || info.settings.excludes(path)
    }
}
