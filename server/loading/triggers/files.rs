//! Finds the files that have triggers, quickly enough to be asked before each of an agent's commands.
//!
//! It lists the usual places of memory and the instruction files on the way to the agent's folders, and compares their
//! stamps with a cache. The cache has hashes of the commands that each file's triggers watch for, and none of the
//! file's sentences. A file is read only if it has changed, or may have a trigger that the caller asks for.
//!
//! *Pins* are found in the same way. A pin gives the one right command for a task.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::pins::pinned_commands;
use super::{ActiveTrigger, active_triggers};
use crate::cache::{CacheFile, StampCache};
use crate::host::{HOSTS, Host, INDEX_REASON, Start, claude, is_memory_or_rule_name};
use crate::note::{Kind, Note, links};
use crate::syntax::paths::{name_of, parent_of};
use crate::triggers::{self, CommandKey};
use crate::workspace::imports::{Importer, read_alone};
use crate::workspace::{Layout, ListedFile, ListedTree, Scan, ScanDepth, Tree, Workspace, parallel_map};

/// The agent whose triggers are sought.
pub struct Audience<'a> {
    /// The hosts whose files outside the project count, such as `~/.claude/CLAUDE.md`.
    pub hosts: &'a [&'static Host],
    pub subagent: Option<&'a str>,
    pub project: &'a Path,
    /// The folders in which it runs a command or edits a file.
    pub folders: &'a [PathBuf],
}

/// A class of triggers or pins that a caller can ask for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wanted {
    Any,
    /// The triggers that are written as comments, rather than as sentences.
    Declared,
    /// The triggers that watch for an edit, rather than a command.
    ForEdits,
    /// The triggers that watch for a command with this key.
    ForCommand(CommandKey),
    /// The triggers that require a command with this key to have succeeded first, as in `needs: make lint`.
    Needing(CommandKey),
    /// The pins whose task a command with this key may do, in the pinned way or in another.
    Pinning(CommandKey),
}

/// What the cache keeps of a file.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Facts {
    /// Every class to which one of the file's triggers or pins belongs.
    answers: Vec<Wanted>,
    /// Whether the file can change which triggers of other notes in its tree hold. For example, a note can supersede
    /// another, and a private note hides the lines of other notes that repeat it.
    affects_others: bool,
    /// The Markdown files that it imports.
    imports: Vec<PathBuf>,
}

struct KnownFile {
    file: ListedFile,
    facts: Facts,
}

pub struct TriggerFiles {
    pub(super) layout: Arc<Layout>,
    project: PathBuf,
    /// The files whose `Facts` are not empty. Most files have none, and are left out.
    known: Vec<KnownFile>,
}

impl TriggerFiles {
    pub fn find(layout: &Arc<Layout>, audience: &Audience) -> Self {
        let project = audience.project;
        let mut found = Self { layout: layout.clone(), project: project.to_owned(), known: Vec::new() };
        // Each group has a cache of its own, as the next call may be from another host or another folder.
        found.add_group(project, layout.usual_files(project));
        for host in audience.hosts {
            let start = Start { subagent: audience.subagent, ..layout.start(project, project) };
            // The path is no file, and only names the cache.
            let group = project.join(format!("{} {}", host.name, audience.subagent.unwrap_or_default()));
            found.add_group(&group, files_outside_project(layout, host, &start));
        }
        let on_the_way = audience.folders.iter().flat_map(|folder| folder.ancestors());
        let nested: BTreeSet<&Path> =
            on_the_way.filter(|it| it.starts_with(project) && *it != project).collect();
        for folder in nested {
            found.add_group(folder, files_for_folder(layout, folder));
        }
        found
    }

