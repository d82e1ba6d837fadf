//! Lists the recorded changes of a project, a folder or a file, for `memls history`, the editor and the viewer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::diff::VersionDiffer;
use super::reversal;
use crate::disk::resolve_given;
use crate::ops::error::Result;

use crate::engine::{Scope, Snapshot};
use crate::history::{ChangeState, DEFAULT_TIMEOUT, RecordedFile, Revision, Version};
use crate::host::Environment;
use crate::note::{PublicText, public, public_struct};
use crate::syntax::dates::local_time;
use crate::syntax::diff::LineDiff;
use crate::write::recording::history_of;
use crate::write::warnings::masked_name;

/// How long to search for a file's smallest diff. A diff that is cut short may count too many added and removed lines.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// A request for the recorded changes, newest first.
pub struct ListChanges {
    /// A file or a folder, which may be gone. With none, the project's changes are listed.
    pub path: Option<PathBuf>,
    pub with_diffs: bool,
    pub limit: usize,
}

#[derive(serde::Serialize)]
pub struct Listing {
    /// The version of the JSON output.
    version: u32,
    /// Newest first.
    pub changes: Vec<ChangeRow>,
    /// How many older changes the limit left out.
    pub older: usize,
    #[serde(skip)]
    pub warning: Option<PublicText>,
}

#[derive(serde::Serialize)]
pub struct ChangeRow {
    pub id: usize,
    pub time: PublicText,
    #[serde(skip)]
    pub local_time: PublicText,
    /// Who made the change, such as `memls move`.
    pub by: PublicText,
    pub undone: bool,
    pub files: Vec<FileRow>,
}

#[derive(serde::Serialize)]
pub struct FileRow {
    pub path: PublicText,
    /// `created`, `edited`, `moved` or `deleted`.
    pub action: &'static str,
    pub moved_from: Option<PublicText>,
    /// How many lines the file gained, and how many it lost.
    pub added: usize,
    pub removed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<PublicText>,
}

// These check that every field is safe to show, so that each struct as a whole may be printed.
public_struct!(Listing: version, changes, older, warning);
public_struct!(ChangeRow: id, time, local_time, by, undone, files);
public_struct!(FileRow: path, action, moved_from, added, removed, diff);

impl ListChanges {
    pub fn run(&self, environment: &Environment) -> Result<Listing> {
        // These options also read the project's home memory, whose private notes decide what a diff may show.
        self.list(&Snapshot::open(environment, &reversal::open_options())?.scope())
    }

    /// Like `run`, for a caller that has the workspace open already.
    pub fn list(&self, scope: &Scope) -> Result<Listing> {
        self.list_after(/* skip */ 0, scope)
    }

