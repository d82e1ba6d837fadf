//! Tells whether memory already says what one sentence says. It compares only words, so it cannot tell a rule from its
//! opposite.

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
    /// Returns `None` if the sentence has too few words for a match to mean anything.
    pub fn new(sentence: &str) -> Option<Self> {
        Some(Self { query: Query::of_words(sentence) }).filter(|it| it.query.word_count() >= MIN_WORDS)
    }

    /// Whether a single line of `text` has at least `MIN_PERCENT` of the sentence's words.
    pub(super) fn is_in(&self, text: &str) -> bool {
        text.lines().any(|line| {
            let mut counts = Counts::default();
            self.query.count_in_text(&mut counts, line, Language::ENGLISH, /* weight */ 1);
            counts.distinct() * 100 >= self.query.word_count() * MIN_PERCENT
        })
    }

    /// Returns the number, counted from 1, of the note's first line that matches the sentence. Masked text is ignored.
    pub fn line_in(&self, note: &Note, mask: &Mask) -> Option<usize> {
        Some(lines(&note.text).position(|line| self.is_in(&mask.public(line.span())))? + 1)
    }
}
