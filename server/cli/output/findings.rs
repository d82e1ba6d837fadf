//! The findings of `memls check` as text, in rustc's style, and the summary line that follows them.
//!
//! ```text
//! error[secret]: This secret (postgres-conn) is replayed into every prompt that loads this file. …
//!  --> memory/staging-db.md:7:30
//!   |
//! 7 | Connect with postgres://shop:********@staging.internal/shop
//!   |                              ^^^^^^^^
//!
//! 1 error in 12 files of 1 memory folder (memory).
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::note::{counted, list_some, with_commas};
use crate::ops::check::causes::SharedCause;
use crate::ops::check::report::{Excerpt, FixCounts, Report, Row, TreeRow};

use crate::syntax::Slice;
use crate::syntax::escape::controls;
use crate::workspace::Severity;

/// The most memory folders that the summary names.
pub const MAX_TREES_NAMED: usize = 3;

/// How many characters of a long line to keep: before the marked text, of it, and after it.
#[derive(Clone, Copy)]
pub struct ExcerptLimits {
    pub before: usize,
    pub marked: usize,
    pub after: usize,
}

/// Shows each finding that has an excerpt, and counts the rest. Without `--all`, only the first few findings of each
/// rule have an excerpt.
pub fn findings(report: &Report) -> String {
    let mut text = String::new();
    let mut left_out: BTreeMap<&str, usize> = BTreeMap::new();
    for row in &report.findings {
        *left_out.entry(row.rule).or_default() += 1;
    }
    for row in &report.findings {
        let Some(snippet) = snippet(row, /* limits */ None) else { continue };
        text += &format!("{snippet}\n\n");
        let shown = row.shared_cause.as_ref().map_or(1, |cause| cause.count);
        left_out.entry(row.rule).and_modify(|count| *count -= shown);
    }
    for (rule, count) in left_out.into_iter().filter(|(_, count)| *count > 0) {
        text +=
            &format!("... and {} more {rule}; show them with --all --select {rule}\n", with_commas(count));
    }
    text + &summary(report)
}

/// Renders one finding with its line, shortened to `limits` if there are any. `None` if it has no excerpt.
pub fn snippet(row: &Row, limits: Option<ExcerptLimits>) -> Option<String> {
    let Excerpt { before, marked, after } = row.excerpt.as_ref()?;
    let [before, marked, after, path] = [before, marked, after, &row.path].map(|text| controls(text));
    let [before, marked, after] = match limits {
        Some(limits) => trimmed([&before, &marked, &after], &row.message, limits),
        None => [before, marked, after].map(String::from),
    };
    let level = match row.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::NOTE.with_name("hint"),
    };
    let carets = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    let source = Snippet::source(format!("{before}{marked}{after}")).path(&*path).line_start(row.line);
    let help = row.fix.as_ref().map(|fix| {
        let flags = if fix.safe { "--fix" } else { "--fix --unsafe-fixes" };
        Level::HELP.with_name("fix").message(format!("{} ({flags})", controls(&fix.title)))
    });
    let title = row.shared_cause.as_ref().map_or(&row.message, |cause| &cause.message);
    let extent = row.shared_cause.as_ref().map(|cause| Level::NOTE.message(extent(cause)));
    let group = level.primary_title(&**title).id(row.rule).element(source.annotation(carets));
    let group = group.elements(extent).elements(help);
    // The renderer counts columns in the text that it is given, which may be masked or cut. So the column that it
    // prints is replaced by the true one.
    let place = |column: usize| format!("{path}:{}:{column}\n", row.line);
    let rendered = Renderer::styled().render(&[group]);
    Some(rendered.replacen(&place(before.chars().count() + 1), &place(row.column), 1))
}

/// Says how many findings have the cause, and where they are.
fn extent(cause: &SharedCause) -> String {
    const MAX_FILES_NAMED: usize = 2;
    let files = list_some(&cause.paths, MAX_FILES_NAMED);
    format!(
        "{} findings have this cause, in {}. --all shows each.",
        with_commas(cause.count),
        controls(&files)
    )
}

/// Shortens the three parts of an excerpt, with `...` where text is left out. `message` is the finding's, and helps to
/// choose which part of a long marked text to show.
fn trimmed([before, marked, after]: [&str; 3], message: &str, limits: ExcerptLimits) -> [String; 3] {
    let keep_start = |text: &str, max_chars| match text.char_indices().nth(max_chars) {
        Some((cut, _)) => format!("{}...", text.before(cut)),
        None => text.to_owned(),
    };
    let keep_end = |text: &str, max_chars| match text.char_indices().rev().nth(max_chars) {
        Some((cut, last)) => format!("...{}", text.after(cut + last.len_utf8())),
        None => text.to_owned(),
    };
    let Some((cut, _)) = marked.char_indices().nth(limits.marked) else {
        return [keep_end(before, limits.before), marked.to_owned(), keep_start(after, limits.after)];
    };
    // The marked text is too long to show whole. A message may quote the faulty part, as in "YAML reads ': ' as the
    // start of another key". If cutting would hide that part, the text around it is shown instead of the start.
    let quoted =
        message.split_once(" '").and_then(|(_, rest)| rest.split_once('\'')).map(|(quoted, _)| quoted);
    let fault = quoted.and_then(|text| Some((marked.find(text)?, text.len())));
    let shown = match fault.filter(|(at, length)| at + length > cut) {
        Some((at, _)) => {
            keep_end(marked.before(at), limits.marked / 2) + &keep_start(marked.after(at), limits.marked / 2)
        }
        None => keep_start(marked, limits.marked),
    };
    [keep_end(before, limits.before), shown, String::new()]
}

