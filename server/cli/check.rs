//! `memls check`.

use std::path::Path;

use super::args::{CheckArgs, CheckFormat, FailOn};
use super::baseline::Baseline;
use super::console::{complain, print, say};
use super::sight::{Reach, Sight};
use super::{Exit, Failure, diff, formats, rule_named, text_report, write};
use crate::change::Change;
use crate::note::Note;
use crate::rules::fixer::fix_all;
use crate::rules::{Finding, Options, Rule, Safety, check_tree};
use crate::syntax::text::counted;
use crate::workspace::{Severity, Tree};

/// One file's findings.
pub struct Found<'a> {
    pub tree: &'a Tree,
    pub note: &'a Note,
    /// As it is shown.
    pub path: String,
    pub findings: Vec<Finding>,
}

pub struct Report<'a> {
    pub sight: &'a Sight,
    /// In order of path.
    pub files: Vec<Found<'a>>,
    pub fixed: usize,
    pub below_level: usize,
    pub in_baseline: usize,
}

impl Report<'_> {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.files.iter().flat_map(|file| &file.findings)
    }
}

pub fn run(args: &CheckArgs) -> Exit {
    args.select.iter().chain(&args.ignore).try_for_each(|name| rule_named(name.trim()).map(drop))?;
    let is_in = |names: &[String], rule: &Rule| names.iter().any(|name| name.trim() == rule.name);
    let runs =
        |rule: &Rule| (args.select.is_empty() || is_in(&args.select, rule)) && !is_in(&args.ignore, rule);
    let options = Options { runs: &runs, ..Options::default() };
    let look = || Sight::of(Reach { paths: &args.paths, home: args.home, root: None });
    let mut sight = look()?;
    sight.warn_of_missing_includes();
    let baseline = args.baseline.as_deref().map(|path| Baseline::read(&sight, path)).transpose()?;
    let mut fixed = 0;
    if args.fix || args.diff {
        let change;
        (change, fixed) = fixes(&sight, args, options, baseline.as_ref());
        if args.diff {
            print(&diff::unified(&sight, &change))?;
            complain(&if change.is_empty() {
                "Nothing to fix.".to_owned()
            } else {
                format!("Would apply {}.", counted(fixed, "fix"))
            });
            return if change.is_empty() { Ok(()) } else { Err(Failure::Findings) };
        }
        if !change.is_empty() {
            write::apply(&sight, &change)?;
            sight = look()?;
        }
    }
    let outcome = report(&sight, args, options, baseline, fixed);
    // Freeing a large tree note by note takes longer than the process has left to live.
    std::mem::forget(sight);
    outcome
}

fn failing_level(args: &CheckArgs) -> Option<Severity> {
    match args.fail_on {
        FailOn::Error => Some(Severity::Error),
        FailOn::Warning => Some(Severity::Warning),
        FailOn::Info => Some(Severity::Info),
        FailOn::Hint => Some(Severity::Hint),
        FailOn::Never => None,
    }
}

/// Whatever fails the check is shown, and by default so is a rule asked for by name.
fn level(args: &CheckArgs) -> Severity {
    let usual = if matches!(args.format, CheckFormat::Text | CheckFormat::Github) {
        Severity::Warning
    } else {
        Severity::Hint
    };
    let selected =
        args.select.iter().filter_map(|name| crate::rules::named(name.trim())).map(|rule| rule.severity);
    let shown = args.level.unwrap_or_else(|| selected.fold(usual, Severity::min));
    failing_level(args).map_or(shown, |failing| failing.min(shown))
}

fn fixes(sight: &Sight, args: &CheckArgs, options: Options, baseline: Option<&Baseline>) -> (Change, usize) {
    let most = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let is_wanted = |tree: &Tree, note: &Note, finding: &Finding| {
        finding.severity >= level(args) && !baseline.is_some_and(|it| it.records(tree, note, finding))
    };
    let (mut change, mut count) = (Change::default(), 0);
    for (tree, ids) in sight.selected() {
        let fixed = fix_all(tree, &ids, most, options, &is_wanted);
        change.files.extend(fixed.draft.finish().files);
        count += fixed.count;
    }
    // A note that is a link to another is one file, and gets one edit.
    let mut real_paths = std::collections::BTreeSet::new();
    change.files.retain(|file| real_paths.insert(sight.workspace.disk().real_path(&file.path)));
    (change, count)
}

fn report(
    sight: &Sight,
    args: &CheckArgs,
    options: Options,
    baseline: Option<Baseline>,
    fixed: usize,
) -> Exit {
    let by_tree = sight.selected().into_iter().flat_map(|(tree, ids)| {
        check_tree(tree, &ids, options).into_iter().map(move |(id, findings)| (tree, tree.note(id), findings))
    });
    let mut files: Vec<Found> = by_tree
        .map(|(tree, note, findings)| Found { tree, note, path: sight.name(&note.path), findings })
        .collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let mut report = Report { sight, files, fixed, below_level: 0, in_baseline: 0 };
    if let Some(path) = &args.write_baseline {
        return write_baseline(&report, path);
    }
    report.in_baseline = baseline.map_or(0, |baseline| baseline.hide(&mut report.files));
    let fails =
        report.findings().any(|finding| failing_level(args).is_some_and(|lowest| finding.severity >= lowest));
    report.below_level = report
        .findings()
        .filter(|finding| finding.severity < level(args) && finding.severity > Severity::Hint)
        .count();
    report.files.iter_mut().for_each(|file| file.findings.retain(|finding| finding.severity >= level(args)));
    match (args.format, sight.selected().is_empty()) {
        (CheckFormat::Text, true) => say(&sight.nothing_found())?,
        (_, true) => complain(&sight.nothing_found()),
        _ => {}
    }
    print(&match args.format {
        CheckFormat::Text if sight.selected().is_empty() => String::new(),
        CheckFormat::Text | CheckFormat::Github if args.statistics => text_report::statistics(&report),
        CheckFormat::Text => text_report::findings(&report, args.all),
        CheckFormat::Json => formats::json(&report, args.statistics),
        CheckFormat::Github => formats::github(&report),
        CheckFormat::Sarif => formats::sarif(&report),
    })?;
    if fails { Err(Failure::Findings) } else { Ok(()) }
}

fn write_baseline(report: &Report, path: &Path) -> Exit {
    write::apply(report.sight, &Baseline::written(report, path)?)?;
    say(&format!("Recorded {} in {}.", counted(report.findings().count(), "finding"), path.display()))
}
