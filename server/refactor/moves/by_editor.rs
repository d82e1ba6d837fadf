//! Rewrites the references to notes that an editor is about to move itself, as after a drag in its file list.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::in_tree::{Move, file_move, move_all_in};
use crate::change::Change;
use crate::host::is_memory_or_rule_name;
use crate::refactor::guard::Guard;
use crate::refactor::{Draft, Refusal};
use crate::syntax::paths::{name_of, normalize};
use crate::workspace::Tree;

/// Plans the moves that an editor is about to make itself, with the edits to their references. Each of `renames` is the
/// old and the new path of a file or a folder. The editor cannot be refused, so a move that memls would refuse, such as
/// one out of the tree, is logged and gets no edits. The other moves still get their edits.
pub fn plan_editor_moves(tree: &Tree, renames: &[(PathBuf, PathBuf)]) -> Change {
    // When the root or a folder above it moves, the notes move together and their links hold.
    let inside = renames.iter().filter(|(from, _)| from.starts_with(&tree.root) && *from != tree.root);
    let new_paths: BTreeMap<&Path, &PathBuf> = inside.map(|(from, to)| (from.as_path(), to)).collect();
    if new_paths.is_empty() {
        return Change::default();
    }
    let mut moves = Vec::new();
    // The guard refuses a move that is not allowed, such as one onto a name that is taken.
    let mut guard = Guard::of(tree);
    let notes = tree.ids_by_path().into_iter().map(|id| tree.note(id));
    // A tree may also hold a file such as source code that an instruction file imports. That is no note.
    for note in notes.filter(|note| is_memory_or_rule_name(name_of(&note.path))) {
        // A note moves if the note itself, or a folder above it, is renamed.
        let new_path_under =
            |from: &Path| Some(new_paths.get(from)?.join(note.path.strip_prefix(from).ok()?));
        let Some(new_path) = note.path.ancestors().find_map(new_path_under) else { continue };
        let to = tree.rel_of(&normalize(&new_path)).ok_or_else(|| Refusal::LeavesTree(tree.root.clone()));
        match to.and_then(|to| guard.admit(&file_move(tree, note, &to)?).map(|()| to)) {
            Ok(to) => moves.push(Move { from: note.rel().to_owned(), to }),
            Err(refusal) => log_skipped_move(note.rel(), &refusal),
        }
    }
    let mut draft = Draft::of(tree);
    move_all_but_refused(&mut draft, &moves);
    draft.finish()
}

/// Tries all the moves at once on a copy of the draft. If that is refused, each half is tried in turn, until only
/// the moves to blame are left out.
fn move_all_but_refused(draft: &mut Draft, moves: &[Move]) {
    let mut trial = draft.clone();
    match (move_all_in(&mut trial, moves), moves) {
        (Ok(()), _) => *draft = trial,
        (Err(refusal), [Move { from, .. }]) => log_skipped_move(from, &refusal),
        (Err(_), _) => {
            moves.chunks(moves.len().div_ceil(2).max(1)).for_each(|half| move_all_but_refused(draft, half))
        }
    }
}

fn log_skipped_move(rel: &str, refusal: &Refusal) {
    tracing::warn!("the links to {rel} are not updated: {refusal}");
}
