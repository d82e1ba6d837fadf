//! Healthy projects on which `memls check` must not warn, each beside the real fault that looks like it.

use std::os::unix::fs::symlink;

use crate::project::{Project, note};

/// Asserts the warnings and errors, each as `rule path:line`.
#[track_caller]
fn assert_warnings(project: &Project, expected: &[&str]) {
    let report = project.run(&["check", "--format", "json", "--level", "warning"]).json();
    let describe = |finding: &serde_json::Value| {
        format!(
            "{} {}:{}",
            finding["rule"].as_str().unwrap(),
            finding["path"].as_str().unwrap(),
            finding["line"]
        )
    };
    let found: Vec<String> = report["findings"].as_array().unwrap().iter().map(describe).collect();
    assert_eq!(found, expected);
}

fn skill(front_matter: &str, body: &str) -> String {
    format!("---\nname: ship\n{front_matter}\n---\n{body}\n")
}

#[test]
fn a_submodule_that_is_not_checked_out_may_have_the_file() {
    let text = "@shared/style.md\nRead [a](shared/docs/a.md).\nRead [b](emptied/b.md).\n";
    let project = Project::new(&[("CLAUDE.md", text), ("memory/a.md", "[a](../shared/a.md)\n")]);
    project.sh("rm -r .git && git init -q && mkdir shared emptied && git add -A");
    project.sh(&format!(
        "git update-index --add --cacheinfo 160000,{},shared && git commit -qm start",
        "1".repeat(40)
    ));
    symlink("../shared/b.md", project.root.join("memory/b.md")).unwrap();
    assert_warnings(&project, &["broken-link CLAUDE.md:3"]);
}

#[test]
fn a_file_that_only_its_owner_can_read_is_no_fault() {
    let project = Project::new(&[(".gitignore", "vendor/\n"), ("CLAUDE.md", "@tools/style.md\n")]);
    project.write("memory/locked.md", b"\0GITCRYPT\0\xff\xfe");
    project.write("memory/._locked.md", b"\0\x05\x16\x07\xff");
    let link = |target: &str, name: &str| symlink(target, project.root.join(name)).unwrap();
    link("../../another-machine/a.md", "memory/outside.md");
    link("../vendor/a.md", "memory/ignored.md");
    link("../another-machine", "tools");
    link("gone.md", "memory/lost.md");
    assert_warnings(&project, &["file-skipped memory/lost.md:1"]);
    project.run(&["check", "--level", "info"]).says("git-crypt has encrypted it").hides("._locked");
}

#[test]
fn a_skills_page_and_a_template_are_not_the_projects_instructions() {
    let long = format!("[a](a.md) [b](#b)\n{}", "Keep each handler short.\n".repeat(1400));
    let project = Project::new(&[
        ("skills/ship/SKILL.md", &skill("description: Ships", "")),
        ("skills/ship/AGENTS.md", &long),
        ("templates/web/AGENTS.md", &long),
        (".codex/config.toml", ""),
        (".claude/skills/ship/SKILL.md", &skill("description: Ships", "[Steps](#steps)")),
        ("web/AGENTS.md", &long),
    ]);
    assert_warnings(
        &project,
        &[
            "broken-link web/AGENTS.md:1",
            "broken-anchor web/AGENTS.md:1",
            "load-truncated web/AGENTS.md:1312",
        ],
    );
}

#[test]
fn a_sample_of_markdown_goes_on_past_its_own_fences() {
    let links = "[a](a.md) [b](#b)";
    let text = format!("```markdown\n```sh\nmake\n```\n{links}\n```\n\n```\n\n{links}\n");
    assert_warnings(
        &Project::new(&[("CLAUDE.md", &text)]),
        &["broken-link CLAUDE.md:10", "broken-anchor CLAUDE.md:10"],
    );
}

#[test]
fn a_link_may_be_meant_from_the_top_of_its_package() {
    let text = "[a](docs/a.md)\n[b](docs/b.md)\n";
    let project = Project::new(&[
        ("web/docs/a.md", "A\n"),
        ("web/.claude/rules/a.md", text),
        ("web/.claude/memory/a.md", text),
    ]);
    assert_warnings(
        &project,
        &["broken-link web/.claude/memory/a.md:2", "broken-link web/.claude/rules/a.md:2"],
    );
}

#[test]
fn a_broken_import_of_a_file_that_loads_anyway_loses_nothing() {
    let project = Project::new(&[
        ("CLAUDE.md", "@docs/a.md\n@docs/b.md\n"),
        ("docs/a.md", "See @docs/b.md\nSee @docs/c.md\n"),
        ("docs/b.md", "B\n"),
        ("docs/c.md", "C\n"),
    ]);
    assert_warnings(&project, &["broken-import docs/a.md:2"]);
}

#[test]
fn front_matter_in_claude_codes_own_forms_is_no_error() {
    let project = Project::new(&[
        (".claude/rules/all.md", "---\nglobs: [\"**/*\"]\n---\nBe brief.\n"),
        (".claude/rules/web.md", "---\npaths: **/*.ts\n---\nBe strict.\n"),
        (".claude/skills/ship/SKILL.md", &skill("description: Ships\nargument-hint: [tag] [channel]", "")),
        (".github/skills/ship/SKILL.md", &skill("description: Ships\nargument-hint: [tag] [channel]", "")),
    ]);
    assert_warnings(&project, &["unquoted-value .github/skills/ship/SKILL.md:4"]);
}

