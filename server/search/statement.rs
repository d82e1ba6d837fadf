//! Compares a rule from one sentence with the lines of memory. A line is *similar* if it has most of the rule's words,
//! and may then say the opposite. It *states* the rule only if it has all of them, in order and negated alike.

use super::language::Language;
use super::query::{Counts, Query};
use crate::syntax::words::{is_among, words};

/// With fewer words, apart from stop words, a match could be chance.
const MIN_WORDS: usize = 2;
/// The share of the rule's words that a similar line must have.
const MIN_PERCENT: usize = 75;
/// Each of these rules out the rest of its clause, as in "use tabs instead of spaces".
const NEGATIONS: &str = "no not never dont cannot avoid stop skip without except instead rather";
/// These add nothing to a rule, though search does not count them as stop words.
const EMPHASIS: &str = "always ever please must just";
/// Search counts these as stop words, but "before a push" and "after a push" are different rules.
const WORDS_OF_ORDER: &str = "before after";

pub struct Statement {
    pub(super) query: Query,
    /// The rule's words in their order. It is empty if they could not be found in the sentence.
    keywords: Vec<Keyword>,
}

#[derive(Clone, PartialEq)]
struct Keyword {
    stem: String,
    is_negated: bool,
}

/// How a line of memory compares with a rule. The closer likeness sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    Similar,
}

impl Statement {
    /// `gist` is the run of the sentence's words that makes the rule, and may lack a "never" that stands before it.
    /// Returns `None` if it has too few words for a match to mean anything.
    pub fn new(gist: &str, sentence: &str) -> Option<Self> {
        let query = Query::of_words(gist);
        let wanted = keywords_of(gist);
        if query.word_count() < MIN_WORDS || wanted.is_empty() {
            return None;
        }
        let all = keywords_of(sentence);
        let is_gist = |run: &&[Keyword]| run.iter().map(|it| &it.stem).eq(wanted.iter().map(|it| &it.stem));
        let keywords = all.windows(wanted.len()).rfind(is_gist).unwrap_or_default().to_vec();
        Some(Self { query, keywords })
    }

    /// Whether the rule starts with something that is not to be done.
    pub fn is_prohibition(&self) -> bool {
        self.keywords.first().is_some_and(|keyword| keyword.is_negated)
    }

    /// Whether a single line of `text` has at least `MIN_PERCENT` of the rule's words.
    pub(super) fn is_in(&self, text: &str) -> bool {
        text.lines().any(|line| {
            let mut counts = Counts::default();
            self.query.count_in_text(&mut counts, line, Language::ENGLISH, /* weight */ 1);
            counts.distinct() * 100 >= self.query.word_count() * MIN_PERCENT
        })
    }

    /// Returns the likeness of the closest line of `text`, or `None` if no line is even similar.
    pub fn likeness_of(&self, text: &str) -> Option<Likeness> {
        let likeness = |line: &str| if self.is_stated_by(line) { Likeness::Same } else { Likeness::Similar };
        text.lines().filter(|line| self.is_in(line)).map(likeness).min()
    }

    fn is_stated_by(&self, line: &str) -> bool {
        !self.keywords.is_empty()
            && keywords_of(line).windows(self.keywords.len()).any(|run| run == self.keywords)
    }
}

/// Returns the words of `text` that bear on what it says, in their order.
fn keywords_of(text: &str) -> Vec<Keyword> {
    let text = text.to_lowercase().replace('’', "'").replace("n't", " not").replace(" - ", ",");
    let mut keywords = Vec::new();
    for clause in text.split([',', ';', ':', '.', '!', '—']) {
        let mut is_negated = false;
        for word in words(clause) {
            let is_filler = Language::ENGLISH.has_stop_word(word) || is_among(word, EMPHASIS);
            if is_among(word, NEGATIONS) {
                is_negated = true;
            } else if !is_filler || is_among(word, WORDS_OF_ORDER) {
                keywords.push(Keyword { stem: Language::ENGLISH.stem(word).into_owned(), is_negated });
            }
        }
    }
    keywords
}
