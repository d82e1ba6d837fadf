//! `memls review`: a list of what in memory needs the user's decision, the most harmful first.
//!
//! Four modules find the items, and this file sorts and finishes them:
//! - `faults`: what the rules found in one note.
//! - `unfinished`: old notes that still say that their work is in progress.
//! - `copies`: groups of notes with nearly the same words.
//! - `subjects`: pairs of notes on one subject, which may disagree. It compares the vectors of the search model.
//!
//! The others describe the list:
//! - `item`: one item, with its notes and evidence.
//! - `kind`: the kinds of item, in order of harm.
//! - `action`: the ways to settle an item, and the shell command for each.
//! - `dismissals`: the items that the user has set aside, each until one of its notes changes.
//! - `error`: why a request failed.

mod action;
mod copies;
mod dismissals;
mod error;
mod faults;
mod item;
mod kind;
mod subjects;
mod unfinished;

pub use error::ReviewError;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use jiff::civil::Date;
use serde::Serialize;

use super::error::Result;
use super::search::{corpus_of, model_warning};
use crate::engine::{OpenOptions, Scope, Snapshot};
use crate::host::Environment;
use crate::note::{Kind, Note, PublicText, public_struct};
use crate::progress::Progress;
use crate::rules::{Finding, Options, check_tree, wanted_names};
use crate::search::{GitTimeouts, Searcher};
use crate::syntax::Span;
use crate::syntax::position::{LineIndex, Unit};
use crate::workspace::{NoteId, Severity, Tree, status};
use crate::write::warnings::{self, Warning};
pub use action::{Action, Choice};
pub use dismissals::Dismiss;
use dismissals::Dismissal;
pub use item::{Evidence, Item, ItemNote};
pub use kind::ItemKind;

/// How long one review may spend on notes that have no vector yet. The next one goes on from there.
const INDEXING_TIMEOUT: Duration = Duration::from_secs(5);
/// A pair of notes on one subject is only a suspicion, so all but this many pairs go to the end of the list.
const MAX_PAIRS_IN_PLACE: usize = 5;

#[derive(Default)]
pub struct Review {
    /// As the user gave them. With none, the working folder is reviewed.
    pub paths: Vec<PathBuf>,
    /// Whether to add home memory.
    pub home: bool,
}

#[derive(Clone, Serialize)]
pub struct Worklist {
    pub items: Vec<Item>,
    /// The items that the user has set aside.
    pub dismissed: Vec<Item>,
    /// How many warnings `check` has that are in no item.
    pub other_warnings: usize,
    /// Whether there is a model, with which notes on one subject are found.
    pub has_model: bool,
    /// How many notes were not compared by meaning, as they have no vector yet.
    pub not_compared: usize,
    /// If no memory was found, where memls looked.
    pub nothing_found: Option<PublicText>,
}

public_struct!(Worklist: items, dismissed, other_warnings, has_model, not_compared, nothing_found);

impl Review {
    /// Reads the memory from disk, and returns what needs a decision.
    pub fn run(
        &self,
        environment: &Environment,
        progress: &dyn Progress,
    ) -> Result<(Worklist, Vec<Warning>)> {
        let snapshot = Snapshot::open(environment, &OpenOptions::of_paths(self.paths.clone(), self.home))?;
        let scope = snapshot.scope();
        // Asks git's history whether the code has lost the functions and types that notes mention.
        wanted_names(scope.workspace.trees()).gather(progress);
        let mut searcher = Searcher::open(corpus_of(&scope), GitTimeouts::COMMAND, progress);
        searcher.embed(INDEXING_TIMEOUT, progress);
        let worklist = self.list(&scope, &searcher, progress)?;
        let mut warnings = warnings::missing_includes(&scope);
        warnings.extend(model_warning(&searcher));
        snapshot.drop_in_background();
        Ok((worklist, warnings))
    }

