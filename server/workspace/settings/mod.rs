//! Loads the settings. Each key of `memls.toml` overrides the same key of the editor's settings.
//!
//! ```toml
//! exclude = ["drafts"]
//!
//! [rules]
//! stale-path = "warning"
//! ```
//!
//! - `keys`: reads a file or the editor's settings as a list of keys with values.
//! - `problem`: what can be wrong with one.
//! - `error`: a problem with its place, and whether it stops memls.
//! - `cache`: the loaded settings of each folder.

mod cache;
mod error;
mod keys;
mod problem;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use globset::{GlobSet, GlobSetBuilder};
use serde::Deserialize;

use super::Severity;
use crate::dialect::claude::Limits;
use crate::disk::Disk;
use crate::host::{self, Environment};
use crate::note::mask::project_patterns;
use crate::secrets::Scanner;
use crate::syntax::paths::{display, name_of, path_glob};
use crate::syntax::words::slug;
pub use cache::SettingsCache;
pub use error::SettingsError;
pub use keys::{Assignment, is_section, read_editor_section, read_toml};
use keys::{TABLES, TOP_KEYS};
use problem::Problem;
pub use problem::suggestion;

/// The names of a settings file. If a folder has both, the first counts.
pub const FILE_NAMES: [&str; 2] = ["memls.toml", ".memls.toml"];

/// The keys of `[budget]`, beside those of the hosts' limits.
const BUDGET_KEYS: [&str; 4] = ["body-bytes", "index-lines", "index-chars", "import-hops"];

pub fn is_settings_file(path: &Path) -> bool {
    FILE_NAMES.contains(&name_of(path))
}

/// How much of a project's history is kept.
#[derive(Clone, Copy, Debug)]
pub struct HistoryLimits {
    pub is_enabled: bool,
    pub days: u32,
    pub megabytes: u32,
}

impl Default for HistoryLimits {
    fn default() -> Self {
        Self { is_enabled: true, days: 90, megabytes: 50 }
    }
}

/// The settings that hold in one folder. `docs/settings.md` describes each key.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// What `include` and `exclude` are relative to.
    pub folder: PathBuf,
    /// The settings file. `None` if there are only the editor's settings and the defaults.
    pub file: Option<PathBuf>,
    /// The mistakes in the settings. A key with a mistake is skipped, and every other key holds.
    pub errors: Vec<SettingsError>,
    /// More files and folders that are memory.
    pub include: Vec<PathBuf>,
    exclude: GlobSet,
    /// The severity that is set for a rule, by its name. `None` turns the rule off.
    pub rules: BTreeMap<String, Option<Severity>>,
    /// The size that a note's body may have, if it is set.
    pub body_bytes: Option<usize>,
    /// How much of `MEMORY.md` Claude Code loads.
    pub index_limits: Limits,
    /// The hosts' limits that are changed, by their keys.
    host_limits: BTreeMap<&'static str, usize>,
    /// How many `@path` imports deep an agent goes. `None` leaves that to each host.
    pub import_hops: Option<usize>,
    /// This and the next three are `[vocabulary]`: the project's own values for a note's type, kind, category and
    /// state.
    pub types: Vec<String>,
    pub kinds: Vec<String>,
    pub categories: Vec<String>,
    pub states: Vec<String>,
    /// Finds secrets, with the patterns and exceptions of `[secrets]`.
    pub scanner: Scanner,
    /// Whether the hook asks the agent to write a summary of its session.
    pub asks_for_recap: bool,
    /// Whether the hook is kept from pointing the agent to notes that bear on a prompt.
    pub is_recall_off: bool,
    /// Whether the hook lets every command and edit pass, whatever the triggers in memory say.
    pub are_triggers_off: bool,
    pub history: HistoryLimits,
    /// Whether agents' own transcripts are left unread.
    pub are_sessions_off: bool,
    /// The model for search by meaning, as written: its name on the hub, or a folder. `None` is the default one.
    pub model: Option<String>,
}

/// What loading a folder's settings needs, beside the folder.
pub(super) struct SettingsSources<'a> {
    pub environment: &'a Environment,
    pub disk: &'a Disk,
    pub from_editor: &'a [Assignment],
    pub rule_names: &'a [&'static str],
    /// The project's top. An error shows a settings file's path relative to it.
    pub project: Option<&'a Path>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SecretPattern {
    name: String,
    regex: String,
}

