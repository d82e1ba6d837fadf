//! Masks all the texts of one session together, before any of them is cut or indexed.
//!
//! Each text is scanned alone, so a `<private>` that is never closed hides only the rest of its own message. What was
//! found is then hidden in the other texts too. After `password: x7!kq2Lm` from the user, the agent's
//! `I will use x7!kq2Lm` has no label to give the secret away.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use rustc_hash::FxHashMap;

use super::note_phrases::{NotePhrases, is_long, sentences};
use super::short_values::ShortValues;
use crate::note::{Mask, Note, PublicText, privacy};
use crate::secrets::{Scanner, Secret, copies, merged};
use crate::syntax::text::{join_overlapping, one_line};
use crate::syntax::{Slice, Span};

/// What stands before the words of a line, and is left out when they are repeated: a reading tool's `12→`, grep's
/// `notes.md:12:` or `notes.md:`, a patch's `+`, or a list's `-`.
static LINE_PREFIX: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^(?:\S+?\.\w+[:-])?(?:\d+(?:[\t→:|-]|\. |\.?$))?[\s+*#-]*").ok());

/// Returns each of `texts` with its secrets redacted and its private parts left out. So is what it repeats of
/// the private `notes`. `questions` leads from the position of an answer in `texts` to that of its question.
pub(super) fn mask_together(
    texts: &[String],
    questions: &FxHashMap<usize, usize>,
    notes: &[&NotePhrases],
    scanner: &Scanner,
) -> Vec<PublicText> {
    let mut joined = String::new();
    let mut spans = Vec::with_capacity(texts.len());
    let mut secrets = Vec::new();
    let mut private = Vec::new();
    for (position, text) in texts.iter().enumerate() {
        let start = joined.len();
        let shifted = |secret: Secret| Secret { span: secret.span.shifted(start), ..secret };
        let mut found = scanner.scan(text);
        if let Some(question) = questions.get(&position).and_then(|question| texts.get(*question)) {
            found.extend(scanner.scan_answer(question, text));
        }
        secrets.extend(merged(found).into_iter().map(shifted));
        private.extend(private_blocks(text).into_iter().map(|block| block.shifted(start)));
        spans.push(Span::sized(start, text.len()));
        joined.extend([text, "\n"]);
    }
    private.extend(private_repeats(&joined, &private, notes));
    // `Mask` works on a note, so the joined texts are presented as one.
    let note = Note {
        secret_copies: copies(&joined, &secrets).into(),
        secrets: secrets.into(),
        private: join_overlapping(private).into(),
        text: Arc::new(joined),
        ..Note::default()
    };
    let mask = Mask::of(&note);
    spans.into_iter().map(|span| mask.public(span).map(|text| text.trim().to_owned())).collect()
}

/// Returns the private blocks of one text, in order. Unlike in a note, a closed pair of tags counts in code too: people
/// paste logs in fences and leave stray backticks, and no finding tells them that the tags then hide nothing.
fn private_blocks(text: &str) -> Vec<Span> {
    if !privacy::has_tag(text) {
        return Vec::new();
    }
    join_overlapping([privacy::scan_text(text).blocks, privacy::closed_pairs(text)].concat())
}

/// Returns the places where `text` has a whole line or sentence of one of its private `blocks`, however it is wrapped,
/// or the short value that is all of a block, or a phrase of the private `notes`.
fn private_repeats(text: &str, blocks: &[Span], notes: &[&NotePhrases]) -> Vec<Span> {
    if blocks.is_empty() && notes.iter().all(|phrases| phrases.is_empty()) {
        return Vec::new();
    }
    let unwrapped = Unwrapped::new(text);
    // `copies` finds the repeats of secrets, so each phrase is added after the text and passed as if it were a secret.
    let mut searched = unwrapped.text.clone();
    let mut as_secrets = Vec::new();
    for phrase in blocks.iter().flat_map(|block| phrases_of(block.of(text))) {
        searched.push('\n');
        as_secrets.push(Secret { span: Span::sized(searched.len(), phrase.len()), name: "private".into() });
        searched.push_str(&phrase);
    }
    let repeats = copies(&searched, &as_secrets).into_iter().map(|found| found.copy.span);
    let mut repeats: Vec<Span> = repeats.filter(|span| span.end() <= unwrapped.text.len()).collect();
    let values = ShortValues::among(blocks.iter().filter_map(|block| only_line_of(block.of(text))));
    repeats.extend(values.places_in(&unwrapped.text));
    repeats.extend(notes.iter().flat_map(|phrases| phrases.places_in(&unwrapped.text)));
    repeats.into_iter().map(|span| unwrapped.as_written(span)).collect()
}

/// Returns the line of a private block that has only one.
fn only_line_of(block: &str) -> Option<String> {
    let mut lines: Vec<&str> = privacy::lines_of_block(block).collect();
    // In a reading tool's output, `<private>`, `Bob` and `</private>` give the two lines `2→Bob` and `3→`.
    if block.contains('\n') {
        let bare_lines = lines.iter().map(|line| without_line_prefix(line));
        let bare_lines: Vec<&str> = bare_lines.filter(|line| !line.is_empty()).collect();
        if !bare_lines.is_empty() {
            lines = bare_lines;
        }
    }
    let [line] = lines.as_slice() else { return None };
    Some(one_line(line.trim_matches(|c: char| !c.is_alphanumeric())))
}

/// Returns the lines and the sentences of a private block, each with single spaces between its words.
fn phrases_of(block: &str) -> Vec<String> {
    let lines: Vec<&str> = privacy::lines_of_block(block).collect();
    let bare_lines: Vec<&str> = lines.iter().map(|line| without_line_prefix(line)).collect();
    let paragraph = bare_lines.join(" ");
    // A heading or a list's item may have no full stop, and `paragraph` then joins it to the next line's first sentence.
    let within_lines = bare_lines.iter().copied().flat_map(sentences).filter(|sentence| is_long(sentence));
    let phrases = lines.iter().chain(&bare_lines).copied().chain(sentences(&paragraph)).chain(within_lines);
    // A reply that quotes a sentence often leaves out its full stop.
    phrases.map(|phrase| one_line(phrase.trim_end_matches(['.', '!', '?']))).collect()
}

fn without_line_prefix(line: &str) -> &str {
    let prefix = LINE_PREFIX.as_ref().and_then(|pattern| pattern.find(line));
    line.after(prefix.map_or(0, |prefix| prefix.end()))
}

/// A text with one space after each word, in place of its line breaks, indents and the `>` of its quotations.
struct Unwrapped {
    text: String,
    words: Vec<WordStart>,
}

/// The offsets at which one word starts.
struct WordStart {
    unwrapped: usize,
    written: usize,
}

impl Unwrapped {
    fn new(written: &str) -> Self {
        let mut text = String::with_capacity(written.len());
        let mut words = Vec::new();
        for word in written.split(|c: char| c.is_whitespace() || c == '>').filter(|word| !word.is_empty()) {
            words.push(WordStart { unwrapped: text.len(), written: Span::locate(written, word).start() });
            text.extend([word, " "]);
        }
        Self { text, words }
    }

    /// Returns where a span of the unwrapped text lies in the text as it was written.
    fn as_written(&self, span: Span) -> Span {
        let written_offset = |offset: usize| {
            let started = self.words.partition_point(|word| word.unwrapped <= offset);
            let word = self.words.get(started.saturating_sub(1));
            word.map_or(offset, |word| word.written + offset - word.unwrapped)
        };
        Span::new(written_offset(span.start()), written_offset(span.end()))
    }
}
