//! Finds the *working files* of a memory folder: those that a skill, a hook or an instruction file uses by
//! name, such as an inbox or a handoff note. They need no index line or description, and some are blank by design.
//!
//! ```text
//! Read `.claude/agent-memory/<agent>/inbox.md`, then clear it.
//! ```

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Tree;
use super::usage::{Usage, UsageByPath};
use crate::host::HOSTS;
use crate::note::{Card, Note};
use crate::syntax::paths::{file_name, is_markdown, name_of, parent_of, with_forward_slashes};
use crate::syntax::text::lines;
use crate::syntax::words::{is_among, words};
use crate::vcs::has_tail;

/// The subfolders of a host's folder, such as `.claude/`, whose files tell an agent what to do.
const INSTRUCTION_FOLDERS: [&str; 5] = ["agents", "commands", "hooks", "rules", "skills"];
/// A script, such as a hook's, may open a note for the agent.
const SCRIPT_ENDINGS: [&str; 5] = [".sh", ".py", ".js", ".mjs", ".ps1"];
/// A line with one of these words is taken to tell the agent to empty the files that the line names.
const EMPTYING_WORDS: &str =
    "clear clears cleared empty empties emptied truncate truncates reset resets wipe";

/// Returns how the note is used, or `None` if it is no working file.
pub fn working_file_usage(tree: &Tree, note: &Note) -> Option<Usage> {
    // A note with a `type` was written as an ordinary memory.
    if !note.card.note_type.is_empty() {
        return None;
    }
    usage_by_instructions(tree, note)
}

/// Returns what the project's skills and instruction files do with the note, or `None` if none of them names it.
pub fn usage_by_instructions(tree: &Tree, note: &Note) -> Option<Usage> {
    let project = tree.described_project()?;
    let read = || Arc::new(read_instructions(tree, project));
    let usages = match &tree.layout.working_files_cache {
        Some(cache) => Arc::clone(&cache.entry(project.to_owned()).or_insert_with(read)),
        None => read(),
    };
    let path = with_forward_slashes(&note.path);
    // Instructions may give only the tail of the path, such as `inbox.md`. If several match, `Emptied` outranks `Read`.
    usages.iter().filter(|(tail, _)| has_tail(&path, tail)).map(|(_, usage)| *usage).max()
}

/// Whether the note has no `type` and a name in capitals, such as `LAST_SESSION.md`. A hook or a skill that memls
/// cannot see, as in the user's home folder, is likely to open it by that name.
pub fn is_named_like_a_working_file(card: &Card) -> bool {
    let stem = card.stem();
    card.note_type.is_empty() && stem.contains(char::is_uppercase) && !stem.contains(char::is_lowercase)
}

fn read_instructions(tree: &Tree, project: &Path) -> UsageByPath {
    let mut files = Vec::new();
    for host in HOSTS {
        files.extend(host.instruction_files.iter().map(|name| project.join(name)));
        for name in INSTRUCTION_FOLDERS {
            // A skill's `node_modules` may hold thousands of files, and `memories` holds notes, not instructions.
            let enters = |folder: &Path| {
                !matches!(name_of(folder), "node_modules" | "memories") && !tree.disk.is_link(folder)
            };
            files.extend(tree.disk.files_under(&project.join(host.folder).join(name), enters));
        }
    }
    let is_hook_script = |file: &Path| {
        name_of(parent_of(file)) == "hooks"
            && SCRIPT_ENDINGS.iter().any(|ending| name_of(file).ends_with(ending))
    };
    files.retain(|file| {
        (is_markdown(name_of(file)) || is_hook_script(file)) && tree.layout.dedicated_root(file).is_none()
    });
    let mut usages = UsageByPath::new();
    for text in files.iter().filter_map(|file| tree.layout.read(file)?.ok()) {
        add_paths_of(&text, &mut usages);
        for stem in typed_stems(&text) {
            usages.entry(format!("{stem}.md")).or_insert(Usage::Read);
        }
    }
    usages
}

/// Adds the Markdown files that the lines about memory name, unless they give a mere example. A later line may call
/// such a file by its bare name, as in "Clear `inbox.md`".
fn add_paths_of(text: &str, usages: &mut UsageByPath) {
    let mut paths_by_name: BTreeMap<&str, &str> = BTreeMap::new();
    for line in lines(text).map(|line| line.text).filter(|line| line.contains(".md")) {
        let lower = line.to_lowercase();
        if gives_an_example(&lower) {
            continue;
        }
        // `memor` matches both "memory" and "memories".
        let is_about_memory = lower.contains("memor");
        let is_emptied = words(line).any(|word| is_among(word, EMPTYING_WORDS));
        let usage = if is_emptied { Usage::Emptied } else { Usage::Read };
        for written in markdown_paths(line) {
            let path = if is_about_memory {
                paths_by_name.insert(file_name(written), written);
                written
            } else if let Some(path) = paths_by_name.get(written) {
                path
            } else {
                continue;
            };
            let known = usages.entry(path.to_owned()).or_insert(usage);
            *known = usage.max(*known);
        }
    }
}

/// Returns the words that are named as Claude Code names a note, but without `.md`, such as `project_launch_plan`.
fn typed_stems(text: &str) -> impl Iterator<Item = &str> {
    const PREFIXES: [&str; 4] = ["feedback_", "project_", "reference_", "user_"];
    let lines = text.lines().filter(|line| line.contains('_') && !gives_an_example(&line.to_lowercase()));
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)));
    words.filter(|word| PREFIXES.iter().any(|prefix| word.starts_with(prefix)))
}

fn gives_an_example(lowercase_line: &str) -> bool {
    lowercase_line.contains("e.g") || lowercase_line.contains("example")
}

fn markdown_paths(line: &str) -> impl Iterator<Item = &str> {
    // A placeholder ends a word, so `<agent>/inbox.md` leaves `/inbox.md`.
    let words = line.split(|c: char| !c.is_alphanumeric() && !"-_./$".contains(c));
    // A script's `$PROJECT/memory/inbox.md` leaves `memory/inbox.md`.
    let words = words.map(|word| {
        word.rsplit_once('$').map_or(word, |(_, rest)| rest.split_once('/').map_or("", |(_, below)| below))
    });
    let paths = words.map(|word| word.trim_end_matches('.').trim_start_matches("./").trim_start_matches('/'));
    paths.filter(|path| is_markdown(path))
}
