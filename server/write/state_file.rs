//! Reads and replaces the files in which memls keeps its own state, such as a baseline (the findings that `memls check`
//! is to pass over), the list of the transcript turns that `memls refine` has handled, or the rule file that memls
//! generates for Cursor.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::error::{Error, Result};
use crate::change::{Edit, FileChange, FileOutcome};
use crate::disk::Disk;
use crate::note::public;
use crate::syntax::Span;
use crate::syntax::text::without_bom;

/// A file that memls owns and writes whole. `read` and `ids` fail on an unreadable or damaged file, and do not take it
/// for an empty one, so that the caller does not overwrite what it records.
pub struct StateFile {
    path: PathBuf,
    text: Option<Arc<String>>,
}

impl StateFile {
    pub fn read(path: PathBuf, disk: &Disk) -> Result<Self> {
        let contents = disk.read_without_limit(&path).transpose();
        let text = contents.map_err(|error| Error::Unreadable(path.clone(), error))?;
        Ok(Self { path, text })
    }

    /// Returns `None` if the file does not exist.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref().map(String::as_str)
    }

    /// Parses the file as a JSON object, and returns it with the list of strings under `key`, as in `{"seen": ["a1",
    /// "b2"]}`. Both are empty if the file does not exist.
    pub fn ids(&self, key: &'static str) -> Result<(Map<String, Value>, Vec<String>)> {
        let Some(text) = self.text() else { return Ok(Default::default()) };
        let damaged = |cause| Error::Damaged(self.path.clone(), cause);
        let position =
            |error: serde_json::Error| damaged(public!("not a JSON object, at line {}", error.line()));
        let object: Map<String, Value> = serde_json::from_str(without_bom(text)).map_err(position)?;
        let ids = object.get(key).cloned().and_then(|ids| serde_json::from_value(ids).ok());
        Ok((object, ids.ok_or_else(|| damaged(public!("\"{}\" is not a list of ids", key)))?))
    }

    /// Returns the change that gives the file this text, or with `None` removes it. Returns `None` if there is
    /// nothing to change.
    pub fn set(self, text: Option<String>) -> Option<FileChange> {
        if self.text() == text.as_deref() {
            return None;
        }
        let whole = Span::new(0, self.text().map_or(0, str::len));
        let (edits, outcome) = match text {
            Some(text) => (vec![Edit::replace(whole, text)], FileOutcome::Stays),
            None => (Vec::new(), FileOutcome::Deleted),
        };
        Some(FileChange { path: self.path, before: self.text, edits, outcome, ..FileChange::default() })
    }
}
