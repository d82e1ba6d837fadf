//! Leads a host to the project's memory, with one line in an instruction file that it loads. `leads.rs` shows the line.

use std::path::{Path, PathBuf};

use super::leads::{self, INSTRUCTIONS_LABEL, MEMORY_LABEL, append, shared_file};
use super::plan::InitPlan;
use crate::host::Host;
use crate::loading;
use crate::note::public;
use crate::ops::error::Result;
use crate::syntax::paths::{parent_of, relative_to};

/// Adds a line for each index that the host does not load, to the instruction file that the team shares. If git ignores
/// the index, the line goes into the host's personal file, such as `CLAUDE.local.md`, if the host has one.
pub fn add(plan: &mut InitPlan, host: &'static Host) -> Result<()> {
    for index in unloaded_indexes(plan, host) {
        let name = plan.scope.name(&index);
        let Some(shared) = shared_file(plan, host) else {
            plan.remark(public!(
                "Left for you to do: {} does not load {}; name it in one of that agent's rules.",
                host.title,
                name
            ));
            continue;
        };
        // The shared file may import a `CLAUDE.md` that imports the index. Importing the index directly as well could
        // make the host load it twice.
        if host.imports.is_some() && leads::imports_through_instructions(plan, &shared, &index)? {
            continue;
        }
        // A file that git sees must not name an index that git ignores, as teammates do not have it.
        if !plan.scope.workspace.layout.exposes(&index, &plan.disk().real_path(&shared)) {
            add_line_for_index(plan, host, &shared, &index)?;
        } else if let Some(personal) = personal_instruction_file(plan, host) {
            keep_displaced_files(plan, host, &personal)?;
            add_line_for_index(plan, host, &personal, &index)?;
            if !plan.scope.workspace.layout.git_ignores(&personal) {
                plan.remark(public!(
                    "Left for you to do: have git ignore {}, as it does {}.",
                    plan.scope.name(&personal),
                    name
                ));
            }
        } else {
            plan.remark(public!(
                "{} will not load {}: git ignores it, so no shared file may name it.",
                host.title,
                name
            ));
        }
    }
    Ok(())
}

pub fn remove(plan: &mut InitPlan, host: &'static Host) -> Result<()> {
    leads::remove(plan, host, MEMORY_LABEL)
}

/// Returns the indexes within the project that the host does not load. An index deep in the project likely belongs to a
/// package or a test, so it is left out and at most gets a remark.
fn unloaded_indexes(plan: &mut InitPlan, host: &Host) -> Vec<PathBuf> {
    let workspace = plan.scope.workspace;
    // A deep index is worth a remark only if no other host loads it either.
    let loaded_by_none = loading::not_loaded(workspace, &plan.project);
    let mut unloaded = loading::unloaded_indexes(workspace, host, &plan.start());
    // A shared file must hold no path of this machine. The hook gives the agent an index from outside the project.
    unloaded.retain(|index| index.tree.root.starts_with(&plan.project));
    let mut indexes = Vec::new();
    for index in unloaded {
        if !index.is_deep {
            indexes.push(index.note.path.clone());
        } else if loaded_by_none.contains(&index.note.path) {
            let name = plan.scope.name(&index.note.path);
            plan.remark(public!("{} is left out, as it lies deep in the project. To load it, add its folder to `include` in memls.toml and run this again.", name));
        }
    }
    indexes
}

/// Returns the host's personal instruction file, unless the project has one that git may track.
fn personal_instruction_file(plan: &InitPlan, host: &Host) -> Option<PathBuf> {
    let path = plan.project.join(host.wiring.as_ref()?.personal_instructions?);
    let is_ignored = plan.scope.workspace.layout.git_ignores(&plan.disk().real_path(&path));
    if is_ignored || !plan.disk().exists(&path) { Some(path) } else { None }
}

/// Imports into `personal` the files that the host would stop loading once `personal` exists. For example, Claude Code
/// stops falling back to `AGENTS.md` once there is a `CLAUDE.local.md`.
fn keep_displaced_files(plan: &mut InitPlan, host: &Host, personal: &Path) -> Result<()> {
    let displaced = host.wiring.iter().flat_map(|it| it.displaced_files).map(|name| plan.project.join(name));
    let sources = (host.loads)(&plan.start());
    let loaded: Vec<PathBuf> = displaced
        .filter(|path| plan.disk().exists(path) && sources.iter().any(|it| it.path == *path))
        .collect();
    loaded.iter().try_for_each(|path| {
        append(plan, personal, &format!("{INSTRUCTIONS_LABEL} @{}", relative_to(parent_of(personal), path)))
    })
}

/// Adds the line to `file` unless it is there already. If a line is added, `plan.linked_indexes` records the index.
fn add_line_for_index(plan: &mut InitPlan, host: &Host, file: &Path, index: &Path) -> Result<()> {
    let before = plan.read(file)?;
    leads::add(plan, host, MEMORY_LABEL, file, index)?;
    if plan.read(file)? != before {
        plan.linked_indexes.push(index.to_owned());
    }
    Ok(())
}
