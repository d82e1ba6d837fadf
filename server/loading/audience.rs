//! Who loads a given memory: some agent, one subagent alone, or nobody.

use std::path::{Path, PathBuf};

use crate::dialect::claude::entries;
use crate::host::{HOSTS, claude};
use crate::note::INDEX_NAME;
use crate::syntax::paths::{name_of, parent_of};
use crate::workspace::{Layout, Tree, Workspace};

/// Returns `folder`, unless that lies in a project's memory or in a host's own folder, such as `.claude`. No agent is
/// started there, so the nearest folder above that is neither is returned.
pub fn usual_start_folder<'a>(layout: &Layout, folder: &'a Path) -> &'a Path {
    let project = layout.project_of(folder);
    let is_usual = |ancestor: &&Path| {
        let below = ancestor.strip_prefix(&project).unwrap_or(ancestor);
        let is_hosts = below.iter().any(|name| HOSTS.iter().any(|host| name == host.folder));
        // `dedicated_root` takes a file, so it is asked whether a `MEMORY.md` here would be in a memory folder.
        *ancestor == project || (!is_hosts && layout.dedicated_root(&ancestor.join(INDEX_NAME)).is_none())
    };
    folder.ancestors().take_while(|ancestor| ancestor.starts_with(&project)).find(is_usual).unwrap_or(folder)
}

/// Whether some agent that starts in `folder` would load the file at `path`, which need not exist yet.
pub fn would_load(workspace: &Workspace, folder: &Path, path: &Path) -> bool {
    let layout = &workspace.layout;
    let disk = workspace.disk();
    // Links are resolved in the folder only, as the file itself may not exist.
    let real = |path: &Path| disk.real_path(parent_of(path)).join(name_of(path));
    let project = layout.project_of(folder);
    let wanted = real(path);
    let start = layout.start(&project, folder);
    let mut sources = HOSTS.iter().flat_map(|host| (host.loads)(&start));
    // A file also loads if an instruction file imports it with `@path`.
    sources.any(|source| real(&source.path) == wanted)
        || workspace.imported().any(|imported| real(imported) == wanted)
}

/// Returns the name of the subagent whose memory the tree is, or `None` if it is the main agent's.
pub fn subagent_of(tree: &Tree) -> Option<&str> {
    is_subagents(tree).then(|| name_of(&tree.root))
}

/// Whether the tree is one subagent's memory, such as `.claude/agent-memory/reviewer`. Only that subagent loads it.
pub fn is_subagents(tree: &Tree) -> bool {
    claude::SUBAGENT_FOLDERS.contains(&name_of(parent_of(&tree.root)))
}

/// Returns each `MEMORY.md` of the project or the user that is written for an agent to load, and that none does.
pub fn not_loaded(workspace: &Workspace, folder: &Path) -> Vec<PathBuf> {
    let layout = &workspace.layout;
    let project = layout.project_of(folder);
    let mut indexes = Vec::new();
    for tree in workspace.note_trees().filter(|tree| !is_subagents(tree)) {
        let Some(index) = tree.index().map(|id| tree.note(id)) else { continue };
        // The tree is in the project, or the user named it.
        let is_of_project = tree.root.starts_with(&project) || layout.roots.is_explicit(&tree.root);
        let dialect = tree.dialect(&index.card);
        // An index is written for agents if, in its dialect, agents find notes through `MEMORY.md`. An index of no
        // clear dialect counts if it lists notes.
        let is_for_agents = dialect.is_indexed || (dialect.is_fallback() && entries(index).next().is_some());
        // An agent may also start in any folder of the project above the tree, such as a package's in a monorepo.
        let mut starts =
            tree.root.ancestors().filter(|ancestor| ancestor.starts_with(&project)).chain([folder]);
        if is_of_project && is_for_agents && !starts.any(|start| would_load(workspace, start, &index.path)) {
            indexes.push(index.path.clone());
        }
    }
    indexes
}
