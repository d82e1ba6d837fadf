//! How large a dialect lets a note's body be.

use crate::note::{Note, public_types, with_commas};

/// A rough estimate, as the agent's tokenizer is not at hand.
const CHARS_PER_TOKEN: usize = 4;
/// The size from which a note is costly to read, where its dialect sets no limit.
const LARGE_NOTE_BYTES: usize = 8_000;

/// Looks up the preset, such as `economy`, by which the ConKeeper dialect picks its limits. It is the `token_budget`
/// key of `.memory-config.md`: `None` without that file, and empty without the key. The look-up is a function so that
/// only the dialects that need the file read it.
pub type PresetLookup<'a> = &'a dyn Fn() -> Option<&'a str>;

/// The size of a note's body against its limit.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub used: usize,
    pub limit: usize,
    /// A lower size that the dialect prefers.
    pub preferred: Option<usize>,
    /// Whether the dialect sets the limit. If not, it is only the size from which a note is costly to read.
    pub is_hard_limit: bool,
    /// What the sizes count: `bytes` or `tokens`.
    pub unit: &'static str,
}

impl Budget {
    pub fn bytes(note: &Note, limit: usize) -> Self {
        Self { used: note.body().len(), limit, preferred: None, is_hard_limit: true, unit: "bytes" }
    }

    pub fn tokens(note: &Note, limit: usize) -> Self {
        let used = note.body().chars().count().div_ceil(CHARS_PER_TOKEN);
        Self { used, unit: "tokens", ..Self::bytes(note, limit) }
    }

    /// Returns the budget of a note with no written limit: the size at which it gets costly to read.
    pub fn large(note: &Note) -> Self {
        Self { is_hard_limit: false, ..Self::bytes(note, LARGE_NOTE_BYTES) }
    }

    /// Returns how many bytes of `body` fit in `limit` of this budget's unit.
    pub fn bytes_within(&self, body: &str, limit: usize) -> usize {
        match self.unit {
            "tokens" => body.char_indices().nth(limit * CHARS_PER_TOKEN).map_or(body.len(), |(at, _)| at),
            _ => limit,
        }
    }
}

// A budget holds no text of a note, so messages may show it unmasked.
public_types!(Budget);

impl std::fmt::Display for Budget {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} of {} {}", with_commas(self.used), with_commas(self.limit), self.unit)
    }
}
