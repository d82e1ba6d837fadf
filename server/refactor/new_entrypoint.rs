//! Creates the entrypoints that a folder of an Open Forge tree lacks, as when a note moves into a new folder.
//!
//! The entrypoint of `db/` is `db/_db.md`.

use super::generated::entrypoint;
use super::{Draft, Plan, generated, in_steps, new_file};
use crate::dialect::open_forge;
use crate::syntax::paths::{file_name, folder, join};
use crate::workspace::Tree;

/// Plans what `ensure` does as a change of its own.
pub fn create(tree: &Tree, folder: &str) -> Plan {
    in_steps(tree, |draft| ensure(draft, folder))
}

/// Gives the folder `start`, and each folder above it, an entrypoint that lists what is in it. It creates none at
/// the tree's root, nor in a tree that has no entrypoints at all.
pub(super) fn ensure(draft: &mut Draft, start: &str) -> Plan<()> {
    // Paths are relative to the tree's root, so the root is the empty one.
    for folder in std::iter::successors(Some(start), |it| Some(folder(it))).take_while(|it| !it.is_empty()) {
        if draft.tree.traits().has_entrypoints && entrypoint::of_folder(&draft.tree, folder).is_empty() {
            let name = file_name(folder);
            let rel = join(folder, &format!("_{name}.md"));
            draft.step(|tree| Ok(new_file(tree, &rel, &open_forge::new_entrypoint(name))))?;
        }
    }
    // This fills in the lists of the entrypoints around some files. It takes paths of files, so it is given a made-up
    // one, `_`, within `start`.
    generated::rebuild_around(draft, &[&join(start, "_")])
}
