//! Tells text that a note shows as an example from text that a tool left in it, for the `elided-content` and
//! `tool-residue` rules.

use crate::note::Note;
use crate::syntax::text::{Line, after_bullet, lines_above};
use crate::syntax::words::words;

/// Returns the nearest lines above `line` that are not blank, the nearest first.
pub(super) fn text_above<'a>(note: &'a Note, line: Line<'a>) -> impl Iterator<Item = Line<'a>> {
    const MAX_LINES: usize = 20;
    lines_above(&note.text, note.body_start(), line).take(MAX_LINES).filter(|line| !line.is_blank())
}

/// Whether the line is in a block quote, or follows an introduction such as "Never write placeholders like:".
pub(super) fn is_shown_as_example(note: &Note, line: Line) -> bool {
    // An introduction ends in a colon and has one of these words. `don` is what is left of "don't" as a word.
    const INTRODUCTION_WORDS: [&str; 13] = [
        "placeholder",
        "placeholders",
        "example",
        "examples",
        "like",
        "such",
        "never",
        "avoid",
        "don",
        "not",
        "forbidden",
        "bad",
        "wrong",
    ];
    let is_item = |line: &Line| after_bullet(line.text).is_some();
    // The introduction of a list stands above all its items, so the items above `line` are passed over.
    let is_sibling = |above: &Line| is_item(&line) && is_item(above) && above.indent() >= line.indent();
    let introduces = |above: Line| {
        above.text.trim_end_matches(['*', '_', ' ']).ends_with(':')
            && words(above.text)
                .any(|word| INTRODUCTION_WORDS.iter().any(|cue| word.eq_ignore_ascii_case(cue)))
    };
    line.text.trim_start().starts_with('>')
        || text_above(note, line).find(|above| !is_sibling(above)).is_some_and(introduces)
}
