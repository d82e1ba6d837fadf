//! Records what the check of a note looks up, so that the engine runs it again only when one of those things
//! changes. A key is anything that can be hashed, such as a path or a `workspace::Key`.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

thread_local! {
    /// The hashes of the keys that this thread has looked up. `None` outside a call of `tracked`.
    static KEYS_READ: RefCell<Option<Vec<u64>>> = const { RefCell::new(None) };
}

/// Runs `work`, and returns its result with the hashes of the keys that it read.
/// Calls must not be nested, as the inner one ends the outer one's tracking.
pub fn tracked<T>(work: impl FnOnce() -> T) -> (T, Vec<u64>) {
    KEYS_READ.set(Some(Vec::new()));
    let result = work();
    (result, KEYS_READ.take().unwrap_or_default())
}

/// Records that the running check has looked up `key`, and returns true. Outside `tracked` it only returns false,
/// which spares the caller a second look through `is_tracking`.
pub fn record(key: impl Hash) -> bool {
    KEYS_READ.with_borrow_mut(|keys| keys.as_mut().map(|keys| keys.push(hashed(key))).is_some())
}

/// Whether this thread is within a call of `tracked`.
pub fn is_tracking() -> bool {
    KEYS_READ.with_borrow(Option::is_some)
}

/// Returns the hash under which `key` is recorded, by which the engine finds the readers of a key that changed.
pub fn hashed(key: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(key)
}
