//! Watches folders one at a time, never a whole project. Agents write memory behind the editor's back,
//! and not every editor reports it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::event::ModifyKind;
use notify::{Config, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use super::background::Event;

/// The most folders watched only because memory might appear in them.
const MOST_ON_THE_OFF_CHANCE: usize = 256;

pub struct Watcher(Mutex<State>);

struct State {
    system: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    on_the_off_chance: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new(events: Sender<Event>) -> Self {
        let forward = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.need_rescan() => drop(events.send(Event::Reload)),
            Ok(event) => {
                let is_edit =
                    matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
                event
                    .paths
                    .into_iter()
                    .for_each(|path| drop(events.send(Event::File { path, came_or_went: !is_edit })));
            }
            Err(error) => tracing::warn!("watching: {error}"),
        };
        // Without the mask, memls's own reading would wake it.
        let system =
            RecommendedWatcher::new(forward, Config::default().with_event_kinds(EventKindMask::CORE));
        let system = system
            .inspect_err(|error| {
                tracing::warn!("files that other programs write will not be noticed: {error}")
            })
            .ok();
        Self(Mutex::new(State { system, watched: BTreeSet::new(), on_the_off_chance: BTreeSet::new() }))
    }

    /// Whether the folder is watched now.
    pub fn watch(&self, folder: &Path, holds_memory: bool) -> bool {
        let mut state = self.0.lock();
        if state.watched.contains(folder) {
            return true;
        }
        if !holds_memory && state.on_the_off_chance.len() >= MOST_ON_THE_OFF_CHANCE {
            return false;
        }
        match state.system.as_mut().map(|system| system.watch(folder, RecursiveMode::NonRecursive)) {
            Some(Ok(())) => {
                state.on_the_off_chance.extend((!holds_memory).then(|| folder.to_owned()));
                return state.watched.insert(folder.to_owned());
            }
            Some(Err(error)) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                tracing::warn!("cannot watch {}: {error}", folder.display())
            }
            _ => {}
        }
        false
    }

    /// Drops the watches at and under a folder that has gone or been replaced, and tells whether there were any.
    pub fn forget(&self, folder: &Path) -> bool {
        let mut state = self.0.lock();
        let gone: Vec<PathBuf> = state
            .watched
            .range(folder.to_owned()..)
            .take_while(|it| it.starts_with(folder))
            .cloned()
            .collect();
        for path in &gone {
            state.watched.remove(path);
            state.on_the_off_chance.remove(path);
            state.system.iter_mut().for_each(|system| drop(system.unwatch(path)));
        }
        !gone.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_folder_that_goes_gives_its_watch_back() {
        let (fixture, watcher) = (Fixture::new(""), Watcher::new(std::sync::mpsc::channel().0));
        for _ in 0..=MOST_ON_THE_OFF_CHANCE {
            assert!(watcher.watch(&fixture.path(""), false) && watcher.forget(&fixture.path("")));
        }
    }
}
