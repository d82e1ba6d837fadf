//! Finds a note's near copy without comparing it with every other note. Only the notes that share a band of its
//! `Signature` are compared word by word.
//!
//! A signature is a MinHash of a note's pairs of neighbouring words, and a band is the hash of one part of it. A tree
//! indexes its notes by band.

use super::{Key, NoteId, Tree, status};
use crate::note::Note;
use crate::note::signature::{overlap, word_pairs};

/// Returns the current note most like `note`, if they are nearly the same. Returns `None` for a note with no
/// signature: one that is too short, is not current, or is neither a plain note nor a record.
pub fn near_copy(tree: &Tree, note: &Note) -> Option<NoteId> {
    // How much two notes' word pairs must overlap, from 0 to 1, for them to be near copies.
    const MIN_OVERLAP: f32 = 0.75;
    // Signatures only estimate the overlap, so the bar for being compared at all is lower.
    const MIN_SIGNATURE_AGREEMENT: f32 = 0.5;
    // Both bounds keep the cost of one note fixed, however many notes are alike.
    const MAX_PER_BAND: usize = 6;
    const MAX_COMPARED: usize = 3;
    let signature = note.signature?;
    let sharing = signature.bands().flat_map(|band| tree.lookup(Key::Band(band)).iter().take(MAX_PER_BAND));
    // A tree records which notes a check reads, to run the check again when they change. `rel_unrecorded` gives a
    // note's path without such a record.
    let others = sharing.filter(|&&id| tree.rel_unrecorded(id) != note.rel());
    let mut candidates: Vec<(f32, NoteId)> =
        others.filter_map(|&id| Some((tree.signature(id)?.agreement(&signature), id))).collect();
    candidates.retain(|(agreement, _)| *agreement >= MIN_SIGNATURE_AGREEMENT);
    let path = |id| tree.rel_unrecorded(id);
    // The most alike first. Ties go by path, so that the answer does not depend on the order of edits.
    candidates.sort_by(|(agreement, id), (other_agreement, other_id)| {
        other_agreement.total_cmp(agreement).then_with(|| path(*id).cmp(path(*other_id)))
    });
    // A note that shares several bands was found once for each.
    candidates.dedup();
    let pairs = std::cell::LazyCell::new(|| word_pairs(note));
    let current = candidates.into_iter().map(|(_, id)| id).filter(|&id| status(tree, id).is_current());
    current.take(MAX_COMPARED).find(|&id| overlap(&pairs, &word_pairs(tree.note(id))) >= MIN_OVERLAP)
}
