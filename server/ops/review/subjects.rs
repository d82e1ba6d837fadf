//! Finds pairs of notes that make a claim on one subject, for `memls review`.
//!
//! A pair is listed if claims of the two notes clash, or if they are notes of one agent that make the same point.
//! memls cannot tell which note is right, so it quotes both.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::claims::claims_in;
use super::clashes;
use super::copies::{is_one_file, pairs_with_finding};
use super::{
    Action, Evidence, ItemKind, ItemOutline, NoteUnderReview, NoteWithFindings, TitledAction, line_of,
};
use crate::drift::past::is_an_account_of_work;
use crate::note::blocks::blocks;
use crate::note::signature::{overlap, word_pairs};
use crate::note::{Note, PublicText, public};
use crate::rules::Topic;
use crate::search::{ClosePairs, EmbeddedPassage, Searcher};
use crate::syntax::Span;
use crate::syntax::text::{one_line, shorten};
use crate::syntax::words::{is_among, words};
use crate::workspace::{mask_in_tree, parallel_map};

/// From this cosine similarity of their vectors on, two notes or two passages are on one subject.
const ONE_SUBJECT_COSINE: f32 = 0.75;
/// From this cosine similarity on, two notes nearly always make the same point.
const ONE_LESSON_COSINE: f32 = 0.85;
/// A note that is on one subject with more than this many is one of a series, written to a pattern.
const MAX_NEIGHBOURS: usize = 3;
/// A note with more passages is a page on a topic, and not a single lesson.
const MAX_PASSAGES_OF_LESSON: usize = 12;
/// Notes with no more passages than this have room for one point only, so one subject is enough to pair them.
const MAX_PASSAGES_OF_ONE_POINT: usize = 2;
/// A note with more paragraphs and list items says more than the claim that clashes, and is not retired for that claim.
const MAX_BLOCKS_TO_RETIRE: usize = 4;
const MAX_CLASHES_QUOTED: usize = 7;
const MAX_QUOTE_LEN: usize = 200;
/// The weight of a pair is its likeness in percent, or this if its claims clash, to list it before the rest.
const CLASH_WEIGHT: usize = 101;
/// A note with one of these in its path tells of one occasion, so another like it is no contradiction.
const LOG_WORDS: &str = "changelog handoff handoffs history journal log logs retro retrospective retrospectives runs session sessions";

/// Two notes that may become an item of the review's list.
struct Candidate<'a> {
    pair: [NoteUnderReview<'a>; 2],
    /// The heaviest pair is listed first.
    weight: usize,
    message: PublicText,
    /// The sentences to quote, each two in the order of `pair`. A declared contradiction has none.
    claims: Vec<[Span; 2]>,
    /// Whether the doubt is about the notes as wholes, so that one may give way to the other.
    is_about_whole_notes: bool,
}

/// A note, with the passages to compare.
struct EmbeddedNote<'a> {
    reviewed: NoteUnderReview<'a>,
    passages: Vec<EmbeddedPassage>,
}

/// Returns an item for each pair that is declared to contradict or has claims to compare, and how many notes could not be
/// compared. A note is in one pair at most, and in none if it is in one of `copies`, the items about notes that have
/// nearly the same text. Declared contradictions come from the rules' findings in `checked`, and `notes` are the notes
/// to compare.
pub(super) fn find<'a>(
    searcher: &Searcher,
    checked: &[NoteWithFindings<'a>],
    notes: &[NoteUnderReview<'a>],
    copies: &[ItemOutline<'a>],
) -> (Vec<ItemOutline<'a>>, usize) {
    // A declared contradiction outweighs any likeness.
    let mut candidates = Vec::new();
    for pair in pairs_with_finding(Topic::Contradiction, checked) {
        let message = "One says that it contradicts the other.".into();
        candidates.push(Candidate {
            pair,
            weight: usize::MAX,
            message,
            claims: Vec::new(),
            is_about_whole_notes: true,
        });
    }
    let notes: Vec<NoteUnderReview> =
        notes.iter().copied().filter(|reviewed| !tells_of_one_occasion(reviewed.note())).collect();
    candidates.extend(candidates_that_clash(&notes));
    let (by_meaning, not_compared) = candidates_by_meaning(searcher, &notes);
    candidates.extend(by_meaning);
    candidates.sort_by_key(|candidate| Reverse(candidate.weight));
    let mut listed_paths: BTreeSet<&Path> =
        copies.iter().flat_map(|item| &item.notes).map(|reviewed| &*reviewed.note().path).collect();
    let mut outlines = Vec::new();
    for candidate in candidates {
        let paths = candidate.pair.map(|reviewed| &*reviewed.note().path);
        if !paths.iter().any(|path| listed_paths.contains(path)) {
            listed_paths.extend(paths);
            outlines.push(outline(searcher, candidate));
        }
    }
    (outlines, not_compared)
}

fn candidates_that_clash<'a>(notes: &[NoteUnderReview<'a>]) -> Vec<Candidate<'a>> {
    let is_short = |reviewed: &NoteUnderReview| {
        let note = reviewed.note();
        blocks(note, note.span_of(note.body())).len() <= MAX_BLOCKS_TO_RETIRE
    };
    let mut candidates = Vec::new();
    for (positions, mut claims) in clashes::find(notes) {
        let [Some(&first), Some(&second)] = positions.map(|position| notes.get(position)) else { continue };
        if !is_likeness_expected(first, second) {
            claims.truncate(MAX_CLASHES_QUOTED);
            candidates.push(Candidate {
                pair: [first, second],
                weight: CLASH_WEIGHT,
                message: "These claims differ in a negation or a number, so one may be wrong.".into(),
                claims,
                is_about_whole_notes: is_short(&first) && is_short(&second),
            });
        }
    }
    candidates
}

