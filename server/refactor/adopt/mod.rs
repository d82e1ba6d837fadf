//! Copies one tree into another. No file is overwritten, and what an earlier run copied is recognised.
//!
//! This is the plan of `memls adopt`. Throughout, `source` is the tree that is copied and `tree` is the receiving tree.
//! `files` lists what there is to copy, `links` keeps links working, and `index` carries over the lines of `MEMORY.md`.
//! `record` remembers what has been adopted, and `copies` recognises a note that is here without a record.
//! `earlier` finds where such copies are now.

mod copies;
mod earlier;
mod files;
mod index;
mod links;
mod record;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Plan;
use super::index::remove_entries;
use crate::change::{Change, FileChange};
use crate::note::{INDEX_NAME, Note};
use crate::workspace::{Tree, status, update_reach};
use earlier::FormerRels;
pub use files::RECORD_NAME;
use files::{TreeFiles, candidate_rels, likeness, readable_note};
use links::Relinker;
pub use record::Record;
use record::copy_hash;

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
    /// How many files are not copied because the record has them.
    pub adopted_before: usize,
    /// How many others are not copied because a note here has all of their lines, though it is not the same file.
    pub here_already: usize,
    /// The copies in which a secret is redacted, as it may have been taken out of the receiving tree on purpose.
    pub redacted: Vec<String>,
    /// The record, with all the files of the source in it.
    pub record: Record,
}

/// Maps each file's path in the source to its path in the receiving tree. Each path starts from its tree's root.
type NewRels = BTreeMap<String, String>;

/// Plans to copy every file of `source` into `tree`. A file that is there already is skipped, and one whose name is
/// taken by a different file gets a new name. If both trees have a `MEMORY.md`, the lines are merged instead.
/// `record` says which files were adopted before. Those are not copied again, whatever has become of their copies.
pub fn adopt(tree: &Tree, source: &Tree, record: &Record) -> Plan<Adoption> {
    let TreeFiles { files, left_out } = TreeFiles::of(source);
    let adopted_before = files.iter().filter(|rel| record.copy_of(source, rel).is_some()).count();
    let adopter = Adopter { tree, source, record, adopted: earlier_copies(tree, source, record, &files) };
    // If both trees have an index, the source's is not copied as a file. Its lines are carried over below.
    let source_index = readable_note(source, INDEX_NAME).filter(|_| tree.index().is_some());
    let new_rels =
        adopter.choose_new_rels(files.iter().filter(|rel| *rel != INDEX_NAME || source_index.is_none()));
    let merged = adopter.merged(&new_rels);
    let relinker = Relinker { source, merged: &merged, new_rels: &new_rels };

    let mut change = Change::default();
    let mut clashes = Vec::new();
    let mut redacted = Vec::new();
    for (rel, new_rel) in new_rels.iter().filter(|(rel, new_rel)| adopter.needs_copy(rel, new_rel)) {
        let note = readable_note(source, rel);
        let text = note.map(|note| adopter.text_of_copy(&relinker, note));
        if let Some((note, text)) = note.zip(text.as_ref())
            && note.secrets.iter().any(|secret| !text.contains(note.slice(secret.span)))
        {
            redacted.push(new_rel.clone());
        }
        change.files.push(FileChange::copying(source.path_of(rel), tree.path_of(new_rel), text));
        if rel != new_rel {
            clashes.push(NameClash { rel: rel.clone(), new_rel: new_rel.clone() });
        }
    }
    change.extend(links::disambiguate_existing_links(tree, &merged));
    let mut listed_already = 0;
    if let Some(note) = source_index.filter(|_| !adopter.adopted.contains_key(INDEX_NAME)) {
        let text = adopter.text_of_copy(&relinker, &adopter.without_entries_of_retired_copies(note));
        let incoming = tree.read_note(&tree.path_of(INDEX_NAME), Ok(Arc::new(text)));
        let carried = index::carry_over(tree, &merged, &incoming, &note.path)?;
        listed_already = carried.listed_already;
        change.extend(carried.change);
    }

    let mut new_record = record.clone();
    for rel in &files {
        new_record.add(source, rel, new_rels.get(rel).unwrap_or(rel));
    }
    let mut after = tree.scratch_copy();
    // Only the notes go into the tree. A file with no edits, such as a picture, is copied byte for byte and is no note.
    for file in change.files.iter().filter(|file| !file.edits.is_empty()) {
        after.put_text(&file.path, Arc::new(file.new_text()));
    }
    update_reach(&mut after);
    Ok(Adoption {
        change,
        tree: after,
        clashes,
        left_out,
        listed_already,
        adopted_before,
        here_already: adopter.adopted.len() - adopted_before,
        redacted,
        record: new_record,
    })
}

