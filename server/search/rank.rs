//! Scores every passage by words and by meaning, and judges what a score is worth.
//!
//! A passage is scored together with its document, as a note that is about the question as a whole is a better answer
//! than one that mentions it in passing. The weights and thresholds were tuned on the `tune` parts of `tests/recall`,
//! with the default model.
//!
//! A *document* is a whole note, or one item of a dialect whose items are found one by one, such as an atom. The
//! *cosine* of a text's vector with the question's says how near they are in meaning. The measures by words are
//! `strength`, which is BM25 on a scale common to all queries, `coverage`, the share of the query that a text has, and
//! `exactness`, the bonus for an identifier or path. Every bare number below is such a tuned weight or threshold.

use super::bm25::{Bm25, WordScore};
use super::indexed_file::{Document, IndexedFile};
use super::query::{DocumentCounts, Query};
use super::tree_index::TreeIndex;
use super::vectors::Vector;
use crate::workspace::parallel_map;

/// The weight of the words' `strength` in a score, in which the cosine has the weight 1.
const WORDS_WEIGHT: f32 = 0.55;
/// How much of the score by words is the passage's own. The rest is its document's.
pub const PASSAGE_SHARE_OF_WORDS: f32 = 0.4;
/// The same for the cosine.
const PASSAGE_SHARE_OF_COSINE: f32 = 0.6;
/// The best of many passages is near any question by chance. So a document loses this for each unit of the logarithm
/// of its number of passages, up to `MAX_PENALISED_PASSAGES`.
const LENGTH_PENALTY: f32 = 0.03;
const MAX_PENALISED_PASSAGES: usize = 64;
/// The usual cosine of a text, for each unit of its words' strength. It stands in for a missing vector.
const USUAL_COSINE: f32 = 0.7;

/// A document, and where it is.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub tree: &'a TreeIndex,
    pub file: &'a IndexedFile,
    pub document: &'a Document,
}

/// How near a text is to the query.
#[derive(Clone, Copy, Default)]
pub struct Measures {
    pub words: WordScore,
    /// `None` if the text or the question has no vector.
    pub cosine: Option<f32>,
}

/// A passage, and how well it answers.
#[derive(Clone, Copy)]
pub struct Scored<'a> {
    pub source: Located<'a>,
    /// The passage's position in its document.
    pub position: usize,
    pub passage: Measures,
    pub document: Measures,
    pub score: f32,
    /// How many passages were scored. The more there are, the likelier it is that one is near by chance.
    pub competitors: usize,
}

/// How near in meaning a document and each of its passages are to the question. A text with no vector has `None`.
#[derive(Default)]
struct Cosines {
    summary: Option<f32>,
    passages: Vec<Option<f32>>,
}

impl Cosines {
    fn of(source: &Located, question: Option<&Vector>) -> Self {
        // A file `is_list` if it is an index or a template. It says nothing itself, so it is found by words alone.
        let Some(question) = question.filter(|_| !source.file.is_list) else { return Self::default() };
        let Some(vectors) = source.tree.vectors() else { return Self::default() };
        let passages = source.document.passages.iter();
        Self {
            summary: vectors.cosine(source.document.summary_vector_id, question),
            passages: passages.map(|passage| vectors.cosine(passage.vector?, question)).collect(),
        }
    }
}

pub fn all_documents(trees: &[TreeIndex]) -> impl Iterator<Item = Located<'_>> {
    let files = trees.iter().flat_map(|tree| tree.files().iter().map(move |file| (tree, file)));
    files.flat_map(|(tree, file)| file.documents.iter().map(move |document| Located { tree, file, document }))
}

/// Returns every passage with its score. `question` is the query's vector. If no cosine is known, as without a model,
/// the score is BM25. A passage that has an identifier or path from the query then gets a bonus, at most the best BM25
/// of all, so that it comes first.
pub fn score_all<'a>(trees: &'a [TreeIndex], query: &Query, question: Option<&Vector>) -> Vec<Scored<'a>> {
    let documents: Vec<Located> = all_documents(trees).collect();
    let counts: Vec<DocumentCounts> = parallel_map(&documents, |source| {
        let mut counts = query.count_in_document(source.document, source.file.language);
        // The header is the note's name, description and tags. Its words count in every passage, as they say what
        // each passage is about.
        for passage in &mut counts.passages {
            passage.include(&counts.header);
        }
        counts
    });
    let among_documents = Bm25::new(query, counts.iter().map(|counts| &counts.whole));
    let among_passages = Bm25::new(query, counts.iter().flat_map(|counts| &counts.passages));
    let competitors = documents.iter().map(|source| source.document.passages.len()).sum();
    let mut scored = Vec::with_capacity(competitors);
    let cosines = parallel_map(&documents, |source| Cosines::of(source, question));
    for ((&source, counts), cosines) in documents.iter().zip(&counts).zip(cosines) {
        let document = Measures { words: among_documents.score(&counts.whole), cosine: cosines.summary };
        for (position, in_passage) in counts.passages.iter().enumerate() {
            let cosine = cosines.passages.get(position).copied().flatten();
            let passage = Measures { words: among_passages.score(in_passage), cosine };
            // If only the header's words match, and the passage is no nearer in meaning than its document, the hit
            // points at the document's first passage, which says the most.
            let has_own_words = !in_passage.found().eq(counts.header.found());
            let position = if has_own_words || passage.cosine > document.cosine { position } else { 0 };
            scored.push(Scored { source, position, passage, document, score: 0.0, competitors });
        }
    }
    let is_by_meaning = scored.iter().any(Scored::has_vector);
    let best_bm25 = scored.iter().map(Scored::bm25).fold(0.0, f32::max);
    for of_document in scored.chunk_by_mut(Scored::shares_document) {
        let embedded = of_document.iter().filter(|scored| scored.passage.cosine.is_some()).count();
        let penalty = LENGTH_PENALTY * (embedded.clamp(1, MAX_PENALISED_PASSAGES) as f32).ln();
        for passage in of_document {
            passage.score = if is_by_meaning {
                passage.fused_score(query) - penalty
            } else {
                passage.bm25() + passage.passage.words.exactness * best_bm25
            };
        }
    }
    scored
}

