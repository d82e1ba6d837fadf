//! Keeps a project's history with it when its folder is renamed. It also keeps the history of a removed git worktree
//! within reach of the repository's other checkouts.
//!
//! A folder is recognised by its *identity*: its inode and the time when it was made, which a rename keeps. A *key*
//! is the path under which the store has a file or a folder. `masked_key` makes one, by replacing any secret in the
//! path. `tables.rs` describes the tables.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::files::{self, folder_identity, folder_key, key_range_under};
use super::tables::{Origin, add_change, drop_unused, last_seen, query_paths};
use super::{BY_ANOTHER_PROGRAM, ChangeState, History, RecordedFile, Result};
use crate::disk::Disk;
use crate::vcs;

/// Each table and column that holds a path.
const PATH_COLUMNS: [(&str, &str); 10] = [
    ("changes", "project"),
    ("steps", "path"),
    ("steps", "moved_from"),
    ("seen", "path"),
    ("watched", "project"),
    ("watched", "given"),
    ("watched", "path"),
    ("projects", "path"),
    ("projects", "repository"),
    ("former_paths", "project"),
];

/// Each table and column that holds JSON with paths in it.
const JSON_COLUMNS: [(&str, &str); 4] =
    [("changes", "folders"), ("steps", "old_facts"), ("steps", "new_facts"), ("seen", "facts")];

impl History {
    /// Takes over the history of the project that was at `old`. Returns whether the store had any.
    pub fn take_over(&mut self, old: &Path) -> Result<bool> {
        let old = self.masked_key(Path::new(&folder_key(old))).to_string_lossy().into_owned();
        let query = "SELECT 1 FROM changes WHERE project = ?1 UNION SELECT 1 FROM watched WHERE project = ?1";
        if old == self.project || !self.read(|store| Ok(store.prepare(query)?.exists([&old])?))? {
            return Ok(false);
        }
        let origin = self.origin(BY_ANOTHER_PROGRAM);
        self.write(|store| move_project(store, &old, &origin))?;
        Ok(true)
    }

    /// Returns the paths that the project had before it was renamed.
    pub fn former_paths(&mut self) -> Result<Vec<PathBuf>> {
        let project = self.project.clone();
        self.read(|store| query_paths(store, "SELECT path FROM former_paths WHERE project = ?", &project))
    }

    /// Returns the other checkouts of the project's repository that are gone. Their history counts as the project's.
    pub fn removed_worktrees(&mut self) -> Result<Vec<PathBuf>> {
        let Some(repository) = repository_key(&self.layout.disk, &self.top) else { return Ok(Vec::new()) };
        let repository = self.masked_key(Path::new(&repository)).to_string_lossy().into_owned();
        let query = "SELECT path FROM projects WHERE repository = ?";
        let mut checkouts = self.read(|store| query_paths(store, query, &repository))?;
        checkouts.retain(|checkout| files::is_gone(&self.path_of_key(checkout)));
        Ok(checkouts)
    }

    /// Stores the identity of the project's folder and its git repository, by which `follow_rename` and
    /// `removed_worktrees` recognize it later.
    pub(super) fn register(&self, store: &Connection) -> Result<()> {
        let repository = repository_key(&self.layout.disk, &self.top);
        let repository =
            repository.map(|key| self.masked_key(Path::new(&key)).to_string_lossy().into_owned());
        register(store, &self.project, &self.top, repository)
    }

    /// If the store knows the project's folder under an earlier path, moves the history from that path to today's path.
    pub(super) fn follow_rename(&self, connection: &mut Connection) -> Result<()> {
        let Some(identity) = folder_identity(&self.top) else { return Ok(()) };
        let old_path = |store: &Connection| -> Result<Option<String>> {
            let query = "SELECT path FROM projects WHERE identity = ? AND path != ?";
            let old: Option<String> =
                store.query_row(query, [&identity, &self.project], |row| row.get(0)).optional()?;
            // A folder that is mounted in two places has not moved.
            Ok(old.filter(|old| folder_identity(Path::new(old)).as_ref() != Some(&identity)))
        };
        if old_path(connection)?.is_none() {
            return Ok(());
        }
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // The question is asked again under the lock, as another process may have moved the history meanwhile.
        if let Some(old) = old_path(&transaction)? {
            move_project(&transaction, &old, &self.origin(BY_ANOTHER_PROGRAM))?;
        }
        Ok(transaction.commit()?)
    }
}

/// Stores or updates the row of the project whose folder is `top`.
pub(super) fn register(store: &Connection, key: &str, top: &Path, repository: Option<String>) -> Result<()> {
    let row = params![key, folder_identity(top), repository];
    store
        .prepare_cached("INSERT OR REPLACE INTO projects (path, identity, repository) VALUES (?, ?, ?)")?
        .execute(row)?;
    Ok(())
}

