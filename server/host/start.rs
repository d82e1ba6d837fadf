//! An agent's start in a project, with the look-ups that the hosts' `loads` functions share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::{Environment, HOSTS, Host, Part, Purpose, Source};
use crate::disk::Disk;
use crate::syntax::paths::name_of;
use crate::syntax::text::{lines, without_bom};

/// Says whether a file is to be taken into account.
pub type PathFilter<'a> = &'a dyn Fn(&Path) -> bool;

/// An agent that is starting: where, and with what surroundings. `Host::loads` works out its files from this.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub environment: &'a Environment,
    pub disk: &'a Disk,
    pub project: &'a Path,
    /// The working folder, in the project.
    pub folder: &'a Path,
    /// The name of the subagent that starts. `None` for the main agent.
    pub subagent: Option<&'a str>,
    /// A file that the filter rejects counts as absent. Hiding one person's own files shows what a teammate would load.
    pub filter: Option<PathFilter<'a>>,
}

/// A pattern of `Host::files`, placed in the home folder: `.claude/rules/**.md` gives `~/.claude/rules` and `.md`.
struct HomePattern {
    folder: PathBuf,
    ending: &'static str,
    purpose: Purpose,
}

impl<'a> Start<'a> {
    /// Returns the folders from the project's top down to the working folder.
    pub fn chain(&self) -> Vec<&'a Path> {
        let mut chain: Vec<&Path> =
            self.folder.ancestors().take_while(|ancestor| ancestor.starts_with(self.project)).collect();
        chain.reverse();
        chain
    }

    /// Returns the path of `name` in the host's own folder in the home folder, such as `~/.claude/CLAUDE.md`.
    pub fn at_home(&self, host: &Host, name: &str) -> Option<PathBuf> {
        Some(self.environment.folder_of(host)?.join(name))
    }

    /// Whether the agent finds something at `path`.
    pub fn has(&self, path: &Path) -> bool {
        self.disk.exists(path) && self.filter.is_none_or(|accepts| accepts(path))
    }

    /// Returns the text of a file that the agent finds.
    pub fn text(&self, path: &Path) -> Option<Arc<String>> {
        self.disk.text(path).filter(|_| self.filter.is_none_or(|accepts| accepts(path)))
    }

    /// Returns the first of `names` that `folder` has.
    pub fn first_of(&self, folder: &Path, names: &[&str]) -> Option<PathBuf> {
        names.iter().map(|name| folder.join(name)).find(|path| self.has(path))
    }

    /// Returns the files in and below `folder` whose paths end with `ending`, in order of path.
    pub fn files_under(&self, folder: &Path, ending: &str) -> Vec<PathBuf> {
        // The closure says which subfolders to enter: all of them.
        let mut files = self.disk.files_under(folder, |_| true);
        files.retain(|path| name_of(path).ends_with(ending));
        files.sort();
        files
    }

    /// Returns the host's rule files under `folder` that load in every session. `is_always_on` is given a
    /// file's text, and says whether the file is such a rule.
    pub fn rules(&self, folder: &Path, ending: &str, is_always_on: fn(&str) -> bool) -> Vec<Source> {
        let files = self.files_under(folder, ending).into_iter();
        // Unlike `self.text`, this does not apply `filter`. `loading::walk` applies it to every source later.
        files
            .filter(|path| self.disk.text(path).is_some_and(|text| is_always_on(&text)))
            .map(Source::rule)
            .collect()
    }

    /// Returns a setting from the first of these JSON files that has it. `pointer` is as in `/context/fileName`.
    pub fn setting(&self, files: &[PathBuf], pointer: &str) -> Option<Value> {
        let read = |file: &PathBuf| {
            // Some hosts allow comments.
            let text = self.text(file)?;
            let parsed =
                jsonc_parser::parse_to_ast(without_bom(&text), &Default::default(), &Default::default());
            Value::from(parsed.ok()?.value?).pointer(pointer).cloned()
        };
        files.iter().find_map(read)
    }

    /// Places each of the host's patterns in the home folder. A pattern with no `**` is left out.
    fn patterns_at_home(&self, host: &Host) -> Vec<HomePattern> {
        let at_home = |&(pattern, purpose): &(&'static str, Purpose)| {
            let (folder, ending) = pattern.split_once("**")?;
            let folder = match folder.strip_prefix(host.folder) {
                Some(below) => self.at_home(host, below.strip_prefix('/')?)?,
                // The pattern lies outside the host's own folder, so a variable such as `CODEX_HOME` does not move it.
                None => self.environment.home.as_ref()?.join(folder),
            };
            Some(HomePattern { folder, ending, purpose })
        };
        host.files.iter().filter_map(at_home).collect()
    }

    /// Returns the skills that the host lists for its model: the user's, then the project's.
    pub fn skills(&self, host: &Host) -> Vec<Source> {
        let at_home = self.patterns_at_home(host).into_iter().filter(|it| it.purpose == Purpose::Skill);
        let patterns = host.files.iter().filter(|(_, purpose)| *purpose == Purpose::Skill);
        let in_project =
            patterns.filter_map(|(pattern, _)| Some(self.project.join(pattern.split_once("**")?.0)));
        let mut skills = Vec::new();
        for folder in at_home.map(|it| it.folder).chain(in_project) {
            skills.extend(self.disk.children(&folder).into_iter().map(|skill| skill.join("SKILL.md")));
        }
        // Only a skill's summary, which is its name and description, loads at start.
        skills.into_iter().map(|path| Source::new(path, SKILL_REASON, Part::Summary)).collect()
    }

    /// Returns the files and memory folders outside the project that any host may read: the user's own.
    pub fn user_paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for host in HOSTS {
            paths.extend((host.loads)(self).into_iter().chain(self.skills(host)).map(|source| source.path));
            for HomePattern { folder, ending, purpose } in self.patterns_at_home(host) {
                // `Generated` is a file that the host writes itself, as in `~/.codex/memories`.
                // Skills were added above, and memory is added below.
                if matches!(purpose, Purpose::Instructions | Purpose::Rule | Purpose::Generated) {
                    paths.extend(self.files_under(&folder, ending));
                }
            }
            paths.extend(host.memory_of_no_project.iter().filter_map(|name| self.at_home(host, name)));
        }
        paths.retain(|path| !path.starts_with(self.project) && self.disk.exists(path));
        paths.sort();
        paths.dedup();
        paths
    }
}

/// The `Source::reason` of a `MEMORY.md` that lists notes.
pub const INDEX_REASON: &str = "memory index";
/// The `Source::reason` of a skill.
pub const SKILL_REASON: &str = "skill";

/// Reads `key: value` from front matter as hosts do for their rule files: by the line, and not as YAML. Quotes and a
/// `# comment` are dropped.
pub fn loose_value<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut lines = lines(without_bom(text)).map(|line| line.text.trim_end());
    if lines.next()? != "---" {
        return None;
    }
    let value =
        lines.take_while(|line| *line != "---").find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
    Some(value.split(" #").next()?.trim().trim_matches(['"', '\'']))
}
