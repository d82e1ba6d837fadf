//! A change that the viewer shows first, and carries out on a second request only if it is still the same.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::error::BrowseError;
use crate::change::Change;
use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::host::Purpose;
use crate::host::home_memory::HomeMemories;
use crate::note::{PublicText, public};
use crate::ops::check::fix::FixRule;
use crate::ops::error::Result;
use crate::ops::history::restore::Restore;
use crate::ops::history::undo::Undo;
use crate::ops::history::{note_history, path_of_gone_note};
use crate::ops::lookup::LookupError;
use crate::ops::lookup::{is_served, named_note};
use crate::ops::notes::adopt::Adopt;
use crate::ops::notes::archive::Archive;
use crate::ops::notes::index::Index;
use crate::ops::notes::merge_notes::MergeNotes;
use crate::ops::notes::supersede::Supersede;
use crate::ops::notes::unarchive::Unarchive;
use crate::ops::operation::Run;
use crate::ops::review::ReviewError;
use crate::ops::review::{Action, DismissFolder, ItemKind, Worklist};
use crate::ops::{Operation, Planned, Written};
use crate::syntax::paths::{folder, parent_of};
use crate::write::diff::FileDiff;

/// An operation that a button of the viewer stands for, with the title of its preview.
pub struct Proposal {
    pub title: PublicText,
    operation: Box<dyn Operation>,
}

/// What a proposal would write.
pub struct Preview {
    pub written: Written,
    /// A hash of each file's text before and after, which the request to apply must send back.
    pub fingerprint: u64,
}

/// Returns the path of the note that a request calls `name`. It fails for any file that the viewer may not show.
fn note_path(scope: &Scope, name: &str) -> Result<PathBuf> {
    named_note(scope, name).map(|(tree, id)| tree.note(id).path.clone())
}

/// Returns each folder that has a note of an open item, by the name that the viewer shows for it.
pub fn folders_with_items(worklist: &Worklist) -> BTreeMap<PublicText, PathBuf> {
    let notes = worklist.items.iter().flat_map(|item| &item.notes);
    let folders =
        notes.map(|note| (note.path.map(|path| folder(path).to_owned()), parent_of(&note.file).to_owned()));
    // The project's top has an empty name. To dismiss it would hide the whole review.
    folders.filter(|(name, _)| !name.is_empty()).collect()
}

impl Proposal {
    fn of(title: impl Into<PublicText>, operation: impl Operation + 'static) -> Self {
        Self { title: title.into(), operation: Box::new(operation) }
    }

    /// Settles the item `id` of the review list by its choice with this key. A position would not do, as an edit can
    /// change the order of the item's notes.
    pub fn settle(worklist: &Worklist, id: &str, choice_key: &str) -> Result<Self> {
        let item = worklist.items.iter().find(|item| *item.id == *id).ok_or(ReviewError::ItemGone)?;
        let choice = item.actions.iter().find(|choice| *choice.key == *choice_key);
        let choice = choice.ok_or(BrowseError::ItemChanged)?;
        let title = choice.label.clone();
        Ok(match choice.action.clone() {
            // An edit by hand is nothing that memls can apply, and the viewer links to the note instead.
            Action::Edit { .. } => return Err(ReviewError::ItemGone.into()),
            Action::Fix { rule, files, .. } => Self::of(title, FixRule { rule: rule.into(), files }),
            // To fold an index is to move its lines into sub-indexes, until it is down to `percent` of its limit.
            Action::Fold { root, percent } => {
                Self::of(title, Index { paths: vec![root], fit: Some(percent) })
            }
            Action::Merge { files, into } => Self::of(title, MergeNotes { notes: files, into }),
            // The last of the notes is the one that replaces the others.
            Action::Supersede { files, by } => {
                Self::of(title, Supersede { notes: [files, vec![by]].concat() })
            }
            Action::Archive { file, reason } => {
                Self::of(title, Archive { notes: vec![file], reason: reason.into(), replaced_by: None })
            }
            Action::Dismiss => Self::of(title, worklist.dismiss(&[id.to_owned()])?),
        })
    }

    /// Dismisses the items in a folder of `folders_with_items`. An empty `kind_name` stands for every kind.
    pub fn dismiss_folder(worklist: &Worklist, folder_name: &str, kind_name: &str) -> Result<Self> {
        let found = folders_with_items(worklist).into_iter().find(|(name, _)| **name == *folder_name);
        let (name, folder) = found.ok_or(BrowseError::NoItemInFolder)?;
        if kind_name.is_empty() {
            let title = public!("Dismiss every item in {}", name);
            return Ok(Self::of(title, DismissFolder { folder, kinds: Vec::new() }));
        }
        let kind = ItemKind::ALL.into_iter().find(|kind| kind.name() == kind_name);
        let kind = kind.ok_or(BrowseError::NoSuchKind)?;
        let title = public!("Dismiss every `{}` item in {}", kind.name(), name);
        Ok(Self::of(title, DismissFolder { folder, kinds: vec![kind] }))
    }

