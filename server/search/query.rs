//! The words of a question, and how well a text answers them: BM25 with weighted fields.

use smallvec::SmallVec;

use super::terms::{Class, Term, for_each_name, for_each_word, names, stem_term};
use crate::note::PublicText;
use crate::syntax::words::words;

const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.75;

const STOP_WORDS: &str = "a about after all also an and any are as at be because been before but by can could did do does for from get has have \
    how i if in into is it its me my of on or our should so than that the their then there these they this to us use was we were what when where \
    which who why will with would you your";

#[derive(Default)]
pub struct Query {
    terms: Vec<QueryTerm>,
}

struct QueryTerm {
    term: Term,
    /// The word as the query has it.
    asked: String,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Word,
    /// Words with hyphens between them, which may be a name or plain English.
    Compound,
    /// A version, identifier or path. A text that has it beats those that only have its words.
    Exact,
}

/// What a query found in one text.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// The position of each term that occurs, and its weighted frequency.
    terms_found: SmallVec<[(usize, f32); 4]>,
    length: f32,
}

/// How well one text answers by its words.
#[derive(Clone, Copy, Debug, Default)]
pub struct WordScore {
    pub bm25: f32,
    /// BM25 on a scale that holds for every query: about 0.5 for a text that has most of it.
    pub strength: f32,
    /// The share of the query that it has, from 0 to 1. Rare words count for more.
    pub coverage: f32,
    /// How many of the query's words it has.
    pub words: usize,
    /// From 0 for a text with none of the query's exact names, to 1 for the only text with a name that is the whole query.
    pub exactness: f32,
}

impl Query {
    pub fn new(text: &str) -> Self {
        const MAX_NAMES: usize = 16;
        let mut query = Self::of_words(text);
        for name in names(text).take(MAX_NAMES) {
            let is_prose = name.contains('-') && name.chars().all(|c| c.is_alphabetic() || c == '-');
            query.add(Class::Name.term(&name), &name, if is_prose { Role::Compound } else { Role::Exact });
        }
        query
    }

    /// Like `new`, but a name counts only as its words.
    pub(super) fn of_words(text: &str) -> Self {
        const MAX_WORDS: usize = 48;
        let lower = text.to_lowercase();
        let is_keyword = |word: &&str| !STOP_WORDS.split(' ').any(|stop| stop == *word);
        let has_keyword = words(&lower).any(|word| is_keyword(&word));
        let mut query = Self::default();
        for word in words(&lower).filter(|word| !has_keyword || is_keyword(word)) {
            query.add(stem_term(word), word, Role::Word);
            if query.terms.len() == MAX_WORDS {
                break;
            }
        }
        query
    }

