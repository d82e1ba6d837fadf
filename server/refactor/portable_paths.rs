//! Writes the path from a file of one tree to a file of another, so that it also works on a colleague's machine.
//! A path into this user's home folder would not, and would put the user's name into a shared file.

use std::path::Path;

use crate::host::claude;
use crate::syntax::paths::{name_of, parent_of, relative_to};
use crate::vcs::checkout_of;
use crate::workspace::{Layout, Tree};

/// Whether `path` lies in the folder of an agent in the home folder, such as `~/.claude`.
fn is_in_agent_home(tree: &Tree, path: &Path) -> bool {
    let environment = &tree.layout.environment;
    let below_home = environment.home.as_deref().and_then(|home| path.strip_prefix(home).ok());
    // Any hidden folder in the home folder counts. So does Claude Code's folder, which the user may have moved
    // elsewhere.
    below_home.is_some_and(|below| below.to_string_lossy().starts_with('.'))
        || environment.folder_of(&claude::HOST).is_some_and(|folder| path.starts_with(folder))
}

/// Whether a relative path from `tree` to `to` would show this machine's home folder to all who share `tree`, as
/// `../../home/ann/.claude/a.md` does.
fn reveals_home_folder(tree: &Tree, to: &Path) -> bool {
    let checkout = checkout_of(&tree.disk, &tree.root);
    // Nothing is revealed by a path within one checkout, or by a tree that is itself home memory.
    if checkout.map_or_else(|| is_in_agent_home(tree, &tree.root), |top| to.starts_with(top)) {
        return false;
    }
    let home = tree.layout.environment.home.as_deref();
    is_in_agent_home(tree, to)
        || home.is_some_and(|home| to.starts_with(home) && !tree.root.starts_with(home))
}

/// Returns the path to `to` for a link or an import in the file `from` of `tree`: a relative one, or else one from
/// `~/`. `None` if neither can be shared.
pub fn portable_link_path(tree: &Tree, from: &Path, to: &Path) -> Option<String> {
    if !reveals_home_folder(tree, to) {
        return Some(relative_to(parent_of(from), to));
    }
    let below_home = to.strip_prefix(tree.layout.environment.home.as_deref()?).ok()?;
    // Under `~/.claude/projects/` and `~/.gemini/tmp/`, a folder is named after the project's place on this machine, so
    // a colleague's folder has another name.
    let is_for_one_project = below_home.iter().any(|part| part == "projects" || part == "tmp");
    if !is_for_one_project { Some(format!("~/{}", relative_to(Path::new(""), below_home))) } else { None }
}

/// Returns the path to `to` for a front-matter key such as `superseded_by` in `tree`. Unlike `portable_link_path`, it
/// starts from the tree's root and never from `~/`. `None` if it would lead nowhere in another clone.
pub fn portable_path_for(tree: &Tree, to: &Path) -> Option<String> {
    let is_shared = checkout_of(&tree.disk, &tree.root).is_none_or(|top| to.starts_with(top));
    if is_shared && !reveals_home_folder(tree, to) { Some(relative_to(&tree.root, to)) } else { None }
}

/// Names `to` in the prose of a note of `tree`: by its path, or in words if that would reveal the home folder.
pub fn describe_location(tree: &Tree, to: &Path) -> String {
    if reveals_home_folder(tree, to) {
        return format!("{} in the user's own memory", name_of(to));
    }
    relative_to(&tree.root, to)
}

/// Whether moving text from the file `from` to the file `to` would bring it into a repository, where git may commit
/// it.
pub fn enters_repository(layout: &Layout, from: &Path, to: &Path) -> bool {
    checkout_of(&layout.disk, parent_of(to)).is_some_and(|top| !from.starts_with(top))
        && !layout.git_ignores(to)
}
