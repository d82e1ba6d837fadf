//! Keeps other memls processes from writing to a memory folder while this one does.
#![allow(clippy::disallowed_methods, reason = "taking a lock needs the file system")]

use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io;
use std::path::Path;

use crate::change::WriteError;

/// The lock on one memory folder. It is held until it is dropped, or until the process ends, however it ends.
pub struct Lock {
    _held: File,
}

impl Lock {
    /// Waits until no other process holds the memory folder `root`, and locks it. The folder is made if it is new.
    pub fn take(root: &Path) -> Result<Self, WriteError> {
        let locked = |file: File| file.lock().map(|()| Self { _held: file });
        // Locking the folder itself leaves no file behind, but Windows and some network disks cannot.
        let taken = fs::create_dir_all(root)
            .and_then(|()| File::open(root).and_then(locked).or_else(|_| lock_file(root).and_then(locked)));
        taken.map_err(|error| WriteError::Lock { folder: root.to_owned(), error })
    }
}

/// Opens a file to lock in the folder's stead. It lies in the temporary folder and is named by the real path of
/// `root`, so every process finds the same one, unless it has another temporary folder. Against such a process, the
/// only guard is that each file is compared with what was read just before it is replaced.
fn lock_file(root: &Path) -> io::Result<File> {
    let name = format!("memls-{:x}.lock", rustc_hash::FxBuildHasher.hash_one(dunce::canonicalize(root)?));
    File::options().create(true).append(true).read(true).open(std::env::temp_dir().join(name))
}
