//! Follows a note through its moves: those that memls made, and those that only its text gives away.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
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

/// Returns the moves, newest first.
pub(super) fn moves(store: &Connection) -> Result<Vec<Move>> {
    let mut query = store.prepare(
        "SELECT change, moved_from, path,
            NOT EXISTS (SELECT 1 FROM steps own WHERE own.change = steps.change AND own.path = steps.moved_from)
        FROM steps WHERE moved_from IS NOT NULL",
    )?;
    let rows = query.query_map([], |row| {
        Ok(Move { change: row.get(0)?, from: row.get(1)?, to: row.get(2)?, is_copy: row.get(3)? })
    })?;
    let mut moves = rows.collect::<rusqlite::Result<Vec<_>>>()?;
    moves.extend(moves_by_others(store, &moves)?);
    moves.sort_by_key(|it| Reverse(it.change));
    Ok(moves)
}

/// A file that is deleted as another appears with its text has been moved by some other program. The two are paired
/// here, as SQLite would compare every step of a change with every other.
fn moves_by_others(store: &Connection, recorded: &[Move]) -> Result<Vec<Move>> {
    let steps = |query: &str| -> Result<Vec<(i64, i64, String)>> {
        Ok(store.prepare(query)?.query_map([], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?)
    };
    let departures: BTreeSet<(i64, &str)> = recorded.iter().map(|it| (it.change, it.from.as_str())).collect();
    let mut deleted: BTreeMap<(i64, i64), Vec<String>> = BTreeMap::new();
    let deletions = format!(
        "SELECT change, old, path FROM steps JOIN texts ON id = old WHERE new IS NULL AND {HAS_WORDS}"
    );
    for (change, text, path) in steps(&format!("{deletions} ORDER BY path DESC"))? {
        if !departures.contains(&(change, path.as_str())) {
            deleted.entry((change, text)).or_default().push(path);
        }
    }
    // Files with the same text are paired in the order of their paths.
    let created =
        steps("SELECT change, new, path FROM steps WHERE old IS NULL AND new NOT NULL ORDER BY path")?;
    let paired = created.into_iter().filter_map(|(change, text, to)| {
        Some(Move { change, from: deleted.get_mut(&(change, text))?.pop()?, to, is_copy: false })
    });
    Ok(paired.collect())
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
