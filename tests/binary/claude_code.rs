//! What Claude Code loads, and where it keeps memory, under each of its settings. `tests/hosts` compares the same
//! rules with the real program.

use serde_json::json;

use crate::project::{BINARY, Project, Ran, finish};

const USER_SETTINGS: &str = "../home/.claude/settings.json";

fn slug(project: &Project) -> String {
    project.root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

fn own_index(slug: &str) -> String {
    format!("../home/.claude/projects/{slug}/memory/MEMORY.md")
}

fn printed(project: &Project, folder: &str) -> Ran {
    project.run(&["context", folder, "--agent", "claude", "--print"]).exits(0)
}

fn printed_with(project: &Project, variable: &str, value: &str) -> Ran {
    let mut command = project.command(BINARY);
    finish(command.args(["context", "--agent", "claude", "--print"]).env(variable, value), "").exits(0)
}

#[test]
fn an_import_from_outside_the_working_folder_waits_for_approval() {
    let project = Project::new(&[
        ("CLAUDE.md", "@style.md @web/ui.md\n"),
        ("style.md", "Zebra.\n"),
        ("web/ui.md", "Walrus.\n"),
    ]);
    printed(&project, ".").says("Zebra");
    printed(&project, "web").says("Walrus").hides("Zebra");
    project
        .run(&["context", "web"])
        .says("style.md does not load: an import from outside")
        .hides("Nothing is cut");
    let approval =
        json!({"projects": {project.root.to_str().unwrap(): {"hasClaudeMdExternalIncludesApproved": true}}});
    project.write("../home/.claude/.claude.json", approval.to_string());
    printed(&project, "web").says("Zebra");
}

#[test]
fn a_subfolder_gets_the_tops_local_settings_but_not_its_shared_ones() {
    let excludes = r#"{"claudeMdExcludes": ["**/CLAUDE.md"]}"#;
    let project =
        Project::new(&[("CLAUDE.md", "Zebra.\n"), (".claude/settings.json", excludes), ("web/a.ts", "")]);
    printed(&project, ".").hides("Zebra");
    printed(&project, "web").says("Zebra");
    project.write(".claude/settings.local.json", excludes);
    printed(&project, "web").hides("Zebra");
}

#[test]
fn the_env_block_of_the_settings_outranks_the_process() {
    const NO_MEMORY: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
    let project = Project::new(&[("CLAUDE.md", "Zebra.\n")]);
    project.write(own_index(&slug(&project)), "- Walrus.\n");
    printed_with(&project, NO_MEMORY, "false").says("Walrus");
    printed_with(&project, "CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1").hides("Zebra").hides("Walrus");
    project.write(USER_SETTINGS, json!({"env": {NO_MEMORY: 1}}).to_string());
    printed_with(&project, NO_MEMORY, "0").says("Zebra").hides("Walrus");
}

#[test]
fn only_a_plain_name_replaces_the_slug() {
    let project = Project::new(&[(&own_index("shop"), "- Chosen.\n"), (&own_index("a.b"), "- Dotted.\n")]);
    project.write(own_index(&slug(&project)), "- Usual.\n");
    printed_with(&project, "CLAUDE_CODE_PROJECT_DIR_NAME", "shop").says("Chosen");
    printed_with(&project, "CLAUDE_CODE_PROJECT_DIR_NAME", "a.b").says("Usual").hides("Dotted");
}

#[test]
fn a_long_path_does_not_get_the_memory_of_another_that_starts_alike() {
    let folder = "a".repeat(200);
    let project = Project::new(&[(&format!("{folder}/.git/HEAD"), "")]);
    let start = &format!("{}-{folder}", slug(&project))[..200];
    project.write(own_index(&format!("{start}-other")), "- Walrus.\n");
    printed(&project, &folder).hides("Walrus");
}

#[test]
fn a_file_over_four_mebibytes_is_skipped_and_displaces_nothing() {
    let project = Project::new(&[("CLAUDE.md", &"Zebra".repeat(840_000)), ("AGENTS.md", "Walrus.\n")]);
    let report = project.run(&["context", "--agent", "claude"]);
    report.says("CLAUDE.md does not load: it is too large").says("AGENTS.md  (instructions");
}

#[test]
fn two_projects_with_one_slug_are_both_named() {
    let project = Project::new(&[("shop-api/a.ts", ""), ("shop/api/a.ts", "")]);
    let slug = format!("{}-shop-api", slug(&project));
    project.write(own_index(&slug), "- Walrus.\n");
    for (session, folder) in ["shop-api", "shop/api"].into_iter().enumerate() {
        let line = json!({"type": "user", "cwd": project.root.join(folder)});
        project.write(format!("../home/.claude/projects/{slug}/{session}.jsonl"), line.to_string());
    }
    project.run(&["projects"]).says("shop/api  (claude)").says("shop-api loads this memory too");
}

fn run_in(project: &Project, folder: &str, arguments: &[&str]) -> Ran {
    finish(project.command(BINARY).current_dir(project.root.join(folder)).args(arguments), "").exits(0)
}

#[test]
fn init_in_a_subfolder_puts_hooks_there_too_and_takes_them_out() {
    let project = Project::new(&[("CLAUDE.md", "Use tabs.\n"), ("web/a.ts", "")]);
    project.run(&["init", "--yes"]).says("run `memls init` in each subfolder");
    project.run(&["context"]).hides("no memls hook");
    project.run(&["context", "web"]).says("runs no memls hook");
    run_in(&project, "web", &["init", "--yes"]);
    assert_eq!(project.read("web/.claude/settings.json"), project.read(".claude/settings.json"));
    project.run(&["context", "web"]).hides("no memls hook");
    run_in(&project, "web", &["init", "--yes", "--remove"]);
    assert!(!project.root.join("web/.claude").exists() && !project.root.join(".claude").exists());
}

#[test]
fn a_memory_folder_is_no_place_where_an_agent_starts() {
    let project = Project::new(&[("CLAUDE.md", "@a.md\n"), ("a.md", "Zebra.\n"), ("memory/b.md", "B.\n")]);
    printed(&project, "memory").says("Zebra");
    run_in(&project, "memory", &["init", "--yes"]);
    assert!(!project.root.join("memory/.claude").exists());
}

#[test]
fn the_mcp_server_serves_the_sessions_project_wherever_it_is_started() {
    let project = Project::new(&[("memory/pool.md", "Five workers share the pool.\n")]);
    let client = json!({"name": "test", "version": "1"});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize",
            "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call",
            "params": {"name": "search_memory", "arguments": {"query": "workers"}}}),
    ];
    let input: String = messages.iter().map(|message| format!("{message}\n")).collect();
    let mut server = project.command(BINARY);
    server.arg("mcp").current_dir(project.home()).env("CLAUDE_PROJECT_DIR", &project.root);
    finish(&mut server, &input).says("Five workers share the pool");
}

#[cfg(unix)]
#[test]
fn the_worktrees_of_a_bare_repository_share_one_memory() {
    let project = Project::new(&[]);
    project.sh("rm -r .git; git init -q a; git -C a commit -q --allow-empty -m start
        git clone -q --bare a shop.git; git -C shop.git worktree add -q ../checkout");
    project.write(own_index(&format!("{}-shop-git", slug(&project))), "- Walrus.\n");
    run_in(&project, "checkout", &["context", "--agent", "claude", "--print"]).says("Walrus");
}
