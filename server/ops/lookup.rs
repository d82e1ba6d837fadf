//! Finds the note that a client names, for the front ends that may show memory and no other file: MCP and the viewer.

use std::path::Path;

use super::error::{Error, Result};
use crate::engine::Scope;
use crate::host::Purpose;
use crate::note::PublicText;
use crate::syntax::paths::{is_markdown, name_of};
use crate::workspace::{NoteId, Tree};

/// The name does not mean exactly one note.
#[derive(Debug, thiserror::Error)]
pub enum LookupError {
    /// This holds the name as the client gave it.
    #[error("{0} is not a note in this project's memory; a search gives the paths of those that are")]
    NotInMemory(PublicText),
    /// This holds the paths of the notes that have the name, with commas between them.
    #[error("several notes have that name; choose one of {0}")]
    SeveralNotes(PublicText),
}

impl From<LookupError> for Error {
    fn from(reason: LookupError) -> Self {
        Self::failed(reason)
    }
}

/// Finds a note by its path, or by its path within its tree, as an index links it. Only the workspace's notes are
/// searched, so a client cannot make memls read any other file.
fn notes_at<'a>(scope: &Scope<'a>, name: &str) -> Vec<(&'a Tree, NoteId)> {
    let workspace = scope.workspace;
    let path = workspace.known_path(&workspace.layout.environment.expand(scope.cwd, name));
    let mut found = Vec::from_iter(workspace.find(&path));
    // A name that is a real file from the working folder means that file, even if it is no note.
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
        [] => Err(LookupError::NotInMemory(PublicText::from_outside(name)).into()),
        [only] => Ok(*only),
        several => {
            let paths = several.iter().map(|(tree, id)| scope.name(&tree.note(*id).path));
            Err(LookupError::SeveralNotes(PublicText::join(paths, ", ")).into())
        }
    }
}

/// Finds the note at the absolute `path`, if it `is_served`.
pub fn find_served<'a>(scope: &Scope<'a>, path: &Path) -> Option<(&'a Tree, NoteId)> {
    scope.workspace.find(path).filter(|&(tree, id)| is_served(scope, tree, id))
}

/// Whether a client may be shown the note. Being in a tree is not enough, as the author of a repository can point a
/// symbolic link or an import at any file of the machine.
///
/// So the file, with its links resolved, must itself be a note of some tree. Either that tree is dedicated, or the file
/// lies below the working folder. An imported file that is not Markdown, such as `@.env`, is never shown.
pub fn is_served(scope: &Scope, tree: &Tree, id: NoteId) -> bool {
    let workspace = scope.workspace;
    let note = tree.note(id);
    let real = workspace.disk().real_path(&note.path);
    let is_own_note_of = |tree: &Tree| {
        let Ok(rel) = real.strip_prefix(&tree.real_root) else { return false };
        let Some(id) = tree.at_path(&tree.root.join(rel)) else { return false };
        let is_imported_non_markdown =
            tree.note(id).purpose == Some(Purpose::Import) && !is_markdown(name_of(&real));
        !is_imported_non_markdown
            && (tree.is_dedicated || real.starts_with(workspace.disk().real_path(scope.cwd)))
    };
    is_own_note_of(tree) || workspace.trees().any(is_own_note_of)
}
