//! The findings that memory had before a branch began, which `check --since` leaves out of its report.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::engine::{Scope, Snapshot};
use crate::note::{Mask, Note};
use crate::ops::check::baseline::Baseline;
use crate::ops::check::file_findings::FileFindings;
use crate::rules::{Finding, Options, Rule, check_tree};
use crate::vcs::{BranchChanges, BranchFile};
use crate::workspace::{Severity, mask_in_tree};

pub(super) struct BaseFindings {
    baseline: Baseline,
    /// By how many bytes each file was over a limit on its size.
    excesses: BTreeMap<FileLimit, usize>,
}

/// A file, and one limit on its size. A rule may have a soft limit and a hard one, which differ in severity.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FileLimit {
    path: PathBuf,
    rule: &'static str,
    severity: Severity,
}

impl FileLimit {
    fn of(note: &Note, finding: &Finding) -> Self {
        Self { path: note.path.clone(), rule: finding.rule.name, severity: finding.severity }
    }
}

impl BaseFindings {
    /// Checks the base, but only the notes and the rules that have findings now, in `files`.
    pub fn of(base: &Snapshot, changes: &BranchChanges, scope: &Scope, files: &[FileFindings]) -> Self {
        let paths_where = |test: fn(&BranchFile) -> bool| {
            changes.files.iter().filter(move |file| test(file)).map(|file| file.path.as_path())
        };
        let rules: BTreeSet<&str> =
            files.iter().flat_map(|file| &file.findings).map(|it| it.rule.name).collect();
        let runs = |rule: &Rule| rules.contains(rule.name);
        let deleted = paths_where(|file| file.is_deleted);
        let wanted: FxHashSet<&Path> =
            files.iter().map(|file| file.note.path.as_path()).chain(deleted).collect();
        let mut baseline = Baseline::new(scope, Path::new("base"));
        // A move looks like a deletion and a creation. All such files count as one, so that a moved note's findings are
        // not taken for new.
        baseline.treat_as_one_file(paths_where(|file| file.is_deleted || file.old_text.is_none()));
        let mut excesses = BTreeMap::new();
        for tree in base.workspace.trees() {
            let ids: Vec<_> =
                tree.ids().filter(|&id| wanted.contains(tree.note(id).path.as_path())).collect();
            for (id, findings) in check_tree(tree, &ids, Options { runs: &runs, ..Options::default() }) {
                let note = tree.note(id);
                let mask = mask_in_tree(tree, note);
                for finding in &findings {
                    baseline.add(note, &mask, finding);
                    if let Some(bytes) = excess_bytes(note, finding) {
                        excesses.insert(FileLimit::of(note, finding), bytes);
                    }
                }
            }
        }
        Self { baseline, excesses }
    }

    /// Whether the base had a finding of the same rule about the same text in this note, however often `take` has
    /// counted it.
    pub fn has(&self, note: &Note, mask: &Mask, finding: &Finding) -> bool {
        self.baseline.has(note, mask, finding)
    }

    /// Whether the base had the finding too. Each finding of the base answers for only one of today's. A file that was
    /// too long already counts as the same finding, unless more of it is now beyond the limit.
    pub fn take(&mut self, note: &Note, mask: &Mask, finding: &Finding) -> bool {
        let was_as_far_over =
            |bytes| self.excesses.get(&FileLimit::of(note, finding)).is_some_and(|before| *before >= bytes);
        self.baseline.take(note, mask, finding) || excess_bytes(note, finding).is_some_and(was_as_far_over)
    }
}

/// Returns how much text lies beyond the limit that the finding marks. `None` for any other finding, such as the hint
/// that an index is nearly full.
fn excess_bytes(note: &Note, finding: &Finding) -> Option<usize> {
    if !finding.rule.marks_a_size_limit || finding.span == note.headline() {
        return None;
    }
    Some(note.text.len().saturating_sub(finding.span.start()))
}
