//! The thread that loads the workspace, applies changes on the disk, and checks the notes that nobody is typing in.
//! It holds the lock only briefly each time, and sleeps when there is nothing to do.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::handle::{Engine, Event, Stage, Subscriber};
use super::head_watcher::{HeadWatcher, is_git_internal};
use super::live::{LiveState, Update};
use super::relocation::Relocations;
use super::snapshot::new_layout;
use super::watcher::Watcher;
use crate::host::is_memory_or_rule_name;
use crate::syntax::paths::{name_of, parent_of};
use crate::trust::Trust;
use crate::vcs::{KnownFiles, is_ignore_file};
use crate::workspace::WatchNeed;
use crate::workspace::settings::is_settings_file;
use crate::workspace::{ADR_DIR_FILE, Layout, Scan, ScanDepth, Workspace};

/// How many notes are checked before the lock is released. So few are checked on this thread alone, as `parallel_map`
/// uses other threads only for a longer list.
const MAX_NOTES_PER_LOCK: usize = 32;
/// The wait after a file event. It lets a program finish writing, and a branch switch arrive as a few batches.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(15);
/// Each new file outside a dedicated tree makes the workspace sort all such files into trees again, so past this many
/// a reload is cheaper.
const MAX_NEW_FILES_OUTSIDE_TREES: usize = 64;
const INTERNAL_ERROR: &str = "an internal error stopped some files from being read; see the server's log";

/// The paths that changed, each with whether it was made or removed, as against only edited.
type Changes = BTreeMap<PathBuf, bool>;

/// What the thread keeps from one batch of events to the next.
struct Background<S> {
    engine: Arc<Engine<S>>,
    watcher: Arc<Watcher>,
    /// Follows git's HEAD in each project, and keeps the list of the project's files current.
    head_watcher: HeadWatcher,
    relocations: Relocations,
    /// How many loads have started. The result of a walk for an earlier load is dropped.
    load_count: usize,
    /// Asks `evidence_thread` to find out again, from git's history, which names (of functions, say) the code has lost.
    evidence_requests: mpsc::SyncSender<()>,
    /// What changed during the first walk of the whole project, which may have read it too early. It is applied again
    /// when the walk ends. `None` if no walk is under way.
    changes_during_walk: Option<Changes>,
}

/// Starts an engine for `subscriber`. It reads nothing until it is sent `Event::Reload`.
pub fn start<S: Subscriber>(subscriber: S) -> Arc<Engine<S>> {
    let (events, inbox) = mpsc::channel();
    let stage = tokio::sync::watch::Sender::new(Stage::Starting);
    let engine = Arc::new(Engine { state: subscriber.into(), events, stage });
    let handle = engine.clone();
    std::thread::spawn(move || {
        // Some subscribers trade a slower start for less RAM by reading on one thread. With this thread as its pool's
        // only member, rayon runs all parallel work here.
        let own_pool = || rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        let _pool = S::READS_ON_ONE_THREAD.then(own_pool);
        let watcher = Arc::new(Watcher::new(engine.events.clone()));
        let cache_folder =
            engine.with(|subscriber| subscriber.live().workspace.layout.environment.cache_folder.clone());
        let head_watcher = HeadWatcher::start(cache_folder, engine.events.clone(), watcher.clone());
        let evidence_requests = super::evidence_thread::start(engine.clone());
        let mut background = Background {
            engine,
            watcher,
            head_watcher,
            relocations: Relocations::default(),
            load_count: 0,
            evidence_requests,
            changes_during_walk: None,
        };
        while let Ok(first) = inbox.recv() {
            if matches!(first, Event::File { .. }) {
                std::thread::sleep(DEBOUNCE_DELAY);
            }
            let batch = std::iter::once(first).chain(inbox.try_iter()).collect();
            if catch_unwind(AssertUnwindSafe(|| background.process_batch(batch))).is_err() {
                background.give_up_loading();
            }
        }
    });
    handle
}

impl<S: Subscriber> Background<S> {
    fn with_live<T>(&self, work: impl FnOnce(&mut LiveState) -> T) -> T {
        self.engine.with(|subscriber| work(subscriber.live()))
    }

    /// After a panic, tells the user, and leaves no request waiting for a load that will never end.
    fn give_up_loading(&self) {
        self.with_live(|live| {
            live.is_loaded = true;
            live.report_once(INTERNAL_ERROR.into());
        });
        self.engine.stage.send_replace(Stage::Complete);
    }

