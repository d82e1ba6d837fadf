//! Checks memory, and fixes it if asked.

use std::cell::LazyCell;
use std::path::PathBuf;

use super::baseline::Baseline;
use super::diff::{self, FileDiff};
use super::error::Result;
use super::explain::rule_named;
use super::fix::plan_fixes;
use super::report::{FileFindings, Report};
use super::warnings::{self, Warning};
use super::{cursor_rule, write};
use crate::engine::{Scope, ScopeOptions, Snapshot};
use crate::note::Note;
use crate::progress::Progress;
use crate::rules::{Finding, Options, Rule, Safety, WantedEvidence, check_tree};
use crate::workspace::{Severity, Tree, mask_of};

pub struct Check {
    pub scope: ScopeOptions,
    /// The rules to run; with none, all.
    pub select: Vec<String>,
    pub ignore: Vec<String>,
    /// The lowest severity that is reported or fixed, if the user chose one.
    pub level: Option<Severity>,
    pub default_level: Severity,
    /// The lowest severity that fails the check.
    pub fail_on: Option<Severity>,
    /// Apply the fixes up to this safety.
    pub fix: Option<Safety>,
    /// Whether to show what the fixes would do, and write nothing.
    pub is_dry_run: bool,
    pub baseline: Option<PathBuf>,
    pub write_baseline: Option<PathBuf>,
    /// How many findings of each rule come with the text around them.
    pub excerpts_per_rule: usize,
    /// Whether to work out how many fixes there are to apply, which takes a dry run of them.
    pub counts_fixes: bool,
}

pub enum Checked {
    Report(Report),
    /// What that many fixes would do.
    Fixes(Vec<FileDiff>, usize),
    /// A baseline of that many findings was written, and whether that can be undone.
    Recorded(usize, bool),
}

impl Check {
    pub fn run(&self, progress: &dyn Progress) -> Result<(Checked, Vec<Warning>)> {
        let rules =
            |names: &[String]| names.iter().map(|name| rule_named(name.trim())).collect::<Result<Vec<_>>>();
        let (selected, ignored) = (rules(&self.select)?, rules(&self.ignore)?);
        let is_in = |rules: &[&Rule], rule: &Rule| rules.iter().any(|it| it.name == rule.name);
        let runs = |rule: &Rule| (selected.is_empty() || is_in(&selected, rule)) && !is_in(&ignored, rule);
        let options = Options { runs: &runs, is_preview: self.is_dry_run, ..Options::default() };
        // Whatever fails the check is shown, and by default so is a rule that was asked for by name.
        let usual = if selected.is_empty() { self.default_level } else { Severity::Hint };
        let level = self.level.unwrap_or(usual).min(self.fail_on.unwrap_or(Severity::Error));

        let mut snapshot = Snapshot::open(&self.scope)?;
        let mut warnings = warnings::missing_includes(&snapshot.scope());
        let baseline =
            self.baseline.as_ref().map(|path| Baseline::read(&snapshot.scope(), path)).transpose()?;
        let is_wanted = |tree: &Tree, note: &Note, finding: &Finding| {
            finding.severity >= level
                && !baseline.as_ref().is_some_and(|it| it.has(note, &mask_of(tree, note), finding))
        };
        let (mut fixed, mut can_undo) = (0, false);
        if let Some(most) = self.fix {
            let (planned, count) = plan_fixes(&snapshot.scope(), most, options, &is_wanted);
            warnings.extend(planned.warnings);
            if self.is_dry_run {
                let diffs = diff::whole(&snapshot.scope(), &planned.change);
                return Ok((Checked::Fixes(diffs, count), warnings));
            }
            if !planned.change.is_empty() {
                let recorded = write::apply(&snapshot.scope(), &planned.change)?;
                warnings.extend(recorded.warning);
                cursor_rule::follow(&snapshot.scope(), &planned.change, &mut warnings);
                can_undo = recorded.can_undo;
                snapshot = Snapshot::open(&self.scope)?;
            }
            fixed = count;
        }
        if selected.iter().any(|rule| rule.is_slow() && runs(rule)) {
            WantedEvidence::by(snapshot.scope().workspace.trees()).gather(progress);
        }
        let mut checked =
            self.report(&snapshot.scope(), options, level, baseline.clone(), fixed, &mut warnings)?;
        if let Checked::Report(report) = &mut checked {
            report.can_undo = can_undo;
        }
        if let (Checked::Report(report), true) = (&mut checked, self.counts_fixes) {
            report.nearly_full = super::report::nearly_full(&snapshot.scope());
            // One fix may settle several findings or uncover another, so only a dry run gives the true number.
            let has_fix =
                |safe| report.findings.iter().any(|row| row.fix.as_ref().is_some_and(|fix| fix.safe == safe));
            let count = |most| plan_fixes(&snapshot.scope(), most, options, &is_wanted).1;
            let safe = if has_fix(true) { count(Safety::Safe) } else { 0 };
            report.would_fix = (safe, if has_fix(false) { count(Safety::Unsafe) } else { safe });
        }
        snapshot.abandon();
        Ok((checked, warnings))
    }

    fn report(
        &self,
        scope: &Scope,
        options: Options,
        level: Severity,
        baseline: Option<Baseline>,
        fixed: usize,
        warnings: &mut Vec<Warning>,
    ) -> Result<Checked> {
        let mut files: Vec<FileFindings> = Vec::new();
        for (tree, ids) in scope.selected() {
            for (id, findings) in check_tree(tree, &ids, options) {
                let note = tree.note(id);
                files.push(FileFindings { tree, note, path: scope.name(&note.path), findings });
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let count = |files: &[FileFindings]| files.iter().map(|file| file.findings.len()).sum::<usize>();
        let total = count(&files);
        if let Some(path) = &self.write_baseline {
            let mut baseline = Baseline::new(scope, path);
            for file in &files {
                let mask = mask_of(file.tree, file.note);
                file.findings.iter().for_each(|finding| baseline.add(file.note, &mask, finding));
            }
            let recorded = write::apply(scope, &baseline.save(scope, path)?)?;
            warnings.extend(recorded.warning);
            return Ok(Checked::Recorded(total, recorded.can_undo));
        }
        if let Some(mut baseline) = baseline {
            for FileFindings { tree, note, findings, .. } in &mut files {
                let mask = LazyCell::new(|| mask_of(tree, note));
                findings.retain(|finding| !baseline.take(note, &mask, finding));
            }
        }
        let in_baseline = total - count(&files);
        let too_mild =
            files.iter_mut().flat_map(|file| file.findings.extract_if(.., |it| it.severity < level));
        let below_level = too_mild.filter(|finding| finding.severity > Severity::Hint).count();
        let report = Report::new(scope, &files, self.excerpts_per_rule);
        let has_failed =
            report.findings.iter().any(|row| self.fail_on.is_some_and(|lowest| row.severity >= lowest));
        Ok(Checked::Report(Report { fixed, in_baseline, below_level, has_failed, ..report }))
    }
}
