//! What the search index may take from one note: its documents, and their texts and labels. Private text and secrets
//! are never offered.
//!
//! A *document* is a whole note, or one item of a dialect whose items are found one by one, such as an atom. A *label*
//! is a value that a search can be filtered by, such as a tag.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};

use jiff::civil::Date;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::relevance;
use super::terms::Class;
use crate::dialect::{claude, tags};
use crate::note::comments::{entry_above, markers};
use crate::note::{Card, Kind, Mask, Note, PublicText};
use crate::syntax::Span;
use crate::syntax::dates::date_in;
use crate::syntax::text::{join_overlapping, span_at};
use crate::workspace::{NoteId, Tree, leaks, mask_in_tree, parallel_map, private_summaries};

/// How many times a word counts, by where it stands. In the body it counts once.
pub const TITLE_WEIGHT: u8 = 3;
const DESCRIPTION_WEIGHT: u8 = 2;
const TAG_WEIGHT: u8 = 2;

/// A note that is being indexed. Where a method takes an `item`, that is the span of one item of a dialect whose
/// items are found one by one, such as a ConKeeper bullet, or `None` for the whole note.
pub struct Source<'a> {
    pub tree: &'a Tree,
    pub id: NoteId,
    pub note: &'a Note,
    /// The note's line in `MEMORY.md` or a sub-index. It describes the note, so its words are searched with the note.
    pub index_line: Option<&'a PublicText>,
    /// The further spans to keep out of the search. These are lines that repeat or describe a private note and, if this
    /// note lists other notes, its entries, so that a search finds the listed note and not the list.
    pub withheld: Vec<Span>,
    pub text_hash: u64,
    mask: OnceCell<Mask<'a>>,
    tags: OnceCell<Vec<Span>>,
    /// Each item that has an `@category`, with that category.
    categories: OnceCell<Vec<(Span, &'a str)>>,
}

/// Calls `visit` with the note's title, description and file name, each with its weight. A file name that is the title
/// is not counted twice.
pub fn card_fields(card: &Card, visit: &mut impl FnMut(&str, u8)) {
    visit(&card.title, TITLE_WEIGHT);
    visit(&card.description, DESCRIPTION_WEIGHT);
    if *card.title != *card.stem() {
        visit(card.stem(), 1);
    }
}

/// Returns the line that `MEMORY.md` or a sub-index has for each note.
pub fn index_lines(tree: &Tree) -> FxHashMap<NoteId, PublicText> {
    let mut lists: Vec<&Note> =
        tree.notes().filter(|note| matches!(note.card.kind, Kind::Index | Kind::SubIndex)).collect();
    lists.sort_by_key(|list| list.rel());
    let lines_of = |list: &&Note| {
        let mask = mask_in_tree(tree, list);
        let line_of =
            |entry: claude::Entry| Some((tree.follow(list, entry.link)?, mask.public(entry.line.span())));
        claude::entries(list).filter_map(line_of).collect::<Vec<_>>()
    };
    parallel_map(&lists, lines_of).into_iter().flatten().collect()
}

impl<'a> Source<'a> {
    pub fn new(tree: &'a Tree, id: NoteId, index_line: Option<&'a PublicText>) -> Self {
        let note = tree.note(id);
        let about_private_notes = leaks(tree, note).into_iter().chain(private_summaries(tree, note));
        let mut withheld: Vec<Span> = about_private_notes.map(|(lines, _)| lines).collect();
        if note.card.kind.is_list() {
            let entries = claude::entries(note).filter(|entry| tree.follow(note, entry.link).is_some());
            withheld.extend(entries.map(|entry| entry.line.span()));
        }
        Self {
            tree,
            id,
            note,
            index_line,
            withheld,
            text_hash: xxh3_64(note.text.as_bytes()),
            mask: OnceCell::new(),
            tags: OnceCell::new(),
            categories: OnceCell::new(),
        }
    }

