//! Finds the passages that name a file or folder.

use std::path::Path;

use super::catalog::{Catalog, Row};
use super::terms::{Class, Term, tails};
use crate::syntax::paths::with_forward_slashes;
use crate::syntax::words::is_among;

/// Names that so many files and folders have that a tail made only of them points to no file.
const COMMON_STEMS: &str = "__init__ agents api app base build cargo changelog claude cli client common config constants \
    core error errors helpers index init layout lib main memory mod model models package page readme route routes \
    schema server service settings setup skill src style styles test tests types util utils views";

/// The ways in which a note may write a path: whole, or any tail of it.
pub struct About {
    /// Each with how many of the path's parts it has, the longest first.
    terms: Vec<(Term, usize)>,
}

impl About {
    /// `path` is absolute.
    pub fn new(project: &Path, path: &Path) -> Self {
        let whole = with_forward_slashes(path);
        let is_at_top = path.parent() == Some(project);
        let is_common = |part: &str| is_among(part.split('.').next().unwrap_or_default(), COMMON_STEMS);
        let is_telling = |tail: &&str| project.join(tail) == path || !tail.split('/').all(is_common);
        let mut terms = Vec::new();
        for tail in tails(&whole).filter(is_telling) {
            let parts = tail.split('/').count();
            terms.push((Class::File.term(tail), parts));
            if parts > 1 || is_at_top {
                terms.push((Class::Folder.term(tail), parts));
            }
        }
        Self { terms }
    }

    /// Returns `None` if the row does not name the path. A fuller path, and more mentions, score higher.
    pub(super) fn score(&self, catalog: &Catalog, row: &Row) -> Option<f32> {
        self.terms.iter().find_map(|&(term, parts)| {
            let mentions = catalog.frequency(row, term)?;
            Some(parts as f32 + mentions / (mentions + 1.0 + row.length / 200.0))
        })
    }
}
