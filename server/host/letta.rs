//! Letta Code.

use std::path::Path;

use super::{Host, Part, Purpose, Source, Start};
use crate::syntax::paths::name_of;

pub static HOST: Host = Host {
    name: "letta",
    title: "Letta",
    folder: ".letta",
    signs: &[".letta"],
    user_memory: &["agents"],
    recognises: |_, path| is_pinned_summary(path).then_some(Purpose::Prose),
    loads,
    ..Host::BASE
};

/// Letta's `MEMORY.md` is in its own words, and no index of Claude Code's kind.
fn is_pinned_summary(path: &Path) -> bool {
    name_of(path) == "MEMORY.md"
        && path.ancestors().nth(3).is_some_and(|agents| agents.ends_with(".letta/agents"))
}

/// Each agent has memory of its own. `--subagent` picks one by its id; else the one last changed is meant.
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
    // A `MEMORY.md` marks the newer layout, which pins the files at the top.
    let pinned = if start.disk.exists(&memory.join("MEMORY.md")) {
        let mut files = start.disk.children(&memory);
        files.retain(|path| name_of(path).ends_with(".md"));
        files
    } else {
        start.files_under(&memory.join("system"), ".md")
    };
    pinned.into_iter().map(|path| Source::new(path, "memory", Part::Body)).collect()
}
