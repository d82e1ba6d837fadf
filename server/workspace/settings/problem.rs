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
    /// Holds the name of a table that was given a plain value, as in `rules = 3`.
    #[error("`{0}` must be a table")]
    NotATable(String),
    /// `what` is "key", "rule" or "level". `suggestion` comes from the function of that name.
    #[error("unknown {what} `{name}`{suggestion}")]
    Unknown { what: &'static str, name: String, suggestion: String },
    /// Holds the reason. The pattern is not quoted, as one in `[secrets] allow` may spell out a credential.
    #[error("not a regular expression: {0}")]
    Regex(String),
    #[error("`{pattern}` is not a glob: {reason}")]
    Glob { pattern: String, reason: globset::ErrorKind },
    /// Holds a library's own message, such as one about TOML syntax or a value's type.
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

    /// Turns serde's "unknown field `x`, expected one of `a`, `b`" into a suggestion. Any other message is kept,
    /// without the value that it quotes.
    pub(super) fn from_serde(message: &str) -> Self {
        // The words between backticks: first the unknown field, then the expected ones.
        let mut names = message.split('`').skip(1).step_by(2);
        if let Some(name) = names.next().filter(|_| message.starts_with("unknown field")) {
            return Self::unknown("key", name, names);
        }
        // serde quotes a value of the wrong type, as in `invalid type: string "abc", expected a sequence`, and a
        // value of `[secrets] allow` may spell out a credential.
        Self::Other(match message.split_once('"').zip(message.rsplit_once('"')) {
            Some(((before, _), (_, after))) => format!("{}{}", before.trim_end(), after.trim_end()),
            None => Scanner::default().redact(message.trim()),
        })
    }
}

/// Returns "; did you mean `x`?" to end a message with, or an empty string if no valid word is like `typed`.
pub fn suggestion<'a>(typed: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let nearest = by_likeness(typed, valid);
    nearest.first().map(|word| format!("; did you mean `{word}`?")).unwrap_or_default()
}
