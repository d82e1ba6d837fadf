//! Registers `memls hook` in a host's settings, for each event and tool that its description lists.
//!
//! A host's `Wiring` says which files hold its hooks, and which of two forms it reads:
//!
//! ```text
//! Grouped  {"hooks": {"PreToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": "…"}]}]}}
//! Flat     {"version": 1, "hooks": {"preToolUse": [{"matcher": "Write", "command": "…"}]}}
//! ```
//!
//! An *item* here is one member of an event's list. Its matcher is a regular expression for the tools that it runs for.

use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::{Value, json};

use super::error::InitError;
use super::json::{BadLine, Json};
use super::plan::InitPlan;
use crate::host::{HookForm, Host, Moment, Wiring, serena};
use crate::note::public;
use crate::ops::error::Result;

const PLAIN_COMMAND: &str = "memls hook";
/// Does nothing if memls is not installed. The settings are shared with people who may not have it, and a host can take
/// the shell's "not found" for a refusal of the tool call.
const GUARDED_COMMAND: &str = "command -v memls >/dev/null 2>&1 || exit 0; exec memls hook";
/// The guard needs a POSIX shell, which Windows lacks.
const COMMAND: &str = if cfg!(windows) { PLAIN_COMMAND } else { GUARDED_COMMAND };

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
    let path = shared_file(plan, host, wiring);
    let mut settings = read(plan, &path)?;
    let all = all_settings(plan, host, wiring);
    if wiring.has_plugin && is_plugin_enabled(&all) {
        plan.remark(public!("{} has its hooks from the memls plugin.", host.title));
        return Ok(());
    }
    let before = settings.text();
    // Serena is an MCP server with tools that write memory. They are matched only in a project that uses it.
    let uses_serena = plan.disk().exists(&plan.project.join(serena::PROJECT_FILE));
    let writers = host.tools.iter().map(|(name, _)| *name);
    let writers: Vec<&str> = writers.filter(|name| uses_serena || !serena::has_tool(name)).collect();
    for &(event, moment) in host.events {
        let present: Vec<Hook> = all.iter().flat_map(|(_, settings)| hooks_at(settings, event)).collect();
        let Some(item) = missing_item(host, wiring, &writers, moment, &present) else { continue };
        // A new file of the flat form starts with its version. The empty path `&[]` means the file's top-level object.
        if wiring.hook_form == HookForm::Flat
            && settings.get(&["version"]).is_none()
            && settings.is_empty(&[])
        {
            settings.append(&[], r#""version": 1"#);
        }
        if !ensure_event_list(&mut settings, event) {
            return Err(InitError::UnknownHookForm(plan.scope.name(&path)).into());
        }
        settings.append(&["hooks", event], &item);
    }
    if settings.text() != before {
        plan.write(&path, Some(settings.text()))?;
        if let Some(step) = wiring.by_hand {
            plan.remark(public!("Left for you to do: {}", step));
        }
    }
    if all.iter().find_map(|(_, settings)| settings.get(&["disableAllHooks"])) == Some(json!(true)) {
        plan.remark(public!("{} runs no hook while its settings have disableAllHooks.", host.title));
    }
    Ok(())
}

/// Takes out the hooks that `add` wrote, and the file too if nothing else is left. It only remarks on those that were
/// set up by hand or come from the plugin.
pub fn remove(plan: &mut InitPlan, host: &Host) -> Result<()> {
    let Some(wiring) = &host.wiring else { return Ok(()) };
    let path = shared_file(plan, host, wiring);
    let mut settings = read(plan, &path)?;
    let before = settings.text();
    events_of(&settings).iter().for_each(|event| remove_from_event(&mut settings, event));
    if settings.text() != before {
        remove_if_empty(&mut settings, &["hooks"]);
        settings.collapse_if_empty();
        // The `version` that `add` wrote is no reason to keep the file, but stays in one that is kept.
        let text = settings.text();
        if wiring.hook_form == HookForm::Flat {
            settings.remove(&["version"]);
        }
        // A symbolic link is kept, and the file that it leads to is written.
        // `discard` removes the file, unless git tracks it. Then it stays, with `text`.
        if settings.is_empty(&[]) && !plan.disk().is_link(&path) {
            plan.discard(&path, text)?;
        } else {
            plan.write(&path, Some(text))?;
        }
    }
    let all = all_settings(plan, host, wiring);
    for (path, settings) in &all {
        if runs_memls(settings) {
            plan.remark(public!(
                "{} still runs memls, in a hook that was set up by hand.",
                plan.scope.name(path)
            ));
        }
    }
    if wiring.has_plugin && is_plugin_enabled(&all) {
        plan.remark(public!("{} still has hooks from the memls plugin.", host.title));
    }
    Ok(())
}

