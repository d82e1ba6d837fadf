//! Answers questions over several trees. A command or a hook opens one `Searcher` and drops it; a server keeps one in a
//! `LiveSearcher`.
//!
//! A search goes by words, and also by meaning if the sentence model has been fetched. To *embed* a text is to have
//! that model make its vector. A *document* is a whole note, or one item of a dialect whose items are found one by one,
//! such as an atom.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::civil::Date;
use rayon::prelude::*;

use super::about::About;
use super::embedder::Embedder;
use super::embedder::{missing_passages, missing_summaries};
use super::filters::Filters;
use super::hit::Hit;
use super::indexed_file::IndexedFile;
use super::order::{Found, in_order};
use super::query::Query;
use super::rank::{Scored, all_documents, score_all};
use super::tree_index::TreeIndex;
use crate::model::ModelError;
use crate::note::Note;
use crate::progress::Progress;
use crate::syntax::paths::name_of;
use crate::vcs::{KnownFiles, WaitPolicy};
use crate::workspace::{ListedTree, Tree, Workspace, parallel_map};

const DEFAULT_LIMIT: usize = 10;
/// The default number of hits for a question without words, which lists the newest notes.
const DEFAULT_LISTING_LIMIT: usize = 50;

/// The memory to search.
#[derive(Clone, Copy)]
pub struct Corpus<'a> {
    pub workspace: &'a Workspace,
    /// The trees that the workspace has only listed, and not read.
    pub listed: &'a [ListedTree],
    /// The folder that the user is in. Its settings choose the model.
    pub cwd: &'a Path,
    /// Each tree that has a note at or under one of these paths is searched.
    pub paths: &'a [PathBuf],
}

/// How long a searcher waits for git before it goes without.
#[derive(Clone, Copy)]
pub struct GitTimeouts {
    /// For the dates of notes that give none.
    pub dates: Duration,
    /// For the paths that have moved or gone.
    pub moved_paths: Duration,
}

impl GitTimeouts {
    pub const COMMAND: Self = Self { dates: Duration::from_secs(10), moved_paths: Duration::from_secs(3) };
    pub const SERVER: Self = Self { dates: Duration::from_secs(10), moved_paths: Duration::from_millis(500) };
}

#[derive(Default)]
pub struct Question {
    /// The words to look for. With none, the newest are listed.
    pub words: String,
    /// Keeps only the notes that name this file or folder. It is absolute.
    pub about: Option<PathBuf>,
    pub filters: Filters,
    /// How many of the first hits to pass over.
    pub skip: usize,
    pub limit: Option<usize>,
    /// Whether to go by words alone.
    pub lexical: bool,
    /// Whether a person may still be typing, so that the last word matches as a prefix. Only a `LiveSearcher` has the
    /// text that this needs.
    pub is_being_typed: bool,
}

impl Question {
    pub fn is_by_meaning(&self) -> bool {
        !self.lexical && !self.words.trim().is_empty()
    }
}

#[derive(Default)]
pub struct Searcher {
    pub(super) trees: Vec<TreeIndex>,
    pub(super) embedder: Embedder,
    /// The top of the project that the user is in.
    pub(super) project: PathBuf,
    /// What git knows of the project's files, to tell which paths in a hit have moved or gone.
    git_files: KnownFiles,
}

impl Corpus<'_> {
    /// Returns the trees to search that the workspace has read.
    pub(super) fn read_trees(&self) -> impl Iterator<Item = &Tree> {
        let is_asked_for = |path: &Path| self.paths.iter().any(|asked| path.starts_with(asked));
        // `note_trees` leaves out a tree that only instructs an agent, such as one of just a `CLAUDE.md`.
        self.workspace.note_trees().filter(move |tree| {
            !self.is_in_listed_folder(&tree.real_root)
                && (is_asked_for(&tree.root) || tree.notes().any(|note| is_asked_for(&note.path)))
        })
    }

    /// Returns the trees to search that the workspace has only listed.
    fn listed_trees(&self) -> impl Iterator<Item = &ListedTree> {
        // `is_in_listed_folder` is true of a dedicated tree's own root, so only other trees can be repeats.
        let is_repeated = |tree: &ListedTree| !tree.is_dedicated && self.is_in_listed_folder(&tree.real_root);
        self.listed.iter().filter(move |tree| self.reaches(tree) && !is_repeated(tree))
    }

    /// Whether the tree overlaps one of `paths`, and so is to be searched.
    fn reaches(&self, tree: &ListedTree) -> bool {
        self.paths.iter().any(|path| tree.overlaps(path))
    }

    /// Whether the path lies in a dedicated tree that is searched. If `.claude/memory` is a link to `docs/notes`, the
    /// same notes may be found under both paths, and they must not be hits twice.
    fn is_in_listed_folder(&self, real_path: &Path) -> bool {
        self.listed
            .iter()
            .any(|tree| tree.is_dedicated && real_path.starts_with(&tree.real_root) && self.reaches(tree))
    }
}

