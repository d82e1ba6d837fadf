//! The model's part in a search: the question's vector, and those that the trees still lack.

use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::cached_index::CachedIndex;
use crate::model::{Model, ModelError, ModelFiles};
use crate::progress::Progress;
use crate::search::{EmbeddingText, Vector};
use crate::workspace::Layout;

/// How many passages are embedded between two looks at the clock.
const BATCH: usize = 16;
/// An interrupt loses no more work than this.
const TIME_BETWEEN_SAVES: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Embedder {
    files: Option<ModelFiles>,
    model: OnceLock<Result<Model, ModelError>>,
}

impl Embedder {
    /// Finds the model that the settings of `folder` name. It may have been fetched or removed since the last call.
    pub fn choose_model(&mut self, layout: &Layout, folder: &Path) {
        let settings = layout.settings_at(folder);
        let files = ModelFiles::find(&layout.environment, settings.model.as_deref(), &settings.folder);
        if files.as_ref().map(ModelFiles::id) != self.files.as_ref().map(ModelFiles::id) {
            *self = Self { files, model: OnceLock::new() };
        }
    }

    pub fn has_model(&self) -> bool {
        self.files.is_some()
    }

    fn model(&self) -> Option<&Model> {
        let files = self.files.as_ref()?;
        self.model.get_or_init(|| files.load()).as_ref().ok()
    }

    /// Returns why the model could not be used, if it was needed.
    pub fn failure(&self) -> Option<&ModelError> {
        self.model.get()?.as_ref().err()
    }

    pub fn vector_of(&self, text: &str) -> Option<Vector> {
        let model = self.model().filter(|model| model.can_read(text))?;
        Some(Vector::mean_of(&[model.embed_query(text).ok()?]))
    }

    pub fn load_vectors(&self, trees: &mut [CachedIndex]) {
        if let Some(files) = &self.files {
            trees.iter_mut().for_each(|tree| tree.load_vectors(files.id()));
        }
    }

    /// Embeds passages for about `budget`. Returns true if none is left that could be.
    pub fn embed_missing(
        &self,
        trees: &mut [CachedIndex],
        budget: Duration,
        progress: &dyn Progress,
    ) -> bool {
        if !self.has_model() {
            return true;
        }
        let start = Instant::now();
        self.load_vectors(trees);
        let missing: Vec<Vec<usize>> = trees.iter().map(rows_without_vectors).collect();
        let (mut done, total) = (0, missing.iter().map(Vec::len).sum::<usize>());
        for (tree, rows) in trees.iter_mut().zip(missing).filter(|(_, rows)| !rows.is_empty()) {
            let mut saved = Instant::now();
            for batch in rows.chunks(BATCH).take_while(|_| start.elapsed() < budget) {
                if self.embed_rows(tree, batch).is_none() {
                    return true;
                }
                done += batch.len();
                progress.report("Indexing notes", done as u64, total as u64);
                if saved.elapsed() > TIME_BETWEEN_SAVES {
                    tree.save_vectors();
                    saved = Instant::now();
                }
            }
            tree.save_vectors();
        }
        done == total
    }

    /// Returns `None` if the model fails.
    pub fn embed_rows(&self, tree: &mut CachedIndex, rows: &[usize]) -> Option<()> {
        let model = self.model()?;
        if tree.collection.vectors.floor.is_none() {
            tree.collection.vectors.floor = Some(model.floor().ok()?);
        }
        let rows = rows.iter().filter_map(|&at| tree.collection.catalog.rows.get(at));
        let mut gists: Vec<_> =
            rows.filter_map(|row| Some((row.gist, row.read_gist(&*tree.note(row.file)?)?))).collect();
        gists
            .iter_mut()
            .for_each(|(_, EmbeddingText { texts })| texts.retain(|(text, _)| model.can_read(text)));
        let texts: Vec<&str> =
            gists.iter().flat_map(|(_, gist)| &gist.texts).map(|(text, _)| text.as_str()).collect();
        let mut vectors = model.embed_passages(&texts).ok()?.into_iter();
        for (id, gist) in &gists {
            let parts: Vec<Vec<f32>> = gist
                .texts
                .iter()
                .zip(vectors.by_ref())
                .map(|((_, weight), vector)| vector.iter().map(|value| value * weight).collect())
                .collect();
            tree.collection.vectors.add(*id, &Vector::mean_of(&parts));
        }
        Some(())
    }
}

/// Returns the positions of the rows that lack a vector: those of current notes first, and of these the newest.
pub(super) fn rows_without_vectors(tree: &CachedIndex) -> Vec<usize> {
    let (rows, vectors) = (&tree.collection.catalog.rows, &tree.collection.vectors);
    let mut missing: Vec<_> = rows.iter().zip(0..).filter(|(row, _)| !vectors.has(row.gist)).collect();
    missing.sort_by_key(|(row, _)| (row.status, std::cmp::Reverse(row.date)));
    missing.into_iter().map(|(_, at)| at).collect()
}
