//! Remembers each project's `Files`, git's list of its files and their moves, and decides how long a check waits for
//! a list that has not been read yet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::checkout_of;
use super::files::Files;
use super::moves::read_files;
use super::program::HISTORY_TIMEOUT;
use crate::disk::{Disk, reads};

/// How long `KnownFiles::of` waits for a list of files that has not been read yet.
#[derive(Clone, Copy, Default)]
pub enum WaitPolicy {
    #[default]
    UntilRead,
    /// It waits at most this long. After a timeout, this call and later calls for the project return `None`.
    Timeout(Duration),
    /// It returns `None` at once. A server then finds the project in `take_requested`, and reads its files on another
    /// thread.
    NoWait,
}

/// The files that the checkout at `top` had at an earlier commit, by their paths from there.
pub struct PastListing {
    pub top: PathBuf,
    pub files: Vec<String>,
}

/// The lists that have been read. Its clones share them.
#[derive(Clone, Default)]
pub struct KnownFiles {
    pub wait_policy: WaitPolicy,
    pub cache_folder: Option<PathBuf>,
    /// Stands in for the files at HEAD, in a workspace that shows an earlier commit.
    pub past_listing: Option<Arc<PastListing>>,
    /// `None` for a project whose list was asked for and is not there yet.
    by_project: Arc<Mutex<BTreeMap<PathBuf, Option<Arc<Files>>>>>,
    /// The projects that were asked for under `WaitPolicy::NoWait`.
    requested: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl KnownFiles {
    pub fn new(cache_folder: Option<PathBuf>, wait_policy: WaitPolicy) -> Self {
        Self { wait_policy, cache_folder, ..Self::default() }
    }

    /// Returns the files of the checkout that `project` is in. The call is recorded as a read of `key(project)`, so
    /// that the calling check runs again when the list changes.
    pub fn of(&self, disk: &Disk, project: &Path) -> Option<Arc<Files>> {
        reads::record(Self::key(project).as_path());
        // Other threads wait here, so that git runs once.
        let mut by_project = self.by_project.lock();
        if let Some(known) = by_project.get(project) {
            return known.clone();
        }
        let files = match self.wait_policy {
            WaitPolicy::UntilRead => self.read(disk, project, HISTORY_TIMEOUT),
            WaitPolicy::Timeout(timeout) => self.read(disk, project, timeout),
            WaitPolicy::NoWait => {
                self.requested.lock().insert(project.to_owned());
                None
            }
        };
        by_project.insert(project.to_owned(), files.clone());
        files
    }

    /// Like `of`, but waits for git whatever the policy. A list that it reads is not kept, as `refresh` would then see
    /// no change to tell the waiting checks of.
    pub fn wait_for(&self, disk: &Disk, project: &Path) -> Option<Arc<Files>> {
        self.of(disk, project).or_else(|| self.read(disk, project, HISTORY_TIMEOUT))
    }

    /// Returns a made-up path under which checks are recorded as depending on the list of files. A server reports
    /// it as changed when the list does.
    pub fn key(project: &Path) -> PathBuf {
        project.join(super::GIT_FOLDER).join("all files")
    }

    /// Returns the projects whose lists `of` has put off under `WaitPolicy::NoWait` since the last call.
    pub fn take_requested(&self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut self.requested.lock())
    }

    /// Reads the project's list of files again, unless HEAD is unchanged. While git runs, `of` still returns the old
    /// list. Returns true if the list or HEAD has changed.
    pub fn refresh(&self, disk: &Disk, project: &Path) -> bool {
        let earlier = self.by_project.lock().get(project).cloned().flatten();
        // A list that was read with no HEAD, as before the first commit, is always read again.
        let is_current =
            |known: &Arc<Files>| known.head.is_some() && known.head == super::head(disk, &known.top);
        if earlier.as_ref().is_some_and(is_current) {
            return false;
        }
        let Some(files) = self.read(disk, project, HISTORY_TIMEOUT) else { return false };
        let is_same = earlier.is_some_and(|known| known.head == files.head && known.all().eq(files.all()));
        self.by_project.lock().insert(project.to_owned(), Some(files));
        !is_same
    }

    fn read(&self, disk: &Disk, project: &Path, timeout: Duration) -> Option<Arc<Files>> {
        // Outside a checkout, the files come from a walk of the project's folder.
        let top = checkout_of(disk, project).unwrap_or(project);
        let files = read_files(disk, top, self.cache_folder.as_deref(), timeout)?;
        let Some(past) = self.past_listing.as_ref().filter(|past| past.top == top) else {
            return Some(Arc::new(files));
        };
        let paths: Vec<&str> = past.files.iter().map(String::as_str).collect();
        let mut past_files = Files::new(top.to_owned(), files.head.clone(), &paths, files.moves().collect());
        past_files.is_sparse = files.is_sparse;
        past_files.submodule_commits = files.submodule_commits;
        Some(Arc::new(past_files))
    }
}
