//! What search knows of one note without its text. This is what the cache keeps, so it holds hashes and numbers only.
//!
//! A *term* is the hash of a word's stem, of an identifier or path, or of a *label*, which is a value that a search can
//! be filtered by. A *posting* says how often one passage has one term. "The model" is the sentence model.

use std::path::PathBuf;

use bytes::Bytes;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::dates::{WrittenDate, written_date};
use super::embedding_text::{EmbeddingText, MAX_SUMMARY_BYTES};
use super::language::Language;
use super::passages::{self, Outline};
use super::source::Source;
use super::terms::{Class, Term, for_each_name, for_each_word};
use super::vectors::VectorId;
use crate::dialect::{DIALECTS, open_forge};
use crate::note::{Mask, Note, PublicText, Role, Status};
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Tree, direct_successors, named_by, status};

/// A hash of a file's path from the root of its tree.
pub type FileId = u64;

/// A term in four bytes, the passage that has it in three, and its weighted frequency there in one. A document's
/// postings are sorted, so those of one term are found by a binary search.
type Posting = [u8; 8];

/// Stands for a passage's position in the postings of a document's header: its name, description, tags and labels.
const HEADER: u32 = 0xff_ffff;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IndexedFile {
    #[serde(skip)]
    pub path: PathBuf,
    pub id: FileId,
    /// A hash of the file's size and time of change, taken before the file was read. While the hash is the same, the
    /// text counts as unchanged. Indexing the note clears this field, and `TreeIndex` sets it afterwards.
    pub stamp: Option<u64>,
    pub text_hash: u64,
    /// A hash of all that `documents` were made from.
    inputs_hash: u64,
    /// Whether the note has a say in how others are indexed, as an index, a private note or a successor has.
    pub affects_others: bool,
    /// Whether an index, such as `MEMORY.md`, has an entry for the note.
    pub has_index_line: bool,
    /// The note that holds today: the last in this note's chain of successors, or this note if nothing supersedes it.
    /// `None` if that note is retired or private.
    pub in_force: Option<FileId>,
    pub status: Status,
    /// Whether it is an index or a template, which says nothing itself.
    pub is_list: bool,
    /// Whether the file could not be read.
    pub is_unreadable: bool,
    pub date: Option<Date>,
    /// Whether the note gives no date, and git has not been asked for one yet.
    pub needs_date: bool,
    /// The commit at HEAD when git was asked for the date, if the answer was that very day. A branch switch or a pull
    /// writes the files before it moves HEAD, and until then their wording looks new. So git is asked again once HEAD
    /// is another commit.
    pub dated_at_head: Option<String>,
    pub language: Language,
    /// The text that is hidden because of other notes: what this note repeats of a private note, and an index's
    /// entries, which are searched as part of the notes that they lead to.
    withheld: Vec<Span>,
    /// Empty if the note is not searched, as when it is private.
    pub documents: Vec<Document>,
}

/// What is listed and filtered as one: a note, or one item of a dialect whose items are found one by one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// `None` for the whole note.
    pub item: Option<Span>,
    /// The date that the item gives itself.
    date: Option<Date>,
    /// The vector for what it is about as a whole.
    pub summary_vector_id: VectorId,
    /// Whether its `relevance` names an occasion on which it is due. Few notes have one.
    pub has_relevance: bool,
    pub header_word_count: u32,
    word_count: u32,
    /// In the order of `passages::split`.
    pub passages: Vec<IndexedPassage>,
    /// The cache keeps the postings of all documents in one run of bytes, which they share once it is read.
    #[serde(skip)]
    pub postings: Bytes,
    /// How many of those bytes are this document's.
    pub postings_len: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndexedPassage {
    pub word_count: u32,
    /// The passages of one section, or of one long list item, have the same number here.
    pub topic: u32,
    /// `None` if it has no text for the model.
    pub vector: Option<VectorId>,
    /// Whether it only points to other texts, under a heading such as "See also".
    pub is_see_also: bool,
}

/// Where in a document a term is found.
pub struct Occurrence {
    /// `None` for the header.
    pub passage: Option<usize>,
    pub frequency: f32,
}

pub fn file_id(path_in_tree: &str) -> FileId {
    xxh3_64(path_in_tree.as_bytes())
}

