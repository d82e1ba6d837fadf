//! Applies many fixes at once, for `--fix`, `--diff` and the editor's fix-all.
//!
//! It works in passes over a draft of the tree. Each pass checks the notes and takes every fix that does not collide
//! with one already taken, that is, edit the same text. The others are planned afresh in a later pass.
//!
//! A *planned* fix is one that is worked out from the whole tree only when it is needed, and may change several files.
//! Any other is a ready list of edits to its own note. The `Judge` holds back a fix that would do harm.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::harm::{Harm, Judge};
use super::{Finding, Options, Safety, check_tree};
use crate::change::{Change, Edit, FileChange, FileOutcome};
use crate::note::{Kind, Note};
use crate::refactor::{Draft, Refusal};
use crate::syntax::Span;
use crate::workspace::{NoteId, Tree, update_reach};

/// Fixes that collide wait for the next pass. Lines added to `MEMORY.md` all collide, so a run may need a pass for
/// each of the 200 lines that it can hold.
const MAX_PASSES: usize = 250;
/// After this many collisions of one rule's planned fixes in a pass, the rule is *blocked*: its other fixes wait for a
/// later pass too, as planning them would be wasted.
const MAX_COLLISIONS: usize = 20;
/// Waiting notes are checked this many at a time. One fix that is taken and `MAX_COLLISIONS` that collide with it block
/// their rule for the pass, and the notes of later batches that wait for that rule then need no check.
const BATCH_SIZE: usize = MAX_COLLISIONS + 1;

/// The result of `fix_all`. Nothing has been written yet.
pub struct Fixed {
    /// The tree with the fixes made.
    pub draft: Draft,
    /// How many fixes were made.
    pub count: usize,
    /// Why each fix that was on offer could not be made.
    pub refusals: Vec<Refusal>,
    /// What each fix that was held back would have done.
    pub harms: Vec<Harm>,
}

/// Repairs what `should_fix` picks among the findings of `ids`, until nothing is left to repair.
/// `least_safe` is `Safety::Safe` for `--fix`, and `Safety::Unsafe` for `--unsafe-fixes`.
pub fn fix_all(
    tree: &Tree,
    ids: &[NoteId],
    least_safe: Safety,
    options: Options,
    should_fix: &dyn Fn(&Tree, &Note, &Finding) -> bool,
) -> Fixed {
    let mut fixed = Fixed { draft: Draft::of(tree), count: 0, refusals: Vec::new(), harms: Vec::new() };
    let mut judge = Judge::new(tree, options.is_preview);
    let paths: BTreeSet<&Path> = ids.iter().map(|&id| tree.note(id).path.as_path()).collect();
    let mut pending: Vec<(NoteId, Wait)> = ids.iter().map(|&id| (id, Wait::NextPass)).collect();
    // A full pass checks every note, and the others only the notes that wait. A full pass with no change ends the loop.
    let mut is_full_pass = true;
    for _ in 0..MAX_PASSES {
        let tree = &fixed.draft.tree;
        let mut pass = Pass::default();
        pending.sort_by_key(|&(id, _)| &tree.card(id).rel);
        for batch in pending.chunks(if is_full_pass { usize::MAX } else { BATCH_SIZE }) {
            let due: Vec<NoteId> = batch
                .iter()
                .filter(|&&(id, wait)| !pass.postpone_if_rule_is_blocked(id, wait))
                .map(|&(id, _)| id)
                .collect();
            for (id, findings) in check_tree(tree, &due, options) {
                let note = tree.note(id);
                for finding in &findings {
                    // `Safe` sorts before `Unsafe`, so the lesser is the safer.
                    if finding.bulk_fix().is_some_and(|fix| fix.safety <= least_safe)
                        && should_fix(tree, note, finding)
                    {
                        pass.try_fix(tree, id, finding, &mut judge);
                    }
                }
            }
        }
        let change = Change { files: pass.files.into_values().map(|file| file.merged).collect() };
        let mut changed_nothing = change.is_empty();
        if let Err(refusal) = fixed.draft.apply(change) {
            pass.refusals.push(refusal);
            changed_nothing = true;
        }
        if changed_nothing && is_full_pass {
            fixed.refusals = pass.refusals;
            fixed.harms = pass.harms;
            break;
        }
        fixed.count += if changed_nothing { 0 } else { pass.count };
        update_reach(&mut fixed.draft.tree);
        // A repair can uncover a fault in any note, so once no note waits, a full pass looks at them all.
        is_full_pass = changed_nothing || pass.waiting.is_empty();
        let all_notes =
            paths.iter().filter_map(|path| fixed.draft.tree.at_path(path)).map(|id| (id, Wait::NextPass));
        pending = if is_full_pass { all_notes.collect() } else { pass.waiting.into_iter().collect() };
    }
    fixed
}

