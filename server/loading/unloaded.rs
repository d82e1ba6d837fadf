//! The indexes that one agent does not load. `memls init` points the agent's instruction file to such an index, and the
//! hook hands the agent its text.

use std::path::{Path, PathBuf};

use super::audience::is_subagents;
use super::walk::fit;
use crate::dialect::claude;
use crate::host::{Host, Start};
use crate::note::{Kind, Note};
use crate::workspace::{Tree, Workspace};

/// An index is near a folder if it lies at most this many folders below. `.claude/memory` is two below.
const MAX_INDEX_DEPTH: usize = 2;

/// A `MEMORY.md` that is written for agents.
pub struct UnloadedIndex<'a> {
    pub tree: &'a Tree,
    pub note: &'a Note,
    /// Whether the index is near no folder from the project's top down to the working folder. It is then likely
    /// another package's, or a test's. An index in a folder that the user or a host has named is never deep.
    pub is_deep: bool,
}

/// Returns the indexes of this project that `host` does not load: those in the project, those that the settings
/// include, and those that another host keeps in the home folder.
pub fn unloaded_indexes<'a>(workspace: &'a Workspace, host: &Host, start: &Start) -> Vec<UnloadedIndex<'a>> {
    let layout = &workspace.layout;
    let disk = workspace.disk();
    // `fit` returns the files that the host loads at start, imports included.
    let loaded = fit(layout, host, (host.loads)(start), start);
    let loaded: Vec<PathBuf> = loaded.iter().map(|file| disk.real_path(&file.note.path)).collect();
    // If a host does not load the memory that it keeps itself, its user has turned that off.
    let own_memory = (host.project_memory)(start.environment, disk, start.folder);
    let mut indexes = Vec::new();
    for tree in workspace.note_trees().filter(|tree| !is_subagents(tree)) {
        let Some(note) = tree.index().map(|id| tree.note(id)) else { continue };
        if own_memory.as_ref() == Some(&tree.root) || loaded.contains(&disk.real_path(&note.path)) {
            continue;
        }
        // The user or a host has named the folder as this project's memory, and so vouches for it.
        let is_named = layout.settings_at(start.project).include.contains(&tree.root)
            || layout.roots.home_projects.contains_key(&tree.root);
        if is_named || (tree.root.starts_with(start.project) && is_index_for_agents(tree, note)) {
            let is_near = start.chain().iter().any(|folder| is_near(&tree.root, folder));
            indexes.push(UnloadedIndex { tree, note, is_deep: !is_named && !is_near });
        }
    }
    indexes
}

/// Whether this `MEMORY.md` is an index for agents, and not an ordinary document of that name. It must list a note, or
/// be in a dialect whose agents find their notes through `MEMORY.md`.
fn is_index_for_agents(tree: &Tree, index: &Note) -> bool {
    index.card.kind == Kind::Index
        && (tree.dialect(&index.card).is_indexed || claude::entries(index).next().is_some())
}

fn is_near(root: &Path, folder: &Path) -> bool {
    root.strip_prefix(folder).is_ok_and(|below| below.iter().count() <= MAX_INDEX_DEPTH)
}
