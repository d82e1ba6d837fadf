//! Gives this project the history that it had under an earlier path.

use std::path::Path;

use super::error::HistoryError;
use super::reversal;
use crate::disk::resolve_given;
use crate::engine::Snapshot;
use crate::host::Environment;
use crate::note::{PublicText, public};
use crate::ops::error::Result;
use crate::write::recording::history_of;

/// Makes the history of the project that was at `old_project` this project's. Returns the message for the user.
pub fn take_over(environment: &Environment, old_project: &Path) -> Result<PublicText> {
    // `reversal` is the module of `undo` and `restore`, which open the workspace in the same way.
    let snapshot = Snapshot::open(environment, &reversal::open_options())?;
    let scope = snapshot.scope();
    let old_project = resolve_given(scope.cwd, old_project);
    let name = PublicText::from_outside(old_project.display());
    // If the old folder still has files, it is a project of its own and keeps its history. The exception is a move
    // such as `shop` to `shop/api`, after which the old folder cannot be empty, as it holds this project.
    let has_contents = scope.workspace.disk().holds_more_than(&old_project, /* entries */ 0);
    if has_contents && !scope.project().starts_with(&old_project) {
        return Err(HistoryError::ProjectStillThere(name).into());
    }
    let had_history = history_of(&scope).take_over(&old_project)?;
    if !had_history {
        return Err(HistoryError::NoHistoryAt(name).into());
    }
    Ok(public!("This project now has the history of {}.", name))
}
