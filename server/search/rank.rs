//! Scores every passage by words and by meaning, and makes one score of the two.

use super::Collection;
use super::catalog::Row;
use super::query::{Query, WordScore};
use super::vectors::Vector;
use crate::workspace::parallel_map;

/// How much of the score comes from meaning. The rest comes from words.
const MEANING_SHARE: f32 = 0.7;

/// A passage, and how well it answers.
#[derive(Clone, Copy)]
pub struct Scored<'a> {
    pub collection: &'a Collection,
    pub row: &'a Row,
    pub words: WordScore,
    /// That of its nearest chunk. `None` if it has no vector yet.
    pub cosine: Option<f32>,
    pub score: f32,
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
        (counts, meaning.and_then(|meaning| collection.nearest_cosine(row, meaning)))
    });
    let (counts, cosines): (Vec<_>, Vec<_>) = measured.into_iter().unzip();
    let word_scores = query.scores(&counts);
    let best_words = word_scores.iter().fold(f32::MIN_POSITIVE, |best, it| best.max(it.bm25));
    let best_cosine = cosines.iter().flatten().copied().reduce(f32::max);
    let fuse = |words: WordScore, cosine: Option<f32>| {
        let by_words = words.bm25 / best_words;
        let Some(best_cosine) = best_cosine else { return words.bm25 + words.exactness * best_words };
        let by_meaning =
            cosine.map_or(by_words, |cosine| cosine.max(0.0) / best_cosine.max(f32::MIN_POSITIVE));
        MEANING_SHARE * by_meaning + (1.0 - MEANING_SHARE) * by_words + words.exactness * words.coverage
    };
    let scored =
        rows.into_iter().zip(word_scores).zip(cosines).map(|(((collection, row), words), cosine)| Scored {
            collection,
            row,
            words,
            cosine,
            score: fuse(words, cosine),
        });
    scored.collect()
}

impl Scored<'_> {
    /// Whether it is worth showing to someone who asked.
    pub fn may_answer(&self) -> bool {
        self.words.exactness > 0.0 || self.words.coverage >= 0.25 || self.cosine.is_some_and(|it| it >= 0.25)
    }

    /// Whether it is worth telling an agent that did not ask.
    pub fn is_confident(&self) -> bool {
        match self.cosine {
            Some(cosine) => cosine >= 0.4,
            None => self.words.coverage >= 0.6 && self.words.words >= 2,
        }
    }

    /// Whether it says what the note does that the query was made from.
    pub fn says_the_same(&self) -> bool {
        match self.cosine {
            Some(cosine) => cosine >= 0.8 && self.words.coverage >= 0.3,
            None => self.words.coverage >= 0.75 && self.words.words >= 5,
        }
    }
}
