//! Reads changes and versions back.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Params, params};

use super::files::{file_key, folder_key, range_under};
use super::names::USED;
use super::{ChangeState, History, Result, Version};

/// One recorded change.
#[derive(Debug)]
pub struct RecordedChange {
    pub id: i64,
    pub time: Timestamp,
    pub author: String,
    pub state: ChangeState,
    /// The folders that were made for it.
    pub new_folders: Vec<PathBuf>,
    pub steps: Vec<RecordedFile>,
}

impl RecordedChange {
    pub(super) fn renamed(self, rename: &dyn Fn(&Path) -> PathBuf) -> Self {
        let new_folders = self.new_folders.iter().map(|folder| rename(folder)).collect();
        Self { new_folders, steps: self.steps.into_iter().map(|step| step.renamed(rename)).collect(), ..self }
    }
}

/// What a change did to one path. A move is two steps: one path loses its file, and another gains it.
#[derive(Clone, Debug)]
pub struct RecordedFile {
    pub path: PathBuf,
    pub moved_from: Option<PathBuf>,
    pub old: Option<Version>,
    pub new: Option<Version>,
}

/// Picks the rows at or under a path, given the three values of `bounds`.
pub(super) const AT_OR_UNDER: &str = "(path = ?1 OR path BETWEEN ?2 AND ?3)";

pub(super) fn bounds(path: &Path) -> [String; 3] {
    let (start, end) = range_under(&folder_key(path));
    [file_key(path), start, end]
}

impl History {
    /// Returns the name that the store has for a file.
    pub fn stored_path(path: &Path) -> PathBuf {
        file_key(path).into()
    }

    /// Returns the name that the store has for a folder.
    pub fn stored_folder(path: &Path) -> PathBuf {
        folder_key(path).into()
    }

    /// Calls `visit` with every text that is kept of the files at or under `path`.
    pub fn each_text_under(&mut self, path: &Path, mut visit: impl FnMut(PathBuf, &str)) -> Result<()> {
        let query = format!("WITH {USED} SELECT path, text FROM used WHERE text NOT NULL AND {AT_OR_UNDER}");
        for key in self.keys_of(path) {
            let texts: Vec<(String, i64)> = self.read(|store| {
                let mut query = store.prepare(&query)?;
                Ok(query.query_map(bounds(&key), |row| row.try_into())?.collect::<rusqlite::Result<_>>()?)
            })?;
            // Few are read at a time, so that the store is not locked while `visit` works.
            for batch in texts.chunks(200) {
                let bodies: Vec<Option<String>> = self.read(|store| {
                    let mut query = store.prepare_cached("SELECT body FROM texts WHERE id = ?")?;
                    let body = |(_, id): &(String, i64)| query.query_row([id], |row| row.get(0)).optional();
                    Ok(batch.iter().map(body).collect::<rusqlite::Result<_>>()?)
                })?;
                for ((key, _), body) in batch.iter().zip(bodies) {
                    visit(self.unmasked(key.as_ref()), &body.unwrap_or_default());
                }
            }
        }
        Ok(())
    }

    /// Returns the ids of the changes at or under `path`, newest first. With none, it returns those of this project
    /// and its removed worktrees.
    pub fn change_ids(&mut self, path: Option<&Path>) -> Result<Vec<i64>> {
        let mut found = Vec::new();
        if let Some(path) = path {
            let query = format!("SELECT change FROM steps WHERE {AT_OR_UNDER}");
            for key in self.keys_of(path) {
                found.extend(self.read(|store| ids(store, &query, bounds(&key)))?);
            }
        } else {
            let query = "SELECT id FROM changes WHERE project = ?";
            for project in self.removed_worktrees()?.into_iter().chain([self.project.clone().into()]) {
                found.extend(self.read(|store| ids(store, query, [project.to_string_lossy()]))?);
            }
        }
        found.sort_by(|one, other| other.cmp(one));
        found.dedup();
        Ok(found)
    }

    pub fn change(&mut self, id: i64) -> Result<Option<RecordedChange>> {
        Ok(self.stored_change(id)?.map(|entry| entry.renamed(&|key| self.unmasked(key))))
    }

    /// Returns a change with its paths as keys.
    pub(super) fn stored_change(&mut self, id: i64) -> Result<Option<RecordedChange>> {
        self.read(|store| {
            let query = "SELECT time, author, state, folders FROM changes WHERE id = ?";
            let row = store.query_row(query, [id], |row| <(i64, String, String, String)>::try_from(row));
            let Some((time, author, state, folders)) = row.optional()? else { return Ok(None) };
            Ok(Some(RecordedChange {
                id,
                time: Timestamp::from_second(time).unwrap_or_default(),
                author,
                state: ChangeState::ALL
                    .into_iter()
                    .find(|it| it.name() == state)
                    .unwrap_or(ChangeState::Seen),
                new_folders: serde_json::from_str(&folders)?,
                steps: steps_of(store, id)?,
            }))
        })
    }

    /// Returns each file at or under `path` as it was last seen.
    pub fn last_seen_under(&mut self, path: &Path) -> Result<Vec<(PathBuf, Version)>> {
        let mut found = Vec::new();
        let file = Self::stored_path(path);
        for place in self.keys_of(path).into_iter().rev() {
            for key in self.read(|store| keys_under(store, &place))? {
                let path = if place == Path::new(&key) { file.clone() } else { self.unmasked(key.as_ref()) };
                found.extend(self.read(|store| last_seen(store, &key))?.map(|version| (path, version)));
            }
        }
        Ok(found)
    }
}

/// Returns the keys of the files at or under `place`.
pub(super) fn keys_under(store: &Connection, place: &Path) -> Result<Vec<String>> {
    let query =
        format!("SELECT path FROM steps WHERE {AT_OR_UNDER} UNION SELECT path FROM seen WHERE {AT_OR_UNDER}");
    Ok(store.prepare(&query)?.query_map(bounds(place), |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}

pub(super) fn ids(store: &Connection, query: &str, values: impl Params) -> Result<Vec<i64>> {
    Ok(store.prepare_cached(query)?.query_map(values, |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}

fn steps_of(store: &Connection, id: i64) -> Result<Vec<RecordedFile>> {
    let mut query = store.prepare_cached(
        "SELECT path, moved_from, old, old_facts, new, new_facts FROM steps WHERE change = ? ORDER BY path",
    )?;
    let (mut rows, mut steps) = (query.query([id])?, Vec::new());
    while let Some(row) = rows.next()? {
        steps.push(RecordedFile {
            path: row.get::<_, String>(0)?.into(),
            moved_from: row.get::<_, Option<String>>(1)?.map(PathBuf::from),
            old: Version::load(store, row.get(2)?, row.get(3)?)?,
            new: Version::load(store, row.get(4)?, row.get(5)?)?,
        });
    }
    Ok(steps)
}

pub(super) fn last_seen(store: &Connection, key: &str) -> Result<Option<Version>> {
    let mut query = store.prepare_cached("SELECT text, facts FROM seen WHERE path = ?")?;
    let (text, facts) =
        query.query_row(params![key], |row| Ok((row.get(0)?, row.get(1)?))).optional()?.unzip();
    Version::load(store, text, facts)
}
