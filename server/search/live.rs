//! Search in a server: the editor's, MCP's and the viewer's. It keeps one `Searcher` in step with the memory, and a
//! thread that makes the missing vectors and writes the cache meanwhile.
//!
//! The vectors come from the sentence model, and let a search go by meaning. To *embed* a text is to make its vector.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use super::embedder::TASK;
use super::hit::Hit;
use super::language::{composed, without_accents};
use super::query::Query;
use super::searcher::{Corpus, GitTimeouts, Question, Searcher};
use crate::note::{Mask, Note};
use crate::progress::Progress;
use crate::syntax::Span;
use crate::syntax::text::strip_prefix_any_case;
use crate::syntax::words::{is_cjk, words};
use crate::workspace::{Workspace, parallel_map};

/// How long a search may first spend on embedding: enough for the few notes that are new since the last search. The
/// rest rank by words until the background thread reaches them.
const TIME_BEFORE_A_SEARCH: Duration = Duration::from_millis(300);
/// How long the background thread embeds in one *turn*, during which it holds the lock and a search must wait.
const TURN_TIMEOUT: Duration = Duration::from_millis(500);
/// A hover that would wait longer for the searcher goes without it.
const HOVER_TIMEOUT: Duration = Duration::from_millis(20);

/// A server's memory as it was at one moment. Indexing takes far longer than copying, and no other request of the
/// server may wait for it.
pub struct CorpusCopy {
    pub workspace: Workspace,
    /// The folder from which hits are named.
    pub cwd: PathBuf,
    /// Each tree that has a note at or under one of these paths is searched.
    pub paths: Vec<PathBuf>,
}

/// What a search found, and how well it could look.
pub struct Answer {
    pub hits: Vec<Hit>,
    /// Whether there is a model, with which search goes by meaning as well as by words.
    pub has_model: bool,
    /// Whether some notes had no vector yet and were ranked by their words alone, so that better hits may be missing.
    pub is_partial: bool,
}

/// Its methods block, so call them off the thread that reads the client's messages.
pub struct LiveSearcher {
    shared: Arc<Shared>,
    /// Tells the background thread that there may be work. The thread ends when this is dropped.
    wake: SyncSender<()>,
}

#[derive(Default)]
struct Shared {
    searcher: Mutex<Searcher>,
    /// While the background thread has many vectors to make, a search does not wait for any.
    is_indexing: AtomicBool,
}

impl CorpusCopy {
    fn corpus(&self) -> Corpus<'_> {
        // A server has read all of its trees, so none is known only by a listing of its files.
        Corpus { workspace: &self.workspace, listed: &[], cwd: &self.cwd, paths: &self.paths }
    }
}

impl LiveSearcher {
    /// Starts to index in the background. `copy_corpus` returns the memory as it is when called, or `None` while it
    /// cannot be read.
    pub fn start(
        copy_corpus: impl Fn() -> Option<CorpusCopy> + Send + 'static,
        progress: impl Progress + Send + 'static,
    ) -> Self {
        let (wake, woken) = sync_channel(1);
        let shared = Arc::<Shared>::default();
        let for_thread = shared.clone();
        std::thread::spawn(move || {
            loop {
                for_thread.index_all(&copy_corpus, &progress);
                let Ok(()) = woken.recv() else { return };
                // More keystrokes may follow the search that woke this thread, and they should find the lock free.
                std::thread::sleep(TURN_TIMEOUT);
            }
        });
        Self { shared, wake }
    }

    /// Returns the best hits, or with no words the newest notes.
    pub fn search(&self, memory: &CorpusCopy, question: &Question) -> Answer {
        let mut query = Query::new(&question.words);
        if let Some(start) = unfinished_word(question) {
            query = query.with_completions(&start, completions(memory.corpus(), &start));
        }
        let mut searcher = self.shared.searcher.lock();
        // `&()` reports no progress.
        searcher.update(memory.corpus(), GitTimeouts::SERVER, &());
        let mut is_partial = false;
        if question.is_by_meaning() {
            is_partial =
                self.shared.is_indexing.load(Ordering::Relaxed) || !searcher.embed(TIME_BEFORE_A_SEARCH, &());
        }
        self.wake();
        let hits = searcher.search_for(&query, question, &memory.cwd);
        Answer { hits, has_model: searcher.has_model(), is_partial }
    }

    /// Returns the notes nearest in meaning. `None` if this one has no vector, or the searcher is busy.
    pub fn related(&self, note: &Path, limit: usize) -> Option<Vec<PathBuf>> {
        let searcher = self.shared.searcher.try_lock_for(HOVER_TIMEOUT)?;
        Some(searcher.related(note)?.into_iter().take(limit).map(Path::to_owned).collect())
    }

    /// Has the background thread take in what has changed. It returns at once.
    pub fn wake(&self) {
        // If the channel is full, the thread has been told already.
        _ = self.wake.try_send(());
    }
}

impl Shared {
    /// Takes in the memory as it is now, saves the cache, and makes every missing vector. It gives up the lock between
    /// turns, and does nothing while the memory cannot be read.
    fn index_all(&self, copy_corpus: &dyn Fn() -> Option<CorpusCopy>, progress: &dyn Progress) {
        let mut searcher = self.searcher.lock();
        let Some(memory) = copy_corpus() else { return };
        searcher.update(memory.corpus(), GitTimeouts::SERVER, &());
        drop(memory);
        // `bump` lends the lock to a search that is waiting.
        MutexGuard::bump(&mut searcher);
        searcher.save();
        // `embed` returns false while some vectors are still missing.
        while !searcher.embed(TURN_TIMEOUT, progress) {
            self.is_indexing.store(true, Ordering::Relaxed);
            MutexGuard::bump(&mut searcher);
        }
        self.is_indexing.store(false, Ordering::Relaxed);
        // Reporting 0 of 0 ends the display of progress for `TASK`, "Indexing notes".
        progress.report(TASK, 0, 0);
    }
}

/// Returns the question's last word in lower case, if the person may not have typed all of it yet.
fn unfinished_word(question: &Question) -> Option<String> {
    /// Fewer letters start too many words to mean anything.
    const MIN_LETTERS: usize = 3;
    let typed = composed(&question.words);
    let last = words(&typed).last().filter(|word| question.is_being_typed && typed.ends_with(word))?;
    if last.chars().count() < MIN_LETTERS || last.starts_with(is_cjk) {
        return None;
    }
    Some(last.to_lowercase())
}

/// Returns the shortest words that begin with `start`, such as `postgres` for `pos`. They come from the notes' public
/// text, as the searcher has only hashes of words.
fn completions(corpus: Corpus, start: &str) -> Vec<String> {
    const MAX_COMPLETIONS: usize = 64;
    let start = without_accents(start);
    let begins_so = |word: &&str| {
        if word.is_ascii() {
            return strip_prefix_any_case(word, &start).is_some();
        }
        without_accents(&word.to_lowercase()).starts_with(&*start)
    };
    let notes: Vec<&Note> = corpus.read_trees().flat_map(|tree| tree.notes()).collect();
    let in_each_note = parallel_map(&notes, |note| {
        let mut found = BTreeSet::new();
        for part in Mask::of(note).public_parts(Span::new(0, note.text.len())) {
            found.extend(words(&composed(note.slice(part))).filter(begins_so).map(str::to_lowercase));
        }
        found
    });
    let distinct: BTreeSet<String> = in_each_note.into_iter().flatten().collect();
    let mut shortest_first = Vec::from_iter(distinct);
    shortest_first.sort_by_key(String::len);
    shortest_first.truncate(MAX_COMPLETIONS);
    shortest_first
}
