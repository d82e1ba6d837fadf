//! Cuts a secret out of versions that are already stored. A secret gets stored when memls does not recognise it at the
//! time, as when its pattern is added to the settings only later.

use std::collections::BTreeSet;

use rusqlite::{Connection, params};

use super::moves::with_other_names;
use super::tables::{drop_unused, text_ids_of};
use super::version::KnownSecret;
use super::{History, Result, Version};
use crate::secrets::Scanner;

/// Each place that holds a version: the table, the column for the text's id, and the column for its metadata.
/// `steps` has a file before and after each change, and `seen` has each file as it was last seen.
const VERSION_COLUMNS: [[&str; 3]; 3] =
    [["steps", "old", "old_facts"], ["steps", "new", "new_facts"], ["seen", "text", "facts"]];

impl History {
    /// Rebuilds the database file. SQLite overwrites erased rows, but may keep a stale copy in a page that it once
    /// split. It does nothing if the store has not been opened.
    pub(super) fn vacuum(&self) -> Result<()> {
        Ok(self.connection.as_ref().map_or(Ok(()), |store| store.execute_batch("VACUUM"))?)
    }
}

/// Cuts what `scanner` finds, and the values of `known_secrets`, out of each version of the file that is stored under
/// the path `key` or under another of its names. Returns whether anything was cut. `known_secrets` are matched by
/// value, so they are cut even where `scanner` would not recognise them.
pub(super) fn scrub(
    store: &Connection,
    key: &str,
    scanner: &Scanner,
    known_secrets: &[KnownSecret],
) -> Result<bool> {
    // A file's other names are the paths that it was moved from or to.
    let text_ids = text_ids_of(store, &with_other_names(store, BTreeSet::from([key.to_owned()]))?)?;
    let mut has_scrubbed = false;
    for [table, text_column, metadata_column] in VERSION_COLUMNS {
        let mut query = store.prepare(&format!(
            "SELECT DISTINCT {text_column}, {metadata_column} FROM {table} WHERE {text_column} NOT NULL"
        ))?;
        let rows = query
            .query_map([], |row| <(i64, String)>::try_from(row))?
            .collect::<rusqlite::Result<Vec<_>>>()?;
        for (id, old_metadata) in rows.into_iter().filter(|(id, _)| text_ids.contains(id)) {
            let version = Version::load(store, Some(id), Some(old_metadata.clone()))?;
            let Some(clean) = version.and_then(|version| version.scrubbed(scanner, known_secrets)) else {
                continue;
            };
            let (new_id, new_metadata) = clean.save(store)?;
            let update = format!(
                "UPDATE {table} SET {text_column} = ?, {metadata_column} = ? WHERE {text_column} = ? AND {metadata_column} = ?"
            );
            store.execute(&update, params![new_id, new_metadata, id, old_metadata])?;
            has_scrubbed = true;
        }
    }
    if has_scrubbed {
        // This erases the old texts, which still hold the secret.
        drop_unused(store)?;
    }
    Ok(has_scrubbed)
}
