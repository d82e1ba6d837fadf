//! Finds the names of functions, types and constants that a branch has removed from the code, so that the rule
//! `stale-name` can report the notes that still mention them.

use rustc_hash::FxHashSet;

use crate::drift::names::{identifiers, mentions_a_lost_name, without_comment};
use crate::engine::Scope;
use crate::progress::Progress;
use crate::rules::wanted_names;
use crate::syntax::paths::{is_markdown, name_of};
use crate::vcs::{BranchChanges, SinceError};
use crate::workspace::Tree;

/// Reads the removed names from git's history, and stores them in the workspace's layout.
pub(super) fn gather(
    scope: &Scope,
    changes: &BranchChanges,
    progress: &dyn Progress,
) -> Result<(), SinceError> {
    // Git's history is slow to read, and most branches remove no name that a note mentions.
    let dropped = dropped_identifiers(scope, changes);
    let mut notes = scope.workspace.trees().flat_map(Tree::notes);
    if !notes.any(|note| mentions_a_lost_name(note, |name| dropped.contains(name))) {
        return Ok(());
    }
    let (_, commits) =
        rayon::join(|| wanted_names(scope.workspace.trees()).gather(progress), || changes.commits());
    // Removals by commits outside the branch are not the branch's doing, and are forgotten.
    scope.workspace.layout.git.names.keep_removals_by(&commits?);
    Ok(())
}

/// Returns the identifiers that a changed file had at the base, and that the same file now lacks.
fn dropped_identifiers<'a>(scope: &Scope, changes: &'a BranchChanges) -> FxHashSet<&'a str> {
    let mut dropped = FxHashSet::default();
    for file in changes.files.iter().filter(|file| !is_markdown(name_of(&file.path))) {
        let Some(old_text) = &file.old_text else { continue };
        let mut names: FxHashSet<&str> = identifiers(old_text).collect();
        let new_text = scope.workspace.disk().text(&file.path).unwrap_or_default();
        // A name that only a comment still has is gone too.
        let extension = name_of(&file.path).rsplit('.').next().unwrap_or_default();
        for name in new_text.lines().flat_map(|line| identifiers(without_comment(line, extension))) {
            names.remove(name);
        }
        dropped.extend(names);
    }
    dropped
}
