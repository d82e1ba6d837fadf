//! Registers `memls mcp` in a host's settings for the project.
//!
//! Most hosts take a `"memls": {…}` under a key such as `mcpServers` in a JSON file. Codex takes the TOML table below.

use std::path::Path;

use serde_json::Value;

use super::hooks::has_plugin;
use super::json::Json;
use super::plan::InitPlan;
use super::toml_tables;
use crate::host::{Host, McpForm, McpSettings};
use crate::note::public;
use crate::ops::error::Result;

const NAME: &str = "memls";
const TOML_SERVERS: &str = "mcp_servers";

/// Codex passes few environment variables on to a server. Without those in `env_vars`, the server could record its
/// changes in another history than the one in which the user's `memls undo` looks.
const TOML_SERVER: &str = r#"[mcp_servers.memls]
command = "memls"
args = ["mcp"]
env_vars = ["XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"]
"#;

/// Adds the server, unless memls knows no MCP settings for the host, or the host already gets the server from the
/// memls plugin, the project's settings or the user's settings.
pub fn add(plan: &mut InitPlan, host: &Host) -> Result<()> {
    let Some(mcp) = host.wiring.as_ref().and_then(|wiring| wiring.mcp.as_ref()) else { return Ok(()) };
    let path = plan.project.join(mcp.file);
    let text = plan.read(&path)?.unwrap_or_default();
    if has_plugin(plan, host) || has_server(mcp, &text) || is_registered_at_home(plan, host, mcp) {
        return Ok(());
    }
    let after = match mcp.form {
        McpForm::Json { key, server } => with_json_server(plan.read_json(&path)?, key, server),
        McpForm::Toml => toml_tables::append(&text, TOML_SERVER),
    };
    let Some(after) = after else {
        let name = plan.scope.name(&path);
        plan.remark(public!(
            "Left for you to do: add the server `memls mcp` to {}, whose form memls cannot extend.",
            name
        ));
        return Ok(());
    };
    // Some hosts run the server only after the user has taken a further step.
    if let Some(step) = mcp.step_for_user {
        plan.remark(public!("Left for you to do: {}", step));
    }
    plan.write(&path, Some(after))
}

/// Takes the server out if it is still as `add` wrote it, and the file too if nothing else is left.
pub fn remove(plan: &mut InitPlan, host: &Host) -> Result<()> {
    let Some(mcp) = host.wiring.as_ref().and_then(|wiring| wiring.mcp.as_ref()) else { return Ok(()) };
    let path = plan.project.join(mcp.file);
    let text = plan.read(&path)?.unwrap_or_default();
    if !has_server(mcp, &text) {
        return Ok(());
    }
    let after = match mcp.form {
        McpForm::Json { key, server } => without_json_server(plan.read_json(&path)?, key, server),
        McpForm::Toml => toml_tables::remove(&text, TOML_SERVER),
    };
    match after {
        // No settings are left. A symbolic link is never removed, so it goes to the next arm, which writes its target.
        Some(after) if matches!(after.trim(), "" | "{}") && !plan.disk().is_link(&path) => {
            // This removes the file, unless git tracks it. Then it stays, with `after` as its text.
            plan.discard(&path, after)
        }
        Some(after) => plan.write(&path, Some(after)),
        None => {
            let name = plan.scope.name(&path);
            plan.remark(public!("{} still has the memls server, as it was set up or changed by hand.", name));
            Ok(())
        }
    }
}

fn is_registered_at_home(plan: &InitPlan, host: &Host, mcp: &McpSettings) -> bool {
    let folder = plan.scope.workspace.layout.environment.folder_of(host);
    let Some((folder, name)) = folder.zip(mcp.user_file) else { return false };
    plan.read(&folder.join(name)).ok().flatten().is_some_and(|text| has_server(mcp, &text))
}

/// Whether the settings have a server named `memls`, or one under another name that runs `memls mcp`.
fn has_server(mcp: &McpSettings, text: &str) -> bool {
    let servers = match mcp.form {
        McpForm::Json { key, .. } => Json::parse(text).ok().and_then(|settings| settings.get(&[key])),
        McpForm::Toml => toml_tables::parse(text).and_then(|settings| settings.get(TOML_SERVERS).cloned()),
    };
    let mut servers = servers.iter().filter_map(Value::as_object).flatten();
    servers.any(|(name, server)| name == NAME || runs_memls(server))
}

/// Whether a server's settings start `memls mcp`. OpenCode's `command` is a list of the program and its arguments.
fn runs_memls(server: &Value) -> bool {
    let word =
        |pointers: [&str; 2]| pointers.iter().find_map(|at| server.pointer(at)?.as_str()).unwrap_or_default();
    let program = Path::new(word(["/command", "/command/0"]));
    program.file_stem().is_some_and(|stem| stem == NAME) && word(["/args/0", "/command/1"]) == "mcp"
}

/// Returns the settings with the server's JSON added. `None` if the value at `key` is not an object.
fn with_json_server(mut settings: Json, key: &str, server: &str) -> Option<String> {
    if settings.get(&[key]).is_none() {
        // The empty path is the top of the file.
        settings.append(&[], &format!(r#""{key}": {{}}"#));
    }
    if !settings.get(&[key])?.is_object() {
        return None;
    }
    settings.append(&[key], &format!(r#""{NAME}": {server}"#));
    Some(settings.text())
}

/// Returns the settings without memls's server. `None` unless the server is as `add` wrote it.
fn without_json_server(mut settings: Json, key: &str, server: &str) -> Option<String> {
    let place = [key, NAME];
    if settings.get(&place)? != serde_json::from_str::<Value>(server).ok()? {
        return None;
    }
    settings.remove(&place);
    if settings.is_empty(&[key]) {
        settings.remove(&[key]);
    }
    settings.collapse_if_empty();
    // The server is still there if a person wrote a comment inside it, as `Json::remove` keeps such an item.
    if settings.get(&place).is_none() { Some(settings.text()) } else { None }
}