impl Searcher {
    /// Returns a searcher that is ready for questions, and brings the cache up to date.
    pub fn open(corpus: Corpus, timeouts: GitTimeouts, progress: &dyn Progress) -> Self {
        let mut searcher = Self::default();
        searcher.update(corpus, timeouts, progress);
        searcher.save();
        searcher
    }

    /// Takes in what has changed. A tree with no change costs next to nothing.
    pub(super) fn update(&mut self, corpus: Corpus, timeouts: GitTimeouts, progress: &dyn Progress) {
        let layout = &corpus.workspace.layout;
        self.project = layout.project_of(corpus.cwd);
        self.git_files = KnownFiles::new(
            layout.environment.cache_folder.clone(),
            WaitPolicy::Timeout(timeouts.moved_paths),
        );
        // The model may have been fetched or removed meanwhile.
        let embedder = Embedder::for_folder(layout, corpus.cwd);
        if embedder.model_id() != self.embedder.model_id() {
            self.embedder = embedder;
        }
        let mut earlier = std::mem::take(&mut self.trees);
        for tree in corpus.read_trees() {
            let mut index = match earlier.iter().position(|index| index.root == tree.root) {
                Some(position) => earlier.swap_remove(position),
                None => TreeIndex::from_cache(layout, &tree.root),
            };
            index.update(tree, progress);
            self.trees.push(index);
        }
        let listed: Vec<&ListedTree> = corpus.listed_trees().collect();
        let index_of = |listed| TreeIndex::of_listed(layout, listed, progress);
        self.trees.par_extend(listed.into_par_iter().map(index_of));
        self.trees.sort_by(|a, b| a.root.cmp(&b.root));
        let model = self.embedder.model_id();
        self.trees.par_iter_mut().for_each(|tree| {
            tree.use_model(model);
            tree.add_dates(timeouts.dates);
        });
    }

    pub(super) fn save(&mut self) {
        self.trees.par_iter_mut().for_each(TreeIndex::save);
    }

    /// Spends about `budget` on embedding text that has no vector yet, and so is found only by its words. Returns true
    /// if no such text is left, or there is no model.
    pub fn embed(&mut self, budget: Duration, progress: &dyn Progress) -> bool {
        self.embedder.embed_missing(&mut self.trees, budget, progress)
    }

    /// Returns the best hits first, or with no words the newest. Their paths are relative to the folder `base`.
    pub fn search(&self, question: &Question, base: &Path) -> Vec<Hit> {
        self.search_for(&Query::new(&question.words), question, base)
    }

    /// Like `search`, but the caller has already made `query` from the question's words.
    pub(super) fn search_for(&self, query: &Query, question: &Question, base: &Path) -> Vec<Hit> {
        // A question of only punctuation, such as `???`, has no words, but is no request to list everything.
        if query.is_empty() && !question.words.trim().is_empty() {
            return Vec::new();
        }
        let passages = match &question.about {
            _ if !query.is_empty() => self.answers(query, question),
            Some(path) => self.passages_naming(path),
            None => {
                // `is_list` marks an index or a template. Neither holds knowledge of its own, so both are left out.
                let documents = all_documents(&self.trees).filter(|source| !source.file.is_list);
                // Each document is shown by its passage 0. All get the score 0.0, so they are sorted by date.
                documents.map(|source| Scored::chosen(source, 0, 0.0)).collect()
            }
        };
        let found = in_order(passages, &question.filters);
        let found = found.get(question.skip..).unwrap_or_default();
        let limit =
            question.limit.unwrap_or(if query.is_empty() { DEFAULT_LISTING_LIMIT } else { DEFAULT_LIMIT });
        match &question.about {
            Some(path) if query.is_empty() => self.hits(found, &query_for_path(path), limit, base),
            _ => self.hits(found, query, limit, base),
        }
    }

