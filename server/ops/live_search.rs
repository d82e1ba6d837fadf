//! Search for a server: one `Searcher` beside the engine, and a thread that gives notes their vectors meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use super::error::Result;
use super::live_memory::LiveMemory;
use super::review::{Review, Worklist};
use super::search::{Question, Searcher};
use crate::engine::Scope;
use crate::ops::lookup::find_served;
use crate::search::Hit;

/// Enough for the few notes that are new since the last search. The rest rank by words until their turn.
const TIME_BEFORE_A_SEARCH: Duration = Duration::from_millis(300);
/// How long the background thread keeps a search waiting.
const TURN_TIMEOUT: Duration = Duration::from_millis(500);

const GIT_TIMEOUT: Duration = Duration::from_millis(500);

pub struct LiveSearch {
    memory: Arc<LiveMemory>,
    /// Take this lock before the engine's, never after it.
    searcher: Arc<Mutex<Searcher>>,
    /// While the background thread has many vectors to make, a search does not wait for any.
    is_indexing: Arc<AtomicBool>,
    /// Tells the background thread that there may be work. The thread ends when this is dropped.
    wake: SyncSender<()>,
}

impl LiveSearch {
    pub fn start(memory: Arc<LiveMemory>) -> Self {
        let (wake, woken) = sync_channel(1);
        let search =
            Self { memory: memory.clone(), searcher: Arc::default(), is_indexing: Arc::default(), wake };
        let (searcher, is_indexing) = (search.searcher.clone(), search.is_indexing.clone());
        std::thread::spawn(move || {
            loop {
                let mut searcher = searcher.lock();
                // Broken settings are reported to the next search.
                let refreshed = memory.with_copy(|scope| refresh(&mut searcher, scope));
                let is_done = refreshed.is_err() || searcher.embed(TURN_TIMEOUT, &());
                is_indexing.store(!is_done, Ordering::Relaxed);
                if is_done {
                    searcher.complete();
                }
                MutexGuard::unlock_fair(searcher);
                if is_done {
                    let Ok(()) = woken.recv() else { return };
                    // The search that woke this thread may be the first of a few keystrokes.
                    std::thread::sleep(TURN_TIMEOUT);
                }
            }
        });
        search
    }

    /// Returns the best hits, or with no words the newest notes. Paths are named from the project's top.
    pub fn find(&self, question: &Question) -> Result<Vec<Hit>> {
        let mut searcher = self.searcher.lock();
        self.memory.ask(|scope| refresh(&mut searcher, scope))?;
        if !question.lexical && !question.words.is_empty() && !self.is_indexing.load(Ordering::Relaxed) {
            searcher.embed(TIME_BEFORE_A_SEARCH, &());
        }
        // The thread does the rest, and writes the cache. If the channel is full, it has been told already.
        _ = self.wake.try_send(());
        let mut hits = searcher.search(question, self.memory.project());
        self.memory.ask(|scope| {
            hits.retain(|hit| find_served(scope, &hit.file).is_some());
            Ok(hits)
        })
    }

    pub fn has_model(&self) -> bool {
        self.searcher.lock().has_model()
    }

    pub fn review(&self) -> Result<Worklist> {
        self.memory.with_copy(|scope| {
            // A finder of its own reads the vectors from the cache, and keeps no search waiting.
            let mut searcher = Searcher::default();
            searcher.refresh(scope);
            searcher.embed(TIME_BEFORE_A_SEARCH, &());
            let mut worklist = Review::default().list(scope, &searcher, &())?;
            worklist
                .items
                .retain(|item| item.notes.iter().all(|note| find_served(scope, &note.file).is_some()));
            Ok(worklist)
        })
    }
}

fn refresh(searcher: &mut Searcher, scope: &Scope) -> Result<()> {
    searcher.refresh(scope);
    searcher.wait_for_git(&scope.workspace.layout, GIT_TIMEOUT);
    Ok(())
}
