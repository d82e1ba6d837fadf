//! The `Searcher` beside the engine, and the thread that gives notes their vectors. Both start with the first search.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use super::progress::Indexing;
use super::session::Session;
use crate::engine::{Engine, Event, Scope};
use crate::ops::search::{Question, Searcher};
use crate::search::Hit;

/// Enough for the few notes that are new since the last search. The rest rank by words until their turn.
const TIME_BEFORE_A_SEARCH: Duration = Duration::from_millis(300);
/// How long the background thread keeps a search waiting.
const TURN_TIMEOUT: Duration = Duration::from_millis(500);
/// A hover that would wait longer for the finder goes by words.
const WAIT_IN_A_HOVER: Duration = Duration::from_millis(20);

/// Its methods block, so call them off the thread that reads the client's messages.
pub struct EditorSearch {
    engine: Arc<Engine<Session>>,
    /// Take this lock before the engine's, never after it.
    searcher: Mutex<Searcher>,
    indexing: Indexing,
    wake: SyncSender<()>,
}

impl EditorSearch {
    pub fn start(engine: Arc<Engine<Session>>, indexing: Indexing) -> Arc<Self> {
        let (wake, woken) = sync_channel(1);
        let searcher = Arc::new(Self { engine, searcher: Mutex::default(), indexing, wake });
        let weak = Arc::downgrade(&searcher);
        std::thread::spawn(move || {
            while let Some(searcher) = woken.recv().ok().and_then(|()| weak.upgrade()) {
                searcher.fill();
            }
        });
        searcher
    }

    pub fn search(&self, question: &Question) -> Vec<Hit> {
        // The editor may have added a folder just now, for the sake of this search.
        self.engine.catch_up();
        let mut searcher = self.searcher.lock();
        let base = self.refresh(&mut searcher, question.about.as_deref());
        let is_by_meaning = !question.lexical && !question.words.trim().is_empty();
        if is_by_meaning && !self.indexing.is_running() && !searcher.embed(TIME_BEFORE_A_SEARCH, &()) {
            self.wake();
        }
        searcher.search(question, &base)
    }

    /// Returns the notes nearest in meaning. `None` if this one has no vector, or the finder is busy.
    pub fn related(&self, note: &Path, most: usize) -> Option<Vec<PathBuf>> {
        let searcher =
            self.searcher.try_lock_for(WAIT_IN_A_HOVER).filter(|searcher| searcher.has_vector(note))?;
        Some(searcher.related(note, most, note).into_iter().map(|hit| hit.file).collect())
    }

    /// Has the background thread take in what changed. It returns at once.
    pub fn wake(&self) {
        // If the channel is full, the thread has been told already.
        _ = self.wake.try_send(());
    }

    fn fill(&self) {
        let mut searcher = self.searcher.lock();
        self.refresh(&mut searcher, None);
        while !searcher.embed(TURN_TIMEOUT, &self.indexing) {
            MutexGuard::bump(&mut searcher);
        }
        searcher.complete();
        self.indexing.finish();
    }

    /// Hands the finder all of the memory. Returns the workspace folder that holds `file`, or else the first.
    fn refresh(&self, searcher: &mut Searcher, file: Option<&Path>) -> PathBuf {
        // Cataloguing a large tree takes far longer than copying it, and no keystroke may wait for that.
        let (workspace, base, paths) = self.engine.with(|Session { live, .. }| {
            live.read_edits();
            live.workspace.update_reach();
            (live.workspace.copy_of_trees(), live.scope(file).cwd.to_owned(), live.scope(None).paths)
        });
        self.engine.send(Event::Wake);
        searcher.refresh(&Scope::new(&workspace, &base, paths));
        base
    }
}
