//! Works on paths without touching the disk. A `&str` is a relative path with `/`, as a link holds it, and a `Path`
//! is a real one.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use super::Slice;

pub fn file_name(path: &str) -> &str {
    last_slash(path).map_or(path, |at| path.after(at + 1))
}

/// Returns all before the last `/`. It is empty for a bare file name.
pub fn folder(path: &str) -> &str {
    last_slash(path).map_or("", |at| path.before(at))
}

/// Returns the offset of the last `/`. On text as short as a path, this plain loop is faster than `str::rfind`.
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

pub fn is_markdown(path: &str) -> bool {
    without_extension(path).len() < path.len()
}

/// Strips `.md` in any letter case, and no other extension.
pub fn without_extension(path: &str) -> &str {
    let dot = path.len().saturating_sub(".md".len());
    if path.after(dot).eq_ignore_ascii_case(".md") { path.before(dot) } else { path }
}

/// Returns the file's name without `.md`.
pub fn stem(path: &str) -> &str {
    without_extension(file_name(path))
}

/// Resolves `path` from `folder`, working out `.` and `..`. A path that leaves the root keeps its `../`.
/// The root is the folder that `folder` is relative to. A backslash in `path` separates too, as Windows users write
/// it.
pub fn join(folder: &str, path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Returns the relative path from `folder` to `path`, both relative to one root.
pub fn relative(folder: &str, path: &str) -> String {
    let from: Vec<&str> = folder.split('/').filter(|part| !part.is_empty()).collect();
    let to: Vec<&str> = path.split('/').collect();
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = std::iter::repeat_n("..", from.len() - shared);
    up.chain(to.into_iter().skip(shared)).collect::<Vec<_>>().join("/")
}

/// Whether a path that `join` returned leads out of the root.
pub fn leaves_root(path: &str) -> bool {
    path == ".." || path.starts_with("../")
}

/// Works out `.` and `..` without touching the disk. Symbolic links are not resolved, so a folder that is reached
/// through one keeps the name that its user gave it.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}

/// On Windows, returns `C:/shop` for `/c/shop`, as Git Bash writes it, and for `/c:/shop`, as a URI does. Any other
/// path is unchanged, and so is every path on other systems.
pub fn with_windows_drive(path: &str) -> Cow<'_, str> {
    let Some(rooted) = path.strip_prefix('/').filter(|_| cfg!(windows)) else { return path.into() };
    let (first, rest) = rooted.split_once('/').unwrap_or((rooted, ""));
    match first.as_bytes() {
        [letter] | [letter, b':'] if letter.is_ascii_alphabetic() => {
            format!("{}:/{rest}", char::from(letter.to_ascii_uppercase())).into()
        }
        _ => path.into(),
    }
}

pub fn with_forward_slashes(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

/// Returns the relative path from the folder `base` to `path`, both absolute.
pub fn relative_to(base: &Path, path: &Path) -> String {
    match path.strip_prefix(base) {
        Ok(below) => with_forward_slashes(below),
        // No relative path leads from one drive of Windows to another.
        Err(_) if cfg!(windows) && base.components().next() != path.components().next() => {
            with_forward_slashes(path)
        }
        Err(_) => {
            // The drive is left out, as its letter may be in either case.
            let is_root = |part: &Component| matches!(part, Component::Prefix(_) | Component::RootDir);
            let below_root = |path: &Path| PathBuf::from_iter(path.components().skip_while(is_root));
            relative(&with_forward_slashes(&below_root(base)), &with_forward_slashes(&below_root(path)))
        }
    }
}

/// Whether joining `path` to a folder can only lead into that folder.
pub fn stays_below(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Reads a glob as an ignore file would: one with no slash matches at any depth, and `*` stays within one name.
pub fn path_glob(pattern: &str) -> Result<globset::Glob, globset::Error> {
    let bare = pattern.trim_start_matches("./").trim_end_matches('/');
    let anchored =
        if bare.contains('/') { bare.trim_start_matches('/').to_owned() } else { format!("**/{bare}") };
    globset::GlobBuilder::new(&anchored).literal_separator(true).build()
}

/// Returns `path` as it is shown to a person: relative if it lies below `base`, and otherwise in full.
pub fn display(base: &Path, path: &Path) -> String {
    let shown = with_forward_slashes(path.strip_prefix(base).unwrap_or(path));
    if shown.is_empty() { ".".to_owned() } else { shown }
}

/// Returns the last component. It is empty if there is none, or it is not UTF-8.
pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("")
}

/// Returns the parent folder. A root is its own parent.
pub fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_undoes_relative() {
        for (folder, path) in [("a/b", "a/c/d.md"), ("", "x.md"), ("a", "x.md"), ("a", "../out.md")] {
            assert_eq!(join(folder, &relative(folder, path)), path);
        }
    }

    #[test]
    fn backslashes_separate_and_the_extension_has_any_case() {
        assert_eq!(join("db", r"..\old\Pool.MD"), "old/Pool.MD");
        assert_eq!(stem("old/Pool.MD"), "Pool");
    }
}
