//! The phrases by which a private note can be recognised: its name, title and description. A tree indexes them, and
//! `privacy.rs` looks for them in public indexes.

use crate::note::{Kind, Note};
use crate::syntax::Slice;
use crate::syntax::text::one_line;
use crate::syntax::words::words;

/// Only the start of a long description is indexed.
const MAX_PHRASE_CHARS: usize = 120;
/// A phrase longer than this loses its last word. The cut at `MAX_PHRASE_CHARS` may have split that word, and an
/// index's summary of the phrase may be cut short too.
const LONG_PHRASE_BYTES: usize = 100;

/// Returns the words in lower case with one space around each, as in ` pay review `. One such text then contains
/// another only by whole words.
pub(super) fn padded_words(text: &str) -> String {
    format!(" {} ", words(&text.to_lowercase()).collect::<Vec<_>>().join(" "))
}

/// Returns the first of the padded words, then the first two, and so on: ` a `, ` a b `, ` a b c `.
pub(super) fn openings(padded: &str) -> impl Iterator<Item = &str> {
    padded.match_indices(' ').skip(1).map(|(at, _)| padded.before(at + 1))
}

/// Returns the note's name, title and description as `padded_words`. A phrase that its path gives away already is
/// left out, as `pay review` is for `pay-review.md`. The exception is a decision record's title of several words,
/// which stays private even if the file is named after it: a log's index may show that title beside only the
/// record's number, with no path.
pub(super) fn private_phrases(note: &Note) -> Vec<String> {
    let keys = ["name", "title", "description"];
    let values = keys.into_iter().filter_map(|key| note.value(key)).map(|value| one_line(&value.text));
    let heading = crate::note::record::record_heading(note).map(|heading| heading.title.to_owned());
    let is_record = note.card.kind == Kind::Record;
    let path_words = padded_words(note.rel());
    let phrases = values
        .chain(heading)
        .map(|text| padded_words(&text.chars().take(MAX_PHRASE_CHARS).collect::<String>()));
    let trim_if_long =
        |phrase: String| match phrase.trim_end().rfind(' ').filter(|_| phrase.len() > LONG_PHRASE_BYTES) {
            Some(end) => phrase.before(end + 1).to_owned(),
            None => phrase,
        };
    let is_record_title = |phrase: &str| is_record && phrase.trim().contains(' ');
    let is_private = |phrase: &String| {
        !phrase.trim().is_empty() && (!path_words.contains(phrase) || is_record_title(phrase))
    };
    phrases.map(trim_if_long).filter(is_private).collect()
}
