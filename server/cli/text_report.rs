//! Results for a person at a terminal. Findings are in rustc's style.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anstyle::AnsiColor;

use crate::note::{counted, list_some, with_commas};
use crate::ops::check::report::{Report, Row};
use crate::search::Hit;
use crate::syntax::Slice;
use crate::syntax::escape::controls;
use crate::workspace::Severity;
use crate::write::diff::FileDiff;

pub const MAX_TREES_NAMED: usize = 3;

/// Shows each finding that has an excerpt, and counts the rest.
pub fn findings(report: &Report) -> String {
    let (mut text, mut left_out) = (String::new(), BTreeMap::new());
    for row in &report.findings {
        match snippet(row, None) {
            Some(snippet) => text += &format!("{snippet}\n\n"),
            None => *left_out.entry(row.rule).or_default() += 1,
        }
    }
    for (rule, count) in left_out {
        text +=
            &format!("... and {} more {rule}; show them with --all --select {rule}\n", with_commas(count));
    }
    text + &summary(report)
}

/// `room` is how many characters to keep before the marked text, of it, and after it.
pub fn snippet(row: &Row, room: Option<[usize; 3]>) -> Option<String> {
    let (before, marked, after) = row.excerpt.as_ref()?;
    let [before, marked, after, path] = [before, marked, after, &row.path].map(|text| controls(text));
    let [before, marked, after] = match room {
        Some(room) => trimmed([&before, &marked, &after], &row.message, room),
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
    let group =
        level.primary_title(&*row.message).id(row.rule).element(source.annotation(carets)).elements(help);
    // The renderer counts columns in the text that it is given, which may be masked or cut.
    let place = |column: usize| format!("{path}:{}:{column}\n", row.line);
    let rendered = Renderer::styled().render(&[group]);
    Some(rendered.replacen(&place(before.chars().count() + 1), &place(row.column), 1))
}

fn trimmed(
    [before, marked, after]: [&str; 3],
    message: &str,
    [max_before, most_marked, max_after]: [usize; 3],
) -> [String; 3] {
    let start = |text: &str, most| match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}...", text.before(cut)),
        None => text.to_owned(),
    };
    let end = |text: &str, most| match text.char_indices().rev().nth(most) {
        Some((cut, last)) => format!("...{}", text.after(cut + last.len_utf8())),
        None => text.to_owned(),
    };
    let Some((cut, _)) = marked.char_indices().nth(most_marked) else {
        return [end(before, max_before), marked.to_owned(), start(after, max_after)];
    };
    // A message that quotes a part of the marked text, such as ': ', has found the fault there.
    let quoted = message.split_once(" '").and_then(|(_, rest)| Some(rest.split_once('\'')?.0));
    let fault = quoted.and_then(|text| Some((marked.find(text)?, text.len())));
    let shown = match fault.filter(|(at, length)| at + length > cut) {
        Some((at, _)) => end(marked.before(at), most_marked / 2) + &start(marked.after(at), most_marked / 2),
        None => start(marked, most_marked),
    };
    [end(before, max_before), shown, String::new()]
}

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
    counts.sort_by_key(|it| Reverse(it.count));
    counts
}

pub fn statistics(report: &Report) -> String {
    rule_counts(report) + &summary(report)
}

pub fn rule_counts(report: &Report) -> String {
    let lines = counts_by_rule(report).into_iter().map(|RuleCount { count, fixable, rule, severity }| {
        let fixes = if fixable > 0 { format!(" ({fixable} with --fix)") } else { String::new() };
        format!("{:>6}  {:<8} {rule}{fixes}\n", with_commas(count), severity.name())
    });
    lines.collect()
}

pub fn summary(report: &Report) -> String {
    summary_naming_trees(report, true)
}

