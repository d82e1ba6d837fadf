//! One item of the list that `memls review` gives: its notes, the evidence, and the ways to settle it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::civil::Date;
use serde::Serialize;

use super::action::Choice;
use super::dismissals::{self, Dismissal};
use super::kind::ItemKind;
use crate::engine::Scope;
use crate::note::{PublicText, public_struct, public_types};
use crate::ops::error::Result;

#[derive(Clone, Serialize)]
pub struct Item {
    /// It stays the same while the item has the same kind and the same notes.
    pub id: PublicText,
    pub kind: ItemKind,
    pub notes: Vec<ItemNote>,
    pub evidence: Vec<Evidence>,
    /// The likeliest first. The last is always to dismiss the item.
    pub actions: Vec<Choice>,
    /// The line that records a dismissal of this item, and the `.memls-dismissed` file in which that line belongs.
    #[serde(skip)]
    pub(super) dismissal: Dismissal,
}

#[derive(Clone, Serialize)]
pub struct ItemNote {
    /// The path from the working folder.
    pub path: PublicText,
    /// The absolute path.
    #[serde(serialize_with = "super::action::masked_path")]
    pub file: PathBuf,
    /// The line to open it at, from 1.
    pub line: usize,
    pub title: PublicText,
    pub description: PublicText,
    /// The date that the note gives, or else the day on which it last changed.
    pub date: Option<Date>,
}

/// One reason why the item is on the list.
#[derive(Clone, Serialize)]
pub struct Evidence {
    /// The position in `Item::notes` of the note that the evidence is about. `None` if it is about all the notes.
    pub note: Option<usize>,
    pub line: Option<usize>,
    /// The rule that found it, if one did.
    pub rule: Option<&'static str>,
    pub message: PublicText,
}

impl Evidence {
    pub(super) fn about_all(message: PublicText) -> Self {
        Self { note: None, line: None, rule: None, message }
    }

    /// Says why notes of different agents are not merged or superseded.
    pub(super) fn of_different_agents() -> Self {
        Self::about_all("Different agents load them, so each agent keeps a note of its own.".into())
    }
}

// These declare that the types hold no raw text of a note, and so may be shown.
public_types!(ItemKind);
public_struct!(Item: id, kind, notes, evidence, actions, dismissal);
public_struct!(ItemNote: path, file, line, title, description, date);
public_struct!(Evidence: note, line, rule, message);

/// Returns the items that are open, and those that are dismissed.
pub(super) fn split_off_dismissed(scope: &Scope, items: Vec<Item>) -> Result<(Vec<Item>, Vec<Item>)> {
    let mut stored = BTreeMap::new();
    for path in items.iter().map(|item| &item.dismissal.file).collect::<BTreeSet<_>>() {
        let (_file, lines) = dismissals::read(scope, path)?;
        stored.insert(path.clone(), lines);
    }
    let is_dismissed = |dismissal: &Dismissal| {
        stored.get(&dismissal.file).is_some_and(|lines| lines.contains(&dismissal.line()))
    };
    Ok(items.into_iter().partition(|item| !is_dismissed(&item.dismissal)))
}
