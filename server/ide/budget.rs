//! How much of its *budget*, the size that its dialect or the settings allow, a note's body uses. Hovers and hints
//! show it.

use crate::dialect::budget::Budget;
use crate::dialect::conkeeper;
use crate::note::{Kind, Note, Status};
use crate::workspace::Tree;

/// Returns `None` for a note that has no budget.
pub fn budget(tree: &Tree, note: &Note) -> Option<Budget> {
    let card = &note.card;
    let is_entrypoint = tree.traits().has_states && crate::dialect::open_forge::is_entrypoint(&card.rel);
    let is_note = matches!(card.kind, Kind::Note | Kind::Record | Kind::TierRule);
    let is_past = matches!(card.status, Status::History | Status::Archived);
    if !is_note || is_past || card.is_recap || is_entrypoint {
        return None;
    }
    // Only a ConKeeper tree has a preset, which its configuration file names.
    let preset = || tree.card(tree.at(conkeeper::CONFIG)?).token_budget.as_deref();
    match tree.settings_for(&note.path).body_bytes {
        Some(limit) => Some(Budget::bytes(note, limit)),
        None => (tree.dialect(card).budget)(note, &preset),
    }
}
