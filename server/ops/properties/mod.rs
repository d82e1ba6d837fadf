//! Property tests of every *writer*, or request that changes files, on generated projects. The preview is what is
//! written, no word is lost, no safe fix stops a secret from being reported, no ignored or private text is exposed, and
//! undo takes it all back. *The rule* is the file that memls generates for Cursor, which each write must keep current.
//!
//! Each word of a generated project is unique, so it can be traced. Its first letter tells where it began: `pz12z` in
//! private text, `iz12z` in a file that git ignores, and `wz12z` anywhere else.

mod projects;
mod writers;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::context::cursor_rule::CursorRule;
use super::history::undo::Undo;
use super::init::Init;
use super::{Error, Operation, Planned, Warning};
use crate::change::Change;
use crate::engine::Scope;
use crate::fixture::{Fixture, seeded};
use crate::note::{CURSOR_RULE, CURSOR_RULE_MARK};
use crate::syntax::words::words;
use crate::workspace::Workspace;
use crate::write::editor::EditsBy;
use crate::write::{self, Planner};
use projects::{NOTES, projects};
use writers::{WRITERS, Writer, add_archived_note, add_memory_to_adopt};

type PlanFn<'a> = &'a dyn Fn(&Workspace) -> Result<Planned, Error>;

/// A request that is planned from a fixture's files. Nothing else writes to them, so they are read only once.
struct Request<'a> {
    plan: PlanFn<'a>,
    workspace: Workspace,
    cwd: PathBuf,
}

impl Planner for Request<'_> {
    type Error = Error;

    fn plan(&mut self) -> Result<Planned, Error> {
        (self.plan)(&self.workspace)
    }

    fn scope(&self) -> Scope<'_> {
        Scope::new(&self.workspace, &self.cwd, Vec::new())
    }
}

/// Previews a plan, then writes it, and checks that the files are as the preview said. With `EditsBy::Editor`, the
/// fixture plays an editor that applies its part and saves. Returns the plan, and whether it can be undone.
fn carry_out(fixture: &Fixture, edits_by: EditsBy, plan: PlanFn) -> Result<(Planned, bool), Error> {
    let mut request = Request { plan, workspace: fixture.workspace(), cwd: fixture.path("") };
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
    // `memls sync` writes the current time to `.last-sync`, so that file may differ from its preview.
    differing.retain(|name| written.get(*name) != expected.get(*name) && !name.ends_with(".last-sync"));
    assert_eq!(differing, [""; 0], "the write differs from its preview");
    let finished = pending.finish();
    Ok((finished.planned, finished.change_id.is_some()))
}

fn in_project(fixture: &Fixture, workspace: &Workspace, operation: &dyn Operation) -> Result<Planned, Error> {
    operation.plan(&Scope::new(workspace, &fixture.path(""), Vec::new()))
}

/// Returns the change that would bring Cursor's rule up to date.
fn rule_update(fixture: &Fixture) -> Change {
    // The rule is made from the disk, so the workspace need not have read anything.
    in_project(fixture, &Workspace::new(fixture.layout()), &CursorRule { path: None }).unwrap().change
}

fn memls_or_editor() -> impl Strategy<Value = EditsBy> {
    select(&[EditsBy::Memls, EditsBy::Editor][..])
}

fn two_notes() -> impl Strategy<Value = [usize; 2]> {
    prop::array::uniform2(0..NOTES.len())
}

/// Returns the generated words, such as `wz12z`, in the files whose names `keep` accepts. `files` maps names to texts.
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

/// Checks `property` for each writer in turn, on `cases` inputs that it does not reject. A writer whose inputs are all
/// rejected fails the test.
fn for_each_writer<S: Strategy>(
    cases: u32,
    inputs: S,
    property: impl Fn(Writer, S::Value) -> Result<(), TestCaseError>,
) {
    for (&writer, seed) in WRITERS.iter().zip(0..) {
        let config = Config {
            rng_seed: RngSeed::Fixed(seed),
            max_global_rejects: 200,
            max_shrink_iters: 50,
            ..seeded(cases)
        };
        if let Err(error) = TestRunner::new(config).run(&inputs, |input| property(writer, input)) {
            panic!("{writer:?}: {error}");
        }
    }
}

