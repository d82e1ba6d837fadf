//! Describes Kiro, whose rule files are called steering files. memls has no hook for it.

use super::{Host, Purpose, Source, Start, loose_value};

pub static HOST: Host = Host {
    name: "kiro",
    title: "Kiro",
    folder: ".kiro",
    // A project that has this folder uses Kiro.
    signs: &[".kiro"],
    files: &[(".kiro/steering/**.md", Purpose::Rule), (".kiro/skills/**/SKILL.md", Purpose::Skill)],
    loads,
    ..Host::BASE
};

/// Returns the user's and the project's steering files, apart from those whose `inclusion` makes them conditional,
/// and each `AGENTS.md` from the project's top down.
fn loads(start: &Start) -> Vec<Source> {
    // `inclusion` is a key of the front matter. A steering file without that key always loads.
    let is_always_on = |text: &str| loose_value(text, "inclusion").is_none_or(|mode| mode == "always");
    let folders = start.at_home(&HOST, "steering").into_iter().chain([start.project.join(".kiro/steering")]);
    let mut sources: Vec<Source> =
        folders.flat_map(|folder| start.rules(&folder, ".md", is_always_on)).collect();
    sources.extend(start.chain().iter().map(|folder| Source::instructions(folder.join("AGENTS.md"))));
    sources
}
