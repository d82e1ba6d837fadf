//! Tells whether a file changed through `git checkout`, `git rebase`, `git stash` or the like, and not through an edit.
//!
//! Git has replaced a file if its new text is that of the commit just switched to, and its old text is in a stash or
//! in a commit that was checked out before. Nothing is lost then, so the hook says nothing.

use std::path::Path;
use std::time::{Duration, Instant};

use super::objects::read_objects;
use super::program::{Subcommand, git};
use crate::syntax::paths::with_forward_slashes;

/// The time for all calls to git together. It is short, as an agent is waiting.
const TIMEOUT: Duration = Duration::from_secs(5);
/// The reflog is git's list of where HEAD has been. The limit is high, as a rebase adds an entry for each commit.
const MAX_REFLOG_ENTRIES: &str = "--max-count=2000";
/// How many commits are searched in the first call to git. Most old texts are found there. Each later call searches
/// twice as many commits as the one before.
const FIRST_BATCH: usize = 8;

/// A file of a checkout that has changed. A text is `None` if there was, or is, no file.
pub struct ChangedFile<'a> {
    pub path: &'a Path,
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
}

/// Returns for each file whether a checkout, a rebase or a stash explains its `after`, and git still has its `before`
/// in a commit or a stash. `is_same` takes a file's path, one of those two texts, and a text from git.
pub fn replaced_by_git(
    checkout: &Path,
    files: &[ChangedFile],
    is_same: &dyn Fn(&Path, &str, &str) -> bool,
) -> Vec<bool> {
    let search = CommitSearch { checkout, files, is_same, deadline: Instant::now() + TIMEOUT };
    let mut replaced = vec![false; files.len()];
    // First, the files that `git stash` put back to HEAD. A stash's third parent has the files that git did not track.
    let stashes = search.reflog("refs/stash").into_iter();
    let stashes: Vec<String> = stashes.flat_map(|(commit, _)| [format!("{commit}^3"), commit]).collect();
    if !stashes.is_empty() {
        // A stash of only some files leaves no entry in the reflog of HEAD, so the search of that reflog below would
        // miss it.
        let as_committed = search.files_equal_to("HEAD").into_iter();
        // `mark_recoverable` marks any file that did not exist before, even if no stash is involved. So new files are
        // left out here.
        let had_text = |&index: &usize| files.get(index).is_some_and(|file| file.before.is_some());
        search.mark_recoverable(as_committed.filter(had_text).collect(), &stashes, &mut replaced);
    }
    // Then, the files that the last checkout, reset or rebase replaced. `git commit` also moves HEAD, but changes no
    // file on disk, so its entries are skipped.
    let reflog = search.reflog("HEAD").into_iter().skip_while(|(_, action)| action.starts_with("commit"));
    let mut commits = reflog.map(|(commit, _)| commit);
    if let Some(last_switch) = commits.next() {
        let mut earlier: Vec<String> = commits.collect();
        earlier.dedup();
        // The commits likeliest to have the old text come first: `ORIG_HEAD`, where HEAD was before a rebase or a
        // reset, then the latest entries of the reflog, then the stashes, and then the older entries.
        earlier.insert(0, "ORIG_HEAD".into());
        earlier.splice(earlier.len().min(FIRST_BATCH)..earlier.len().min(FIRST_BATCH), stashes);
        let mut switched = search.files_equal_to(&last_switch);
        // The files that a stash explains are done with.
        switched.retain(|&index| replaced.get(index) == Some(&false));
        search.mark_recoverable(switched, &earlier, &mut replaced);
    }
    replaced
}

/// The files to look for in git's commits, and when to give up.
struct CommitSearch<'a> {
    checkout: &'a Path,
    files: &'a [ChangedFile<'a>],
    is_same: &'a dyn Fn(&Path, &str, &str) -> bool,
    deadline: Instant,
}

impl CommitSearch<'_> {
    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Returns each entry's commit and action, newest first.
    fn reflog(&self, reference: &str) -> Vec<(String, String)> {
        let arguments = ["--walk-reflogs", MAX_REFLOG_ENTRIES, "--format=%H %gs", reference, "--"];
        let log = git(self.checkout, Subcommand::Log).args(arguments).timeout(self.time_left()).output();
        let log = log.unwrap_or_default();
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        entries.map(|(commit, action)| (commit.to_owned(), action.to_owned())).collect()
    }

    /// Returns each file's text in each of the commits, as one flat list: all texts of the first file, then all of the
    /// second. `indexes` are positions in `self.files`.
    fn texts(&self, indexes: &[usize], commits: &[String]) -> Option<Vec<Option<String>>> {
        let mut objects = Vec::new();
        for &index in indexes {
            let path = self.files.get(index)?.path.strip_prefix(self.checkout).ok()?;
            // Git is sent one name on each line, so a name with a line break must not become two.
            let name = with_forward_slashes(path).replace('\n', " ");
            objects.extend(commits.iter().map(|commit| format!("{commit}:{name}")));
        }
        let objects: Vec<&str> = objects.iter().map(String::as_str).collect();
        read_objects(self.checkout, &objects, self.time_left()).ok()
    }

    /// Returns the indexes of the files that are now as `commit` has them.
    fn files_equal_to(&self, commit: &str) -> Vec<usize> {
        let all: Vec<usize> = (0..self.files.len()).collect();
        let in_git = self.texts(&all, &[commit.to_owned()]).unwrap_or_default();
        let is_as_in_git = |file: &ChangedFile, text: &Option<String>| match (file.after, text) {
            (Some(after), Some(text)) => (self.is_same)(file.path, after, text),
            (after, text) => after.is_none() && text.is_none(),
        };
        let pairs = self.files.iter().zip(&in_git).enumerate();
        pairs.filter(|(_, (file, text))| is_as_in_git(file, text)).map(|(index, _)| index).collect()
    }

    /// Sets `marks[index]` for each `wanted` file whose `before` is in one of the commits, or that did not exist
    /// before.
    fn mark_recoverable(&self, mut wanted: Vec<usize>, mut commits: &[String], marks: &mut [bool]) {
        let mut batch_size = FIRST_BATCH;
        while !wanted.is_empty() && !commits.is_empty() {
            let (batch, rest) = commits.split_at(batch_size.min(commits.len()));
            let Some(found) = self.texts(&wanted, batch) else { return };
            for (&index, texts) in wanted.iter().zip(found.chunks(batch.len())) {
                let (Some(file), Some(mark)) = (self.files.get(index), marks.get_mut(index)) else {
                    continue;
                };
                let is_kept =
                    |before| texts.iter().flatten().any(|text| (self.is_same)(file.path, before, text));
                *mark = file.before.is_none_or(is_kept);
            }
            wanted.retain(|&index| marks.get(index) == Some(&false));
            commits = rest;
            batch_size *= 2;
        }
    }
}
