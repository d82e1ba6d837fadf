//! Erases: what is too old, what does not fit, and what the user asks to have forgotten.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};

use super::names::{HAS_WORDS, USED, places_of, texts_of, with_other_names};
use super::read::{AT_OR_UNDER, bounds, ids, keys_under};
use super::{History, Result, Revision, Version, files, store};
use crate::syntax::paths::parent_of;
use crate::workspace::HistoryLimits;

/// How many times longer than any other the last version of a deleted note is kept.
const LAST_VERSION_LIVES: i64 = 4;
const DAY: i64 = 24 * 60 * 60;

/// Holds for a step that deleted a file, other than by moving it, if nothing has happened at that path since.
const IS_LAST_VERSION: &str = "(steps.new IS NULL
    AND NOT EXISTS (SELECT 1 FROM steps later WHERE later.path = steps.path AND later.change > steps.change)
    AND NOT EXISTS (SELECT 1 FROM steps other WHERE other.change = steps.change AND other.moved_from = steps.path))";

impl History {
    /// Erases all that is kept of the files at or under `path`, under their other names too. Returns how many
    /// files that was. It works even with history off.
    pub fn forget(&mut self, path: &Path) -> Result<usize> {
        let Some(folder) = self.folder().map(Path::to_owned) else { return Ok(0) };
        let project = self.project.clone();
        let keys = self.keys_of(path);
        let texts: Vec<String> = self.texts_on_disk(path).into_iter().map(|(_, text)| text).collect();
        let revisions = self.revisions(path)?;
        let names: BTreeSet<String> =
            revisions.iter().flat_map(Revision::keys).map(|key| key.to_string_lossy().into_owned()).collect();
        let mut count = 0;
        if store::exists(&folder) {
            count = self.write(|store| erase(store, &project, &keys, names.clone(), &texts))?;
        }
        self.rewrite_file()?;
        store::remove_damaged(&folder)?;
        Ok(count)
    }

    /// Returns the files at or under `path` as they would be stored: one may have been moved there unseen.
    pub(super) fn texts_on_disk(&self, path: &Path) -> Vec<(PathBuf, String)> {
        let under = files::markdown_under(path).into_iter().map(|(below, _)| path.join(below));
        let stored = |path: PathBuf| {
            let text = self.layout.disk.read_saved(&path)?.ok()?;
            let scanner = &self.layout.settings_at(parent_of(&path)).scanner;
            Some((files::file_key(&path).into(), Version::new(&text, scanner, &[], &[], None).text))
        };
        under.chain([path.to_owned()]).filter_map(stored).collect()
    }
}

/// Erases the files at or under `keys`, and those of `names`.
fn erase(
    store: &Connection,
    project: &str,
    keys: &[PathBuf],
    mut names: BTreeSet<String>,
    texts_on_disk: &[String],
) -> Result<usize> {
    for key in keys {
        names.extend(keys_under(store, key)?);
    }
    let mut texts = BTreeSet::new();
    for text in texts_on_disk {
        texts.extend(ids(store, &format!("SELECT id FROM texts WHERE body = ? AND {HAS_WORDS}"), [text])?);
    }
    let copies = loop {
        names = with_other_names(store, names)?;
        texts.extend(texts_of(store, &names)?);
        let mut copies = holders(store, project, &texts)?;
        copies.retain(|(name, _)| !names.contains(name));
        // A file that had the same text and is gone counts as an earlier name, so its other versions go too.
        let count = names.len();
        names.extend(copies.iter().map(|(name, _)| name.clone()).filter(|it| files::is_gone(Path::new(it))));
        if names.len() == count {
            break copies;
        }
    };
    for (name, text) in &copies {
        let steps = "FROM steps WHERE path = ?1 AND ?2 IN (old, new)";
        for id in ids(store, &format!("SELECT change {steps}"), params![name, text])? {
            bar_from_undo(store, id)?;
        }
        store.execute(&format!("DELETE {steps}"), params![name, text])?;
        store.execute("DELETE FROM seen WHERE path = ? AND text = ?", params![name, text])?;
    }
    for name in &names {
        for id in ids(store, "SELECT change FROM steps WHERE path = ?", [name])? {
            bar_from_undo(store, id)?;
        }
        store.execute("DELETE FROM steps WHERE path = ?", [name])?;
        store.execute("DELETE FROM seen WHERE path = ?", [name])?;
        store.execute("UPDATE steps SET moved_from = NULL WHERE moved_from = ?", [name])?;
    }
    for key in keys {
        store.execute(&format!("DELETE FROM watched WHERE {AT_OR_UNDER}"), bounds(key))?;
    }
    drop_unused(store)?;
    names.extend(copies.into_iter().map(|(name, _)| name));
    Ok(names.len())
}

