//! What holds for every writer, on generated trees with a rule for Cursor: the preview is what is written, no word
//! is lost, no secret goes quiet under a safe fix, no ignored or private text is exposed, and undo takes it all back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use proptest::sample::select;

use super::check::actions::{OfferKind, offers};
use super::check::fix::safe_fixes;
use super::context::cursor_rule::CursorRule;
use super::history::restore::Restore;
use super::history::undo::Undo;
use super::notes::archive::Archive;
use super::notes::index::Index;
use super::notes::merge_notes::MergeNotes;
use super::notes::move_note::{Move, rename_at};
use super::notes::new_note::{NewNote, WriteNote};
use super::notes::new_pin::NewPin;
use super::notes::new_recap::WriteRecap;
use super::notes::new_record::WriteRecord;
use super::notes::renumber::Renumber;
use super::notes::supersede::Supersede;
use super::routines::refine::Refine;
use super::routines::sync::{Answer, Sync};
use super::{Error, Operation, Planned, Warning};
use crate::change::Change;
use crate::engine::{Named, Scope};
use crate::fixture::{Fixture, seeded};
use crate::note::CURSOR_RULE;
use crate::ops::select::SelectError;
use crate::secrets::samples::random;
use crate::syntax::Span;
use crate::syntax::words::words;
use crate::workspace::Workspace;
use crate::write::editor::EditsBy;
use crate::write::{self, Planner};
use proptest::prelude::*;

const NOTES: [&str; 6] =
    ["a.md", "db/b.md", "c.md", "refine/topic.md", "decisions/ADR-001-x.md", "decisions/ADR-002-y.md"];
const OPERATIONS: usize = 19;
/// The operations whose command names the place that gets the text.
const NAMING: [usize; 3] = [5, 12, 14];

/// In these, each `W` becomes a word of its own, each `P` a private word, and `SECRET` a password.
const FRONTS: [&str; 8] = [
    "",
    "---\nname: W W\ndescription: W W W\ntype: project\n---\n",
    "---\nname: W W\ndescription: W: W #W\ntype: feedback\nsupersedes: c.md\n---\n",
    "---\nname: P P\ndescription: P P P\ntype: user\nprivate: true\n---\n",
    "---\nname: W W\ndescription: \"W W\ntype: project\npassword: SECRET (note: W)\n---\n",
    "---\nname: W W\ndescription: W W <private>P P</private>\ntype: project\n",
    "---\ndescription: W W\nCONFLICT---\n",
    "---\ndescription: W W\nsuperseded_by: a.md\n---\n",
];
const LINES: [&str; 9] = [
    "W W W.\n",
    "\n## W\n\nW W W W W W W\n",
    "See [W](../gone/c.md) and [[a]] W W.\n",
    "<private>P P P</private>\n",
    "<Private>P P P</private>\n",
    "- W W W `:preference` (2026-01-01)\n",
    "The password: SECRET W W\n",
    "- W W W\n<!-- @category: Pattern -->\n",
    "CONFLICT",
];
const OTHERS: [(&str, &str); 5] = [
    (
        "MEMORY.md",
        "# Memory\n\n## W\n- [W W](a.md) — W W W\n- [W W](db/b.md) — W W W\n  W W W\n- W W W W\n- W W W W\n\n## W\n- W W W\n- W W W\n- W W W\n",
    ),
    (
        "decisions/INDEX.md",
        "| ADR | Title | Status | Notes |\n|---|---|---|---|\n| 001 | W W W | Accepted | W W |\n| 009 | W W | Reserved | W W W |\n",
    ),
    (
        "sessions/s.md",
        "## [1] User\nW W W <private>P P\n\n## [2] User\n```\nW W W\n\n## [3] User\nW W W <private>P</private>\n",
    ),
    ("corrections-queue.md", "- **2026-01-02** | correction | \"W W W\" | ref: W W\n"),
    (
        "../CLAUDE.md",
        "@memory/c.md\n## Canonical commands\n### test\nW W W\n```sh\nmake\n```\nW W W\n\n**Why:** make\n",
    ),
];