impl IndexedFile {
    /// Indexes a note. The documents of `earlier` are kept if their inputs are the same, but the status is always
    /// worked out again, as other notes decide it. Also returns whether the result differs from `earlier`.
    pub fn new(source: &Source, earlier: Option<Self>) -> (Self, bool) {
        let &Source { tree, id, note, .. } = source;
        let mut file = earlier.unwrap_or_default();
        let inputs_hash = source.inputs_hash();
        let has_new_inputs = file.inputs_hash != inputs_hash;
        if has_new_inputs {
            file.inputs_hash = inputs_hash;
            file.read(source);
        }
        let facts_from_tree = |file: &Self| (file.status, file.in_force, file.affects_others);
        let earlier_facts = facts_from_tree(&file);
        file.path.clone_from(&note.path);
        file.status = status(tree, id);
        file.in_force = version_in_force(tree, id).map(|id| file_id(&tree.card(id).rel));
        file.affects_others = affects_others(tree, id);
        let has_changed = has_new_inputs || facts_from_tree(&file) != earlier_facts;
        (file, has_changed)
    }

    /// Works out all that follows from the note's text: its date, its language and its documents.
    fn read(&mut self, source: &Source) {
        let note = source.note;
        // `date` may have come from git, for a note that gives none. Asking git is slow, so the date is reset only when
        // the text has changed.
        if self.text_hash != source.text_hash {
            self.dated_at_head = None;
            (self.date, self.needs_date) = match written_date(note) {
                WrittenDate::Day(day) => (Some(day), false),
                // The note gives a date that is unclear, such as 01/02/2024. Git's date would mislead in its place.
                WrittenDate::Unreadable => (None, false),
                WrittenDate::Absent => (None, true),
            };
        }
        self.id = file_id(note.rel());
        self.stamp = None;
        self.text_hash = source.text_hash;
        self.has_index_line = source.index_line.is_some();
        self.is_list = note.card.kind.is_list() || note.card.is_template();
        self.is_unreadable = note.card.is_unreadable;
        self.withheld.clone_from(&source.withheld);
        // The opening is enough to tell the language.
        let opening = source.mask().public(note.span_of(note.body().before(2_000)));
        self.language = Language::of(&format!("{} {opening}", note.card.description));
        let outline = Outline::of(note);
        let document_of = |item| Document::new(source, &outline, item, self.language);
        self.documents = source.items().into_iter().map(document_of).collect();
    }

    /// Returns the note's mask. `None` if the note is no longer the text that was indexed.
    pub fn mask<'a>(&self, note: &'a Note) -> Option<Mask<'a>> {
        if xxh3_64(note.text.as_bytes()) != self.text_hash {
            return None;
        }
        // `withheld` has positions, which hold only for that same text.
        Some(Mask::withholding(note, self.withheld.clone()))
    }

    pub fn date_of(&self, document: &Document) -> Option<Date> {
        document.date.or(self.date)
    }

    /// Returns the documents that are found by meaning too.
    pub fn embedded_documents(&self) -> &[Document] {
        if self.is_list { &[] } else { &self.documents }
    }

    pub fn vector_ids(&self) -> impl Iterator<Item = VectorId> {
        let documents = self.embedded_documents().iter();
        documents.flat_map(|document| document.passage_vectors().chain([document.summary_vector_id]))
    }
}

