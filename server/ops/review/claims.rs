//! Tells which passages of a note make a claim, and whether two claims clash, for `memls review`.
//!
//! A *claim* is a sentence of running text, such as "Never raise the pool above 20 connections." A heading, a table, a
//! command or a list of file names only describes a topic, and two pages on one topic are no fault. Two claims *clash*
//! if they have much the same words, and yet differ in a negation or in their numbers.

use std::collections::BTreeSet;

use crate::drift::past::sentence_around;
use crate::note::{Mask, Note};
use crate::syntax::Span;
use crate::syntax::text::lines_in;
use crate::syntax::words::{date_shape, is_among, words};

/// A shorter text is a label or a fragment.
const MIN_WORDS: usize = 5;
/// The share of all their words that two claims must have in common, to be about the same thing.
const MIN_SHARED_PERCENT: usize = 70;
/// `t` is what is left of `n't` as a word.
const NEGATIONS: &str = "no not never cannot t avoid";
/// These words do not change what a claim is about. With them, "Always use tabs" matches "Do not use tabs".
const FILLERS: &str = "a an the always must should do does don doesn is isn are aren can";

pub(super) struct Claim {
    pub span: Span,
    /// In lower case, and without negations, fillers and numbers.
    words: BTreeSet<String>,
    numbers: BTreeSet<String>,
    is_negated: bool,
}

impl Claim {
    /// Returns `None` if the sentence makes no claim about today.
    fn of(span: Span, sentence: &str) -> Option<Self> {
        // The number of an item in a list is no part of its claim.
        let sentence = sentence.trim_start_matches(|c: char| !c.is_alphabetic());
        let mut claim = Self { span, words: BTreeSet::new(), numbers: BTreeSet::new(), is_negated: false };
        for word in words(sentence) {
            if is_among(word, NEGATIONS) {
                claim.is_negated = true;
            } else if word.chars().all(|c| c.is_ascii_digit()) {
                claim.numbers.insert(word.to_owned());
            } else if !is_among(word, FILLERS) {
                claim.words.insert(word.to_lowercase());
            }
        }
        // A sentence with a date tells of that day.
        (words(sentence).count() >= MIN_WORDS && date_shape(sentence).is_none()).then_some(claim)
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        let shared = self.words.intersection(&other.words).count();
        let all = self.words.union(&other.words).count();
        // If one claim only adds a number to those of the other, both may hold.
        let have_other_numbers =
            !self.numbers.is_subset(&other.numbers) && !other.numbers.is_subset(&self.numbers);
        shared > 0
            && shared * 100 >= all * MIN_SHARED_PERCENT
            && (self.is_negated != other.is_negated || have_other_numbers)
    }
}

/// Returns the claims that start in a passage. A sentence with a secret or private text in it is left out.
pub(super) fn claims_in(note: &Note, mask: &Mask, passage: Span) -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut read_up_to = 0;
    for line in lines_in(&note.text, passage) {
        if line.text.trim_start().starts_with(['#', '|']) || note.markdown.in_fence(&note.text, line.start) {
            continue;
        }
        for word in words(line.text).map(|word| note.span_of(word)) {
            if word.start() < read_up_to {
                continue;
            }
            // A long sentence may have been cut into two passages.
            let around = sentence_around(note, word);
            let sentence = Span::new(around.start().max(passage.start()), around.end()).trimmed(&note.text);
            read_up_to = sentence.end();
            claims.extend(mask.unhidden(sentence).and_then(|text| Claim::of(sentence, &text)));
        }
    }
    claims
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claims(text: &str) -> Vec<Claim> {
        let note = Note::of_text(text, &Default::default());
        claims_in(&note, &Mask::of(&note), Span::new(0, text.len()))
    }

    fn clash(first: &str, second: &str) -> bool {
        claims(first).iter().any(|a| claims(second).iter().any(|b| a.clashes_with(b)))
    }

    #[test]
    fn a_negation_or_another_number_is_a_clash() {
        assert!(clash(
            "Be brief. Always squash commits before merging.",
            "- Don't squash commits before merging."
        ));
        assert!(clash(
            "The pool allows 20 connections for each worker.",
            "The pool allows 50 connections for each worker."
        ));
    }

    #[test]
    fn agreement_or_another_subject_is_none() {
        assert!(!clash(
            "1) Never squash commits before merging.",
            "2) Do not squash commits before merging."
        ));
        assert!(!clash(
            "The pool allows 20 connections for each worker.",
            "The cache keeps 50 tiles for each map."
        ));
    }

    #[test]
    fn only_public_running_text_makes_a_claim() {
        for text in [
            "## How to run all of the tests\n",
            "```sh\nnpm run test and then some more\n```\n",
            "| The pool | allows twenty connections | each |\n",
            "On 2024-05-01 the pool allowed twenty connections.\n",
            "<private>The pool allows twenty connections each.</private>\n",
        ] {
            assert!(claims(text).is_empty(), "{text}");
        }
    }
}
