//! The search index of one tree, kept in step with its files and with the cache.
//!
//! It is saved in two cache files: the `Catalog` of each note's hashed words under `words/`, and the sentence model's
//! vectors under `vectors/`. "An index" alone means a file that lists notes, as it does elsewhere.
//!
//! A *posting* says how often one passage has one word. A note *affects others* if it has a say in how other notes are
//! indexed, as an index, a private note or the successor of a note does.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::indexed_file::{FileId, IndexedFile, file_id};
use super::source::{Source, index_lines};
use super::vectors::{VectorId, Vectors};
use crate::cache::CacheFile;
use crate::drift::mentions::path_mentions;
use crate::drift::stale_paths::{ProjectCode, StalePath};
use crate::note::Note;
use crate::progress::Progress;
use crate::syntax::paths::{parent_of, with_forward_slashes};
use crate::vcs;
use crate::workspace::{Layout, ListedTree, NoteId, Tree, parallel_map};

/// The names of the two folders of the cache.
const WORDS: &str = "words";
const VECTORS: &str = "vectors";

/// The part of the search index that is saved under `WORDS`.
#[derive(Default, Serialize, Deserialize)]
pub struct Catalog {
    /// The files' stamps show that nothing has changed only while the settings have this hash.
    settings_hash: u64,
    /// The longest timeout within which git has failed to date the notes. Git is asked again only with a longer one.
    failed_dates_timeout: Duration,
    /// In order of id.
    files: Vec<IndexedFile>,
}

impl Catalog {
    /// Hands each document its part of `postings`, in order. `None` if the documents' `postings_len` do not add up to
    /// the length of `postings`.
    pub fn with_postings(mut self, mut postings: Bytes) -> Option<Self> {
        for document in self.files.iter_mut().flat_map(|file| &mut file.documents) {
            if document.postings_len > postings.len() {
                return None;
            }
            document.postings = postings.split_to(document.postings_len);
        }
        postings.is_empty().then_some(self)
    }
}

pub struct TreeIndex {
    pub root: PathBuf,
    layout: Arc<Layout>,
    catalog: Catalog,
    is_catalog_saved: bool,
    /// Whether the cache may have vectors of text that is gone or has become private.
    has_unused_vectors: bool,
    /// The revision of the `Tree` that `update` last took in. While it is the same, no note has changed.
    revision: Option<u64>,
    /// The id of the model in use.
    model: Option<u64>,
    /// The vectors are read from the cache when first needed, as a search by words needs none.
    vectors: OnceLock<Vectors>,
    /// Whether `borrow_vectors` has been tried since the notes last changed.
    has_borrowed: bool,
}

impl TreeIndex {
    /// Returns what the cache has for the tree. It must be updated before it is searched.
    pub fn from_cache(layout: &Arc<Layout>, root: &Path) -> Self {
        let saved = cache_file(layout, WORDS, root).read_with_bytes::<Catalog>();
        let catalog = saved.and_then(|(catalog, postings)| catalog.with_postings(postings.into()));
        // Without a catalog, nothing tells which texts the saved vectors were made from.
        let has_unused_vectors = catalog.is_none();
        Self { has_unused_vectors, ..Self::new(layout, root, catalog.unwrap_or_default()) }
    }

    pub fn new(layout: &Arc<Layout>, root: &Path, catalog: Catalog) -> Self {
        Self {
            root: root.to_owned(),
            layout: layout.clone(),
            catalog,
            is_catalog_saved: true,
            has_unused_vectors: false,
            revision: None,
            model: None,
            vectors: OnceLock::new(),
            has_borrowed: false,
        }
    }

    pub fn files(&self) -> &[IndexedFile] {
        &self.catalog.files
    }

    pub fn file(&self, id: FileId) -> Option<&IndexedFile> {
        self.files().get(self.files().binary_search_by_key(&id, |file| file.id).ok()?)
    }

    pub fn file_at(&self, path: &Path) -> Option<&IndexedFile> {
        self.file(file_id(&self.path_in_tree(path)?))
    }

    fn path_in_tree(&self, path: &Path) -> Option<String> {
        path.strip_prefix(&self.root).ok().map(with_forward_slashes)
    }

    /// Takes in a tree that has been read. Only the notes that have changed are indexed again.
    pub fn update(&mut self, tree: &Tree, progress: &dyn Progress) {
        if self.revision.replace(tree.revision()) == Some(tree.revision()) {
            return;
        }
        self.layout = tree.layout.clone();
        self.has_borrowed = false;
        let mut earlier = self.take_files();
        self.catalog.files = self.index_notes(tree, tree.ids().collect(), &mut earlier, progress);
        // What is left in `earlier` belongs to files that are gone.
        if !earlier.is_empty() {
            self.is_catalog_saved = false;
            self.has_unused_vectors = true;
        }
        self.catalog.files.sort_unstable_by_key(|file| file.id);
    }

