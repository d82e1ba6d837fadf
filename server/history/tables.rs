//! The reads and writes of single tables that the other files of this folder share. `migrate.rs` has the schema.
//!
//! - `texts`: each distinct text once, with its secrets cut out.
//! - `changes`: one row for each `RecordedChange`.
//! - `steps`: one row for each `RecordedFile`, with the ids of its old and its new text.
//! - `seen`: each file as it was last seen, with its stamp.
//! - `watched`: the folders and files that have been checked for changes on behalf of a project.
//!
//! `projects` and `former_paths` belong to `projects.rs`. A *key* is the path under which a file is stored. The
//! columns `facts`, `old_facts` and `new_facts` hold a version's metadata as JSON.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, Params, params};

use super::files::{file_key, folder_key, key_range_under};
use super::{ChangeState, RecordedFile, Result, Version};
use crate::workspace::HistoryLimits;

/// Starts a query with the table `used`, which pairs each key with the id of each text that is stored for it.
pub(super) const WITH_TEXTS_BY_PATH: &str = "WITH used (path, text) AS (
    SELECT path, old FROM steps UNION SELECT path, new FROM steps UNION SELECT path, text FROM seen)";

/// An SQL condition for a row of `texts` that has more than tabs, line feeds, carriage returns and spaces. Queries that
/// take two files with equal text for a move or a copy need it, since unrelated files may both be blank.
pub(super) const IS_NOT_BLANK: &str = "trim(body, char(9, 10, 13, 32)) != ''";

/// An SQL condition for the rows at or under a path. Its three parameters come from `at_or_under_params`.
pub(super) const AT_OR_UNDER: &str = "(path = ?1 OR path BETWEEN ?2 AND ?3)";

/// Returns the parameters of `AT_OR_UNDER`: the key of `path` as a file, and the range of keys under it as a folder.
pub(super) fn at_or_under_params(path: &Path) -> [String; 3] {
    let (start, end) = key_range_under(&folder_key(path));
    [file_key(path), start, end]
}

/// Returns the keys of the files at or under `path`.
pub(super) fn keys_under(store: &Connection, path: &Path) -> Result<Vec<String>> {
    let query =
        format!("SELECT path FROM steps WHERE {AT_OR_UNDER} UNION SELECT path FROM seen WHERE {AT_OR_UNDER}");
    Ok(store
        .prepare(&query)?
        .query_map(at_or_under_params(path), |row| row.get(0))?
        .collect::<rusqlite::Result<_>>()?)
}

