//! Tells a file that is missing from one that this checkout only lacks, as a fresh clone lacks its submodules.

use std::path::Path;

use crate::drift::code_paths::project_files;
use crate::syntax::paths::{normalize, parent_of, relative_to};
use crate::workspace::Tree;

/// Whether `path`, which leads to no file, may well lead to one on its owner's machine. That is so in a submodule that
/// is not checked out, behind a symbolic link to a place that no checkout has, and in a source folder of chezmoi.
pub(super) fn may_exist_elsewhere(tree: &Tree, path: &Path) -> bool {
    if is_in_chezmoi_source(tree, path) {
        return true;
    }
    let disk = &tree.disk;
    let Some(nearest) = nearest_entry(tree, path) else { return false };
    // `real_path` gives a link back as it is only if the link leads to nothing.
    let Some(written) = disk.link_target(nearest).filter(|_| disk.real_path(nearest) == nearest) else {
        return is_absent_submodule(tree, nearest);
    };
    let Some(project) = &tree.project else { return false };
    // As in `SKILL.md -> /home/ann/skills/qa/SKILL.md`, or a link into the ignored `node_modules`.
    let target = normalize(&parent_of(nearest).join(written));
    !target.starts_with(project)
        || tree.layout.is_ignored_or_excluded(&target)
        || nearest_entry(tree, &target).is_some_and(|folder| is_absent_submodule(tree, folder))
}

/// The dotfile manager chezmoi keeps `~/.claude/me.md` under another name, such as `dot_claude/encrypted_me.md.age`.
fn is_in_chezmoi_source(tree: &Tree, path: &Path) -> bool {
    let Some(rel) = tree.project.as_ref().and_then(|project| path.strip_prefix(project).ok()) else {
        return false;
    };
    // Attributes may come first, as in `private_dot_claude`.
    let mut folders = parent_of(rel).iter().filter_map(|name| name.to_str());
    folders.any(|name| name.starts_with("dot_") || name.contains("_dot_"))
}

/// Returns the longest start of `path` that is on disk, if only as a link to nothing.
fn nearest_entry<'a>(tree: &Tree, path: &'a Path) -> Option<&'a Path> {
    path.ancestors().find(|start| tree.disk.exists(start))
}

/// Git leaves an empty folder for such a submodule, and lists it as it does a file. `.gitmodules` is no guide, as it
/// lacks a repository that was added with a plain `git add`.
fn is_absent_submodule(tree: &Tree, folder: &Path) -> bool {
    tree.disk.is_folder(folder)
        && !tree.disk.holds_more_than(folder, 0)
        && project_files(tree).is_some_and(|files| files.has(&relative_to(&files.top, folder)))
}
