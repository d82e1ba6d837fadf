//! Measures how much of a text a write dropped. Text that was moved, rewrapped or reordered is not counted.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::history::Observed;
use crate::syntax::words::words;

/// Fewer words than this are a sentence, whose removal is an ordinary edit.
const SENTENCE_WORDS: usize = 12;
/// Fewer words than this can be reworded whole in an ordinary edit.
const PARAGRAPH_WORDS: usize = 40;
/// Dropping this many words is worth telling, however long the note is.
const PAGE_WORDS: usize = 300;

/// Returns the lines that the changes added to any file.
pub fn gained_lines(changes: &[Observed]) -> FxHashSet<&str> {
    let gained = changes.iter().flat_map(|change| {
        let old: FxHashSet<&str> = lines(change.before.as_deref().unwrap_or_default()).collect();
        lines(change.after.as_deref().unwrap_or_default()).filter(move |line| !old.contains(line))
    });
    gained.collect()
}

/// Returns the lines as they are compared: trimmed, and without the blank ones.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

pub struct DroppedText {
    /// How many lines of the old text are neither in the new text nor in another file.
    pub lines: usize,
    /// How many words of those lines do not reappear in an added line.
    words: usize,
    words_before: usize,
    words_after: usize,
}

impl DroppedText {
    /// `is_elsewhere` says whether a line of `before` lives on in another file.
    pub fn between(before: &str, after: &str, is_elsewhere: impl Fn(&str) -> bool) -> Self {
        let old: FxHashSet<&str> = lines(before).collect();
        let new: FxHashSet<&str> = lines(after).collect();
        let gone: Vec<&str> =
            lines(before).filter(|line| !new.contains(line) && !is_elsewhere(line)).collect();
        let mut added: FxHashMap<&str, usize> = FxHashMap::default();
        for word in lines(after).filter(|line| !old.contains(line)).flat_map(words) {
            *added.entry(word).or_default() += 1;
        }
        // Each occurrence of a word in an added line cancels one occurrence of that word in a removed line.
        let mut dropped = 0;
        for word in gone.iter().flat_map(|line| words(line)) {
            match added.get_mut(word) {
                Some(left @ 1..) => *left -= 1,
                _ => dropped += 1,
            }
        }
        let [words_before, words_after] = [before, after].map(|text| words(text).count());
        Self { lines: gone.len(), words: dropped, words_before, words_after }
    }

    /// Whether the loss is worth telling: half of the note or more, or a page of a long one. The more text is left, the
    /// likelier it is a rewording, so the more words must have gone.
    pub fn is_worth_telling(&self) -> bool {
        let is_most = self.words * 2 >= self.words_before;
        let min_dropped_words = match self.words_after {
            // Emptying a note is told however short it was.
            0 => 1,
            left if left * 2 <= self.words_before => SENTENCE_WORDS,
            _ => PARAGRAPH_WORDS,
        };
        (is_most && self.words >= min_dropped_words) || self.words >= PAGE_WORDS
    }

    /// Whether little was dropped: at most a quarter of the words, and less than a paragraph. This tells a moved note
    /// from a deleted one. A little is allowed because a move may change the note's name and a link.
    pub fn is_negligible(&self) -> bool {
        self.words * 4 <= self.words_before && self.words < PARAGRAPH_WORDS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(numbers: std::ops::Range<usize>) -> String {
        numbers.map(|number| format!("Step {number} of the deployment is done by hand.\n")).collect()
    }

    #[test]
    fn much_is_most_of_a_note_or_a_page_of_it() {
        let long = steps(0..30);
        for (before, after, is_worth_telling) in [
            (long.as_str(), "Fixed it.\n".to_owned(), true),
            (&long, steps(0..10), true),
            (&steps(0..200), steps(0..160), true),
            (&steps(0..3), "Fixed it.\n".to_owned(), true),
            ("Twenty.\n", String::new(), true),
            (&long, steps(0..25), false),
            (&long, long.replace('\n', " "), false),
            (&long, long.replace("Step", "Stage"), false),
            (&long, long.replace('\n', "\r\n"), false),
            ("Twenty.\n", "Thirty.\n".to_owned(), false),
            ("", String::new(), false),
        ] {
            assert_eq!(
                DroppedText::between(before, &after, |_| false).is_worth_telling(),
                is_worth_telling,
                "{after}"
            );
        }
    }

    #[test]
    fn text_that_moved_is_not_dropped() {
        assert!(DroppedText::between(&steps(0..30), "", |_| true).is_negligible());
    }
}
