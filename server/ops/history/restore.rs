//! Brings back a file's previous version, or a folder's deleted notes.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::error::HistoryError;
use super::error::HistoryRefusal;
use super::reversal::{self, CurrentFile, bring_back, history_if_on};
use crate::change::{Change, edits};
use crate::disk::resolve_given;
use crate::engine::{OpenOptions, Scope, Target};
use crate::history::{ChangeState, History, RecordedChange, RecordedFile, RestoredText, Version};
use crate::host::Environment;
use crate::note::{counted, public};
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};
use crate::refactor::privacy::{carry_over_private_marks, private_lines_of};
use crate::syntax::Slice;
use crate::syntax::paths::{is_markdown, name_of, parent_of};
use crate::syntax::text::{content_start, with_line_ending_of, without_bom};
use crate::vcs;
use crate::write::diff::FileDiff;
use crate::write::warnings::masked_name;

pub struct Restore {
    pub path: PathBuf,
    /// The id of a change in the history. The files become what they were just before it.
    pub at: Option<i64>,
}

impl Operation for Restore {
    fn open_options(&self, _: &Environment, _: &Target) -> Result<OpenOptions> {
        Ok(reversal::open_options())
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let mut planned = self.choose_versions(scope)?;
        // A write is refused if words of a git-ignored file land in a file that git sees, unless the user named that
        // destination. The user asked for these files, so each counts as named.
        planned.allow_ignored_text_anywhere();
        Ok(planned)
    }

    /// A restore rewrites no links, so it cannot have missed one in a note that could not be read.
    fn warns_of_unread_files(&self) -> bool {
        false
    }

    fn diffs(&self, scope: &Scope, change: &Change, is_dry_run: bool) -> Result<Vec<FileDiff>> {
        reversal::diffs(scope, change, is_dry_run)
    }
}

impl Restore {
    /// Plans against the open documents, whose unsaved text goes into the history with the change.
    pub fn plan_for_editor(&self, scope: &Scope) -> Result<Planned> {
        let mut planned = self.plan(scope)?;
        for file in planned.change.files.iter_mut().filter(|file| file.before.is_some()) {
            let Some(buffer) = scope.workspace.disk().buffer(&file.path) else { continue };
            // The editor keeps the byte-order mark and the line endings that it has.
            let text = [buffer.before(content_start(&buffer)), without_bom(&file.new_text())].concat();
            file.edits = edits::between(&buffer, &with_line_ending_of(&buffer, &text));
            // The edits now apply to the buffer. Without `receives_text`, memls leaves the file to the editor, and does
            // not write it to the disk first.
            file.before = Some(buffer);
            file.receives_text = false;
        }
        Ok(planned)
    }

    /// Plans to restore a named file to its previous version, or with `at` to the one before that change. For a folder
    /// without `at`, only the deleted notes come back.
    fn choose_versions(&self, scope: &Scope) -> Result<Planned> {
        let mut history = history_if_on(scope)?;
        let given = resolve_given(scope.cwd, &self.path);
        let name = masked_name(scope, &given);
        // The path may be gone, so it is tried both as a file and as a folder.
        let file = History::stored_path(&given);
        let folder = History::stored_folder(&given);
        let is_asked_for = |path: &Path| path == file || path.starts_with(&folder);
        // The versions of each file that could come back, newest first, by the file's path in the history.
        let mut versions: BTreeMap<PathBuf, Vec<Version>> = BTreeMap::new();
        // A revision is one change to one of these files.
        let mut revisions = history.revisions(&given)?;
        if let Some(id) = self.at {
            revisions.retain(|revision| revision.change_id == Some(id));
            if revisions.is_empty() {
                return Err(HistoryError::NoSuchChange { change_id: id, path: name }.into());
            }
        } else {
            // Without `at`, the first candidate is the text that the history last saw in each file.
            versions
                .extend(history.last_seen_under(&given)?.into_iter().map(|(path, seen)| (path, vec![seen])));
        }
        // A file that the user singled out, by its path or by `at`, comes back even over an existing one.
        let is_singled_out = |path: &Path| path == file || self.at.is_some();
        let mut cursor = RestoreCursor::default();
        for revision in &revisions {
            let Some(recorded) = history.change_with_current_paths(revision)? else { continue };
            for recorded_file in
                recorded.recorded_files.iter().filter(|recorded_file| is_asked_for(&recorded_file.path))
            {
                if is_singled_out(&recorded_file.path) {
                    // With `at` the user has chosen the version. Without it, earlier restores decide which is next.
                    let old = if self.at.is_some() {
                        recorded_file.old.as_ref()
                    } else {
                        cursor.candidate_before(&recorded, recorded_file)
                    };
                    versions.entry(recorded_file.path.clone()).or_default().extend(old.cloned());
                } else {
                    // The file is only in the named folder. If it has no last seen text, its newest change alone
                    // decides: it has a candidate only if that change deleted it.
                    versions
                        .entry(recorded_file.path.clone())
                        .or_insert_with(|| deleted_by(&recorded, recorded_file).into_iter().collect());
                }
            }
        }
        let mut planned = Planned::default();
        // A note that only other git branches have was not deleted: a switch of branch took it away.
        let paths_on_other_branches =
            LazyCell::new(|| vcs::only_on_other_branches(scope.workspace.disk(), &given));
        let mut count_on_other_branches = 0;
        for (stored_path, versions) in versions.iter().filter(|(_, versions)| !versions.is_empty()) {
            // The history's paths have symbolic links resolved. This spells the path as the user did.
            let mut path = given.clone();
            path.extend(stored_path.strip_prefix(&folder).unwrap_or(Path::new("")));
            let is_deleted = !is_singled_out(stored_path)
                && is_markdown(name_of(&path))
                && scope.workspace.disk().is_missing(&path);
            if is_deleted && paths_on_other_branches.contains(&path) {
                count_on_other_branches += 1;
            } else if is_deleted || is_singled_out(stored_path) {
                restore_file(scope, &path, versions, &mut planned)?;
            }
        }
        if !planned.change.is_empty() {
            planned.remarks.extend((count_on_other_branches > 0).then(|| {
                public!(
                    "This leaves out {} of other git branches. To restore one, name it.",
                    counted(count_on_other_branches, "note")
                )
            }));
            return Ok(planned);
        }
        // The history has a warning if its store was damaged or cannot be opened.
        let refusal = match (history.take_warning(), self.at) {
            (Some(warning), _) => HistoryRefusal::HistoryLost(warning),
            (None, Some(id)) => HistoryRefusal::NothingBefore { path: name, change_id: id },
            (None, None) if count_on_other_branches > 0 => HistoryRefusal::OnOtherBranches(name),
            (None, None) if scope.workspace.disk().is_folder(&given) => HistoryRefusal::NoDeletedNotes(name),
            (None, None) => HistoryRefusal::NoEarlierVersion(name),
        };
        Err(refusal.into())
    }
}

