//! What a tree remembers of the last search for unreachable notes (`reach.rs`), so that most edits need no new one.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::NoteId;
use crate::note::{Card, Kind, Note};

/// Why a note that should be reachable from `MEMORY.md` is not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unreached {
    /// No link or mention leads to the note.
    NoRoute,
    /// The note is too many links away. A note of type `user` or `feedback` (`Card::is_personal`) steers the agent,
    /// and so must be within two links of the index.
    TooFar,
}

#[derive(Clone, Default)]
pub(super) struct ReachCache {
    /// The notes that should be reachable from `MEMORY.md` and are not.
    pub missing: BTreeMap<NoteId, Unreached>,
    /// Whether the last search still holds, apart from the edits in `edited`.
    pub is_current: bool,
    /// Whether links alone left some note unreachable, so that names mentioned in prose were followed too.
    pub needs_mentions: bool,
    /// Whether an unreachable note can be given an entry: `MEMORY.md` is not nearly full, or it links a sub-index. This
    /// decides whether a fix is offered.
    pub has_room: bool,
    /// The notes whose links were followed. The links of any other note cannot change the result.
    pub followed: FxHashSet<NoteId>,
    /// The old version of each note edited since. An edit matters only if it changed where the note leads.
    pub edited: BTreeMap<NoteId, Arc<Note>>,
}

impl ReachCache {
    /// Makes the next update search afresh.
    pub fn invalidate(&mut self) {
        self.is_current = false;
        self.edited.clear();
    }

    /// Keeps the old version of an edited note, so that the next update can compare its links. Any other change, such
    /// as a new name, needs a new search. `old` is `None` for a note that was added, and `new` for one that was
    /// removed.
    pub fn note_changed(&mut self, id: NoteId, old: Option<Arc<Note>>, new: Option<&Note>) {
        match (old, new) {
            (Some(old), Some(new)) if self.is_current && are_reached_alike(&old.card, &new.card) => {
                self.edited.entry(id).or_insert(old);
            }
            _ => self.invalidate(),
        }
    }
}

/// Whether two versions of a note agree in all that decides whether it is reached, and whether it has to be.
fn are_reached_alike(old: &Card, new: &Card) -> bool {
    let flags =
        |card: &Card| (card.kind, card.is_unreadable, card.is_personal(), is_unlisted_on_purpose(card));
    // `relations` are its `supersedes`, `superseded_by` and `contradicts` links, which bear on the other note too.
    old.name == new.name && old.relations == new.relations && flags(old) == flags(new)
}

/// Whether this is a note that people leave out of the index on purpose: a template, a README, a dot-file, a
/// session's summary (a recap), or a note that is private or no longer current. It is also true of an unreadable file,
/// and of the files under `refine/`, which have a format of their own. None of these has to be reachable.
pub(super) fn is_unlisted_on_purpose(card: &Card) -> bool {
    let is_hidden = card.file_name().starts_with('.')
        || card.stem().to_lowercase().trim_start_matches('_').starts_with("template");
    let is_set_apart = card.is_readme() || card.is_under("refine") || is_hidden;
    let is_listable = matches!(card.kind, Kind::Note | Kind::SubIndex) && !is_set_apart;
    !is_listable || !card.status.is_current() || card.is_recap || card.is_private || card.is_unreadable
}
