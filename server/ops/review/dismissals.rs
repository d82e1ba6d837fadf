//! The items of `memls review` that a user has set aside, each until one of its notes changes.
//!
//! They are kept in `.memls-dismissed`, which `docs/review.md` describes. A line has the item's id, which is a hash of
//! its kind and its notes' paths, and then a hash of those notes' texts:
//!
//! ```text
//! version 1
//! a1b2c3d4 0123456789abcdef
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::error::ReviewError;
use super::{ItemKind, NoteUnderReview};
use crate::dialect::refine::hex;
use crate::engine::Scope;
use crate::note::{PublicText, counted, public, public_struct};
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};
use crate::syntax::paths::relative_to;
use crate::syntax::text::{one_line, with_line_ending_of, without_bom};
use crate::write::{self, state_file::StateFile};

const FILE_NAME: &str = ".memls-dismissed";
const VERSION: u64 = 1;
const ID_BYTES: usize = 4;
const HASH_BYTES: usize = 8;
const HEADER: &str = "# Items of `memls review` that were dismissed: an id, and a hash of its notes.";

/// The line that dismisses an item, and the file that it belongs in.
#[derive(Clone)]
pub(super) struct Dismissal {
    pub file: PathBuf,
    pub id: PublicText,
    hash: PublicText,
}

// This lets a `Dismissal` appear in output. It compiles only if no field can hold private text.
public_struct!(Dismissal: file, id, hash);

impl Dismissal {
    /// Returns the dismissal of the item of this kind about `notes`. The way that the two hashes are made must not
    /// change, or the stored dismissals would no longer match.
    pub fn of(scope: &Scope, kind: ItemKind, notes: &[NoteUnderReview]) -> Self {
        // The file goes to the project's top. If a note lies outside the project, it goes to that note's tree instead,
        // and so stays out of what a team shares. Of several folders, `min` picks the same one in any order of notes.
        let outside_project = notes.iter().filter(|reviewed| project_around(scope, reviewed).is_none());
        let outside_root = outside_project.map(|reviewed| reviewed.tree.root.clone()).min();
        let project = || notes.iter().filter_map(|reviewed| project_around(scope, reviewed)).min();
        let folder = outside_root.or_else(project).unwrap_or_default();
        // A secret or a private word could be guessed from its hash, so only public text counts. For an item that
        // reports an error, each secret's short fingerprint counts too, so that a newly pasted key brings the item
        // back.
        let described = |reviewed: &NoteUnderReview| {
            let note = reviewed.note();
            let secrets = note
                .secrets
                .iter()
                .filter(|secret| kind == ItemKind::Error && !note.is_private_at(secret.span));
            let fingerprints: String = secrets.filter_map(|secret| secret.fingerprint(&note.text)).collect();
            (relative_to(&folder, &note.path), one_line(&note.public_text()) + &fingerprints)
        };
        let by_path: BTreeMap<String, String> = notes.iter().map(described).collect();
        Self {
            id: short_hash([kind.name()].into_iter().chain(by_path.keys().map(String::as_str)), ID_BYTES),
            hash: short_hash(by_path.values().map(String::as_str), HASH_BYTES),
            file: folder.join(FILE_NAME),
        }
    }

    pub fn line(&self) -> StoredLine {
        StoredLine { id: self.id.to_string(), hash: self.hash.to_string() }
    }
}

/// Returns the project that the note lies in. `None` for home memory, and for a note outside every project.
fn project_around(scope: &Scope, reviewed: &NoteUnderReview) -> Option<PathBuf> {
    if reviewed.tree.layout.is_home_memory(&reviewed.tree.root) {
        return None;
    }
    let mut projects = reviewed.tree.project.clone().into_iter().chain([scope.project()]);
    projects.find(|project| reviewed.note().path.starts_with(project))
}

