//! Makes the items of `memls review` for the faults that notes have: what the rules found in them, and whether they are
//! unfinished. `groups` decides which notes share an item.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::groups::Faults;
use super::{
    Action, Evidence, ItemKind, ItemOutline, NoteUnderReview, NoteWithFindings, TitledAction, line_of,
};
use crate::engine::Scope;
use crate::note::blocks::blocks;
use crate::note::{Kind, Note};
use crate::refactor::archive::can_archive;
use crate::refactor::fold::{DEFAULT_FOLD_PERCENT, fold};
use crate::rules::harm::Judge;
use crate::rules::{EXPIRED_NOTE, Finding, Safety, Topic};
use crate::syntax::position::{LineIndex, Unit};
use crate::workspace::has_room_for_a_line;

/// A finding, with its note and its line number.
struct LocatedFinding<'a, 'f> {
    reviewed: NoteUnderReview<'a>,
    finding: &'f Finding,
    line: usize,
}

/// The judge of each tree, by its root. A judge tells whether a fix would do harm.
type Judges<'a> = BTreeMap<&'a Path, Judge<'a>>;

/// Returns an item for each group. `checked` has the findings of all notes, in a group or not.
pub(super) fn outlines<'a>(
    scope: &Scope,
    groups: &[Vec<Faults<'a, '_>>],
    checked: &[NoteWithFindings],
) -> Vec<ItemOutline<'a>> {
    let mut judges = Judges::new();
    groups.iter().filter_map(|group| outline(scope, group, checked, &mut judges)).collect()
}

/// Ranks the note among the items of its kind. A secret outweighs all else. Then comes a file that is loaded into every
/// session, and then the number of findings.
fn weight(faults: &Faults) -> usize {
    const SECRET_WEIGHT: usize = 1_000_000;
    const LOADED_WEIGHT: usize = 1_000;
    let card = &faults.reviewed.note().card;
    // `Kind::Instruction` also covers skills and rule files. Only a name such as `CLAUDE.md` shows that it loads.
    let is_main_instructions =
        card.kind == Kind::Instruction && crate::host::is_instruction_name(card.file_name());
    // A note that `is_always_on` has `relevance: always`, which loads it into every prompt.
    let is_loaded = is_main_instructions || card.kind == Kind::Index || card.is_always_on;
    usize::from(faults.has_secret()) * SECRET_WEIGHT
        + usize::from(is_loaded) * LOADED_WEIGHT
        + faults.findings.len()
}

/// Makes the item for a group of notes. It offers each rule's fix, an edit by hand for what those leave, and to archive
/// a single note that is mostly stale.
fn outline<'a>(
    scope: &Scope,
    group: &[Faults<'a, '_>],
    checked: &[NoteWithFindings],
    judges: &mut Judges<'a>,
) -> Option<ItemOutline<'a>> {
    let first = group.first()?;
    let kind = first.kind();
    let tree = first.reviewed.tree;
    let mut evidence = Vec::new();
    let mut by_rule = Vec::<(&'static str, Vec<LocatedFinding>)>::new();
    for (position, faults) in group.iter().enumerate() {
        let lines = LineIndex::new(&faults.reviewed.note().text, Unit::Char);
        for &(_, finding) in &faults.findings {
            let (rule, line) = (finding.rule.name, lines.line(finding.span.start()) + 1);
            let message = finding.message.clone();
            evidence.push(Evidence { note: Some(position), line: Some(line), rule: Some(rule), message });
            let located = LocatedFinding { reviewed: faults.reviewed, finding, line };
            match by_rule.iter_mut().find(|(name, _)| *name == rule) {
                Some((_, found)) => found.push(located),
                None => by_rule.push((rule, vec![located])),
            }
        }
        evidence.extend(faults.unfinished.clone());
    }

    let mut actions = Vec::new();
    // The first note and line that no offered fix will put right.
    let mut to_edit = first.unfinished.as_ref().and_then(|evidence| Some((first.reviewed, evidence.line?)));
    for (rule, found) in &by_rule {
        let fix = fix_action(scope, rule, found, checked, judges);
        let unfixed = found.iter().find(|located| fix.is_none() || located.finding.bulk_fix().is_none());
        let is_unreachable = found.iter().any(|located| located.finding.rule.topic == Topic::Unreachable);
        let lacks_room = is_unreachable && !has_room_for_a_line(tree);
        // A full index cannot list the note. A fold makes room, by moving lines into sub-indexes.
        if fix.is_none() && lacks_room && fold(tree, DEFAULT_FOLD_PERCENT).is_ok() {
            let action = Action::Fold { root: tree.root.clone(), percent: DEFAULT_FOLD_PERCENT };
            actions.push(TitledAction::new("Make room in the index, and add what it lacks", action));
        } else if let Some(&LocatedFinding { reviewed, line, .. }) = unfixed {
            to_edit.get_or_insert((reviewed, line));
        }
        actions.extend(fix);
    }
    if let Some((reviewed, line)) = to_edit {
        let title = if actions.is_empty() { "Correct it by hand" } else { "Correct the rest by hand" };
        actions.push(TitledAction::new(title, Action::Edit { file: reviewed.path(), line }));
    }
    if group.len() == 1 {
        actions.extend(archive_action(first));
    }
    // An error that a safe fix mends, such as a missing pair of quotes, does less harm than text that is cut or stale.
    let is_minor_error = kind == ItemKind::Error && first.routine_rule().is_some();
    Some(ItemOutline {
        kind,
        ranks_as: if is_minor_error { ItemKind::Outdated } else { kind },
        weight: if is_minor_error { 0 } else { group.iter().map(weight).sum() },
        notes: group.iter().map(|faults| faults.reviewed).collect(),
        evidence,
        actions,
        dismissed_by: group.iter().flat_map(|faults| faults.dismissed_by.clone()).collect(),
    })
}

