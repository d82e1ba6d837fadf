use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::vcs::merge::merge_lines;

const MARKERS: Markers = Markers { size: 7, labels: ["ours", "base", "theirs"], shows_base: false };

fn by_git(texts: [&str; 3], markers: Markers) -> std::io::Result<Merged> {
    merge_lines(texts, markers.labels, markers.size, markers.shows_base)
}

/// Spells an index briefly: `a1` is wording 1 of the entry for `a.md`, and `<`, `=` and `>` are markers.
fn index(brief: &str) -> String {
    let line = |word: &str| match word {
        "<" => format!("{} ours\n", word.repeat(7)),
        "=" => format!("{}\n", word.repeat(7)),
        ">" => format!("{} theirs\n", word.repeat(7)),
        _ if word.starts_with(char::is_lowercase) => {
            format!("- [Note]({}.md) — {word}\n", word.split_at(1).0)
        }
        _ => format!("{word}\n"),
    };
    brief.split_whitespace().map(line).collect()
}

#[test]
fn entries_merge_one_by_one() {
    for [ours, base, theirs, expected] in [
        ["a c", "a b", "a b d", "a c d"],
        ["a1 b", "a b", "a b1", "a1 b1"],
        ["a c d", "a", "a d e", "a c d e"],
        ["a", "", "b", "a b"],
        ["a #B b", "a", "a c", "a c #B b"],
        ["a #B b", "a", "a #B c", "a #B b c"],
        ["#B a", "#A a", "#A b a", "#B b a"],
        ["b c a", "a b c", "a1 b c", "b c a1"],
        ["b c a", "a b c", "b c", "b c"],
        ["a1 b", "a", "a2 c", "< a1 = a2 > b c"],
        ["a1 b", "a b", "b", "< a1 = > b"],
        ["b c a1", "a b c", "b c", "b c < a1 = >"],
        ["a b1", "a", "a b2", "a < b1 = b2 >"],
        ["Ten a1", "One a", "Six a", "< Ten = Six > a1"],
        ["a", "a #B b", "a #B b c", "a < = #B c >"],
    ] {
        let texts = [ours, base, theirs].map(index);
        let merged = git_merge(texts.each_ref().map(String::as_str), MARKERS, by_git).unwrap();
        assert_eq!(merged, (index(expected), !expected.contains('<')), "{ours} | {base} | {theirs}");
    }
}

#[test]
fn no_line_enters_or_leaves_a_private_block() {
    for [ours, base, theirs, expected] in [
        ["<private> a </private>", "a", "a b", "< <private> a </private> = a b >"],
        // Git alone merges these two cleanly.
        [
            "<private> a b c d </private>",
            "a b c d",
            "a b e c d",
            "< <private> a b c d </private> = a b e c d >",
        ],
        [
            "a b c d",
            "<private> a b c d </private>",
            "<private> a b e c d </private>",
            "< a b c d = <private> a b e c d </private> >",
        ],
        ["<private> a </private> b c", "a b c", "a b c d", "<private> a </private> b c d"],
        ["a <private> b </private>", "a", "a c", "a c <private> b </private>"],
    ] {
        let texts = [ours, base, theirs].map(index);
        let merged = git_merge(texts.each_ref().map(String::as_str), MARKERS, by_git).unwrap();
        assert_eq!(merged, (index(expected), !expected.contains('=')), "{ours} | {base} | {theirs}");
    }
    let keeps_both = |brief| keep_both::keep_both(&index(brief), crate::syntax::Span::new(0, 7)).is_some();
    assert!(keeps_both("< <private> a </private> = b >") && !keeps_both("< <private> a </private> = a b >"));
}

#[test]
fn the_mark_and_the_line_ends_stay() {
    let formed = |brief| format!("\u{feff}{}", index(brief).trim_end().replace('\n', "\r\n"));
    let merged = git_merge([&formed("z a b"), &formed("a"), &formed("a c")], MARKERS, by_git).unwrap();
    assert_eq!(merged, (formed("z a b c"), true));
}

#[test]
fn two_records_with_one_number_both_stay() {
    let table = |rows: &str| format!("| ADR | Title |\n|---|---|\n| ADR-001 | A |\n{rows}");
    let [b, c] = ["| ADR-002 | B |\n", "| ADR-002 | C |\n"];
    let merged = git_merge([&table(b), &table(""), &table(c)], MARKERS, by_git).unwrap();
    assert_eq!(merged, (table(&[b, c].concat()), true));
}

/// Removes, rewords, moves and adds lines. Each new wording ends in `side`.
fn edited(base: &[String], edits: &[(u8, usize, usize)], side: char) -> Vec<String> {
    let mut lines = base.to_vec();
    for &(kind, at, other) in edits {
        let at = at % (lines.len() + 1);
        match kind {
            0 if at < lines.len() => _ = lines.remove(at),
            1 if at < lines.len() => lines[at].push(side),
            2 if at < lines.len() => {
                let line = lines.remove(at);
                lines.insert(other % (lines.len() + 1), line);
            }
            3 => lines.insert(at, format!("Prose{other}{side}")),
            _ => lines.insert(at, format!("{}{side}", char::from(b'k' + (other % 12) as u8))),
        }
    }
    lines
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_word_of_either_side_is_lost(
        base in prop::sample::subsequence(vec!["#A", "a", "b", "One", "c", "#B", "d", "e", "Two"], 0..=9),
        our_edits in prop::collection::vec((0..6u8, 0..20usize, 0..20usize), 0..4),
        their_edits in prop::collection::vec((0..6u8, 0..20usize, 0..20usize), 0..4),
    ) {
        let base: Vec<String> = base.into_iter().map(str::to_owned).collect();
        let (ours, theirs) = (edited(&base, &our_edits, '1'), edited(&base, &their_edits, '2'));
        let texts = [&ours, &base, &theirs].map(|lines| index(&lines.join(" ")));
        let (merged, is_clean) = git_merge(texts.each_ref().map(String::as_str), MARKERS, by_git).unwrap();
        let has = |word: &String| merged.split_inclusive('\n').any(|line| line == index(word));
        prop_assert_eq!(is_clean, !merged.contains("<<<"));
        for word in ours.iter().chain(&theirs) {
            let is_kept_by_both = ours.contains(word) && theirs.contains(word);
            if is_kept_by_both || !base.contains(word) {
                prop_assert!(has(word), "{} is not in:\n{}", word, merged);
            } else if is_clean && word.starts_with(char::is_lowercase) {
                prop_assert!(!has(word), "{} came back in:\n{}", word, merged);
            }
        }
    }

    #[test]
    fn prose_merges_as_git_would(texts in prop::array::uniform3("((One|Two|- Six|# Ten|)\n){0,5}")) {
        let texts = texts.each_ref().map(String::as_str);
        prop_assert_eq!(git_merge(texts, MARKERS, by_git).unwrap(), by_git(texts, MARKERS).unwrap());
    }
}
