//! Decides which changes `undo` may take back. A change that was made on another git branch is passed over, unless
//! `can_undo_here` accepts it.

use rusqlite::OptionalExtension;

use super::tables::query_ids;
use super::{ChangeState, History, RecordedChange, RecordedFile, Result};
use crate::vcs;

/// One of memls's changes that has not been undone.
struct StandingChange {
    id: i64,
    /// The branch that it was made on, unless that is the one checked out.
    other_branch: Option<String>,
}

impl History {
    /// Returns the name of the branch that is checked out, as it is stored: without any secret in it.
    pub(super) fn current_branch(&self) -> Option<String> {
        Some(self.settings.scanner.redact(&vcs::current_branch(&self.layout.disk, &self.top)?))
    }

    /// Returns the ids of memls's changes in this project and on this branch that are not undone, newest first.
    pub fn undoable_ids(&mut self) -> Result<Vec<i64>> {
        let mut ids = Vec::new();
        for StandingChange { id, other_branch } in self.standing_changes()? {
            if other_branch.is_none()
                || self.recorded_change(id)?.is_some_and(|change| self.can_undo_here(&change))
            {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    /// Returns the ids of memls's changes in this project that `undo` has tried or could try, on any branch, the
    /// newest first.
    pub fn own_change_ids(&mut self) -> Result<Vec<i64>> {
        let query = "SELECT id FROM changes WHERE project = ? AND state IN ('begun', 'done', 'undone', 'irreversible') ORDER BY id DESC";
        let project = self.project.clone();
        self.read(|store| query_ids(store, query, [&project]))
    }

    /// Returns the state of the change with this id. `None` if it has been erased.
    pub fn state_of(&mut self, id: i64) -> Result<Option<ChangeState>> {
        self.read(|store| {
            let state = store
                .query_row("SELECT state FROM changes WHERE id = ?", [id], |row| row.get::<_, String>(0));
            Ok(state.optional()?.map(|name| ChangeState::from_name(&name)))
        })
    }

    /// Returns the branch of the newest change that `undo` is not offered here.
    pub fn other_branch_with_changes(&mut self) -> Result<Option<String>> {
        let offered = self.undoable_ids()?;
        Ok(self
            .standing_changes()?
            .into_iter()
            .find(|change| !offered.contains(&change.id))
            .and_then(|change| change.other_branch))
    }

    /// Returns this project's changes that are not undone, newest first.
    fn standing_changes(&mut self) -> Result<Vec<StandingChange>> {
        // A change that is only `begun` was cut off halfway, and can be undone too. `nullif` gives NULL for a change
        // that was made on the current branch, `?2`.
        let query = "SELECT id, nullif(branch, ?2) FROM changes
            WHERE project = ?1 AND state IN ('begun', 'done') ORDER BY id DESC";
        let project = self.project.clone();
        let branch = self.current_branch();
        self.read(|store| {
            let mut query = store.prepare(query)?;
            let rows = query.query_map((&project, &branch), |row| {
                Ok(StandingChange { id: row.get(0)?, other_branch: row.get(1)? })
            })?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        })
    }

    /// Whether a change that was made on another branch can be undone on this one. It can if git tracks none of its
    /// files, or if those that git tracks are here as the change left them, as after `git switch -c` or a merge.
    fn can_undo_here(&self, change: &RecordedChange) -> bool {
        let disk = &self.layout.disk;
        let is_tracked = |recorded_file: &&RecordedFile| {
            vcs::checkout_of(disk, &recorded_file.path) == Some(&self.top)
                && !self.layout.git_ignores(&recorded_file.path)
        };
        // `new` is the version that the change left at the path, or `None` if it left no file. `copy_of` is set if the
        // change copied a binary file there. Its bytes are not stored, so it is enough that the file exists.
        let is_as_left = |recorded_file: &&RecordedFile| match (
            &recorded_file.new,
            disk.read_saved(&recorded_file.path),
        ) {
            (Some(new), Some(text)) => new.copy_of().is_some() || text.is_ok_and(|text| new.matches(&text)),
            (new, text) => new.is_none() && text.is_none(),
        };
        let tracked: Vec<&RecordedFile> = change.recorded_files.iter().filter(is_tracked).collect();
        // At least one tracked file must be one that the change left in place. A deleted file's absence proves nothing,
        // as this branch may never have had the file.
        tracked.is_empty()
            || (tracked.iter().any(|recorded_file| recorded_file.new.is_some())
                && tracked.iter().all(is_as_left))
    }
}
