//! Lists the changes that memls itself made in a project, so that the viewer can offer to undo any of them.

use std::collections::BTreeSet;
use std::path::Path;

use crate::engine::Scope;
use crate::history::{ChangeState, History, RecordedChange, RecordedFile};
use crate::host::Environment;
use crate::note::PublicText;
use crate::ops::error::Result;
use crate::syntax::dates::local_time;
use crate::workspace::Layout;
use crate::write::diff::FileDiff;
use crate::write::recording::history_of;
use crate::write::warnings::masked_name;

/// One page of memls's changes, newest first.
pub struct RecentChanges {
    pub changes: Vec<RecentChange>,
    /// How many changes all the pages have.
    pub total: usize,
    pub is_history_on: bool,
}

pub struct RecentChange {
    pub id: i64,
    pub local_time: PublicText,
    /// The command that made it, such as `memls move`.
    pub by: PublicText,
    pub state: UndoState,
    /// What happened to each file. The diffs have no lines.
    pub files: Vec<FileDiff>,
}

pub enum UndoState {
    Undoable,
    Undone,
    /// An undo could put nothing of it back.
    Irreversible,
    /// It was made on a git branch whose files are not checked out.
    OnOtherBranch,
}

/// Returns `count` of the project's changes, after the newest `skip`.
pub fn list(scope: &Scope, skip: usize, count: usize) -> Result<RecentChanges> {
    let mut history = history_of(scope);
    let ids = history.own_change_ids()?;
    let undoable_ids = history.undoable_ids()?;
    let mut changes = Vec::new();
    for &id in ids.iter().skip(skip).take(count) {
        let Some(recorded) = history.recorded_change(id)? else { continue };
        let state = match recorded.state {
            ChangeState::Undone => UndoState::Undone,
            ChangeState::Irreversible => UndoState::Irreversible,
            _ if undoable_ids.contains(&id) => UndoState::Undoable,
            _ => UndoState::OnOtherBranch,
        };
        changes.push(RecentChange {
            id,
            local_time: PublicText::from_outside(local_time(&recorded.time)),
            by: PublicText::from_outside(&recorded.author),
            state,
            files: files_of(scope, &recorded),
        });
    }
    Ok(RecentChanges { changes, total: ids.len(), is_history_on: history.is_on() })
}

fn files_of(scope: &Scope, recorded: &RecordedChange) -> Vec<FileDiff> {
    let files = &recorded.recorded_files;
    let paths: BTreeSet<&Path> = files.iter().map(|file| &*file.path).collect();
    // A move is recorded at both its paths, and is listed once. A copy has an origin too, which the change lacks.
    let origins: BTreeSet<&Path> = files.iter().filter_map(|file| file.moved_from.as_deref()).collect();
    let describe = |file: &RecordedFile| {
        let moved_from = file.moved_from.as_deref().filter(|from| paths.contains(from));
        let old_path = moved_from.or(file.old.as_ref().map(|_| &*file.path));
        FileDiff {
            old_path: old_path.map(|path| masked_name(scope, path)),
            new_path: file.new.as_ref().map(|_| masked_name(scope, &file.path)),
            lines: PublicText::default(),
        }
    };
    let mut listed: Vec<FileDiff> =
        files.iter().filter(|file| !origins.contains(&*file.path)).map(describe).collect();
    // A file that was created, moved or deleted tells most about a change, so the edited files come last.
    listed.sort_by_key(|file| file.old_path == file.new_path);
    listed
}

/// Whether the change with this id has been taken back. A history that cannot be read knows of no undo.
pub fn is_undone(environment: &Environment, id: usize) -> bool {
    let mut history = History::open(&Layout::new(environment.clone(), Vec::new()), &environment.cwd);
    history.state_of(id.try_into().unwrap_or_default()).is_ok_and(|state| state == Some(ChangeState::Undone))
}
