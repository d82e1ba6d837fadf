//! Describes Windsurf: the rule files that it loads at start, and how much of each. It reads a project's
//! `.devin` folder just as it reads `.windsurf`. memls has no hook for it.
//!
//! `signs` are the paths that show the host to be in use in a project. `loose_value` reads one key of a file's front
//! matter.

use super::{Host, Limit, Overflow, Purpose, Source, Start, loose_value};
use crate::syntax::position::Unit;

const RULE_LIMIT: Limit = Limit {
    setting: "windsurf-rule-chars",
    about: "The characters of one rule that Windsurf loads",
    max: 12_000,
    unit: Unit::Char,
    overflow: Overflow::End,
};
const GLOBAL_LIMIT: Limit = Limit {
    setting: "windsurf-global-chars",
    about: "The characters of the global rules that Windsurf loads",
    max: 6_000,
    ..RULE_LIMIT
};

pub static HOST: Host = Host {
    name: "windsurf",
    title: "Windsurf",
    folder: ".codeium/windsurf",
    signs: &[".windsurf", ".devin/rules", ".windsurfrules"],
    files: &[
        (".windsurf/rules/**.md", Purpose::Rule),
        (".devin/rules/**.md", Purpose::Rule),
        (".windsurfrules", Purpose::Rule),
        (".codeium/windsurf/memories/global_rules.md", Purpose::Rule),
        (".windsurf/skills/**/SKILL.md", Purpose::Skill),
        (".devin/skills/**/SKILL.md", Purpose::Skill),
        (".agents/skills/**/SKILL.md", Purpose::Skill),
        (".codeium/windsurf/skills/**/SKILL.md", Purpose::Skill),
    ],
    loads,
    limits: &[RULE_LIMIT, GLOBAL_LIMIT],
    // A rule that loads only when it is needed has the same limit.
    limit_on_demand: Some(RULE_LIMIT),
    ..Host::BASE
};

/// Returns the user's global rules, then each folder's rule files with `trigger: always_on` and its `AGENTS.md`, and
/// last the older `.windsurfrules`.
fn loads(start: &Start) -> Vec<Source> {
    let global = start.at_home(&HOST, "memories/global_rules.md");
    let mut sources = Vec::from_iter(global.map(|path| Source::instructions(path).within(GLOBAL_LIMIT)));
    let is_always_on = |text: &str| loose_value(text, "trigger") == Some("always_on");
    for folder in start.chain() {
        for name in [".devin/rules", ".windsurf/rules"] {
            let rules = start.rules(&folder.join(name), ".md", is_always_on);
            sources.extend(rules.into_iter().map(|rule| rule.within(RULE_LIMIT)));
        }
        sources.push(Source::instructions(folder.join("AGENTS.md")));
    }
    // `Source::instructions` loads a file whole, while the rule files above load without their front matter.
    sources.push(Source::instructions(start.project.join(".windsurfrules")).within(RULE_LIMIT));
    sources
}
