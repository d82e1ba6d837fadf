//! The step of `init --git`, which has git merge indexes with memls's merge driver.
//!
//! `.gitattributes` says which files those are, and is committed. Git's settings define the driver, in each clone.

use std::path::{Path, PathBuf};

use super::error::InitError;
use super::plan::InitPlan;
use crate::dialect::{adr, open_forge};
use crate::note::{INDEX_NAME, Kind, public};
use crate::ops::error::Result;
use crate::syntax::paths::{name_of, parent_of, relative_to};
use crate::vcs::{checkout_of, merge};

/// The names of the folders in which `memls new adr` starts a decision log. They always get a pattern, so that a log
/// that is started after `init` is covered too.
const USUAL_LOGS: [&str; 2] = ["adr", "decisions"];

/// Names the indexes in `.gitattributes`, and defines the driver in this clone's settings.
pub fn add(plan: &mut InitPlan) -> Result<()> {
    let checkout = checkout(plan).ok_or(InitError::NoRepository)?;
    let patterns = patterns(plan, &checkout);
    let shared = merge::attributes_file(&checkout);
    let before = plan.read(&shared)?;
    rewrite(plan, &shared, |text| merge::with_attributes(text, &patterns))?;
    if plan.read(&shared)? != before {
        let name = plan.scope.name(&shared);
        plan.remark(public!(
            "Left for you to do: commit {}, and run `memls init --git` in each other clone.",
            name
        ));
    }
    rewrite(plan, &merge::config_file(plan.disk(), &checkout), merge::with_driver)
}

/// Takes out the attributes and the driver that `add` wrote. Outside a repository it does nothing.
pub fn remove(plan: &mut InitPlan) -> Result<()> {
    let Some(checkout) = checkout(plan) else { return Ok(()) };
    rewrite(plan, &merge::attributes_file(&checkout), merge::without_attributes)?;
    rewrite(plan, &merge::config_file(plan.disk(), &checkout), merge::without_driver)
}

fn checkout(plan: &InitPlan) -> Option<PathBuf> {
    checkout_of(plan.disk(), &plan.project).map(Path::to_owned)
}

/// Plans to pass the file's text through `edit`. A file that ends up empty is removed, unless git tracks it.
fn rewrite(plan: &mut InitPlan, path: &Path, edit: impl FnOnce(&str) -> String) -> Result<()> {
    let before = plan.read(path)?.unwrap_or_default();
    let after = edit(&before);
    if after == before {
        return Ok(());
    }
    if after.is_empty() { plan.discard(path, after) } else { plan.write(path, Some(after)) }
}

/// Returns the patterns for `.gitattributes`. `MEMORY.md` and the indexes of `USUAL_LOGS` always get one. Any other
/// index gets one if it is in this checkout and git does not ignore it.
fn patterns(plan: &mut InitPlan, checkout: &Path) -> Vec<String> {
    let workspace = plan.scope.workspace;
    let mut patterns = vec![INDEX_NAME.to_owned()];
    patterns.extend(USUAL_LOGS.map(|log| format!("**/{log}/{}", adr::INDEX_FILE)));
    let exactly = |path: &Path| merge::pattern_for(&relative_to(checkout, path));
    // `note_trees` leaves out the trees that hold only instructions.
    for tree in workspace.note_trees().filter(|tree| tree.root.starts_with(checkout)) {
        for note in tree.ids_by_path().into_iter().map(|id| tree.note(id)) {
            // `has_states` marks a tree in the Open Forge format. A `RecordIndex` is the `INDEX.md` of a decision log.
            let is_entrypoint = tree.traits().has_states && open_forge::is_entrypoint(note.rel());
            let is_index = is_entrypoint || matches!(note.card.kind, Kind::Index | Kind::RecordIndex);
            if !is_index || workspace.layout.git_ignores(&note.path) {
                continue;
            }
            if merge::has_other_driver(checkout, &note.path) {
                let name = plan.scope.name(&note.path);
                plan.remark(public!("{} keeps the `merge` attribute that you gave it.", name));
            }
            let pattern = match note.card.kind {
                // The usual patterns cover these two.
                Kind::Index => continue,
                Kind::RecordIndex if USUAL_LOGS.contains(&name_of(parent_of(&note.path))) => continue,
                // An Open Forge entrypoint is named like `_folder.md`. One glob covers the tree's future entrypoints
                // too. It is not used for a tree at the checkout's top, where it would catch files that are not memory.
                _ if name_of(&note.path).starts_with('_') && tree.root != checkout => {
                    format!("{}/**/_*.md", exactly(&tree.root))
                }
                _ => exactly(&note.path),
            };
            if !patterns.contains(&pattern) {
                patterns.push(pattern);
            }
        }
    }
    patterns
}
