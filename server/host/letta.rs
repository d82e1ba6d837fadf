//! Describes Letta Code, which keeps each agent's memory in `~/.letta/agents/<id>/memory`. memls has no hook for it.

use std::path::Path;

use super::{Host, Part, Purpose, Source, Start};
use crate::syntax::paths::name_of;

pub static HOST: Host = Host {
    name: "letta",
    title: "Letta",
    folder: ".letta",
    // A project that has this folder uses Letta.
    signs: &[".letta"],
    // The folder under `~/.letta` whose memory belongs to no project.
    memory_of_no_project: &["agents"],
    recognises: |_, path| is_agents_memory_file(path).then_some(Purpose::Prose),
    loads,
    ..Host::BASE
};

/// Whether the path is `.letta/agents/<id>/memory/MEMORY.md`. That file is prose, and no index of Claude Code's kind.
fn is_agents_memory_file(path: &Path) -> bool {
    name_of(path) == "MEMORY.md"
        && path.ancestors().nth(3).is_some_and(|agents| agents.ends_with(".letta/agents"))
}

/// Returns the memory files that are always in one agent's context. The user picks that Letta agent by giving its
/// id to `memls context --subagent`. The default is the agent whose memory changed last.
fn loads(start: &Start) -> Vec<Source> {
    let Some(agents) = start.at_home(&HOST, "agents") else { return Vec::new() };
    let newest = || {
        start
            .disk
            .children(&agents)
            .into_iter()
            .max_by_key(|agent| start.disk.modified(&agent.join("memory")))
    };
    let Some(agent) = start.subagent.map(|id| agents.join(id)).or_else(newest) else { return Vec::new() };
    let memory = agent.join("memory");
    // A `MEMORY.md` marks the newer layout, which loads the files beside it. The older one loads `system/`.
    let loaded = if start.disk.exists(&memory.join("MEMORY.md")) {
        let mut files = start.disk.children(&memory);
        files.retain(|path| name_of(path).ends_with(".md"));
        files
    } else {
        start.files_under(&memory.join("system"), ".md")
    };
    // "memory" is the reason for loading that `memls context` shows. `Body` is all but the front matter.
    loaded.into_iter().map(|path| Source::new(path, "memory", Part::Body)).collect()
}
