//! The text of the Cursor rule that `memls context --cursor` generates: what a project's other agents load, as far as
//! the whole team has it. The rule is committed and must come out the same on every machine. So personal files, such as
//! `CLAUDE.local.md`, neither add text to the rule nor hide a shared file from it.
//!
//! ```text
//! From CLAUDE.md:
//!
//! Run the tests before each commit.
//! ```

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use super::memory_files::memory_files;
use super::walk::{Fitted, fit};
use crate::change::edits::apply_edits;
use crate::dialect::recap;
use crate::host::{self, COMMON_INSTRUCTIONS, Environment, HOSTS, Start};
use crate::note::{Form, Mask, Note, Status};
use crate::refactor::link_edits::path_edit;
use crate::syntax::Span;
use crate::syntax::escape::{controls_in_lines, inline};
use crate::syntax::paths::{is_markdown, name_of, normalize, parent_of, relative_to};
use crate::workspace::{Workspace, mask_in_tree};

pub struct TeamContext<'a> {
    workspace: &'a Workspace,
    project: &'a Path,
    /// The file that the text goes into.
    destination: &'a Path,
    /// Each file with its masked text.
    files: Vec<(PathBuf, String)>,
    /// The files that are left out because git ignores them, while it would commit `destination`.
    ignored: RefCell<Vec<PathBuf>>,
}

impl<'a> TeamContext<'a> {
    /// Collects the instruction files, then the memory that loads at start, then the latest recaps. `folder` is where
    /// the agent starts.
    pub fn of(workspace: &'a Workspace, project: &'a Path, folder: &Path, destination: &'a Path) -> Self {
        let mut all =
            Self { workspace, project, destination, files: Vec::new(), ignored: RefCell::default() };
        for file in all.instructions(folder) {
            // Cursor loads the `AGENTS.md` at the top by itself, though not what that imports.
            if file.note.path != project.join(COMMON_INSTRUCTIONS) {
                all.add_body(&file.note);
            }
        }
        for loaded in memory_files(workspace, folder) {
            if all.admits(&loaded.path) {
                all.add(&loaded.path, &loaded.text);
            }
        }
        all.add_newest_recaps();
        all
    }

    /// Returns the Markdown files that are left out because git ignores them, while it would commit the destination.
    pub fn ignored(&self) -> Vec<PathBuf> {
        self.ignored.borrow().iter().filter(|path| is_markdown(name_of(path))).cloned().collect()
    }

    /// Returns what the agents that have instruction files would load for a teammate with a fresh clone.
    fn instructions(&self, folder: &Path) -> Vec<Fitted> {
        let layout = &self.workspace.layout;
        // An empty environment has no home folder, so none of the user's own files load.
        let no_home = Environment::default();
        let admits = |path: &Path| self.admits(path);
        let start =
            Start { environment: &no_home, filter: Some(&admits), ..layout.start(self.project, folder) };
        let hosts = HOSTS.iter().filter(|host| !host.instruction_files.is_empty());
        hosts.flat_map(|host| fit(layout, host, (host.loads)(&start), &start)).collect()
    }

    /// Returns the text of each file under its name.
    pub fn text(&self) -> String {
        let parts = self.files.iter().filter(|(_, text)| !text.trim().is_empty()).map(|(path, text)| {
            let text = self.with_working_links(path, text).replace("\r\n", "\n");
            format!(
                "From {}:\n\n{}\n",
                inline(&relative_to(self.project, path)),
                controls_in_lines(text.trim())
            )
        });
        parts.collect::<Vec<_>>().join("\n")
    }

    /// Adds the latest recaps, the summaries of sessions. A recap has a date but no time, so all those of the last
    /// day are added.
    fn add_newest_recaps(&mut self) {
        let mut recaps = Vec::new();
        for note in
            self.workspace.note_trees().flat_map(|tree| tree.notes().filter(|note| note.card.is_recap))
        {
            let card = &note.card;
            // The statuses are ordered `Current`, `History`, `Superseded`, `Archived`. A recap tells of the past, so
            // `History` is no reason to leave it out.
            let is_retired = card.status >= Status::Superseded;
            if !card.is_private && !is_retired && self.is_shared(&note.path) {
                recaps.extend(recap::date_of(note).map(|date| (date, note)));
            }
        }
        recaps.retain(|(_, note)| !self.is_ignored(&note.path));
        recaps.sort_by_key(|(_, note)| &note.path);
        let newest = recaps.iter().map(|(date, _)| *date).max();
        for (_, note) in recaps.into_iter().filter(|(date, _)| Some(*date) == newest) {
            self.add_body(note);
        }
    }

