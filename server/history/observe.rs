//! Records what other programs have written. The hook and the language server call `observe`, which lists the files,
//! reads those whose stamp is not the stored one, and stores the differences as one change.
//!
//! A *key* is the path under which the store has a file, with any secret in a name masked. The table `seen` has each
//! file as it was last seen, and `watched` has the folders and files that have been looked at.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;

use super::files::{self, file_key, folder_key, key_range_under};
use super::scrub::scrub;
use super::tables::{add_change, last_seen, query_ids, set_last_seen};
use super::{ChangeState, History, RecordedFile, Result, Version, prune};
use crate::disk::ReadError;
use crate::syntax::Slice;
use crate::syntax::paths::is_markdown;
use crate::workspace::Settings;

/// A file that is not as it was last seen. The store keeps no secrets, so they are redacted in `after` as well as in
/// `before`. Otherwise every secret would look like a difference.
#[derive(Clone, Debug, PartialEq)]
pub struct Observed {
    pub path: PathBuf,
    pub before: Option<String>,
    /// For a file that is no longer UTF-8, this is what can still be read of it.
    pub after: Option<String>,
    /// Whether the store had never looked at the file or its folder. The file is then new only to the store.
    pub is_first_sight: bool,
    /// The history's change that this difference was recorded in, for `restore --at`.
    pub change_id: Option<i64>,
}

/// The folders and the single files that the history has looked at for a project.
#[derive(Debug, Default, PartialEq)]
pub struct WatchedPaths {
    pub folders: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
}

/// A folder or a single file to look at.
struct WatchedPath<'a> {
    /// The path as the caller gave it, with no link resolved.
    given: &'a Path,
    /// `given` with any secret masked. It is stored in the column `watched.given`.
    stored_as_given: PathBuf,
    /// Unlike `stored_as_given`, this has the links in its folders resolved.
    key: String,
    is_folder: bool,
}

/// The files whose stamps are not the stored ones, by key.
type StaleFiles = BTreeMap<String, StaleFile>;

struct StaleFile {
    /// The path as the caller gave it.
    path: PathBuf,
    /// `None` if the file is gone.
    stamp: Option<String>,
}

/// A file whose stamp is not the stored one, as it has just been read. It has no stamp and no version if it is gone.
struct ReadFile {
    key: String,
    path: PathBuf,
    stamp: Option<String>,
    version: Option<Version>,
    /// Whether the file is valid UTF-8. If not, it is compared but usually not stored, as the scanner may miss its
    /// secrets.
    is_text: bool,
    settings: Arc<Settings>,
}

impl History {
    /// Records how the Markdown under `folders`, and the single `files`, differ from what was last seen, as one
    /// change made by `author`. Returns the differences. There are none if the history is off or has failed.
    pub fn observe(&mut self, folders: &[PathBuf], files: &[PathBuf], author: &str) -> Vec<Observed> {
        let folders = folders.iter().map(|given| self.watched_folder(given));
        let files = files.iter().map(|given| self.watched_file(given));
        let mut watched_paths: Vec<WatchedPath> = folders.chain(files).collect();
        // A path behind a symbolic link that is not trusted is left out.
        watched_paths.retain(|watched| self.layout.may_follow_links(watched.given));
        self.run_or_warn(|history| history.observe_paths(&watched_paths, author)).unwrap_or_default()
    }

    /// Returns the folders and the files that were observed before for this project.
    pub fn watched_paths(&mut self) -> WatchedPaths {
        let project = self.project.clone();
        let list = |store: &Connection, is_folder: bool| -> Result<Vec<PathBuf>> {
            let mut query = store.prepare(
                "SELECT DISTINCT given FROM watched WHERE project = ? AND is_folder = ? ORDER BY given",
            )?;
            let rows = query
                .query_map(params![project, is_folder], |row| row.get::<_, String>(0).map(PathBuf::from))?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        };
        let folders_and_files = |store: &Connection| {
            Ok((list(store, /* is_folder */ true)?, list(store, /* is_folder */ false)?))
        };
        let (folders, files) =
            self.run_or_warn(|history| history.read(folders_and_files)).unwrap_or_default();
        let unmasked = |keys: Vec<PathBuf>| keys.iter().map(|key| self.path_of_key(key)).collect();
        WatchedPaths { folders: unmasked(folders), files: unmasked(files) }
    }

    /// Returns the id of the newest change in the store, or 0. `None` if the history is off or has failed.
    pub fn newest_change_id(&mut self) -> Option<i64> {
        let query = "SELECT coalesce(max(id), 0) FROM changes";
        self.run_or_warn(|history| history.read(|store| Ok(store.query_row(query, [], |row| row.get(0))?)))
    }

