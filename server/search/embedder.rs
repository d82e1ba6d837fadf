//! The model's part in a search: the question's vector, and the vectors that the trees still lack.
//!
//! To *embed* a text is to have the sentence model turn it into a vector for its meaning. Each passage has a vector,
//! and each note, or item that is found on its own, has one for its *summary*: here its name, description and opening.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::embedding_text::EmbeddingText;
use super::indexed_file::{FileId, IndexedFile};
use super::passages::{self, Outline};
use super::tree_index::TreeIndex;
use super::vectors::{Vector, VectorId};
use crate::model::{Model, ModelError, ModelFiles};
use crate::progress::Progress;
use crate::workspace::Layout;

/// The name under which progress is reported.
pub const TASK: &str = "Indexing notes";
/// How many vectors are made between two looks at the clock.
const BATCH: usize = 48;
/// An interrupt loses no more work than this.
const TIME_BETWEEN_SAVES: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Embedder {
    /// `None` if no model has been fetched.
    files: Option<ModelFiles>,
    /// The model is loaded when first needed.
    model: OnceLock<Result<Model, ModelError>>,
}

/// A vector that a tree lacks, and the file that has its text.
#[derive(Clone, Copy, PartialEq)]
pub struct MissingVector {
    pub file: FileId,
    pub id: VectorId,
}

impl Embedder {
    /// Finds the model that the settings of `folder` name.
    pub fn for_folder(layout: &Layout, folder: &Path) -> Self {
        let settings = layout.settings_at(folder);
        let files = ModelFiles::find(&layout.environment, settings.model.as_deref(), &settings.folder);
        Self { files, model: OnceLock::new() }
    }

    /// Returns `None` if no model has been fetched.
    pub fn model_id(&self) -> Option<u64> {
        self.files.as_ref().map(ModelFiles::id)
    }

    fn model(&self) -> Option<&Model> {
        let files = self.files.as_ref()?;
        self.model.get_or_init(|| files.load()).as_ref().ok()
    }

    /// Returns why the model could not be used, if it was needed.
    pub fn error(&self) -> Option<&ModelError> {
        self.model.get()?.as_ref().err()
    }

    /// Returns `None` if there is no working model, or it cannot read the question's script.
    pub fn embed_question(&self, text: &str) -> Option<Vector> {
        let model = self.model().filter(|model| model.can_read(text))?;
        Some(Vector::mean_of(&[model.embed_query(text).ok()?]))
    }

    /// Makes the missing vectors for about `budget`. Returns true if none is left that could be made.
    pub fn embed_missing(&self, trees: &mut [TreeIndex], budget: Duration, progress: &dyn Progress) -> bool {
        let start = Instant::now();
        for tree in trees.iter_mut() {
            // A few vectors are sooner made than looked for.
            if missing_summaries(tree).len() + missing_passages(tree).len() > BATCH {
                tree.borrow_vectors();
            }
        }
        // Every tree's summaries come first, so that search by meaning soon knows of all the notes.
        let mut work = Vec::new();
        for list_missing in [missing_summaries, missing_passages] {
            work.extend(
                trees.iter().map(list_missing).enumerate().filter(|(_, missing)| !missing.is_empty()),
            );
        }
        let total: usize = work.iter().map(|(_, missing)| missing.len()).sum();
        let mut done = 0;
        for (position, missing) in work {
            let Some(tree) = trees.get_mut(position).filter(|_| start.elapsed() < budget) else { break };
            let mut saved = Instant::now();
            for batch in missing.chunks(BATCH).take_while(|_| start.elapsed() < budget) {
                // The model has failed, so calling again would not help.
                if self.embed(tree, batch).is_none() {
                    return true;
                }
                done += batch.len();
                progress.report(TASK, done as u64, total as u64);
                if saved.elapsed() > TIME_BETWEEN_SAVES {
                    tree.save_vectors();
                    saved = Instant::now();
                }
            }
            tree.save_vectors();
        }
        done == total
    }

