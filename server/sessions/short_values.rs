//! Finds where a session repeats a name, a number or a word that the user marked private on its own, as in
//! `Ask <private>Bob</private>`.
//!
//! The search for repeats of longer private text passes over such values, because a short line of a long block, such
//! as `Done`, is rarely what the block protects. A value that is the whole block is just that, so it is hidden wherever
//! it stands as a whole word.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;

use crate::syntax::words::{is_among, is_cjk};
use crate::syntax::{Slice, Span};

/// A single letter or digit stands everywhere by chance.
const MIN_CHARS: usize = 2;
/// A longer value is never taken for an ordinary word, so the search for longer text finds it.
const MAX_BYTES: usize = 16;
/// To hide one of these everywhere would ruin the session's text, and the gaps would give the word away.
pub(super) const COMMON_WORDS: &str = "about after all also am an and any are as at be been before but by can could did do does \
    false for from get had has have he her here him his how if in into is it its may me my no none not now of off ok on \
    or our out she should so than that the their them then there these they this to true up us use was we were what \
    when where which who why will with would yes you your";
/// Manuals put these between the tags to explain them, as in `<private>text</private>`.
const PLACEHOLDERS: &str =
    "bar content contents data foo info note notes secret secrets something stuff text value";

pub(super) struct ShortValues(BTreeSet<String>);

impl ShortValues {
    /// Keeps the short ones of `values`, each of which is the whole text of a private block.
    pub fn among(values: impl Iterator<Item = String>) -> Self {
        let is_worth_hiding = |value: &String| {
            // A capital may make a name of a common word, as in `Will` or `US`.
            let is_common = is_among(value, COMMON_WORDS) && !value.contains(char::is_uppercase);
            value.len() <= MAX_BYTES
                && value.chars().count() >= MIN_CHARS
                && !is_common
                && !is_among(value, PLACEHOLDERS)
        };
        Self(values.filter(is_worth_hiding).collect())
    }

    /// Returns where `text` has one of the values as a whole word. Case makes no difference, except that `Will` does
    /// not hide `will`.
    pub fn places_in(&self, text: &str) -> Vec<Span> {
        // Most sessions have no such value, and their text need not be searched.
        if self.0.is_empty() {
            return Vec::new();
        }
        let Ok(search) = AhoCorasick::builder().ascii_case_insensitive(true).build(&self.0) else {
            return Vec::new();
        };
        let is_repeat = |span: &Span| {
            let found = span.of(text);
            is_whole_word(text, *span) && (self.0.contains(found) || !is_among(found, COMMON_WORDS))
        };
        search.find_overlapping_iter(text).map(|hit| Span::from(hit.range())).filter(is_repeat).collect()
    }
}

/// Whether no word of `text` runs across either end of `span`.
pub(super) fn is_whole_word(text: &str, span: Span) -> bool {
    // Chinese and Japanese have no spaces, so a word may start or end beside any of their characters.
    let continues_word = |c: char| c.is_alphanumeric() && !is_cjk(c);
    // In a command such as `printf 'a\nBob'`, the `n` is a line break.
    let before = text.before(span.start());
    (!before.ends_with(continues_word) || before.ends_with("\\n"))
        && !text.after(span.end()).starts_with(continues_word)
}
