//! The database file: how it is opened, who may read it, and what happens to a damaged one.
#![allow(
    clippy::disallowed_methods,
    reason = "the database and its marker files are memls's own, and are created, renamed and removed outside any `Change`"
)]

use std::fs;
use std::hash::BuildHasher;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::Result;
use super::files::set_mode;
use super::migrate::{self, FORMAT_VERSION};
use crate::change::Lock;

const FILE: &str = "history.db";
const DAMAGED_FILE: &str = "history.damaged.db";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("there is no state folder; set HOME or XDG_STATE_HOME")]
    NoFolder,
    /// The file or folder that could not be made, renamed or removed, and why.
    #[error("cannot use {0}: {1}")]
    Folder(PathBuf, io::Error),
    /// The version of the format that the store has.
    #[error("the history's format is version {0}, which needs a newer memls")]
    Newer(i64),
    #[error("the history cannot be used: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the history has a record that cannot be read: {0}")]
    Record(#[from] serde_json::Error),
}

impl StoreError {
    /// Whether the file itself is corrupt, as against locked or out of reach.
    pub(super) fn is_damage(&self) -> bool {
        let Self::Database(error) = self else { return false };
        matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }
}

pub fn exists(folder: &Path) -> bool {
    folder.join(FILE).exists()
}

/// Opens the store, creating or migrating it if need be. `timeout` is how long a query waits for another process's
/// lock.
pub fn connect(folder: &Path, timeout: Duration) -> Result<Connection> {
    let path = folder.join(FILE);
    if !path.exists() {
        // The folder is closed to others before anything is put in it.
        let made = fs::create_dir_all(folder).and_then(|()| set_mode(folder, 0o700));
        made.map_err(|error| StoreError::Folder(folder.to_owned(), error))?;
    }
    let mut connection = Connection::open(&path)?;
    connection.busy_timeout(timeout)?;
    // With the default rollback journal, and not a write-ahead log, no second file keeps erased text.
    connection.execute_batch("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")?;
    let version =
        |connection: &Connection| connection.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0));
    if version(&connection)? < FORMAT_VERSION {
        // A new store has version 0, so this is where it becomes readable only by its owner.
        set_mode(&path, 0o600).map_err(|error| StoreError::Folder(path.clone(), error))?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // The version is read again under the write lock, as another process may have migrated the store meanwhile.
        let found = version(&transaction)?;
        if found < FORMAT_VERSION {
            migrate::from_version(&transaction, found)?;
        }
        transaction.commit()?;
        if found == 1 {
            // Version 1 stored the secrets in file names. The migration has overwritten them, and this also
            // clears the stale copies that SQLite may leave when it splits a page.
            _ = connection.execute_batch("VACUUM");
        }
    }
    match version(&connection)? {
        FORMAT_VERSION => Ok(connection),
        other => Err(StoreError::Newer(other)),
    }
}

/// Renames a damaged store, and returns its new name. Returns `None` if another process has replaced it already.
pub fn set_aside(folder: &Path, timeout: Duration) -> Result<Option<PathBuf>> {
    let _lock = Lock::take(folder);
    let integrity = connect(folder, timeout)
        .and_then(|store| Ok(store.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0))?));
    match integrity {
        Ok(integrity) if integrity == "ok" => return Ok(None),
        Err(error) if !error.is_damage() => return Err(error),
        _ => {}
    }
    let aside = folder.join(DAMAGED_FILE);
    // The damaged store's rollback journal must not be played into the new store.
    _ = fs::remove_file(folder.join(format!("{FILE}-journal")));
    fs::rename(folder.join(FILE), &aside).map_err(|error| StoreError::Folder(folder.to_owned(), error))?;
    Ok(Some(aside))
}

/// Removes the damaged store that was set aside. To erase one file's history, the whole damaged store must go, as
/// single rows cannot be deleted from it.
pub fn remove_damaged(folder: &Path) -> Result<()> {
    let path = folder.join(DAMAGED_FILE);
    if path.exists() {
        fs::remove_file(&path).map_err(|error| StoreError::Folder(path, error))
    } else {
        Ok(())
    }
}

/// Returns the two places for an empty marker file, which shows that the user has been warned of a failing store.
/// The second is in the temporary folder, as the store's own folder may be what cannot be written.
fn markers(folder: Option<&Path>) -> impl Iterator<Item = PathBuf> {
    let fallback_name = format!("memls-{:x}.told", rustc_hash::FxBuildHasher.hash_one(folder));
    folder
        .map(|folder| folder.join("history.told"))
        .into_iter()
        .chain([std::env::temp_dir().join(fallback_name)])
}

/// Creates the marker. Returns false if it was there already, so that only one process gives the warning.
pub fn mark_as_warned(folder: Option<&Path>) -> bool {
    for marker in markers(folder) {
        match fs::File::create_new(marker) {
            Ok(_) => return true,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return false,
            Err(_) => {}
        }
    }
    // No marker can be made, so the warning is given each time.
    true
}

/// Removes the marker, so that the next failure is reported again.
pub fn unmark_as_warned(folder: Option<&Path>) {
    markers(folder).for_each(|marker| _ = fs::remove_file(marker));
}
