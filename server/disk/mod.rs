//! Reads files as the user sees them: an editor's open buffer outranks what is saved.
//!
//! - `assumed`: the disk as a planned change will leave it.
//! - `bytes`: questions about files that need not be text.
//! - `error`: why a file has no text.
//! - `given_path`: makes a path from a user or an agent absolute, in one spelling.
//! - `private_folder`: makes a folder for memls's own files.
//! - `reads`: records what the check of a note looks up.
//! - `stamp`: tells whether a file may have changed.
//! - `walk`: lists the files below a folder.
#![allow(clippy::disallowed_methods, reason = "this is the one module that reads the disk")]

mod assumed;
mod bytes;
mod error;
mod given_path;
mod private_folder;
pub mod reads;
mod stamp;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::{DashMap, DashSet};
pub use error::ReadError;
pub use given_path::{resolve_given, with_case_on_disk};
pub use private_folder::make_private_folder;
pub use stamp::Stamp;
pub use walk::Skip;

pub const MAX_FILE_BYTES: usize = 32 * 1024 * 1024;

/// A file's text, or why there is none.
pub type Contents = Result<Arc<String>, ReadError>;

/// The file system with the editor's buffers laid over it. It also remembers the *inputs*, the paths that checks
/// depend on, so that the engine can watch them.
#[derive(Debug, Default)]
pub struct Disk {
    /// The text of each file that is open in the editor.
    buffers: DashMap<PathBuf, Arc<String>>,
    /// Every path that a check has asked about while its reads were recorded (see `reads`).
    inputs: DashSet<PathBuf>,
    /// Those of `inputs` that the engine has not started to watch yet.
    new_inputs: DashSet<PathBuf>,
    /// What a planned change will make of each of its files, by real path: the new text, or `None` if the file is
    /// removed. It is empty except in a `Disk` that `assuming` or `as_checked_out` made.
    assumed: BTreeMap<PathBuf, Option<Arc<String>>>,
    /// The name of each assumed file, and of each folder above one.
    assumed_names: BTreeSet<OsString>,
}

impl Disk {
    /// Stores an open buffer's text. `None` closes the buffer.
    pub fn set_buffer(&self, path: &Path, text: Option<Arc<String>>) {
        match text {
            Some(text) => _ = self.buffers.insert(path.to_owned(), text),
            None => _ = self.buffers.remove(path),
        }
    }

    pub fn buffer(&self, path: &Path) -> Option<Arc<String>> {
        self.buffers.get(path).map(|text| text.clone())
    }

    /// Returns the paths of the files that are open in the editor.
    pub fn open_paths(&self) -> Vec<PathBuf> {
        self.buffers.iter().map(|buffer| buffer.key().clone()).collect()
    }

    /// Records that the running check, if there is one, depends on `path`.
    fn track(&self, path: &Path) {
        if reads::record(path) && !self.inputs.contains(path) {
            self.inputs.insert(path.to_owned());
            self.new_inputs.insert(path.to_owned());
        }
    }

    /// Returns the paths that checks have first asked about since the last call.
    pub fn take_new_inputs(&self) -> Vec<PathBuf> {
        let paths: Vec<PathBuf> = self.new_inputs.iter().map(|path| path.clone()).collect();
        paths.iter().for_each(|path| _ = self.new_inputs.remove(path));
        paths
    }

    /// Removes and returns the inputs at or under `folder`, a folder that has changed. A path becomes an input again
    /// when a check next asks about it.
    pub fn take_inputs_under(&self, folder: &Path) -> Vec<PathBuf> {
        let paths = self.inputs.iter().filter(|path| path.starts_with(folder)).map(|path| path.clone());
        let paths: Vec<PathBuf> = paths.collect();
        paths.iter().for_each(|path| _ = self.inputs.remove(path));
        paths
    }

    /// Returns the open buffer, else the saved file. `None` if there is neither.
    pub fn read(&self, path: &Path) -> Option<Contents> {
        self.track(path);
        self.buffer(path).map(Ok).or_else(|| self.read_saved(path))
    }

    /// Like `read`, for a caller to whom an unreadable file is the same as a missing one.
    pub fn text(&self, path: &Path) -> Option<Arc<String>> {
        self.read(path)?.ok()
    }