/// Whether the host runs memls here, by any of its settings.
pub fn is_set_up(plan: &InitPlan, host: &Host, wiring: &Wiring) -> bool {
    let all = all_settings(plan, host, wiring);
    all.iter().any(|(_, settings)| runs_memls(settings)) || (wiring.has_plugin && is_plugin_enabled(&all))
}

/// Whether the host has the memls plugin here.
pub fn has_plugin(plan: &InitPlan, host: &Host) -> bool {
    host.wiring.as_ref().is_some_and(|it| it.has_plugin && is_plugin_enabled(&all_settings(plan, host, it)))
}

fn runs_memls(settings: &Json) -> bool {
    events_of(settings).iter().any(|event| !hooks_at(settings, event).is_empty())
}

fn shared_file(plan: &InitPlan, host: &Host, wiring: &Wiring) -> PathBuf {
    plan.project.join(host.folder).join(wiring.hooks_file)
}

fn read(plan: &InitPlan, path: &Path) -> Result<Json> {
    let text = plan.read(path)?.unwrap_or_default();
    Json::parse(&text).map_err(|BadLine(line)| InitError::NotJsonSettings(plan.scope.name(path), line).into())
}

/// Returns the settings that the host can read here, with those that override the others first.
fn all_settings(plan: &InitPlan, host: &Host, wiring: &Wiring) -> Vec<(PathBuf, Json)> {
    let personal = wiring.personal_hooks_file.map(|name| plan.project.join(host.folder).join(name));
    let at_home =
        plan.scope.workspace.layout.environment.folder_of(host).map(|it| it.join(wiring.hooks_file));
    let paths = [personal, Some(shared_file(plan, host, wiring)), at_home].into_iter().flatten();
    paths.filter_map(|path| read(plan, &path).ok().map(|settings| (path, settings))).collect()
}

/// A plugin is named `plugin@marketplace`, and the first settings that name it decide.
fn is_plugin_enabled(all: &[(PathBuf, Json)]) -> bool {
    let plugins: Vec<Value> =
        all.iter().filter_map(|(_, settings)| settings.get(&["enabledPlugins"])).collect();
    let mut names = plugins.iter().filter_map(Value::as_object).flat_map(|plugins| plugins.keys());
    names.any(|name| {
        name.starts_with("memls@") && plugins.iter().find_map(|it| it.get(name)) == Some(&json!(true))
    })
}

/// A hook that runs memls.
struct Hook {
    /// Its item's position in the event's list, and its own position if that item is a group.
    position: (usize, Option<usize>),
    matcher: String,
    command: String,
}

impl Hook {
    fn runs_for(&self, tool: &str) -> bool {
        matches!(&*self.matcher, "" | "*")
            || Regex::new(&format!("^(?:{})$", self.matcher)).is_ok_and(|it| it.is_match(tool))
    }
}

fn events_of(settings: &Json) -> Vec<String> {
    settings
        .get(&["hooks"])
        .and_then(|hooks| Some(hooks.as_object()?.keys().cloned().collect()))
        .unwrap_or_default()
}