/// Runs a query that selects one column of ids.
pub(super) fn query_ids(store: &Connection, query: &str, values: impl Params) -> Result<Vec<i64>> {
    Ok(store.prepare_cached(query)?.query_map(values, |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}

/// Returns the files of the change `id`.
pub(super) fn recorded_files_of(store: &Connection, id: i64) -> Result<Vec<RecordedFile>> {
    let mut query = store.prepare_cached(
        "SELECT path, moved_from, old, old_facts, new, new_facts FROM steps WHERE change = ? ORDER BY path",
    )?;
    let mut rows = query.query([id])?;
    let mut recorded_files = Vec::new();
    while let Some(row) = rows.next()? {
        recorded_files.push(RecordedFile {
            path: row.get::<_, String>(0)?.into(),
            moved_from: row.get::<_, Option<String>>(1)?.map(PathBuf::from),
            old: Version::load(store, row.get(2)?, row.get(3)?)?,
            new: Version::load(store, row.get(4)?, row.get(5)?)?,
        });
    }
    Ok(recorded_files)
}

/// Returns a file as it was last seen. `None` if it was never seen, or was gone then.
pub(super) fn last_seen(store: &Connection, key: &str) -> Result<Option<Version>> {
    let mut query = store.prepare_cached("SELECT text, facts FROM seen WHERE path = ?")?;
    let (text, facts) =
        query.query_row(params![key], |row| Ok((row.get(0)?, row.get(1)?))).optional()?.unzip();
    Version::load(store, text, facts)
}

/// Where a change was made, and by what.
pub(super) struct Origin {
    /// The path of the project's folder, which is its name in the store.
    pub project: String,
    pub author: String,
    pub limits: HistoryLimits,
    /// What git had checked out. It is recorded only for memls's own changes, which `undo` takes back.
    pub branch: Option<String>,
}

/// Stores a change with its files and the folders that were made for it. Returns its id.
pub(super) fn add_change(
    store: &Connection,
    origin: &Origin,
    state: ChangeState,
    recorded_files: &[RecordedFile],
    folders: &[PathBuf],
) -> Result<i64> {
    let Origin { project, author, limits, branch } = origin;
    let now = jiff::Timestamp::now().as_second();
    let row =
        params![project, now, author, state.name(), limits.days, serde_json::to_string(folders)?, branch];
    store.execute(
        "INSERT INTO changes (project, time, author, state, days, folders, branch)
        VALUES (?, ?, ?, ?, ?, ?, ?)",
        row,
    )?;
    let id = store.last_insert_rowid();
    let mut insert = store.prepare_cached(
        "INSERT OR REPLACE INTO steps (change, path, moved_from, old, old_facts, new, new_facts)
        VALUES (?, ?, ?, ?, ?, ?, ?)",
    )?;
    for recorded_file in recorded_files {
        let (old, old_facts) =
            recorded_file.old.as_ref().map(|version| version.save(store)).transpose()?.unzip();
        let (new, new_facts) =
            recorded_file.new.as_ref().map(|version| version.save(store)).transpose()?.unzip();
        let moved_from = recorded_file.moved_from.as_deref().map(Path::to_string_lossy);
        insert.execute(params![
            id,
            recorded_file.path.to_string_lossy(),
            moved_from,
            old,
            old_facts,
            new,
            new_facts
        ])?;
    }
    Ok(id)
}

/// Stores a file's stamp and version as the last seen, or with `None` that it is gone.
pub(super) fn set_last_seen(store: &Connection, key: &str, on_disk: Option<(&str, &Version)>) -> Result<()> {
    match on_disk {
        Some((stamp, version)) => {
            let (text, facts) = version.save(store)?;
            store
                .prepare_cached("INSERT OR REPLACE INTO seen (path, stamp, text, facts) VALUES (?, ?, ?, ?)")?
                .execute(params![key, stamp, text, facts])?
        }
        None => store.execute("DELETE FROM seen WHERE path = ?", [key])?,
    };
    Ok(())
}

/// Erases the changes that have no file left, and the texts to which nothing refers.
pub(super) fn drop_unused(store: &Connection) -> Result<()> {
    Ok(store.execute_batch(
        "DELETE FROM changes WHERE id NOT IN (SELECT change FROM steps);
        DELETE FROM texts WHERE id NOT IN (
            SELECT text FROM seen UNION SELECT old FROM steps WHERE old IS NOT NULL
            UNION SELECT new FROM steps WHERE new IS NOT NULL)",
    )?)
}

/// Stops `undo` from taking back a change. This is needed once a file of the change is erased from the history, as the
/// change could then be taken back only in part. The state 'seen' is `ChangeState::Seen`, which `undo` passes over,
/// and has nothing to do with the table `seen`.
pub(super) fn bar_from_undo(store: &Connection, id: i64) -> Result<()> {
    store.execute("UPDATE changes SET state = 'seen' WHERE id = ? AND state IN ('begun', 'done')", [id])?;
    Ok(())
}

/// Returns the folders and files at or under which a project's memory lies: its watched paths, its own folder, and the
/// files of its changes. `project` is the path of that folder, so `SELECT ?1` adds the folder itself.
pub(super) fn project_paths(store: &Connection, project: &str) -> Result<BTreeSet<PathBuf>> {
    let query = "SELECT path FROM watched WHERE project = ?1 UNION SELECT ?1
        UNION SELECT path FROM steps JOIN changes ON id = change WHERE project = ?1";
    Ok(query_paths(store, query, project)?.into_iter().collect())
}

/// Returns the ids of all the texts that are kept under `keys`, except blank texts.
pub(super) fn text_ids_of(store: &Connection, keys: &BTreeSet<String>) -> Result<BTreeSet<i64>> {
    let query = format!(
        "SELECT id FROM texts WHERE id IN (SELECT old FROM steps WHERE path = ?1
            UNION SELECT new FROM steps WHERE path = ?1 UNION SELECT text FROM seen WHERE path = ?1) AND {IS_NOT_BLANK}"
    );
    let mut texts = BTreeSet::new();
    for key in keys {
        texts.extend(query_ids(store, &query, [key])?);
    }
    Ok(texts)
}

/// Runs a query that has one parameter, and selects one column of paths.
pub(super) fn query_paths(store: &Connection, query: &str, value: &str) -> Result<Vec<PathBuf>> {
    let mut query = store.prepare(query)?;
    let rows = query.query_map([value], |row| row.get::<_, String>(0).map(PathBuf::from))?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}
