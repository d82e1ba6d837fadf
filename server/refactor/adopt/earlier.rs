//! Finds where the copies that came to a tree earlier are now, so that a newly adopted note's links lead to them. A
//! copy may have been renamed by any program, and another note may have taken its name, so its words decide.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::iter::once;
use std::path::PathBuf;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::NewRels;
use super::files::{likeness, readable_note};
use crate::note::INDEX_NAME;
use crate::syntax::text::lines;
use crate::syntax::words::words;
use crate::workspace::Tree;

/// The share of an original's wording that the file at its copy's path must have, for the search to end there.
const MIN_PERCENT_IN_PLACE: usize = 50;
/// The share that a file at any other path must have, to be taken for the copy.
const MIN_PERCENT_ELSEWHERE: usize = 75;

/// Each source file that came earlier, with the path that its copy got. `None` if no file has that path now.
pub(super) type FormerRels = BTreeMap<String, Option<String>>;

/// Returns the present path of each copy that is still there. `files` are all the files of the receiving `tree`.
pub(super) fn find_copies(tree: &Tree, source: &Tree, former_rels: &FormerRels, files: &[String]) -> NewRels {
    let mut found = NewRels::new();
    let mut missing = Vec::new();
    for (rel, former_rel) in former_rels {
        let original = Wording::of(source, rel);
        // The index is never renamed, and its lines are merged with the receiving tree's own.
        let is_in_place = |former_rel: &&String| {
            rel == INDEX_NAME || original.is_in(&Wording::of(tree, former_rel), tree, MIN_PERCENT_IN_PLACE)
        };
        match former_rel.as_ref().filter(is_in_place) {
            Some(former_rel) => _ = found.insert(rel.clone(), former_rel.clone()),
            None => missing.push((rel, original)),
        }
    }
    if missing.is_empty() {
        return found;
    }

    let in_place: BTreeSet<&String> = found.values().collect();
    let others = files.iter().filter(|rel| *rel != INDEX_NAME && !in_place.contains(rel));
    let others: BTreeMap<&String, Wording> = others.map(|rel| (rel, Wording::of(tree, rel))).collect();
    for (rel, original) in missing {
        let alike = others.iter().filter(|(_, other)| original.is_in(other, tree, MIN_PERCENT_ELSEWHERE));
        let score = |other_rel: &str| likeness(source, rel, tree, other_rel);
        let best = alike.map(|(other_rel, _)| *other_rel).max_by(|a, b| score(a).total_cmp(&score(b)));
        found.extend(best.map(|best| (rel.clone(), best.clone())));
    }

    // A copy whose words are nowhere has been rewritten, if its path has a file that is not the copy of another.
    let claimed: BTreeSet<String> = found.values().cloned().collect();
    for (rel, former_rel) in former_rels {
        if let Some(former_rel) = former_rel.as_ref().filter(|former_rel| !claimed.contains(*former_rel)) {
            found.entry(rel.clone()).or_insert_with(|| former_rel.clone());
        }
    }
    found
}

/// What a file says. Unlike `signature::word_pairs`, it covers private text, and notes of a single word.
struct Wording {
    path: PathBuf,
    /// A hash of each pair of neighbouring words in the body. A file that is no note has none.
    pairs: FxHashSet<u64>,
}

impl Wording {
    fn of(tree: &Tree, rel: &str) -> Self {
        let mut pairs = FxHashSet::default();
        let body = readable_note(tree, rel).map_or("", |note| note.body());
        for line in lines(body).map(|line| line.text).filter(|line| line.contains(char::is_alphanumeric)) {
            // A line's two ends count as words, so that a few words are not found in any long note that has them.
            let in_line = once("").chain(words(line)).zip(words(line).chain(once("")));
            pairs.extend(in_line.map(|pair| FxBuildHasher.hash_one(pair)));
        }
        Self { path: tree.path_of(rel), pairs }
    }

    /// Whether `other`, a file of `tree`, has this share of the wording. Files with no words must be the same.
    fn is_in(&self, other: &Self, tree: &Tree, min_percent: usize) -> bool {
        if self.pairs.is_empty() {
            return other.pairs.is_empty() && tree.disk.have_same_bytes(&self.path, &other.path);
        }
        let max_missing = self.pairs.len() * (100 - min_percent) / 100;
        self.pairs.difference(&other.pairs).nth(max_missing).is_none()
    }
}
