//! Decides whether to stop an agent's write. It stops only what the disk must never hold: a secret, hidden text, or a
//! leak of private text. Every other fault is reported after the write, so that a lesser fault never keeps a note
//! from being saved.
//!
//! A *guarded* fault is a finding of a rule that has `min_severity_to_block_agent`, the lowest severity that stops a
//! write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::reply::{Reply, ToolDecision};
use super::uncovering::uncovers_private_text;
use crate::dialect::{claude, is_index};
use crate::host::{Event, FileWrite};
use crate::note::Note;
use crate::note::{PublicText, public};
use crate::rules::{Finding, Options, RULES, Rule, check_note};
use crate::syntax::Span;
use crate::syntax::position::{LineIndex, Unit};
use crate::workspace::settings::is_settings_file;
use crate::workspace::{NoteId, Tree, Workspace, leaks};

/// The most objections that are collected for one write.
const MAX_OBJECTIONS: usize = 100;

/// Returns the strongest objection to the event's writes, with all the reasons.
pub fn judge(workspace: &mut Workspace, event: &Event) -> Option<Reply> {
    const MAX_NAMED: usize = 5;
    let mut all: Vec<_> =
        event.writes.iter().flat_map(|write| objections(workspace, write, &event.cwd)).collect();
    all.sort_by_key(|(decision, _)| std::cmp::Reverse(*decision));
    let decision = all.first()?.0;
    let opening = match decision {
        ToolDecision::Deny => "memls stopped this write, and nothing was saved. Write it again without:",
        ToolDecision::Ask => "memls: this write weakens what guards memory.",
    };
    let reasons = PublicText::join(all.iter().take(MAX_NAMED).map(|(_, reason)| reason.escaped()), "\n");
    Some(Reply::StopTool(decision, public!("{}\n{}", opening, reasons)))
}

/// Returns the objections to one write. A write that adds a guarded fault is denied. If the write silences a fault,
/// with an ignore comment or in the settings, or uncovers private text, the user is asked. A fault that the file
/// already had is let through.
fn objections(workspace: &mut Workspace, write: &FileWrite, cwd: &Path) -> Vec<(ToolDecision, PublicText)> {
    let path = &write.path;
    let name = PublicText::path(cwd, path);
    let before = workspace.disk().text(path).unwrap_or_default();
    // If the write moves a file here, this is the text that it has at its old path.
    let moved = write.from.as_ref().and_then(|from| workspace.disk().text(from));
    let after = Arc::new(write.new_text(moved.as_ref().unwrap_or(&before)));
    if is_settings_file(path) {
        let mut objections = Vec::new();
        if weakens_settings(&before, &after) {
            objections
                .push((ToolDecision::Ask, public!("- {} changes which secrets or files are checked.", name)));
        }
        if turns_triggers_off(&after) && !turns_triggers_off(&before) {
            objections.push((ToolDecision::Ask, public!("- {} turns triggers off.", name)));
        }
        return objections;
    }
    let holding = tree_holding(workspace, path, &after).or_else(|| tree_importing(workspace, path, &after));
    let Some(mut tree) = holding else { return Vec::new() };
    // A fault that moves within memory is an old one. One that comes in from outside is new.
    let was_memory = write.from.as_ref().is_some_and(|from| workspace.layout.dedicated_root(from).is_some());
    let old = tree.put_text(path, moved.filter(|_| was_memory).unwrap_or(before));
    // For each identity, `old_sizes` has the lengths of the faults before the write, and `old_ignores` counts those
    // faults that a comment ignored. An old fault excuses one fault after the write, and an old ignore one ignore.
    let mut old_sizes: BTreeMap<Identity, Vec<usize>> = BTreeMap::new();
    let mut old_ignores: BTreeMap<Identity, usize> = BTreeMap::new();
    let not_ignored = reported_spans(&tree, old);
    // The lengths are stored in reverse, so that `pop_if` below takes them in the order of the text.
    for (identity, finding) in identified_faults(&tree, old).into_iter().rev() {
        if !not_ignored.contains(&finding.span) {
            *old_ignores.entry(identity.clone()).or_default() += 1;
        }
        old_sizes.entry(identity).or_default().push(finding.span.len());
    }
    let old_note = tree.note(old).clone();
    let id = tree.put_text(path, after.clone());
    let mut objections = Vec::new();
    if uncovers_private_text(&old_note, tree.note(id)) {
        objections.push((
            ToolDecision::Ask,
            public!("- {} would lose the marks that keep its text private.", name),
        ));
    }
    let not_ignored = reported_spans(&tree, id);
    let index = LineIndex::new(&after, Unit::Byte);
    for (identity, finding) in identified_faults(&tree, id) {
        // An old fault excuses this one only if it was at least as long, as a leak that grows gives more away.
        let old_size =
            old_sizes.get_mut(&identity).and_then(|sizes| sizes.pop_if(|size| *size >= finding.span.len()));
        let is_ignored = !not_ignored.contains(&finding.span);
        let mut is_newly_ignored = is_ignored;
        if is_ignored && let Some(left @ 1..) = old_ignores.get_mut(&identity) {
            *left -= 1;
            is_newly_ignored = false;
        }
        if (old_size.is_none() || is_newly_ignored) && objections.len() < MAX_OBJECTIONS {
            let decision = if is_ignored { ToolDecision::Ask } else { ToolDecision::Deny };
            let (line, advice) = (index.line(finding.span.start()) + 1, advice(tree.note(id), &finding));
            objections.push((decision, public!("- {}:{} [{}] {}", name, line, finding.rule.name, advice)));
        }
    }
    objections
}

