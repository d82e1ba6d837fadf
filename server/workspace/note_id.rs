//! The handle by which a tree refers to one of its notes.

/// A position in one tree's list of notes. It means nothing in another tree, and is reused once its note is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NoteId(pub(super) u32);

impl NoteId {
    /// The lowest id, which the first note added to a tree gets.
    pub const FIRST: Self = Self(0);
}
