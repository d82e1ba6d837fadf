//! What a search can find: a note, or one entry of a note. Its private text and secrets are never offered.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use jiff::civil::Date;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::terms::Class;
use crate::dialect::{claude, tags};
use crate::note::comments::{entry_above, markers};
use crate::note::{Card, Kind, Mask, Note, PublicText};
use crate::syntax::Span;
use crate::syntax::dates::{date_in, names_a_year};
use crate::syntax::text::{join_overlapping, span_at};
use crate::workspace::{NoteId, Tree, leaks, mask_of};

pub const TITLE_WEIGHT: u8 = 3;
const LABEL_WEIGHT: u8 = 2;
const DATE_KEYS: [&str; 4] = ["updated", "modified", "date", "created"];

pub enum Field<'a> {
    /// Words to search, and how much each counts.
    Text(&'a str, u8),
    /// A value to filter by.
    Label(Class, &'a str),
}

/// A note, with what all its passages share. Each lazy part is worked out once, if it is needed.
pub struct Source<'a> {
    pub tree: &'a Tree,
    pub id: NoteId,
    pub note: &'a Note,
    /// The note's line in an index, which describes it as well as its own description does.
    index_line: Option<&'a PublicText>,
    withheld: Vec<Span>,
    text_hash: u64,
    mask: OnceLock<Mask<'a>>,
    tags: OnceLock<Vec<Span>>,
    /// Each entry that has an `@category`, with that category.
    categories: OnceLock<Vec<(Span, &'a str)>>,
}

#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub source: &'a Source<'a>,
    /// `None` for the whole note.
    pub entry: Option<Span>,
}

/// Calls `visit` with each text that names the note, and its weight.
pub fn card_fields(card: &Card, visit: &mut impl FnMut(&str, u8)) {
    visit(&card.title, TITLE_WEIGHT);
    visit(&card.description, LABEL_WEIGHT);
    if *card.title != *card.stem() {
        visit(card.stem(), 1);
    }
}

impl<'a> Source<'a> {
    /// Returns the line that an index has for each note.
    pub fn index_lines(tree: &Tree) -> FxHashMap<NoteId, PublicText> {
        let mut lists: Vec<&Note> =
            tree.notes().filter(|note| matches!(note.card.kind, Kind::Index | Kind::SubIndex)).collect();
        lists.sort_by_key(|list| list.rel());
        let lines_of = |&list: &&Note| {
            let mask = mask_of(tree, list);
            let line_of =
                |entry: claude::Entry| Some((tree.follow(list, entry.link)?, mask.public(entry.line.span())));
            claude::entries(list).filter_map(line_of).collect::<Vec<_>>()
        };
        let lines: Vec<_> = lists.par_iter().flat_map_iter(lines_of).collect();
        lines.into_iter().collect()
    }

    pub fn new(tree: &'a Tree, id: NoteId, index_line: Option<&'a PublicText>) -> Self {
        let note = tree.note(id);
        let mut withheld: Vec<Span> = leaks(tree, note).into_iter().map(|(line, _)| line).collect();
        if note.card.kind.is_list() {
            let entries = claude::entries(note).filter(|entry| tree.follow(note, entry.link).is_some());
            withheld.extend(entries.map(|entry| entry.line.span()));
        }
        let (mask, tags, categories) = Default::default();
        let text_hash = xxhash_rust::xxh3::xxh3_64(note.text.as_bytes());
        Self { tree, id, note, index_line, withheld, text_hash, mask, tags, categories }
    }

    pub fn text_hash(&self) -> u64 {
        self.text_hash
    }

    /// Returns what is hidden because of other notes: what the note leaks of a private one, and an index's entries,
    /// which count towards the notes they name.
    pub fn withheld(&self) -> &[Span] {
        &self.withheld
    }

    pub fn mask(&self) -> &Mask<'a> {
        self.mask.get_or_init(|| Mask::withholding(self.note, self.withheld.clone()))
    }

    pub fn passages(&'a self) -> Vec<Passage<'a>> {
        let (note, card) = (self.note, &self.note.card);
        let is_memory =
            !matches!(card.kind, Kind::Instruction | Kind::Inbox | Kind::RecordIndex | Kind::Transcript);
        let is_settings = card.token_budget.is_some();
        if !is_memory || is_settings || card.is_private || card.is_unread {
            return Vec::new();
        }
        let mut entries = (self.tree.dialect(card).entries)(note);
        if entries.is_empty() {
            return vec![Passage { source: self, entry: None }];
        }
        let is_all_private =
            |span: Span| span_at(&note.private, span.start()).is_some_and(|it| it.covers(span));
        entries.retain(|span| !is_all_private(span.trimmed(&note.text)));
        entries.into_iter().map(|span| Passage { source: self, entry: Some(span) }).collect()
    }
}

impl<'a> Passage<'a> {
    /// Returns the entry, or the note's body.
    pub fn span(&self) -> Span {
        self.entry.unwrap_or_else(|| self.source.note.span_of(self.source.note.body()))
    }

    /// Returns the entry, or the whole file.
    pub fn extent(&self) -> Span {
        self.entry.unwrap_or(Span::new(0, self.source.note.text.len()))
    }

