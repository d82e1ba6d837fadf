//! Describes version 1 of OpenCode: what it loads at start, and its tools.
//!
//! It runs no commands as hooks. So `memls init` installs `opencode_plugin.js`, which sends `memls hook` a payload in
//! Claude Code's form for each of the events below.

use std::path::PathBuf;

use super::patch::read_tool_input;
use super::write::{read_edit, read_write};
use super::{HookForm, Host, McpForm, McpSettings, Moment, Purpose, Source, Start, Wiring};

/// OpenCode loads a project's `CLAUDE.md` files only if there is no `AGENTS.md` from the working folder up to the top.
const INSTRUCTION_NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

pub static HOST: Host = Host {
    name: "opencode",
    title: "OpenCode",
    folder: ".opencode",
    signs: &[".opencode", "opencode.json", "opencode.jsonc"],
    loads,
    files: &[(".opencode/skills/**/SKILL.md", Purpose::Skill)],
    // OpenCode has no event at which a plugin could keep the agent from ending its turn.
    events: &[
        ("tool.execute.before", Moment::BeforeWrite),
        ("tool.execute.after", Moment::AfterWrite),
        ("session.start", Moment::SessionStart),
        ("chat.message", Moment::Prompt),
        ("session.compacted", Moment::Compaction),
    ],
    tools: &[("write", read_write), ("edit", read_edit), ("apply_patch", read_tool_input)],
    shell_tools: &["bash"],
    read_tools: &["read"],
    wiring: Some(Wiring {
        hooks_file: "plugins/memls.js",
        hook_form: HookForm::Script(include_str!("opencode_plugin.js")),
        // `init` writes to the name that loads now, as a new `AGENTS.md` would stop a `CLAUDE.md` from loading.
        instruction_file: |start| start.project.join(instruction_name(start)),
        mcp: Some(McpSettings {
            file: "opencode.json",
            user_file: None,
            form: McpForm::Json { key: "mcp", server: r#"{"type": "local", "command": ["memls", "mcp"]}"# },
            step_for_user: None,
        }),
        ..Wiring::BASE
    }),
    ..Host::BASE
};

/// Returns the user's instructions, and then the project's, from the working folder up to the top.
fn loads(start: &Start) -> Vec<Source> {
    let name = instruction_name(start);
    let in_project = start.chain().into_iter().rev().map(|folder| folder.join(name));
    user_instructions(start).into_iter().chain(in_project).map(Source::instructions).collect()
}

fn instruction_name(start: &Start) -> &'static str {
    let exists = |name: &&str| start.chain().iter().any(|folder| start.disk.exists(&folder.join(name)));
    INSTRUCTION_NAMES.into_iter().find(exists).unwrap_or(super::COMMON_INSTRUCTIONS)
}

/// Returns `~/.config/opencode/AGENTS.md`, or else Claude Code's file.
fn user_instructions(start: &Start) -> Option<PathBuf> {
    let home = start.environment.home.as_ref()?;
    let config_home = start.environment.config_home.clone().unwrap_or_else(|| home.join(".config"));
    let files = [config_home.join("opencode/AGENTS.md"), home.join(".claude/CLAUDE.md")];
    files.into_iter().find(|file| start.disk.exists(file))
}
