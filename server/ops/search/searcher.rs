//! Answers questions over several trees. A server keeps one `Searcher`; a command or a hook makes one and drops it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use super::cached_index::CachedIndex;
use super::embedder::Embedder;
use crate::engine::Scope;
use crate::note::Note;
use crate::progress::Progress;
use crate::search::{About, Collection, Filters, Found, Hit, Query, Scored, Vector, in_order, score_all};
use crate::vcs::{KnownFiles, WaitPolicy};
use crate::workspace::{Layout, ListedTree, Tree};

/// How long git may take to date a tree's notes.
const DATES_TIMEOUT: Duration = Duration::from_secs(10);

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
}

#[derive(Default)]
pub struct Searcher {
    pub(super) trees: Vec<CachedIndex>,
    pub(super) meaning: Embedder,
    pub(super) project: PathBuf,
    /// Takes the place of the workspace's own, for a caller that waits for git more or less than that does.
    git_files: Option<KnownFiles>,
}

impl Searcher {
    /// Takes in the trees of the scope. A tree that has not changed costs next to nothing.
    pub fn refresh(&mut self, scope: &Scope) {
        self.refresh_with_listed(scope, Vec::new(), &());
    }

    /// Like `refresh`, for a workspace that only listed its dedicated trees.
    pub(super) fn refresh_with_listed(
        &mut self,
        scope: &Scope,
        mut listed: Vec<ListedTree>,
        progress: &dyn Progress,
    ) {
        let layout = &scope.workspace.layout;
        self.project = scope.project();
        self.meaning.choose_model(layout, scope.cwd);
        listed.retain(|tree| scope.paths.iter().any(|path| tree.overlaps(path)));
        // A listed tree may be a link to a folder that was read too.
        let is_listed = |tree: &Tree| listed.iter().any(|it| tree.real_root.starts_with(&it.real_root));
        let is_asked_for = |tree: &Tree| {
            scope.is_asked_for(&tree.root) || tree.notes().any(|note| scope.is_asked_for(&note.path))
        };
        let mut earlier = std::mem::take(&mut self.trees);
        for tree in scope.workspace.note_trees().filter(|tree| !is_listed(tree) && is_asked_for(tree)) {
            let known = earlier.iter().position(|it| it.collection.root == tree.root);
            self.trees.push(CachedIndex::of_tree(tree, known.map(|at| earlier.swap_remove(at))));
        }
        self.trees
            .par_extend(listed.into_par_iter().map(|tree| CachedIndex::of_listed(layout, tree, progress)));
        self.trees.sort_by(|a, b| a.collection.root.cmp(&b.collection.root));
    }

    /// Has the next search read HEAD afresh, and wait up to `timeout` to learn which paths have gone.
    pub fn wait_for_git(&mut self, layout: &Layout, timeout: Duration) {
        self.git_files =
            Some(KnownFiles::new(layout.environment.cache_folder.clone(), WaitPolicy::Timeout(timeout)));
    }

    /// Dates the undated notes. It may ask git, so `refresh` leaves it for later.
    fn add_dates(&mut self) {
        self.trees.par_iter_mut().for_each(|tree| tree.add_dates(DATES_TIMEOUT));
    }

    /// Completes the catalogs, and writes them to the cache.
    pub fn complete(&mut self) {
        self.add_dates();
        self.trees.par_iter_mut().for_each(CachedIndex::save_catalog);
    }

    /// Embeds what has no vector yet, for about `budget`. Returns true if nothing is left, or there is no model.
    pub fn embed(&mut self, budget: Duration, progress: &dyn Progress) -> bool {
        self.add_dates();
        self.meaning.embed_missing(&mut self.trees, budget, progress)
    }

    /// Returns the best hits first, or with no words the newest. Their paths are named from `base`.
    pub fn search(&mut self, question: &Question, base: &Path) -> Vec<Hit> {
        let query = Query::new(&question.words);
        // Marks alone match nothing, and must not list everything.
        if query.is_empty() && !question.words.trim().is_empty() {
            return Vec::new();
        }
        self.add_dates();
        let is_by_meaning = !question.lexical && !query.is_empty();
        let meaning = if is_by_meaning { self.vector_of(&question.words) } else { None };
        let about = question.about.as_ref().map(|path| About::new(&self.project, path));
        let answers = self.score(&query, meaning.as_ref()).into_iter().filter_map(|passage| {
            let is_answer = if query.is_empty() { !passage.row.is_list } else { passage.may_answer(&query) };
            match &about {
                _ if !is_answer => None,
                Some(about) => passage.about(about),
                None => Some(passage),
            }
        });
        let mut found = in_order(answers, &question.filters);
        found.drain(..question.skip.min(found.len()));
        let limit = question.limit.unwrap_or(if query.is_empty() { 50 } else { 10 });
        match &question.about {
            Some(path) if query.is_empty() => self.hits(&found, &query_for_path(path), limit, base),
            _ => self.hits(&found, &query, limit, base),
        }
    }

    /// Returns the text's vector, with those of the trees loaded. `None` if there is no model.
    pub(super) fn vector_of(&mut self, text: &str) -> Option<Vector> {
        self.meaning.load_vectors(&mut self.trees);
        self.meaning.vector_of(text)
    }

    pub(super) fn score(&self, query: &Query, meaning: Option<&Vector>) -> Vec<Scored<'_>> {
        let collections: Vec<&Collection> = self.trees.iter().map(|tree| &tree.collection).collect();
        score_all(&collections, query, meaning)
    }

    /// Reads the notes of the first `most` that were found.
    pub(super) fn hits(&self, found: &[Found], query: &Query, most: usize, base: &Path) -> Vec<Hit> {
        let (mut last, mut stale): (Option<Arc<Note>>, _) = (None, Vec::new());
        let hit = |found: &Found| {
            // The entries of one file often follow one another.
            if last.as_ref().is_none_or(|note| note.path != found.path()) {
                let tree =
                    self.trees.iter().find(|it| std::ptr::eq(&it.collection, found.matched.collection))?;
                last = tree.note(found.shown.file);
                stale = tree.stale_paths(last.as_ref()?, self.git_files.as_ref());
            }
            Hit::new(found, last.as_ref()?, query, base, &stale)
        };
        found.iter().filter_map(hit).take(most).collect()
    }

    /// Returns the notes that could not be read.
    pub(super) fn unread_notes(&self) -> impl Iterator<Item = Arc<Note>> {
        self.trees
            .iter()
            .flat_map(|tree| tree.collection.catalog.unread.iter().filter_map(|&it| tree.note(it)))
    }
}

/// Returns a query that finds the line on which a note names the path.
pub(super) fn query_for_path(path: &Path) -> Query {
    Query::new(crate::syntax::paths::name_of(path))
}
