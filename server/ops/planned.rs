//! The usual ways for an operation's `plan` to turn a `Change` into a `Planned`, with its remarks and warnings.

use std::path::Path;

use super::error::Result;
use crate::change::{Change, FileOutcome};
use crate::engine::Scope;
use crate::loading::{is_subagents, would_load};
use crate::note::public;
use crate::refactor::Located;
use crate::refactor::moves::other_trees::with_other_trees;
use crate::refactor::portable_paths::enters_repository;
use crate::workspace::{NoteId, Tree};
use crate::write::{Planned, Warning, warnings};

impl Planned {
    /// Wraps a change that was planned in `own_tree`, and works out its warnings. If the change moves files, this adds
    /// edits to the links that other trees have to them. `retired` lists the notes that it supersedes or archives.
    pub(super) fn of_refactoring(
        scope: &Scope,
        own_tree: &Tree,
        change: Change,
        retired: &[Located],
    ) -> Result<Self> {
        let change = with_other_trees(scope.workspace, own_tree, change);
        // Warnings are sought in `own_tree`, and in each tree where a note is moved, deleted or retired. Any other tree
        // only has links rewritten or lines added, which gives no warning.
        let moved = change.files.iter().filter(|file| file.outcome != FileOutcome::Stays);
        let mut trees = vec![own_tree];
        trees.extend(moved.filter_map(|file| scope.workspace.find(&file.path)).map(|(tree, _)| tree));
        trees.extend(retired.iter().map(|note| note.tree));
        trees.sort_by_key(|tree| &tree.root);
        trees.dedup_by_key(|tree| &tree.root);

        let mut warnings = Vec::new();
        for tree in trees {
            let retired_here: Vec<NoteId> =
                retired.iter().filter(|note| note.tree.root == tree.root).map(|note| note.id).collect();
            warnings.extend(warnings::after_change(scope, tree, &part_in(tree, &change), &retired_here)?);
        }
        let remarks = if change.is_empty() { vec!["Nothing to change.".into()] } else { Vec::new() };
        Ok(Self { warnings, ..Self::new(change, remarks) })
    }

    /// Warns if text from outside a repository, such as the user's own memory, enters a file that git may commit.
    pub(super) fn warn_if_published(&mut self, scope: &Scope, from: &Path, to: &Path) {
        if enters_repository(&scope.workspace.layout, from, to) {
            self.warnings.push(Warning::EntersRepository(scope.name(from), scope.name(to)));
        }
    }

    /// Wraps a change that writes text which the user or agent typed, to a place that they chose. The check for
    /// exposure is lenient with such text, as a short phrase of it may match a git-ignored note by chance.
    pub(super) fn with_callers_text(change: Change) -> Self {
        let mut planned = Self { change, is_callers_text: true, ..Self::default() };
        // Each file of the change counts as named by the user, and so may get words that git ignores.
        planned.allow_ignored_text_anywhere();
        planned
    }

    /// Wraps a change that adds a file to `tree`, with a remark if it is the tree's first file.
    pub(super) fn adding_to(scope: &Scope, tree: &Tree, change: Change) -> Self {
        let root = scope.name(&tree.root);
        let started =
            public!("There was no memory in {}, so it starts there; --root names another place.", root);
        let mut planned = Self::with_callers_text(change);
        if tree.is_empty() {
            planned.remarks.push(started);
            let index = tree.root.join(crate::note::INDEX_NAME);
            // A new `MEMORY.md` is of no use until an agent loads it. A subagent's `MEMORY.md` gets no such remark, as
            // only that subagent is meant to load it.
            if planned.change.files.iter().any(|file| file.path == index)
                && !is_subagents(tree)
                && !would_load(scope.workspace, scope.cwd, &index)
            {
                planned.remarks.push("No agent loads it yet. `memls init` sets that up.".into());
            }
        }
        planned
    }
}

/// Returns the change as `tree` sees it: only its own files, and a note that leaves it as deleted.
fn part_in(tree: &Tree, change: &Change) -> Change {
    let mut files = Vec::new();
    for file in &change.files {
        // `before` is the old text, so a file without one is being created.
        let is_new_here = file.before.is_none() && file.path.starts_with(&tree.root);
        if !is_new_here && tree.at_path(&file.path).is_none() {
            continue;
        }
        let mut file = file.clone();
        if file.destination().is_some_and(|to| !to.starts_with(&tree.root)) {
            file.outcome = FileOutcome::Deleted;
        }
        files.push(file);
    }
    Change { files }
}
