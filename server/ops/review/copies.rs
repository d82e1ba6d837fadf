//! Finds groups of notes that have nearly the same words, for `memls review`.
//!
//! Likeness is the share of pairs of adjacent words that two notes have in common. A note's *signature* is a short
//! sketch of those pairs, which tells cheaply whether two notes are worth comparing.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Action, Evidence, ItemKind, ItemOutline, NoteUnderReview, NoteWithFindings, TitledAction};
use crate::note::signature::{overlap, word_pairs};
use crate::note::{Kind, PublicText, public};
use crate::rules::{DUPLICATE_MEMORY, Topic};

/// Returns an item for each group of near copies, within a tree or across trees. A pair joins the group that one of its
/// notes is in already. Pairs within a tree come from the rules' findings in `checked`, and pairs across trees from
/// comparing `notes`.
pub(super) fn find<'a>(
    checked: &[NoteWithFindings<'a>],
    notes: &[NoteUnderReview<'a>],
) -> Vec<ItemOutline<'a>> {
    let mut groups: Vec<Vec<NoteUnderReview>> = Vec::new();
    let mut group_of: BTreeMap<&Path, usize> = BTreeMap::new();
    for pair in pairs_with_finding(Topic::NearCopy, checked).into_iter().chain(across_trees(notes)) {
        let existing_group = pair.iter().find_map(|reviewed| group_of.get(&*reviewed.note().path).copied());
        let position = existing_group.unwrap_or(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        for reviewed in pair {
            group_of.entry(&reviewed.note().path).or_insert_with(|| {
                groups.get_mut(position).into_iter().for_each(|group| group.push(reviewed));
                position
            });
        }
    }
    groups.into_iter().filter_map(outline).collect()
}

/// Returns the pairs of notes that the findings on `topic` point at. The first note has the finding. The second is the
/// finding's related file, or else the target of the link that the finding marks.
pub(super) fn pairs_with_finding<'a>(
    topic: Topic,
    checked: &[NoteWithFindings<'a>],
) -> Vec<[NoteUnderReview<'a>; 2]> {
    let mut pairs = Vec::new();
    for &(reviewed, ref findings) in checked {
        let (tree, note) = (reviewed.tree, reviewed.note());
        for finding in findings.iter().filter(|finding| finding.rule.topic == topic) {
            let related = finding.related.first().and_then(|related| tree.at_path(&related.path));
            let other = related.or_else(|| tree.follow(note, note.link_at(finding.span.start())?));
            let pair = other.map(|id| [reviewed, NoteUnderReview { tree, id }]);
            pairs.extend(pair.filter(|&[a, b]| !is_one_file(a, b)));
        }
    }
    pairs
}

/// Whether the two are one file under two names, through a symbolic link.
pub(super) fn is_one_file(a: NoteUnderReview, b: NoteUnderReview) -> bool {
    a.tree.disk.real_path(&a.note().path) == b.tree.disk.real_path(&b.note().path)
}

/// Returns the near copies that lie in different trees, as the rule `duplicate-memory` looks only within one. Exact
/// copies are left alone: each agent needs its own, and they agree.
fn across_trees<'a>(notes: &[NoteUnderReview<'a>]) -> Vec<[NoteUnderReview<'a>; 2]> {
    /// The least likeness of two near copies. A likeness of 1.0 is an exact copy.
    const NEARLY_THE_SAME: f32 = 0.75;
    /// The true likeness is worked out only if the estimate from the two signatures is at least this.
    const WORTH_COMPARING: f32 = 0.5;
    /// A signature is cut into parts called bands, and only notes with an equal band are compared. At most this many
    /// notes are kept for each band, so the cost of one note is fixed, however many notes are alike.
    const MAX_PER_BAND: usize = 6;
    let mut by_band = FxHashMap::<u64, Vec<NoteUnderReview>>::default();
    let mut pairs = Vec::new();
    // A setting of `None` turns the rule off for that tree.
    for &reviewed in
        notes.iter().filter(|reviewed| reviewed.tree.settings.rules.get(DUPLICATE_MEMORY.name) != Some(&None))
    {
        let note = reviewed.note();
        // A note has no signature if it is too short, or is not of a sort to compare.
        let Some(signature) = note.signature else { continue };
        let is_copy = |other: &&NoteUnderReview| {
            other.tree.root != reviewed.tree.root
                && other.note().signature.is_some_and(|other| other.agreement(&signature) >= WORTH_COMPARING)
                && (NEARLY_THE_SAME..1.0).contains(&overlap(&word_pairs(note), &word_pairs(other.note())))
        };
        let mut notes_sharing_a_band = signature.bands().filter_map(|band| by_band.get(&band)).flatten();
        pairs.extend(notes_sharing_a_band.find(is_copy).map(|&other| [other, reviewed]));
        drop(notes_sharing_a_band);
        for band in signature.bands() {
            let notes_in_band = by_band.entry(band).or_default();
            if notes_in_band.len() < MAX_PER_BAND {
                notes_in_band.push(reviewed);
            }
        }
    }
    pairs
}

