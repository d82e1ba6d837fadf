//! Search and review for the two long-running servers, MCP and the viewer. `LiveMemory` keeps their workspace current,
//! and `LiveSearcher` indexes it on a thread of its own. Results are cut down to the notes that a server may show to
//! its client, which `find_served` decides.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::watch;

use super::error::Result;
use super::live_memory::LiveMemory;
use super::review::{Review, Worklist};
use super::search::corpus_of;
use crate::ops::lookup::find_served;
use crate::progress::Progress;
use crate::search::{Answer, CorpusCopy, GitTimeouts, LiveSearcher, Question, Searcher};

/// How long a review may spend making vectors. That is enough for the few notes that are new since the last review.
const REVIEW_INDEXING_TIMEOUT: Duration = Duration::from_millis(300);

pub struct LiveSearch {
    memory: Arc<LiveMemory>,
    searcher: LiveSearcher,
    indexing_end: IndexingEnd,
}

/// Signals the end of indexing, if some search has had a partial answer. Every search starts a round of indexing, so a
/// signal after each round would make a page that searches again on the signal do so for ever.
#[derive(Clone, Default)]
struct IndexingEnd {
    is_awaited: Arc<AtomicBool>,
    signal: watch::Sender<()>,
}

impl Progress for IndexingEnd {
    fn report(&self, _task: &'static str, _done: u64, total: u64) {
        // A `LiveSearcher` ends each round with a report of 0 of 0.
        if total == 0 && self.is_awaited.swap(false, Ordering::SeqCst) {
            self.signal.send_replace(());
        }
    }
}

impl LiveSearch {
    /// Starts the indexing in the background.
    pub fn start(memory: Arc<LiveMemory>) -> Self {
        let for_thread = memory.clone();
        let indexing_end = IndexingEnd::default();
        // The copy fails while the settings are broken. The thread drops that error, and the next `find` returns it.
        let searcher = LiveSearcher::start(move || copy_corpus(&for_thread).ok(), indexing_end.clone());
        Self { memory, searcher, indexing_end }
    }

    /// Returns the best hits, or with no words the newest notes. Paths are named from the project's top.
    pub fn find(&self, question: &Question) -> Result<Answer> {
        let mut answer = self.searcher.search(&copy_corpus(&self.memory)?, question);
        if answer.is_partial {
            self.indexing_end.is_awaited.store(true, Ordering::SeqCst);
            // The indexing may have ended since the search, and then only another round sends the signal.
            self.searcher.wake();
        }
        self.memory.ask(|scope| {
            answer.hits.retain(|hit| find_served(scope, &hit.file).is_some());
            Ok(answer)
        })
    }

    /// Returns a channel that is signalled when a search that had a partial answer can have a whole one.
    pub fn indexing_ends(&self) -> watch::Receiver<()> {
        self.indexing_end.signal.subscribe()
    }

    /// Returns the list of `memls review`: what in memory needs a decision. An item is left out unless all of its notes
    /// may be shown.
    pub fn review(&self) -> Result<Worklist> {
        self.memory.ask_on_copy(|scope| {
            // The review opens its own searcher, which reads the vectors from the cache. Using `self.searcher` would
            // keep searches waiting. `&()` reports no progress.
            let mut searcher = Searcher::open(corpus_of(scope), GitTimeouts::SERVER, &());
            searcher.embed(REVIEW_INDEXING_TIMEOUT, &());
            let mut worklist = Review::default().list(scope, &searcher, &())?;
            for items in [&mut worklist.items, &mut worklist.dismissed] {
                items.retain(|item| item.notes.iter().all(|note| find_served(scope, &note.file).is_some()));
            }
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