    /// Returns a hash of all that the passage's fields and date depend on.
    pub fn fields_hash(&self) -> u64 {
        let Source { tree, note, index_line, withheld, text_hash, .. } = self.source;
        let mut hasher = rustc_hash::FxHasher::default();
        (crate::cache::build_id(), note.rel(), text_hash, self.entry, withheld).hash(&mut hasher);
        (index_line.map(|line| &**line), tree.dialect(&note.card).name).hash(&mut hasher);
        // The settings decide what is a secret.
        note.secrets_and_copies().for_each(|secret| secret.span.hash(&mut hasher));
        hasher.finish()
    }

    pub fn for_each_field(&self, visit: &mut impl FnMut(Field)) {
        self.for_each_text(&mut |text, weight| visit(Field::Text(text, weight)));
        self.for_each_label(&mut |class, value| visit(Field::Label(class, value)));
    }

    fn for_each_label(&self, visit: &mut impl FnMut(Class, &str)) {
        let (Source { tree, note, .. }, mask) = (self.source, self.source.mask());
        let card = &note.card;
        let kind = match &*card.note_kind {
            _ if card.record.is_some() => "decision",
            "" if !card.is_recap => tree.dialect(card).default_kind,
            kind => kind,
        };
        visit(Class::Kind, kind);
        visit(Class::Type, &card.note_type);
        // An atom gives its type as in `:fact`.
        for part in self.entry.map(|entry| mask.public_parts(entry)).unwrap_or_default() {
            let types = note.slice(part).split("`:").skip(1).filter_map(|rest| rest.split_once('`'));
            types.for_each(|(name, _)| visit(Class::Type, name));
        }
        note.list("scope")
            .iter()
            .filter(|it| !mask.hides(it.span))
            .for_each(|it| visit(Class::Scope, &it.text));
        self.tags().for_each(|tag| visit(Class::Tag, tag));
        self.categories().for_each(|category| visit(Class::Category, category));
    }

    /// Calls `visit` with each piece of the passage's masked text, and its weight.
    fn for_each_text(&self, visit: &mut impl FnMut(&str, u8)) {
        let (note, mask) = (self.source.note, self.source.mask());
        mask.public_parts(self.span()).into_iter().for_each(|part| visit(note.slice(part), 1));
        let above = note.markdown.headings.partition_point(|it| it.span.start() < self.extent().end());
        let headings = note.markdown.headings.iter().take(above).filter(|it| !mask.hides(it.span));
        // An entry has only the heading nearest above it.
        let count = if self.entry.is_some() { 1 } else { usize::MAX };
        headings.rev().take(count).for_each(|heading| visit(note.slice(heading.title), 1));
        if self.entry.is_none() {
            card_fields(&note.card, visit);
            self.tags().for_each(|tag| visit(tag, LABEL_WEIGHT));
            visit(self.source.index_line.map_or("", |line| line), 1);
        }
    }

    pub fn tags(&self) -> impl Iterator<Item = &'a str> {
        let (Source { tree, note, .. }, extent) = (self.source, self.extent());
        let all = self.source.tags.get_or_init(|| join_overlapping(tags::of(note, tree.dialect(&note.card))));
        let from_here = all.iter().skip(all.partition_point(|tag| tag.start() < extent.start()));
        from_here.take_while(move |tag| extent.covers(**tag)).map(|tag| note.slice(*tag))
    }

    pub fn categories(&self) -> impl Iterator<Item = &'a str> {
        let (note, span) = (self.source.note, self.span());
        let all = self.source.categories.get_or_init(|| {
            let public = markers(note).filter(|it| it.key == "category" && !note.is_private_at(it.span));
            let described = public.map(|marker| (entry_above(note, marker.span.start()), marker.value));
            described.filter(|(entry, _)| !entry.is_empty()).collect()
        });
        let from_here = all.iter().skip(all.partition_point(|(entry, _)| entry.end() <= span.start()));
        from_here.take_while(move |(entry, _)| entry.overlaps(span)).map(|(_, category)| *category)
    }

    /// Returns the date that the entry or its note gives.
    pub fn date(&self) -> Option<Date> {
        let note = self.source.note;
        let entry = self.entry.filter(|span| !note.is_private_at(*span));
        let in_entry = entry.and_then(|span| date_in(note.slice(span).rsplit("`:").next()?));
        let in_front_matter = || DATE_KEYS.into_iter().find_map(|key| date_in(&note.value(key)?.text));
        let in_record = || date_in(&note.card.record.as_ref()?.date);
        in_entry.or_else(in_front_matter).or_else(in_record).or_else(|| date_in(note.card.stem()))
    }

    /// Whether no date is written. One such as 01/02/2024 cannot be read, but the file's day is surely not it.
    pub fn is_undated(&self) -> bool {
        let note = self.source.note;
        let mut in_front_matter = DATE_KEYS.into_iter().filter_map(|key| note.value(key));
        let names_year = in_front_matter.any(|it| names_a_year(&it.text))
            || note.card.record.as_ref().is_some_and(|record| names_a_year(&record.date));
        !names_year && self.date().is_none()
    }
}
