//! Sorts the faults that `memls review` has found by note, and groups the notes that one decision settles.
//!
//! A note is dismissed on its own, before the groups are made. So a group has only open notes or only dismissed ones,
//! and a new note with the same fault does not bring back the dismissed ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::dismissals::{Dismissal, Dismissals, storage_folder};
use super::{Evidence, ItemKind, NoteUnderReview, NoteWithFindings};
use crate::engine::Scope;
use crate::ops::error::Result;
use crate::rules::{EXPIRED_NOTE, Finding, Safety, Topic};
use crate::workspace::{Severity, has_room_for_a_line, status};

/// All that is wrong with one note.
pub(super) struct Faults<'a, 'f> {
    pub reviewed: NoteUnderReview<'a>,
    /// The most harmful first.
    pub findings: Vec<(ItemKind, &'f Finding)>,
    /// For an old note, the line which says that the note's work is still in progress, if there is one.
    pub unfinished: Option<Evidence>,
    /// The stored lines that dismiss the note. It is open if there are none.
    pub dismissed_by: Vec<Dismissal>,
}

/// What the notes of a group have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cause<'a> {
    /// The fixes of this rule settle all of their faults.
    FixOfRule(&'static str),
    /// Nothing leads to them, and the index of the tree with this root has no room for them.
    FullIndex(&'a Path),
    /// They have only findings with this message, as when each names the same deleted file.
    Message(String),
    /// The note at this path needs a decision of its own.
    OwnFaults(&'a Path),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GroupKey<'a> {
    cause: Cause<'a>,
    /// This keeps home memory apart from a project's.
    storage_folder: PathBuf,
    is_dismissed: bool,
    is_in_dismissed_folder: bool,
}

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

/// Returns the groups of notes with faults, each in order of path.
pub(super) fn find<'a, 'f>(
    scope: &Scope,
    checked: &'f [NoteWithFindings<'a>],
    unfinished: Vec<(NoteUnderReview<'a>, Evidence)>,
    dismissals: &mut Dismissals,
) -> Result<Vec<Vec<Faults<'a, 'f>>>> {
    let mut notes = faults_by_note(checked, unfinished);
    mark_dismissed(scope, &mut notes, dismissals)?;
    let mut groups: BTreeMap<GroupKey, Vec<Faults>> = BTreeMap::new();
    for faults in notes {
        let key = GroupKey {
            cause: faults.cause(),
            storage_folder: storage_folder(scope, &[faults.reviewed]),
            is_dismissed: !faults.dismissed_by.is_empty(),
            is_in_dismissed_folder: faults.dismissed_by.iter().any(|dismissal| dismissal.line.is_folder()),
        };
        groups.entry(key).or_default().push(faults);
    }
    Ok(groups.into_values().collect())
}

fn faults_by_note<'a, 'f>(
    checked: &'f [NoteWithFindings<'a>],
    unfinished: Vec<(NoteUnderReview<'a>, Evidence)>,
) -> Vec<Faults<'a, 'f>> {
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
            let faults = Faults { reviewed, findings, unfinished: None, dismissed_by: Vec::new() };
            by_note.insert(&reviewed.note().path, faults);
        }
    }
    for (reviewed, evidence) in unfinished {
        let no_faults = Faults { reviewed, findings: Vec::new(), unfinished: None, dismissed_by: Vec::new() };
        by_note.entry(&reviewed.note().path).or_insert(no_faults).unfinished = Some(evidence);
    }
    by_note.into_values().collect()
}

/// Fills in each note's `dismissed_by`.
fn mark_dismissed(scope: &Scope, notes: &mut [Faults], dismissals: &mut Dismissals) -> Result<()> {
    let mut routine_groups: BTreeMap<(&Path, &str), Vec<&mut Faults>> = BTreeMap::new();
    for faults in notes {
        let reviewed = faults.reviewed;
        let kind = faults.kind();
        faults.dismissed_by.extend(dismissals.of_item(scope, kind, &[reviewed])?);
        if !faults.has_secret() {
            faults.dismissed_by.extend(dismissals.of_folders_around(scope, kind, &[reviewed])?);
        }
        if let Some(rule) = faults.routine_rule() {
            routine_groups.entry((&reviewed.tree.root, rule)).or_default().push(faults);
        }
    }
    // Earlier releases stored a single line for all of a tree's notes with the same routine fault.
    for group in routine_groups.into_values() {
        let Some(kind) = group.first().map(|faults| faults.kind()) else { continue };
        let members: Vec<NoteUnderReview> = group.iter().map(|faults| faults.reviewed).collect();
        if let Some(dismissal) = dismissals.of_item(scope, kind, &members)? {
            group.into_iter().for_each(|faults| faults.dismissed_by.push(dismissal.clone()));
        }
    }
    Ok(())
}

impl<'a> Faults<'a, '_> {
    /// Returns the most harmful kind among the faults.
    pub fn kind(&self) -> ItemKind {
        let unfinished = self.unfinished.as_ref().map(|_| ItemKind::Unfinished);
        let kinds = self.findings.iter().map(|(kind, _)| *kind).chain(unfinished);
        kinds.min().unwrap_or(ItemKind::Unfinished)
    }

    pub fn has_secret(&self) -> bool {
        self.findings.iter().any(|(_, finding)| finding.rule.topic == Topic::Secret)
    }

    /// Returns the name of the rule if the note's faults are *routine*: all come from that one rule, and each has a
    /// safe fix or only says that the note is unreachable.
    pub fn routine_rule(&self) -> Option<&'static str> {
        let is_routine = |(kind, finding): &(ItemKind, &Finding)| {
            *kind == ItemKind::Unreachable || finding.has_fix(Safety::Safe)
        };
        self.only_rule().filter(|_| self.findings.iter().all(is_routine))
    }

    /// Returns the name of the rule that found all of the note's faults, if one did.
    fn only_rule(&self) -> Option<&'static str> {
        let (_, first) = self.findings.first()?;
        let rule = first.rule.name;
        let is_only_rule = self.findings.iter().all(|(_, finding)| finding.rule.name == rule);
        (is_only_rule && self.unfinished.is_none()).then_some(rule)
    }

    fn cause(&self) -> Cause<'a> {
        let tree = self.reviewed.tree;
        let own_faults = Cause::OwnFaults(&self.reviewed.note().path);
        let (Some(rule), Some((kind, first))) = (self.only_rule(), self.findings.first()) else {
            return own_faults;
        };
        let is_all_fixed = self.findings.iter().all(|(_, finding)| finding.bulk_fix().is_some());
        let has_one_message = self.findings.iter().all(|(_, finding)| finding.message == first.message);
        match kind {
            ItemKind::Unreachable if !has_room_for_a_line(tree) => Cause::FullIndex(&tree.root),
            _ if self.routine_rule().is_some() => Cause::FixOfRule(rule),
            ItemKind::Outdated if is_all_fixed => Cause::FixOfRule(rule),
            // Notes that expire on the same day have the same message, but nothing else in common.
            ItemKind::Outdated if has_one_message && rule != EXPIRED_NOTE.name => {
                Cause::Message(first.message.to_string())
            }
            _ => own_faults,
        }
    }
}
