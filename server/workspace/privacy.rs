//! Finds the lines of a public index that give away a private note, such as its title or a summary of it. Such
//! lines are masked in every output, and a rule reports them.
//!
//! If `pay.md` is private, `- [Pay review](pay.md) — asking for a raise` gives it away. `leaks` finds the note's own
//! words on a line, and `private_summaries` finds any other words in its entry. Text is compared as `padded_words`: in
//! lower case with a space around each word, so that only whole words match.

use super::keys::{Flag, Key, Shortcut};
use super::private_phrases::{openings, padded_words};
use super::{NoteId, Tree};
use crate::dialect::claude::{self, Entry};
use crate::dialect::{adr, is_index};
use crate::note::{Card, Mask, Note};
use crate::syntax::text::{Line, after_bullet, lines_from, lines_in};
use crate::syntax::{Slice, Span};

/// Returns a mask for all that must not be shown of `note`.
pub fn mask_in_tree<'a>(tree: &Tree, note: &'a Note) -> Mask<'a> {
    let lines = leaks(tree, note).into_iter().chain(private_summaries(tree, note));
    Mask::withholding(note, lines.map(|(line, _)| line).collect())
}

/// Returns each entry of a public index that says something of a private note, in whatever words, with the id of the
/// private note.
pub fn private_summaries(tree: &Tree, index: &Note) -> Vec<(Span, NoteId)> {
    if index.card.is_private || !is_index(&index.card) || tree.lookup(Key::Flag(Flag::Private)).is_empty() {
        return Vec::new();
    }
    // `Mask::of` hides only the index's own secrets and private text. `mask_in_tree` cannot be used, as it calls this
    // function.
    let mask = Mask::of(index);
    let summaries = claude::entries(index).filter_map(|entry| {
        let id = tree.follow(index, entry.link).filter(|&id| tree.card(id).is_private)?;
        // An entry includes the lines that it wraps onto, up to a nested bullet.
        let below =
            lines_in(&index.text, entry.whole).skip(1).take_while(|line| after_bullet(line.text).is_none());
        let lines = below.fold(entry.line.span(), |whole, line| whole.join(line.span()));
        // The file's name is public anyway, and the word "private" tells nothing. Any other word does.
        let harmless_words =
            padded_words(&format!("{} {} private", tree.card(id).rel, index.slice(entry.link.path)));
        let from_link = padded_words(&mask.public(Span::new(entry.link.span.start(), lines.end())));
        from_link
            .split_whitespace()
            .any(|word| !harmless_words.contains(&format!(" {word} ")))
            .then_some((lines, id))
    });
    summaries.collect()
}

/// Returns each line of a public index that shows the title or description of a private note, with the id of the
/// private note. Any note may be passed as `index`.
pub fn leaks(tree: &Tree, index: &Note) -> Vec<(Span, NoteId)> {
    let private = tree.lookup(Key::Flag(Flag::Private));
    if index.card.is_private || private.is_empty() {
        return Vec::new();
    }
    // A note that is no index is checked too, if it has an entry for a private note.
    let is_for_private =
        |entry: &Entry| tree.follow(index, entry.link).is_some_and(|id| tree.card(id).is_private);
    let private_entries: Vec<usize> =
        claude::entries(index).filter(is_for_private).map(|entry| entry.line.start).collect();
    if !is_index(&index.card) && private_entries.is_empty() {
        return Vec::new();
    }
    // A phrase's `owners`, below, are the private notes that have the phrase, sorted by path. A line that gives away
    // several notes is reported for the first by path. Paths only order notes here, so the running check is not
    // recorded as depending on them.
    let rel = |id: NoteId| tree.rel_unrecorded(id);
    let mask = Mask::of(index);
    let mut links = index.links.iter().peekable();
    let leak = wrapped_lines(index, &private_entries).filter_map(|line| {
        let on_line = std::iter::from_fn(|| links.next_if(|link| link.span.start() <= line.end()));
        let linked: Vec<NoteId> = on_line.filter_map(|link| tree.follow(index, link)).collect();
        let shown = padded_words(&mask.public(line));
        let named = std::cell::LazyCell::new(|| named_private_notes(tree, index.slice(line), linked));
        // A long phrase is a leak wherever it stands. A short phrase is a leak only on a line that also links or names
        // one of its owners.
        let leaked = private_phrases_in(tree, &shown).filter_map(|(phrase, owners)| {
            // A phrase up to this long, such as "pay review", may be there by chance.
            const MAX_CHANCE_PHRASE_BYTES: usize = 24;
            if phrase.len() > MAX_CHANCE_PHRASE_BYTES {
                return owners.first().copied();
            }
            let is_owner = |id: &NoteId| owners.binary_search_by_key(&rel(*id), |&owner| rel(owner)).is_ok();
            named.iter().copied().find(is_owner)
        });
        leaked.min_by_key(|&id| rel(id)).map(|id| (line, id))
    });
    leak.collect()
}

