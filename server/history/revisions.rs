//! Finds all that is kept of a file or a folder: under its name, under the names it had, and in removed worktrees.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::Connection;

use super::files::{file_key, folder_key};
use super::likeness::GoneFiles;
use super::names::{Move, moves};
use super::read::{ids, keys_under, last_seen};
use super::{ChangeState, History, RecordedChange, RecordedFile, Result};

/// One stop on the way back through the history of a file or a folder.
#[derive(Debug)]
pub struct Revision {
    /// With `None`, it stands for files as they were last seen under names that they no longer have.
    pub change: Option<i64>,
    /// The present path of each file, by its key in the change.
    names: BTreeMap<PathBuf, PathBuf>,
}

/// The changes for which a key was the name of a file that is at `now` today.
struct Stay {
    key: String,
    now: PathBuf,
    /// The change that took an earlier file of this name away, or 0. What is older is that file's history.
    since: i64,
    /// The change that took the file to its next name. `None` if it has not moved on, or no change recorded that.
    until: Option<i64>,
    /// Whether the key is one that was asked for, and no earlier name.
    is_asked_for: bool,
}

impl History {
    /// Returns the history of the files at or under `path`, newest first. That of removed worktrees comes last.
    pub fn revisions(&mut self, path: &Path) -> Result<Vec<Revision>> {
        let own_keys = self.keys_of(path);
        let mut revisions = self.trail_of_keys(path, &own_keys, true)?;
        let below = own_keys.first().and_then(|key| key.strip_prefix(&self.project).ok()).map(Path::to_owned);
        if let Some(below) = below {
            let keys: Vec<PathBuf> = self.removed_worktrees()?.iter().map(|top| top.join(&below)).collect();
            revisions.extend(self.trail_of_keys(path, &keys, false)?);
        }
        Ok(revisions)
    }

    /// Returns the change of a visit, with the files that it is about under their present names.
    pub fn change_with_current_paths(&mut self, visit: &Revision) -> Result<Option<RecordedChange>> {
        let entry = match visit.change {
            Some(id) => self.stored_change(id)?,
            None => self.read(|store| last_sightings(store, visit).map(Some))?,
        };
        let rename = |key: &Path| visit.names.get(key).cloned().unwrap_or_else(|| self.unmasked(key));
        Ok(entry.map(|entry| entry.renamed(&rename)))
    }

    /// Whether the visit is about the file that had this path at the time.
    pub fn is_about(&self, visit: &Revision, path: &Path) -> bool {
        visit.names.contains_key(path) || visit.names.contains_key(&self.masked(path))
    }

    fn trail_of_keys(&mut self, path: &Path, keys: &[PathBuf], is_own: bool) -> Result<Vec<Revision>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let mut stays = Vec::new();
        for place in keys {
            for key in self.read(|store| keys_under(store, place))? {
                let now = self.present_path(path, place, Path::new(&key));
                stays.push(Stay { key, now, since: 0, until: None, is_asked_for: true });
            }
        }
        let moves = self.read(moves)?;
        add_earlier_names(&mut stays, &moves);
        if is_own {
            let mut more = self.unrecorded_moves(path, &stays, &moves)?;
            add_earlier_names(&mut more, &moves);
            stays.extend(more);
        }
        self.read(|store| visits(store, &stays, is_own))
    }

    /// Returns today's path for a key that is stored at or under `place`, which is a key of `asked`.
    fn present_path(&self, asked: &Path, place: &Path, key: &Path) -> PathBuf {
        let real_place = PathBuf::from(folder_key(place));
        match key.strip_prefix(&real_place) {
            Ok(below) if key != place => self.unmasked(&Path::new(&folder_key(asked)).join(below)),
            _ => file_key(asked).into(),
        }
    }

    /// Finds the files that were moved while memls was not looking, or were edited on the way: each has most of the
    /// text of a file that is gone.
    fn unrecorded_moves(&mut self, path: &Path, stays: &[Stay], moves: &[Move]) -> Result<Vec<Stay>> {
        let known: BTreeSet<&str> = stays.iter().map(|stay| stay.key.as_str()).collect();
        let project = self.project.clone();
        let gone = self.read(|store| GoneFiles::read(store, &project, &known, moves))?;
        if gone.is_empty() {
            return Ok(Vec::new());
        }
        let arrivals: BTreeSet<&str> = moves.iter().map(|it| it.to.as_str()).collect();
        let mut first_texts = Vec::new();
        for stay in stays.iter().filter(|stay| !arrivals.contains(stay.key.as_str())) {
            let text = self.read(|store| first_text(store, &stay.key))?;
            first_texts.extend(text.map(|text| (stay.now.clone(), text)));
        }
        let stored: BTreeSet<&Path> = stays.iter().map(|stay| stay.now.as_path()).collect();
        first_texts.extend(self.texts_on_disk(path).into_iter().filter(|(now, _)| !stored.contains(&**now)));
        let earlier = |(now, text): (PathBuf, String)| {
            Some(Stay {
                key: gone.most_like(&text)?.to_owned(),
                now,
                since: 0,
                until: None,
                is_asked_for: false,
            })
        };
        Ok(first_texts.into_iter().filter_map(earlier).collect())
    }
}

