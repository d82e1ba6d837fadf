//! Tells which file that is gone lives on under a new name. As for git, that takes more than half of its text.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Move, moves, places_of};
use super::{History, Result, files};
use crate::syntax::Slice;
use crate::syntax::front_matter::FrontMatter;

/// A project's files that are gone with no record of where to.
#[derive(Default)]
pub(super) struct GoneFiles {
    /// Each file's key, and the size of its last text.
    files: Vec<(String, usize)>,
    /// The files that have each line, by their places in `files`.
    holders: FxHashMap<String, Vec<usize>>,
}

impl History {
    /// Returns the files that are gone, and seem to live on in one of `texts`.
    pub fn gone_files_like(&mut self, texts: &[&str]) -> Result<Vec<PathBuf>> {
        let project = self.project.clone();
        let gone = self.read(|store| GoneFiles::read(store, &project, &BTreeSet::new(), &moves(store)?))?;
        Ok(texts
            .iter()
            .filter_map(|text| gone.most_like(text))
            .map(|key| self.unmasked(key.as_ref()))
            .collect())
    }
}

impl GoneFiles {
    /// Leaves out the keys in `known`.
    pub fn read(store: &Connection, project: &str, known: &BTreeSet<&str>, moves: &[Move]) -> Result<Self> {
        let places = places_of(store, project)?;
        let departures: BTreeSet<(i64, &str)> =
            moves.iter().map(|it| (it.change, it.from.as_str())).collect();
        let mut query = store.prepare(
            "SELECT path, text, 0 FROM seen UNION ALL SELECT path, old, change FROM steps
            WHERE new IS NULL AND old NOT NULL AND path NOT IN (SELECT path FROM seen)
                AND change = (SELECT max(change) FROM steps later WHERE later.path = steps.path)",
        )?;
        let mut gone = Self::default();
        for row in query.query_map([], |row| <(String, i64, i64)>::try_from(row))? {
            let (key, text, change) = row?;
            let path = Path::new(&key);
            let is_placed = known.contains(key.as_str()) || departures.contains(&(change, key.as_str()));
            if !is_placed && path.ancestors().any(|it| places.contains(it)) && files::is_gone(path) {
                let mut body = store.prepare_cached("SELECT body FROM texts WHERE id = ?")?;
                gone.add(key, &body.query_row([text], |row| row.get::<_, String>(0))?);
            }
        }
        Ok(gone)
    }

    fn add(&mut self, key: String, text: &str) {
        let lines = lines_of(text);
        for &line in &lines {
            self.holders.entry(line.to_owned()).or_default().push(self.files.len());
        }
        self.files.push((key, size_of(&lines)));
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Returns the key of the file that shares most with `text`, if that is more than half of each.
    pub fn most_like(&self, text: &str) -> Option<&str> {
        let lines = lines_of(text);
        let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
        for &line in &lines {
            for &file in self.holders.get(line).into_iter().flatten() {
                *shared.entry(file).or_default() += line.len();
            }
        }
        let own_size = size_of(&lines);
        let alike = shared.into_iter().filter_map(|(file, bytes)| {
            let (key, size) = self.files.get(file)?;
            (bytes * 2 > own_size.max(*size)).then_some((bytes, key.as_str()))
        });
        alike.max().map(|(_, key)| key)
    }
}

/// Front matter is left out, as much of it is the same in every note.
fn lines_of(text: &str) -> FxHashSet<&str> {
    text.after(FrontMatter::end_in(text)).lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn size_of(lines: &FxHashSet<&str>) -> usize {
    lines.iter().map(|line| line.len()).sum()
}