/// A tree in which every word of the owner's is unique. Those of an ignored file start with `i`, private ones with `p`.
fn trees() -> impl Strategy<Value = String> {
    let note = (select(&FRONTS[..]), prop::collection::vec(select(&LINES[..]), 0..4));
    (prop::array::uniform6(note), prop::collection::vec(prop::bool::weighted(0.25), 11)).prop_map(
        |(notes, ignored)| {
            let notes = NOTES.iter().zip(notes).map(|(rel, (front, lines))| {
                let title = if rel.contains("ADR") { "# W W\n\n**Status:** Accepted\n\n" } else { "" };
                (*rel, format!("{front}{title}{}", lines.concat()))
            });
            let files = notes.chain(OTHERS.map(|(rel, text)| (rel, text.to_owned())));
            let [open, middle, close] = ["<", "=", ">"].map(|mark| mark.repeat(7));
            let (mut all, mut ignore_file, mut count) = (String::new(), String::new(), 0);
            for ((rel, text), is_ignored) in files.zip(ignored) {
                let text =
                    text.replace("CONFLICT", &format!("{open} a\n  W W W\n{middle}\n  W W W\n{close} b\n"));
                let public = if text.contains("private: true") {
                    'p'
                } else if is_ignored {
                    'i'
                } else {
                    'w'
                };
                all += &format!("//- memory/{rel}\n");
                for part in text.split_inclusive(|c: char| !c.is_alphanumeric()) {
                    count += 1;
                    all += &match part.split_at(part.trim_end_matches(|c: char| !c.is_alphanumeric()).len()) {
                        ("W", rest) => format!("{public}z{count}z{rest}"),
                        ("P", rest) => format!("pz{count}z{rest}"),
                        ("SECRET", rest) => format!("{}{rest}", random(12)),
                        _ => part.to_owned(),
                    };
                }
                if is_ignored {
                    ignore_file += &format!("{}\n", crate::syntax::paths::file_name(rel));
                }
            }
            format!("{all}//- .gitignore\n{ignore_file}//- memls.toml\nbudget.index-lines = 12\n")
        },
    )
}

fn plan(fixture: &Fixture, which: usize, first: usize, second: usize) -> Result<Planned, Error> {
    let (workspace, cwd) = (fixture.workspace(), fixture.path(""));
    let path = |index: usize| fixture.path(&format!("memory/{}", NOTES[index]));
    let one = vec![path(first)];
    let two = vec![path(first), path(second)];
    let [one_note, two_notes] = [&one, &two].map(|notes| Named { notes: notes.clone(), ..Named::default() });
    let tree_root = Named { root: Some(fixture.path("memory")), ..Named::default() };
    let nothing = Named::default();
    let scope = |named| Scope { named, ..Scope::new(&workspace, &cwd, vec![fixture.path("memory")]) };
    let note = NewNote {
        name: "n".into(),
        description: "d".into(),
        note_type: "project".into(),
        body: "b".into(),
        ..NewNote::default()
    };
    let summary = "<summary><request>r</request></summary>".to_owned();
    Ok(match which {
        0 => safe_fixes(&scope(&tree_root)),
        1 => Index::default().plan(&scope(&tree_root))?,
        2 => Index { fit: Some(80), ..Index::default() }.plan(&scope(&tree_root))?,
        3 => Supersede { notes: two.clone() }.plan(&scope(&two_notes))?,
        4 => Archive { notes: one.clone(), reason: "r".into(), replaced_by: Some(path(second)) }
            .plan(&scope(&two_notes))?,
        5 => Move { from: path(first), to: "memory/new/n.md".into() }.plan(&scope(&one_note))?,
        6 => WriteNote { note, supersedes: one.clone() }.plan(&scope(&one_note))?,
        7 => WriteRecord { title: "t".into(), tags: vec![], supersedes: one.clone() }
            .plan(&scope(&one_note))?,
        8 => WriteRecap { summary, date: None, redact: false }.plan(&scope(&tree_root))?,
        9 => NewPin { verb: "test", command: "make", why: "make", replace: true }.plan(&scope(&nothing))?,
        10 => Refine::Prepare.plan(&scope(&tree_root))?,
        11 => CursorRule { path: None }.plan(&scope(&nothing))?,
        12 => {
            let mut sync = Sync::reading(&scope(&tree_root))?;
            sync.answer("1", Answer::Accept(Some("patterns.md")))?;
            sync.plan(&scope(&tree_root))?
        }
        13 => MergeNotes { notes: one, into: path(second) }.plan(&scope(&two_notes))?,
        14 => Move { from: path(first), to: ".claude/memory/n.md".into() }.plan(&scope(&one_note))?,
        15 => Renumber { record: path(first) }.plan(&scope(&one_note))?,
        16 => {
            let (tree, id) = workspace.find(&path(first)).unwrap();
            rename_at(&scope(&one_note), tree, id, "---\nname: a".len(), "renamed")?
        }
        _ => {
            let (scope, (tree, id)) = (scope(&one_note), workspace.find(&path(first)).unwrap());
            let at = tree
                .note(id)
                .markdown
                .headings
                .last()
                .filter(|_| second > 2)
                .map_or(Span::at(0), |it| it.title);
            let mut all = offers(&scope, tree, id, at);
            all.retain(|offer| matches!(offer.kind, OfferKind::Refactoring(_)));
            all.get(second % all.len().max(1)).ok_or(SelectError::NoNote)?.choose(&scope, tree)?
        }
    })
}

