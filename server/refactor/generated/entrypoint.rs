//! Rebuilds an entrypoint: the file, such as `db/_db.md`, that lists a folder's content in the Open Forge format.
//!
//! A line reads `- [Description](file.md) - #Tag #Other`. Whatever follows the tags is called its *ending*. The user
//! wrote the ending, so it stays with the line.
//!
//! A line stands for a *child*: a note in the folder, or the entrypoint of a folder within it.

use std::collections::BTreeSet;

use super::rebuild::{Rebuild, RebuildScope, replace_lines};
use crate::refactor::link_edits::{path_edit, path_from_folder};
use crate::refactor::wording::{plain_words, says_more_than};

use crate::change::edits::apply_edits;
use crate::change::{Change, Edit};
use crate::dialect::open_forge::{self, NO_ENTRIES};
use crate::note::{Card, Form, Kind, Link, Note};

use crate::syntax::escape::inline;
use crate::syntax::paths::{file_name, join, name_of, relative};
use crate::syntax::text::{Line, line_at, lines_in};
use crate::syntax::{Slice, Span};
use crate::workspace::{Destination, Key, NoteId, Tree, must_not_be_listed_in};

/// An entry's link comes right after its bullet.
const BULLET_LEN: usize = "- ".len();

/// Returns the folder's entrypoints. More than one is a fault.
pub fn of_folder(tree: &Tree, folder: &str) -> Vec<NoteId> {
    // The root's entrypoint is named without a leading dot: `.memory` has `_memory.md`.
    let name =
        if folder.is_empty() { name_of(&tree.root).trim_start_matches('.') } else { file_name(folder) };
    let found = open_forge::entrypoint_names(name).filter_map(|name| tree.at(&join(folder, &name)));
    let (with_entries, others): (Vec<_>, Vec<_>) =
        found.partition(|&id| open_forge::entries_section(tree.note(id)).is_some());
    // Beside a real entrypoint, a `references.md` with no entries is just a note, although Open Forge allows that name
    // for an entrypoint.
    if with_entries.is_empty() { others } else { with_entries }
}

/// Returns what the entrypoint should list: one entrypoint for each subfolder, and then the folder's own notes.
fn children(tree: &Tree, entrypoint: &Note) -> Vec<NoteId> {
    let folder = entrypoint.card.folder();
    let entrypoints = of_folder(tree, folder);
    let is_listed = |card: &Card| open_forge::is_listed_note(card) || open_forge::is_entrypoint(&card.rel);
    let files = tree.lookup(Key::Folder(folder)).iter().copied();
    let notes = files.filter(|id| !entrypoints.contains(id) && is_listed(tree.card(*id)));
    // `Key::Entrypoints` finds the files in the subfolders that are named like entrypoints. One is kept per subfolder.
    let stands_for_folder = |&id: &NoteId| of_folder(tree, tree.card(id).folder()).first() == Some(&id);
    let folders = tree.lookup(Key::Entrypoints(folder)).iter().copied().filter(stands_for_folder);
    folders.chain(notes).collect()
}

