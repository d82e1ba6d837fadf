//! Which files the hosts read, and what for.

use std::path::{Path, PathBuf};

use super::{HOSTS, is_instruction_name};
use crate::disk::Disk;
use crate::syntax::paths::{is_markdown, name_of, with_forward_slashes};

/// What a host reads a file for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// `CLAUDE.md` and its like, which may import other files.
    Instructions,
    /// A file that is read only because an instruction file imports it.
    Import,
    /// A host's rule file, such as a Cursor rule, or a subagent's definition. Its host has its own way of reading
    /// front matter.
    Rule,
    /// A `SKILL.md`, of which only the name and the description load at start.
    Skill,
    /// Memory that loads as it stands, such as Hermes's `MEMORY.md`. It is no index, whatever its name.
    Prose,
    /// Memory in a place of another tool or habit, such as `tasks/lessons.md`. See `workspace/journals.rs`.
    Journal,
    /// A decision record in a folder that is known to be a log only because the project's `.adr-dir` file names it.
    /// `Note::read` makes the file a record and then clears this purpose, as other records have none.
    Record,
    /// A file that its host writes, and memls never does, such as those in `~/.codex/memories`.
    Generated,
    /// A file that a host would read if its ending or its letter case were right.
    Misnamed,
}

impl Purpose {
    /// Whether such a file is a note, and not something that a host reads as its set-up.
    pub fn is_memory(self) -> bool {
        matches!(self, Self::Prose | Self::Journal | Self::Record)
    }

    /// Whether such a file tells an agent how to work in its project.
    pub fn gives_instructions(self) -> bool {
        matches!(self, Self::Instructions | Self::Rule)
    }

    /// Whether `@path` in such a file makes the host load that file too.
    pub fn has_imports(self) -> bool {
        matches!(self, Self::Instructions | Self::Import)
    }

    /// Whether a `MEMORY.md` with this purpose is the host's own text, and no list of notes.
    pub fn rules_out_index(self) -> bool {
        matches!(self, Self::Prose | Self::Generated)
    }

    /// Whether front matter that is not YAML is a fault in such a file. It is not in a rule file, for example, whose
    /// front matter hosts read line by line.
    pub fn needs_yaml(self) -> bool {
        matches!(self, Self::Instructions | Self::Skill)
    }

    /// Returns the purpose that a file's path shows.
    pub fn of(path: &Path) -> Option<Self> {
        if is_instruction_name(name_of(path)) {
            return Some(Self::Instructions);
        }
        let path = with_forward_slashes(path);
        dot_suffixes(&path).find_map(|tail| {
            let mut patterns = HOSTS.iter().flat_map(|host| host.files);
            patterns.find(|(pattern, _)| matches(pattern, tail)).map(|(_, purpose)| *purpose)
        })
    }
}

impl super::Host {
    /// Whether the file is one of the host's own rule files.
    pub fn has_rule(&self, path: &Path) -> bool {
        let path = with_forward_slashes(path);
        let is_rule = |tail| {
            self.files.iter().any(|(pattern, purpose)| *purpose == Purpose::Rule && matches(pattern, tail))
        };
        dot_suffixes(&path).any(is_rule)
    }
}

/// Returns the paths at which `folder` may have an instruction file or a rule file of any host.
pub fn instruction_paths(disk: &Disk, folder: &Path) -> Vec<PathBuf> {
    let names = HOSTS.iter().flat_map(|host| host.instruction_files);
    let mut paths: Vec<PathBuf> = names.map(|name| folder.join(name)).collect();
    let patterns =
        HOSTS.iter().flat_map(|host| host.files).filter(|(_, purpose)| purpose.gives_instructions());
    for (pattern, _) in patterns {
        let Some((subfolder, _)) = pattern.split_once("/*") else {
            paths.push(folder.join(pattern));
            continue;
        };
        let files = disk.files_under(&folder.join(subfolder), /* enters */ |_| true).into_iter();
        paths.extend(files.filter(|file| Purpose::of(file).is_some_and(Purpose::gives_instructions)));
    }
    paths
}

/// Returns each end of `path` that starts at a dot-folder or dot-file, as the patterns in `Host::files` start there:
/// `/p/.claude/rules/a.md` gives `.claude/rules/a.md`.
fn dot_suffixes(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices("/.").filter_map(|(at, _)| path.get(at + 1..))
}

/// Whether `tail`, the end of a path, fits a pattern such as `.claude/rules/**.md`. `**` stands for any text,
/// sub-folders included, but not a folder named `memory` or `memories`. So `.claude/agents/reviewer/memory/a.md` is an
/// ordinary note, and no subagent's definition.
fn matches(pattern: &str, tail: &str) -> bool {
    // This runs for every note, and nearly every pattern differs from the path within its first four bytes.
    if pattern.as_bytes().first_chunk::<4>() != tail.as_bytes().first_chunk() {
        return false;
    }
    let Some((folder, ending)) = pattern.split_once('*') else { return tail == pattern };
    let below = tail.strip_prefix(folder).filter(|below| below.ends_with(ending.trim_start_matches('*')));
    below.is_some_and(|below| !below.split('/').any(|name| matches!(name, "memory" | "memories")))
}

/// Whether a file of this name could be memory or a host's rule file, such as `a.mdc` or `.cursorrules`.
pub fn is_memory_or_rule_name(name: &str) -> bool {
    is_markdown(name) || name.ends_with(".mdc") || (name.starts_with('.') && name.ends_with("rules"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_shows_what_a_file_is_for() {
        for (path, purpose) in [
            ("/p/pkg/AGENTS.md", Some(Purpose::Instructions)),
            ("/p/.cursor/rules/web/a.mdc", Some(Purpose::Rule)),
            ("/p/.clinerules", Some(Purpose::Rule)),
            ("/p/.clinerules/a.md", Some(Purpose::Rule)),
            ("/p/.claude/skills/ship/SKILL.md", Some(Purpose::Skill)),
            ("/p/.claude/skills/ship/reference.md", None),
            ("/p/.claude/agents/reviewer/memory/a.md", None),
            ("/h/.hermes/memories/MEMORY.md", Some(Purpose::Prose)),
            ("/p/docs/rules/a.mdc", None),
        ] {
            assert_eq!(Purpose::of(Path::new(path)), purpose, "{path}");
        }
    }
}
