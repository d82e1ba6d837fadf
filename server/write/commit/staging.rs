//! The folders that hold a change's temporary files. Each tells git to ignore all that is in it, so that a killed
//! process leaves no copy of an ignored note where git sees it.
#![allow(
    clippy::disallowed_methods,
    reason = "temporary files and their folders are created and removed outside any `Change`"
)]

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{NamedTempFile, TempDir, TempPath};

use crate::syntax::paths::{name_of, parent_of};
use crate::vcs::IGNORE_FILE;

const PREFIX: &str = ".memls-";
const SUFFIX: &str = ".tmp";
/// Starts the name of a staging folder that holds the only copy of some text, and so is never cleared.
const KEPT_PREFIX: &str = ".memls-kept-";
/// No write takes this long, so an older staging folder was left by a killed process.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// One staging folder inside each folder that is written, so that a rename never crosses file systems.
#[derive(Default)]
pub struct Staging {
    by_parent: BTreeMap<PathBuf, TempDir>,
}

impl Staging {
    /// Lets `make` create a temporary file that can be renamed to `destination`.
    pub fn file_for<F>(
        &mut self,
        destination: &Path,
        make: impl FnMut(&Path) -> io::Result<F>,
    ) -> io::Result<NamedTempFile<F>> {
        let parent = parent_of(destination);
        let folder = match self.by_parent.remove(parent) {
            Some(folder) => folder,
            None => {
                remove_leftovers(parent);
                ignored_folder(parent, PREFIX, SUFFIX)?
            }
        };
        let file = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(&folder, make);
        self.by_parent.insert(parent.to_owned(), folder);
        file
    }

    /// Keeps `backup`, which holds the old text of the file `original`, as `.memls-kept-…/NAME.orig`. The
    /// backup would otherwise be removed with its staging folder. If the backup cannot be moved, the staging folder is
    /// kept instead. Returns the backup's path.
    pub fn keep_backup(&mut self, mut backup: TempPath, original: &Path) -> PathBuf {
        let moved = ignored_folder(parent_of(original), KEPT_PREFIX, "").and_then(|folder| {
            let kept = folder.keep().join(name_of(&original.with_added_extension("orig")));
            fs::rename(&backup, &kept).map(|()| kept)
        });
        backup.disable_cleanup(true);
        moved.unwrap_or_else(|_| {
            self.by_parent.remove(parent_of(original)).map(TempDir::keep);
            backup.to_path_buf()
        })
    }

    /// Removes the staging folder inside `folder` from the disk, by dropping its `TempDir`.
    pub fn clear(&mut self, folder: &Path) {
        self.by_parent.remove(folder);
    }
}

/// Makes a temporary folder whose `.gitignore` covers all that is in it.
fn ignored_folder(parent: &Path, prefix: &str, suffix: &str) -> io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix(prefix).suffix(suffix).tempdir_in(parent)?;
    fs::write(folder.path().join(IGNORE_FILE), "*\n")?;
    Ok(folder)
}

/// Removes what a killed process left in the folder.
fn remove_leftovers(folder: &Path) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let age = || fs::metadata(&path).and_then(|metadata| metadata.modified()).ok()?.elapsed().ok();
        let is_ours = name_of(&path).starts_with(PREFIX) && name_of(&path).ends_with(SUFFIX);
        if is_ours && age().is_some_and(|age| age > ABANDONED_AFTER) {
            _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
        }
    }
}
