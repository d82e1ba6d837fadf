//! Recognises the files that are meant for a host but that it does not read, such as `claude.md` or a Cursor rule
//! that ends in `.md`. It also knows which hosts pass over a skill that has no description.

use std::path::{Path, PathBuf};

use super::{Host, Purpose, claude, codex, copilot, cursor, gemini, is_instruction_name};
use crate::disk::Disk;
use crate::syntax::paths::{file_name, is_markdown, name_of, parent_of, stem};
use crate::vcs;

/// A host's folder of rule files, in which the host reads only the files whose names have `ending`.
pub struct RuleFolder {
    pub host: &'static Host,
    folder: &'static str,
    pub ending: &'static str,
    /// The keys of front matter that show a file to be meant as a rule.
    pub keys: &'static [&'static str],
}

static RULE_FOLDERS: [RuleFolder; 3] = [
    RuleFolder {
        host: &claude::HOST,
        folder: ".claude/rules",
        ending: ".md",
        keys: &["alwaysApply", "globs", "paths", "description"],
    },
    RuleFolder {
        host: &cursor::HOST,
        folder: ".cursor/rules",
        ending: ".mdc",
        keys: &["alwaysApply", "globs"],
    },
    RuleFolder {
        host: &copilot::HOST,
        folder: ".github/instructions",
        ending: ".instructions.md",
        keys: &["applyTo"],
    },
];

/// How the name of a file differs from one that a host reads.
pub enum Misnaming {
    /// The file lies in this folder, but lacks the ending that the folder's host reads.
    Ending(&'static RuleFolder),
    /// The name differs only in letter case from this one, which a host reads.
    Case(&'static str),
}

impl Misnaming {
    /// Returns what is wrong with the name of `path`, a file that no host reads. `None` if it does not seem meant for
    /// one.
    pub fn of(disk: &Disk, path: &Path) -> Option<Self> {
        let name = name_of(path);
        let folder = parent_of(path);
        let is_markdown_or_rule = is_markdown(name) || name.ends_with(".mdc");
        // Some releases of Cursor read a `RULE.md` in a folder of its own.
        if !is_markdown_or_rule || stem(name).eq_ignore_ascii_case("README") || name == "RULE.md" {
            return None;
        }
        let holds_it =
            |rules: &&RuleFolder| folder.ancestors().any(|ancestor| ancestor.ends_with(rules.folder));
        // This runs for every note, and to compare paths part by part is slow. So a search of the text comes first.
        let text = folder.to_string_lossy();
        let mut likely = RULE_FOLDERS.iter().filter(|rules| text.contains(file_name(rules.folder)));
        if let Some(rules) = likely.find(holds_it) {
            return Some(Self::Ending(rules)).filter(|_| !name.ends_with(rules.ending));
        }
        let names = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "SKILL.md"];
        let right = names.into_iter().find(|usual| *usual != name && usual.eq_ignore_ascii_case(name))?;
        // A `claude.md` counts at a checkout's top or in `.claude`, and a `skill.md` in `skills/<name>/`.
        let is_where_hosts_look = if is_instruction_name(right) {
            // Below the top, a `claude.md` is most often a page about the agent. Beside a `MEMORY.md` it is a note.
            (vcs::is_checkout(disk, folder) && !disk.exists(&folder.join("MEMORY.md")))
                || (name_of(folder) == claude::FOLDER && right == "CLAUDE.md")
        } else {
            name_of(parent_of(folder)) == "skills" && Purpose::of(&folder.join(right)) == Some(Purpose::Skill)
        };
        is_where_hosts_look.then_some(Self::Case(right))
    }

    /// Returns the path at which the host would read the file.
    pub fn right_path(&self, path: &Path) -> PathBuf {
        match self {
            Self::Case(name) => path.with_file_name(name),
            Self::Ending(rules) => {
                let stem = stem(name_of(path));
                // `api-instructions.md` becomes `api.instructions.md`, and `api.mdc.md` becomes `api.mdc`.
                let near_misses = ["-instructions", "_instructions", ".instruction", ".mdc"];
                let bare =
                    near_misses.into_iter().find_map(|ending| stem.strip_suffix(ending)).unwrap_or(stem);
                path.with_file_name([bare, rules.ending].concat())
            }
        }
    }
}

/// Returns a host that reads the skill at `path` and drops it if it has no description. Claude Code is no such host,
/// as it takes the skill's first paragraph for the description.
pub fn host_needing_description(path: &Path) -> Option<&'static Host> {
    let skills = parent_of(parent_of(path));
    let reads_it = |host: &&Host| {
        let mut folders = host.files.iter().filter_map(|(pattern, _)| pattern.strip_suffix("/**/SKILL.md"));
        folders.any(|folder| skills.ends_with(folder))
    };
    [&codex::HOST, &gemini::HOST].into_iter().find(reads_it)
}