    /// Takes in the facts of `files` and of what they import. `group` names their cache.
    fn add_group(&mut self, group: &Path, mut files: Vec<ListedFile>) {
        if files.is_empty() {
            return;
        }
        let layout = &*self.layout;
        let cache: StampCache<Facts> =
            StampCache::open(CacheFile::new(layout.environment.cache_folder.as_deref(), "triggers", group));
        let mut current = Vec::new();
        let mut imported = BTreeSet::new();
        // Each round takes the files that the previous round's files import.
        while !files.is_empty() {
            let keyed_facts = parallel_map(&files, |file| {
                let key = cache.key(&layout.disk, &file.path, /* other_inputs */ ());
                (key, cache.get(key).cloned().unwrap_or_else(|| Facts::read(layout, &file.path)))
            });
            let mut next = Vec::new();
            for (file, (key, facts)) in files.into_iter().zip(keyed_facts) {
                let may_follow =
                    |path: &&PathBuf| layout.environment.may_follow(&layout.disk, &file.path, path);
                let is_new = |path: &&PathBuf| imported.insert(path.to_path_buf());
                next.extend(
                    facts.imports.iter().filter(may_follow).filter(is_new).map(|it| listed(layout, it)),
                );
                if facts != Facts::default() {
                    self.known.push(KnownFile { file, facts: facts.clone() });
                }
                current.extend(key.map(|key| (key, facts)));
            }
            files = next;
        }
        cache.save(&current.iter().map(|(key, facts)| (*key, facts)).collect::<FxHashMap<_, _>>());
    }

    /// Returns the files that may have triggers or pins of a `wanted` class, without reading them.
    pub fn files_with(&self, wanted: &FxHashSet<Wanted>) -> Vec<&ListedFile> {
        let answers = |known: &&KnownFile| known.facts.answers.iter().any(|answer| wanted.contains(answer));
        self.known.iter().filter(answers).map(|known| &known.file).collect()
    }

    /// Returns the files that each file imports, by the importing file.
    pub fn imports(&self) -> BTreeMap<&Path, &[PathBuf]> {
        let importers = self.known.iter().filter(|known| !known.facts.imports.is_empty());
        importers.map(|known| (known.file.path.as_path(), known.facts.imports.as_slice())).collect()
    }

    /// Reads the files that `files_with` lists, and returns their trees. A dedicated tree is returned in part: it has
    /// only the listed files and the notes with `affects_others`.
    pub fn trees_with(&self, wanted: &FxHashSet<Wanted>) -> Vec<Tree> {
        let files = self.files_with(wanted);
        let roots: BTreeSet<&Path> = files.iter().filter_map(|file| file.root.as_deref()).collect();
        let mut trees: Vec<Tree> =
            roots.into_iter().map(|root| self.read_part_of_tree(root, &files)).collect();
        // Outside a dedicated tree, the workspace decides whether a file is memory. A README is not, unless it is
        // imported, so the files that have imports are loaded too.
        let outside_trees: Vec<&ListedFile> = files.into_iter().filter(|file| file.root.is_none()).collect();
        if !outside_trees.is_empty() {
            let importers =
                self.known.iter().filter(|known| !known.facts.imports.is_empty()).map(|known| &known.file);
            let mut workspace = Workspace::sharing(self.layout.clone());
            for file in importers.filter(|file| file.root.is_none()).chain(outside_trees) {
                workspace.load(&file.path);
            }
            trees.extend(workspace.trees().filter(|tree| !tree.is_dedicated).cloned());
        }
        trees
    }

    fn read_part_of_tree(&self, root: &Path, wanted: &[&ListedFile]) -> Tree {
        let affecting = self.known.iter().filter(|known| known.facts.affects_others).map(|known| &known.file);
        let in_tree =
            affecting.chain(wanted.iter().copied()).filter(|file| file.root.as_deref() == Some(root));
        let paths: BTreeSet<PathBuf> = in_tree.map(|file| file.path.clone()).collect();
        let real_root = self.layout.disk.real_path(root);
        let files = paths.into_iter().collect();
        ListedTree { root: root.to_owned(), real_root, is_dedicated: true, files }.read(&self.layout)
    }

    /// Returns all the triggers of the files that `files_with` lists. Some may be of no `wanted` class, so the
    /// caller must still match each trigger.
    pub fn triggers_with(&self, wanted: &FxHashSet<Wanted>) -> Vec<ActiveTrigger> {
        self.triggers_in(&self.trees_with(wanted))
    }