impl Settings {
    /// Loads the settings of `folder`, from its file called `name` if it has one. A key with a mistake is skipped,
    /// and is listed in `errors`.
    pub(super) fn load(sources: &SettingsSources, folder: &Path, name: Option<&str>) -> Self {
        let file = name.map(|name| folder.join(name));
        let base = sources.project.unwrap_or(folder);
        let shown = file.as_ref().map(|path| display(base, path)).unwrap_or_default();
        let mut settings = Self { folder: folder.to_owned(), file, ..Self::default() };
        let in_file = settings.read_file(sources, &shown).unwrap_or_else(|error| {
            settings.errors.push(error);
            Vec::new()
        });
        let mut has_broken_history_limit = false;
        for assignment in sources.from_editor.iter().chain(&in_file) {
            if let Err(problem) = settings.assign(sources, assignment) {
                settings.errors.push(SettingsError::of_key(&shown, assignment, problem));
                // The one key of `[sessions]` is there to turn the reading off, so a mistake in it does that too.
                settings.are_sessions_off |= assignment.table == "sessions";
                // Only `[history]` has keys such as `max-days`, so one elsewhere was meant for it.
                has_broken_history_limit |=
                    assignment.table == "history" || assignment.key.starts_with("max");
            }
        }
        if has_broken_history_limit {
            // The default limits could erase versions that the user meant to keep, so these are too high to be reached.
            settings.history = HistoryLimits { days: 100 * 365, megabytes: 100_000, ..settings.history };
        }
        // From now on, text that belongs to no note, such as an error message, is masked with these patterns too.
        project_patterns::register(folder, &settings.scanner);
        settings
    }

    /// Returns the keys of the settings file as it is saved, or none if there is no file. `shown` is its path for
    /// errors.
    fn read_file(&self, sources: &SettingsSources, shown: &str) -> Result<Vec<Assignment>, SettingsError> {
        let Some(path) = &self.file else { return Ok(Vec::new()) };
        if !sources.environment.trust.allows_links(sources.disk, path) {
            return Err(SettingsError::of_file(shown, None, Problem::Untrusted));
        }
        let Some(contents) = sources.disk.read_saved(path) else { return Ok(Vec::new()) };
        let text =
            contents.map_err(|reason| SettingsError::of_file(shown, None, Problem::Unreadable(reason)))?;
        read_toml(&text).map_err(|(line, problem)| SettingsError::of_file(shown, Some(line), problem))
    }

    /// Checks one key's value and stores it.
    fn assign(&mut self, sources: &SettingsSources, assignment: &Assignment) -> Result<(), Problem> {
        let texts = || assignment.parse::<Vec<String>>();
        let number = || assignment.parse::<usize>();
        // A key at the top of the file, above any table, has `""` as its table.
        match (assignment.table.as_str(), assignment.key.as_str()) {
            ("", "include") => {
                let expand =
                    |path: &String| sources.environment.expand(&self.folder, &path.replace('\\', "/"));
                self.include = texts()?.iter().map(expand).collect();
                // Only a key from a file has a line. The file may have come with the repository, so a path that leads
                // out needs trust. The editor's settings do not.
                if let Some(file) = self.file.as_ref().filter(|_| assignment.line.is_some()) {
                    self.include.retain(|path| sources.environment.may_follow(sources.disk, file, path));
                }
            }
            ("", "exclude") => self.exclude = globs(&texts()?)?,
            ("rules", name) => {
                let level = rule_level(sources, name, assignment)?;
                self.rules.insert(name.to_owned(), level);
            }
            ("budget", "body-bytes") => self.body_bytes = Some(number()?),
            ("budget", "index-lines") => self.index_limits.lines = number()?,
            ("budget", "index-chars") => self.index_limits.chars = number()?,
            ("budget", "import-hops") => self.import_hops = Some(number()?),
            ("budget", key) if let Some(limit) = host::limits().find(|limit| limit.setting == key) => {
                self.host_limits.insert(limit.setting, number()?);
            }
            ("vocabulary", "types") => self.types = texts()?,
            ("vocabulary", "kinds") => self.kinds = texts()?,
            ("vocabulary", "categories") => self.categories = texts()?,
            ("vocabulary", "states") => self.states = texts()?,
            ("secrets", "allow") => {
                self.scanner.allow = texts()?.iter().map(|source| regex(source)).collect::<Result<_, _>>()?;
            }
            // Unlike other keys, the file's patterns do not replace the editor's. Both apply, so no secret is missed.
            ("secrets", "patterns") => {
                for pattern in assignment.parse::<Vec<SecretPattern>>()? {
                    self.scanner.extra.push((slug(&pattern.name), regex(&pattern.regex)?));
                }
            }
            ("hook", "recap") => self.asks_for_recap = assignment.parse()?,
            ("hook", "recall") => self.is_recall_off = !assignment.parse::<bool>()?,
            ("hook", "triggers") => self.are_triggers_off = !assignment.parse::<bool>()?,
            ("history", "enabled") => self.history.is_enabled = assignment.parse()?,
            ("history", "max-days") => self.history.days = assignment.parse::<NonZeroU32>()?.get(),
            ("history", "max-megabytes") => self.history.megabytes = assignment.parse::<NonZeroU32>()?.get(),
            ("sessions", "enabled") => self.are_sessions_off = !assignment.parse::<bool>()?,
            ("search", "model") => self.model = Some(assignment.parse()?),
            (table, key) => return Err(unknown_key(table, key)),
        }
        Ok(())
    }

