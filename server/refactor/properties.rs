//! Property tests of the refactorings, on generated trees: no link breaks, and no line is lost. In a fixture, a
//! line `//- path` starts a file.

use std::collections::BTreeSet;

use proptest::sample::{Index, select};

use super::moves::in_tree;
use super::new_note::{NewNote, new_note};
use super::{archive, fold, rename, split, supersede};
use crate::fixture::{Fixture, seeded};
use crate::ide::navigation::target_of;
use crate::refactor::{Located, Plan};
use crate::rules::guard::without_new_errors;
use crate::syntax::escape::destination;
use crate::syntax::paths::{folder, relative, stem};
use crate::workspace::{NoteId, Severity, Tree};
use proptest::prelude::*;

const ROOT: &str = ".claude/memory";
const NOTES: [&str; 4] = ["pool-size.md", "db/read-cache.md", "db/old/mail queue.md", "web/rate_limit.md"];
/// Where a note may be moved to.
const PLACES: [&str; 4] = ["new-name.md", "db/new-name.md", "x/y/other name.md", "web/né-w.md"];

/// Writes a link from one note to another. `style` picks inline, with a heading, wiki, wiki with an alias, or by
/// label.
fn reference(from: &str, to: &str, style: usize) -> String {
    let path = destination(&relative(folder(from), to));
    match style {
        0 => format!("See [it]({path})."),
        1 => format!("See [it]({path}#detail \"title\")."),
        2 => format!("See [[{}]].", stem(to)),
        3 => format!("See [[{}#Detail|that]] and `[[{0}]]`.", stem(to)),
        _ => format!("See [it][{style}].\n\n[{style}]: {path}"),
    }
}

/// Generates a fixture of the four `NOTES`, which link one another at random, and their index.
fn trees() -> impl Strategy<Value = String> {
    let note =
        (prop::collection::vec((select(&NOTES[..]), 0..5usize), 0..4), select(&NOTES[..]), any::<bool>());
    prop::array::uniform4(note).prop_map(|notes| {
        let files = NOTES.iter().zip(notes).enumerate().map(|(n, (rel, (links, related, is_crlf)))| {
            let lines: Vec<String> = links.iter().map(|(to, style)| reference(rel, to, *style)).collect();
            let (top, below) = lines.split_at(lines.len() / 2);
            let front = format!(
                "---\nname: note {n}\ndescription: Note\ntype: project\nrelates_to: [{related}]\n---"
            );
            format!(
                "//- {ROOT}/{rel}{}\n{front}\n# Top\n\n{}\n\n## Part\n\nText {n}.\n\n### Detail\n\n{}\n",
                if is_crlf { " crlf" } else { "" },
                top.join("\n\n"),
                below.join("\n\n")
            )
        });
        let index: String =
            NOTES.iter().map(|rel| format!("- [Note]({}) — summary\n", destination(rel))).collect();
        format!("//- {ROOT}/MEMORY.md\n{index}{}", files.collect::<String>())
    })
}

/// Plans a change to the note at `rel`, and applies it.
fn run(fixture: &Fixture, rel: &str, plan: impl Fn(&Tree, NoteId) -> Plan) {
    let (tree, id) = fixture.note(&format!("{ROOT}/{rel}"));
    fixture.apply(&plan(&tree, id).unwrap());
}

/// The links that lead to no note, or to no heading of it.
fn dead_links(fixture: &Fixture) -> Vec<String> {
    let (tree, _) = fixture.note(&format!("{ROOT}/MEMORY.md"));
    let links = tree.notes().flat_map(|note| note.links.iter().map(move |link| (note, link)));
    // The target's span is empty if no heading matches the link's `#fragment`.
    let dead = links.filter(|(note, link)| {
        target_of(&tree, note, link).is_none_or(|target| target.span.is_empty() && !link.fragment.is_empty())
    });
    dead.map(|(note, link)| format!("{}: {}", note.rel(), note.slice(link.span))).collect()
}

/// Every line of the notes that can be reached from `rel` by links.
fn reachable_lines(fixture: &Fixture, rel: &str) -> BTreeSet<String> {
    let (tree, start) = fixture.note(&format!("{ROOT}/{rel}"));
    let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
    while let Some(note) = open.pop().map(|id| tree.note(id)) {
        open.extend(
            note.links.iter().filter_map(|link| tree.follow(note, link)).filter(|id| seen.insert(*id)),
        );
    }
    seen.into_iter()
        .chain([start])
        .flat_map(|id| tree.note(id).text.lines().map(str::to_owned).collect::<Vec<_>>())
        .collect()
}

/// Generates Markdown that is about as long as an index may be, or longer. In each block, `N` is replaced by the
/// block's number, which makes it unique, and `D` by a digit of a date.
fn long_text() -> impl Strategy<Value = String> {
    let blocks = [
        "- fact N",
        "- fact N\n  - detail N",
        "- 2026-01-0D fact N",
        "\nProse N\ngoes on N.\n",
        "\n## Section N\n",
        "\n### Sub N\n",
        "\n## History N\n",
        "\n```\n- code N\n\n## code N\n```\n",
        "- <private>secret N</private>",
        "\n| a N |\n|---|\n| b N |\n",
        "<!-- remark N -->",
    ];
    let numbered = |(n, block): (usize, &&str)| {
        block.replace('N', &n.to_string()).replace('D', &(n % 9 + 1).to_string()) + "\n"
    };
    prop::collection::vec(select(blocks.to_vec()), 150..260)
        .prop_map(move |blocks| blocks.iter().enumerate().map(numbered).collect())
}