/// Returns those of the source's `files` that have come to `tree` before, each with the path that its copy has now.
fn earlier_copies(
    tree: &Tree,
    source: &Tree,
    record: &Record,
    files: &[String],
) -> BTreeMap<String, Option<String>> {
    let own_files = TreeFiles::of(tree).files;
    let by_hash: BTreeMap<String, &String> = own_files.iter().map(|rel| (copy_hash(rel), rel)).collect();
    let mut former_rels = FormerRels::new();
    for rel in files {
        if let Some(hash) = record.copy_of(source, rel) {
            former_rels.insert(rel.clone(), by_hash.get(hash).map(|copy_rel| copy_rel.to_string()));
        } else if let Some(copy) = changed_copy(tree, source, rel) {
            former_rels.insert(rel.clone(), Some(copy.rel().to_owned()));
        }
    }
    let found = earlier::find_copies(tree, source, &former_rels, &own_files);
    former_rels.keys().map(|rel| (rel.clone(), found.get(rel).cloned())).collect()
}

/// Returns the source's note `rel` as `tree` has it in another form, as after it was archived or redacted there. The
/// index never counts, as its lines are compared one by one.
fn changed_copy<'a>(tree: &'a Tree, source: &Tree, rel: &str) -> Option<&'a Note> {
    if rel == INDEX_NAME || tree.disk.have_same_bytes(&source.path_of(rel), &tree.path_of(rel)) {
        return None;
    }
    copies::copy_of(tree, readable_note(source, rel)?)
}

struct Adopter<'a> {
    tree: &'a Tree,
    source: &'a Tree,
    record: &'a Record,
    /// The source's files that have come to the receiving tree before, just as they are now. Each has the present
    /// path of its copy, or `None` if that has been deleted.
    adopted: BTreeMap<String, Option<String>>,
}

