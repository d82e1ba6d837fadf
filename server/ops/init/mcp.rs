//! Registers `memls mcp` in a host's settings for the project.
//!
//! Most hosts take a `"memls": {…}` under `mcpServers` in a JSON file. Codex takes the TOML table below.

use std::path::Path;

use serde_json::{Value, json};

use super::error::InitError;
use super::hooks::has_plugin;
use super::json::{BadLine, Json};
use super::plan::InitPlan;
use crate::host::{Host, McpForm, McpSettings};
use crate::note::public;
use crate::ops::error::Result;
use crate::syntax::text::{line_ending, with_line_ending_of, without_bom};

const NAME: &str = "memls";
const JSON_SERVERS: &str = "mcpServers";
const TOML_SERVERS: &str = "mcp_servers";

/// Codex passes few environment variables on to a server. Without those in `env_vars`, the server could record its
/// changes in another history than the one in which the user's `memls undo` looks.
const TOML_SERVER: &str = r#"[mcp_servers.memls]
command = "memls"
args = ["mcp"]
env_vars = ["XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"]
"#;

/// Adds the server, unless the host has none to set up, or gets it already from the memls plugin, the project's
/// settings or the user's own.
pub fn add(plan: &mut InitPlan, host: &Host) -> Result<()> {
    let Some(mcp) = host.wiring.as_ref().and_then(|wiring| wiring.mcp.as_ref()) else { return Ok(()) };
    let path = plan.project.join(mcp.file);
    let text = plan.read(&path)?.unwrap_or_default();
    if has_plugin(plan, host) || has_server(mcp, &text) || is_registered_at_home(plan, host, mcp) {
        return Ok(());
    }
    let after = match mcp.form {
        McpForm::Json(server) => with_json_server(parse_json(plan, &path, &text)?, server),
        McpForm::Toml => with_toml_server(&text),
    };
    let Some(after) = after else {
        let name = plan.scope.name(&path);
        plan.remark(public!(
            "Left for you to do: add the server `memls mcp` to {}, whose form memls cannot extend.",
            name
        ));
        return Ok(());
    };
    if let Some(step) = mcp.by_hand {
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
        McpForm::Json(server) => without_json_server(parse_json(plan, &path, &text)?, server),
        McpForm::Toml => without_toml_server(&text),
    };
    match after {
        // A symbolic link is not removed. Its target is written instead.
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

/// Whether the settings have a server of that name, or one under another name that runs `memls mcp`.
fn has_server(mcp: &McpSettings, text: &str) -> bool {
    let servers = match mcp.form {
        McpForm::Json(_) => Json::parse(text).ok().and_then(|settings| settings.get(&[JSON_SERVERS])),
        McpForm::Toml => parse_toml(text).and_then(|settings| Some(json!(settings.get(TOML_SERVERS)?))),
    };
    let runs_memls = |server: &Value| {
        let program = Path::new(server.get("command").and_then(Value::as_str).unwrap_or_default());
        program.file_stem().is_some_and(|stem| stem == NAME)
            && server.pointer("/args/0") == Some(&json!("mcp"))
    };
    let mut servers = servers.iter().filter_map(Value::as_object).flatten();
    servers.any(|(name, server)| name == NAME || runs_memls(server))
}

fn parse_json(plan: &InitPlan, path: &Path, text: &str) -> Result<Json> {
    Json::parse(text).map_err(|BadLine(line)| InitError::NotJsonSettings(plan.scope.name(path), line).into())
}

/// Returns the settings with the server's JSON added. `None` if `mcpServers` is not an object.
fn with_json_server(mut settings: Json, server: &str) -> Option<String> {
    if settings.get(&[JSON_SERVERS]).is_none() {
        // The empty path is the top of the file.
        settings.append(&[], &format!(r#""{JSON_SERVERS}": {{}}"#));
    }
    if !settings.get(&[JSON_SERVERS])?.is_object() {
        return None;
    }
    settings.append(&[JSON_SERVERS], &format!(r#""{NAME}": {server}"#));
    Some(settings.text())
}

/// Returns `None` unless the server is as `add` wrote it.
fn without_json_server(mut settings: Json, server: &str) -> Option<String> {
    let place = [JSON_SERVERS, NAME];
    if settings.get(&place)? != serde_json::from_str::<Value>(server).ok()? {
        return None;
    }
    settings.remove(&place);
    if settings.is_empty(&[JSON_SERVERS]) {
        settings.remove(&[JSON_SERVERS]);
    }
    settings.collapse_if_empty();
    // `remove` leaves an item that has a comment inside it.
    if settings.get(&place).is_none() { Some(settings.text()) } else { None }
}

fn parse_toml(text: &str) -> Option<toml::Table> {
    without_bom(text).parse().ok()
}

/// Returns `None` if the result does not parse, as when the servers are an inline table.
fn with_toml_server(text: &str) -> Option<String> {
    let gap = if text.is_empty() { "" } else { line_ending(text) };
    let after = format!("{text}{gap}{}", with_line_ending_of(text, TOML_SERVER));
    parse_toml(&after).map(|_| after)
}

/// Returns `None` unless the server is as `add` wrote it. A key added below it would pass to the table above.
fn without_toml_server(text: &str) -> Option<String> {
    let server_in = |text: &str| parse_toml(text)?.get(TOML_SERVERS)?.get(NAME).cloned();
    if server_in(text)? != server_in(TOML_SERVER)? {
        return None;
    }
    let (above, below) = text.split_once(&*with_line_ending_of(text, TOML_SERVER))?;
    // The line break that `add` put above the table goes too, unless that would join two lines.
    let without_gap = above.strip_suffix(line_ending(text));
    let above = without_gap.filter(|rest| below.is_empty() || rest.ends_with('\n')).unwrap_or(above);
    Some(format!("{above}{below}"))
}
