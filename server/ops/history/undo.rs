//! Takes back memls's last change in this project.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::error::HistoryRefusal;
use super::reversal::{self, bring_back, history_if_on, saved_text};
use crate::change::{Change, FileChange, FileOutcome};
use crate::engine::{OpenOptions, Scope, Target};
use crate::history::{ChangeState, RecordedChange, RecordedFile, Version};
use crate::host::Environment;
use crate::note::{PublicText, is_cursor_rule_path, public};
use crate::ops::error::Result;
use crate::ops::{Operation, Planned, Warning};
use crate::refactor::privacy::loses_marks;
use crate::write::HistoryMode;
use crate::write::cursor_rule::is_generated;
use crate::write::diff::FileDiff;
use crate::write::warnings::masked_name;

pub enum Undo {
    /// The last change. A dry run only words its remark differently.
    Last { is_dry_run: bool },
    /// One change, even if others have followed it, as long as its files are as it left them.
    Change(i64),
}

impl Operation for Undo {
    fn open_options(&self, _: &Environment, _: &Target) -> Result<OpenOptions> {
        Ok(reversal::open_options())
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        match *self {
            Self::Last { is_dry_run } => plan_last(scope, is_dry_run),
            Self::Change(id) => {
                let mut history = history_if_on(scope)?;
                let recorded = if history.undoable_ids()?.contains(&id) { history.change(id)? } else { None };
                reverse(scope, &recorded.ok_or(HistoryRefusal::NothingToUndo)?)
            }
        }
    }

    fn warns_of_unread_files(&self) -> bool {
        false
    }

    fn diffs(&self, scope: &Scope, change: &Change, is_dry_run: bool) -> Result<Vec<FileDiff>> {
        reversal::diffs(scope, change, is_dry_run)
    }
}

fn plan_last(scope: &Scope, is_dry_run: bool) -> Result<Planned> {
    let mut history = history_if_on(scope)?;
    for id in history.undoable_ids()? {
        let Some(recorded) = history.change(id)? else { continue };
        let mut planned = reverse(scope, &recorded)?;
        let name = public!(
            "`{}` (change {})",
            PublicText::from_outside(&recorded.author),
            PublicText::from_outside(id)
        );
        // A file that has to stay has only its warning.
        let has_nothing_to_do = planned.change.is_empty() && planned.warnings.is_empty();
        let remark = match (has_nothing_to_do, recorded.state) {
            // It never reached the disk.
            (true, ChangeState::Begun) => continue,
            (true, _) => public!("The files are already as they were before {}.", name),
            (false, _) if is_dry_run => public!("Would undo {}.", name),
            (false, _) => public!("Undid {}.", name),
        };
        planned.remarks.push(remark);
        return Ok(planned);
    }
    if let Some(branch) = history.other_branch_with_changes()? {
        return Err(HistoryRefusal::OnlyOnOtherBranch(PublicText::from_outside(branch)).into());
    }
    Err(history.take_warning().map_or(HistoryRefusal::NothingToUndo, HistoryRefusal::HistoryLost).into())
}

/// Whether the file has the content of `version`. `None` stands for a file that does not exist.
fn is_same_content(version: Option<&Version>, text: Option<&Arc<String>>) -> bool {
    match (version, text) {
        (Some(version), Some(text)) => version.matches(text),
        (version, text) => version.is_none() && text.is_none(),
    }
}

/// Plans the opposite of a recorded change, or refuses if a file has been edited since.
///
/// A file that is already as it was before is left alone, so a change that was killed halfway can be undone too.
fn reverse(scope: &Scope, recorded: &RecordedChange) -> Result<Planned> {
    let mut applied: BTreeMap<&Path, (&RecordedFile, Option<Arc<String>>)> = BTreeMap::new();
    let mut changed = Vec::new();
    let mut copies = Vec::new();
    let mut is_partly_applied = false;
    for step in &recorded.recorded_files {
        if let Some(original) = step.new.as_ref().and_then(Version::copy_of) {
            if !scope.workspace.disk().is_missing(&step.path) {
                copies.push((step.path.clone(), original.to_owned()));
            }
            continue;
        }
        let now = saved_text(scope, &step.path)?;
        let is_rule = is_cursor_rule_path(&step.path) && now.as_ref().is_some_and(|it| is_generated(it));
        if is_rule && step.old.is_some() && step.new.is_some() {
            // It is made afresh from the files that come back.
            continue;
        }
        if is_same_content(step.new.as_ref(), now.as_ref()) || (is_rule && step.old.is_none()) {
            applied.insert(&step.path, (step, now));
        } else if !is_same_content(step.old.as_ref(), now.as_ref()) {
            changed.push(masked_name(scope, &step.path));
        } else {
            is_partly_applied = true;
        }
    }
    if !changed.is_empty() {
        return Err(HistoryRefusal::ChangedSince(
            PublicText::join(changed, ", "),
            recorded.author.clone(),
            recorded.id,
        )
        .into());
    }
    let filled =
        |version: &Version| version.filled_from_results(|path| Some(applied.get(path)?.1.as_ref()?.as_str()));
    let moves: BTreeMap<&Path, &Path> =
        applied.iter().filter_map(|(to, (step, _))| Some((step.moved_from.as_deref()?, *to))).collect();
    // A document that the editor has yet to save may have lost text to a file that memls wrote.
    let editor_may_not_have_saved =
        recorded.author == "memls lsp" && recorded.state == ChangeState::Begun && is_partly_applied;
    let mut planned = Planned {
        history: HistoryMode::UndoOf(recorded.id),
        folders_to_remove_if_empty: recorded.new_folders.clone(),
        ..Planned::default()
    };
    for (&path, (step, now)) in &applied {
        let moves_back = step.moved_from.as_deref().is_some_and(|from| applied.contains_key(from));
        let size = |version: &Option<Version>| version.as_ref().map(|it| it.text.len());
        if editor_may_not_have_saved && step.moved_from.is_none() && size(&step.new) > size(&step.old) {
            planned.warnings.push(Warning::MayHoldMovedText(masked_name(scope, path)));
            continue;
        }
        match &step.old {
            Some(old) => {
                let place = moves.get(path).copied().unwrap_or(path);
                let text = applied.get(place).and_then(|(_, text)| text.clone());
                bring_back(scope, &mut planned, text.map(|text| (place, text)), path, old, filled(old));
            }
            None if moves_back => {}
            None => {
                planned.discards_text = true;
                planned.change.files.push(FileChange {
                    path: path.to_owned(),
                    before: now.clone(),
                    outcome: FileOutcome::Deleted,
                    ..FileChange::default()
                });
            }
        }
    }
    for (copy, original) in copies {
        // The history does not have its bytes, so it goes only while the original has them.
        let disk = scope.workspace.disk();
        if disk.have_same_bytes(&copy, &original) && disk.real_path(&copy) != disk.real_path(&original) {
            planned.change.files.push(FileChange::removing_copy(original, copy));
        } else {
            planned.warnings.push(Warning::MayBeOnlyCopy(masked_name(scope, &copy)));
        }
    }
    // A diff withholds private lines, and so would not show this.
    for file in planned.change.files.iter().filter(|file| loses_marks(file)) {
        planned.warnings.push(Warning::NoLongerPrivate(masked_name(scope, &file.path)));
    }
    Ok(planned)
}
