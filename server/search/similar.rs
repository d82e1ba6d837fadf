//! Finds the notes that are about the same thing as another.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::passage::{TITLE_WEIGHT, card_fields};
use super::query::{Counts, Query};
use crate::dialect::{open_forge, tags};
use crate::note::{Mask, Note};
use crate::syntax::Slice;
use crate::syntax::words::words;
use crate::workspace::{NoteId, Tree};

/// Builds a query from a note's tags, title and description, followed by `more` words.
fn query_from_card<'a>(note: &'a Note, tags: impl Iterator<Item = &'a str>, more: &[&'a str]) -> Query {
    let named = tags.chain([&*note.card.title, &note.card.description]);
    Query::of_words(&named.chain(more.iter().copied()).collect::<Vec<_>>().join(" "))
}

/// Builds a query for notes like this one: what it is called, and then its most repeated words.
pub fn query_like(note: &Note, mask: &Mask) -> Query {
    let body = mask.public(note.span_of(note.body().before(20_000))).to_lowercase();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    words(&body).filter(|word| word.len() > 3).for_each(|word| *counts.entry(word).or_default() += 1);
    let mut commonest: Vec<&str> = counts.keys().copied().collect();
    commonest.sort_by_key(|word| Reverse(counts.get(word)));
    let scopes = note.list("scope");
    let scopes = scopes.iter().filter(|it| !mask.hides(it.span)).map(|it| &*it.text);
    query_from_card(note, note.card.tags.iter().map(|tag| &**tag).chain(scopes), &commonest)
}

/// Scores how much each candidate has in common with `note`, by names, descriptions and tags alone.
pub fn similarity(tree: &Tree, note: &Note, candidates: &[NoteId]) -> Vec<(NoteId, f32)> {
    let tags = tags::of(note, tree.dialect(&note.card)).into_iter().map(|span| note.slice(span));
    let query = query_from_card(note, tags, &[]);
    let has_tags = note.field("scope").is_some() || !note.card.tags.is_empty();
    let counts = candidates.iter().map(|&id| {
        let (other, mut counts) = (tree.card(id), Counts::default());
        card_fields(other, &mut |text, weight| query.count(&mut counts, text, weight));
        if has_tags {
            tree.note(id)
                .list("scope")
                .iter()
                .for_each(|scope| query.count(&mut counts, &scope.text, TITLE_WEIGHT));
            other.tags.iter().for_each(|tag| query.count(&mut counts, tag, TITLE_WEIGHT));
        }
        counts
    });
    candidates
        .iter()
        .copied()
        .zip(query.scores(&counts.collect::<Vec<_>>()).iter().map(|it| it.bm25))
        .collect()
}

/// Returns up to `most` current notes, the most like `note` first.
pub fn most_similar(tree: &Tree, note: &Note, most: usize) -> Vec<NoteId> {
    let is_candidate = |&id: &NoteId| {
        let card = tree.card(id);
        let is_offered =
            !card.is_private && card.status.is_current() && !open_forge::is_entrypoint(&card.rel);
        is_offered && card.kind == note.card.kind && card.rel != note.card.rel
    };
    let mut scored = similarity(tree, note, &tree.ids().filter(is_candidate).collect::<Vec<_>>());
    scored.retain(|(_, score)| *score > 0.0);
    scored.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| tree.card(a.0).rel.cmp(&tree.card(b.0).rel)));
    scored.into_iter().take(most).map(|(id, _)| id).collect()
}

/// Whether two descriptions have most of their words in common, and enough of them for that to mean something.
pub fn have_same_words(first: &str, second: &str) -> bool {
    let (query, mut counts) = (Query::of_words(first), Counts::default());
    query.count(&mut counts, second, 1);
    let longest = query.word_count().max(Query::of_words(second).word_count());
    counts.distinct() >= 3 && counts.distinct() * 4 >= longest * 3
}
