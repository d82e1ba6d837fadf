//! Describes Gemini CLI: what it loads at start, where it keeps a project's memory, and its hook events and tools.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::write::{FileWrite, read_searching_edit, read_write};
use super::{Environment, Host, INDEX_REASON, Imports, Moment, Part, Purpose, Source, Start, Wiring};
use crate::disk::Disk;
use crate::syntax::paths::normalize;
use crate::syntax::paths::stays_below;
use crate::vcs;

const USUAL_FILE: &str = "GEMINI.md";

/// How Gemini CLI follows an `@path` in an instruction file.
static IMPORTS: Imports = Imports {
    // An imported file may import others, down to this depth.
    hops: 5,
    accepts: |path| {
        path.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.' || c == '/') && !path.contains(' ')
    },
    may_leave_project: false,
    needs_approval: |_, _, _| false,
};

pub static HOST: Host = Host {
    name: "gemini",
    title: "Gemini CLI",
    folder: ".gemini",
    home_variable: Some("GEMINI_CLI_HOME"),
    // Either of these in a project shows that Gemini CLI is used there.
    signs: &[".gemini", "GEMINI.md"],
    loads,
    files: &[
        // A subagent's definition counts as a rule file: both have front matter that only their host interprets.
        (".gemini/agents/**.md", Purpose::Rule),
        (".gemini/skills/**/SKILL.md", Purpose::Skill),
        (".agents/skills/**/SKILL.md", Purpose::Skill),
    ],
    configured_files: |start| file_names(start).iter().map(|name| start.project.join(name)).collect(),
    project_memory,
    instruction_files: &["GEMINI.md"],
    imports: Some(&IMPORTS),
    events: &[
        ("BeforeTool", Moment::BeforeWrite),
        ("AfterTool", Moment::AfterWrite),
        ("SessionStart", Moment::SessionStart),
        ("AfterAgent", Moment::Stop),
        ("BeforeAgent", Moment::Prompt),
        ("PreCompress", Moment::Compaction),
    ],
    tools: &[
        ("write_file", |input| with_and_without_at_sign(input, read_write)),
        // Unlike `write_file`, this tool searches the working folder for a file that is not at the given path.
        ("replace", |input| with_and_without_at_sign(input, read_searching_edit)),
    ],
    shell_tools: &["run_shell_command"],
    read_tools: &["read_file", "read_many_files"],
    // Gemini CLI puts a `<hook_context>` block before the user's own words in a prompt.
    prompt_tags: &["hook_context"],
    // Only a `PreCompress` event whose `trigger` is `manual` counts. The host sends one with `auto` before every
    // request, whether or not it then compresses.
    compaction_trigger: Some("manual"),
    // The reply that stops a write. `decision` is `deny` or `ask`.
    stop_write: |decision, reason| serde_json::json!({"decision": decision, "reason": reason}),
    is_sender: |payload| payload.has("timestamp") && payload.has("transcript_path"),
    wiring: Some(Wiring {
        hooks_file: "settings.json",
        timeout: super::Timeout::Milliseconds("timeout"),
        shows_standard_error: true,
        // What the user must do before the new hooks run.
        step_for_user: Some("start Gemini CLI at the project's top, and trust the folder if it asks."),
        instruction_file,
        mcp: Some(super::McpSettings {
            file: ".gemini/settings.json",
            user_file: Some("settings.json"),
            form: super::McpForm::PLAIN_JSON,
            step_for_user: None,
        }),
        ..Wiring::BASE
    }),
    usual_context_tokens: 1_048_576,
    ..Host::BASE
};