    fn add(&mut self, term: Term, asked: &str, role: Role) {
        if self.position(term).is_none() {
            self.terms.push(QueryTerm { term, asked: asked.to_owned(), role });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Returns how many different words it has, common ones aside.
    pub(super) fn word_count(&self) -> usize {
        self.terms.iter().filter(|it| it.role == Role::Word).count()
    }

    fn position(&self, term: Term) -> Option<usize> {
        self.terms.iter().position(|it| it.term == term)
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        self.position(stem_term(word)).is_some()
    }

    /// Adds the query's words that are in a field's text.
    pub fn count(&self, counts: &mut Counts, text: &str, weight: u8) {
        let length = for_each_word(text, |term| counts.add(self.position(term), weight.into()));
        counts.length += length as f32;
    }

    /// Like `count`, for the query's names.
    pub(super) fn count_names(&self, counts: &mut Counts, text: &str) {
        for_each_name(text, |term| counts.add(self.position(term), 1.0));
    }

    /// Like `count`, for a text whose terms were counted before.
    pub(super) fn look_up(&self, length: f32, frequency: impl Fn(Term) -> Option<f32>) -> Counts {
        let found = self.terms.iter().enumerate().filter_map(|(at, it)| Some((at, frequency(it.term)?)));
        Counts { terms_found: found.collect(), length }
    }

    /// Returns the query's names and words that were counted. A name stands for the words in it.
    pub(super) fn words_counted(&self, counts: &Counts) -> Vec<PublicText> {
        let is_found = |at: usize| counts.terms_found.iter().any(|(term, _)| *term == at);
        let found = self.terms.iter().enumerate().filter(|(at, _)| is_found(*at)).map(|(_, term)| term);
        let (found_words, found_names): (Vec<_>, Vec<_>) = found.partition(|it| it.role == Role::Word);
        let is_in_a_name = |word: &QueryTerm| {
            found_names.iter().any(|name| words(&name.asked).any(|part| stem_term(part) == word.term))
        };
        let shown = found_names.iter().chain(found_words.iter().filter(|word| !is_in_a_name(word)));
        shown.map(|term| PublicText::from_outside(&term.asked)).collect()
    }

    /// Scores each text against all the others.
    pub(super) fn scores(&self, all: &[Counts]) -> Vec<WordScore> {
        let mut texts_with = vec![0.0f32; self.terms.len()];
        for (term, _) in all.iter().flat_map(|it| &it.terms_found) {
            if let Some(count) = texts_with.get_mut(*term) {
                *count += 1.0;
            }
        }
        let total = all.len() as f32;
        // A word that no text has is as rare as one that a single text has.
        let rarity_of = |texts: f32| (1.0 + (total - texts.max(1.0) + 0.5) / (texts.max(1.0) + 0.5)).ln();
        let terms: Vec<(Role, f32)> =
            self.terms.iter().zip(texts_with).map(|(term, texts)| (term.role, rarity_of(texts))).collect();
        let whole: f32 = terms.iter().filter(|(role, _)| *role == Role::Word).map(|it| it.1).sum();
        let (average, rarest) =
            ((all.iter().map(|it| it.length).sum::<f32>() / total).max(1.0), rarity_of(1.0));
        let word_count = self.word_count().max(1) as f32;
        let share_of_name = |name: &QueryTerm| {
            let parts = words(&name.asked).filter_map(|word| terms.get(self.position(stem_term(word))?));
            (parts.map(|(_, rarity)| rarity).sum::<f32>() / whole).min(1.0)
        };
        let shares: Vec<f32> = self.terms.iter().map(share_of_name).collect();
        let score = |counts: &Counts| {
            let damping = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * counts.length / average);
            let (mut score, mut name_share) = (WordScore::default(), 0.0f32);
            for (term, count) in &counts.terms_found {
                let Some(&(role, rarity)) = terms.get(*term) else { continue };
                score.bm25 += rarity * count * (SATURATION + 1.0) / (count + damping);
                match role {
                    Role::Word => {
                        score.coverage += rarity / whole;
                        score.words += 1;
                    }
                    Role::Exact => {
                        score.exactness = score.exactness.max(rarity / rarest);
                        name_share = name_share.max(shares.get(*term).copied().unwrap_or_default());
                    }
                    Role::Compound => {}
                }
            }
            // A name decides only a question that the text answers for the most part.
            score.exactness *= score.coverage.max(name_share).powi(2);
            // A few words match by chance, so the query counts as if it had four more that no text has.
            score.strength = score.bm25 / (whole * (1.0 + 4.0 / word_count)).max(f32::MIN_POSITIVE);
            score
        };
        all.iter().map(score).collect()
    }
}

impl Counts {
    fn add(&mut self, term: Option<usize>, weight: f32) {
        let Some(term) = term else { return };
        match self.terms_found.iter_mut().find(|(it, _)| *it == term) {
            Some((_, frequency)) => *frequency += weight,
            None => self.terms_found.push((term, weight)),
        }
    }

    pub fn distinct(&self) -> usize {
        self.terms_found.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matched(query: &str, text: &str) -> Vec<String> {
        let (query, mut counts) = (Query::new(query), Counts::default());
        query.count(&mut counts, text, 1);
        query.count_names(&mut counts, text);
        query.words_counted(&counts).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn words_match_by_stem_by_part_and_by_pair() {
        assert_eq!(matched("why are the retries pooling", "Retry the POOLS"), ["retries", "pooling"]);
        assert_eq!(matched("compose file", "resolveComposeFiles"), ["compose", "file"]);
        assert_eq!(matched("连接池 库 Память", "数据库连接池 память"), ["连接", "接池", "库", "память"]);
        assert!(matched("pool", "spool poll").is_empty());
    }

    #[test]
    fn a_name_stands_for_its_words_and_a_path_is_found_by_its_tail() {
        assert_eq!(matched("pin 3.7.12", "Pinned to v3.7.12"), ["3.7.12", "pin"]);
        assert_eq!(matched("db/pool.ts", "In `src/db/pool.ts`"), ["db/pool.ts"]);
    }
}
