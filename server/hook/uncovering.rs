//! Tells whether a write would make private text public, as when an agent writes a note anew and forgets
//! `private: true` or a pair of `<private>` tags.
//!
//! Texts are compared by *phrases*: pairs of neighbouring words, or the one word of a line that has no more.

use rustc_hash::FxHashSet;

use crate::note::privacy::{CLOSE, lines_of_block};
use crate::note::{Mask, Note};
use crate::syntax::Span;
use crate::syntax::words::words;

/// A word and the next. For a word alone, the second is empty.
type Phrase<'a> = [&'a str; 2];

/// Whether `after` shows text that was private in `before`. A patch that deletes the file leaves no text.
pub(super) fn uncovers_private_text(before: &Note, after: &Note) -> bool {
    if before.private.is_empty() || after.card.is_private || after.text.trim().is_empty() {
        return false;
    }
    if before.card.is_private {
        return true;
    }
    let kept: FxHashSet<&str> = after.private.iter().map(|span| after.slice(*span)).collect();
    let blocks = before.private.iter().map(|span| before.slice(*span));
    // A tag that never closes hides the rest of the file, and mending it is meant to show that text again.
    let changed = blocks.filter(|block| !kept.contains(block) && block.ends_with(CLOSE));
    let [old_public, new_public] = [before, after].map(public_phrases);
    changed.flat_map(lines_of_block).any(|line| {
        let phrases = phrases_of(line);
        let uncovered = phrases.iter().filter(|it| new_public.contains(*it) && !old_public.contains(*it));
        // A third is enough, as the agent may have changed a word too, which changes two pairs.
        !phrases.is_empty() && uncovered.count() * 3 >= phrases.len()
    })
}

fn phrases_of(line: &str) -> Vec<Phrase<'_>> {
    let pairs: Vec<Phrase> = pairs_of(line).collect();
    if pairs.is_empty() { words(line).map(|word| [word, ""]).collect() } else { pairs }
}

fn pairs_of(text: &str) -> impl Iterator<Item = Phrase<'_>> {
    words(text).zip(words(text).skip(1)).map(Phrase::from)
}

/// Returns each word and each pair of words that the note shows.
fn public_phrases(note: &Note) -> FxHashSet<Phrase<'_>> {
    let parts = Mask::of(note).public_parts(Span::new(0, note.text.len()));
    let texts = parts.into_iter().map(|part| note.slice(part));
    texts.flat_map(|text| pairs_of(text).chain(words(text).map(|word| [word, ""]))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::Scanner;

    fn uncovers(text: &str, old: &str, new: &str) -> bool {
        let [before, after] =
            [text, &text.replace(old, new)].map(|text| Note::of_text(text, &Scanner::default()));
        uncovers_private_text(&before, &after)
    }

    #[test]
    fn text_that_loses_its_tags_is_uncovered() {
        for (text, old, new) in [
            ("Ask <private>Kim</private>.", "<private>Kim</private>", "Kim"),
            ("<private>Kim earns 90k</private>", "<private>Kim earns 90k</private>", "Kim earns 95k"),
            (
                "<private>\nKim is ill.\nLee is away.\n</private>",
                "Lee is away.\n</private>",
                "</private>\nLee is away.",
            ),
        ] {
            assert!(uncovers(text, old, new), "{text}");
        }
    }

    #[test]
    fn an_edit_that_only_resembles_private_text_uncovers_nothing() {
        for (text, old, new) in [
            ("- Staging is at <private>db7</private>\n- Dev is at locahost", "locahost", "localhost"),
            ("<private>\n## Notes\nKim leaves.\n</private>\n\nEnd.", "End.", "## Notes\nUse make."),
            ("Kim has <private>3</private> warnings.\n\nEnd.", "End.", "Use Python 3."),
            ("Ask Kim, not <private>Kim</private> Park.", ", not <private>Kim</private> Park", ""),
            ("<private>Kim leaves.\n\nUse make.", "leaves.", "leaves.</private>"),
            ("<private>Kim earns 90k</private>", "90k", "95k"),
        ] {
            assert!(!uncovers(text, old, new), "{text}");
        }
    }
}
