//! Tells whether a file may have changed, without reading it.

use std::fmt;
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::Disk;

/// A file's size, inode and time of last change. Writing the file changes at least one of them.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Stamp {
    size: u64,
    inode: u64,
    /// Counted from 1970.
    changed_at: Duration,
}

impl Stamp {
    /// Returns `None` unless there is a regular file at `path`.
    pub fn of_file(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().filter(Metadata::is_file).map(|file| Self::of(&file))
    }

    /// Returns `None` unless there is a folder at `path`. Its stamp changes when an entry is added, removed or renamed.
    pub fn of_folder(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().filter(Metadata::is_dir).map(|folder| Self::of(&folder))
    }

    /// This takes `ctime`, as a program such as `touch` can set `mtime` back after a write.
    #[cfg(unix)]
    fn of(file: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let seconds = Duration::from_secs(file.ctime().unsigned_abs());
        let changed_at = seconds.saturating_add(Duration::from_nanos(file.ctime_nsec().unsigned_abs()));
        Self { size: file.len(), inode: file.ino(), changed_at }
    }

    #[cfg(not(unix))]
    fn of(file: &Metadata) -> Self {
        let changed_at =
            file.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        Self { size: file.len(), inode: 0, changed_at: changed_at.unwrap_or_default() }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether a write after `now` is sure to change the stamp. File times are coarse, so a second write within the
    /// same tick of the file system's clock may leave it as it is.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        // A time with no fraction suggests a file system that counts in seconds, and FAT counts in steps of two.
        // Elsewhere the clock ticks at least every 16 ms.
        let counts_seconds = self.changed_at.subsec_nanos() == 0;
        let tick = Duration::from_millis(if counts_seconds { 2_000 } else { 16 });
        now.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|now| now.abs_diff(self.changed_at) > tick)
    }
}

/// The history stores stamps in this form, such as `120 1700000000.5000 42`. A stored one that no longer matches only
/// makes the history read the file again.
impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} {}.{} {}",
            self.size,
            self.changed_at.as_secs(),
            self.changed_at.subsec_nanos(),
            self.inode
        )
    }
}

impl Disk {
    /// Returns the stamp of the file on the disk, ignoring any open buffer. It is all zeros if there is no such file.
    pub fn stamp(&self, path: &Path) -> Stamp {
        Stamp::of_file(path).unwrap_or_default()
    }

    /// Whether the file on the disk was last modified at this time, and has this size.
    /// A symbolic link is not followed.
    pub fn is_still(&self, path: &Path, modified: SystemTime, size: u64) -> bool {
        fs::symlink_metadata(path)
            .is_ok_and(|file| file.len() == size && file.modified().ok() == Some(modified))
    }
}
