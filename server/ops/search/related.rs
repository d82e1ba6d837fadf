//! Finds the notes that are on the same subject as another.

use std::path::Path;

use super::searcher::Searcher;
use crate::search::{Filters, Found, Hit, Query, in_order, query_like};

impl Searcher {
    /// Returns the notes most like this one: by meaning where vectors are loaded, and else by words.
    pub fn related(&self, path: &Path, most: usize, base: &Path) -> Vec<Hit> {
        let Some((query, mut found)) = self.alike(path, Filters::default()) else { return Vec::new() };
        found.retain(|it| it.matched.is_related());
        self.hits(&found, &query, most, base)
    }

    /// Whether `related` would go by meaning for this note.
    pub fn has_vector(&self, path: &Path) -> bool {
        self.trees
            .iter()
            .map(|tree| &tree.collection)
            .any(|tree| tree.rows_at(path).first().is_some_and(|row| tree.vectors.has(row.gist)))
    }

    /// Returns the query that stands for the note, and all that has anything in common with it, the best first.
    pub(super) fn alike(&self, path: &Path, filters: Filters) -> Option<(Query, Vec<Found<'_>>)> {
        let (tree, row) =
            self.trees.iter().find_map(|it| Some((it, it.collection.rows_at(path).first()?)))?;
        let note = tree.note(row.file)?;
        let query = query_like(&note, &row.mask(&note)?);
        let meaning = tree.collection.vectors.get(row.gist);
        let others =
            self.score(&query, meaning.as_ref()).into_iter().filter(|it| it.score > 0.0 && !it.row.is_list);
        let found = in_order(others, &Filters { except: Some(path.to_owned()), ..filters });
        Some((query, found))
    }
}
