//! What every rule's tests call. Each fix that they come across is verified, whether or not the test is about it.
//!
//! A test's `files` is a fixture string. `//- path` starts a file, and a *mark* names a finding that is expected on
//! the line above it: anywhere on that line with `<`, or exactly over a run of `^`.
//!
//! ```text
//! //- memory/a.md
//! [[pools]]
//! // < hint: No note is called 'pools'. Correct the name, or write the note.
//! ```

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::fixer::fix_all;
use super::{Finding, Options, RULES, Rule, Safety, check_tree};
use crate::change::edits::ordered;
use crate::fixture::Fixture;
use crate::syntax::Span;
use crate::syntax::words::words;
use crate::workspace::{Severity, Tree};

/// Returns every finding of the project, with the name of its file. The fixes include those of `Safety::Choice`,
/// which are otherwise worked out only at an editor's cursor.
pub fn findings(fixture: &Fixture) -> Vec<(String, Finding)> {
    let options = Options { choices_at: Some(Span::new(0, usize::MAX)), ..Options::default() };
    let workspace = fixture.workspace();
    let by_note = workspace.trees().flat_map(|tree| {
        check_tree(tree, &tree.ids_by_path(), options)
            .into_iter()
            .map(|(id, found)| (fixture.name(&tree.note(id).path), found))
    });
    by_note.flat_map(|(name, found)| found.into_iter().map(move |finding| (name.clone(), finding))).collect()
}

fn of_rule(fixture: &Fixture, rule: &Rule) -> Vec<(String, Finding)> {
    findings(fixture).into_iter().filter(|(_, finding)| finding.rule.name == rule.name).collect()
}

/// Asserts that the rule finds what the fixture marks, with each mark's severity and whole message, and nothing else.
#[track_caller]
pub fn check_marks(rule: &Rule, files: &str) {
    let fixture = Fixture::new(files);
    let mut unmarked = of_rule(&fixture, rule);
    for mark in &fixture.marks {
        let is_marked = |(name, it): &(String, Finding)| {
            *name == mark.file
                && mark.label == format!("{}: {}", it.severity.name(), it.message)
                && if mark.is_exact { it.span == mark.span } else { mark.span.touches(it.span.start()) }
        };
        let found = unmarked
            .iter()
            .position(is_marked)
            .unwrap_or_else(|| panic!("nothing at {mark:?}; found {:#?}", describe(&unmarked)));
        unmarked.remove(found);
    }
    assert!(unmarked.is_empty(), "not marked: {:#?}", describe(&unmarked));
    verify_all_fixes(rule, files);
}

/// Does what `check_marks` does. It also checks that the first fix of the first finding has this `safety`, and that
/// afterwards some file holds `expected`. A `^` in `expected` stands for the start of the file.
#[track_caller]
pub fn check_fix(rule: &Rule, files: &str, safety: Safety, expected: &str) {
    check_marks(rule, files);
    assert_eq!(of_rule(&Fixture::new(files), rule)[0].1.fixes[0].safety, safety);
    let (before, after) = (Fixture::new(files).snapshot(), verify_fix(rule, files, 0, 0).snapshot());
    let holds = |text: &String| format!("^{text}").contains(expected);
    assert!(!before.values().any(holds), "{expected:?} is there before the fix");
    assert!(after.values().any(holds), "no file holds {expected:?}: {after:#?}");
}

fn describe(findings: &[(String, Finding)]) -> Vec<String> {
    findings
        .iter()
        .map(|(name, it)| {
            format!("{name} {:?} {} {}: {}", it.span, it.severity.name(), it.rule.name, it.message)
        })
        .collect()
}

fn verify_all_fixes(rule: &Rule, files: &str) {
    for (index, (_, finding)) in of_rule(&Fixture::new(files), rule).iter().enumerate() {
        for fix in 0..finding.fixes.len() {
            verify_fix(rule, files, index, fix);
        }
    }
}

fn all_words(files: &BTreeMap<String, String>) -> BTreeSet<String> {
    files.values().flat_map(|text| words(text)).map(str::to_lowercase).collect()
}

