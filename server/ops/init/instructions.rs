//! If a project has no instructions for a host, adds a line that points the host to another host's instructions.
//!
//! In a project with only a `CLAUDE.md`, the first line below is added to Codex's `AGENTS.md`, and the second to Gemini
//! CLI's `GEMINI.md`:
//!
//! ```text
//! Project instructions (added by memls init): read `CLAUDE.md` before you start.
//! Project instructions (added by memls init): @CLAUDE.md
//! ```

use std::path::{Path, PathBuf};

use super::leads::{self, INSTRUCTIONS_LABEL, shared_file};
use super::plan::InitPlan;
use crate::host::{self, HOSTS, Host, INSTRUCTIONS_REASON};
use crate::loading;
use crate::ops::error::Result;

/// Adds nothing if the host has instructions already. A team that keeps a file for each host either means the files to
/// differ, or keeps copies, and then the added line would load the same text twice.
pub fn add(plan: &mut InitPlan, host: &'static Host) -> Result<()> {
    let Some(file) = shared_file(plan, host) else { return Ok(()) };
    if has_own_words(plan, &file) || loads_instructions(plan, host) {
        return Ok(());
    }
    let layout = &plan.scope.workspace.layout;
    // A file that git sees must not name one that git ignores, as teammates do not have it.
    let may_name = |target: &PathBuf| !layout.exposes(target, &layout.disk.real_path(&file));
    let of_each_host = HOSTS.iter().map(|other| written_for(plan, other).into_iter().filter(may_name));
    // Only the files of the first host that has any are named.
    let targets = of_each_host.map(Vec::from_iter).find(|targets| !targets.is_empty());
    for target in targets.unwrap_or_default() {
        leads::add(plan, host, INSTRUCTIONS_LABEL, &file, &target)?;
    }
    Ok(())
}

pub fn remove(plan: &mut InitPlan, host: &'static Host) -> Result<()> {
    leads::remove(plan, host, INSTRUCTIONS_LABEL)
}

/// Returns the team's instruction files for `host`, at the project's top.
fn written_for(plan: &InitPlan, host: &Host) -> Vec<PathBuf> {
    let paths = host.instruction_files.iter().map(|name| plan.project.join(name));
    paths.filter(|path| !host::is_personal(path) && has_own_words(plan, path)).collect()
}

/// Whether the host loads any of the team's instructions, by itself or through an import.
fn loads_instructions(plan: &InitPlan, host: &Host) -> bool {
    let start = plan.start();
    let loaded = loading::fit(&plan.scope.workspace.layout, host, (host.loads)(&start), &start);
    let of_any_host: Vec<PathBuf> = HOSTS.iter().flat_map(|other| written_for(plan, other)).collect();
    loaded.iter().any(|file| {
        let path = &file.source.path;
        let is_team_file = file.source.reason == INSTRUCTIONS_REASON && !file.is_personal;
        (is_team_file && has_own_words(plan, path)) || of_any_host.contains(path)
    })
}

/// Whether the file has text other than the lines that `init` adds. An unreadable file is assumed to have some.
fn has_own_words(plan: &InitPlan, path: &Path) -> bool {
    plan.read(path).map_or(true, |text| text.is_some_and(|text| !leads::has_only_leads(&text)))
}