/// What a note with a fix still to make is waiting for.
#[derive(Clone, Copy, PartialEq)]
enum Wait {
    NextPass,
    /// A pass in which this rule's fixes have not yet collided too often.
    TurnOf(&'static str),
}

/// One file's change so far in a pass.
struct PendingFile {
    /// The edits of all the fixes taken for this file, as one change.
    merged: FileChange,
    /// The spans of the edits in `merged`.
    claimed: BTreeSet<Span>,
}

/// The fixes that one pass has taken, and those that it has put off or refused.
#[derive(Default)]
struct Pass {
    files: BTreeMap<PathBuf, PendingFile>,
    count: usize,
    /// How many fixes have collided, by the name of their rule.
    collisions: BTreeMap<&'static str, usize>,
    waiting: BTreeMap<NoteId, Wait>,
    refusals: Vec<Refusal>,
    harms: Vec<Harm>,
}

impl Pass {
    /// Takes the finding's fix into this pass, unless it collides with another or would do harm.
    fn try_fix(&mut self, tree: &Tree, id: NoteId, finding: &Finding, judge: &mut Judge) {
        let Some(fix) = finding.bulk_fix() else { return };
        let is_planned = fix.ready_edits().is_none();
        let wait = if is_planned { Wait::TurnOf(finding.rule.name) } else { Wait::NextPass };
        if self.postpone_if_rule_is_blocked(id, wait) {
            return;
        }
        let change = match fix.change(tree, tree.note(id)) {
            Ok(change) => change,
            Err(refusal) => return self.refusals.push(refusal),
        };
        if change.is_empty() {
            return;
        }
        if change.files.iter().any(|file| self.collides(tree, file)) {
            // A fault that is shown on two notes offers the same fix twice. The repeat is not counted as a collision.
            if !change.files.iter().all(|file| self.has_already(file)) {
                *self.collisions.entry(finding.rule.name).or_default() += 1;
            }
            return self.postpone(id, wait);
        }
        if let Err(harm) = judge.check(tree, finding, &change) {
            return self.harms.push(harm);
        }
        self.count += 1;
        for file in change.files {
            let unedited = || PendingFile {
                merged: FileChange { edits: Vec::new(), ..file.clone() },
                claimed: BTreeSet::new(),
            };
            let PendingFile { merged, claimed } =
                self.files.entry(file.path.clone()).or_insert_with(unedited);
            claimed.extend(file.edits.iter().map(|edit| edit.span));
            merged.receives_text |= file.receives_text;
            merged.edits.extend(file.edits);
        }
    }

    /// Leaves the note for a later pass, and returns true, if it waits for a rule whose fixes have collided too often.
    fn postpone_if_rule_is_blocked(&mut self, id: NoteId, wait: Wait) -> bool {
        let Wait::TurnOf(rule) = wait else { return false };
        let has_collided_too_often = self.collisions.get(rule).is_some_and(|count| *count >= MAX_COLLISIONS);
        if has_collided_too_often {
            self.postpone(id, wait);
        }
        has_collided_too_often
    }

    /// Puts the note off. If it waits for two different things, it is checked in the very next pass.
    fn postpone(&mut self, id: NoteId, wait: Wait) {
        let earlier_wait = self.waiting.entry(id).or_insert(wait);
        if *earlier_wait != wait {
            *earlier_wait = Wait::NextPass;
        }
    }

    /// Whether this pass has taken every one of these edits already.
    fn has_already(&self, file: &FileChange) -> bool {
        let Some(PendingFile { merged, .. }) = self.files.get(&file.path) else { return false };
        !file.edits.is_empty() && file.edits.iter().all(|edit| merged.edits.contains(edit))
    }

