//! Keeps the pages about sessions current. Transcripts are slow to read, so that is done in the background, and the
//! result is kept for each of the last few pages that were asked for.
//!
//! The engine watches only memory. A thread therefore polls the transcripts and the activity log, but only while a page
//! about sessions may be open.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::latest::{Latest, Value};
use crate::host::Environment;
use crate::ops;
use crate::ops::browse::sessions::{self, SessionDetails, SessionPage};
use crate::ops::live_memory::LiveMemory;
use crate::ops::sessions::{Asker, SessionResults};
use crate::search::Question;

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// How many results of each kind are kept.
const MAX_KEPT: usize = 8;

pub struct LiveSessions {
    memory: Arc<LiveMemory>,
    poller: Arc<Poller>,
    start_of_polling: Once,
    /// The pages of the list, by how many sessions come before them.
    pages: Recent<usize, SessionPage>,
    /// By the session's id.
    details: Recent<String, Option<SessionDetails>>,
    /// By the words that were searched for.
    searches: Recent<String, SessionResults>,
}

/// The results for the last `MAX_KEPT` keys, the newest first.
type Recent<Key, T> = Mutex<VecDeque<(Key, Arc<Latest<T>>)>>;

struct Poller {
    /// How many times the sessions have been seen to change.
    change_count: AtomicU64,
    /// Whether a page about sessions has been asked for since the last change. An open page asks again after each.
    is_wanted: AtomicBool,
    reload_pages: watch::Sender<()>,
}

impl LiveSessions {
    pub fn new(memory: Arc<LiveMemory>, reload_pages: watch::Sender<()>) -> Self {
        let poller =
            Poller { change_count: AtomicU64::new(0), is_wanted: AtomicBool::new(false), reload_pages };
        Self {
            memory,
            poller: Arc::new(poller),
            start_of_polling: Once::new(),
            pages: Recent::default(),
            details: Recent::default(),
            searches: Recent::default(),
        }
    }

    pub fn page(&self, skip: usize, count: usize) -> Option<Value<SessionPage>> {
        self.latest(&self.pages, skip, move |environment| sessions::page(environment, skip, count))
    }

    pub fn details(&self, id: String) -> Option<Value<Option<SessionDetails>>> {
        self.latest(&self.details, id.clone(), move |environment| sessions::details(environment, &id))
    }

    pub fn search(&self, question: Question) -> Option<Value<SessionResults>> {
        let words = question.words.clone();
        self.latest(&self.searches, words, move |environment| {
            ops::sessions::search(environment, &question, Asker::Viewer, &())
        })
    }

    /// Returns the last result of `work` for `key`, and has it worked out again if it is out of date. `None` until the
    /// first result is there.
    fn latest<Key: PartialEq, T: Send + Sync + 'static>(
        &self,
        recent: &Recent<Key, T>,
        key: Key,
        work: impl FnOnce(&Environment) -> Result<T, ops::Error> + Send + 'static,
    ) -> Option<Value<T>> {
        self.keep_polling();
        // The memory's version counts too, as it changes with the settings that say what is secret.
        let version = self.memory.version() + self.poller.change_count.load(Ordering::Relaxed);
        let environment = self.memory.environment().clone();
        self.slot(recent, key).get(version, move || on_one_core(|| work(&environment))).value
    }

    fn slot<Key: PartialEq, T: Send + Sync + 'static>(
        &self,
        recent: &Recent<Key, T>,
        key: Key,
    ) -> Arc<Latest<T>> {
        let mut recent = recent.lock();
        if let Some((_, latest)) = recent.iter().find(|(kept, _)| *kept == key) {
            return latest.clone();
        }
        let latest = Latest::new(self.poller.reload_pages.clone());
        recent.push_front((key, latest.clone()));
        recent.truncate(MAX_KEPT);
        latest
    }

    fn keep_polling(&self) {
        self.poller.is_wanted.store(true, Ordering::Relaxed);
        self.start_of_polling.call_once(|| {
            let poller = self.poller.clone();
            let environment = self.memory.environment().clone();
            std::thread::spawn(move || poller.run(&environment));
        });
    }
}

impl Poller {
    fn run(&self, environment: &Environment) {
        // The first poll always counts as a change, as a transcript may have grown since the first page read it.
        let mut last_seen = None;
        loop {
            std::thread::sleep(POLL_INTERVAL);
            let is_any_page_open = self.reload_pages.receiver_count() > 0;
            if !is_any_page_open || !self.is_wanted.load(Ordering::Relaxed) {
                continue;
            }
            let fingerprint = sessions::fingerprint(environment);
            if fingerprint != last_seen {
                last_seen = fingerprint;
                self.change_count.fetch_add(1, Ordering::Relaxed);
                self.is_wanted.store(false, Ordering::Relaxed);
                self.reload_pages.send_replace(());
            }
        }
    }
}

/// Runs `work` in a thread pool of its own. In the shared pool, reading transcripts would keep other pages waiting.
fn on_one_core<T: Send>(work: impl FnOnce() -> Result<T, ops::Error> + Send) -> Result<T, ops::Error> {
    match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
