//! Finds the file that a note means by a path in its text, such as `src/ui/button.rs` or just `ui/button.rs`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::note::Note;
use crate::syntax::paths::{is_markdown, name_of, normalize, parent_of};
use crate::vcs::Files;
use crate::workspace::Tree;

/// Returns the files of the tree's project. `None` if it has no project, or git has not answered yet.
pub fn project_files(tree: &Tree) -> Option<Arc<Files>> {
    tree.layout.git.files.of(&tree.disk, tree.described_project()?)
}

/// Returns the file or folder at `path` from the project's top, the tree's root or the note's folder. The first that
/// exists wins. `None` also if the tree describes no project.
pub fn resolve_directly(tree: &Tree, note: &Note, path: &str) -> Option<PathBuf> {
    let mut bases = vec![tree.described_project()?, &tree.root, parent_of(&note.path)];
    bases.dedup();
    bases.into_iter().map(|base| normalize(&base.join(path))).find(|candidate| tree.disk.exists(candidate))
}

/// Like `resolve_directly`, or else returns the one file or folder of the project whose path ends with `path`.
pub fn resolve_path(tree: &Tree, note: &Note, path: &str) -> Option<PathBuf> {
    resolve_directly(tree, note, path).or_else(|| {
        let files = project_files(tree)?;
        let mut found = files.ending_with(path).map(|file| normalize(&files.top.join(file)));
        found.next().filter(|only| found.next().is_none() && tree.disk.exists(only))
    })
}

/// Whether `path` lies in the tree's project, once its symbolic links are followed.
pub fn is_in_project(tree: &Tree, path: &Path) -> bool {
    tree.described_project()
        .is_some_and(|project| tree.disk.real_path(path).starts_with(tree.disk.real_path(project)))
}

/// Reads a Markdown file of the project that need not be memory, such as `docs/guide.md`. It is read as a note, so
/// that its secrets and private text can be masked. A file that is ignored or excluded is not read.
pub fn read_page(tree: &Tree, path: &Path) -> Option<Note> {
    // A symbolic link with a Markdown name may lead to a file such as `.env`.
    if !is_markdown(name_of(&tree.disk.real_path(path))) || !is_in_project(tree, path) {
        return None;
    }
    if tree.layout.is_ignored_or_excluded(path) {
        return None;
    }
    Some(Note::read(path.to_owned(), name_of(path), Ok(tree.disk.text(path)?), &tree.settings.scanner))
}
