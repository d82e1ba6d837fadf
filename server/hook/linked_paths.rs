//! A symbolic link gives a file two names, and only one of them may show that it is memory.
//!
//! If `.claude/memory` is a link to `docs/notes`, an agent that writes `docs/notes/a.md` has written memory, and the
//! hook must check it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::host::is_instruction_name;
use crate::syntax::paths::name_of;
use crate::vcs::GIT_FOLDER;
use crate::workspace::Layout;
use crate::workspace::settings::is_settings_file;

/// Returns the name under which the file at `path` is memory, or `path` if it has no other.
pub fn name_in_memory(layout: &Layout, path: &Path) -> PathBuf {
    let is_memory = |path: &Path| layout.dedicated_root(path).is_some() || is_instruction_name(name_of(path));
    // The name as given already shows what the file is: a note of a memory folder, or memls's settings.
    if layout.dedicated_root(path).is_some() || is_settings_file(path) {
        return path.to_owned();
    }
    let real = real_path(layout, path);
    if real != path && layout.dedicated_root(&real).is_some() {
        return real;
    }
    // An instruction file keeps its name, unless it is a link into a memory folder, which was tested above.
    if is_instruction_name(name_of(path)) {
        return path.to_owned();
    }
    // `path` may be the target of a link that is memory. A target does not know its links, so likely places are tried:
    // the memory folders that the user, a setting or a host names, and the links near the project's top.
    for place in layout.roots.explicit.iter().cloned().chain(links_near_the_top(layout)) {
        if let Ok(below) = real.strip_prefix(layout.disk.real_path(&place)) {
            let other_name: PathBuf = place.components().chain(below.components()).collect();
            if is_memory(&other_name) {
                return other_name;
            }
        }
    }
    path.to_owned()
}

/// Follows every link in `path`, whose last components need not exist yet.
fn real_path(layout: &Layout, path: &Path) -> PathBuf {
    let existing = path.ancestors().find(|ancestor| layout.disk.exists(ancestor)).unwrap_or(path);
    let missing = path.components().skip(existing.components().count());
    layout.disk.real_path(existing).components().chain(missing).collect()
}

/// Returns the links in the places where memory usually is. The agent is waiting, so few folders are listed.
fn links_near_the_top(layout: &Layout) -> Vec<PathBuf> {
    const MAX_FOLDERS: usize = 48;
    let mut folders: VecDeque<(PathBuf, usize)> =
        layout.roots.projects.iter().map(|base| (base.clone(), 0)).collect();
    let mut links = Vec::new();
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = folders.pop_front() else { break };
        for (name, kind) in layout.disk.list(&folder).unwrap_or_default() {
            let path = folder.join(name);
            let name = name_of(&path);
            let is_tool_folder = depth == 0 && name.starts_with('.') && name != GIT_FOLDER;
            if kind.is_symlink() {
                links.push(path);
            } else if kind.is_dir() && (is_tool_folder || name.contains("memor") || name == "rules") {
                // Such as `.claude`, `memory`, `memories` or `agent-memory`.
                folders.push_back((path, depth + 1));
            }
        }
    }
    links.sort();
    links
}
