//! The result of a check, with nothing in it that may not be shown.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;

use super::causes::{Excerpts, SharedCause, Shown};
use super::file_findings::FileFindings;
use super::since::BranchReport;
use crate::engine::Scope;
use crate::note::{Mask, PublicText, public, public_struct};
use crate::ops::context::Context;
use crate::rules::Safety;
use crate::rules::harm::Judge;
use crate::syntax::position::{LineIndex, Unit};
use crate::syntax::text::line_at;
use crate::syntax::{Slice, Span};
use crate::vcs::checkout_of;
use crate::workspace::{Severity, mask_in_tree};

#[derive(Default, Serialize)]
pub struct Report {
    pub trees: Vec<TreeRow>,
    /// The findings, in order of path and then of position.
    pub findings: Vec<Row>,
    /// How many fixes were applied.
    pub fixed: usize,
    /// Whether the history has recorded the fixes, so that `memls undo` can take them back.
    #[serde(skip)]
    pub can_undo: bool,
    /// This is counted only for output that a person reads.
    #[serde(skip)]
    pub would_fix: FixCounts,
    /// The indexes that are close to the size at which an agent stops loading, each with how full it is in percent.
    /// Listed only for a person.
    #[serde(skip)]
    pub nearly_full: Vec<(PublicText, usize)>,
    /// The indexes that no agent loads, each with the way to mend that. Listed only for the short report.
    #[serde(skip)]
    pub not_loaded: Vec<(PublicText, PublicText)>,
    /// How many of the findings below `--level` are paths that have gone from the project.
    #[serde(skip)]
    pub stale_below_level: usize,
    /// Present with `--since`. The findings are then only the new ones.
    pub since: Option<BranchReport>,
    /// How many findings the baseline hid.
    pub in_baseline: usize,
    /// How many findings, hints aside, are milder than `--level` and so not shown.
    pub below_level: usize,
    /// Whether a finding reaches `--fail-on`.
    pub has_failed: bool,
    /// If no memory was found, where memls looked.
    pub nothing_found: Option<PublicText>,
    /// The paths to append to a suggested command, such as `memls check --fix`, so that it covers the files that were
    /// checked. It is empty if they are all in the working folder.
    #[serde(skip)]
    pub arguments: PublicText,
}

/// A finding's line: the text before the finding, the text that it marks, and the text after.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub before: PublicText,
    pub marked: PublicText,
    pub after: PublicText,
}

/// How many fixes there are to apply.
#[derive(Clone, Copy, Default)]
pub struct FixCounts {
    /// With `--fix`.
    pub safe: usize,
    /// With `--fix --unsafe-fixes`.
    pub all: usize,
}

/// A tree that was checked.
#[derive(Serialize)]
pub struct TreeRow {
    pub dialects: Vec<&'static str>,
    pub files: usize,
    pub root: PublicText,
    /// How many of its files were asked for.
    #[serde(skip)]
    pub checked: usize,
    /// Whether it is a memory folder. If not, it has only instruction files, as a project's top often does.
    #[serde(skip)]
    pub has_notes: bool,
}

/// A finding. Lines and columns count from 1, columns in characters.
#[derive(Serialize)]
pub struct Row {
    pub path: PublicText,
    /// The path from the top of the repository, by which a CI service knows the file.
    #[serde(skip)]
    pub repository_path: PublicText,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    pub rule: &'static str,
    pub severity: Severity,
    pub message: PublicText,
    pub fix: Option<FixRow>,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
    /// Present if this finding is shown in place of all that have its cause.
    #[serde(skip)]
    pub shared_cause: Option<SharedCause>,
}

#[derive(Serialize)]
pub struct FixRow {
    pub title: PublicText,
    pub safe: bool,
}

// These check at compile time that every field may be shown.
public_struct!(Report: trees, findings, fixed, can_undo, would_fix, nearly_full, not_loaded, stale_below_level, since, in_baseline, below_level, has_failed, nothing_found, arguments);
public_struct!(TreeRow: dialects, files, root, checked, has_notes);
public_struct!(Row: path, repository_path, line, column, end_line, end_column, rule, severity, message, fix, excerpt, shared_cause);
public_struct!(Excerpt: before, marked, after);
public_struct!(FixRow: title, safe);
public_struct!(FixCounts: safe, all);