    pub fn mask(&self) -> &Mask<'a> {
        self.mask.get_or_init(|| Mask::withholding(self.note, self.withheld.clone()))
    }

    /// Returns a hash of all that the note's documents are made from. That includes the build of memls, as another
    /// build may read the same note differently.
    pub fn inputs_hash(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        (crate::cache::build_id(), self.text_hash, &self.withheld).hash(&mut hasher);
        (self.index_line.map(|line| &**line), self.tree.dialect(&self.note.card).name).hash(&mut hasher);
        (self.is_searched(), self.note.purpose).hash(&mut hasher);
        // The settings decide what is a secret.
        self.note.secrets_and_copies().for_each(|secret| secret.span.hash(&mut hasher));
        hasher.finish()
    }

    /// Whether the note may be found at all. Instruction files, lists of records and raw transcripts never are, nor is
    /// the inbox in which `memls refine` hands parts of transcripts to an agent.
    fn is_searched(&self) -> bool {
        let card = &self.note.card;
        let is_memory =
            !matches!(card.kind, Kind::Instruction | Kind::Inbox | Kind::RecordIndex | Kind::Transcript);
        // Only ConKeeper's settings file, `.memory-config.md`, has this field.
        let is_settings = card.token_budget.is_some();
        is_memory && !is_settings && !card.is_private && !card.is_unreadable
    }

    /// Returns the `item` of each of the note's documents: one `None` if its dialect finds no items in it, and nothing
    /// if it is not searched.
    pub fn items(&self) -> Vec<Option<Span>> {
        let note = self.note;
        if !self.is_searched() {
            return Vec::new();
        }
        let items = (self.tree.dialect(&note.card).search_items)(note);
        if items.is_empty() {
            return vec![None];
        }
        let is_all_private =
            |span: Span| span_at(&note.private, span.start()).is_some_and(|private| private.covers(span));
        items.into_iter().filter(|span| !is_all_private(span.trimmed(&note.text))).map(Some).collect()
    }

    /// Calls `visit` with each text that describes the whole note, and its weight.
    pub fn for_each_header_text(&self, visit: &mut impl FnMut(&str, u8)) {
        card_fields(&self.note.card, visit);
        self.tags(None).for_each(|tag| visit(tag, TAG_WEIGHT));
        visit(self.index_line.map_or("", |line| line), 1);
    }

    /// Calls `visit` with each value that a search can be filtered by, and each occasion on which the note is due.
    pub fn for_each_label(&self, item: Option<Span>, visit: &mut impl FnMut(Class, &str)) {
        let note = self.note;
        let card = &note.card;
        // The value for `--kind`. A decision record is a `decision`, whatever its front matter says. A note that names
        // no `kind` gets its dialect's default, unless it is a recap, the summary of a session.
        let kind = match &*card.note_kind {
            _ if card.record.is_some() => "decision",
            "" if !card.is_recap => self.tree.dialect(card).default_kind,
            kind => kind,
        };
        visit(Class::Kind, kind);
        visit(Class::Type, &card.note_type);
        // An atom, which is one statement in the `refine` format, gives its own type, as in `:fact`.
        for part in item.map(|item| self.mask().public_parts(item)).unwrap_or_default() {
            // The type is in a code span, so it runs from a backtick and a colon to the next backtick.
            let types = note.slice(part).split("`:").skip(1).filter_map(|rest| rest.split_once('`'));
            types.for_each(|(name, _)| visit(Class::Type, name));
        }
        for scope in note.list("scope").iter().filter(|scope| !self.mask().hides(scope.span)) {
            visit(Class::Scope, &scope.text);
        }
        // A host loads a file with a `purpose` by itself, as it does a tier rule in `.claude/rules`.
        if item.is_none() && note.purpose.is_none() {
            for value in note.list("relevance").iter().filter(|value| !self.mask().hides(value.span)) {
                relevance::labels_of(&value.text).iter().for_each(|label| visit(Class::Relevance, label));
            }
        }
        self.tags(item).for_each(|tag| visit(Class::Tag, tag));
        self.categories(item).for_each(|category| visit(Class::Category, category));
    }

    /// Returns the tags that stand in the item, or anywhere in the note.
    fn tags(&self, item: Option<Span>) -> impl Iterator<Item = &'a str> {
        let note = self.note;
        let within = item.unwrap_or(Span::new(0, note.text.len()));
        let all =
            self.tags.get_or_init(|| join_overlapping(tags::spans_in(note, self.tree.dialect(&note.card))));
        let from_here = all.iter().skip(all.partition_point(|tag| tag.start() < within.start()));
        from_here.take_while(move |tag| within.covers(**tag)).map(|tag| note.slice(*tag))
    }

    /// Returns the categories of the item, or of all items. A comment such as `<!-- @category: bugfix -->` gives one to
    /// the item above it.
    fn categories(&self, item: Option<Span>) -> impl Iterator<Item = &'a str> {
        let note = self.note;
        let within = item.unwrap_or(Span::new(0, note.text.len()));
        let all = self.categories.get_or_init(|| {
            let public =
                markers(note).filter(|marker| marker.key == "category" && !note.is_private_at(marker.span));
            let described = public.map(|marker| (entry_above(note, marker.span.start()), marker.value));
            described.filter(|(span, _)| !span.is_empty()).collect()
        });
        let from_here = all.iter().skip(all.partition_point(|(span, _)| span.end() <= within.start()));
        from_here.take_while(move |(span, _)| span.overlaps(within)).map(|(_, category)| *category)
    }

    /// Returns the date that an item gives itself. An atom's stands after its type.
    pub fn date_of_item(&self, item: Option<Span>) -> Option<Date> {
        let span = item.filter(|span| !self.note.is_private_at(*span))?;
        // The type opens with a backtick and a colon. With no type, the date may be anywhere in the item.
        date_in(self.note.slice(span).rsplit("`:").next()?)
    }
}
