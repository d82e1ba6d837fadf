//! A change as the history has it: who made it, how far it got, and each file's version before and after.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::Version;

/// What one command of memls changed, or all that other programs changed since memls last recorded the files.
#[derive(Debug)]
pub struct RecordedChange {
    pub id: i64,
    pub time: Timestamp,
    /// What made it, such as `memls move` or `another program`.
    pub author: String,
    pub state: ChangeState,
    /// The folders that were made for it.
    pub new_folders: Vec<PathBuf>,
    pub recorded_files: Vec<RecordedFile>,
}

/// What a change did to one path. A move takes two of these: one path loses its file, and another gains it.
#[derive(Clone, Debug)]
pub struct RecordedFile {
    pub path: PathBuf,
    /// For the path that gains a file by a move or a copy, where the file came from.
    pub moved_from: Option<PathBuf>,
    /// `None` if there was no file at the path.
    pub old: Option<Version>,
    /// `None` if the change left no file at the path.
    pub new: Option<Version>,
}

/// Whether `undo` can take a change back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChangeState {
    /// It is listed, and its versions can be restored, but `undo` passes over it. Other programs' changes have
    /// this state.
    Seen,
    /// It may have reached the disk wholly, in part or not at all: memls was killed, or an editor has yet to save.
    Begun,
    /// memls made it, and all of it reached the disk.
    Done,
    /// `undo` has taken it back.
    Undone,
    /// `undo` could put nothing of it back, as with the redaction of a secret, and now passes over it.
    Irreversible,
    /// It is itself an undo of another change.
    Undo,
}

impl RecordedChange {
    /// Returns the change with `rename` applied to each path that it holds. The store masks secrets in file names, and
    /// one use of this is to turn the stored paths into the real ones.
    pub(super) fn renamed(self, rename: &dyn Fn(&Path) -> PathBuf) -> Self {
        let new_folders = self.new_folders.iter().map(|folder| rename(folder)).collect();
        let recorded_files = self.recorded_files.into_iter().map(|file| file.renamed(rename)).collect();
        Self { new_folders, recorded_files, ..self }
    }
}

impl RecordedFile {
    /// Returns the record with `rename` applied to each path that it holds.
    pub(super) fn renamed(mut self, rename: &dyn Fn(&Path) -> PathBuf) -> Self {
        self.path = rename(&self.path);
        self.moved_from = self.moved_from.as_deref().map(rename);
        for version in self.old.iter_mut().chain(&mut self.new) {
            version.rename_paths(rename);
        }
        self
    }
}

impl ChangeState {
    /// Returns the word that stands for the state in the store.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Seen => "seen",
            Self::Begun => "begun",
            Self::Done => "done",
            Self::Undone => "undone",
            Self::Irreversible => "irreversible",
            Self::Undo => "undo",
        }
    }

    /// An unknown word counts as `Seen`, so that `undo` leaves the change alone.
    pub(super) fn from_name(name: &str) -> Self {
        let others = [Self::Begun, Self::Done, Self::Undone, Self::Irreversible, Self::Undo];
        others.into_iter().find(|state| state.name() == name).unwrap_or(Self::Seen)
    }
}
