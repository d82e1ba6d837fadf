//! Finds where a session repeats a line or a sentence of a private note.
//!
//! A whole note has much that any text may have, such as `## Next steps`, `type: user` or `cargo test`. So only its
//! *telling* phrases are sought: those that are unlikely to stand in a session by chance. The search is built once, and
//! serves all sessions.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::short_values::{COMMON_WORDS, is_whole_word};
use crate::note::privacy::{CLOSE, OPEN};
use crate::syntax::front_matter::FrontMatter;
use crate::syntax::text::{after_bullet, is_code_fence, lines, one_line};
use crate::syntax::words::{date_shape, is_among, words};
use crate::syntax::{Slice, Span};

/// A shorter phrase stands anywhere by chance.
const MIN_BYTES: usize = 5;
/// A phrase with this many words is *long*. It is hidden in any letter case, and whatever it starts with.
const MIN_WORDS_OF_LONG_PHRASE: usize = 4;
/// A number of up to this many digits, as in `Step 2`, tells nothing.
const MAX_DIGITS_OF_COUNT: usize = 2;
/// The words of the usual headings, labels and front matter.
const TEMPLATE_WORDS: &str = "a action actions active apply background changes completed consequences context current \
    decision decisions description details done example examples feedback findings follow goal goals i important \
    investigated issues items key learned lessons links log memory metadata name next note notes open overview plan \
    points private problem project questions reference references related request result results see setup solution \
    state status step steps summary tasks testing tests title todo type usage user";

#[derive(Default)]
pub(super) struct NotePhrases {
    phrases: Vec<String>,
    /// Finds `phrases` in any letter case. `None` if there are none.
    search: Option<AhoCorasick>,
}

impl NotePhrases {
    /// Each of `texts` is a private note, or a private block of a note.
    pub fn of(texts: &[String]) -> Self {
        let mut distinct = BTreeSet::new();
        for text in texts {
            distinct.extend(telling_phrases(text));
            // A pasted log may have colour codes or other control characters, which a quotation leaves out.
            let visible = anstream::adapter::strip_str(text).to_string();
            if visible != *text {
                distinct.extend(telling_phrases(&visible));
            }
        }
        if distinct.is_empty() {
            return Self::default();
        }
        let phrases = Vec::from_iter(distinct);
        let mut builder = AhoCorasick::builder();
        // This kind of automaton is the quickest to build, and stays small however long a phrase is.
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Self { search: builder.build(&phrases).ok(), phrases }
    }

    pub fn is_empty(&self) -> bool {
        self.phrases.is_empty()
    }

    /// Returns where `text`, which has single spaces between its words, has one of the phrases.
    pub fn places_in(&self, text: &str) -> Vec<Span> {
        let mut places = Vec::new();
        for hit in self.search.iter().flat_map(|search| search.find_overlapping_iter(text)) {
            let span = Span::from(hit.range());
            let Some(phrase) = self.phrases.get(hit.pattern().as_usize()) else { continue };
            if is_long(phrase) || (span.of(text) == phrase && is_whole_word(text, span)) {
                places.push(span);
            }
        }
        places
    }
}

fn telling_phrases(note: &str) -> Vec<String> {
    let text = note.replace(OPEN, "\n").replace(CLOSE, "\n").replace('>', " ");
    let body_start = FrontMatter::end_in(&text);
    let mut paragraphs: Vec<Vec<&str>> = lines(text.before(body_start)).map(|line| vec![line.text]).collect();
    paragraphs.extend(paragraphs_of(text.after(body_start)));
    // Where the whole body is quoted, even its ordinary lines are hidden.
    let mut phrases = vec![one_line(text.after(body_start))];
    for paragraph in paragraphs {
        let joined = one_line(&paragraph.join(" "));
        for piece in paragraph.into_iter().chain(sentences(&joined)) {
            let forms = quoted_forms(piece).into_iter().map(|form| one_line(without_punctuation(form)));
            phrases.extend(forms);
        }
    }
    phrases.retain(|phrase| is_telling(phrase));
    phrases
}

/// Groups the lines that belong together. A heading and a list's item each start a group.
fn paragraphs_of(body: &str) -> Vec<Vec<&str>> {
    let mut paragraphs: Vec<Vec<&str>> = Vec::new();
    let mut is_open = false;
    for line in lines(body).map(|line| line.text.trim()) {
        if line.is_empty() || is_code_fence(line) {
            is_open = false;
            continue;
        }
        let is_heading = line.starts_with('#');
        match paragraphs.last_mut() {
            Some(last) if is_open && !is_heading && after_bullet(line).is_none() => last.push(line),
            _ => paragraphs.push(vec![line]),
        }
        is_open = !is_heading;
    }
    paragraphs
}

/// Splits a line after each mark that ends a sentence.
pub(super) fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let pieces = line.split(". ").flat_map(|piece| piece.split("! ")).flat_map(|piece| piece.split("? "));
    pieces.flat_map(|piece| piece.split(['。', '！', '？']))
}

/// Returns the ways in which a line is quoted: whole, without its bullet or `#`, without a label such as `**Why:**` or
/// `description:`, or as one cell of a table.
fn quoted_forms(line: &str) -> Vec<&str> {
    let bare = after_bullet(line).unwrap_or(line).trim_start_matches('#');
    let mut forms = vec![line, bare];
    forms.extend(bare.split_once(":** ").or_else(|| bare.split_once(": ")).map(|(_label, value)| value));
    forms.extend(bare.split('|'));
    forms
}

/// A quotation often leaves out the full stop, the emphasis or the quotes at a phrase's ends.
fn without_punctuation(phrase: &str) -> &str {
    phrase.trim().trim_matches(['*', '"', '\'']).trim_end_matches(['.', '!', '?', ':', '。', '*'])
}

pub(super) fn is_long(phrase: &str) -> bool {
    words(phrase).count() >= MIN_WORDS_OF_LONG_PHRASE
}

fn is_telling(phrase: &str) -> bool {
    let is_ordinary = |word: &str| {
        let is_count = word.len() <= MAX_DIGITS_OF_COUNT && word.bytes().all(|byte| byte.is_ascii_digit());
        is_count || is_among(word, COMMON_WORDS) || is_among(word, TEMPLATE_WORDS)
    };
    let is_date = date_shape(phrase) == Some(phrase);
    // Every project has template headings of its own, such as `## Evidence`, which no list could name.
    let is_one_word_heading = phrase.starts_with("##") && phrase.split(' ').count() == 2 && !is_long(phrase);
    if phrase.len() < MIN_BYTES || is_date || is_one_word_heading || words(phrase).all(is_ordinary) {
        return false;
    }
    // A few words in lower case are mostly a command, or the end of a wrapped sentence.
    let stands_alone = phrase.contains(' ') && !phrase.starts_with(char::is_lowercase);
    let has_value = phrase.contains(|c: char| c.is_ascii_digit() || c == '@' || c == ':');
    is_long(phrase) || stands_alone || has_value
}
