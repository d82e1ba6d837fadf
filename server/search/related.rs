//! Finds the notes that are on the same subject as another, from the index: for `search --like`, the hover, the hook
//! and the review.
//!
//! The note stands in for a question. Its commonest words are the query, and its meaning is its *summary vector*, which
//! the sentence model makes from its name, description and opening. A *document* is a whole note, or one item of a
//! dialect whose items are found one by one, such as an atom.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use super::filters::Filters;
use super::hit::Hit;
use super::order::{Found, in_order};
use super::pairs::{Pair, close_pairs};
use super::query::Query;
use super::rank::{Scored, score_all};
use super::searcher::{Question, Searcher};
use super::vectors::Vector;
use crate::note::{Mask, Note};
use crate::syntax::Slice;
use crate::syntax::words::words;

/// What a note is compared with the others by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CompareBy {
    Words,
    WordsAndMeaning,
}

/// The notes that are close in meaning.
pub struct ClosePairs {
    /// The closest first.
    pub pairs: Vec<Pair>,
    /// How many notes were not compared, as they have no vector yet.
    pub not_compared: usize,
}

impl Searcher {
    /// Returns the notes most like the one at `path`, for `search --like`. Only the question's options are used, and
    /// not its words. The paths of the hits are given from the folder `base`.
    pub fn like(&self, path: &Path, question: &Question, base: &Path) -> Vec<Hit> {
        const DEFAULT_LIMIT: usize = 10;
        let compare_by = if question.lexical { CompareBy::Words } else { CompareBy::WordsAndMeaning };
        let Some((query, mut found)) = self.rank_against(path, &question.filters, compare_by) else {
            return Vec::new();
        };
        // A note has a cosine if it was compared by meaning. Any two notes are a little alike in meaning, so such a
        // note must pass search's usual threshold, `may_answer`. Compared by words alone, any shared word will do.
        found.retain(|found| found.matched.document.cosine.is_none() || found.matched.may_answer(&query));
        self.hits(&found, &query, question.limit.unwrap_or(DEFAULT_LIMIT), base)
    }

    /// Returns the notes that are plainly on the subject of this one, the closest first. `None` if it has no vector.
    pub(super) fn related(&self, path: &Path) -> Option<Vec<&Path>> {
        self.summary_vector(path)?;

        let (_, found) = self.rank_against(path, &Filters::default(), CompareBy::WordsAndMeaning)?;
        // `matched` is the passage that was scored. `shown` is its note, or the successor if that note is superseded.
        Some(
            found
                .iter()
                .filter(|found| found.matched.is_related())
                .map(|found| &*found.shown.file.path)
                .collect(),
        )
    }

    /// Returns the query that stands for a note, and the best passage of each other note that has anything in common
    /// with it, the best first.
    pub(super) fn rank_against<'a>(
        &'a self,
        path: &Path,
        filters: &Filters,
        compare_by: CompareBy,
    ) -> Option<(Query, Vec<Found<'a>>)> {
        // A file has no documents if it is not searched, as when it is private.
        let (tree, file) = self.file_at(path).filter(|(_, file)| !file.documents.is_empty())?;
        let note = tree.read_note(file)?;
        // There is no mask if the note has changed since it was indexed.
        let query = query_like(&note, &file.mask(&note)?);
        let vector = if compare_by == CompareBy::WordsAndMeaning { self.summary_vector(path) } else { None };
        let passages = score_all(&self.trees, &query, vector.as_ref());
        // Of equal passages, `min_by` keeps the first.
        let best_of =
            |passages: &[Scored<'a>]| passages.iter().copied().min_by(|a, b| b.score.total_cmp(&a.score));
        let others = passages.chunk_by(Scored::shares_document).filter_map(best_of);
        // `is_list` marks an index or a template, which says nothing itself.
        let others = others.filter(|other| other.score > 0.0 && !other.source.file.is_list);
        let mut found = in_order(others, &Filters { except: Some(path.to_owned()), ..filters.clone() });
        // A successor is listed once, though it may stand for several notes.
        found.retain(|found| !found.is_further);
        Some((query, found))
    }

    fn summary_vector(&self, path: &Path) -> Option<Vector> {
        let (tree, file) = self.file_at(path)?;
        tree.vectors()?.get(file.documents.first()?.summary_vector_id)
    }

    /// Returns the pairs among `paths` whose cosine is `min_cosine` or more.
    /// A file of several documents has no one subject, and is in no pair.
    pub fn close_pairs(&self, paths: &[&Path], min_cosine: f32) -> ClosePairs {
        // The floor is the cosine that the model gives unrelated texts, and cosines are rescaled so that it counts as
        // 0. It is known as soon as any vector has been made.
        let Some(floor) = self.trees.iter().find_map(|tree| tree.vectors()?.floor) else {
            return ClosePairs {
                pairs: Vec::new(),
                not_compared: if self.has_model() { paths.len() } else { 0 },
            };
        };
        let mut missing = 0;
        let mut vectors = Vec::new();
        for path in paths {
            // The embedded documents are those that get vectors. An index or a template has none.
            let has_one_subject =
                self.file_at(path).is_some_and(|(_, file)| file.embedded_documents().len() == 1);
            // An empty vector keeps the place of a file that is in no pair, and is not counted as missing.
            let vector = if has_one_subject { self.summary_vector(path) } else { Some(Vector::default()) };
            missing += usize::from(vector.is_none());
            vectors.push(vector.unwrap_or_default());
        }
        ClosePairs { pairs: close_pairs(&vectors, floor, min_cosine), not_compared: missing }
    }
}

/// Builds a query for notes like this one: its tags and what it is called, and then its most repeated words.
fn query_like(note: &Note, mask: &Mask) -> Query {
    const MAX_BYTES: usize = 20_000;
    let body = mask.public(note.span_of(note.body().before(MAX_BYTES))).to_lowercase();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    // Short words are mostly too common to tell a subject.
    for word in words(&body).filter(|word| word.len() > 3) {
        *counts.entry(word).or_default() += 1;
    }
    let mut commonest: Vec<&str> = counts.keys().copied().collect();
    commonest.sort_by_key(|word| Reverse(counts.get(word)));
    let scopes = note.list("scope");
    let mut parts: Vec<&str> = note.card.tags.iter().map(|tag| &**tag).collect();
    parts.extend(scopes.iter().filter(|scope| !mask.hides(scope.span)).map(|scope| &*scope.text));
    parts.extend([&*note.card.title, &note.card.description]);
    parts.extend(commonest);
    Query::of_words(&parts.join(" "))
}
