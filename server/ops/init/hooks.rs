//! Registers `memls hook` in a host's settings, for each event and tool that its `Host` value lists.
//!
//! This file decides what is missing and where it goes. `hook_files.rs` makes the edits.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::hook_files::HookFile;
use super::hook_items::{Hook, memls_hooks, missing_items};
use super::plan::InitPlan;
use super::toml_tables;
use crate::host::{HookForm, Host, Wiring, claude, serena};
use crate::loading::usual_start_folder;
use crate::note::public;
use crate::ops::error::Result;

/// Adds to the project's shared settings the hooks that none of the host's settings has yet. It adds none if the memls
/// plugin gives them.
pub fn add(plan: &mut InitPlan, host: &Host) -> Result<()> {
    let Some(wiring) = &host.wiring else {
        plan.remark(public!(
            "memls has no hook for {}; run `memls check` before a commit instead.",
            host.title
        ));
        return Ok(());
    };
    if host.name == claude::HOST.name && claude::allows_only_managed_hooks(&plan.start()) {
        plan.remark(public!(
            "{} runs no hook of yours, as your organisation has set allowManagedHooksOnly.",
            host.title
        ));
    }
    start_folders(plan, wiring).iter().try_for_each(|folder| add_in(plan, host, wiring, folder))
}

/// Adds the hooks for a host that starts in `start`.
fn add_in(plan: &mut InitPlan, host: &Host, wiring: &Wiring, start: &Path) -> Result<()> {
    let path = settings_folder(start, host, wiring).join(wiring.hooks_file);
    let file = HookFile { path: &path, host, wiring };
    // A host such as OpenCode runs no commands as hooks, so it gets a whole script file that calls memls.
    if let HookForm::Script(script) = wiring.hook_form {
        return file.add_script(plan, script);
    }
    if has_plugin_in(plan, host, wiring, start) {
        plan.remark(public!("{} has its hooks from the memls plugin.", host.title));
        return Ok(());
    }
    let all = all_settings(plan, host, wiring, start);
    let present: Vec<Hook> = all.iter().flat_map(Settings::memls_hooks).collect();
    let items = missing_items(host, &writing_tools(plan, host), &present);
    let has_hooks_in = |path: &PathBuf| all.iter().any(|it| it.path == *path && it.has_any_hook());
    // Codex takes hooks from `hooks.json` or `config.toml`, and warns if both have some. So the new hooks go into the
    // TOML file if only that file has hooks already.
    match toml_file(start, host, wiring) {
        Some(toml) if has_hooks_in(&toml) && !has_hooks_in(&path) => {
            HookFile { path: &toml, ..file }.add_to_toml(plan, &items)?
        }
        _ => file.add_to_json(plan, &items)?,
    }
    if all.iter().find_map(|settings| settings.values.get("disableAllHooks")) == Some(&json!(true)) {
        plan.remark(public!("{} runs no hook while its settings have disableAllHooks.", host.title));
    }
    Ok(())
}

/// Takes out the hooks that `add` wrote. A hook that was set up by hand, or comes from the plugin, stays and gets
/// a remark.
pub fn remove(plan: &mut InitPlan, host: &Host) -> Result<()> {
    let Some(wiring) = &host.wiring else { return Ok(()) };
    start_folders(plan, wiring).iter().try_for_each(|folder| remove_in(plan, host, wiring, folder))
}

fn remove_in(plan: &mut InitPlan, host: &Host, wiring: &Wiring, start: &Path) -> Result<()> {
    let path = settings_folder(start, host, wiring).join(wiring.hooks_file);
    let file = HookFile { path: &path, host, wiring };
    if let HookForm::Script(_) = wiring.hook_form {
        return file.remove_script(plan);
    }
    file.remove_from_json(plan)?;
    if let Some(toml) = toml_file(start, host, wiring) {
        HookFile { path: &toml, ..file }.remove_from_toml(plan)?;
    }
    for settings in all_settings(plan, host, wiring, start).iter().filter(|it| !it.memls_hooks().is_empty()) {
        let name = plan.scope.name(&settings.path);
        plan.remark(public!("{} still runs memls, in a hook that was set up by hand.", name));
    }
    if has_plugin_in(plan, host, wiring, start) {
        plan.remark(public!("{} still has hooks from the memls plugin.", host.title));
    }
    Ok(())
}

