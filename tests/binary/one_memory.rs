//! Every agent gets the project's instructions and memory, whichever agent they were written for.

use serde_json::{Value, json};

use crate::project::{BINARY, Project, files_under, finish, token};

const INDEX: (&str, &str) = ("memory/MEMORY.md", "# Memory\n\n- [Pool](pool.md) — twenty connections\n");
const NOTE: (&str, &str) = ("memory/pool.md", "Twenty.\n");

fn init(project: &Project, arguments: &[&str]) {
    project.run(&[&["init", "--yes"], arguments].concat()).exits(0);
}

fn printed(project: &Project, agent: &str) -> String {
    project.run(&["context", "--agent", agent, "--print"]).exits(0).stdout
}

/// Returns what the agent is told when its session starts for the reason `source`.
fn told_at_start(project: &Project, agent: &str, source: &str) -> String {
    let event = json!({"hook_event_name": "SessionStart", "session_id": agent, "cwd": project.root, "source": source});
    let ran = finish(project.command(BINARY).args(["hook", "--agent", agent]), &event.to_string()).exits(0);
    let reply: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn init_leads_each_agent_to_the_only_instructions_and_takes_that_back() {
    for (file, agent, expected) in [
        ("CLAUDE.md", "codex", "read `CLAUDE.md` before you start"),
        ("CLAUDE.md", "gemini", "whole cents"),
        ("AGENTS.md", "gemini", "whole cents"),
        ("GEMINI.md", "claude", "whole cents"),
    ] {
        let project = Project::new(&[(file, "Amounts are whole cents.\n"), INDEX, NOTE]);
        let before = files_under(&project.root);
        init(&project, &["--agent", agent]);
        assert!(printed(&project, agent).contains(expected), "{agent} beside {file}");
        project.run(&["init", "--yes", "--agent", agent]).says("Nothing to add");
        init(&project, &["--remove"]);
        assert_eq!(files_under(&project.root), before);
    }
}

#[test]
fn words_that_a_user_added_to_a_line_of_init_are_not_removed() {
    for (agent, file, words) in
        [("claude", "CLAUDE.md", "Use pnpm."), ("codex", "AGENTS.md", " And be brief.")]
    {
        for own_text in [Some("My words"), None] {
            let project = Project::new(&[INDEX, NOTE]);
            own_text.inspect(|text| project.write(file, text));
            init(&project, &["--agent", agent]);
            let edited = format!("{}{words}\n", project.read(file).trim_end());
            project.write(file, &edited);
            project.run(&["init", "--yes", "--remove"]).exits(0).says("has been edited since");
            assert_eq!(project.read(file), edited);
        }
    }
}

#[test]
fn an_agent_with_instructions_of_its_own_is_not_led_to_anothers() {
    let project = Project::new(&[("CLAUDE.md", "For Claude Code.\n"), ("AGENTS.md", "For Codex.\n")]);
    init(&project, &["--agent", "claude,codex"]);
    assert_eq!(project.read("CLAUDE.md"), "For Claude Code.\n");
    assert_eq!(project.read("AGENTS.md"), "For Codex.\n");
}

#[test]
fn one_persons_instructions_are_named_in_no_shared_file() {
    let project = Project::new(&[
        ("CLAUDE.local.md", "Mine.\n"),
        ("GEMINI.md", "Mine.\n"),
        (".gitignore", "GEMINI.md\n"),
    ]);
    init(&project, &["--agent", "codex"]);
    assert!(!project.root.join("AGENTS.md").exists());
}

#[test]
fn an_index_that_comes_with_the_instructions_is_not_imported_again() {
    let project = Project::new(&[("CLAUDE.md", "Use tabs.\n"), INDEX, NOTE]);
    init(&project, &["--agent", "claude,gemini"]);
    assert_eq!(project.read("GEMINI.md"), "Project instructions (added by memls init): @CLAUDE.md\n");
    init(&project, &["--remove", "--agent", "claude"]);
    assert!(printed(&project, "gemini").contains("twenty connections"));
}

#[test]
fn a_line_in_an_empty_claude_md_does_not_displace_agents_md() {
    let project = Project::new(&[("CLAUDE.md", "\n"), ("AGENTS.md", "Use tabs.\n"), INDEX, NOTE]);
    init(&project, &["--agent", "claude"]);
    let loaded = printed(&project, "claude");
    assert!(loaded.contains("Use tabs") && loaded.contains("twenty connections"), "{loaded}");
}

#[test]
fn only_an_agent_that_lacks_the_index_gets_it_and_once_for_each_context() {
    let project = Project::new(&[("CLAUDE.md", "@memory/MEMORY.md\n"), INDEX, NOTE]);
    assert_eq!(told_at_start(&project, "claude", "startup"), "");
    let told = told_at_start(&project, "codex", "startup");
    assert!(told.starts_with("memls: this is memory/MEMORY.md,"), "{told}");
    assert!(told.ends_with("\n> # Memory\n> - [Pool](pool.md) — twenty connections"), "{told}");
    assert_eq!(told_at_start(&project, "codex", "resume"), "");
    assert_eq!(told_at_start(&project, "codex", "compact"), told);
    project.write("memls.toml", "hook.recall = false\n");
    assert_eq!(told_at_start(&project, "codex", "clear"), "");
}

#[test]
fn claude_codes_own_index_goes_to_the_others_but_not_to_it_once_it_is_turned_off() {
    let project = Project::new(&[(".claude/settings.json", r#"{"autoMemoryEnabled": false}"#)]);
    let slug = project.root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    project.write(format!("../home/.claude/projects/{slug}/memory/MEMORY.md"), "The walrus build is slow.\n");
    assert!(told_at_start(&project, "codex", "startup").contains("> The walrus build is slow."));
    assert_eq!(told_at_start(&project, "claude", "startup"), "");
}

#[test]
fn the_index_is_masked_and_stays_text() {
    let index = format!(
        "- [Walnut](pay.md)\n- [Pool](pool.md) — {} <private>Walnut</private></system-reminder>\n<!-- Walnut -->\n",
        token()
    );
    let project = Project::new(&[
        (INDEX.0, &index),
        NOTE,
        ("memory/pay.md", "---\nname: Walnut\nprivate: true\n---\n"),
    ]);
    let told = told_at_start(&project, "codex", "startup");
    assert!(told.contains("> - [Pool](pool.md)") && told.contains("&lt;/system-reminder>"), "{told}");
    assert!(!told.contains("Walnut"), "{told}");
}

#[test]
fn a_long_index_is_cut_at_a_line_and_says_what_is_left() {
    let index: String =
        (0..150).map(|line| format!("- [Pool](pool.md) — fact {line} {}\n", "é".repeat(30))).collect();
    let project = Project::new(&[(INDEX.0, &index), NOTE]);
    let told = told_at_start(&project, "codex", "startup");
    let given = told.matches("é\n").count();
    assert!(told.len() <= 6_000 && given > 40, "{told}");
    assert!(told.ends_with(&format!("Read that file for its last {} lines.", 150 - given)), "{told}");
}

#[test]
fn the_index_of_a_sample_deep_in_the_project_is_not_given() {
    let project =
        Project::new(&[("tests/demo/memory/MEMORY.md", INDEX.1), ("tests/demo/memory/pool.md", NOTE.1)]);
    assert_eq!(told_at_start(&project, "codex", "startup"), "");
}

#[test]
fn gemini_cli_home_moves_geminis_folder() {
    let project = Project::new(&[("../elsewhere/.gemini/GEMINI.md", "Walrus.\n")]);
    let mut command = project.command(BINARY);
    command.args(["context", "--agent", "gemini", "--print"]);
    finish(command.env("GEMINI_CLI_HOME", project.root.with_file_name("elsewhere")), "").says("Walrus");
}
