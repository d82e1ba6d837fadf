//! Loads the settings. Each key of `memls.toml` overrides the same key of the editor's settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use super::settings_error::suggestion;
use super::settings_error::{Problem, SettingsError};
use super::{Layout, Severity};
use crate::dialect::claude::Limits;
use crate::host;
use crate::secrets::Scanner;
use crate::syntax::Slice;
use crate::syntax::paths::{display, name_of};
use crate::syntax::text::lines;
use crate::syntax::words::slug;

pub const FILE_NAMES: [&str; 2] = ["memls.toml", ".memls.toml"];

pub fn is_settings_file(path: &Path) -> bool {
    FILE_NAMES.contains(&name_of(path))
}

/// Settings as written, in a file or by an editor.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RawSettings {
    include: Option<Vec<String>>,
    exclude: Option<Vec<String>>,
    rules: BTreeMap<String, String>,
    budget: BTreeMap<String, Option<usize>>,
    vocabulary: RawVocabulary,
    secrets: RawSecrets,
    hook: RawHook,
    history: RawHistory,
    search: RawSearch,
}

/// The keys of `[budget]`, beside those of the hosts' limits.
const BUDGET_KEYS: [&str; 4] = ["body-bytes", "index-lines", "index-chars", "import-hops"];

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct RawVocabulary {
    types: Option<Vec<String>>,
    kinds: Option<Vec<String>>,
    categories: Option<Vec<String>>,
    states: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct RawSecrets {
    allow: Option<Vec<String>>,
    patterns: Option<Vec<RawPattern>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct RawPattern {
    name: String,
    regex: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct RawHook {
    recap: Option<bool>,
    recall: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct RawSearch {
    model: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct RawHistory {
    enabled: Option<bool>,
    max_days: Option<std::num::NonZeroU32>,
    max_megabytes: Option<std::num::NonZeroU32>,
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

impl RawHistory {
    fn limits(&self) -> HistoryLimits {
        let usual = HistoryLimits::default();
        HistoryLimits {
            is_enabled: self.enabled.unwrap_or(usual.is_enabled),
            days: self.max_days.map_or(usual.days, u32::from),
            megabytes: self.max_megabytes.map_or(usual.megabytes, u32::from),
        }
    }
}

#[derive(Debug, Default)]
pub struct Settings {
    /// What `include` and `exclude` are relative to.
    pub folder: PathBuf,
    pub file: Option<PathBuf>,
    /// Why these are the defaults instead of what was written.
    pub error: Option<SettingsError>,
    pub include: Vec<PathBuf>,
    exclude: GlobSet,
    /// A rule that is off has no severity.
    pub rules: BTreeMap<String, Option<Severity>>,
    pub body_bytes: Option<usize>,
    pub index_limits: Limits,
    /// The hosts' limits that are changed, by their keys.
    host_limits: BTreeMap<&'static str, usize>,
    pub import_hops: Option<usize>,
    pub types: Vec<String>,
    pub kinds: Vec<String>,
    pub categories: Vec<String>,
    pub states: Vec<String>,
    pub scanner: Scanner,
    pub asks_for_recap: bool,
    pub is_recall_off: bool,
    pub history: HistoryLimits,
    /// The model for search by meaning, as written: its name on the hub, or a folder. `None` is the default one.
    pub model: Option<String>,
}

/// A problem, and a piece of the text that caused it, by which its line is found.
type Fault = (Problem, String);

/// Whether `settings` is the `memls` section itself, as some editors send it.
pub fn is_section(settings: &Value) -> bool {
    let keys =
        ["include", "exclude", "rules", "budget", "vocabulary", "secrets", "hook", "history", "search"];
    keys.iter().any(|key| settings.get(key).is_some())
}

impl RawSettings {
    /// Reads an editor's `memls` section, which also holds keys that only the editor uses.
    pub fn from_editor(mut section: Value) -> Result<Self, SettingsError> {
        if let Some(inner) = section.get_mut("memls") {
            section = inner.take();
        }
        let Some(map) = section.as_object_mut() else { return Ok(Self::default()) };
        // Lua cannot tell an empty table from an empty list.
        let is_unset = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        map.retain(|key, value| !matches!(key.as_str(), "path" | "trace") && !is_unset(value));
        Self::deserialize(section).map_err(|it| SettingsError::InEditor(Problem::from_serde(&it.to_string())))
    }
}

/// Copies from `lower` each key that `upper` leaves unset. Tables are merged, but lists are not.
fn fill_in(upper: &mut Value, lower: Value) {
    if upper.is_null() {
        *upper = lower;
    } else if let (Value::Object(upper), Value::Object(lower)) = (upper, lower) {
        for (key, value) in lower {
            fill_in(upper.entry(key).or_insert(Value::Null), value);
        }
    }
}

impl Settings {
    /// Loads the settings of `folder`, from its file called `name` if it has one.
    pub(super) fn load(layout: &Layout, folder: &Path, name: Option<&str>) -> Self {
        let file = name.map(|name| folder.join(name));
        let loaded = Self::try_load(layout, folder, file.as_deref());
        let settings = loaded.unwrap_or_else(|error| Self { error: Some(error), ..Self::default() });
        Self { folder: folder.to_owned(), file, ..settings }
    }

    fn try_load(layout: &Layout, folder: &Path, path: Option<&Path>) -> Result<Self, SettingsError> {
        let base = layout.bases.first().map_or(folder, PathBuf::as_path);
        let file = path.map(|path| display(base, path)).unwrap_or_default();
        let text = path.and_then(|path| layout.disk.read_saved(path)).unwrap_or(Ok(Default::default()));
        let text = text.map_err(|reason| SettingsError::Unreadable { file: file.clone(), reason })?;
        let error_at = |offset: usize, problem| {
            let line = text.before(offset).matches('\n').count() + 1;
            SettingsError::InFile { file: file.clone(), line, problem }
        };
        let in_file: RawSettings = toml::from_str(&text).map_err(|error| {
            error_at(error.span().map_or(0, |span| span.start), Problem::from_serde(error.message()))
        })?;
        let mut merged = json!(in_file);
        fill_in(&mut merged, json!(layout.editor_settings));
        let merged = RawSettings::deserialize(merged).unwrap_or(in_file);
        Self::build(layout, folder, merged).map_err(|(problem, cause)| {
            let mut settings = lines(&text).filter(|line| !line.text.trim_start().starts_with('#'));
            match settings.find(|line| line.text.replace("\\\\", "\\").contains(&cause)) {
                Some(line) => error_at(line.start, problem),
                None => SettingsError::InEditor(problem),
            }
        })
    }

    fn build(layout: &Layout, folder: &Path, raw: RawSettings) -> Result<Self, Fault> {
        let defaults = Limits::default();
        let budget_keys = || BUDGET_KEYS.into_iter().chain(host::limits().map(|limit| limit.setting));
        if let Some(key) = raw.budget.keys().find(|key| !budget_keys().any(|known| known == *key)) {
            return Err((Problem::unknown("key", key, budget_keys()), key.clone()));
        }
        let budget = |key: &str| raw.budget.get(key).copied().flatten();
        let allow = raw.secrets.allow.iter().flatten().map(|source| regex(source));
        let extra = raw.secrets.patterns.iter().flatten().map(|it| Ok((slug(&it.name), regex(&it.regex)?)));
        let rules = raw.rules.iter().map(|(name, level)| rule_level(layout, name, level));
        let expand = |path: &String| layout.environment.expand(folder, &path.replace('\\', "/"));
        Ok(Self {
            include: raw.include.iter().flatten().map(expand).collect(),
            exclude: globs(&raw.exclude.unwrap_or_default())?,
            rules: rules.collect::<Result<_, _>>()?,
            body_bytes: budget("body-bytes"),
            index_limits: Limits {
                lines: budget("index-lines").unwrap_or(defaults.lines),
                chars: budget("index-chars").unwrap_or(defaults.chars),
            },
            host_limits: host::limits().filter_map(|it| Some((it.setting, budget(it.setting)?))).collect(),
            import_hops: budget("import-hops"),
            types: raw.vocabulary.types.unwrap_or_default(),
            kinds: raw.vocabulary.kinds.unwrap_or_default(),
            categories: raw.vocabulary.categories.unwrap_or_default(),
            states: raw.vocabulary.states.unwrap_or_default(),
            scanner: Scanner {
                allow: allow.collect::<Result<_, _>>()?,
                extra: extra.collect::<Result<_, _>>()?,
            },
            asks_for_recap: raw.hook.recap.unwrap_or(false),
            is_recall_off: raw.hook.recall == Some(false),
            history: raw.history.limits(),
            model: raw.search.model,
            ..Self::default()
        })
    }

    /// Returns the size of a host's limit: the one that these settings give it, else the host's own.
    pub fn size_of(&self, limit: host::Limit) -> usize {
        self.host_limits.get(limit.setting).copied().unwrap_or(limit.most)
    }

    pub fn excludes(&self, path: &Path) -> bool {
        let is_match = |below: &Path| below.ancestors().any(|it| self.exclude.is_match(it));
        !self.exclude.is_empty() && path.strip_prefix(&self.folder).is_ok_and(is_match)
    }
}

fn rule_level(layout: &Layout, name: &str, level: &str) -> Result<(String, Option<Severity>), Fault> {
    if !layout.rule_names.contains(&name) {
        return Err((Problem::unknown("rule", name, layout.rule_names.iter().copied()), name.to_owned()));
    }
    let severity = Severity::ALL.into_iter().find(|severity| severity.name() == level);
    if severity.is_none() && level != "off" {
        let levels = Severity::ALL.map(Severity::name).into_iter().chain(["off"]);
        return Err((Problem::unknown("level", level, levels), name.to_owned()));
    }
    Ok((name.to_owned(), severity))
}

fn regex(source: &str) -> Result<regex::Regex, Fault> {
    regex::Regex::new(source).map_err(|error| {
        let message = error.to_string();
        let reason = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
        (Problem::Regex(reason.to_owned()), source.to_owned())
    })
}

/// As in an ignore file, a pattern with no slash matches at any depth.
fn globs(patterns: &[String]) -> Result<GlobSet, Fault> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let bare = pattern.trim_start_matches("./").trim_end_matches('/');
        let anchored =
            if bare.contains('/') { bare.trim_start_matches('/').to_owned() } else { format!("**/{bare}") };
        let glob = GlobBuilder::new(&anchored).literal_separator(true).build();
        set.add(glob.map_err(|it| (Problem::Glob(pattern.clone(), it.kind().clone()), pattern.clone()))?);
    }
    set.build().map_err(|error| (Problem::Other(error.to_string()), "exclude".into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn load(toml: &str, editor: serde_json::Value) -> std::sync::Arc<Settings> {
        let fixture = Fixture::new(&format!("//- memls.toml\n{toml}"));
        let mut layout = fixture.layout();
        layout.editor_settings = RawSettings::from_editor(editor).unwrap();
        layout.settings_at(&fixture.path("memory"))
    }

    #[test]
    fn the_file_wins_key_by_key() {
        let editor = serde_json::json!({"path": "x", "budget": {"body-bytes": 1, "index-lines": 2}, "rules": {"secret": "off", "empty-note": "off"}});
        let settings = load("[budget]\nbody-bytes = 9\n[rules]\nsecret = 'info'", editor);
        assert_eq!((settings.body_bytes, settings.index_limits.lines), (Some(9), 2));
        assert_eq!((settings.rules["secret"], settings.rules["empty-note"]), (Some(Severity::Info), None));
    }

    #[test]
    fn an_error_names_the_line_and_the_nearest_word() {
        for (toml, expected) in [
            (
                "\n[budget]\nbody_bytes = 1",
                "memls.toml:3: unknown key `body_bytes`; did you mean `body-bytes`?",
            ),
            (
                "[rules]\n# secrets\nsecrets = 'off'",
                "memls.toml:3: unknown rule `secrets`; did you mean `secret`?",
            ),
            ("[rules]\nsecret = 'warn'", "memls.toml:2: unknown level `warn`; did you mean `warning`?"),
            ("[secrets]\nallow = ['(']", "memls.toml:2: not a regular expression: unclosed group"),
            ("[secrets]\nallow = 'walnut'", "memls.toml:2: invalid type: string, expected a sequence"),
        ] {
            assert_eq!(load(toml, Value::Null).error.as_ref().unwrap().to_string(), expected);
        }
    }

    #[test]
    fn a_list_in_the_file_replaces_the_editors_even_if_empty() {
        let settings = load("vocabulary.types = []", json!({"vocabulary": {"types": ["a"], "kinds": ["b"]}}));
        assert!(settings.types.is_empty());
        assert_eq!(settings.kinds, ["b"]);
    }

    #[test]
    fn a_fault_in_the_editors_settings_is_not_blamed_on_the_file() {
        let error = load("", json!({"rules": {"secrets": "off"}})).error.clone().unwrap();
        assert_eq!(
            error.to_string(),
            "the editor's memls settings: unknown rule `secrets`; did you mean `secret`?"
        );
        let error = RawSettings::from_editor(json!({"rule": {}})).unwrap_err();
        assert_eq!(
            error.to_string(),
            "the editor's memls settings: unknown key `rule`; did you mean `rules`?"
        );
    }
}