pub fn summary_naming_trees(report: &Report, names_trees: bool) -> String {
    let count = |test: &dyn Fn(&Row) -> bool| report.findings.iter().filter(|row| test(row)).count();
    let by_severity =
        Severity::ALL.into_iter().map(|severity| (count(&|row| row.severity == severity), severity.name()));
    let found: Vec<_> =
        by_severity.filter(|(count, _)| *count > 0).map(|(count, name)| counted(count, name)).collect();
    let found = if found.is_empty() { "No problems".into() } else { list_some(&found, usize::MAX) };
    let mut trees: Vec<_> = report.trees.iter().collect();
    trees.sort_by_key(|tree| Reverse(tree.checked));
    let roots: Vec<_> = trees.iter().map(|tree| &tree.root).collect();
    let files = counted(trees.iter().map(|tree| tree.checked).sum(), "file");
    let names =
        if names_trees { format!(" ({})", list_some(&roots, MAX_TREES_NAMED)) } else { String::new() };
    let (safe, all) = report.would_fix;
    let not_safe = all.saturating_sub(safe);
    let more = if safe > 0 { " more" } else { "" };
    // Each sentence is said if its count is not zero.
    let sentences = [
        (report.fixed, format!("Applied {}.", counted(report.fixed, "fix"))),
        (usize::from(report.can_undo), "`memls undo` takes that back.".into()),
        (1, format!("{found} in {files} of {}{names}.", counted(roots.len(), "tree"))),
        (safe, format!("--fix would repair {safe}.")),
        (not_safe, format!("--fix --unsafe-fixes would repair {not_safe}{more}.")),
        (report.in_baseline, format!("The baseline hides {}.", with_commas(report.in_baseline))),
        (report.below_level, format!("--level info shows {} more.", with_commas(report.below_level))),
    ];
    let shown = sentences.into_iter().filter(|(count, _)| *count > 0).map(|(_, text)| text);
    format!("{}\n", controls(&shown.collect::<Vec<_>>().join(" ")))
}

pub fn hits(hits: &[Hit]) -> String {
    const MAX_WORDS: usize = 6;
    let lines = hits.iter().map(|hit| {
        let date = hit.date.as_ref().map(|date| format!("{date}, ")).unwrap_or_default();
        let label = if hit.matched.is_empty() { "" } else { "; matches " };
        let (size, words) = (counted(hit.bytes, "byte"), list_some(&hit.matched, MAX_WORDS));
        let head = format!("{}:{}  ({date}{}, {size}{label}{words})", hit.path, hit.line, hit.status);
        let project =
            hit.project.as_ref().map(|it| format!("  Project: {}\n", controls(it))).unwrap_or_default();
        let is_new =
            !hit.description.contains(hit.text.trim_end_matches('…')) && !hit.description.ends_with('…');
        let line = if is_new { format!("  > {}\n", controls(&hit.text)) } else { String::new() };
        let stale = hit.staleness().map(|it| format!("  {}\n", controls(&it))).unwrap_or_default();
        format!("{}\n{project}  {}\n{line}{stale}", controls(&head), controls(&hit.description))
    });
    lines.collect()
}

pub fn diff(files: &[FileDiff]) -> String {
    let diffs = files.iter().map(|file| {
        let [old, new] =
            [&file.old_path, &file.new_path].map(|path| controls(path.as_deref().unwrap_or("/dev/null")));
        format!("--- {old}\n+++ {new}\n{}", coloured(&file.lines, ""))
    });
    diffs.collect()
}

/// Says what was done to each file.
pub fn listing(files: &[FileDiff]) -> String {
    let lines = files.iter().map(|file| {
        let done = match (file.old_path.as_deref(), file.new_path.as_deref()) {
            (Some(old), Some(new)) if old != new => format!("Moved {old} to {new}"),
            (Some(path), Some(_)) => format!("Updated {path}"),
            (Some(path), None) => format!("Removed {path}"),
            (None, path) => format!("Created {}", path.unwrap_or_default()),
        };
        format!("{}\n{}", controls(&done), coloured(&file.lines, "  "))
    });
    lines.collect()
}

pub fn coloured(diff: &str, indent: &str) -> String {
    let lines = diff.lines().map(|line| {
        let style = match line.chars().next() {
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            Some('@') => AnsiColor::Cyan.on_default(),
            _ => anstyle::Style::new(),
        };
        format!("{indent}{style}{}{style:#}\n", controls(line))
    });
    lines.collect()
}