/// Returns the key of the git folder that all worktrees of the repository share. `None` if `top` is no checkout.
pub(super) fn repository_key(disk: &Disk, top: &Path) -> Option<String> {
    vcs::repository_of(disk, top).map(|folder| folder_key(&folder))
}

/// Moves all that is stored of the project at `old` to `origin.project`. `origin` also gives the author of any change
/// that the move records.
fn move_project(store: &Connection, old: &str, origin: &Origin) -> Result<()> {
    // A file may have been seen at both its old and its new path. Only one text can be the last seen, so a change from
    // the old text to the new is recorded, which keeps both.
    let mut recorded_files = Vec::new();
    let query = "SELECT path FROM seen WHERE substr(path, 1, length(?1)) = ?1";
    // The range of the paths under a folder starts at the folder's path with a separator after it.
    let (old_with_separator, _) = key_range_under(old);
    for old_key in query_paths(store, query, &old_with_separator)? {
        let path = Path::new(&origin.project).join(old_key.strip_prefix(old).unwrap_or(&old_key));
        let Some(at_new_path) = last_seen(store, &path.to_string_lossy())? else { continue };
        let at_old_path = last_seen(store, &old_key.to_string_lossy())?;
        if at_old_path.as_ref().is_some_and(|at_old_path| !at_old_path.is_same_as(&at_new_path)) {
            recorded_files.push(RecordedFile {
                path,
                moved_from: None,
                old: at_old_path,
                new: Some(at_new_path),
            });
        }
    }
    rename(store, old, &origin.project)?;
    if !recorded_files.is_empty() {
        // `Seen` marks a change that memls only found on the disk, which `undo` passes over.
        add_change(store, origin, ChangeState::Seen, &recorded_files, &[])?;
    }
    store.execute(
        "INSERT OR IGNORE INTO former_paths (project, path) VALUES (?, ?)",
        [&origin.project, old],
    )?;
    // A row that the move deleted may have been the last to use a stored text.
    drop_unused(store)
}

/// Replaces `old` with `new` in every path at or under it. If a table already has a row for the resulting path, that
/// row stays and the old path's row is deleted.
pub(super) fn rename(store: &Connection, old: &str, new: &str) -> Result<()> {
    let (start, end) = key_range_under(old);
    // `?1` is `old`, `?2` and `?3` bound the paths under it, `?4` is `new`, and `?5` is `new` with a separator.
    for (table, column) in PATH_COLUMNS {
        let is_old = format!("({column} = ?1 OR {column} BETWEEN ?2 AND ?3)");
        let update = format!(
            "UPDATE OR IGNORE {table} SET {column} = ?4 || substr({column}, length(?1) + 1) WHERE {is_old}"
        );
        // In a move from `/shop` to `/shop/app`, the new paths lie under `old` too. `is_moved` excludes those paths, so
        // that they are neither moved again nor deleted.
        let is_new = format!("({column} = ?4 OR substr({column}, 1, length(?5)) = ?5)");
        // `?5 IS NULL` is never true. It is there because each statement must use all five parameters.
        let is_moved = if Path::new(new).starts_with(old) { is_new.as_str() } else { "(?5 IS NULL)" };
        let values = [old, &start, &end, new, &key_range_under(new).0];
        store.execute(&format!("{update} AND NOT {is_moved}"), values)?;
        // The update skipped each row whose new path already had a row, and such rows are now deleted. But in a move
        // from `/shop/app` to `/shop`, a row that is still under `old` may have just been moved there, so all stay.
        if !Path::new(old).starts_with(new) {
            store.execute(&format!("DELETE FROM {table} WHERE {is_old} AND NOT {is_moved}"), values)?;
        }
    }
    // In JSON, a path is replaced where it is a whole string (`"/old"`), or starts one (`"/old/`).
    let quoted = |path: &str| serde_json::to_string(path);
    let quoted_prefix = |path: &str| -> Result<String> {
        Ok(quoted(&format!("{path}{MAIN_SEPARATOR}"))?.trim_end_matches('"').to_owned())
    };
    let values = [quoted_prefix(old)?, quoted_prefix(new)?, quoted(old)?, quoted(new)?];
    for (table, column) in JSON_COLUMNS {
        let update = format!(
            "UPDATE {table} SET {column} = replace(replace({column}, ?1, ?2), ?3, ?4)
            WHERE instr({column}, ?1) OR instr({column}, ?3)"
        );
        store.execute(&update, values.clone())?;
    }
    Ok(())
}
