//! Hands a note to a client that may see memory and nothing else.

use std::path::Path;

use crate::engine::Scope;
use crate::host::Purpose;
use crate::note::{PublicText, public_struct};
use crate::ops::error::{Error, Result};
use crate::syntax::paths::{is_markdown, name_of};
use crate::syntax::text::{content_start, lines};
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Tree, direct_successors, mask_of, status};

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
    let (note, path) = (tree.note(id), scope.name(&tree.note(id).path));
    if let Some(reason) = &note.skipped {
        return Err(Error::UnreadableNote(path, reason.clone()));
    }
    if note.card.is_private {
        return Err(Error::Withheld(path));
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

/// Finds a note by its path, or by its path within its tree, as an index links it. Only notes that are known
/// already are looked at, so no name can have another file read.
fn notes_at<'a>(scope: &Scope<'a>, name: &str) -> Vec<(&'a Tree, NoteId)> {
    let workspace = scope.workspace;
    let path = workspace.known_path(&workspace.layout.environment.expand(scope.cwd, name));
    let mut found = Vec::from_iter(workspace.find(&path));
    if found.is_empty() && !workspace.disk().exists(&path) {
        found.extend(workspace.trees().filter_map(|tree| Some((tree, tree.at(name)?))));
    }
    found.retain(|&(tree, id)| is_served(scope, tree, id));
    found
}

/// Like `notes_at`, for a name that must mean one note. It may lack its `.md`.
pub fn named_note<'a>(scope: &Scope<'a>, name: &str) -> Result<(&'a Tree, NoteId)> {
    let mut found = notes_at(scope, name);
    if found.is_empty() {
        found = notes_at(scope, &format!("{name}.md"));
    }
    match found.as_slice() {
        [] => Err(Error::NotInMemory(PublicText::from_outside(name))),
        [only] => Ok(*only),
        several => {
            let paths = several.iter().map(|(tree, id)| scope.name(&tree.note(*id).path));
            Err(Error::SeveralNotes(PublicText::join(paths, ", ")))
        }
    }
}

/// Finds the note at the absolute `path`, if it `is_served`.
pub fn find_served<'a>(scope: &Scope<'a>, path: &Path) -> Option<(&'a Tree, NoteId)> {
    scope.workspace.find(path).filter(|&(tree, id)| is_served(scope, tree, id))
}

/// Whether the file is memory in its own right. A symbolic link or an import can name any file of the machine,
/// and whoever wrote the repository chose it.
pub fn is_served(scope: &Scope, tree: &Tree, id: NoteId) -> bool {
    let (workspace, note) = (scope.workspace, tree.note(id));
    let real = workspace.disk().real_path(&note.path);
    let is_own_note_of = |tree: &Tree| {
        let Ok(rel) = real.strip_prefix(&tree.real_root) else { return false };
        let Some(id) = tree.at_path(&tree.root.join(rel)) else { return false };
        let is_other_text = tree.note(id).purpose == Some(Purpose::Import) && !is_markdown(name_of(&real));
        !is_other_text && (tree.is_dedicated || real.starts_with(workspace.disk().real_path(scope.cwd)))
    };
    is_own_note_of(tree) || workspace.trees().any(is_own_note_of)
}
