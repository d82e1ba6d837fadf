//! A workspace that follows an editor's buffers, with findings that stay current.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checker::{Checked, Checker};
use super::options::ExtraTree;
use super::scope::Scope;
use crate::host::Environment;
use crate::note::PublicText;
use crate::rules::{Finding, Options, check_note};
use crate::workspace::settings::{Assignment, read_editor_section};
use crate::workspace::{Layout, NoteId, Tree, Workspace};

/// A larger document is read again in the background, so that a burst of keystrokes costs one reading.
const LARGE_DOCUMENT_BYTES: usize = 128 * 1024;

/// What the engine tells its subscriber.
pub enum Update {
    /// All the findings of a file, with the text that was checked. `is_reply` is set if they answer an edit, opening
    /// or closing of that very file, and not if they come from the background or from `check_early`. The language
    /// server publishes a reply even if the findings are unchanged, so that the editor knows which version was checked.
    Checked { path: PathBuf, text: Arc<String>, findings: Vec<Finding>, is_reply: bool },
    /// The file is not memory, or no longer is.
    NotMemory(PathBuf),
    /// An open document is known under another path from now on.
    Renamed { from: PathBuf, to: PathBuf },
    /// Everything was read again, so any file may have stopped being memory.
    Reloaded,
    /// Files changed on disk.
    FilesChanged,
    /// Something to tell the user that is no finding, such as a mistake in the settings.
    Problem(PublicText),
}

/// The workspace of a running server. Its methods queue `Update`s, which `Engine::with` hands to the front end.
pub struct LiveState {
    pub workspace: Workspace,
    /// The folders that the user has open.
    pub folders: Vec<PathBuf>,
    /// Folders to read as trees besides those found in `folders`, such as another project's memory.
    pub more_trees: Vec<ExtraTree>,
    pub(super) editor_settings: Vec<Assignment>,
    /// What to tell the user if the system has refused to watch some memory, so that changes may go unnoticed.
    pub(super) watch_refusal: Option<PublicText>,
    /// Whether the first load has ended.
    pub(super) is_loaded: bool,
    /// What the subscriber has yet to be told.
    pub(super) updates: Vec<Update>,
    checker: Checker,
    /// Open documents with edits that the workspace has not read yet.
    pending_edits: BTreeSet<PathBuf>,
    /// The documents closed since the workspace was last replaced. A load runs without the engine's lock, so it may
    /// have read their unsaved text. `replace_workspace` reads them again.
    closed_since_load: BTreeSet<PathBuf>,
    /// The problems that have been shown, so that none is shown twice.
    reported: BTreeSet<PublicText>,
}

impl LiveState {
    pub fn new(environment: Environment) -> Self {
        let workspace = Workspace::new(Layout::new(environment, Vec::new()));
        Self {
            workspace,
            folders: Vec::new(),
            more_trees: Vec::new(),
            editor_settings: Vec::new(),
            watch_refusal: None,
            is_loaded: false,
            updates: Vec::new(),
            checker: Checker::default(),
            pending_edits: BTreeSet::new(),
            closed_since_load: BTreeSet::new(),
            reported: BTreeSet::new(),
        }
    }

