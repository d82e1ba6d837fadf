//! Reads and writes `.memls-dismissed`, whose format `docs/review.md` describes.
//!
//! ```text
//! version 2
//! folder same-subject docs/lessons/
//! a1b2c3d4 0123456789abcdef
//! ```
//!
//! Version 2 added the `folder` lines. A file without one is written as version 1, which older releases read too.
//! People add comments to the file, so saving it changes only the lines that come or go, and the version.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::error::ReviewError;
use crate::change::FileChange;
use crate::engine::Scope;
use crate::note::public;
use crate::ops::error::Result;
use crate::syntax::Slice;
use crate::syntax::line_file::{DataLine, data_lines};
use crate::syntax::text::{content_start, line_ending, lines};
use crate::write::{self, state_file::StateFile};

pub(super) const FILE_NAME: &str = ".memls-dismissed";
/// Stands in a `folder` line in place of a kind's name.
pub(super) const ALL_KINDS: &str = "all";
const VERSION_WITHOUT_FOLDERS: u64 = 1;
const VERSION: u64 = 2;
const HEADER: &str = "# Items of `memls review` that were dismissed: an id, and a hash of its notes.";

/// One line of the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum StoredLine {
    /// `kind` is the name of a kind of item, or `ALL_KINDS`. `path` starts at the file's folder, and ends in a slash.
    Folder { kind: String, path: String },
    /// `id` is a hash of the item's kind and its notes' paths, and `hash` is a hash of those notes' texts.
    Item { id: String, hash: String },
}

pub(super) struct DismissalFile {
    state: StateFile,
    /// What `lines` was when the file was read.
    stored: BTreeSet<StoredLine>,
    pub lines: BTreeSet<StoredLine>,
}

impl StoredLine {
    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    /// Whether both dismiss one item, perhaps with different hashes.
    pub fn is_of_same_item(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Item { id, .. }, Self::Item { id: other_id, .. }) if id == other_id)
    }

    pub fn text(&self) -> String {
        match self {
            Self::Folder { kind, path } => format!("folder {kind} {path}"),
            Self::Item { id, hash } => format!("{id} {hash}"),
        }
    }
}

impl DismissalFile {
    /// A file that does not exist has no lines.
    pub fn read(scope: &Scope, path: &Path) -> Result<Self> {
        let state = StateFile::read(path.to_owned(), scope.workspace.disk())?;
        let lines = parse(path, state.text().unwrap_or_default())?;
        Ok(Self { state, stored: lines.clone(), lines })
    }

    /// Returns the change that stores `lines`, or `None` if the file has just those already.
    pub fn save(self) -> Option<FileChange> {
        if self.lines == self.stored {
            return None;
        }
        let text = edited(self.state.text().unwrap_or_default(), &self.stored, &self.lines);
        self.state.set(Some(text))
    }
}

/// What a line says, if it is no comment.
enum Entry {
    Version(u64),
    Dismissal(StoredLine),
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let is_hash = |word: &str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
        // A folder's path may have spaces, so it is all the rest of the line.
        if let Some((kind, folder)) = line.strip_prefix("folder ").and_then(|rest| rest.split_once(' ')) {
            return Some(Self::Dismissal(StoredLine::Folder { kind: kind.into(), path: folder.into() }));
        }
        match *line.split_whitespace().collect::<Vec<_>>() {
            ["version", version] => version.parse().ok().map(Self::Version),
            [id, hash] if is_hash(id) && is_hash(hash) => {
                Some(Self::Dismissal(StoredLine::Item { id: id.into(), hash: hash.into() }))
            }
            _ => None,
        }
    }
}

fn parse(path: &Path, text: &str) -> Result<BTreeSet<StoredLine>> {
    let mut lines = BTreeSet::new();
    for DataLine { number, text: line } in data_lines(text) {
        match Entry::parse(line) {
            Some(Entry::Version(version)) if version > VERSION => {
                return Err(ReviewError::NewerDismissals { path: path.into(), version }.into());
            }
            Some(Entry::Version(_)) => {}
            Some(Entry::Dismissal(line)) => _ = lines.insert(line),
            None => return Err(write::Error::Damaged(path.into(), public!("at line {}", number)).into()),
        }
    }
    Ok(lines)
}

