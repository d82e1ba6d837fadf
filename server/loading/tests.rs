//! Tests what each agent loads at start. The files of each test are one string, as `server/fixture.rs` describes.

use super::*;
use crate::fixture::Fixture;
use crate::host::{self, Start};

/// Lists what the agent loads of these files, and returns that with the text.
fn loaded_by(agent: &str, subagent: Option<&str>, files: &str) -> (Vec<String>, String) {
    let fixture = Fixture::new(files);
    let (workspace, project) = (fixture.workspace(), fixture.path(""));
    let start = Start { subagent, ..workspace.layout.start(&project, &project) };
    let all = at_start(&workspace, host::by_name(agent).unwrap(), &start).files;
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
fn claude_code_takes_its_choice_of_files_from_the_users_settings() {
    let chosen = |settings: &str, choice: &str| {
        let setting = serde_json::json!({"pluginConfigs": {"cc-plugin-agents-md@builtin": {"options": {"instructionFiles": choice}}}});
        names("claude", &format!("//- AGENTS.md\nA\n//- CLAUDE.md\nC\n//- {settings}\n{setting}\n"))
    };
    assert_eq!(
        chosen("../home/.claude/settings.json", "claude-md-and-agents-md"),
        ["CLAUDE.md", "AGENTS.md"]
    );
    assert_eq!(chosen("../home/.claude/settings.json", "managed-only"), [""; 0]);
    assert_eq!(chosen(".claude/settings.json", "claude-md-and-agents-md"), ["CLAUDE.md"]);
}

#[test]
fn an_organisations_files_come_first_for_claude_code() {
    let fixture = Fixture::new(
        "//- ../managed/CLAUDE.md\nOurs\n//- ../managed/managed-settings.json\n{\"autoMemoryDirectory\": \"~/a\"}\n\
         //- ../managed/managed-settings.d/1.json\n{\"autoMemoryDirectory\": \"~/b\"}\n\
         //- ../home/.claude/settings.json\n{\"autoMemoryDirectory\": \"~/c\"}\n\
         //- ../home/b/MEMORY.md\nManaged\n//- AGENTS.md\nShared\n",
    );
    let workspace = fixture.workspace();
    let project = fixture.path("");
    let claude_managed_folder = Some(fixture.path("../managed"));
    let environment = host::Environment { claude_managed_folder, ..workspace.layout.environment.clone() };
    let start = Start { environment: &environment, ..workspace.layout.start(&project, &project) };
    let loaded = at_start(&workspace, &host::claude::HOST, &start).files;
    assert_eq!(loaded.iter().map(|file| &*file.text).collect::<String>(), "Ours\nShared\nManaged\n");
}

#[test]
fn cursor_loads_the_claude_md_at_the_top() {
    assert_eq!(names("cursor", "//- CLAUDE.md\n@a.md\n//- a.md\nA\n"), ["CLAUDE.md"]);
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

/// Returns the union of what the agents in use load, and of the memory's own files.
fn loaded_by_any(fixture: &Fixture) -> Vec<Loaded> {
    let workspace = fixture.workspace();
    let project = fixture.path("");
    let start = workspace.layout.start(&project, &project);
    let mut files: Vec<Loaded> =
        host::hosts_in_use(&start).iter().flat_map(|host| at_start(&workspace, host, &start).files).collect();
    files.extend(memory_files(&workspace, &project));
    union(workspace.disk(), &files)
}

fn loaded(files: &str) -> Vec<String> {
    let fixture = Fixture::new(files);
    let all = loaded_by_any(&fixture).into_iter();
    all.map(|it| {
        format!(
            "{}{}",
            fixture.name(&it.path),
            it.cut.map(|cut| format!(" cut at {}", cut.line)).unwrap_or_default()
        )
    })
    .collect()
}

#[test]
fn imports_load_once_and_scoped_rules_do_not() {
    let files = "//- CLAUDE.md\n@a.md `@no.md`\n//- a.md\n@CLAUDE.md\n//- no.md\n//- .claude/rules/x.md\nX\n//- .claude/rules/y.md\n---\npaths: [a]\n---\n";
    assert_eq!(loaded(files), ["CLAUDE.md", "a.md", ".claude/rules/x.md"]);
}

#[test]
fn a_tag_loads_only_under_a_loaded_parent() {
    let file = |name, tag| format!("//- memory/{name}.md\n---\ntags: [{tag}]\n---\n");
    let files = [
        file("emerging/_emerging", "KeepInMind"),
        file("emerging/a", "LoadNow"),
        file("emerging/b", "Memory"),
        file("archived/_archived", "Memory"),
        file("archived/c", "LoadNow"),
    ];
    assert_eq!(loaded(&files.concat()), ["memory/emerging/_emerging.md", "memory/emerging/a.md"]);
}

#[test]
fn agents_md_is_cut_by_bytes() {
    assert_eq!(
        loaded("//- memls.toml\nbudget.agents-bytes = 5\n//- AGENTS.md\none\ntwo\n"),
        ["AGENTS.md cut at 2"]
    );
}

#[test]
fn an_imported_index_is_listed_once_and_nothing_private_comes_through_an_import() {
    let fixture = Fixture::new(
        "//- CLAUDE.md\n@memory/MEMORY-pay.md @memory/MEMORY.md\n<private>\n\n@health.md\n\n</private>\n//- health.md\nWalnut\n\
             //- memory/MEMORY.md\n# M\n//- memory/MEMORY-pay.md\n- [Walnut](pay.md)\n//- memory/pay.md\n---\nname: Walnut\nprivate: true\n---\n",
    );
    let all = loaded_by_any(&fixture);
    let names: Vec<String> = all.iter().map(|it| fixture.name(&it.path)).collect();
    assert_eq!(names, ["CLAUDE.md", "memory/MEMORY-pay.md", "memory/MEMORY.md"]);
    assert!(all.iter().all(|it| !it.text.contains("Walnut")));
}

#[test]
fn one_persons_files_do_not_change_what_the_team_loads() {
    let text = |personal: &str| {
        let fixture = Fixture::new(&format!(
            "//- .gitignore\n/CLAUDE.md\n//- AGENTS.md\n@a.md\n//- a.md\nShared\n{personal}"
        ));
        let project = fixture.path("");
        TeamContext::of(&fixture.workspace(), &project, &project, &fixture.path("rule.mdc")).text()
    };
    assert!(text("").contains("Shared"));
    for personal in [
        "//- CLAUDE.md\nMine\n",
        "//- CLAUDE.local.md\n@b.md\n//- b.md\nMine\n",
        "//- AGENTS.override.md\nMine\n",
        "//- .claude/settings.local.json\n{\"claudeMdExcludes\": [\"**/AGENTS.md\"]}\n",
    ] {
        assert_eq!(text(personal), text(""), "{personal}");
    }
}
