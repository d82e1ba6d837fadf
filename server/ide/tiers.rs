//! Finds what a tier rule overrides. A *tier rule* is a file with a coding rule for agents, such as `rust/errors.md`,
//! and not one of memls's checks. Such files lie in four folders, the *tiers*, and one in a higher tier overrides the
//! one of the same path below it. From the lowest up, the tiers are `architectural-rules`,
//! `architectural-rules-company` and `architectural-rules-local` in Claude Code's home folder, and the project's own
//! `rules`.

use crate::dialect::tiers::Tier;
use crate::host::claude;
use crate::note::Note;
use crate::syntax::paths::{join, leaves_root, name_of, parent_of, without_extension};
use crate::workspace::Tree;
use crate::workspace::imports::read_alone;

/// Returns each tier below `tree` that is on this machine, the highest first, with its file for `rule` if it has one.
/// `rule` is a path within a tier, with or without `.md`. The result is empty if `tree` is not a tier.
pub fn lower_tiers(tree: &Tree, rule: &str) -> Vec<(Tier, Option<Note>)> {
    // Joining works out any `..`, so that a path which leads out of its tier can be refused below.
    let rel = join("", &format!("{}.md", without_extension(rule)));
    let Some(own_tier) = Tier::of_folder_name(name_of(&tree.root)) else { return Vec::new() };
    let Some(claude_folder) = tree.layout.environment.folder_of(&claude::HOST) else { return Vec::new() };
    // The tiers below a project's are in Claude Code's folder. The tiers below any other tier are its sibling folders,
    // so they are found even when all are kept elsewhere, as in a repository of dotfiles.
    let parent = if own_tier == Tier::Project { &claude_folder } else { parent_of(&tree.root) };
    let read = |tier: Tier| {
        if leaves_root(&rel) { None } else { read_alone(&tree.layout, &tier.folder(parent).join(&rel)) }
    };
    let is_present = |tier: &Tier| *tier < own_tier && tree.disk.is_folder(&tier.folder(parent));
    Tier::ALL.into_iter().rev().filter(is_present).map(|tier| (tier, read(tier))).collect()
}
