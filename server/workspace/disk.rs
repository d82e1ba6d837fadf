//! Files as the user sees them: an open buffer outranks the disk.
#![allow(clippy::disallowed_methods, reason = "this module is one of the doors to the disk")]

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use rustc_hash::FxHashMap;

use super::keys::Key;
use crate::note::{Contents, MOST_FILE_BYTES, TOO_LARGE};

type Buffers = FxHashMap<PathBuf, Arc<String>>;

#[derive(Debug, Default)]
pub struct Disk {
    buffers: RwLock<Buffers>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
}

impl Disk {
    fn buffers(&self) -> RwLockReadGuard<'_, Buffers> {
        self.buffers.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// With no text, the buffer is closed.
    pub fn set_buffer(&self, path: &Path, text: Option<Arc<String>>) {
        let mut buffers = self.buffers.write().unwrap_or_else(PoisonError::into_inner);
        match text {
            Some(text) => buffers.insert(path.to_owned(), text),
            None => buffers.remove(path),
        };
    }

    pub fn open_paths(&self) -> Vec<PathBuf> {
        self.buffers().keys().cloned().collect()
    }

    /// Nothing if there is no such file.
    pub fn read(&self, path: &Path) -> Option<Contents> {
        let open = self.buffers().get(path).cloned();
        open.map(Ok).or_else(|| self.read_saved(path))
    }

    pub fn text(&self, path: &Path) -> Option<Arc<String>> {
        self.read(path)?.ok()
    }

    pub fn read_saved(&self, path: &Path) -> Option<Contents> {
        self.read_up_to(path, MOST_FILE_BYTES as u64)
    }

    /// For files that are not notes, and so have no limit of size.
    pub fn read_whole(&self, path: &Path) -> Option<Contents> {
        self.read_up_to(path, u64::MAX - 1)
    }

    fn read_up_to(&self, path: &Path, most: u64) -> Option<Contents> {
        Key::Disk.was_read();
        let bytes = fs::metadata(path).and_then(|metadata| {
            // Opening a pipe would wait for ever.
            if !metadata.is_file() {
                return Err(std::io::Error::other("it is not a regular file"));
            }
            if metadata.len() > most {
                return Err(std::io::Error::other(TOO_LARGE));
            }
            let mut bytes = Vec::with_capacity(metadata.len() as usize);
            fs::File::open(path)?.take(most + 1).read_to_end(&mut bytes).map(|_| bytes)
        });
        match bytes {
            Ok(bytes) => Some(String::from_utf8(bytes).map(Arc::new).map_err(|error| not_utf8(&error))),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                path.is_symlink().then(|| Err("it is a link to nothing".to_owned()))
            }
            Err(error) if error.kind() == ErrorKind::Other => Some(Err(error.to_string())),
            Err(error) => Some(Err(format!("it cannot be read ({error})"))),
        }
    }

    /// Why a file that is there cannot be opened.
    pub fn unreadable(&self, path: &Path) -> Option<String> {
        let opened = fs::metadata(path)
            .and_then(|metadata| metadata.is_file().then(|| fs::File::open(path)).transpose());
        opened.map_or_else(
            |error| Some(format!("it cannot be read ({error})")),
            |file| file.is_none().then(|| "it is not a regular file".to_owned()),
        )
    }

    pub fn exists(&self, path: &Path) -> bool {
        Key::Disk.was_read();
        self.buffers().contains_key(path) || fs::symlink_metadata(path).is_ok()
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        Key::Disk.was_read();
        path.is_dir()
    }

    pub fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    /// With every link followed; as given where that cannot be done.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }

    pub fn list(&self, folder: &Path) -> std::io::Result<Vec<(std::ffi::OsString, EntryKind)>> {
        Key::Disk.was_read();
        let kind = |it: fs::FileType| match () {
            () if it.is_dir() => EntryKind::Folder,
            () if it.is_symlink() => EntryKind::Link,
            () => EntryKind::File,
        };
        Ok(fs::read_dir(folder)?
            .flatten()
            .filter_map(|entry| Some((entry.file_name(), kind(entry.file_type().ok()?))))
            .collect())
    }

    pub fn holds_more_than(&self, folder: &Path, entries: usize) -> bool {
        fs::read_dir(folder).is_ok_and(|mut listing| listing.nth(entries).is_some())
    }

    /// The folder's entries as paths, in order; none if it cannot be read.
    pub fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> =
            self.list(folder).unwrap_or_default().into_iter().map(|(name, _)| folder.join(name)).collect();
        paths.sort();
        paths
    }

    pub fn modified(&self, path: &Path) -> Option<std::time::SystemTime> {
        fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
    }

    /// The files called `name` under `folder`, by a walk that honours ignore files and gives up in time.
    pub fn files_named(&self, folder: &Path, name: &str) -> Vec<PathBuf> {
        const MOST_ENTRIES: usize = 20_000;
        let entries = ignore::Walk::new(folder).flatten().take(MOST_ENTRIES);
        entries.filter(|entry| entry.file_name() == name).map(ignore::DirEntry::into_path).collect()
    }
}

fn not_utf8(error: &std::string::FromUtf8Error) -> String {
    match error.as_bytes() {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => "it is UTF-32, not UTF-8".to_owned(),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "it is UTF-16, not UTF-8".to_owned(),
        bytes => {
            let line =
                bytes.iter().take(error.utf8_error().valid_up_to()).filter(|&&b| b == b'\n').count() + 1;
            format!("it is not UTF-8 (line {line})")
        }
    }
}