/// Compares the `## Entries` section with the folder. Outdated lines are rewritten, the lines of notes that are gone or
/// private are removed, and missing lines are added at the end. Prose and private lines stay. Returns `None` if the
/// note has no such section.
///
/// `rebuild_scope` says which lines may be removed or lose words. It is `Full` if the user asked for the rebuild, and
/// then covers every line. It is `Only(paths)` if the rebuild follows a change to those files, such as a move, and
/// then covers only their lines.
pub(super) fn rebuild(tree: &Tree, note: &Note, rebuild_scope: RebuildScope) -> Option<Rebuild> {
    let open_forge::EntriesSection { heading, entries } = open_forge::entries_section(note)?;
    let children = children(tree, note);
    let mut unlisted: BTreeSet<NoteId> = children.iter().copied().collect();
    // The extent starts at the end of the line above the first entry, so the loop skips that line.
    let above = entries.first().map_or(heading.end(), |first| line_at(&note.text, first.start - 1).end());
    let extent = Span::new(above, entries.last().map_or(above, Line::end));
    let mut rebuild = Rebuild { anchor: heading, extent: heading.join(extent), ..Rebuild::default() };
    let mut lines: Vec<String> = Vec::new();
    // This is the line of an empty list, `- none - No entries - #Empty`, with any bullet.
    let is_placeholder = |line: &Line| line.text.after(1).trim_end() == NO_ENTRIES.after(1);
    for line in lines_in(&note.text, extent).skip(1).filter(|line| !is_placeholder(line)) {
        let first_link = note.links.get(note.links.partition_point(|link| link.path.start() < line.start));
        let is_public_entry = open_forge::is_entry(line.text) && !note.is_private_at(line.span());
        let link = first_link.filter(|link| is_public_entry && link.span.start() == line.start + BULLET_LEN);
        let may_remove = |link: &Link| {
            let target = join(note.card.folder(), &link.target(note).text);
            rebuild_scope.covers(|rel| rel == target)
        };
        let Some(link) = link else {
            lines.push(line.text.to_owned());
            continue;
        };
        let entry = ListedChild::at(note, link);
        let has_ending = !plain_words(entry.ending).trim().is_empty();
        // Whether the line can go without losing words. Under `Only` the note has been moved, and the move copies the
        // user's words to the new entrypoint with `ending_of` and `add_ending`.
        let can_go_without_loss = |card| {
            matches!(rebuild_scope, RebuildScope::Only(_)) || !(has_ending || entry.is_worded_by_hand(card))
        };
        match tree.destination(note, link) {
            // A private note's line is withdrawn, unless the user has added words to it.
            Destination::Note(id) if tree.card(id).is_private && may_remove(link) && !has_ending => {
                rebuild.removed_as_private += 1
            }
            // This is the first line that links to this child. An update that would lose words is made only if
            // `rebuild_scope` covers the line.
            Destination::Note(id) if unlisted.remove(&id) && !tree.card(id).is_private => {
                let card = tree.card(id);
                let loses_words = entry.says_more_than(card);
                let updated = entry.updated(note, card).filter(|_| !loses_words || may_remove(link));
                rebuild.changed += usize::from(updated.is_some());
                rebuild.overwritten_wordings += usize::from(updated.is_some() && loses_words);
                lines.push(updated.unwrap_or_else(|| line.text.to_owned()));
            }
            // The note exists, but is no child of this folder or has had its line already.
            Destination::Note(id)
                if may_remove(link) && !tree.card(id).is_private && can_go_without_loss(tree.card(id)) =>
            {
                rebuild.removed_as_stale += 1
            }
            Destination::Missing if may_remove(link) && !has_ending => rebuild.removed_as_stale += 1,
            _ => lines.push(line.text.to_owned()),
        }
    }
    let mut is_kept_out = must_not_be_listed_in(tree, &note.card);
    // A child gets a new line unless it is private, is not Open Forge content, or is ignored by git while the
    // entrypoint is not.
    let needs_line = |card: &&Card| {
        // An instruction file, `MEMORY.md` and a transcript have other jobs. A README is content only if it has tags.
        let has_another_job = matches!(card.kind, Kind::Instruction | Kind::Index | Kind::Transcript)
            || (card.is_readme() && card.tags.is_empty());
        !card.is_private && !has_another_job && !is_kept_out(card)
    };
    let to_add =
        children.iter().filter(|id| unlisted.contains(id)).map(|&id| tree.card(id)).filter(needs_line);
    let before = lines.len();
    lines.extend(to_add.map(|card| open_forge::entry_line(card, &relative(note.card.folder(), &card.rel))));
    rebuild.added = lines.len() - before;
    if rebuild.added + rebuild.changed + rebuild.removed_as_stale + rebuild.removed_as_private > 0 {
        if lines.is_empty() {
            lines.push(NO_ENTRIES.to_owned());
        }
        if entries.is_empty() {
            // A blank line parts the heading from a new list.
            lines.insert(0, String::new());
        }
        rebuild.edits = replace_lines(note, extent, &lines);
    }
    Some(rebuild)
}

/// The parts of a line that opens with a link.
struct ListedChild<'a> {
    link: &'a str,
    /// The link's text.
    text: &'a str,
    tags: BTreeSet<&'a str>,
    /// The user's words after the tags.
    ending: &'a str,
}

impl<'a> ListedChild<'a> {
    fn at(note: &'a Note, link: &Link) -> Self {
        let tail = note.text.before(line_at(&note.text, link.span.start()).end()).after(link.span.end());
        let (tags, ending) = tail.split_at(end_of_tags(tail));
        let tags = tags.split_whitespace().filter_map(|word| word.strip_prefix('#')).collect();
        let link = note.slice(link.span);
        let text = link.rsplit_once("](").or_else(|| link.rsplit_once("]]")).map_or(link, |(text, _)| text);
        Self { link, text: text.trim_start_matches('['), tags, ending }
    }

    fn text_says_more_than(&self, card: &Card) -> bool {
        says_more_than(self.text, &format!("{} {} {}", card.description, card.title, card.rel))
    }