#[test]
fn undoing_every_operation_leaves_the_tree_as_it_began() {
    let others = prop::collection::vec((select(WRITERS), two_notes(), memls_or_editor()), 1..3);
    let inputs = (projects(), others, two_notes(), memls_or_editor(), 0..NOTES.len());
    for_each_writer(1, inputs, |writer, (files, mut operations, notes, edits_by, windows_note)| {
        operations.push((writer, notes, edits_by));
        let runs = |wanted| operations.iter().any(|(writer, ..)| *writer == wanted);
        // An unsafe fix redacts secrets, and the history never keeps one to bring back.
        let files = if runs(Writer::UnsafeFixes) { files.replace("password", "remark") } else { files };
        let fixture = Fixture::new(&files);
        if runs(Writer::Adopt) {
            add_memory_to_adopt(&fixture);
        }
        if runs(Writer::Unarchive) {
            add_archived_note(&fixture);
        }
        // One note gets a byte-order mark, CRLF and no final line break, all of which undo must bring back.
        let name = format!("memory/{}", NOTES[windows_note]);
        fixture.write(&name, format!("\u{feff}{}", fixture.read(&name).trim_end().replace('\n', "\r\n")));
        fixture.apply(&rule_update(&fixture));
        // The tree as it was before each operation that can be undone.
        let mut earlier = Vec::new();
        for (writer, notes, edits_by) in operations {
            let before = whole_tree(&fixture);
            let (files, _) = &before;
            // An earlier operation may have moved away a note that this one names.
            if notes.iter().any(|&index| !files.contains_key(&format!("memory/{}", NOTES[index]))) {
                continue;
            }
            match carry_out(&fixture, edits_by, &|workspace| writer.plan(&fixture, workspace, notes)) {
                Ok((_, true)) => earlier.push(before),
                // The history does not keep agents' settings, so `init --remove` is the way back.
                Ok(_) if writer == Writer::Init => {
                    let remove = Init { agents: Vec::new(), git: false, removes: true };
                    carry_out(&fixture, EditsBy::Memls, &|workspace| {
                        in_project(&fixture, workspace, &remove)
                    })
                    .unwrap();
                    prop_assert_eq!(whole_tree(&fixture), before);
                }
                _ => {
                    prop_assert_eq!(whole_tree(&fixture), before);
                    continue;
                }
            }
            prop_assert!(rule_update(&fixture).is_empty(), "the rule is out of date");
        }
        let last = Undo::Last { is_dry_run: false };
        let undo =
            || carry_out(&fixture, EditsBy::Memls, &|workspace| in_project(&fixture, workspace, &last));
        while let Some(expected) = earlier.pop() {
            undo().unwrap();
            prop_assert_eq!(whole_tree(&fixture), expected);
        }
        prop_assert!(undo().is_err_and(|error| error.to_string().contains("nothing to undo")));
        Ok(())
    });
}

/// Gives `writer` something to do, where a generated project alone does not.
fn prepare_for(writer: Writer, fixture: &Fixture, notes: [usize; 2]) {
    match writer {
        Writer::Adopt => add_memory_to_adopt(fixture),
        Writer::Unarchive => add_archived_note(fixture),
        // Archiving a note gives `MEMORY.md` an earlier version to restore. If that is refused, so is the restore.
        Writer::Restore => {
            _ = carry_out(fixture, EditsBy::Memls, &|workspace| {
                Writer::Archive.plan(fixture, workspace, notes)
            })
        }
        _ => {}
    }
    // The rule starts out of date, and any write must bring it up to date.
    fixture.write(CURSOR_RULE, format!("<!-- {CURSOR_RULE_MARK} -->\n"));
}

#[test]
fn no_operation_loses_or_leaks_a_word() {
    for_each_writer(5, (projects(), two_notes(), memls_or_editor()), |writer, (files, notes, edits_by)| {
        let fixture = Fixture::new(&files);
        prepare_for(writer, &fixture, notes);
        let before = fixture.snapshot();
        let shown = private_words_shown(&fixture);
        let secrets = if writer == Writer::SafeFixes { secrets_reported(&fixture) } else { 0 };
        let Ok((planned, can_undo)) =
            carry_out(&fixture, edits_by, &|workspace| writer.plan(&fixture, workspace, notes))
        else {
            return Err(TestCaseError::reject("refused"));
        };
        if planned.change.is_empty() {
            return Err(TestCaseError::reject("nothing to change"));
        }
        let after = fixture.snapshot();
        prop_assert!(rule_update(&fixture).is_empty(), "the rule is out of date");

        let mut lost = &own_words(&before, |_| true) - &own_words(&after, |name| name != CURSOR_RULE);
        // A private record's title is withdrawn from its index on purpose. Only ADR-001 starts with a row there.
        if before.get("memory/decisions/ADR-001-x.md").is_some_and(|text| text.contains("private: true")) {
            let row = before["memory/decisions/INDEX.md"].split("| 001 |").nth(1).unwrap_or_default();
            let title = row.split('|').next().unwrap();
            lost.retain(|word| !title.contains(word));
        }
        // A rename replaces the old name on purpose. `name:` is the note's second line.
        if writer == Writer::Rename {
            let old_name = before[&format!("memory/{}", NOTES[notes[0]])].lines().nth(1).unwrap_or_default();
            lost.retain(|word| !old_name.contains(word));
        }
        // An unsafe fix may drop words, as long as the history has them.
        if writer != Writer::UnsafeFixes || !can_undo {
            prop_assert_eq!(lost, BTreeSet::new(), "lost");
        }
        prop_assert_eq!(&private_words_shown(&fixture) - &shown, BTreeSet::new(), "no longer private");
        if writer == Writer::SafeFixes {
            prop_assert!(secrets_reported(&fixture) >= secrets, "a safe fix silenced a secret");
        }

        let is_tracked = |name: &str| {
            let mut ignored = before[".gitignore"].lines();
            !ignored.any(|ignored| name.ends_with(&format!("/{ignored}")) || name == ignored)
        };
        let tracked_before = own_words(&before, is_tracked);
        let tracked_after = own_words(&after, is_tracked);
        let exposed: Vec<&String> = tracked_after.iter().filter(|word| word.starts_with('i')).collect();
        let is_announced =
            planned.warnings.iter().any(|warning| matches!(warning, Warning::NoLongerIgnored(..)));
        prop_assert!(
            exposed.is_empty() || (is_announced && writer.names_its_destination()),
            "exposed: {exposed:?}"
        );
        // A private word must never be new to the files that git sees, even with a warning.
        let mut private = &tracked_after - &tracked_before;
        private.retain(|word| word.starts_with('p'));
        prop_assert_eq!(private, BTreeSet::new(), "private text that git ignored");
        Ok(())
    });
}
