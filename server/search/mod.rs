//! Finds the passages of memory that answer a question, by their words and by their meaning.
//!
//! A `Searcher` holds a `TreeIndex` for each tree, and that an `IndexedFile` for each note. A file has one or more
//! *documents*: the whole note, or each item of a dialect that is found item by item. A document is cut into
//! *passages*. `rank` scores every passage, `order` applies the filters and the notes' statuses, and `hit` reads the
//! few notes that are shown.
//!
//! A command opens a `Searcher`, a server keeps a `LiveSearcher`, and the hook uses `Recall`.

mod about;
mod bm25;
mod dates;
mod embedder;
mod embedding_text;
mod filters;
mod hit;
mod indexed_file;
mod language;
mod live;
mod order;
mod pairs;
mod passages;
mod query;
mod rank;
mod recall;
mod related;
mod related_cards;
mod searcher;
mod source;
mod terms;
#[cfg(test)]
mod tests;
mod tree_index;
mod vectors;

pub use dates::{WrittenDate, written_date};
pub use filters::Filters;
pub use hit::Hit;
pub use live::{CorpusCopy, LiveSearcher};
pub use recall::Recall;
pub use related_cards::{closely_related, most_similar, similarity};
#[cfg(feature = "fuzzing")]
pub use searcher::search_cache_bytes;
pub use searcher::{Corpus, GitTimeouts, Question, Searcher};
