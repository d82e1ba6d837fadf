//! Which settings files Claude Code reads when it starts, and the variables that they set for it:
//!
//! ```json
//! {"autoMemoryDirectory": "~/notes/shop", "env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}
//! ```

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::HOST;
use crate::host::{Environment, Start};
use crate::syntax::paths::name_of;
use crate::vcs;

const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const SHARED_SETTINGS: &str = ".claude/settings.json";

/// What a variable such as `CLAUDE_CODE_DISABLE_AUTO_MEMORY` is set to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flag {
    True,
    False,
    /// It is not set, or has a value that the host does not know.
    Unset,
}

/// Returns the settings files, from the highest priority to the lowest. When Claude Code starts in a subfolder or a
/// worktree, it still reads `settings.local.json` at the main checkout's top, but not the `settings.json` there.
pub(super) fn files(start: &Start) -> Vec<PathBuf> {
    let mut files = managed_files(start);
    if let Some(checkout) = vcs::checkout_of(start.disk, start.folder) {
        files.push(vcs::main_checkout(start.disk, checkout).join(LOCAL_SETTINGS));
    }
    files.extend([LOCAL_SETTINGS, SHARED_SETTINGS].map(|name| start.folder.join(name)));
    files.extend(start.at_home(&HOST, "settings.json"));
    files.dedup();
    files
}

/// Returns the settings files that lie outside every project: the organisation's, then the user's.
pub(super) fn files_outside_project(start: &Start) -> Vec<PathBuf> {
    let mut files = managed_files(start);
    files.extend(start.at_home(&HOST, "settings.json"));
    files
}

/// Returns the organisation's settings files, highest priority first. In `managed-settings.d`, a later name wins.
fn managed_files(start: &Start) -> Vec<PathBuf> {
    let Some(folder) = &start.environment.claude_managed_folder else { return Vec::new() };
    let mut files = start.disk.children(&folder.join("managed-settings.d"));
    files.retain(|file| name_of(file).ends_with(".json"));
    files.sort_by(|a, b| b.cmp(a));
    files.push(folder.join("managed-settings.json"));
    files
}

/// Whether the organisation lets only its own hooks run.
pub fn allows_only_managed_hooks(start: &Start) -> bool {
    start.setting(&managed_files(start), "/allowManagedHooksOnly") == Some(Value::Bool(true))
}

/// Whether the settings turn on the plugin with this id, which has the form `plugin@marketplace`.
pub fn has_plugin(start: &Start, id: &str) -> bool {
    start.setting(&files(start), &format!("/enabledPlugins/{id}")) == Some(Value::Bool(true))
}

/// Reads one of the host's variables. The `env` block of its settings outranks the process's own variables.
pub(super) fn flag(start: &Start, variable: &str) -> Flag {
    let value = match start.setting(&files(start), &format!("/env/{variable}")) {
        Some(Value::String(text)) => text,
        // The host also takes `1` and `true` without quotes.
        Some(other) => other.to_string(),
        None => start.environment.variable(variable).unwrap_or_default().to_owned(),
    };
    match value.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Flag::True,
        "0" | "false" | "no" | "off" => Flag::False,
        _ => Flag::Unset,
    }
}

/// Returns the places of the host's list of projects: in the folder that `CLAUDE_CONFIG_DIR` names, or `~/.claude.json`.
pub fn project_lists(environment: &Environment) -> Vec<PathBuf> {
    let own_folder = environment.folder_of(&HOST);
    let folders = [own_folder.as_deref(), environment.home.as_deref()];
    folders.into_iter().flatten().map(|folder: &Path| folder.join(".claude.json")).collect()
}
