//! Search and review for the two long-running servers, MCP and the viewer. `LiveMemory` keeps their workspace current,
//! and `LiveSearcher` indexes it on a thread of its own. Results are cut down to the notes that a server may show to
//! its client, which `find_served` decides.

use std::sync::Arc;
use std::time::Duration;

use super::error::Result;
use super::live_memory::LiveMemory;
use super::review::{Review, Worklist};
use super::search::corpus_of;
use crate::ops::lookup::find_served;
use crate::search::{CorpusCopy, GitTimeouts, Hit, LiveSearcher, Question, Searcher};

/// How long a review may spend making vectors. That is enough for the few notes that are new since the last review.
const REVIEW_INDEXING_TIMEOUT: Duration = Duration::from_millis(300);

pub struct LiveSearch {
    memory: Arc<LiveMemory>,
    searcher: LiveSearcher,
}

impl LiveSearch {
    /// Starts the indexing in the background. Here and below, `()` stands for a progress display that shows nothing.
    pub fn start(memory: Arc<LiveMemory>) -> Self {
        let for_thread = memory.clone();
        // The copy fails while the settings are broken. The thread drops that error, and the next `find` returns it.
        let searcher = LiveSearcher::start(move || copy_corpus(&for_thread).ok(), ());
        Self { memory, searcher }
    }

    /// Returns the best hits, or with no words the newest notes. Paths are named from the project's top.
    pub fn find(&self, question: &Question) -> Result<Vec<Hit>> {
        let mut hits = self.searcher.search(&copy_corpus(&self.memory)?, question);
        self.memory.ask(|scope| {
            hits.retain(|hit| find_served(scope, &hit.file).is_some());
            Ok(hits)
        })
    }

    /// Whether there is a model, with which search goes by meaning as well as by words.
    pub fn has_model(&self) -> bool {
        self.searcher.has_model()
    }

    /// Returns the list of `memls review`: what in memory needs a decision. An item is left out unless all of its notes
    /// may be shown.
    pub fn review(&self) -> Result<Worklist> {
        self.memory.ask_on_copy(|scope| {
            // The review opens its own searcher, which reads the vectors from the cache. Using `self.searcher` would
            // keep searches waiting.
            let mut searcher = Searcher::open(corpus_of(scope), GitTimeouts::SERVER, &());
            searcher.embed(REVIEW_INDEXING_TIMEOUT, &());
            let mut worklist = Review::default().list(scope, &searcher, &())?;
            worklist
                .items
                .retain(|item| item.notes.iter().all(|note| find_served(scope, &note.file).is_some()));
            Ok(worklist)
        })
    }
}

/// Copies the trees to search, so that indexing and searching do not hold the lock on the workspace.
fn copy_corpus(memory: &LiveMemory) -> Result<CorpusCopy> {
    memory.ask(|scope| {
        let workspace = scope.workspace.copy_of_trees();
        Ok(CorpusCopy { workspace, cwd: memory.project().to_owned(), paths: scope.paths.clone() })
    })
}
