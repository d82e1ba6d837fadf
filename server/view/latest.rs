//! Caches a value that is too slow to compute for each request, such as the review's worklist. A page shows the last
//! value while a thread computes the next, and reloads when that is done.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio::sync::watch;

use crate::note::PublicText;
use crate::ops;

/// How long a request waits for a new value. With few notes that is enough, so the page is current at once.
const MAX_WAIT: Duration = Duration::from_millis(50);
/// A value older than this is computed again even if no note has changed, as it may depend on files that nothing
/// watches.
const MAX_AGE: Duration = Duration::from_secs(20);

/// The computed value, or the message of the error that came instead.
pub type Value<T> = Result<Arc<T>, PublicText>;

/// The last value that was computed, and whether a thread is at work on the next.
pub struct Latest<T> {
    state: Mutex<State<T>>,
    /// Wakes the request that started the work.
    work_done: Condvar,
    /// Tells the open pages to reload.
    reload_pages: watch::Sender<()>,
}

/// What `Latest` has at one moment.
pub struct Reading<T> {
    /// `None` until the first value has been computed.
    pub value: Option<Value<T>>,
    /// Whether a newer value is being computed.
    pub is_working: bool,
}

struct State<T> {
    last: Option<Computed<T>>,
    is_working: bool,
}

struct Computed<T> {
    value: Value<T>,
    /// The `version` that `get` was given when the work on this value started.
    version: u64,
    finished_at: Instant,
}

impl<T: Send + Sync + 'static> Latest<T> {
    pub fn new(reload_pages: watch::Sender<()>) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::new(State { last: None, is_working: false }),
            work_done: Condvar::new(),
            reload_pages,
        })
    }

    /// Returns the last value. `version` counts the changes to the notes so far. If the last value is out of date,
    /// `work` starts on a thread, unless a thread is at work already.
    pub fn get(
        self: &Arc<Self>,
        version: u64,
        work: impl FnOnce() -> Result<T, ops::Error> + Send + 'static,
    ) -> Reading<T> {
        let mut state = self.state.lock();
        let is_current = state
            .last
            .as_ref()
            .is_some_and(|last| last.version == version && last.finished_at.elapsed() < MAX_AGE);
        if !is_current && !state.is_working {
            state.is_working = true;
            let latest = self.clone();
            std::thread::spawn(move || latest.compute(version, work));
            self.work_done.wait_for(&mut state, MAX_WAIT);
        }
        Reading { value: state.last.as_ref().map(|last| last.value.clone()), is_working: state.is_working }
    }

    fn compute(&self, version: u64, work: impl FnOnce() -> Result<T, ops::Error>) {
        let value = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => result.map(Arc::new).map_err(PublicText::from_outside),
            Err(_) => Err("an internal error".into()),
        };
        let computed = Computed { value, version, finished_at: Instant::now() };
        *self.state.lock() = State { last: Some(computed), is_working: false };
        self.work_done.notify_all();
        self.reload_pages.send_replace(());
    }
}
