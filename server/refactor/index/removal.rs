//! Takes a note's lines out of `MEMORY.md` and its sub-indexes, when the note is superseded, archived, moved away
//! or deleted. Words that only such a line had are handed back, or added to the note, so that none is lost.

use std::collections::{BTreeMap, BTreeSet};

use super::is_current_hand_kept_index;
use crate::change::{Change, Edit};
use crate::dialect::claude::{self, Entry, LineStyle};
use crate::note::{Card, Kind, Mask, Note};
use crate::refactor::generated;
use crate::refactor::wording::plain_words;
use crate::syntax::Span;
use crate::syntax::escape::inline;
use crate::syntax::paths::relative;
use crate::syntax::text::one_line;
use crate::workspace::{NoteId, Tree, mask_in_tree, must_not_be_listed_in};

/// Returns the note's entries in the hand-written indexes, each with the index (the `list`) that it is in.
fn entries_for(tree: &Tree, id: NoteId) -> Vec<(&Note, Entry<'_>)> {
    entries_for_all(tree, &[id]).into_iter().map(|listing| (listing.list, listing.entry)).collect()
}

/// An entry of the index `list`, for the note `id`.
struct Listing<'a> {
    id: NoteId,
    list: &'a Note,
    entry: Entry<'a>,
}

/// Like `entries_for`, for several notes. Each list is read once, however many the notes.
fn entries_for_all<'a>(tree: &'a Tree, ids: &[NoteId]) -> Vec<Listing<'a>> {
    let wanted: BTreeSet<NoteId> = ids.iter().copied().collect();
    let lists =
        tree.referrers_of_any(ids).into_iter().filter(|&id| is_current_hand_kept_index(tree.card(id)));
    // `rebuild` gives `None` for an index that is not generated, so this keeps the hand-written indexes.
    let by_hand = lists.map(|id| tree.note(id)).filter(|list| generated::rebuild(tree, list).is_none());
    let entries = by_hand.flat_map(|list| claude::entries(list).map(move |entry| (list, entry)));
    let followed =
        entries.filter_map(|(list, entry)| Some(Listing { id: tree.follow(list, entry.link)?, list, entry }));
    followed.filter(|listing| wanted.contains(&listing.id)).collect()
}

/// Returns what the index lines say of each note beyond its name and description. Only lines that can be removed count:
/// those that link nowhere else and have no items under them (`is_alone`).
pub fn unique_summaries(tree: &Tree, ids: &[NoteId]) -> BTreeMap<NoteId, Vec<String>> {
    let mut summaries: BTreeMap<NoteId, Vec<String>> = BTreeMap::new();
    let mut masks = BTreeMap::new();
    for Listing { id, list, entry } in
        entries_for_all(tree, ids).into_iter().filter(|listing| listing.entry.is_alone)
    {
        let card = tree.card(id);
        let mask = masks.entry((list.rel(), card.is_private)).or_insert_with(|| mask_for(tree, card, list));
        let words = unique_words(card, list, mask, &entry);
        if !words.is_empty() {
            summaries.entry(id).or_default().push(words);
        }
    }
    summaries
}

/// Returns the mask through which to read the line that `list` has for the note of `card`. `mask_in_tree` hides every
/// line about a private note. But a private note may be given the words of its own line, so for such a note the mask
/// hides only the index's private text and secrets.
fn mask_for<'a>(tree: &Tree, card: &Card, list: &'a Note) -> Mask<'a> {
    if card.is_private { Mask::of(list) } else { mask_in_tree(tree, list) }
}

/// Returns the entry's link text and summary, as `Text: summary`, leaving out either if it only repeats the note's
/// title, path or description.
fn unique_words(card: &Card, list: &Note, mask: &Mask, entry: &Entry) -> String {
    let note_words = plain_words(&format!("{} {} {}", card.title, card.rel, card.description));
    let link = mask.public(entry.link.span);
    let summary = mask.public(Span::new(list.span_of(entry.summary()).start(), entry.whole.end()));
    let parts = [link_text(&link).unwrap_or_default(), &summary];
    let new = parts.into_iter().filter(|part| !note_words.contains(&plain_words(part)));
    new.map(one_line).collect::<Vec<_>>().join(": ")
}

