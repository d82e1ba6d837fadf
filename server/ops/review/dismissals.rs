//! Works out the line that dismisses an item of `memls review`, and tells which items the user has dismissed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::dismissal_file::{ALL_KINDS, DismissalFile, FILE_NAME, StoredLine};
use super::{ItemKind, NoteUnderReview};
use crate::dialect::refine::hex;
use crate::engine::Scope;
use crate::note::{PublicText, public_struct, public_types};
use crate::ops::error::Result;
use crate::syntax::paths::{normalize, parent_of, relative_to};
use crate::syntax::text::one_line;

const ID_BYTES: usize = 4;
const HASH_BYTES: usize = 8;

/// A line of `.memls-dismissed`, with the path of the file that it belongs in.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Dismissal {
    pub file: PathBuf,
    pub line: StoredLine,
}

/// A folder whose items the user has dismissed.
#[derive(Clone, Serialize)]
pub struct DismissedFolder {
    /// `Worklist::restore` takes this, as it takes an item's id.
    pub id: PublicText,
    /// The path from the working folder.
    pub path: PublicText,
    /// The name of the kind of item that is dismissed, or `all`.
    pub kind: PublicText,
    #[serde(skip)]
    pub(super) dismissal: Dismissal,
}

// A dismissal has only paths and hashes of public text.
public_types!(Dismissal);
public_struct!(DismissedFolder: id, path, kind, dismissal);

impl Dismissal {
    /// Returns the dismissal of the item of this kind about `notes`. The way that the two hashes are made must not
    /// change, or the stored dismissals would no longer match.
    pub fn of(scope: &Scope, kind: ItemKind, notes: &[NoteUnderReview]) -> Self {
        let folder = storage_folder(scope, notes);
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
        let line = StoredLine::Item {
            id: item_id(scope, kind, notes).to_string(),
            hash: short_hash(by_path.values().map(String::as_str), HASH_BYTES).to_string(),
        };
        Self { file: folder.join(FILE_NAME), line }
    }
}

/// Returns a hash of the item's kind and of its notes' paths.
pub(super) fn item_id(scope: &Scope, kind: ItemKind, notes: &[NoteUnderReview]) -> PublicText {
    let folder = storage_folder(scope, notes);
    let paths: BTreeSet<String> =
        notes.iter().map(|reviewed| relative_to(&folder, &reviewed.note().path)).collect();
    short_id([kind.name()].into_iter().chain(paths.iter().map(String::as_str)))
}

/// Returns the folder whose `.memls-dismissed` has the dismissals for these notes. That is the project's top. If a note
/// lies outside the project, it is that note's tree instead, and so the dismissal stays out of what a team shares.
pub(super) fn storage_folder(scope: &Scope, notes: &[NoteUnderReview]) -> PathBuf {
    // Of several folders, `min` picks the same one in any order of notes.
    let outside_project = notes.iter().filter(|reviewed| project_around(scope, reviewed).is_none());
    let outside_root = outside_project.map(|reviewed| reviewed.tree.root.clone()).min();
    let project = || notes.iter().filter_map(|reviewed| project_around(scope, reviewed)).min();
    outside_root.or_else(project).unwrap_or_default()
}

/// Returns the project that the note lies in. `None` for home memory, and for a note outside every project.
fn project_around(scope: &Scope, reviewed: &NoteUnderReview) -> Option<PathBuf> {
    if reviewed.tree.layout.is_home_memory(&reviewed.tree.root) {
        return None;
    }
    let mut projects = reviewed.tree.project.clone().into_iter().chain([scope.project()]);
    projects.find(|project| reviewed.note().path.starts_with(project))
}

/// Returns the folders that keep the dismissals for the trees in scope.
pub(super) fn storage_folders(scope: &Scope) -> BTreeSet<PathBuf> {
    let first_notes = scope
        .selected()
        .into_iter()
        .filter_map(|(tree, ids)| Some(NoteUnderReview { tree, id: *ids.first()? }));
    first_notes.map(|reviewed| storage_folder(scope, &[reviewed])).collect()
}

/// Returns a hash of the parts that is short enough to type.
pub(super) fn short_id<'a>(parts: impl IntoIterator<Item = &'a str>) -> PublicText {
    short_hash(parts.into_iter(), ID_BYTES)
}

/// Returns the first `bytes` bytes of the parts' SHA-256, in hex.
fn short_hash<'a>(parts: impl Iterator<Item = &'a str>, bytes: usize) -> PublicText {
    let digest = Sha256::digest(parts.collect::<Vec<_>>().join("\n"));
    // `PublicText::render` takes only types that are marked as safe to show. `usize` is such a type, so the bytes pass
    // through it.
    let numbers: Vec<usize> = digest.iter().take(bytes).map(|&byte| byte.into()).collect();
    PublicText::render(&numbers, |numbers| hex(&numbers.iter().map(|&byte| byte as u8).collect::<Vec<_>>()))
}

/// The stored dismissals. Each file is read once, when it is first needed.
#[derive(Default)]
pub(super) struct Dismissals {
    lines_by_file: BTreeMap<PathBuf, BTreeSet<StoredLine>>,
}

impl Dismissals {
    fn lines(&mut self, scope: &Scope, file: &Path) -> Result<&BTreeSet<StoredLine>> {
        if !self.lines_by_file.contains_key(file) {
            self.lines_by_file.insert(file.to_owned(), DismissalFile::read(scope, file)?.lines);
        }
        Ok(self.lines_by_file.entry(file.to_owned()).or_default())
    }

    /// Returns the stored dismissal of just this item, if its notes have not changed since.
    pub fn of_item(
        &mut self,
        scope: &Scope,
        kind: ItemKind,
        notes: &[NoteUnderReview],
    ) -> Result<Option<Dismissal>> {
        let dismissal = Dismissal::of(scope, kind, notes);
        let is_stored = self.lines(scope, &dismissal.file)?.contains(&dismissal.line);
        Ok(is_stored.then_some(dismissal))
    }

    /// Returns the stored dismissals of folders that have all of the item's notes in them.
    pub fn of_folders_around(
        &mut self,
        scope: &Scope,
        kind: ItemKind,
        notes: &[NoteUnderReview],
    ) -> Result<Vec<Dismissal>> {
        let file = storage_folder(scope, notes).join(FILE_NAME);
        let mut found = Vec::new();
        // The lines for folders are sorted first.
        for line in self.lines(scope, &file)? {
            let StoredLine::Folder { kind: dismissed_kind, path } = line else { break };
            let folder = normalize(&parent_of(&file).join(path));
            if [ALL_KINDS, kind.name()].contains(&dismissed_kind.as_str())
                && notes.iter().all(|reviewed| reviewed.note().path.starts_with(&folder))
            {
                found.push(Dismissal { file: file.clone(), line: line.clone() });
            }
        }
        Ok(found)
    }

    /// Returns the dismissed folders of the projects and trees in scope.
    pub fn folders(&mut self, scope: &Scope) -> Result<Vec<DismissedFolder>> {
        let mut folders = Vec::new();
        for base in storage_folders(scope) {
            let file = base.join(FILE_NAME);
            for line in self.lines(scope, &file)? {
                let StoredLine::Folder { kind, path } = line else { break };
                let folder = normalize(&base.join(path));
                folders.push(DismissedFolder {
                    id: short_id([kind.as_str(), &*folder.to_string_lossy()]),
                    path: scope.name(&folder),
                    kind: PublicText::from_outside(kind),
                    dismissal: Dismissal { file: file.clone(), line: line.clone() },
                });
            }
        }
        Ok(folders)
    }
}