    /// Returns each file of the changes that are newer than the change `id` and were made by one of `authors`, oldest
    /// first. The hook uses it to learn of writes that another session has already recorded.
    pub fn observed_after(&mut self, id: i64, authors: [&str; 3]) -> Vec<Observed> {
        let query = "SELECT id FROM changes WHERE id > ? AND author IN (?, ?, ?) ORDER BY id";
        let [first, second, third] = authors;
        let list = |history: &mut Self| {
            let mut observed = Vec::new();
            for id in history.read(|store| query_ids(store, query, (id, first, second, third)))? {
                for RecordedFile { path, old, new, .. } in
                    history.recorded_change(id)?.into_iter().flat_map(|change| change.recorded_files)
                {
                    let [before, after] = [&old, &new].map(text_of);
                    observed.push(Observed {
                        path,
                        before,
                        after,
                        is_first_sight: false,
                        change_id: Some(id),
                    });
                }
            }
            Ok(observed)
        };
        self.run_or_warn(list).unwrap_or_default()
    }

    fn watched_folder<'a>(&self, given: &'a Path) -> WatchedPath<'a> {
        let key = self.masked_key(folder_key(given).as_ref()).to_string_lossy().into_owned();
        WatchedPath { given, stored_as_given: self.masked_key(given), key, is_folder: true }
    }

    fn watched_file<'a>(&self, given: &'a Path) -> WatchedPath<'a> {
        let key = self.masked_key(file_key(given).as_ref()).to_string_lossy().into_owned();
        WatchedPath { given, stored_as_given: self.masked_key(given), key, is_folder: false }
    }

    /// Finds and reads the changed files first, and only then locks the store to record them. A file that is seen for
    /// the first time is stored as last seen, but is part of no change.
    fn observe_paths(&mut self, watched_paths: &[WatchedPath], author: &str) -> Result<Vec<Observed>> {
        let origin = self.origin(author);
        let project = &origin.project;
        let mut stale_files = StaleFiles::new();
        let mut are_all_watched = true;
        for watched in watched_paths {
            let (stamps, is_watched) =
                self.read(|store| Ok((watched.stamps(store)?, watched.is_watched_for(store, project)?)))?;
            watched.add_stale_files(self, stamps, &mut stale_files);
            are_all_watched &= is_watched;
        }
        let read_files: Vec<ReadFile> = stale_files
            .into_iter()
            .filter_map(|(key, StaleFile { path, stamp })| self.read_file(key, path, stamp))
            .collect();
        // With no file changed and no new path for `watched`, there is nothing to write.
        if read_files.is_empty() && are_all_watched {
            return Ok(Vec::new());
        }
        let is_scrubbed = std::cell::Cell::new(false);
        let observed = self.write(|store| {
            let mut observed = Vec::new();
            let mut recorded_files = Vec::new();
            // The indexes in `observed` of the files that go into the change.
            let mut indexes_in_change = Vec::new();
            // A file that was written again while this process waited for the lock is left for the next `observe`.
            for ReadFile { key, path, stamp, version, is_text, settings } in
                read_files.iter().filter(|file| files::stamp(&file.path) == file.stamp)
            {
                let mut old = last_seen(store, key)?;
                // If no earlier version is stored, what can be read of a file that is not UTF-8 is kept. UTF-16 is
                // not: the NUL in every other byte would hide its secrets from the scanner.
                let is_only_readable_copy =
                    old.is_none() && version.as_ref().is_some_and(|version| !version.text.contains('\0'));
                if !is_text && !is_only_readable_copy {
                    // The last text that could be read stays the last seen, for `restore` to bring back.
                    store.execute("UPDATE seen SET stamp = ? WHERE path = ?", params![stamp, key])?;
                    let [before, after] = [&old, version].map(text_of);
                    if before.is_some() {
                        let path = path.clone();
                        observed.push(Observed {
                            path,
                            before,
                            after,
                            is_first_sight: false,
                            change_id: None,
                        });
                    }
                    continue;
                }
                // To scrub is to cut secrets out of the versions that are already stored.
                if old.as_ref().is_some_and(|old| may_leave_a_secret(old, version.as_ref(), settings))
                    && scrub(store, key, &settings.scanner, /* known_secrets */ &[])?
                {
                    is_scrubbed.set(true);
                    old = last_seen(store, key)?;
                }
                set_last_seen(store, key, stamp.as_deref().zip(version.as_ref()))?;
                match (&old, version) {
                    (None, None) => continue,
                    (Some(old), Some(new)) if old.is_same_as(new) => continue,
                    _ => {}
                }
                let is_first_sight = old.is_none() && !was_looked_at(store, key)?;
                let [before, after] = [&old, version].map(text_of);
                observed.push(Observed {
                    path: path.clone(),
                    before,
                    after,
                    is_first_sight,
                    change_id: None,
                });
                if !is_first_sight {
                    indexes_in_change.push(observed.len() - 1);
                    recorded_files.push(RecordedFile {
                        path: key.into(),
                        moved_from: None,
                        old,
                        new: version.clone(),
                    });
                }
            }
            for WatchedPath { stored_as_given, key, is_folder, .. } in watched_paths {
                let row = params![project, stored_as_given.to_string_lossy(), key, is_folder];
                store.execute(
                    "INSERT OR IGNORE INTO watched (project, given, path, is_folder) VALUES (?, ?, ?, ?)",
                    row,
                )?;
            }
            if !recorded_files.is_empty() {
                // A `Seen` change is another program's, which `undo` passes over. `&[]` says that it made no folders.
                let id = add_change(store, &origin, ChangeState::Seen, &recorded_files, &[])?;
                for index in indexes_in_change {
                    if let Some(file) = observed.get_mut(index) {
                        file.change_id = Some(id);
                    }
                }
                prune::erase_beyond_limits(store, project, origin.limits)?;
            }
            Ok(observed)
        })?;
        if is_scrubbed.get() {
            // This rebuilds the database file, so that no stale page keeps the secret.
            _ = self.vacuum();
        }
        Ok(observed)
    }

    /// Returns `None` for a file that the settings keep out of the history, that lies behind an untrusted link, or that
    /// exists but cannot be read.
    fn read_file(&self, key: String, path: PathBuf, stamp: Option<String>) -> Option<ReadFile> {
        let settings = self.settings_for(&path).filter(|_| !self.is_excluded(&path))?;
        if !self.layout.may_follow_links(&path) {
            return None;
        }
        let mut is_text = true;
        let version = match stamp {
            Some(_) => {
                // A file that is not UTF-8 is read again, whole, with its invalid bytes replaced.
                let text = self.layout.disk.read_saved(&path)?;
                is_text = !matches!(text, Err(ReadError::NotUtf8(_)));
                let text = if is_text {
                    text.ok()?
                } else {
                    self.layout.disk.read_start_lossy(&path, u64::MAX)?.into()
                };
                Some(Version::without_secrets(&text, &settings.scanner, files::mode(&path)))
            }
            // A file with no stamp is either gone or inaccessible. An inaccessible file is not recorded as deleted.
            None if files::is_gone(&path) => None,
            None => return None,
        };
        Some(ReadFile { key, path, stamp, version, is_text, settings })
    }
}

