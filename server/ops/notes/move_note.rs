//! Moves or renames a note, with every reference to it.

use std::path::{Path, PathBuf};

use crate::change::{Change, FileOutcome};
use crate::disk::resolve_given;
use crate::engine::{ExtraTree, OpenOptions, Scope, Snapshot, Target};
use crate::host::Environment;
use crate::ide::navigation;
use crate::note::PublicText;
use crate::ops::Warning;
use crate::ops::error::Result;
use crate::ops::operation::options_for_writing;
use crate::ops::{Operation, Planned};
use crate::refactor::Located;
use crate::refactor::moves::by_editor::plan_editor_moves;
use crate::refactor::moves::other_trees::with_other_trees;
use crate::refactor::moves::source_files;
use crate::refactor::moves::transfer::move_to;
use crate::syntax::paths::{is_markdown, name_of, normalize, parent_of, relative_to};
use crate::workspace::{NoteId, Tree};

pub struct Move {
    pub from: PathBuf,
    /// A file, or a folder: one that exists, or a name that ends in a slash.
    pub to: PathBuf,
}

impl Move {
    /// Returns the note's new path.
    fn new_path(&self, scope: &Scope, tree: &Tree) -> PathBuf {
        // A name such as `a.md`, with no slash after it, means the note's file even if a folder has that name.
        let is_folder = self.to.to_string_lossy().ends_with(['/', '\\'])
            || (tree.disk.is_folder(&scope.cwd.join(&self.to)) && !is_markdown(name_of(&self.to)));
        // If `from` does not exist in the working folder, it was given from the tree's root, and then so is `to`.
        let base = if tree.disk.exists(&scope.cwd.join(&self.from)) { scope.cwd } else { &tree.root };
        let from = resolve_given(base, &self.from);
        let to = normalize(&base.join(&self.to).join(if is_folder { name_of(&from) } else { "" }));
        // A link can give a folder several paths. `known_path` returns the one that its tree uses.
        scope.workspace.known_path(parent_of(&to)).join(name_of(&to))
    }
}

/// Returns the root of the tree that `new_path` is in, if that is not the note's `own_tree`. The tree need not exist yet.
/// A folder counts if it is dedicated, or has an index and lies outside `own_tree`.
fn root_of_other_tree(scope: &Scope, own_tree: &Tree, new_path: &Path) -> Option<PathBuf> {
    let indexed = || {
        let mut trees = new_path.ancestors().filter_map(|root| scope.workspace.tree(root));
        trees.find(|tree| tree.is_dedicated || tree.index().is_some()).map(|tree| tree.root.clone())
    };
    let root = scope.workspace.layout.dedicated_root(new_path);
    root.or_else(|| indexed().filter(|_| !new_path.starts_with(&own_tree.root)))
        .filter(|root| *root != own_tree.root)
}

impl Operation for Move {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        let mut options = options_for_writing(environment, target, std::slice::from_ref(&self.from))?;
        let snapshot = Snapshot::open(environment, &options)?;
        let scope = snapshot.scope();
        let (tree, _) = scope.first_named_note()?;
        // A tree outside the project is read only when it is named, so the one that receives the note is added here.
        let is_unread = |root: &PathBuf| scope.workspace.tree(root).is_none() && tree.disk.is_folder(root);
        let other = root_of_other_tree(&scope, tree, &self.new_path(&scope, tree)).filter(is_unread);
        // With no `owner`, no other project's secret patterns are added for masking the receiving tree's notes.
        options.named.more_trees.extend(other.map(|root| ExtraTree { root, owner: None }));
        Ok(options)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let (tree, id) = scope.first_named_note()?;
        let from = Located { tree, id };
        let to = self.new_path(scope, tree);
        let other = root_of_other_tree(scope, tree, &to).map(|root| scope.workspace.tree_or_new(&root));
        let receiver = other.as_ref().unwrap_or(tree);
        let change = move_to(scope.workspace, from, receiver, &relative_to(&receiver.root, &to))?;
        // `retired` would list the notes that the change supersedes or archives.
        let mut planned = Planned::of_refactoring(scope, tree, change, /* retired */ &[])?;
        if let Some(other) = &other {
            // The note may be entering a repository, where git could commit it.
            planned.warn_if_published(scope, from.path(), &to);
            if arrives_unlisted(&planned.change, from, other) {
                let root = PublicText::arguments_to_reach(scope.cwd, [&other.root]);
                planned.warnings.push(Warning::Unreachable(scope.name(&to), root));
            }
        }
        // A user who moves a note to where git sees it also chooses to have it listed there. So every file of the
        // change counts as named by the user, and may receive words that git ignored before.
        if !scope.workspace.layout.git_ignores(&to) {
            planned.allow_ignored_text_anywhere();
        }
        Ok(planned)
    }
}

/// Whether `change` brings a note that belongs in an index to `tree`, and gives it no line there.
fn arrives_unlisted(change: &Change, note: Located, tree: &Tree) -> bool {
    let card = &note.note().card;
    // Any other file that changes in the receiving tree is taken to be an index that gains the line.
    let edits_index =
        change.files.iter().any(|file| file.path.starts_with(&tree.root) && file.path != note.path());
    !edits_index && tree.index().is_some() && card.status.is_current() && !card.is_private
}

/// Renames the file, `name` or tag that stands at `offset` in a note.
pub fn rename_at(scope: &Scope, tree: &Tree, id: NoteId, offset: usize, new: &str) -> Result<Planned> {
    let change = navigation::rename(tree, id, offset, new)?;
    let mut planned = Planned::of_refactoring(scope, tree, change, /* retired */ &[])?;
    // The user typed the new name, so the change is not refused for publishing git-ignored text if an ignored note
    // happens to have the same words.
    planned.is_callers_text = true;
    // The user also chose where the file goes, so that place may receive git-ignored text.
    planned.named_destinations =
        planned.change.files.iter().filter_map(|file| file.new_path()).map(Into::into).collect();
    Ok(planned)
}

/// Rewrites the references to files and folders that an editor is about to move itself, each given as from and to.
pub fn follow_moves(scope: &Scope, moves: &[(PathBuf, PathBuf)]) -> Change {
    let mut all = Change::default();
    for tree in scope.workspace.trees() {
        let mut change = with_other_trees(scope.workspace, tree, plan_editor_moves(tree, moves));
        // The editor does the moving, so only the edits to existing files are kept.
        change.files.retain(|file| file.before.is_some() && !file.edits.is_empty());
        change.files.iter_mut().for_each(|file| file.outcome = FileOutcome::Stays);
        all.extend(change);
    }
    source_files::follow(scope.workspace, moves, &mut all);
    all
}