    /// Adds the secret patterns of other settings that cover the same files. Their blocking errors come too, as such a
    /// mistake may have kept a pattern from being read.
    pub fn add_patterns_of(&mut self, other: &Self) {
        for (name, pattern) in &other.scanner.extra {
            if !self.scanner.extra.iter().any(|(_, own)| own.as_str() == pattern.as_str()) {
                self.scanner.extra.push((name.clone(), pattern.clone()));
            }
        }
        self.errors.extend(other.errors.iter().filter(|error| error.is_blocking).cloned());
    }

    /// Whether a mistake in the settings leaves unknown which secrets or files the user keeps out of sight.
    pub fn is_blocked(&self) -> bool {
        self.errors.iter().any(|error| error.is_blocking)
    }

    /// Returns the size of a host's limit: the one that these settings give it, else the host's own.
    pub fn size_of(&self, limit: host::Limit) -> usize {
        self.host_limits.get(limit.setting).copied().unwrap_or(limit.max)
    }

    /// Whether a pattern of `exclude` matches `path` or a folder above it.
    pub fn excludes(&self, path: &Path) -> bool {
        let is_match = |below: &Path| below.ancestors().any(|ancestor| self.exclude.is_match(ancestor));
        !self.exclude.is_empty() && path.strip_prefix(&self.folder).is_ok_and(is_match)
    }
}

/// Describes a key that `assign` does not know, and suggests the nearest known one.
fn unknown_key(table: &str, key: &str) -> Problem {
    // The table `""` is the top of the file.
    let known: Vec<&str> = match table {
        "" if TABLES.contains(&key) => return Problem::NotATable(key.to_owned()),
        "budget" => BUDGET_KEYS.into_iter().chain(host::limits().map(|limit| limit.setting)).collect(),
        "vocabulary" => vec!["types", "kinds", "categories", "states"],
        "secrets" => vec!["allow", "patterns"],
        "hook" => vec!["recap", "recall", "triggers"],
        "history" => vec!["enabled", "max-days", "max-megabytes"],
        "sessions" => vec!["enabled"],
        "search" => vec!["model"],
        "" => return Problem::unknown("key", key, TOP_KEYS.into_iter().chain(TABLES)),
        _ => return Problem::unknown("key", table, TABLES),
    };
    Problem::unknown("key", key, known)
}

/// Reads the severity that is set for the rule `name`. `None` stands for `off`.
fn rule_level(
    sources: &SettingsSources,
    name: &str,
    assignment: &Assignment,
) -> Result<Option<Severity>, Problem> {
    if !sources.rule_names.contains(&name) {
        return Err(Problem::unknown("rule", name, sources.rule_names.iter().copied()));
    }
    let level: String = assignment.parse()?;
    let severity = Severity::ALL.into_iter().find(|severity| severity.name() == level);
    if severity.is_none() && level != "off" {
        let levels = Severity::ALL.map(Severity::name).into_iter().chain(["off"]);
        return Err(Problem::unknown("level", &level, levels));
    }
    Ok(severity)
}

/// Compiles a pattern. Only the last line of an error is kept, as the others quote the pattern, which may be a
/// secret.
fn regex(source: &str) -> Result<regex::Regex, Problem> {
    regex::Regex::new(source).map_err(|error| {
        let message = error.to_string();
        let reason = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Problem::Regex(reason.to_owned())
    })
}

fn globs(patterns: &[String]) -> Result<GlobSet, Problem> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = path_glob(pattern);
        set.add(
            glob.map_err(|error| Problem::Glob { pattern: pattern.clone(), reason: error.kind().clone() })?,
        );
    }
    set.build().map_err(|error| Problem::Other(error.to_string()))
}

#[cfg(test)]
mod tests;
