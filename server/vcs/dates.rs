//! The day on which a file last changed. A file's own time only tells when it was cloned or checked out.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checkout_of;
use super::objects::texts;
use super::program::{GitError, Subcommand, git};
use crate::disk::Disk;
use crate::syntax::Slice;
use crate::syntax::front_matter::FrontMatter;
use crate::syntax::paths::relative_to;

/// Returns a day for each of `files`, which lie under `folder`: that of its last commit, or if it has changed since
/// or git does not know it, that on which it was saved. A change to front matter alone, as most fixes are, does not
/// count if git has the version before it. Returns none if git takes longer than `timeout`.
pub fn days_changed(
    disk: &Disk,
    folder: &Path,
    files: &[&Path],
    timeout: Duration,
) -> FxHashMap<PathBuf, Date> {
    let Some(committed) = days_committed(disk, folder, files, timeout) else { return FxHashMap::default() };
    let saved = |file: &Path| Some(jiff::ZonedDateTime::try_from(disk.modified(file)?).ok()?.date());
    let day = |file: &Path| committed.get(file).copied().or_else(|| saved(file));
    files.iter().filter_map(|&file| Some((file.to_owned(), day(file)?))).collect()
}

/// Like `days_changed`, but leaves out the files that git has no day for. Returns `None` if git is out of time.
pub fn days_committed(
    disk: &Disk,
    folder: &Path,
    files: &[&Path],
    timeout: Duration,
) -> Option<FxHashMap<PathBuf, Date>> {
    match commit_days(disk, folder, files, timeout) {
        Ok(days) => Some(days),
        Err(GitError::Failed) => Some(FxHashMap::default()),
        Err(GitError::TimedOut) => None,
    }
}

/// A file's committed versions, newest first: the day of each, and the id of its text.
type Versions<'a> = VecDeque<(Date, &'a str)>;

/// Returns the day of the commit that gave each file its body, for those whose body is committed.
fn commit_days(
    disk: &Disk,
    folder: &Path,
    files: &[&Path],
    timeout: Duration,
) -> Result<FxHashMap<PathBuf, Date>, GitError> {
    let deadline = Instant::now() + timeout;
    let real_folder = disk.real_path(folder);
    let top = checkout_of(disk, &real_folder).ok_or(GitError::Failed)?;
    let mut versions: FxHashMap<&Path, Versions> =
        files.iter().map(|&file| (file, Versions::new())).collect();
    let pathspec = format!("./{}", relative_to(top, &real_folder));
    let as_asked = |name: &str| Some(folder.join(top.join(name).strip_prefix(&real_folder).ok()?));
    // A log of files that git never had would go through the whole history for nothing.
    let tracked = git(top, Subcommand::LsFiles).args(["--", &pathspec]).timeout(timeout).output()?;
    let tracked: FxHashSet<PathBuf> = tracked.split_terminator('\0').filter_map(as_asked).collect();
    versions.retain(|file, _| tracked.contains(*file));
    if versions.is_empty() {
        return Ok(FxHashMap::default());
    }
    let options = ["--format=%x01%as", "--raw", "--no-abbrev", "--no-renames", "-z", "--", &pathspec];
    let log = git(top, Subcommand::Log).args(options).timeout(time_left(deadline)).output()?;
    for commit in log.split('\u{1}') {
        let mut fields = commit.split_terminator('\0');
        let Some(day) = fields.next().and_then(|day| day.parse().ok()) else { continue };
        // Each file has its two modes, its two ids and a letter, and then its name.
        while let (Some(facts), Some(name)) = (fields.next(), fields.next()) {
            if let Some(versions) = as_asked(name).and_then(|file| versions.get_mut(&*file)) {
                versions.extend(facts.split(' ').nth(3).map(|id| (day, id)));
            }
        }
    }
    days_of_same_body(disk, top, versions.into_iter().collect(), deadline)
}

fn time_left(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}

/// Steps back through each file's versions for as long as they have its present body, and there is time. Returns the
/// day of each file's last step.
fn days_of_same_body(
    disk: &Disk,
    top: &Path,
    mut pending: Vec<(&Path, Versions)>,
    deadline: Instant,
) -> Result<FxHashMap<PathBuf, Date>, GitError> {
    const MAX_STEPS: usize = 5;
    let mut days = FxHashMap::default();
    for step in 0..MAX_STEPS {
        pending.retain(|(_, versions)| !versions.is_empty());
        let ids: Vec<&str> = pending.iter().filter_map(|(_, versions)| Some(versions.front()?.1)).collect();
        if ids.is_empty() {
            break;
        }
        let older = match texts(top, &ids, time_left(deadline)) {
            Ok(older) => older,
            // Without the first step, no file is known to be as it was committed.
            Err(error) if step == 0 => return Err(error),
            Err(_) => break,
        };
        for ((file, versions), old) in pending.iter_mut().zip(older) {
            let is_same = old.zip(disk.text(file)).is_some_and(|(old, new)| have_same_body(&old, &new));
            match versions.pop_front().filter(|_| is_same) {
                Some((day, _)) => _ = days.insert(file.to_path_buf(), day),
                None => versions.clear(),
            }
        }
    }
    Ok(days)
}

/// A note with no body is all front matter, so any change to it counts.
fn have_same_body(old: &str, new: &str) -> bool {
    let [old_body, new_body] = [old, new].map(|text| text.after(FrontMatter::end_in(text)).trim());
    if new_body.is_empty() { old.lines().eq(new.lines()) } else { old_body.lines().eq(new_body.lines()) }
}
