//! The day on which a file last changed. A file's own time only tells when it was cloned or checked out.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checkout_of;
use super::program::{Failure, git, output};
use crate::disk::Disk;

/// Returns a day for each of `files`, which lie under `folder`: that of its last commit, or if it has changed since
/// or git does not know it, that on which it was saved. Returns none if git takes longer than `most_time`.
pub fn days_changed(
    disk: &Disk,
    folder: &Path,
    files: &[&Path],
    most_time: Duration,
) -> FxHashMap<PathBuf, Date> {
    let committed = match commit_days(disk, folder, files, most_time) {
        Ok(days) => days,
        Err(Failure::NoAnswer) => FxHashMap::default(),
        Err(Failure::OutOfTime) => return FxHashMap::default(),
    };
    let saved = |file: &Path| Some(jiff::ZonedDateTime::try_from(disk.modified(file)?).ok()?.date());
    let day = |file: &Path| committed.get(file).copied().or_else(|| saved(file));
    files.iter().filter_map(|&file| Some((file.to_owned(), day(file)?))).collect()
}

/// Returns the day of the last commit of each file under `folder` that is still as it was committed.
fn commit_days(
    disk: &Disk,
    folder: &Path,
    files: &[&Path],
    most_time: Duration,
) -> Result<FxHashMap<PathBuf, Date>, Failure> {
    let list = |options: &[&str]| -> Result<FxHashSet<PathBuf>, Failure> {
        let names = output(git(folder).args(options).args(["-z", "--", "."]), most_time)?;
        Ok(names.split_terminator('\0').map(|name| folder.join(name)).collect())
    };
    checkout_of(disk, &disk.real_path(folder)).ok_or(Failure::NoAnswer)?;
    let tracked = list(&["ls-files"])?;
    let mut days = FxHashMap::default();
    if !files.iter().any(|file| tracked.contains(*file)) {
        return Ok(days);
    }
    let changed = list(&["diff", "HEAD", "--name-only", "--relative", "--no-renames"])?;
    let is_committed = |file: &Path| tracked.contains(file) && !changed.contains(file);
    if !files.iter().any(|file| is_committed(file)) {
        return Ok(days);
    }
    let options = ["log", "--format=%x01%as", "--name-only", "--relative", "--no-renames", "-z", "--", "."];
    for commit in output(git(folder).args(options), most_time)?.split('\u{1}') {
        let mut fields = commit.split_terminator('\0');
        let Some(day) = fields.next().and_then(|day| day.parse().ok()) else { continue };
        for file in fields.map(|name| folder.join(name.trim_start_matches('\n'))) {
            if is_committed(&file) {
                days.entry(file).or_insert(day);
            }
        }
    }
    Ok(days)
}
