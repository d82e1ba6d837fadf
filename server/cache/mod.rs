//! Files in the user's cache folder. Any of them may be missing or damaged at any time, so nothing here fails:
//! what cannot be read is worked out again, and what cannot be written is not kept.
//!
//! The submodule `by_stamp` builds on `CacheFile`. It caches a value for each of many files, until the file's stamp
//! (its size and time of change) differs.
#![allow(clippy::disallowed_methods, reason = "this module owns the files of the cache")]

mod by_stamp;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

pub use by_stamp::{StampCache, StampKey};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A file that nothing has used for so many days is removed.
const MAX_IDLE_DAYS: u32 = 30;

/// One file of the cache, at `<cache folder>/<kind>/<hash of its subject>`. It holds, in this order:
///
/// - *bulk bytes*, which may be none: large data that the caller lays out itself, so that it needs no decoding;
/// - a value, serialised with `postcard`;
/// - the length of the bulk bytes, as a little-endian `u64`;
/// - an XXH3 checksum of the three parts above, also as a little-endian `u64`.
#[derive(Clone, Debug, Default)]
pub struct CacheFile {
    /// `None` if the user has no cache folder.
    path: Option<PathBuf>,
}

/// Tells one build of memls from another, which may read the same note differently.
/// Callers keep it with what they cache. The program's size tells apart two builds of the same version.
pub fn build_id() -> u64 {
    static ID: LazyLock<u64> = LazyLock::new(|| {
        let size = std::env::current_exe().and_then(fs::metadata).map_or(0, |program| program.len());
        xxh3_64(format!("{} {size}", env!("CARGO_PKG_VERSION")).as_bytes())
    });
    *ID
}

impl CacheFile {
    /// Names the file that keeps one `kind` of thing about `subject`, such as the words of a tree.
    pub fn new(cache_folder: Option<&Path>, kind: &str, subject: &Path) -> Self {
        let name = format!("{:016x}", xxh3_64(subject.as_os_str().as_encoded_bytes()));
        Self { path: cache_folder.map(|folder| folder.join(kind).join(name)) }
    }

    /// Returns every file of the same kind, whatever its subject: the last used first.
    pub fn all_of_its_kind(&self) -> Vec<Self> {
        let entries = self.path.as_deref().and_then(|path| fs::read_dir(path.parent()?).ok());
        let with_age = |entry: fs::DirEntry| Some((age(&entry.metadata().ok()?), entry.path()));
        let mut files: Vec<(Duration, PathBuf)> =
            entries.into_iter().flatten().flatten().filter_map(with_age).collect();
        files.sort();
        files.into_iter().map(|(_, path)| Self { path: Some(path) }).collect()
    }

    /// Returns the value. `None` if the file is missing or damaged, or does not decode as a `T`.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        Some(self.read_with_bytes()?.0)
    }

    /// Returns the value and the bulk bytes, which are handed over without a copy.
    pub fn read_with_bytes<T: DeserializeOwned>(&self) -> Option<(T, Vec<u8>)> {
        let mut bytes = read_and_mark_used(self.path.as_ref()?).ok()?;
        let (checked, checksum) = bytes.split_last_chunk()?;
        if xxh3_64(checked) != u64::from_le_bytes(*checksum) {
            return None;
        }
        let (contents, length) = checked.split_last_chunk()?;
        let length = usize::try_from(u64::from_le_bytes(*length)).ok()?;
        let value = postcard::from_bytes(contents.get(length..)?).ok()?;
        bytes.truncate(length);
        Some((value, bytes))
    }

    pub fn write(&self, value: &impl Serialize) {
        self.write_with_bytes(value, &[]);
    }

    pub fn remove(&self) {
        if let Some(path) = &self.path {
            // Most often there is no such file.
            _ = fs::remove_file(path);
        }
    }

    /// Replaces the file in one step, so that other processes see the old one or the new one.
    /// It does nothing if there is no cache folder, and only logs a failure.
    pub fn write_with_bytes(&self, value: &impl Serialize, bytes: &[u8]) {
        let Some(path) = &self.path else { return };
        if let Err(error) = replace(path, value, bytes) {
            tracing::debug!("the cache was not written: {error}");
        }
    }
}

/// Reads the file, and renews its time of change at most once a day, so that it is not removed as idle.
fn read_and_mark_used(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    if age(&file.metadata()?) > DAY {
        // A failure does no harm: on a read-only disk the file cannot be removed either.
        _ = file.set_modified(SystemTime::now());
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn age(file: &fs::Metadata) -> Duration {
    file.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

fn replace(path: &Path, value: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
    let folder = crate::syntax::paths::parent_of(path);
    fs::create_dir_all(folder)?;
    remove_idle_files(folder)?;
    let value = postcard::to_stdvec(value).map_err(io::Error::other)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    let mut checksum = Xxh3Default::new();
    for part in [bytes, &value, &(bytes.len() as u64).to_le_bytes()] {
        checksum.update(part);
        file.write_all(part)?;
    }
    file.write_all(&checksum.digest().to_le_bytes())?;
    file.persist(path)?;
    Ok(())
}

fn remove_idle_files(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        // A hidden file is one that a killed process left half written.
        let is_unfinished = entry.file_name().as_encoded_bytes().starts_with(b".");
        let max_age = if is_unfinished { DAY } else { DAY * MAX_IDLE_DAYS };
        if entry.metadata().is_ok_and(|file| age(&file) > max_age) {
            // This fails harmlessly if another process has just removed it.
            _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_written_is_read_and_any_damage_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let file = CacheFile::new(Some(folder.path()), "words", Path::new("/tree"));
        assert_eq!(file.read::<u32>(), None);
        file.write_with_bytes(&7u32, b"bulk");
        assert_eq!(file.read_with_bytes(), Some((7u32, b"bulk".to_vec())));
        let path = file.path.clone().unwrap();
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &whole[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(file.read::<u32>(), None, "at byte {at}");
            }
        }
    }

    #[test]
    fn a_write_removes_files_that_nothing_has_used_for_a_month() {
        let folder = tempfile::tempdir().unwrap();
        let [idle, used, new] =
            ["idle", "used", "new"].map(|it| CacheFile::new(Some(folder.path()), "words", Path::new(it)));
        idle.write(&1u32);
        used.write(&1u32);
        for old in [&idle, &used] {
            let file = File::open(old.path.as_ref().unwrap()).unwrap();
            file.set_modified(SystemTime::now() - DAY * 40).unwrap();
        }
        assert_eq!(used.read(), Some(1u32));
        new.write(&1u32);
        assert_eq!((idle.read::<u32>(), used.read()), (None, Some(1u32)));
    }
}
