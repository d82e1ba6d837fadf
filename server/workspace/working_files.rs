//! Finds the *working files* of a memory folder: those that a skill or an instruction file tells the agent to use by
//! name, such as an inbox or a handoff note. They need no index line or description, and some are blank by design.
//!
//! ```text
//! Read `.claude/agent-memory/<agent>/inbox.md`, then clear it.
//! ```

use std::path::Path;
use std::sync::Arc;

use super::Tree;
use super::usage::{Usage, UsageByPath};
use crate::host::HOSTS;
use crate::note::Note;
use crate::syntax::paths::{is_markdown, name_of, with_forward_slashes};
use crate::syntax::words::{is_among, words};
use crate::vcs::has_tail;

/// The subfolders of a host's folder, such as `.claude/`, whose files tell an agent what to do.
const INSTRUCTION_FOLDERS: [&str; 4] = ["agents", "commands", "rules", "skills"];
/// A line with one of these words is taken to tell the agent to empty the files that the line names.
const EMPTYING_WORDS: &str =
    "clear clears cleared empty empties emptied truncate truncates reset resets wipe";

/// Returns how the note is used, or `None` if it is no working file.
pub fn working_file_usage(tree: &Tree, note: &Note) -> Option<Usage> {
    // A note with a `type` was written as an ordinary memory.
    if !note.card.note_type.is_empty() {
        return None;
    }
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
    files.retain(|file| is_markdown(name_of(file)) && tree.layout.dedicated_root(file).is_none());
    let mut usages = UsageByPath::new();
    for text in files.iter().filter_map(|file| tree.layout.read(file)?.ok()) {
        text.lines().filter(|line| line.contains(".md")).for_each(|line| add_paths_of(line, &mut usages));
    }
    usages
}

/// Adds the Markdown files that the line names, if it speaks of memory and gives no mere example.
fn add_paths_of(line: &str, usages: &mut UsageByPath) {
    let lower = line.to_lowercase();
    // `memor` matches both "memory" and "memories".
    if !lower.contains("memor") || lower.contains("e.g") || lower.contains("example") {
        return;
    }
    let is_emptied = words(line).any(|word| is_among(word, EMPTYING_WORDS));
    let usage = if is_emptied { Usage::Emptied } else { Usage::Read };
    // A placeholder ends a word, so `<agent>/inbox.md` leaves `/inbox.md`.
    for word in line.split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c)) {
        let path = word.trim_end_matches('.').trim_start_matches("./").trim_start_matches('/');
        if is_markdown(path) {
            let known = usages.entry(path.to_owned()).or_insert(usage);
            *known = usage.max(*known);
        }
    }
}
