//! Finds notes and entries: passages are catalogued, scored by words and by meaning, and then judged by their status.

mod about;
mod catalog;
pub mod embedding_text;
mod filters;
mod hit;
mod neighbours;
mod pairs;
mod passage;
mod query;
mod rank;
mod similar;
mod terms;
#[cfg(test)]
mod tests;
mod vectors;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

pub use about::About;
pub use catalog::{Catalog, Row};
pub use embedding_text::EmbeddingText;
pub use filters::Filters;
pub use hit::Hit;
pub use neighbours::neighbours;
pub use pairs::{Pair, close_pairs};
pub use query::Query;
pub use rank::{Scored, score_all};
use rustc_hash::FxHashSet;
pub use similar::{have_same_words, most_similar, query_like, similarity};
pub use vectors::{Vector, Vectors};

/// One tree, ready to be searched.
#[derive(Default)]
pub struct Collection {
    pub root: PathBuf,
    /// In order of their paths' bytes.
    pub files: Vec<PathBuf>,
    pub catalog: Catalog,
    pub vectors: Vectors,
}

/// A passage that was found, and the one that is shown for it: itself, or its successor.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub matched: Scored<'a>,
    pub shown: &'a Row,
}

impl Collection {
    pub fn path_of(&self, row: &Row) -> &Path {
        self.files.get(row.file).unwrap_or(&self.root)
    }

    pub fn rows_at(&self, path: &Path) -> &[Row] {
        let file = self.files.binary_search_by(|it| it.as_os_str().cmp(path.as_os_str()));
        file.map(|file| self.catalog.rows_of(file)).unwrap_or_default()
    }
}

impl<'a> Scored<'a> {
    /// Returns the passage if it names the path, scored by how well it does.
    pub fn about(self, about: &About) -> Option<Self> {
        let score = about.score(&self.collection.catalog, self.row)?;
        Some(Self { score: if self.score > 0.0 { self.score } else { score }, ..self })
    }

    /// Applies the policy on status: a superseded note gives way to its successor, and a retired one is left out.
    fn found(self, filters: &Filters) -> Option<Found<'a>> {
        let file = if filters.all { self.row.file } else { self.row.in_force? };
        let shown =
            if file == self.row.file { self.row } else { self.collection.catalog.rows_of(file).first()? };
        filters.allow(self.collection, shown).then_some(Found { matched: self, shown })
    }
}

impl Found<'_> {
    pub fn path(&self) -> &Path {
        self.matched.collection.path_of(self.shown)
    }
}

/// Returns what is shown for the passages, each once: the best first, and of equals the newest.
pub fn in_order<'a>(passages: impl IntoIterator<Item = Scored<'a>>, filters: &Filters) -> Vec<Found<'a>> {
    let mut found: Vec<Found> = passages.into_iter().filter_map(|it| it.found(filters)).collect();
    let newest = |it: &Found| Reverse(it.shown.date);
    found.sort_by(|a, b| b.matched.score.total_cmp(&a.matched.score).then(newest(a).cmp(&newest(b))));
    let mut seen = FxHashSet::default();
    found.retain(|it| seen.insert(std::ptr::from_ref(it.shown)));
    found
}
