//! A mistake in the settings, with the place where it was written and whether memls can go on without that setting.

use super::Assignment;
use super::problem::Problem;
use crate::syntax::escape::controls;

// `controls` escapes control characters, which a file's name or a key could otherwise send to the terminal.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {}", controls(.place), controls(&.problem.to_string()))]
pub struct SettingsError {
    /// A file and a line, or the editor.
    place: String,
    problem: Problem,
    /// Whether the mistake may have lost a setting that protects data, such as a secret's pattern or an excluded file.
    /// memls then shows, records and writes nothing, as the default settings could leak that data.
    pub is_blocking: bool,
}

impl SettingsError {
    /// For a file of which no key could be read. That always blocks, as any of its keys may have protected data.
    pub(super) fn of_file(file: &str, line: Option<usize>, problem: Problem) -> Self {
        let place = line.map_or_else(|| file.to_owned(), |line| format!("{file}:{line}"));
        Self { place, problem, is_blocking: true }
    }

    /// For a mistake in one key. `file` is the settings file's path as it is shown, and is unused if the key is the
    /// editor's.
    pub(super) fn of_key(file: &str, assignment: &Assignment, problem: Problem) -> Self {
        // Only a key from the editor has no line.
        let place = match assignment.line {
            Some(line) => format!("{file}:{line}"),
            None => "the editor's memls settings".to_owned(),
        };
        Self { place, problem, is_blocking: assignment.may_protect_data() }
    }
}