impl Revision {
    pub(super) fn keys(&self) -> impl Iterator<Item = &Path> {
        self.names.keys().map(PathBuf::as_path)
    }
}

/// `moves` are in order, the newest first, so one pass follows a file back through any number of them.
fn add_earlier_names(stays: &mut Vec<Stay>, moves: &[Move]) {
    // The stay that each key has at the change which the pass has come to.
    let mut current: BTreeMap<String, usize> =
        stays.iter().enumerate().map(|(index, stay)| (stay.key.clone(), index)).collect();
    for Move { change, from, to, is_copy } in moves {
        let stay_of = |key: &str| current.get(key).and_then(|&index| stays.get(index));
        let now = stay_of(to).map(|stay| stay.now.clone());
        // A name that was asked for keeps all that ever happened under it.
        if stay_of(from).is_some_and(|stay| stay.is_asked_for) {
            continue;
        }
        if !is_copy
            && let Some(later) = current.remove(from).and_then(|index| stays.get_mut(index))
            && later.until != Some(*change)
        {
            later.since = *change;
        }
        if let Some(now) = now {
            current.insert(from.clone(), stays.len());
            stays.push(Stay { key: from.clone(), now, since: 0, until: Some(*change), is_asked_for: false });
        }
    }
}

fn visits(store: &Connection, stays: &[Stay], is_own: bool) -> Result<Vec<Revision>> {
    // A last sighting sorts just after its file's newest change.
    let mut found: BTreeMap<Reverse<(i64, bool)>, BTreeMap<PathBuf, PathBuf>> = BTreeMap::new();
    for Stay { key, now, since, until, is_asked_for } in stays {
        let query = "SELECT change FROM steps WHERE path = ? AND change > ? AND change <= ? ORDER BY change";
        let changes = ids(store, query, (key, since, until.unwrap_or(i64::MAX)))?;
        let mut places: Vec<(i64, bool)> = changes.iter().map(|&id| (id, false)).collect();
        if until.is_none() && !(is_own && *is_asked_for) {
            places.push((changes.last().copied().unwrap_or_default(), true));
        }
        for place in places {
            found.entry(Reverse(place)).or_default().insert(key.into(), now.clone());
        }
    }
    let visit = |(Reverse((id, is_sighting)), names): (Reverse<(i64, bool)>, _)| Revision {
        change: if is_sighting { None } else { Some(id) },
        names,
    };
    Ok(found.into_iter().map(visit).collect())
}

/// Returns a change that is not in the store: the one in which the visit's files went, after they were last seen.
fn last_sightings(store: &Connection, visit: &Revision) -> Result<RecordedChange> {
    let mut steps = Vec::new();
    for key in visit.keys() {
        if let Some(old) = last_seen(store, &key.to_string_lossy())? {
            steps.push(RecordedFile { path: key.to_owned(), moved_from: None, old: Some(old), new: None });
        }
    }
    let (time, state) = (Timestamp::default(), ChangeState::Seen);
    Ok(RecordedChange { id: 0, time, author: String::new(), state, new_folders: Vec::new(), steps })
}

/// Returns the oldest text that is kept under a key.
fn first_text(store: &Connection, key: &str) -> Result<Option<String>> {
    let query = "SELECT body FROM texts WHERE id = coalesce(
        (SELECT coalesce(old, new) FROM steps WHERE path = ?1 ORDER BY change LIMIT 1),
        (SELECT text FROM seen WHERE path = ?1))";
    Ok(store.prepare_cached(query)?.query_map([key], |row| row.get(0))?.next().transpose()?)
}
