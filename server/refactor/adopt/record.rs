//! The record of what a tree has adopted. With it, a second `memls adopt` does not bring back a note that has been
//! edited, moved, archived or deleted since.
//!
//! It is the file `.memls-adopted` at the top of the receiving tree. A line has a hash of the original's path, and then
//! a hash of its content:
//!
//! ```text
//! version 1
//! 0123456789abcdef fedcba9876543210
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::time::UNIX_EPOCH;

use crate::dialect::refine::short_hash;
use crate::workspace::Tree;

pub const RECORD_NAME: &str = ".memls-adopted";
const HEADER: &str =
    "# Files that `memls adopt` has copied here, and will not copy again: a hash of each path and content.";
const VERSION: u64 = 1;
const HASH_BYTES: usize = 8;

/// The record has a higher version than this release knows.
#[derive(Debug, thiserror::Error)]
#[error("{RECORD_NAME}: its format is version {0}, which needs a newer memls")]
pub struct NewerRecord(u64);

/// The hashes of each adopted file's versions, by the hash of its path.
#[derive(Clone, Default, PartialEq)]
pub struct Record(BTreeMap<String, BTreeSet<String>>);

/// What the record says of one file of the source.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Adopted {
    Never,
    AsItIs,
    /// The file has changed in the source since it was adopted.
    EarlierVersion,
}

impl Record {
    pub fn parse(text: &str) -> Result<Self, NewerRecord> {
        let mut record = Self::default();
        let is_hash = |word: &str| word.len() == 2 * HASH_BYTES;
        for line in text.lines() {
            match line.trim().split_once(' ') {
                Some(("version", version))
                    if let Ok(version) = version.parse::<u64>()
                        && version > VERSION =>
                {
                    return Err(NewerRecord(version));
                }
                Some((path, content)) if is_hash(path) && is_hash(content) => {
                    record.0.entry(path.to_owned()).or_default().insert(content.to_owned());
                }
                // A comment, or the marker of a conflict in git, both sides of which hold.
                _ => {}
            }
        }
        Ok(record)
    }

    pub fn text(&self) -> String {
        let lines = self
            .0
            .iter()
            .flat_map(|(path, contents)| contents.iter().map(move |content| format!("{path} {content}\n")));
        format!("{HEADER}\nversion {VERSION}\n{}", lines.collect::<String>())
    }

    pub(super) fn add(&mut self, source: &Tree, rel: &str) {
        self.0.entry(path_hash(source, rel)).or_default().insert(content_hash(source, rel));
    }

    pub(super) fn of(&self, source: &Tree, rel: &str) -> Adopted {
        match self.0.get(&path_hash(source, rel)) {
            None => Adopted::Never,
            Some(contents) if contents.contains(&content_hash(source, rel)) => Adopted::AsItIs,
            Some(_) => Adopted::EarlierVersion,
        }
    }
}

fn path_hash(source: &Tree, rel: &str) -> String {
    short_hash(&format!("{}/{rel}", source.real_root.display()))
}

/// A secret or a private word could be guessed from its hash, so only public text counts. The time of the last change
/// stands for the rest, and for a file that is no note.
fn content_hash(source: &Tree, rel: &str) -> String {
    let note = source.at(rel).map(|id| source.note(id)).filter(|note| note.read_error.is_none());
    let public_text = note.map(|note| note.public_text()).unwrap_or_default();
    if note.is_some_and(|note| note.private.is_empty() && note.secrets.is_empty()) {
        return short_hash(&public_text);
    }
    let modified =
        source.disk.modified(&source.path_of(rel)).and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    short_hash(&format!("{} {public_text}", modified.unwrap_or_default().as_nanos()))
}
