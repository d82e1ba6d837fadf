//! The masked text that the model is given. Each passage has a vector, and each document one more for what it is about
//! as a whole: its *summary*, which is made from its name, its description and its first sentences.
//!
//! The model is the sentence model, which turns a text into a vector for its meaning. A *document* is a whole note, or
//! one item of a dialect whose items are found one by one, such as an atom.

use xxhash_rust::xxh3::xxh3_64;

use super::vectors::VectorId;
use crate::note::{Mask, Note};
use crate::syntax::text::{lines_in, one_line, span_at};
use crate::syntax::words::is_cjk;
use crate::syntax::{Slice, Span};

/// The most that a summary takes of the body.
pub const MAX_SUMMARY_BYTES: usize = 600;
/// If a note has fewer bytes of sentences, its summary takes all kinds of lines, such as headings, tables and code.
const MIN_SENTENCE_BYTES: usize = 150;
/// In a summary, the sentences weigh this much against 1 for the title and description. Those two are mostly terms that
/// search by words finds already.
const SENTENCES_WEIGHT: f32 = 2.0;

/// The texts behind one vector. The model embeds each text, and the vector is the weighted mean of the results.
pub struct EmbeddingText {
    pub texts: Vec<WeightedText>,
}

pub struct WeightedText {
    pub text: String,
    pub weight: f32,
}

impl EmbeddingText {
    /// Takes what the note is called and how it is described, then the start of its body. With `item`, the span of a
    /// dialect's item, it takes only that item's text.
    pub fn summary(note: &Note, mask: &Mask, item: Option<Span>) -> Self {
        let mut texts = Vec::new();
        if item.is_none() {
            let title = note.card.title.replace(['-', '_'], " ");
            texts.push(WeightedText {
                text: opening(&format!("{title}. {}", note.card.description)),
                weight: 1.0,
            });
        }
        // `sentences` skips headings, tables and code, so it is given 16 times as much text as a summary keeps.
        let start = note
            .span_of(note.slice(item.unwrap_or(note.span_of(note.body()))).before(16 * MAX_SUMMARY_BYTES));
        texts.push(match sentences(note, mask, start) {
            Some(text) => WeightedText { text: opening(&text), weight: SENTENCES_WEIGHT },
            None => WeightedText { text: opening(&public_text(note, mask, start)), weight: 1.0 },
        });
        texts.retain(|part| part.text.contains(char::is_alphabetic));
        Self { texts }
    }

    /// Takes the passage's text after its `context`: the headings above it, and the line that introduces its list.
    /// Returns `None` if that leaves no word, as in the middle of a long block of code.
    pub fn passage(note: &Note, mask: &Mask, context: &[Span], passage: Span) -> Option<Self> {
        /// The nearest headings say what a passage is about. More would drown it.
        const MAX_CONTEXT: usize = 2;
        let passage_words = readable_words(note, mask, passage);
        if !passage_words.contains(char::is_alphabetic) {
            return None;
        }
        let nearest = context.iter().skip(context.len().saturating_sub(MAX_CONTEXT));
        let mut parts: Vec<String> = nearest.map(|span| readable_words(note, mask, *span)).collect();
        parts.push(passage_words);
        Some(Self { texts: vec![WeightedText { text: parts.join(". "), weight: 1.0 }] })
    }

    /// Returns a hash of the texts, so that the same text is embedded only once, wherever it stands.
    pub fn id(&self) -> VectorId {
        let texts: Vec<&str> = self.texts.iter().map(|part| part.text.as_str()).collect();
        xxh3_64(texts.join("\n").as_bytes())
    }
}

/// Returns the words on one line, without what costs the model much time and tells it little: URLs, the `|---|` lines
/// of tables, and all but the start of a block of code. Search by words still finds those.
fn readable_words(note: &Note, mask: &Mask, span: Span) -> String {
    const MAX_CODE_BYTES: usize = 120;
    let mut kept = String::new();
    for line in lines_in(&note.text, span) {
        let code = span_at(&note.markdown.code, line.start);
        if code.is_some_and(|code| line.start > code.start() + MAX_CODE_BYTES) {
            continue;
        }
        for word in public_text(note, mask, line.span()).split_whitespace() {
            // Of `[plan](docs/plan.md)`, this keeps `[plan`.
            let word = word.split_once("](").map_or(word, |(link_text, _)| link_text);
            if word.contains(char::is_alphanumeric) && !word.contains("://") {
                kept.extend([if kept.is_empty() { "" } else { " " }, word]);
            }
        }
    }
    kept
}

/// Returns the first lines of running text, unless there is little. Headings, labels, tables and code are much
/// alike from note to note, and say little to the model.
fn sentences(note: &Note, mask: &Mask, span: Span) -> Option<String> {
    let mut text = String::new();
    for line in lines_in(&note.text, span) {
        if line.text.starts_with(['#', '|']) || note.markdown.in_fence(&note.text, line.start) {
            continue;
        }
        let words = public_text(note, mask, note.span_of(after_label(line.text)));
        if is_running_text(&words) {
            text += &words;
            text.push(' ');
        }
        if text.len() > MAX_SUMMARY_BYTES {
            break;
        }
    }
    (text.len() >= MIN_SENTENCE_BYTES).then_some(text)
}

/// Returns the line without a short bold label at its start, such as "**Why:**".
fn after_label(line: &str) -> &str {
    const MAX_LABEL_LEN: usize = 25;
    let bold =
        line.trim_start_matches([' ', '-', '>']).strip_prefix("**").and_then(|rest| rest.split_once("**"));
    bold.filter(|(label, _)| label.len() <= MAX_LABEL_LEN)
        .map_or(line, |(_, rest)| rest.trim_start_matches(':'))
}

/// Whether the line has enough plain words to be a sentence. Chinese and the like have no spaces, so two characters
/// count as a word.
fn is_running_text(line: &str) -> bool {
    const MIN_WORDS: usize = 5;
    let is_plain =
        |word: &&str| word.len() > 1 && word.trim_end_matches([',', '.']).chars().all(char::is_alphabetic);
    line.split_whitespace().filter(is_plain).count() + line.matches(is_cjk).count() / 2 >= MIN_WORDS
}

/// Leaves out hidden text and Markdown's marks.
fn public_text(note: &Note, mask: &Mask, span: Span) -> String {
    let text: String = mask.public_parts(span).iter().map(|part| note.slice(*part)).collect();
    text.replace(['*', '`', '#', '|'], "")
}

/// Returns the first words, on one line.
fn opening(text: &str) -> String {
    let line = one_line(text);
    let most = line.before(MAX_SUMMARY_BYTES);
    most.before(most.rfind(' ').filter(|_| most.len() < line.len()).unwrap_or(most.len())).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    fn body_of(text: &str) -> String {
        let note = sample("a.md", text);
        EmbeddingText::summary(&note, &Mask::withholding(&note, Vec::new()), None).texts.pop().unwrap().text
    }

    #[test]
    fn sentences_stand_for_a_note_that_has_enough_of_them() {
        let frame =
            "# Pool\n\n**Date**: 2026\n\n| a row of the big table |\n\n```\nrun all of the tests now\n```\n";
        let sentence = "Five workers share the pool, and each holds four connections at most.";
        let long = format!("{frame}{}", format!("**Why:** {sentence}<private> Walnut</private>\n").repeat(3));
        assert_eq!(body_of(&long), [sentence; 3].join(" "));
        assert!(body_of(&format!("{frame}{sentence}\n")).starts_with("Pool Date: 2026 a row"));
    }
}
