//! Copies one tree into another. No file is overwritten, and what an earlier run copied is recognised.
//!
//! This is the plan of `memls adopt`. Throughout, `source` is the tree that is copied and `tree` is the receiving tree.
//! The submodule `links` keeps links working, and `index` carries over the lines of `MEMORY.md`.

mod index;
mod links;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use similar::TextDiff;

use super::Plan;
use crate::change::{Change, FileChange};
use crate::note::{INDEX_NAME, Note};
use crate::syntax::paths::{file_name, folder, join};
use crate::vcs::GIT_FOLDER;
use crate::workspace::{Tree, update_reach};
use links::Relinker;

/// A file whose path is taken by a different file in the receiving tree.
pub struct NameClash {
    pub rel: String,
    /// The path that its copy gets instead.
    pub new_rel: String,
}

pub struct Adoption {
    pub change: Change,
    /// The receiving tree as it will be.
    pub tree: Tree,
    pub clashes: Vec<NameClash>,
    /// The symbolic links and unreadable files or folders, which are not copied.
    pub left_out: Vec<String>,
    /// How many lines of the source's index are not copied, because the receiving index already lists their notes.
    pub listed_already: usize,
}

/// Maps each file's path in the source to its path in the receiving tree. Each path starts from its tree's root.
type NewRels = BTreeMap<String, String>;

/// Plans to copy every file of `source` into `tree`. A file that is there already is skipped, and one whose name is
/// taken by a different file gets a new name. If both trees have a `MEMORY.md`, the lines are merged instead.
pub fn adopt(tree: &Tree, source: &Tree) -> Plan<Adoption> {
    let mut files = Vec::new();
    let mut left_out = Vec::new();
    // The empty path is the root of the tree.
    list_files(source, "", &mut files, &mut left_out);
    // If both trees have an index, the source's is not copied as a file. Its lines are carried over below.
    let source_index = readable_note(source, INDEX_NAME).filter(|_| tree.index().is_some());
    files.retain(|rel| rel != INDEX_NAME || source_index.is_none());
    let adopter = Adopter { tree, source };
    let new_rels = adopter.choose_new_rels(&files);
    let merged = adopter.merged(&new_rels);
    let relinker = Relinker { source, merged: &merged, new_rels: &new_rels };

    let mut change = Change::default();
    let mut clashes = Vec::new();
    // A chosen path that is taken holds this very file or an earlier run's copy of it, so nothing is copied there.
    for (rel, new_rel) in new_rels.iter().filter(|(_, new_rel)| !adopter.is_taken(new_rel)) {
        let text = readable_note(source, rel).map(|note| relinker.text_of_copy(note));
        change.files.push(FileChange::copying(source.path_of(rel), tree.path_of(new_rel), text));
        if rel != new_rel {
            clashes.push(NameClash { rel: rel.clone(), new_rel: new_rel.clone() });
        }
    }
    change.extend(links::disambiguate_existing_links(tree, &merged));
    let mut listed_already = 0;
    if let Some(note) = source_index {
        let incoming = tree.read_note(&tree.path_of(INDEX_NAME), Ok(Arc::new(relinker.text_of_copy(note))));
        let carried = index::carry_over(tree, &merged, &incoming, &note.path)?;
        listed_already = carried.listed_already;
        change.extend(carried.change);
    }

    let mut after = tree.scratch_copy();
    // Only the notes go into the tree. A file with no edits, such as a picture, is copied byte for byte and is no note.
    for file in change.files.iter().filter(|file| !file.edits.is_empty()) {
        after.put_text(&file.path, Arc::new(file.new_text()));
    }
    update_reach(&mut after);
    Ok(Adoption { change, tree: after, clashes, left_out, listed_already })
}

/// Returns the note at `rel`, unless it could not be read. Any other file is copied byte for byte.
fn readable_note<'a>(tree: &'a Tree, rel: &str) -> Option<&'a Note> {
    tree.at(rel).map(|id| tree.note(id)).filter(|note| note.read_error.is_none())
}

