//! Spreads work over the cores, when there is enough of it.

use rayon::prelude::*;

/// For fewer items than this, starting threads costs more than it saves.
pub(super) const MIN_PARALLEL_ITEMS: usize = 48;

/// Maps `items` and keeps their order. Many items are mapped on every core.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if items.len() < MIN_PARALLEL_ITEMS {
        items.iter().map(work).collect()
    } else {
        items.par_iter().map(work).collect()
    }
}

/// Frees `value` on another thread. Freeing thousands of notes takes longer than printing a result and exiting, and a
/// process does not wait for that thread.
pub fn drop_in_background(value: impl Send + 'static) {
    // If no thread can be started, the closure is dropped here, and the value with it.
    _ = std::thread::Builder::new().spawn(move || drop(value));
}
