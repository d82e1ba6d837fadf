//! The files of a memory folder that are meant to load at start: its index, its notes with `relevance: always`, and
//! the notes that the Open Forge dialect tags `LoadNow` or `KeepInMind`.

use std::path::Path;

use super::measure::{Loaded, index, measure};
use crate::dialect::open_forge;
use crate::host::INDEX_REASON;
use crate::note::{Kind, Note, Status};
use crate::refactor::generated::entrypoint;
use crate::syntax::text::lines_from;
use crate::workspace::{Flag, Key, NoteId, Tree, Workspace, mask_in_tree};

/// The values of `Loaded::reason` for the notes that a dialect's own tooling loads, and no agent by itself.
pub const FORMAT_REASONS: [&str; 2] = [ALWAYS_ON, BY_TAG];
const ALWAYS_ON: &str = "always-on note";
const BY_TAG: &str = "loaded by tag";

/// Returns the indexes of the memory that applies in `folder`, and the notes that its formats load by themselves.
/// An agent gets these only if something is set up to load them.
pub fn memory_files(workspace: &Workspace, folder: &Path) -> Vec<Loaded> {
    let project = workspace.layout.project_of(folder);
    let applies = |tree: &&Tree| {
        tree.root.starts_with(&project)
            || folder.starts_with(&tree.root)
            // The user, a setting or a host named this tree for the project, so the tree applies wherever it lies.
            || workspace.layout.roots.is_explicit(&tree.root)
    };
    workspace.note_trees().filter(applies).flat_map(of_tree).collect()
}

fn of_tree(tree: &Tree) -> Vec<Loaded> {
    let mut all = Vec::new();
    if let Some(note) = tree.index().map(|id| tree.note(id)) {
        // `index` measures the file against Claude Code's limits. Those apply only in a dialect whose agents find their
        // notes through `MEMORY.md`.
        let has_limits = tree.dialect(&note.card).is_indexed;
        all.push(if has_limits { index(tree, note) } else { measure_whole(tree, note, INDEX_REASON) });
    }
    all.extend(always_on(tree).into_iter().map(|note| measure_whole(tree, note, ALWAYS_ON)));
    all.extend(loaded_by_tag(tree).into_iter().map(|note| measure_whole(tree, note, BY_TAG)));
    all
}

/// Measures a note of a tree that loads in full.
fn measure_whole(tree: &Tree, note: &Note, reason: &'static str) -> Loaded {
    measure(
        note,
        &mask_in_tree(tree, note),
        reason,
        lines_from(&note.text, note.body_start()),
        /* cut */ None,
    )
}

/// Returns the notes with `relevance: always`. Superseded and archived notes are left out. So is the index, which
/// `of_tree` lists by itself.
pub fn always_on(tree: &Tree) -> Vec<&Note> {
    // `Status` is ordered: current, history, superseded, archived.
    let loads =
        |&&id: &&NoteId| tree.card(id).status < Status::Superseded && tree.card(id).kind != Kind::Index;
    tree.lookup(Key::Flag(Flag::AlwaysOn)).iter().filter(loads).map(|&id| tree.note(id)).collect()
}

/// Returns the Open Forge notes that load by their tags. A tag acts only if the entrypoint of the note's folder is
/// loaded, so this walks down from the root through tagged entrypoints.
fn loaded_by_tag(tree: &Tree) -> Vec<&Note> {
    // Only an Open Forge tree has states, which are folders such as `emerging/`.
    if !tree.traits().has_states {
        return Vec::new();
    }
    let is_tagged =
        |&id: &NoteId| tree.card(id).tags.iter().any(|tag| matches!(&**tag, "LoadNow" | "KeepInMind"));
    let is_note = |&&id: &&NoteId| !open_forge::is_entrypoint(&tree.card(id).rel);
    // The tagged notes of a folder, and the tagged entrypoints of its subfolders.
    let children = |folder: &str| {
        let notes = tree.lookup(Key::Folder(folder)).iter().filter(is_note);
        tree.lookup(Key::Entrypoints(folder)).iter().chain(notes).copied().filter(is_tagged)
    };
    // The root folder is `""`. Its entrypoint loads even without a tag. A folder should have only one entrypoint, so
    // only the first is taken.
    let mut loaded: Vec<NoteId> =
        entrypoint::of_folder(tree, "").into_iter().take(1).chain(children("")).collect();
    let mut next = 0;
    while let Some(card) = loaded.get(next).map(|&id| tree.card(id)) {
        // The root's children are in the list already.
        if open_forge::is_entrypoint(&card.rel) && !card.folder().is_empty() {
            loaded.extend(children(card.folder()));
        }
        next += 1;
    }
    loaded.into_iter().map(|id| tree.note(id)).collect()
}