    /// Handles the events that have piled up, then checks some of the notes that are out of date.
    fn process_batch(&mut self, batch: Vec<Event>) {
        let mut changes = Changes::new();
        let mut must_reload = false;
        // `Wake` and `CatchUp` bring no news of files or settings.
        let has_outside_event = batch.iter().any(|event| !matches!(event, Event::Wake | Event::CatchUp(_)));
        // The list of a project's files may be out of date after a commit, or when a file is created or removed.
        let may_change_file_list = |event: &Event| match event {
            Event::File { path, created_or_removed } => *created_or_removed || is_git_internal(path),
            other => matches!(other, Event::Reload),
        };
        if batch.iter().any(may_change_file_list) {
            self.head_watcher.refresh_all();
        }
        let mut waiting = Vec::new();
        for event in batch {
            match event {
                Event::Reload => must_reload = true,
                Event::CatchUp(sender) => waiting.push(sender),
                Event::FollowHead(checkout) => self.head_watcher.follow(checkout),
                // Git's list of the project's files was read again. The checks that used it are recorded under a
                // made-up path, which is reported as changed.
                Event::NewFiles(project) => {
                    self.with_live(|live| live.updates.push(Update::FilesChanged));
                    self.with_live(|live| live.workspace.file_changed(&KnownFiles::key(&project)))
                }
                // One of git's own files is never memory, but a check may have read it.
                Event::File { path, created_or_removed } if is_git_internal(&path) => {
                    if created_or_removed {
                        self.watcher.forget(&path);
                    }
                    self.with_live(|live| live.workspace.file_changed(&path));
                }
                Event::File { path, created_or_removed } => {
                    *changes.entry(path).or_default() |= created_or_removed
                }
                // The walk panicked.
                Event::Walked { scans: None, .. } => self.give_up_loading(),
                Event::Walked { load_number, scans: Some(scans) } if load_number == self.load_count => {
                    self.with_live(|live| {
                        scans.into_iter().for_each(|scan| live.workspace.merge_scan(scan));
                        live.updates.push(Update::FilesChanged);
                    });
                    changes.extend(self.changes_during_walk.take().unwrap_or_default());
                    self.engine.stage.send_replace(Stage::Complete);
                }
                // `Wake` only asks for the checks below, and the walk of an earlier load is out of date.
                _ => {}
            }
        }
        // Before the first load there is no workspace to apply changes to.
        let has_changes = self.load_count > 0 && !changes.is_empty();
        let created_or_removed: Vec<&Path> = created_or_removed(&changes).collect();
        if has_outside_event {
            must_reload |= self.engine.with(|subscriber| {
                self.relocations.detect(subscriber.live(), &created_or_removed, &self.watcher)
            });
        }
        if must_reload || (has_changes && self.with_live(|live| needs_reload(&live.workspace, &changes))) {
            // A folder that was replaced needs a new watch, which the load sets up.
            created_or_removed.iter().for_each(|path| _ = self.watcher.forget(path));
            self.load();
        } else if has_changes {
            self.apply_file_changes(&changes);
        }
        if has_outside_event {
            self.with_live(|live| self.watch_and_report(live, has_changes || must_reload));
        }
        if has_outside_event && *self.engine.stage.borrow() == Stage::Complete {
            // This asks for a new search of git's history for removed names. Sending fails if a request is waiting
            // already, and one request is enough.
            _ = self.evidence_requests.try_send(());
        }
        // This wakes the callers of `Engine::catch_up`.
        drop(waiting);
        let has_more = self.with_live(|live| {
            // The editor's latest edits come before the other notes.
            live.read_edits();
            let has_checked = live.is_loaded && live.check_some(MAX_NOTES_PER_LOCK);
            self.watch_new_inputs(&mut live.workspace) || has_checked
        });
        // The checks may have asked for the files of a project that is not followed yet.
        self.head_watcher.follow_wanted();
        if has_more {
            self.engine.send(Event::Wake);
        }
    }

