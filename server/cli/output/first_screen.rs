//! The short report that `memls check` prints on a terminal, unless given `--all`: the worst findings, the counts,
//! and what to run next.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::findings::{ExcerptLimits, MAX_TREES_NAMED, rule_counts, snippet, summary_naming_trees};
use crate::note::PublicText;
use crate::ops::browse::lead_lines::lead_lines;
use crate::ops::check::report::Report;
use crate::rules::Topic;
use crate::syntax::escape::controls;

/// How many findings of one rule are shown, at most. The code that builds the `Report` applies this limit.
pub const MAX_PER_RULE: usize = 2;
const MAX_SHOWN: usize = 5;
/// How much of a quoted line is shown before, at and after the finding, so that it fits the terminal's width.
const EXCERPT_LIMITS: ExcerptLimits = ExcerptLimits { before: 24, marked: 40, after: 12 };
/// The width of the narrowest usual terminal. Sentences are wrapped to it, as a terminal would break them mid-word.
const WIDTH: usize = 80;

pub fn render(report: &Report) -> String {
    // Each rule, and each cause of many findings, gets one finding shown before any rule gets two.
    let mut rules = BTreeSet::new();
    let mut ranked = Vec::new();
    // Only `MAX_PER_RULE` findings of each rule come with an excerpt, the quoted line.
    for row in report.findings.iter().filter(|row| row.excerpt.is_some()) {
        let is_repeat = !rules.insert(row.rule);
        let is_alone = row.shared_cause.is_none();
        ranked.push(((Reverse(row.severity), is_repeat && is_alone, !loses_or_misleads(row.rule)), row));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let shown = ranked.iter().take(MAX_SHOWN).filter_map(|(_, row)| snippet(row, Some(EXCERPT_LIMITS)));
    let mut text = faults_of_the_whole(&report.not_loaded, report.stale_below_level, &report.arguments);
    text.extend(shown.map(|snippet| with_wrapped_sentences(&snippet) + "\n"));
    let is_cut_short = report.findings.len() > ranked.len().min(MAX_SHOWN);
    if is_cut_short {
        text += &(rule_counts(report) + "\n");
    }
    for (index, percent) in &report.nearly_full {
        let line = format!("{} is {percent}% full. What goes past 100% is not loaded.", controls(index));
        text += &wrapped(&line, "");
    }
    // The closing line names the memory folders only if there are few of them.
    let folder_count = report.trees.iter().filter(|tree| tree.has_notes).count();
    text += &wrapped(summary_naming_trees(report, folder_count <= MAX_TREES_NAMED).trim_end(), "");
    // The paths that the suggested commands need, to cover the same files. The text is empty or starts with a space,
    // so it follows a command directly.
    let paths = controls(&report.arguments);
    // The advice that may apply, the most useful first. Only two pieces are given.
    let steps = [
        (report.would_fix.safe > 0, format!("`memls check --fix{paths}` applies the safe fixes.")),
        (!report.nearly_full.is_empty(), format!("`memls index --fit 80{paths}` makes room.")),
        (is_cut_short, format!("`memls check --all{paths}` shows every finding.")),
        (!report.findings.is_empty(), format!("`memls review{paths}` lists what needs a decision.")),
    ];
    let next: Vec<String> =
        steps.into_iter().filter_map(|(applies, step)| applies.then_some(step)).take(2).collect();
    if next.is_empty() { text } else { text + &wrapped(&format!("Next: {}", next.join(" ")), "      ") }
}

/// Returns the `lead_lines`, wrapped, with a blank line after them.
pub(super) fn faults_of_the_whole(
    not_loaded: &[(PublicText, PublicText)],
    stale_paths: usize,
    arguments: &PublicText,
) -> String {
    let text: String =
        lead_lines(not_loaded, stale_paths, arguments).iter().map(|line| wrapped(line, "")).collect();
    if text.is_empty() { text } else { text + "\n" }
}

/// Whether the rule's findings keep memory from the agent or tell it what is false, and are not only untidy.
fn loses_or_misleads(rule: &str) -> bool {
    let topics =
        [Topic::Secret, Topic::PrivateLeak, Topic::NotLoaded, Topic::TruncatedIndex, Topic::Outdated];
    crate::rules::named(rule).is_some_and(|rule| topics.contains(&rule.topic))
}

/// Wraps a snippet's message and its fix. The quoted line and its marks must stay in line.
fn with_wrapped_sentences(snippet: &str) -> String {
    let lines = snippet.lines().enumerate().map(|(number, line)| {
        // The message is the first line, and a note or the fix is a line such as `= fix: …`.
        let is_sentence = number == 0 || without_colour(line).trim_start().starts_with("= ");
        if is_sentence { wrapped(line, "    ") } else { format!("{line}\n") }
    });
    lines.collect()
}

/// Returns the text without its colour codes.
fn without_colour(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

/// Breaks a line at its spaces, but not within backticks or quotes, and adds a newline. `indent` starts each later
/// line.
pub(super) fn wrapped(line: &str, indent: &str) -> String {
    // The backtick or quote that has yet to be closed.
    let mut open_quote = None;
    let mut previous = ' ';
    let pieces = line.split(|c: char| {
        match open_quote {
            Some(mark) if c == mark => open_quote = None,
            // An apostrophe within a word, as in "note's", opens no quote.
            None if c == '`' || (c == '\'' && previous == ' ') => open_quote = Some(c),
            _ => {}
        }
        previous = c;
        c == ' ' && open_quote.is_none()
    });
    let mut text = String::new();
    let mut column = 0;
    for (number, piece) in pieces.enumerate() {
        let width = without_colour(piece).chars().count();
        if number > 0 && column + 1 + width > WIDTH {
            text += &format!("\n{indent}");
            column = indent.len();
        } else if number > 0 {
            text.push(' ');
            column += 1;
        }
        text += piece;
        column += width;
    }
    text + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::check::report::Excerpt;
    use crate::ops::check::report::Row;
    use crate::workspace::Severity;

    fn row(rule: &'static str, severity: Severity) -> Row {
        let long = "and a long run of words that says nothing of the fault, and goes on for far too long ";
        Row {
            path: "a.md".into(),
            repository_path: "a.md".into(),
            line: 1,
            column: 86,
            end_line: 1,
            end_column: 91,
            rule,
            severity,
            message: "Wrong.".into(),
            fix: None,
            excerpt: Some(Excerpt { before: long.into(), marked: "fault".into(), after: long.into() }),
            shared_cause: None,
        }
    }

    #[test]
    fn errors_come_first_and_long_lines_are_trimmed() {
        let mut findings: Vec<Row> =
            ["a", "a", "b", "c", "d"].map(|rule| row(rule, Severity::Warning)).into();
        findings.push(row("secret", Severity::Error));
        let report = Report { findings, nearly_full: vec![("MEMORY.md".into(), 91)], ..Report::default() };
        let text = anstream::adapter::strip_str(&render(&report)).to_string();
        let titles: Vec<&str> = text.lines().filter_map(|line| line.strip_suffix(": Wrong.")).collect();
        assert_eq!(titles, ["error[secret]", "warning[a]", "warning[b]", "warning[c]", "warning[d]"]);
        assert!(text.contains("1 | ...oes on for far too long faultand a long r...\n"), "{text}");
        assert!(text.contains("a.md:1:86\n") && text.contains("     2  warning  a\n"), "{text}");
        assert!(
            text.contains("MEMORY.md is 91% full") && text.contains("Next: `memls index --fit 80`"),
            "{text}"
        );
    }

    #[test]
    fn sentences_break_between_words_and_the_fault_stays_in_sight() {
        let value =
            "Use when the user needs guidance on applying the patterns of the old system: threads and ports";
        let finding = Row {
            message: "Strict loaders fail on this front matter: YAML reads ': ' as the start of another key."
                .into(),
            excerpt: Some(Excerpt { before: "description: ".into(), marked: value.into(), after: "".into() }),
            ..row("unquoted-description", Severity::Error)
        };
        let tree = |_| crate::ops::check::report::TreeRow {
            dialects: Vec::new(),
            files: 1,
            root: "memory".into(),
            checked: 1,
            has_notes: true,
        };
        let report =
            Report { findings: vec![finding], trees: (0..4).map(tree).collect(), ..Report::default() };
        let text = without_colour(&render(&report));
        assert!(text.lines().all(|line| line.len() <= WIDTH), "{text}");
        assert!(text.contains("YAML\n    reads ': ' as") && text.contains("old system: threads"), "{text}");
        assert!(text.contains("1 error in 4 files of 4 memory folders.\n"), "{text}");
    }

    #[test]
    fn faults_of_the_whole_lead_and_then_what_is_not_loaded() {
        let report = Report {
            findings: ["empty-note", "not-loaded"].map(|rule| row(rule, Severity::Warning)).into(),
            not_loaded: vec![("memory/MEMORY.md".into(), "Import it.".into())],
            stale_below_level: 30,
            ..Report::default()
        };
        let text = without_colour(&render(&report));
        assert!(text.starts_with("No agent loads memory/MEMORY.md"), "{text}");
        assert!(text.contains("\nMemory names 30 paths that have moved or gone."), "{text}");
        assert!(text.contains("lists them.\n\nwarning[not-loaded]"), "{text}");
    }
}
