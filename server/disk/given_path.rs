//! Turns a path from a user or an agent into an absolute path, in the one spelling that memls knows the file by.
//!
//! Windows opens `c:\SHOP\Memory` and `C:\shop\memory` as one folder, and Git Bash calls it `/c/shop/memory`, but memls
//! compares paths letter by letter.

use std::path::{Component, Path, PathBuf};

use crate::syntax::paths::{name_of, normalize, with_windows_drive};

/// Returns the absolute path that a user or an agent means by `given`, in the folder `cwd`.
pub fn resolve_given(cwd: &Path, given: impl AsRef<Path>) -> PathBuf {
    let given = given.as_ref();
    let joined = match given.to_str() {
        Some(text) => cwd.join(&*with_windows_drive(text)),
        None => cwd.join(given),
    };
    with_case_on_disk(normalize(&joined))
}

/// Returns the absolute `path` in the letter case that is on the disk. Parts that do not exist stay as they are, and
/// no link is followed. On other systems than Windows, the path is unchanged.
pub fn with_case_on_disk(path: PathBuf) -> PathBuf {
    if !cfg!(windows) {
        return path;
    }
    let mut respelt = PathBuf::new();
    for component in path.components() {
        respelt.push(component);
        // `canonicalize` gives the case on disk, but also follows links. So its name is taken only if it differs in
        // nothing but case.
        if matches!(component, Component::Normal(_))
            && let Ok(real) = dunce::canonicalize(&respelt)
            && name_of(&real).to_lowercase() == component.as_os_str().to_string_lossy().to_lowercase()
        {
            respelt.set_file_name(name_of(&real));
        }
    }
    respelt
}
