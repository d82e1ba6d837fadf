//! Describes Cursor: what it loads at start, its hook events and tools, and the JSON in which a hook answers it.

use serde_json::json;

use super::patch::read_any_input;
use super::write::read_write_or_edit;
use super::{HookForm, Host, Moment, Purpose, Source, Start, UserMessage, Wiring, loose_value};

pub static HOST: Host = Host {
    name: "cursor",
    title: "Cursor",
    folder: ".cursor",
    // A project that has one of these uses Cursor.
    signs: &[".cursor", ".cursorrules"],
    files: &[
        (".cursor/rules/**.mdc", Purpose::Rule),
        (".cursorrules", Purpose::Rule),
        (".cursor/agents/**.md", Purpose::Rule),
        (".cursor/skills/**/SKILL.md", Purpose::Skill),
    ],
    loads,
    events: &[
        ("preToolUse", Moment::BeforeWrite),
        ("postToolUse", Moment::AfterWrite),
        ("sessionStart", Moment::SessionStart),
        ("stop", Moment::Stop),
        // That this event can add context is undocumented. It has been seen with Cursor 3.20.17.
        ("beforeSubmitPrompt", Moment::Prompt),
        ("preCompact", Moment::Compaction),
    ],
    // These tools write files, and each has the function that reads its input.
    // Cursor's documentation has `Write` for edits too. Users have also seen `StrReplace` and `ApplyPatch`.
    tools: &[
        ("Write", read_write_or_edit),
        ("StrReplace", read_write_or_edit),
        ("ApplyPatch", read_any_input),
    ],
    shell_tools: &["Shell"],
    read_tools: &["Read"],
    // The hook's three replies: stop a write, give the model some text, and keep the agent from ending its turn.
    stop_write: |decision, reason| json!({"permission": decision, "user_message": reason, "agent_message": reason}),
    add_context: |event, text| match event {
        "beforeSubmitPrompt" => json!({"continue": true, "additional_context": text}),
        _ => json!({"additional_context": text}),
    },
    keep_going: |reason| json!({"followup_message": reason}),
    user_message: UserMessage::Unsupported,
    // Only the JSON that Cursor sends to a hook has this key.
    is_sender: |payload| payload.has("cursor_version"),
    // Cursor runs Claude Code's hooks besides its own, so memls may get one event twice. This key of the JSON tells
    // such a repeat from a new event that looks the same.
    event_stamp: Some("generation_id"),
    wiring: Some(Wiring {
        // Cursor lists an event's hooks directly, and not in groups as Claude Code does.
        hook_form: HookForm::Flat,
        mcp: Some(super::McpSettings {
            file: ".cursor/mcp.json",
            user_file: Some("mcp.json"),
            // Cursor does not promise to start a server in the project, so the folder is an argument.
            form: super::McpForm::Json {
                key: "mcpServers",
                server: r#"{"type": "stdio", "command": "memls", "args": ["mcp", "${workspaceFolder}"]}"#,
            },
            // The user need take no further step before the server runs.
            step_for_user: None,
        }),
        ..Wiring::BASE
    }),
    ..Host::BASE
};

/// Returns the Cursor rules with `alwaysApply: true`, the older `.cursorrules`, the `CLAUDE.md` at the project's
/// top, and each `AGENTS.md` from there down.
fn loads(start: &Start) -> Vec<Source> {
    let is_always_on = |text: &str| loose_value(text, "alwaysApply") == Some("true");
    let mut sources = start.rules(&start.project.join(".cursor/rules"), ".mdc", is_always_on);
    sources.extend([".cursorrules", "CLAUDE.md"].map(|name| Source::instructions(start.project.join(name))));
    sources.extend(start.chain().iter().map(|folder| Source::instructions(folder.join("AGENTS.md"))));
    sources
}
