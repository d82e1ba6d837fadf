//! Describes Claude Code: the instructions and memory that it loads at start, its hook events and tools, and the JSON
//! in which a hook answers it. Other hosts take those answers as their default.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use serde_json::{Value, json};

use super::write::{read_edit, read_edits, read_write};
use super::{
    Environment, Host, INDEX_REASON, Imports, Moment, Part, Purpose, Source, Start, Wiring, loose_value,
    serena,
};
use crate::disk::Disk;
use crate::syntax::Slice;
use crate::syntax::paths::{name_of, stem};
use crate::vcs;

pub const FOLDER: &str = ".claude";
/// How it follows an `@path` in an instruction file.
/// Imports may nest four deep, and may name a file of any type, even outside the project.
pub static IMPORTS: Imports = Imports { hops: 4, accepts: |_| true, may_leave_project: true };
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const SHARED_SETTINGS: &str = ".claude/settings.json";
/// Names the project's folder under `~/.claude/projects`, in place of the one that `slug` gives.
const SLUG_VARIABLE: &str = "CLAUDE_CODE_PROJECT_DIR_NAME";
const NO_MEMORY_VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
/// How much of `MEMORY.md` loads: lines, and UTF-16 units.
pub const INDEX_LINES: usize = 200;
pub const INDEX_UNITS: usize = 25_000;
/// The folders that hold one memory folder for each subagent.
pub const SUBAGENT_FOLDERS: [&str; 2] = ["agent-memory", "agent-memory-local"];

