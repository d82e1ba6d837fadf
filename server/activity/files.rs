//! The files of the activity log, and the limits that keep them small.
#![allow(clippy::disallowed_methods, reason = "the log is in memls's own state folder")]

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_64;

use super::entry::Entry;
use crate::disk::make_private_folder;
use crate::syntax::paths::parent_of;
use crate::vcs;
use crate::workspace::Layout;

/// A file of this size holds about 250 entries. A file that grows larger loses its older half.
pub(super) const MAX_FILE_BYTES: u64 = 32 * 1024;
pub(super) const MAX_SESSIONS_PER_PROJECT: usize = 50;
const MAX_PROJECTS: usize = 50;
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Returns the folder of logs for the project that `folder` is in. A repository's worktrees share one.
pub(super) fn project_folder(layout: &Layout, folder: &Path) -> Option<PathBuf> {
    let project = layout.disk.real_path(&vcs::main_checkout(&layout.disk, &layout.project_of(folder)));
    let name = format!("{:016x}", xxh3_64(project.as_os_str().as_encoded_bytes()));
    Some(layout.environment.state_folder.as_ref()?.join("activity").join(name))
}

pub(super) fn session_file(project_folder: &Path, agent: &str, session: &str) -> PathBuf {
    project_folder.join(format!("{:016x}.jsonl", xxh3_64(format!("{agent} {session}").as_bytes())))
}

/// Sets the file's time of change to now. It fails if there is no such file.
pub(super) fn touch(file: &Path) -> io::Result<()> {
    File::options().write(true).open(file)?.set_modified(SystemTime::now())
}

/// Starts a session's file with its `first` entry, and removes the logs that are then too many or too old.
pub(super) fn create(file: &Path, first: &Entry) -> io::Result<()> {
    let project_folder = parent_of(file);
    make_private_folder(project_folder)?;
    write_entry(&mut File::options().append(true).create_new(true).open(file)?, first)?;
    surplus_in(project_folder, MAX_SESSIONS_PER_PROJECT).for_each(|path| _ = fs::remove_file(path));
    surplus_in(parent_of(project_folder), MAX_PROJECTS).for_each(|path| _ = fs::remove_dir_all(path));
    Ok(())
}

pub(super) fn append(file: &Path, entry: &Entry) -> io::Result<()> {
    let mut log = File::options().append(true).open(file)?;
    write_entry(&mut log, entry)?;
    if log.metadata()?.len() > MAX_FILE_BYTES { drop_older_half(file) } else { Ok(()) }
}

/// The line is appended in one write, so hooks that run side by side need no lock.
fn write_entry(log: &mut File, entry: &Entry) -> io::Result<()> {
    log.write_all((serde_json::to_string(entry)? + "\n").as_bytes())
}

/// Keeps the first line, which names the session. An entry that another hook appends meanwhile may be lost.
fn drop_older_half(file: &Path) -> io::Result<()> {
    let bytes = fs::read(file)?;
    let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
    let kept = lines.iter().take(1).chain(lines.iter().skip(lines.len() / 2 + 1));
    fs::write(file, kept.copied().collect::<Vec<_>>().concat())
}

/// Returns the file's entries, without any line that is damaged or of a later version of memls.
pub(super) fn read(file: &Path) -> Vec<Entry> {
    let bytes = fs::read(file).unwrap_or_default();
    bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

/// A file or a folder of the log.
pub(super) struct Child {
    pub path: PathBuf,
    pub modified: SystemTime,
}

pub(super) fn newest_first(folder: &Path) -> Vec<Child> {
    let child = |entry: fs::DirEntry| {
        Some(Child { modified: entry.metadata().ok()?.modified().ok()?, path: entry.path() })
    };
    let mut children: Vec<Child> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(child).collect();
    children.sort_by_key(|child| Reverse(child.modified));
    children
}

/// Returns the children of `folder` that are not among the `max_kept` newest, or are older than `MAX_AGE`.
fn surplus_in(folder: &Path, max_kept: usize) -> impl Iterator<Item = PathBuf> {
    let is_old = |child: &Child| child.modified.elapsed().is_ok_and(|age| age > MAX_AGE);
    let children = newest_first(folder).into_iter().enumerate();
    children.filter(move |(rank, child)| *rank >= max_kept || is_old(child)).map(|(_, child)| child.path)
}
