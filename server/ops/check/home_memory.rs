//! Tells the user of `memls check` that the project has more memory in the home folder, which only `--home` checks.

use crate::engine::Scope;
use crate::host::HOSTS;
use crate::syntax::paths::{is_markdown, name_of, normalize};
use crate::write::warnings::Warning;

/// Returns a notice for each agent's memory of this project that has a note and was not checked. A check of only
/// some files or folders gets none.
pub(super) fn home_memory_left_out(scope: &Scope) -> Vec<Warning> {
    let project = scope.project();
    // No path of the request is at or above the project's top, as in `memls check docs/`.
    if !scope.is_asked_for(&project) {
        return Vec::new();
    }
    let workspace = scope.workspace;
    let disk = workspace.disk();
    let mut notices = Vec::new();
    for host in HOSTS {
        let Some(root) = (host.project_memory)(&workspace.layout.environment, disk, &project) else {
            continue;
        };
        // The home memory may have been checked under another path, such as a symbolic link in the project.
        let real_root = disk.real_path(&root);
        let is_checked = workspace.trees().any(|tree| tree.real_root == real_root);
        if !is_checked && disk.children(&root).iter().any(|file| is_markdown(name_of(file))) {
            notices.push(Warning::HomeMemoryLeftOut(scope.name(&normalize(&root))));
        }
    }
    notices
}