    /// Returns the current index of a tree whose files were only listed.
    pub fn of_listed(layout: &Arc<Layout>, listed: &ListedTree, progress: &dyn Progress) -> Self {
        let (mut index, stamps) =
            rayon::join(|| Self::from_cache(layout, &listed.root), || stamps_of(layout, listed));
        index.update_from_listing(listed, stamps, progress);
        index
    }

    /// Reads as few of the listed files as it can: none if every stamp is as it was, and all if the settings have
    /// changed or a file is gone. Otherwise `update_changed_only` is tried first.
    fn update_from_listing(&mut self, listed: &ListedTree, stamps: Vec<FileStamp>, progress: &dyn Progress) {
        let settings_hash = listed.settings_hash(&self.layout);
        let has_same_settings =
            std::mem::replace(&mut self.catalog.settings_hash, settings_hash) == settings_hash;
        let mut changed = Vec::new();
        let mut known_count = 0;
        for (path, &FileStamp { id, stamp }) in listed.files.iter().zip(&stamps) {
            let known = self.file_mut(id);
            known_count += usize::from(known.is_some());
            match known {
                Some(file) if stamp.is_some() && file.stamp == stamp => file.path.clone_from(path),
                _ => changed.push(path.clone()),
            }
        }
        // The unchanged files need no reading if the settings are the same and no known file is gone.
        let may_keep_the_rest = has_same_settings && known_count == self.files().len();
        if may_keep_the_rest && changed.is_empty() {
            return;
        }
        if !may_keep_the_rest || !self.update_changed_only(listed, changed) {
            self.update(&listed.read(&self.layout), progress);
        }
        for FileStamp { id, stamp } in stamps {
            if let Some(file) = self.file_mut(id) {
                file.stamp = stamp;
            }
        }
        self.is_catalog_saved = false;
    }

    /// Indexes the changed files, reading only those files and the notes that affect others. Returns false if the whole
    /// tree must be read instead. That is so if a changed file affects others, or did before the change, or if most
    /// files have changed, so that little would be saved.
    fn update_changed_only(&mut self, listed: &ListedTree, changed: Vec<PathBuf>) -> bool {
        let affected_no_others = |path: &PathBuf| self.file_at(path).is_none_or(|file| !file.affects_others);
        if changed.len() * 2 > listed.files.len() || !changed.iter().all(affected_no_others) {
            return false;
        }
        let affecting = self.files().iter().filter(|file| file.affects_others).map(|file| file.path.clone());
        let tree = listed.with_files(affecting.chain(changed.clone()).collect()).read(&self.layout);
        let Some(ids) = changed.iter().map(|path| tree.at_path(path)).collect() else { return false };
        let known = changed.iter().filter_map(|path| self.file_at(path));
        let mut earlier = known.map(|file| (file.id, file.clone())).collect();
        // `&()` reports no progress.
        let indexed = self.index_notes(&tree, ids, &mut earlier, &());
        // An entry is searched as part of its index until it leads to a note. So if a note gains or loses its entry,
        // the index's own words change too.
        let had_index_line = |id| self.file(id).is_some_and(|file| file.has_index_line);
        if indexed.iter().any(|file| file.affects_others || file.has_index_line != had_index_line(file.id)) {
            return false;
        }
        let mut files = self.take_files();
        files.extend(indexed.into_iter().map(|file| (file.id, file)));
        self.catalog.files = files.into_values().collect();
        self.catalog.files.sort_unstable_by_key(|file| file.id);
        true
    }

    /// Indexes the notes `ids`. Each note's old record is removed from `earlier`, and reused if the note is unchanged.
    fn index_notes(
        &mut self,
        tree: &Tree,
        ids: Vec<NoteId>,
        earlier: &mut FxHashMap<FileId, IndexedFile>,
        progress: &dyn Progress,
    ) -> Vec<IndexedFile> {
        const NOTES_BETWEEN_REPORTS: usize = 2048;
        let index_lines = index_lines(tree);
        let mut files = Vec::with_capacity(ids.len());
        for batch in ids.chunks(NOTES_BETWEEN_REPORTS) {
            let notes: Vec<_> =
                batch.iter().map(|&id| (id, earlier.remove(&file_id(&tree.card(id).rel)))).collect();
            let index_note = |(id, earlier): (NoteId, Option<IndexedFile>)| {
                let was_known = earlier.is_some();
                (was_known, IndexedFile::new(&Source::new(tree, id, index_lines.get(&id)), earlier))
            };
            let indexed = notes.into_par_iter().map(index_note);
            for (was_known, (file, has_changed)) in indexed.collect::<Vec<_>>() {
                // A new note leaves no vector behind.
                self.has_unused_vectors |= was_known && has_changed;
                self.is_catalog_saved &= !has_changed;
                files.push(file);
            }
            if ids.len() > NOTES_BETWEEN_REPORTS {
                progress.report("Reading words", files.len() as u64, ids.len() as u64);
            }
        }
        files
    }