impl Document {
    /// Indexes the header and each passage. An item's header lacks the note's name, description and tags. A passage
    /// takes in the words of the headings above it.
    fn new(source: &Source, outline: &Outline, item: Option<Span>, language: Language) -> Self {
        let note = source.note;
        let mask = source.mask();
        let mut postings = PostingsBuilder { language, found: Vec::new() };
        let mut header_word_count = 0;
        let mut has_relevance = false;
        source.for_each_label(item, &mut |class, value| {
            has_relevance |= matches!(class, Class::Relevance);
            postings.add(class.term(value), HEADER, 1);
        });
        if item.is_none() {
            source.for_each_header_text(&mut |text, weight| {
                header_word_count += postings.add_text(text, HEADER, weight)
            });
        }
        for part in outline.title().map(|heading| mask.public_parts(heading.title)).unwrap_or_default() {
            header_word_count += postings.add_text(note.slice(part).before(MAX_SUMMARY_BYTES), HEADER, 1);
        }
        let summary = EmbeddingText::summary(note, mask, item).id();
        let span = item.unwrap_or(note.span_of(note.body()));
        let cut = passages::split(note, span);
        // The summary's text holds all of one short passage, so one vector serves for both.
        let is_all_in_summary = cut.len() == 1 && span.len() <= MAX_SUMMARY_BYTES;
        let mut passages = Vec::with_capacity(cut.len());
        // A position must fit in a posting's three bytes, and must not be `HEADER`.
        for (passage, position) in cut.iter().zip(0..HEADER) {
            let context = outline.context(passage);
            let mut word_count = 0;
            for part in context.iter().chain([&passage.span]).flat_map(|span| mask.public_parts(*span)) {
                word_count += postings.add_text(note.slice(part), position, 1);
            }
            let vector = if is_all_in_summary {
                Some(summary)
            } else {
                EmbeddingText::passage(note, mask, &context, passage.span).map(|text| text.id())
            };
            let is_see_also = outline.is_see_also(passage) && cut.len() > 1;
            passages.push(IndexedPassage { word_count, topic: passage.topic as u32, vector, is_see_also });
        }
        let postings = Bytes::from(postings.finish());
        Self {
            item,
            date: source.date_of_item(item),
            summary_vector_id: summary,
            has_relevance,
            header_word_count,
            word_count: header_word_count + passages.iter().map(|passage| passage.word_count).sum::<u32>(),
            passages,
            postings_len: postings.len(),
            postings,
        }
    }

    /// Indexes a masked text that is no note, and so has no header, date or vectors.
    pub fn of_plain_text(text: &PublicText, language: Language) -> Self {
        let mut postings = PostingsBuilder { language, found: Vec::new() };
        let mut passages = Vec::new();
        for (span, position) in passages::split_plain(text).into_iter().zip(0..HEADER) {
            let word_count = postings.add_text(span.of(text), position, /* weight */ 1);
            passages.push(IndexedPassage { word_count, topic: 0, vector: None, is_see_also: false });
        }
        let postings = Bytes::from(postings.finish());
        Self {
            item: None,
            date: None,
            summary_vector_id: VectorId::default(),
            has_relevance: false,
            header_word_count: 0,
            word_count: passages.iter().map(|passage| passage.word_count).sum(),
            passages,
            postings_len: postings.len(),
            postings,
        }
    }

    /// Returns the item, or the note's body.
    pub fn span(&self, note: &Note) -> Span {
        self.item.unwrap_or(note.span_of(note.body()))
    }

    pub fn word_count(&self) -> f32 {
        self.word_count as f32
    }

    pub fn passage_vectors(&self) -> impl Iterator<Item = VectorId> {
        self.passages.iter().filter_map(|passage| passage.vector)
    }

    /// Whether it is a collection of separate lessons, of which several may answer one question.
    pub fn has_many_topics(&self) -> bool {
        const MIN_TOPICS: usize = 12;
        self.passages.chunk_by(|a, b| a.topic == b.topic).nth(MIN_TOPICS - 1).is_some()
    }

    /// Decodes the term's postings: one for each passage that has it, and one for the header if that does.
    pub fn occurrences(&self, term: Term) -> impl Iterator<Item = Occurrence> {
        let (postings, _): (&[Posting], _) = self.postings.as_chunks();
        let from_first = postings.iter().skip(postings.partition_point(|posting| term_of(posting) < term));
        from_first.take_while(move |posting| term_of(posting) == term).map(occurrence_of)
    }

    /// Returns each term that it has, with the position of a passage that has it, or `None` for the header.
    pub fn terms(&self) -> impl Iterator<Item = (Term, Option<usize>)> {
        let (postings, _): (&[Posting], _) = self.postings.as_chunks();
        postings.iter().map(|posting| (term_of(posting), occurrence_of(posting).passage))
    }

    pub fn has(&self, term: Term) -> bool {
        self.occurrences(term).next().is_some()
    }

    /// Like `has`, in the header alone. That has few terms, so one seldom has the same hash by chance.
    pub fn has_label(&self, term: Term) -> bool {
        self.occurrences(term).any(|found| found.passage.is_none())
    }
}

