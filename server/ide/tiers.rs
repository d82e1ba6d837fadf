//! Finds the rules of the same name in lower tiers. A *tier* is one of a stack of rule folders, of which the
//! project's own is the highest; `dialect/tiers.rs` lists them.

use crate::dialect::tiers::Tier;
use crate::host::claude;
use crate::note::Note;
use crate::syntax::paths::{join, leaves_root, name_of, parent_of, without_extension};
use crate::workspace::Tree;
use crate::workspace::imports::read_alone;

/// Returns each tier below `tree` that is on this machine, the highest first, with its rule
/// `<scope>/<name>` if it has one.
pub fn lower_tiers(tree: &Tree, rule: &str) -> Vec<(Tier, Option<Note>)> {
    let rel = join("", &format!("{}.md", without_extension(rule)));
    let Some(top) = Tier::of_folder_name(name_of(&tree.root)) else { return Vec::new() };
    let Some(claude_folder) = tree.layout.environment.folder_of(&claude::HOST) else { return Vec::new() };
    // Tiers kept side by side somewhere else, as in a repository of dotfiles, are one stack.
    let parent = if top == Tier::Project { &claude_folder } else { parent_of(&tree.root) };
    let read = |tier: Tier| {
        if leaves_root(&rel) { None } else { read_alone(&tree.layout, &tier.folder(parent).join(&rel)) }
    };
    let is_present = |tier: &Tier| *tier < top && tree.disk.is_folder(&tier.folder(parent));
    Tier::ALL.into_iter().rev().filter(is_present).map(|tier| (tier, read(tier))).collect()
}
