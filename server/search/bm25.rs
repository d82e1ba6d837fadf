//! Scores how well a text answers a query by its words: BM25, with a bonus for an exact name.
//!
//! A query's *terms* are its words and its *names*. A name is a version, identifier or path such as `db/pool.ts`
//! (`Role::Exact`), or hyphenated words such as `read-only` (`Role::Compound`), which get no bonus. `Counts` says how
//! often one text has each term, by the term's position in the query.

use super::query::{Counts, Query, Role};

/// BM25's `k1`: how soon more of the same word stops counting.
const SATURATION: f32 = 1.2;
/// BM25's `b`: how much a long text is marked down.
const LENGTH_EFFECT: f32 = 0.75;

#[derive(Clone, Copy, Debug, Default)]
pub struct WordScore {
    pub bm25: f32,
    /// BM25 scaled so that scores of different queries can be compared. It is about 0.5 for a text that has most of the
    /// query's words.
    pub strength: f32,
    /// The share of the query that the text has, from 0 to 1. Rare words count for more.
    pub coverage: f32,
    /// How many of the query's words the text has.
    pub word_count: usize,
    /// From 0 for a text with none of the query's exact names, to 1 for the only text with a name that is the whole
    /// query.
    pub exactness: f32,
}

/// What a set of texts says about the terms of one query.
pub struct Bm25 {
    terms: Vec<TermWeight>,
    /// The sum of the IDFs of the query's words.
    total_idf: f32,
    /// The IDF of a term that only one text has.
    max_idf: f32,
    average_length: f32,
    query_word_count: f32,
}

struct TermWeight {
    role: Role,
    /// The inverse document frequency: the fewer texts have the term, the higher.
    idf: f32,
    /// For a name, the share of `total_idf` that comes from the words within the name, from 0 to 1.
    share_of_query: f32,
}

impl Bm25 {
    /// `texts` must hold every text that is being ranked, including those that have no term of the query.
    pub fn new<'a>(query: &Query, texts: impl Iterator<Item = &'a Counts>) -> Self {
        let mut texts_with = vec![0.0f32; query.terms().len()];
        let mut text_count = 0.0;
        let mut total_length = 0.0;
        for counts in texts {
            text_count += 1.0;
            total_length += counts.length;
            for (position, _) in counts.found() {
                if let Some(count) = texts_with.get_mut(position) {
                    *count += 1.0;
                }
            }
        }
        // A word that no text has is as rare as one that a single text has.
        let idf_of = |texts: f32| (1.0 + (text_count - texts.max(1.0) + 0.5) / (texts.max(1.0) + 0.5)).ln();
        let idfs: Vec<f32> = texts_with.into_iter().map(idf_of).collect();
        let with_idfs = || query.terms().iter().zip(idfs.iter().copied());
        let total_idf: f32 =
            with_idfs().filter(|(term, _)| term.role == Role::Word).map(|(_, idf)| idf).sum();
        let terms = with_idfs().map(|(term, idf)| {
            let own_idf: f32 = query.words_in(term).filter_map(|position| idfs.get(position)).sum();
            TermWeight { role: term.role, idf, share_of_query: (own_idf / total_idf).min(1.0) }
        });
        Self {
            terms: terms.collect(),
            total_idf,
            max_idf: idf_of(1.0),
            average_length: (total_length / text_count).max(1.0),
            query_word_count: query.word_count().max(1) as f32,
        }
    }

    /// Scores one of the texts that `new` was given.
    pub fn score(&self, counts: &Counts) -> WordScore {
        let damping =
            SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * counts.length / self.average_length);
        let mut score = WordScore::default();
        let mut name_share = 0.0f32;
        for (position, frequency) in counts.found() {
            let Some(term) = self.terms.get(position) else { continue };
            score.bm25 += term.idf * frequency * (SATURATION + 1.0) / (frequency + damping);
            match term.role {
                Role::Word => {
                    score.coverage += term.idf / self.total_idf;
                    score.word_count += 1;
                }
                Role::Exact => {
                    score.exactness = score.exactness.max(term.idf / self.max_idf);
                    name_share = name_share.max(term.share_of_query);
                }
                Role::Compound => {}
            }
        }
        // The bonus, `exactness`, shrinks fast unless the text has most of the query's words, or the name makes up most
        // of the query. So a name that a long question mentions in passing does not decide the ranking.
        score.exactness *= score.coverage.max(name_share).powi(2);
        // A short query easily matches by chance. So the divisor is the query's total IDF as if it had four more words
        // of its average IDF, which marks down short queries the most.
        score.strength =
            score.bm25 / (self.total_idf * (1.0 + 4.0 / self.query_word_count)).max(f32::MIN_POSITIVE);
        score
    }
}
