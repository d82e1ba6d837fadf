//! Completes a path of the project in backticks, one folder at a time or from a file's bare name.

use std::path::Path;

use super::{Candidates, Cursor, Item, ItemKind, MAX_ITEMS};
use crate::drift::code_paths::project_files;
use crate::note::PublicText;
use crate::syntax::paths::{file_name, normalize, parent_of};
use crate::syntax::text::strip_prefix_any_case;

/// How much of a file's name must be typed before all folders are searched. Less would match much of a project.
pub(super) const MIN_NAME_BYTES: usize = 3;

/// Returns the part of a name that has been typed, and the files and folders that may replace it: for `src/d`, those
/// in `src` that start with `d`. The cursor must be in a code span. Nothing outside the project is offered.
pub(super) fn complete<'a>(cursor: &Cursor<'a>) -> Candidates<'a> {
    let (_, code) = cursor.before.rsplit_once('`')?;
    let word = code.rsplit(' ').next()?;
    let is_alone = word == code;
    // Most words of a command are not paths, so a later word, as in `cat src/`, needs a slash.
    // A word that starts with `/` or `~` is not a path within the project.
    if (!is_alone && !word.contains('/')) || word.starts_with(['/', '~']) {
        return None;
    }
    let (folder, typed) = word.rsplit_once('/').unwrap_or(("", word));
    // This is the project that the notes are about, even if they are kept in the home folder.
    let project = cursor.tree.described_project()?;
    // A file with a `purpose` is one that a host reads, such as `web/AGENTS.md`, and no note of a memory folder. It may
    // lie in a subfolder and write paths from there.
    let own_folder =
        cursor.note.purpose.map(|_| parent_of(&cursor.note.path)).filter(|folder| *folder != project);
    let mut items: Vec<Item> = Vec::new();
    for base in own_folder.into_iter().chain([project]) {
        let folder = normalize(&base.join(folder));
        if folder.starts_with(project) {
            items.extend(files_in(cursor, project, &folder, typed));
        }
    }
    items.sort_by(|a, b| a.label.cmp(&b.label));
    items.dedup_by(|a, b| a.label == b.label);
    if typed == word {
        items.extend(files_named(cursor, project, typed));
    }
    // A file's name finishes a code span that holds only a path, so the closing backtick is added if it is missing.
    // An even number of backticks after the cursor pair up with each other, and leave none to close this span.
    let is_unclosed = cursor.after.matches('`').count().is_multiple_of(2);
    if is_alone && is_unclosed {
        items.iter_mut().filter(|item| item.kind == ItemKind::File).for_each(|item| item.text.push('`'));
    }
    Some((typed, items))
}

/// Returns the files in the project's subfolders whose name starts with `typed`, each as its whole path.
fn files_named(cursor: &Cursor, project: &Path, typed: &str) -> Vec<Item> {
    let Some(files) = project_files(cursor.tree).filter(|_| typed.len() >= MIN_NAME_BYTES) else {
        return Vec::new();
    };
    let named = files.all().filter(|file| strip_prefix_any_case(file_name(file), typed).is_some());
    let paths = named.filter(|file| !file.ends_with('/')).map(|file| normalize(&files.top.join(file)));
    let offered = paths.filter(|path| {
        let is_in_subfolder = path.starts_with(project) && parent_of(path) != project;
        is_in_subfolder && cursor.tree.disk.exists(path) && !is_withheld(cursor, path)
    });
    let items = offered.map(|path| Item::new(ItemKind::File, PublicText::path(project, &path), ""));
    items.take(MAX_ITEMS + 1).collect()
}

/// Whether the file is a private note, or is ignored.
fn is_withheld(cursor: &Cursor, path: &Path) -> bool {
    cursor.workspace.find(path).is_some_and(|(tree, id)| tree.card(id).is_private)
        || cursor.tree.layout.is_ignored_or_excluded(path)
}

/// Returns what `folder` holds whose name starts with `typed`, less what is ignored, hidden or private.
fn files_in(cursor: &Cursor, project: &Path, folder: &Path, typed: &str) -> Vec<Item> {
    let mut listing = cursor.tree.disk.list(folder).unwrap_or_default();
    listing.sort_by(|(name, _), (other_name, _)| name.cmp(other_name));
    let items = listing.iter().filter_map(|(name, file_type)| {
        let name = name.to_str().filter(|name| strip_prefix_any_case(name, typed).is_some())?;
        let path = folder.join(name);
        // Dot-files are offered once the user has typed the dot, but `.git` never is.
        let is_hidden = name == crate::vcs::GIT_FOLDER || (name.starts_with('.') && typed.is_empty());
        if is_hidden || is_withheld(cursor, &path) {
            return None;
        }
        let (kind, slash) = if file_type.is_dir() { (ItemKind::Folder, "/") } else { (ItemKind::File, "") };
        let label = PublicText::from_outside(format!("{name}{slash}"));
        Some(Item::new(kind, label, PublicText::path(project, &path)))
    });
    // One more than the limit tells the caller that the list is incomplete.
    items.take(MAX_ITEMS + 1).collect()
}
