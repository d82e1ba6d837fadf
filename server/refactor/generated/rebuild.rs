//! The result of comparing a generated index with the files that it lists. There are two kinds of generated index: the
//! table of a log of decision records, and an Open Forge entrypoint.

use crate::change::{Edit, edits};
use crate::note::Note;
use crate::syntax::Span;

/// How an index differs from its files.
#[derive(Debug, Default)]
pub struct Rebuild {
    /// Where the finding about an outdated index is shown: the table's header, or the list's heading.
    pub anchor: Span,
    /// The whole generated part of the index, from `anchor` to the last row or entry.
    pub extent: Span,
    /// The edits that bring the index up to date. There are none if it is up to date already.
    pub edits: Vec<Edit>,
    /// How many lines are added, changed and removed.
    pub added: usize,
    pub changed: usize,
    pub removed_as_stale: usize,
    /// How many lines go because their note is private. They are counted apart, as the rule on private text reports
    /// them.
    pub removed_as_private: usize,
    /// How many cells and lines change although a person may have worded them, so that their words would be lost.
    pub overwritten_wordings: usize,
    /// How many of the changed rows differ from their record in the title alone.
    pub retitled: usize,
    /// Whether the rows were out of order.
    pub is_reordered: bool,
}

/// Which stale lines a rebuild may remove. Under `Only`, a title or tags that a person worded also stay as they are.
#[derive(Clone, Copy)]
pub(super) enum RebuildScope<'a> {
    /// The user asked for the rebuild, so any stale line may go.
    Full,
    /// Only the lines for the notes at these paths in the tree may go. A command such as `memls move` rebuilds the
    /// indexes around the notes that it changes, and passes the paths of those notes.
    Only(&'a [&'a str]),
}

impl RebuildScope<'_> {
    /// Whether a line may be removed. `is_its_file` says whether the line is for the file at a path.
    pub fn covers(self, is_its_file: impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Full => true,
            Self::Only(rels) => rels.iter().any(|rel| is_its_file(rel)),
        }
    }
}

/// Returns minimal edits that replace the lines in `extent` with `lines`. `extent` starts with the line break before
/// its first line, and ends before the line break of its last.
pub(super) fn replace_lines(note: &Note, extent: Span, lines: &[String]) -> Vec<Edit> {
    let new: String = lines.iter().flat_map(|line| [note.eol(), line]).collect();
    let edits = edits::between(note.slice(extent), &new);
    edits.into_iter().map(|edit| Edit { span: edit.span.shifted(extent.start()), ..edit }).collect()
}
