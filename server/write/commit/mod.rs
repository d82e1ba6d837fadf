//! Records a prepared change and applies it. Only this file can call `apply`.
//!
//! `apply` writes all of a change or none. `staging` holds its temporary files, and `interrupt` holds back Ctrl-C
//! meanwhile.

mod apply;
mod in_use;
mod interrupt;
mod staging;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use apply::apply;

use super::editor::{EditsBy, for_saved_file};
use super::error::Result;
use super::locks::lock;
use super::plan::Planned;
use super::prepare::Prepared;
use super::recording::Recording;
use crate::change::{Change, Edit, FileChange, FileOutcome, WriteError, edits};
use crate::engine::Scope;
use crate::note::is_cursor_rule_path;
use crate::syntax::Span;

/// A change whose part for the disk is written. An editor may have the rest to apply.
pub struct Committed {
    planned: Planned,
    recording: Recording,
    /// The part that memls wrote itself.
    written: Change,
    locked_folders: BTreeSet<PathBuf>,
}

impl Prepared {
    /// Records the change in the history, writes the files that are not left to an editor, and releases the locks.
    pub fn commit(self, scope: &Scope, edits_by: EditsBy) -> Result<Committed> {
        // `new_folders` are the folders that are made for this change, which the history records too.
        let Self { planned, locked_folders, locks, new_folders } = self;
        // The whole change, for the history, and the part of it that memls writes itself.
        let mut as_saved = Change::default();
        let mut written = Change::default();
        for file in &planned.change.files {
            // The change restated for the file on disk, whose byte-order mark and line endings an editor may hide.
            let saved = for_saved_file(scope.workspace.disk(), file.clone());
            // Even for an editor, memls itself writes a new file, a file that receives moved text, and Cursor's rule.
            if edits_by.is_for_disk(file) {
                let saved = saved?;
                written.files.push(saved.clone());
                as_saved.files.push(saved);
            } else {
                // The editor applies this one. If the file has unsaved edits, `saved` is an error, and the history
                // takes the change as it was planned, with that unsaved text.
                as_saved.files.push(saved.unwrap_or_else(|_| file.clone()));
            }
        }
        let mut recording = Recording::begin(scope, &planned, &as_saved, &Vec::from_iter(new_folders))?;
        if let Err(error) = apply(&written) {
            // A change that was rolled back is taken off the record. One that was left half done stays, for `undo`.
            if matches!(error, WriteError::RolledBack { .. }) {
                recording.cancel();
            }
            return Err(error.into());
        }
        // What an editor holds may never be saved, so such a change stays on record as only begun.
        if written.files.len() == as_saved.files.len() {
            recording.finish();
        }
        drop(locks);
        apply::remove_empty_folders(&planned.folders_to_remove_if_empty);
        Ok(Committed { planned, recording, written, locked_folders })
    }
}

/// What is known of an editor's documents after it failed to apply its part of a change.
#[derive(Clone, Copy, PartialEq)]
pub enum EditorState {
    Unchanged,
    /// The editor may have removed some of the moved text already.
    MayBePartlyEdited,
}

pub struct Finished {
    /// The plan as it was carried out.
    pub planned: Planned,
    /// The id by which it can be undone, if the history recorded it.
    pub change_id: Option<usize>,
}

impl Committed {
    pub fn written_paths(&self) -> impl Iterator<Item = &Path> {
        self.written.files.iter().map(|file| file.path.as_path())
    }

    /// Ends the write, which can then no longer be abandoned.
    pub fn finish(mut self) -> Finished {
        self.planned.warnings.extend(self.recording.take_warning());
        Finished { planned: self.planned, change_id: self.recording.change_id() }
    }

    /// Reverts what was written, because the editor did not apply its part. If the editor may have removed
    /// moved text, the files that received that text stay. Returns whether any written file stays.
    pub fn abandon(mut self, editor: EditorState) -> bool {
        let is_editor_unchanged = editor == EditorState::Unchanged;
        // A generated Cursor rule never holds the only copy of any text, so it is always reverted.
        let (to_revert, kept): (Vec<_>, Vec<_>) = self
            .written
            .files
            .iter()
            .partition(|file| is_editor_unchanged || is_cursor_rule_path(&file.path));
        let reversal = Change { files: to_revert.into_iter().map(reversed).collect() };
        let is_reverted = lock(&self.locked_folders).is_ok_and(|_locks| apply(&reversal).is_ok());
        if is_reverted && is_editor_unchanged {
            self.recording.cancel();
        }
        !is_reverted || !kept.is_empty()
    }
}

/// Returns the change that takes back the writing of one file: it gets its old text, or is deleted if it was new.
fn reversed(file: &FileChange) -> FileChange {
    let text = file.new_text();
    FileChange {
        path: file.path.clone(),
        edits: vec![Edit::replace(Span::new(0, text.len()), file.old_text())],
        before: Some(Arc::new(text)),
        outcome: if file.before.is_some() { FileOutcome::Stays } else { FileOutcome::Deleted },
        ..FileChange::default()
    }
}

/// Writes the merge driver's result. That file is git's own and in no tree, so it needs no lock and no history.
pub fn replace_merge_result(path: PathBuf, old: Arc<String>, new: &str) -> Result<()> {
    let file =
        FileChange { path, edits: edits::between(&old, new), before: Some(old), ..FileChange::default() };
    Ok(apply(&Change { files: vec![file] })?)
}

#[cfg(test)]
pub fn apply_for_test(change: &Change) {
    apply(change).unwrap();
}
