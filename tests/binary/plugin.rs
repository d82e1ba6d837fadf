//! The Claude Code plugin, run as the host would run it.

use std::path::Path;

use serde_json::{Value, json};

use crate::project::{BINARY, Project, Ran, files_under, finish, token};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn plugin() -> std::collections::BTreeMap<String, String> {
    let marketplace: Value =
        serde_json::from_str(&files_under(&repository().join(".claude-plugin"))["marketplace.json"]).unwrap();
    let files = files_under(&repository().join(marketplace["plugins"][0]["source"].as_str().unwrap()));
    assert_eq!(
        serde_json::from_str::<Value>(&files[".claude-plugin/plugin.json"]).unwrap()["name"],
        marketplace["plugins"][0]["name"]
    );
    files
}

fn shell(project: &Project, script: &str, has_memls: bool, input: &str) -> Ran {
    let folder = if has_memls { Path::new(BINARY).parent().unwrap() } else { &project.home() };
    finish(project.command("/bin/sh").args(["-ec", script]).env("PATH", folder), input)
}

#[test]
fn the_hooks_run_with_memls_on_the_path_and_stay_out_of_the_way_without_it() {
    let project = Project::new(&[("memory/a.md", &token()), ("memls.toml", "hook.recap = true")]);
    crate::hook_sessions::do_real_work(&project, "s");
    let hooks: Value = serde_json::from_str(&plugin()["hooks/hooks.json"]).unwrap();
    for (event, expected) in [
        ("PreToolUse", "\"deny\""),
        ("PostToolUse", "[secret]"),
        ("SessionStart", "[secret]"),
        ("Stop", "new recap"),
    ] {
        let entry = &hooks["hooks"][event][0];
        assert!(
            !event.contains("Tool")
                || entry["matcher"].as_str().unwrap().split('|').any(|tool| tool == "Write")
        );
        let input =
            json!({"file_path": project.root.join("memory/a.md"), "content": format!("{0} {0}", token())});
        let payload = json!({"hook_event_name": event, "cwd": project.root, "session_id": "s", "tool_name": "Write", "tool_input": input}).to_string();
        // A host's shell goes on after a command fails.
        let command = &format!("set +e; {}", entry["hooks"][0]["command"].as_str().unwrap());
        shell(&project, command, true, &payload).exits(0).says(expected).json();
        let without = shell(&project, command, false, &payload).exits(0);
        assert_eq!(without.all.contains("not on PATH"), event == "SessionStart", "{}", without.all);
    }
}

#[test]
fn the_plugin_has_the_hooks_that_init_writes() {
    let project = Project::new(&[(".serena/project.yml", "")]);
    project.run(&["init", "--agent", "claude", "--yes"]).exits(0);
    let matchers = |text: &str| -> Vec<(String, Value)> {
        let settings: Value = serde_json::from_str(text).unwrap();
        let events = settings["hooks"].as_object().unwrap().iter();
        events.map(|(event, entries)| (event.clone(), entries[0]["matcher"].clone())).collect()
    };
    assert_eq!(matchers(&plugin()["hooks/hooks.json"]), matchers(&project.read(".claude/settings.json")));
}

/// The shell blocks of a page, in order.
fn scripts(page: &str) -> impl Iterator<Item = &str> {
    page.split("```sh\n").skip(1).filter_map(|rest| rest.split_once("```")).map(|(script, _)| script)
}

fn project_with_every_routine() -> Project {
    Project::new(&[
        (".claude/memory/MEMORY.md", "# Memory\n"),
        (".claude/memory/active-context.md", "# Active context\n"),
        (
            ".claude/memory/corrections-queue.md",
            "# Queue\n- **t** | correction | \"one\" | ref: a\n- **t** | correction | \"two\" | ref: a\n- **t** | friction | \"three\" | ref: a\n",
        ),
        (".claude/memory/sessions/2026-06-17.md", "## [2026-06-17 09:00] User\nHow big is a page?\n"),
    ])
}

#[test]
fn every_command_that_a_skill_names_runs() {
    let skills: Vec<String> =
        plugin().into_iter().filter(|(name, _)| name.ends_with("SKILL.md")).map(|(_, text)| text).collect();
    assert_eq!(skills.len(), 5);
    for skill in &skills {
        let project = project_with_every_routine();
        assert!(
            scripts(skill).count() > 0 && !skill.contains("`memls "),
            "commands belong in shell blocks: {skill}"
        );
        scripts(skill).for_each(|script| drop(shell(&project, script, true, "").exits(0)));
    }
}

#[test]
fn every_routine_in_the_manual_runs() {
    let pages = files_under(&repository().join("docs/formats"));
    assert!(pages.len() >= 7);
    for (name, page) in pages {
        let project = if matches!(name.as_str(), "conkeeper.md" | "refine.md") {
            project_with_every_routine()
        } else {
            Project::new(&[])
        };
        scripts(&page).for_each(|script| drop(shell(&project, script, true, "").exits(0)));
        project.run(&["check"]).exits(0).hides("No memory found");
    }
}