/// Offers the rule's fix, if `--fix` would really make it.
fn fix_action<'a>(
    scope: &Scope,
    rule: &'static str,
    found: &[LocatedFinding<'a, '_>],
    checked: &[NoteWithFindings],
    judges: &mut Judges<'a>,
) -> Option<TitledAction> {
    /// Only this many fixes are planned and judged. Planning can be costly, and one rule's fixes mostly pass or fail
    /// together.
    const MAX_TRIED: usize = 3;
    let fixable: Vec<_> = found
        .iter()
        .filter_map(|&LocatedFinding { reviewed, finding, .. }| {
            Some((reviewed, finding, finding.bulk_fix()?))
        })
        .collect();
    let (_, _, fix) = fixable.iter().take(MAX_TRIED).find(|(reviewed, finding, fix)| {
        let tree = reviewed.tree;
        // Outside a preview, a judge also rejects a fix to a read-only file, so no such fix is offered.
        let judge = judges.entry(&tree.root).or_insert_with(|| Judge::new(tree, /* is_preview */ false));
        let change = fix.change(tree, reviewed.note());
        change.is_ok_and(|change| !change.is_empty() && judge.check(tree, finding, &change).is_ok())
    })?;
    let is_one_title = fixable.iter().all(|(.., other)| other.title == fix.title);
    let title = if is_one_title { fix.title.clone() } else { "Apply the fixes".into() };
    let mut notes: Vec<NoteUnderReview> = fixable.iter().map(|(reviewed, ..)| *reviewed).collect();
    notes.dedup_by_key(|reviewed| reviewed.path());
    let files = notes.iter().map(NoteUnderReview::path).collect();
    let short_list = short_list(scope, rule, &notes, checked);
    let safe = fixable.iter().all(|(.., fix)| fix.safety == Safety::Safe);
    Some(TitledAction::new(title, Action::Fix { rule, files, short_list, safe }))
}

/// Returns the paths for the command that fixes `notes`. A tree's root stands for many of its notes, unless the command
/// would then change another note too, such as a dismissed one.
fn short_list(
    scope: &Scope,
    rule: &str,
    notes: &[NoteUnderReview],
    checked: &[NoteWithFindings],
) -> Vec<PathBuf> {
    const MAX_NAMED: usize = 4;
    let wanted: BTreeSet<PathBuf> = notes.iter().map(NoteUnderReview::path).collect();
    let has_other_fix_under = |root: &Path| {
        checked.iter().any(|(other, findings)| {
            other.note().path.starts_with(root)
                && !wanted.contains(&other.note().path)
                && findings.iter().any(|finding| finding.rule.name == rule && finding.bulk_fix().is_some())
        })
    };
    let mut paths = Vec::new();
    for of_one_tree in notes.chunk_by(|a, b| a.tree.root == b.tree.root) {
        match of_one_tree.get(MAX_NAMED).map(|reviewed| reviewed.tree) {
            // The whole folder must be memory, and have been checked.
            Some(tree)
                if tree.is_dedicated
                    && scope.is_asked_for(&tree.root)
                    && !has_other_fix_under(&tree.root) =>
            {
                paths.push(tree.root.clone());
            }
            _ => paths.extend(of_one_tree.iter().map(NoteUnderReview::path)),
        }
    }
    paths
}

/// Offers to archive a note that is mostly stale. In any other note, the stale lines are corrected instead.
fn archive_action(faults: &Faults) -> Option<TitledAction> {
    let note = faults.reviewed.note();
    let label_line = faults.unfinished.as_ref().and_then(|evidence| evidence.line);
    let reason = if is_mostly_outdated(faults) {
        "It is out of date"
    } else if label_line.is_some_and(|line| is_above_all_sections(note, line)) {
        "The work is over"
    } else {
        return None;
    };
    // Only an ordinary note is archived. A decision record is superseded instead, and stays in its log.
    let action = Action::Archive { file: faults.reviewed.path(), reason };
    (note.card.kind == Kind::Note && can_archive(&note.card))
        .then(|| TitledAction::new("Archive it, if none of it holds", action))
}

/// Whether the note has expired, or half of its paragraphs and list items name something that has gone. A path that has
/// only moved has a fix, and does not count.
fn is_mostly_outdated(faults: &Faults) -> bool {
    let note = faults.reviewed.note();
    let gone: Vec<&Finding> = faults
        .findings
        .iter()
        .filter(|(kind, finding)| *kind == ItemKind::Outdated && finding.bulk_fix().is_none())
        .map(|(_, finding)| *finding)
        .collect();
    let blocks = blocks(note, note.span_of(note.body()));
    let stale = blocks.iter().filter(|block| gone.iter().any(|finding| block.covers(finding.span))).count();
    gone.iter().any(|finding| finding.rule.name == EXPIRED_NOTE.name)
        || (stale > 0 && stale * 2 >= blocks.len())
}

/// Whether the line comes before the note's first section, so that a label on it is about the whole note.
fn is_above_all_sections(note: &Note, line: usize) -> bool {
    let first_section = note.markdown.headings.iter().find(|heading| heading.level > 1);
    first_section.is_none_or(|heading| line < line_of(note, heading.span))
}
