//! The kinds of item that `memls review` lists.

use serde::Serialize;

/// What an item is about, the most harmful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemKind {
    /// A finding with the severity `error` that has no kind of its own, such as a secret.
    Error,
    /// Text that an agent does not load, as past the limit of an index.
    Cut,
    /// A note that no longer holds, as when it mentions what the code has lost.
    Outdated,
    /// Notes with nearly the same words.
    NearCopy,
    /// Two notes that make a claim on one subject, and may disagree.
    SameSubject,
    /// An old note that still says that its work is in progress.
    Unfinished,
    /// A note that nothing leads to from `MEMORY.md`.
    Unreachable,
    /// An entry that takes too much of its index.
    LongIndexLine,
}

impl ItemKind {
    pub const ALL: [Self; 8] = [
        Self::Error,
        Self::Cut,
        Self::Outdated,
        Self::NearCopy,
        Self::SameSubject,
        Self::Unfinished,
        Self::Unreachable,
        Self::LongIndexLine,
    ];

    /// Whether an item of this kind is about how its notes compare, and not about a fault that each of them has.
    pub fn compares_notes(self) -> bool {
        matches!(self, Self::NearCopy | Self::SameSubject)
    }

    /// Returns the name that is shown. The ids in `.memls-dismissed` are made from these names, so they never change.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Cut => "cut",
            Self::Outdated => "outdated",
            Self::NearCopy => "near-copy",
            Self::SameSubject => "same-subject",
            Self::Unfinished => "unfinished",
            Self::Unreachable => "unreachable",
            Self::LongIndexLine => "long-index-line",
        }
    }
}

impl Serialize for ItemKind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
