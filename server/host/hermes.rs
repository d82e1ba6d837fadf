//! Describes Hermes Agent: its instruction files, and its two small memory files, to which it adds nothing once they
//! are full. memls has no hook for it.

use std::path::PathBuf;

use serde_json::Value;

use super::{Host, Limit, Overflow, Part, Purpose, Source, Start};
use crate::syntax::paths::name_of;
use crate::syntax::position::Unit;

pub(super) const MEMORY: Limit = Limit {
    setting: "hermes-memory-chars",
    about: "The characters that Hermes lets its MEMORY.md hold",
    max: 2_200,
    unit: Unit::Char,
    overflow: Overflow::NewEntries,
};
pub(super) const USER: Limit = Limit {
    setting: "hermes-user-chars",
    about: "The characters that Hermes lets its USER.md hold",
    max: 1_375,
    ..MEMORY
};

pub static HOST: Host = Host {
    name: "hermes",
    title: "Hermes",
    folder: ".hermes",
    folder_variable: Some("HERMES_HOME"),
    // A project that has this file uses Hermes.
    signs: &[".hermes.md"],
    // The memory files are `Prose`: they load as they stand, and are no index. The others steer the agent, as a host's
    // rule files do.
    files: &[
        (".hermes/memories/MEMORY.md", Purpose::Prose),
        (".hermes/memories/USER.md", Purpose::Prose),
        (".hermes/SOUL.md", Purpose::Rule),
        (".hermes.md", Purpose::Rule),
    ],
    // `files` only matches paths from a dot-folder or dot-file on, so it cannot list `HERMES.md`.
    recognises: |_, path| (name_of(path) == "HERMES.md").then_some(Purpose::Rule),
    loads,
    limits: &[MEMORY, USER],
    ..Host::BASE
};

/// Returns `SOUL.md`, which is the agent's persona, the project's instructions, and the two memory files.
fn loads(start: &Start) -> Vec<Source> {
    let mut sources = Vec::from_iter(start.at_home(&HOST, "SOUL.md").map(Source::instructions));
    sources.extend(project_files(start).into_iter().map(Source::instructions));
    for (name, key, limit) in
        [("memories/MEMORY.md", "memory_char_limit", MEMORY), ("memories/USER.md", "user_char_limit", USER)]
    {
        let limit = Limit { max: configured_limit(start, key).unwrap_or(limit.max), ..limit };
        sources.extend(
            start.at_home(&HOST, name).map(|path| Source::new(path, "memory", Part::Whole).within(limit)),
        );
    }
    sources
}

/// Returns the project's instruction files. Hermes tries four kinds in order, and loads only the first kind that it
/// finds: its own file, `AGENTS.md`, `CLAUDE.md`, and Cursor rules.
fn project_files(start: &Start) -> Vec<PathBuf> {
    // These are the folders from the project's top down to the working folder.
    let chain = start.chain();
    if let Some(own) =
        chain.iter().rev().find_map(|folder| start.first_of(folder, &[".hermes.md", "HERMES.md"]))
    {
        return vec![own];
    }
    let shared: Vec<PathBuf> = chain
        .iter()
        .filter_map(|folder| start.first_of(folder, &["AGENTS.override.md", "AGENTS.md"]))
        .collect();
    if !shared.is_empty() {
        return shared;
    }
    if let Some(claude) = start.first_of(start.folder, &["CLAUDE.md"]) {
        return vec![claude];
    }
    let mut cursor = vec![start.folder.join(".cursorrules")];
    let rules = start.disk.children(&start.folder.join(".cursor/rules"));
    cursor.extend(rules.into_iter().filter(|path| name_of(path).ends_with(".mdc")));
    cursor
}

/// Returns the size limit that the user has set as `key`, under `memory:` in Hermes's `config.yaml`.
fn configured_limit(start: &Start, key: &str) -> Option<usize> {
    let text = start.disk.text(&start.at_home(&HOST, "config.yaml")?)?;
    let settings: Value = yaml_serde::from_str(text.as_str()).ok()?;
    usize::try_from(settings.get("memory")?.get(key)?.as_u64()?).ok()
}
