//! Finds the passages that name a file or folder, for `search --about` and for the hook after a file is used.
//!
//! A *tail* is a path without some of its first folders: `db/pool.ts` and `pool.ts` are tails of `src/db/pool.ts`. A
//! `Term` is the hash under which a mention of a file or folder was indexed. A *document* is a whole note, or one item
//! of a dialect whose items are found one by one, such as an atom.

use std::path::Path;

use super::indexed_file::Document;
use super::terms::{Class, Term, tails};
use crate::disk::Stamp;
use crate::syntax::paths::with_forward_slashes;
use crate::syntax::words::is_among;

/// Very common names of files and folders. A tail made only of these, such as `src/index.ts`, points to no one file.
const COMMON_STEMS: &str = "__init__ agents api app base build cargo changelog claude cli client common config constants \
    core error errors helpers index init layout lib main memory mod model models package page readme route routes \
    schema server service settings setup skill src style styles test tests types util utils views";

/// The ways in which a note may write a path: whole, or any tail of it.
pub struct About {
    /// The longest first.
    tails: Vec<Tail>,
}

struct Tail {
    term: Term,
    /// How many of the path's parts it has: 2 for `db/pool.ts`.
    parts: usize,
}

impl About {
    /// Collects the tails that tell the absolute `path` from other paths. A tail of common names, such as
    /// `src/index.ts`, is kept only if it is the whole path from the top of `project`.
    pub fn new(project: &Path, path: &Path) -> Self {
        let whole = with_forward_slashes(path);
        let is_at_top = path.parent() == Some(project);
        let may_be_folder = Stamp::of_file(path).is_none();
        let is_common = |part: &str| is_among(part.split('.').next().unwrap_or_default(), COMMON_STEMS);
        let is_distinctive = |tail: &&str| project.join(tail) == path || !tail.split('/').all(is_common);
        let mut distinctive = Vec::new();
        for tail in tails(&whole).filter(is_distinctive) {
            let parts = tail.split('/').count();
            distinctive.push(Tail { term: Class::File.term(tail), parts });
            // A lone folder name in a note, as the `db` of `db/pool.ts`, is taken to mean the folder at the
            // project's top.
            if may_be_folder && (parts > 1 || is_at_top) {
                distinctive.push(Tail { term: Class::Folder.term(tail), parts });
            }
        }
        Self { tails: distinctive }
    }

    pub fn is_named_in(&self, document: &Document) -> bool {
        self.tails.iter().any(|tail| document.has(tail.term))
    }

    /// Returns the position of each passage that names the path, with a score. A fuller path scores higher, and so
    /// does a document that names it more often for its length. A mention in the front matter counts for the first
    /// passage.
    pub fn passages_naming(&self, document: &Document) -> Vec<(usize, f32)> {
        /// The word count of a typical document. A longer document needs more mentions to reach the same score.
        const USUAL_WORDS: f32 = 200.0;
        let is_named = |tail: &&Tail| document.has(tail.term);
        let Some(&Tail { term, parts }) = self.tails.iter().find(is_named) else { return Vec::new() };
        let mentions: f32 = document.occurrences(term).map(|found| found.frequency).sum();
        // The fraction is below 1, so it only orders the documents that give equally much of the path.
        let score = parts as f32 + mentions / (mentions + 1.0 + document.word_count() / USUAL_WORDS);
        document.occurrences(term).map(|found| (found.passage.unwrap_or(0), score)).collect()
    }
}
