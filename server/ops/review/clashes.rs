//! Finds the claims of different notes that clash, for `memls review`. It goes by their words and needs no model, so
//! it also finds one item of a long list that contradicts an item in a note on another topic.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::NoteUnderReview;
use super::claims::{Claim, claims_in};
use crate::search::Term;
use crate::syntax::Span;
use crate::workspace::{mask_in_tree, parallel_map};

/// A stem that more claims have does not tell their subject. To pass over it keeps the cost of each claim fixed.
const MAX_CLAIMS_PER_STEM: usize = 100;

/// A claim, with the position of its note.
struct PlacedClaim<'c> {
    note: usize,
    claim: &'c Claim,
}

/// Returns the clashing claims of each pair of notes. A key has the notes' positions in `notes`, the lower first, and
/// each clash has its two sentences in that order.
pub(super) fn find(notes: &[NoteUnderReview]) -> BTreeMap<[usize; 2], Vec<[Span; 2]>> {
    let claims_by_note = parallel_map(notes, |reviewed| {
        let note = reviewed.note();
        claims_in(note, &mask_in_tree(reviewed.tree, note), note.span_of(note.body()))
    });
    let mut all = Vec::new();
    for (note, claims) in claims_by_note.iter().enumerate() {
        all.extend(claims.iter().map(|claim| PlacedClaim { note, claim }));
    }
    let by_stem = positions_by_stem(&all);

    let mut clashes = BTreeMap::<[usize; 2], Vec<[Span; 2]>>::new();
    for placed in all.iter().filter(|placed| placed.claim.may_object()) {
        let sharing_a_stem: BTreeSet<&usize> =
            placed.claim.stems.iter().filter_map(|stem| by_stem.get(stem)).flatten().collect();
        for other in sharing_a_stem.into_iter().filter_map(|position| all.get(*position)) {
            if placed.note != other.note && placed.claim.clashes_with(other.claim) {
                let mut pair = [placed, other];
                pair.sort_by_key(|placed| placed.note);
                let spans = pair.map(|placed| placed.claim.span);
                clashes.entry(pair.map(|placed| placed.note)).or_default().push(spans);
            }
        }
    }
    // Two claims that each object to the other have been found twice.
    for spans in clashes.values_mut() {
        spans.sort_by_key(|pair| pair.map(|span| span.start()));
        spans.dedup();
    }
    clashes
}

/// Returns the positions in `all` of the claims with each stem. Only the stems of claims that may object are ever looked
/// up, so no others are listed.
fn positions_by_stem(all: &[PlacedClaim]) -> FxHashMap<Term, Vec<usize>> {
    let wanted = all.iter().filter(|placed| placed.claim.may_object()).flat_map(|placed| &placed.claim.stems);
    let mut by_stem: FxHashMap<Term, Vec<usize>> = wanted.map(|&stem| (stem, Vec::new())).collect();
    for (position, placed) in all.iter().enumerate() {
        for stem in &placed.claim.stems {
            let Some(positions) = by_stem.get_mut(stem) else { continue };
            positions.push(position);
            if positions.len() > MAX_CLAIMS_PER_STEM {
                by_stem.remove(stem);
            }
        }
    }
    by_stem
}