    /// Returns what needs a decision in `scope`, which `searcher` must cover. A rule that needs git's history finds
    /// nothing until that has been gathered: `run` does so first, and a server's engine does so by itself.
    pub fn list(&self, scope: &Scope, searcher: &Searcher, progress: &dyn Progress) -> Result<Worklist> {
        let checked = check(scope, progress);
        let notes = comparable_notes(scope);
        let mut outlines = faults::find(scope, &checked, unfinished::find(scope, searcher, &notes));
        let copies = copies::find(&checked, &notes);
        let (pairs, not_compared) = subjects::find(searcher, &checked, &notes, &copies);
        outlines.extend(copies.into_iter().chain(pairs));
        outlines
            .retain(|outline| outline.notes.iter().any(|reviewed| scope.is_asked_for(&reviewed.note().path)));
        outlines.sort_by_key(|outline| {
            (outline.kind, Reverse(outline.weight), outline.notes.first().map(|first| &first.note().path))
        });

        let items = outlines.into_iter().map(|outline| self.finish(scope, searcher, outline)).collect();
        let (mut items, dismissed) = item::split_off_dismissed(scope, items)?;
        let mut pairs_seen = 0;
        let is_further_pair = |item: &mut Item| {
            pairs_seen += usize::from(item.kind == ItemKind::SameSubject);
            item.kind == ItemKind::SameSubject && pairs_seen > MAX_PAIRS_IN_PLACE
        };
        let further_pairs: Vec<Item> = items.extract_if(.., is_further_pair).collect();
        items.extend(further_pairs);

        let findings = checked.iter().flat_map(|(_, findings)| findings);
        let is_unlisted_warning =
            |finding: &&Finding| finding.severity == Severity::Warning && faults::kind_of(finding).is_none();
        Ok(Worklist {
            items,
            dismissed,
            other_warnings: findings.filter(is_unlisted_warning).count(),
            has_model: searcher.has_model(),
            not_compared,
            nothing_found: scope.nothing_found(),
        })
    }

    /// Gives the item its id, adds the choice to dismiss it, and words the command for each choice.
    fn finish(&self, scope: &Scope, searcher: &Searcher, outline: ItemOutline) -> Item {
        let ItemOutline { kind, notes, evidence, mut actions, .. } = outline;
        let dismissal = Dismissal::of(scope, kind, &notes);
        let id = dismissal.id.clone();
        actions.push(TitledAction::new("Leave it as it is", Action::Dismiss));
        let offer = |TitledAction { title, action }| Choice {
            command: action.command(scope, self, &id),
            title,
            action,
        };
        let actions = actions.into_iter().map(offer).collect();
        let describe = |(reviewed, position): (&NoteUnderReview, usize)| {
            let note = reviewed.note();
            let own_evidence = evidence.iter().find(|piece| piece.note == Some(position));
            ItemNote {
                path: scope.name(&note.path),
                file: note.path.clone(),
                line: own_evidence
                    .and_then(|piece| piece.line)
                    .unwrap_or_else(|| line_of(note, note.headline())),
                title: note.card.title.clone(),
                description: note.card.description.clone(),
                date: reviewed.date(searcher),
            }
        };
        let notes = notes.iter().zip(0..).map(describe).collect();
        Item { id, kind, notes, evidence, actions, dismissal }
    }
}

impl Worklist {
    /// Returns the operation that dismisses the items with these ids.
    pub fn dismiss(&self, ids: &[String]) -> Result<Dismiss> {
        let find = |id: &String| {
            let item = self.items.iter().chain(&self.dismissed).find(|item| *item.id == **id);
            item.map(|item| item.dismissal.clone()).ok_or_else(|| ReviewError::NoSuchItem(id.clone()).into())
        };
        let ids: BTreeSet<&String> = ids.iter().collect();
        Ok(Dismiss { dismissals: ids.into_iter().map(find).collect::<Result<_>>()? })
    }
}

/// A note, with its tree.
#[derive(Clone, Copy)]
struct NoteUnderReview<'a> {
    tree: &'a Tree,
    id: NoteId,
}

