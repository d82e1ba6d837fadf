//! Describes GitHub Copilot, going by its command-line tool: what it loads at start, and its hook events and tools.
//! Its editor plugins read some of the same files.
//!
//! `signs` are the paths that show the host to be in use in a project. `loose_value` reads one key of a file's front
//! matter.

use serde_json::json;

use super::patch::read_any_input;
use super::{
    HookForm, Host, McpForm, McpSettings, Moment, Purpose, Source, Start, Timeout, UserMessage, Wiring,
    loose_value,
};

const INSTRUCTIONS: &str = ".github/copilot-instructions.md";

pub static HOST: Host = Host {
    name: "copilot",
    title: "GitHub Copilot",
    folder: ".copilot",
    folder_variable: Some("COPILOT_HOME"),
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    signs: &[INSTRUCTIONS, ".github/instructions", ".github/hooks"],
    // `Rule` is any file that steers the agent and is no skill, a subagent's definition included.
    files: &[
        (INSTRUCTIONS, Purpose::Rule),
        (".github/instructions/**.instructions.md", Purpose::Rule),
        (".github/agents/**.md", Purpose::Rule),
        (".github/skills/**/SKILL.md", Purpose::Skill),
        (".agents/skills/**/SKILL.md", Purpose::Skill),
        (".copilot/copilot-instructions.md", Purpose::Rule),
        (".copilot/instructions/**.instructions.md", Purpose::Rule),
        (".copilot/agents/**.md", Purpose::Rule),
        (".copilot/skills/**/SKILL.md", Purpose::Skill),
    ],
    loads,
    // Copilot also accepts names in camel case, such as `preToolUse`. With the names used here, its payloads are close
    // to Claude Code's.
    events: &[
        ("PreToolUse", Moment::BeforeWrite),
        ("PostToolUse", Moment::AfterWrite),
        // A command that failed may still have written files.
        ("PostToolUseFailure", Moment::AfterShell),
        ("SessionStart", Moment::SessionStart),
        ("Stop", Moment::Stop),
        ("UserPromptSubmit", Moment::Prompt),
        ("PreCompact", Moment::Compaction),
    ],
    // Payloads give its tools Claude Code's names, but keep its own keys, such as `file_text` and `old_str`.
    tools: &[("Write", read_any_input), ("Edit", read_any_input)],
    shell_tools: &["Bash"],
    read_tools: &["Read"],
    can_ask: true,
    add_context: |_, text| json!({"additionalContext": text}),
    user_message: UserMessage::ProgressLine,
    // Claude Code sends `tool_use_id` and `permission_mode`, and Copilot does not. Testing for those keys keeps the
    // hosts apart even if Claude Code starts to send a `timestamp`.
    is_sender: |payload| {
        payload.has("timestamp") && !payload.has("tool_use_id") && !payload.has("permission_mode")
    },
    // Copilot also runs Claude Code's hooks, so one event may reach memls twice. The `timestamp` tells such a repeat
    // from a second event that is otherwise the same.
    event_stamp: Some("timestamp"),
    wiring: Some(Wiring {
        project_folder: Some(".github"),
        hooks_file: "hooks/memls.json",
        hook_form: HookForm::Flat,
        timeout: Timeout::Seconds("timeoutSec"),
        step_for_user: Some("start GitHub Copilot here, and trust the folder."),
        // Copilot also reads Claude Code's `.mcp.json`. It gets a file of its own, so that removing memls from Claude
        // Code does not remove it from Copilot.
        mcp: Some(McpSettings {
            file: ".github/mcp.json",
            user_file: Some("mcp-config.json"),
            form: McpForm::PLAIN_JSON,
            step_for_user: None,
        }),
        ..Wiring::BASE
    }),
    ..Host::BASE
};

/// Returns the user's instructions, those of each folder from the project's top down, other agents' included, and
/// then each `*.instructions.md` whose `applyTo` covers every file.
fn loads(start: &Start) -> Vec<Source> {
    let applies_to_all = |text: &str| matches!(loose_value(text, "applyTo"), Some("**" | "**/*"));
    let mut sources =
        Vec::from_iter(start.at_home(&HOST, "copilot-instructions.md").map(Source::instructions));
    for folder in start.chain() {
        let names = [INSTRUCTIONS, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"];
        sources.extend(names.map(|name| Source::instructions(folder.join(name))));
    }
    let in_project = [start.project, start.folder].map(|folder| folder.join(".github/instructions"));
    for folder in start.at_home(&HOST, "instructions").into_iter().chain(in_project) {
        sources.extend(start.rules(&folder, ".instructions.md", applies_to_all));
    }
    sources
}
