//! Takes back memls's last change in this project.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::error::HistoryRefusal;
use super::reversal::{self, CurrentFile, bring_back, history_if_on, saved_text};
use crate::change::{Change, FileChange, FileOutcome};
use crate::engine::{OpenOptions, Scope, Target};
use crate::history::{ChangeState, RecordedChange, RecordedFile, Version};
use crate::host::Environment;
use crate::note::{PublicText, is_cursor_rule_path, public};
use crate::ops::error::Result;
use crate::ops::{Operation, Planned, Warning, Written};
use crate::refactor::privacy::loses_private_marks;
use crate::write::HistoryMode;
use crate::write::cursor_rule::is_generated;
use crate::write::diff::FileDiff;
use crate::write::warnings::masked_name;

pub enum Undo {
    /// The last change. `is_dry_run` only chooses between the remarks "Would undo" and "Undid".
    Last { is_dry_run: bool },
    /// The change with this id, even if others have followed it, as long as its files are as it left them.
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
                match history.state_of(id)? {
                    Some(ChangeState::Undone) => return Err(HistoryRefusal::UndoneAlready.into()),
                    Some(ChangeState::Irreversible) => return Err(HistoryRefusal::Irreversible.into()),
                    _ => {}
                }
                let recorded =
                    if history.undoable_ids()?.contains(&id) { history.recorded_change(id)? } else { None };
                reverse(scope, &recorded.ok_or(HistoryRefusal::NotUndoable)?)
            }
        }
    }

    /// Other operations warn of files that could not be read, as links in those files were not rewritten. An undo
    /// rewrites no links.
    fn warns_of_unread_files(&self) -> bool {
        false
    }

    fn diffs(&self, scope: &Scope, change: &Change, is_dry_run: bool) -> Result<Vec<FileDiff>> {
        reversal::diffs(scope, change, is_dry_run)
    }
}

/// How much of a change an undo took back.
pub enum UndoExtent {
    Whole,
    Part,
    Nothing,
}

/// Returns how much the undo that wrote this took back. Its warnings name whatever it had to leave.
pub fn extent_of(undone: &Written) -> UndoExtent {
    let leaves_something = |warning: &Warning| {
        matches!(
            warning,
            Warning::StaysRedacted(..) | Warning::MayBeOnlyCopy(_) | Warning::MayHoldMovedText(_)
        )
    };
    if !undone.warnings.iter().any(leaves_something) {
        UndoExtent::Whole
    } else if undone.files.is_empty() {
        UndoExtent::Nothing
    } else {
        UndoExtent::Part
    }
}

/// Plans to take back the newest change that can be undone, or says why there is none.
fn plan_last(scope: &Scope, is_dry_run: bool) -> Result<Planned> {
    let mut history = history_if_on(scope)?;
    for id in history.undoable_ids()? {
        let Some(recorded) = history.recorded_change(id)? else { continue };
        let mut planned = reverse(scope, &recorded)?;
        let name = public!(
            "`{}` (change {})",
            PublicText::from_outside(&recorded.author),
            PublicText::from_outside(id)
        );
        // A plan with no edit may still have a warning to give, about a file that it must leave in place.
        let has_nothing_to_do = planned.change.is_empty() && planned.warnings.is_empty();
        let remark = match (has_nothing_to_do, recorded.state) {
            // The change never reached the disk, so the one before it is tried.
            (true, ChangeState::Begun) => continue,
            (true, _) => public!("The files are already as they were before {}.", name),
            (false, _) if planned.change.is_empty() => public!("Nothing of {} can be put back.", name),
            (false, _) if is_dry_run => public!("Would undo {}.", name),
            (false, _) => public!("Undid {}.", name),
        };
        planned.remarks.push(remark);
        return Ok(planned);
    }
    if let Some(branch) = history.other_branch_with_changes()? {
        return Err(HistoryRefusal::OnlyOnOtherBranch(PublicText::from_outside(branch)).into());
    }
    // A warning here says that the store was damaged or cannot be used, which is the better explanation.
    Err(history.take_warning().map_or(HistoryRefusal::NothingToUndo, HistoryRefusal::HistoryLost).into())
}

/// Whether the file has the content of `version`. `None` stands for a file that does not exist.
fn is_same_content(version: Option<&Version>, text: Option<&Arc<String>>) -> bool {
    match (version, text) {
        (Some(version), Some(text)) => version.matches(text),
        (version, text) => version.is_none() && text.is_none(),
    }
}

/// A file that is still as a recorded change left it.
struct AppliedFile<'a> {
    recorded_file: &'a RecordedFile,
    /// `None` if the change deleted the file, or moved it away.
    current_text: Option<Arc<String>>,
}