/// Returns each of the project's files that has had one of `texts`, with that text.
fn holders(store: &Connection, project: &str, texts: &BTreeSet<i64>) -> Result<Vec<(String, i64)>> {
    let own = places_of(store, project)?;
    let mut query = store.prepare(&format!("WITH {USED} SELECT path, text FROM used WHERE text NOT NULL"))?;
    let mut all: Vec<(String, i64)> =
        query.query_map([], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?;
    all.retain(|(name, text)| texts.contains(text) && Path::new(name).ancestors().any(|it| own.contains(it)));
    Ok(all)
}

/// A change that has lost a step can no longer be taken back whole.
fn bar_from_undo(store: &Connection, id: i64) -> Result<()> {
    store.execute("UPDATE changes SET state = 'seen' WHERE id = ? AND state IN ('begun', 'done')", [id])?;
    Ok(())
}

/// Returns whether any step was dropped.
fn drop_change(store: &Connection, id: i64, keeps_last_versions: bool) -> Result<bool> {
    let query = format!("DELETE FROM steps WHERE change = ? AND NOT (? AND {IS_LAST_VERSION})");
    let is_cut = store.prepare_cached(&query)?.execute(params![id, keeps_last_versions])? > 0;
    if is_cut {
        bar_from_undo(store, id)?;
    }
    Ok(is_cut)
}

pub(super) fn drop_unused(store: &Connection) -> Result<()> {
    Ok(store.execute_batch(
        "DELETE FROM changes WHERE id NOT IN (SELECT change FROM steps);
        DELETE FROM texts WHERE id NOT IN (
            SELECT text FROM seen UNION SELECT old FROM steps WHERE old IS NOT NULL
            UNION SELECT new FROM steps WHERE new IS NOT NULL)",
    )?)
}

/// Each change carries its project's limit of age, so that one project's settings never erase another's history.
pub(super) fn to_limits(store: &Connection, project: &str, limits: HistoryLimits) -> Result<()> {
    store.execute(
        "UPDATE changes SET days = ?1 WHERE project = ?2 AND days != ?1",
        params![limits.days, project],
    )?;
    let (now, mut is_cut) = (jiff::Timestamp::now().as_second(), false);
    for (day, keeps_last_versions) in [(DAY, true), (DAY * LAST_VERSION_LIVES, false)] {
        for id in ids(store, "SELECT id FROM changes WHERE time + days * ? < ?", [day, now])? {
            is_cut |= drop_change(store, id, keeps_last_versions)?;
        }
    }
    is_cut |= to_size(store, project, i64::from(limits.megabytes) * 1024 * 1024)?;
    if is_cut { drop_unused(store) } else { Ok(()) }
}

/// Drops the project's oldest changes until its texts fit. The newest change always stays.
fn to_size(store: &Connection, project: &str, max_bytes: i64) -> Result<bool> {
    let whole_store = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    if store.query_row(whole_store, [], |row| row.get::<_, i64>(0))? <= max_bytes {
        return Ok(false);
    }
    let size = "WITH own AS (SELECT old, new FROM steps JOIN changes ON id = change WHERE project = ?)
        SELECT coalesce(sum(size), 0) FROM texts WHERE id IN (SELECT old FROM own UNION SELECT new FROM own)";
    let fits = || store.query_row(size, [project], |row| row.get::<_, i64>(0)).map(|size| size <= max_bytes);
    let mut older = ids(store, "SELECT id FROM changes WHERE project = ? ORDER BY id", [project])?;
    older.pop();
    let mut is_cut = false;
    for keeps_last_versions in [true, false] {
        // Measuring is the slow part, so a twentieth of the changes go at a time.
        for batch in older.chunks(older.len() / 20 + 1) {
            if fits()? {
                return Ok(is_cut);
            }
            for &id in batch {
                is_cut |= drop_change(store, id, keeps_last_versions)?;
            }
        }
    }
    Ok(is_cut)
}
