//! Every write is a `Change`: minimal text edits, creations, moves and deletions over several files.
//!
//! - `edits`: the edits to one file's text.
//! - `lock`: keeps other memls processes out of a memory folder during a write.

pub mod edits;
mod lock;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::note::Note;
pub use edits::Edit;
pub use lock::Lock;

/// Why a change was not written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("cannot write to {folder}: {error}")]
    Lock { folder: PathBuf, error: std::io::Error },
    #[error("cannot write {path}: {error}. Nothing was changed.")]
    RolledBack { path: PathBuf, error: std::io::Error },
    #[error("cannot write {path}: {error}. Undoing the earlier writes failed too: {problems}")]
    NotRolledBack { path: PathBuf, error: std::io::Error, problems: String },
}

/// What becomes of a file once its edits are made.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum FileOutcome {
    #[default]
    Stays,
    MovesTo(PathBuf),
    Deleted,
}

/// What a change does to one file: edits to its text, and then whether it stays, moves or is deleted.
#[derive(Clone, Debug, Default)]
pub struct FileChange {
    pub path: PathBuf,
    /// The text that the edits were made against. `None` for a new file.
    pub before: Option<Arc<String>>,
    pub edits: Vec<Edit>,
    pub outcome: FileOutcome,
    /// Whether this file takes text that leaves another file, and so must reach the disk first.
    pub receives_text: bool,
    /// The original that this file is a copy of, as in `memls adopt`. A new copy takes the original's permissions, and
    /// also its bytes if there are no edits. For a copy that is deleted, see `removing_copy`.
    pub copy_of: Option<PathBuf>,
    /// The Unix permissions that a deleted file had, if this change creates that file again.
    pub mode: Option<u32>,
}

impl FileChange {
    /// Creates `path` as a copy of `original`. If `text` is given, the copy holds that and not the original's bytes.
    pub fn copying(original: PathBuf, path: PathBuf, text: Option<String>) -> Self {
        let edits = text.map(|text| Edit::insert(0, text)).into_iter().collect();
        Self { path, edits, copy_of: Some(original), ..Self::default() }
    }

    /// Deletes `path`, a copy of a file that is not text, as when `undo` takes back an adopted picture. So that nothing
    /// is lost, the copy is deleted only if `original` still has the same bytes.
    pub fn removing_copy(original: PathBuf, path: PathBuf) -> Self {
        Self { path, outcome: FileOutcome::Deleted, copy_of: Some(original), ..Self::default() }
    }

    pub fn removes_copy(&self) -> bool {
        self.outcome == FileOutcome::Deleted && self.copy_of.is_some()
    }

    pub fn old_text(&self) -> &str {
        self.before.as_deref().map_or("", String::as_str)
    }

    pub fn new_text(&self) -> String {
        edits::apply_edits(self.old_text(), &self.edits)
    }

    /// Returns where the file is afterwards. `None` if it is deleted.
    pub fn destination(&self) -> Option<&Path> {
        match &self.outcome {
            FileOutcome::Stays => Some(&self.path),
            FileOutcome::MovesTo(path) => Some(path),
            FileOutcome::Deleted => None,
        }
    }

    /// Returns the destination of a file that is created or moved, where nothing may exist yet.
    pub fn new_path(&self) -> Option<&Path> {
        self.destination().filter(|_| self.before.is_none() || self.outcome != FileOutcome::Stays)
    }

    /// Whether the file must reach the disk before those that lose text, so that a killed process drops none.
    pub fn is_written_first(&self) -> bool {
        self.receives_text || self.before.is_none()
    }
}

/// Changes to several files, which `write/` applies all together or not at all.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub files: Vec<FileChange>,
}

impl Change {
    pub fn editing(note: &Note, edits: impl IntoIterator<Item = Edit>) -> Self {
        let mut change = Self::default();
        change.edit(note, edits);
        change
    }

    pub fn creating(path: PathBuf, text: String) -> Self {
        Self { files: vec![FileChange { path, edits: vec![Edit::insert(0, text)], ..FileChange::default() }] }
    }

    /// Lets `amend` alter the note's part of this change, which is added if there is none yet.
    pub fn amend_file(&mut self, note: &Note, amend: impl FnOnce(&mut FileChange)) {
        if let Some(file) = self.files.iter_mut().find(|file| file.path == note.path) {
            return amend(file);
        }
        let before = Some(note.text.clone());
        let mut file = FileChange { path: note.path.clone(), before, ..FileChange::default() };
        amend(&mut file);
        self.files.push(file);
    }

    /// Adds edits to the note, leaving out those that would change nothing.
    pub fn edit(&mut self, note: &Note, edits: impl IntoIterator<Item = Edit>) {
        let effective_edits: Vec<Edit> =
            edits.into_iter().filter(|edit| note.slice(edit.span) != edit.text).collect();
        if !effective_edits.is_empty() {
            self.amend_file(note, |file| file.edits.extend(effective_edits));
        }
    }

    /// Adds changes to other files, or to other parts of the same ones.
    /// For a file that is in both, only the edits of `other` are taken, not its outcome.
    pub fn extend(&mut self, other: Self) {
        let mut added = other.files;
        let mut merged = BTreeSet::new();
        let index_by_path: FxHashMap<PathBuf, usize> =
            added.iter().map(|file| file.path.clone()).zip(0..).collect();
        for existing in &mut self.files {
            if let Some(file) = index_by_path.get(&existing.path).and_then(|&index| added.get_mut(index)) {
                existing.edits.append(&mut file.edits);
                merged.insert(existing.path.clone());
            }
        }
        self.files.extend(added.into_iter().filter(|file| !merged.contains(&file.path)));
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Returns each file's path, and where the file ends up. One that stays where it is comes twice.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().flat_map(|file| [Some(file.path.as_path()), file.destination()]).flatten()
    }
}
