//! Describes Claude Code: the instructions and memory that it loads at start, its hook events and tools, and the JSON
//! in which a hook answers it. Other hosts take those answers as their default.
//!
//! - `instructions`: its instruction files, and their imports.
//! - `memory`: where it keeps the memory of a project or a subagent.
//! - `settings`: which settings files and variables hold.

mod instructions;
mod memory;
mod settings;

use std::path::Path;

use serde_json::{Value, json};

use super::write::{read_edit, read_edits, read_write};
use super::{Host, INDEX_REASON, Moment, Part, Purpose, Source, Start, Wiring, serena};
pub use instructions::{AGENTS_FILES, IMPORTS, PERSONAL_FILE};
pub(super) use memory::{MAX_SLUG_BYTES, project_slug, slug};
pub use memory::{
    SUBAGENT_FOLDERS, project_memory, subagent_definition, subagent_memory, transcript_folders,
};
use settings::Flag;
pub(super) use settings::project_lists;
pub use settings::{allows_only_managed_hooks, has_plugin};

pub const FOLDER: &str = ".claude";
/// Keeps the host from loading any instruction file, and its `MEMORY.md` too.
const NO_FILES_VARIABLE: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";
/// The limits on how much of `MEMORY.md` loads, in lines and in UTF-16 code units.
pub const INDEX_LINES: usize = 200;
pub const INDEX_UNITS: usize = 25_000;

pub static HOST: Host = Host {
    name: "claude",
    title: "Claude Code",
    variables: &[memory::SLUG_VARIABLE, memory::NO_MEMORY_VARIABLE, NO_FILES_VARIABLE, "CLAUDE_PROJECT_DIR"],
    // Any of these shows that it is in use in a project.
    signs: &[FOLDER, "CLAUDE.md", "CLAUDE.local.md"],
    loads,
    files: &[
        (".claude/rules/**.md", Purpose::Instructions),
        // These files define subagents, which `Purpose::Rule` covers. The files in `rules/` above are `Instructions`
        // despite their folder's name, because they load as `CLAUDE.md` does.
        (".claude/agents/**.md", Purpose::Rule),
        (".claude/skills/**/SKILL.md", Purpose::Skill),
    ],
    memory_of_no_project: &["agent-memory"],
    folder: FOLDER,
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    instruction_files: &["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"],
    personal_files: &["CLAUDE.local.md", "agent-memory-local", "settings.local.json"],
    imports: Some(&IMPORTS),
    max_instruction_bytes: instructions::MAX_FILE_BYTES,
    project_memory,
    memory_of_every_project: Some("memory"),
    events: &[
        ("PreToolUse", Moment::BeforeWrite),
        // This event follows any tool. For shell and reading tools, `host/event.rs` turns the moment into `AfterShell`
        // or `AfterRead`.
        ("PostToolUse", Moment::AfterWrite),
        // A command that fails may have written files first.
        ("PostToolUseFailure", Moment::AfterShell),
        ("SessionStart", Moment::SessionStart),
        ("SubagentStart", Moment::SubagentStart),
        ("Stop", Moment::Stop),
        ("UserPromptSubmit", Moment::Prompt),
    ],
    tools: &[
        ("Write", read_write),
        ("Edit", read_edit),
        ("MultiEdit", read_edits),
        // Serena is an MCP server with memory files of its own. Its tools have the longer names when it is a plugin.
        ("mcp__serena__write_memory", serena::read_write),
        ("mcp__serena__edit_memory", serena::read_edit),
        ("mcp__plugin_serena_serena__write_memory", serena::read_write),
        ("mcp__plugin_serena_serena__edit_memory", serena::read_edit),
    ],
    shell_tools: &["Bash", "PowerShell"],
    read_tools: &["Read"],
    subagent_tools: &["Agent"],
    // The tags of the blocks that it puts before the user's own words in a prompt.
    prompt_tags: &["task-notification", "system-reminder", "ide_opened_file", "ide_selection"],
    message_tags: &["teammate-message", "cross-session-message", "agent-message"],
    // A hook can put a question to the user.
    can_ask: true,
    // Claude Code also obeys the default reply, `{"decision": "block"}`, but shows it to the user as a hook's error.
    keep_going: |reason| add_context("Stop", reason),
    others_run_its_hooks: true,
    wiring: Some(Wiring {
        hooks_file: "settings.json",
        personal_hooks_file: Some("settings.local.json"),
        reads_only_start_folder: true,
        has_plugin: true,
        step_for_user: Some(
            "run `memls init` in each subfolder that you start Claude Code in, as it reads hooks only there.",
        ),
        instruction_file: instructions::file_for_init,
        personal_instructions: Some(PERSONAL_FILE),
        // The `AGENTS.md` files stop loading once the project has a `CLAUDE.local.md`.
        displaced_files: &AGENTS_FILES,
        mcp: Some(super::McpSettings {
            file: ".mcp.json",
            user_file: None,
            form: super::McpForm::PLAIN_JSON,
            step_for_user: Some("approve the memls server when Claude Code asks."),
        }),
        ..Wiring::BASE
    }),
    ..Host::BASE
};

/// Builds the reply that stops a tool. `decision` is `deny`, or `ask` to leave it to the user.
pub(super) fn stop_write(decision: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
    }})
}

/// Builds the reply that appends to a subagent's task, from the JSON of the tool's input. The reply has no
/// `permissionDecision`, so the user's permissions hold as before.
pub fn extend_task(input: &str, addition: &str) -> Value {
    let mut input: Value = serde_json::from_str(input).unwrap_or_default();
    if let Some(Value::String(prompt)) = input.get_mut("prompt") {
        prompt.extend(["\n\n", addition]);
    }
    json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": input}})
}

/// Builds the reply whose `text` the model reads.
pub(super) fn add_context(event: &str, text: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
}

/// Whether `folder` is a `.claude/rules`.
pub fn is_rules_folder(folder: &Path) -> bool {
    folder.ends_with(".claude/rules")
}

/// Returns the instructions, and then the `MEMORY.md` of the project or the subagent, unless memory is turned off.
fn loads(start: &Start) -> Vec<Source> {
    let definition = start.subagent.and_then(|name| subagent_definition(start, name));
    let memory_folder = match start.subagent {
        Some(name) => subagent_memory(start, name, definition.as_deref()),
        None => memory::memory_folder(start),
    };
    let mut sources =
        Vec::from_iter(definition.map(|path| Source::new(path, "subagent definition", Part::Body)));
    if settings::flag(start, NO_FILES_VARIABLE) == Flag::True {
        return sources;
    }
    sources.extend(instructions::sources(start));
    if !memory::is_off(start) {
        let index = memory_folder.map(|folder| folder.join("MEMORY.md"));
        sources.extend(index.map(|path| Source::new(path, INDEX_REASON, Part::Index)));
    }
    sources
}
