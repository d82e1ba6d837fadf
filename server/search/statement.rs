//! Tells whether memory already says what one sentence says. It goes by words, so it cannot tell a rule from its opposite.

use super::language::Language;
use super::query::{Counts, Query};
use crate::note::{Mask, Note};
use crate::syntax::text::lines;

/// With fewer words, apart from stop words, a match could be chance.
const MIN_WORDS: usize = 2;
/// The share of the sentence's words that one line must have.
const MIN_PERCENT: usize = 75;

pub struct Statement {
    pub(super) query: Query,
}

impl Statement {
    /// Returns `None` if the sentence is too short to be known again.
    pub fn new(sentence: &str) -> Option<Self> {
        Some(Self { query: Query::of_words(sentence) }).filter(|it| it.query.word_count() >= MIN_WORDS)
    }

    /// Whether one line of `text` says it.
    pub(super) fn is_in(&self, text: &str) -> bool {
        text.lines().any(|line| {
            let mut counts = Counts::default();
            self.query.count_in_text(&mut counts, line, Language::ENGLISH, /* weight */ 1);
            counts.distinct() * 100 >= self.query.word_count() * MIN_PERCENT
        })
    }

    /// Returns the number of the first public line that says it, counted from 1.
    pub fn line_in(&self, note: &Note, mask: &Mask) -> Option<usize> {
        Some(lines(&note.text).position(|line| self.is_in(&mask.public(line.span())))? + 1)
    }
}
