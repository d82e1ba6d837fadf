//! Records a change in the history, before it is applied, so that `undo` can take back even one that was killed
//! halfway.

use std::path::PathBuf;

use super::error::{Error, Result};
use super::plan::{HistoryMode, Planned};
use super::warnings::Warning;
use crate::change::{Change, FileChange};
use crate::engine::Scope;
use crate::history::{ChangeState, History, PendingChange};
use crate::note::is_cursor_rule_path;
use crate::syntax::paths::{is_markdown, name_of};

/// Opens the history of the project that the scope belongs to.
pub fn history_of(scope: &Scope) -> History {
    History::open(&scope.workspace.layout, &scope.owning_project())
}

/// The history's record of the change that is being written.
pub(super) struct Recording {
    history: History,
    mode: HistoryMode,
    /// `None` if the history stored nothing.
    pending: Option<PendingChange>,
}

impl Recording {
    /// Stores `change`, which is `planned.change` restated against the saved files, as the plan may have been made
    /// against an editor's unsaved buffers. `new_folders` are the folders that the change creates.
    ///
    /// If the store fails, a change that discards text is refused, as that text would be lost. With the history
    /// turned off it goes ahead, since the user has chosen to do without `undo`.
    pub fn begin(scope: &Scope, planned: &Planned, change: &Change, new_folders: &[PathBuf]) -> Result<Self> {
        let mode = planned.history;
        let (state, new_folders) = match mode {
            HistoryMode::ForUndo => (ChangeState::Begun, new_folders),
            HistoryMode::UndoOf(_) | HistoryMode::FailedUndoOf(_) => (ChangeState::Undo, new_folders),
            // Too little of these is kept to take them back, so they get the state that `undo` passes over.
            HistoryMode::MarkdownOnly | HistoryMode::NotMemory | HistoryMode::SessionText => {
                (ChangeState::Seen, Default::default())
            }
        };
        let files = change.files.iter().filter(|file| is_recorded(file, mode)).cloned().collect();
        let mut history = history_of(scope);
        let pending = history.begin(&Change { files }, state, new_folders);
        if planned.discards_text && history.has_failed() {
            let cause = history.take_warning().unwrap_or("its store cannot be written".into());
            return Err(Error::HistoryFailed(cause));
        }
        Ok(Self { history, mode, pending })
    }

    /// Returns the id by which the change can be undone. `None` if it was not stored, or is not one that `undo` takes
    /// back.
    pub fn change_id(&self) -> Option<usize> {
        let pending = self.pending.as_ref().filter(|_| self.mode == HistoryMode::ForUndo)?;
        usize::try_from(pending.id).ok()
    }

    /// Notes that all of the change is on the disk.
    pub fn finish(&mut self) {
        let undone_change_id = match self.mode {
            HistoryMode::UndoOf(id) => Some(id),
            _ => None,
        };
        match (&self.pending, undone_change_id) {
            (Some(pending), _) => self.history.finish(pending, undone_change_id),
            // The undo itself was not stored, but the change that it took back must still be marked. If that fails,
            // the next undo finds the files as they were, and tries again.
            (None, Some(id)) => _ = self.history.set_state(id, ChangeState::Undone),
            (None, None) => {}
        }
        if let HistoryMode::FailedUndoOf(id) = self.mode {
            _ = self.history.set_state(id, ChangeState::Irreversible);
        }
    }

    /// Drops the record of a change of which nothing was applied.
    pub fn cancel(&mut self) {
        if let Some(pending) = self.pending.take() {
            self.history.cancel(&pending);
        }
    }

    pub fn take_warning(&mut self) -> Option<Warning> {
        self.history.take_warning().map(Warning::History)
    }
}

/// Whether the history keeps this file's part of the change. The removal of a copy that is not text, such as an adopted
/// picture, is not kept, as its original has the same bytes.
fn is_recorded(file: &FileChange, mode: HistoryMode) -> bool {
    // An edit or removal of the rule that memls generates for Cursor is not kept. An undo makes that rule afresh, as
    // an old copy may hold text that has become private.
    let refreshes_rule =
        is_cursor_rule_path(&file.path) && file.before.is_some() && file.new_path().is_none();
    let is_kept = match mode {
        HistoryMode::ForUndo | HistoryMode::UndoOf(_) | HistoryMode::FailedUndoOf(_) => true,
        // Such a change, as from `memls init`, also edits agents' settings, which may hold access tokens.
        HistoryMode::MarkdownOnly => is_markdown(name_of(&file.path)),
        // The file is memls's own, such as its list of trusted paths.
        HistoryMode::NotMemory => false,
        HistoryMode::SessionText => false,
    };
    let refreshes_generated_rule = refreshes_rule && super::cursor_rule::is_generated(file.old_text());
    is_kept && !file.removes_copy() && !refreshes_generated_rule
}