/// Returns the first `bytes` bytes of the parts' SHA-256, in hex.
fn short_hash<'a>(parts: impl Iterator<Item = &'a str>, bytes: usize) -> PublicText {
    let digest = Sha256::digest(parts.collect::<Vec<_>>().join("\n"));
    // `PublicText::render` takes only types that are marked as safe to show. `usize` is such a type, so the bytes pass
    // through it.
    let numbers: Vec<usize> = digest.iter().take(bytes).map(|&byte| byte.into()).collect();
    PublicText::render(&numbers, |numbers| hex(&numbers.iter().map(|&byte| byte as u8).collect::<Vec<_>>()))
}

/// One line of `.memls-dismissed`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StoredLine {
    id: String,
    hash: String,
}

type Lines = BTreeSet<StoredLine>;

fn parse(path: &Path, text: &str) -> Result<Lines> {
    let is_hash = |word: &str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut lines = Lines::new();
    for (number, line) in (1usize..).zip(without_bom(text).lines()) {
        // After a merge conflict, the dismissals of both sides count. So git's markers are passed over like comments.
        if line.trim().is_empty() || line.starts_with(['#', '<', '=', '>', '|']) {
            continue;
        }
        match line.split_whitespace().collect::<Vec<_>>().as_slice() {
            ["version", version] if let Ok(version) = version.parse::<u64>() => {
                if version > VERSION {
                    return Err(ReviewError::NewerDismissals { path: path.into(), version }.into());
                }
            }
            [id, hash] if is_hash(id) && is_hash(hash) => {
                lines.insert(StoredLine { id: id.to_string(), hash: hash.to_string() });
            }
            _ => return Err(write::Error::Damaged(path.into(), public!("at line {}", number)).into()),
        }
    }
    Ok(lines)
}

pub(super) fn read(scope: &Scope, path: &Path) -> Result<(StateFile, Lines)> {
    let file = StateFile::read(path.to_owned(), scope.workspace.disk())?;
    let lines = parse(path, file.text().unwrap_or_default())?;
    Ok((file, lines))
}

/// Dismisses items as they were when they were listed.
pub struct Dismiss {
    pub(super) dismissals: Vec<Dismissal>,
}

impl Operation for Dismiss {
    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let mut planned = Planned::default();
        for path in self.dismissals.iter().map(|dismissal| &dismissal.file).collect::<BTreeSet<_>>() {
            let (file, mut lines) = read(scope, path)?;
            for dismissal in self.dismissals.iter().filter(|dismissal| dismissal.file == *path) {
                // An earlier dismissal of the item has the hash of older texts, and is replaced.
                lines.retain(|line| *line.id != *dismissal.id);
                lines.insert(dismissal.line());
            }
            let listed: String =
                lines.iter().map(|StoredLine { id, hash }| format!("{id} {hash}\n")).collect();
            let text = format!("{HEADER}\nversion {VERSION}\n{listed}");
            let text = with_line_ending_of(file.text().unwrap_or_default(), &text);
            planned.change.files.extend(file.set(Some(text)));
        }
        planned.remarks.push(if planned.change.is_empty() {
            "That is dismissed already.".into()
        } else {
            let count = counted(self.dismissals.len(), "item");
            public!("Dismissed {}. An item comes back when one of its notes changes.", count)
        });
        Ok(planned)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_of_a_conflict_hold() {
        let text =
            "version 1\r\n<<<<<<< ours\r\n0a 1b\r\n=======\r\nversion 1\r\n2c 3d\r\n>>>>>>> theirs\r\n";
        let lines = parse(Path::new("a"), text).unwrap();
        assert_eq!(
            lines,
            [("0a", "1b"), ("2c", "3d")]
                .map(|(id, hash)| StoredLine { id: id.into(), hash: hash.into() })
                .into()
        );
    }

    #[test]
    fn a_newer_or_foreign_file_is_refused() {
        let message = |text| parse(Path::new("a"), text).unwrap_err().to_string();
        assert!(message("version 2\nwho knows").contains("version 2, which needs a newer memls"));
        assert!(message("my own words").contains("is damaged"));
    }
}
