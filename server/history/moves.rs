//! Finds the moves in the store, so that a file's history can be followed across its names. memls records its own
//! moves. One by another program shows as a change in which a file is deleted and another appears with the same
//! text.
//!
//! A *key* is the path under which the store has a file. The table `steps` has a row for each file of each change,
//! with the ids of its `old` and `new` texts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rusqlite::Connection;

use super::tables::IS_NOT_BLANK;
use super::{History, Result};

/// A change in which a file went from one key to another.
pub(super) struct Move {
    pub change_id: i64,
    pub from: String,
    pub to: String,
    /// Whether the original stayed, as it does when `memls adopt` copies in another folder's memory.
    pub is_copy: bool,
}

impl History {
    /// Returns `paths` with every earlier and later name of their files.
    pub fn with_other_names(&mut self, paths: &BTreeSet<PathBuf>) -> Result<BTreeSet<PathBuf>> {
        let keys: BTreeSet<String> =
            paths.iter().map(|path| self.masked_key(path).to_string_lossy().into()).collect();
        let names = self.read(|store| with_other_names(store, keys.clone()))?;
        Ok(names.iter().map(|key| self.path_of_key(key.as_ref())).chain(paths.iter().cloned()).collect())
    }
}

/// Returns the moves, newest first.
pub(super) fn moves(store: &Connection) -> Result<Vec<Move>> {
    // It is a copy if the change has no row for the original, which therefore stayed as it was.
    let mut query = store.prepare(
        "SELECT change, moved_from, path,
            NOT EXISTS (SELECT 1 FROM steps own WHERE own.change = steps.change AND own.path = steps.moved_from)
        FROM steps WHERE moved_from IS NOT NULL",
    )?;
    let rows = query.query_map([], |row| {
        Ok(Move { change_id: row.get(0)?, from: row.get(1)?, to: row.get(2)?, is_copy: row.get(3)? })
    })?;
    let mut moves = rows.collect::<rusqlite::Result<Vec<_>>>()?;
    moves.extend(moves_by_others(store, &moves)?);
    moves.sort_by_key(|moved| Reverse(moved.change_id));
    Ok(moves)
}

/// Finds the moves that other programs made: in one change, a file is deleted and another appears with its text.
/// `recorded` holds memls's own moves, which are skipped. The files are paired in Rust, as an SQL join would compare
/// every step of a change with every other.
fn moves_by_others(store: &Connection, recorded: &[Move]) -> Result<Vec<Move>> {
    // Each row is a change's id, a text's id and a key.
    let rows_of = |query: &str| -> Result<Vec<(i64, i64, String)>> {
        Ok(store.prepare(query)?.query_map([], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?)
    };
    let moved_away: BTreeSet<(i64, &str)> =
        recorded.iter().map(|moved| (moved.change_id, moved.from.as_str())).collect();
    // The keys of the deleted files, by the ids of the change and of the text.
    let mut deleted: BTreeMap<(i64, i64), Vec<String>> = BTreeMap::new();
    // Blank files are left out. Otherwise, deleting one blank file and creating another would look like a move.
    let deletions = format!(
        "SELECT change, old, path FROM steps JOIN texts ON id = old WHERE new IS NULL AND {IS_NOT_BLANK}"
    );
    for (change_id, text_id, path) in rows_of(&format!("{deletions} ORDER BY path DESC"))? {
        if !moved_away.contains(&(change_id, path.as_str())) {
            deleted.entry((change_id, text_id)).or_default().push(path);
        }
    }
    // Files with the same text are paired in the order of their paths. The deleted ones were sorted backwards for
    // that, as `pop` takes the last.
    let created =
        rows_of("SELECT change, new, path FROM steps WHERE old IS NULL AND new NOT NULL ORDER BY path")?;
    let paired = created.into_iter().filter_map(|(change_id, text_id, to)| {
        Some(Move { change_id, from: deleted.get_mut(&(change_id, text_id))?.pop()?, to, is_copy: false })
    });
    Ok(paired.collect())
}

/// Returns the keys in `names`, with every key that their files had earlier or later.
pub(super) fn with_other_names(store: &Connection, mut names: BTreeSet<String>) -> Result<BTreeSet<String>> {
    let moves = moves(store)?;
    // A file may have moved many times, so this repeats until a pass adds no name.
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
