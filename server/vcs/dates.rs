//! The day on which a file's text last changed, for notes that give no date. A file's modification time may only
//! tell when it was cloned or checked out.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};

use super::folder_log::{LogLine, commits, log_across_moves, time_left};
use super::objects::read_objects;
use super::program::{GitError, Subcommand, git};
use super::{checkout_of, common_git_folder};
use crate::disk::Disk;
use crate::syntax::Slice;
use crate::syntax::front_matter::FrontMatter;
use crate::syntax::paths::{file_name, relative_to};

/// Returns the day on which each of `files`, which lie under `folder`, got its present wording. That is the day of the
/// commit that brought the wording. The day on which the file was saved is used instead if it is earlier, or if the
/// wording is not committed. A move is no change of wording. Nor is a change to front matter, spacing or the targets
/// of links, as most of memls's own fixes change only those.
///
/// A file that is older than the history of a shallow clone gets no day. Returns `None` if git takes longer than
/// `timeout`.
pub fn days_changed(
    disk: &Disk,
    folder: &Path,
    files: &[&Path],
    timeout: Duration,
) -> Option<FxHashMap<PathBuf, Date>> {
    let committed = match commit_days(disk, folder, files, Instant::now() + timeout) {
        Ok(days) => days,
        // Outside a repository, for example, only the files' modification times are known.
        Err(GitError::Failed) => FxHashMap::default(),
        Err(GitError::TimedOut) => return None,
    };
    let day_of = |file: &Path| {
        let saved = jiff::ZonedDateTime::try_from(disk.modified(file)?).ok()?.date();
        match committed.get(file) {
            Some(day) => day.map(|day| day.min(saved)),
            None => Some(saved),
        }
    };
    Some(files.iter().filter_map(|&file| Some((file.to_owned(), day_of(file)?))).collect())
}

/// A committed version of a file.
struct Version<'a> {
    /// `None` in the oldest commit of a shallow clone, which seems to add every file.
    day: Option<Date>,
    blob: &'a str,
}

/// A file and its versions, the newest first.
type FileVersions<'a> = (&'a Path, VecDeque<Version<'a>>);

/// Returns the day of the commit that gave each file its wording, for those whose wording is committed. The day is
/// `None` if that commit is the oldest of a shallow clone.
fn commit_days(
    disk: &Disk,
    folder: &Path,
    files: &[&Path],
    deadline: Instant,
) -> Result<FxHashMap<PathBuf, Option<Date>>, GitError> {
    let real_folder = disk.real_path(folder);
    let top = checkout_of(disk, &real_folder).ok_or(GitError::Failed)?;
    let pathspec = format!("./{}", relative_to(top, &real_folder));
    let listing = git(top, Subcommand::LsTree).args(["-r", "--name-only", "HEAD", "--", &pathspec]);
    let listing = listing.timeout(time_left(deadline)).output()?;
    let in_head: FxHashSet<&str> = listing.split_terminator('\0').collect();
    // A file that is in `HEAD` but not on disk may have been moved since the last commit, and be one of `files` now.
    let missing = std::cell::LazyCell::new(|| {
        in_head.iter().copied().filter(|name| !disk.exists(&top.join(name))).collect::<Vec<_>>()
    });
    // The log is read from the newest commit back. Each file is kept under the name that it had at that point.
    let mut by_name: FxHashMap<&str, Vec<FileVersions>> = FxHashMap::default();
    for &file in files {
        let Ok(below) = file.strip_prefix(folder) else { continue };
        let name = relative_to(top, &real_folder.join(below));
        if let Some(name) = in_head.get(name.as_str()).copied().or_else(|| former_name(&name, &missing)) {
            by_name.entry(name).or_default().push((file, VecDeque::new()));
        }
    }
    // A log of files that git never had would go through the whole history for nothing.
    if by_name.is_empty() {
        return Ok(FxHashMap::default());
    }
    let log = log_across_moves(top, pathspec, deadline)?;
    // Git's file `shallow` lists the commits at which a shallow clone's history is cut off.
    let shallow_commits = disk.text(&common_git_folder(disk, top).join("shallow")).unwrap_or_default();
    for commit in commits(&log) {
        let day = commit.day.filter(|_| !shallow_commits.contains(commit.id));
        add_versions(&mut by_name, &commit.lines, day);
    }
    days_of_same_wording(disk, top, by_name.into_values().flatten().collect(), deadline)
}