/// Says what is wrong, and for a secret what to write in its place.
fn advice(note: &Note, finding: &Finding) -> PublicText {
    let Some(secret) = note.secrets.iter().find(|secret| secret.span == finding.span) else {
        return finding.message.clone();
    };
    let [kind, placeholder] = [secret.name.to_string(), secret.placeholder()].map(PublicText::from_outside);
    public!("a secret ({}); say where it is kept, or write {}.", kind, placeholder)
}

fn turns_triggers_off(settings: &str) -> bool {
    let settings: toml::Table = settings.parse().unwrap_or_default();
    settings.get("hook").and_then(|hook| hook.get("triggers")?.as_bool()) == Some(false)
}

/// Whether the new settings could let through a guarded fault that the old ones would stop. They could if they set
/// such a rule below `error`, check fewer files, or know fewer secrets.
fn weakens_settings(before: &str, after: &str) -> bool {
    let [before, after]: [toml::Table; 2] = [before, after].map(|text| text.parse().unwrap_or_default());
    let at = |settings: &toml::Table, path: &str| match path.split_once('.') {
        Some((table, key)) => settings.get(table)?.get(key).cloned(),
        None => settings.get(path).cloned(),
    };
    let items = |settings, path| at(settings, path).and_then(|it| it.as_array().cloned()).unwrap_or_default();
    // Whether the list at `path` has an item in the first settings that it lacks in the second.
    let has_more =
        |larger, smaller, path| items(larger, path).iter().any(|it| !items(smaller, path).contains(it));
    let is_lowered = |rule: &&Rule| {
        let [old, new] = [&before, &after].map(|settings| at(settings, &format!("rules.{}", rule.name)));
        new != old && new.is_some_and(|level| level.as_str() != Some("error"))
    };
    RULES.iter().filter(|rule| rule.min_severity_to_block_agent.is_some()).any(is_lowered)
        || ["exclude", "secrets.allow"].into_iter().any(|path| has_more(&after, &before, path))
        || ["include", "secrets.patterns"].into_iter().any(|path| has_more(&before, &after, path))
}

/// Returns the tree that the file is in, before or after the write. The other notes are read only if the file is an
/// index, whose lines could give away a private note.
fn tree_holding(workspace: &mut Workspace, path: &Path, after: &Arc<String>) -> Option<Tree> {
    let alone = Tree::of_obvious_memory(&workspace.layout, path, after.clone());
    let lists_notes = |note: &Note| is_index(&note.card) || claude::entries(note).next().is_some();
    if let Some((tree, _)) = alone.filter(|(tree, id)| !lists_notes(tree.note(*id))) {
        return Some(tree);
    }
    // The new text is tried first, as if in an open buffer, since it may be what makes the file memory. `None` then
    // removes the buffer and tries the text on the disk.
    [Some(after.clone()), None].into_iter().find_map(|text| {
        workspace.disk().set_buffer(path, text);
        workspace.load(path);
        workspace.find(path).map(|(tree, _)| tree.clone())
    })
}

/// Returns a tree of this file alone, if an instruction file imports it. Finding that out takes a walk of the
/// project, so it is done only if the text has a guarded fault.
fn tree_importing(workspace: &mut Workspace, path: &Path, after: &Arc<String>) -> Option<Tree> {
    let project =
        workspace.layout.roots.projects.first().filter(|project| path.starts_with(project))?.clone();
    let (alone, id) = Tree::of_one(&workspace.layout, &project, path, after.clone());
    if guarded_faults(&alone, id, /* overrides_ignores */ true).is_empty() {
        return None;
    }
    workspace.load(&project);
    workspace.is_imported(path).then_some(alone)
}

/// Returns the note's guarded faults. With `overrides_ignores`, those that a comment ignores are included.
fn guarded_faults(tree: &Tree, id: NoteId, overrides_ignores: bool) -> Vec<Finding> {
    let runs = &|rule: &Rule| rule.min_severity_to_block_agent.is_some();
    let mut faults = check_note(tree, id, Options { runs, overrides_ignores, ..Options::default() });
    let is_set = |rule: &Rule| tree.settings_for(&tree.note(id).path).rules.contains_key(rule.name);
    // A finding that the rule itself rates lower is only a doubt, and stops no write. If the settings give the rule's
    // level, all its findings have that severity and doubts cannot be told apart, so every finding counts.
    faults.retain(|fault| fault.blocks_agent() || is_set(fault.rule));
    faults
}

/// Returns where the guarded faults are that no comment ignores.
fn reported_spans(tree: &Tree, id: NoteId) -> BTreeSet<Span> {
    guarded_faults(tree, id, /* overrides_ignores */ false).iter().map(|finding| finding.span).collect()
}

/// Identifies a fault by its rule's name and the faulty text. For a line that leaks a private note, the path of that
/// note takes the place of the text.
type Identity = (&'static str, String);

/// Returns the guarded faults, ignored or not, each with an identity that holds wherever a write moves it.
fn identified_faults(tree: &Tree, id: NoteId) -> Vec<(Identity, Finding)> {
    let note = tree.note(id);
    let leaks = std::cell::LazyCell::new(|| BTreeMap::from_iter(leaks(tree, note)));
    let identity = |finding: &Finding| {
        let leaked = leaks.get(&finding.span).map(|&it| &*tree.card(it).rel);
        (finding.rule.name, leaked.unwrap_or(note.slice(finding.span)).to_owned())
    };
    guarded_faults(tree, id, /* overrides_ignores */ true)
        .into_iter()
        .map(|finding| (identity(&finding), finding))
        .collect()
}
