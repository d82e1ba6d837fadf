//! Earlier versions of memory, in one SQLite database in the user's state folder, called the *store*.
//! `docs/history.md` describes the format.
//!
//! Versions come in through `record.rs`, for memls's own changes, and `observe.rs`, for those of other programs.
//! `read.rs` and `revisions.rs` give them back. A store that cannot be used records nothing and leaves one warning;
//! the caller decides whether to go on.
//!
//! The other modules:
//!
//! - `recorded`: the types of a stored change.
//! - `version`: one stored text, with its secrets cut out.
//! - `store`: opening the database file, and setting a damaged one aside.
//! - `migrate`: the schema.
//! - `tables`: the queries that the others share.
//! - `keys`: a file's *key*, the path under which it is stored.
//! - `files`: what is asked of the file system.
//! - `moves`: the moves that the changes show.
//! - `gone_files`: renames that nothing recorded.
//! - `projects`: following a project whose folder is renamed.
//! - `branch`: which changes `undo` is offered on a git branch.
//! - `prune`: erasing what is too old or too much.
//! - `scrub`: cutting out a secret that was found late.
//! - `forget`: erasing all of one file.

mod branch;
mod files;
mod forget;
mod gone_files;
mod keys;
mod migrate;
mod moves;
mod observe;
mod projects;
mod prune;
mod read;
mod record;
mod recorded;
mod revisions;
mod scrub;
mod store;
mod tables;
#[cfg(test)]
mod tests;
mod version;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use crate::note::{PublicText, public};
use crate::syntax::paths::parent_of;
use crate::workspace::{Layout, Settings};
pub use observe::{Observed, WatchedPaths};
pub use record::PendingChange;
pub use recorded::{ChangeState, RecordedChange, RecordedFile};
pub use revisions::Revision;
pub use store::StoreError;
pub use version::{RestoredText, Version};

/// How long to wait for a locked store: long enough for twenty processes to take their turns on a slow disk.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);
/// The language server waits less, as it answers no keystroke while it records a command.
const EDITOR_TIMEOUT: Duration = Duration::from_millis(250);

/// The author of a change that memls found on the disk, with no way to tell who made it.
pub const BY_ANOTHER_PROGRAM: &str = "another program";

type Result<T> = std::result::Result<T, StoreError>;

/// One project's view of the store. The database is opened when it is first needed.
pub struct History {
    /// A copy of the caller's layout, so that the workspace stays free to change. It has no open buffers, as only
    /// saved text is recorded.
    layout: Layout,
    /// The project's folder, with links resolved.
    top: PathBuf,
    /// The name under which the store has the project: the path `top`, with any secret in it masked.
    project: String,
    settings: Arc<Settings>,
    connection: Option<Connection>,
    /// Set once the store has failed, so that a locked one is waited for only once.
    has_failed: bool,
    /// How long to wait for a store that another process has locked.
    timeout: Duration,
    warning: Option<PublicText>,
}

impl History {
    /// Touches no file yet, and so cannot fail.
    pub fn open(layout: &Layout, project: &Path) -> Self {
        let top = PathBuf::from(files::folder_key(project));
        let settings = layout.settings_at(project);
        // With no command, memls runs as the language server.
        let is_editor = matches!(layout.environment.command.as_deref(), None | Some("lsp"));
        Self {
            layout: layout.without_buffers(),
            // A secret in a folder's name must not reach the store.
            project: keys::masked(&top, &settings.scanner).to_string_lossy().into_owned(),
            top,
            settings,
            connection: None,
            has_failed: false,
            timeout: if is_editor { EDITOR_TIMEOUT } else { DEFAULT_TIMEOUT },
            warning: None,
        }
    }

    /// Makes a store that another process holds count as failed after `timeout`.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub fn is_on(&self) -> bool {
        keeps_history(&self.settings)
    }

    /// Whether the store could not be used. A history that is merely turned off has not failed.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Returns the warning that the store cannot be used. Only the first process to ask gets it, and leaves a marker
    /// file that silences the others. The next write that succeeds removes the marker.
    pub fn take_warning(&mut self) -> Option<PublicText> {
        let is_first_warning = self.warning.is_some() && store::mark_as_warned(self.folder());
        self.warning.take().filter(|_| is_first_warning)
    }

    fn folder(&self) -> Option<&Path> {
        self.layout.environment.state_folder.as_deref()
    }

    /// Returns the settings that hold for a file, unless they turn history off.
    fn settings_for(&self, path: &Path) -> Option<Arc<Settings>> {
        Some(self.layout.settings_at(parent_of(path))).filter(|settings| keeps_history(settings))
    }

    /// Runs `work` on one consistent state of the store. With no store yet, the answer is the default.
    fn read<T: Default>(&mut self, work: impl Fn(&Connection) -> Result<T>) -> Result<T> {
        if self.connection.is_none() && !self.folder().is_some_and(store::exists) {
            return Ok(T::default());
        }
        self.transact(TransactionBehavior::Deferred, &work)
    }

    /// Runs `work` whole or not at all, while no other process writes.
    fn write<T>(&mut self, work: impl Fn(&Connection) -> Result<T>) -> Result<T> {
        let result = self.transact(TransactionBehavior::Immediate, &work)?;
        // The store works, so its next failure is to be reported again.
        if self.warning.is_none() {
            store::unmark_as_warned(self.folder());
        }
        Ok(result)
    }

    /// Runs `work` in a transaction. If the database file is corrupt, it is set aside, and `work` runs on a new one.
    fn transact<T>(
        &mut self,
        behavior: TransactionBehavior,
        work: &dyn Fn(&Connection) -> Result<T>,
    ) -> Result<T> {
        let folder = self.folder().ok_or(StoreError::NoFolder)?.to_owned();
        match self.transact_once(&folder, behavior, work) {
            Err(error) if error.is_damage() => {
                if let Some(aside) = store::set_aside(&folder, self.timeout)? {
                    store::unmark_as_warned(Some(&folder));
                    let aside = PublicText::from_outside(aside.display());
                    self.warning =
                        Some(public!("the history was damaged, and starts again. The old one is {}", aside));
                }
                self.transact_once(&folder, behavior, work)
            }
            result => result,
        }
    }

    /// Connects if need be, and runs `work`. A failure drops the connection, so the next call opens the file afresh.
    fn transact_once<T>(
        &mut self,
        folder: &Path,
        behavior: TransactionBehavior,
        work: &dyn Fn(&Connection) -> Result<T>,
    ) -> Result<T> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                let mut connection = store::connect(folder, self.timeout)?;
                self.follow_rename(&mut connection)?;
                connection
            }
        };
        let transaction = connection.transaction_with_behavior(behavior)?;
        // Each write also notes the identity of the project's folder, by which it is found again after a rename.
        if matches!(behavior, TransactionBehavior::Immediate) {
            self.register(&transaction)?;
        }
        let result = work(&transaction)?;
        transaction.commit()?;
        self.connection = Some(connection);
        Ok(result)
    }

    /// Runs `work`, unless the history is off or has already failed. An error becomes the warning that
    /// `take_warning` returns.
    fn run_or_warn<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        if !self.is_on() || self.has_failed {
            return None;
        }
        match work(self) {
            Ok(result) => Some(result),
            Err(error) => {
                self.has_failed = true;
                self.warning =
                    Some(public!("earlier versions are not being kept: {}", PublicText::from_outside(error)));
                None
            }
        }
    }
}

/// Whether versions are stored. Not while the settings cannot be read: they may have turned history off, or named
/// more kinds of secret.
fn keeps_history(settings: &Settings) -> bool {
    settings.history.is_enabled && !settings.is_blocked()
}
