//! What a review asks of the search: which notes are close in meaning, and how old each is.

use std::path::Path;

use jiff::civil::Date;

use super::searcher::Searcher;
use crate::note::PublicText;
use crate::ops::Warning;
use crate::search::{Collection, Pair, Row, Vector, close_pairs};

impl Searcher {
    /// Returns the pairs among `paths` whose cosine is `least` or more, the closest first, and how many notes have
    /// no vector yet. A file of many entries has no one subject, and is in no pair.
    pub fn close_pairs(&self, paths: &[&Path], least: f32) -> (Vec<Pair>, usize) {
        let Some(floor) = self.trees.iter().find_map(|tree| tree.collection.vectors.floor) else {
            return (Vec::new(), if self.has_model() { paths.len() } else { 0 });
        };
        let mut missing = 0;
        let vector_of = |path: &&Path| match self.rows_at(path) {
            Some((collection, [row])) => {
                missing += usize::from(!collection.vectors.has(row.gist));
                collection.vectors.get(row.gist).unwrap_or_default()
            }
            _ => Vector::default(),
        };
        let vectors: Vec<Vector> = paths.iter().map(vector_of).collect();
        (close_pairs(&vectors, floor, least), missing)
    }

    /// Returns the latest date that the note gives, or else the day on which it changed.
    pub fn date_of(&self, path: &Path) -> Option<Date> {
        self.rows_at(path)?.1.iter().filter_map(|row| row.date).max()
    }

    pub fn has_model(&self) -> bool {
        self.meaning.has_model() && self.meaning.failure().is_none()
    }

    pub fn model_warning(&self) -> Option<Warning> {
        self.meaning.failure().map(|it| Warning::ModelFailed(PublicText::from_outside(it)))
    }

    fn rows_at(&self, path: &Path) -> Option<(&Collection, &[Row])> {
        let mut found = self.trees.iter().map(|tree| (&tree.collection, tree.collection.rows_at(path)));
        found.find(|(_, rows)| !rows.is_empty())
    }
}
