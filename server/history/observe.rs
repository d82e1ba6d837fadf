//! Finds what others have written, by comparing files with what the store last saw of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;

use super::files::{self, file_key, folder_key, range_under};
use super::read::{RecordedFile, ids, last_seen};
use super::record::{ChangeState, add_change, set_seen};
use super::scrub::scrub;
use super::{History, Result, Version, prune};
use crate::disk::ReadError;
use crate::syntax::Slice;
use crate::syntax::paths::is_markdown;
use crate::workspace::Settings;

/// A file that is not as it was last seen. Both texts have their secrets redacted, so that they compare.
#[derive(Clone, Debug, PartialEq)]
pub struct Observed {
    pub path: PathBuf,
    pub before: Option<String>,
    /// For a file that is no longer UTF-8, this is what can still be read of it.
    pub after: Option<String>,
    /// Whether the store had never looked at the file or its folder, so that this is no news.
    pub is_first_sight: bool,
    /// The change that it was recorded in, for `restore --at`.
    pub change: Option<i64>,
}

/// A folder or a single file to look at.
struct WatchedPath<'a> {
    given: &'a Path,
    /// The path as given, without the secrets in it.
    stored_as_given: PathBuf,
    key: String,
    is_folder: bool,
}

/// The files whose stamps are not the stored ones, by key: each one's path as given, and its stamp unless it is gone.
type Suspects = BTreeMap<String, (PathBuf, Option<String>)>;

/// A suspect that has been read.
struct Reading {
    key: String,
    path: PathBuf,
    stamp: Option<String>,
    version: Option<Version>,
    /// A file that is not UTF-8 is compared, but not stored: its secrets may not be found.
    is_text: bool,
    settings: Arc<Settings>,
}

impl History {
    /// Records how the Markdown under `folders`, and the single `files`, differ from what was last seen, as one
    /// change made by `by`. Returns the differences.
    pub fn observe(&mut self, folders: &[PathBuf], files: &[PathBuf], by: &str) -> Vec<Observed> {
        let folders = folders.iter().map(|given| self.place(given, true));
        let mut places: Vec<WatchedPath> =
            folders.chain(files.iter().map(|given| self.place(given, false))).collect();
        places.retain(|place| self.layout.may_follow_links(place.given));
        self.unless_failed(|history| history.observe_places(&places, by)).unwrap_or_default()
    }

    /// Returns the folders and the files that were observed before for this project.
    pub fn known_paths(&mut self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let project = self.project.clone();
        let list = |store: &Connection, is_folder: bool| -> Result<Vec<PathBuf>> {
            let mut query = store.prepare(
                "SELECT DISTINCT given FROM watched WHERE project = ? AND is_folder = ? ORDER BY given",
            )?;
            let rows = query
                .query_map(params![project, is_folder], |row| row.get::<_, String>(0).map(PathBuf::from))?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        };
        let both = |store: &Connection| Ok((list(store, true)?, list(store, false)?));
        let (folders, files) = self.unless_failed(|history| history.read(both)).unwrap_or_default();
        let unmasked = |keys: Vec<PathBuf>| keys.iter().map(|key| self.unmasked(key)).collect();
        (unmasked(folders), unmasked(files))
    }

    /// Returns the id of the newest change in the store, or 0.
    pub fn last_id(&mut self) -> Option<i64> {
        let query = "SELECT coalesce(max(id), 0) FROM changes";
        self.unless_failed(|history| history.read(|store| Ok(store.query_row(query, [], |row| row.get(0))?)))
    }

