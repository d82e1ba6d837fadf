//! What search knows of a tree without its text: a row for each passage, with its terms. This is what the cache keeps.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

use jiff::civil::Date;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use xxhash_rust::xxh3::xxh3_64;

use super::embedding_text::{EmbeddingText, GistId};
use super::passage::{Field, Passage, Source};
use super::terms::{Term, for_each_name, for_each_word};
use crate::note::{Mask, Note, Status};
use crate::progress::Progress;
use crate::syntax::Span;
use crate::workspace::{NoteId, Tree, direct_successors, parallel_map, status};

/// A term and its weighted frequency, as five bytes. They sort by term.
type Posting = [u8; 5];

#[derive(Default, Serialize, Deserialize)]
pub struct Catalog {
    /// The fingerprint of the files' stamps, if they were taken before the files were read.
    pub stamps: Option<u64>,
    /// In order of file.
    pub rows: Vec<Row>,
    /// The files that could not be read.
    pub unread: Vec<usize>,
    /// The postings of every row, one row after another.
    #[serde(skip)]
    pub postings: Vec<u8>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The position of its file among those that the catalog was built from.
    pub file: usize,
    /// The file that stands for this one: itself, or its last successor. `None` if that is retired or private.
    pub(super) in_force: Option<usize>,
    /// `None` for the whole note.
    pub(super) entry: Option<Span>,
    pub status: Status,
    /// Whether it is an index or a template, which says nothing itself.
    pub is_list: bool,
    pub date: Option<Date>,
    /// Whether the note gives no date, so that it takes the day on which its file changed.
    pub is_undated: bool,
    text_hash: u64,
    /// What the mask hides because of other notes.
    withheld: Vec<Span>,
    /// A hash of all that the rest was made from, by which the next catalog finds it again.
    fields_hash: u64,
    postings: Range<usize>,
    pub(super) length: f32,
    pub gist: GistId,
}

impl Catalog {
    /// Catalogs `files`, which are the tree's. Passages that `earlier` has already are not worked out again.
    pub fn build(tree: &Tree, files: &[PathBuf], earlier: &Self, progress: &dyn Progress) -> Self {
        // A batch at a time, so that the postings are never all held twice.
        const BATCH: usize = 2048;
        let ids: Vec<Option<NoteId>> = parallel_map(files, |path| tree.at_path(path));
        let numbered: Vec<(NoteId, usize)> =
            ids.iter().zip(0..).filter_map(|(id, at)| Some(((*id)?, at))).collect();
        let builder = Builder {
            positions: numbered.iter().copied().collect(),
            earlier,
            by_fields: earlier.rows.iter().map(|row| (row.fields_hash, row)).collect(),
        };
        let index_lines = Source::index_lines(tree);
        let mut catalog = Self { postings: Vec::with_capacity(earlier.postings.len()), ..Self::default() };
        let mut done = 0;
        for batch in numbered.chunks(BATCH) {
            let rows = parallel_map(batch, |&(id, file)| {
                let source = Source::new(tree, id, index_lines.get(&id));
                source.passages().iter().map(|passage| builder.row(passage, file)).collect::<Vec<_>>()
            });
            for (row, postings) in rows.into_iter().flatten() {
                let start = catalog.postings.len();
                catalog.postings.extend_from_slice(&postings);
                catalog.rows.push(Row { postings: start..catalog.postings.len(), ..row });
            }
            done += batch.len();
            if numbered.len() > BATCH {
                progress.report("Reading words", done as u64, numbered.len() as u64);
            }
        }
        catalog.unread = numbered.iter().filter(|(id, _)| tree.card(*id).is_unread).map(|it| it.1).collect();
        catalog
    }

    fn postings_of(&self, row: &Row) -> &[Posting] {
        self.postings.get(row.postings.clone()).unwrap_or_default().as_chunks().0
    }

    /// Returns how often the row has the term, with its fields' weights.
    pub(super) fn frequency(&self, row: &Row, term: Term) -> Option<f32> {
        let postings = self.postings_of(row);
        let found =
            postings.binary_search_by_key(&term, |&[a, b, c, d, _]| Term::from_be_bytes([a, b, c, d]));
        postings.get(found.ok()?).map(|&[.., frequency]| f32::from(frequency))
    }

