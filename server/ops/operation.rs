//! `Operation`, which every request that changes files implements, and `run`, which carries one out.
//!
//! A `Target` says which memory folder to act on, from `--root` and `--home`.

use std::path::PathBuf;

use super::error::{Error, Result};
use crate::change::Change;
use crate::disk::Disk;
use crate::engine::{Extent, Named, OpenError, OpenOptions, Scope, Snapshot, Target};
use crate::host::{Environment, claude};

use crate::note::{PublicText, public_struct};

use crate::write::diff::{self, FileDiff};
use crate::write::editor::EditsBy;
use crate::write::{self, Planned, Planner, Warning, warnings};

/// A request that changes files. It only says what to change: `run` adds the dry run, the locks, the history, and
/// the check that no git-ignored text lands in a file that git sees.
///
/// Most need only `plan`, and `open_options` if they name notes:
///
/// ```text
/// impl Operation for Renumber {
///     fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
///         options_for_writing(environment, target, &[self.record.clone()])
///     }
///
///     fn plan(&self, scope: &Scope) -> Result<Planned> {
///         let (tree, id) = scope.first_named_note()?;
///         Planned::of_refactoring(scope, tree, renumber(tree, id)?, &[])
///     }
/// }
/// ```
///
/// `select.rs` finds the named notes in the scope, and `planned.rs` has the ways to make a `Planned`.
pub trait Operation {
    /// Says which files to read. `plan` gets the notes named here from methods such as `Scope::first_named_note`.
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        options_for_writing(environment, target, &[])
    }

    /// Works out the change, and writes nothing. A real run calls it twice: once to learn which folders to lock, and
    /// again on freshly read files under the locks.
    fn plan(&self, scope: &Scope) -> Result<Planned>;

    /// Whether to warn of notes that could not be read, as the plan may have missed a link in them.
    fn warns_of_unread_files(&self) -> bool {
        true
    }

    /// Returns what the user is shown of each file. By default that is the whole diff in a dry run, else a summary.
    fn diffs(&self, scope: &Scope, change: &Change, is_dry_run: bool) -> Result<Vec<FileDiff>> {
        Ok(if is_dry_run { diff::full_diffs(scope, change) } else { diff::brief_diffs(scope, change) })
    }
}

/// Returns the options that read the whole project, with the target's tree and the notes to act on.
pub(super) fn options_for_writing(
    environment: &Environment,
    target: &Target,
    notes: &[PathBuf],
) -> Result<OpenOptions> {
    let root = if target.home { Some(home_memory(environment)?) } else { target.root.clone() };
    let named = Named { notes: notes.to_vec(), root, ..Named::default() };
    Ok(OpenOptions { named, home: target.home, extent: Extent::WholeProject })
}

/// Returns where Claude Code keeps the memory of the working folder's project.
pub(super) fn home_memory(environment: &Environment) -> Result<PathBuf> {
    Ok(claude::project_memory(environment, &Disk::default(), &environment.cwd).ok_or(OpenError::NoHome)?)
}

/// What was done, or in a dry run would be.
#[derive(serde::Serialize)]
pub struct Written {
    /// The diffs are whole in a dry run. Otherwise they hold only the lines that an index gained or lost.
    pub files: Vec<FileDiff>,
    pub remarks: Vec<PublicText>,
    pub warnings: Vec<Warning>,
    pub can_undo: bool,
    /// The number of the change in the history, if it was recorded.
    #[serde(skip)]
    pub change_id: Option<usize>,
}

public_struct!(Written: files, remarks, warnings, can_undo, change_id);

/// The files changed between a preview and the request to apply it.
#[derive(Debug, thiserror::Error)]
#[error("the files have changed since the change was shown")]
pub struct NotAsShown;

/// An operation, with the files that it was last planned from.
pub(super) struct Run<'a> {
    operation: &'a dyn Operation,
    target: &'a Target,
    snapshot: Snapshot,
    /// Whether a plan has been made from `snapshot`, so that the next plan must read the files again.
    is_snapshot_used: bool,
}

impl Planner for Run<'_> {
    type Error = Error;

    fn plan(&mut self) -> Result<Planned> {
        if self.is_snapshot_used {
            let environment = &self.snapshot.workspace.layout.environment;
            self.snapshot =
                Snapshot::open(environment, &self.operation.open_options(environment, self.target)?)?;
        }
        self.is_snapshot_used = true;
        self.operation.plan(&self.snapshot.scope())
    }

    fn scope(&self) -> Scope<'_> {
        self.snapshot.scope()
    }
}

impl<'a> Run<'a> {
    pub fn open(environment: &Environment, operation: &'a dyn Operation, target: &'a Target) -> Result<Self> {
        let snapshot = Snapshot::open(environment, &operation.open_options(environment, target)?)?;
        Ok(Self::starting_from(snapshot, operation, target))
    }

    /// Like `open`, for a caller that has just read the files.
    pub fn starting_from(snapshot: Snapshot, operation: &'a dyn Operation, target: &'a Target) -> Self {
        Self { operation, target, snapshot, is_snapshot_used: false }
    }

    /// Returns the files as they were last read.
    pub fn into_snapshot(self) -> Snapshot {
        self.snapshot
    }

    /// Previews the change in a dry run, and otherwise writes it.
    pub fn finish(&mut self, is_dry_run: bool) -> Result<Written> {
        if !is_dry_run {
            return self.write(None);
        }
        let (written, _fingerprint) = self.preview()?;
        Ok(written)
    }

    /// Returns what would be written, and its fingerprint: a hash by which `write` can tell that its plan is the same.
    pub fn preview(&mut self) -> Result<(Written, u64)> {
        let planned = write::preview(self)?;
        let files = self.operation.diffs(&self.scope(), &planned.change, /* is_dry_run */ true)?;
        let fingerprint = planned.fingerprint();
        Ok((self.report(planned, files, None), fingerprint))
    }

    /// Writes the change. Given the fingerprint of a preview, it refuses a change that differs from that preview.
    pub fn write(&mut self, previewed_fingerprint: Option<u64>) -> Result<Written> {
        let prepared = write::prepare(self)?;
        if previewed_fingerprint
            .is_some_and(|previewed_fingerprint| previewed_fingerprint != prepared.planned().fingerprint())
        {
            return Err(Error::failed(NotAsShown));
        }
        let files =
            self.operation.diffs(&self.scope(), &prepared.planned().change, /* is_dry_run */ false)?;
        let finished = prepared.commit(&self.scope(), EditsBy::Memls)?.finish();
        Ok(self.report(finished.planned, files, finished.change_id))
    }

    fn report(&self, planned: Planned, files: Vec<FileDiff>, change_id: Option<usize>) -> Written {
        let Planned { remarks, mut warnings, .. } = planned;
        if self.operation.warns_of_unread_files() {
            warnings.extend(warnings::unread_files(&self.scope()));
        }
        Written { files, remarks, warnings, can_undo: change_id.is_some(), change_id }
    }
}

/// Carries out `operation`, or in a dry run only says what it would do.
pub fn run(
    environment: &Environment,
    operation: &dyn Operation,
    target: &Target,
    is_dry_run: bool,
) -> Result<Written> {
    Run::open(environment, operation, target)?.finish(is_dry_run)
}
