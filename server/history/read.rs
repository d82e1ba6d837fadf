//! Reads recorded changes and versions back, for `memls history`, `undo` and `restore`.
//!
//! A *key* is the path under which the store has a file. Any secret in a name is masked in the key, and
//! `path_of_key` finds the real name again. `possible_keys` also gives a path unmasked, as it may have been stored
//! before its secret's pattern was added to the settings. `tables.rs` describes the tables.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::OptionalExtension;

use super::files::{file_key, folder_key};
use super::tables::{
    AT_OR_UNDER, WITH_TEXTS_BY_PATH, at_or_under_params, keys_under, last_seen, query_ids, recorded_files_of,
};
use super::{ChangeState, History, RecordedChange, Result, Version};

/// How many texts are read in one transaction.
const TEXTS_PER_BATCH: usize = 200;

impl History {
    /// Returns a file's path as the history compares it: with the links in its folder's path resolved.
    pub fn stored_path(path: &Path) -> PathBuf {
        file_key(path).into()
    }

    /// Returns a folder's path as the history compares it: with links resolved.
    pub fn stored_folder(path: &Path) -> PathBuf {
        folder_key(path).into()
    }

    /// Calls `visit` with every text that is kept of the files at or under `path`.
    pub fn each_text_under(&mut self, path: &Path, mut visit: impl FnMut(PathBuf, &str)) -> Result<()> {
        // `WITH_TEXTS_BY_PATH` defines `used`, which pairs each path with the ids of its texts.
        let query =
            format!("{WITH_TEXTS_BY_PATH} SELECT path, text FROM used WHERE text NOT NULL AND {AT_OR_UNDER}");
        for key in self.possible_keys(path) {
            let texts: Vec<(String, i64)> = self.read(|store| {
                let mut query = store.prepare(&query)?;
                Ok(query
                    .query_map(at_or_under_params(&key), |row| row.try_into())?
                    .collect::<rusqlite::Result<_>>()?)
            })?;
            // The texts are read in small batches, so that the store is not locked while `visit` works.
            for batch in texts.chunks(TEXTS_PER_BATCH) {
                let bodies: Vec<Option<String>> = self.read(|store| {
                    let mut query = store.prepare_cached("SELECT body FROM texts WHERE id = ?")?;
                    let body = |(_, id): &(String, i64)| query.query_row([id], |row| row.get(0)).optional();
                    Ok(batch.iter().map(body).collect::<rusqlite::Result<_>>()?)
                })?;
                for ((key, _), body) in batch.iter().zip(bodies) {
                    visit(self.path_of_key(key.as_ref()), &body.unwrap_or_default());
                }
            }
        }
        Ok(())
    }

    /// Returns the ids of the changes at or under `path`, newest first. With no `path`, it returns the changes of this
    /// project, and of the git worktrees of its repository that have since been deleted.
    pub fn change_ids(&mut self, path: Option<&Path>) -> Result<Vec<i64>> {
        let mut found = Vec::new();
        if let Some(path) = path {
            // A row of `steps` is what one change did to one file.
            let query = format!("SELECT change FROM steps WHERE {AT_OR_UNDER}");
            for key in self.possible_keys(path) {
                found.extend(self.read(|store| query_ids(store, &query, at_or_under_params(&key)))?);
            }
        } else {
            let query = "SELECT id FROM changes WHERE project = ?";
            for project in self.removed_worktrees()?.into_iter().chain([self.project.clone().into()]) {
                found.extend(self.read(|store| query_ids(store, query, [project.to_string_lossy()]))?);
            }
        }
        found.sort_by(|one, other| other.cmp(one));
        found.dedup();
        Ok(found)
    }

    /// Returns the change with this id. `None` if it has been erased.
    pub fn recorded_change(&mut self, id: i64) -> Result<Option<RecordedChange>> {
        Ok(self.change_with_masked_paths(id)?.map(|change| change.renamed(&|key| self.path_of_key(key))))
    }

    /// Returns a change with its paths as they are stored, so with any secret in a name still masked.
    pub(super) fn change_with_masked_paths(&mut self, id: i64) -> Result<Option<RecordedChange>> {
        self.read(|store| {
            let query = "SELECT time, author, state, folders FROM changes WHERE id = ?";
            let row = store.query_row(query, [id], |row| <(i64, String, String, String)>::try_from(row));
            let Some((time, author, state, folders)) = row.optional()? else { return Ok(None) };
            Ok(Some(RecordedChange {
                id,
                time: Timestamp::from_second(time).unwrap_or_default(),
                author,
                state: ChangeState::from_name(&state),
                new_folders: serde_json::from_str(&folders)?,
                recorded_files: recorded_files_of(store, id)?,
            }))
        })
    }

    /// Returns each file at or under `path` as it was last seen.
    pub fn last_seen_under(&mut self, path: &Path) -> Result<Vec<(PathBuf, Version)>> {
        let mut found = Vec::new();
        let file = Self::stored_path(path);
        // `possible_keys` gives the masked key, under which new versions are stored, and then the unmasked key. The
        // order is reversed here, so that the newer versions come last in the result.
        for asked_key in self.possible_keys(path).into_iter().rev() {
            for key in self.read(|store| keys_under(store, &asked_key))? {
                // The file that was asked for has its real name already. Only those below a folder need unmasking.
                let path =
                    if asked_key == Path::new(&key) { file.clone() } else { self.path_of_key(key.as_ref()) };
                found.extend(self.read(|store| last_seen(store, &key))?.map(|version| (path, version)));
            }
        }
        Ok(found)
    }
}