impl Report {
    /// Makes a row of each finding. `excerpts` says which of them get their line's text, and a fix is
    /// named only if `--fix` would apply it. The caller fills in `fixed`, `in_baseline` and the other totals.
    pub fn new(scope: &Scope, files: &[FileFindings], excerpts: Excerpts) -> Self {
        let mut report = Self::default();
        let roots_with_notes: BTreeSet<&Path> =
            scope.workspace.note_trees().map(|tree| &*tree.root).collect();
        for (tree, ids) in scope.selected() {
            let dialects: BTreeSet<_> = tree.notes().map(|note| tree.dialect(&note.card).name).collect();
            let dialects = dialects.into_iter().collect();
            let root = scope.name(&tree.root);
            let has_notes = roots_with_notes.contains(&*tree.root);
            report.trees.push(TreeRow { dialects, files: tree.len(), root, checked: ids.len(), has_notes });
        }
        let disk = scope.workspace.disk();
        let own_checkout = checkout_of(disk, scope.cwd);
        let shown = Shown::choose(files, excerpts);
        let mut judges: BTreeMap<&Path, Judge> = BTreeMap::new();
        for FileFindings { tree, note, path, findings } in
            files.iter().filter(|file| !file.findings.is_empty())
        {
            let line_index = LineIndex::new(&note.text, Unit::Char);
            let mask = LazyCell::new(|| mask_in_tree(tree, note));
            // A file below the working folder's checkout is named from that top, even if it lies in a nested
            // checkout.
            let checkout = own_checkout.filter(|top| note.path.starts_with(top));
            let top = checkout.or_else(|| checkout_of(disk, &tree.root)).unwrap_or(scope.cwd);
            let repository_path = PublicText::path(top, &note.path);
            for finding in findings {
                let position = report.findings.len();
                let excerpt = shown.has(position).then(|| excerpt(&note.text, &mask, finding.span));
                let (line, column) = line_index.position(finding.span.start());
                let (end_line, end_column) = line_index.position(finding.span.end());
                // A judge tells whether a fix would do harm, in which case `--fix` would hold it back. As a preview, it
                // does not count a read-only file against the fix.
                let is_preview = true;
                let judge = judges.entry(&tree.root).or_insert_with(|| Judge::new(tree, is_preview));
                // A fix without `ready_edits` may span files, and is too costly to plan for every row. It is named
                // here, and `--fix` judges it when it runs.
                let fix = finding.bulk_fix().filter(|fix| {
                    fix.ready_edits().is_none()
                        || fix
                            .change(tree, note)
                            .is_ok_and(|change| judge.check(tree, finding, &change).is_ok())
                });
                report.findings.push(Row {
                    path: path.clone(),
                    repository_path: repository_path.clone(),
                    line: line + 1,
                    column: column + 1,
                    end_line: end_line + 1,
                    end_column: end_column + 1,
                    rule: finding.rule.name,
                    severity: finding.severity,
                    message: finding.message.clone(),
                    fix: fix.map(|fix| FixRow { title: fix.title.clone(), safe: fix.safety == Safety::Safe }),
                    excerpt,
                    shared_cause: shown.shared_cause(position),
                });
            }
        }
        let arguments = PublicText::arguments_to_reach(scope.cwd, &scope.paths);
        Self { nothing_found: scope.nothing_found(), arguments, ..report }
    }
}

/// Returns the indexes in scope that still load whole, but not for much longer.
pub(super) fn nearly_full(scope: &Scope) -> Vec<(PublicText, usize)> {
    const NEARLY_FULL: std::ops::RangeInclusive<usize> = 85..=100;
    // `note_trees` leaves out a tree that only instructs an agent, such as one with just `CLAUDE.md`.
    let measured = scope.workspace.note_trees().filter_map(|tree| {
        let index = tree.note(tree.index()?);
        // Only in a dialect that `is_indexed` does the agent find its notes through `MEMORY.md`.
        let is_measured = tree.dialect(&index.card).is_indexed && scope.is_asked_for(&index.path);
        is_measured.then(|| {
            (scope.name(&index.path), crate::dialect::claude::load(index, tree.settings.index_limits).percent)
        })
    });
    measured.filter(|(_, percent)| NEARLY_FULL.contains(percent)).collect()
}

/// Returns the indexes in scope that no agent loads or is told to read, as `memls context` names them.
pub(in crate::ops) fn not_loaded(scope: &Scope) -> Vec<(PublicText, PublicText)> {
    // This quick test spares most projects the walk of all that each agent loads.
    if crate::loading::not_loaded(scope.workspace, scope.cwd).is_empty() {
        return Vec::new();
    }
    let indexes = Context::of(scope, scope.cwd).not_loaded.into_iter();
    indexes
        .filter(|(index, _)| scope.is_asked_for(index))
        .map(|(index, remedy)| (scope.name(&index), remedy))
        .collect()
}

/// Cuts the line of `span` into what stands before it, in it and after it. A long line is cut short around it.
fn excerpt(text: &str, mask: &Mask, span: Span) -> Excerpt {
    const MARGIN_BYTES: usize = 120;
    let [from, to] = [span.start().saturating_sub(MARGIN_BYTES), span.start() + 2 * MARGIN_BYTES];
    let window = Span::new(text.floor_char_boundary(from), text.floor_char_boundary(to));
    let line = line_at(window.of(text), span.start() - window.start()).span().shifted(window.start());
    // A finding inside a secret or private text marks all of it, as the mask shows that as one placeholder.
    let marked = mask.widened(span);
    let start = marked.start().max(line.start());
    let end = marked.end().min(line.end());
    // Dots mark an end of the excerpt at which the line goes on.
    let dots_at = |offset| {
        if text.byte(offset).is_some_and(|byte| byte != b'\n' && byte != b'\r') { "..." } else { "" }
    };
    // A file's first line starts at offset 0, or at 3 after a byte-order mark. No text is cut off before it.
    let lead = if line.start() > 3 { dots_at(line.start() - 1) } else { "" };
    let before = public!("{}{}", lead, mask.shown(Span::new(line.start(), start)));
    let after = public!("{}{}", mask.shown(Span::new(end, line.end())), dots_at(line.end()));
    Excerpt { before, marked: mask.shown(Span::new(start, end)), after }
}
