//! All that the history keeps of one note, for the viewer. The note may have been deleted.
//!
//! The history records a change only when the hook, an editor or a command sees it. So besides the recorded changes
//! there may be an *unrecorded* one, from the text that memls last saw to what the file is now.

use std::path::{Path, PathBuf};

use super::diff::VersionDiffer;
use super::list::{ListChanges, Listing};
use super::restore::Restore;
use super::reversal::saved_text;
use crate::disk::resolve_given;
use crate::engine::Scope;
use crate::note::PublicText;
use crate::ops::Operation;
use crate::ops::error::Result;
use crate::ops::lookup::{LookupError, named_note};
use crate::syntax::paths::{is_markdown, name_of, parent_of};
use crate::write::recording::history_of;
use crate::write::warnings::masked_name;

/// One page of a note's history.
pub struct NoteHistory {
    pub path: PublicText,
    pub title: PublicText,
    /// Whether the note was deleted, or moved away.
    pub is_gone: bool,
    /// The diff of the unrecorded change. Only the first page has it.
    pub unrecorded_diff: Option<PublicText>,
    pub listing: Listing,
}

/// Returns the note that `name` means, with `count` of its changes after the first `skip`.
pub fn note_history(scope: &Scope, name: &str, skip: usize, count: usize) -> Result<NoteHistory> {
    let (path, title) = match named_note(scope, name) {
        Ok((tree, id)) => (tree.note(id).path.clone(), tree.note(id).card.title.clone()),
        Err(error) => {
            let path = path_of_gone_note(scope, name).ok_or(error)?;
            let title = masked_name(scope, &path).map(|path| name_of(Path::new(path)).to_owned());
            (path, title)
        }
    };
    let is_gone = scope.workspace.disk().is_missing(&path);
    let request = ListChanges { path: Some(path.clone()), with_diffs: true, limit: count };
    let listing = request.list_after(skip, scope)?;
    let unrecorded_diff = if skip == 0 { unrecorded_diff(scope, &path, &listing)? } else { None };
    if is_gone && listing.changes.is_empty() && unrecorded_diff.is_none() {
        return Err(LookupError::NotInMemory(PublicText::from_outside(name)).into());
    }
    Ok(NoteHistory { path: masked_name(scope, &path), title, is_gone, unrecorded_diff, listing })
}

/// Returns the path that `name` means, if nothing is there and a note could have been. The history also has other
/// files, such as agents' settings and other projects' notes, and a client may not be shown those.
pub fn path_of_gone_note(scope: &Scope, name: &str) -> Option<PathBuf> {
    let layout = &scope.workspace.layout;
    let path = resolve_given(scope.cwd, name);
    let real = layout.disk.resolve_links(&path);
    let is_in_project = real.starts_with(layout.disk.real_path(scope.cwd));
    let is_in_tree = scope
        .note_trees()
        .any(|tree| real.starts_with(&tree.real_root) && (tree.is_dedicated || is_in_project));
    // A memory folder that has lost all of its notes is no tree any more.
    let is_in_emptied_folder =
        layout.dedicated_root(&path).is_some_and(|root| is_in_project || layout.roots.is_explicit(&root));
    let could_be_note = is_markdown(name_of(&path)) && (is_in_tree || is_in_emptied_folder);
    if could_be_note && layout.disk.is_missing(&path) { Some(path) } else { None }
}

/// Returns the diff from the text that `memls restore` would bring back to the file as it is, unless that is the diff
/// of a recorded change.
fn unrecorded_diff(scope: &Scope, path: &Path, listing: &Listing) -> Result<Option<PublicText>> {
    // Nothing can be compared with a file that is not text.
    let Ok(current) = saved_text(scope, path) else { return Ok(None) };
    let scanner = &scope.workspace.layout.settings_at(parent_of(path)).scanner;
    let last_seen = history_of(scope).last_seen_under(path)?;
    // The history has a placeholder for each secret, which is no difference.
    let differs_from_last_seen = last_seen.last().is_some_and(|(_, seen)| {
        current
            .as_ref()
            .is_none_or(|text| !seen.matches(text) && seen.with_secrets_from(text, scanner).text != **text)
    });
    // With no recorded change, the text may still be kept under a name that the note had before.
    if !differs_from_last_seen && !listing.changes.is_empty() {
        return Ok(None);
    }
    // A refusal means that there is nothing to bring back.
    let Ok(planned) = (Restore { path: path.to_owned(), at: None }).plan(scope) else { return Ok(None) };
    let Some(restored) = planned.change.files.first() else { return Ok(None) };
    VersionDiffer::new(scope).diff(path, &restored.new_text(), restored.old_text()).map(Some)
}
