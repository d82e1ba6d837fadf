//! What can be wrong with a setting, in the words that the user sees. `SettingsError` adds where it was written.

use crate::disk::ReadError;
use crate::secrets::Scanner;
use crate::syntax::words::by_likeness;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Unreadable(ReadError),
    #[error("it is a link that leads out of the project; `memls trust` allows that")]
    Untrusted,
    #[error("`{0}` must be a table")]
    NotATable(String),
    #[error("unknown {what} `{name}`{suggestion}")]
    Unknown { what: &'static str, name: String, suggestion: String },
    /// The pattern is not quoted, as an `allow` entry may spell out a credential.
    #[error("not a regular expression: {0}")]
    Regex(String),
    #[error("`{0}` is not a glob: {1}")]
    Glob(String, globset::ErrorKind),
    #[error("{0}")]
    Other(String),
}

impl Problem {
    pub(super) fn unknown<'a>(
        what: &'static str,
        name: &str,
        valid: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::Unknown { what, name: name.to_owned(), suggestion: suggestion(name, valid) }
    }

    /// Turns serde's "unknown field `x`, expected one of `a`, `b`" into a suggestion.
    pub(super) fn from_serde(message: &str) -> Self {
        let mut names = message.split('`').skip(1).step_by(2);
        if let Some(name) = names.next().filter(|_| message.starts_with("unknown field")) {
            return Self::unknown("key", name, names);
        }
        // serde quotes a value of the wrong type, and an `allow` entry may spell out a credential.
        Self::Other(match message.split_once('"').zip(message.rsplit_once('"')) {
            Some(((before, _), (_, after))) => format!("{}{}", before.trim_end(), after.trim_end()),
            None => Scanner::default().redact(message.trim()),
        })
    }
}

pub fn suggestion<'a>(typed: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let nearest = by_likeness(typed, valid);
    nearest.first().map(|word| format!("; did you mean `{word}`?")).unwrap_or_default()
}
