//! The operations that change `.memls-dismissed`: to dismiss items, to dismiss a folder, and to restore either.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::dismissal_file::{ALL_KINDS, DismissalFile, FILE_NAME, StoredLine};
use super::dismissals::{Dismissal, storage_folders};
use super::error::ReviewError;
use super::item::Item;
use super::{ItemKind, Worklist};
use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::note::{PublicText, counted, public};
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};
use crate::syntax::paths::relative_to;

/// Dismisses items as they were when they were listed. It is refused if one of their notes has changed since.
pub struct Dismiss {
    items: Vec<Item>,
}

/// Dismisses the items, present and future, whose notes all lie in a folder.
pub struct DismissFolder {
    /// As the user gave it.
    pub folder: PathBuf,
    /// With none, every kind of item is dismissed.
    pub kinds: Vec<ItemKind>,
}

/// Puts dismissed items and folders back on the list.
pub struct RestoreDismissed {
    dismissals: Vec<Dismissal>,
}

impl Worklist {
    /// Returns the operation that dismisses the items with these ids.
    pub fn dismiss(&self, ids: &[String]) -> Result<Dismiss> {
        let mut items = Vec::new();
        for id in ids.iter().collect::<BTreeSet<_>>() {
            let item = self.items.iter().chain(&self.dismissed).find(|item| *item.id == **id);
            items.push(item.ok_or_else(|| ReviewError::NoSuchItem(id.clone()))?.clone());
        }
        Ok(Dismiss { items })
    }

    /// Returns the operation that restores the dismissed items and folders with these ids.
    pub fn restore(&self, ids: &[String]) -> Result<RestoreDismissed> {
        let mut dismissals = Vec::new();
        for id in ids {
            if let Some(folder) = self.dismissed_folders.iter().find(|folder| *folder.id == **id) {
                dismissals.push(folder.dismissal.clone());
                continue;
            }
            let item = self.dismissed.iter().find(|item| *item.id == **id);
            let item = item.ok_or_else(|| ReviewError::NotDismissed(id.clone()))?;
            if item.dismissed_by.iter().any(|dismissal| dismissal.line.is_folder()) {
                return Err(ReviewError::InDismissedFolder(id.clone()).into());
            }
            dismissals.extend(item.dismissed_by.iter().cloned());
        }
        Ok(RestoreDismissed { dismissals })
    }
}

impl Operation for Dismiss {
    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let mut notes = self.items.iter().flat_map(|item| &item.notes);
        if let Some(note) = notes.find(|note| note.has_changed(scope.workspace.disk())) {
            return Err(ReviewError::ChangedSinceListed(note.path.clone()).into());
        }
        let dismissals: Vec<Dismissal> = self.items.iter().flat_map(|item| item.dismissals.clone()).collect();
        let mut planned = edit_files(scope, &dismissals, add_line)?;
        planned.remarks.push(if planned.change.is_empty() {
            "That is dismissed already.".into()
        } else {
            let count = counted(self.items.len(), "item");
            public!("Dismissed {}. An item comes back when one of its notes changes.", count)
        });
        Ok(planned)
    }
}

impl Operation for DismissFolder {
    fn open_options(&self, _: &Environment, _: &Target) -> Result<OpenOptions> {
        // A path is enough to reach memory in the home folder.
        Ok(OpenOptions::of_paths(vec![self.folder.clone()], /* home */ false))
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let bases = storage_folders(scope);
        let folder = scope.paths.first().filter(|path| scope.workspace.disk().is_folder(path));
        let Some(folder) = folder.filter(|_| !bases.is_empty()) else {
            return Err(ReviewError::NotAMemoryFolder(self.folder.clone()).into());
        };
        let mut kinds: Vec<&str> = self.kinds.iter().map(|kind| kind.name()).collect();
        if kinds.is_empty() {
            kinds.push(ALL_KINDS);
        }
        let mut dismissals = Vec::new();
        for base in bases {
            // The folder may be the one that keeps the dismissals, or lie above several of those.
            let path = if base.starts_with(folder) { ".".to_owned() } else { relative_to(&base, folder) };
            if path.contains(char::is_control) {
                return Err(ReviewError::ControlCharacterInFolder.into());
            }
            // The line has the folder's name as it is, in a file that may be committed.
            let file = base.join(FILE_NAME);
            let layout = &scope.workspace.layout;
            if layout.exposes(&folder.join(FILE_NAME), &file) || *PublicText::from_outside(&path) != *path {
                return Err(ReviewError::HiddenFolder(scope.name(folder)).into());
            }
            for kind in &kinds {
                let line = StoredLine::Folder { kind: kind.to_string(), path: format!("{path}/") };
                dismissals.push(Dismissal { file: file.clone(), line });
            }
        }
        let mut planned = edit_files(scope, &dismissals, add_line)?;
        planned.remarks.push(if planned.change.is_empty() {
            "That is dismissed already.".into()
        } else {
            public!("Dismissed {}, for later items too. A secret there is still listed.", scope.name(folder))
        });
        Ok(planned)
    }
}

impl Operation for RestoreDismissed {
    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let mut planned = edit_files(scope, &self.dismissals, |lines, line| _ = lines.remove(line))?;
        planned.remarks.push("That is no longer dismissed.".into());
        Ok(planned)
    }
}

/// Plans to call `edit` for each dismissal, on the lines of the file that it belongs in.
fn edit_files(
    scope: &Scope,
    dismissals: &[Dismissal],
    edit: fn(&mut BTreeSet<StoredLine>, &StoredLine),
) -> Result<Planned> {
    let mut planned = Planned::default();
    for path in dismissals.iter().map(|dismissal| &dismissal.file).collect::<BTreeSet<_>>() {
        let mut file = DismissalFile::read(scope, path)?;
        for dismissal in dismissals.iter().filter(|dismissal| dismissal.file == *path) {
            edit(&mut file.lines, &dismissal.line);
        }
        planned.change.files.extend(file.save());
    }
    Ok(planned)
}

fn add_line(lines: &mut BTreeSet<StoredLine>, added: &StoredLine) {
    // An earlier dismissal of the item has the hash of older texts, and is replaced.
    lines.retain(|line| !line.is_of_same_item(added));
    lines.insert(added.clone());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::ops::review::Review;
    use crate::search::Searcher;
    use crate::workspace::Workspace;

    #[test]
    fn an_item_is_not_dismissed_once_its_note_has_been_edited() {
        let fixture =
            Fixture::new("\n//- memory/a.md\n---\nname: a\ndescription: Pool: twenty\n---\nTwenty.\n");
        let top = fixture.path("");
        let mut workspace = Workspace::new(fixture.layout());
        workspace.load(&top);
        let scope = Scope::new(&workspace, &top, vec![fixture.path("memory")]);
        let worklist = Review::default().list(&scope, &Searcher::default(), &()).unwrap();
        let dismiss = worklist.dismiss(&[worklist.items[0].id.to_string()]).unwrap();
        assert!(dismiss.plan(&scope).is_ok());

        fixture.write("memory/a.md", fixture.read("memory/a.md") + "Or thirty.\n");
        let refusal = dismiss.plan(&scope).err().unwrap();
        assert!(refusal.to_string().contains("has changed since the item was listed"));
    }
}
