//! What the viewer's recent actions did. An outcome is shown after a redirect, so that a reload repeats no action. It
//! also answers a request that comes twice, as after a double click or the Back button.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::note::PublicText;
use crate::ops::Written;
use crate::ops::history::undo::{UndoExtent, extent_of};

/// The outcomes of older actions are forgotten. The history still has their changes.
const MAX_OUTCOMES: usize = 50;

/// What one action did.
pub struct Outcome {
    pub kind: OutcomeKind,
    pub written: Written,
    /// The fields of the request that say which action it was.
    pub action: BTreeMap<String, String>,
    /// The fingerprint of the preview that was applied, as the form sent it.
    pub shown: String,
    /// Where the reader was before the action. An undo returns there.
    pub back: Place,
    /// Where the reader goes on.
    pub next: Place,
}

pub enum OutcomeKind {
    /// It holds the title of the preview.
    Change(PublicText),
    Undo,
}

/// A page that an action starts from or leads to.
#[derive(Clone)]
pub struct Place {
    pub address: String,
    /// The text of a link to it.
    pub label: &'static str,
    /// Whether the page is a list, which shows an outcome among its rows. An outcome otherwise gets a page of its own.
    pub is_list: bool,
}

impl Place {
    /// Returns the address for a link. A list gives the id `here` to the row at which the reader was.
    pub fn link(&self) -> String {
        if self.is_list { format!("{}#here", self.address) } else { self.address.clone() }
    }
}

impl Outcome {
    pub fn heading(&self) -> &'static str {
        match (&self.kind, extent_of(&self.written)) {
            (OutcomeKind::Change(_), _) => "Done",
            (OutcomeKind::Undo, UndoExtent::Whole) => "Undone",
            (OutcomeKind::Undo, UndoExtent::Part) => "Partly undone",
            (OutcomeKind::Undo, UndoExtent::Nothing) => "Not undone",
        }
    }

    pub fn summary(&self) -> &str {
        match (&self.kind, extent_of(&self.written)) {
            (OutcomeKind::Change(title), _) => title,
            (OutcomeKind::Undo, UndoExtent::Whole) => "The files are as they were",
            (OutcomeKind::Undo, UndoExtent::Part) => "The files are as they were, except as follows",
            (OutcomeKind::Undo, UndoExtent::Nothing) => "Nothing could be put back, so no file has changed",
        }
    }

    /// Whether this wrote files, of which the history has no record to undo it by.
    pub fn is_unrecorded(&self) -> bool {
        matches!(self.kind, OutcomeKind::Change(_)) && self.written.change_id.is_none()
    }
}

/// An outcome, with the number by which an address names it.
#[derive(Clone)]
pub struct NumberedOutcome {
    pub number: usize,
    pub outcome: Arc<Outcome>,
}

/// The recent outcomes, newest first.
#[derive(Default)]
pub struct Outcomes(VecDeque<NumberedOutcome>);

impl Outcomes {
    pub fn add(&mut self, outcome: Outcome) -> NumberedOutcome {
        let number = self.0.front().map_or(1, |last| last.number + 1);
        let added = NumberedOutcome { number, outcome: Arc::new(outcome) };
        self.0.push_front(added.clone());
        self.0.truncate(MAX_OUTCOMES);
        added
    }

    pub fn newest(&self, is_wanted: impl Fn(&NumberedOutcome) -> bool) -> Option<NumberedOutcome> {
        self.0.iter().find(|stored| is_wanted(stored)).cloned()
    }
}