/// Returns the folders that get hooks. One is the project's top. If the host reads hooks only in the folder where it
/// starts, the subfolder in which `init` runs gets them too.
fn start_folders(plan: &InitPlan, wiring: &Wiring) -> Vec<PathBuf> {
    let mut folders = vec![plan.project.clone()];
    let here = usual_start_folder(&plan.scope.workspace.layout, plan.scope.cwd);
    if wiring.reads_only_start_folder && here != plan.project && here.starts_with(&plan.project) {
        folders.push(here.to_owned());
    }
    folders
}

/// Whether the host runs memls, by any of its settings, if it starts in `start`.
pub fn is_set_up(plan: &InitPlan, host: &Host, wiring: &Wiring, start: &Path) -> bool {
    if let HookForm::Script(_) = wiring.hook_form {
        return plan.disk().exists(&settings_folder(start, host, wiring).join(wiring.hooks_file));
    }
    all_settings(plan, host, wiring, start).iter().any(|it| !it.memls_hooks().is_empty())
        || has_plugin_in(plan, host, wiring, start)
}

/// Whether the host has the memls plugin at the project's top.
pub fn has_plugin(plan: &InitPlan, host: &Host) -> bool {
    host.wiring.as_ref().is_some_and(|wiring| has_plugin_in(plan, host, wiring, &plan.project))
}

/// Whether the memls plugin is enabled for a host that starts in `start`, as by
/// `"enabledPlugins": {"memls@<marketplace>": true}`. If several files name the plugin, the overriding file decides.
fn has_plugin_in(plan: &InitPlan, host: &Host, wiring: &Wiring, start: &Path) -> bool {
    if !wiring.has_plugin {
        return false;
    }
    let all = all_settings(plan, host, wiring, start);
    let lists: Vec<_> = all.iter().filter_map(|it| it.values.get("enabledPlugins")?.as_object()).collect();
    let mut names = lists.iter().flat_map(|list| list.keys()).filter(|name| name.starts_with("memls@"));
    names.any(|name| lists.iter().find_map(|list| list.get(name)) == Some(&json!(true)))
}

/// Returns the host's tools that write files. Those of Serena, an MCP server, count only in a project that uses it.
fn writing_tools(plan: &InitPlan, host: &Host) -> Vec<&'static str> {
    let uses_serena = plan.disk().exists(&plan.project.join(serena::PROJECT_FILE));
    host.tools.iter().map(|(name, _)| *name).filter(|name| uses_serena || !serena::has_tool(name)).collect()
}

/// Returns the host's folder within `start`, such as `.claude`.
fn settings_folder(start: &Path, host: &Host, wiring: &Wiring) -> PathBuf {
    start.join(wiring.project_folder.unwrap_or(host.folder))
}

fn toml_file(start: &Path, host: &Host, wiring: &Wiring) -> Option<PathBuf> {
    Some(settings_folder(start, host, wiring).join(wiring.toml_hooks_file?))
}

/// One file of a host's settings.
struct Settings {
    path: PathBuf,
    values: Value,
}

impl Settings {
    fn memls_hooks(&self) -> Vec<Hook> {
        self.values.get("hooks").map(memls_hooks).unwrap_or_default()
    }

    /// Whether it lists a hook of anyone's. `hooks` may hold other things too, such as Codex's record of which
    /// hooks the user trusts.
    fn has_any_hook(&self) -> bool {
        let events = self.values.get("hooks").and_then(Value::as_object);
        events.is_some_and(|events| events.values().any(|items| items.get(0).is_some()))
    }
}

/// Returns the settings that the host reads if it starts in `start`, with those that override the others first.
fn all_settings(plan: &InitPlan, host: &Host, wiring: &Wiring, start: &Path) -> Vec<Settings> {
    let in_project = settings_folder(start, host, wiring);
    let at_home = plan.scope.workspace.layout.environment.folder_of(host);
    let mut paths = Vec::new();
    // The personal settings at the project's top hold in every subfolder.
    for folder in [plan.project.as_path(), start] {
        paths.extend(wiring.personal_hooks_file.map(|name| settings_folder(folder, host, wiring).join(name)));
    }
    for folder in std::iter::once(in_project).chain(at_home) {
        paths.push(folder.join(wiring.hooks_file));
        paths.extend(wiring.toml_hooks_file.map(|name| folder.join(name)));
    }
    let read = |path: PathBuf| {
        let values = if path.extension().is_some_and(|extension| extension == "toml") {
            toml_tables::parse(&plan.read(&path).ok()??)?
        } else {
            plan.read_json(&path).ok()?.get(&[])?
        };
        Some(Settings { path, values })
    };
    paths.into_iter().filter_map(read).collect()
}