pub fn blend(passage_share: f32, of_passage: f32, of_document: f32) -> f32 {
    passage_share * of_passage + (1.0 - passage_share) * of_document
}

impl<'a> Scored<'a> {
    /// Returns a passage that was chosen by other means than a query.
    pub fn chosen(source: Located<'a>, position: usize, score: f32) -> Self {
        Self {
            source,
            position,
            passage: Measures::default(),
            document: Measures::default(),
            score,
            competitors: 0,
        }
    }

    pub fn shares_document(&self, other: &Self) -> bool {
        std::ptr::eq(self.source.document, other.source.document)
    }

    pub fn is_see_also(&self) -> bool {
        self.source.document.passages.get(self.position).is_some_and(|passage| passage.is_see_also)
    }

    fn has_vector(&self) -> bool {
        self.passage.cosine.or(self.document.cosine).is_some()
    }

    fn bm25(&self) -> f32 {
        blend(PASSAGE_SHARE_OF_WORDS, self.passage.words.bm25, self.document.words.bm25)
    }

    fn strength(&self) -> f32 {
        blend(PASSAGE_SHARE_OF_WORDS, self.passage.words.strength, self.document.words.strength)
    }

    /// A passage counts as at least as near as its document, which is all that is known until it has been embedded.
    fn cosine(&self) -> f32 {
        let of_document = self.document.cosine.unwrap_or(USUAL_COSINE * self.document.words.strength);
        let of_passage = self.passage.cosine.map_or(of_document, |cosine| cosine.max(of_document));
        blend(PASSAGE_SHARE_OF_COSINE, of_passage, of_document)
    }

    /// Joins meaning and words into one score.
    fn fused_score(&self, query: &Query) -> f32 {
        let words = self.passage.words;
        // A query of a word or two says little to the model, so a passage that has those words gets a bonus. The bonus
        // shrinks as the query grows.
        let coverage_bonus = 0.3 * words.coverage.powi(2) / query.word_count().max(1) as f32;
        // Of passages that all count as near as their document, this puts the nearest first.
        let tie_break = 0.01 * self.passage.cosine.unwrap_or(0.0);
        self.cosine() + WORDS_WEIGHT * self.strength() + coverage_bonus + words.exactness + tie_break
    }

    /// Whether the passage is worth showing to someone who asked. It must have enough of the query's words, an
    /// identifier or path from the query, or a high score.
    /// The score must be higher for a short question and among many passages, where some note is near by chance.
    pub fn may_answer(&self, query: &Query) -> bool {
        // Without a vector, words are the only evidence, so fewer will do. An index or a template never has a
        // vector, and gets no such allowance.
        let min_coverage = if self.has_vector() || self.source.file.is_list { 0.5 } else { 0.25 };
        // Without a vector, the words may be spread over the whole note, as long as that has one subject.
        let is_judged_alone = self.has_vector() || self.source.document.has_many_topics();
        let coverage =
            if is_judged_alone { self.passage.words.coverage } else { self.document.words.coverage };
        let has_words = self.passage.words.word_count > 0 && coverage >= min_coverage;
        let query_shortness = 4 - query.word_count().min(4);
        let needed = 0.13 + 0.07 * query_shortness as f32 + 0.018 * (self.competitors as f32).ln();
        has_words || self.passage.words.exactness > 0.0 || (self.has_vector() && self.score >= needed)
    }

    /// Whether the passage is worth quoting to an agent that did not ask. Without a vector it needs three of the
    /// query's words, or two in a small memory. With a vector, the bar rises for a short prompt and with the number of
    /// passages.
    pub fn is_confident(&self, query: &Query) -> bool {
        const FEW_COMPETITORS: usize = 30;
        let crowding = (self.competitors.max(FEW_COMPETITORS) as f32).ln();
        let words = self.passage.words;
        if !self.has_vector() {
            let is_best_of_few =
                self.competitors <= FEW_COMPETITORS && words.word_count >= 2 && words.strength >= 0.38;
            return is_best_of_few
                || (words.word_count >= 3
                    && self.strength() + 0.3 * words.coverage >= 0.52 + 0.03 * crowding);
        }
        let query_shortness = 8 - query.word_count().min(8);
        let needed = 0.197 + 0.04 * query_shortness as f32 + 0.02 * crowding;
        query.word_count() >= 2 && self.cosine() + 0.2 * self.strength() >= needed
    }

    /// For a query that was made from a note: whether this document is on that note's subject.
    pub fn is_related(&self) -> bool {
        self.document.cosine.map_or(self.document.words.coverage >= 0.3, |cosine| cosine >= 0.55)
    }

    /// For a query that was made from a note: whether this document repeats that note.
    pub fn says_the_same(&self) -> bool {
        let WordScore { coverage, word_count, .. } = self.document.words;
        match self.document.cosine {
            Some(cosine) => cosine >= 0.8 || (cosine >= 0.7 && coverage >= 0.5),
            // A long note has most words somewhere, so they must stand together.
            None => self.passage.words.coverage >= 0.75 && word_count >= 5,
        }
    }
}
