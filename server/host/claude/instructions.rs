//! The instruction files that Claude Code loads at start, in its order, and the imports that it holds back.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use serde::Deserialize;
use serde_json::Value;

use super::{HOST, memory, settings};
use crate::host::{INSTRUCTIONS_REASON, Imports, Part, Source, Start, loose_value, project_list};
use crate::syntax::paths::name_of;
use crate::syntax::text::without_bom;
use crate::vcs;

/// How the host follows an `@path` in an instruction file. An import may name a file of any type.
pub static IMPORTS: Imports = Imports { hops: 4, accepts: |_| true, may_leave_project: true, needs_approval };
/// The host skips a larger instruction file or import.
pub(super) const MAX_FILE_BYTES: usize = 4 * 1024 * 1024;
/// The files that load in place of `CLAUDE.md`, in a project that has none.
pub const AGENTS_FILES: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];
pub const PERSONAL_FILE: &str = "CLAUDE.local.md";
const SHARED_FILES: [&str; 2] = ["CLAUDE.md", ".claude/CLAUDE.md"];
/// The setting that chooses between `CLAUDE.md` and `AGENTS.md`. A project's settings cannot set it.
const CHOICE_SETTING: &str = "/pluginConfigs/cc-plugin-agents-md@builtin/options/instructionFiles";

/// The values of `CHOICE_SETTING`.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    /// The default.
    ClaudeMdOrElseAgentsMd,
    Both,
    ClaudeMd,
    /// Only the organisation's `CLAUDE.md` loads.
    Managed,
}

impl Choice {
    fn of(start: &Start) -> Self {
        let setting = start.setting(&settings::files_outside_project(start), CHOICE_SETTING);
        match setting.as_ref().and_then(Value::as_str) {
            Some("claude-md-and-agents-md") => Self::Both,
            Some("claude-md") => Self::ClaudeMd,
            Some("managed-only") => Self::Managed,
            _ => Self::ClaudeMdOrElseAgentsMd,
        }
    }
}

/// Returns the organisation's instructions, the user's, and then those of every folder from the top of the disk down.
pub(super) fn sources(start: &Start) -> Vec<Source> {
    let managed = start.environment.claude_managed_folder.iter().map(|folder| folder.join("CLAUDE.md"));
    let managed: Vec<Source> = managed.map(file).collect();
    let choice = Choice::of(start);
    if choice == Choice::Managed {
        return managed;
    }
    let mut sources = Vec::new();
    if let Some(own_folder) = start.environment.folder_of(&HOST) {
        sources.push(file(own_folder.join("CLAUDE.md")));
        sources.extend(rules(start, &own_folder.join("rules")));
    }
    sources.extend(folder_sources(start));
    let excluded = excluded_paths(start);
    sources.retain(|source| !excluded.is_match(&source.path));
    let loads_agents_md = match choice {
        Choice::ClaudeMdOrElseAgentsMd => !sources.iter().any(|source| displaces_agents_md(start, source)),
        Choice::Both => true,
        Choice::ClaudeMd | Choice::Managed => false,
    };
    if !loads_agents_md {
        sources.retain(|source| !is_agents_md(source));
    }
    [managed, sources].concat()
}

/// Returns the files of every folder from the top of the disk down to the working folder, `AGENTS.md` included.
fn folder_sources(start: &Start) -> Vec<Source> {
    let checkout = vcs::checkout_of(start.disk, start.folder).unwrap_or(start.folder);
    let main = vcs::main_checkout(start.disk, checkout);
    let folders: Vec<&Path> = start.folder.ancestors().collect();
    let mut sources = Vec::new();
    for folder in folders.into_iter().rev() {
        // A worktree inside its main checkout, as in `.claude/worktrees/fix`, has its own copy of the shared files.
        // So from the main checkout's folders above the worktree, only the personal file loads.
        if folder.starts_with(&main) && !folder.starts_with(checkout) {
            sources.push(file(folder.join(PERSONAL_FILE)));
            continue;
        }
        sources.extend(SHARED_FILES.map(|name| file(folder.join(name))));
        sources.extend(rules(start, &folder.join(".claude/rules")));
        sources.push(file(folder.join(PERSONAL_FILE)));
        sources.extend(AGENTS_FILES.map(|name| file(folder.join(name))));
    }
    sources
}

