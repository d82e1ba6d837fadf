//! Decides which files outside dedicated trees are memory, and sorts them into trees.
//!
//! Every Markdown file there is first read as a `Candidate`. `group` then judges them together, as a file may be
//! memory only because of its neighbours, such as a `MEMORY.md` that links it. A *sub-index* is a further index, such
//! as `MEMORY-db.md`. A *journal* is a file of memory outside any memory folder, such as `tasks/lessons.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::layout::FolderInfo;
use super::{Layout, journals};
use crate::dialect::{open_forge, pins, vocabulary};
use crate::host::Purpose;
use crate::note::{Form, INDEX_NAME, Note, record};
use crate::secrets::Scanner;
use crate::syntax::front_matter::{FrontMatter, Scalar};
use crate::syntax::paths::{is_markdown, name_of, normalize, parent_of};

/// The little that is kept of a Markdown file that may not be memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Candidate {
    /// Whether it has a note's front matter, or the ConKeeper dialect's `<!-- @category: … -->` comment.
    pub looks_like_note: bool,
    /// Whether it is memory because the user or the settings named it, or is `canonical-commands.md` under `.claude`.
    pub is_named: bool,
    /// Whether it is a decision record.
    is_record: bool,
    /// What it is read for if it is no ordinary note, such as instructions or a journal.
    pub purpose: Option<Purpose>,
    /// Whether it is an `INDEX.md` with a table of decision records.
    has_record_table: bool,
    /// The folder at or above it with a name such as `memory`.
    memory_named_folder: Option<Arc<Path>>,
    /// What the file links to, if it is `MEMORY.md` or a sub-index.
    links: Vec<PathBuf>,
}

/// What a candidate's text shows, apart from its links. This much may go into the cache.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct TextFacts {
    looks_like_note: bool,
    is_record: bool,
    has_record_table: bool,
}

impl Candidate {
    /// Reads the file at `path`, whose folder `info` describes. Returns `None` if the file is gone.
    pub fn read(layout: &Layout, path: &Path, info: &FolderInfo) -> Option<Self> {
        Self::unread(layout, path, info).reread(layout, path)
    }

    /// Returns what the cache may keep in place of reading the file. Returns `None` for an index with links, as the cache
    /// holds no file names, so that such a file is read every time.
    pub fn facts(&self) -> Option<TextFacts> {
        let Self { looks_like_note, is_record, has_record_table, .. } = *self;
        Some(TextFacts { looks_like_note, is_record, has_record_table }).filter(|_| self.links.is_empty())
    }

    /// Whether `group` could put the file in a tree, by itself or because of its neighbours. `info` describes its folder.
    pub fn may_be_memory(&self, path: &Path, info: &FolderInfo) -> bool {
        // A file that is only named like a record, or has a table of records, is memory if a real record lies beside it.
        let may_join_records = self.has_record_table || record::is_record_path(path);
        self.purpose.is_some() || may_join_records || self.is_sign_of_memory(info)
    }

    /// Whether the file gives reason to look through its folder, which `info` describes. An instruction file does not,
    /// as it is known by its name.
    pub fn is_sign_of_memory(&self, info: &FolderInfo) -> bool {
        let has_other_purpose = self.purpose.is_some_and(|purpose| purpose != Purpose::Instructions);
        // A file may be memory because it lies in a folder such as `memory`, below a `MEMORY.md`, or in a decision log.
        let may_join_neighbours = || {
            self.memory_named_folder.is_some()
                || info.index_folder.is_some()
                || info.folder.ancestors().any(record::is_log_folder)
        };
        self.looks_like_note || self.is_named || self.is_record || has_other_purpose || may_join_neighbours()
    }

    /// Adds what the cache knows of the file's text.
    pub fn with_facts(self, TextFacts { looks_like_note, is_record, has_record_table }: TextFacts) -> Self {
        Self { looks_like_note, is_record, has_record_table, ..self }
    }

    /// Returns a candidate with only what the file's place and name show. `reread` or `with_facts` adds the rest.
    pub fn unread(layout: &Layout, path: &Path, info: &FolderInfo) -> Self {
        let is_command_list = name_of(path) == pins::FILE && path.iter().any(|name| name == ".claude");
        let is_named = is_command_list || layout.is_named(info, path);
        let memory_named_folder = info.memory_named_folder.clone();
        Self { is_named, memory_named_folder, purpose: layout.purpose_of(path), ..Self::default() }
    }

