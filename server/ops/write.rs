//! How every operation that writes is carried out: plan, lock, plan again, apply.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cursor_rule;
use super::diff::{self, FileDiff};
use super::error::Result;
use super::recording::{self, Keeping, Recorded};
use super::warnings::{self, Warning};
use crate::change::{Change, FileOutcome, Lock};
use crate::engine::{Scope, Snapshot, Target};
use crate::ide::loading::{is_subagents, would_load};
use crate::note::{PublicText, public, public_struct};
use crate::refactor::across::{Located, publishes};
use crate::refactor::moves::with_other_trees;
use crate::syntax::paths::parent_of;
use crate::workspace::{NoteId, Tree};

/// A request that changes files.
pub trait Operation {
    /// Reads what the plan needs. An operation that names notes passes them on here, and finds them in its scope.
    fn open(&self, target: &Target) -> Result<Snapshot> {
        Ok(Snapshot::for_writing(target, &[])?)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned>;

    fn keeping(&self) -> Keeping {
        Keeping::ForUndo
    }

    /// Returns the folders to remove if the change leaves them empty.
    fn spent_folders(&self, _: &Change) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// A change, with what its user should hear about it.
#[derive(Debug, Default)]
pub struct Planned {
    pub change: Change,
    pub remarks: Vec<PublicText>,
    pub warnings: Vec<Warning>,
}

/// What was done, or in a dry run would be.
#[derive(serde::Serialize)]
pub struct Written {
    /// The diffs are whole in a dry run. Otherwise they hold only the lines that an index gained or lost.
    pub files: Vec<FileDiff>,
    pub remarks: Vec<PublicText>,
    pub warnings: Vec<Warning>,
    pub can_undo: bool,
    #[serde(skip)]
    pub change_id: Option<usize>,
}

public_struct!(Written: files, remarks, warnings, can_undo, change_id);

impl Planned {
    pub(super) fn new(change: Change, remarks: impl IntoIterator<Item = PublicText>) -> Self {
        Self { change, remarks: remarks.into_iter().collect(), warnings: Vec::new() }
    }

    /// Completes a change to the notes of `tree`, which supersedes or archives `retired`: follows it into the
    /// other trees, and works out its warnings.
    pub(super) fn across_trees(
        scope: &Scope,
        tree: &Tree,
        change: Change,
        retired: &[NoteId],
    ) -> Result<Self> {
        let change = with_other_trees(scope.workspace, tree, change);
        let remarks = if change.is_empty() { vec!["Nothing to change.".into()] } else { Vec::new() };
        Ok(Self { warnings: warnings::after_change(scope, tree, &change, retired)?, change, remarks })
    }

    /// Works out the warnings for a change that was planned over several trees, and supersedes `retired`.
    pub(super) fn between_trees(scope: &Scope, change: Change, retired: &[Located]) -> Result<Self> {
        let mut planned =
            Self::new(Change::default(), change.is_empty().then(|| "Nothing to change.".into()));
        for tree in scope.workspace.trees() {
            let mut own = change.clone();
            own.files.retain(|file| tree.at_path(&file.path).is_some());
            // To this tree, a note that leaves it is gone.
            for file in own
                .files
                .iter_mut()
                .filter(|it| it.destination().is_some_and(|to| !to.starts_with(&tree.root)))
            {
                file.outcome = FileOutcome::Deleted;
            }
            let retired: Vec<NoteId> =
                retired.iter().filter(|it| it.tree.root == tree.root).map(|it| it.id).collect();
            if !own.is_empty() {
                planned.warnings.extend(warnings::after_change(scope, tree, &own, &retired)?);
            }
        }
        Ok(Self { change, ..planned })
    }

    /// Warns if text from outside a repository, such as the user's own memory, enters a file that git may commit.
    pub(super) fn warn_if_published(&mut self, scope: &Scope, from: &Path, to: &Path) {
        if publishes(&scope.workspace.layout, from, to) {
            self.warnings.push(Warning::EntersRepository(scope.name(from), scope.name(to)));
        }
    }

    /// Every front end asks this of a finished plan, so that no operation can forget it.
    pub fn warn_of_exposure(&mut self, scope: &Scope) {
        self.warnings.extend(warnings::no_longer_ignored(scope, &self.change));
    }

    /// Wraps a change that adds a file to `tree`, with a remark if that starts the tree.
    pub(super) fn adding_to(scope: &Scope, tree: &Tree, change: Change) -> Self {
        let root = scope.name(&tree.root);
        let started =
            public!("There was no memory in {}, so it starts there; --root names another place.", root);
        let mut planned = Self::new(change, []);
        if tree.is_empty() {
            planned.remarks.push(started);
            let index = tree.root.join(crate::note::INDEX_NAME);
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

/// The first plan shows that there is something to write, and where. The one that counts is made
/// under the lock, so that twenty processes at once each see what the last one wrote.
pub fn run(operation: &dyn Operation, target: &Target, is_dry_run: bool) -> Result<Written> {
    let mut snapshot = operation.open(target)?;
    let mut planned = operation.plan(&snapshot.scope()).or_else(|_| {
        // That reading took no lock, so it may have caught another process halfway. A tree that cannot be
        // locked cannot be written by one either.
        let roots: BTreeSet<&PathBuf> = snapshot.workspace.trees().map(|tree| &tree.real_root).collect();
        let _locks: Vec<Lock> = roots.into_iter().filter_map(|root| Lock::take(root).ok()).collect();
        operation.plan(&operation.open(target)?.scope())
    })?;
    let mut recorded = Recorded::default();
    if !is_dry_run && !planned.change.is_empty() {
        let mut new_folders = recording::missing_folders(&snapshot.scope(), &planned.change);
        let locks = lock(&snapshot.scope(), &planned.change)?;
        snapshot = operation.open(target)?;
        planned = operation.plan(&snapshot.scope())?;
        new_folders.extend(recording::missing_folders(&snapshot.scope(), &planned.change));
        recorded =
            recording::apply(&snapshot.scope(), &planned.change, &locks, operation.keeping(), &new_folders)?;
        drop(locks);
        crate::history::remove_empty_folders(&operation.spent_folders(&planned.change));
    }
    let scope = snapshot.scope();
    let mut files =
        if is_dry_run { diff::whole(&scope, &planned.change) } else { diff::brief(&scope, &planned.change) };
    planned.warn_of_exposure(&scope);
    if !is_dry_run {
        files.extend(cursor_rule::follow(&scope, &planned.change, &mut planned.warnings));
    }
    planned.warnings.extend(warnings::unread_files(&scope));
    planned.warnings.extend(recorded.warning);
    Ok(Written {
        files,
        remarks: planned.remarks,
        warnings: planned.warnings,
        can_undo: recorded.can_undo,
        change_id: recorded.change_id,
    })
}

/// Applies a change that depends only on the files it edits, which are verified as it is applied.
pub(super) fn apply(scope: &Scope, change: &Change) -> Result<Recorded> {
    let new_folders = recording::missing_folders(scope, change);
    recording::apply(scope, change, &lock(scope, change)?, Keeping::ForUndo, &new_folders)
}

/// Locks each tree that the change writes to, in an order that all processes share.
pub(super) fn lock(scope: &Scope, change: &Change) -> Result<Vec<Lock>> {
    let workspace = scope.workspace;
    let root_of = |path: &Path| {
        let tree = path.ancestors().find_map(|root| workspace.tree(root));
        let known = tree.filter(|tree| tree.is_dedicated || workspace.find(path).is_some());
        let root = workspace.layout.dedicated_root(path);
        workspace.disk().real_path(root.as_deref().or(known.map(|it| &*it.root)).unwrap_or(parent_of(path)))
    };
    let mut roots = BTreeSet::new();
    for file in &change.files {
        let root = root_of(&file.path);
        let leaves_tree = |to: &&Path| !workspace.disk().real_path(to).starts_with(&root) && *to != file.path;
        let other_tree =
            file.destination().filter(leaves_tree).filter(|to| workspace.layout.dedicated_root(to).is_some());
        roots.extend(other_tree.map(root_of));
        roots.insert(root);
    }
    roots.iter().map(|root| Ok(Lock::take(root)?)).collect()
}
