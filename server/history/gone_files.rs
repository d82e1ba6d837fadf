//! Detects renames that nothing recorded, by comparing a file with the last texts of the files that are gone. As in
//! git, two texts count as the same file if they share more than half of their lines, measured in bytes.
//!
//! A *key* is the path under which the store has a file. `tables.rs` describes the tables.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rustc_hash::{FxHashMap, FxHashSet};

use super::moves::{Move, moves};
use super::tables::project_paths;
use super::{History, Result, files};
use crate::syntax::Slice;
use crate::syntax::front_matter::FrontMatter;

/// A project's files that are gone with no record of where to.
#[derive(Default)]
pub(super) struct GoneFiles {
    /// Each file's key, and the size of its last text.
    files: Vec<(String, usize)>,
    /// For each line, the indexes in `files` of the files that have that line.
    files_by_line: FxHashMap<String, Vec<usize>>,
}

impl History {
    /// Returns the files that are gone, and seem to live on in one of `texts`.
    pub fn gone_files_like(&mut self, texts: &[&str]) -> Result<Vec<PathBuf>> {
        let project = self.project.clone();
        let none_known = BTreeSet::new();
        let gone = self.read(|store| GoneFiles::read(store, &project, &none_known, &moves(store)?))?;
        Ok(texts
            .iter()
            .filter_map(|text| gone.most_like(text))
            .map(|key| self.path_of_key(key.as_ref()))
            .collect())
    }
}

impl GoneFiles {
    /// Reads the project's gone files from the store. It leaves out the files that a recorded move took away, and
    /// `known_keys`: the names that the caller already knows to belong to the file that it is tracing.
    pub fn read(
        store: &Connection,
        project: &str,
        known_keys: &BTreeSet<&str>,
        moves: &[Move],
    ) -> Result<Self> {
        // The store holds every project, so only the files at or below these paths count.
        let memory_paths = project_paths(store, project)?;
        let moved_away: BTreeSet<(i64, &str)> =
            moves.iter().map(|moved| (moved.change_id, moved.from.as_str())).collect();
        // `seen` has each file as it was last seen, and `steps` has each change's old and new text of a file. The query
        // takes every file of `seen`, and every other file whose newest step is a deletion (`new IS NULL`). Each row
        // is a key, the id of the last text, and the id of the change that deleted the file, or 0 for a seen file.
        let mut query = store.prepare(
            "SELECT path, text, 0 FROM seen UNION ALL SELECT path, old, change FROM steps
            WHERE new IS NULL AND old NOT NULL AND path NOT IN (SELECT path FROM seen)
                AND change = (SELECT max(change) FROM steps later WHERE later.path = steps.path)",
        )?;
        let mut gone = Self::default();
        for row in query.query_map([], |row| <(String, i64, i64)>::try_from(row))? {
            let (key, text_id, change_id) = row?;
            let path = Path::new(&key);
            let is_accounted_for =
                known_keys.contains(key.as_str()) || moved_away.contains(&(change_id, key.as_str()));
            if !is_accounted_for
                && path.ancestors().any(|folder| memory_paths.contains(folder))
                && files::is_gone(path)
            {
                let mut body = store.prepare_cached("SELECT body FROM texts WHERE id = ?")?;
                gone.add(key, &body.query_row([text_id], |row| row.get::<_, String>(0))?);
            }
        }
        Ok(gone)
    }

    fn add(&mut self, key: String, text: &str) {
        let lines = lines_of(text);
        for &line in &lines {
            self.files_by_line.entry(line.to_owned()).or_default().push(self.files.len());
        }
        self.files.push((key, total_bytes(&lines)));
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Returns the key of the file that shares most with `text`, if the shared lines are more than half of both
    /// that file and `text`.
    pub fn most_like(&self, text: &str) -> Option<&str> {
        let lines = lines_of(text);
        let mut shared_bytes: FxHashMap<usize, usize> = FxHashMap::default();
        for &line in &lines {
            for &file in self.files_by_line.get(line).into_iter().flatten() {
                *shared_bytes.entry(file).or_default() += line.len();
            }
        }
        let text_size = total_bytes(&lines);
        let alike = shared_bytes.into_iter().filter_map(|(file, bytes)| {
            let (key, size) = self.files.get(file)?;
            (bytes * 2 > text_size.max(*size)).then_some((bytes, key.as_str()))
        });
        alike.max().map(|(_, key)| key)
    }
}

/// Returns the distinct lines that are compared. Front matter is left out, as much of it is the same in every note.
fn lines_of(text: &str) -> FxHashSet<&str> {
    text.after(FrontMatter::end_in(text)).lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn total_bytes(lines: &FxHashSet<&str>) -> usize {
    lines.iter().map(|line| line.len()).sum()
}
