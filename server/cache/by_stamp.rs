//! Keeps what was worked out from each of many files, so that only those that have changed need be read again.

use std::hash::{BuildHasher, Hash};
use std::path::Path;
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::{CacheFile, build_id};
use crate::disk::Disk;

/// A hash of a file's path and stamp, and of all else that its facts depend on. That includes the build of memls, as
/// another build may read the same file differently.
pub type StampKey = u64;

/// The facts of type `T` that an earlier run saved, one value for each file.
pub struct StampCache<T> {
    file: CacheFile,
    saved: FxHashMap<StampKey, T>,
    opened_at: SystemTime,
}

impl<T: Serialize + DeserializeOwned> StampCache<T> {
    pub fn open(file: CacheFile) -> Self {
        Self { saved: file.read().unwrap_or_default(), file, opened_at: SystemTime::now() }
    }

    /// Returns the key of the file as it is now. Call it before reading the file. `other_inputs` is whatever decides
    /// the facts besides the file's text.
    ///
    /// A file that was saved just now has no key, as a second save within the clock's tick could keep its stamp.
    pub fn key(&self, disk: &Disk, path: &Path, other_inputs: impl Hash) -> Option<StampKey> {
        let stamp = Some(disk.stamp(path)).filter(|stamp| stamp.is_settled(self.opened_at))?;
        Some(Xxh3DefaultBuilder.hash_one((build_id(), path.as_os_str(), stamp, other_inputs)))
    }

    pub fn get(&self, key: Option<StampKey>) -> Option<&T> {
        self.saved.get(&key?)
    }

    /// Replaces what is saved with `current`. Nothing is written if both have the same keys.
    pub fn save(&self, current: &FxHashMap<StampKey, &T>) {
        if current.len() != self.saved.len() || !current.keys().all(|key| self.saved.contains_key(key)) {
            self.file.write(current);
        }
    }
}
