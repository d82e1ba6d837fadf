//! How much of its *budget*, the size that its dialect or the settings allow, a note's body uses. Hovers and hints
//! show it.

use crate::dialect::budget::Budget;
use crate::dialect::conkeeper;
use crate::note::{Kind, Note, Status};
use crate::workspace::Tree;

/// Returns the note's size against its budget. The `body_bytes` setting wins over the dialect's limit. `None` for
/// what is not meant to be kept short in this way: an index or entrypoint, a note about the past, or a session's
/// recap.
pub fn budget(tree: &Tree, note: &Note) -> Option<Budget> {
    let card = &note.card;
    // An entrypoint is Open Forge's index of one folder. `has_states` tells that the tree is in that format.
    let is_entrypoint = tree.traits().has_states && crate::dialect::open_forge::is_entrypoint(&card.rel);
    // A `TierRule` is a coding guideline in a folder such as `~/.claude/architectural-rules`. Agents load it as they do
    // a note.
    let is_note = matches!(card.kind, Kind::Note | Kind::Record | Kind::TierRule);
    let is_past = matches!(card.status, Status::History | Status::Archived);
    if !is_note || is_past || card.is_recap || is_entrypoint {
        return None;
    }
    // In the ConKeeper format, the tree's configuration file chooses a preset of limits with its `token_budget` key.
    // The preset is passed as a closure, so that the file is looked up only by a dialect whose budget needs it.
    let preset = || tree.card(tree.at(conkeeper::CONFIG)?).token_budget.as_deref();
    match tree.settings_for(&note.path).body_bytes {
        Some(limit) => Some(Budget::bytes(note, limit)),
        None => (tree.dialect(card).budget)(note, &preset),
    }
}