fn term_of(posting: &Posting) -> Term {
    (u64::from_be_bytes(*posting) >> 32) as Term
}

fn occurrence_of(&[.., high, middle, low, frequency]: &Posting) -> Occurrence {
    let passage = Some(u32::from_be_bytes([0, high, middle, low])).filter(|position| *position != HEADER);
    Occurrence { passage: passage.map(|position| position as usize), frequency: frequency.into() }
}

/// For `#[serde(with)]`: saves a `Document` together with its postings, in a cache that has no run of bytes for them.
pub mod with_postings {
    use bytes::Bytes;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Document;

    pub fn serialize<S: Serializer>(document: &Document, serializer: S) -> Result<S::Ok, S::Error> {
        (document, &*document.postings).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Document, D::Error> {
        let (document, postings) = <(Document, &[u8])>::deserialize(deserializer)?;
        Ok(Document { postings: Bytes::copy_from_slice(postings), ..document })
    }
}

struct PostingsBuilder {
    language: Language,
    /// A posting for each single use of a term, as a number.
    found: Vec<u64>,
}

impl PostingsBuilder {
    fn add(&mut self, term: Term, passage: u32, weight: u8) {
        self.found.push(u64::from(term) << 32 | u64::from(passage) << 8 | u64::from(weight));
    }

    /// Returns how many words the text has.
    fn add_text(&mut self, text: &str, passage: u32, weight: u8) -> u32 {
        for_each_name(text, |term| self.add(term, passage, weight));
        for_each_word(text, self.language, |term| self.add(term, passage, weight)) as u32
    }

    /// Sorts the postings, and joins those of one term in one passage.
    fn finish(mut self) -> Vec<u8> {
        self.found.sort_unstable();
        let mut postings = Vec::new();
        // Without the last byte, which is the weight, a posting is its term and its passage.
        for same in self.found.chunk_by(|a, b| a >> 8 == b >> 8) {
            let frequency = same.iter().fold(0, |sum: u8, posting| sum.saturating_add(*posting as u8));
            if let Some(first) = same.first() {
                postings.extend((first & !0xff | u64::from(frequency)).to_be_bytes());
            }
        }
        postings.shrink_to_fit();
        postings
    }
}

/// Returns the end of the note's chain of successors, unless that is retired or private.
fn version_in_force(tree: &Tree, id: NoteId) -> Option<NoteId> {
    const MAX_CHAIN_LEN: usize = 200;
    // Notes may supersede one another in a circle, which the filter and the limit both end.
    let next = |&last: &NoteId| direct_successors(tree, last).first().copied().filter(|&next| next != id);
    let last = std::iter::successors(Some(id), next).take(MAX_CHAIN_LEN).last()?;
    let card = tree.card(last);
    // The last note may itself be out of force: it is archived, its `status` retires it without naming a successor
    // (`Card::is_retired`, which is never true of a decision record), or it is a record that says it is superseded.
    let is_retired = card.is_archived()
        || card.is_retired()
        || card.record.as_ref().is_some_and(|record| record.says_superseded());
    // If neither the note nor a successor says that it is superseded, its line in an index does.
    let is_retired_by_index = status(tree, last) == Status::Superseded
        && !card.says_superseded()
        && direct_successors(tree, last).is_empty();
    if is_retired || is_retired_by_index || card.is_private { None } else { Some(last) }
}

/// Whether `IndexedFile::new` of another note can depend on this note. No kind of dependence may be missed here: to
/// update the cache, a command reads only the changed notes and the notes for which this is true.
fn affects_others(tree: &Tree, id: NoteId) -> bool {
    let card = tree.card(id);
    // `relations` are the note's own `supersedes`, `superseded_by` and `contradicts` links. `named_by` finds the notes
    // whose links name this one.
    let is_in_succession = !card.relations.is_empty()
        || [Role::Supersedes, Role::SupersededBy]
            .into_iter()
            .any(|role| !named_by(tree, id, role).is_empty());
    // One note can mark the whole tree as being in a dialect, which decides how the other notes are cut into documents.
    let decides_dialect =
        DIALECTS.iter().any(|dialect| (dialect.marks_tree)(card)) || open_forge::is_entrypoint(&card.rel);
    card.kind.is_list() || card.is_private || is_in_succession || decides_dialect
}
