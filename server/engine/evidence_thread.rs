//! The thread that asks git which names (of functions, types and so on) have been removed from the code. That is the
//! evidence which the `stale-name` rule needs. The thread holds no lock while git runs, and nothing waits for it.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::handle::{Engine, Event, Subscriber};
use crate::rules::wanted_names;

/// The pause after each round, so that several saves in a row cause only one more.
const PAUSE: Duration = Duration::from_secs(5);

/// Starts the thread. Each message to it asks for another round.
pub(super) fn start<S: Subscriber>(engine: Arc<Engine<S>>) -> mpsc::SyncSender<()> {
    let (sender, requests) = mpsc::sync_channel(1);
    std::thread::spawn(move || {
        // Rayon's shared pool is used under the engine's lock, so it must never be busy with git. This work gets a pool
        // of its own.
        let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(1).build() else { return };
        for () in requests {
            // `with` takes the engine's lock and gives the subscriber: the front end, which holds the workspace. The
            // lock is held only to collect the notes whose names are to be looked up.
            let wanted = engine.with(|subscriber| wanted_names(subscriber.live().workspace.trees()));
            // `gather` returns true if the evidence has changed. Its argument is told of the progress, and `()`
            // ignores that.
            if pool.install(move || wanted.gather(&())) {
                engine.with(|subscriber| subscriber.live().workspace.removed_names_changed());
                // This has the background thread check the notes that the evidence bears on.
                engine.send(Event::Wake);
            }
            std::thread::sleep(PAUSE);
        }
    });
    sender
}
