//! Lowers the findings of files that are *set aside*: kept as a template, an example, a test's fixture or an archive, or
//! copied with someone else's package. No agent works by such a file, and what looks like a fault is often a blank to
//! fill in, there on purpose, or not the project's to mend.

use std::path::Path;

use super::Finding;
use crate::drift::word_lists::SAMPLE_FOLDERS;
use crate::note::{Kind, Note};
use crate::syntax::paths::parent_of;
use crate::syntax::words::is_among;
use crate::workspace::{Severity, Tree};

const ARCHIVE_FOLDERS: &str = "archive archives archived history";
/// `marketplaces` is where Claude Code keeps its copies of other people's plugins.
const VENDOR_FOLDERS: &str = "vendor third_party third-party marketplaces";

/// Makes each finding an info at most, if the note is set aside. A secret or a leak is as bad there as anywhere.
pub(super) fn lower_if_set_aside(tree: &Tree, note: &Note, findings: &mut [Finding]) {
    if findings.iter().all(|finding| finding.severity <= Severity::Info) || !is_set_aside(tree, note) {
        return;
    }
    for finding in findings {
        if finding.rule.min_severity_to_block_agent.is_none() && !finding.rule.blocks_commands {
            finding.severity = finding.severity.min(Severity::Info);
        }
    }
}

fn is_set_aside(tree: &Tree, note: &Note) -> bool {
    let is_instruction = note.card.kind == Kind::Instruction;
    if !is_instruction && (note.card.is_template() || note.card.is_under("templates")) {
        return true;
    }
    if folders_down_to(tree, parent_of(&note.path))
        .any(|name| is_among(name, VENDOR_FOLDERS) || is_release(name))
    {
        return true;
    }
    // Only the folders above this one count. The name of an instruction file's own folder is its subject, as in
    // `src/history/CLAUDE.md` or `skills/templates/SKILL.md`, and so is the name of a folder within a memory tree.
    let innermost = if is_instruction {
        parent_of(parent_of(&note.path))
    } else if tree.is_dedicated {
        &tree.root
    } else {
        parent_of(&note.path)
    };
    folders_down_to(tree, innermost).any(|name| {
        // `_templates` and `99-history` count as `templates` and `history`.
        let word = name.trim_start_matches(|c: char| !c.is_alphabetic());
        is_among(word, SAMPLE_FOLDERS) || is_among(word, ARCHIVE_FOLDERS)
    })
}

/// Returns the names of the folders from the project's top down to `folder`, without the top.
fn folders_down_to<'a>(tree: &Tree, folder: &'a Path) -> impl Iterator<Item = &'a str> + use<'a> {
    let below_project = tree.project.as_ref().and_then(|project| folder.strip_prefix(project).ok());
    below_project.into_iter().flatten().filter_map(|name| name.to_str())
}

/// Whether a folder is named as an unpacked release is, such as `prettier-12.4.0`. `2026.01.05` is a date.
fn is_release(name: &str) -> bool {
    const MAX_MAJOR_DIGITS: usize = 3;
    name.split('-').any(|part| {
        let numbers: Vec<&str> = part.split('.').collect();
        matches!(*numbers, [major, _, _] if major.len() <= MAX_MAJOR_DIGITS)
            && numbers.iter().all(|number| number.parse::<u32>().is_ok())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::rules::harness::findings;

    fn worst(path: &str, text: &str) -> Option<Severity> {
        let fixture = Fixture::new(&format!("//- .git/HEAD\n//- {path}\n{text}"));
        findings(&fixture).iter().map(|(_, finding)| finding.severity).max()
    }

    #[test]
    fn a_fault_in_a_template_an_example_or_an_archive_is_an_info() {
        let note = "---\nname: a\ndescription: [one line]\ntype: project\n---\nText.\n";
        for path in
            ["memory/templates/a.md", "examples/shop/.claude/memory/a.md", "9-archive/.claude/memory/a.md"]
        {
            assert_eq!(worst(path, note), Some(Severity::Info), "{path}");
        }
        for path in ["memory/examples/a.md", "memory/pr_template.md", ".claude/skills/templates/SKILL.md"] {
            assert_eq!(worst(path, note), Some(Severity::Error), "{path}");
        }
    }

    #[test]
    fn so_is_one_in_a_copy_of_another_package() {
        let text = "Read [this](gone.md).\n";
        assert_eq!(worst("extensions/tidy-12.4.0-linux/CLAUDE.md", text), Some(Severity::Info));
        assert_eq!(worst("extensions/tidy-2/CLAUDE.md", text), Some(Severity::Warning));
    }

    #[test]
    fn a_secret_is_an_error_there_too() {
        let token = crate::secrets::samples::github_token();
        assert_eq!(worst("memory/templates/a.md", &token), Some(Severity::Error));
    }
}