/// Returns the pairs of `notes` that may be one lesson, and how many notes lack the vectors to tell.
fn candidates_by_meaning<'a>(
    searcher: &Searcher,
    notes: &[NoteUnderReview<'a>],
) -> (Vec<Candidate<'a>>, usize) {
    let paths: Vec<&Path> = notes.iter().map(|reviewed| &*reviewed.note().path).collect();
    let ClosePairs { mut pairs, not_compared } = searcher.close_pairs(&paths, ONE_SUBJECT_COSINE);
    let mut neighbours = BTreeMap::<usize, usize>::new();
    for position in pairs.iter().flat_map(|pair| pair.notes) {
        *neighbours.entry(position).or_default() += 1;
    }
    let is_in_series =
        |position: &usize| neighbours.get(position).is_some_and(|count| *count > MAX_NEIGHBOURS);
    pairs.retain(|pair| !pair.notes.iter().any(is_in_series));

    let paired: BTreeSet<usize> = pairs.iter().flat_map(|pair| pair.notes).collect();
    let embed = |&position: &usize| {
        let reviewed = *notes.get(position)?;
        let passages = searcher.embedded_passages(reviewed.note())?;
        Some((position, EmbeddedNote { reviewed, passages }))
    };
    let embedded: BTreeMap<usize, EmbeddedNote> = paired.iter().filter_map(embed).collect();
    let candidates = parallel_map(&pairs, |pair| {
        let [first, second] = pair.notes.map(|position| embedded.get(&position));
        compare(first?, second?, pair.cosine)
    });
    (candidates.into_iter().flatten().collect(), not_compared + paired.len() - embedded.len())
}

/// Returns the pair, if it is worth listing. `cosine` says how alike the two notes are as wholes.
fn compare<'a>(first: &EmbeddedNote<'a>, second: &EmbeddedNote<'a>, cosine: f32) -> Option<Candidate<'a>> {
    let pair = [first.reviewed, second.reviewed];
    let max_passages =
        if cosine >= ONE_LESSON_COSINE { MAX_PASSAGES_OF_LESSON } else { MAX_PASSAGES_OF_ONE_POINT };
    // Two agents may well have learnt the same lesson, and each needs its own note of it.
    if first.passages.len().max(second.passages.len()) > max_passages
        || first.reviewed.agent() != second.reviewed.agent()
        || is_likeness_expected(first.reviewed, second.reviewed)
    {
        return None;
    }
    let first_claim = |reviewed: NoteUnderReview, passage: Span| {
        let note = reviewed.note();
        claims_in(note, &mask_in_tree(reviewed.tree, note), passage).into_iter().next()
    };
    let claims = close_passages(first, second).into_iter().find_map(|[first_passage, second_passage]| {
        Some([first_claim(first.reviewed, first_passage)?, first_claim(second.reviewed, second_passage)?])
    })?;
    if claims[0].sets_another_thing(&claims[1]) {
        return None;
    }
    let claims = claims.map(|claim| claim.span);
    let percent = (cosine.min(1.0) * 100.0) as usize;
    let message = public!("They are {}% alike in meaning, so they are one lesson or disagree.", percent);
    Some(Candidate { pair, weight: percent, message, claims: vec![claims], is_about_whole_notes: true })
}

/// Returns the pairs of a passage from each note that are on one subject, the closest first.
fn close_passages(first: &EmbeddedNote, second: &EmbeddedNote) -> Vec<[Span; 2]> {
    let mut found = Vec::new();
    for passage in &first.passages {
        let measured =
            second.passages.iter().map(|other| (passage.cosine(other), [passage.span, other.span]));
        found.extend(measured.filter(|(cosine, _)| *cosine >= ONE_SUBJECT_COSINE));
    }
    found.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    found.into_iter().map(|(_, spans)| spans).collect()
}

