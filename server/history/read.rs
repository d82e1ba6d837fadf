//! Reads changes and versions back.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Params, params};

use super::files::{file_key, folder_key, range_under};
use super::names::USED;
use super::{History, Result, State, Version};

/// One recorded change.
#[derive(Debug)]
pub struct Entry {
    pub id: i64,
    pub time: Timestamp,
    pub author: String,
    pub state: State,
    /// The folders that were made for it.
    pub new_folders: Vec<PathBuf>,
    pub steps: Vec<Step>,
}

/// What a change did to one path. A move is two steps: one path loses its file, and another gains it.
#[derive(Clone, Debug)]
pub struct Step {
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

    /// Returns every text that is kept of the files at or under `path`.
    pub fn texts_under(&mut self, path: &Path) -> Result<Vec<(PathBuf, String)>> {
        let query = format!(
            "WITH {USED}
            SELECT path, body FROM used JOIN texts ON id = text WHERE {AT_OR_UNDER}"
        );
        self.read(|store| {
            let mut query = store.prepare(&query)?;
            let rows =
                query.query_map(bounds(path), |row| Ok((row.get::<_, String>(0)?.into(), row.get(1)?)))?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        })
    }

    /// Returns every text in the store that has the word, in any letter case.
    pub fn texts_with(&mut self, word: &str) -> Result<Vec<String>> {
        self.read(|store| {
            let mut query = store.prepare("SELECT body FROM texts WHERE body LIKE '%' || ? || '%'")?;
            Ok(query.query_map([word], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
        })
    }

    /// Returns the ids of the changes at or under `path`, or with none of this project's, newest first.
    pub fn ids(&mut self, path: Option<&Path>) -> Result<Vec<i64>> {
        let project = self.project.clone();
        self.read(|store| match path {
            Some(path) => ids(
                store,
                &format!("SELECT DISTINCT change FROM steps WHERE {AT_OR_UNDER} ORDER BY 1 DESC"),
                bounds(path),
            ),
            None => ids(store, "SELECT id FROM changes WHERE project = ? ORDER BY id DESC", [&project]),
        })
    }

    /// Returns the ids of memls's changes in this project that are not undone, newest first.
    pub fn undoable_ids(&mut self) -> Result<Vec<i64>> {
        let query =
            "SELECT id FROM changes WHERE project = ? AND state IN ('begun', 'done') ORDER BY id DESC";
        let project = self.project.clone();
        self.read(|store| ids(store, query, [&project]))
    }

    pub fn entry(&mut self, id: i64) -> Result<Option<Entry>> {
        self.read(|store| {
            let query = "SELECT time, author, state, folders FROM changes WHERE id = ?";
            let row = store.query_row(query, [id], |row| <(i64, String, String, String)>::try_from(row));
            let Some((time, author, state, folders)) = row.optional()? else { return Ok(None) };
            Ok(Some(Entry {
                id,
                time: Timestamp::from_second(time).unwrap_or_default(),
                author,
                state: State::ALL.into_iter().find(|it| it.name() == state).unwrap_or(State::Seen),
                new_folders: serde_json::from_str(&folders)?,
                steps: steps_of(store, id)?,
            }))
        })
    }

    /// Returns each file at or under `path` as it was last seen.
    pub fn last_seen_under(&mut self, path: &Path) -> Result<Vec<(PathBuf, Version)>> {
        self.read(|store| {
            let mut query =
                store.prepare(&format!("SELECT path, text, facts FROM seen WHERE {AT_OR_UNDER}"))?;
            let (mut rows, mut found) = (query.query(bounds(path))?, Vec::new());
            while let Some(row) = rows.next()? {
                let path = PathBuf::from(row.get::<_, String>(0)?);
                found.extend(Version::load(store, row.get(1)?, row.get(2)?)?.map(|version| (path, version)));
            }
            Ok(found)
        })
    }
}

pub(super) fn ids(store: &Connection, query: &str, values: impl Params) -> Result<Vec<i64>> {
    Ok(store.prepare(query)?.query_map(values, |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}

fn steps_of(store: &Connection, id: i64) -> Result<Vec<Step>> {
    let mut query = store.prepare_cached(
        "SELECT path, moved_from, old, old_facts, new, new_facts FROM steps WHERE change = ? ORDER BY path",
    )?;
    let (mut rows, mut steps) = (query.query([id])?, Vec::new());
    while let Some(row) = rows.next()? {
        steps.push(Step {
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