/// Adds each file under the folder `folder_rel` to `files`, or to `left_out` if it cannot be copied. A symbolic link
/// can be copied only if `source` has read it as a note.
fn list_files(source: &Tree, folder_rel: &str, files: &mut Vec<String>, left_out: &mut Vec<String>) {
    let Ok(mut entries) = source.disk.list(&source.path_of(folder_rel)) else {
        return left_out.push(folder_rel.to_owned());
    };
    entries.sort_by(|(name, _), (other_name, _)| name.cmp(other_name));
    for (name, kind) in entries.into_iter().filter(|(name, _)| name != GIT_FOLDER) {
        let rel = join(folder_rel, &name.to_string_lossy());
        let can_be_copied = kind.is_file() && source.disk.try_open(&source.path_of(&rel)).is_ok();
        if kind.is_dir() {
            list_files(source, &rel, files, left_out);
        } else if can_be_copied || readable_note(source, &rel).is_some() {
            files.push(rel);
        } else {
            left_out.push(rel);
        }
    }
}

/// Returns the names that a copy may take: `a.md`, `a_adopted.md`, `a_adopted2.md`, …. An underscore sorts
/// after the dot, so if both notes have the same `name` in front matter, a link by that name still finds the receiving
/// tree's own note.
fn candidate_rels(rel: &str) -> impl Iterator<Item = String> {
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

struct Adopter<'a> {
    tree: &'a Tree,
    source: &'a Tree,
}

impl Adopter<'_> {
    fn is_taken(&self, rel: &str) -> bool {
        self.tree.is_taken(&self.tree.path_of(rel))
    }

    fn is_same_file(&self, rel: &str, new_rel: &str) -> bool {
        self.tree.disk.have_same_bytes(&self.source.path_of(rel), &self.tree.path_of(new_rel))
    }

    /// Returns the `candidate_rels` that no other file of the source has, as that file's copy will need its own path.
    fn unreserved_rels(&self, rel: &str) -> impl Iterator<Item = String> {
        candidate_rels(rel)
            .filter(move |name| name == rel || !self.source.is_taken(&self.source.path_of(name)))
    }

    /// Decides where each file goes. An earlier run's copy is recognised by its text, but that text's links depend
    /// on where the other copies are. So each file is first assumed to have been copied already, to its likeliest path.
    /// A file whose text then differs from the file at that path gets a free name, and this repeats until none differs.
    fn choose_new_rels(&self, files: &[String]) -> NewRels {
        let mut new_rels: NewRels =
            files.iter().map(|rel| (rel.clone(), self.likeliest_new_rel(rel))).collect();
        loop {
            let merged = self.merged(&new_rels);
            let relinker = Relinker { source: self.source, merged: &merged, new_rels: &new_rels };
            let is_earlier_copy = |rel: &str, new_rel: &str| {
                let notes = readable_note(self.source, rel).zip(readable_note(self.tree, new_rel));
                notes.is_some_and(|(note, existing)| relinker.text_of_copy(note) == *existing.text)
            };
            let clashes = |(rel, new_rel): &(&String, &String)| {
                self.is_taken(new_rel) && !self.is_same_file(rel, new_rel) && !is_earlier_copy(rel, new_rel)
            };
            let clashing: Vec<String> = new_rels.iter().filter(clashes).map(|(rel, _)| rel.clone()).collect();
            if clashing.is_empty() {
                return new_rels;
            }
            for rel in clashing {
                let free = self.unreserved_rels(&rel).find(|name| !self.is_taken(name)).unwrap_or_default();
                new_rels.insert(rel, free);
            }
        }
    }

    /// Returns the candidate path whose file in the receiving tree is most like the source's file `rel`, or `rel`
    /// itself if the receiving tree has no file there.
    fn likeliest_new_rel(&self, rel: &str) -> String {
        let taken: Vec<String> = self.unreserved_rels(rel).take_while(|name| self.is_taken(name)).collect();
        if let Some(same) = taken.iter().find(|new_rel| self.is_same_file(rel, new_rel)) {
            return same.clone();
        }
        let likeness = |new_rel: &String| {
            let notes = readable_note(self.source, rel).zip(readable_note(self.tree, new_rel));
            notes.map_or(0.0, |(note, existing)| {
                let mut config = TextDiff::configure();
                config
                    .timeout(Duration::from_secs(1))
                    .diff_words(note.text.as_str(), existing.text.as_str())
                    .ratio()
            })
        };
        taken.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_else(|| rel.to_owned())
    }

    /// Returns the receiving tree with the new notes in it, their links as yet unchanged.
    fn merged(&self, new_rels: &NewRels) -> Tree {
        let mut merged = self.tree.scratch_copy();
        for (rel, new_rel) in new_rels.iter().filter(|(_, new_rel)| !self.is_taken(new_rel)) {
            if let Some(note) = readable_note(self.source, rel) {
                merged.put_text(&self.tree.path_of(new_rel), note.text.clone());
            }
        }
        merged
    }
}