    /// Returns a copy with all that depends on the file's text worked out anew. `None` if the file is gone.
    pub fn reread(&self, layout: &Layout, path: &Path) -> Option<Self> {
        let text = layout.disk.read(path)?.unwrap_or_default();
        let name = name_of(path);
        let note = || Note::read(path.to_owned(), name, Ok(text.clone()), &Scanner::default());
        // The search for the word saves parsing nearly every file.
        let has_category =
            || memmem::find(text.as_bytes(), b"@category").is_some() && note().card.has_category;
        // A `MEMORY.md` with a purpose, such as one that a host generates or reads as prose, is no index.
        let is_index = self.purpose.is_none() && (name == INDEX_NAME || name.starts_with("MEMORY-"));
        // A path such as `adr/0007-pool.md` is evidence enough, which saves parsing the file. With a number of only
        // one or two digits, as in `adr/1-intro.md`, the text must show that it is a record. A name that starts with a
        // date has no number, and counts as well.
        let is_record_by_path = || {
            record::is_log_folder(parent_of(path))
                && record::digits_of(name).is_none_or(|digits| digits.len() >= 3)
        };
        // Whether a file is a journal may depend on its own text, or on an instruction file's.
        let purpose = if journals::place_of(path).is_some() { layout.purpose_of(path) } else { self.purpose };
        Some(Self {
            purpose,
            is_record: purpose == Some(Purpose::Record)
                || (record::is_record_path(path) && (is_record_by_path() || note().card.record.is_some())),
            looks_like_note: has_memory_front_matter(&text) || has_category(),
            has_record_table: name == "INDEX.md" && record::has_index_table(&text),
            links: if is_index { linked_files(&note()) } else { Vec::new() },
            ..self.clone()
        })
    }
}

/// Splits the result of `group` for search and the hook, which list the files of trees and do not read them.
///
/// Returns the files to list, by root. A group is listed only if it has a note, and skills, subagents and the like are
/// not notes. `groups` keeps only the files that must be read all the same: the instruction files at the top of one of
/// `projects`, and `only_imported`, the files that are in a group only because an instruction file imports them.
/// The workspace finds imports in the text of those files, so it cannot do with their names.
pub fn take_out_for_listing(
    groups: &mut BTreeMap<&Path, BTreeSet<&Path>>,
    candidates: &BTreeMap<PathBuf, Candidate>,
    only_imported: &BTreeSet<&Path>,
    projects: &[PathBuf],
) -> BTreeMap<PathBuf, Vec<PathBuf>> {
    let purpose_of = |path: &Path| candidates.get(path).and_then(|candidate| candidate.purpose);
    let mut listed = BTreeMap::new();
    for (root, members) in groups.iter_mut() {
        let not_imported = members.iter().copied().filter(|path| !only_imported.contains(path));
        // `pins::FILE` is `canonical-commands.md`, a list of commands.
        let is_note =
            |path: &Path| purpose_of(path).is_none_or(Purpose::is_memory) && name_of(path) != pins::FILE;
        if not_imported.clone().any(is_note) {
            listed.insert(root.to_path_buf(), not_imported.map(Path::to_owned).collect());
        }
        // A folder directly below the top, such as `.claude`, counts as the top.
        let is_at_top =
            root.ancestors().take(2).any(|folder| projects.iter().any(|project| project == folder));
        members.retain(|path| {
            (is_at_top && purpose_of(path) == Some(Purpose::Instructions)) || only_imported.contains(path)
        });
    }
    groups.retain(|_, members| !members.is_empty());
    listed
}

/// Whether the front matter is a note's, and not that of a blog post or a page of docs. It needs a `description`, and
/// either a `name` with a known `type` such as `feedback`, or Open Forge's tag `Memory` with another of that
/// dialect's tags.
fn has_memory_front_matter(text: &str) -> bool {
    let Ok(Some(front)) = FrontMatter::read(text) else { return false };
    let values = |key| front.find(text, key).map(|index| front.list(text, index)).unwrap_or_default();
    let is_type = |value: &Scalar| vocabulary::meaning(vocabulary::TYPES, &value.text).is_some();
    let is_typed = front.find(text, "name").is_some() && values("type").iter().any(is_type);
    let has_tag =
        |test: fn(&str) -> bool| values("tags").iter().any(|tag| test(tag.text.trim_start_matches('#')));
    let is_other_tag = |tag: &str| tag != "Memory" && vocabulary::meaning(open_forge::TAGS, tag).is_some();
    let is_tagged = || has_tag(|tag| tag == "Memory") && has_tag(is_other_tag);
    front.find(text, "description").is_some() && (is_typed || is_tagged())
}

/// Returns the paths that an index links, which makes those files memory. A README is left out, as it is written for
/// people.
fn linked_files(index: &Note) -> Vec<PathBuf> {
    let paths = index.links.iter().map(|link| match link.target(index).text {
        text if link.form == Form::Wiki && !is_markdown(&text) => format!("{text}.md"),
        text => text.into_owned(),
    });
    let is_readme = |path: &Path| name_of(path).eq_ignore_ascii_case("README.md");
    paths.map(|path| normalize(&parent_of(&index.path).join(path))).filter(|path| !is_readme(path)).collect()
}

