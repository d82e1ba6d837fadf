//! `memls check`: reports the findings, after applying fixes if asked, or records them in a baseline.

use std::cell::{Cell, LazyCell};
use std::path::{Path, PathBuf};

use super::baseline::Baseline;
use super::causes::Excerpts;
use super::explain::rule_named;
use super::file_findings::FileFindings;
use super::fix::{CountedPlan, plan_fixes};
use super::home_memory::home_memory_left_out;
use super::report::{FixCounts, Report};
use super::since::{Branch, read_changes};
use crate::change::Change;
use crate::engine::{OpenOptions, Scope, Snapshot, Target};
use crate::host::Environment;
use crate::note::Note;
use crate::ops::error::Result;
use crate::ops::operation::Run;
use crate::ops::{Operation, Planned, Written};
use crate::progress::Progress;
use crate::rules::{Finding, Options, Rule, STALE_PATH, Safety, check_tree, wanted_names};
use crate::workspace::{Severity, Tree, drop_in_background, mask_in_tree};
use crate::write::diff::{self, FileDiff};
use crate::write::warnings::{self, Warning};

/// The arguments of `memls check`.
pub struct Check {
    /// Which files and folders to check.
    pub open_options: OpenOptions,
    /// The rules to run; with none, all.
    pub select: Vec<String>,
    /// The rules not to run.
    pub ignore: Vec<String>,
    /// The lowest severity that is reported or fixed, if the user chose one.
    pub level: Option<Severity>,
    /// The lowest severity if the user chose neither a level nor any rules.
    pub default_level: Severity,
    /// The lowest severity that fails the check.
    pub fail_on: Option<Severity>,
    /// Apply the fixes up to this safety.
    pub fix: Option<Safety>,
    /// Whether to show what the fixes or the baseline would change, and write nothing.
    pub is_dry_run: bool,
    /// A baseline to read: a file of findings that the team has chosen to live with, which are not reported.
    pub baseline: Option<PathBuf>,
    /// Where to record the present findings as a baseline, in place of a report.
    pub write_baseline: Option<PathBuf>,
    /// Report only what has changed since the branch left this revision.
    pub since: Option<String>,
    /// Whether the report is the short one for a terminal, which leads with faults of the memory as a whole.
    pub is_first_screen: bool,
    pub excerpts: Excerpts,
    /// Whether a person reads the report. The report then has advice, and says how many fixes `--fix` would apply.
    pub is_for_people: bool,
}

/// The result of a check, which depends on what was asked for.
pub enum CheckOutcome {
    Report(Box<Report>),
    /// A dry run of `--fix`: the diffs, and the number of fixes.
    Fixes {
        files: Vec<FileDiff>,
        count: usize,
    },
    /// A dry run of `--write-baseline`: the diff, and the number of findings.
    WouldRecord {
        files: Vec<FileDiff>,
        count: usize,
    },
    /// A baseline was written: the number of findings in it, and whether that can be undone.
    Recorded {
        count: usize,
        can_undo: bool,
    },
}