/// Returns the user's instructions, the project's `MEMORY.md`, and then the instructions from the project's top down.
fn loads(start: &Start) -> Vec<Source> {
    let names = file_names(start);
    let file = |path| Source::instructions(path).with_imports();
    let mut sources: Vec<Source> =
        names.iter().filter_map(|name| start.at_home(&HOST, name)).map(file).collect();
    if let Some(folder) = project_memory(start.environment, start.disk, start.folder) {
        sources.push(Source::new(folder.join("MEMORY.md"), INDEX_REASON, Part::Whole));
    }
    // These are the folders from the project's top down to the working folder.
    let chain = start.chain().into_iter();
    let mut paths: Vec<PathBuf> =
        chain.flat_map(|folder| names.iter().map(|name| folder.join(name))).collect();
    // Gemini CLI sorts the paths as text, so `.config/GEMINI.md` loads before the `GEMINI.md` at the top.
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    sources.extend(paths.into_iter().map(file));
    sources
}

/// Returns the names of Gemini CLI's instruction files: those in the settings, and `GEMINI.md`. Gemini CLI reads a
/// project's settings only from the working folder.
fn file_names(start: &Start) -> Vec<String> {
    let mut files = vec![start.folder.join(".gemini/settings.json")];
    files.extend(start.at_home(&HOST, "settings.json"));
    let mut names = match start.setting(&files, "/context/fileName") {
        Some(Value::String(name)) => vec![name],
        Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        _ => Vec::new(),
    };
    // A name such as `../x.md` would lead out of the folder in which it is looked for.
    names.retain(|name| stays_below(name));
    if !names.iter().any(|name| name == USUAL_FILE) {
        names.push(USUAL_FILE.to_owned());
    }
    names
}

/// Returns the file in which `memls init` points to the memory: the first that exists, else `GEMINI.md`.
fn instruction_file(start: &Start) -> PathBuf {
    // The settings may come from a stranger, and must not aim a write outside the project.
    let paths = file_names(start).into_iter().map(|name| normalize(&start.project.join(name)));
    let mut existing = paths.filter(|path| path.starts_with(start.project) && start.disk.exists(path));
    existing.next().unwrap_or(start.project.join(USUAL_FILE))
}

/// Reads a tool's input with `read`. The host takes `@notes/a.md` for `notes/a.md`, unless a path with the `@`
/// exists. So a write to each of the two is returned.
fn with_and_without_at_sign(
    input: &Value,
    read: fn(&Value) -> Option<Vec<FileWrite>>,
) -> Option<Vec<FileWrite>> {
    let mut writes = read(input)?;
    if let Some(path) = input.get("file_path").and_then(Value::as_str).and_then(|path| path.strip_prefix('@'))
    {
        let mut plain = input.clone();
        *plain.get_mut("file_path")? = path.trim_start_matches(['/', '\\']).into();
        writes.extend(read(&plain)?);
    }
    Some(writes)
}

/// Returns the slug of each folder that the host has been started in, from `projects.json`. A slug is a short name,
/// such as `shop`, under which the host keeps the project's data.
pub fn project_slugs(environment: &Environment, disk: &Disk) -> BTreeMap<PathBuf, String> {
    let Some(folder) = environment.folder_of(&HOST) else { return BTreeMap::new() };
    super::project_list::read(disk, &folder.join("projects.json"))
}

/// Looks `folder` up in the result of `project_slugs`. On Windows, the host writes each path in lower case.
pub(super) fn slug_of<'a>(slugs: &'a BTreeMap<PathBuf, String>, folder: &Path) -> Option<&'a String> {
    match slugs.get(folder) {
        None if cfg!(windows) => slugs.get(Path::new(&folder.to_string_lossy().to_lowercase())),
        slug => slug,
    }
}

/// Returns the project's home memory, such as `~/.gemini/tmp/shop/memory`.
pub(super) fn memory_folder(environment: &Environment, slug: &str) -> Option<PathBuf> {
    Some(environment.folder_of(&HOST)?.join("tmp").join(slug).join("memory"))
}

/// Returns the memory folder for `folder`, or else for its checkout. `None` if the host has run in neither.
fn project_memory(environment: &Environment, disk: &Disk, folder: &Path) -> Option<PathBuf> {
    let slugs = project_slugs(environment, disk);
    let slug = slug_of(&slugs, folder).or_else(|| slug_of(&slugs, vcs::checkout_of(disk, folder)?))?;
    memory_folder(environment, slug)
}
