//! A MinHash signature of a note's wording, for finding near copies.
//!
//! Each pair of neighbouring words is hashed into one of `BINS` bins, which keeps its smallest hash. A band is a group
//! of `BINS_PER_BAND` bins. Only notes that agree on a whole band are compared, so the time grows in step with the
//! number of notes.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Kind, Mask, Note};
use crate::syntax::words::is_cjk;
use crate::syntax::{Slice, Span};

const BANDS: usize = 8;
const BINS_PER_BAND: usize = 3;
const BINS: usize = BANDS * BINS_PER_BAND;
/// A note with fewer word pairs gets no signature, as it could resemble another by chance.
const MIN_PAIRS: usize = 12;
/// Only this much of a body is hashed. Two notes that start alike for this long are alike enough to report.
const MAX_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signature([u16; BINS]);

impl Signature {
    /// Returns `None` for a note that is too short, is not current, or is neither a plain note nor a record.
    pub(super) fn of(note: &Note) -> Option<Self> {
        if !matches!(note.card.kind, Kind::Note | Kind::Record) || !note.card.status.is_current() {
            return None;
        }
        let mut minimums = [u32::MAX; BINS];
        let mut pairs = 0;
        for_each_pair(note, |hash| {
            pairs += 1;
            // The high half of the hash picks the bin, and the low half is the value that the bin may keep.
            let bin = ((hash >> 32) * BINS as u64) >> 32;
            if let Some(slot) = minimums.get_mut(bin as usize) {
                *slot = (*slot).min(hash as u32);
            }
        });
        // An empty bin borrows from the next full one, so that short notes compare fairly.
        let bin_value = |bin: usize| {
            let mut onward = minimums.iter().cycle().skip(bin).take(BINS);
            onward.find(|&&hash| hash != u32::MAX).map_or(0, |&hash| hash as u16)
        };
        if pairs >= MIN_PAIRS { Some(Self(std::array::from_fn(bin_value))) } else { None }
    }

    /// Returns one key for each band. A band is made of bins that lie far apart, as an empty bin borrows its
    /// neighbour's value. The key packs the band's number and its bins' values, 16 bits each.
    pub fn bands(&self) -> impl Iterator<Item = u64> {
        (0..BANDS).map(|band| {
            let values = self.0.iter().skip(band).step_by(BANDS);
            values.fold(band as u64, |packed, &value| packed << 16 | u64::from(value))
        })
    }

    /// Estimates the `overlap` of two notes from their signatures alone.
    pub fn agreement(&self, other: &Self) -> f32 {
        self.0.iter().zip(other.0).filter(|(a, b)| **a == *b).count() as f32 / BINS as f32
    }
}

/// Returns the hash of each pair of neighbouring words in the body, without secrets and private text.
pub fn word_pairs(note: &Note) -> FxHashSet<u64> {
    let mut pairs = FxHashSet::default();
    for_each_pair(note, |hash| _ = pairs.insert(hash));
    pairs
}

/// The share of all their word pairs that two notes have in common.
pub fn overlap(a: &FxHashSet<u64>, b: &FxHashSet<u64>) -> f32 {
    let shared = a.intersection(b).count();
    shared as f32 / (a.len() + b.len() - shared).max(1) as f32
}

/// Calls `visit` with a hash of each pair of neighbouring words. The first word is scrambled, so that order counts.
/// The rotations and multipliers in this file serve only to spread bits.
fn for_each_pair(note: &Note, mut visit: impl FnMut(u64)) {
    // These are the stretches of the body's start that hold no secret and no private text.
    let parts = Mask::of(note).public_parts(Span::locate(&note.text, note.body().before(MAX_BYTES)));
    let mut previous = 0u64;
    for part in parts {
        for word in word_hashes(note.slice(part)) {
            let first = std::mem::replace(&mut previous, word);
            visit(mix(first.rotate_left(23).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ word));
        }
    }
}

/// Returns a hash of each word, in lower case. This runs over every note, and a processor cannot predict where a word
/// ends. So the loop has no branch for it: the hash so far is always stored, and a word's end only moves the count
/// on.
fn word_hashes(text: &str) -> Vec<u64> {
    let ascii = &*ASCII_FOLDED;
    // A word and the gap after it take at least two bytes.
    let mut words = vec![0; text.len() / 2 + 1];
    let mut count = 0;
    let mut word = 0u64;
    // A letter of 0 ends the word. Each CJK character is a word of its own.
    let mut add = |letter: u64| {
        if let Some(slot) = words.get_mut(count) {
            *slot = word;
        }
        let ends_word = letter == 0;
        count += usize::from(ends_word & (word != 0));
        word = select_unpredictable(ends_word, 0, word.rotate_left(7) ^ letter);
    };
    for c in text.chars() {
        match ascii.get(c as usize) {
            Some(&folded) => add(folded.into()),
            None if is_cjk(c) => {
                add(c.into());
                add(0);
            }
            None if c.is_alphanumeric() => add(c.to_lowercase().next().unwrap_or(c).into()),
            None => add(0),
        }
    }
    add(0);
    words.truncate(count);
    words
}

/// Each letter and digit in lower case, and 0 for the rest: one look-up in place of three tests.
static ASCII_FOLDED: LazyLock<[u8; 128]> = LazyLock::new(|| {
    let fold = |byte: u8| if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { 0 };
    std::array::from_fn(|index| fold(index as u8))
});

/// Spreads every input bit over the whole hash, as the hash's high half picks a bin and its low half is the value.
fn mix(hash: u64) -> u64 {
    let hash = (hash ^ (hash >> 31)).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ (hash >> 29)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_the_same_in_any_case_and_between_any_marks() {
        assert_eq!(word_hashes("a Б c").len(), 3);
        assert_eq!(word_hashes("**Pool** — Größe, 连接x2!"), word_hashes("pool größe 连 接 X2"));
        assert_ne!(word_hashes("pool"), word_hashes("loop"));
    }
}