    /// Whether the text or the tags hold a word that the note does not. A status tag, such as `CurrentTruth`, is not
    /// counted, as memls replaces it when the note's state changes. Nor is the text if the note has no description,
    /// as the text is then never outdated.
    fn says_more_than(&self, card: &Card) -> bool {
        let is_generated = |tag: &&str| {
            open_forge::STATUS_TAGS.contains(tag) || card.tags.iter().any(|card_tag| **card_tag == **tag)
        };
        (!card.description.is_empty() && self.text_says_more_than(card))
            || !self.tags.iter().all(is_generated)
    }

    /// Whether a person wrote the link's text, as opposed to its being an outdated description. A generated line needs
    /// a note with a description, and has tags exactly when the note does. Any other line is a person's.
    fn is_worded_by_hand(&self, card: &Card) -> bool {
        let could_be_generated = !card.description.is_empty() && self.tags.is_empty() == card.tags.is_empty();
        !could_be_generated && self.text_says_more_than(card)
    }

    /// Returns the line as it should be, or `None` if it agrees with its note.
    fn updated(&self, entrypoint: &Note, card: &Card) -> Option<String> {
        let wanted_tags: BTreeSet<&str> = card.tags.iter().map(|tag| &**tag).collect();
        // A malformed tag is never written to a line, so with one the two sets could never agree.
        let tags_agree = self.tags == wanted_tags || wanted_tags.iter().any(|tag| !open_forge::is_tag(tag));
        let text_agrees =
            card.description.is_empty() || plain_words(self.link) == plain_words(&inline(&card.description));
        // Nothing is known of a file that could not be read, so its line stays.
        if card.is_unreadable || (tags_agree && text_agrees) {
            return None;
        }
        let line = open_forge::entry_line(card, &relative(entrypoint.card.folder(), &card.rel));
        Some(line + &self.hand_worded_ending(card) + self.ending)
    }

    /// Returns the link's text as an ending, if the user worded it.
    fn hand_worded_ending(&self, card: &Card) -> String {
        if self.is_worded_by_hand(card) { format!(" - {}", self.text) } else { String::new() }
    }
}

/// Returns the offset in `tail`, the text after a line's link, at which the tags end. The rest, such as ` - applies
/// to …`, is the user's.
fn end_of_tags(tail: &str) -> usize {
    let generated = tail.split_whitespace().take_while(|word| *word == "-" || word.starts_with('#'));
    generated.filter(|word| word.starts_with('#')).last().map_or(0, |last| Span::locate(tail, last).end())
}

/// A note's line in the entrypoint of its folder.
struct ListingLine<'a> {
    entrypoint: &'a Note,
    link: &'a Link,
    /// The rest of the line, after the link.
    tail: Span,
}

fn line_listing(tree: &Tree, id: NoteId) -> Option<ListingLine<'_>> {
    let note = tree.note(*of_folder(tree, tree.card(id).folder()).first()?);
    let lines = open_forge::entries_section(note)?.entries;
    note.links.iter().filter(|link| tree.follow(note, link) == Some(id)).find_map(|link| {
        let line = lines.iter().find(|line| line.start + BULLET_LEN == link.span.start())?;
        (!note.is_private_at(line.span())).then(|| ListingLine {
            entrypoint: note,
            link,
            tail: Span::new(link.span.end(), line.end()),
        })
    })
}

/// Returns the user's words at the end of the note's line, as they must read in the folder `to`.
pub fn ending_of(tree: &Tree, id: NoteId, to: &str) -> String {
    let Some(ListingLine { entrypoint: note, link, tail }) = line_listing(tree, id) else {
        return String::new();
    };
    let start = tail.start() + end_of_tags(note.slice(tail));
    let links = note.links.iter().filter(|link| link.form == Form::Path && tail.covers(link.path));
    // Only a link that is written as a path depends on its folder. A wiki name or a bare `#setup` stays as it is.
    let rebased = links.filter(|link| !link.path.is_empty()).map(|link| {
        path_edit(note, link, &path_from_folder(tree, to, &join(note.card.folder(), &link.target(note).text)))
    });
    // All the edits lie after `start`, so that offset still holds in the edited text.
    let rebased_text = apply_edits(note.text.before(tail.end()), &rebased.collect::<Vec<_>>());
    ListedChild::at(note, link).hand_worded_ending(tree.card(id)) + rebased_text.after(start).trim_end()
}

/// Appends `ending` to the note's line in its entrypoint. Does nothing if it has no line, or the line has those
/// words.
pub fn add_ending(tree: &Tree, id: NoteId, ending: &str) -> Change {
    match line_listing(tree, id) {
        Some(ListingLine { entrypoint, tail, .. }) if !entrypoint.slice(tail).contains(ending) => {
            Change::editing(entrypoint, [Edit::insert(tail.end(), ending)])
        }
        _ => Change::default(),
    }
}
