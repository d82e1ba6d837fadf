//! `memls history --forget`: erases every version of a file, under each name that it has had, and the copies of its
//! texts that are stored for the project's other files.
//!
//! A *key* is the path under which the store has a file. `tables.rs` describes the tables.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};

use super::moves::with_other_names;
use super::tables::{
    AT_OR_UNDER, IS_NOT_BLANK, WITH_TEXTS_BY_PATH, at_or_under_params, bar_from_undo, drop_unused,
    keys_under, project_paths, query_ids, text_ids_of,
};
use super::{History, Result, Revision, files, store};

impl History {
    /// Erases all that is kept of the files at or under `path`, under their other names too. Returns how many
    /// files that was. It works even with history off.
    pub fn forget(&mut self, path: &Path) -> Result<usize> {
        let Some(folder) = self.folder().map(Path::to_owned) else { return Ok(0) };
        let project = self.project.clone();
        // `path` may be stored as it is, or with a secret in its name masked.
        let path_keys = self.possible_keys(path);
        let texts: Vec<String> = self.texts_on_disk(path).into_iter().map(|(_, text)| text).collect();
        // The revisions add the keys that the files had under earlier names, and in worktrees that have been removed.
        let revisions = self.revisions(path)?;
        let file_keys: BTreeSet<String> =
            revisions.iter().flat_map(Revision::keys).map(|key| key.to_string_lossy().into_owned()).collect();
        let mut count = 0;
        if store::exists(&folder) {
            count = self.write(|store| erase(store, &project, &path_keys, file_keys.clone(), &texts))?;
        }
        // Rebuilds the database file, in which SQLite may have left a copy of an erased row.
        self.vacuum()?;
        // A damaged store that was set aside may hold the texts too, and can only be removed whole.
        store::remove_damaged(&folder)?;
        Ok(count)
    }
}

/// Erases every version of the files to forget. These lie at or under `path_keys`, which may name a folder, or have a
/// key in `file_keys`. Any other file loses only the versions whose text a forgotten file has had, or which are among
/// `texts_on_disk`, the forgotten files' present texts. Returns how many files lost a version.
fn erase(
    store: &Connection,
    project: &str,
    path_keys: &[PathBuf],
    mut file_keys: BTreeSet<String>,
    texts_on_disk: &[String],
) -> Result<usize> {
    for key in path_keys {
        file_keys.extend(keys_under(store, key)?);
    }
    let mut texts = BTreeSet::new();
    for text in texts_on_disk {
        // A blank text is passed over, as it does not show that two files are copies.
        texts.extend(query_ids(
            store,
            &format!("SELECT id FROM texts WHERE body = ? AND {IS_NOT_BLANK}"),
            [text],
        )?);
    }
    // Each new name brings more texts, and each text may bring more names, so this goes on until none is new.
    let copies = loop {
        file_keys = with_other_names(store, file_keys)?;
        texts.extend(text_ids_of(store, &file_keys)?);
        let mut copies = files_with_texts(store, project, &texts)?;
        copies.retain(|(file_key, _)| !file_keys.contains(file_key));
        // A file that had the same text and is gone counts as an earlier name, so its other versions go too.
        let count = file_keys.len();
        file_keys.extend(
            copies
                .iter()
                .map(|(file_key, _)| file_key.clone())
                .filter(|file_key| files::is_gone(Path::new(file_key))),
        );
        if file_keys.len() == count {
            break copies;
        }
    };
    // The other files lose only the matching versions. `steps` has a row for each file of each change, with the ids of
    // its `old` and `new` texts. A change that has lost a row can no longer be undone.
    for (file_key, text) in &copies {
        let recorded_files = "FROM steps WHERE path = ?1 AND ?2 IN (old, new)";
        for id in query_ids(store, &format!("SELECT change {recorded_files}"), params![file_key, text])? {
            bar_from_undo(store, id)?;
        }
        store.execute(&format!("DELETE {recorded_files}"), params![file_key, text])?;
        // `seen` has the text that each file had when it was last looked at.
        store.execute("DELETE FROM seen WHERE path = ? AND text = ?", params![file_key, text])?;
    }
    // The forgotten files lose all their versions.
    for file_key in &file_keys {
        for id in query_ids(store, "SELECT change FROM steps WHERE path = ?", [file_key])? {
            bar_from_undo(store, id)?;
        }
        store.execute("DELETE FROM steps WHERE path = ?", [file_key])?;
        store.execute("DELETE FROM seen WHERE path = ?", [file_key])?;
        store.execute("UPDATE steps SET moved_from = NULL WHERE moved_from = ?", [file_key])?;
    }
    // `watched` lists the files and folders that the history has looked at for a project.
    for key in path_keys {
        store.execute(&format!("DELETE FROM watched WHERE {AT_OR_UNDER}"), at_or_under_params(key))?;
    }
    drop_unused(store)?;
    file_keys.extend(copies.into_iter().map(|(file_key, _)| file_key));
    Ok(file_keys.len())
}

/// Returns the key of each of the project's files that has had one of `texts`, with that text's id.
fn files_with_texts(store: &Connection, project: &str, texts: &BTreeSet<i64>) -> Result<Vec<(String, i64)>> {
    let memory_paths = project_paths(store, project)?;
    let mut query =
        store.prepare(&format!("{WITH_TEXTS_BY_PATH} SELECT path, text FROM used WHERE text NOT NULL"))?;
    let mut all: Vec<(String, i64)> =
        query.query_map([], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?;
    all.retain(|(file_key, text)| {
        texts.contains(text) && Path::new(file_key).ancestors().any(|folder| memory_paths.contains(folder))
    });
    Ok(all)
}