    /// Returns a view of the file or folder at `path`, or of every tree.
    /// Its working folder is the innermost open folder that holds `path`, or else the first open folder, or else the
    /// root of a tree.
    pub fn scope(&self, path: Option<&Path>) -> Scope<'_> {
        // Among the folders that hold `path`, the one that sorts last is the innermost.
        let holding =
            self.folders.iter().filter(|folder| path.is_some_and(|path| path.starts_with(folder))).max();
        let tree =
            || path.and_then(|path| Some(self.workspace.find(path)?.0)).or(self.workspace.trees().next());
        let cwd = holding.or(self.folders.first()).or_else(|| Some(&tree()?.root));
        let roots = || self.workspace.trees().map(|tree| tree.root.clone()).collect();
        let paths = path.map_or_else(roots, |path| vec![path.to_owned()]);
        Scope::new(&self.workspace, cwd.map_or(Path::new(""), PathBuf::as_path), paths)
    }

    /// Returns what the user should know about the settings, the paths that were skipped, and watching.
    pub fn notices(&self) -> Vec<PublicText> {
        let mut notices = self.workspace.layout.notices();
        notices.extend(self.watch_refusal.clone());
        notices
    }

    /// Whether changes to memory on the disk are noticed.
    pub fn is_watching(&self) -> bool {
        self.watch_refusal.is_none()
    }

    pub(super) fn report_once(&mut self, problem: PublicText) {
        if self.reported.insert(problem.clone()) {
            self.updates.push(Update::Problem(problem));
        }
    }

    /// Stores the editor's settings. Returns true if they changed.
    pub fn set_editor_settings(&mut self, section: serde_json::Value) -> bool {
        let settings = read_editor_section(section);
        // `replace` returns the old settings.
        std::mem::replace(&mut self.editor_settings, settings) != self.editor_settings
    }

    /// Until the workspace is loaded, returns an open document as a tree of its own, if its place makes it memory.
    pub fn early_tree(&self, path: &Path) -> Option<(Tree, NoteId)> {
        if self.is_loaded {
            return None;
        }
        Tree::of_obvious_memory(&self.workspace.layout, path, self.workspace.disk().buffer(path)?)
    }

    /// Whether the first load is under way, and the file's folder holds too many files for the load to end soon.
    pub fn is_slow_to_load(&self, path: &Path) -> bool {
        const MAX_FILES_FOR_A_QUICK_LOAD: usize = 200;
        !self.is_loaded
            && path.parent().is_some_and(|folder| {
                self.workspace.disk().holds_more_than(folder, MAX_FILES_FOR_A_QUICK_LOAD)
            })
    }

    /// Takes the text of a document that the editor has opened. Before the first load it is only stored.
    pub fn open(&mut self, path: &Path, text: Arc<String>) {
        self.workspace.disk().set_buffer(path, Some(text));
        if self.is_loaded {
            self.add_open_document(path);
        }
    }

    /// Takes a document's new text. A small one is checked at once, and a large one at the next `read_edits`.
    pub fn edit(&mut self, path: PathBuf, text: Arc<String>) {
        let is_small = text.len() < LARGE_DOCUMENT_BYTES;
        self.workspace.disk().set_buffer(&path, Some(text));
        self.pending_edits.insert(path);
        if is_small {
            self.read_edits();
        }
    }

    /// Drops the document's buffer, and checks the file as it is on the disk.
    pub fn close(&mut self, path: &Path) {
        self.pending_edits.remove(path);
        self.closed_since_load.insert(path.to_owned());
        self.workspace.disk().set_buffer(path, None);
        if self.is_loaded {
            self.workspace.refresh(path);
        }
        self.check_now(path);
    }

    /// Reads every edit so far, and checks the edited files.
    pub fn read_edits(&mut self) {
        for path in std::mem::take(&mut self.pending_edits) {
            if self.is_loaded {
                self.workspace.refresh(&path);
                self.check_now(&path);
            } else {
                self.check_early(&path);
            }
        }
    }

    /// Brings an open document into the workspace, with its tree if that is not there yet.
    fn add_open_document(&mut self, path: &Path) {
        match self.workspace.find(path) {
            Some(_) => self.workspace.refresh(path),
            None => self.workspace.load(path),
        }
        self.workspace.update_reach();
        self.check_now(path);
    }

    /// Takes a newly loaded workspace, and files each open document's buffer under the path by which its tree knows it.
    pub(super) fn replace_workspace(&mut self, workspace: Workspace) {
        self.workspace = workspace;
        self.is_loaded = true;
        for path in std::mem::take(&mut self.closed_since_load) {
            self.workspace.refresh(&path);
        }
        for from in self.workspace.disk().open_paths() {
            let disk = self.workspace.disk();
            let to = self.workspace.known_path(&from);
            let text = disk.buffer(&from);
            disk.set_buffer(&from, None);
            disk.set_buffer(&to, text);
            // `to` is usually the same as `from`. It differs if the editor reached the file by another name, as
            // through a symbolic link.
            self.updates.push(Update::Renamed { from, to: to.clone() });
            self.add_open_document(&to);
        }
        self.updates.push(Update::Reloaded);
    }

    /// While its tree is still being read, checks an open document by the rules that need only its own text.
    /// Does nothing once the workspace is loaded, or if the file's place alone does not make it memory.
    pub fn check_early(&mut self, path: &Path) {
        let Some((tree, id)) = self.early_tree(path) else { return };
        let findings =
            check_note(&tree, id, Options { runs: &|rule| rule.needs_only_the_file, ..Options::default() });
        let text = tree.note(id).text.clone();
        self.updates.push(Update::Checked { path: path.to_owned(), text, findings, is_reply: false });
    }

    fn check_now(&mut self, path: &Path) {
        self.report_removed();
        let path = path.to_owned();
        self.updates.push(match self.checker.check_now(&mut self.workspace, &path) {
            Some(Checked { text, findings, .. }) => Update::Checked { path, text, findings, is_reply: true },
            None => Update::NotMemory(path),
        });
    }

    /// Checks up to `max_notes` of the notes whose findings are out of date. Returns false if there were none.
    pub(super) fn check_some(&mut self, max_notes: usize) -> bool {
        self.report_removed();
        let Some(checked) = self.checker.check_dirty(&mut self.workspace, max_notes) else { return false };
        for Checked { path, text, findings } in checked {
            self.updates.push(Update::Checked { path, text, findings, is_reply: false });
        }
        true
    }

    /// Tells the subscriber of the files that have left the workspace, unless they have joined another tree.
    fn report_removed(&mut self) {
        let gone =
            self.workspace.take_removed().into_iter().filter(|path| self.workspace.find(path).is_none());
        self.updates.extend(gone.map(Update::NotMemory));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_document_that_is_closed_during_a_load_loses_its_unsaved_text() {
        let fixture = Fixture::new("//- memory/a.md\nSaved.\n");
        let path = fixture.path("memory/a.md");
        let mut live = LiveState::new(Environment::default());
        live.open(&path, Arc::new("Unsaved.\n".into()));
        let mut layout = fixture.layout();
        layout.disk = live.workspace.layout.disk.clone();
        let mut loaded = Workspace::new(layout);
        loaded.load(&fixture.path(""));
        live.close(&path);
        live.replace_workspace(loaded);
        let (tree, id) = live.workspace.find(&path).unwrap();
        assert_eq!(*tree.note(id).text, "Saved.\n");
    }
}
