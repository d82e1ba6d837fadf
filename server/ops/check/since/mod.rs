//! `memls check --since`: what a branch has done to memory.
//!
//! The *base* is the commit at which the current branch forked from the revision given to `--since`. Nothing is checked
//! out: the workspace is opened a second time, on a view of the disk in which the changed files have their old text. A
//! finding is new if that workspace lacks it.
//!
//! - `base_findings` tells which findings the base had already.
//! - `removed_names` finds the names that the branch took out of the code.
//! - `notes_to_read` lists the notes about the files that the branch changed.
//! - `loads` compares what each agent loads.

mod base_findings;
mod loads;
mod notes_to_read;
mod removed_names;

use std::sync::Arc;

use serde::Serialize;

use super::error::CheckError;
use super::file_findings::FileFindings;
use crate::disk::{Disk, resolve_given};
use crate::engine::{OpenError, OpenOptions, Scope, Snapshot};
use crate::host::Environment;
use crate::note::{Note, PublicText, public_struct};
use crate::ops::error::Result;
use crate::progress::Progress;
use crate::rules::{Finding, RULES, Rule, Topic};
use crate::syntax::paths::name_of;
use crate::syntax::text::line_at;
use crate::syntax::{Slice, Span};
use crate::vcs::{BranchChanges, BranchFile, PastListing};
use crate::workspace::settings::FILE_NAMES as SETTINGS_FILES;
use crate::workspace::{Severity, Tree, drop_in_background, mask_in_tree};
use base_findings::BaseFindings;
pub use loads::{LoadChange, LoadChangeKind};
pub use notes_to_read::NoteToRead;

const SHORT_ID_LEN: usize = 7;

/// What a report says of the branch, beside its new findings.
#[derive(Serialize)]
pub struct BranchReport {
    /// The base's short id.
    pub base: PublicText,
    pub notes: Vec<NoteToRead>,
    pub loads: Vec<LoadChange>,
}

public_struct!(BranchReport: base, notes, loads);

/// Returns what the branch has changed since it forked from `revision`, in the checkout of the first path in `options`.
pub(super) fn read_changes(
    environment: &Environment,
    options: &OpenOptions,
    revision: &str,
) -> Result<BranchChanges> {
    let cwd = &environment.cwd;
    let path = options.named.paths.first().map_or_else(|| cwd.clone(), |given| resolve_given(cwd, given));
    Ok(BranchChanges::read(&Disk::default(), &path, revision).map_err(CheckError::Since)?)
}

pub(super) struct Branch {
    changes: BranchChanges,
    /// The workspace as it was at the base.
    base: Snapshot,
    report: BranchReport,
}

impl Branch {
    /// Opens the workspace that `options` describe, as it was before `changes`. Meanwhile it gathers what the rule
    /// `stale-name` needs, if `runs` says that the rule runs.
    pub fn open(
        scope: &Scope,
        options: &OpenOptions,
        changes: BranchChanges,
        runs: &dyn Fn(&Rule) -> bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let checks_names = RULES.iter().any(|rule| rule.needs_git_history && runs(rule));
        let gather_names =
            || if checks_names { removed_names::gather(scope, &changes, progress) } else { Ok(()) };
        let compare = || -> std::result::Result<_, OpenError> {
            let base = open_base(scope, options, &changes)?;
            let report = BranchReport {
                base: PublicText::from_outside(changes.base.before(SHORT_ID_LEN)),
                notes: notes_to_read::find(scope, &changes),
                loads: loads::compare(&base.scope(), scope),
            };
            Ok((base, report))
        };
        let (gathered, compared) = rayon::join(gather_names, compare);
        gathered.map_err(CheckError::Since)?;
        let (base, report) = compared?;
        Ok(Self { changes, base, report })
    }

    /// Drops the findings that the base has too, and raises a finding to a warning if the branch's change to the code
    /// has made the note stale.
    pub fn keep_new_findings(&self, scope: &Scope, files: &mut [FileFindings]) {
        let mut older = BaseFindings::of(&self.base, &self.changes, scope, files);
        for FileFindings { tree, note, findings, .. } in files {
            let mask = mask_in_tree(tree, note);
            findings.retain(|finding| !older.take(note, &mask, finding));
            for finding in findings {
                // One more mention of a path that was dead at the base is new, but the branch did not make it stale.
                if !older.has(note, &mask, finding) && self.has_made_stale(tree, note, finding) {
                    finding.severity = Severity::Warning;
                }
            }
        }
    }

    /// Whether a new finding is about a path or a name that was true until the branch changed the code. A path that
    /// the branch itself wrote into a note does not count, as its writer may know that it is gone. Nor does a finding
    /// whose rule has a level in the settings, as the user's level holds.
    fn has_made_stale(&self, tree: &Tree, note: &Note, finding: &Finding) -> bool {
        let is_configured = || tree.settings_for(&note.path).rules.contains_key(finding.rule.name);
        if finding.rule.topic != Topic::Outdated || finding.severity != Severity::Info || is_configured() {
            return false;
        }
        // The rule that needs git's history, `stale-name`, reports only a line that is older than the removal.
        finding.rule.needs_git_history || self.base_had_text(note, finding.span)
    }

    /// Whether the text at `span` was in the note at the base, or has been moved there from another note.
    fn base_had_text(&self, note: &Note, span: Span) -> bool {
        let marked = note.slice(span);
        let line = line_at(&note.text, span.start()).text.trim();
        let base = &self.base.workspace;
        let is_origin = |file: &BranchFile| {
            // Any note may name the same path, so it takes the whole line to show that text came from another note. A
            // deleted file of the same name is this note, before its move.
            let is_same_note = file.is_deleted && name_of(&file.path) == name_of(&note.path);
            let wanted = if is_same_note { marked } else { line };
            base.find_markdown(&file.path).is_some()
                && file.old_text.as_ref().is_some_and(|old| old.contains(wanted))
        };
        base.disk().text(&note.path).is_some_and(|old| old.contains(marked))
            || self.changes.files.iter().any(is_origin)
    }

    pub fn into_report(self) -> BranchReport {
        drop_in_background(self.base);
        self.report
    }
}

/// Opens the workspace on a view of the disk in which the changed files have their old text.
fn open_base(
    present: &Scope,
    options: &OpenOptions,
    changes: &BranchChanges,
) -> std::result::Result<Snapshot, OpenError> {
    // Today's settings hold on both sides, so that a branch which turns on a rule is not blamed for its findings.
    let files = changes.files.iter().filter(|file| !SETTINGS_FILES.contains(&name_of(&file.path)));
    let old_disk =
        Disk::as_checked_out(files.map(|file| (file.path.clone(), file.old_text.clone())).collect());
    let listing = PastListing { top: changes.top.clone(), files: changes.base_files.clone() };
    let notes = present.workspace.trees().flat_map(Tree::shared_notes);
    Snapshot::open_with(&present.workspace.layout.environment, options, |layout| {
        layout.disk = Arc::new(old_disk);
        layout.git.files.past_listing = Some(Arc::new(listing));
        layout.parsed_notes = notes.map(|note| (note.path.clone(), note.clone())).collect();
    })
}
