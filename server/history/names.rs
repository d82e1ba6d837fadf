//! Follows a note through its moves: those that memls made, and those that only its text gives away.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rusqlite::Connection;

use super::{History, Result};

/// Lists each path with each of its texts.
pub(super) const USED: &str = "used (path, text) AS (
    SELECT path, old FROM steps UNION SELECT path, new FROM steps UNION SELECT path, text FROM seen)";

/// Holds for a row of `texts` that is more than white space, which any two files may share.
pub(super) const HAS_WORDS: &str = "trim(body, char(9, 10, 13, 32)) != ''";

/// A change in which a file went from one key to another.
pub(super) struct Move {
    pub change: i64,
    pub from: String,
    pub to: String,
    /// Whether the original stayed, as it does for `adopt`.
    pub is_copy: bool,
}

impl History {
    /// Returns `paths` with every earlier and later name of their files.
    pub fn with_other_names(&mut self, paths: &BTreeSet<PathBuf>) -> Result<BTreeSet<PathBuf>> {
        let keys: BTreeSet<String> =
            paths.iter().map(|it| self.masked(it).to_string_lossy().into()).collect();
        let names = self.read(|store| with_other_names(store, keys.clone()))?;
        Ok(names.iter().map(|key| self.unmasked(key.as_ref())).chain(paths.iter().cloned()).collect())
    }
}

/// Returns the moves, newest first. A file that is deleted as another appears with its text has been moved by some
/// other program.
pub(super) fn moves(store: &Connection) -> Result<Vec<Move>> {
    let query = format!(
        "SELECT change, moved_from, path,
            NOT EXISTS (SELECT 1 FROM steps own WHERE own.change = steps.change AND own.path = steps.moved_from)
            FROM steps WHERE moved_from IS NOT NULL
        UNION SELECT gone.change, gone.path, made.path, FALSE FROM steps gone
            JOIN steps made ON made.change = gone.change AND made.new = gone.old JOIN texts ON id = gone.old
            WHERE gone.new IS NULL AND made.old IS NULL AND {HAS_WORDS}
            AND NOT EXISTS (SELECT 1 FROM steps own WHERE own.change = gone.change AND own.moved_from = gone.path)
        ORDER BY 1 DESC"
    );
    let mut query = store.prepare(&query)?;
    let rows = query.query_map([], |row| {
        Ok(Move { change: row.get(0)?, from: row.get(1)?, to: row.get(2)?, is_copy: row.get(3)? })
    })?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

/// Adds every earlier and later name of the files.
pub(super) fn with_other_names(store: &Connection, mut names: BTreeSet<String>) -> Result<BTreeSet<String>> {
    let moves = moves(store)?;
    loop {
        let count = names.len();
        for Move { from, to, .. } in &moves {
            if names.contains(from) != names.contains(to) {
                names.extend([from.clone(), to.clone()]);
            }
        }
        if names.len() == count {
            return Ok(names);
        }
    }
}

/// Returns the folders and files at or under which a project's memory lies.
pub(super) fn places_of(store: &Connection, project: &str) -> Result<BTreeSet<PathBuf>> {
    let query = "SELECT path FROM watched WHERE project = ?1 UNION SELECT ?1
        UNION SELECT path FROM steps JOIN changes ON id = change WHERE project = ?1";
    Ok(super::projects::paths(store, query, project)?.into_iter().collect())
}

/// Returns the ids of all the texts that are kept under these names, but for blank ones.
pub(super) fn texts_of(store: &Connection, names: &BTreeSet<String>) -> Result<BTreeSet<i64>> {
    let query = format!(
        "SELECT id FROM texts WHERE id IN (SELECT old FROM steps WHERE path = ?1
            UNION SELECT new FROM steps WHERE path = ?1 UNION SELECT text FROM seen WHERE path = ?1) AND {HAS_WORDS}"
    );
    let mut texts = BTreeSet::new();
    for name in names {
        texts.extend(super::read::ids(store, &query, [name])?);
    }
    Ok(texts)
}
