//! The files that `memls adopt` copies, and the names that their copies may take.

use std::time::{Duration, Instant};

use similar::{DiffableStr, diff_ratio};

use crate::note::Note;
use crate::syntax::diff;
use crate::syntax::paths::{file_name, folder, join};
use crate::vcs::GIT_FOLDER;
use crate::workspace::Tree;

/// The file that `record` reads and writes, which is never copied.
pub const RECORD_NAME: &str = ".memls-adopted";

/// Returns the note at `rel`, unless it could not be read. Any other file is copied byte for byte.
pub(super) fn readable_note<'a>(tree: &'a Tree, rel: &str) -> Option<&'a Note> {
    tree.at(rel).map(|id| tree.note(id)).filter(|note| note.read_error.is_none())
}

/// Returns how alike the source's note `rel` and the receiving tree's note `other_rel` are, from 0 to 1.
pub(super) fn likeness(source: &Tree, rel: &str, tree: &Tree, other_rel: &str) -> f32 {
    const DIFF_TIMEOUT: Duration = Duration::from_secs(1);
    let Some((note, other)) = readable_note(source, rel).zip(readable_note(tree, other_rel)) else {
        return 0.0;
    };
    let [words, other_words] = [note, other].map(|note| note.text.as_str().tokenize_words());
    let ops = diff::ops(&words, &other_words, Some(Instant::now() + DIFF_TIMEOUT));
    diff_ratio(&ops, words.len(), other_words.len())
}

/// The files of a tree, by their paths from its root.
#[derive(Default)]
pub(super) struct TreeFiles {
    pub files: Vec<String>,
    /// Those that cannot be copied. A symbolic link can be copied only if the tree has read it as a note.
    pub left_out: Vec<String>,
}

impl TreeFiles {
    pub fn of(tree: &Tree) -> Self {
        let mut found = Self::default();
        found.add_folder(tree, /* folder_rel */ "");
        // Each tree keeps a record of its own, about what it adopted.
        found.files.retain(|rel| rel != RECORD_NAME);
        found
    }

    fn add_folder(&mut self, tree: &Tree, folder_rel: &str) {
        let Ok(mut entries) = tree.disk.list(&tree.path_of(folder_rel)) else {
            return self.left_out.push(folder_rel.to_owned());
        };
        entries.sort_by(|(name, _), (other_name, _)| name.cmp(other_name));
        for (name, kind) in entries.into_iter().filter(|(name, _)| name != GIT_FOLDER) {
            let rel = join(folder_rel, &name.to_string_lossy());
            let can_be_copied = kind.is_file() && tree.disk.try_open(&tree.path_of(&rel)).is_ok();
            if kind.is_dir() {
                self.add_folder(tree, &rel);
            } else if can_be_copied || readable_note(tree, &rel).is_some() {
                self.files.push(rel);
            } else {
                self.left_out.push(rel);
            }
        }
    }
}

/// Returns the names that a copy may take: `a.md`, `a_adopted.md`, `a_adopted2.md`, …. An underscore sorts
/// after the dot, so if both notes have the same `name` in front matter, a link by that name still finds the receiving
/// tree's own note.
pub(super) fn candidate_rels(rel: &str) -> impl Iterator<Item = String> {
    let name = file_name(rel);
    let parts = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty());
    let (stem, extension) =
        parts.map_or((name, String::new()), |(stem, ending)| (stem, format!(".{ending}")));
    (0_usize..).map(move |count| match count {
        0 => rel.to_owned(),
        1 => join(folder(rel), &format!("{stem}_adopted{extension}")),
        _ => join(folder(rel), &format!("{stem}_adopted{count}{extension}")),
    })
}
