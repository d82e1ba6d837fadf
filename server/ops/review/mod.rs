//! `memls review`: a list of what in memory needs the user's decision, the most harmful first.
//!
//! These modules find the items, and this file sorts them:
//! - `groups`: what the rules found in each note, and the notes that one decision settles.
//! - `faults`: the item for such a group.
//! - `unfinished`: old notes that still say that their work is in progress.
//! - `copies`: groups of notes with nearly the same words.
//! - `subjects`: pairs of notes that clash, or that the search model takes for one lesson.
//! - `clashes`: the claims of different notes that clash.
//! - `claims`: what a passage claims, and whether two claims clash.
//!
//! The others describe the list:
//! - `outline`: an item as the modules above give it, and how it is finished.
//! - `item`: one item, with its notes and evidence.
//! - `kind`: the kinds of item, in order of harm.
//! - `action`: the ways to settle an item, and the shell command for each.
//! - `dismissals`: the items and folders that the user has set aside.
//! - `dismissal_file`: the format in which those are stored.
//! - `dismiss`: the operations that dismiss and restore them.
//! - `error`: why a request failed.

mod action;
mod claims;
mod clashes;
mod copies;
mod dismiss;
mod dismissal_file;
mod dismissals;
mod error;
mod faults;
mod groups;
mod item;
mod kind;
mod outline;
mod subjects;
mod unfinished;

pub use error::ReviewError;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use jiff::civil::Date;
use serde::Serialize;

use super::check::report::not_loaded;
use super::error::Result;
use super::search::{corpus_of, model_warning};
use crate::engine::{OpenOptions, Scope, Snapshot};
use crate::host::Environment;
use crate::loading::subagent_of;
use crate::note::{Kind, Note, PublicText, public_struct};
use crate::progress::Progress;
use crate::rules::{Finding, Options, check_tree, wanted_names};
use crate::search::{GitTimeouts, Searcher};
use crate::syntax::Span;
use crate::syntax::position::{LineIndex, Unit};
use crate::workspace::{NoteId, Severity, Tree, drop_in_background, status};
use crate::write::warnings::{self, Warning};
pub use action::{Action, Choice};
pub use dismiss::DismissFolder;
use dismissals::Dismissals;
pub use dismissals::DismissedFolder;
pub use item::{Evidence, Item};
pub use kind::ItemKind;
use outline::{ItemOutline, TitledAction};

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
    pub dismissed_folders: Vec<DismissedFolder>,
    /// The indexes that no agent loads, each with the way to mend that. Only `Review::run` looks for them.
    pub not_loaded: Vec<(PublicText, PublicText)>,
    /// The paths to append to a suggested command, so that it covers the same files. It is empty or starts with a space.
    pub arguments: PublicText,
    /// How many warnings `check` has that are in no item.
    pub other_warnings: usize,
    /// Whether there is a model, with which notes are compared by meaning too.
    pub has_model: bool,
    /// How many notes were not compared by meaning, as they have no vector yet.
    pub not_compared: usize,
    /// If no memory was found, where memls looked.
    pub nothing_found: Option<PublicText>,
}

public_struct!(Worklist: items, dismissed, dismissed_folders, not_loaded, arguments, other_warnings, has_model, not_compared, nothing_found);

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
        let worklist = Worklist { not_loaded: not_loaded(&scope), ..self.list(&scope, &searcher, progress)? };
        let mut warnings = warnings::missing_includes(&scope);
        warnings.extend(model_warning(&searcher));
        drop_in_background(snapshot);
        Ok((worklist, warnings))
    }

    /// Returns what needs a decision in `scope`, which `searcher` must cover. A rule that needs git's history finds
    /// nothing until that has been gathered: `run` does so first, and a server's engine does so by itself.
    pub fn list(&self, scope: &Scope, searcher: &Searcher, progress: &dyn Progress) -> Result<Worklist> {
        let checked = check(scope, progress);
        let notes = comparable_notes(scope);
        let mut dismissals = Dismissals::default();
        let groups =
            groups::find(scope, &checked, unfinished::find(scope, searcher, &notes), &mut dismissals)?;
        let mut outlines = faults::outlines(scope, &groups, &checked);
        let copies = copies::find(&checked, &notes);
        let (pairs, not_compared) = subjects::find(searcher, &checked, &notes, &copies);
        for mut outline in copies.into_iter().chain(pairs) {
            if outline.notes.iter().any(|reviewed| scope.is_asked_for(&reviewed.note().path)) {
                outline.dismissed_by = dismissals.of_folders_around(scope, outline.kind, &outline.notes)?;
                outline.dismissed_by.extend(dismissals.of_item(scope, outline.kind, &outline.notes)?);
                outlines.push(outline);
            }
        }
        outlines.sort_by_key(|outline| {
            (outline.ranks_as, Reverse(outline.weight), outline.notes.first().map(|first| &first.note().path))
        });

        let all_items = outlines.into_iter().map(|outline| outline.finish(scope, searcher, self));
        let (mut items, dismissed): (Vec<Item>, Vec<Item>) =
            all_items.partition(|item| item.dismissed_by.is_empty());
        let mut pairs_seen = 0;
        let is_further_pair = |item: &mut Item| {
            pairs_seen += usize::from(item.kind == ItemKind::SameSubject);
            item.kind == ItemKind::SameSubject && pairs_seen > MAX_PAIRS_IN_PLACE
        };
        let further_pairs: Vec<Item> = items.extract_if(.., is_further_pair).collect();
        items.extend(further_pairs);

        let findings = checked.iter().flat_map(|(_, findings)| findings);
        let is_unlisted_warning =
            |finding: &&Finding| finding.severity == Severity::Warning && groups::kind_of(finding).is_none();
        Ok(Worklist {
            items,
            dismissed,
            dismissed_folders: dismissals.folders(scope)?,
            not_loaded: Vec::new(),
            arguments: PublicText::arguments_to_reach(scope.cwd, &scope.paths),
            other_warnings: findings.filter(is_unlisted_warning).count(),
            has_model: searcher.has_model(),
            not_compared,
            nothing_found: scope.nothing_found(),
        })
    }
}

impl Worklist {
    /// Drops the items of all other kinds, dismissed ones too.
    pub fn keep_only(&mut self, kinds: &[ItemKind]) {
        self.items.retain(|item| kinds.contains(&item.kind));
        self.dismissed.retain(|item| kinds.contains(&item.kind));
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

    /// Returns the name of the subagent whose own memory the note is in, or `None` for the main agent's. Where agents
    /// share one tree, each keeps its notes in a folder such as `agent/reviewer/`.
    fn agent(&self) -> Option<&'a str> {
        let from_agent_folder = || {
            let folders = self.note().card.folder().split('/');
            folders.skip_while(|folder| !["agent", "agents"].contains(folder)).nth(1)
        };
        subagent_of(self.tree).or_else(from_agent_folder)
    }

    /// Offers to open the note in an editor. `title` is the label of the offer.
    fn edit(&self, title: PublicText) -> TitledAction {
        let note = self.note();
        TitledAction::new(title, Action::Edit { file: self.path(), line: line_of(note, note.headline()) })
    }
}

type NoteWithFindings<'a> = (NoteUnderReview<'a>, Vec<Finding>);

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
