//! Lists the revisions of a file or a folder, as `git log --follow` does: under its name, under the names that it
//! had before, and in removed worktrees. `memls history PATH`, `restore` and `--forget` use it.
//!
//! A *key* is the path under which the store has a file, with any secret in it masked.
//!
//! The table `steps` has a row for each file of each change, with its `old` and `new` texts. The table `seen` has each
//! file's *last seen version*: its text when memls last looked at it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::Connection;

use super::files::{self, file_key, folder_key};
use super::gone_files::GoneFiles;
use super::moves::{Move, moves};
use super::tables::{keys_under, last_seen, query_ids};
use super::{ChangeState, History, RecordedChange, RecordedFile, Result, Version};
use crate::syntax::paths::parent_of;

/// One change in the history of a file or a folder, and which of that change's files are meant.
#[derive(Debug)]
pub struct Revision {
    /// The change's id. `None` stands for the last seen versions of files under names that they no longer have.
    pub change_id: Option<i64>,
    /// The present path of each file, by its key in the change.
    current_paths_by_key: BTreeMap<PathBuf, PathBuf>,
}

/// The range of changes during which `key` was the name of the file that is at `current_path` today. After `a.md` is
/// moved to `b.md`, that file has two periods: `a.md` until the move, and `b.md` with no end.
struct NamePeriod {
    key: String,
    current_path: PathBuf,
    /// The change that took an earlier file of this name away, or 0. What is older is that file's history.
    after_change_id: i64,
    /// The change that took the file to its next name. `None` if it has not moved on, or no change recorded that.
    last_change_id: Option<i64>,
    /// Whether the key lies at or under the path whose history is wanted. It is false for a file's earlier name.
    is_asked_for: bool,
}

/// Which checkout some keys lie in.
#[derive(Clone, Copy, PartialEq)]
enum Checkout {
    Current,
    RemovedWorktree,
}

/// Where a revision sorts among the others. A last seen version comes just after its file's newest change.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    change_id: i64,
    is_last_seen: bool,
}

impl History {
    /// Returns the history of the files at or under `path`, newest first. That of removed worktrees comes last.
    pub fn revisions(&mut self, path: &Path) -> Result<Vec<Revision>> {
        // A path may be stored both masked and, from before a secret's pattern was added, unmasked.
        let current_keys = self.possible_keys(path);
        let mut revisions = self.revisions_of_keys(path, &current_keys, Checkout::Current)?;
        // A removed worktree had the same file at the same path from its own top.
        let below =
            current_keys.first().and_then(|key| key.strip_prefix(&self.project).ok()).map(Path::to_owned);
        if let Some(below) = below {
            let keys: Vec<PathBuf> = self.removed_worktrees()?.iter().map(|top| top.join(&below)).collect();
            revisions.extend(self.revisions_of_keys(path, &keys, Checkout::RemovedWorktree)?);
        }
        Ok(revisions)
    }

    /// Returns the change of a revision, with the files that it is about under their present names.
    pub fn change_with_current_paths(&mut self, revision: &Revision) -> Result<Option<RecordedChange>> {
        let recorded = match revision.change_id {
            Some(id) => self.change_with_masked_paths(id)?,
            None => self.read(|store| unrecorded_deletion(store, revision).map(Some))?,
        };
        let rename = |key: &Path| {
            revision.current_paths_by_key.get(key).cloned().unwrap_or_else(|| self.path_of_key(key))
        };
        Ok(recorded.map(|recorded| recorded.renamed(&rename)))
    }

    /// Whether the revision is about the file that had this path at the time.
    pub fn is_about(&self, revision: &Revision, path: &Path) -> bool {
        revision.current_paths_by_key.contains_key(path)
            || revision.current_paths_by_key.contains_key(&self.masked_key(path))
    }