/// Makes the item for one group. `None` for a group of fewer than two.
fn outline(mut notes: Vec<NoteUnderReview>) -> Option<ItemOutline> {
    // The fullest note survives, as the others then have the least to add.
    notes.sort_by_key(|reviewed| (std::cmp::Reverse(reviewed.note().body().len()), &reviewed.note().path));
    let (fullest, others) = notes.split_first()?;
    let pairs = word_pairs(fullest.note());
    let shares = others.iter().map(|other| (overlap(&pairs, &word_pairs(other.note())) * 100.0) as usize);
    let share = shares.min()?;
    let message = public!("They share {}% of their wording, and will drift apart.", share);
    let mut evidence = vec![Evidence { rule: Some(DUPLICATE_MEMORY.name), ..Evidence::about_all(message) }];
    let actions = if others.iter().all(|other| other.agent() == fullest.agent()) {
        vec![keep_one(fullest, others)]
    } else {
        evidence.push(Evidence::of_different_agents());
        keep_one_for_each_agent(&notes)
    };
    // Among the near copies, the most alike are listed first.
    Some(ItemOutline::comparing(ItemKind::NearCopy, share, notes, evidence, actions))
}

/// Offers to merge the others into the fullest. Only ordinary notes can be merged, so other kinds are superseded.
fn keep_one(fullest: &NoteUnderReview, others: &[NoteUnderReview]) -> TitledAction {
    let files = others.iter().map(NoteUnderReview::path).collect();
    if others.iter().chain([fullest]).all(|reviewed| reviewed.note().card.kind == Kind::Note) {
        TitledAction::new(
            "Merge them into the first, with nothing lost",
            Action::Merge { files, into: fullest.path() },
        )
    } else {
        TitledAction::new("Keep the first", Action::Supersede { files, by: fullest.path() })
    }
}

/// A subagent loads only its own memory, so only the copies that one agent has can become one note.
fn keep_one_for_each_agent(notes: &[NoteUnderReview]) -> Vec<TitledAction> {
    let mut by_agent: BTreeMap<Option<&str>, Vec<NoteUnderReview>> = BTreeMap::new();
    for &reviewed in notes {
        by_agent.entry(reviewed.agent()).or_default().push(reviewed);
    }
    let mut offers = Vec::new();
    for (subagent, agents_notes) in by_agent {
        let Some((fullest, others)) = agents_notes.split_first() else { continue };
        let agent = subagent.map_or("the main agent".into(), PublicText::from_outside);
        if others.is_empty() {
            offers.push(fullest.edit(public!("Bring the note of {} in line with the rest", agent)));
        } else {
            let action = keep_one(fullest, others).action;
            offers.push(TitledAction::new(public!("Keep one note for {}", agent), action));
        }
    }
    offers
}
