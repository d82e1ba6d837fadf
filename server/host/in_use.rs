//! Which agents a project uses. `memls context` lists those, and `memls init` connects them.

use std::path::PathBuf;

use super::{HOSTS, Host, INDEX_REASON, Source, Start, codex};
use crate::syntax::paths::name_of;

/// Returns the hosts that have a file of their own in the project, such as `.cursorrules`, and those that the user
/// has installed and that would load one of the project's files or its memory.
pub fn hosts_in_use(start: &Start) -> Vec<&'static Host> {
    let loads =
        |host: &Host| (host.loads)(start).into_iter().filter(|source| start.disk.exists(&source.path));
    // A project's `MEMORY.md` may lie in the home folder, so it is known by the reason for which it loads.
    let is_of_project =
        |source: Source| source.path.starts_with(start.project) || source.reason == INDEX_REASON;
    // An empty folder is no sign of use, as one is left behind when a host's last file has been removed.
    let is_sign = |path: PathBuf| {
        if start.disk.is_folder(&path) {
            start.disk.holds_more_than(&path, /* entries */ 0)
        } else {
            start.disk.exists(&path)
        }
    };
    let is_in_use = |host: &&Host| {
        let is_installed =
            start.environment.folder_of(host).is_some_and(|folder| start.disk.is_folder(&folder));
        // Each folder from the project's top down to the working folder is searched for the host's own files (`signs`).
        // `has_unnamed_sign` is for a host such as OpenClaw, which only several files together show to be in use.
        start.chain().iter().any(|folder| {
            host.signs.iter().any(|name| is_sign(folder.join(name)))
                || (host.has_unnamed_sign)(start.disk, folder)
        }) || (is_installed && loads(host).any(is_of_project))
    };
    let mut hosts: Vec<&Host> = HOSTS.iter().copied().filter(is_in_use).collect();
    // Many agents read `AGENTS.md`. If the project has one, but no host found so far reads it, Codex is assumed.
    let reads_agents_md = |host: &Host| loads(host).any(|source| name_of(&source.path) == "AGENTS.md");
    if reads_agents_md(&codex::HOST) && !hosts.iter().any(|host| reads_agents_md(host)) {
        hosts.push(&codex::HOST);
    }
    hosts
}