/// Makes repeated restores go further back each time. If a file held A, then B, then C, the first restore brings back
/// B, and the second brings back A and not C. The *walk* is the pass over the file's changes, newest first.
#[derive(Default)]
struct RestoreCursor {
    /// The text that the last restore brought back, until the walk comes to the change that had replaced it.
    restored: Option<String>,
    /// The texts that the latest restores overwrote, which the user has thus turned down.
    replaced: Vec<String>,
    /// Whether the walk back in time has reached a change that is not a restore.
    is_past_restores: bool,
}

impl RestoreCursor {
    /// Is called for each change to one file, newest first. Returns the version before that change, if it may come
    /// back.
    fn candidate_before<'a>(
        &mut self,
        recorded: &RecordedChange,
        recorded_file: &'a RecordedFile,
    ) -> Option<&'a Version> {
        let text = |version: &Option<Version>| version.as_ref().map(|version| version.text.clone());
        // A restore that was undone, or never finished, does not count as one.
        self.is_past_restores |= recorded.author != "memls restore" || recorded.state != ChangeState::Done;
        if !self.is_past_restores {
            self.restored = self.restored.take().or_else(|| text(&recorded_file.new));
            self.replaced.extend(text(&recorded_file.old));
            return None;
        }
        let old = recorded_file.old.as_ref()?;
        // Versions newer than the one that was brought back are passed over. Once the walk reaches that version,
        // `restored` is cleared, so that version and the older ones become candidates.
        self.restored.take_if(|restored| *restored == old.text);
        if self.restored.is_none() && !self.replaced.contains(&old.text) { Some(old) } else { None }
    }
}

/// Returns the version that the change deleted. `None` if the file was only moved, or was removed by an `undo`.
fn deleted_by(recorded: &RecordedChange, recorded_file: &RecordedFile) -> Option<Version> {
    let old = recorded_file
        .old
        .as_ref()
        .filter(|_| recorded_file.new.is_none() && recorded.state != ChangeState::Undo)?;
    let is_move_destination = |other: &RecordedFile| {
        let has_same_text = other.old.is_none() && other.new.as_ref().is_some_and(|new| new.text == old.text);
        has_same_text || other.moved_from.as_ref() == Some(&recorded_file.path)
    };
    if !recorded.recorded_files.iter().any(is_move_destination) { Some(old.clone()) } else { None }
}

/// Plans the first of `versions` that the file does not hold already, or nothing if there is none. What is private now
/// is marked private in that version too, with `<private>` tags or the like.
fn restore_file(scope: &Scope, path: &Path, versions: &[Version], planned: &mut Planned) -> Result<()> {
    let disk = scope.workspace.disk();
    let name = masked_name(scope, path);
    let current = disk
        .read_saved(path)
        .transpose()
        .map_err(|reason| HistoryRefusal::NotText { path: name.clone(), reason })?;
    let settings = scope.workspace.layout.settings_at(parent_of(path));
    let text = current.as_deref().map_or("", String::as_str);
    for version in versions.iter().filter(|version| current.is_none() || !version.matches(text)) {
        // The history keeps a placeholder for each secret. A secret that the file still has is put back, and the
        // other placeholders stay.
        let restored = version.with_secrets_from(text, &settings.scanner);
        if current.is_some() && restored.text == text {
            continue;
        }
        // Marks such as `<private>` tags are taken from the newest text, which an editor may not have saved yet, and
        // from the other notes, as a line of this file may since have moved to another note and become private there.
        let newest = disk.buffer(path).or_else(|| current.clone()).unwrap_or_default();
        let notes = scope.workspace.trees().flat_map(|tree| tree.notes());
        let newest = format!("{newest}{}", private_lines_of(notes.filter(|note| note.path != path)));
        let marked = carry_over_private_marks(&newest, &restored.text)
            .ok_or_else(|| HistoryRefusal::CannotStayPrivate(name.clone()))?;
        if current.is_some() && marked == text {
            return Err(HistoryRefusal::OnlyMarksDiffer(name).into());
        }
        if marked != restored.text {
            planned
                .remarks
                .push(public!("What is private now is marked private in that version of {} too.", name));
        }
        let replaced = current.clone().map(|text| CurrentFile { path, text });
        let restored = RestoredText { text: marked, ..restored };
        bring_back(scope, planned, replaced, path, version, restored);
        break;
    }
    Ok(())
}
