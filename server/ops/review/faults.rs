//! The items of `memls review` that are about one note: what the rules found in it, and whether it is unfinished.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Action, Evidence, ItemKind, ItemOutline, NoteUnderReview, NoteWithFindings, TitledAction};
use crate::engine::Scope;
use crate::note::Kind;
use crate::refactor::archive::can_archive;
use crate::refactor::fold::{DEFAULT_FOLD_PERCENT, fold};
use crate::rules::harm::Judge;
use crate::rules::{Finding, Safety, Topic};
use crate::syntax::position::{LineIndex, Unit};
use crate::workspace::{Severity, has_room_for_a_line, status};

/// Returns the kind of item that a finding belongs in, or `None` for one that is left to `check`.
pub(super) fn kind_of(finding: &Finding) -> Option<ItemKind> {
    Some(match finding.rule.topic {
        // `Cut` is text that the agent does not load. Milder findings of these topics are left to `check`.
        Topic::TruncatedIndex | Topic::NotLoaded => {
            (finding.severity >= Severity::Warning).then_some(ItemKind::Cut)?
        }
        Topic::Outdated => ItemKind::Outdated,
        Topic::Unreachable => ItemKind::Unreachable,
        Topic::LongIndexLine => ItemKind::LongIndexLine,
        _ if finding.severity == Severity::Error => ItemKind::Error,
        _ => return None,
    })
}

/// A finding, with its note and its line number.
struct LocatedFinding<'a, 'f> {
    reviewed: NoteUnderReview<'a>,
    finding: &'f Finding,
    line: usize,
}

/// All that is wrong with one note.
struct Faults<'a, 'f> {
    reviewed: NoteUnderReview<'a>,
    /// The most harmful first.
    findings: Vec<(ItemKind, &'f Finding)>,
    /// For an old note, the line which says that the note's work is still in progress, if there is one.
    unfinished: Option<Evidence>,
}

/// Returns an item for each note with faults. Notes of one tree share an item if their only fault is the same
/// routine one, as `Faults::routine_rule` defines it.
pub(super) fn find<'a>(
    scope: &Scope,
    checked: &[NoteWithFindings<'a>],
    unfinished: Vec<(NoteUnderReview<'a>, Evidence)>,
) -> Vec<ItemOutline<'a>> {
    let mut by_note: BTreeMap<&Path, Faults> = BTreeMap::new();
    for &(reviewed, ref findings) in checked {
        let mut findings: Vec<_> =
            findings.iter().filter_map(|finding| Some((kind_of(finding)?, finding))).collect();
        // Outdated text misleads nobody if its note is no longer current, or if the text is private.
        findings.retain(|(kind, finding)| {
            *kind != ItemKind::Outdated
                || (status(reviewed.tree, reviewed.id).is_current()
                    && !reviewed.note().is_private_at(finding.span))
        });
        findings.sort_by_key(|(kind, _)| *kind);
        if !findings.is_empty() {
            by_note.insert(&reviewed.note().path, Faults { reviewed, findings, unfinished: None });
        }
    }
    for (reviewed, evidence) in unfinished {
        let no_faults = Faults { reviewed, findings: Vec::new(), unfinished: None };
        by_note.entry(&reviewed.note().path).or_insert(no_faults).unfinished = Some(evidence);
    }
    // Notes with a routine fault are grouped by their tree and its rule. Any other note is a group of its own.
    let mut groups: BTreeMap<(&Path, Option<&str>), Vec<Faults>> = BTreeMap::new();
    for (path, faults) in by_note {
        let rule = faults.routine_rule();
        let root_or_file = if rule.is_some() { &faults.reviewed.tree.root } else { path };
        groups.entry((root_or_file, rule)).or_default().push(faults);
    }
    let mut judges = BTreeMap::new();
    let outlines = groups.values().filter_map(|group| {
        let tree = group.first()?.reviewed.tree;
        // Outside a preview, a judge also rejects a fix to a read-only file, so no such fix is offered.
        outline(
            scope,
            group,
            judges.entry(&tree.root).or_insert_with(|| Judge::new(tree, /* is_preview */ false)),
        )
    });
    outlines.collect()
}

impl Faults<'_, '_> {
    /// Returns the name of the rule if the note's faults are *routine*: all come from that one rule, and each has a
    /// safe fix or only says that the note is unreachable. Such faults take little thought, so many can be one item.
    fn routine_rule(&self) -> Option<&'static str> {
        let (_, first) = self.findings.first()?;
        let rule = first.rule.name;
        let is_routine = |(kind, finding): &(ItemKind, &Finding)| {
            finding.rule.name == rule && (*kind == ItemKind::Unreachable || finding.has_fix(Safety::Safe))
        };
        (self.unfinished.is_none() && self.findings.iter().all(is_routine)).then_some(rule)
    }

