//! Tells whether a note's text quotes an error in a command's output.
//!
//! The note and the output must share a *phrase*: the same words in the same order, within one line of the output.
//! `strength` says which phrases are enough. An ordinary failing test shares only common phrases, such as
//! `expected true`.

use rustc_hash::FxHashSet;

use super::vocabulary::{Role, Word, words_in};
use crate::note::{Mask, Note};
use crate::syntax::text::{line_at, lines, span_at};
use crate::syntax::{Slice, Span};

/// Of a longer line, only the start is a message. The rest is data, or minified code.
const MAX_LINE_BYTES: usize = 400;
/// How many possible error lines are kept from each end of the output. The cause of a failure is usually a compiler's
/// first error, but a script's last.
const LINES_AT_EACH_END: usize = 30;
/// A phrase with this many distinctive words names one error, whatever else the note quotes with it.
const SURE_DISTINCTIVE_WORDS: usize = 3;

/// The lines of a failed command's output that could be errors. They may hold a secret, so are never stored or shown.
pub struct ErrorOutput {
    pub(super) lines: Vec<Vec<Word>>,
}

/// Where a note quotes the error.
#[derive(Clone, Copy)]
pub struct ErrorMatch {
    pub span: Span,
    pub strength: Strength,
}

/// How much a phrase tells. More distinctive words make it stronger, and the number of all words breaks a tie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Strength {
    pub distinctive_words: usize,
    pub words: usize,
}

/// What surrounds a phrase in a note. This has nothing to do with the user's settings.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    /// It is all of a quotation, a code span or a line.
    WholeQuotation,
    /// It is part of a longer sentence or quotation.
    RunningText,
}

/// Returns `None` if unrelated texts could share the phrase.
pub(super) fn strength(phrase: &[Word], setting: Setting) -> Option<Strength> {
    let has = |role| phrase.iter().any(|word| word.role == role);
    let distinctive = phrase.iter().filter(|word| word.is_distinctive()).count();
    let is_quoted = setting == Setting::WholeQuotation;
    let is_enough = if has(Role::Code) {
        true
    } else if has(Role::Failure) {
        // `import cycle not allowed` is enough, and so is `cannot find module sharp`. Three words with only one that
        // is distinctive, as in "does not implement", also occur in ordinary sentences. In quotes, even
        // `bad substitution` is meant as an error.
        let min_words = match setting {
            Setting::WholeQuotation => 2,
            Setting::RunningText if distinctive >= 2 => 3,
            Setting::RunningText => 4,
        };
        distinctive >= 1 && phrase.len() >= min_words
    } else {
        // "Another git process seems to be running" does not call itself an error. Its stop words show that it is a
        // message, and not a command or a log's fields.
        is_quoted && distinctive >= SURE_DISTINCTIVE_WORDS && has(Role::Filler)
    };
    is_enough.then_some(Strength { distinctive_words: distinctive, words: phrase.len() })
}

impl ErrorOutput {
    /// Returns `None` if no line is distinctive enough to be looked for.
    pub fn new(output: &str) -> Option<Self> {
        let output = without_colours(output);
        let mut seen = FxHashSet::default();
        let mut kept: Vec<Vec<Word>> = lines(&output)
            .map(|line| line.text.before(MAX_LINE_BYTES))
            .filter(|line| seen.insert(*line))
            .map(|line| words_in(line, Span::new(0, line.len())))
            .filter(|words| strength(words, Setting::WholeQuotation).is_some())
            .collect();
        if kept.len() > 2 * LINES_AT_EACH_END {
            kept.drain(LINES_AT_EACH_END..kept.len() - LINES_AT_EACH_END);
        }
        if kept.is_empty() { None } else { Some(Self { lines: kept }) }
    }

    /// Returns the strongest phrase in `within` that the output has too. Hidden text and comments do not count.
    pub fn find_in(&self, note: &Note, mask: &Mask, within: Span) -> Option<ErrorMatch> {
        let mut matches = Vec::new();
        for part in mask.public_parts(within) {
            let note_words = words_in(&note.text, part);
            for line in &self.lines {
                let phrases = shared_phrases(&note_words, line);
                matches.extend(phrases.into_iter().filter_map(|phrase| judge(note, phrase, line)));
            }
        }
        // `max_by_key` returns the last of equal matches, so `rev` makes the first one win.
        matches.into_iter().rev().max_by_key(|found| found.strength)
    }
}

/// Returns each longest run of `note_words` that `line` has too.
fn shared_phrases<'a>(note_words: &'a [Word], line: &[Word]) -> Vec<&'a [Word]> {
    let mut phrases = Vec::new();
    // The index in `note_words` at which the last phrase ended. A run that ends no later is part of that phrase.
    let mut covered_to = 0;
    for start in 0..note_words.len() {
        let rest = note_words.get(start..).unwrap_or_default();
        let length_from = |position: usize| {
            rest.iter().zip(line.iter().skip(position)).take_while(|(a, b)| a.text == b.text).count()
        };
        let length = (0..line.len()).map(length_from).max().unwrap_or(0);
        if length > 0 && start + length > covered_to {
            covered_to = start + length;
            phrases.extend(rest.get(..length));
        }
    }
    phrases
}

/// Decides whether a phrase of the note, which the output's `line` has too, is a quotation of that line.
fn judge(note: &Note, phrase: &[Word], line: &[Word]) -> Option<ErrorMatch> {
    let span = phrase.first()?.span.join(phrase.last()?.span);
    let strength = strength(phrase, setting_of(&note.text, span))?;
    let is_in_comment = span_at(&note.markdown.comments, span.start()).is_some();
    if is_in_comment
        || (strength.distinctive_words < SURE_DISTINCTIVE_WORDS && quotes_another_error(note, span, line))
    {
        return None;
    }
    Some(ErrorMatch { span, strength })
}

fn setting_of(text: &str, phrase: Span) -> Setting {
    let is_boundary = |c: char| "`\"“”\n\r".contains(c);
    let mut before = text.before(phrase.start()).chars().rev().take_while(|c| !c.is_alphanumeric());
    let mut after = text.after(phrase.end()).chars().take_while(|c| !c.is_alphanumeric());
    if before.any(is_boundary) && after.any(is_boundary) {
        Setting::WholeQuotation
    } else {
        Setting::RunningText
    }
}

/// Whether the phrase is in code, and the output's `line` has no more than half of that code's distinctive words. A
/// note on `ECONNREFUSED 127.0.0.1:5433` says nothing of `ECONNREFUSED 127.0.0.1:6379`.
fn quotes_another_error(note: &Note, phrase: Span, line: &[Word]) -> bool {
    let Some(code) = span_at(&note.markdown.code, phrase.start()) else { return false };
    // Of a fenced block, only the phrase's own line counts.
    let own_line = line_at(&note.text, phrase.start());
    let quotation = Span::new(code.start().max(own_line.start), code.end().min(own_line.end()));
    let mut quoted = words_in(&note.text, quotation);
    quoted.retain(Word::is_distinctive);
    let shared = quoted.iter().filter(|word| line.iter().any(|other| other.text == word.text)).count();
    !quoted.is_empty() && shared * 2 <= quoted.len()
}

/// Takes out a terminal's sequences, such as `ESC[31m`, whose last letter would join the next word.
fn without_colours(output: &str) -> String {
    let mut pieces = output.split("\u{1b}[");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once(char::is_alphabetic).map_or("", |(_, text)| text));
    std::iter::once(first).chain(rest).collect()
}
