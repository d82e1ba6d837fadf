//! What `undo` and `restore` share: a change that brings earlier text back.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::diff::FileDiff;
use super::error::{Error, Result};
use super::history_diff::Privacy;
use super::recording::{self, Keeping, Recorded, history_of, masked_name};
use super::warnings::Warning;
use super::write::{self, Planned, Written};
use crate::change::{Edit, FileChange, FileOutcome, WriteError, edits};
use crate::engine::{Scope, ScopeOptions, Snapshot};
use crate::history::{self, History, Version};
use crate::note::{PublicText, counted};

pub struct Reversal {
    pub planned: Planned,
    keeping: Keeping,
    /// The permissions that files had before they were deleted.
    modes: Vec<(PathBuf, u32)>,
    /// The folders to remove if they are empty afterwards.
    pub(super) folders: Vec<PathBuf>,
    /// The files that are not UTF-8, each with the name under which its bytes are kept.
    pub(super) unreadable: Vec<(PathBuf, PathBuf)>,
    /// The copies to remove of files that are no text, each with its original.
    pub(super) copies: Vec<(PathBuf, PathBuf)>,
}

/// Reads the project and its memory in the home folder, whose private notes decide what a diff may show.
pub(super) fn open() -> Result<Snapshot> {
    Ok(Snapshot::open(&ScopeOptions { home: true, ..ScopeOptions::default() })?)
}

pub(super) fn history_if_on(scope: &Scope) -> Result<History> {
    Some(history_of(scope)).filter(History::is_on).ok_or(Error::HistoryOff)
}

/// Returns the saved text of a file, or `None` if there is no such file.
pub(super) fn saved_text(scope: &Scope, path: &Path) -> Result<Option<Arc<String>>> {
    let contents = scope.workspace.disk().read_saved(path);
    contents.transpose().map_err(|reason| Error::UnreadableState(path.to_owned(), reason))
}

impl Reversal {
    pub(super) fn new(keeping: Keeping) -> Self {
        Self {
            planned: Planned::default(),
            keeping,
            modes: Vec::new(),
            folders: Vec::new(),
            unreadable: Vec::new(),
            copies: Vec::new(),
        }
    }

    /// Makes `version` the file at `to`, in place of `now`: a path and its text. `filled` is the version's text with
    /// the secrets that could be put back, and the number of the others.
    pub(super) fn bring_back(
        &mut self,
        scope: &Scope,
        now: Option<(&Path, Arc<String>)>,
        to: &Path,
        version: &Version,
        filled: (String, usize),
    ) {
        let (text, redacted) = filled;
        if redacted > 0 {
            self.planned
                .warnings
                .push(Warning::StaysRedacted(masked_name(scope, to), counted(redacted, "secret")));
        }
        let file = match now {
            Some((path, now)) => FileChange {
                path: path.to_owned(),
                edits: edits::between(&now, &text),
                outcome: if path == to { FileOutcome::Stays } else { FileOutcome::MovesTo(to.to_owned()) },
                receives: text.len() > now.len(),
                before: Some(now),
                copy_of: None,
            },
            None => {
                self.modes.extend(version.mode().map(|mode| (to.to_owned(), mode)));
                FileChange {
                    path: to.to_owned(),
                    edits: vec![Edit::insert(0, text)],
                    ..FileChange::default()
                }
            }
        };
        self.planned.change.files.push(file);
    }

    /// Runs `apply` with the unreadable files emptied, and puts their bytes back if it fails.
    fn with_bytes_aside(&self, apply: impl FnOnce() -> Result<Recorded>) -> Result<Recorded> {
        let mut emptied = Vec::new();
        let all_emptied = self.unreadable.iter().try_for_each(|(path, aside)| {
            history::empty_into(path, aside).map_err(|error| WriteError::RolledBack(path.clone(), error))?;
            emptied.push((path, aside));
            Ok(())
        });
        all_emptied
            .and_then(|()| apply())
            .inspect_err(|_| emptied.iter().for_each(|(path, aside)| _ = history::refill_from(path, aside)))
    }

    /// The change needs no second plan under the lock: it depends only on its files, which are verified.
    pub(super) fn carry_out(mut self, scope: &Scope, is_dry_run: bool) -> Result<Written> {
        let change = &self.planned.change;
        let mut privacy = Privacy::new(scope);
        let mut files: Vec<FileDiff> =
            change.files.iter().map(|file| privacy.diff_of(file, is_dry_run)).collect::<Result<_>>()?;
        let (mut can_undo, mut change_id) = (false, None);
        if !is_dry_run {
            let new_folders = recording::missing_folders(scope, change);
            let locks = write::lock(scope, change)?;
            let recorded = self
                .with_bytes_aside(|| recording::apply(scope, change, &locks, self.keeping, &new_folders))?;
            self.modes.iter().for_each(|(path, mode)| _ = history::set_mode(path, *mode));

            if let Keeping::UndoOf(id) = self.keeping
                && change.is_empty()
            {
                history_of(scope).mark_undone(id)?;
            }
            (can_undo, change_id) = (recorded.can_undo, recorded.change_id);
            self.planned.warnings.extend(recorded.warning);
        }
        for (copy, original) in &self.copies {
            // The history does not have its bytes, so it goes only while the original has them.
            let disk = scope.workspace.disk();
            let is_spare =
                disk.have_same_bytes(copy, original) && disk.real_path(copy) != disk.real_path(original);
            let name = masked_name(scope, copy);
            if is_spare && (is_dry_run || history::remove_copy(copy).is_ok()) {
                files.push(FileDiff { lines: PublicText::default(), old_path: Some(name), new_path: None });
            } else {
                self.planned.warnings.push(Warning::MayBeOnlyCopy(name));
            }
        }
        if !is_dry_run {
            history::remove_empty_folders(&self.folders);
        }
        Ok(Written {
            files,
            remarks: self.planned.remarks,
            warnings: self.planned.warnings,
            can_undo,
            change_id,
        })
    }
}
