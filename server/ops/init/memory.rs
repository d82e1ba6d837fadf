//! Leads a host to the project's memory, with one line in an instruction file that it loads.
//!
//! The line has two forms: an import for a host that has imports, and a request to read for any other.
//!
//! ```text
//! Project memory (added by memls init): @.claude/memory/MEMORY.md
//! Project memory (added by memls init): read `.claude/memory/MEMORY.md` before you start.
//! ```
//!
//! A host's `wiring` is the part of its description that says how `init` connects it.

use std::path::{Path, PathBuf};

use super::marked_lines::{effective_lines, has_line, is_new_file, with_line, without_lines};
use super::plan::InitPlan;

use crate::dialect::claude;
use crate::host::{COMMON_INSTRUCTIONS, Host};
use crate::loading;
use crate::loading::names_path;
use crate::note::{Kind, public};
use crate::ops::error::Result;

use crate::syntax::paths::{name_of, parent_of, relative_to};

/// The start of the line that leads to memory, by which `remove` tells it from a person's own.
const MEMORY_LABEL: &str = "Project memory (added by memls init):";
/// The start of a line that imports a displaced file: one that the host stops loading once another exists, as Claude
/// Code does with `AGENTS.md`.
const DISPLACED_LABEL: &str = "Project instructions (added by memls init):";

/// How many folders below the project's top an index may lie, as `.claude/memory` does.
const MAX_INDEX_DEPTH: usize = 2;

/// Adds a line for each index that the host does not load. It goes into the instruction file that the team shares. If
/// git ignores the index, it goes into the personal one, such as `CLAUDE.local.md`, or else nowhere.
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

/// Takes out the lines that `add` wrote, unless a host that stays set up needs them. A file that `add` created goes
/// too.
pub fn remove(plan: &mut InitPlan, host: &'static Host) -> Result<()> {
    let named = host.instruction_files.iter().chain(host.wiring.iter().flat_map(|it| it.displaced_files));
    let shared = shared_file(plan, host);
    let files: Vec<PathBuf> = named.map(|name| plan.project.join(name)).chain(shared.clone()).collect();
    for file in files {
        let Some(before) = plan.read(&file)? else { continue };
        // Several hosts read `AGENTS.md`, so there only the form of line that this host uses is taken out.
        let label = match name_of(&file) {
            COMMON_INSTRUCTIONS if shared.as_ref() == Some(&file) => label_used_by(host, &before),
            COMMON_INSTRUCTIONS => label_of(host.imports.is_some()),
            _ => MEMORY_LABEL.to_owned(),
        };
        let after = without_lines(&before, &label);
        if after == before {
            continue;
        }
        // Another host needs the line if it loads this file, and relies on the form that is being taken out.
        let needs_line = |other: &&&Host| {
            let real = plan.disk().real_path(&file);
            label_used_by(other, &before).starts_with(&label)
                && (other.loads)(&plan.start()).iter().any(|it| plan.disk().real_path(&it.path) == real)
        };
        if let Some(other) = plan.remaining_hosts.iter().find(needs_line).copied() {
            let name = plan.scope.name(&file);
            plan.remark(public!("{} keeps its line about memory, which {} needs.", name, other.title));
            continue;
        }
        // `add` wrote through the link, so it is the link's target that changes or goes.
        let place = if plan.disk().is_link(&file) { plan.disk().real_path(&file) } else { file };
        // While the file stays, so must the import of what it displaces.
        if is_new_file(&before, &[MEMORY_LABEL, DISPLACED_LABEL]) && !has_line(&after, MEMORY_LABEL) {
            // `discard` deletes the file. One that git tracks may be older than `init`, and is only emptied.
            let text_if_tracked = String::new();
            plan.discard(&place, text_if_tracked)?;
        } else {
            plan.write(&place, Some(after))?;
        }
    }
    Ok(())
}

/// Returns the start of a line in one of its two forms: an `@` import, or a request to read the index.
fn label_of(is_import: bool) -> String {
    format!("{MEMORY_LABEL} {}", if is_import { "@" } else { "read" })
}

/// Returns the start of the lines in `text` that lead `host` to memory. If `text` has none in the form that the host
/// would be given, the host relies on the other form.
fn label_used_by(host: &Host, text: &str) -> String {
    let own = label_of(host.imports.is_some());
    if has_line(text, &own) { own } else { label_of(host.imports.is_none()) }
}

/// Returns the project's own indexes that the host does not load. One that lies deep in the project is likely
/// a package's or a test's, and is only mentioned.
fn unloaded_indexes(plan: &mut InitPlan, host: &Host) -> Vec<PathBuf> {
    let workspace = plan.scope.workspace;
    let start = plan.start();
    // `fit` reads the host's files that exist, along with those that they import.
    let loaded = loading::fit(&workspace.layout, host, (host.loads)(&start), &start);
    let loaded: Vec<PathBuf> = loaded.iter().map(|file| plan.disk().real_path(&file.note.path)).collect();
    // A deep index is worth a remark only if no other host loads it either.
    let loaded_by_none = loading::not_loaded(workspace, &plan.project);
    let mut indexes = Vec::new();
    for tree in workspace.note_trees().filter(|tree| !loading::is_subagents(tree)) {
        let Some(index) = tree.index().map(|id| tree.note(id)) else { continue };
        let Ok(below) = tree.root.strip_prefix(&plan.project) else { continue };
        // The user has listed the folder under `include` in the settings, and so vouches for it.
        let is_included = workspace.layout.settings_at(&plan.project).include.contains(&tree.root);
        // A `MEMORY.md` that lists no notes may be an ordinary document that only has that name. It counts all the
        // same in a dialect whose agents find their notes through `MEMORY.md` (`is_indexed`).
        let lists_notes = tree.dialect(&index.card).is_indexed || claude::entries(index).next().is_some();
        let is_for_agents = is_included || (index.card.kind == Kind::Index && lists_notes);
        if !is_for_agents || loaded.contains(&plan.disk().real_path(&index.path)) {
            continue;
        }
        if below.iter().count() <= MAX_INDEX_DEPTH || is_included {
            indexes.push(index.path.clone());
        } else if loaded_by_none.contains(&index.path) {
            let name = plan.scope.name(&index.path);
            plan.remark(public!("{} is left out, as it lies deep in the project. To load it, add its folder to `include` in memls.toml and run this again.", name));
        }
    }
    indexes
}