impl WatchedPath<'_> {
    /// Returns the stored stamps of its files, by key.
    fn stamps(&self, store: &Connection) -> Result<FxHashMap<String, String>> {
        let (start, end) =
            if self.is_folder { key_range_under(&self.key) } else { (self.key.clone(), self.key.clone()) };
        let mut query = store.prepare_cached("SELECT path, stamp FROM seen WHERE path BETWEEN ? AND ?")?;
        let rows = query.query_map([start, end], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    fn is_watched_for(&self, store: &Connection, project: &str) -> Result<bool> {
        let mut query =
            store.prepare_cached("SELECT 1 FROM watched WHERE path = ? AND project = ? AND is_folder = ?")?;
        Ok(query.exists(params![self.key, project, self.is_folder])?)
    }

    /// Adds each of its files whose stamp differs from the one in `stored`, and each stored file that is gone.
    fn add_stale_files(
        &self,
        history: &History,
        mut stored: FxHashMap<String, String>,
        stale_files: &mut StaleFiles,
    ) {
        if !self.is_folder {
            let stamp = files::stamp(self.given);
            if stored.remove(&self.key) != stamp {
                stale_files.insert(self.key.clone(), StaleFile { path: self.given.to_owned(), stamp });
            }
            return;
        }
        let (prefix, _) = key_range_under(&self.key);
        for (below, stamp) in files::markdown_under(self.given) {
            let mut key = format!("{prefix}{below}");
            // If the unmasked name is stored with this very stamp, it is the key, and the scan for secrets is skipped.
            if stored.get(&key) != Some(&stamp) {
                key = format!("{prefix}{}", history.masked_key(below.as_ref()).display());
            }
            if stored.remove(&key).as_ref() != Some(&stamp) {
                stale_files.insert(key, StaleFile { path: self.given.join(below), stamp: Some(stamp) });
            }
        }
        // What is left in `stored` was not found. Only Markdown was listed, so any other file may still be there.
        for key in stored.into_keys().filter(|key| is_markdown(key)) {
            let path = self.given.join(key.after(prefix.len()));
            stale_files.entry(key).or_insert(StaleFile { path, stamp: None });
        }
    }
}

/// Whether the file's stored versions may still hold a secret. That is so if the file now has fewer secrets, or if the
/// scanner now finds one in `old` that it missed when `old` was stored.
fn may_leave_a_secret(old: &Version, new: Option<&Version>, settings: &Settings) -> bool {
    old.secret_count() > new.map_or(0, Version::secret_count)
        || old.scrubbed(&settings.scanner, &[]).is_some()
}

/// Whether any project has observed the file, or a folder above it.
fn was_looked_at(store: &Connection, key: &str) -> Result<bool> {
    let mut query = store.prepare_cached("SELECT 1 FROM watched WHERE path = ?")?;
    for path in Path::new(key).ancestors() {
        if query.exists([path.to_string_lossy()])? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn text_of(version: &Option<Version>) -> Option<String> {
    version.as_ref().map(|version| version.text.clone())
}
