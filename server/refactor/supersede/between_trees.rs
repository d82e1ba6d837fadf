//! Writes that a note replaces a note of another tree. A name or a number is looked up in one tree only, so the two
//! refer to each other by path, or in words if no path would work on a colleague's machine.

use crate::change::{Change, Edit};
use crate::note::Role;
use crate::refactor::draft::Drafts;
use crate::refactor::portable_paths::{describe_location, portable_path_for};
use crate::refactor::redirect::target_of;
use crate::refactor::{Located, Plan, front, generated, index};
use crate::syntax::escape::inline;

/// Marks `old` as superseded and removes its index line. Words that only that line had move to the end of `old`. `new`
/// gets a line in its own index if nothing leads to it. Does nothing if `old` names `new` as its successor already.
pub(super) fn supersede_between_trees(drafts: &mut Drafts, old: Located, new: Located) -> Plan<()> {
    [old, new].iter().try_for_each(|located| {
        located.require_plain_note("take part in a supersession between memory folders")
    })?;
    new.require_in_force()?;
    let mut successors = old.note().relations(Role::SupersededBy);
    if successors.any(|link| target_of(old.tree, old.note(), link).is_some_and(|path| path == new.path())) {
        return Ok(());
    }
    old.require_in_force()?;
    let rel = old.note().rel();
    let draft = drafts.of(old.tree);
    let index_summaries = index::unique_summaries(&draft.tree, &[old.id]).into_values().flatten();
    // These lines go at the end of the old note. They keep the words of its index line, which is about to be removed.
    let mut closing_lines: Vec<String> =
        index_summaries.map(|summary| format!("**The index said:** {}", inline(&summary))).collect();
    match portable_path_for(old.tree, new.path()) {
        Some(path) => draft.edit(rel, |note| front::add_value(note, "superseded_by", &path))?,
        None => {
            draft.edit(rel, |note| vec![front::set(note, "superseded", "true")])?;
            closing_lines
                .insert(0, format!("**Replaced by:** {}", inline(&describe_location(old.tree, new.path()))));
        }
    }
    if !closing_lines.is_empty() {
        draft.step(|tree| {
            let note = tree.note(old.id);
            let mut change =
                Change::editing(note, [Edit::append_block(&note.text, &closing_lines.join("\n"))]);
            // A file that receives text is written first, so a killed process cannot lose the words of the index line.
            change.amend_file(note, |file| file.receives_text = true);
            Ok(change)
        })?;
    }
    draft.step(|tree| Ok(index::remove_entries(tree, &[old.id])))?;
    // Generated indexes, such as the entrypoint of the old note's folder, are made again from their files.
    generated::rebuild_around(draft, &[rel])?;
    // `new` gets `supersedes` only if `old` got `superseded_by` above, and a path works in this direction too.
    if let Some(path) = portable_path_for(old.tree, new.path()).and(portable_path_for(new.tree, old.path())) {
        drafts.of(new.tree).edit(new.note().rel(), |note| front::add_value(note, "supersedes", &path))?;
    }
    index::list_if_unreachable(drafts.of(new.tree), new.id)
}
