//! A view of the disk as a change will leave it, from which generated files are made before anything is written.
//! `check --since` uses such a view to see the disk as it was before a branch.
//!
//! A file that the change writes or removes is *assumed*: `Disk` answers for it from memory, and for all others from
//! the real disk.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Disk;

impl Disk {
    /// Returns a disk on which each of `files` has the text that is paired with it. A file paired with `None` is gone.
    pub fn assuming(files: Vec<(PathBuf, Option<Arc<String>>)>) -> Self {
        let mut disk = Self::default();
        for (path, text) in files {
            // Writing to a link changes the file that it leads to. Removing a link leaves that file alone.
            let is_removed_link = text.is_none() && disk.is_link(&path);
            let key = if is_removed_link { path.clone() } else { disk.resolve_links(&path) };
            disk.assume(&path, key, text);
        }
        disk
    }

    /// Like `assuming`, but a text takes the place of a symbolic link, as it does when git checks out another commit.
    pub fn as_checked_out(files: Vec<(PathBuf, Option<Arc<String>>)>) -> Self {
        let mut disk = Self::default();
        for (path, text) in files {
            let key = if disk.is_link(&path) { path.clone() } else { disk.resolve_links(&path) };
            disk.assume(&path, key, text);
        }
        disk
    }

    /// `key` is the path of the file that gets the text, which differs from `path` if that leads through a link.
    fn assume(&mut self, path: &Path, key: PathBuf, text: Option<Arc<String>>) {
        // A workspace loads the open buffers as well as the files that it finds in folders. So with a buffer, it also
        // loads a file that is not on the disk yet.
        self.set_buffer(path, text.clone());
        self.assumed_names.extend(key.iter().map(OsStr::to_owned));
        self.assumed.insert(key, text);
    }

    /// Whether `path` could be an assumed file, or a folder above one. This spares most paths the slow resolving of
    /// their links.
    fn may_be_assumed(&self, path: &Path) -> bool {
        !self.assumed.is_empty()
            && (path.file_name().is_none_or(|name| self.assumed_names.contains(name)) || self.is_link(path))
    }

    /// Returns `Some(Some(text))` if the file is assumed to be written, `Some(None)` if it is assumed to be removed,
    /// and `None` if the real disk decides.
    pub(super) fn assumed(&self, path: &Path) -> Option<Option<Arc<String>>> {
        if !self.may_be_assumed(path) {
            return None;
        }
        self.assumed.get(path).or_else(|| self.assumed.get(&self.resolve_links(path))).cloned()
    }

    /// Returns the files directly in `folder` that are assumed to be written, and its subfolders that hold one. A
    /// subfolder comes once for each such file.
    pub(super) fn assumed_children(&self, folder: &Path) -> Vec<PathBuf> {
        if !self.may_be_assumed(folder) {
            return Vec::new();
        }
        let real = self.resolve_links(folder);
        let below = self.assumed.range(real.clone()..).take_while(|(path, _)| path.starts_with(&real));
        let present = below.filter(|(_, text)| text.is_some());
        let names = present.filter_map(|(path, _)| path.strip_prefix(&real).ok()?.iter().next());
        names.map(|name| folder.join(name)).collect()
    }
}
