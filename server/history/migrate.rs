//! Brings a store up to the present format. A new store counts as version 0, and takes every migration.

use std::path::Path;

use rusqlite::Connection;

use super::{Result, keys, projects};
use crate::disk::Disk;
use crate::secrets::Scanner;

pub const FORMAT_VERSION: i64 = 2;

/// The first schema. `tables.rs` says what each table holds, and `docs/history.md` what each column does.
const VERSION_1: &str = "
    CREATE TABLE texts (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, size INTEGER NOT NULL, body TEXT NOT NULL);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, time INTEGER NOT NULL, author TEXT NOT NULL,
        state TEXT NOT NULL, days INTEGER NOT NULL, folders TEXT NOT NULL);
    CREATE TABLE steps (
        change INTEGER NOT NULL, path TEXT NOT NULL, moved_from TEXT,
        old INTEGER, old_facts TEXT, new INTEGER, new_facts TEXT, PRIMARY KEY (change, path)) WITHOUT ROWID;
    CREATE INDEX steps_by_path ON steps (path, change);
    CREATE TABLE seen (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, text INTEGER NOT NULL, facts TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE watched (
        project TEXT NOT NULL, given TEXT NOT NULL, path TEXT NOT NULL, is_folder INTEGER NOT NULL,
        PRIMARY KEY (path, project, given, is_folder)) WITHOUT ROWID;";

/// Adds the git branch of a change, and what is needed to recognise a project after its folder is renamed.
const VERSION_2: &str = "
    ALTER TABLE changes ADD COLUMN branch TEXT;
    CREATE TABLE projects (path TEXT PRIMARY KEY, identity TEXT, repository TEXT) WITHOUT ROWID;
    CREATE TABLE former_paths (project TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (project, path)) WITHOUT ROWID;";

/// Runs the migrations after `version`. The caller holds a transaction, so a killed process leaves the store as it
/// was.
pub fn from_version(store: &Connection, version: i64) -> Result<()> {
    if version < 1 {
        store.execute_batch(VERSION_1)?;
    }
    if version < 2 {
        store.execute_batch(VERSION_2)?;
        // Fills the new `projects` table from the projects that the old tables name.
        for project in query_strings(store, "SELECT project FROM changes UNION SELECT project FROM watched")?
        {
            let top = Path::new(&project);
            projects::register(store, &project, top, projects::repository_key(&Disk::default(), top))?;
        }
        mask_stored_paths(store)?;
    }
    Ok(store.pragma_update(None, "user_version", FORMAT_VERSION)?)
}

/// Masks the secrets in the stored paths, which version 1 did not do. The column `watched.given` holds a path too: the
/// watched path as it was given to memls.
fn mask_stored_paths(store: &Connection) -> Result<()> {
    let query = "SELECT path FROM steps UNION SELECT path FROM seen UNION SELECT path FROM watched
        UNION SELECT given FROM watched UNION SELECT path FROM projects ORDER BY 1 DESC";
    // Renaming a folder also renames the paths inside it. Descending order puts those paths before their folder, so
    // each path is renamed while it is still spelt as the query found it.
    for path in query_strings(store, query)? {
        let masked = keys::masked(Path::new(&path), &Scanner::default());
        if masked != Path::new(&path) {
            projects::rename(store, &path, &masked.to_string_lossy())?;
        }
    }
    Ok(())
}

/// Runs a query that selects one column of text.
fn query_strings(store: &Connection, query: &str) -> Result<Vec<String>> {
    Ok(store.prepare(query)?.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}