    /// Returns the most harmful kind among the faults.
    fn kind(&self) -> Option<ItemKind> {
        let unfinished = self.unfinished.as_ref().map(|_| ItemKind::Unfinished);
        self.findings.iter().map(|(kind, _)| *kind).chain(unfinished).min()
    }

    /// Ranks the note among the items of its kind. A secret outweighs all else. Then comes a file that is loaded into
    /// every session, and then the number of findings.
    fn weight(&self) -> usize {
        const SECRET_WEIGHT: usize = 1_000_000;
        const LOADED_WEIGHT: usize = 1_000;
        let has_secret = self.findings.iter().any(|(_, finding)| finding.rule.topic == Topic::Secret);
        let card = &self.reviewed.note().card;
        // `Kind::Instruction` also covers skills and rule files. Only a name such as `CLAUDE.md` shows that it loads.
        let is_main_instructions =
            card.kind == Kind::Instruction && crate::host::is_instruction_name(card.file_name());
        // A note that `is_always_on` has `relevance: always`, which loads it into every prompt.
        let is_loaded = is_main_instructions || card.kind == Kind::Index || card.is_always_on;
        usize::from(has_secret) * SECRET_WEIGHT + usize::from(is_loaded) * LOADED_WEIGHT + self.findings.len()
    }
}

/// Makes the item for a group of notes. It offers each rule's fix, an edit by hand for what those leave, and for a
/// single note to archive it. `judge` tells whether a fix would do harm.
fn outline<'a>(scope: &Scope, group: &[Faults<'a, '_>], judge: &mut Judge) -> Option<ItemOutline<'a>> {
    let first = group.first()?;
    let kind = first.kind()?;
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
        let fix = fix_action(scope, rule, found, judge);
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
        actions.extend(archive_action(first.reviewed, kind));
    }
    let weight = group.iter().map(Faults::weight).sum();
    Some(ItemOutline {
        kind,
        weight,
        notes: group.iter().map(|faults| faults.reviewed).collect(),
        evidence,
        actions,
    })
}

/// Offers the rule's fix, if `--fix` would really make it.
fn fix_action(
    scope: &Scope,
    rule: &'static str,
    found: &[LocatedFinding],
    judge: &mut Judge,
) -> Option<TitledAction> {
    /// Only this many fixes are planned and judged. Planning can be costly, and one rule's fixes mostly pass or fail
    /// together.
    const MAX_TRIED: usize = 3;
    /// With more files than this, the suggested `check --fix` command names their folder, to stay short.
    const MAX_NAMED: usize = 4;
    let fixable: Vec<_> = found
        .iter()
        .filter_map(|&LocatedFinding { reviewed, finding, .. }| {
            Some((reviewed, finding, finding.bulk_fix()?))
        })
        .collect();
    let (NoteUnderReview { tree, .. }, _, fix) =
        fixable.iter().take(MAX_TRIED).find(|(reviewed, finding, fix)| {
            let change = fix.change(reviewed.tree, reviewed.note());
            change.is_ok_and(|change| {
                !change.is_empty() && judge.check(reviewed.tree, finding, &change).is_ok()
            })
        })?;
    let is_one_title = fixable.iter().all(|(.., other)| other.title == fix.title);
    let title = if is_one_title { fix.title.clone() } else { "Apply the fixes".into() };
    let mut files: Vec<_> = fixable.iter().map(|(reviewed, ..)| reviewed.path()).collect();
    files.dedup();
    // The folder can stand for the files only if the whole folder is memory and is under review.
    if files.len() > MAX_NAMED && tree.is_dedicated && scope.is_asked_for(&tree.root) {
        files = vec![tree.root.clone()];
    }
    let safe = fixable.iter().all(|(.., fix)| fix.safety == Safety::Safe);
    Some(TitledAction::new(title, Action::Fix { rule, files, safe }))
}

/// Offers to archive the note, for the kinds of fault that suggest that it is no longer needed.
fn archive_action(reviewed: NoteUnderReview, kind: ItemKind) -> Option<TitledAction> {
    let reason = match kind {
        ItemKind::Outdated => "It is out of date",
        ItemKind::Unfinished => "The work is over",
        ItemKind::Unreachable => "It is no longer needed",
        _ => return None,
    };
    // Only an ordinary note is archived. A decision record is superseded instead, and stays in its log.
    let card = &reviewed.note().card;
    let action = Action::Archive { file: reviewed.path(), reason };
    (card.kind == Kind::Note && can_archive(card))
        .then(|| TitledAction::new("Archive it, if none of it holds", action))
}
