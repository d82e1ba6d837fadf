//! Returns a note's masked text, for MCP's tool that reads a note.

use super::error::BrowseError;
use crate::engine::Scope;
use crate::note::{PublicText, public_struct};
use crate::ops::error::Result;
use crate::ops::lookup::named_note;
use crate::syntax::text::{content_start, lines};
use crate::syntax::{Slice, Span};
use crate::workspace::{direct_successors, mask_of, status};

#[derive(serde::Serialize)]
pub struct NoteText {
    pub path: PublicText,
    pub status: &'static str,
    pub superseded_by: Vec<PublicText>,
    /// The file line for line, with a mark in place of each secret and of private text.
    pub text: PublicText,
    /// If the text is cut short, the line in or before which it stops, and how many the file has.
    pub cut: Option<(usize, usize)>,
}

public_struct!(NoteText: path, status, superseded_by, text, cut);

/// Returns about the first `max_bytes` of the note that `name` means.
pub fn read_note(scope: &Scope, name: &str, max_bytes: usize) -> Result<NoteText> {
    let (tree, id) = named_note(scope, name)?;
    let note = tree.note(id);
    let path = scope.name(&tree.note(id).path);
    if let Some(reason) = &note.skipped {
        return Err(BrowseError::UnreadableNote(path, reason.clone()).into());
    }
    if note.card.is_private {
        return Err(BrowseError::Withheld(path).into());
    }
    let end = end_within(&note.text, max_bytes);
    let successors = direct_successors(tree, id).into_iter().map(|id| scope.name(&tree.note(id).path));
    let line_of_cut = || note.text.before(end).matches('\n').count() + 1;
    Ok(NoteText {
        path,
        status: status(tree, id).name(),
        superseded_by: successors.collect(),
        text: mask_of(tree, note).shown(Span::new(content_start(&note.text), end)),
        cut: (end < note.text.len()).then(|| (line_of_cut(), lines(&note.text).count())),
    })
}

/// Returns where to stop: after a whole line, unless that would give up half of the room.
fn end_within(text: &str, max_bytes: usize) -> usize {
    if text.len() <= max_bytes {
        return text.len();
    }
    let end = text.floor_char_boundary(max_bytes);
    text.before(end).rfind('\n').filter(|&at| at > max_bytes / 2).map_or(end, |at| at + 1)
}