/// A request that is planned from a fixture's files.
struct Request<'a> {
    fixture: &'a Fixture,
    plan: &'a dyn Fn() -> Result<Planned, Error>,
    workspace: Workspace,
    cwd: PathBuf,
}

impl Planner for Request<'_> {
    type Error = Error;

    fn plan(&mut self) -> Result<Planned, Error> {
        self.workspace = self.fixture.workspace();
        (self.plan)()
    }

    fn scope(&self) -> Scope<'_> {
        Scope::new(&self.workspace, &self.cwd, Vec::new())
    }
}

/// Previews a plan, then writes it, and checks that the files are as the preview said. With `EditsBy::Editor`, the
/// fixture plays an editor that applies its part and saves.
fn carry_out(
    fixture: &Fixture,
    edits_by: EditsBy,
    plan: &dyn Fn() -> Result<Planned, Error>,
) -> Result<(Planned, bool), Error> {
    let mut request = Request { fixture, plan, workspace: Workspace::default(), cwd: fixture.path("") };
    let mut expected = fixture.snapshot();
    let preview = write::preview(&mut request);
    assert_eq!(fixture.snapshot(), expected, "a preview wrote");
    for file in preview?.change.files {
        expected.remove(&fixture.name(&file.path));
        expected.extend(file.destination().map(|to| (fixture.name(to), file.new_text())));
    }
    let prepared = write::prepare(&mut request).unwrap();
    let for_editor = edits_by.editors_part(&prepared.planned().change);
    let pending = prepared.commit(&request.scope(), edits_by).unwrap();
    fixture.apply(&for_editor);
    let written = fixture.snapshot();
    let mut differing: Vec<&String> = written.keys().chain(expected.keys()).collect();
    // The stamp of a sync holds the time.
    differing.retain(|name| written.get(*name) != expected.get(*name) && !name.ends_with(".last-sync"));
    assert_eq!(differing, [""; 0], "the write differs from its preview");
    let (planned, change_id) = pending.finish();
    Ok((planned, change_id.is_some()))
}

fn in_project(fixture: &Fixture, operation: &dyn Operation) -> Result<Planned, Error> {
    operation.plan(&Scope::new(&fixture.workspace(), &fixture.path(""), Vec::new()))
}

/// Returns the change that would bring Cursor's rule up to date.
fn rule_update(fixture: &Fixture) -> Change {
    in_project(fixture, &CursorRule { path: None }).unwrap().change
}

fn writers() -> impl Strategy<Value = EditsBy> {
    select(&[EditsBy::Memls, EditsBy::Editor][..])
}

/// The owner's words in the files that `keep` picks, by name.
fn own_words(files: &BTreeMap<String, String>, keep: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let all = files.iter().filter(|(name, _)| keep(name)).flat_map(|(_, text)| words(text));
    all.filter(|word| word.get(1..2) == Some("z") && word.ends_with('z')).map(str::to_owned).collect()
}

/// The private words that some file shows outside its private text.
fn private_words_shown(fixture: &Fixture) -> BTreeSet<String> {
    let scanner = crate::secrets::Scanner::default();
    let public = |(name, text): (String, String)| {
        (name, crate::note::Note::of_text(&text, &scanner).public_text().to_string())
    };
    let mut shown = own_words(&fixture.snapshot().into_iter().map(public).collect(), |_| true);
    shown.retain(|word| word.starts_with('p'));
    shown
}

fn secrets_reported(fixture: &Fixture) -> usize {
    crate::rules::harness::findings(fixture).iter().filter(|(_, it)| it.rule.name == "secret").count()
}

