//! `memls index`: adds the entries that `MEMORY.md` lacks, and rebuilds the indexes that memls generates, such as a
//! log's table of decision records.

use std::path::PathBuf;

use crate::change::Change;
use crate::dialect::claude;
use crate::engine::{OpenOptions, Scope, Snapshot, Target};
use crate::host::Environment;
use crate::note::{PublicText, counted, public};
use crate::ops::context::cursor_rule;
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};
use crate::refactor::{Draft, Refusal, fold::fold, generated, index::bring_up_to_date};
use crate::workspace::{NoteId, Tree, update_reach};
use crate::write::cursor_rule::not_refreshed;
use crate::write::diff::{self, FileDiff};

#[derive(Default)]
pub struct Index {
    pub paths: Vec<PathBuf>,
    /// Fold `MEMORY.md`, that is, move lines into linked sub-indexes, until it takes this percentage of what an agent
    /// loads.
    pub fit: Option<usize>,
}

impl Operation for Index {
    fn open_options(&self, _: &Environment, target: &Target) -> Result<OpenOptions> {
        let mut options = OpenOptions::of_paths(self.paths.clone(), target.home);
        // `root` is the folder that the user gave as the tree to write to, if any.
        options.named.root = target.root.clone();
        Ok(options)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let mut planned = Planned::default();
        for (tree, _) in scope.selected() {
            let change = match self.fit.zip(tree.index()) {
                Some((percent, index)) => fit(scope, tree, index, percent, &mut planned)?,
                None => update(scope, tree, &mut planned.remarks)?,
            };
            planned.change.files.extend(change.files);
            planned.remarks.extend(conflict_remarks(scope, tree));
        }
        // memls may keep a rule file for Cursor that quotes what other agents load. Writing any change refreshes
        // that file, so it is rebuilt here only if nothing else changes.
        if planned.change.is_empty() {
            match cursor_rule::rebuild(scope) {
                Ok(change) => planned.change = change,
                Err(error) => planned.warnings.push(not_refreshed(error)),
            }
        }
        if planned.change.is_empty() && planned.remarks.is_empty() {
            // `nothing_found` gives a message only if there is no memory at the paths asked for.
            planned.remarks.push(scope.nothing_found().unwrap_or("Every index is up to date.".into()));
        }
        Ok(planned)
    }
}

/// The result of `index --check`.
pub struct StaleIndexes {
    /// The diff that would bring each stale index up to date.
    pub stale: Vec<FileDiff>,
    /// The lines that sum it up.
    pub verdict: PublicText,
    pub is_current: bool,
}

impl Index {
    /// Compares the generated indexes with their files. Nothing is written.
    pub fn check(&self, environment: &Environment, target: &Target) -> Result<StaleIndexes> {
        let snapshot = Snapshot::open(environment, &self.open_options(environment, target)?)?;
        let scope = snapshot.scope();
        let trees = scope.selected();
        // Only generated files are compared. An entry that a hand-written `MEMORY.md` lacks does not make it stale.
        let files = trees.iter().flat_map(|(tree, _)| generated::rebuild_all(tree).files);
        let stale = diff::full_diffs(
            &scope,
            &Change { files: files.chain(cursor_rule::rebuild(&scope)?.files).collect() },
        );
        let mut lines: Vec<_> = trees.iter().flat_map(|(tree, _)| conflict_remarks(&scope, tree)).collect();
        if !stale.is_empty() {
            let paths = PublicText::arguments_to_reach(scope.cwd, &scope.paths);
            lines.push(public!("Run `memls index{}` to rebuild.", paths));
        }
        let is_current = lines.is_empty();
        if is_current {
            lines.push(scope.nothing_found().unwrap_or("Every generated index is up to date.".into()));
        }
        Ok(StaleIndexes { stale, verdict: PublicText::join(lines, "\n"), is_current })
    }
}

/// Returns a line for each generated index that a merge conflict keeps from being rebuilt.
pub fn conflict_remarks(scope: &Scope, tree: &Tree) -> Vec<PublicText> {
    let names = generated::conflicted_indexes(tree).into_iter().map(|note| scope.name(&note.path));
    let root = PublicText::arguments_to_reach(scope.cwd, [&tree.root]);
    names
        .map(|name| public!("{} has a merge conflict. Resolve it, then run `memls index{}`.", name, root))
        .collect()
}

/// Plans the index lines and tables that are missing or stale, and remarks on the notes that got no line.
fn update(scope: &Scope, tree: &Tree, remarks: &mut Vec<PublicText>) -> Result<Change> {
    let (change, unlisted) = bring_up_to_date(tree)?;
    let root = PublicText::arguments_to_reach(scope.cwd, [&tree.root]);
    let no_room = public!("as MEMORY.md is nearly full. Make room with `memls index --fit 80{}`", root);
    for (count, why) in [
        (unlisted.for_lack_of_room, no_room),
        (unlisted.ignored_by_git, "which git ignores while it tracks MEMORY.md".into()),
    ] {
        if count > 0 {
            remarks.push(public!("{} left out, {}.", counted(count, "note"), why));
        }
    }
    Ok(change)
}

/// Plans to move lines of `MEMORY.md` into sub-indexes until it is at most `percent` of what the agent loads.
fn fit(scope: &Scope, tree: &Tree, index: NoteId, percent: usize, planned: &mut Planned) -> Result<Change> {
    // Folding comes first, to make room for the missing entries.
    let mut draft = Draft::of(tree);
    draft.step(|tree| fold(tree, percent))?;
    // `update` lists the notes that nothing leads to, so that is worked out again for the folded index.
    update_reach(&mut draft.tree);
    draft.apply(update(scope, &draft.tree, &mut planned.remarks)?)?;
    // The new entries may have taken the index over `percent`, so it is folded again. If no more can be folded, it
    // stays a little over. That does no harm, as `update` never adds more than the agent loads.
    match fold(&draft.tree, percent) {
        Err(Refusal::CannotFold) => {}
        plan => draft.apply(plan?)?,
    }
    let share = claude::load(draft.tree.note(index), tree.settings.index_limits).percent;
    planned.remarks.push(public!("{} is {}% full.", scope.name(&tree.note(index).path), share));
    Ok(draft.finish())
}
