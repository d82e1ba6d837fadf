//! Pairs of notes on one subject. memls cannot tell whether they disagree: it shows them, and the reader judges.

use std::collections::BTreeSet;
use std::path::Path;

use super::copies::{is_one_file, pairs_with_finding};
use super::{Action, Evidence, ItemKind, ItemOutline, NoteUnderReview, NoteWithFindings, TitledAction};
use crate::loading::subagent_of;
use crate::note::signature::{overlap, word_pairs};
use crate::note::{Note, PublicText, public};
use crate::rules::Topic;
use crate::search::{ClosePairs, Searcher};
use crate::syntax::words::words;

/// From this cosine similarity of their vectors on, two notes are on one subject.
const ONE_SUBJECT_COSINE: f32 = 0.75;
/// From this cosine similarity on, two notes nearly always make the same point.
const ONE_LESSON_COSINE: f32 = 0.85;
/// A note that is close to more than this many is one of a series, written to a pattern.
const MAX_NEIGHBOURS: usize = 3;
/// A note with one of these in its path tells of one occasion, so another like it is no contradiction.
const LOG_WORDS: &str =
    "changelog handoff handoffs history journal log logs retro retrospective retrospectives session sessions";

/// Two notes that may become an item of the review's list.
struct Candidate<'a> {
    pair: [NoteUnderReview<'a>; 2],
    /// The heaviest pair is listed first.
    weight: usize,
    message: PublicText,
}

/// Returns an item for each pair that is declared to contradict or is close in meaning, and how many notes could not be
/// compared. A note is in one pair at most, and in none if it is in one of `copies`, the items about notes that have
/// nearly the same text. Declared contradictions come from the rules' findings in `checked`, and `notes` are the notes
/// to compare by meaning.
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
        candidates.push(Candidate { pair, weight: usize::MAX, message });
    }
    let notes: Vec<NoteUnderReview> =
        notes.iter().copied().filter(|reviewed| !tells_of_one_occasion(reviewed.note())).collect();
    let paths: Vec<&Path> = notes.iter().map(|reviewed| &*reviewed.note().path).collect();
    let ClosePairs { pairs, not_compared } = searcher.close_pairs(&paths, ONE_SUBJECT_COSINE);
    // Each note of a pair is close to some number of notes, and `crowd` is the larger of the two numbers.
    for pair in pairs.into_iter().filter(|pair| pair.crowd <= MAX_NEIGHBOURS) {
        let [Some(&a), Some(&b)] = pair.notes.map(|position| notes.get(position)) else { continue };
        if !is_likeness_expected(a, b) {
            let percent = (pair.cosine.min(1.0) * 100.0) as usize;
            let guess = if pair.cosine >= ONE_LESSON_COSINE { "be one lesson" } else { "disagree" };
            let message = public!("They are {}% alike in meaning, and may {}. Read both.", percent, guess);
            candidates.push(Candidate { pair: [a, b], weight: percent, message });
        }
    }
    let mut listed_paths: BTreeSet<&Path> =
        copies.iter().flat_map(|item| &item.notes).map(|reviewed| &*reviewed.note().path).collect();
    let mut outlines = Vec::new();
    for Candidate { pair, weight, message } in candidates {
        let paths = pair.map(|reviewed| &*reviewed.note().path);
        if !paths.iter().any(|path| listed_paths.contains(path)) {
            listed_paths.extend(paths);
            outlines.push(outline(searcher, pair, weight, message));
        }
    }
    (outlines, not_compared)
}

fn tells_of_one_occasion(note: &Note) -> bool {
    words(note.rel()).any(|word| LOG_WORDS.split(' ').any(|log_word| log_word.eq_ignore_ascii_case(word)))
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

/// Whether the two are parts of a series: their names have different numbers, as `week-1` and `week-2`, or they share
/// most of their headings below the title.
fn are_siblings(a: &Note, b: &Note) -> bool {
    const MIN_HEADINGS: usize = 3;
    let numbers = |note: &Note| note.card.stem().replace(|c: char| !c.is_ascii_digit(), "");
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

/// Makes the item, with the newer note first. Notes that different agents load are only offered for editing.
fn outline<'a>(
    searcher: &Searcher,
    mut pair: [NoteUnderReview<'a>; 2],
    weight: usize,
    message: PublicText,
) -> ItemOutline<'a> {
    pair.sort_by_key(|reviewed| (std::cmp::Reverse(reviewed.date(searcher)), &reviewed.note().path));
    let [newer, older] = pair;
    let supersede = |old: NoteUnderReview, new: NoteUnderReview| Action::Supersede {
        files: vec![old.path()],
        by: new.path(),
    };
    let mut evidence = vec![Evidence::about_all(message)];
    // Each subagent loads only its own memory, so retiring one of two agents' notes would leave that agent with none.
    let actions = if subagent_of(newer.tree) == subagent_of(older.tree) {
        vec![
            TitledAction::new("If only the first holds", supersede(older, newer)),
            TitledAction::new("If only the second holds", supersede(newer, older)),
            TitledAction::new(
                "If they are one lesson",
                Action::Merge { files: vec![older.path()], into: newer.path() },
            ),
        ]
    } else {
        evidence.push(Evidence::of_different_agents());
        vec![
            older.edit("If only the first holds, correct the second".into()),
            newer.edit("If only the second holds, correct the first".into()),
        ]
    };
    ItemOutline { kind: ItemKind::SameSubject, weight, notes: pair.into(), evidence, actions }
}
