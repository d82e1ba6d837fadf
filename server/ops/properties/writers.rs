//! Every request that writes to a project, planned on a fixture. A new one belongs in `Writer` and in `WRITERS`.
//!
//! Words such as `wz9001z` are unique, so the tests can trace them. A word that starts with `pz` is private.

use std::path::Path;

use super::projects::NOTES;
use crate::engine::{Named, Scope, Snapshot, Target};
use crate::fixture::Fixture;
use crate::host::Environment;
use crate::ops::check::actions::{OfferKind, offers};
use crate::ops::check::fix::{plan_fixes, safe_fixes};
use crate::ops::check::run::plan_baseline;
use crate::ops::context::cursor_rule::CursorRule;
use crate::ops::history::restore::Restore;
use crate::ops::init::Init;
use crate::ops::notes::adopt::Adopt;
use crate::ops::notes::archive::Archive;
use crate::ops::notes::edit_note::EditNote;
use crate::ops::notes::index::Index;
use crate::ops::notes::merge_notes::MergeNotes;
use crate::ops::notes::move_note::{Move, rename_at};
use crate::ops::notes::new_note::{NewNote, WriteNote};
use crate::ops::notes::new_pin::NewPin;
use crate::ops::notes::new_recap::WriteRecap;
use crate::ops::notes::new_record::WriteRecord;
use crate::ops::notes::renumber::Renumber;
use crate::ops::notes::supersede::Supersede;
use crate::ops::notes::unarchive::Unarchive;
use crate::ops::review::Review;
use crate::ops::routines::refine::Refine;
use crate::ops::routines::sync::{Answer, Sync};
use crate::ops::select::SelectError;
use crate::ops::{Error, Operation, Planned};
use crate::search::Searcher;

use crate::rules::{Options, Safety};
use crate::syntax::Span;
use crate::workspace::Workspace;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    SafeFixes,
    UnsafeFixes,
    Baseline,
    Dismiss,
    Index,
    Fold,
    Supersede,
    Archive,
    Unarchive,
    Merge,
    Move,
    MoveToOtherTree,
    Rename,
    Renumber,
    NewNote,
    EditNote,
    NewRecord,
    NewRecap,
    NewPin,
    RefinePrepare,
    Sync,
    CursorRule,
    Restore,
    Adopt,
    Init,
    /// One of the refactorings that an editor offers with the cursor at the start of a note.
    ActionAtTop,
    /// The same, with the note's last heading selected.
    ActionAtHeading,
}

pub const WRITERS: &[Writer] = &[
    Writer::SafeFixes,
    Writer::UnsafeFixes,
    Writer::Baseline,
    Writer::Dismiss,
    Writer::Index,
    Writer::Fold,
    Writer::Supersede,
    Writer::Archive,
    Writer::Merge,
    Writer::Move,
    Writer::MoveToOtherTree,
    Writer::Rename,
    Writer::Renumber,
    Writer::NewNote,
    Writer::EditNote,
    Writer::NewRecord,
    Writer::NewRecap,
    Writer::NewPin,
    Writer::RefinePrepare,
    Writer::Sync,
    Writer::CursorRule,
    Writer::Restore,
    Writer::Adopt,
    Writer::Init,
    Writer::ActionAtTop,
    Writer::ActionAtHeading,
    Writer::Unarchive,
];

/// Gives the project the folder that `Writer::Adopt` copies. Its `a.md` clashes with the project's own.
pub fn add_memory_to_adopt(fixture: &Fixture) {
    fixture.write("old/memory/MEMORY.md", "- [wz9001z](a.md) — wz9002z\n- [wz9003z](d.md) — wz9004z\n");
    fixture.write("old/memory/a.md", "wz9005z [[d]]\n");
    fixture.write("old/memory/d.md", "wz9006z [[a]] <private>pz9007z</private>\n");
}

const ARCHIVED_NOTE: &str = "memory/archive/old.md";

/// Gives the project the note that `Writer::Unarchive` brings back.
pub fn add_archived_note(fixture: &Fixture) {
    let closing_lines = "**Archived:** 2026-03-02, from old.md\n**The index said:** wz9013z\n**Reason:** r\n";
    fixture.write(ARCHIVED_NOTE, format!("wz9011z [[a]] <private>pz9012z</private>\n\n{closing_lines}"));
}

impl Writer {
    /// Whether the user names the file that gets the text. Only then may git-ignored text reach a file that git sees.
    pub fn names_its_destination(self) -> bool {
        matches!(self, Self::Move | Self::MoveToOtherTree | Self::Sync)
    }

