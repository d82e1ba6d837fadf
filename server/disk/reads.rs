//! Records what the check of a note looks up, so that the engine runs it again only when one of those things
//! changes. A key is anything that can be hashed, such as a path or a `workspace::Key`.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

thread_local! {
    static RECORD: RefCell<Option<Vec<u64>>> = const { RefCell::new(None) };
}

/// Runs `work`, and returns its result with the hashes of the keys that it read.
pub fn tracked<T>(work: impl FnOnce() -> T) -> (T, Vec<u64>) {
    RECORD.set(Some(Vec::new()));
    let result = work();
    (result, RECORD.take().unwrap_or_default())
}

/// Adds `key` to this thread's record. Returns false if nothing is being tracked.
pub fn record(key: impl Hash) -> bool {
    RECORD.with_borrow_mut(|record| record.as_mut().map(|keys| keys.push(hashed(key))).is_some())
}

pub fn is_tracking() -> bool {
    RECORD.with_borrow(Option::is_some)
}

pub fn hashed(key: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(key)
}
