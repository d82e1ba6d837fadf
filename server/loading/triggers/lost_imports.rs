//! Finds the files whose triggers a change takes out of force without touching them. A file such as `docs/rules.md`
//! is memory only while a chain of imports leads to it, as from `@docs/rules.md` in `CLAUDE.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{TriggerFiles, imports_of};
use crate::note::Note;
use crate::syntax::paths::{name_of, parent_of};
use crate::workspace::imports::read_alone;
use crate::workspace::{Tree, Workspace};

/// The text that each changed file will have.
type NewTexts = BTreeMap<PathBuf, String>;

impl TriggerFiles {
    /// Returns the files that are imported now and will not be with `new_texts`, and have no triggers otherwise.
    pub fn lost_imports(&self, new_texts: &NewTexts) -> Vec<PathBuf> {
        let before = self.imported_with(&NewTexts::new());
        let after = self.imported_with(new_texts);
        before.difference(&after).filter(|path| !self.has_triggers_unimported(path)).cloned().collect()
    }

    /// Returns the files that the hosts' own files import at any depth, if some files have `new_texts`.
    fn imported_with(&self, new_texts: &NewTexts) -> BTreeSet<PathBuf> {
        let importers = self.imports().into_keys().map(Path::to_owned).chain(new_texts.keys().cloned());
        let mut pending: Vec<PathBuf> =
            importers.filter(|path| self.layout.purpose_of(path).is_some()).collect();
        let mut imported = BTreeSet::new();
        while let Some(importer) = pending.pop() {
            let Some(note) = self.read_with(new_texts, &importer) else { continue };
            for path in imports_of(&self.layout, &note) {
                let may_follow = self.layout.environment.may_follow(&self.layout.disk, &importer, &path);
                if may_follow && imported.insert(path.clone()) {
                    pending.push(path);
                }
            }
        }
        imported
    }

    fn read_with(&self, new_texts: &NewTexts, path: &Path) -> Option<Note> {
        // `CLAUDE.md` may be a link to the `AGENTS.md` that is written.
        let disk = &self.layout.disk;
        let real_path = disk.real_path(path);
        let linked = || new_texts.iter().find(|(changed, _)| disk.real_path(changed) == real_path);
        let Some((_, text)) = new_texts.get_key_value(path).or_else(linked) else {
            return read_alone(&self.layout, path);
        };
        let scanner = &self.layout.settings_at(parent_of(path)).scanner;
        Some(Note::read(path.to_owned(), name_of(path), Ok(Arc::new(text.clone())), scanner))
    }

    /// Whether the file's triggers hold with no import, as those of `AGENTS.md` or of a memory folder's note do.
    fn has_triggers_unimported(&self, path: &Path) -> bool {
        if self.layout.dedicated_root(path).is_some() {
            return true;
        }
        let mut workspace = Workspace::sharing(self.layout.clone());
        workspace.load(path);
        let trees: Vec<Tree> = workspace.trees().cloned().collect();
        self.triggers_in(&trees).iter().any(|trigger| trigger.file == path)
    }
}