    /// Watches the folders of notes and settings that no scan has asked for, and tells the subscriber what is new.
    fn watch_and_report(&self, live: &mut LiveState, has_changed: bool) {
        let notes_outside_dedicated_trees =
            live.workspace.trees().filter(|tree| !tree.is_dedicated).flat_map(|tree| tree.notes());
        let settings = live.workspace.trees().filter_map(|tree| tree.settings.file.as_ref());
        let files = notes_outside_dedicated_trees.map(|note| &note.path).chain(settings);
        for folder in files.map(|path| parent_of(path)).collect::<BTreeSet<_>>() {
            self.watcher.watch(folder, WatchNeed::Required);
        }
        let layout = live.workspace.layout.clone();
        live.watch_refusal = self.watcher.notice();
        live.notices().into_iter().for_each(|notice| live.report_once(notice));
        self.watch_grants(&layout.environment.trust);
        if has_changed {
            live.updates.push(Update::FilesChanged);
        }
    }

    /// Watches the file of *grants*, the paths that the user has allowed with `memls trust`, if any path depends on it.
    fn watch_grants(&self, trust: &Trust) {
        if let Some(file) = trust.file_to_watch() {
            self.watcher.watch_nearest(parent_of(file));
        }
    }

    /// Watches for the files that checks have read outside their trees, such as the target of a link. A Markdown file,
    /// or a host's rule file such as `.cursorrules`, is always watched. Any other file is watched only inside a
    /// project, and while the watcher has room. Returns true if a note must be checked again.
    fn watch_new_inputs(&self, workspace: &mut Workspace) -> bool {
        let mut needs_recheck = false;
        for path in workspace.disk().take_new_inputs() {
            let folder = parent_of(&path);
            if is_memory_or_rule_name(name_of(&path)) && !self.watcher.is_watching(folder) {
                self.watcher.watch_nearest(folder);
                // It may have changed between the reading and the start of the watch.
                workspace.file_changed(&path);
                needs_recheck = true;
            } else if workspace.layout.roots.projects.iter().any(|project| folder.starts_with(project)) {
                self.watcher.watch(folder, WatchNeed::Optional);
            }
        }
        needs_recheck
    }

    /// Builds a new workspace. The first load reads only the usual places, so that the editor is served soon, and
    /// leaves the rest to `walk`.
    fn load(&mut self) {
        self.load_count += 1;
        let is_first = self.load_count == 1;
        let mut workspace = Workspace::new(self.with_live(|live| self.next_layout(live)));
        let layout = workspace.layout.clone();
        if is_first {
            self.with_live(|live| live.workspace.layout = layout.clone());
            self.engine.stage.send_replace(Stage::Reading);
        }
        let tops: Vec<PathBuf> = layout
            .roots
            .projects
            .iter()
            .filter_map(|project| workspace.folder_to_scan(project))
            .map(|(folder, _depth)| folder)
            .collect();
        // A reload shows nothing until it has everything, or findings would flicker.
        let depth = if is_first { ScanDepth::UsualPlaces } else { ScanDepth::All };
        tops.iter().for_each(|top| workspace.rescan(top, depth));
        // `explicit` has the folders that are dedicated trees whatever their names. They need not exist yet.
        for root in &layout.roots.explicit {
            self.watcher.watch_nearest(root);
            workspace.rescan(root, ScanDepth::All);
        }
        // The dedicated trees have been read in full, so the walk skips them.
        let fully_read_roots =
            workspace.trees().filter(|tree| tree.is_dedicated).map(|tree| tree.root.clone()).collect();
        workspace.update_reach();
        self.with_live(|live| live.replace_workspace(workspace));
        self.changes_during_walk = is_first.then(Changes::new);
        self.engine.stage.send_replace(if is_first { Stage::Usable } else { Stage::Complete });
        if is_first {
            self.walk(layout, tops, fully_read_roots);
        }
    }

    /// Returns the layout for a new load. It reads the settings afresh, but keeps the open buffers and git's answers.
    fn next_layout(&self, live: &LiveState) -> Layout {
        let environment = &live.workspace.layout.environment;
        // `memls trust` creates the folder of the grants file before it writes the file, and the new folder may have
        // caused this load. The folder is watched before the grants are read again, or the file could arrive unseen.
        self.watch_grants(&environment.trust);
        environment.trust.forget_answers();
        let mut layout = new_layout(environment, live.folders.clone());
        let watcher = self.watcher.clone();
        layout.watch = Some(Box::new(move |folder, need| _ = watcher.watch(folder, need)));
        layout.disk = live.workspace.layout.disk.clone();
        layout.git.files = self.head_watcher.files.clone();
        layout.git.names = live.workspace.layout.git.names.clone();
        layout.settings.from_editor = live.editor_settings.clone();
        // These are trees besides those found in the workspace's folders, such as another project's memory.
        for tree in &live.more_trees {
            layout.add_tree(&tree.root, tree.owner.as_deref());
        }
        layout.add_outside_memory();
        layout.roots.explicit.sort();
        layout.roots.explicit.dedup();
        layout
    }