    /// Whether the change to `file` touches text that a fix of this pass has claimed. Moving or deleting a file
    /// collides with any other change to it.
    fn collides(&self, tree: &Tree, file: &FileChange) -> bool {
        // Any number of list items can be added at one place to a sub-index, or to a file that receives text moved from
        // another. `MEMORY.md` has a size limit, so each of its new lines must be planned after the previous is added.
        let takes_many_items = file.receives_text
            || tree.at_path(&file.path).is_some_and(|id| tree.card(id).kind == Kind::SubIndex);
        let is_item = |edit: &Edit| takes_many_items && edit.adds_an_item();
        let Some(PendingFile { merged, claimed }) = self.files.get(&file.path) else { return false };
        let is_claimed = |span: Span| {
            // Claimed spans do not overlap, so it is enough to look at the last two that start by the end of `span`.
            // One of them may only touch that end.
            let mut near = claimed.range(..=Span::new(span.end(), usize::MAX)).rev().take(2);
            // An insertion also collides with an edit that it touches, as their order would be in doubt.
            near.any(|other| {
                other.overlaps(span) || (other.meets(span) && (other.is_empty() || span.is_empty()))
            })
        };
        // Two new items at the very same place do not collide.
        let clashes = |edit: &Edit| is_claimed(edit.span) && !(is_item(edit) && claimed.contains(&edit.span));
        merged.outcome != FileOutcome::Stays
            || file.outcome != FileOutcome::Stays
            || file.edits.iter().any(clashes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::secrets::samples::github_token;

    #[test]
    fn fixes_that_collide_all_land_and_private_text_is_left() {
        let private = format!("<private>{}</private>", github_token());
        let lost: String = (0..30).map(|n| format!("//- .claude/memory/n{n}.md\nText {n}\n")).collect();
        let files = format!(
            "//- .claude/memory/MEMORY.md\n[[a]]\n//- .claude/memory/a.md\n---\ndescription: Key: {}\n---\n{private}\n{lost}",
            github_token()
        );
        let fixture = Fixture::new(&files);
        let (tree, _) = fixture.note(".claude/memory/a.md");
        let fixed = fix_all(&tree, &tree.ids_by_path(), Safety::Unsafe, Options::default(), &|_, _, _| true);
        fixture.apply(&fixed.draft.finish());
        assert_eq!(fixed.count, 32);
        assert_eq!(
            fixture.read(".claude/memory/a.md"),
            format!("---\ndescription: \"Key: <REDACTED:github-token>\"\n---\n{private}\n")
        );
        assert_eq!(fixture.problems(), ["secret .claude/memory/a.md"]);
    }

    #[test]
    fn more_lines_than_there_are_passes_all_reach_one_list() {
        let atoms: String =
            (0..MAX_PASSES + 50).map(|n| format!("- Task {n} `:backlog` (2026-01-05)\n")).collect();
        let fixture = Fixture::new(&format!("//- memory/refine/a.md\n# A\n{atoms}"));
        let (tree, id) = fixture.note("memory/refine/a.md");
        let fixed = fix_all(&tree, &[id], Safety::Safe, Options::default(), &|_, _, _| true);
        fixture.apply(&fixed.draft.finish());
        assert_eq!(fixture.read("memory/refine/_backlog.md"), format!("# Backlog\n\n{atoms}"));
    }

    #[test]
    fn a_long_one_way_chain_is_mended_in_one_pass() {
        let note = |n: usize| format!("//- memory/n{n:02}.md\n---\nsupersedes: n{:02}.md\n---\n", n - 1);
        let fixture =
            Fixture::new(&format!("//- memory/n00.md\nText\n{}", (1..=60).map(note).collect::<String>()));
        let (tree, _) = fixture.note("memory/n00.md");
        let offers = std::cell::Cell::new(0);
        let should_fix = |_: &Tree, _: &Note, finding: &Finding| {
            let is_one_way = finding.rule.name == "one-way-supersedes";
            offers.set(offers.get() + usize::from(is_one_way));
            is_one_way
        };
        let fixed = fix_all(&tree, &tree.ids_by_path(), Safety::Safe, Options::default(), &should_fix);
        assert_eq!((fixed.count, offers.get()), (60, 120));
    }
}