fn file(path: PathBuf) -> Source {
    Source::new(path, INSTRUCTIONS_REASON, Part::Uncommented).with_imports()
}

/// Returns the rule files that load at start. One with `paths` in its front matter waits until such a path is used.
fn rules(start: &Start, folder: &Path) -> Vec<Source> {
    let is_unscoped = |text: &str| loose_value(text, "paths").is_none_or(|paths| paths == "[]");
    let rules = start.rules(folder, ".md", is_unscoped).into_iter();
    rules.map(|rule| Source { part: Part::Uncommented, ..rule }.with_imports()).collect()
}

/// Reads `claudeMdExcludes`. The lists of all the settings files add up, so each file is read by itself.
fn excluded_paths(start: &Start) -> GlobSet {
    let files = settings::files(start);
    let lists = files.chunks(1).filter_map(|file| start.setting(file, "/claudeMdExcludes"));
    let globs: Vec<String> =
        lists.filter_map(|list| serde_json::from_value::<Vec<String>>(list).ok()).flatten().collect();
    GlobSet::new(globs.iter().filter_map(|glob| Glob::new(glob).ok())).unwrap_or_default()
}

fn is_agents_md(source: &Source) -> bool {
    source.reason == INSTRUCTIONS_REASON && name_of(&source.path) == "AGENTS.md"
}

/// Whether this is a `CLAUDE.md` or a `CLAUDE.local.md` that keeps every `AGENTS.md` from loading. The user's
/// `~/.claude/CLAUDE.md` does not, and neither does a file of which nothing loads.
fn displaces_agents_md(start: &Start, source: &Source) -> bool {
    let is_users = start.at_home(&HOST, "CLAUDE.md").as_ref() == Some(&source.path);
    if source.reason != INSTRUCTIONS_REASON || is_agents_md(source) || is_users || !start.has(&source.path) {
        return false;
    }
    // A file that exists but cannot be read here is assumed to load.
    start.disk.text(&source.path).is_none_or(|text| text.len() <= MAX_FILE_BYTES && !is_only_comments(&text))
}

fn is_only_comments(text: &str) -> bool {
    let mut rest = without_bom(text).trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        rest = after.trim_start();
    }
    rest.is_empty()
}

/// Returns the instruction file to which `memls init` adds its import lines. If the host loads an `AGENTS.md` and no
/// `CLAUDE.md`, that is `AGENTS.md`, as a line in a `CLAUDE.md` could stop `AGENTS.md` from loading.
pub(super) fn file_for_init(start: &Start) -> PathBuf {
    let sources = sources(start);
    let has_claude_md = sources.iter().any(|source| displaces_agents_md(start, source));
    if !has_claude_md && sources.iter().any(|source| is_agents_md(source) && start.disk.exists(&source.path))
    {
        return start.project.join("AGENTS.md");
    }
    start.first_of(start.project, &SHARED_FILES).unwrap_or(start.project.join("CLAUDE.md"))
}

/// Whether the host holds back `import`, a file that `instruction_file` imports directly or through other imports.
/// A project's import from outside the working folder waits until the user has approved such imports for the project.
/// In print mode (`claude -p`) the host never asks for that approval.
fn needs_approval(start: &Start, instruction_file: &Path, import: &Path) -> bool {
    #[derive(Deserialize)]
    struct Project {
        #[serde(default, rename = "hasClaudeMdExternalIncludesApproved")]
        is_approved: bool,
    }
    let environment = start.environment;
    // A caller leaves out the home folder to learn what loads for the whole team. Each member can approve for
    // themselves, so the import counts as loading.
    let Some(own_folder) = environment.folder_of(&HOST) else { return false };
    let is_managed =
        environment.claude_managed_folder.as_ref().is_some_and(|folder| instruction_file.starts_with(folder));
    if import.starts_with(start.folder) || instruction_file.starts_with(own_folder) || is_managed {
        return false;
    }
    let repository = memory::repository_path(start);
    let approves = |list: &PathBuf| {
        project_list::read::<Project>(start.disk, list).get(&repository).is_some_and(|it| it.is_approved)
    };
    !settings::project_lists(environment).iter().any(approves)
}
