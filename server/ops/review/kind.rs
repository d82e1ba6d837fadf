//! The kinds of item on the worklist.

use serde::Serialize;

/// What an item is about, the most harmful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemKind {
    Error,
    Cut,
    Outdated,
    NearCopy,
    SameSubject,
    Unfinished,
    Unreachable,
    LongIndexLine,
}

impl ItemKind {
    /// Stored ids are made from these names, so they never change.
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
