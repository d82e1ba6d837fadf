//! What the history asks of the file system: a file's key, stamp and permissions. The *key* is the path under which
//! the history's database keeps the file. The *stamp* is its size and time of change.
#![allow(
    clippy::disallowed_methods,
    reason = "the history needs what `Disk` does not offer: inodes, permissions, and whether a file is gone or only unreadable"
)]

use std::fs;
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::disk::{Disk, Stamp};
use crate::syntax::paths::{is_markdown, name_of, parent_of};
use crate::vcs::GIT_FOLDER;

/// Returns a folder's key: its path with links resolved, as far as it exists.
pub fn folder_key(folder: &Path) -> String {
    // The nearest folder that exists is resolved, and the rest of the path is added as it is.
    let resolve = |above: &Path| {
        let mut real = dunce::canonicalize(above).ok()?;
        real.extend(folder.strip_prefix(above).ok()?);
        Some(real)
    };
    folder.ancestors().find_map(resolve).unwrap_or_else(|| folder.to_owned()).to_string_lossy().into_owned()
}

/// Returns a file's key. Only the links in its folder's path are resolved, so a file that is a link keeps its own
/// name.
pub fn file_key(path: &Path) -> String {
    let folder = PathBuf::from(folder_key(parent_of(path)));
    folder.join(path.file_name().unwrap_or_default()).to_string_lossy().into_owned()
}

/// Returns the bounds for an SQL `BETWEEN` that selects every key under a folder.
pub fn key_range_under(key: &str) -> (String, String) {
    let start = format!("{}{MAIN_SEPARATOR}", key.trim_end_matches(MAIN_SEPARATOR));
    let end = format!("{start}{}", char::MAX);
    (start, end)
}

/// Returns the file's `Stamp` as the store keeps it. `None` if there is no such file.
pub fn stamp(path: &Path) -> Option<String> {
    Stamp::of_file(path).map(|stamp| stamp.to_string())
}

/// Returns each Markdown file under `folder`, by its path from there, with its stamp. The walk does not enter
/// `.git`, `node_modules` or a symbolic link to a folder.
pub fn markdown_under(folder: &Path) -> Vec<(String, String)> {
    let disk = Disk::default();
    let enters =
        |folder: &Path| !matches!(name_of(folder), GIT_FOLDER | "node_modules") && !disk.is_link(folder);
    let with_stamp = |path: &PathBuf| {
        let below = path.strip_prefix(folder).ok()?.to_str().filter(|name| is_markdown(name))?;
        Some((below.to_owned(), stamp(path)?))
    };
    disk.files_under(folder, enters).iter().filter_map(with_stamp).collect()
}

/// Returns a value that stays with a folder when it is renamed, and that no other folder has. `None` if the folder
/// is gone, or its file system does not record when it was made.
pub fn folder_identity(folder: &Path) -> Option<String> {
    let metadata = fs::metadata(folder).ok()?;
    let made = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    // An inode's number alone would not do, as it is given to the next folder once this one is deleted.
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    // A time of zero is no real time of creation, and would tell no folders apart.
    (!made.is_zero()).then(|| format!("{inode} {}", made.as_nanos()))
}

/// Whether the system says that no file is at `path`. Any other error, such as a denied permission, gives false.
pub fn is_gone(path: &Path) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound};
    fs::metadata(path).is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
}

/// Returns the file's Unix permissions. Other systems give `None`.
#[cfg(unix)]
pub fn mode(path: &Path) -> Option<u32> {
    Some(fs::metadata(path).ok()?.mode() & 0o777)
}

#[cfg(not(unix))]
pub fn mode(_: &Path) -> Option<u32> {
    None
}

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

/// Does nothing, as on Windows the user's own folders are closed to others already.
#[cfg(not(unix))]
pub fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}