/// Generates text out of pieces that have a meaning in YAML, Markdown or a path.
fn hostile_text() -> impl Strategy<Value = String> {
    let parts = [
        "word",
        " ",
        "\n",
        "\r",
        ": ",
        " #",
        "---\n",
        "\"",
        "'",
        "\\",
        "](x.md)",
        "[[",
        "|",
        "../",
        "<private>",
        "</private>",
        "`",
        "```\n",
        "\u{202e}",
        "\0",
        "記",
        "private: true",
        "<!-- @category: x -->",
        "MEMORY",
        "C:",
    ];
    prop::collection::vec(select(parts.to_vec()), 0..6).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_move_and_its_reverse_give_back_the_same_bytes(files in trees(), from in select(&NOTES[..]), to in select(&PLACES[..])) {
        let fixture = Fixture::new(&files);
        let before = fixture.snapshot();
        run(&fixture, from, |tree, id| in_tree::move_note(tree, id, to));
        prop_assert_eq!(dead_links(&fixture), [""; 0]);
        run(&fixture, to, |tree, id| in_tree::move_note(tree, id, from));
        prop_assert_eq!(fixture.snapshot(), before);
    }

    #[test]
    fn no_refactoring_breaks_a_link_that_worked(files in trees(), which in 0..4usize, at in 0..4usize) {
        let fixture = Fixture::new(&files);
        prop_assert_eq!(dead_links(&fixture), [""; 0]);
        let other = |tree: &Tree| tree.at(NOTES[(at + 1) % 4]).unwrap();
        run(&fixture, NOTES[at], |tree, id| match which {
            0 => archive::archive(tree, &[id], "Done", Some(other(tree))),
            1 => supersede::supersede(&[Located { tree, id }], Located { tree, id: other(tree) }),
            2 => rename::rename_name(tree, id, "fresh name"),
            _ => split::split(tree, id, &split::parts(tree, tree.note(id))[0]),
        });
        prop_assert_eq!(dead_links(&fixture), [""; 0]);
    }

    #[test]
    fn after_a_fold_the_index_fits_and_every_line_is_still_reachable(text in long_text()) {
        let fixture = Fixture::new(&format!("//- {ROOT}/MEMORY.md\n{text}"));
        let (tree, _) = fixture.note(&format!("{ROOT}/MEMORY.md"));
        // With much private text, which never moves, there may be no way to fit.
        let Ok(change) = fold::fold(&tree, fold::DEFAULT_FOLD_PERCENT) else { return Err(TestCaseError::reject("cannot fit")) };
        fixture.apply(&change);
        let lines = reachable_lines(&fixture, "MEMORY.md");
        prop_assert_eq!(text.lines().find(|line| !lines.contains(*line)), None);
        prop_assert_eq!(fixture.read(&format!("{ROOT}/MEMORY.md")).matches("secret").count(), text.matches("secret").count());
        prop_assert_eq!(fixture.problems(), [""; 0]);
    }

    #[test]
    fn after_a_split_every_line_is_still_reachable(text in long_text(), choice in any::<Index>()) {
        let fixture = Fixture::new(&format!("//- {ROOT}/a.md\n{text}"));
        run(&fixture, "a.md", |tree, id| split::split(tree, id, choice.get(&split::parts(tree, tree.note(id)))));
        let lines = reachable_lines(&fixture, "a.md");
        prop_assert_eq!(text.lines().find(|line| !lines.contains(*line)), None);
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_new_note_is_refused_or_brings_no_error(name in hostile_text(), description in hostile_text(), body in hostile_text()) {
        let fixture = Fixture::new(&format!("//- {ROOT}/MEMORY.md\n# Memory\n"));
        let (tree, _) = fixture.note(&format!("{ROOT}/MEMORY.md"));
        let request = NewNote { name: name + "n", description: description + "d", note_type: "project".into(), body: body + "b", ..NewNote::default() };
        let planned = new_note(&tree, &request, &[]).ok().filter(|(change, _)| without_new_errors(&tree, change).is_ok());
        let Some((change, rel)) = planned else { return Err(TestCaseError::reject("refused")) };
        fixture.apply(&change);
        prop_assert!(crate::rules::harness::findings(&fixture).iter().all(|(_, it)| it.severity < Severity::Error));
        let (tree, id) = fixture.note(&format!("{ROOT}/{rel}"));
        let (note, index) = (tree.note(id), tree.note(tree.index().unwrap()));
        let loaded: std::collections::BTreeMap<String, String> = yaml_serde::from_str(note.slice(note.front.inner)).unwrap();
        // The three keys are `name`, `description` and `type`, so the text has not smuggled in another.
        prop_assert_eq!((loaded.len(), &loaded["description"]), (3, &request.description));
        prop_assert_eq!(index.links.iter().map(|link| tree.follow(index, link)).collect::<Vec<_>>(), [Some(id)]);
        // The index has its heading, a blank line and the one entry.
        prop_assert_eq!(index.text.lines().count(), 3);
    }
}