/// Applies one fix to a fresh copy, which it returns. `finding` and `fix` are indexes into the rule's findings and
/// that finding's fixes. It asserts that the finding goes, that no error appears, that bytes outside the edits stay,
/// that a safe fix keeps every word, and that a second run of `--fix` changes nothing.
fn verify_fix(rule: &Rule, files: &str, finding: usize, fix: usize) -> Fixture {
    let fixture = Fixture::new(files);
    let errors =
        |fixture| findings(fixture).into_iter().filter(|(_, it)| it.severity == Severity::Error).count();
    let before = of_rule(&fixture, rule);
    let errors_before = errors(&fixture);
    let mut expected = fixture.snapshot();
    let (name, found) = &before[finding];
    let (tree, id) = fixture.note(name);
    let fix = &found.fixes[fix];
    let change = fix.change(&tree, tree.note(id)).unwrap_or_else(|refusal| panic!("{fix:?}: {refusal:?}"));
    if fix.safety != Safety::Choice {
        let options = Options { runs: &|it| it.name == rule.name, ..Options::default() };
        // Every fix but a `Safety::Choice` must also work through `--fix`. The last argument selects all findings.
        let run = |tree: &Tree| fix_all(tree, &tree.ids_by_path(), fix.safety, options, &|_, _, _| true);
        let first = run(&tree);
        assert!(first.count > 0, "a bulk run passes over {fix:?}");
        assert_eq!(run(&first.draft.tree).count, 0, "a second run of {fix:?} changes the file again");
    }
    fixture.apply(&change);
    // A rule has `safe_fix_may_drop_words` if its fix replaces a word, such as a misspelt key.
    if fix.safety == Safety::Safe && !rule.safe_fix_may_drop_words {
        let lost = &all_words(&expected) - &all_words(&fixture.snapshot());
        assert!(lost.is_empty(), "the safe fix of {} loses {lost:?}", rule.name);
    }
    for file in &change.files {
        let edits = ordered(&file.edits);
        assert!(
            edits.windows(2).all(|pair| pair[0].span.end() <= pair[1].span.start()),
            "{fix:?} has overlapping edits"
        );
        let mut text = expected.remove(&fixture.name(&file.path)).unwrap_or_default();
        let was_crlf = text.contains("\r\n");
        for edit in edits.iter().rev() {
            text.replace_range(edit.span.start()..edit.span.end(), &edit.text);
        }
        assert!(!was_crlf || !text.replace("\r\n", "").contains('\n'), "{fix:?} mixes line endings");
        expected.extend(file.destination().map(|path| (fixture.name(path), text)));
    }
    assert_eq!(fixture.snapshot(), expected, "{fix:?}");
    let after = of_rule(&fixture, rule);
    // A fix also succeeds if it only makes the finding less severe.
    let weight =
        |found: &[(String, Finding)]| found.iter().map(|(_, it)| it.severity as usize + 1).sum::<usize>();
    let may_leave_finding = rule.choice_may_leave_finding && fix.safety == Safety::Choice;
    assert!(
        weight(&after) < weight(&before) || may_leave_finding,
        "{fix:?} leaves {:#?}\n{expected:#?}",
        describe(&after)
    );
    assert!(
        errors(&fixture) <= errors_before,
        "{fix:?} brings an error: {:#?}",
        describe(&findings(&fixture))
    );
    fixture
}

#[test]
fn every_rules_example_shows_its_fault() {
    // A rule that reads git's history is skipped, as its example needs commits that only its own tests make.
    for rule in RULES.iter().filter(|rule| !rule.needs_git_history) {
        let files = super::manual::expand_example(rule.example);
        assert!(!of_rule(&Fixture::new(&files), rule).is_empty(), "{}", rule.name);
        verify_all_fixes(rule, &files);
    }
}

/// Any string literal of several words that ends in a full stop is taken for a message. Each `{}` in it matches any
/// text in the rule's tests.
#[test]
#[allow(clippy::disallowed_methods, reason = "the test reads the repository")]
fn every_message_in_a_rules_file_is_in_its_tests() {
    let sentence = Regex::new(r#""([^"\n]+ [^"\n]+\.)""#).unwrap();
    for rule in RULES {
        let path = format!("{}/server/rules/{}.rs", env!("CARGO_MANIFEST_DIR"), rule.name.replace('-', "_"));
        let source = std::fs::read_to_string(path).unwrap();
        // A rule's summary and details stand above its field `check`, and its messages below.
        let (_, below_the_text) = source.split_once("    check,").unwrap();
        let (code, tests) = below_the_text.split_once("mod tests {").unwrap();
        for (_, [message]) in sentence.captures_iter(code).map(|captures| captures.extract()) {
            let pattern = message.split("{}").map(regex::escape).collect::<Vec<_>>().join(".*");
            assert!(Regex::new(&pattern).unwrap().is_match(tests), "no test of {} has: {message}", rule.name);
        }
    }
}
