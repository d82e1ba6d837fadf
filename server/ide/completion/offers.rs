//! The tags and the notes to link to that completion offers, in front matter and in the body alike.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Cursor, Item, ItemKind, MAX_ITEMS};
use crate::host::claude::SUBAGENT_FOLDERS;
use crate::note::{Card, Kind, PublicText, counted};
use crate::search::similarity;
use crate::syntax::paths::{join, name_of, parent_of};
use crate::syntax::text::strip_prefix_any_case;
use crate::workspace::NoteId;

/// Whether `typed` starts `label`, or one of the words in it.
pub(super) fn starts_a_word(typed: &str, label: &str) -> bool {
    // A word also starts after the `@` of `@category` and the `[` of a link.
    let later_words = label.match_indices(['-', '_', '/', ' ', '@', '[']).map(|(at, _)| at + 1);
    let mut starts = std::iter::once(0).chain(later_words).filter_map(|at| label.get(at..));
    starts.any(|rest| strip_prefix_any_case(rest, typed).is_some())
}

/// Returns the tree's tags, most used first, without the tag being typed and those in `present`, which the note lists
/// already. In an Open Forge tree (`has_states`), the unused tags that the format defines follow.
pub(super) fn tags(cursor: &Cursor, typed: &str, present: &[&str]) -> Vec<Item> {
    let mut counts: Vec<(PublicText, usize)> = crate::ide::tag_counts(cursor.tree).into_iter().collect();
    // The half-typed tag is itself counted once, so it is offered only if another note has it too.
    counts.retain(|(tag, count)| !present.contains(&&**tag) && (**tag != *typed || *count > 1));
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let used =
        counts.iter().map(|(tag, count)| Item::new(ItemKind::Tag, tag.clone(), counted(*count, "note")));
    let defined = crate::dialect::open_forge::TAGS.iter().filter(|_| cursor.tree.traits().has_states);
    let unused = defined
        .filter(|tag| !present.contains(&tag.word) && !counts.iter().any(|(used, _)| **used == *tag.word));
    used.chain(unused.map(|tag| Item::new(ItemKind::Tag, tag.word, tag.meaning))).collect()
}

/// Returns the other public notes that match `typed`, most similar first and superseded ones last.
/// `text_of` returns the text to insert for each.
pub(super) fn notes(cursor: &Cursor, typed: &str, text_of: impl Fn(NoteId, &Card) -> String) -> Vec<Item> {
    // Ranking reads each candidate's card, so past this many the user types on instead of waiting.
    const MAX_RANKED: usize = 2_000;
    let tree = cursor.tree;
    // A link may start with `./` or `../`, which a note's path in its tree does not.
    let typed = typed.trim_start_matches(['.', '/']);
    let is_candidate = |&id: &NoteId| {
        let card = tree.card(id);
        is_linkable(card)
            && card.rel != cursor.note.card.rel
            && (starts_a_word(typed, &card.rel) || starts_a_word(typed, &card.title))
    };
    let candidates: Vec<NoteId> = tree.ids().filter(is_candidate).take(MAX_RANKED).collect();
    let sort_keys = similarity(tree, cursor.note, &candidates).into_iter().map(|(id, score)| {
        let card = tree.card(id);
        // An `f32` is not `Ord`, but a score is never negative, so its bits sort in the same order as its value.
        // The heap gives the least key first: current notes, then the highest score, then by path.
        Reverse((card.status, Reverse(score.to_bits()), &card.rel, id))
    });
    let mut ranked: BinaryHeap<_> = sort_keys.collect();
    let item = |id: NoteId| note_item(tree.card(id), text_of(id, tree.card(id)));
    // One more than the limit tells the caller that the list is incomplete.
    std::iter::from_fn(|| ranked.pop()).take(MAX_ITEMS + 1).map(|Reverse((.., id))| item(id)).collect()
}

/// Returns the public notes of the subagents beside this one that match `typed`. `text_of` gets each one's path
/// from the folder that holds all the subagents.
/// Claude Code gives each subagent a memory folder, side by side in one parent. Any other tree has no siblings.
pub(super) fn sibling_notes(cursor: &Cursor, typed: &str, text_of: impl Fn(&str) -> String) -> Vec<Item> {
    let own_root = &cursor.tree.root;
    if !SUBAGENT_FOLDERS.contains(&name_of(parent_of(own_root))) {
        return Vec::new();
    }
    let typed = typed.trim_start_matches(['.', '/']);
    let siblings = cursor
        .workspace
        .trees()
        .filter(|tree| tree.root != *own_root && tree.root.parent() == own_root.parent());
    let mut found = Vec::new();
    for tree in siblings {
        for card in tree.notes().map(|note| &note.card).filter(|card| is_linkable(card)) {
            let path = join(name_of(&tree.root), &card.rel);
            if starts_a_word(typed, &path) || starts_a_word(typed, &card.title) {
                found.push((path, card));
            }
        }
    }
    found.sort_by(|(a, a_card), (b, b_card)| (a_card.status, a).cmp(&(b_card.status, b)));
    found.iter().take(MAX_ITEMS + 1).map(|(path, card)| note_item(card, text_of(path))).collect()
}

/// Whether to offer the note as a link's target. `MEMORY.md` only lists notes, and `.inbox.md` only holds parts of
/// transcripts for `memls refine`, so neither is offered.
fn is_linkable(card: &Card) -> bool {
    let is_hidden = card.is_private || card.file_name().starts_with('.');
    !is_hidden && !matches!(card.kind, Kind::Inbox | Kind::Index)
}

fn note_item(card: &Card, text: String) -> Item {
    let detail = if card.description.is_empty() { &card.title } else { &card.description };
    let item = Item::new(ItemKind::Note, PublicText::from_outside(text), detail.clone());
    Item { is_superseded: card.says_superseded(), ..item }
}
