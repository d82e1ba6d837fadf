//! Copies one tree into another. No file is overwritten, and what an earlier run copied is recognised.
//!
//! This is the plan of `memls adopt`. `links` keeps links working, and `index` carries over the lines of
//! `MEMORY.md`.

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

pub struct Adoption {
    pub change: Change,
    /// The receiving tree as it will be.
    pub tree: Tree,
    /// Each file whose name is taken by another, with the name that its copy gets.
    pub clashes: Vec<(String, String)>,
    /// The symbolic links and unreadable files or folders, which are not copied.
    pub left_out: Vec<String>,
    /// How many index lines stay behind because their notes have lines already.
    pub listed_already: usize,
}

/// Where each file of the source is in the receiving tree, both as paths from their roots.
type Places = BTreeMap<String, String>;

/// Plans to copy every file of `source` into `tree`. A file that is there already is skipped, and one whose name is
/// taken by a different file gets a new name. If both trees have a `MEMORY.md`, the lines are merged instead.
pub fn adopt(tree: &Tree, source: &Tree) -> Plan<Adoption> {
    let mut files = Vec::new();
    let mut left_out = Vec::new();
    // The empty path is the root of the tree.
    list_files(source, "", &mut files, &mut left_out);
    // If both trees have an index, the source's is not copied as a file. Its lines are carried over below.
    let source_index = readable(source, INDEX_NAME).filter(|_| tree.index().is_some());
    files.retain(|rel| rel != INDEX_NAME || source_index.is_none());
    let adopter = Adopter { tree, source };
    let places = adopter.choose_places(&files);
    let merged = adopter.merged(&places);
    let relinker = Relinker { source, merged: &merged, places: &places };

    let mut change = Change::default();
    let mut clashes = Vec::new();
    // A place that is taken already holds this very file, or an earlier run's copy of it.
    for (rel, place) in places.iter().filter(|(_, place)| !adopter.is_taken(place)) {
        let text = readable(source, rel).map(|note| relinker.text_of(note));
        change.files.push(FileChange::copying(source.path_of(rel), tree.path_of(place), text));
        if rel != place {
            clashes.push((rel.clone(), place.clone()));
        }
    }
    change.extend(links::disambiguate_own_links(tree, &merged));
    let mut listed_already = 0;
    if let Some(note) = source_index {
        let incoming = tree.read_note(&tree.path_of(INDEX_NAME), Ok(Arc::new(relinker.text_of(note))));
        let carried = index::carry_over(tree, &merged, &incoming, &note.path)?;
        listed_already = carried.listed_already;
        change.extend(carried.change);
    }

    let mut after = tree.scratch_copy();
    // A file with no edits is copied byte for byte, and is not a readable note.
    for file in change.files.iter().filter(|file| !file.edits.is_empty()) {
        after.with_text(&file.path, Arc::new(file.new_text()));
    }
    update_reach(&mut after);
    Ok(Adoption { change, tree: after, clashes, left_out, listed_already })
}

/// Returns the note at `rel`, unless it could not be read. Any other file is copied byte for byte.
fn readable<'a>(tree: &'a Tree, rel: &str) -> Option<&'a Note> {
    tree.at(rel).map(|id| tree.note(id)).filter(|note| note.read_error.is_none())
}

/// Adds each file under the folder `below` to `files`, or to `left_out` if it cannot be copied. A symbolic link
/// can be copied only if `source` has read it as a note.
fn list_files(source: &Tree, below: &str, files: &mut Vec<String>, left_out: &mut Vec<String>) {
    let Ok(mut entries) = source.disk.list(&source.path_of(below)) else {
        return left_out.push(below.to_owned());
    };
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    for (name, kind) in entries.into_iter().filter(|(name, _)| name != GIT_FOLDER) {
        let rel = join(below, &name.to_string_lossy());
        let can_be_copied = kind.is_file() && source.disk.try_open(&source.path_of(&rel)).is_ok();
        if kind.is_dir() {
            list_files(source, &rel, files, left_out);
        } else if can_be_copied || readable(source, &rel).is_some() {
            files.push(rel);
        } else {
            left_out.push(rel);
        }
    }
}

/// Returns the names that a copy may take: `a.md`, `a_adopted.md`, `a_adopted2.md`, …. An underscore sorts
/// after the dot, so a link to a `name` that both notes have still finds the one that was here first.
fn names_for(rel: &str) -> impl Iterator<Item = String> {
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

    fn is_same_file(&self, rel: &str, place: &str) -> bool {
        self.tree.disk.have_same_bytes(&self.source.path_of(rel), &self.tree.path_of(place))
    }

    /// Like `names_for`, less the names of the source's other files.
    fn names(&self, rel: &str) -> impl Iterator<Item = String> {
        names_for(rel).filter(move |name| name == rel || !self.source.is_taken(&self.source.path_of(name)))
    }

    /// Decides where each file goes. An earlier run's copy is recognised by its text, but that text's links depend
    /// on where the other copies are. So each file is first assumed to be here already, under its likeliest name.
    /// Those whose text then differs get a free name, and this repeats until none differs.
    fn choose_places(&self, files: &[String]) -> Places {
        let mut places: Places = files.iter().map(|rel| (rel.clone(), self.likeliest_place(rel))).collect();
        loop {
            let merged = self.merged(&places);
            let relinker = Relinker { source: self.source, merged: &merged, places: &places };
            let is_earlier_copy = |rel: &str, place: &str| {
                let notes = readable(self.source, rel).zip(readable(self.tree, place));
                notes.is_some_and(|(note, here)| relinker.text_of(note) == *here.text)
            };
            let clashes = |(rel, place): &(&String, &String)| {
                self.is_taken(place) && !self.is_same_file(rel, place) && !is_earlier_copy(rel, place)
            };
            let clashing: Vec<String> = places.iter().filter(clashes).map(|(rel, _)| rel.clone()).collect();
            if clashing.is_empty() {
                return places;
            }
            for rel in clashing {
                let free = self.names(&rel).find(|name| !self.is_taken(name)).unwrap_or_default();
                places.insert(rel, free);
            }
        }
    }

    /// Returns the file here that is most like the source's, or the source's own name if that is free.
    fn likeliest_place(&self, rel: &str) -> String {
        let taken: Vec<String> = self.names(rel).take_while(|name| self.is_taken(name)).collect();
        if let Some(same) = taken.iter().find(|place| self.is_same_file(rel, place)) {
            return same.clone();
        }
        let likeness = |place: &String| {
            let notes = readable(self.source, rel).zip(readable(self.tree, place));
            notes.map_or(0.0, |(note, here)| {
                let mut config = TextDiff::configure();
                config
                    .timeout(Duration::from_secs(1))
                    .diff_words(note.text.as_str(), here.text.as_str())
                    .ratio()
            })
        };
        taken.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_else(|| rel.to_owned())
    }

    /// Returns the receiving tree with the new notes in it, their links as yet unchanged.
    fn merged(&self, places: &Places) -> Tree {
        let mut merged = self.tree.scratch_copy();
        for (rel, place) in places.iter().filter(|(_, place)| !self.is_taken(place)) {
            if let Some(note) = readable(self.source, rel) {
                merged.with_text(&self.tree.path_of(place), note.text.clone());
            }
        }
        merged
    }
}
