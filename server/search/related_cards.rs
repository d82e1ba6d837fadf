//! Ranks notes against another by their names, descriptions and tags alone, with the stems and the scoring of
//! search. It is for callers that answer at a keystroke or inside a plan, and so cannot wait for a tree to be indexed.
//!
//! The scoring is BM25. A score's `word_count` is how many of the note's words the other note has, and its `coverage`
//! is the share of the note's words that these make up, with rare words counting for more.

use super::bm25::{Bm25, WordScore};
use super::language::Language;
use super::query::{Counts, Query};
use super::source::{TITLE_WEIGHT, card_fields};
use crate::dialect::{open_forge, tags};
use crate::note::{Card, Note};
use crate::workspace::{NoteId, Tree, parallel_map};

/// Scores each of `others` for how much it has in common with `note`. `own_tags` are the tags of `note`. Only if there
/// are any do the tags of `others` count, with the front matter's `scope`, in which the `capture` dialect keeps tags.
fn scores(note: &Note, own_tags: Vec<&str>, others: &[&Note]) -> Vec<WordScore> {
    let has_tags = !own_tags.is_empty();
    let text = format!("{} {} {}", own_tags.join(" "), note.card.title, note.card.description);
    let query = Query::of_words(&text);
    let language = Language::of(&text);
    let counts = parallel_map(others, |other| {
        let mut counts = Counts::default();
        let mut count = |text: &str, weight| query.count_in_text(&mut counts, text, language, weight);
        card_fields(&other.card, &mut count);
        if has_tags {
            other.list("scope").iter().for_each(|scope| count(&scope.text, TITLE_WEIGHT));
            other.card.tags.iter().for_each(|tag| count(tag, TITLE_WEIGHT));
        }
        counts
    });
    let bm25 = Bm25::new(&query, counts.iter());
    counts.iter().map(|counts| bm25.score(counts)).collect()
}

/// Returns each candidate with a score for how much it has in common with `note`. No score is negative.
pub fn similarity(tree: &Tree, note: &Note, candidates: &[NoteId]) -> Vec<(NoteId, f32)> {
    let own_tags =
        tags::spans_in(note, tree.dialect(&note.card)).into_iter().map(|span| note.slice(span)).collect();
    let others: Vec<&Note> = candidates.iter().map(|&id| tree.note(id)).collect();
    candidates.iter().zip(scores(note, own_tags, &others)).map(|(&id, score)| (id, score.bm25)).collect()
}

/// Returns up to `limit` current notes, the most like `note` first. Each is public, is not an entrypoint, and is the
/// same kind of file as `note`, so an index is never offered for an ordinary note.
pub fn most_similar(tree: &Tree, note: &Note, limit: usize) -> Vec<NoteId> {
    let is_candidate = |card: &Card| {
        let is_offered =
            !card.is_private && card.status.is_current() && !open_forge::is_entrypoint(&card.rel);
        is_offered && card.kind == note.card.kind && card.rel != note.card.rel
    };
    let candidates: Vec<NoteId> = tree.ids().filter(|&id| is_candidate(tree.card(id))).collect();
    let mut scored = similarity(tree, note, &candidates);
    scored.retain(|(_, score)| *score > 0.0);
    scored.sort_by(|(id, score), (other_id, other_score)| {
        other_score.total_cmp(score).then_with(|| tree.card(*id).rel.cmp(&tree.card(*other_id).rel))
    });
    scored.into_iter().take(limit).map(|(id, _)| id).collect()
}

/// Returns those of `notes` that are plainly on the subject of `note`, the closest first. It needs no tree, so a
/// server can call it without its lock.
pub fn closely_related<'a>(note: &Note, notes: impl Iterator<Item = &'a Note>) -> Vec<&'a Note> {
    // `note` stays among the candidates while they are scored. A word that another note shares is then less rare, and
    // weighs less, than a word that only `note` has.
    let candidates: Vec<&Note> =
        notes.filter(|other| other.card.kind == note.card.kind && !other.card.is_private).collect();
    let no_tags = Vec::new();
    let mut scored: Vec<_> = candidates.iter().copied().zip(scores(note, no_tags, &candidates)).collect();
    scored.retain(|(other, score)| other.path != note.path && is_close(score));
    scored.sort_by(|(a, first), (b, second)| second.bm25.total_cmp(&first.bm25).then(a.path.cmp(&b.path)));
    scored.into_iter().map(|(other, _)| other).collect()
}

/// One shared word is chance. Two shared words must cover a third of the note's name and description. Three or more are
/// better evidence, and need to cover less.
fn is_close(score: &WordScore) -> bool {
    match score.word_count {
        0 | 1 => false,
        2 => score.coverage >= 0.33,
        _ => score.coverage >= 0.22,
    }
}
