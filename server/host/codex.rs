//! Describes Codex: what it loads at start, and its hook events and tools.

use std::path::{Path, PathBuf};

use super::patch;
use super::{Host, Limit, Moment, Overflow, Part, Purpose, Source, Start, Wiring};
use crate::syntax::paths::stays_below;
use crate::syntax::position::Unit;

/// The limit on the total size of the `AGENTS.md` files from the project's top down to the working folder.
const CHAIN: Limit = Limit {
    setting: "agents-bytes",
    about: "The bytes of a chain of AGENTS.md files that Codex loads",
    max: 32_768,
    unit: Unit::Byte,
    overflow: Overflow::End,
};
/// The limit on Codex's summary of its memory. Of a longer summary, Codex keeps equal parts of the start and the end.
/// `marker: 0` means that no room is set aside for a notice in place of the middle.
const SUMMARY: Limit = Limit {
    setting: "codex-summary-bytes",
    about: "The bytes of its memory summary that Codex loads",
    max: 10_000,
    unit: Unit::Byte,
    overflow: Overflow::Middle { head_percent: 50, marker: 0 },
};

pub static HOST: Host = Host {
    name: "codex",
    title: "Codex",
    folder: ".codex",
    folder_variable: Some("CODEX_HOME"),
    session_variable: Some("CODEX_THREAD_ID"),
    // The files that show Codex to be in use. `AGENTS.md` does not, as other agents read it too.
    signs: &[".codex", "AGENTS.override.md"],
    loads,
    files: &[
        (".codex/memories/**.md", Purpose::Generated),
        (".codex/skills/**/SKILL.md", Purpose::Skill),
        (".agents/skills/**/SKILL.md", Purpose::Skill),
    ],
    configured_files: |start| fallback_names(start).iter().map(|name| start.project.join(name)).collect(),
    limits: &[CHAIN, SUMMARY],
    instruction_files: &["AGENTS.override.md", "AGENTS.md"],
    // An override is one person's own, and not the team's.
    personal_files: &["AGENTS.override.md"],
    events: &[
        ("PreToolUse", Moment::BeforeWrite),
        ("PostToolUse", Moment::AfterWrite),
        ("SessionStart", Moment::SessionStart),
        ("Stop", Moment::Stop),
        ("UserPromptSubmit", Moment::Prompt),
    ],
    tools: &[("apply_patch", patch::read_tool_input)],
    shell_tools: &["Bash"],
    is_sender: |payload| payload.has("turn_id"),
    // How `memls init` sets Codex up. `step_for_user` is the step that it leaves to the user.
    wiring: Some(Wiring {
        toml_hooks_file: Some("config.toml"),
        step_for_user: Some("start Codex here, trust the project, and trust the new hooks under /hooks."),
        instruction_file: |start| {
            instructions_in(start, start.project).unwrap_or(start.project.join("AGENTS.md"))
        },
        mcp: Some(super::McpSettings {
            file: ".codex/config.toml",
            user_file: Some("config.toml"),
            form: super::McpForm::Toml,
            step_for_user: None,
        }),
        ..Wiring::BASE
    }),
    ..Host::BASE
};

/// Returns the summary of Codex's own memory if that is turned on, the user's instructions, and then one instruction
/// file for each folder from the project's top down.
fn loads(start: &Start) -> Vec<Source> {
    let has_memories = setting(start, "features.memories") == Some(toml::Value::Boolean(true));
    let summary = start.at_home(&HOST, "memories/memory_summary.md").filter(|_| has_memories);
    let mut sources =
        Vec::from_iter(summary.map(|path| Source::new(path, "memory summary", Part::Whole).within(SUMMARY)));
    // In `~/.codex`, a blank `AGENTS.override.md` is passed over. In a project it still hides the `AGENTS.md` beside
    // it.
    let mut at_home = HOST.instruction_files.iter().filter_map(|name| start.at_home(&HOST, name));
    let users_file = at_home.find(|path| start.disk.text(path).is_some_and(|text| !text.trim().is_empty()));
    sources.extend(users_file.map(Source::instructions));
    let max =
        setting(start, "project_doc_max_bytes").and_then(|value| usize::try_from(value.as_integer()?).ok());
    let limit = Limit { max: max.unwrap_or(CHAIN.max), ..CHAIN };
    let chain = start.chain().into_iter().filter_map(|folder| instructions_in(start, folder));
    sources.extend(chain.map(|path| Source::instructions(path).sharing(limit)));
    sources
}

/// Returns the one instruction file that Codex takes from `folder`.
fn instructions_in(start: &Start, folder: &Path) -> Option<PathBuf> {
    let fallbacks = fallback_names(start);
    let names: Vec<&str> =
        HOST.instruction_files.iter().copied().chain(fallbacks.iter().map(String::as_str)).collect();
    start.first_of(folder, &names)
}

/// Reads a dotted key, such as `features.memories`, from the first `config.toml` that has it. The project's files are
/// tried from the working folder up, and then the user's file.
fn setting(start: &Start, key: &str) -> Option<toml::Value> {
    let in_project = start.chain().into_iter().rev().map(|folder| folder.join(".codex/config.toml"));
    let mut files = in_project.chain(start.at_home(&HOST, "config.toml"));
    files.find_map(|file| {
        let all = toml::Value::Table(start.text(&file)?.parse().ok()?);
        key.split('.').try_fold(&all, |table, part| table.get(part)).cloned()
    })
}

/// Returns the names that stand in for `AGENTS.md` in a folder without one.
fn fallback_names(start: &Start) -> Vec<String> {
    let names = setting(start, "project_doc_fallback_filenames").and_then(|names| names.try_into().ok());
    let mut names: Vec<String> = names.unwrap_or_default();
    // A repository's own settings must not lead memls out of the folder, as `../x` would.
    names.retain(|name| stays_below(name));
    names
}
