//! An item of `memls review` as it is first found, and the step that gives it an id and words its choices.

use std::path::Path;

use super::dismissals::{Dismissal, item_id, short_id};
use super::item::{ItemNote, TextHash};
use super::{Action, Choice, Evidence, Item, ItemKind, NoteUnderReview, Review, line_of};
use crate::engine::Scope;
use crate::note::PublicText;
use crate::search::Searcher;

/// An item, before it has an id and its commands are worded.
pub(super) struct ItemOutline<'a> {
    pub kind: ItemKind,
    /// The kind among whose items it is listed. That is its own, unless it does less harm than those.
    pub ranks_as: ItemKind,
    /// Among the items of one rank, the item with the greater weight comes first.
    pub weight: usize,
    pub notes: Vec<NoteUnderReview<'a>>,
    pub evidence: Vec<Evidence>,
    pub actions: Vec<TitledAction>,
    /// The stored lines that dismiss it.
    pub dismissed_by: Vec<Dismissal>,
}

/// A way to settle an item, with its title. `ItemOutline::finish` makes it a `Choice`.
pub(super) struct TitledAction {
    pub title: PublicText,
    pub action: Action,
}

impl TitledAction {
    pub fn new(title: impl Into<PublicText>, action: Action) -> Self {
        Self { title: title.into(), action }
    }
}

impl<'a> ItemOutline<'a> {
    /// Returns an open item of a kind that compares its notes.
    pub fn comparing(
        kind: ItemKind,
        weight: usize,
        notes: Vec<NoteUnderReview<'a>>,
        evidence: Vec<Evidence>,
        actions: Vec<TitledAction>,
    ) -> Self {
        Self { kind, ranks_as: kind, weight, notes, evidence, actions, dismissed_by: Vec::new() }
    }

    /// Gives the item its id, adds the choice to dismiss it, and words each choice. `review` is the request that lists it.
    pub fn finish(self, scope: &Scope, searcher: &Searcher, review: &Review) -> Item {
        let id = item_id(scope, self.kind, &self.notes);
        let dismissals = self.dismissals(scope);
        let notes = self.described_notes(scope, searcher);
        let paths: Vec<&Path> = notes.iter().map(|note| note.file.as_path()).collect();
        let offer = |TitledAction { title, action }: TitledAction| {
            let command = action.command(scope, review, &id);
            let label = action.label(scope, &title, &paths);
            // A command names each note in its role. An edit has no command, but its label names the note.
            let mut identity = vec![command.as_ref().unwrap_or(&label).to_string()];
            if matches!(action, Action::Dismiss) {
                identity.extend(dismissals.iter().map(|dismissal| dismissal.line.text()));
            }
            Choice { key: short_id(identity.iter().map(String::as_str)), action, title, label, command }
        };
        let dismiss = TitledAction::new("Leave it as it is", Action::Dismiss);
        let actions = self.actions.into_iter().chain([dismiss]).map(offer).collect();
        let Self { kind, evidence, dismissed_by, .. } = self;
        Item { id, kind, notes, evidence, actions, dismissals, dismissed_by }
    }

    /// Returns the lines that would dismiss the item. Notes that only share a fault get a line each.
    fn dismissals(&self, scope: &Scope) -> Vec<Dismissal> {
        if self.kind.compares_notes() {
            return vec![Dismissal::of(scope, self.kind, &self.notes)];
        }
        self.notes.iter().map(|&reviewed| Dismissal::of(scope, self.kind, &[reviewed])).collect()
    }

    fn described_notes(&self, scope: &Scope, searcher: &Searcher) -> Vec<ItemNote> {
        let describe = |(position, reviewed): (usize, &NoteUnderReview)| {
            let note = reviewed.note();
            let own_evidence = self.evidence.iter().find(|piece| piece.note == Some(position));
            ItemNote {
                path: scope.name(&note.path),
                file: note.path.clone(),
                line: own_evidence
                    .and_then(|piece| piece.line)
                    .unwrap_or_else(|| line_of(note, note.headline())),
                title: note.card.title.clone(),
                description: note.card.description.clone(),
                date: reviewed.date(searcher),
                text_hash: TextHash::of(note),
            }
        };
        self.notes.iter().enumerate().map(describe).collect()
    }
}