    /// Puts the dismissed item or folder with this id back on the review list.
    pub fn undismiss(worklist: &Worklist, id: &str) -> Result<Self> {
        Ok(Self::of("Put this back in the review", worklist.restore(&[id.to_owned()])?))
    }

    pub fn fix(scope: &Scope, note: &str, rule: &str) -> Result<Self> {
        Ok(Self::of("Fix this note", FixRule { rule: rule.into(), files: vec![note_path(scope, note)?] }))
    }

    pub fn archive(scope: &Scope, note: &str, reason: &str) -> Result<Self> {
        let notes = vec![note_path(scope, note)?];
        Ok(Self::of("Archive this note", Archive { notes, reason: reason.into(), replaced_by: None }))
    }

    pub fn unarchive(scope: &Scope, note: &str) -> Result<Self> {
        Ok(Self::of(
            "Bring this note back from the archive",
            Unarchive { notes: vec![note_path(scope, note)?] },
        ))
    }

    /// Puts the note, which may have been deleted, back as it was just before the history's change numbered
    /// `change_id`. With none, this takes back the note's unrecorded change.
    pub fn restore(scope: &Scope, note: &str, change_id: Option<i64>) -> Result<Self> {
        let path = note_path(scope, note).or_else(|error| path_of_gone_note(scope, note).ok_or(error))?;
        // `memls restore` goes one version further back each time, which the same button must not.
        if change_id.is_none() {
            let history = note_history(scope, note, /* skip */ 0, /* count */ 1)?;
            if history.unrecorded_diff.is_none() {
                return Err(BrowseError::NoUnrecordedChange(history.path).into());
            }
        }
        Ok(Self::of("Restore an earlier version", Restore { path, at: change_id }))
    }

    pub fn undo(change_id: i64) -> Self {
        Self::of("Undo this change", Undo::Change(change_id))
    }

    /// Copies a home memory into this project, as `memls adopt` does. `folder` must be one that an agent
    /// keeps its memory in.
    pub fn adopt(scope: &Scope, folder: &str) -> Result<Self> {
        let layout = &scope.workspace.layout;
        let home_memories = HomeMemories::new(&layout.environment, &layout.disk).all();
        let home_memory =
            home_memories.into_iter().find(|home_memory| home_memory.folder == Path::new(folder));
        let folder =
            home_memory.ok_or_else(|| LookupError::NotInMemory(PublicText::from_outside(folder)))?.folder;
        Ok(Self::of("Copy this memory into the project", Adopt { folder }))
    }

    pub fn preview(&self, environment: &Environment) -> Result<Preview> {
        let (written, fingerprint) = Run::open(environment, self, &Target::default())?.preview()?;
        Ok(Preview { written, fingerprint })
    }

    /// Writes the change, unless it differs from the one that was shown.
    pub fn apply(&self, environment: &Environment, previewed_fingerprint: u64) -> Result<Written> {
        Run::open(environment, self, &Target::default())?.write(Some(previewed_fingerprint))
    }
}

impl Operation for Proposal {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        self.operation.open_options(environment, target)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let planned = self.operation.plan(scope)?;
        planned.change.files.iter().try_for_each(|file| check_is_memory(scope, &file.path))?;
        Ok(planned)
    }

    fn warns_of_unread_files(&self) -> bool {
        self.operation.warns_of_unread_files()
    }

    fn diffs(&self, scope: &Scope, change: &Change, is_dry_run: bool) -> Result<Vec<FileDiff>> {
        self.operation.diffs(scope, change, is_dry_run)
    }
}

/// Refuses a file that is not memory in its own right. A symbolic link or an import can make a note of any file of the
/// machine, and the preview's diff would show it.
fn check_is_memory(scope: &Scope, path: &Path) -> Result<()> {
    let workspace = scope.workspace;
    let is_not_memory = match workspace.find(path) {
        Some((tree, id)) => {
            let may_lead_anywhere =
                workspace.disk().is_link(path) || tree.note(id).purpose == Some(Purpose::Import);
            // `is_served` tells whether the file that the link or import leads to is itself a note of some tree.
            may_lead_anywhere && !is_served(scope, tree, id)
        }
        // A file that is no note, such as one that the change creates, is refused only if it is a link.
        None => workspace.disk().is_link(path),
    };
    if is_not_memory { Err(LookupError::NotInMemory(scope.name(path)).into()) } else { Ok(()) }
}