    /// Walks the rest of each folder on one thread of its own, so that nothing waits for a large project.
    fn walk(&self, layout: Arc<Layout>, tops: Vec<PathBuf>, skipped: Vec<PathBuf>) {
        let engine = self.engine.clone();
        let load_number = self.load_count;
        std::thread::spawn(move || {
            let walk = || tops.iter().map(|top| Scan::run(&layout, top, ScanDepth::All, &skipped)).collect();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
            let scans =
                catch_unwind(AssertUnwindSafe(|| pool.map_or_else(|_| walk(), |pool| pool.install(walk))));
            engine.send(Event::Walked { load_number, scans: scans.ok() });
        });
    }

    /// Applies changes on the disk to the workspace, one at a time.
    fn apply_file_changes(&mut self, changes: &Changes) {
        if let Some(changes_during_walk) = &mut self.changes_during_walk {
            changes_during_walk.extend(changes.clone());
        }
        let layout = self.with_live(|live| live.workspace.layout.clone());
        // `.memls-*` are memls's own files, such as the staging folder of a write.
        for (path, &created_or_removed) in
            changes.iter().filter(|(path, _)| !name_of(path).starts_with(".memls-"))
        {
            let was_watched = created_or_removed && self.watcher.forget(path);
            let is_folder = self.with_live(|live| {
                apply_file_change(&mut live.workspace, path, created_or_removed, was_watched)
            });
            // A missing explicit root is watched through the nearest folder above it that exists. If `path` is that
            // root or a folder on the way to it, the nearest folder may have changed.
            let awaited =
                layout.roots.explicit.iter().filter(|root| created_or_removed && root.starts_with(path));
            awaited.clone().for_each(|root| self.watcher.watch_nearest(root));
            // A folder is scanned without holding the lock.
            for folder in awaited.chain(is_folder.then_some(path)) {
                let scan = Scan::run(&layout, folder, ScanDepth::All, /* folders to skip */ &[]);
                self.with_live(|live| live.workspace.merge_scan(scan));
            }
        }
    }
}

/// Applies one change on disk. Returns true if the path is, or was, a folder that must be scanned.
/// `was_watched` says that it was a watched folder, which the disk cannot tell once it is gone.
fn apply_file_change(
    workspace: &mut Workspace,
    path: &Path,
    created_or_removed: bool,
    was_watched: bool,
) -> bool {
    if created_or_removed {
        workspace.path_created_or_removed(path);
    }
    // A path that no scan covers, and that is no known note, cannot be memory. But a check may have read it.
    if !workspace.is_scanned(path) && workspace.find(path).is_none() {
        workspace.file_changed(path);
        return false;
    }
    let is_folder = created_or_removed
        // `has_files_under` is true if the workspace has files below the path, which was then a folder.
        && (was_watched || workspace.disk().is_folder(path) || workspace.has_files_under(path));
    if !is_folder {
        workspace.refresh(path);
    }
    is_folder
}

/// Returns the changed paths, less those that were only edited.
fn created_or_removed(changes: &Changes) -> impl Iterator<Item = &Path> {
    changes.iter().filter(|(_, created_or_removed)| **created_or_removed).map(|(path, _)| path.as_path())
}

/// Whether the changes alter what counts as memory, or are too many to take one at a time.
fn needs_reload(workspace: &Workspace, changes: &Changes) -> bool {
    let in_dedicated_tree =
        |path: &Path| path.ancestors().filter_map(|root| workspace.tree(root)).any(|tree| tree.is_dedicated);
    let outside_trees = created_or_removed(changes)
        .filter(|path| is_memory_or_rule_name(name_of(path)) && !in_dedicated_tree(path));
    let trust_file = workspace.layout.environment.trust.file_to_watch();
    let may_change_trust = |path: &Path| trust_file.is_some_and(|file| file.starts_with(path));
    outside_trees.count() > MAX_NEW_FILES_OUTSIDE_TREES
        || changes.keys().any(|path| {
            is_settings_file(path)
                || name_of(path) == ADR_DIR_FILE
                || is_ignore_file(path)
                || may_change_trust(path)
        })
}