/// Returns the `Pool` of `[Pool](a.md)` or `[[a|Pool]]`. `None` for a bare name such as `[[a]]`.
fn link_text(link: &str) -> Option<&str> {
    let title = link.rsplit_once("](").map(|(title, _)| title);
    let alias = || link.rsplit_once('|').map(|(_, alias)| alias);
    title.or_else(alias).map(|text| text.trim_matches(['[', ']']))
}

/// Takes a superseded note's lines out of the index, as `replace_entries` does. In addition, it saves the words that
/// only those lines had, by adding them to the end of the old note.
pub fn retire_entries(tree: &Tree, old: NoteId, successor: NoteId) -> Change {
    let note = tree.note(old);
    let removed = entries_for(tree, old).into_iter().filter(|(list, entry)| is_removable(list, entry));
    let saved_words = removed
        .map(|(list, entry)| unique_words(&note.card, list, &mask_for(tree, &note.card, list), &entry));
    let mut lines: Vec<String> = saved_words
        .filter(|words| !words.is_empty())
        .map(|words| format!("**The index said:** {}", inline(&words)))
        .collect();
    let mut change = replace_entries(tree, old, Some(successor));
    if !lines.is_empty() {
        // A record's last section is often "Superseded By". The added lines get their own heading, or they would fall
        // in that section and be read as naming a successor.
        if note.card.kind == Kind::Record {
            lines.insert(0, "## Index line\n".to_owned());
        }
        change.amend_file(note, |file| file.receives_text = true);
        change.edit(note, [Edit::append_block(&note.text, &lines.join("\n"))]);
    }
    change
}

/// Takes out the lines of a note that is being deleted. A line with words that the note lacks loses only its link.
pub fn unlink_entries(tree: &Tree, id: NoteId) -> Change {
    let card = tree.card(id);
    let mut change = Change::default();
    for (list, entry) in entries_for(tree, id).into_iter().filter(|(list, entry)| is_removable(list, entry)) {
        let edit = if unique_words(card, list, &mask_for(tree, card, list), &entry).is_empty() {
            Edit::delete(entry.whole)
        } else {
            Edit::replace(entry.link.span, link_text(list.slice(entry.link.span)).unwrap_or(card.stem()))
        };
        change.edit(list, [edit]);
    }
    change
}

/// Takes the lines of all these notes out of the index.
pub fn remove_entries(tree: &Tree, ids: &[NoteId]) -> Change {
    let mut change = Change::default();
    for Listing { list, entry, .. } in entries_for_all(tree, ids) {
        if is_removable(list, &entry) {
            change.edit(list, [Edit::delete(entry.whole)]);
        }
    }
    change
}

/// A line that also links elsewhere or has items under it stays, and so does private text.
fn is_removable(list: &Note, entry: &Entry) -> bool {
    entry.is_alone && !list.is_private_at(entry.whole)
}

/// Takes a note's lines out of the index. If the successor has no line, one for it replaces the first line removed. The
/// successor gets no line in a table, whose cells memls cannot fill, nor if the successor is private, or ignored by git
/// while the index is not.
pub fn replace_entries(tree: &Tree, old: NoteId, successor: Option<NoteId>) -> Change {
    let needs_line = |&new: &NoteId| entries_for(tree, new).is_empty() && !tree.card(new).is_private;
    let mut unlisted = successor.filter(needs_line).map(|new| tree.card(new));
    let mut change = Change::default();
    for (list, entry) in entries_for(tree, old) {
        if !is_removable(list, &entry) {
            continue;
        }
        let is_row = entry.line.text.starts_with('|');
        let edit = match unlisted.take_if(|new| !is_row && !must_not_be_listed_in(tree, &list.card)(new)) {
            Some(new) => {
                let line = LineStyle::of(list).line(new, &relative(list.card.folder(), &new.rel));
                Edit::replace(entry.whole.trimmed(&list.text), line)
            }
            None => Edit::delete(entry.whole),
        };
        change.edit(list, [edit]);
    }
    change
}
