//! Follows the `@path` imports of an instruction file, by its host's rules.
//!
//! A line such as `See @docs/style.md` in `CLAUDE.md` makes the agent load that file too, and what it imports in turn.
//! Each such step is a *hop*. `Importer` follows imports as a host would, and the `Workspace` methods take the imported
//! files in, so that they are checked.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Layout, Tree, Workspace};
use crate::host::{self, Environment, HOSTS, Imports, PathFilter, Purpose, Start, claude};
use crate::note::{Link, Note, links};
use crate::syntax::paths::{is_markdown, name_of, parent_of};

/// Bounds the recursion, whatever the settings ask for.
const MAX_HOPS: usize = 100;

/// One host's way of importing, from one instruction file down.
pub struct Importer<'a> {
    layout: &'a Layout,
    /// What the host accepts as an import, and how far it follows one.
    rules: &'static Imports,
    /// The instruction file.
    top: &'a Path,
    /// How many imports deep the host goes.
    pub hops: usize,
    /// If set, only the files that pass it are followed. It can hide one person's own files, to show what a teammate
    /// would load.
    filter: Option<PathFilter<'a>>,
}

/// A file that an import brings in.
pub struct ImportedFile {
    pub note: Note,
    /// It is false for the first file past the last hop, which the host does not load.
    pub loads: bool,
}

/// Reads a file as a note that belongs to no tree. `None` if it is missing, or behind a link that may not be
/// followed.
pub fn read_alone(layout: &Layout, path: &Path) -> Option<Note> {
    let scanner = &layout.settings_at(parent_of(path)).scanner;
    Some(Note::read(path.to_owned(), name_of(path), layout.read(path)?, scanner))
}

impl<'a> Importer<'a> {
    pub fn new(layout: &'a Layout, rules: &'static Imports, top: &'a Path) -> Self {
        let hops = layout.settings_at(parent_of(top)).import_hops.unwrap_or(rules.hops).min(MAX_HOPS);
        Self { layout, rules, top, hops, filter: None }
    }

    /// Makes `follow` pass over each file that `filter` rejects, and so over that file's own imports too.
    pub fn filtered(self, filter: Option<PathFilter<'a>>) -> Self {
        Self { filter, ..self }
    }

    /// Imports as the host that reads a file of this name does, such as Gemini CLI for `GEMINI.md`, or else as Claude
    /// Code.
    pub fn of(layout: &'a Layout, top: &'a Path) -> Self {
        let rules = host::by_instruction_file(name_of(top)).and_then(|host| host.imports);
        Self::new(layout, rules.unwrap_or(&claude::IMPORTS), top)
    }

    /// Returns the path that the import `written` in `note` names. `None` if the host takes it for text.
    pub fn target(&self, note: &Note, written: &str) -> Option<PathBuf> {
        // The host reads Markdown first, so in `**@style.md**` the closing stars are not a part of the path.
        let path = self.layout.environment.expand(parent_of(&note.path), written.trim_end_matches('*'));
        let may_load =
            self.rules.may_leave_project || path.starts_with(self.layout.project_of(parent_of(self.top)));
        ((self.rules.accepts)(written) && may_load).then_some(path)
    }

    /// Like `target`, but `None` too if there is no such file.
    pub fn file_at(&self, note: &Note, written: &str) -> Option<PathBuf> {
        self.target(note, written)
            .filter(|path| self.layout.disk.exists(path) && !self.layout.disk.is_folder(path))
    }

    /// Whether memls may read the file that `note` imports. A file outside the project is read only when home memory
    /// is read too. Even then, if git tracks `note`, the user must have trusted the path.
    fn may_follow(&self, note: &Note, path: &Path) -> bool {
        let layout = self.layout;
        let is_in_project = || {
            layout.roots.projects.iter().any(|base| path.starts_with(base))
                || path.starts_with(layout.project_of(parent_of(self.top)))
        };
        // `Environment::may_follow` is the check of trust. A missing file needs none, as nothing is read from it.
        (!layout.roots.home_memory.is_empty() || is_in_project())
            && (!layout.disk.exists(path) || layout.environment.may_follow(&layout.disk, &note.path, path))
    }

    /// Returns the files that one import brings in, in order. `seen` has the files loaded so far. An import
    /// in private text is not followed.
    pub fn follow(&self, note: &Note, link: &Link, seen: &mut Vec<PathBuf>) -> Vec<ImportedFile> {
        self.follow_within(self.hops, note, link, seen)
    }

    /// Like `follow`, with `hops` hops left.
    fn follow_within(
        &self,
        hops: usize,
        note: &Note,
        link: &Link,
        seen: &mut Vec<PathBuf>,
    ) -> Vec<ImportedFile> {
        let path = self
            .file_at(note, &link.target(note).text)
            .filter(|path| !seen.contains(path) && !note.is_private_at(link.span))
            .filter(|path| self.may_follow(note, path) && self.filter.is_none_or(|accepts| accepts(path)));
        let Some(imported) = path.and_then(|path| read_alone(self.layout, &path)) else { return Vec::new() };
        let Some(hops_left) = hops.checked_sub(1) else {
            return vec![ImportedFile { note: imported, loads: false }];
        };
        seen.push(imported.path.clone());
        let mut further = Vec::new();
        for link in links::imports(&imported) {
            further.extend(self.follow_within(hops_left, &imported, &link, seen));
        }
        std::iter::once(ImportedFile { note: imported, loads: true }).chain(further).collect()
    }
}

