//! Watches folders one at a time, never a whole project. Agents write memory behind the editor's back,
//! and not every editor reports it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::Sender;

use dashmap::DashMap;
use notify::event::ModifyKind;
use parking_lot::Mutex;

use super::handle::Event;
use crate::disk::Disk;
use crate::note::{PublicText, public};
use crate::workspace::WatchNeed;
use notify::{Config, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

/// The most folders that are watched as `WatchNeed::Optional`: they hold no memory, but some may yet appear there.
/// The system allows only so many watches.
const MAX_OPTIONAL: usize = 256;

/// Sends the background thread an `Event` for each change in a watched folder.
pub struct Watcher {
    /// `None` if the system gave no watcher. Then no folder is ever watched.
    system: Option<Mutex<RecommendedWatcher>>,
    /// Each watched folder, and whether it was required or optional when its watch began.
    folders: DashMap<PathBuf, WatchNeed>,
    /// How many of `folders` count towards `MAX_OPTIONAL`.
    optional: AtomicUsize,
    /// The system's first refusal to watch memory, as when a limit of inotify is reached.
    refusal: OnceLock<String>,
}

impl Watcher {
    pub fn new(events: Sender<Event>) -> Self {
        // A send fails only when the process is ending.
        let forward = move |event: notify::Result<notify::Event>| match event {
            // The system has dropped some events, so anything may have changed.
            Ok(event) if event.need_rescan() => _ = events.send(Event::Reload),
            Ok(event) => {
                // A rename is reported as a modification of the name, but counts as a removal and a creation.
                let is_edit =
                    matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
                for path in event.paths {
                    _ = events.send(Event::File { path, created_or_removed: !is_edit });
                }
            }
            Err(error) => tracing::warn!("watching: {error}"),
        };
        // This leaves out the events for a mere access, or memls's own reading would wake it.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let system = RecommendedWatcher::new(forward, config).inspect_err(|error| {
            tracing::warn!("files that other programs write will not be noticed: {error}")
        });
        let refusal = system.as_ref().err().map_or_else(OnceLock::new, |error| error.to_string().into());
        let system = system.ok().map(Mutex::new);
        Self { system, folders: DashMap::new(), optional: AtomicUsize::new(0), refusal }
    }

    /// Returns what to tell the user if the system has refused to watch some memory.
    pub fn notice(&self) -> Option<PublicText> {
        let advice = if cfg!(target_os = "linux") {
            " Raise fs.inotify.max_user_watches and max_user_instances with sysctl, and restart memls."
        } else {
            ""
        };
        let refusal = PublicText::from_outside(self.refusal.get()?.trim_end_matches('.'));
        Some(public!(
            "memls cannot watch the disk ({}), so it may miss what an agent writes.{}",
            refusal,
            advice
        ))
    }

    pub fn is_watching(&self, folder: &Path) -> bool {
        self.folders.contains_key(folder)
    }

    /// Starts to watch the folder. Returns true if it is watched now.
    /// An optional one is passed over once `MAX_OPTIONAL` such folders are watched.
    pub fn watch(&self, folder: &Path, need: WatchNeed) -> bool {
        let is_optional = need == WatchNeed::Optional;
        let is_allowed = !is_optional || self.optional.load(Ordering::Relaxed) < MAX_OPTIONAL;
        // A check may ask for `a.md/.git`. The system would watch that file too, and its next event would then be
        // taken for a folder's.
        let is_wanted = is_allowed && !self.is_watching(folder) && Disk::default().is_folder(folder);
        if let Some(system) = self.system.as_ref().filter(|_| is_wanted) {
            match system.lock().watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) if self.folders.insert(folder.to_owned(), need).is_none() => {
                    self.optional.fetch_add(usize::from(is_optional), Ordering::Relaxed);
                }
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    tracing::warn!("cannot watch {}: {error}", folder.display());
                    if !is_optional {
                        self.refusal.get_or_init(|| "the system's limit on watches is reached".to_owned());
                    }
                }
                // The folder is not there, or another thread was first.
                _ => {}
            }
        }
        self.is_watching(folder)
    }

    /// Watches `folder`, or the nearest one above it that exists, so that what is made there later is noticed.
    /// It gives up if none of the nearest few exists.
    pub fn watch_nearest(&self, folder: &Path) {
        const MAX_LEVELS: usize = 5;
        // The caller depends on this very folder, so the watch is never passed over because of `MAX_OPTIONAL`.
        let need = WatchNeed::Required;
        let missing: Vec<&Path> =
            folder.ancestors().take(MAX_LEVELS).take_while(|folder| !self.watch(folder, need)).collect();
        // A missing folder may have been created just before the watch on its parent began, and then no event tells of
        // it. So each is tried again, from the top down.
        for folder in missing.into_iter().rev() {
            self.watch(folder, need);
        }
    }

    /// Drops the watches at and under a folder that has gone or been replaced. Returns true if there were any.
    pub fn forget(&self, folder: &Path) -> bool {
        let under = self
            .folders
            .iter()
            .filter(|watched| watched.key().starts_with(folder))
            .map(|watched| watched.key().clone());
        let gone: Vec<PathBuf> = under.collect();
        for (path, need) in gone.iter().filter_map(|path| self.folders.remove(path)) {
            self.optional.fetch_sub(usize::from(need == WatchNeed::Optional), Ordering::Relaxed);
            // The system has often dropped the watch with its folder.
            _ = self.system.as_ref().map(|system| system.lock().unwatch(&path));
        }
        !gone.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_file_is_not_watched_as_a_folder() {
        let fixture = Fixture::new("//- a.md\n");
        assert!(
            !Watcher::new(std::sync::mpsc::channel().0).watch(&fixture.path("a.md"), WatchNeed::Optional)
        );
    }

    #[test]
    fn a_folder_that_goes_gives_its_watch_back() {
        let (fixture, watcher) = (Fixture::new(""), Watcher::new(std::sync::mpsc::channel().0));
        for _ in 0..=MAX_OPTIONAL {
            assert!(
                watcher.watch(&fixture.path(""), WatchNeed::Optional) && watcher.forget(&fixture.path(""))
            );
        }
    }
}
