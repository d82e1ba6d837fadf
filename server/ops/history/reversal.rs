//! What `undo` and `restore` share: a change that brings earlier text back.

use std::path::Path;
use std::sync::Arc;

use super::diff::VersionDiffer;
use super::error::HistoryRefusal;
use crate::change::{Change, Edit, FileChange, FileOutcome, edits};
use crate::engine::{OpenOptions, Scope};
use crate::history::{History, RestoredText, Version};
use crate::note::{counted, is_cursor_rule_path};
use crate::ops::error::Result;
use crate::ops::{Planned, Warning};
use crate::write;
use crate::write::diff::{self, FileDiff};
use crate::write::recording::history_of;
use crate::write::warnings::masked_name;

/// Reads the project and its memory in the home folder, whose private notes decide what a diff may show.
pub(super) fn open_options() -> OpenOptions {
    OpenOptions { home: true, ..OpenOptions::default() }
}

/// Opens the project's history, or refuses if the settings turn it off.
pub(super) fn history_if_on(scope: &Scope) -> Result<History> {
    Some(history_of(scope)).filter(History::is_on).ok_or(HistoryRefusal::HistoryOff.into())
}

/// Returns the saved text of a file, or `None` if there is no such file.
pub(super) fn saved_text(scope: &Scope, path: &Path) -> Result<Option<Arc<String>>> {
    let contents = scope.workspace.disk().read_saved(path);
    Ok(contents.transpose().map_err(|reason| write::Error::Unreadable(path.to_owned(), reason))?)
}

/// Returns what happens to each file, with its lines if `has_lines`. An earlier version may hold text that was made
/// private later, so `VersionDiffer` decides which lines are shown.
pub(super) fn diffs(scope: &Scope, change: &Change, has_lines: bool) -> Result<Vec<FileDiff>> {
    let mut differ = VersionDiffer::new(scope);
    let mut diffs = Vec::new();
    for file in &change.files {
        if is_cursor_rule_path(&file.path) || file.removes_copy() {
            // No lines are shown of these. The Cursor rule that memls generates may quote the earlier version.
            // `removes_copy` means that an undo deletes a file that `memls adopt` copied, such as a picture.
            diffs.push(diff::without_lines(scope, file));
        } else {
            diffs.push(differ.diff_of(file, has_lines)?);
        }
    }
    Ok(diffs)
}

/// The file that an earlier version is to replace, as it is now.
pub(super) struct CurrentFile<'a> {
    pub path: &'a Path,
    pub text: Arc<String>,
}

/// Plans to make `version` the file at `to`, in place of `current` if there is such a file. `restored` is the version's
/// text. The history keeps no secrets, so any secret that could not be found again is still redacted in that text.
pub(super) fn bring_back(
    scope: &Scope,
    planned: &mut Planned,
    current: Option<CurrentFile>,
    to: &Path,
    version: &Version,
    restored: RestoredText,
) {
    let RestoredText { text, redacted_count } = restored;
    if redacted_count > 0 {
        planned
            .warnings
            .push(Warning::StaysRedacted(masked_name(scope, to), counted(redacted_count, "secret")));
    }
    // The text that is replaced will then be only in the history, so the change is refused if the history
    // cannot record it.
    planned.discards_text |= current.is_some();
    planned.change.files.push(match current {
        Some(CurrentFile { path, text: current }) => FileChange {
            path: path.to_owned(),
            edits: edits::between(&current, &text),
            outcome: if path == to { FileOutcome::Stays } else { FileOutcome::MovesTo(to.to_owned()) },
            // A file that grows may be getting text back from another, so it is written first.
            receives_text: text.len() > current.len(),
            before: Some(current),
            ..FileChange::default()
        },
        None => FileChange {
            path: to.to_owned(),
            edits: vec![Edit::insert(0, text)],
            mode: version.mode(),
            ..FileChange::default()
        },
    });
}
