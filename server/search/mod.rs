//! Finds the passages of memory that answer a question, by their words and by their meaning.
//!
//! A `Searcher` holds a `TreeIndex` for each tree, and each `TreeIndex` holds an `IndexedFile` for each note. A file
//! has one or more *documents*: the whole note, or each item of a dialect that is found item by item. A document is
//! cut into *passages*. `rank` scores every passage, `order` applies the filters and the notes' statuses, and `hit`
//! reads the few notes that are shown.
//!
//! A command opens a `Searcher`, a server keeps a `LiveSearcher`, and the hook uses `Recall`.
//!
//! | Module | Job |
//! |---|---|
//! | `language` | Tells a text's language, and has its stop words and stemmer |
//! | `terms` | Turns words, identifiers and paths into *terms*, the hashes that are looked up |
//! | `passages` | Cuts a note into passages |
//! | `dates` | Reads the date that a note gives itself |
//! | `source` | Decides what may be indexed of a note |
//! | `embedding_text` | Chooses the text that the sentence model is given |
//! | `vectors` | Keeps the model's vectors, and compares them |
//! | `indexed_file` | What is kept of one note |
//! | `tree_index` | What is kept of one tree, and its cache |
//! | `embedder` | Runs the model on the question and on the passages that lack a vector |
//! | `query` | The terms of a question |
//! | `about` | Finds the passages that name a path |
//! | `bm25` | Scores a text by its words |
//! | `rank` | Joins the scores by words and by meaning, and holds the thresholds |
//! | `filters` | Narrows a search by label, date and place |
//! | `order` | Chooses and sorts the results |
//! | `hit` | A result as it is shown |
//! | `hit_text` | Takes the texts of a result out of its note |
//! | `lead_in` | Finds the headings and the introduction that a line stands under |
//! | `searcher` | Answers a question over several trees |
//! | `live` | Keeps a searcher current in a server |
//! | `recall` | The hook's searches |
//! | `sessions` | Searches what was said in agents' sessions |
//! | `errors` | Finds the passages that quote a command's error |
//! | `relevance` | Finds the typed notes that are due at a start, a prompt or a file |
//! | `passage_id` | Names a passage without its text |
//! | `statement` | Tells whether memory already says what a sentence says |
//! | `pairs` | Finds the close pairs among many vectors |
//! | `related` | Finds the notes on the same subject as a given note |
//! | `related_cards` | Finds related notes from cards alone, with nothing indexed |

mod about;
mod bm25;
mod dates;
mod embedder;
mod embedding_text;
mod errors;
mod filters;
mod hit;
mod hit_text;
mod indexed_file;
mod language;
mod lead_in;
mod live;
mod order;
mod pairs;
mod passage_id;
mod passages;
mod query;
mod rank;
mod recall;
mod related;
mod related_cards;
mod relevance;
mod searcher;
mod sessions;
mod source;
mod statement;
mod terms;
#[cfg(test)]
mod tests;
mod tree_index;
mod vectors;

pub use dates::{WrittenDate, written_date};
pub use errors::{ErrorOutput, passage_quoting};
pub use filters::Filters;
pub use hit::Hit;
pub use language::Language;
pub use live::{Answer, CorpusCopy, LiveSearcher};
pub use pairs::EmbeddedPassage;
pub use passage_id::PassageId;
pub use recall::{Listener, Recall};
pub use related::ClosePairs;
pub use related_cards::{closely_related, most_similar, similarity};
pub use relevance::Occasion;
#[cfg(feature = "fuzzing")]
pub use searcher::search_cache_bytes;
pub use searcher::{Corpus, GitTimeouts, Question, Searcher};
pub use sessions::{SessionHit, search_sessions};
pub use statement::{Likeness, Statement};
pub use terms::{Term, stem_terms};
