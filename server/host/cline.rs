//! Describes Cline, and Roo Code, which grew from it: the rule files that they load at start. memls has no hook for
//! them.
//!
//! `signs` are the paths that show the host to be in use in a project. `loose_value` reads one key of a file's front
//! matter.

use super::{Host, Purpose, Source, Start, loose_value};
use crate::syntax::paths::parent_of;

/// The folder of the user's own rule files, relative to the home folder.
const USER_RULES: &str = "Documents/Cline/Rules";

pub static HOST: Host = Host {
    name: "cline",
    title: "Cline",
    folder: ".cline",
    signs: &[".clinerules", ".cline/rules", ".roo/rules"],
    files: &[
        (".clinerules", Purpose::Rule),
        (".clinerules/skills/**/SKILL.md", Purpose::Skill),
        (".clinerules/**.md", Purpose::Rule),
        (".cline/rules/**.md", Purpose::Rule),
        (".roo/rules/**.md", Purpose::Rule),
        (".cline/skills/**/SKILL.md", Purpose::Skill),
    ],
    // The user's rules lie outside any project, so they are known by their folder.
    recognises: |_, path| parent_of(path).ends_with(USER_RULES).then_some(Purpose::Rule),
    loads,
    ..Host::BASE
};

/// Returns the user's and the project's rule files that always apply: those with no `paths` and no `disabled: true`.
/// Cline also loads other agents' instruction files.
fn loads(start: &Start) -> Vec<Source> {
    let is_always_on =
        |text: &str| loose_value(text, "paths").is_none() && loose_value(text, "disabled") != Some("true");
    let in_home = |name: &str| start.environment.home.as_ref().map(|home| home.join(name));
    let mut sources = Vec::from_iter(in_home(".agents/AGENTS.md").map(Source::instructions));
    let at_home = in_home(USER_RULES).into_iter().chain(start.at_home(&HOST, "rules"));
    let clinerules = start.project.join(".clinerules");
    for folder in at_home.chain([clinerules.clone(), start.project.join(".cline/rules")]) {
        // Sub-folders hold workflows, hooks and skills. No rule loads from one.
        let rules = start.rules(&folder, ".md", is_always_on);
        sources.extend(rules.into_iter().filter(|rule| parent_of(&rule.path) == folder.as_path()));
    }
    // `.clinerules` may be a single file in place of a folder.
    if !start.disk.is_folder(&clinerules) {
        sources.push(Source::instructions(clinerules));
    }
    let shared = [".cursorrules", ".windsurfrules", "AGENTS.md"];
    sources.extend(shared.map(|name| Source::instructions(start.project.join(name))));
    // Roo Code's rule files all load, whatever their front matter says.
    sources.extend(start.rules(&start.project.join(".roo/rules"), ".md", |_| true));
    sources
}