/// Plans the opposite of a recorded change, or refuses if a file has been edited since.
///
/// A file that is already as it was before is left alone, so a change that was killed halfway can be undone too.
fn reverse(scope: &Scope, recorded: &RecordedChange) -> Result<Planned> {
    let mut applied: BTreeMap<&Path, AppliedFile> = BTreeMap::new();
    let mut names_edited_since = Vec::new();
    // The files that the change copied and that are not text, each with its original. `memls adopt` makes such copies.
    let mut copies = Vec::new();
    let mut is_partly_applied = false;
    for recorded_file in &recorded.recorded_files {
        if let Some(original) = recorded_file.new.as_ref().and_then(Version::copy_of) {
            if !scope.workspace.disk().is_missing(&recorded_file.path) {
                copies.push((recorded_file.path.clone(), original.to_owned()));
            }
            continue;
        }
        let current = saved_text(scope, &recorded_file.path)?;
        // The Cursor rule is a file that memls generates from what the other agents load.
        let is_cursor_rule = is_cursor_rule_path(&recorded_file.path)
            && current.as_ref().is_some_and(|text| is_generated(text));
        if is_cursor_rule && recorded_file.old.is_some() && recorded_file.new.is_some() {
            // The change only updated the rule. Writing the undo generates the rule again, from the restored files.
            continue;
        }
        // The file is as the change left it. A Cursor rule that the change created counts too, even if it has been
        // generated again since.
        if is_same_content(recorded_file.new.as_ref(), current.as_ref())
            || (is_cursor_rule && recorded_file.old.is_none())
        {
            applied.insert(&recorded_file.path, AppliedFile { recorded_file, current_text: current });
        } else if !is_same_content(recorded_file.old.as_ref(), current.as_ref()) {
            names_edited_since.push(masked_name(scope, &recorded_file.path));
        } else {
            // The file is as it was before, so this part of the change never reached the disk or has been reverted.
            is_partly_applied = true;
        }
    }
    if !names_edited_since.is_empty() {
        return Err(HistoryRefusal::ChangedSince {
            files: PublicText::join(names_edited_since, ", "),
            command: recorded.author.clone(),
            change_id: recorded.id,
        }
        .into());
    }
    // The history stores each secret of an old version as a placeholder, with the file and offset where the change left
    // the secret. The real value is read back from that place.
    let with_secrets = |version: &Version| {
        version.with_secrets_from_results(|path| Some(applied.get(path)?.current_text.as_ref()?.as_str()))
    };
    // Each moved file's old path, with its new one.
    let moves: BTreeMap<&Path, &Path> = applied
        .iter()
        .filter_map(|(to, file)| Some((file.recorded_file.moved_from.as_deref()?, *to)))
        .collect();
    // When a change made in the editor (by `memls lsp`) moves text, memls writes the receiving file, but the editor
    // takes the text out of the other document, and may not have saved that yet. `Begun` means that not all of the
    // change is known to be on disk.
    let editor_may_not_have_saved =
        recorded.author == "memls lsp" && recorded.state == ChangeState::Begun && is_partly_applied;
    let mut planned = Planned {
        history: HistoryMode::UndoOf(recorded.id),
        folders_to_remove_if_empty: recorded.new_folders.clone(),
        ..Planned::default()
    };
    for (&path, AppliedFile { recorded_file, current_text }) in &applied {
        let moves_back = recorded_file.moved_from.as_deref().is_some_and(|from| applied.contains_key(from));
        let size = |version: &Option<Version>| version.as_ref().map(|version| version.text.len());
        // A file that grew may hold the only saved copy of the moved text, so it is left as it is.
        if editor_may_not_have_saved
            && recorded_file.moved_from.is_none()
            && size(&recorded_file.new) > size(&recorded_file.old)
        {
            planned.warnings.push(Warning::MayHoldMovedText(masked_name(scope, path)));
            continue;
        }
        match &recorded_file.old {
            Some(old) => {
                let current_path = moves.get(path).copied().unwrap_or(path);
                let text = applied.get(current_path).and_then(|file| file.current_text.clone());
                let current = text.map(|text| CurrentFile { path: current_path, text });
                bring_back(scope, &mut planned, current, path, old, with_secrets(old));
            }
            // This is a moved file's new path. The record of its old path moves it back.
            None if moves_back => {}
            // The change created the file, so the undo deletes it, and only the history will have its text.
            None => {
                planned.discards_text = true;
                planned.change.files.push(FileChange {
                    path: path.to_owned(),
                    before: current_text.clone(),
                    outcome: FileOutcome::Deleted,
                    ..FileChange::default()
                });
            }
        }
    }
    // If the change only redacted a file's secrets, the old version has the same placeholders and there is no edit.
    planned.change.files.retain(|file| file.outcome != FileOutcome::Stays || !file.edits.is_empty());
    for (copy, original) in copies {
        // The history lacks the copy's bytes, so the copy is removed only while the original still has them.
        let disk = scope.workspace.disk();
        // If a link makes the two paths one file, to remove the copy would remove the original.
        if disk.have_same_bytes(&copy, &original) && disk.real_path(&copy) != disk.real_path(&original) {
            planned.change.files.push(FileChange::removing_copy(original, copy));
        } else {
            planned.warnings.push(Warning::MayBeOnlyCopy(masked_name(scope, &copy)));
        }
    }
    // Warn if text stops being private. A diff withholds private lines, and so would not show that.
    for file in planned.change.files.iter().filter(|file| loses_private_marks(file)) {
        planned.warnings.push(Warning::NoLongerPrivate(masked_name(scope, &file.path)));
    }
    // With no edit and no warning, the files are as they were before, and the change does count as undone.
    if planned.change.is_empty() && !planned.warnings.is_empty() {
        planned.history = HistoryMode::FailedUndoOf(recorded.id);
    }
    Ok(planned)
}
