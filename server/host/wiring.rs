//! Where `memls init` connects a host to memls. The hooks themselves follow from the host's events and tools.

use std::path::{Path, PathBuf};

use super::Start;

/// The instruction file that most hosts read.
pub const COMMON_INSTRUCTIONS: &str = "AGENTS.md";

/// The files that `memls init` edits to connect one host: those for its hooks, its instructions and its MCP servers.
#[derive(Debug)]
pub struct Wiring {
    /// The host's folder in a project, if that has another name than its folder at home.
    pub project_folder: Option<&'static str>,
    /// The file that holds hooks, within the host's folder in a project or at home.
    pub hooks_file: &'static str,
    /// One person's settings, within the host's folder in a project. They may hold hooks too.
    pub personal_hooks_file: Option<&'static str>,
    /// A TOML file beside `hooks_file` that may hold the hooks instead. The host warns if both hold some.
    pub toml_hooks_file: Option<&'static str>,
    /// Whether the host looks for `hooks_file` only in the folder that it starts in. `init` then writes there too.
    pub reads_only_start_folder: bool,
    /// How a hook is written in the host's files of hooks.
    pub hook_form: HookForm,
    /// How a hook's time limit is written.
    pub timeout: Timeout,
    /// Whether the user sees the standard error of a hook that succeeds.
    pub shows_standard_error: bool,
    /// Whether the host's settings can enable the memls plugin, which brings all of memls's hooks with it.
    pub has_plugin: bool,
    /// What the user must do before new hooks run.
    pub step_for_user: Option<&'static str>,
    /// Returns the project's instruction file that should lead to its memory. It need not exist.
    pub instruction_file: fn(&Start) -> PathBuf,
    /// One person's instruction file, such as `CLAUDE.local.md`. A line that leads to git-ignored memory goes there.
    pub personal_instructions: Option<&'static str>,
    /// The files that stop loading once the project has the file `personal_instructions`. With a `CLAUDE.local.md`,
    /// Claude Code no longer falls back to `AGENTS.md`.
    pub displaced_files: &'static [&'static str],
    /// `None` if a project's files cannot give the host an MCP server.
    pub mcp: Option<McpSettings>,
}

/// Where a host lists its MCP servers.
#[derive(Debug)]
pub struct McpSettings {
    /// The project's file, from its top.
    pub file: &'static str,
    /// The file for all projects, within the host's folder at home.
    pub user_file: Option<&'static str>,
    pub form: McpForm,
    /// What the user must do before the server runs, beyond what hooks need.
    pub step_for_user: Option<&'static str>,
}

/// How memls is written into the list of servers.
#[derive(Clone, Copy, Debug)]
pub enum McpForm {
    /// The JSON `server`, as a member of the object at `key`.
    Json { key: &'static str, server: &'static str },
    /// A table under `mcp_servers`.
    Toml,
}

impl McpForm {
    pub(super) const PLAIN_JSON: Self =
        Self::Json { key: "mcpServers", server: r#"{"command": "memls", "args": ["mcp"]}"# };
}

/// The unit of a hook's time limit, with the key that holds it.
#[derive(Clone, Copy, Debug)]
pub enum Timeout {
    Seconds(&'static str),
    Milliseconds(&'static str),
}

/// How the hooks are written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HookForm {
    /// `{"matcher": …, "hooks": [{"type": "command", "command": …}]}`
    Grouped,
    /// `{"matcher": …, "command": …}`, in a file that states `"version": 1`.
    Flat,
    /// The host runs no commands as hooks. The file is a plugin with this source, which runs memls.
    Script(&'static str),
}

impl Wiring {
    /// The defaults. Each host's `Wiring` states only what differs from them.
    pub(super) const BASE: Self = Self {
        project_folder: None,
        hooks_file: "hooks.json",
        personal_hooks_file: None,
        toml_hooks_file: None,
        reads_only_start_folder: false,
        hook_form: HookForm::Grouped,
        timeout: Timeout::Seconds("timeout"),
        shows_standard_error: false,
        has_plugin: false,
        step_for_user: None,
        instruction_file: |start| start.project.join(COMMON_INSTRUCTIONS),
        personal_instructions: None,
        displaced_files: &[],
        mcp: None,
    };

    /// Whether `path` is the host's file of hooks or of MCP servers. A plugin's script holds no settings.
    pub fn names_settings(&self, path: &Path) -> bool {
        let is_script = matches!(self.hook_form, HookForm::Script(_));
        (path.ends_with(self.hooks_file) && !is_script)
            || self.mcp.as_ref().is_some_and(|mcp| path.ends_with(mcp.file))
    }
}