/// Finds the phrases of private notes in `padded`, which comes from `padded_words`. Each comes with the notes that
/// have it.
fn private_phrases_in<'a>(tree: &'a Tree, padded: &'a str) -> impl Iterator<Item = (&'a str, &'a [NoteId])> {
    // `openings` gives ever longer runs of the first words. The tree keeps a look-up, a `Shortcut`, for each start of a
    // private phrase, so the runs end as soon as no phrase starts that way.
    let opens_a_phrase = move |words: &&str| !tree.shortcut(Shortcut::PrivateOpening(words)).is_empty();
    let from_each_word = padded.match_indices(' ').map(|(at, _)| padded.after(at));
    let candidates = from_each_word.flat_map(move |rest| openings(rest).take_while(opens_a_phrase));
    let with_owners = candidates.map(|words| (words, tree.shortcut(Shortcut::PrivatePhrase(words))));
    with_owners.filter(|(_, owners)| !owners.is_empty())
}

/// Returns the private notes that a line links (`linked`), or whose file name or record label, such as `ADR-007`, it
/// holds. They are in order of path.
fn named_private_notes(tree: &Tree, line: &str, linked: Vec<NoteId>) -> Vec<NoteId> {
    const MAX_FILE_NAME_LEN: usize = 255;
    const MAX_DIGITS: usize = 10;
    let mut named = linked;
    // A file name may hold spaces, so each possible start before `.md` is tried.
    for (dot, extension) in line.to_ascii_lowercase().match_indices(".md") {
        let head = line.before(dot + extension.len());
        for (at, _) in head.char_indices().rev().take(MAX_FILE_NAME_LEN).take_while(|(_, c)| *c != '/') {
            let name = head.after(at);
            named.extend(
                tree.with_file_name(name).into_iter().filter(|&id| tree.card(id).file_name() == name),
            );
        }
    }
    for (at, prefix) in line.match_indices("ADR-") {
        let rest = line.after(at + prefix.len());
        // Each start of the number is tried: `ADR-0071` holds the label `ADR-007` too.
        let numbers = (1..=MAX_DIGITS).map_while(|digits| rest.get(..digits)?.parse().ok());
        let records = numbers.flat_map(|number| tree.lookup(Key::Number(number)));
        named.extend(
            records.filter(|&&id| adr::label(tree.card(id)).is_some_and(|label| line.contains(&label))),
        );
    }
    named.retain(|&id| tree.card(id).is_private);
    named.sort_by_key(|&id| &tree.card(id).rel);
    named
}

/// Returns a test for the notes that must not be added to the index `list`: the notes that git ignores, if git does not
/// ignore the index. Listing such a note would publish its words.
pub fn must_not_be_listed_in<'a>(tree: &'a Tree, list: &'a Card) -> impl FnMut(&Card) -> bool + 'a {
    move |card| tree.layout.exposes(&tree.path_of(&card.rel), &tree.path_of(&list.rel))
}

/// Returns the body's lines that are not blank. A list item that starts at one of the byte offsets `items`, which are
/// sorted, comes with the lines that it wraps onto.
fn wrapped_lines(note: &Note, items: &[usize]) -> impl Iterator<Item = Span> {
    let mut lines = lines_from(&note.text, note.body_start()).peekable();
    std::iter::from_fn(move || {
        let first = lines.find(|line| !line.is_blank())?;
        let is_item = items.binary_search(&first.start).is_ok();
        let is_wrapped = |line: &Line| line.indent() > first.indent() && after_bullet(line.text).is_none();
        let below =
            std::iter::from_fn(|| lines.next_if(|next| is_item && !next.is_blank() && is_wrapped(next)));
        Some(below.fold(first.span(), |whole, line| whole.join(line.span())))
    })
}
