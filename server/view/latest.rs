//! A value that takes too long to work out for each page. A page shows the last one, and is told when there is a newer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio::sync::watch;

use crate::note::PublicText;
use crate::ops;

/// On a small tree the work ends within this time, so the page is current at once.
const WAIT: Duration = Duration::from_millis(50);
/// The value may depend on files that nothing watches.
const MAX_AGE: Duration = Duration::from_secs(20);

pub type Value<T> = Result<Arc<T>, PublicText>;

pub struct Latest<T> {
    state: Mutex<State<T>>,
    is_done: Condvar,
    finished: watch::Sender<()>,
}

struct State<T> {
    /// The value, the version of the memory that it is from, and when it was done.
    last: Option<(Value<T>, u64, Instant)>,
    is_working: bool,
}

impl<T: Send + Sync + 'static> Latest<T> {
    pub fn new(finished: watch::Sender<()>) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::new(State { last: None, is_working: false }),
            is_done: Condvar::new(),
            finished,
        })
    }

    /// Returns the last value, and whether a newer one is being worked out. `version` is the memory's.
    pub fn get(
        self: &Arc<Self>,
        version: u64,
        work: impl FnOnce() -> Result<T, ops::Error> + Send + 'static,
    ) -> (Option<Value<T>>, bool) {
        let mut state = self.state.lock();
        let is_current =
            state.last.as_ref().is_some_and(|(_, from, at)| *from == version && at.elapsed() < MAX_AGE);
        if !is_current && !state.is_working {
            state.is_working = true;
            let latest = self.clone();
            std::thread::spawn(move || latest.work_out(version, work));
            self.is_done.wait_for(&mut state, WAIT);
        }
        (state.last.as_ref().map(|(value, ..)| value.clone()), state.is_working)
    }

    fn work_out(&self, version: u64, work: impl FnOnce() -> Result<T, ops::Error>) {
        let value = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => result.map(Arc::new).map_err(PublicText::from_outside),
            Err(_) => Err("an internal error".into()),
        };
        *self.state.lock() = State { last: Some((value, version, Instant::now())), is_working: false };
        self.is_done.notify_all();
        self.finished.send_replace(());
    }
}