    pub fn triggers_in(&self, trees: &[Tree]) -> Vec<ActiveTrigger> {
        let mut all = Vec::new();
        // Each real file counts once, as `CLAUDE.md` is often a symbolic link to `AGENTS.md`.
        let mut real_paths = BTreeSet::new();
        for tree in trees {
            for id in tree.ids_by_path() {
                let found = active_triggers(tree, id, &self.project);
                if !found.is_empty() && real_paths.insert(self.layout.disk.real_path(&tree.note(id).path)) {
                    all.extend(found);
                }
            }
        }
        all
    }
}

impl Facts {
    fn read(layout: &Layout, path: &Path) -> Self {
        let Some(note) = read_alone(layout, path) else { return Self::default() };
        let card = &note.card;
        Self {
            answers: answers_of(&note),
            // Indexes (`is_list`) count, because a note that only an archive's index lists is no longer in force.
            affects_others: card.is_private
                || !card.relations.is_empty()
                || card.kind.is_list()
                || card.kind == Kind::Record,
            imports: imports_of(layout, &note),
        }
    }
}

/// Returns the Markdown files that the note imports, outside its private text.
pub(super) fn imports_of(layout: &Layout, note: &Note) -> Vec<PathBuf> {
    let importer = Importer::of(layout, &note.path);
    let imports = links::imports(note).into_iter().filter(|link| !note.is_private_at(link.span));
    let imports = imports.filter_map(|link| importer.target(note, &link.target(note).text));
    imports.filter(|path| is_memory_or_rule_name(name_of(path))).collect()
}

fn answers_of(note: &Note) -> Vec<Wanted> {
    let mut answers = FxHashSet::default();
    for trigger in triggers::of_note(note) {
        answers.insert(Wanted::Any);
        if trigger.is_declared() {
            answers.insert(Wanted::Declared);
        }
        answers
            .insert(trigger.command().map_or(Wanted::ForEdits, |command| Wanted::ForCommand(command.key())));
        answers.extend(trigger.needs().iter().map(|need| Wanted::Needing(need.command.key())));
    }
    for command in pinned_commands(note) {
        answers.extend(command.keys().map(Wanted::Pinning));
    }
    answers.into_iter().collect()
}

fn listed(layout: &Layout, path: &Path) -> ListedFile {
    ListedFile { path: path.to_owned(), root: layout.dedicated_root(path).map(Arc::from) }
}

/// Returns the user's own instructions, those of the folders above the project, and a subagent's memory at home.
fn files_outside_project(layout: &Layout, host: &Host, start: &Start) -> Vec<ListedFile> {
    let mut files = Vec::new();
    for source in (host.loads)(start) {
        let folder = parent_of(&source.path);
        // `Layout::usual_files` has already listed the project's files and its home memory, an explicit root.
        if source.path.starts_with(start.project)
            || layout.roots.is_explicit(folder)
            || !start.has(&source.path)
        {
            continue;
        }
        // The source is a `MEMORY.md`, so any note in its folder may have triggers.
        if source.reason == INDEX_REASON {
            files.extend(Scan::files(layout, folder, ScanDepth::All));
        } else {
            files.push(ListedFile { path: source.path, root: None });
        }
    }
    files
}

/// Returns the instruction files of a folder below the project's top, and what its `.claude` holds.
fn files_for_folder(layout: &Layout, folder: &Path) -> Vec<ListedFile> {
    let names: BTreeSet<&str> = HOSTS.iter().flat_map(|host| host.instruction_files).copied().collect();
    let paths = names.into_iter().map(|name| folder.join(name)).filter(|path| layout.disk.exists(path));
    let mut files: Vec<ListedFile> = paths.map(|path| listed(layout, &path)).collect();
    let claude_folder = folder.join(claude::FOLDER);
    if layout.disk.is_folder(&claude_folder) {
        files.extend(Scan::files(layout, &claude_folder, ScanDepth::All));
    }
    files
}