    /// Lists up to `limit` changes after the newest `skip`. If a path was asked for, a change shows only the
    /// files at or under that path.
    pub(super) fn list_after(&self, skip: usize, scope: &Scope) -> Result<Listing> {
        // The timeout is how long to wait for a store that another process has locked.
        let mut history = history_of(scope).with_timeout(DEFAULT_TIMEOUT);
        let mut differ = VersionDiffer::new(scope);
        let path = self.path.as_ref().map(|path| resolve_given(scope.cwd, path));
        let mut revisions = Vec::new();
        let mut ids = Vec::new();
        if let Some(path) = &path {
            // A revision is one change in that path's history, and says which of the change's files are meant.
            revisions = history.revisions(path)?;
            // A revision with no `change_id` is no change. It holds a renamed file's last text under its old name.
            ids.extend(revisions.iter().filter_map(|revision| revision.change_id));
            ids.sort_by(|one, other| other.cmp(one));
            ids.dedup();
        } else {
            // With no path, these are all of the project's changes, newest first.
            ids = history.change_ids(None)?;
        }
        let mut changes = Vec::new();
        for &id in ids.iter().skip(skip).take(self.limit) {
            let Some(recorded) = history.recorded_change(id)? else { continue };
            let revisions_of_change: Vec<&Revision> =
                revisions.iter().filter(|revision| revision.change_id == Some(id)).collect();
            let is_asked_for = |file: &Path| {
                path.is_none() || revisions_of_change.iter().any(|revision| history.is_about(revision, file))
            };
            // A move is recorded at both its places, but listed only at the new one.
            let paths_moved_from: BTreeSet<&Path> = recorded
                .recorded_files
                .iter()
                .filter_map(|recorded_file| recorded_file.moved_from.as_deref())
                .collect();
            let is_listed = |recorded_file: &&RecordedFile| {
                !paths_moved_from.contains(&*recorded_file.path)
                    && (is_asked_for(&recorded_file.path)
                        || recorded_file.moved_from.as_deref().is_some_and(is_asked_for))
            };
            let by_path: BTreeMap<&Path, &RecordedFile> = recorded
                .recorded_files
                .iter()
                .map(|recorded_file| (&*recorded_file.path, recorded_file))
                .collect();
            let files = recorded.recorded_files.iter().filter(is_listed).map(|recorded_file| {
                // A copied file also has a `moved_from`, which names its original. The change has no record of the
                // original, so this is `None` and the copy is listed as created.
                let record_at_old_path =
                    recorded_file.moved_from.as_deref().and_then(|from| by_path.get(from).copied());
                self.row(scope, recorded_file, record_at_old_path, &mut differ)
            });
            changes.push(ChangeRow {
                id: usize::try_from(id).unwrap_or_default(),
                time: PublicText::from_outside(recorded.time),
                local_time: PublicText::from_outside(local_time(&recorded.time)),
                by: PublicText::from_outside(&recorded.author),
                undone: recorded.state == ChangeState::Undone,
                files: files.collect::<Result<_>>()?,
            });
        }
        let warning_if_off =
            || (!history_of(scope).is_on()).then(|| "history is off here, so nothing new is kept".into());
        Ok(Listing {
            version: 1,
            changes,
            older: ids.len().saturating_sub(skip.saturating_add(self.limit)),
            warning: history.take_warning().or_else(warning_if_off),
        })
    }

    /// Describes what the change did to one file. Only a moved file has a `record_at_old_path`.
    fn row(
        &self,
        scope: &Scope,
        recorded_file: &RecordedFile,
        record_at_old_path: Option<&RecordedFile>,
        differ: &mut VersionDiffer,
    ) -> Result<FileRow> {
        let origin = record_at_old_path.unwrap_or(recorded_file);
        let [old, new] = [&origin.old, &recorded_file.new]
            .map(|version| version.as_ref().map_or("", |version: &Version| version.text.as_str()));
        let diff = LineDiff::new(old, new, DIFF_TIMEOUT);
        let action = match (record_at_old_path, &recorded_file.old, &recorded_file.new) {
            (Some(_), ..) => "moved",
            (_, None, _) => "created",
            (_, _, None) => "deleted",
            _ => "edited",
        };
        Ok(FileRow {
            path: masked_name(scope, &recorded_file.path),
            action,
            moved_from: record_at_old_path.map(|recorded_file| masked_name(scope, &recorded_file.path)),
            added: diff.changes().map(|op| op.new_range().len()).sum(),
            removed: diff.changes().map(|op| op.old_range().len()).sum(),
            diff: self.with_diffs.then(|| differ.diff(&recorded_file.path, old, new)).transpose()?,
        })
    }
}

impl Listing {
    /// Returns one line for each change, for an editor's message.
    pub fn summary(&self) -> PublicText {
        let lines = self.changes.iter().flat_map(|change| {
            let line = |file: &FileRow| {
                public!(
                    "{}: {}, {} by {} (+{} -{})",
                    change.id,
                    change.local_time,
                    file.action,
                    change.by,
                    file.added,
                    file.removed
                )
            };
            change.files.iter().map(line)
        });
        if self.changes.is_empty() { "No change is recorded.".into() } else { PublicText::join(lines, "\n") }
    }
}
