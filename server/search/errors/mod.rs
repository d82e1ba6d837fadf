//! Finds the passages that quote an error which a command has just printed.
//!
//! - `vocabulary` sorts a message's words by how well they tell one error from another.
//! - `output` holds the output's lines, and decides whether a text quotes one.
//!
//! The index knows which words a passage has, but not their order. So this file first asks it for the *candidates*:
//! the passages that have every word of some phrase of the output which is rare enough to identify an error. Only the
//! strongest candidates are read. A phrase's `Strength` counts its distinctive words, and then all its words.

mod output;
mod vocabulary;

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

pub use output::ErrorOutput;
use output::{ErrorMatch, Setting, Strength, strength};
use vocabulary::Word;

use super::language::Language;
use super::passages::{self, Outline};
use super::rank::{Located, Scored, all_documents};
use super::terms::{Term, stem_terms};
use super::tree_index::TreeIndex;
use crate::note::{Mask, Note};
use crate::syntax::Span;
use crate::syntax::words::words;
use crate::workspace::parallel_map;

const MAX_CANDIDATES: usize = 24;
/// The most passages that may match by an error code alone, such as `TS2345`. If more do, the code is too common for
/// any of them to explain this error, and none is returned.
const MAX_BARE_CODES: usize = 3;

/// A passage that quotes the error.
pub struct Quoting<'a> {
    pub passage: Scored<'a>,
    strength: Strength,
    /// The note's own words for the error.
    pub phrase: String,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    source: Located<'a>,
    /// The passage's position, or `None` for the note's name and description.
    position: Option<usize>,
    /// The strength that it has if its words turn out to be in the right order.
    strength: Strength,
    /// The position of the output's line that gives it this strength.
    line: usize,
}

/// Returns the passages that quote the error best.
pub fn passages_quoting<'a>(trees: &'a [TreeIndex], output: &ErrorOutput) -> Vec<Quoting<'a>> {
    // `is_list` marks an index or a template, which explains nothing itself. `in_force` is the note itself or its
    // latest successor, and is `None` if that note is retired or private.
    let sources: Vec<Located> = all_documents(trees)
        .filter(|source| !source.file.is_list && source.file.in_force.is_some())
        .collect();
    let mut by_language: FxHashMap<usize, OutputTerms> = FxHashMap::default();
    for language in sources.iter().map(|source| source.file.language) {
        by_language.entry(language.position()).or_insert_with(|| OutputTerms::new(output, language));
    }
    let candidates_in = |source: &Located<'a>| {
        let terms = by_language.get(&source.file.language.position());
        terms.map(|terms| terms.candidates_in(*source)).unwrap_or_default()
    };
    let candidates: Vec<Candidate> = parallel_map(&sources, candidates_in).into_iter().flatten().collect();
    let candidates = most_promising(candidates);
    let mut found: Vec<Quoting> =
        candidates.iter().filter_map(|candidate| candidate.confirm(output)).collect();
    let Some(best) = found.iter().map(|quoting| quoting.strength).max() else { return found };
    // Beside a passage that quotes the whole message, one with at most half as many distinctive words is about
    // something else.
    found.retain(|quoting| quoting.strength.distinctive_words * 2 > best.distinctive_words);
    // Only an error code can match as a phrase of one word.
    if best.words == 1 && found.len() > MAX_BARE_CODES {
        return Vec::new();
    }
    found
}

/// Returns the strongest candidates. The best candidate of each output line comes first, then the second best of each,
/// and so on. Otherwise a long line whose words many passages have by chance would crowd out the real error.
fn most_promising(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by_key(|candidate| Reverse(candidate.strength));
    let mut turns_by_line: FxHashMap<usize, usize> = FxHashMap::default();
    let mut with_turns: Vec<(usize, Candidate)> = Vec::new();
    for candidate in candidates {
        let turn = turns_by_line.entry(candidate.line).or_default();
        with_turns.push((*turn, candidate));
        *turn += 1;
    }
    with_turns.sort_by_key(|(turn, _)| *turn);
    with_turns.into_iter().map(|(_, candidate)| candidate).take(MAX_CANDIDATES).collect()
}

/// The output's words as the index has them for notes in one language.
struct OutputTerms<'a> {
    output: &'a ErrorOutput,
    /// Each different term, with a number from 0 up.
    numbers: FxHashMap<Term, usize>,
    /// The number of each word's term, line by line.
    lines: Vec<Vec<usize>>,
}

