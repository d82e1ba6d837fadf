//! Guards against *exposure*: a change that copies or moves text from a file that git ignores into one that git
//! sees, from where it could be committed.

use std::path::Path;

use super::error::{Error, Result};
use super::plan::{HistoryMode, Planned};
use super::warnings::{MAX_NAMED, Warning};
use crate::change::{Change, FileChange};
use crate::engine::Scope;
use crate::note::{Note, is_cursor_rule_path, privacy};
use crate::syntax::paths::parent_of;
use crate::vcs::checkout_of;
use crate::workspace::{Exposure, IgnoredText};

/// Refuses a change that exposes text, unless the user's command names the file that receives it. Private text and
/// secrets are refused even then. Returns a warning for each exposure that is allowed.
pub(super) fn check(scope: &Scope, planned: &Planned) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    for exposure in exposures(scope, &planned.change) {
        if planned.newly_ignored.contains(&exposure.to) {
            continue;
        }
        let from = scope.name(&exposure.from);
        let to = scope.name(&exposure.to);
        // An undo only puts text back where it was, so it is never refused.
        if !matches!(planned.history, HistoryMode::UndoOf(_)) {
            if takes_hidden_text(scope, &planned.change, &exposure) {
                return Err(Error::WouldExposeHidden(from, to));
            }
            // A short phrase that the user or agent typed may match an ignored note by chance.
            let may_be_chance = planned.is_callers_text && !exposure.is_long;
            if !planned.named_destinations.contains(&exposure.to) && !may_be_chance {
                return Err(Error::WouldExpose(from, to));
            }
        }
        warnings.push(Warning::NoLongerIgnored(from, to));
    }
    warnings.truncate(MAX_NAMED);
    Ok(warnings)
}

/// Whether the change would put text that git ignores where git sees it.
pub fn exposes(scope: &Scope, change: &Change) -> bool {
    !exposures(scope, change).is_empty()
}

fn exposures(scope: &Scope, change: &Change) -> Vec<Exposure> {
    if change.is_empty() {
        return Vec::new();
    }
    let workspace = scope.workspace;
    let is_in_checkout = |path: &Path| checkout_of(workspace.disk(), parent_of(path)).is_some();
    let mut found = IgnoredText::of(&workspace.layout, workspace.trees()).exposed_by(change);
    // Text that moves out of the checkout cannot be committed to it. Where there is no checkout, as before `git init`,
    // the ignore files still say what is to stay out of git.
    found.retain(|exposure| is_in_checkout(&exposure.to) || !is_in_checkout(&exposure.from));
    // The Cursor rule that memls generates has left out already each file that it would expose.
    found.retain(|exposure| !is_cursor_rule_path(&exposure.to));
    found
}

/// Whether the exposed text includes a secret or private text.
fn takes_hidden_text(scope: &Scope, change: &Change, exposure: &Exposure) -> bool {
    let Some((tree, id)) = scope.workspace.find(&exposure.from) else { return false };
    let note = tree.note(id);
    let takes_hidden_piece = |file: &FileChange| {
        // The note itself moves, with all that it holds.
        if file.path == note.path {
            return hidden_pieces(note).next().is_some();
        }
        let new_text = file.new_text();
        hidden_pieces(note).any(|piece| new_text.contains(piece) && !file.old_text().contains(piece))
    };
    change.files.iter().filter(|file| file.destination() == Some(&exposure.to)).any(takes_hidden_piece)
}

/// Returns the note's secrets, and the lines of its private text.
fn hidden_pieces(note: &Note) -> impl Iterator<Item = &str> {
    let secrets = note.secrets.iter().map(|secret| note.slice(secret.span));
    secrets.chain(note.private.iter().flat_map(|span| privacy::lines_of_block(note.slice(*span))))
}
