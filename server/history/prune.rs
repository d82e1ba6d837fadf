//! Erases old changes, to keep a project's history within the age and the size that its settings allow.
//!
//! The table `steps` has a row for each file of each change, with the ids of its `old` and `new` texts.

use rusqlite::{Connection, params};

use super::Result;
use super::tables::{bar_from_undo, drop_unused, query_ids};
use crate::workspace::HistoryLimits;

/// The last version of a deleted note is kept this many times as long as other versions.
const LAST_VERSION_AGE_FACTOR: i64 = 4;
const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

/// An SQL condition for a row of `steps` that holds the last version of a deleted file: the file was not moved, and
/// nothing has happened at its path since.
const IS_LAST_VERSION: &str = "(steps.new IS NULL
    AND NOT EXISTS (SELECT 1 FROM steps later WHERE later.path = steps.path AND later.change > steps.change)
    AND NOT EXISTS (SELECT 1 FROM steps other WHERE other.change = steps.change AND other.moved_from = steps.path))";

/// Whether a pass of pruning also erases the last versions of deleted files.
#[derive(Clone, Copy, PartialEq)]
enum LastVersions {
    Keep,
    Erase,
}

/// Erases a change's rows in `steps`, apart from any that `last_versions` keeps. Returns whether it erased any.
fn drop_change(store: &Connection, id: i64, last_versions: LastVersions) -> Result<bool> {
    let query = format!("DELETE FROM steps WHERE change = ? AND NOT (? AND {IS_LAST_VERSION})");
    let has_dropped =
        store.prepare_cached(&query)?.execute(params![id, last_versions == LastVersions::Keep])? > 0;
    if has_dropped {
        // With some of its files erased, the change can no longer be taken back whole.
        bar_from_undo(store, id)?;
    }
    Ok(has_dropped)
}

/// Erases what is too old in any project, and what is too much in this one. Each change is stored with its project's
/// limit of age in the column `days`, so that one project's settings never erase another's history.
pub(super) fn erase_beyond_limits(store: &Connection, project: &str, limits: HistoryLimits) -> Result<()> {
    store.execute(
        "UPDATE changes SET days = ?1 WHERE project = ?2 AND days != ?1",
        params![limits.days, project],
    )?;
    let now = jiff::Timestamp::now().as_second();
    let mut has_dropped = false;
    // The first pass spares the last versions of deleted files. The second erases those too, at a greater age.
    for (seconds_per_allowed_day, last_versions) in [
        (SECONDS_PER_DAY, LastVersions::Keep),
        (SECONDS_PER_DAY * LAST_VERSION_AGE_FACTOR, LastVersions::Erase),
    ] {
        for id in query_ids(
            store,
            "SELECT id FROM changes WHERE time + days * ? < ?",
            [seconds_per_allowed_day, now],
        )? {
            has_dropped |= drop_change(store, id, last_versions)?;
        }
    }
    has_dropped |= erase_until_size_fits(store, project, i64::from(limits.megabytes) * 1024 * 1024)?;
    // The texts themselves go only once no row refers to them.
    if has_dropped { drop_unused(store) } else { Ok(()) }
}

/// Drops the project's oldest changes until its texts fit. The newest change always stays. Returns whether it erased
/// anything.
fn erase_until_size_fits(store: &Connection, project: &str, max_bytes: i64) -> Result<bool> {
    // If the whole database fits, so does the project, and nothing need be measured.
    let whole_store = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    if store.query_row(whole_store, [], |row| row.get::<_, i64>(0))? <= max_bytes {
        return Ok(false);
    }
    let size = "WITH own AS (SELECT old, new FROM steps JOIN changes ON id = change WHERE project = ?)
        SELECT coalesce(sum(size), 0) FROM texts WHERE id IN (SELECT old FROM own UNION SELECT new FROM own)";
    let fits = || store.query_row(size, [project], |row| row.get::<_, i64>(0)).map(|size| size <= max_bytes);
    let mut older_change_ids =
        query_ids(store, "SELECT id FROM changes WHERE project = ? ORDER BY id", [project])?;
    older_change_ids.pop();
    let mut has_dropped = false;
    // The last versions of deleted files go only if erasing all the others is not enough.
    for last_versions in [LastVersions::Keep, LastVersions::Erase] {
        // Measuring is the slow part, so a twentieth of the changes go at a time.
        for batch in older_change_ids.chunks(older_change_ids.len() / 20 + 1) {
            if fits()? {
                return Ok(has_dropped);
            }
            for &id in batch {
                has_dropped |= drop_change(store, id, last_versions)?;
            }
        }
    }
    Ok(has_dropped)
}