impl<'a> OutputTerms<'a> {
    fn new(output: &'a ErrorOutput, language: Language) -> Self {
        let mut numbers = FxHashMap::default();
        let mut number_of = |word: &Word| {
            // The index has `index.lock` as two words. The longer stands for both.
            let longest = words(&word.text).max_by_key(|part| part.len()).unwrap_or_default();
            let next = numbers.len();
            *numbers.entry(stem_terms(longest, language).next().unwrap_or_default()).or_insert(next)
        };
        let lines = output.lines.iter().map(|line| line.iter().map(&mut number_of).collect()).collect();
        Self { output, numbers, lines }
    }

    fn candidates_in<'b>(&self, source: Located<'b>) -> Vec<Candidate<'b>> {
        // For each passage, whether it has the term of each number.
        let mut by_passage: FxHashMap<Option<usize>, Vec<bool>> = FxHashMap::default();
        for (term, position) in source.document.terms() {
            let Some(&number) = self.numbers.get(&term) else { continue };
            let has_term = by_passage.entry(position).or_insert_with(|| vec![false; self.numbers.len()]);
            if let Some(has_term) = has_term.get_mut(number) {
                *has_term = true;
            }
        }
        let candidate = |(position, has_term): (Option<usize>, Vec<bool>)| {
            let (strength, line) = self.best_phrase(&has_term)?;
            Some(Candidate { source, position, strength, line })
        };
        by_passage.into_iter().filter_map(candidate).collect()
    }

    /// Returns the strength of the best phrase that can be made of the terms which a passage has, and the
    /// position of its line.
    fn best_phrase(&self, has_term: &[bool]) -> Option<(Strength, usize)> {
        let mut best = None;
        for (line, (words, numbers)) in self.output.lines.iter().zip(&self.lines).enumerate() {
            // A run is a stretch of the line whose words the passage all has. Whether the note puts it in quotes is not
            // known yet, so it is rated as `WholeQuotation`, for which the fewest words are enough.
            let mut start = 0;
            for run in numbers.split(|number| has_term.get(*number) != Some(&true)) {
                if let Some(phrase) = words.get(start..start + run.len()).filter(|phrase| !phrase.is_empty())
                {
                    best =
                        best.max(strength(phrase, Setting::WholeQuotation).map(|strength| (strength, line)));
                }
                // One word that the passage lacks lies between two runs.
                start += run.len() + 1;
            }
        }
        best
    }
}

impl<'a> Candidate<'a> {
    /// Reads the note, and returns the passage if it does quote the error.
    fn confirm(&self, output: &ErrorOutput) -> Option<Quoting<'a>> {
        let Located { tree, file, .. } = self.source;
        let note = tree.read_note(file)?;
        let mask = file.mask(&note)?;
        let matches = self.spans(&note).into_iter().filter_map(|span| output.find_in(&note, &mask, span));
        let ErrorMatch { span, strength } = matches.max_by_key(|found| found.strength)?;
        // A note whose description quotes the error is shown by its opening.
        let position = self.position.unwrap_or(0);
        // The fraction is below 1, so it only orders the phrases with equally many distinctive words.
        let score = strength.distinctive_words as f32 + strength.words as f32 / (strength.words as f32 + 1.0);
        let passage = Scored::chosen(self.source, position, score);
        Some(Quoting { passage, strength, phrase: note.slice(span).to_owned() })
    }

    /// Returns the spans whose words the index files under the candidate: the passage and its context, such as the
    /// headings above it. For a candidate with no position, they are the front matter and the title.
    fn spans(&self, note: &Note) -> Vec<Span> {
        let outline = Outline::of(note);
        let Some(position) = self.position else {
            return [note.front.span]
                .into_iter()
                .chain(outline.title().map(|heading| heading.title))
                .collect();
        };
        let passages = passages::split(note, self.source.document.span(note));
        let Some(passage) = passages.get(position) else { return Vec::new() };
        outline.context(passage).into_iter().chain([passage.span]).collect()
    }
}

/// Returns the passage of an instruction file that quotes the error best. The index leaves such files out.
pub fn passage_quoting(note: &Note, mask: &Mask, output: &ErrorOutput) -> Option<Span> {
    let found = output.find_in(note, mask, note.span_of(note.body()))?;
    let passages = passages::split(note, note.span_of(note.body()));
    // If the error is quoted in a heading, this finds the first passage below the heading.
    passages.into_iter().map(|passage| passage.span).find(|span| span.end() > found.span.start())
}