/// Returns `text`, which has the dismissals `stored`, with the dismissals `wanted` instead.
fn edited(text: &str, stored: &BTreeSet<StoredLine>, wanted: &BTreeSet<StoredLine>) -> String {
    let version = if wanted.iter().any(StoredLine::is_folder) { VERSION } else { VERSION_WITHOUT_FOLDERS };
    // A new line goes right below the one that it replaces or that sorts before it, or with none below the version. So
    // two branches seldom add lines at one place, and a comment stays over its line.
    let mut new_below: BTreeMap<Option<StoredLine>, Vec<String>> = BTreeMap::new();
    for new in wanted.difference(stored) {
        let above = stored.iter().rfind(|old| *old < new || old.is_of_same_item(new));
        new_below.entry(above.cloned()).or_default().push(new.text());
    }
    let ending = line_ending(text);
    let mut result = text.before(content_start(text)).to_owned();
    for line in lines(text) {
        let whole = line.whole().of(text);
        let new_lines = match Entry::parse(line.text.trim()) {
            Some(Entry::Version(old)) => {
                result.push_str(&whole.replace(&old.to_string(), &version.to_string()));
                new_below.remove(&None)
            }
            Some(Entry::Dismissal(old)) => {
                if wanted.contains(&old) {
                    result.push_str(whole);
                }
                new_below.remove(&Some(old))
            }
            None => {
                result.push_str(whole);
                None
            }
        };
        push_lines(&mut result, new_lines.unwrap_or_default(), ending);
    }
    if data_lines(text).next().is_none() {
        push_lines(&mut result, [HEADER.to_owned(), format!("version {version}")], ending);
    }
    // These are left only if the text has no version.
    push_lines(&mut result, new_below.into_values().flatten(), ending);
    result
}

/// Appends whole lines to `text`, whose last line may lack its ending.
fn push_lines(text: &mut String, new_lines: impl IntoIterator<Item = String>, ending: &str) {
    for line in new_lines {
        if text.len() > content_start(text) && !text.ends_with(['\n', '\r']) {
            text.push_str(ending);
        }
        text.push_str(&line);
        text.push_str(ending);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_of_a_conflict_hold() {
        let text = "version 1\r\n<<<<<<< ours\r\n0a 1b\r\n=======\r\nversion 2\r\nfolder all my notes/\r\n>>>>>>> theirs\r\n";
        let lines = parse(Path::new("a"), text).unwrap();
        assert_eq!(lines.iter().map(StoredLine::text).collect::<Vec<_>>(), ["folder all my notes/", "0a 1b"]);
    }

    #[test]
    fn any_line_ending_is_read() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = ["\u{feff}# Dismissed", "version 1", "0a 1b", ""].join(ending);
            let lines = parse(Path::new("a"), &text).unwrap();
            assert_eq!(lines.iter().map(StoredLine::text).collect::<Vec<_>>(), ["0a 1b"]);
        }
    }

    #[test]
    fn a_newer_or_foreign_file_is_refused() {
        let message = |text| parse(Path::new("a"), text).unwrap_err().to_string();
        assert!(message("version 3\nwho knows").contains("version 3, which needs a newer memls"));
        assert!(message("my own words").contains("is damaged"));
    }

    #[test]
    fn saving_changes_only_the_lines_that_come_or_go() {
        let saved = |text: &str, wanted: &str| {
            let [stored, wanted] = [text, wanted].map(|text| parse(Path::new("a"), text).unwrap());
            edited(text, &stored, &wanted)
        };
        let text = "\u{feff}# Ours\r\nversion 1\r\n\r\n# For the audit\r\n  cc 22\r\n# Ask Bo\r\naa 11";
        assert_eq!(saved(text, "aa 11"), text.replace("  cc 22\r\n", ""));
        assert_eq!(saved(text, "aa 11\nbb 33\ncc 22"), format!("{text}\r\nbb 33\r\n"));
        assert_eq!(saved(text, "aa 11\ncc 00"), text.replace("  cc 22", "cc 00"));
        assert_eq!(
            saved(text, "aa 11\ncc 22\nfolder all old/"),
            text.replace("version 1", "version 2\r\nfolder all old/")
        );
        assert_eq!(saved("# Ours", "aa 11"), format!("# Ours\n{HEADER}\nversion 1\naa 11\n"));
    }
}