/// Returns the host's instruction file that the whole team shares, such as `CLAUDE.md`.
fn shared_file(plan: &InitPlan, host: &Host) -> Option<PathBuf> {
    let start = plan.start();
    let common = plan.project.join(COMMON_INSTRUCTIONS);
    match &host.wiring {
        Some(wiring) => Some((wiring.instruction_file)(&start)),
        // A host that `init` cannot connect otherwise can still be led through `AGENTS.md`, if it loads that.
        None => (host.loads)(&start).iter().any(|source| source.path == common).then_some(common),
    }
}

/// Returns the host's personal instruction file, unless the project has one that git may track.
fn personal_instruction_file(plan: &InitPlan, host: &Host) -> Option<PathBuf> {
    let path = plan.project.join(host.wiring.as_ref()?.personal_instructions?);
    let is_ignored = plan.scope.workspace.layout.git_ignores(&plan.disk().real_path(&path));
    if is_ignored || !plan.disk().exists(&path) { Some(path) } else { None }
}

/// Imports into `personal` the files that the host would stop loading once it exists.
fn keep_displaced_files(plan: &mut InitPlan, host: &Host, personal: &Path) -> Result<()> {
    let displaced = host.wiring.iter().flat_map(|it| it.displaced_files).map(|name| plan.project.join(name));
    let sources = (host.loads)(&plan.start());
    let loaded: Vec<PathBuf> = displaced
        .filter(|path| plan.disk().exists(path) && sources.iter().any(|it| it.path == *path))
        .collect();
    loaded.iter().try_for_each(|path| {
        append(plan, personal, &format!("{DISPLACED_LABEL} @{}", relative_to(parent_of(personal), path)))
    })
}

/// Adds the line to `file` that leads to `index`: an import if the host has them, else a request to read it.
fn add_line_for_index(plan: &mut InitPlan, host: &Host, file: &Path, index: &Path) -> Result<()> {
    let disk = plan.disk();
    let text = plan.read(file)?.unwrap_or_default();
    // The file may be a symbolic link into another folder, from where a relative import would not work. Or git may have
    // checked a link out as a file that holds only its target, such as `AGENTS.md`.
    let leaves_folder =
        disk.is_link(file) && parent_of(&disk.real_path(file)) != disk.real_path(parent_of(file));
    let is_link_as_text =
        text.ends_with(".md") && !text.contains('\n') && disk.exists(&parent_of(file).join(&text));
    if leaves_folder || is_link_as_text {
        let [file, index] = [file, index].map(|path| plan.scope.name(path));
        plan.remark(public!(
            "Left for you to do: {} is a link, so name {} in the file that it leads to.",
            file,
            index
        ));
        return Ok(());
    }
    let from_project = relative_to(&plan.project, index);
    // A space would end the import's path, so it is escaped.
    let from_file = relative_to(parent_of(file), index).replace(' ', "\\ ");
    // Some hosts take an import only if it starts with `./`.
    let spellings = [from_file.clone(), format!("./{from_file}")];
    let import = host.imports.and_then(|imports| spellings.into_iter().find(|path| (imports.accepts)(path)));
    let settings = plan.scope.workspace.layout.settings_at(&plan.project);
    // A line of the user's own may already name the index. One in private text, code or a comment has no effect.
    let is_named =
        effective_lines(&text, &settings.scanner).iter().any(|line| names_path(line, &from_project));
    let line = match import {
        Some(path) => format!("{MEMORY_LABEL} @{path}"),
        // A request to read would only repeat that line. An import is added all the same, as it loads the index.
        None if is_named => return Ok(()),
        None => format!("{MEMORY_LABEL} read `{from_project}` before you start."),
    };
    append(plan, file, &line)?;
    if plan.read(file)?.unwrap_or_default() != text {
        plan.linked_indexes.push(index.to_owned());
    }
    Ok(())
}

/// Adds `line` to `file`, which need not exist, unless it is in effect there already.
fn append(plan: &mut InitPlan, file: &Path, line: &str) -> Result<()> {
    let settings = plan.scope.workspace.layout.settings_at(&plan.project);
    let after = match plan.read(file)? {
        None => Some(format!("{line}\n")),
        Some(text) if effective_lines(&text, &settings.scanner).contains(&line) => return Ok(()),
        Some(text) => with_line(&text, line, &settings.scanner),
    };
    if after.is_none() {
        let name = plan.scope.name(file);
        plan.remark(public!("Left for you to do: name the project's memory in {}. A line added there would be private text, code or a comment.", name));
        return Ok(());
    }
    // A link is written under its target's name, so that the diff names the file that really changes.
    let place = if plan.disk().is_link(file) {
        file.with_file_name(name_of(&plan.disk().real_path(file)))
    } else {
        file.to_owned()
    };
    plan.write(&place, after)
}
