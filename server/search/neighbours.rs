//! Finds the notes that are plainly on the subject of another, with no catalog and no model.

use std::sync::Arc;

use super::passage::card_fields;
use super::query::{Counts, Query, WordScore};
use crate::note::{Card, Note};
use crate::workspace::parallel_map;

/// Returns those of `notes` whose name and description have much in common with those of `note`, the closest first.
/// It needs no tree, so a server can call it without its lock.
pub fn neighbours<'a>(note: &Card, notes: &'a [Arc<Note>]) -> Vec<&'a Note> {
    let query = Query::of_words(&format!("{} {}", note.title, note.description));
    let is_candidate = |it: &&Note| it.card.kind == note.kind && !it.card.is_private;
    // The note itself is counted too, so that a word which two notes share weighs less than one of its own.
    let candidates: Vec<&Note> = notes.iter().map(Arc::as_ref).filter(is_candidate).collect();
    let counts = parallel_map(&candidates, |other| {
        let mut counts = Counts::default();
        card_fields(&other.card, &mut |text, weight| query.count(&mut counts, text, weight));
        counts
    });
    let mut scored: Vec<_> = candidates.into_iter().zip(query.scores(&counts)).collect();
    scored.retain(|(other, score)| other.card.rel != note.rel && is_close(score));
    scored.sort_by(|(a, first), (b, second)| second.bm25.total_cmp(&first.bm25).then(a.path.cmp(&b.path)));
    scored.into_iter().map(|(other, _)| other).collect()
}

/// One shared word is chance, and two count only if they are much of what the note is called.
fn is_close(score: &WordScore) -> bool {
    match score.words {
        0 | 1 => false,
        2 => score.coverage >= 0.33,
        _ => score.coverage >= 0.22,
    }
}