    /// Returns the revisions of the files that are stored at or under `keys`, and of their earlier names. `path` is
    /// where those files belong today.
    fn revisions_of_keys(
        &mut self,
        path: &Path,
        keys: &[PathBuf],
        checkout: Checkout,
    ) -> Result<Vec<Revision>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let mut periods = Vec::new();
        for asked_key in keys {
            for key in self.read(|store| keys_under(store, asked_key))? {
                let current_path = self.present_path(path, asked_key, Path::new(&key));
                periods.push(NamePeriod {
                    key,
                    current_path,
                    after_change_id: 0,
                    last_change_id: None,
                    is_asked_for: true,
                });
            }
        }
        let moves = self.read(moves)?;
        add_earlier_names(&mut periods, &moves);
        if checkout == Checkout::Current {
            let mut more = self.unrecorded_moves(path, &periods, &moves)?;
            add_earlier_names(&mut more, &moves);
            periods.extend(more);
        }
        self.read(|store| revisions_within(store, &periods, checkout))
    }

    /// Returns today's path for the file stored as `key`. `asked` is the path whose history is wanted, and `asked_key`
    /// is a key for `asked`, perhaps in a removed worktree. `key` lies at or under `asked_key`.
    fn present_path(&self, asked: &Path, asked_key: &Path, key: &Path) -> PathBuf {
        let folder = PathBuf::from(folder_key(asked_key));
        match key.strip_prefix(&folder) {
            Ok(below) if key != asked_key => self.path_of_key(&Path::new(&folder_key(asked)).join(below)),
            _ => file_key(asked).into(),
        }
    }

    /// Finds the files that were moved while memls was not looking, or were edited on the way: each has most of the
    /// text of a file that is gone.
    fn unrecorded_moves(
        &mut self,
        path: &Path,
        periods: &[NamePeriod],
        moves: &[Move],
    ) -> Result<Vec<NamePeriod>> {
        let known_keys: BTreeSet<&str> = periods.iter().map(|period| period.key.as_str()).collect();
        let project = self.project.clone();
        let gone = self.read(|store| GoneFiles::read(store, &project, &known_keys, moves))?;
        if gone.is_empty() {
            return Ok(Vec::new());
        }
        // A file that a recorded move brought here has a known origin. For any other, its oldest text is compared.
        let move_targets: BTreeSet<&str> = moves.iter().map(|moved| moved.to.as_str()).collect();
        let mut first_texts = Vec::new();
        for period in periods.iter().filter(|period| !move_targets.contains(period.key.as_str())) {
            let text = self.read(|store| first_text(store, &period.key))?;
            first_texts.extend(text.map(|text| (period.current_path.clone(), text)));
        }
        let stored: BTreeSet<&Path> = periods.iter().map(|period| period.current_path.as_path()).collect();
        first_texts.extend(
            self.texts_on_disk(path)
                .into_iter()
                .filter(|(current_path, _)| !stored.contains(&**current_path)),
        );
        let earlier = |(current_path, text): (PathBuf, String)| {
            Some(NamePeriod {
                key: gone.most_like(&text)?.to_owned(),
                current_path,
                after_change_id: 0,
                last_change_id: None,
                is_asked_for: false,
            })
        };
        Ok(first_texts.into_iter().filter_map(earlier).collect())
    }

    /// Reads the files at or under `path` from the disk, and cuts out their secrets so that they compare with stored
    /// texts. The store does not know a file that was moved there while memls was not looking.
    pub(super) fn texts_on_disk(&self, path: &Path) -> Vec<(PathBuf, String)> {
        let under = files::markdown_under(path).into_iter().map(|(below, _)| path.join(below));
        let stored = |path: PathBuf| {
            let text = self.layout.disk.read_saved(&path)?.ok()?;
            let scanner = &self.layout.settings_at(parent_of(&path)).scanner;
            let version = Version::without_secrets(&text, scanner, /* mode */ None);
            Some((files::file_key(&path).into(), version.text))
        };
        under.chain([path.to_owned()]).filter_map(stored).collect()
    }
}

impl Revision {
    pub(super) fn keys(&self) -> impl Iterator<Item = &Path> {
        self.current_paths_by_key.keys().map(PathBuf::as_path)
    }
}

