//! Search for a server: one `Finder` beside the engine, and a thread that gives notes their vectors meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use super::browse::read_note::find_served;
use super::error::Result;
use super::live_memory::LiveMemory;
use super::review::{Review, Worklist};
use super::search::{Finder, Question};
use crate::engine::Scope;
use crate::search::Hit;

/// Enough for the few notes that are new since the last search. The rest rank by words until their turn.
const TIME_BEFORE_A_SEARCH: Duration = Duration::from_millis(300);
/// How long the background thread keeps a search waiting.
const TIME_FOR_A_TURN: Duration = Duration::from_millis(500);

const TIME_FOR_GIT: Duration = Duration::from_millis(500);

pub struct LiveSearch {
    memory: Arc<LiveMemory>,
    /// Take this lock before the engine's, never after it.
    finder: Arc<Mutex<Finder>>,
    /// While the background thread has many vectors to make, a search does not wait for any.
    is_indexing: Arc<AtomicBool>,
    /// Tells the background thread that there may be work. The thread ends when this is dropped.
    wake: SyncSender<()>,
}

impl LiveSearch {
    pub fn start(memory: Arc<LiveMemory>) -> Self {
        let (wake, woken) = sync_channel(1);
        let search =
            Self { memory: memory.clone(), finder: Arc::default(), is_indexing: Arc::default(), wake };
        let (finder, is_indexing) = (search.finder.clone(), search.is_indexing.clone());
        std::thread::spawn(move || {
            loop {
                let mut finder = finder.lock();
                // Broken settings are reported to the next search.
                let refreshed = memory.ask_slowly(|scope| refresh(&mut finder, scope));
                let is_done = refreshed.is_err() || finder.embed(TIME_FOR_A_TURN, &());
                is_indexing.store(!is_done, Ordering::Relaxed);
                if is_done {
                    finder.complete();
                }
                MutexGuard::unlock_fair(finder);
                if is_done {
                    let Ok(()) = woken.recv() else { return };
                    // The search that woke this thread may be the first of a few keystrokes.
                    std::thread::sleep(TIME_FOR_A_TURN);
                }
            }
        });
        search
    }

    /// Returns the best hits, or with no words the newest notes. Paths are named from the project's top.
    pub fn find(&self, question: &Question) -> Result<Vec<Hit>> {
        let mut finder = self.finder.lock();
        self.memory.ask(|scope| refresh(&mut finder, scope))?;
        if !question.lexical && !question.words.is_empty() && !self.is_indexing.load(Ordering::Relaxed) {
            finder.embed(TIME_BEFORE_A_SEARCH, &());
        }
        // The thread does the rest, and writes the cache. If the channel is full, it has been told already.
        _ = self.wake.try_send(());
        let mut hits = finder.search(question, self.memory.project());
        self.memory.ask(|scope| {
            hits.retain(|hit| find_served(scope, &hit.file).is_some());
            Ok(hits)
        })
    }

    pub fn has_model(&self) -> bool {
        self.finder.lock().has_model()
    }

    pub fn review(&self) -> Result<Worklist> {
        self.memory.ask_slowly(|scope| {
            // A finder of its own reads the vectors from the cache, and keeps no search waiting.
            let mut finder = Finder::default();
            finder.refresh(scope);
            finder.embed(TIME_BEFORE_A_SEARCH, &());
            let mut worklist = Review::default().list(scope, &finder, &())?;
            worklist
                .items
                .retain(|item| item.notes.iter().all(|note| find_served(scope, &note.file).is_some()));
            Ok(worklist)
        })
    }
}

fn refresh(finder: &mut Finder, scope: &Scope) -> Result<()> {
    finder.refresh(scope);
    finder.wait_for_git(&scope.workspace.layout, TIME_FOR_GIT);
    Ok(())
}