/// Returns the event's hooks that run memls, in either form.
fn hooks_at(settings: &Json, event: &str) -> Vec<Hook> {
    let Some(Value::Array(items)) = settings.get(&["hooks", event]) else { return Vec::new() };
    let string = |value: &Value, key| value.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
    let mut hooks = Vec::new();
    for (at, item) in items.iter().enumerate() {
        let group = item.get("hooks").and_then(Value::as_array).into_iter().flatten();
        for (within, hook) in group.enumerate().map(|(at, hook)| (Some(at), hook)).chain([(None, item)]) {
            let command = string(hook, "command");
            // A hook written by hand may read `"C:\bin\memls.exe" hook`.
            if command.replace(['"', '\''], "").replace(".exe", "").contains(PLAIN_COMMAND) {
                hooks.push(Hook { position: (at, within), matcher: string(item, "matcher"), command });
            }
        }
    }
    hooks
}

/// Returns the JSON of an item for the tools that the `present` hooks leave out at this moment, if there are any.
/// `writers` are the host's tools that write files.
fn missing_item(
    host: &Host,
    wiring: &Wiring,
    writers: &[&str],
    moment: Moment,
    present: &[Hook],
) -> Option<String> {
    let writers = writers.iter().copied();
    let shells = host.shell_tools.iter().copied();
    let readers = host.read_tools.iter().copied();
    let mut tools: Vec<&str> = match moment {
        Moment::BeforeWrite => writers.chain(shells).collect(),
        // A host may have one event for the end of every tool, so this hook must hear of reads too.
        Moment::AfterWrite => writers.chain(shells).chain(readers).collect(),
        Moment::AfterShell => shells.collect(),
        Moment::AfterRead => readers.collect(),
        // This event is matched by its trigger, as the others are by their tool.
        Moment::Compaction => Vec::from_iter(host.compaction_trigger),
        Moment::SessionStart | Moment::Stop | Moment::Prompt => Vec::new(),
    };
    // An event with no tools needs one hook, without a matcher. Any other needs a matcher for the tools not yet
    // covered.
    let matcher = if tools.is_empty() {
        present.is_empty().then(String::new)?
    } else {
        tools.retain(|tool| !present.iter().any(|hook| hook.runs_for(tool)));
        (!tools.is_empty()).then(|| format!(r#""matcher": {}, "#, json!(tools.join("|"))))?
    };
    let command = json!(COMMAND);
    Some(match wiring.hook_form {
        HookForm::Grouped => {
            format!(r#"{{{matcher}"hooks": [{{"type": "command", "command": {command}}}]}}"#)
        }
        HookForm::Flat => format!(r#"{{{matcher}"command": {command}}}"#),
    })
}

/// Makes the event's list if it is missing. Returns `false` if something else is in its place.
fn ensure_event_list(settings: &mut Json, event: &str) -> bool {
    if settings.get(&["hooks"]).is_none() {
        settings.append(&[], r#""hooks": {}"#);
    }
    if settings.get(&["hooks"]).is_some_and(|hooks| hooks.is_object() && hooks.get(event).is_none()) {
        settings.append(&["hooks"], &format!("{}: []", json!(event)));
    }
    settings.get(&["hooks", event]).is_some_and(|list| list.is_array())
}

/// Removes the hooks whose command is exactly one that `add` writes, and any group or list that this empties.
fn remove_from_event(settings: &mut Json, event: &str) {
    let is_own = |hook: &Hook| [PLAIN_COMMAND, GUARDED_COMMAND].contains(&&*hook.command);
    // The last goes first, so that the positions of the others hold.
    for Hook { position: (item, within), .. } in hooks_at(settings, event).into_iter().rev().filter(is_own) {
        let item = item.to_string();
        if let Some(within) = within {
            settings.remove(&["hooks", event, &item, "hooks", &within.to_string()]);
        }
        if within.is_none() || settings.is_empty(&["hooks", event, &item, "hooks"]) {
            settings.remove(&["hooks", event, &item]);
        }
        remove_if_empty(settings, &["hooks", event]);
    }
}

fn remove_if_empty(settings: &mut Json, place: &[&str]) {
    if settings.is_empty(place) {
        settings.remove(place);
    }
}
