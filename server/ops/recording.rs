//! Puts each change into the history as it is applied.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::error::Result;
use super::warnings::Warning;
use crate::change::{self, Change, Lock};
use crate::engine::Scope;
use crate::history::{History, State};
use crate::note::PublicText;
use crate::syntax::paths::{is_markdown, name_of, parent_of};

/// What the history makes of a change.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    ForUndo,
    /// The agents' settings may hold tokens, so only the Markdown is kept. That is too little for `undo`.
    MarkdownOnly,
    /// It takes back the change with this id.
    UndoOf(i64),
}

#[derive(Default)]
pub struct Recorded {
    pub can_undo: bool,
    /// The id by which the change can be undone.
    pub change_id: Option<usize>,
    pub warning: Option<Warning>,
}

pub fn history_of(scope: &Scope) -> History {
    History::open(&scope.workspace.layout, &scope.project())
}

/// Names a file without any secret that its name holds.
pub fn masked_name(scope: &Scope, path: &Path) -> PublicText {
    let settings = scope.workspace.layout.settings_at(parent_of(path));
    PublicText::from_outside(settings.scanner.redact(&scope.name(path)))
}

/// Returns the folders that the change will make. Ask before locking, which makes a tree's root.
pub fn missing_folders(scope: &Scope, change: &Change) -> Vec<PathBuf> {
    let disk = scope.workspace.disk();
    let places = change.files.iter().filter_map(|file| file.new_place());
    let missing = places.flat_map(|path| path.ancestors().skip(1).take_while(|it| disk.is_missing(it)));
    missing.map(PathBuf::from).collect::<BTreeSet<_>>().into_iter().collect()
}

pub fn apply(
    scope: &Scope,
    change: &Change,
    locks: &[Lock],
    keeping: Keeping,
    new_folders: &[PathBuf],
) -> Result<Recorded> {
    let mut history = history_of(scope);
    let (begun, undone) = match keeping {
        Keeping::ForUndo => (history.begin(change, State::Begun, new_folders), None),
        Keeping::UndoOf(id) => (history.begin(change, State::Undo, new_folders), Some(id)),
        Keeping::MarkdownOnly => {
            let files =
                change.files.iter().filter(|file| is_markdown(name_of(&file.path))).cloned().collect();
            (history.begin(&Change { files }, State::Seen, &[]), None)
        }
    };
    let applied = change::apply(change, locks);
    match (&begun, &applied) {
        (Some(begun), Ok(())) => history.finish(begun, undone),
        (Some(begun), Err(change::WriteError::RolledBack(..))) => history.cancel(begun),
        // What a failure left half done stays on record, for `undo`.
        _ => {}
    }
    applied?;
    let can_undo = begun.is_some() && keeping == Keeping::ForUndo;
    let change_id = begun.filter(|_| can_undo).and_then(|begun| usize::try_from(begun.id).ok());
    Ok(Recorded { can_undo, change_id, warning: history.take_warning().map(Warning::History) })
}