impl<'a> NoteUnderReview<'a> {
    fn note(&self) -> &'a Note {
        self.tree.note(self.id)
    }

    fn path(&self) -> PathBuf {
        self.note().path.clone()
    }

    fn date(&self, searcher: &Searcher) -> Option<Date> {
        searcher.date_of(&self.note().path)
    }

    /// Offers to open the note in an editor. `title` is the label of the offer.
    fn edit(&self, title: PublicText) -> TitledAction {
        let note = self.note();
        TitledAction::new(title, Action::Edit { file: self.path(), line: line_of(note, note.headline()) })
    }
}

/// A way to settle an item, with its label. `Review::finish` adds the shell command, which makes it a `Choice`.
struct TitledAction {
    title: PublicText,
    action: Action,
}

impl TitledAction {
    fn new(title: impl Into<PublicText>, action: Action) -> Self {
        Self { title: title.into(), action }
    }
}

type NoteWithFindings<'a> = (NoteUnderReview<'a>, Vec<Finding>);

/// An item, before it has an id and its commands are worded.
struct ItemOutline<'a> {
    kind: ItemKind,
    /// Among items of one kind, the item with the greater weight comes first.
    weight: usize,
    notes: Vec<NoteUnderReview<'a>>,
    evidence: Vec<Evidence>,
    actions: Vec<TitledAction>,
}

/// Runs the rules on the notes that were asked for, in batches so that progress can be shown. The result is in order of
/// path.
fn check<'a>(scope: &Scope<'a>, progress: &dyn Progress) -> Vec<NoteWithFindings<'a>> {
    const NOTES_PER_BATCH: usize = 256;
    let selected = scope.selected();
    let total: usize = selected.iter().map(|(_, ids)| ids.len()).sum();
    let mut checked = Vec::new();
    let mut done = 0;
    for (tree, ids) in selected {
        for batch in ids.chunks(NOTES_PER_BATCH) {
            let found = check_tree(tree, batch, Options::default());
            checked.extend(found.into_iter().map(|(id, findings)| (NoteUnderReview { tree, id }, findings)));
            done += batch.len();
            progress.report("Checking notes", done as u64, total as u64);
        }
    }
    checked.sort_by_key(|(reviewed, _)| &reviewed.note().path);
    // A file that is a link to another is one file, and needs one decision.
    let mut real_paths = BTreeSet::new();
    checked.retain(|(reviewed, _)| real_paths.insert(reviewed.tree.disk.real_path(&reviewed.note().path)));
    checked
}

/// Returns the ordinary notes that an agent takes to be true now, in order of path. That leaves out indexes, records,
/// instruction files, journals and recaps (summaries of one session). A README or a template states no fact, and the
/// words of a private or unreadable note cannot be compared, so these are left out too. The notes come from whole
/// trees, as a note that was asked for may clash with one that was not.
fn comparable_notes<'a>(scope: &Scope<'a>) -> Vec<NoteUnderReview<'a>> {
    let is_comparable = |reviewed: &NoteUnderReview| {
        let (note, card) = (reviewed.note(), &reviewed.note().card);
        let is_plain = card.kind == Kind::Note && note.purpose.is_none() && !card.is_recap;
        let has_public_claims =
            !card.is_readme() && !card.is_template() && !card.is_private && !card.is_unreadable;
        is_plain && has_public_claims && status(reviewed.tree, reviewed.id).is_current()
    };
    let trees = scope.selected().into_iter().map(|(tree, _)| tree);
    let all = trees.flat_map(|tree| tree.ids().map(move |id| NoteUnderReview { tree, id }));
    let mut notes: Vec<NoteUnderReview> = all.filter(is_comparable).collect();
    notes.sort_by_key(|reviewed| &reviewed.note().path);
    notes
}

/// Returns the line on which `span` starts, counted from 1.
fn line_of(note: &Note, span: Span) -> usize {
    LineIndex::new(&note.text, Unit::Char).line(span.start()) + 1
}
