//! Reads git's index, which has each tracked file's id (the hash of its content), and its size and time of change when
//! git last looked. A file that still has that size and time need not be read to learn its id.
//!
//! `git ls-files --stage --debug -z` prints this for each file:
//!
//! ```text
//! 100644 5be4a4a… 0<tab>src/a.rs<NUL>  ctime: 1767225600:5000
//!   mtime: 1767225600:5000
//!   …
//!   size: 120<tab>flags: 0
//! ```

use std::path::Path;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::git_folder;
use super::program::{GitError, HISTORY_TIMEOUT, Subcommand, git};
use crate::disk::Disk;

pub(super) struct IndexEntry {
    pub id: String,
    /// Whether the file on the disk surely has `id`. Git does not promise the form of the indented lines, and if they
    /// cannot be read, this is false.
    pub is_unchanged_on_disk: bool,
}

/// Returns the entries by their paths from `top`.
pub(super) fn index_entries(disk: &Disk, top: &Path) -> Result<FxHashMap<String, IndexEntry>, GitError> {
    let listing =
        git(top, Subcommand::LsFiles).args(["--stage", "--debug"]).timeout(HISTORY_TIMEOUT).output()?;
    let index_written = disk.modified(&git_folder(disk, top).join("index"));
    let entry = |record: &Record| {
        let file = top.join(record.path);
        // A file that was saved in the same tick of the clock as the index may have been saved again since.
        let modified = recorded_time(record.details).filter(|time| Some(*time) < index_written);
        let size = value_of(record.details, "size:").and_then(|size| size.parse().ok());
        let is_unchanged_on_disk =
            modified.zip(size).is_some_and(|(time, size)| disk.is_still(&file, time, size));
        (record.path.to_owned(), IndexEntry { id: record.id.to_owned(), is_unchanged_on_disk })
    };
    Ok(records(&listing).par_iter().map(entry).collect())
}

/// What git prints for one file.
struct Record<'a> {
    path: &'a str,
    id: &'a str,
    /// The indented lines.
    details: &'a str,
}

fn records(listing: &str) -> Vec<Record<'_>> {
    let mut records = Vec::new();
    let mut rest = listing;
    while let Some((head, after)) = rest.split_once('\0') {
        let details_len =
            after.split_inclusive('\n').take_while(|line| line.starts_with(' ')).map(str::len).sum();
        let Some((details, later)) = after.split_at_checked(details_len) else { break };
        rest = later;
        let Some((fields, path)) = head.split_once('\t') else { continue };
        records.push(Record { path, id: fields.split(' ').nth(1).unwrap_or_default(), details });
    }
    records
}

fn value_of<'a>(details: &'a str, label: &str) -> Option<&'a str> {
    details.split_once(label)?.1.split_whitespace().next()
}

fn recorded_time(details: &str) -> Option<SystemTime> {
    let (seconds, nanoseconds) = value_of(details, "mtime:")?.split_once(':')?;
    let since_1970 = Duration::from_secs(seconds.parse().ok()?)
        .checked_add(Duration::from_nanos(nanoseconds.parse().ok()?))?;
    SystemTime::UNIX_EPOCH.checked_add(since_1970)
}
