//! Returns a note's masked text, for MCP's tool that reads a note.

use super::error::BrowseError;
use crate::engine::Scope;
use crate::note::{PublicText, public_struct};
use crate::ops::error::Result;
use crate::ops::lookup::named_note;
use crate::syntax::Span;
use crate::syntax::text::{Line, content_start, lines};
use crate::workspace::{direct_successors, mask_in_tree, status};

#[derive(serde::Serialize)]
pub struct NoteText {
    pub path: PublicText,
    /// Such as `current`, `superseded` or `archived`.
    pub status: &'static str,
    /// The paths of the notes that directly replace it.
    pub superseded_by: Vec<PublicText>,
    /// The file line for line, with a mark in place of each secret and of private text.
    pub text: PublicText,
    /// The numbers of the first and the last line of `text`, counted from 1.
    pub first_line: usize,
    pub last_line: usize,
    /// How many lines the file has.
    pub line_count: usize,
    /// Whether `text` is only the start of one very long line.
    pub is_line_cut: bool,
}

public_struct!(NoteText: path, status, superseded_by, text, first_line, last_line, line_count, is_line_cut);

/// Returns the lines of the note that `name` means, from `first_line` on, that fit in `max_bytes`.
/// Lines count from 1, and 0 is taken as 1. If not even the first line fits, its start is returned. A private note is
/// refused.
pub fn read_note(scope: &Scope, name: &str, first_line: usize, max_bytes: usize) -> Result<NoteText> {
    let (tree, id) = named_note(scope, name)?;
    let note = tree.note(id);
    let path = scope.name(&tree.note(id).path);
    if let Some(reason) = &note.read_error {
        return Err(BrowseError::UnreadableNote { path, reason: reason.clone() }.into());
    }
    if note.card.is_private {
        return Err(BrowseError::Withheld(path).into());
    }
    let line_count = lines(&note.text).count();
    let first_line = first_line.max(1);
    // Line 1 of an empty file may be asked for.
    if first_line > line_count.max(1) {
        return Err(BrowseError::NoSuchLine { path, line_count }.into());
    }
    let mut rest = lines(&note.text).skip(first_line - 1);
    let first = rest.next().map(|line| line.whole()).unwrap_or_default();
    // A byte-order mark is left out.
    let start = first.start().max(content_start(&note.text));
    let limit = start + max_bytes;
    // `line.next` is the offset at which the following line starts.
    let more: Vec<Line> = rest.take_while(|line| line.next <= limit).collect();
    let end = more.last().map_or(note.text.floor_char_boundary(first.end().min(limit)), |line| line.next);
    let successors = direct_successors(tree, id).into_iter().map(|id| scope.name(&tree.note(id).path));
    Ok(NoteText {
        path,
        status: status(tree, id).name(),
        superseded_by: successors.collect(),
        text: mask_in_tree(tree, note).shown(Span::new(start, end.max(start))),
        first_line,
        last_line: first_line + more.len(),
        line_count,
        is_line_cut: end < first.end(),
    })
}
