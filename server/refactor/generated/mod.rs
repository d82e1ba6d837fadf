//! Rebuilds the indexes that are generated from their files. There are two kinds: the table of a folder of decision
//! records (`record_index`), and the list that each folder has in the Open Forge format (`entrypoint`).
//!
//! `record_row` handles the cells of the table. The module `rebuild` defines `Rebuild`, which both kinds return.

pub mod entrypoint;
pub mod rebuild;
pub mod record_index;
pub mod record_row;

use rebuild::{Rebuild, RebuildScope};

use crate::change::Change;
use crate::dialect::{adr, open_forge};
use crate::note::conflicts;
use crate::note::{Card, Kind, Note};
use crate::refactor::{Draft, Plan};

use crate::syntax::paths::{folder, join};

use crate::workspace::{NoteId, Tree};

/// Compares a generated index with its files, and returns the edits that would bring it up to date. `None` if the note
/// is not a generated index.
pub fn rebuild(tree: &Tree, note: &Note) -> Option<Rebuild> {
    rebuild_with(tree, note, RebuildScope::Full)
}

/// `removals` says which stale lines may be removed: all of them (`Full`), or only the lines of some files (`Only`).
fn rebuild_with(tree: &Tree, note: &Note, removals: RebuildScope) -> Option<Rebuild> {
    if !may_be_generated(tree, &note.card) {
        None
    } else if !conflicts(note).is_empty() {
        // Only a person can say which side holds, so nothing is compared or changed.
        Some(Rebuild::default())
    } else if note.card.kind == Kind::RecordIndex {
        record_index::rebuild(tree, note, removals)
    } else {
        entrypoint::rebuild(tree, note, removals)
    }
}

/// A file named like an entrypoint is one only in a tree with Open Forge's state folders, such as `emerging/`.
/// A private index is left alone, as private text is never changed in bulk.
fn may_be_generated(tree: &Tree, card: &Card) -> bool {
    let is_entrypoint = || open_forge::is_entrypoint(&card.rel) && tree.traits().has_states;
    !card.is_private && (card.kind == Kind::RecordIndex || is_entrypoint())
}

/// Returns the generated indexes that a merge conflict keeps from being rebuilt.
pub fn conflicted_indexes(tree: &Tree) -> Vec<&Note> {
    let notes = tree.ids_by_path().into_iter().map(|id| tree.note(id));
    notes.filter(|note| may_be_generated(tree, &note.card) && !conflicts(note).is_empty()).collect()
}

fn rebuild_change(tree: &Tree, id: NoteId, removals: RebuildScope) -> Change {
    let note = tree.note(id);
    Change::editing(note, rebuild_with(tree, note, removals).map(|rebuilt| rebuilt.edits).unwrap_or_default())
}

/// Brings every generated index that exists up to date.
pub fn rebuild_all(tree: &Tree) -> Change {
    let changes = tree.ids_by_path().into_iter().map(|id| rebuild_change(tree, id, RebuildScope::Full));
    Change { files: changes.flat_map(|change| change.files).collect() }
}

/// Rebuilds the indexes that list, or listed, the files at `rels`. These are the entrypoints of each file's folder
/// and of those above it, and the table of records beside it. No other file's line is removed.
pub(super) fn rebuild_around(draft: &mut Draft, rels: &[&str]) -> Plan<()> {
    let mut rebuilt_folders = std::collections::BTreeSet::new();
    for rel in rels.iter().filter(|rel| rebuilt_folders.insert(folder(rel))) {
        // The file's folder and each one above it, up to the tree's root, whose path is empty.
        let folders =
            std::iter::successors(Some(folder(rel)), |child| (!child.is_empty()).then(|| folder(child)));
        let entrypoints: Vec<_> =
            folders.flat_map(|ancestor| entrypoint::of_folder(&draft.tree, ancestor)).collect();
        for id in entrypoints.into_iter().chain(draft.tree.at(&join(folder(rel), adr::INDEX_FILE))) {
            draft.step(|tree| Ok(rebuild_change(tree, id, RebuildScope::Only(rels))))?;
        }
    }
    Ok(())
}