    /// Adds the vectors to the tree, without saving them. Returns `None` if the model fails.
    pub fn embed(&self, tree: &mut TreeIndex, missing: &[MissingVector]) -> Option<()> {
        let model = self.model()?;
        let by_file: Vec<&[MissingVector]> = missing.chunk_by(|a, b| a.file == b.file).collect();
        let mut inputs: Vec<EmbeddingText> =
            by_file.par_iter().filter_map(|missing| read_texts(tree, missing)).flatten().collect();
        let ids: Vec<VectorId> = inputs.iter().map(EmbeddingText::id).collect();
        // An id is a hash of all of an input's texts, so it is taken before this loop drops the texts in a script that
        // the model cannot read. An input that loses every text gets an empty vector, and no longer counts as missing.
        for input in &mut inputs {
            input.texts.retain(|part| model.can_read(&part.text));
        }
        let texts: Vec<&str> =
            inputs.iter().flat_map(|input| &input.texts).map(|part| part.text.as_str()).collect();
        let mut embedded = model.embed_passages(&texts).ok()?.into_iter();
        let vectors = tree.vectors_mut()?;
        // The floor is the cosine that this model gives unrelated texts. It is measured once, and saved with the
        // vectors.
        if vectors.floor.is_none() {
            vectors.floor = Some(model.floor().ok()?);
        }
        for (id, input) in ids.into_iter().zip(&inputs) {
            // A vector may be made from several texts, each with a weight that says how much it counts.
            let mut parts = Vec::new();
            for (text, vector) in input.texts.iter().zip(embedded.by_ref()) {
                parts.push(vector.iter().map(|value| value * text.weight).collect());
            }
            vectors.add(id, &Vector::mean_of(&parts));
        }
        Some(())
    }
}

/// Reads the texts of vectors that are all from one file. Returns `None` if the file has changed since it was
/// indexed.
fn read_texts(tree: &TreeIndex, missing: &[MissingVector]) -> Option<Vec<EmbeddingText>> {
    let file = tree.file(missing.first()?.file)?;
    let note = tree.read_note(file)?;
    let mask = file.mask(&note)?;
    let outline = Outline::of(&note);
    let mut wanted: FxHashSet<VectorId> = missing.iter().map(|vector| vector.id).collect();
    let mut texts = Vec::new();
    for document in &file.documents {
        if wanted.remove(&document.summary_vector_id) {
            texts.push(EmbeddingText::summary(&note, &mask, document.item));
        }
        if !document.passage_vectors().any(|id| wanted.contains(&id)) {
            continue;
        }
        for (passage, indexed) in passages::split(&note, document.span(&note)).iter().zip(&document.passages)
        {
            if indexed.vector.is_some_and(|id| wanted.remove(&id)) {
                texts.extend(EmbeddingText::passage(&note, &mask, &outline.context(passage), passage.span));
            }
        }
    }
    Some(texts)
}

/// Returns the summary vectors that the tree lacks. Indexes and templates get no vectors at all, as they have no
/// `embedded_documents`.
pub fn missing_summaries(tree: &TreeIndex) -> Vec<MissingVector> {
    missing_vectors(tree, |file| file.embedded_documents().iter().map(|document| document.summary_vector_id))
}

/// Returns the passage vectors that the tree lacks. A short note's only passage is left out, as it shares the summary's
/// vector.
pub fn missing_passages(tree: &TreeIndex) -> Vec<MissingVector> {
    missing_vectors(tree, |file| {
        let documents = file.embedded_documents().iter();
        documents
            .flat_map(|document| document.passage_vectors().filter(|id| *id != document.summary_vector_id))
    })
}

/// Returns each of the ids that has no vector, once. Current notes come first, and of these the newest, as the time may
/// run out.
fn missing_vectors<'a, Ids: Iterator<Item = VectorId>>(
    tree: &'a TreeIndex,
    ids_of: impl Fn(&'a IndexedFile) -> Ids,
) -> Vec<MissingVector> {
    let Some(vectors) = tree.vectors() else { return Vec::new() };
    let mut files: Vec<&IndexedFile> = tree.files().iter().collect();
    files.sort_by_key(|file| (file.status, Reverse(file.date)));
    let mut seen = FxHashSet::default();
    let mut missing = Vec::new();
    for file in files {
        let ids = ids_of(file).filter(|id| !vectors.has(*id) && seen.insert(*id));
        missing.extend(ids.map(|id| MissingVector { file: file.id, id }));
    }
    missing
}
