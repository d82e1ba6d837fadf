//! Lists the recorded changes of a project, a folder or a file, for `memls history`, the editor and the viewer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::{DiffTag, TextDiff};

use super::diff::VersionDiffer;
use super::reversal;
use crate::ops::error::Result;

use crate::engine::{Scope, Snapshot};
use crate::history::{ChangeState, DEFAULT_TIMEOUT, RecordedFile, Revision, Version};
use crate::host::Environment;
use crate::note::{PublicText, public, public_struct};
use crate::syntax::paths::normalize;
use crate::write::recording::history_of;
use crate::write::warnings::masked_name;

/// A request for the recorded changes, newest first.
pub struct ListChanges {
    /// A file or a folder, which may be gone. With none, the project's changes are listed.
    pub path: Option<PathBuf>,
    pub with_diffs: bool,
    pub limit: usize,
}

#[derive(serde::Serialize)]
pub struct Listing {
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
    pub added: usize,
    pub removed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<PublicText>,
}

public_struct!(Listing: version, changes, older, warning);
public_struct!(ChangeRow: id, time, local_time, by, undone, files);
public_struct!(FileRow: path, action, moved_from, added, removed, diff);

impl ListChanges {
    pub fn run(&self, environment: &Environment) -> Result<Listing> {
        self.list(&Snapshot::open(environment, &reversal::open_options())?.scope())
    }

    pub fn list(&self, scope: &Scope) -> Result<Listing> {
        self.list_after(0, scope)
    }

    fn list_after(&self, skip: usize, scope: &Scope) -> Result<Listing> {
        let mut history = history_of(scope).with_timeout(DEFAULT_TIMEOUT);
        let mut differ = VersionDiffer::new(scope);
        let path = self.path.as_ref().map(|path| normalize(&scope.cwd.join(path)));
        let mut revisions = Vec::new();
        let mut ids = Vec::new();
        if let Some(path) = &path {
            revisions = history.revisions(path)?;
            ids.extend(revisions.iter().filter_map(|revision| revision.change));
            ids.sort_by(|one, other| other.cmp(one));
            ids.dedup();
        } else {
            ids = history.change_ids(None)?;
        }
        let mut changes = Vec::new();
        for &id in ids.iter().skip(skip).take(self.limit) {
            let Some(recorded) = history.change(id)? else { continue };
            let own_revisions: Vec<&Revision> =
                revisions.iter().filter(|revision| revision.change == Some(id)).collect();
            let is_asked_for = |file: &Path| {
                path.is_none() || own_revisions.iter().any(|revision| history.is_about(revision, file))
            };
            // A move is listed once, at its new place.
            let departures: BTreeSet<&Path> =
                recorded.recorded_files.iter().filter_map(|step| step.moved_from.as_deref()).collect();
            let is_listed = |step: &&RecordedFile| {
                !departures.contains(&*step.path)
                    && (is_asked_for(&step.path) || step.moved_from.as_deref().is_some_and(is_asked_for))
            };
            let by_path: BTreeMap<&Path, &RecordedFile> =
                recorded.recorded_files.iter().map(|step| (&*step.path, step)).collect();
            let files = recorded.recorded_files.iter().filter(is_listed).map(|step| {
                // A copy names its original too, but that has no step.
                let departure = step.moved_from.as_deref().and_then(|from| by_path.get(from).copied());
                self.row(scope, step, departure, &mut differ)
            });
            changes.push(ChangeRow {
                id: usize::try_from(id).unwrap_or_default(),
                time: PublicText::from_outside(recorded.time),
                local_time: PublicText::from_outside(
                    recorded.time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M"),
                ),
                by: PublicText::from_outside(&recorded.author),
                undone: recorded.state == ChangeState::Undone,
                files: files.collect::<Result<_>>()?,
            });
        }
        let off =
            || (!history_of(scope).is_on()).then(|| "history is off here, so nothing new is kept".into());
        Ok(Listing {
            version: 1,
            changes,
            older: ids.len().saturating_sub(skip.saturating_add(self.limit)),
            warning: history.take_warning().or_else(off),
        })
    }

    /// `departure` is the step at the old place of a file that was moved.
    fn row(
        &self,
        scope: &Scope,
        step: &RecordedFile,
        departure: Option<&RecordedFile>,
        differ: &mut VersionDiffer,
    ) -> Result<FileRow> {
        let origin = departure.unwrap_or(step);
        let [old, new] =
            [&origin.old, &step.new].map(|it| it.as_ref().map_or("", |it: &Version| it.text.as_str()));
        let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(old, new);
        let changed = || diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
        let action = match (departure, &step.old, &step.new) {
            (Some(_), ..) => "moved",
            (_, None, _) => "created",
            (_, _, None) => "deleted",
            _ => "edited",
        };
        Ok(FileRow {
            path: masked_name(scope, &step.path),
            action,
            moved_from: departure.map(|step| masked_name(scope, &step.path)),
            added: changed().map(|op| op.new_range().len()).sum(),
            removed: changed().map(|op| op.old_range().len()).sum(),
            diff: self.with_diffs.then(|| differ.diff(&step.path, old, new)).transpose()?,
        })
    }
}

impl Listing {
    /// Returns one line for each change, for an editor's message.
    pub fn summary(&self) -> PublicText {
        let lines = self.changes.iter().flat_map(|change| {
            let line = |it: &FileRow| {
                public!(
                    "{}: {}, {} by {} (+{} -{})",
                    change.id,
                    change.local_time,
                    it.action,
                    change.by,
                    it.added,
                    it.removed
                )
            };
            change.files.iter().map(line)
        });
        if self.changes.is_empty() { "No change is recorded.".into() } else { PublicText::join(lines, "\n") }
    }
}

/// Returns the path and the title of the note that `name` means, and `count` of its changes after the first `skip`.
pub fn of_note(
    scope: &Scope,
    name: &str,
    skip: usize,
    count: usize,
) -> Result<(PublicText, PublicText, Listing)> {
    let (tree, id) = crate::ops::lookup::named_note(scope, name)?;
    let note = tree.note(id);
    let request = ListChanges { path: Some(note.path.clone()), with_diffs: true, limit: count };
    Ok((scope.name(&note.path), note.card.title.clone(), request.list_after(skip, scope)?))
}