impl Workspace {
    /// Whether an instruction file that has been read imports `path`, which need not exist.
    pub fn is_imported(&self, path: &Path) -> bool {
        self.imported.contains(path)
    }

    /// Returns each path for which `is_imported` holds.
    pub fn imported(&self) -> impl Iterator<Item = &PathBuf> {
        self.imported.iter()
    }

    /// Reads the instruction files that could import `path`, so that `is_imported` can answer for it. This is for
    /// a hook, whose workspace starts with no file read.
    pub fn load_importers(&mut self, path: &Path) {
        let layout = self.layout.clone();
        let Some(project) = layout.roots.projects.first() else { return };
        // An agent that works in the file's folder loads the instruction files from the project's top down to there.
        let start = layout.start(project, if path.starts_with(project) { parent_of(path) } else { project });
        for host in HOSTS.iter().filter(|host| host.imports.is_some()) {
            for source in (host.loads)(&start)
                .iter()
                .filter(|source| source.has_imports && layout.disk.exists(&source.path))
            {
                // The imports are followed once, below, and not after each file.
                self.refresh_without_imports(&source.path);
            }
        }
        self.update_imported();
    }

    /// Works out anew which files the instruction files bring in, and takes them in.
    pub(super) fn update_imported(&mut self) {
        let imported = self.find_imported();
        // An instruction file is in a tree whether or not it is imported, as `AGENTS.md` often is.
        let is_in_a_tree_anyway = |path: &PathBuf| {
            self.candidates
                .get(path)
                .is_some_and(|candidate| candidate.purpose == Some(Purpose::Instructions))
        };
        let are_trees_unchanged = imported.symmetric_difference(&self.imported).all(is_in_a_tree_anyway);
        self.imported = imported;
        if !are_trees_unchanged {
            // `regroup` sorts the files into trees again, and its argument tells which files to read anew. No file's
            // text has changed, so the answer is none.
            self.regroup(&|_| false);
        }
    }

    /// Returns the files that instruction files import at any depth, and the instruction files with unusual names
    /// that a host's own settings tell it to load.
    fn find_imported(&self) -> BTreeSet<PathBuf> {
        let layout = &*self.layout;
        // Unless home memory was asked for, the hosts' settings at home are not read, so that the result is the same
        // on every machine.
        let has_home = !layout.roots.home_memory.is_empty();
        let no_home = Environment::default();
        let environment = if has_home { &layout.environment } else { &no_home };
        let configured = |base: &PathBuf| {
            HOSTS
                .iter()
                .flat_map(|host| (host.configured_files)(&Start { environment, ..layout.start(base, base) }))
                .collect::<Vec<_>>()
        };
        // A file that has a `Purpose` is known by its name, as `AGENTS.md` is, and has been taken in already.
        let mut imported: BTreeSet<PathBuf> = layout
            .roots
            .projects
            .iter()
            .flat_map(configured)
            .filter(|path| Purpose::of(path).is_none())
            .collect();
        let unusual: Vec<Note> = imported.iter().filter_map(|path| read_alone(layout, path)).collect();
        let usual =
            self.trees().flat_map(Tree::notes).filter(|note| note.purpose == Some(Purpose::Instructions));
        for note in usual.chain(&unusual) {
            let mut seen = BTreeSet::new();
            self.add_imports(&Importer::of(layout, &note.path), note, &mut seen);
            imported.append(&mut seen);
        }
        imported.retain(|path| !layout.is_excluded(path));
        imported
    }

    /// Adds to `seen` the paths that `top` imports at any depth. `Importer::follow` gives what the host loads, while
    /// this gives what memls checks. So it includes the files past the last hop, as one edit could make them load.
    fn add_imports(&self, importer: &Importer, top: &Note, seen: &mut BTreeSet<PathBuf>) {
        let layout = &*self.layout;
        let targets = |note: &Note| -> Vec<PathBuf> {
            links::imports(note)
                .iter()
                .filter_map(|link| importer.target(note, &link.target(note).text))
                .filter(|path| importer.may_follow(note, path))
                .collect()
        };
        let project = LazyCell::new(|| layout.project_of(parent_of(&top.path)));
        // Outside the projects, only Markdown is taken in, and only if home memory was asked for.
        let is_readable = |path: &Path| {
            layout.roots.projects.iter().any(|base| path.starts_with(base))
                || path.starts_with(&*project)
                || (!layout.roots.home_memory.is_empty() && is_markdown(name_of(path)))
        };
        let mut pending = targets(top);
        while let Some(path) = pending.pop() {
            if !is_readable(&path) || layout.disk.is_folder(&path) || !seen.insert(path.clone()) {
                continue;
            }
            match self.find(&path) {
                Some((tree, id)) => pending.extend(targets(tree.note(id))),
                None => pending.extend(read_alone(layout, &path).iter().flat_map(targets)),
            }
        }
    }
}
