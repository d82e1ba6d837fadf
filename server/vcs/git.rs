//! Whether git would leave a file out, by all the rules that it reads and no others.

use std::path::{Path, PathBuf};

use dashmap::DashMap;
use rustc_hash::FxHashMap;

use super::ignore::{IgnoreCache, IgnoreRules};
use super::program::git;
use super::{exclude_file, is_checkout};
use crate::disk::Disk;
use crate::syntax::paths::parent_of;

/// The user's git set-up.
#[derive(Default)]
pub struct Git {
    pub files: super::KnownFiles,
    home: Option<PathBuf>,
    config_home: Option<PathBuf>,
    /// The user's own ignore file, for each checkout that has been asked about.
    global_files: DashMap<PathBuf, Option<PathBuf>>,
    cache: IgnoreCache,
}

impl Git {
    /// `config_home` is `XDG_CONFIG_HOME`, if that is set.
    pub fn new(home: Option<PathBuf>, config_home: Option<PathBuf>) -> Self {
        let config_home = config_home.or_else(|| Some(home.as_ref()?.join(".config")));
        Self { home, config_home, ..Self::default() }
    }

    /// Returns a test of whether git ignores a path, which need not exist. It reads each folder's rules once.
    pub fn ignore_test<'a>(&'a self, disk: &'a Disk) -> impl FnMut(&Path) -> bool + 'a {
        let mut folders = FxHashMap::default();
        move |path| match self.rules_in(parent_of(path), disk, &mut folders) {
            Some(rules) => rules.ignores(path, false),
            None => true,
        }
    }

    /// Returns the rules that hold in `folder`, or `None` if the folder itself is ignored.
    fn rules_in(
        &self,
        folder: &Path,
        disk: &Disk,
        known: &mut FxHashMap<PathBuf, Option<IgnoreRules>>,
    ) -> Option<IgnoreRules> {
        if let Some(rules) = known.get(folder) {
            return rules.clone();
        }
        let mut files = vec![folder.join(".gitignore")];
        let mut rules = match folder.parent() {
            _ if is_checkout(disk, folder) => {
                files.splice(..0, self.global_file(folder).into_iter().chain([exclude_file(disk, folder)]));
                Some(IgnoreRules::default())
            }
            Some(parent) => self.rules_in(parent, disk, known).filter(|outer| !outer.ignores(folder, true)),
            None => Some(IgnoreRules::default()),
        };
        if let Some(rules) = &mut rules {
            rules.add(folder, &files, disk, &self.cache);
        }
        known.insert(folder.to_owned(), rules.clone());
        rules
    }

    fn global_file(&self, checkout: &Path) -> Option<PathBuf> {
        let usual = || Some(self.config_home.as_ref()?.join("git/ignore"));
        let find = || self.configured_file(checkout).or_else(usual);
        self.global_files.entry(checkout.to_owned()).or_insert_with(find).clone()
    }

    /// Asks git for `core.excludesFile`, as only git knows all the files and conditions that may set it.
    fn configured_file(&self, checkout: &Path) -> Option<PathBuf> {
        let mut git = git(checkout);
        git.args(["config", "--path", "core.excludesFile"]);
        git.envs(self.home.iter().map(|home| ("HOME", home)));
        git.envs(self.config_home.iter().map(|folder| ("XDG_CONFIG_HOME", folder)));
        // It fails if the setting is absent, and with no git there is nothing to set.
        let output = git.output().ok().filter(|output| output.status.success())?;
        Some(checkout.join(String::from_utf8_lossy(&output.stdout).trim_end_matches(['\r', '\n'])))
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;

    fn ignored(files: &str, names: &[&'static str]) -> Vec<&'static str> {
        let fixture = Fixture::new(files);
        let layout = fixture.layout();
        let mut is_ignored = layout.git.ignore_test(&layout.disk);
        names.iter().copied().filter(|name| is_ignored(&fixture.path(name))).collect()
    }

    #[test]
    fn the_nearest_rule_wins_and_dot_ignore_is_not_gits() {
        let files = "//- ../home/.config/git/ignore\n*.own.md\n//- .git/info/exclude\nlocal/\n\
            //- .gitignore\n!kept.own.md\n!local/b.md\n//- .ignore\nc.md\n";
        assert_eq!(
            ignored(files, &["a.own.md", "kept.own.md", "local/b.md", "c.md"]),
            ["a.own.md", "local/b.md"]
        );
    }

    #[test]
    fn a_configured_file_takes_the_place_of_the_usual_one() {
        let files = "//- ../home/.config/git/ignore\na.md\n//- ../home/.gitconfig\n[include]\npath = more\n\
            //- ../home/more\n[core]\nexcludesFile = ~/mine\n//- ../home/mine\nb.md\n//- .git/HEAD\n";
        assert_eq!(ignored(files, &["a.md", "b.md"]), ["b.md"]);
    }

    #[test]
    fn a_linked_worktree_and_a_submodule_have_an_exclude_file() {
        let files = "//- .git/info/exclude\na.md\n//- .git/worktrees/w/commondir\n../..\n\
            //- ../w/.git\ngitdir: ../project/.git/worktrees/w\n\
            //- .git/modules/s/info/exclude\nb.md\n//- s/.git\ngitdir: ../.git/modules/s\n";
        assert_eq!(ignored(files, &["../w/a.md", "../w/b.md", "s/a.md", "s/b.md"]), ["../w/a.md", "s/b.md"]);
    }
}