fn tells_of_one_occasion(note: &Note) -> bool {
    is_an_account_of_work(note) || words(note.rel()).any(|word| is_among(word, LOG_WORDS))
}

/// Whether their likeness is no news to their author, so that the pair need not be shown.
fn is_likeness_expected(a: NoteUnderReview, b: NoteUnderReview) -> bool {
    // One note is kept in two memory folders: an overlap of 1 means that the wording matches in full.
    let is_mirrored =
        || a.tree.root != b.tree.root && overlap(&word_pairs(a.note()), &word_pairs(b.note())) >= 1.0;
    refers_to(a, b)
        || refers_to(b, a)
        || are_siblings(a.note(), b.note())
        || is_mirrored()
        // One is a symbolic link to the other.
        || is_one_file(a, b)
}

/// Whether `from` links to `to`, or names it in its text.
fn refers_to(from: NoteUnderReview, to: NoteUnderReview) -> bool {
    let note = from.note();
    let card = &to.note().card;
    let is_linked = from.tree.root == to.tree.root
        && note.links.iter().any(|link| from.tree.follow(note, link) == Some(to.id));
    // `db-pool` can only mean the note, but `pool` may be a word, so that must read `pool.md`. If the file name of
    // `from` contains that name too, as `db-pool-size.md` does, `from` may be speaking of itself.
    let name = if card.stem().contains(['-', '_']) { card.stem() } else { card.file_name() };
    is_linked || (!note.card.file_name().contains(name) && note.body().contains(name))
}

/// Whether the two are parts of a series: their paths have different numbers, as `week-1` and `week-2`, or they share
/// most of their headings below the title.
fn are_siblings(a: &Note, b: &Note) -> bool {
    const MIN_HEADINGS: usize = 3;
    let numbers = |note: &Note| note.rel().replace(|c: char| !c.is_ascii_digit(), "");
    let (first, second) = (numbers(a), numbers(b));
    let are_numbered = !first.is_empty() && !second.is_empty() && first != second;
    let headings = |note: &Note| -> BTreeSet<String> {
        note.markdown
            .headings
            .iter()
            .skip(1)
            .map(|heading| note.slice(heading.title).to_lowercase())
            .collect()
    };
    let (first, second) = (headings(a), headings(b));
    let shared = first.intersection(&second).count();
    are_numbered || (shared >= MIN_HEADINGS && shared * 2 > first.len().max(second.len()))
}

/// Makes the item, with the newer note first. Long notes that clash, and notes that different agents load, are
/// only offered for editing.
fn outline<'a>(searcher: &Searcher, candidate: Candidate<'a>) -> ItemOutline<'a> {
    let Candidate { mut pair, weight, message, mut claims, is_about_whole_notes } = candidate;
    let order = |reviewed: &NoteUnderReview| (Reverse(reviewed.date(searcher)), reviewed.path());
    if !pair.is_sorted_by_key(order) {
        pair.reverse();
        claims.iter_mut().for_each(|claims| claims.reverse());
    }
    let [newer, older] = pair;
    let supersede = |old: NoteUnderReview, new: NoteUnderReview| Action::Supersede {
        files: vec![old.path()],
        by: new.path(),
    };
    let mut evidence = vec![Evidence::about_all(message)];
    for (position, (reviewed, claim)) in claims.iter().flat_map(|spans| pair.iter().zip(*spans).enumerate()) {
        let note = reviewed.note();
        let quote = mask_in_tree(reviewed.tree, note).public(claim);
        let message = quote.map(|text| shorten(&one_line(text), MAX_QUOTE_LEN));
        evidence.push(Evidence {
            note: Some(position),
            line: Some(line_of(note, claim)),
            rule: None,
            message,
        });
    }
    // Each subagent loads only its own memory, so retiring one of two agents' notes would leave that agent with none.
    let is_one_agent = newer.agent() == older.agent();
    if !is_one_agent {
        evidence.push(Evidence::of_different_agents());
    }
    let actions = if is_one_agent && is_about_whole_notes {
        vec![
            TitledAction::new("If only the first holds", supersede(older, newer)),
            TitledAction::new("If only the second holds", supersede(newer, older)),
            TitledAction::new(
                "If they are one lesson",
                Action::Merge { files: vec![older.path()], into: newer.path() },
            ),
        ]
    } else {
        let [newer_claim, older_claim] =
            claims.first().copied().unwrap_or(pair.map(|reviewed| reviewed.note().headline()));
        let edit = |reviewed: NoteUnderReview, claim: Span| Action::Edit {
            file: reviewed.path(),
            line: line_of(reviewed.note(), claim),
        };
        vec![
            TitledAction::new("If only the first holds, correct the second", edit(older, older_claim)),
            TitledAction::new("If only the second holds, correct the first", edit(newer, newer_claim)),
        ]
    };
    ItemOutline::comparing(ItemKind::SameSubject, weight, pair.into(), evidence, actions)
}