    /// Like `read`, but ignores an open buffer.
    pub fn read_saved(&self, path: &Path) -> Option<Contents> {
        match self.assumed(path) {
            Some(text) => text.map(Ok),
            None => read_if_there(path, MAX_FILE_BYTES as u64),
        }
    }

    /// Reads a file that is not a note, and so has no limit of size. It looks only at the real disk, and not at an open
    /// buffer or a planned change.
    pub fn read_without_limit(&self, path: &Path) -> Option<Contents> {
        // `read_text` adds one to the limit, which must not overflow.
        read_if_there(path, u64::MAX - 1)
    }

    /// Fails if the file cannot be opened.
    pub fn try_open(&self, path: &Path) -> Result<(), ReadError> {
        open(path).map(drop)
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.track(path);
        match self.assumed(path) {
            Some(text) => text.is_some(),
            None => {
                self.buffers.contains_key(path)
                    || fs::symlink_metadata(path).is_ok()
                    || !self.assumed_children(path).is_empty()
            }
        }
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.track(path);
        path.is_dir() || !self.assumed_children(path).is_empty()
    }

    /// Returns the name and type of each of the folder's entries, in no fixed order.
    pub fn list(&self, folder: &Path) -> Result<Vec<(OsString, FileType)>, ReadError> {
        self.track(folder);
        let entries = fs::read_dir(folder).map_err(|error| ReadError::Folder(error.into()))?;
        Ok(entries.flatten().filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?))).collect())
    }

    pub fn is_read_only(&self, path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly())
    }

    pub fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    /// Returns where a symbolic link leads, as it is written. `None` if `path` is no link.
    pub fn link_target(&self, path: &Path) -> Option<PathBuf> {
        fs::read_link(path).ok()
    }

    /// Returns the path with every symbolic link followed, or as given if that fails.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        // A file that a planned change will write may not exist yet.
        if self.assumed(path).is_some() {
            return self.resolve_links(path);
        }
        dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }

    /// Like `real_path`, for a path whose last parts may not exist yet.
    pub fn resolve_links(&self, path: &Path) -> PathBuf {
        // A file that is assumed to be written is no link, whatever the real disk has in its place.
        if self.assumed.get(path).is_some_and(Option::is_some) {
            return path.to_owned();
        }
        let resolve = |existing: &Path| {
            let mut real = dunce::canonicalize(existing).ok()?;
            real.extend(path.strip_prefix(existing).ok()?);
            Some(real)
        };
        path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
    }

    /// Whether the folder has more than `max_entries` entries. It stops counting there.
    pub fn holds_more_than(&self, folder: &Path, max_entries: usize) -> bool {
        fs::read_dir(folder).is_ok_and(|mut listing| listing.nth(max_entries).is_some())
    }

    /// Returns the folder's entries in order, or none if it cannot be read.
    pub fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> =
            self.list(folder).unwrap_or_default().into_iter().map(|(name, _)| folder.join(name)).collect();
        paths.extend(self.assumed_children(folder));
        paths.sort();
        paths.dedup();
        paths
    }

    pub fn modified(&self, path: &Path) -> Option<std::time::SystemTime> {
        fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
    }
}

/// Returns the file and its size.
fn open(path: &Path) -> Result<(fs::File, u64), ReadError> {
    let metadata = fs::metadata(path)?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    Ok((fs::File::open(path)?, metadata.len()))
}

/// Returns `None` if nothing is at `path`. A symbolic link to nothing is an error instead, so that it is reported.
fn read_if_there(path: &Path, max_bytes: u64) -> Option<Contents> {
    let is_missing = |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::NotADirectory);
    match read_text(path, max_bytes) {
        Err(ReadError::File(error)) if is_missing(error.kind()) => {
            path.is_symlink().then_some(Err(ReadError::DanglingLink))
        }
        contents => Some(contents),
    }
}

fn read_text(path: &Path, max_bytes: u64) -> Contents {
    let (file, size) = open(path)?;
    if size > max_bytes {
        return Err(ReadError::TooLarge);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // The file may have grown since its size was taken, so the read is bounded too.
    file.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(ReadError::TooLarge);
    }
    Ok(Arc::new(String::from_utf8(bytes)?))
}