/// Adds what one commit did to each file, and follows a file that the commit moved to its former name.
fn add_versions<'a>(
    by_name: &mut FxHashMap<&'a str, Vec<FileVersions<'a>>>,
    lines: &[LogLine<'a>],
    day: Option<Date>,
) {
    let deleted = lines.iter().filter(|line| line.status == "D");
    let deleted_by_blob: FxHashMap<&str, &str> =
        deleted.clone().map(|line| (line.old_blob, line.name)).collect();
    let deleted_names: Vec<&str> = deleted.map(|line| line.name).collect();
    for line in lines.iter().filter(|line| line.status != "D") {
        let Some(mut files) = by_name.remove(line.name) else { continue };
        for (_, versions) in &mut files {
            versions.push_back(Version { day, blob: line.new_blob });
        }
        let mut name = line.name;
        if line.status == "A" {
            let with_same_text = deleted_by_blob.get(line.new_blob).copied();
            name = with_same_text.or_else(|| former_name(name, &deleted_names)).unwrap_or(name);
        }
        by_name.entry(name).or_default().extend(files);
    }
}

/// Guesses which of the files that have gone was moved to `name`: the only one, or else one with the same file name. A
/// wrong guess does no harm, as that file's versions will not have the present wording.
fn former_name<'a>(name: &str, gone: &[&'a str]) -> Option<&'a str> {
    match gone {
        [only] => Some(only),
        _ => gone.iter().copied().find(|old| file_name(old) == file_name(name)),
    }
}

/// Steps back through each file's versions for as long as they have its present wording. Returns the day of each
/// file's last step, which is the oldest commit with that wording. Each step asks git once, for all files together.
fn days_of_same_wording(
    disk: &Disk,
    top: &Path,
    mut pending: Vec<FileVersions>,
    deadline: Instant,
) -> Result<FxHashMap<PathBuf, Option<Date>>, GitError> {
    /// This bounds the calls to git. A file with more versions of one wording gets the day of the last one reached.
    const MAX_STEPS: usize = 8;
    let mut days = FxHashMap::default();
    for _ in 0..MAX_STEPS {
        pending.retain(|(_, versions)| !versions.is_empty());
        let blobs: Vec<&str> =
            pending.iter().filter_map(|(_, versions)| Some(versions.front()?.blob)).collect();
        if blobs.is_empty() {
            break;
        }
        for ((file, versions), old) in pending.iter_mut().zip(read_objects(top, &blobs, time_left(deadline))?)
        {
            let is_same = old.zip(disk.text(file)).is_some_and(|(old, new)| have_same_wording(&old, &new));
            match versions.pop_front().filter(|_| is_same) {
                Some(version) => _ = days.insert(file.to_path_buf(), version.day),
                None => versions.clear(),
            }
        }
    }
    Ok(days)
}

/// Whether two versions differ only in front matter, spacing or the targets of links.
fn have_same_wording(old: &str, new: &str) -> bool {
    let [old_body, new_body] = [old, new].map(|text| text.after(FrontMatter::end_in(text)).trim());
    // A note with no body is all front matter, so any change to it counts.
    if new_body.is_empty() {
        return old.lines().eq(new.lines());
    }
    old_body == new_body || wording(old_body).eq(wording(new_body))
}

/// Returns the words of a text without the targets of its links, as in `[text](target)` and `[[target]]`.
fn wording(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
        .filter(|word| !word.contains("[["))
        .map(|word| word.split("](").next().unwrap_or(word))
}