    /// Returns what the changes after `id` that one of `authors` made did to the files, the oldest first.
    pub fn observed_after(&mut self, id: i64, authors: [&str; 3]) -> Vec<Observed> {
        let query = "SELECT id FROM changes WHERE id > ? AND author IN (?, ?, ?) ORDER BY id";
        let [first, second, third] = authors;
        let list = |history: &mut Self| {
            let mut observed = Vec::new();
            for id in history.read(|store| ids(store, query, (id, first, second, third)))? {
                for RecordedFile { path, old, new, .. } in
                    history.change(id)?.into_iter().flat_map(|it| it.steps)
                {
                    let [before, after] = [old, new].map(|version| version.map(|it| it.text));
                    observed.push(Observed { path, before, after, is_first_sight: false, change: Some(id) });
                }
            }
            Ok(observed)
        };
        self.unless_failed(list).unwrap_or_default()
    }

    fn place<'a>(&self, given: &'a Path, is_folder: bool) -> WatchedPath<'a> {
        let real = if is_folder { folder_key(given) } else { file_key(given) };
        let key = self.masked(real.as_ref()).to_string_lossy().into_owned();
        WatchedPath { given, stored_as_given: self.masked(given), key, is_folder }
    }

    fn observe_places(&mut self, places: &[WatchedPath], by: &str) -> Result<Vec<Observed>> {
        let origin = self.origin(by);
        let project = &origin.project;
        let (mut suspects, mut are_watched) = (Suspects::new(), true);
        for place in places {
            let (stamps, is_watched) =
                self.read(|store| Ok((place.stamps(store)?, place.is_watched_for(store, project)?)))?;
            place.add_suspects(self, stamps, &mut suspects);
            are_watched &= is_watched;
        }
        let readings: Vec<Reading> =
            suspects.into_iter().filter_map(|(key, (path, stamp))| self.reading(key, path, stamp)).collect();
        if readings.is_empty() && are_watched {
            return Ok(Vec::new());
        }
        let is_scrubbed = std::cell::Cell::new(false);
        let observed = self.write(|store| {
            let (mut observed, mut steps) = (Vec::new(), Vec::new());
            let mut recorded = Vec::new();
            // A file that was written again while this process waited is left for the next look.
            for Reading { key, path, stamp, version, is_text, settings } in
                readings.iter().filter(|it| files::stamp(&it.path) == it.stamp)
            {
                let mut old = last_seen(store, key)?;
                if !is_text {
                    // The last text that could be read stays the last seen, for `restore` to bring back.
                    store.execute("UPDATE seen SET stamp = ? WHERE path = ?", params![stamp, key])?;
                    let [before, after] = [&old, version].map(|it| it.as_ref().map(|it| it.text.clone()));
                    if before.is_some() {
                        let path = path.clone();
                        observed.push(Observed { path, before, after, is_first_sight: false, change: None });
                    }
                    continue;
                }
                if old.as_ref().is_some_and(|old| may_leave_a_secret(old, version.as_ref(), settings))
                    && scrub(store, key, &settings.scanner, &[])?
                {
                    is_scrubbed.set(true);
                    old = last_seen(store, key)?;
                }
                set_seen(store, key, stamp.as_deref().zip(version.as_ref()))?;
                match (&old, version) {
                    (None, None) => continue,
                    (Some(old), Some(new)) if old.is_same_as(new) => continue,
                    _ => {}
                }
                let is_first_sight = old.is_none() && !was_looked_at(store, key)?;
                let [before, after] = [&old, version].map(|it| it.as_ref().map(|it| it.text.clone()));
                observed.push(Observed { path: path.clone(), before, after, is_first_sight, change: None });
                if !is_first_sight {
                    recorded.push(observed.len() - 1);
                    steps.push(RecordedFile {
                        path: key.into(),
                        moved_from: None,
                        old,
                        new: version.clone(),
                    });
                }
            }
            for WatchedPath { stored_as_given, key, is_folder, .. } in places {
                let row = params![project, stored_as_given.to_string_lossy(), key, is_folder];
                store.execute("INSERT OR IGNORE INTO watched VALUES (?, ?, ?, ?)", row)?;
            }
            if !steps.is_empty() {
                let id = add_change(store, &origin, ChangeState::Seen, &steps, &[])?;
                for index in recorded {
                    if let Some(file) = observed.get_mut(index) {
                        file.change = Some(id);
                    }
                }
                prune::to_limits(store, project, origin.limits)?;
            }
            Ok(observed)
        })?;
        if is_scrubbed.get() {
            _ = self.rewrite_file();
        }
        Ok(observed)
    }

    /// Returns `None` for a file that is not to be kept, or is there but cannot be read.
    fn reading(&self, key: String, path: PathBuf, stamp: Option<String>) -> Option<Reading> {
        let settings = self.settings_for(&path).filter(|settings| !settings.excludes(&path))?;
        if !self.layout.may_follow_links(&path) {
            return None;
        }
        let mut is_text = true;
        let version = match stamp {
            Some(_) => {
                let text = self.layout.disk.read_saved(&path)?;
                is_text = !matches!(text, Err(ReadError::WideEncoding(_) | ReadError::NotUtf8(_)));
                let text =
                    if is_text { text.ok()? } else { self.layout.disk.opening(&path, u64::MAX)?.into() };
                Some(Version::new(&text, &settings.scanner, &[], &[], files::mode(&path)))
            }
            None if files::is_gone(&path) => None,
            None => return None,
        };
        Some(Reading { key, path, stamp, version, is_text, settings })
    }
}

