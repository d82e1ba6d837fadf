//! Writes that a note replaces notes of other trees.

use super::paths::{describe, value_for};
use super::{Drafts, Located, target_of};
use crate::change::{Change, Edit};
use crate::note::{Role, Status};
use crate::refactor::supersede::supersede_in;
use crate::refactor::{Plan, Refusal, front, generated, index};
use crate::syntax::escape::inline;
use crate::workspace::{Workspace, status, unreached};

/// Retires each old note in its own tree, and sees that the new one is listed in its.
pub fn supersede(workspace: &Workspace, olds: &[Located], new: Located) -> Plan {
    let mut drafts = Drafts::new(workspace);
    for &old in olds {
        if old.shares_tree(new) {
            supersede_in(drafts.of(new.tree), old.note().rel(), new.note().rel())?;
        } else {
            supersede_from_afar(&mut drafts, old, new)?;
        }
    }
    Ok(drafts.finish())
}

fn supersede_from_afar(drafts: &mut Drafts, old: Located, new: Located) -> Plan<()> {
    [old, new]
        .iter()
        .try_for_each(|it| it.require_plain_note("take part in a supersession between trees"))?;
    refuse_retired(new)?;
    let mut successors = old.note().relations(Role::SupersededBy);
    if successors.any(|link| target_of(old.tree, old.note(), link).is_some_and(|it| it == new.path())) {
        return Ok(());
    }
    refuse_retired(old)?;
    let (rel, draft) = (old.note().rel(), drafts.of(old.tree));
    let said = index::own_summaries(&draft.tree, &[old.id]).into_values().flatten();
    let mut trail: Vec<String> = said.map(|(_, it)| format!("**The index said:** {}", inline(&it))).collect();
    match value_for(old.tree, new.path()) {
        Some(path) => draft.edit(rel, |note| front::add_value(note, "superseded_by", &path))?,
        None => {
            draft.edit(rel, |note| vec![front::set(note, "superseded", "true")])?;
            trail.insert(0, format!("**Replaced by:** {}", inline(&describe(old.tree, new.path()))));
        }
    }
    if !trail.is_empty() {
        draft.step(|tree| {
            let note = tree.note(old.id);
            let mut change = Change::editing(note, [Edit::append(&note.text, &trail.join("\n"), true)]);
            change.file(note, |file| file.receives = true);
            Ok(change)
        })?;
    }
    draft.step(|tree| Ok(index::remove_entries(tree, &[old.id])))?;
    generated::rebuild_around(draft, &[rel])?;
    // A relation is written only where both sides can have it.
    if let Some(path) = value_for(old.tree, new.path()).and(value_for(new.tree, old.path())) {
        drafts.of(new.tree).edit(new.note().rel(), |note| front::add_value(note, "supersedes", &path))?;
    }
    list_if_unreached(drafts, new)
}

pub fn refuse_retired(it: Located) -> Plan<()> {
    if status(it.tree, it.id) >= Status::Superseded { Err(Refusal::Retired(it.name())) } else { Ok(()) }
}

/// Gives a note an index line if nothing leads to it.
pub fn list_if_unreached(drafts: &mut Drafts, it: Located) -> Plan<()> {
    let draft = drafts.of(it.tree);
    crate::workspace::update_reach(&mut draft.tree);
    if unreached(&draft.tree, it.id).is_none() || it.note().card.is_private {
        return Ok(());
    }
    draft.step(|tree| Ok(index::list_note(tree, tree.card(it.id))))
}
