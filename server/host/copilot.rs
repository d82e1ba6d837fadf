//! Describes GitHub Copilot, going by what its command-line tool loads at start. Its editor plugins read some of the
//! same files. memls has no hook for it.
//!
//! `signs` are the paths that show the host to be in use in a project. `loose_value` reads one key of a file's front
//! matter.

use super::{Host, Purpose, Source, Start, loose_value};

const INSTRUCTIONS: &str = ".github/copilot-instructions.md";

pub static HOST: Host = Host {
    name: "copilot",
    title: "GitHub Copilot",
    folder: ".copilot",
    folder_variable: Some("COPILOT_HOME"),
    signs: &[INSTRUCTIONS, ".github/instructions"],
    // `Rule` is any file that steers the agent and is no skill, a subagent's definition included.
    files: &[
        (INSTRUCTIONS, Purpose::Rule),
        (".github/instructions/**.instructions.md", Purpose::Rule),
        (".github/agents/**.md", Purpose::Rule),
        (".github/skills/**/SKILL.md", Purpose::Skill),
        (".agents/skills/**/SKILL.md", Purpose::Skill),
        (".copilot/copilot-instructions.md", Purpose::Rule),
        (".copilot/instructions/**.instructions.md", Purpose::Rule),
        (".copilot/agents/**.md", Purpose::Rule),
        (".copilot/skills/**/SKILL.md", Purpose::Skill),
    ],
    loads,
    ..Host::BASE
};

/// Returns the user's instructions, those of each folder from the project's top down, other agents' included, and
/// then each `*.instructions.md` whose `applyTo` covers every file.
fn loads(start: &Start) -> Vec<Source> {
    let applies_to_all = |text: &str| matches!(loose_value(text, "applyTo"), Some("**" | "**/*"));
    let mut sources =
        Vec::from_iter(start.at_home(&HOST, "copilot-instructions.md").map(Source::instructions));
    for folder in start.chain() {
        let names = [INSTRUCTIONS, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"];
        sources.extend(names.map(|name| Source::instructions(folder.join(name))));
    }
    let in_project = [start.project, start.folder].map(|folder| folder.join(".github/instructions"));
    for folder in start.at_home(&HOST, "instructions").into_iter().chain(in_project) {
        sources.extend(start.rules(&folder, ".instructions.md", applies_to_all));
    }
    sources
}