impl WatchedPath<'_> {
    /// Returns the stored stamps of its files, by key.
    fn stamps(&self, store: &Connection) -> Result<FxHashMap<String, String>> {
        let (start, end) =
            if self.is_folder { range_under(&self.key) } else { (self.key.clone(), self.key.clone()) };
        let mut query = store.prepare_cached("SELECT path, stamp FROM seen WHERE path BETWEEN ? AND ?")?;
        let rows = query.query_map([start, end], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    fn is_watched_for(&self, store: &Connection, project: &str) -> Result<bool> {
        let mut query =
            store.prepare_cached("SELECT 1 FROM watched WHERE path = ? AND project = ? AND is_folder = ?")?;
        Ok(query.exists(params![self.key, project, self.is_folder])?)
    }

    fn add_suspects(
        &self,
        history: &History,
        mut stored: FxHashMap<String, String>,
        suspects: &mut Suspects,
    ) {
        if !self.is_folder {
            let stamp = files::stamp(self.given);
            if stored.remove(&self.key) != stamp {
                suspects.insert(self.key.clone(), (self.given.to_owned(), stamp));
            }
            return;
        }
        let (prefix, _) = range_under(&self.key);
        for (below, stamp) in files::markdown_under(self.given) {
            let mut key = format!("{prefix}{below}");
            // Most names are stored as they are, and need no scan for secrets.
            if stored.get(&key) != Some(&stamp) {
                key = format!("{prefix}{}", history.masked(below.as_ref()).display());
            }
            if stored.remove(&key).as_ref() != Some(&stamp) {
                suspects.insert(key, (self.given.join(below), Some(stamp)));
            }
        }
        for key in stored.into_keys().filter(|key| is_markdown(key)) {
            let path = self.given.join(key.after(prefix.len()));
            suspects.entry(key).or_insert((path, None));
        }
    }
}

/// Whether the older versions may hold a secret: the file has lost one, or one was missed when it was last seen.
fn may_leave_a_secret(old: &Version, new: Option<&Version>, settings: &Settings) -> bool {
    old.secret_count() > new.map_or(0, Version::secret_count)
        || old.scrubbed(&settings.scanner, &[]).is_some()
}

/// Whether any project has observed the file, or a folder above it.
fn was_looked_at(store: &Connection, key: &str) -> Result<bool> {
    let mut query = store.prepare_cached("SELECT 1 FROM watched WHERE path = ?")?;
    for place in Path::new(key).ancestors() {
        if query.exists([place.to_string_lossy()])? {
            return Ok(true);
        }
    }
    Ok(false)
}
