use super::*;
use crate::fixture::Fixture;

/// Lists what the agent loads of these files, and returns that with the text.
fn loaded_by(agent: &str, subagent: Option<&str>, files: &str) -> (Vec<String>, String) {
    let fixture = Fixture::new(files);
    let (workspace, project) = (fixture.workspace(), fixture.path(""));
    let start = Start { subagent, ..workspace.layout.start(&project, &project) };
    let all = at_start(&workspace, host::by_name(agent).unwrap(), &start);
    (all.iter().map(|it| fixture.name(&it.path)).collect(), all.iter().map(|it| &*it.text).collect())
}

fn names(agent: &str, files: &str) -> Vec<String> {
    loaded_by(agent, None, files).0
}

#[test]
fn claude_code_reads_agents_md_only_without_a_file_of_its_own() {
    assert_eq!(names("claude", "//- AGENTS.md\n@a.md\n//- a.md\nA\n"), ["AGENTS.md", "a.md"]);
    assert_eq!(names("claude", "//- AGENTS.md\nA\n//- CLAUDE.md\nC\n"), ["CLAUDE.md"]);
}

#[test]
fn claude_code_leaves_out_comments_scoped_rules_and_excluded_files() {
    let files = "//- CLAUDE.md\nOne\n<!--\nTwo\n-->\n//- .claude/rules/a.md\n---\npaths:\n  - a\n---\nThree\n\
        //- .claude/rules/b.md\nFour\n//- .claude/rules/c.md\nFive\n//- .claude/settings.json\n{\"claudeMdExcludes\": [\"**/c.md\"]}\n";
    assert_eq!(loaded_by("claude", None, files).1, "One\nFour\n");
}

#[test]
fn a_subagent_has_its_own_definition_and_memory() {
    let files = "//- .claude/agents/r.md\n---\nname: reviewer\nmemory: project\n---\nReview.\n\
        //- .claude/agent-memory/reviewer/MEMORY.md\nMine.\n";
    assert_eq!(loaded_by("claude", Some("reviewer"), files).1, "Review.\nMine.\n");
    assert_eq!(loaded_by("claude", None, files).1, "");
}

#[test]
fn a_skill_is_listed_only_if_its_front_matter_loads() {
    let files = "//- .claude/skills/a/SKILL.md\n---\nname: a\ndescription: Ships\n---\nBody\n\
        //- .claude/skills/b/SKILL.md\n---\nname: b\ndescription: Use when: asked\n---\n";
    assert_eq!(loaded_by("claude", None, files).1, "a: Ships\n");
}

#[test]
fn codex_takes_its_limit_from_its_own_settings() {
    let files = "//- .codex/config.toml\nproject_doc_max_bytes = 6\n//- AGENTS.md\none\ntwo\nthree\n";
    assert_eq!(loaded_by("codex", None, files).1, "one\ntw");
}

#[test]
fn gemini_has_its_own_names_and_imports() {
    let files = "//- .gemini/settings.json\n{\"context\": {\"fileName\": [\"RULES.md\"]}}\n//- GEMINI.md\nG\n\
        //- RULES.md\n@./a.md @_b.md\n//- a.md\nA\n//- _b.md\nB\n";
    assert_eq!(names("gemini", files), ["GEMINI.md", "RULES.md", "a.md"]);
}

#[test]
fn each_hosts_rules_load_by_its_own_key() {
    for (agent, path, on, off) in [
        ("cursor", ".cursor/rules/*.mdc", "globs: *.ts\nalwaysApply: true", "alwaysApply: false"),
        ("copilot", ".github/instructions/*.instructions.md", "applyTo: '**'", "applyTo: '**/*.ts'"),
        ("windsurf", ".windsurf/rules/*.md", "trigger: always_on", "trigger: manual"),
        ("kiro", ".kiro/steering/*.md", "title: A", "inclusion: manual"),
        ("cline", ".clinerules/*.md", "title: A", "paths: [a]"),
    ] {
        let file = |name, front| format!("//- {}\n---\n{front}\n---\nText\n", path.replace('*', name));
        assert_eq!(names(agent, &(file("on", on) + &file("off", off))), [path.replace('*', "on")]);
    }
}

#[test]
fn the_editors_agents_read_agents_md() {
    for agent in ["cursor", "copilot", "windsurf", "kiro", "cline"] {
        assert_eq!(names(agent, "//- AGENTS.md\nA\n"), ["AGENTS.md"], "{agent}");
    }
}

#[test]
fn cline_leaves_out_sub_folders_and_disabled_rules() {
    let files = "//- .clinerules/workflows/a.md\nA\n//- .cline/rules/b.md\nB\n\
        //- .cline/rules/c.md\n---\ndisabled: true\n---\nC\n";
    assert_eq!(names("cline", files), [".cline/rules/b.md"]);
}

#[test]
fn hermes_loads_one_kind_of_instruction_file() {
    assert_eq!(names("hermes", "//- .hermes.md\nH\n//- AGENTS.md\nA\n"), [".hermes.md"]);
    assert_eq!(names("hermes", "//- AGENTS.md\nA\n//- CLAUDE.md\nC\n"), ["AGENTS.md"]);
}

#[test]
fn openclaw_keeps_the_start_and_the_end() {
    let lines: String = (100..200).map(|number| format!("{number}\n")).collect();
    let files = format!(
        "//- memls.toml\nbudget.openclaw-file-chars = 126\n//- SOUL.md\n//- USER.md\n//- AGENTS.md\n//- MEMORY.md\n{lines}"
    );
    assert_eq!(loaded_by("openclaw", None, &files).1, "100\n101\n102\n199\n");
}

#[test]
fn memory_loads_through_an_import_or_not_at_all() {
    let unloaded = |instructions: &str| {
        let fixture =
            Fixture::new(&format!("//- CLAUDE.md\n{instructions}\n//- .claude/memory/MEMORY.md\n# M\n"));
        not_loaded(&fixture.workspace(), &fixture.path("")).len()
    };
    assert_eq!([unloaded("Use tabs."), unloaded("@.claude/memory/MEMORY.md")], [1, 0]);
}
