//! Reads settings as a list of keys with their values, so that a mistake in one key does not discard the others.
//!
//! `max-days = 30` under `[history]` in `memls.toml`, and `{"history": {"max-days": 30}}` from an editor, both give the
//! `Assignment` with table `history`, key `max-days` and value 30.

use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::de::DeTable;

use super::problem::Problem;
use crate::syntax::Slice;

/// The keys that stand in no table.
pub(super) const TOP_KEYS: [&str; 2] = ["include", "exclude"];
/// The tables that settings may have.
pub(super) const TABLES: [&str; 8] =
    ["rules", "budget", "vocabulary", "secrets", "hook", "history", "search", "sessions"];

/// One key with its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// The table that the key is in. It is empty for a key at the top.
    pub table: String,
    pub key: String,
    pub value: Value,
    /// Its line in the settings file, from 1. `None` for an editor's setting.
    pub(super) line: Option<usize>,
}

impl Assignment {
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        T::deserialize(&self.value).map_err(|error| Problem::from_serde(&error.to_string()))
    }

    /// Whether this is, or is a misspelling of, a setting that says which files are read or what is secret. A
    /// mistake in such a setting could leak something, so it stops memls.
    pub(super) fn may_protect_data(&self) -> bool {
        // Up to two typing mistakes, as in `exlcude`.
        let is_near = |typed: &str, word| strsim::damerau_levenshtein(&typed.to_lowercase(), word) <= 2;
        let is_secrets = is_near(if self.table.is_empty() { &self.key } else { &self.table }, "secrets");
        // Any key of `[secrets]` counts but `allow`: if `allow` is skipped, memls only hides more.
        ["include", "exclude", "patterns"].into_iter().any(|key| is_near(&self.key, key))
            || (is_secrets && !is_near(&self.key, "allow"))
    }
}

/// Reads a settings file. If it is not TOML, returns the line at fault and the problem.
pub fn read_toml(text: &str) -> Result<Vec<Assignment>, (usize, Problem)> {
    let line_at = |offset: usize| text.before(offset).matches('\n').count() + 1;
    let located = |error: toml::de::Error| {
        (line_at(error.span().map_or(0, |span| span.start)), Problem::from_serde(error.message()))
    };
    // The text is parsed twice: once for the positions of its keys, and once for values of the type that editors
    // send.
    let positions = DeTable::parse(text).map_err(located)?.into_inner();
    let mut assignments = flatten(toml::from_str(text).map_err(located)?);
    for Assignment { table, key, line, .. } in &mut assignments {
        let keys =
            positions.get(table.as_str()).and_then(|value| value.get_ref().as_table()).unwrap_or(&positions);
        *line = Some(keys.get_key_value(key.as_str()).map_or(1, |(key, _)| line_at(key.span().start)));
    }
    assignments.sort_by_key(|assignment| assignment.line);
    Ok(assignments)
}

/// Reads an editor's `memls` section, which also holds keys that only the editor uses.
pub fn read_editor_section(mut section: Value) -> Vec<Assignment> {
    // Some editors send the section wrapped, as `{"memls": {…}}`.
    if let Some(inner) = section.get_mut("memls") {
        section = inner.take();
    }
    // Neovim's settings are written in Lua, where an empty table may arrive as an empty list.
    let is_unset = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    // These tell the editor where the memls program is, and whether to log its messages.
    let is_editors_own = |name: &str| matches!(name, "path" | "trace");
    let mut assignments = flatten(section);
    assignments.retain(|assignment| {
        !is_unset(&assignment.value)
            && !is_editors_own(if assignment.table.is_empty() { &assignment.key } else { &assignment.table })
    });
    assignments
}

/// Whether an editor sent the `memls` section bare, as `{"rules": …}`, and not as `{"memls": {"rules": …}}`.
pub fn is_section(settings: &Value) -> bool {
    TOP_KEYS.iter().chain(&TABLES).any(|key| settings.get(key).is_some())
}

/// Returns an assignment, with no line, for each key at the top and each key of a table. A table given for `include`
/// or `exclude` stays one value, so that it is reported as that key's mistake.
fn flatten(settings: Value) -> Vec<Assignment> {
    let Value::Object(top) = settings else { return Vec::new() };
    let mut assignments = Vec::new();
    for (name, value) in top {
        match value {
            Value::Object(table) if !TOP_KEYS.contains(&name.as_str()) => {
                let in_table = |(key, value)| Assignment { table: name.clone(), key, value, line: None };
                assignments.extend(table.into_iter().map(in_table));
            }
            value => assignments.push(Assignment { table: String::new(), key: name, value, line: None }),
        }
    }
    assignments
}