    fn add_body(&mut self, note: &Note) {
        // If the note is in a tree, the tree's mask is used, as it also hides an index's lines about private notes.
        let known = self.workspace.find(&self.workspace.known_path(&note.path));
        // The mask's offsets are those of the tree's copy of the note, so that copy is the one to read.
        let (read, mask) = match known {
            Some((tree, id)) => (tree.note(id), mask_in_tree(tree, tree.note(id))),
            None => (note, Mask::of(note)),
        };
        self.add(&note.path, &mask.public(Span::new(read.body_start(), read.text.len())));
    }

    /// Adds a file's text, in place of any that was added for it before. So a `MEMORY.md` that is imported and also
    /// loads as memory is listed once, with the text that the agent's limit on memory leaves of it.
    fn add(&mut self, path: &Path, text: &str) {
        let disk = self.workspace.disk();
        let real = disk.real_path(path);
        self.files.retain(|(other, _)| disk.real_path(other) != real);
        self.files.push((path.to_owned(), text.to_owned()));
    }

    /// Whether the file's text may go to the destination. A shared file that git ignores may not, and is added to
    /// `self.ignored`.
    fn admits(&self, path: &Path) -> bool {
        if !self.is_shared(path) {
            return false;
        }
        let is_ignored = self.is_ignored(path);
        let mut ignored = self.ignored.borrow_mut();
        if is_ignored && !ignored.iter().any(|other| other == path) {
            ignored.push(path.to_owned());
        }
        !is_ignored
    }

    /// Returns the file's path as given, and with symbolic links resolved. `None` if either is outside the project.
    fn both_paths(&self, path: &Path) -> Option<[PathBuf; 2]> {
        let disk = self.workspace.disk();
        let real = self.project.join(disk.real_path(path).strip_prefix(disk.real_path(self.project)).ok()?);
        if path.starts_with(self.project) { Some([path.to_owned(), real]) } else { None }
    }

    /// Whether the file belongs to the project, and is neither one person's own nor the destination itself.
    fn is_shared(&self, path: &Path) -> bool {
        let layout = &self.workspace.layout;
        let is_own = |path: &PathBuf| {
            host::is_personal(path) || layout.is_home_memory(path) || path == self.destination
        };
        self.both_paths(path).is_some_and(|names| !names.iter().any(is_own))
    }

    /// Whether git ignores the file or a folder above it, while it would commit the destination. Both the path as given
    /// and the path with its symbolic links resolved are checked.
    fn is_ignored(&self, path: &Path) -> bool {
        let names = self.both_paths(path).unwrap_or_default();
        let mut steps =
            names.iter().flat_map(|name| name.ancestors().take_while(|ancestor| *ancestor != self.project));
        steps.any(|step| self.workspace.layout.exposes(step, self.destination))
    }

    /// Rewrites the relative links in `text`, which comes from `path`, so that they work from the destination's folder.
    fn with_working_links(&self, path: &Path, text: &str) -> String {
        if !is_markdown(name_of(path)) {
            return text.to_owned();
        }
        let note = Note::of_text(text, &self.workspace.layout.settings_at(self.project).scanner);
        // A link with no path, such as `[Setup](#setup)`, stays within the text.
        let by_path = note.links.iter().filter(|link| link.form == Form::Path && !link.path.is_empty());
        let edits = by_path.map(|link| {
            let target = normalize(&parent_of(path).join(&*link.target(&note).text));
            path_edit(&note, link, &relative_to(parent_of(self.destination), &target))
        });
        apply_edits(text, &edits.collect::<Vec<_>>())
    }
}
