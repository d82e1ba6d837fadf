//! Takes back memls's last change in this project.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::error::{Error, Result};
use super::recording::{Keeping, masked_name};
use super::reversal::{self, Reversal, history_if_on, saved_text};
use super::write::Written;
use crate::change::{FileChange, FileOutcome};
use crate::engine::Scope;
use crate::history::{Entry, State, Step, Version};
use crate::note::{PublicText, public};

pub fn run(is_dry_run: bool) -> Result<Written> {
    let snapshot = reversal::open()?;
    plan(&snapshot.scope(), is_dry_run)?.carry_out(&snapshot.scope(), is_dry_run)
}

/// Takes back one change, even if others have followed it, as long as its files are as it left them.
pub fn run_for(id: i64) -> Result<Written> {
    let snapshot = reversal::open()?;
    let scope = snapshot.scope();
    let mut history = history_if_on(&scope)?;
    let entry = if history.undoable_ids()?.contains(&id) { history.entry(id)? } else { None };
    reverse(&scope, &entry.ok_or(Error::NothingToUndo)?)?.carry_out(&scope, false)
}

pub(super) fn plan(scope: &Scope, is_dry_run: bool) -> Result<Reversal> {
    let mut history = history_if_on(scope)?;
    for id in history.undoable_ids()? {
        let Some(entry) = history.entry(id)? else { continue };
        let mut reversal = reverse(scope, &entry)?;
        let name = public!(
            "`{}` (change {})",
            PublicText::from_outside(&entry.author),
            PublicText::from_outside(id)
        );
        let remark = match (reversal.planned.change.is_empty() && reversal.copies.is_empty(), entry.state) {
            // It never reached the disk.
            (true, State::Begun) => continue,
            (true, _) => public!("The files are already as they were before {}.", name),
            (false, _) if is_dry_run => public!("Would undo {}.", name),
            (false, _) => public!("Undid {}.", name),
        };
        reversal.planned.remarks.push(remark);
        return Ok(reversal);
    }
    if let Some(branch) = history.other_branch_with_changes()? {
        return Err(Error::OnlyOnOtherBranch(PublicText::from_outside(branch)));
    }
    Err(history.take_warning().map_or(Error::NothingToUndo, Error::HistoryLost))
}

fn holds(version: Option<&Version>, text: Option<&Arc<String>>) -> bool {
    match (version, text) {
        (Some(version), Some(text)) => version.is(text),
        (version, text) => version.is_none() && text.is_none(),
    }
}

/// A file that is as it was before the change is left alone, so a change or an undo that was killed can be undone.
fn reverse(scope: &Scope, entry: &Entry) -> Result<Reversal> {
    let mut applied: BTreeMap<&Path, (&Step, Option<Arc<String>>)> = BTreeMap::new();
    let (mut changed, mut copies) = (Vec::new(), Vec::new());
    for step in &entry.steps {
        if let Some(original) = step.new.as_ref().and_then(Version::copy_of) {
            if !scope.workspace.disk().is_missing(&step.path) {
                copies.push((step.path.clone(), original.to_owned()));
            }
            continue;
        }
        let now = saved_text(scope, &step.path)?;
        if holds(step.new.as_ref(), now.as_ref()) {
            applied.insert(&step.path, (step, now));
        } else if !holds(step.old.as_ref(), now.as_ref()) {
            changed.push(masked_name(scope, &step.path));
        }
    }
    if !changed.is_empty() {
        return Err(Error::ChangedSince(PublicText::join(changed, ", "), entry.author.clone(), entry.id));
    }
    let filled =
        |version: &Version| version.filled_from_results(|path| Some(applied.get(path)?.1.as_ref()?.as_str()));
    let moves: BTreeMap<&Path, &Path> =
        applied.iter().filter_map(|(to, (step, _))| Some((step.moved_from.as_deref()?, *to))).collect();
    let mut reversal = Reversal::new(Keeping::UndoOf(entry.id));
    for (&path, (step, now)) in &applied {
        let moves_back = step.moved_from.as_deref().is_some_and(|from| applied.contains_key(from));
        match &step.old {
            Some(old) => {
                let place = moves.get(path).copied().unwrap_or(path);
                let text = applied.get(place).and_then(|(_, text)| text.clone());
                reversal.bring_back(scope, text.map(|text| (place, text)), path, old, filled(old));
            }
            None if moves_back => {}
            None => {
                let (before, outcome) = (now.clone(), FileOutcome::Deleted);
                reversal.planned.change.files.push(FileChange {
                    path: path.to_owned(),
                    before,
                    outcome,
                    ..FileChange::default()
                });
            }
        }
    }
    reversal.copies = copies;
    reversal.folders.clone_from(&entry.new_folders);
    Ok(reversal)
}