impl Check {
    /// Applies the fixes if asked, then writes the baseline if asked, and otherwise reports what is left.
    pub fn run(
        &self,
        environment: &Environment,
        progress: &dyn Progress,
    ) -> Result<(CheckOutcome, Vec<Warning>)> {
        let rules =
            |names: &[String]| names.iter().map(|name| rule_named(name.trim())).collect::<Result<Vec<_>>>();
        let selected = rules(&self.select)?;
        let ignored = rules(&self.ignore)?;
        let is_in = |rules: &[&Rule], rule: &Rule| rules.iter().any(|listed| listed.name == rule.name);
        let runs = |rule: &Rule| (selected.is_empty() || is_in(&selected, rule)) && !is_in(&ignored, rule);
        let options = Options { runs: &runs, is_preview: self.is_dry_run, ..Options::default() };
        // `level` is the lowest severity shown. Whatever fails the check is always shown. With `--select` and no chosen
        // level, even hints are shown.
        let fallback = if selected.is_empty() { self.default_level } else { Severity::Hint };
        let level = self.level.unwrap_or(fallback).min(self.fail_on.unwrap_or(Severity::Error));

        let open = || Snapshot::open(environment, &self.open_options);
        let (snapshot, changes) = match &self.since {
            // Git says what the branch has changed while the notes are read.
            Some(revision) => {
                rayon::join(open, || Some(read_changes(environment, &self.open_options, revision)))
            }
            None => (open(), None),
        };
        let mut snapshot = snapshot?;
        let mut warnings = warnings::missing_includes(&snapshot.scope());
        let baseline =
            self.baseline.as_ref().map(|path| Baseline::read(&snapshot.scope(), path)).transpose()?;
        let is_wanted = |tree: &Tree, note: &Note, finding: &Finding| {
            finding.severity >= level
                && !baseline
                    .as_ref()
                    .is_some_and(|baseline| baseline.has(note, &mask_in_tree(tree, note), finding))
        };
        // A rule such as `stale-name` reports nothing until git's history has been searched for the names that notes
        // mention. The search is slow, so it runs only if `--select` names such a rule.
        let gather_evidence = |scope: &Scope| {
            if selected.iter().any(|rule| rule.needs_git_history && runs(rule)) {
                wanted_names(scope.workspace.trees()).gather(progress);
            }
        };
        let mut fixed = 0;
        let mut can_undo = false;
        if let Some(max_safety) = self.fix {
            let plan = |scope: &Scope| Ok(plan_fixes(scope, max_safety, options, &is_wanted));
            let written;
            (written, fixed, snapshot) = self.write(snapshot, &plan)?;
            // `undo` cannot bring back a secret that a fix removed, so the report then makes no promise of an undo.
            // The `SecretNotKept` warning tells the user what can still be taken back.
            can_undo = written.can_undo
                && !written.warnings.iter().any(|warning| matches!(warning, Warning::SecretNotKept(_)));
            warnings.extend(written.warnings);
            if self.is_dry_run {
                return Ok((CheckOutcome::Fixes { files: written.files, count: fixed }, warnings));
            }
            if !written.files.is_empty() {
                snapshot = open()?;
            }
        }
        if let Some(path) = &self.write_baseline {
            let plan = |scope: &Scope| {
                gather_evidence(scope);
                plan_baseline(scope, path, options)
            };
            let (written, count, _) = self.write(snapshot, &plan)?;
            warnings.extend(written.warnings);
            if self.is_dry_run {
                return Ok((CheckOutcome::WouldRecord { files: written.files, count }, warnings));
            }
            return Ok((CheckOutcome::Recorded { count, can_undo: written.can_undo }, warnings));
        }
        if let Some(changes) = changes.transpose()? {
            let scope = snapshot.scope();
            let branch = Branch::open(&scope, &self.open_options, changes, &runs, progress)?;
            let mut files = findings(&scope, options);
            branch.keep_new_findings(&scope, &mut files);
            let report = self.report(&scope, files, level, baseline.clone());
            let report = Report { since: Some(branch.into_report()), ..report };
            drop_in_background(snapshot);
            return Ok((CheckOutcome::Report(Box::new(report)), warnings));
        }
        gather_evidence(&snapshot.scope());
        let files = findings(&snapshot.scope(), options);
        let mut report =
            Report { fixed, can_undo, ..self.report(&snapshot.scope(), files, level, baseline.clone()) };
        if self.is_first_screen && selected.is_empty() {
            report.not_loaded = super::report::not_loaded(&snapshot.scope());
        }
        if self.is_for_people {
            // If no memory was found at all, the report says already where memls looked.
            if report.nothing_found.is_none() {
                warnings.extend(home_memory_left_out(&snapshot.scope()));
            }
            report.nearly_full = super::report::nearly_full(&snapshot.scope());
            // One fix may settle several findings or uncover another, so only a dry run gives the true number.
            let has_fix =
                |safe| report.findings.iter().any(|row| row.fix.as_ref().is_some_and(|fix| fix.safe == safe));
            let count = |max_safety| plan_fixes(&snapshot.scope(), max_safety, options, &is_wanted).count;
            let safe = if has_fix(/* safe */ true) { count(Safety::Safe) } else { 0 };
            report.would_fix =
                FixCounts { safe, all: if has_fix(/* safe */ false) { count(Safety::Unsafe) } else { safe } };
        }
        drop_in_background(snapshot);
        Ok((CheckOutcome::Report(Box::new(report)), warnings))
    }