/// Every file and folder of the project, with its bytes.
fn whole_tree(fixture: &Fixture) -> (BTreeMap<String, String>, BTreeSet<PathBuf>) {
    let walk = ignore::WalkBuilder::new(fixture.path("")).standard_filters(false).build();
    (fixture.snapshot(), walk.flatten().map(ignore::DirEntry::into_path).collect())
}

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn undoing_every_operation_leaves_the_tree_as_it_began(
        files in trees(),
        operations in prop::collection::vec((0..OPERATIONS + 3, 0..6usize, 0..6usize, writers()), 1..6),
        windows_note in 0..6usize,
    ) {
        let fixture = Fixture::new(&files);
        let name = format!("memory/{}", NOTES[windows_note]);
        fixture.write(&name, format!("\u{feff}{}", fixture.read(&name).trim_end().replace('\n', "\r\n")));
        fixture.apply(&rule_update(&fixture));
        let mut earlier = Vec::new();
        for (which, first, second, edits_by) in operations {
            let is_there = |index: usize| fixture.workspace().find(&fixture.path(&format!("memory/{}", NOTES[index]))).is_some();
            if !is_there(first) || !is_there(second) {
                continue;
            }
            let before = whole_tree(&fixture);
            let restore = Restore { path: "memory/MEMORY.md".into(), at: None };
            let plan = || if which < OPERATIONS { plan(&fixture, which, first, second) } else { in_project(&fixture, &restore) };
            match carry_out(&fixture, edits_by, &plan) {
                Ok((_, true)) => earlier.push(before),
                _ => prop_assert_eq!(whole_tree(&fixture), before),
            }
            prop_assert!(rule_update(&fixture).is_empty(), "the rule is out of date");
        }
        let undo = || carry_out(&fixture, EditsBy::Memls, &|| in_project(&fixture, &Undo::Last { is_dry_run: false }));
        while let Some(expected) = earlier.pop() {
            undo().unwrap();
            prop_assert_eq!(whole_tree(&fixture), expected);
        }
        prop_assert!(undo().is_err_and(|error| error.to_string().contains("nothing to undo")));
    }
}

proptest! {
    #![proptest_config(seeded(160))]
    #[test]
    fn no_operation_loses_or_leaks_a_word(
        files in trees(),
        which in 0..OPERATIONS,
        first in 0..6usize,
        second in 0..6usize,
        edits_by in writers(),
    ) {
        let fixture = Fixture::new(&files);
        fixture.apply(&rule_update(&fixture));
        let (before, shown, secrets) = (fixture.snapshot(), private_words_shown(&fixture), secrets_reported(&fixture));
        let Ok((planned, _)) = carry_out(&fixture, edits_by, &|| plan(&fixture, which, first, second)) else {
            return Err(TestCaseError::reject("refused"));
        };
        let after = fixture.snapshot();
        prop_assert!(rule_update(&fixture).is_empty(), "the rule is out of date");
        // A private record's title is withdrawn from its index on purpose.
        let is_withdrawn = before["memory/decisions/ADR-001-x.md"].contains("private: true");
        let title = before["memory/decisions/INDEX.md"].split("| 001 |").nth(1).unwrap().split('|').next().unwrap();
        let mut lost = &own_words(&before, |_| true) - &own_words(&after, |name| name != CURSOR_RULE);
        lost.retain(|word| !(is_withdrawn && title.contains(word)));
        // A rename replaces the old name on purpose.
        let old_name = before[&format!("memory/{}", NOTES[first])].lines().nth(1).unwrap_or_default();
        lost.retain(|word| !(which == 16 && old_name.contains(word)));
        prop_assert_eq!(lost,  BTreeSet::new(), "lost");
        prop_assert_eq!(&private_words_shown(&fixture) - &shown, BTreeSet::new(), "no longer private");
        prop_assert!(which != 0 || secrets_reported(&fixture) >= secrets, "a safe fix silenced a secret");
        let is_tracked = |name: &str| !before[".gitignore"].lines().any(|ignored| name.ends_with(&format!("/{ignored}")) || name == ignored);
        let exposed: Vec<String> = own_words(&after, is_tracked).into_iter().filter(|word| word.starts_with('i')).collect();
        let is_announced = planned.warnings.iter().any(|warning| matches!(warning, Warning::NoLongerIgnored(..)));
        prop_assert!(exposed.is_empty() || (is_announced && NAMING.contains(&which)), "exposed: {exposed:?}");
        let was_tracked = own_words(&before, is_tracked);
        let mut private = own_words(&after, is_tracked);
        private.retain(|word| word.starts_with('p') && !was_tracked.contains(word));
        prop_assert_eq!(private, BTreeSet::new(), "private text that git ignored");
    }
}
