//! Before a write: stops only what the disk must never hold. All else passes, so that no memory is
//! ever lost to a refusal.

use std::path::Path;
use std::sync::Arc;

use super::event::{Event, Write, is_settings};
use crate::rules::{Finding, Options, check_note};
use crate::syntax::paths::display;
use crate::syntax::position::{LineIndex, Unit};
use crate::workspace::{NoteId, Tree, Workspace};

const GUARDED: [&str; 3] = ["secret", "hidden-text", "private-leak"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Ask,
    Deny,
}

pub fn judge(workspace: &mut Workspace, event: &Event) -> Option<(Verdict, String)> {
    const MOST_NAMED: usize = 5;
    let mut objections: Vec<(Verdict, String)> =
        event.writes.iter().flat_map(|write| objections(workspace, write, &event.cwd)).collect();
    objections.sort_by_key(|(verdict, _)| std::cmp::Reverse(*verdict));
    let verdict = objections.first()?.0;
    let lines: Vec<String> = objections
        .into_iter()
        .take(MOST_NAMED)
        .map(|(_, line)| crate::syntax::escape::controls(&line).into_owned())
        .collect();
    Some((
        verdict,
        match verdict {
            Verdict::Deny => format!(
                "memls stopped this write, and nothing was saved. Write it again without:\n{}",
                lines.join("\n")
            ),
            Verdict::Ask => {
                format!("memls: this write silences a check that guards memory.\n{}", lines.join("\n"))
            }
        },
    ))
}

fn objections(workspace: &mut Workspace, write: &Write, cwd: &Path) -> Vec<(Verdict, String)> {
    let (path, name) = (&write.path, display(cwd, &write.path));
    let before = workspace.disk().text(path).unwrap_or_default();
    let source = write.from.as_ref().and_then(|from| workspace.disk().text(from));
    let after = Arc::new(write.applied(source.as_ref().unwrap_or(&before)));
    if is_settings(path) {
        let objection = (Verdict::Ask, format!("- {name} changes which secrets or files are checked."));
        return (guarding_settings(&before) != guarding_settings(&after))
            .then_some(objection)
            .into_iter()
            .collect();
    }
    let Some(mut tree) = tree_with(workspace, path, &after) else { return Vec::new() };
    let old = tree.with_text(
        path,
        source
            .filter(|_| write.from.as_ref().is_some_and(|from| workspace.layout.sure_root(from).is_some()))
            .unwrap_or(before),
    );
    let mut known: Vec<_> = guarded(&tree, old, true).iter().map(|it| identity(&tree, old, it)).collect();
    let id = tree.with_text(path, after.clone());
    let heard: std::collections::BTreeSet<_> = guarded(&tree, id, false).iter().map(|it| it.span).collect();
    let index = LineIndex::new(&after, Unit::Byte);
    let mut added = guarded(&tree, id, true);
    added.retain(|finding| {
        known
            .iter()
            .position(|it| *it == identity(&tree, id, finding))
            .map(|at| known.swap_remove(at))
            .is_none()
    });
    let objection = |finding: Finding| {
        let what = match tree.note(id).secrets.iter().find(|secret| secret.span == finding.span) {
            Some(secret) => {
                format!(
                    "a secret ({}); say where it is kept, or write {}.",
                    secret.name,
                    secret.placeholder()
                )
            }
            None => finding.message,
        };
        (
            if heard.contains(&finding.span) { Verdict::Deny } else { Verdict::Ask },
            format!("- {name}:{} [{}] {what}", index.line(finding.span.start()) + 1, finding.rule.name),
        )
    };
    added.into_iter().take(100).map(objection).collect()
}

/// The settings that could let a guarded fault through.
fn guarding_settings(text: &str) -> Vec<Option<toml::Value>> {
    let settings: toml::Table = text.parse().unwrap_or_default();
    let rules = GUARDED.iter().map(|rule| settings.get("rules")?.get(rule));
    let allowed = settings.get("secrets").and_then(|secrets| secrets.get("allow"));
    rules.chain([allowed, settings.get("exclude")]).map(|value| value.cloned()).collect()
}

/// The tree that the file is in, before or after the write. Only a list needs the other notes.
fn tree_with(workspace: &mut Workspace, path: &Path, after: &Arc<String>) -> Option<Tree> {
    let alone = Tree::of_sure_file(&workspace.layout, path, after.clone());
    if let Some((tree, _)) = alone.filter(|(tree, id)| !crate::dialect::is_index(tree.card(*id))) {
        return Some(tree);
    }
    [Some(after.clone()), None].into_iter().find_map(|text| {
        workspace.disk().set_buffer(path, text);
        workspace.cover(path);
        workspace.find(path).map(|(tree, _)| tree.clone())
    })
}

fn guarded(tree: &Tree, id: NoteId, overrides_ignores: bool) -> Vec<Finding> {
    check_note(
        tree,
        id,
        Options { runs: &|rule| GUARDED.contains(&rule.name), overrides_ignores, ..Options::default() },
    )
}

/// An old fault is the same wherever the write moves it.
fn identity(tree: &Tree, id: NoteId, finding: &Finding) -> (&'static str, String) {
    (finding.rule.name, tree.note(id).slice(finding.span).to_owned())
}
