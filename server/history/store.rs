//! The database file: how it is opened, who may read it, and what happens to a damaged one.
#![allow(clippy::disallowed_methods, reason = "this module is one of the doors to the disk")]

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
    #[error("cannot use {0}: {1}")]
    Folder(PathBuf, io::Error),
    #[error("the history's format is version {0}, which needs a newer memls")]
    Newer(i64),
    #[error("the history cannot be used: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the history has a record that cannot be read: {0}")]
    Record(#[from] serde_json::Error),
}

impl StoreError {
    pub(super) fn is_damage(&self) -> bool {
        let Self::Database(error) = self else { return false };
        matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }
}

pub fn exists(folder: &Path) -> bool {
    folder.join(FILE).exists()
}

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
        set_mode(&path, 0o600).map_err(|error| StoreError::Folder(path.clone(), error))?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another process may have been first.
        let found = version(&transaction)?;
        if found < FORMAT_VERSION {
            migrate::from_version(&transaction, found)?;
        }
        transaction.commit()?;
        if found == 1 {
            // Its names may have held secrets. If this fails, only a page that was once split could keep a copy.
            _ = connection.execute_batch("VACUUM");
        }
    }
    match version(&connection)? {
        FORMAT_VERSION => Ok(connection),
        other => Err(StoreError::Newer(other)),
    }
}

/// Returns a value that stays with a folder when it is renamed, and that no other folder has. `None` if the folder
/// is gone, or its file system does not record when it was made.
pub fn folder_identity(folder: &Path) -> Option<String> {
    let metadata = fs::metadata(folder).ok()?;
    let made = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    // An inode's number alone would not do, as it is given to the next folder once this one is deleted.
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    (!made.is_zero()).then(|| format!("{inode} {}", made.as_nanos()))
}

/// Renames a damaged store, and returns its new name. Returns `None` if another process has replaced it already.
pub fn set_aside(folder: &Path, timeout: Duration) -> Result<Option<PathBuf>> {
    let _lock = Lock::take(folder);
    let verdict = connect(folder, timeout)
        .and_then(|it| Ok(it.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0))?));
    match verdict {
        Ok(verdict) if verdict == "ok" => return Ok(None),
        Err(error) if !error.is_damage() => return Err(error),
        _ => {}
    }
    let aside = folder.join(DAMAGED_FILE);
    _ = fs::remove_file(folder.join(format!("{FILE}-journal")));
    fs::rename(folder.join(FILE), &aside).map_err(|error| StoreError::Folder(folder.to_owned(), error))?;
    Ok(Some(aside))
}

/// Removes the store that was set aside, from which no single file can be erased.
pub fn remove_damaged(folder: &Path) -> Result<()> {
    let path = folder.join(DAMAGED_FILE);
    if path.exists() {
        fs::remove_file(&path).map_err(|error| StoreError::Folder(path, error))
    } else {
        Ok(())
    }
}

/// The places for the empty file which shows that the user was told. The store's own folder may be the trouble.
fn markers(folder: Option<&Path>) -> impl Iterator<Item = PathBuf> {
    let spare = format!("memls-{:x}.told", rustc_hash::FxBuildHasher.hash_one(folder));
    folder.map(|it| it.join("history.told")).into_iter().chain([std::env::temp_dir().join(spare)])
}

/// Returns whether the user has yet to be told of trouble with the store.
pub fn mark_as_told(folder: Option<&Path>) -> bool {
    for marker in markers(folder) {
        match fs::File::create_new(marker) {
            Ok(_) => return true,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return false,
            Err(_) => {}
        }
    }
    true
}

pub fn unmark_as_told(folder: Option<&Path>) {
    markers(folder).for_each(|marker| _ = fs::remove_file(marker));
}
