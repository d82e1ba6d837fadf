//! The findings that memory had before a branch began, which `check --since` leaves out of its report.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::engine::{Scope, Snapshot};
use crate::note::{Mask, Note};
use crate::ops::check::baseline::Baseline;
use crate::ops::check::file_findings::FileFindings;
use crate::rules::{Finding, Options, Rule, check_tree};
use crate::syntax::text::line_at;
use crate::vcs::BranchChanges;
use crate::workspace::{Severity, mask_in_tree};

pub(super) struct BaseFindings {
    /// The findings whose text is still in their notes.
    in_place: Baseline,
    /// The findings whose text has left its note. Each may be in any changed file now, as when a note was renamed or
    /// split, or `CLAUDE.md` became `AGENTS.md` and left an import behind.
    moved: Baseline,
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
    /// Checks the base, but only with the rules that have findings now, in `files`, and only those notes and the
    /// changed ones.
    pub fn of(base: &Snapshot, changes: &BranchChanges, scope: &Scope, files: &[FileFindings]) -> Self {
        let changed = || changes.files.iter().map(|file| file.path.as_path());
        let rules: BTreeSet<&str> =
            files.iter().flat_map(|file| &file.findings).map(|it| it.rule.name).collect();
        let runs = |rule: &Rule| rules.contains(rule.name);
        let wanted: FxHashSet<&Path> =
            files.iter().map(|file| file.note.path.as_path()).chain(changed()).collect();
        let changed_paths: FxHashSet<&Path> = changed().collect();
        let changed_notes: Vec<&Note> = files
            .iter()
            .map(|file| file.note)
            .filter(|note| changed_paths.contains(note.path.as_path()))
            .collect();
        let mut in_place = Baseline::new(scope, Path::new("base"));
        let mut moved = in_place.clone();
        moved.treat_as_one_file(changed());
        let mut excesses = BTreeMap::new();
        for tree in base.workspace.trees() {
            let ids: Vec<_> =
                tree.ids().filter(|&id| wanted.contains(tree.note(id).path.as_path())).collect();
            for (id, findings) in check_tree(tree, &ids, Options { runs: &runs, ..Options::default() }) {
                let note = tree.note(id);
                let mask = mask_in_tree(tree, note);
                let is_changed = changed_paths.contains(note.path.as_path());
                let own_text = LazyCell::new(|| own_text_today(scope, &note.path));
                for finding in &findings {
                    // The same words in another sentence are a new fault, so the whole line must have moved.
                    let line = line_at(&note.text, finding.span.start()).text.trim();
                    let has_moved_out = |text: &Arc<String>| {
                        !text.contains(note.slice(finding.span))
                            && changed_notes.iter().any(|it| it.text.contains(line))
                    };
                    let has_left = is_changed && own_text.as_ref().is_none_or(has_moved_out);
                    let baseline = if has_left { &mut moved } else { &mut in_place };
                    baseline.add(note, &mask, finding);
                    if let Some(bytes) = excess_bytes(note, finding) {
                        excesses.insert(FileLimit::of(note, finding), bytes);
                    }
                }
            }
        }
        Self { in_place, moved, excesses }
    }

    /// Whether the base had a finding of the same rule about the same text in this note, however often `take` has
    /// counted it.
    pub fn has(&self, note: &Note, mask: &Mask, finding: &Finding) -> bool {
        self.in_place.has(note, mask, finding) || self.moved.has(note, mask, finding)
    }

    /// Whether the base had the finding too. Each finding of the base answers for only one of today's. A file that was
    /// too long already counts as the same finding, unless more of it is now beyond the limit.
    pub fn take(&mut self, note: &Note, mask: &Mask, finding: &Finding) -> bool {
        let was_as_far_over =
            |bytes| self.excesses.get(&FileLimit::of(note, finding)).is_some_and(|before| *before >= bytes);
        self.in_place.take(note, mask, finding)
            || self.moved.take(note, mask, finding)
            || excess_bytes(note, finding).is_some_and(was_as_far_over)
    }
}

/// Returns `None` if the file is gone, or is a symbolic link, whose text is another file's.
fn own_text_today(scope: &Scope, path: &Path) -> Option<Arc<String>> {
    let disk = scope.workspace.disk();
    if disk.is_link(path) { None } else { disk.text(path) }
}

/// Returns how much text lies beyond the limit that the finding marks. `None` for any other finding, such as the hint
/// that an index is nearly full.
fn excess_bytes(note: &Note, finding: &Finding) -> Option<usize> {
    if !finding.rule.marks_a_size_limit || finding.span == note.headline() {
        return None;
    }
    Some(note.text.len().saturating_sub(finding.span.start()))
}