    /// Carries out `plan`, first on `snapshot`. Returns the result, the plan's count, and the files as last read.
    fn write(&self, snapshot: Snapshot, plan: CountingPlan) -> Result<(Written, usize, Snapshot)> {
        let operation = CheckOperation { open_options: &self.open_options, plan, count: Cell::new(0) };
        let target = Target::default();
        let mut run = Run::starting_from(snapshot, &operation, &target);
        let written = run.finish(self.is_dry_run)?;
        Ok((written, operation.count.get(), run.into_snapshot()))
    }

    /// Leaves out the findings that the baseline records or that are milder than `level`.
    fn report(
        &self,
        scope: &Scope,
        mut files: Vec<FileFindings>,
        level: Severity,
        baseline: Option<Baseline>,
    ) -> Report {
        let total = count(&files);
        if let Some(mut baseline) = baseline {
            for FileFindings { tree, note, findings, .. } in &mut files {
                let mask = LazyCell::new(|| mask_in_tree(tree, note));
                findings.retain(|finding| !baseline.take(note, &mask, finding));
            }
        }
        let in_baseline = total - count(&files);
        let too_mild = files
            .iter_mut()
            .flat_map(|file| file.findings.extract_if(.., |finding| finding.severity < level));
        // The report says how many findings were too mild to show, but counts no hints.
        let too_mild: Vec<Finding> = too_mild.filter(|finding| finding.severity > Severity::Hint).collect();
        let below_level = too_mild.len();
        let stale_below_level =
            too_mild.iter().filter(|finding| finding.rule.name == STALE_PATH.name).count();
        let report = Report::new(scope, &files, self.excerpts);
        let has_failed =
            report.findings.iter().any(|row| self.fail_on.is_some_and(|lowest| row.severity >= lowest));
        Report { in_baseline, below_level, stale_below_level, has_failed, ..report }
    }
}

fn findings<'a>(scope: &Scope<'a>, options: Options) -> Vec<FileFindings<'a>> {
    let mut files = Vec::new();
    for (tree, ids) in scope.selected() {
        for (id, findings) in check_tree(tree, &ids, options) {
            let note = tree.note(id);
            files.push(FileFindings { tree, note, path: scope.name(&note.path), findings });
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}

fn count(files: &[FileFindings]) -> usize {
    files.iter().map(|file| file.findings.len()).sum()
}

/// Plans to record every finding in the baseline at `path`.
pub fn plan_baseline(scope: &Scope, path: &Path, options: Options) -> Result<CountedPlan> {
    let files = findings(scope, options);
    let mut baseline = Baseline::new(scope, path);
    for file in &files {
        let mask = mask_in_tree(file.tree, file.note);
        file.findings.iter().for_each(|finding| baseline.add(file.note, &mask, finding));
    }
    // The user chose the baseline's place, so the check for exposure is lenient, as with text that a user typed.
    let planned = Planned::with_callers_text(baseline.save(scope, path)?);
    Ok(CountedPlan { planned, count: count(&files) })
}

/// Plans a change, and counts the fixes or findings in it.
type CountingPlan<'a> = &'a dyn Fn(&Scope) -> Result<CountedPlan>;

/// One of the writes that a check can make.
struct CheckOperation<'a> {
    open_options: &'a OpenOptions,
    plan: CountingPlan<'a>,
    /// The count of the last plan, which is the one that is written.
    count: Cell<usize>,
}

impl Operation for CheckOperation<'_> {
    fn open_options(&self, _: &Environment, _: &Target) -> Result<OpenOptions> {
        Ok(self.open_options.clone())
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let CountedPlan { planned, count } = (self.plan)(scope)?;
        self.count.set(count);
        Ok(planned)
    }

    /// The check reports a file that could not be read as a finding instead.
    fn warns_of_unread_files(&self) -> bool {
        false
    }

    /// After a write, the check only says how many fixes it applied.
    fn diffs(&self, scope: &Scope, change: &Change, is_dry_run: bool) -> Result<Vec<FileDiff>> {
        if is_dry_run {
            return Ok(diff::full_diffs(scope, change));
        }
        Ok(change.files.iter().map(|file| diff::without_lines(scope, file)).collect())
    }
}