impl Adopter<'_> {
    /// Whether the source's file `rel` is to be copied to the path that was chosen for it. A chosen path that is taken
    /// holds this very file, or an earlier run's copy of it.
    fn needs_copy(&self, rel: &str, new_rel: &str) -> bool {
        !self.adopted.contains_key(rel) && !self.is_taken(new_rel)
    }

    /// Returns the source's index without the lines that would lead to no note in the receiving tree, or to one that
    /// has been archived or superseded there.
    fn without_entries_of_retired_copies(&self, index: &Note) -> Note {
        let is_retired = |rel: &str| self.tree.at(rel).is_some_and(|id| !status(self.tree, id).is_current());
        let retired = self.adopted.iter().filter(|(_, copy_rel)| copy_rel.as_deref().is_none_or(is_retired));
        let removal = remove_entries(
            self.source,
            &retired.filter_map(|(rel, _)| self.source.at(rel)).collect::<Vec<_>>(),
        );
        let edited = removal.files.iter().find(|file| file.path == index.path);
        let text = edited.map_or_else(|| index.text.clone(), |file| Arc::new(file.new_text()));
        self.source.read_note(&index.path, Ok(text))
    }

    /// Returns the text of the note's copy. A secret that the receiving tree does not have is redacted if the user may
    /// have taken it out: an earlier version was adopted, or a namesake has the secret's placeholder.
    fn text_of_copy(&self, relinker: &Relinker, note: &Note) -> String {
        let text = relinker.text_of_copy(note);
        if note.secrets.is_empty() {
            return text;
        }
        let was_adopted = self.record.has_any_version(self.source, note.rel());
        let namesakes = copies::namesakes(self.tree, note.rel());
        copies::redacted(&Note::of_text(&text, &self.source.settings.scanner), |secret| {
            let has_placeholder = namesakes.iter().any(|own| own.text.contains(&secret.placeholder()));
            (was_adopted || has_placeholder)
                && !self.tree.notes().any(|own| own.text.contains(secret.span.of(&text)))
        })
    }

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

    fn free_rel(&self, rel: &str) -> String {
        self.unreserved_rels(rel).find(|name| !self.is_taken(name)).unwrap_or_default()
    }

    /// Decides where each file goes. An earlier run's copy is recognised by its text, but that text's links depend
    /// on where the other copies are. So each file is first assumed to have been copied already, to its likeliest path.
    /// A file whose text then differs from the file at that path gets a free name, and this repeats until none differs.
    fn choose_new_rels<'f>(&self, files: impl Iterator<Item = &'f String>) -> NewRels {
        let mut new_rels: NewRels = files.map(|rel| (rel.clone(), self.likeliest_new_rel(rel))).collect();
        loop {
            let merged = self.merged(&new_rels);
            let relinker = Relinker { source: self.source, merged: &merged, new_rels: &new_rels };
            let is_earlier_copy = |rel: &str, new_rel: &str| {
                let notes = readable_note(self.source, rel).zip(readable_note(self.tree, new_rel));
                notes.is_some_and(|(note, existing)| self.text_of_copy(&relinker, note) == *existing.text)
            };
            let clashes = |(rel, new_rel): &(&String, &String)| {
                !self.adopted.contains_key(*rel)
                    && self.is_taken(new_rel)
                    && !self.is_same_file(rel, new_rel)
                    && !is_earlier_copy(rel, new_rel)
            };
            let clashing: Vec<String> = new_rels.iter().filter(clashes).map(|(rel, _)| rel.clone()).collect();
            if clashing.is_empty() {
                return new_rels;
            }
            for rel in clashing {
                let free = self.free_rel(&rel);
                new_rels.insert(rel, free);
            }
        }
    }

    /// Returns the path of the earlier copy of the source's file `rel`. If none is known, that is the candidate path
    /// whose file is most like it, or `rel` itself if the receiving tree has no file there.
    fn likeliest_new_rel(&self, rel: &str) -> String {
        if let Some(copy_rel) = self.adopted.get(rel) {
            // Links to a deleted copy get a path that no file has.
            return copy_rel.clone().unwrap_or_else(|| self.free_rel(rel));
        }
        let taken: Vec<String> = self.unreserved_rels(rel).take_while(|name| self.is_taken(name)).collect();
        if let Some(same) = taken.iter().find(|new_rel| self.is_same_file(rel, new_rel)) {
            return same.clone();
        }
        let score = |new_rel: &str| likeness(self.source, rel, self.tree, new_rel);
        taken.into_iter().max_by(|a, b| score(a).total_cmp(&score(b))).unwrap_or_else(|| rel.to_owned())
    }

    /// Returns the receiving tree with the new notes in it, their links as yet unchanged.
    fn merged(&self, new_rels: &NewRels) -> Tree {
        let mut merged = self.tree.scratch_copy();
        for (rel, new_rel) in new_rels.iter().filter(|(rel, new_rel)| self.needs_copy(rel, new_rel)) {
            if let Some(note) = readable_note(self.source, rel) {
                merged.put_text(&self.tree.path_of(new_rel), note.text.clone());
            }
        }
        merged
    }
}
