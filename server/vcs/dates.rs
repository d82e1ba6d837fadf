//! The day on which a file last changed. A file's own time only tells when it was cloned or checked out.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checkout_of;
use super::program::{Failure, git, output, texts};
use crate::disk::Disk;
use crate::syntax::Slice;
use crate::syntax::front_matter::FrontMatter;

/// Returns a day for each of `files`, which lie under `folder`: that of its last commit, or if it has changed since
/// or git does not know it, that on which it was saved. A change to front matter alone, as most fixes are, does not
/// count if git has the version before it. Returns none if git takes longer than `most_time`.
pub fn days_changed(
    disk: &Disk,
    folder: &Path,
    files: &[&Path],
    most_time: Duration,
) -> FxHashMap<PathBuf, Date> {
    let Some(committed) = days_committed(disk, folder, files, most_time) else { return FxHashMap::default() };
    let saved = |file: &Path| Some(jiff::ZonedDateTime::try_from(disk.modified(file)?).ok()?.date());
    let day = |file: &Path| committed.get(file).copied().or_else(|| saved(file));
    files.iter().filter_map(|&file| Some((file.to_owned(), day(file)?))).collect()
}

/// Like `days_changed`, but leaves out the files that git has no day for. Returns `None` if git is out of time.
pub fn days_committed(
    disk: &Disk,
    folder: &Path,
    files: &[&Path],
    most_time: Duration,
) -> Option<FxHashMap<PathBuf, Date>> {
    match commit_days(disk, folder, files, most_time) {
        Ok(days) => Some(days),
        Err(Failure::NoAnswer) => Some(FxHashMap::default()),
        Err(Failure::OutOfTime) => None,
    }
}

/// A file's committed versions, newest first: the day of each, and the id of its text.
type Versions<'a> = VecDeque<(Date, &'a str)>;

/// Returns the day of the commit that gave each file its body, for those whose body is committed.
fn commit_days(
    disk: &Disk,
    folder: &Path,
    files: &[&Path],
    most_time: Duration,
) -> Result<FxHashMap<PathBuf, Date>, Failure> {
    let deadline = Instant::now() + most_time;
    let list = |options: &[&str]| -> Result<FxHashSet<PathBuf>, Failure> {
        let names = output(git(folder).args(options).args(["-z", "--", "."]), most_time)?;
        Ok(names.split_terminator('\0').map(|name| folder.join(name)).collect())
    };
    checkout_of(disk, &disk.real_path(folder)).ok_or(Failure::NoAnswer)?;
    let tracked = list(&["ls-files"])?;
    let mut days = FxHashMap::default();
    let wanted = files.iter().copied().filter(|file| tracked.contains(*file));
    let mut versions: FxHashMap<&Path, Versions> = wanted.map(|file| (file, Versions::new())).collect();
    if versions.is_empty() {
        return Ok(days);
    }
    let changed = list(&["diff", "HEAD", "--name-only", "--relative", "--no-renames"])?;
    let options =
        ["log", "--format=%x01%as", "--raw", "--no-abbrev", "--relative", "--no-renames", "-z", "--", "."];
    let log = output(git(folder).args(options), most_time)?;
    for commit in log.split('\u{1}') {
        let mut fields = commit.split_terminator('\0');
        let Some(day) = fields.next().and_then(|day| day.parse().ok()) else { continue };
        // Each file has its two modes, its two ids and a letter, and then its name.
        while let (Some(facts), Some(name)) = (fields.next(), fields.next()) {
            if let Some(versions) = versions.get_mut(&*folder.join(name)) {
                versions.extend(facts.split(' ').nth(3).map(|id| (day, id)));
            }
        }
    }
    for (&file, versions) in versions.iter_mut().filter(|(file, _)| !changed.contains(**file)) {
        days.extend(versions.pop_front().map(|(day, _)| (file.to_owned(), day)));
    }
    days.extend(days_of_same_body(disk, folder, versions.into_iter().collect(), deadline));
    Ok(days)
}

/// Steps back through each file's versions for as long as they have its present body, and there is time. Returns the
/// day of each step, so a file's earliest comes last.
fn days_of_same_body(
    disk: &Disk,
    folder: &Path,
    mut pending: Vec<(&Path, Versions)>,
    deadline: Instant,
) -> Vec<(PathBuf, Date)> {
    const MOST_STEPS: usize = 4;
    let mut days = Vec::new();
    for _ in 0..MOST_STEPS {
        pending.retain(|(_, versions)| !versions.is_empty());
        let ids: Vec<&str> = pending.iter().filter_map(|(_, versions)| Some(versions.front()?.1)).collect();
        let time_left = deadline.saturating_duration_since(Instant::now());
        if ids.is_empty() || time_left.is_zero() {
            break;
        }
        let Ok(older) = texts(folder, &ids, time_left) else { break };
        for ((file, versions), old) in pending.iter_mut().zip(older) {
            let is_same = old.zip(disk.text(file)).is_some_and(|(old, new)| have_same_body(&old, &new));
            match versions.pop_front().filter(|_| is_same) {
                Some((day, _)) => days.push((file.to_path_buf(), day)),
                None => versions.clear(),
            }
        }
    }
    days
}

/// A note with no body is all front matter, so any change to it counts.
fn have_same_body(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| text.after(FrontMatter::end_in(text)).trim());
    !new.is_empty() && old.lines().eq(new.lines())
}