    fn take_files(&mut self) -> FxHashMap<FileId, IndexedFile> {
        self.catalog.files.drain(..).map(|file| (file.id, file)).collect()
    }

    fn file_mut(&mut self, id: FileId) -> Option<&mut IndexedFile> {
        let position = self.files().binary_search_by_key(&id, |file| file.id).ok()?;
        self.catalog.files.get_mut(position)
    }

    /// Gives each note that has no date of its own the day on which it changed, if git can tell within `timeout`.
    pub fn add_dates(&mut self, timeout: Duration) {
        let disk = &self.layout.disk;
        let head = vcs::checkout_of(disk, &disk.real_path(&self.root)).and_then(|top| vcs::head(disk, top));
        let has_head_moved = |file: &IndexedFile| file.dated_at_head.is_some() && file.dated_at_head != head;
        // A file with no documents is not searched, as when it is private, so its date would never be used.
        let needs_date =
            |file: &IndexedFile| (file.needs_date || has_head_moved(file)) && !file.documents.is_empty();
        let paths: Vec<&Path> =
            self.files().iter().filter(|file| needs_date(file)).map(|file| &*file.path).collect();
        if paths.is_empty() || timeout <= self.catalog.failed_dates_timeout {
            return;
        }
        let days = vcs::days_changed(&self.layout.disk, &self.root, &paths, timeout);
        self.is_catalog_saved = false;
        let Some(days) = days else {
            self.catalog.failed_dates_timeout = timeout;
            return;
        };
        self.catalog.failed_dates_timeout = Duration::ZERO;
        let today = jiff::ZonedDateTime::now().date();
        for file in self.catalog.files.iter_mut().filter(|file| needs_date(file)) {
            file.date = days.get(&file.path).copied();
            file.needs_date = false;
            file.dated_at_head = head.clone().filter(|_| file.date == Some(today));
        }
    }

    /// Writes the catalog if it has changed. The cache then loses the vectors of text that is gone or now private.
    pub fn save(&mut self) {
        rayon::join(|| self.save_catalog(), || self.drop_unused_vectors());
        self.is_catalog_saved = true;
        self.has_unused_vectors = false;
    }

    fn save_catalog(&self) {
        if self.is_catalog_saved {
            return;
        }
        let documents = self.files().iter().flat_map(|file| &file.documents);
        let postings: Vec<&[u8]> = documents.map(|document| &*document.postings).collect();
        cache_file(&self.layout, WORDS, &self.root).write_with_bytes(&self.catalog, &postings.concat());
    }

    fn drop_unused_vectors(&self) {
        if !self.has_unused_vectors {
            return;
        }
        let Some(mut vectors) = read_vectors(&self.vectors_file()) else { return };
        if vectors.keep_only(&self.vector_ids()) {
            self.vectors_file().write_with_bytes(&vectors, &vectors.values);
        }
        // A search by meaning often follows, and need not read them again. Any that are loaded already stay.
        if self.model == Some(vectors.model) {
            _ = self.vectors.set(vectors);
        }
    }

    /// Sets the model by its id, and drops the loaded vectors if another model made them.
    pub fn use_model(&mut self, model: Option<u64>) {
        if std::mem::replace(&mut self.model, model) != model {
            self.vectors.take();
        }
    }

    /// Returns `None` if there is no model.
    pub fn vectors(&self) -> Option<&Vectors> {
        let model = self.model?;
        Some(self.vectors.get_or_init(|| {
            let own = read_vectors(&self.vectors_file()).filter(|vectors| vectors.model == model);
            own.unwrap_or_else(|| self.with_vectors_of_other_trees(Vectors::new(model)))
        }))
    }

    pub fn vectors_mut(&mut self) -> Option<&mut Vectors> {
        self.vectors()?;
        self.vectors.get_mut()
    }

