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
            // If the user or agent typed the new text (`is_callers_text`), a title or a short line of it may match an
            // ignored note by chance. Such a match gets only the warning.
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
    // Text that moves from a checkout to a place in no checkout cannot be committed, so it is not exposed. If neither
    // file is in a checkout, as before `git init`, the exposure counts, as the ignore files show the user's intent.
    found.retain(|exposure| is_in_checkout(&exposure.to) || !is_in_checkout(&exposure.from));
    // memls generates a rule file for Cursor from a project's memory. The generator itself leaves out the files that
    // git ignores, so that rule needs no guard here.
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
