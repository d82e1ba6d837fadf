//! Creates the entrypoints that a folder of an Open Forge tree lacks, as when a note moves into a new folder.
//!
//! The entrypoint of `db/` is `db/_db.md`.

use super::generated::entrypoint;
use super::{Draft, Plan, generated, new_file, plan_in_draft};
use crate::dialect::open_forge;
use crate::syntax::paths::{file_name, folder, join};
use crate::workspace::Tree;

/// Plans what `ensure` does as a change of its own.
pub fn create(tree: &Tree, folder: &str) -> Plan {
    plan_in_draft(tree, |draft| ensure(draft, folder))
}

/// Gives the folder `innermost_folder`, and each folder above it, an entrypoint that lists what is in it. It creates
/// none at the tree's root, nor in a tree that has no entrypoints at all.
pub(super) fn ensure(draft: &mut Draft, innermost_folder: &str) -> Plan<()> {
    // Paths are relative to the tree's root, so the root is the empty one.
    for folder in std::iter::successors(Some(innermost_folder), |child| Some(folder(child)))
        .take_while(|ancestor| !ancestor.is_empty())
    {
        if draft.tree.traits().has_entrypoints && entrypoint::of_folder(&draft.tree, folder).is_empty() {
            let name = file_name(folder);
            let rel = join(folder, &format!("_{name}.md"));
            draft.step(|tree| Ok(new_file(tree, &rel, &open_forge::new_entrypoint(name))))?;
        }
    }
    // `rebuild_around` fills in the entrypoints of a file's folder and of the folders above. It takes the path of a
    // file, so it is given the made-up file `_` in `innermost_folder`.
    generated::rebuild_around(draft, &[&join(innermost_folder, "_")])
}
