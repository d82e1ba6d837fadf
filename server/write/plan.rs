//! A change that has yet to be written, with what the writing needs to know about it.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use xxhash_rust::xxh3::Xxh3Default;

use super::warnings::Warning;
use crate::change::Change;
use crate::note::PublicText;

/// What the history makes of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum HistoryMode {
    /// All files are recorded, and `undo` can take the change back.
    #[default]
    ForUndo,
    /// For a change that also edits agents' settings. Settings may hold access tokens, so only the Markdown files are
    /// recorded, and `undo` cannot take the change back.
    MarkdownOnly,
    /// For a change to a file of memls's own, such as its list of trusted paths. No version of the file is recorded.
    NotMemory,
    /// The change writes or removes a copy of what was said in agents' sessions. Nothing is kept, so that the words
    /// do not outlast their transcript.
    SessionText,
    /// It takes back the change with this id.
    UndoOf(i64),
    /// It was to take back the change with this id, of which nothing can be put back.
    FailedUndoOf(i64),
}

/// What an operation's `plan` returns.
#[derive(Debug, Default)]
pub struct Planned {
    pub change: Change,
    /// Sentences for the user about what was done.
    pub remarks: Vec<PublicText>,
    pub warnings: Vec<Warning>,
    pub history: HistoryMode,
    /// Whether it drops some of the user's words, of which the history will then have the only copy.
    pub discards_text: bool,
    /// The files that the user's own command names. Only these may get text from a file that git ignores.
    pub named_destinations: Vec<PathBuf>,
    /// The files that git will ignore once the change is made, as it also adds them to an ignore file.
    pub newly_ignored: Vec<PathBuf>,
    /// Whether the user or agent typed the new text, rather than memls moving it from another file. A short phrase
    /// of it may then match a git-ignored note by chance, which is no reason to refuse.
    pub is_callers_text: bool,
    /// The folders to remove if the change leaves them empty.
    pub folders_to_remove_if_empty: Vec<PathBuf>,
}

impl Planned {
    pub fn new(change: Change, remarks: impl IntoIterator<Item = PublicText>) -> Self {
        Self { change, remarks: remarks.into_iter().collect(), ..Self::default() }
    }

    /// Counts every file of the change as named by the user, so that each may get text from a file that git ignores.
    pub fn allow_ignored_text_anywhere(&mut self) {
        let destinations = self.change.files.iter().filter_map(|file| file.destination());
        self.named_destinations = destinations.map(PathBuf::from).collect();
    }

    /// Returns a hash of each file's text before and after, which tells whether this is still the change that a
    /// preview showed.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        for file in &self.change.files {
            // A copied file with no edits takes its bytes from its original, so the original's path, `copy_of`, counts.
            (&file.path, &file.before, file.destination(), file.new_text(), &file.copy_of).hash(&mut hasher);
        }
        hasher.finish()
    }
}