    /// Looks in other trees for the vectors that this one lacks. A merge or a switch of branch often brings texts that
    /// were embedded in another worktree.
    pub fn borrow_vectors(&mut self) {
        if std::mem::replace(&mut self.has_borrowed, true) {
            return;
        }
        if let Some(own) = self.vectors_mut().map(std::mem::take) {
            self.vectors = self.with_vectors_of_other_trees(own).into();
        }
    }

    /// Adds the vectors that other trees have of this one's texts, and saves the result. A new worktree, clone or copy
    /// gets all of its vectors in this way.
    fn with_vectors_of_other_trees(&self, mut vectors: Vectors) -> Vectors {
        const MAX_TREES: usize = 64;
        let wanted = self.vector_ids();
        let model = vectors.model;
        if wanted.is_empty() {
            return vectors;
        }
        for file in self.vectors_file().all_of_its_kind().iter().take(MAX_TREES) {
            if wanted.iter().all(|id| vectors.has(*id)) {
                break;
            }
            if let Some(other) = read_vectors(file).filter(|other| other.model == model) {
                vectors.copy_from(&other, &wanted);
            }
        }
        vectors.keep_only(&wanted);
        self.vectors_file().write_with_bytes(&vectors, &vectors.values);
        vectors
    }

    fn vector_ids(&self) -> FxHashSet<VectorId> {
        self.files().iter().flat_map(IndexedFile::vector_ids).collect()
    }

    fn vectors_file(&self) -> CacheFile {
        cache_file(&self.layout, VECTORS, &self.root)
    }

    /// Whether the cache has a readable file of vectors for the tree, or the tree needs none.
    pub fn has_saved_vectors(&self) -> bool {
        self.vector_ids().is_empty() || read_vectors(&self.vectors_file()).is_some()
    }

    /// Writes the vectors that are still in use. It does nothing if there is no model.
    pub fn save_vectors(&mut self) {
        let wanted = self.vector_ids();
        let file = self.vectors_file();
        if let Some(vectors) = self.vectors_mut() {
            vectors.keep_only(&wanted);
            file.write_with_bytes(vectors, &vectors.values);
        }
    }

    /// Reads a file's note again. The search index keeps no text, so a server holds none that is out of date.
    pub fn read_note(&self, file: &IndexedFile) -> Option<Note> {
        let path = &file.path;
        let contents = self.layout.disk.read(path)?;
        let settings = self.layout.settings_at(parent_of(path));
        let purpose = self.layout.purpose_of(path);
        Some(Note::read_as(purpose, path.clone(), &self.path_in_tree(path)?, contents, &settings.scanner))
    }

    /// Returns the paths that the note mentions and that git shows to have moved or gone. There are none if its project
    /// has no commit.
    pub fn stale_paths(&self, note: &Note, files: &vcs::KnownFiles) -> Vec<StalePath> {
        if path_mentions(note).next().is_none() {
            return Vec::new();
        }
        let layout = &*self.layout;
        let own_project = || Some(layout.cached_folder_info(&self.root).project?.to_path_buf());
        let has_history = |project: &PathBuf| {
            vcs::checkout_of(&layout.disk, project).is_some_and(|top| vcs::head(&layout.disk, top).is_some())
        };
        // Home memory lies outside the project that it is about.
        let project = layout.roots.home_projects.get(&self.root).cloned().or_else(own_project);
        let Some(project) = project.filter(has_history) else { return Vec::new() };
        ProjectCode { layout, files, project: &project, root: &self.root }.stale_paths(note)
    }
}

/// A listed file, with the hash of its size and time of change.
struct FileStamp {
    id: FileId,
    /// `None` for a file that was saved just now, as it could change again and keep its stamp.
    stamp: Option<u64>,
}

/// Returns the stamps in the order of the listed files.
fn stamps_of(layout: &Layout, listed: &ListedTree) -> Vec<FileStamp> {
    let now = SystemTime::now();
    parallel_map(&listed.files, |path| {
        let path_in_tree = path.strip_prefix(&listed.root).map(with_forward_slashes).unwrap_or_default();
        let stamp = Some(layout.disk.stamp(path)).filter(|stamp| stamp.is_settled(now));
        FileStamp { id: file_id(&path_in_tree), stamp: stamp.map(|stamp| Xxh3DefaultBuilder.hash_one(stamp)) }
    })
}

fn cache_file(layout: &Layout, kind: &str, root: &Path) -> CacheFile {
    CacheFile::new(layout.environment.cache_folder.as_deref(), kind, root)
}

fn read_vectors(file: &CacheFile) -> Option<Vectors> {
    let (mut vectors, values) = file.read_with_bytes::<Vectors>()?;
    vectors.values = values;
    Some(vectors)
}
