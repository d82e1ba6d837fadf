//! Names a passage without any of its text, so that the hook can keep what it has quoted and find that again.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::indexed_file::IndexedFile;
use super::rank::{Located, Scored, all_documents};
use super::tree_index::TreeIndex;
use super::vectors::VectorId;
use crate::note::public_types;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PassageId {
    path_hash: u64,
    /// A hash of the whole note's text. `find` ignores it, but it makes ids from before and after an edit unequal.
    note_hash: u64,
    /// A hash of the passage's own words, which an edit elsewhere in the note leaves as it is. The id of the passage's
    /// vector is such a hash. `None` if the passage has no text for the model.
    words_hash: Option<VectorId>,
    /// The passage's position among all of the note's passages, counted across the note's documents.
    position: usize,
    /// How many passages the whole note has.
    passage_count: usize,
}

public_types!(PassageId);

impl PassageId {
    /// Here, `position` counts only the passages of the document `source`.
    pub(super) fn new(source: Located, position: usize) -> Self {
        let documents = source.file.documents.iter();
        let earlier = documents.clone().take_while(|document| !std::ptr::eq(*document, source.document));
        Self {
            path_hash: path_hash(source.file),
            note_hash: source.file.text_hash,
            words_hash: source.document.passages.get(position).and_then(|passage| passage.vector),
            position: earlier.map(|document| document.passages.len()).sum::<usize>() + position,
            passage_count: documents.map(|document| document.passages.len()).sum(),
        }
    }

    /// Finds the passage as it is now. If no passage has the same words, the one at the same position is taken, unless
    /// the note has gained or lost passages: that position may then hold an unrelated passage.
    pub(super) fn find<'a>(&self, trees: &'a [TreeIndex]) -> Option<Scored<'a>> {
        let mut passages = Vec::new();
        for source in all_documents(trees).filter(|source| path_hash(source.file) == self.path_hash) {
            let positions = 0..source.document.passages.len();
            passages.extend(positions.map(|position| Scored::chosen(source, position, /* score */ 0.0)));
        }
        let has_same_words = |scored: &&Scored| {
            let passage = scored.source.document.passages.get(scored.position);
            self.words_hash.is_some() && passage.is_some_and(|passage| passage.vector == self.words_hash)
        };
        let in_same_place = || passages.get(self.position).filter(|_| passages.len() == self.passage_count);
        passages.iter().find(has_same_words).or_else(in_same_place).copied()
    }
}

fn path_hash(file: &IndexedFile) -> u64 {
    xxh3_64(file.path.as_os_str().as_encoded_bytes())
}
