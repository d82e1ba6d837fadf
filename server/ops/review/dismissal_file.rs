//! Reads and writes `.memls-dismissed`, whose format `docs/review.md` describes.
//!
//! ```text
//! version 2
//! folder same-subject docs/lessons/
//! a1b2c3d4 0123456789abcdef
//! ```
//!
//! Version 2 added the `folder` lines. A file without one is written as version 1, which older releases read too.

use std::collections::BTreeSet;
use std::path::Path;

use super::error::ReviewError;
use crate::change::FileChange;
use crate::engine::Scope;
use crate::note::public;
use crate::ops::error::Result;
use crate::syntax::line_file::{DataLine, data_lines};
use crate::syntax::text::with_line_ending_of;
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
    pub lines: BTreeSet<StoredLine>,
}

impl StoredLine {
    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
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
        Ok(Self { state, lines })
    }

    /// Returns the change that stores `lines`, or `None` if the file has just those already.
    pub fn save(self) -> Option<FileChange> {
        let has_folders = self.lines.iter().any(StoredLine::is_folder);
        let version = if has_folders { VERSION } else { VERSION_WITHOUT_FOLDERS };
        let listed: String = self.lines.iter().map(|line| line.text() + "\n").collect();
        let text = format!("{HEADER}\nversion {version}\n{listed}");
        let text = with_line_ending_of(self.state.text().unwrap_or_default(), &text);
        self.state.set(Some(text))
    }
}

fn parse(path: &Path, text: &str) -> Result<BTreeSet<StoredLine>> {
    let is_hash = |word: &str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut lines = BTreeSet::new();
    for DataLine { number, text: line } in data_lines(text) {
        // A folder's path may have spaces, so it is all the rest of the line.
        if let Some((kind, folder)) = line.strip_prefix("folder ").and_then(|rest| rest.split_once(' ')) {
            lines.insert(StoredLine::Folder { kind: kind.into(), path: folder.into() });
            continue;
        }
        match line.split_whitespace().collect::<Vec<_>>().as_slice() {
            ["version", version] if let Ok(version) = version.parse::<u64>() => {
                if version > VERSION {
                    return Err(ReviewError::NewerDismissals { path: path.into(), version }.into());
                }
            }
            [id, hash] if is_hash(id) && is_hash(hash) => {
                lines.insert(StoredLine::Item { id: id.to_string(), hash: hash.to_string() });
            }
            _ => return Err(write::Error::Damaged(path.into(), public!("at line {}", number)).into()),
        }
    }
    Ok(lines)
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
}
