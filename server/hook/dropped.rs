//! Measures how much of a text a write dropped. Text that was moved, wrapped anew or put in another order stays.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::history::Observed;
use crate::syntax::words::words;

/// Fewer words than this are a sentence, whose removal is an ordinary edit.
const A_SENTENCE: usize = 12;
/// Fewer words than this can be reworded whole in an ordinary edit.
const A_PARAGRAPH: usize = 40;
/// This many words are much, however long the note is.
const A_PAGE: usize = 300;

/// Returns the lines that the changes added to any file.
pub fn gained_lines(changes: &[Observed]) -> FxHashSet<&str> {
    let gained = changes.iter().flat_map(|change| {
        let old: FxHashSet<&str> = lines(change.before.as_deref().unwrap_or_default()).collect();
        lines(change.after.as_deref().unwrap_or_default()).filter(move |line| !old.contains(line))
    });
    gained.collect()
}

pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

pub struct Dropped {
    /// The lines that are no longer there as they were.
    pub lines: usize,
    words: usize,
    words_before: usize,
    words_after: usize,
}

impl Dropped {
    /// `is_elsewhere` says whether a line of `before` lives on in another file.
    pub fn between(before: &str, after: &str, is_elsewhere: impl Fn(&str) -> bool) -> Self {
        let (old, new): (FxHashSet<&str>, FxHashSet<&str>) =
            (lines(before).collect(), lines(after).collect());
        let gone: Vec<&str> =
            lines(before).filter(|line| !new.contains(line) && !is_elsewhere(line)).collect();
        let mut added: FxHashMap<&str, usize> = FxHashMap::default();
        for word in lines(after).filter(|line| !old.contains(line)).flat_map(words) {
            *added.entry(word).or_default() += 1;
        }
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

    pub fn is_much(&self) -> bool {
        let is_most = self.words * 2 >= self.words_before;
        let least = match self.words_after {
            0 => 1,
            left if left * 2 <= self.words_before => A_SENTENCE,
            _ => A_PARAGRAPH,
        };
        (is_most && self.words >= least) || self.words >= A_PAGE
    }

    /// Whether next to nothing was dropped. A note that moves may have its name and a link changed.
    pub fn is_little(&self) -> bool {
        self.words * 4 <= self.words_before && self.words < A_PARAGRAPH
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
        for (before, after, is_much) in [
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
            assert_eq!(Dropped::between(before, &after, |_| false).is_much(), is_much, "{after}");
        }
    }

    #[test]
    fn text_that_moved_is_not_dropped() {
        assert!(Dropped::between(&steps(0..30), "", |_| true).is_little());
    }
}