    pub(super) fn has(&self, row: &Row, term: Term) -> bool {
        self.frequency(row, term).is_some()
    }

    /// Returns the rows of one file.
    pub fn rows_of(&self, file: usize) -> &[Row] {
        let [start, end] =
            [file, file.saturating_add(1)].map(|file| self.rows.partition_point(|row| row.file < file));
        self.rows.get(start..end).unwrap_or_default()
    }
}

impl Row {
    /// Returns the mask of the row's note. `None` if the note is no longer the text that the row was made from.
    pub fn mask<'a>(&self, note: &'a Note) -> Option<Mask<'a>> {
        let is_same = xxh3_64(note.text.as_bytes()) == self.text_hash;
        is_same.then(|| Mask::withholding(note, self.withheld.clone()))
    }

    /// Returns `None` as `mask` does.
    pub fn read_gist(&self, note: &Note) -> Option<EmbeddingText> {
        Some(EmbeddingText::of(note, &self.mask(note)?, self.entry))
    }
}

struct Builder<'a> {
    positions: FxHashMap<NoteId, usize>,
    earlier: &'a Catalog,
    by_fields: FxHashMap<u64, &'a Row>,
}

impl<'a> Builder<'a> {
    fn row(&self, passage: &Passage, file: usize) -> (Row, Cow<'a, [u8]>) {
        let &Source { tree, id, note, .. } = passage.source;
        let (fields_hash, text_hash) = (passage.fields_hash(), passage.source.text_hash());
        let earlier = self.by_fields.get(&fields_hash);
        let (postings, length) = match earlier {
            Some(row) => (self.earlier.postings_of(row).as_flattened().into(), row.length),
            None => {
                let (postings, length) = count_terms(passage);
                (postings.into(), length)
            }
        };
        let gist = earlier.map_or_else(
            || EmbeddingText::of(note, passage.source.mask(), passage.entry).id(),
            |row| row.gist,
        );
        let (date, is_undated) =
            earlier.map_or_else(|| (passage.date(), passage.is_undated()), |row| (row.date, row.is_undated));
        let row = Row {
            file,
            in_force: version_in_force(tree, id).and_then(|id| self.positions.get(&id).copied()),
            entry: passage.entry,
            status: status(tree, id),
            is_list: note.card.kind.is_list() || note.card.is_template(),
            date,
            is_undated,
            text_hash,
            withheld: passage.source.withheld().to_vec(),
            fields_hash,
            postings: 0..0,
            length,
            gist,
        };
        (row, postings)
    }
}

/// Returns the passage's postings, and how many words it has.
fn count_terms(passage: &Passage) -> (Vec<u8>, f32) {
    let (mut found, mut length) = (Vec::<(Term, u8)>::new(), 0);
    passage.for_each_field(&mut |field| match field {
        Field::Text(text, weight) => {
            length += for_each_word(text, |term| found.push((term, weight)));
            for_each_name(text, |term| found.push((term, weight)));
        }
        Field::Label(class, value) => found.push((class.term(value), 1)),
    });
    found.sort_unstable_by_key(|(term, _)| *term);
    let mut postings = Vec::new();
    for same in found.chunk_by(|a, b| a.0 == b.0) {
        postings.extend(same.first().map(|(term, _)| term.to_be_bytes()).unwrap_or_default());
        postings.push(same.iter().fold(0, |sum: u8, (_, weight)| sum.saturating_add(*weight)));
    }
    (postings, length as f32)
}

/// Returns the end of the note's chain of successors, unless that is retired or private.
fn version_in_force(tree: &Tree, id: NoteId) -> Option<NoteId> {
    const MAX_CHAIN_LEN: usize = 200;
    let next = |&last: &NoteId| direct_successors(tree, last).first().copied().filter(|&next| next != id);
    let last = std::iter::successors(Some(id), next).take(MAX_CHAIN_LEN).last()?;
    let card = tree.card(last);
    let is_retired = card.is_archived()
        || card.is_retired()
        || card.record.as_ref().is_some_and(|record| record.says_superseded());
    (!is_retired && !card.is_private).then_some(last)
}
