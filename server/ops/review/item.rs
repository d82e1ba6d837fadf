//! One item of the list that `memls review` gives: its notes, the evidence, and the ways to settle it.

use std::path::PathBuf;

use jiff::civil::Date;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::action::Choice;
use super::dismissals::Dismissal;
use super::kind::ItemKind;
use crate::disk::Disk;
use crate::note::{Note, PublicText, public_struct, public_types};

#[derive(Clone, Serialize)]
pub struct Item {
    /// It stays the same while the item has the same kind and the same notes.
    pub id: PublicText,
    pub kind: ItemKind,
    pub notes: Vec<ItemNote>,
    pub evidence: Vec<Evidence>,
    /// The likeliest first. The last is always to dismiss the item.
    pub actions: Vec<Choice>,
    /// The lines that would dismiss the item.
    #[serde(skip)]
    pub(super) dismissals: Vec<Dismissal>,
    /// The stored lines that do dismiss it. An open item has none.
    #[serde(skip)]
    pub(super) dismissed_by: Vec<Dismissal>,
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
    /// The text as it was listed. `None` for a file that could not be read.
    #[serde(skip)]
    pub(super) text_hash: Option<TextHash>,
}

/// A hash of a note's whole text. It is never shown or stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TextHash(u64);

impl TextHash {
    pub fn of(note: &Note) -> Option<Self> {
        if note.card.is_unreadable { None } else { Some(Self(xxh3_64(note.text.as_bytes()))) }
    }
}

impl ItemNote {
    /// Whether the file has been edited or removed since the item was listed.
    pub(super) fn has_changed(&self, disk: &Disk) -> bool {
        let Some(listed) = self.text_hash else { return false };
        disk.text(&self.file).is_none_or(|text| TextHash(xxh3_64(text.as_bytes())) != listed)
    }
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
public_types!(ItemKind, TextHash);
public_struct!(Item: id, kind, notes, evidence, actions, dismissals, dismissed_by);
public_struct!(ItemNote: path, file, line, title, description, date, text_hash);
public_struct!(Evidence: note, line, rule, message);