    /// Returns the passages that are good enough to show, from the documents that name `question.about` if it is set.
    fn answers(&self, query: &Query, question: &Question) -> Vec<Scored<'_>> {
        let vector =
            if question.is_by_meaning() { self.embedder.embed_question(&question.words) } else { None };
        let mut passages = score_all(&self.trees, query, vector.as_ref());
        passages.retain(|passage| passage.may_answer(query));
        if let Some(path) = &question.about {
            let about = About::new(&self.project, path);
            passages.retain(|passage| about.is_named_in(passage.source.document));
        }
        passages
    }

    /// Returns the passages that mention the file or folder, apart from those of indexes and templates.
    pub(super) fn passages_naming(&self, path: &Path) -> Vec<Scored<'_>> {
        let about = About::new(&self.project, path);
        let sources: Vec<_> = all_documents(&self.trees).filter(|source| !source.file.is_list).collect();
        let naming = parallel_map(&sources, |source| about.passages_naming(source.document));
        let mut passages = Vec::new();
        for (source, naming) in sources.into_iter().zip(naming) {
            passages
                .extend(naming.into_iter().map(|(position, score)| Scored::chosen(source, position, score)));
        }
        passages
    }

    /// Reads the notes of the first results, until there are `limit` hits. A note that is gone or has changed since it
    /// was indexed is passed over.
    pub(super) fn hits(&self, found: &[Found], query: &Query, limit: usize, base: &Path) -> Vec<Hit> {
        let mut hits = Vec::new();
        // The items of one file often follow one another, and it is read once for them.
        let mut by_file = found.chunk_by(|a, b| std::ptr::eq(a.shown.file, b.shown.file));
        loop {
            let wanted = limit.saturating_sub(hits.len());
            let batch: Vec<&[Found]> = by_file.by_ref().take(wanted).collect();
            if batch.is_empty() {
                hits.truncate(limit);
                return hits;
            }
            hits.par_extend(
                batch.into_par_iter().flat_map_iter(|found| self.hits_in_file(found, query, wanted, base)),
            );
        }
    }

    /// Like `hits`, for results that are all shown as one file.
    fn hits_in_file(&self, found: &[Found], query: &Query, limit: usize, base: &Path) -> Vec<Hit> {
        // `shown` is the document that matched or, if that is superseded, the document that replaces it.
        let Some(Found { shown, .. }) = found.first() else { return Vec::new() };
        let Some(note) = shown.tree.read_note(shown.file) else { return Vec::new() };
        let stale = shown.tree.stale_paths(&note, &self.git_files);
        found.iter().filter_map(|found| Hit::new(found, &note, query, base, &stale)).take(limit).collect()
    }

    pub(super) fn file_at(&self, path: &Path) -> Option<(&TreeIndex, &IndexedFile)> {
        self.trees.iter().find_map(|tree| Some((tree, tree.file_at(path)?)))
    }

    /// Returns the note's date, or the latest of those of its items.
    pub fn date_of(&self, path: &Path) -> Option<Date> {
        let (_, file) = self.file_at(path)?;
        file.documents.iter().filter_map(|document| file.date_of(document)).max()
    }

    pub fn roots(&self) -> impl Iterator<Item = &Path> {
        self.trees.iter().map(|tree| tree.root.as_path())
    }

    /// Counts the notes that can be found. One that is not searched, as when it is private, has no documents.
    pub fn note_count(&self) -> usize {
        self.trees.iter().flat_map(TreeIndex::files).filter(|file| !file.documents.is_empty()).count()
    }

    /// Returns the notes that could not be read.
    pub fn unread_notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        for tree in &self.trees {
            notes.extend(
                tree.files().iter().filter(|file| file.is_unreadable).filter_map(|file| tree.read_note(file)),
            );
        }
        notes.sort_by(|a, b| a.path.cmp(&b.path));
        notes
    }

    /// Whether a model has been fetched, and has not failed.
    pub fn has_model(&self) -> bool {
        self.embedder.model_id().is_some() && self.model_error().is_none()
    }

    pub fn model_error(&self) -> Option<&ModelError> {
        self.embedder.error()
    }

    /// Counts the vectors that the model has yet to make.
    pub fn missing_vector_count(&self) -> usize {
        self.trees.iter().map(|tree| missing_summaries(tree).len() + missing_passages(tree).len()).sum()
    }

    pub fn has_saved_vectors(&self) -> bool {
        self.trees.iter().all(TreeIndex::has_saved_vectors)
    }
}

/// Returns a query that finds the line on which a note names the path.
pub(super) fn query_for_path(path: &Path) -> Query {
    Query::new(name_of(path))
}

/// For the fuzzer: decodes the bytes as the two cache files of a tree, with no checksum test, and searches the result.
#[cfg(feature = "fuzzing")]
pub fn search_cache_bytes(bytes: &[u8]) {
    use super::vectors::{Vector, Vectors};
    type Saved = (super::tree_index::Catalog, Vec<u8>);
    let Ok(((catalog, mut vectors), values)) = postcard::take_from_bytes::<(Saved, Vectors)>(bytes) else {
        return;
    };
    let (catalog, postings) = catalog;
    let Some(catalog) = catalog.with_postings(postings.into()) else { return };
    vectors.values = values.to_vec();
    let trees = [TreeIndex::new(&Default::default(), Path::new("/nonexistent"), catalog)];
    let question = Vector::mean_of(&[vec![0.6, 0.8]]);
    let ids = trees.iter().flat_map(TreeIndex::files).flat_map(IndexedFile::vector_ids).collect();
    vectors.keep_only(&ids);
    assert!(ids.iter().all(|id| vectors.cosine(*id, &question).is_none() || vectors.has(*id)));
    let scored = score_all(&trees, &Query::new("pool a/b.rs"), Some(&question));
    assert!(in_order(scored.iter().copied(), &Filters::default()).len() <= scored.len());
}
