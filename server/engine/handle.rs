//! The handle through which a server (the language server, MCP or the viewer) uses a running engine: its lock, its
//! events and its stage of loading.

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;

use super::live::{LiveState, Update};
use crate::workspace::Scan;

/// A front end's state. It holds the live workspace, so that one lock guards both and they change together.
pub trait Subscriber: Send + 'static {
    /// Whether to read all notes on the engine's own thread. Starting is slower, but memory stays lower: the
    /// allocator has a heap for each thread, and a changed note can reuse the memory of its old text only on the
    /// same heap.
    const READS_ON_ONE_THREAD: bool = false;

    /// Returns the workspace that the front end holds.
    fn live(&mut self) -> &mut LiveState;
    /// Takes one piece of news, such as a file's findings. It is called with the lock held.
    fn receive(&mut self, update: Update);
}

/// Work for the background thread.
pub enum Event {
    /// Some notes may need checking again.
    Wake,
    /// A document was opened, perhaps in a tree that is not watched yet.
    Opened,
    /// Everything must be read again, as when the settings have changed.
    Reload,
    /// Lets a caller wait for the earlier events. Once they are handled, dropping the sender wakes the caller.
    CatchUp(Sender<()>),
    /// A file or folder changed on the disk. If it was not created, removed or renamed, it was only edited.
    File { path: PathBuf, created_or_removed: bool },
    /// From now on, the subscriber is to get `Update::FilesChanged` whenever git's HEAD moves in this checkout.
    FollowHead(PathBuf),
    /// The list of the files in the project at this path has been read from git, or read again.
    NewFiles(PathBuf),
    /// The walk of the whole project has ended. `load_number` counts the loads of the workspace, so that a walk from
    /// before a `Reload` can be ignored. `scans` is what the walk found, or `None` if it panicked.
    Walked { load_number: usize, scans: Option<Vec<Scan>> },
}

/// How much of the workspace has been read.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Stage {
    /// Nothing yet.
    Starting,
    /// The settings, and no note yet.
    Reading,
    /// The usual places of memory, and the trees of open documents.
    Usable,
    /// Every folder of the project.
    Complete,
}

/// A running engine. `S` is the front end's own state, which the engine's lock guards.
pub struct Engine<S> {
    pub(super) state: Mutex<S>,
    pub(super) events: Sender<Event>,
    pub(super) stage: watch::Sender<Stage>,
}

impl<S: Subscriber> Engine<S> {
    /// Runs `work` under the lock, then tells the subscriber what changed.
    pub fn with<T>(&self, work: impl FnOnce(&mut S) -> T) -> T {
        let mut state = self.state.lock();
        let result = work(&mut state);
        for update in std::mem::take(&mut state.live().updates) {
            state.receive(update);
        }
        // A waiting keystroke goes next, not the background thread again.
        MutexGuard::unlock_fair(state);
        result
    }

    /// Hands the event to the background thread, without waiting for it to be handled.
    pub fn send(&self, event: Event) {
        if self.events.send(event).is_err() {
            tracing::error!("the background thread has ended");
        }
    }

    /// Waits until the background thread has taken in every change that it was told of. Call it without the lock.
    pub fn catch_up(&self) {
        let (sender, dropped) = std::sync::mpsc::channel();
        self.send(Event::CatchUp(sender));
        _ = dropped.recv();
    }

    /// Waits until at least this much of the workspace has been read.
    pub async fn wait_for(&self, wanted: Stage) {
        // This cannot fail, as `self` holds the sender.
        _ = self.stage.subscribe().wait_for(|stage| *stage >= wanted).await;
    }
}
