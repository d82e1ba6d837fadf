//! What the hook may bring to an agent's mind. It answers from the cache, and only when it is confident.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::embedder::{Embedder, rows_without_vectors};
use super::searcher::{Searcher, query_for_path};
use crate::engine::Scope;
use crate::note::Status;
use crate::search::{About, Filters, Found, Hit, Query, Row, have_same_words, in_order};
use crate::syntax::Slice;
use crate::workspace::Workspace;

const MAX_HITS: usize = 6;
/// A longer prompt is mostly pasted text.
const MAX_PROMPT_LEN: usize = 1_000;
const DATES_TIMEOUT: Duration = Duration::from_millis(150);
/// How many passages one call may embed. The notes of one turn fit, and a first indexing does not.
const MAX_EMBEDDED: usize = 4;
/// Where more lack a vector, only one whose words match this well is worth the wait.
const MIN_STRENGTH: f32 = 0.15;

pub struct Recall {
    searcher: Searcher,
    /// Lists the trees. It is `None` once that is done.
    workspace: Option<Workspace>,
    cwd: PathBuf,
}

impl Recall {
    pub fn open(workspace: &Workspace, cwd: &Path) -> Self {
        let workspace = Some(Workspace::listing(workspace.layout.clone()));
        Self { searcher: Searcher::default(), workspace, cwd: cwd.to_owned() }
    }

    fn find_trees(&mut self) {
        let Some(mut workspace) = self.workspace.take() else { return };
        workspace.load_usual_places(&self.cwd);
        workspace.load_usual_logs();
        workspace.update_reach();
        if workspace.layout.check_settings().is_err() {
            return;
        }
        let listed = workspace.take_listed();
        let paths =
            workspace.trees().map(|it| &it.root).chain(listed.iter().map(|it| &it.root)).cloned().collect();
        self.searcher.refresh_with_listed(&Scope::new(&workspace, &self.cwd, paths), listed, &());
        for tree in &mut self.searcher.trees {
            if tree.is_rebuilt {
                tree.add_dates(DATES_TIMEOUT);
            }
            tree.save_catalog();
        }
    }

    /// Returns the notes that bear on what the user has asked.
    pub fn for_prompt(&mut self, prompt: &str) -> Vec<Hit> {
        let prompt = prompt.trim().before(MAX_PROMPT_LEN);
        let query = Query::new(prompt);
        let mut meaning = Embedder::default();

        if let Some(workspace) = &self.workspace {
            meaning.choose_model(&workspace.layout, &self.cwd);
        }
        let vector = std::thread::scope(|threads| {
            let vector = threads.spawn(|| meaning.vector_of(prompt));
            self.find_trees();
            meaning.load_vectors(&mut self.searcher.trees);
            vector.join().ok().flatten()
        });
        self.searcher.meaning = meaning;
        self.embed_a_few(&query);
        let scored = self.searcher.score(&query, vector.as_ref());
        let confident = scored.iter().copied().filter(|it| it.is_confident(&query));
        self.hits(in_order(confident, &Filters::default()), &query)
    }

    /// Returns the current notes that name a file, or that replace one that does.
    pub fn naming(&mut self, file: &Path) -> Vec<Hit> {
        self.find_trees();
        let about = About::new(&self.searcher.project, file);
        let naming =
            self.searcher.score(&Query::default(), None).into_iter().filter_map(|it| it.about(&about));

        let filters = Filters { except: Some(file.to_owned()), ..Filters::default() };
        let mut found = in_order(naming, &filters);
        found.retain(|it| it.shown.status.is_current());
        self.hits(found, &query_for_path(file))
    }

    /// Returns the other notes that already say what this one does.
    pub fn same_as(&mut self, note: &Path, description: &str) -> Vec<Hit> {
        self.find_trees();
        self.searcher.meaning.load_vectors(&mut self.searcher.trees);
        self.embed_a_few(&Query::new(description));
        let Some((query, mut found)) = self.searcher.alike(note, Filters::default()) else {
            return Vec::new();
        };
        found.retain(|it| it.matched.row.status.is_current());
        found.truncate(MAX_HITS);
        let same: Vec<PathBuf> =
            found.iter().filter(|it| it.matched.says_the_same()).map(|it| it.path().into()).collect();
        let mut hits = self.hits(found, &query);
        hits.retain(|hit| same.contains(&hit.file) || have_same_words(description, &hit.description));
        hits
    }

    /// Embeds the passages that lack a vector. If they are many, it takes those that match the query best.
    fn embed_a_few(&mut self, query: &Query) {
        if !self.searcher.meaning.has_model() {
            return;
        }
        let mut missing: Vec<Vec<usize>> = self.searcher.trees.iter().map(rows_without_vectors).collect();
        if missing.iter().map(Vec::len).sum::<usize>() > MAX_EMBEDDED {
            let mut best = self.searcher.score(query, None);
            best.retain(|it| it.words.strength >= MIN_STRENGTH && !it.row.is_list);
            best.sort_by(|a, b| b.score.total_cmp(&a.score));
            best.truncate(MAX_EMBEDDED);
            for (tree, missing) in self.searcher.trees.iter().zip(&mut missing) {
                let is_best = |row: &Row| best.iter().any(|it| std::ptr::eq(it.row, row));
                missing.retain(|&at| tree.collection.catalog.rows.get(at).is_some_and(is_best));
            }
        }
        let Searcher { trees, meaning, .. } = &mut self.searcher;
        for (tree, rows) in trees.iter_mut().zip(missing).filter(|(_, rows)| !rows.is_empty()) {
            meaning.embed_rows(tree, &rows);
            tree.save_vectors();
        }
    }

    fn hits(&self, mut found: Vec<Found>, query: &Query) -> Vec<Hit> {
        found.retain(|it| !it.shown.is_list && it.shown.status < Status::Superseded);
        self.searcher.hits(&found, query, MAX_HITS, &self.cwd)
    }
}