/// Whether `path` is the `MEMORY.md` of `folder`, or is linked from that index or from one of its sub-indexes.
pub(super) fn is_linked_from_index(layout: &Layout, folder: &Path, path: &Path) -> bool {
    let links = |index: &Path| {
        Candidate::default().reread(layout, index).map(|candidate| candidate.links).unwrap_or_default()
    };
    let index = folder.join(INDEX_NAME);
    let lists =
        |file: &Path| name_of(file).starts_with("MEMORY-") && links(file).iter().any(|link| link == path);
    let linked = links(&index);
    path == index || linked.iter().any(|file| file == path || lists(file))
}

/// What lies in and above a folder. `group` works it out once for all the folder's files.
struct Surroundings<'a, 'b> {
    /// The outermost memory folder or log at or above it.
    memory_folder: Option<&'a Path>,
    /// The folder of the nearest `MEMORY.md`, and the files that this index lists.
    index: Option<(&'a Path, &'b BTreeSet<&'a Path>)>,
    /// Whether it directly holds a decision record.
    has_records: bool,
}

/// Returns the members of each tree, by root. A file goes to the first of these that takes it: the outermost memory
/// folder or log above it; the folder of the nearest `MEMORY.md`, if that links it or it looks like a note; its own
/// folder, if it is memory by itself. Any other file is not memory. Files under `linked_roots` are left out, as they
/// are read through a symbolic link as a dedicated tree.
pub(super) fn group<'a>(
    files: &'a BTreeMap<PathBuf, Candidate>,
    linked_roots: &[&Path],
) -> BTreeMap<&'a Path, BTreeSet<&'a Path>> {
    // In these folders every file is memory.
    let mut memory_folders: BTreeSet<&Path> = BTreeSet::new();
    // The folders that directly hold a decision record.
    let mut with_records: BTreeSet<&Path> = BTreeSet::new();
    // For each folder with a `MEMORY.md`: that file, and what it and its sub-indexes link.
    let mut indexed: BTreeMap<&Path, BTreeSet<&Path>> = BTreeMap::new();
    for (path, candidate) in files {
        let is_record = candidate.is_record;
        let is_index = name_of(path) == INDEX_NAME;
        // A folder called `memory` may document a program's allocator. It takes one file of real memory to make it a
        // tree.
        if candidate.looks_like_note || is_record || is_index {
            memory_folders.extend(candidate.memory_named_folder.as_deref());
        }
        if is_record {
            // A record lies in its log, or one folder below it.
            memory_folders
                .extend(path.ancestors().skip(1).take(2).find(|ancestor| record::is_log_folder(ancestor)));
            with_records.insert(parent_of(path));
        }
        if is_index {
            let indirect =
                candidate.links.iter().filter_map(|link| files.get(link)).flat_map(|linked| &linked.links);
            let members = candidate.links.iter().chain(indirect).chain([path]);
            indexed.insert(parent_of(path), members.map(PathBuf::as_path).collect());
        }
    }
    let mut groups: BTreeMap<&Path, BTreeSet<&Path>> = BTreeMap::new();
    let mut by_folder: FxHashMap<&OsStr, Surroundings> = FxHashMap::default();
    let is_in_linked_tree = |path: &Path| linked_roots.iter().any(|root| path.starts_with(root));
    for (path, candidate) in files.iter().filter(|(path, _)| !is_in_linked_tree(path)) {
        // An instruction file does not join the tree of a `MEMORY.md`, even if that links it.
        let is_instruction = candidate.purpose.is_some_and(|purpose| !purpose.is_memory());
        let folder = match candidate.purpose {
            // Each skill has a folder to itself, and all of them make one tree.
            Some(Purpose::Skill) => parent_of(parent_of(path)),
            _ => parent_of(path),
        };
        let own_root = match candidate.purpose {
            Some(Purpose::Journal) => journals::place_of(path).map_or(folder, |(_, root)| root),
            _ => folder,
        };
        let around = by_folder.entry(folder.as_os_str()).or_insert_with(|| Surroundings {
            memory_folder: folder.ancestors().filter(|ancestor| memory_folders.contains(ancestor)).last(),
            index: folder.ancestors().find_map(|ancestor| Some((ancestor, indexed.get(ancestor)?))),
            has_records: with_records.contains(folder),
        });
        let index_folder = || {
            let (root, links) = around.index?;
            (!is_instruction && (candidate.looks_like_note || links.contains(path.as_path()))).then_some(root)
        };
        let is_log_file = around.has_records && (candidate.has_record_table || record::is_record_path(path));
        // A host's own file, such as a skill, is no note, but is checked, and so needs a tree too.
        let needs_tree =
            candidate.looks_like_note || candidate.is_named || candidate.purpose.is_some() || is_log_file;
        if let Some(root) = around.memory_folder.or_else(index_folder).or(needs_tree.then_some(own_root)) {
            groups.entry(root).or_default().insert(path);
        }
    }
    groups
}
