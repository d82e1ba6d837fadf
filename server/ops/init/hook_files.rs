//! Puts hooks into a project's file and takes them out, for each form of file: JSON settings, TOML settings, and a
//! plugin's script. `hook_items.rs` has the form of one hook.

use std::path::Path;

use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::error::InitError;
use super::hook_items::{Hook, Item, OUTDATED_COMMANDS, TimeoutSetting, command, memls_hooks, timeout};
use super::json::Json;
use super::plan::InitPlan;
use super::toml_tables;
use crate::host::{HookForm, Host, Wiring};
use crate::note::public;
use crate::ops::error::Result;
use crate::syntax::text::{with_line_ending_of, without_bom};

/// The file in a project that holds one host's hooks.
pub struct HookFile<'a> {
    pub path: &'a Path,
    pub host: &'a Host,
    pub wiring: &'a Wiring,
}

impl HookFile<'_> {
    /// Adds the items to JSON settings. An item is one entry in an event's list of hooks. A hook that still has the
    /// command of an earlier version of `init` is brought up to date.
    pub fn add_to_json(&self, plan: &mut InitPlan, items: &[Item]) -> Result<()> {
        let mut settings = plan.read_json(self.path)?;
        let before = settings.text();
        for hook in hooks_in(&settings).iter().filter(|hook| OUTDATED_COMMANDS.contains(&&*hook.command)) {
            self.renew(&mut settings, hook);
        }
        // A new file of the flat form starts with its version. The empty path `&[]` means the file's top-level object.
        if self.wiring.hook_form == HookForm::Flat && !items.is_empty() && settings.is_empty(&[]) {
            settings.append(&[], r#""version": 1"#);
        }
        for item in items {
            if !ensure_event_list(&mut settings, &item.event) {
                return Err(InitError::UnknownHookForm(plan.scope.name(self.path)).into());
            }
            settings.append(&["hooks", &item.event], &item.to_json(self.host, self.wiring));
        }
        if settings.text() == before { Ok(()) } else { self.write_added(plan, settings.text()) }
    }

    /// Gives a hook today's command, and a time limit unless the user has set one.
    fn renew(&self, settings: &mut Json, hook: &Hook) {
        let place = place_of(hook);
        let place: Vec<&str> = place.iter().map(String::as_str).collect();
        let member = |key| [&place[..], &[key]].concat();
        settings.replace(&member("command"), &json!(command(self.host, self.wiring)).to_string());
        let TimeoutSetting { key, value } = timeout(self.wiring);
        if settings.get(&member(key)).is_none() {
            settings.append(&place, &format!(r#""{key}": {value}"#));
        }
    }

    /// Takes out the hooks whose command is one that `init` writes, and the file too if nothing else is left.
    pub fn remove_from_json(&self, plan: &mut InitPlan) -> Result<()> {
        let mut settings = plan.read_json(self.path)?;
        let before = settings.text();
        let own_command = command(self.host, self.wiring);
        // The last hook is removed first, so that the positions of the earlier hooks stay valid.
        for hook in hooks_in(&settings).iter().rev() {
            if hook.command == own_command || OUTDATED_COMMANDS.contains(&&*hook.command) {
                remove_hook(&mut settings, hook);
            }
        }
        if settings.text() == before {
            return Ok(());
        }
        remove_if_empty(&mut settings, &["hooks"]);
        settings.collapse_if_empty();
        // A flat file that holds only `"version": 1` counts as empty. `text` is taken before that key is removed, so a
        // file that stays keeps its version.
        let text = settings.text();
        if self.wiring.hook_form == HookForm::Flat {
            settings.remove(&["version"]);
        }
        // `discard` deletes the file, unless git tracks it, in which case the file gets `text`. A symbolic link is
        // never deleted, so its target gets `text`.
        if settings.is_empty(&[]) && !plan.disk().is_link(self.path) {
            plan.discard(self.path, text)
        } else {
            plan.write(self.path, Some(text))
        }
    }

    pub fn add_to_toml(&self, plan: &mut InitPlan, items: &[Item]) -> Result<()> {
        let mut text = plan.read(self.path)?.unwrap_or_default();
        for item in items {
            text = toml_tables::append(&text, &item.to_toml(self.host, self.wiring))
                .ok_or_else(|| InitError::UnknownHookForm(plan.scope.name(self.path)))?;
        }
        if items.is_empty() { Ok(()) } else { self.write_added(plan, text) }
    }

    /// Takes out the tables that are still as `add_to_toml` wrote them.
    pub fn remove_from_toml(&self, plan: &mut InitPlan) -> Result<()> {
        let Some(mut text) = plan.read(self.path)? else { return Ok(()) };
        let hooks = toml_tables::parse(&text).and_then(|settings| Some(memls_hooks(settings.get("hooks")?)));
        for hook in hooks.iter().flatten() {
            text = toml_tables::remove(&text, &hook.item.to_toml(self.host, self.wiring)).unwrap_or(text);
        }
        plan.write(self.path, Some(text))
    }

    /// Writes a plugin's script, unless the file has words of someone else's.
    pub fn add_script(&self, plan: &mut InitPlan, script: &str) -> Result<()> {
        let old = plan.read(self.path)?.unwrap_or_default();
        if old.is_empty() || is_as_init_wrote_it(&old) {
            return plan.write(self.path, Some(with_line_ending_of(&old, &with_header(script)).to_string()));
        }
        self.remark_on_kept_script(plan);
        Ok(())
    }

    pub fn remove_script(&self, plan: &mut InitPlan) -> Result<()> {
        match plan.read(self.path)? {
            Some(old) if is_as_init_wrote_it(&old) => plan.write(self.path, None)?,
            Some(_) => self.remark_on_kept_script(plan),
            None => {}
        }
        Ok(())
    }

    fn remark_on_kept_script(&self, plan: &mut InitPlan) {
        let name = plan.scope.name(self.path);
        plan.remark(public!("{} was written or changed by hand, and stays as it is.", name));
    }

    fn write_added(&self, plan: &mut InitPlan, text: String) -> Result<()> {
        if let Some(step) = self.wiring.step_for_user {
            plan.remark(public!("Left for you to do: {}", step));
        }
        plan.write(self.path, Some(text))
    }
}

/// Puts a line with the script's checksum above it, by which any later memls can tell whether a person has changed
/// the file. White space does not count, as git and editors change line endings.
fn with_header(script: &str) -> String {
    let checksum = xxh3_64(script.split_whitespace().collect::<String>().as_bytes());
    format!(
        "// Added by memls init, which renews this file unless you change it. Checksum {checksum:016x}\n{script}"
    )
}

fn is_as_init_wrote_it(text: &str) -> bool {
    let Some((header, script)) = without_bom(text).split_once('\n') else { return false };
    with_header(script).lines().next() == Some(header.trim_end())
}

fn hooks_in(settings: &Json) -> Vec<Hook> {
    memls_hooks(&settings.get(&["hooks"]).unwrap_or_default())
}

/// Returns the keys and positions that lead to the hook from the top of its file.
fn place_of(hook: &Hook) -> Vec<String> {
    let mut place = vec!["hooks".to_owned(), hook.item.event.clone(), hook.item_position.to_string()];
    if let Some(position) = hook.position_in_group {
        place.extend(["hooks".to_owned(), position.to_string()]);
    }
    place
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

/// Removes the hook, and any group or list that this empties.
fn remove_hook(settings: &mut Json, hook: &Hook) {
    let place = place_of(hook);
    settings.remove(&place.iter().map(String::as_str).collect::<Vec<_>>());
    let event = &hook.item.event;
    let item = hook.item_position.to_string();
    if hook.position_in_group.is_some() && settings.is_empty(&["hooks", event, &item, "hooks"]) {
        settings.remove(&["hooks", event, &item]);
    }
    remove_if_empty(settings, &["hooks", event]);
}

fn remove_if_empty(settings: &mut Json, place: &[&str]) {
    if settings.is_empty(place) {
        settings.remove(place);
    }
}