/// One row of `--statistics`.
#[derive(serde::Serialize)]
pub struct RuleCount {
    count: usize,
    /// How many of them have a safe fix.
    fixable: usize,
    rule: &'static str,
    severity: Severity,
}

/// Counts the findings of each rule and severity, the commonest first.
pub fn counts_by_rule(report: &Report) -> Vec<RuleCount> {
    let mut counts = BTreeMap::new();
    for &Row { rule, severity, ref fix, .. } in &report.findings {
        let entry =
            counts.entry((rule, severity)).or_insert(RuleCount { count: 0, fixable: 0, rule, severity });
        entry.count += 1;
        entry.fixable += usize::from(fix.as_ref().is_some_and(|fix| fix.safe));
    }
    let mut counts: Vec<RuleCount> = counts.into_values().collect();
    counts.sort_by_key(|rule| Reverse(rule.count));
    counts
}

/// Returns what `--statistics` prints: the counts by rule, and the summary.
pub fn statistics(report: &Report) -> String {
    rule_counts(report) + &summary(report)
}

/// Returns a line for each rule, such as `     3  warning  broken-link (2 with --fix)`.
pub fn rule_counts(report: &Report) -> String {
    let lines = counts_by_rule(report).into_iter().map(|RuleCount { count, fixable, rule, severity }| {
        let fixes = if fixable > 0 { format!(" ({fixable} with --fix)") } else { String::new() };
        format!("{:>6}  {:<8} {rule}{fixes}\n", with_commas(count), severity.name())
    });
    lines.collect()
}

/// Returns the closing line, with the names of the memory folders.
pub fn summary(report: &Report) -> String {
    let lists =
        report.since.as_ref().map(|branch| super::branch::lists(branch, |item| controls(item).into_owned()));
    lists.unwrap_or_default() + &summary_naming_trees(report, /* names_trees */ true)
}

/// Returns the closing line: what was fixed, what was found, and what other flags would do. With `names_trees`, it
/// names the memory folders with the most files checked.
pub fn summary_naming_trees(report: &Report, names_trees: bool) -> String {
    let count = |test: &dyn Fn(&Row) -> bool| report.findings.iter().filter(|row| test(row)).count();
    let by_severity =
        Severity::ALL.into_iter().map(|severity| (count(&|row| row.severity == severity), severity.name()));
    let found: Vec<_> =
        by_severity.filter(|(count, _)| *count > 0).map(|(count, name)| counted(count, name)).collect();
    let found = if found.is_empty() { "No problems".into() } else { list_some(&found, usize::MAX) };
    // `safe` counts what `--fix` would repair, and `all` what it would with `--unsafe-fixes`.
    let FixCounts { safe, all } = report.would_fix;
    let not_safe = all.saturating_sub(safe);
    let more = if safe > 0 { " more" } else { "" };
    let mut sentences = Vec::new();
    if report.fixed > 0 {
        sentences.push(format!("Applied {}.", counted(report.fixed, "fix")));
    }
    if report.can_undo {
        sentences.push("`memls undo` takes that back.".into());
    }
    let since = report.since.as_ref().map(|branch| format!(" since {}", branch.base)).unwrap_or_default();
    sentences.push(format!("{found}{since} in {}.", what_was_checked(report, names_trees)));
    if safe > 0 {
        sentences.push(format!("--fix would repair {safe}."));
    }
    if not_safe > 0 {
        sentences.push(format!("--fix --unsafe-fixes would repair {not_safe}{more}."));
    }
    // The baseline is a file of findings that the project has accepted for now.
    if report.in_baseline > 0 {
        sentences.push(format!("The baseline hides {}.", with_commas(report.in_baseline)));
    }
    // These findings are milder than `--level`. Hints are not counted, so `info` would show them all.
    if report.below_level > 0 {
        sentences.push(format!("--level info shows {} more.", with_commas(report.below_level)));
    }
    format!("{}\n", controls(&sentences.join(" ")))
}

/// Returns a phrase such as `12 files of 1 memory folder (memory) and 2 instruction files`.
fn what_was_checked(report: &Report, names_trees: bool) -> String {
    let (mut folders, others): (Vec<&TreeRow>, Vec<&TreeRow>) =
        report.trees.iter().partition(|tree| tree.has_notes);
    let file_count = |trees: &[&TreeRow]| trees.iter().map(|tree| tree.checked).sum();
    let mut parts = Vec::new();
    if !folders.is_empty() || others.is_empty() {
        folders.sort_by_key(|tree| Reverse(tree.checked));
        let roots: Vec<_> = folders.iter().map(|tree| &tree.root).collect();
        let names =
            if names_trees { format!(" ({})", list_some(&roots, MAX_TREES_NAMED)) } else { String::new() };
        let files = counted(file_count(&folders), "file");
        parts.push(format!("{files} of {}{names}", counted(folders.len(), "memory folder")));
    }
    if !others.is_empty() {
        parts.push(counted(file_count(&others), "instruction file").to_string());
    }
    parts.join(" and ")
}