    /// Plans the request. A request that names notes takes `NOTES[first]`, and `NOTES[second]` if it needs two.
    pub fn plan(
        self,
        fixture: &Fixture,
        workspace: &Workspace,
        [first, second]: [usize; 2],
    ) -> Result<Planned, Error> {
        let cwd = fixture.path("");
        let memory = fixture.path("memory");
        let path = |index: usize| memory.join(NOTES[index]);
        let one = vec![path(first)];
        let two = vec![path(first), path(second)];
        let named_one = Named { notes: one.clone(), ..Named::default() };
        let named_two = Named { notes: two.clone(), ..Named::default() };
        let named_root = Named { root: Some(memory.clone()), ..Named::default() };
        let named_nothing = Named::default();
        // The four scopes differ only in what the user named: one note, two notes, the memory folder or nothing.
        let [one_note, two_notes, folder, project] = [&named_one, &named_two, &named_root, &named_nothing]
            .map(|named| Scope { named, ..Scope::new(workspace, &cwd, vec![memory.clone()]) });
        match self {
            Self::SafeFixes => Ok(safe_fixes(&folder)),
            Self::UnsafeFixes => {
                Ok(plan_fixes(&folder, Safety::Unsafe, Options::default(), &|_, _, _| true).planned)
            }
            Self::Baseline => {
                Ok(plan_baseline(&folder, Path::new("baseline.json"), Options::default())?.planned)
            }
            Self::Index => Index::default().plan(&folder),
            Self::Fold => Index { fit: Some(80), ..Index::default() }.plan(&folder),
            Self::Supersede => Supersede { notes: two }.plan(&two_notes),
            Self::Archive => {
                Archive { notes: one, reason: "r".into(), replaced_by: Some(path(second)) }.plan(&two_notes)
            }
            Self::Unarchive => {
                let named = Named { notes: vec![fixture.path(ARCHIVED_NOTE)], ..Named::default() };
                Unarchive { notes: named.notes.clone() }.plan(&Scope { named: &named, ..folder })
            }
            Self::Merge => MergeNotes { notes: one, into: path(second) }.plan(&two_notes),
            Self::Move => Move { from: path(first), to: "memory/new/n.md".into() }.plan(&one_note),
            Self::MoveToOtherTree => {
                Move { from: path(first), to: ".claude/memory/n.md".into() }.plan(&one_note)
            }
            Self::Renumber => Renumber { record: path(first) }.plan(&one_note),
            Self::NewNote => {
                let note = NewNote {
                    name: "n".into(),
                    description: "d".into(),
                    note_type: "project".into(),
                    body: "b".into(),
                    ..NewNote::default()
                };
                WriteNote { note, supersedes: one }.plan(&one_note)
            }
            Self::EditNote => {
                let text = workspace.disk().text(&path(first)).unwrap_or_default();
                let old = text.split_whitespace().rfind(|word| word.starts_with("wz")).unwrap_or_default();
                EditNote::new(&project, &path(first).to_string_lossy(), old.into(), format!("{old} more"))?
                    .plan(&one_note)
            }
            Self::NewRecord => {
                WriteRecord { title: "t".into(), tags: vec![], supersedes: one }.plan(&one_note)
            }
            Self::NewRecap => {
                let summary = "<summary><request>r</request></summary>".to_owned();
                WriteRecap { summary, date: None, redact: false }.plan(&folder)
            }
            Self::NewPin => {
                NewPin { verb: "test", command: "make test", why: "r", replace: true }.plan(&project)
            }
            Self::RefinePrepare => Refine::Prepare.plan(&folder),
            Self::CursorRule => CursorRule { path: None }.plan(&project),
            Self::Sync => {
                let mut sync = Sync::reading(&folder)?;
                sync.answer("1", Answer::Accept(Some("patterns.md")))?;
                sync.plan(&folder)
            }
            Self::Restore => Restore { path: "memory/MEMORY.md".into(), at: None }.plan(&project),
            Self::Init => Init { agents: vec!["claude".into(), "codex".into()], git: false, removes: false }
                .plan(&project),
            Self::Adopt => {
                let adopt = Adopt { folder: "old/memory".into() };
                let environment = Environment { cwd: cwd.clone(), ..workspace.layout.environment.clone() };
                let options =
                    adopt.open_options(&environment, &Target { root: Some(memory.clone()), home: false })?;
                adopt.plan(&Snapshot::open(&environment, &options)?.scope())
            }
            Self::Dismiss => {
                let review = Review { paths: Vec::new(), home: false };
                let worklist = review.list(&folder, &Searcher::default(), &())?;
                let ids: Vec<String> = worklist.items.iter().map(|item| item.id.to_string()).collect();
                worklist.dismiss(&ids)?.plan(&folder)
            }
            Self::Rename => {
                let (tree, id) = workspace.find(&path(first)).unwrap();
                // The offset puts the cursor in the value of `name`, if the note's front matter opens with that key.
                rename_at(&one_note, tree, id, "---\nname: a".len(), "renamed")
            }
            Self::ActionAtTop | Self::ActionAtHeading => {
                let (tree, id) = workspace.find(&path(first)).unwrap();
                let heading =
                    tree.note(id).markdown.headings.last().filter(|_| self == Self::ActionAtHeading);
                let mut all =
                    offers(&one_note, tree, id, heading.map_or(Span::at(0), |heading| heading.title));
                all.retain(|offer| matches!(offer.kind, OfferKind::Refactoring(_)));
                // Here `second` serves only as a random number, to pick one of the offers.
                all.get(second % all.len().max(1)).ok_or(SelectError::NoNote)?.choose(&one_note, tree)
            }
        }
    }
}
