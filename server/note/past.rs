//! Tells what a note says of the past from what it says of today. Only the second can go stale.

use super::{Card, Kind, Note};
use crate::syntax::text::{after_bullet, line_at};
use crate::syntax::words::words;
use crate::syntax::{Slice, Span};

/// A note with one of these words in its name, or in that of its folder, records what happened.
const HISTORY_NAMES: &str = "session sessions changelog history log logs journal diary postmortem retro retrospective \
    retrospectives handoff handoffs completed archive archived";

/// Words such as "was", "not" and "new" are left out: they stand by more paths that should exist than by gone ones.
const GONE_WORDS: &str = "removed removal deleted deletion moved renamed replaced replaces dropped gone former formerly \
    previously old legacy retired superseded obsolete deprecated migrated relocated";
const GONE_PHRASES: [&str; 7] =
    ["no longer", "used to", "not exist", "n't exist", "never existed", "split into", "merged into"];

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| word.eq_ignore_ascii_case(listed))
}

/// Whether the whole note is history or a decision, by its status, its kind or its name.
pub fn tells_of_the_past(card: &Card) -> bool {
    !card.status.is_current()
        || card.is_recap
        || matches!(card.kind, Kind::Record | Kind::RecordIndex | Kind::Transcript)
        || &*card.note_kind == "decision"
        || card.is_under("decisions")
        || (card.kind != Kind::Instruction && words(&card.rel).any(|word| is_among(word, HISTORY_NAMES)))
}

/// Whether the sentence around `mention` says that something has gone. Words in code do not count.
pub fn is_said_to_be_gone(note: &Note, mention: Span) -> bool {
    let sentence = note.slice(sentence_around(note, mention));
    let prose = words(sentence).filter(|word| !note.markdown.in_code(note.span_of(word).start()));
    let one_line = || sentence.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    prose.into_iter().any(|word| is_among(word, GONE_WORDS)) || {
        let sentence = one_line();
        GONE_PHRASES.iter().any(|phrase| sentence.contains(phrase))
    }
}

/// Returns the sentence that holds `mention`, across wrapped lines. An item, a row or a heading ends one.
pub fn sentence_around(note: &Note, mention: Span) -> Span {
    const FARTHEST: usize = 400;
    let text = note.text.as_str();
    let stands_alone =
        |line: &str| line.is_empty() || line.starts_with(['#', '|']) || line.starts_with("```");
    // Whether a sentence ends with the byte at this offset.
    let is_end = |&at: &usize| match text.byte(at) {
        Some(b'.' | b'!' | b'?') => {
            let is_short_form = ["e.g", "i.e", " vs"].iter().any(|it| text.before(at).ends_with(it));
            let rest = text.after(at + 1).trim_start_matches(['*', ')']);
            rest.starts_with(char::is_whitespace) && !is_short_form && !note.markdown.in_code(at)
        }
        Some(b'\n') => {
            let next = line_at(text, at + 1).text.trim();
            stands_alone(line_at(text, at).text.trim()) || stands_alone(next) || after_bullet(next).is_some()
        }
        _ => false,
    };
    let (first, last) = (mention.start().saturating_sub(FARTHEST), text.len().min(mention.end() + FARTHEST));
    let start = (first..mention.start()).rev().find(is_end).map_or(first, |at| at + 1);
    let end = (mention.end()..last).find(is_end).unwrap_or(last);
    Span::new(text.floor_char_boundary(start), text.floor_char_boundary(end))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::mentions::path_mentions;
    use crate::note::sample;

    #[test]
    fn only_a_mentions_own_sentence_can_say_that_it_is_gone() {
        let text = "We removed the loader, which lived in\n`a.rs`. Use `b.rs` and `old/c.rs`.\n\n\
            - `d.rs` no\n  longer exists\n- `e.rs` was new\n";
        let note = sample("a.md", text);
        let gone = path_mentions(&note).filter(|it| is_said_to_be_gone(&note, it.span));
        assert_eq!(gone.map(|it| it.path).collect::<Vec<_>>(), ["a.rs", "d.rs"]);
    }
}