/// Adds a period for each name that the files had before. `moves` has the newest first, so one pass follows a file
/// back through any number of them.
fn add_earlier_names(periods: &mut Vec<NamePeriod>, moves: &[Move]) {
    // For each key, the index of its period at the time of the move that the loop has reached.
    let mut current: BTreeMap<String, usize> =
        periods.iter().enumerate().map(|(index, period)| (period.key.clone(), index)).collect();
    for Move { change_id, from, to, is_copy } in moves {
        let period_of = |key: &str| current.get(key).and_then(|&index| periods.get(index));
        let current_path = period_of(to).map(|period| period.current_path.clone());
        // If the history of `from` itself is wanted, its period already covers every change, and no move shortens it.
        if period_of(from).is_some_and(|period| period.is_asked_for) {
            continue;
        }
        // Before this move, `from` named another file than it did later, so the later file's period starts here.
        // A copy leaves the original under its name, so it starts no period.
        if !is_copy
            && let Some(later) = current.remove(from).and_then(|index| periods.get_mut(index))
            // A period that this same change ends cannot also start at it.
            && later.last_change_id != Some(*change_id)
        {
            later.after_change_id = *change_id;
        }
        if let Some(current_path) = current_path {
            current.insert(from.clone(), periods.len());
            periods.push(NamePeriod {
                key: from.clone(),
                current_path,
                after_change_id: 0,
                last_change_id: Some(*change_id),
                is_asked_for: false,
            });
        }
    }
}

/// Returns the revisions that fall within `periods`, newest first.
fn revisions_within(store: &Connection, periods: &[NamePeriod], checkout: Checkout) -> Result<Vec<Revision>> {
    let mut paths_by_position: BTreeMap<Position, BTreeMap<PathBuf, PathBuf>> = BTreeMap::new();
    for NamePeriod { key, current_path, after_change_id, last_change_id, is_asked_for } in periods {
        let query = "SELECT change FROM steps WHERE path = ? AND change > ? AND change <= ? ORDER BY change";
        let changes = query_ids(store, query, (key, after_change_id, last_change_id.unwrap_or(i64::MAX)))?;
        let mut positions: Vec<Position> =
            changes.iter().map(|&change_id| Position { change_id, is_last_seen: false }).collect();
        // If no change records that the file left this name, its final text there is only in the table `seen`. That
        // text gets a revision of its own.
        let is_present_name = checkout == Checkout::Current && *is_asked_for;
        if last_change_id.is_none() && !is_present_name {
            positions.push(Position {
                change_id: changes.last().copied().unwrap_or_default(),
                is_last_seen: true,
            });
        }
        for position in positions {
            paths_by_position.entry(position).or_default().insert(key.into(), current_path.clone());
        }
    }
    let revisions = paths_by_position.into_iter().rev().map(|(position, current_paths_by_key)| Revision {
        change_id: if position.is_last_seen { None } else { Some(position.change_id) },
        current_paths_by_key,
    });
    Ok(revisions.collect())
}

/// Makes up the change that the store lacks: the one that deleted the revision's files after they were last seen.
fn unrecorded_deletion(store: &Connection, revision: &Revision) -> Result<RecordedChange> {
    let mut recorded_files = Vec::new();
    for key in revision.keys() {
        if let Some(old) = last_seen(store, &key.to_string_lossy())? {
            recorded_files.push(RecordedFile {
                path: key.to_owned(),
                moved_from: None,
                old: Some(old),
                new: None,
            });
        }
    }

    // Its id, time and author are unknown. The state `Seen` keeps `undo` away from it.
    Ok(RecordedChange {
        id: 0,
        time: Timestamp::default(),
        author: String::new(),
        state: ChangeState::Seen,
        new_folders: Vec::new(),
        recorded_files,
    })
}

/// Returns the oldest text that is kept under a key.
fn first_text(store: &Connection, key: &str) -> Result<Option<String>> {
    let query = "SELECT body FROM texts WHERE id = coalesce(
        (SELECT coalesce(old, new) FROM steps WHERE path = ?1 ORDER BY change LIMIT 1),
        (SELECT text FROM seen WHERE path = ?1))";
    Ok(store.prepare_cached(query)?.query_map([key], |row| row.get(0))?.next().transpose()?)
}