pub static HOST: Host = Host {
    name: "claude",
    title: "Claude Code",
    variables: &[SLUG_VARIABLE, NO_MEMORY_VARIABLE, "CLAUDE_PROJECT_DIR"],
    // Any of these shows that it is in use in a project.
    signs: &[FOLDER, "CLAUDE.md", "CLAUDE.local.md"],
    loads,
    files: &[
        (".claude/rules/**.md", Purpose::Instructions),
        // `Purpose::Rule` covers subagents' definitions. Claude Code's own rule files load as instructions do.
        (".claude/agents/**.md", Purpose::Rule),
        (".claude/skills/**/SKILL.md", Purpose::Skill),
    ],
    // This and `global_memory` lie in `~/.claude`. This belongs to no project, while that goes with every project.
    user_memory: &["agent-memory"],
    folder: FOLDER,
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    instruction_files: &["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"],
    personal_files: &["CLAUDE.local.md", "agent-memory-local", "settings.local.json"],
    imports: Some(&IMPORTS),
    project_memory,
    global_memory: Some("memory"),
    events: &[
        ("PreToolUse", Moment::BeforeWrite),
        // It follows any tool. After a shell or reading tool, `host/event.rs` makes it another moment.
        ("PostToolUse", Moment::AfterWrite),
        // A command that fails may have written files first.
        ("PostToolUseFailure", Moment::AfterShell),
        ("SessionStart", Moment::SessionStart),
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
    // The tags of the blocks that it puts before the user's own words in a prompt.
    prompt_tags: &["task-notification", "system-reminder", "ide_opened_file", "ide_selection"],
    message_tags: &["teammate-message", "cross-session-message", "agent-message"],
    // A hook can put a question to the user.
    can_ask: true,
    // It takes the default reply too, but shows that as an error of the hook.
    keep_going: |reason| add_context("Stop", reason),
    others_run_its_hooks: true,
    wiring: Some(Wiring {
        hooks_file: "settings.json",
        personal_hooks_file: Some("settings.local.json"),
        has_plugin: true,
        instruction_file,
        personal_instructions: Some("CLAUDE.local.md"),
        // These stop loading once the project has a `CLAUDE.local.md`.
        displaced_files: &["AGENTS.md", ".claude/AGENTS.md"],
        mcp: Some(super::McpSettings {
            file: ".mcp.json",
            user_file: None,
            form: super::McpForm::PLAIN_JSON,
            by_hand: Some("approve the memls server when Claude Code asks."),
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

/// Builds the reply whose `text` the model reads.
pub(super) fn add_context(event: &str, text: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
}

/// Returns the file in which `memls init` points to the memory. That is `AGENTS.md` where the host loads one, as a
/// new `CLAUDE.md` would stop it from loading.
fn instruction_file(start: &Start) -> PathBuf {
    let is_agents_md =
        |source: &Source| name_of(&source.path) == "AGENTS.md" && start.disk.exists(&source.path);
    let name = if instructions(start).iter().any(is_agents_md) { "AGENTS.md" } else { "CLAUDE.md" };
    start.first_of(start.project, &["CLAUDE.md", ".claude/CLAUDE.md"]).unwrap_or(start.project.join(name))
}

/// Whether `folder` is a `.claude/rules`.
pub fn is_rules_folder(folder: &Path) -> bool {
    folder.ends_with(".claude/rules")
}

/// Returns the instructions that the settings do not exclude, and then the `MEMORY.md` of the project or the
/// subagent, unless memory is turned off.
fn loads(start: &Start) -> Vec<Source> {
    let settings = settings_files(start);
    let mut sources = instructions(start);
    // The lists of all the settings files add up, so each file is read by itself.
    let globs = settings.chunks(1).filter_map(|file| start.setting(file, "/claudeMdExcludes"));
    let globs: Vec<String> =
        globs.filter_map(|list| serde_json::from_value::<Vec<String>>(list).ok()).flatten().collect();
    if let Ok(excluded) = GlobSet::new(globs.iter().filter_map(|glob| Glob::new(glob).ok())) {
        sources.retain(|source| !excluded.is_match(&source.path));
    }
    let is_off = match start.environment.variable(NO_MEMORY_VARIABLE) {
        // A `0` turns memory on, whatever the settings say.
        Some(value) => value != "0",
        None => start.setting(&settings, "/autoMemoryEnabled") == Some(Value::Bool(false)),
    };
    let memory = match start.subagent {
        Some(name) => {
            let definition = subagent_definition(start, name);
            let memory = subagent_memory(start, name, definition.as_deref());
            // The definition loads before all else.
            sources.splice(..0, definition.map(|path| Source::new(path, "subagent definition", Part::Body)));
            memory
        }
        None => project_memory(start.environment, start.disk, start.folder),
    };
    if !is_off && let Some(folder) = memory {
        sources.push(Source::new(folder.join("MEMORY.md"), INDEX_REASON, Part::Index));
    }
    sources
}

/// Returns the user's instructions, then those of every folder from the top of the disk down.
fn instructions(start: &Start) -> Vec<Source> {
    // `Part::Uncommented` means that a file loads without its front matter and block comments.
    let file = |path| Source::new(path, "instructions", Part::Uncommented).with_imports();
    // A rule file with `paths` in its front matter loads only when one of those paths is used.
    let rules = |folder: PathBuf| {
        let unscoped =
            start.rules(&folder, ".md", |text| loose_value(text, "paths").is_none_or(|paths| paths == "[]"));
        unscoped.into_iter().map(|rule| Source { part: Part::Uncommented, ..rule }.with_imports())
    };
    let mut sources = Vec::new();
    // The host's folder in the user's home, usually `~/.claude`.
    let own = start.environment.folder_of(&HOST);
    if let Some(own) = &own {
        sources.push(file(own.join("CLAUDE.md")));
        sources.extend(rules(own.join("rules")));
    }
    let folders: Vec<&Path> = start.folder.ancestors().collect();
    let is_user_folder = |folder: &Path| own.as_ref() == Some(&folder.join(FOLDER));
    // `~/.claude/CLAUDE.md` is the user's, and so does not count as a file of the project.
    let has_own_file = |folder: &&Path| {
        let names = if is_user_folder(folder) { &["CLAUDE.md"] } else { HOST.instruction_files };
        start.first_of(folder, names).is_some()
    };
    // The host falls back to `AGENTS.md` only if no folder on the way has a file of its own.
    let names = if folders.iter().any(has_own_file) {
        ["CLAUDE.md", ".claude/CLAUDE.md"]
    } else {
        ["AGENTS.md", ".claude/AGENTS.md"]
    };
    for folder in folders.into_iter().rev() {
        sources.extend(names.map(|name| file(folder.join(name))));
        sources.extend(rules(folder.join(".claude/rules")));
        sources.push(file(folder.join("CLAUDE.local.md")));
    }
    sources
}

/// Returns the settings files, the one that wins first. A worktree uses its main checkout's local settings.
fn settings_files(start: &Start) -> Vec<PathBuf> {
    let main = vcs::main_checkout(start.disk, start.project);
    let mut files = vec![
        start.project.join(LOCAL_SETTINGS),
        main.join(LOCAL_SETTINGS),
        start.project.join(SHARED_SETTINGS),
    ];
    files.extend(start.at_home(&HOST, "settings.json"));
    files
}

/// Returns the file that defines a subagent: the project's, else the user's.
pub fn subagent_definition(start: &Start, name: &str) -> Option<PathBuf> {
    let folders = std::iter::once(start.project.join(".claude/agents")).chain(start.at_home(&HOST, "agents"));
    let is_it = |path: &PathBuf| {
        start
            .disk
            .text(path)
            .is_some_and(|text| loose_value(&text, "name").unwrap_or(stem(name_of(path))) == name)
    };
    folders.flat_map(|folder| start.files_under(&folder, ".md")).find(is_it)
}

/// Returns a subagent's memory folder, which `memory:` in its definition picks. A subagent from a plugin has no
/// definition that memls can find, so the first folder that exists is taken.
pub fn subagent_memory(start: &Start, name: &str, definition: Option<&Path>) -> Option<PathBuf> {
    let [project, local] = SUBAGENT_FOLDERS.map(|parent| start.project.join(FOLDER).join(parent).join(name));
    let user = start.at_home(&HOST, "agent-memory").map(|parent| parent.join(name));
    let Some(text) = definition.and_then(|path| start.disk.text(path)) else {
        return [project, local].into_iter().chain(user).find(|folder| start.disk.is_folder(folder));
    };
    match loose_value(&text, "memory")? {
        "project" => Some(project),
        "local" => Some(local),
        "user" => user,
        _ => None,
    }
}

/// Returns where the memory of the project that `folder` is in is kept, whether or not it has any yet.
pub fn project_memory(environment: &Environment, disk: &Disk, folder: &Path) -> Option<PathBuf> {
    // The slug is the name of the project's folder under `~/.claude/projects`. See `slug`.
    const MAX_SLUG_LEN: usize = 200;
    let user_folder = environment.folder_of(&HOST)?;
    let checkout = vcs::checkout_of(disk, folder).unwrap_or(folder);
    let start = Start { environment, disk, project: checkout, folder, subagent: None, filter: None };
    if let Some(chosen) = settings_files(&start).into_iter().find_map(|file| memory_setting(&start, file)) {
        return Some(chosen);
    }
    // The host heeds `SLUG_VARIABLE` only if `CLAUDE_CONFIG_DIR` has moved its folder.
    let is_moved = environment.moved_folders.iter().any(|(name, _)| *name == FOLDER);
    if is_moved && let Some(name) = environment.variable(SLUG_VARIABLE) {
        return Some(user_folder.join("projects").join(name).join("memory"));
    }
    let slug = slug(&disk.real_path(&vcs::main_checkout(disk, checkout)).to_string_lossy());
    let projects = user_folder.join("projects");
    if slug.len() <= MAX_SLUG_LEN {
        return Some(projects.join(slug).join("memory"));
    }
    // The host cuts a long slug short and adds a hash of its own.
    let mut folders = disk.children(&projects).into_iter();
    Some(folders.find(|candidate| name_of(candidate).starts_with(slug.before(MAX_SLUG_LEN)))?.join("memory"))
}

/// Reads `autoMemoryDirectory` from a settings file. The host ignores a relative one.
fn memory_setting(start: &Start, file: PathBuf) -> Option<PathBuf> {
    let setting = start.setting(std::slice::from_ref(&file), "/autoMemoryDirectory")?;
    let written = setting.as_str().filter(|path| path.starts_with("~/") || Path::new(path).is_absolute())?;
    // The path is absolute or starts with `~/`, so it needs no base folder.
    let folder = start.environment.expand(Path::new(""), written);
    // A project's settings may have come with a clone, so the folder that they name needs trust. The user's own
    // settings need none, even if they are kept in a repository.
    let is_users = start.at_home(&HOST, "settings.json").as_ref() == Some(&file);
    (is_users || start.environment.trust.allows_named(start.disk, &file, &folder)).then_some(folder)
}

/// Names a project's folder after its path: `/home/me/shop` gives `-home-me-shop`. The host works in UTF-16, so an
/// emoji makes two hyphens.
pub(super) fn slug(path: &str) -> String {
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    path.encode_utf16().map(letter).collect()
}
