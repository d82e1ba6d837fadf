//! Keeps the list of each project's files in step with git's HEAD, for the rules that ask whether a path still
//! exists. It asks git on a thread of its own, so that no check waits.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use super::handle::Event;
use super::watcher::Watcher;
use crate::disk::Disk;
use crate::vcs::{self, KnownFiles, WaitPolicy};
use crate::workspace::WatchNeed;

pub struct HeadWatcher {
    /// The list of each project's files, which checks read. The lists are kept when the workspace is reloaded, so that
    /// findings do not flicker.
    pub files: KnownFiles,
    /// The top folders of the projects that are followed.
    projects: BTreeSet<PathBuf>,
    /// Sends the thread a project to list again. The thread ends when this is dropped.
    requests: Sender<PathBuf>,
}

impl HeadWatcher {
    /// Starts the thread. It sends `Event::NewFiles` whenever a project's list has changed.
    pub fn start(cache_folder: Option<PathBuf>, events: Sender<Event>, watcher: Arc<Watcher>) -> Self {
        // With `NoWait`, a check that finds no list goes on without one, and `follow_wanted` later has it made.
        let files = KnownFiles::new(cache_folder, WaitPolicy::NoWait);
        let (requests, inbox) = channel::<PathBuf>();
        let known = files.clone();
        std::thread::spawn(move || {
            let disk = Disk::default();
            while let Ok(first) = inbox.recv() {
                // Requests that have piled up are taken together, so that each project is listed once.
                for project in inbox.try_iter().chain([first]).collect::<BTreeSet<_>>() {
                    // The folders in which git stores HEAD are watched before the files are listed, so that a commit
                    // during the listing is not missed.
                    let checkout = vcs::checkout_of(&disk, &project);
                    for folder in checkout.iter().flat_map(|top| vcs::head_folders(&disk, top)) {
                        watcher.watch(&folder, WatchNeed::Required);
                    }
                    if known.refresh(&disk, &project) {
                        _ = events.send(Event::NewFiles(project));
                    }
                }
            }
        });
        Self { files, projects: BTreeSet::new(), requests }
    }

    /// Starts to follow the projects that checks have asked about.
    pub fn follow_wanted(&mut self) {
        for project in self.files.take_requested() {
            self.follow(project);
        }
    }

    pub fn follow(&mut self, project: PathBuf) {
        _ = self.requests.send(project.clone());
        self.projects.insert(project);
    }

    /// Has the thread bring each project's list up to date. A list is made again only if HEAD has moved, or if the
    /// project has no commit yet and so no HEAD to compare.
    pub fn refresh_all(&self) {
        self.projects.iter().for_each(|project| _ = self.requests.send(project.clone()));
    }
}

/// Whether the file is one that git keeps for itself. A file whose name could be that of memory or of a host's rule
/// file, such as `a.md` or `a.mdc`, is not, even under `.git`.
pub fn is_git_internal(path: &Path) -> bool {
    !crate::host::is_memory_or_rule_name(crate::syntax::paths::name_of(path))
        && path.ancestors().skip(1).any(|folder| folder.ends_with(vcs::GIT_FOLDER))
}
