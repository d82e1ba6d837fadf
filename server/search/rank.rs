//! Scores every passage by words and by meaning, and judges what a score is worth.
//!
//! The weights and thresholds were tuned on the `tune` part of `tests/recall`, with the default model.

use super::Collection;
use super::catalog::Row;
use super::query::{Query, WordScore};
use super::vectors::Vector;
use crate::workspace::parallel_map;

/// What the words' strength adds to the cosine.
const WORDS_WEIGHT: f32 = 0.4;
/// The usual cosine of a passage, for each unit of its words' strength. It stands in for a missing vector.
const USUAL_COSINE: f32 = 0.7;

/// A passage, and how well it answers.
#[derive(Clone, Copy)]
pub struct Scored<'a> {
    pub collection: &'a Collection,
    pub row: &'a Row,
    pub words: WordScore,
    /// `None` if the passage or the question has no vector.
    pub cosine: Option<f32>,
    pub score: f32,
    /// How many passages were scored.
    pub(super) rivals: usize,
}

/// Returns every passage with its score, in the order of the catalogs.
pub fn score_all<'a>(
    collections: &[&'a Collection],
    query: &Query,
    meaning: Option<&Vector>,
) -> Vec<Scored<'a>> {
    let rows: Vec<(&Collection, &Row)> =
        collections.iter().flat_map(|&it| it.catalog.rows.iter().map(move |row| (it, row))).collect();
    let measured = parallel_map(&rows, |(collection, row)| {
        let counts = query.look_up(row.length, |term| collection.catalog.frequency(row, term));
        (
            counts,
            meaning.filter(|_| !row.is_list).and_then(|meaning| collection.vectors.cosine(row.gist, meaning)),
        )
    });
    let (counts, cosines): (Vec<_>, Vec<_>) = measured.into_iter().unzip();
    let rivals = rows.len();
    let word_scores = query.scores(&counts);
    let best_bm25 = word_scores.iter().fold(0.0, |best, it| it.bm25.max(best));
    let is_by_meaning = cosines.iter().any(Option::is_some);
    let fuse = |words: WordScore, cosine: Option<f32>| {
        if is_by_meaning {
            // A word or two say little to the model, so a passage that has them comes first.
            let has_them_all = 0.3 * words.coverage.powi(2) / query.word_count().max(1) as f32;
            let by_words = WORDS_WEIGHT * words.strength + has_them_all + words.exactness;
            cosine.unwrap_or(USUAL_COSINE * words.strength) + by_words
        } else {
            words.bm25 + words.exactness * best_bm25
        }
    };
    let scored =
        rows.into_iter().zip(word_scores).zip(cosines).map(|(((collection, row), words), cosine)| Scored {
            collection,
            row,
            words,
            cosine,
            score: fuse(words, cosine),
            rivals,
        });
    scored.collect()
}

impl Scored<'_> {
    /// Whether it is worth showing to someone who asked. A short question is near some note by chance, and so is any
    /// question among many passages.
    pub fn may_answer(&self, query: &Query) -> bool {
        let has_words =
            self.words.coverage >= if self.cosine.is_some() || self.row.is_list { 0.5 } else { 0.25 };
        let missing_words = 4 - query.word_count().min(4);
        let needed = 0.13 + 0.07 * missing_words as f32 + 0.018 * (self.rivals as f32).ln();
        has_words || self.words.exactness > 0.0 || (self.cosine.is_some() && self.score >= needed)
    }

    /// Whether it is worth telling an agent that did not ask.
    pub fn is_confident(&self, query: &Query) -> bool {
        let Some(cosine) = self.cosine else {
            return self.words.words >= 2
                && self.words.strength >= if self.rivals <= 30 { 0.38 } else { 0.5 };
        };
        let missing_words = 8 - query.word_count().min(8);
        let needed = 0.235 + 0.03 * missing_words as f32 + 0.02 * (self.rivals.max(30) as f32).ln();
        query.word_count() >= 2 && cosine + 0.2 * self.words.strength >= needed
    }

    /// Whether it is on the subject of the note that the query was made from.
    pub fn is_related(&self) -> bool {
        self.cosine.map_or(self.words.coverage >= 0.3, |cosine| cosine >= 0.55)
    }

    /// Whether it says what the note does that the query was made from.
    pub fn says_the_same(&self) -> bool {
        let has_same_words = self.words.coverage >= 0.75 && self.words.words >= 5;
        self.cosine
            .map_or(has_same_words, |cosine| cosine >= 0.8 || (cosine >= 0.7 && self.words.coverage >= 0.5))
    }
}