#[test]
fn a_quote_that_closes_on_an_unindented_line_is_left_as_it_is() {
    let text = skill("description: \"Ships a release.\nUse when: asked to ship\"", "");
    let project = Project::new(&[(".claude/skills/ship/SKILL.md", &text)]);
    project.run(&["check", "--fix"]).exits(0);
    assert_eq!(project.read(".claude/skills/ship/SKILL.md"), text);
}

#[test]
fn only_a_misspelt_type_is_a_warning_in_claude_codes_notes() {
    let typed = |note_type: &str| format!("---\nname: a\ndescription: A\ntype: {note_type}\n---\nA\n");
    let project =
        Project::new(&[(".claude/memory/a.md", &typed("infra")), (".claude/memory/b.md", &typed("projcet"))]);
    assert_warnings(&project, &["invalid-value .claude/memory/b.md:4"]);
}

#[test]
fn notes_that_are_found_without_the_index_need_no_line() {
    let project = Project::new(&[
        (".claude/memory/MEMORY.md", "# Memory\n"),
        (".claude/memory/HANDOFF.md", "---\nbranch: main\n---\nHalfway through.\n"),
        (".claude/memory/failures.md", "# Failures\n\n<!-- None yet. -->\n"),
        (".claude/memory/pool.md", "# Pool\nTwenty.\n"),
        (".serena/memories/MEMORY.md", "# Memory\n"),
        (".serena/memories/pool.md", &note("pool", "")),
    ]);
    assert_warnings(&project, &["missing-from-index .claude/memory/pool.md:1"]);
}

#[test]
fn an_inbox_may_be_named_on_one_line_and_emptied_on_another() {
    let steps =
        "Your inbox is `.claude/agent-memory/<name>/inbox.md`.\n1. Clear `inbox.md`.\n2. Clear `draft.md`.";
    let project = Project::new(&[
        (".claude/skills/ship/SKILL.md", &skill("description: Ships", steps)),
        (".claude/agent-memory/qa/inbox.md", ""),
        (".claude/agent-memory/qa/draft.md", ""),
    ]);
    assert_warnings(&project, &["empty-note .claude/agent-memory/qa/draft.md:1"]);
}

#[test]
fn a_long_file_is_cut_only_where_claude_code_keeps_its_index() {
    let long = "- A fact.\n".repeat(210);
    assert_warnings(&Project::new(&[(".claude/MEMORY.md", &long)]), &[]);
    assert_warnings(
        &Project::new(&[(".claude/memory/MEMORY.md", &long)]),
        &["index-truncated .claude/memory/MEMORY.md:201"],
    );
}

#[test]
fn a_claude_md_with_sections_of_its_own_may_mention_agents_md() {
    let text = "# Shop\nSee AGENTS.md for the tracker.\n## Stack\nSwift.\n## Tests\nRun them.\n";
    assert_warnings(&Project::new(&[("CLAUDE.md", text), ("AGENTS.md", "File issues.\n")]), &[]);
}

#[test]
fn a_superseded_record_may_name_its_successor_in_its_text() {
    let new = ("docs/adr/0002-new.md", "# 2. New\n\n**Supersedes:** [1](0001-old.md)\n");
    let old = "---\nstatus: Superseded\n---\n# 1. Old\n\n**Status:** Superseded by [2](0002-new.md)\n";
    assert_warnings(&Project::new(&[new, ("docs/adr/0001-old.md", old)]), &[]);
}

#[test]
fn a_development_password_and_the_start_of_a_token_are_no_secrets() {
    let url = |password: &str, host: &str| format!("postgres://app:{password}@{host}:5432/shop\n");
    let plain = ["dev", "password", "123"].join("_");
    let chosen = ["walnut", "tree", "88"].join("_");
    let header = ["Bearer ey", "JhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9...\n"].concat();
    let project = Project::new(&[
        ("memory/a.md", &(url(&plain, "localhost") + &header)),
        ("memory/b.md", &url(&plain, "localhost.shop.net")),
        ("memory/c.md", &url(&chosen, "localhost")),
        ("memory/d.md", &url(&chosen, "db")),
    ]);
    assert_warnings(&project, &["secret memory/b.md:1", "secret memory/d.md:1"]);
    project.run(&["check", "--level", "info"]).says("memory/c.md").hides(&plain).hides(&chosen);
}

#[test]
fn a_made_up_account_and_a_translated_placeholder_are_no_secrets() {
    let password = ["Secure", "Pass", "2087!"].concat();
    let login = |address: &str| format!("Email: {address}\nName: qa\nPassword: {password}\n");
    let project = Project::new(&[
        ("memory/a.md", &(login("qa@example.com") + "\nmysql://用户名:密码@主机:端口/库\n")),
        ("memory/b.md", &format!("Not qa@example.com.\n{}", login("ann@shop.net"))),
        ("memory/c.md", &format!("Write to qa@example.com\n\nPassword: {password}\n")),
    ]);
    assert_warnings(&project, &["secret memory/b.md:4", "secret memory/c.md:3"]);
    project.run(&["check", "--level", "info"]).says("sample password").hides(&password);
}
