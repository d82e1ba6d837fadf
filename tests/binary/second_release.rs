//! What the second release (commit f0f325d) stored and set up still works. `second_release.txt` has its own bytes.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::project::{BINARY, Project, finish, token};

/// Each settings file, with the event and the tool of a write.
const HOOK_FILES: [(&str, &str, &str); 3] = [
    (".claude/settings.json", "PreToolUse", "Write"),
    (".gemini/settings.json", "BeforeTool", "write_file"),
    (".cursor/hooks.json", "preToolUse", "Write"),
];

fn left_by_the_release() -> Project {
    let project = Project::new(&[]);
    project.sh("rm -r .git && git init --quiet");
    let archive = include_str!("second_release.txt").replace("[ROOT]", &project.root.to_string_lossy());
    for file in archive.split("\n=== ").skip(1) {
        let (name, text) = file.split_once('\n').unwrap();
        if name == "history.sql" {
            load_history(&project, text);
        } else {
            project.write(name, format!("{text}\n"));
        }
    }
    project
}

fn load_history(project: &Project, dump: &str) {
    let folder = project.home().join(".local/state/memls");
    std::fs::create_dir_all(&folder).unwrap();
    let store = rusqlite::Connection::open(folder.join("history.db")).unwrap();
    store.execute_batch(dump).unwrap();
    // A change is kept for 90 days, so the changes must be recent whenever the test runs.
    store.execute_batch("UPDATE changes SET time = unixepoch() - 60").unwrap();
}

/// Returns each `command` in a part of a host's settings.
fn commands_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(commands_in).collect(),
        Value::Object(fields) => match fields.get("command") {
            Some(command) => vec![command.as_str().unwrap()],
            None => fields.values().flat_map(commands_in).collect(),
        },
        _ => Vec::new(),
    }
}

fn hooks_in(project: &Project, file: &str) -> Value {
    serde_json::from_str::<Value>(&project.read(file)).unwrap()["hooks"].take()
}

#[test]
fn its_history_lists_every_change_and_gives_back_the_text() {
    let project = left_by_the_release();
    let listed = project.run(&["history"]).exits(0);
    for author in ["memls init", "agent", "memls review", "memls check", "memls archive"] {
        assert!(listed.stdout.contains(author), "{}", listed.stdout);
    }
    project.run(&["history", "memory/deploy.md", "--diff"]).exits(0).hides("door code");

    project.run(&["undo"]).exits(0);
    assert!(project.read("memory/tiles.md").ends_with("---\nTiles are cached for a day.\n"));
    assert!(project.read("memory/MEMORY.md").contains("- [tiles](tiles.md) — about tiles\n"));

    project.run(&["restore", "memory/deploy.md", "--at", "2"]).exits(0);
    let lost = "Tag the release.\n<private>The door code is in the drawer.</private>\n";
    assert!(project.read("memory/deploy.md").ends_with(lost));
}

#[test]
fn its_dismissals_still_hold() {
    let project = left_by_the_release();
    project.run(&["review"]).exits(0).hides("near-copy:").hides("unfinished:");
    std::fs::remove_file(project.root.join(".memls-dismissed")).unwrap();
    project.run(&["review"]).says("near-copy:").says("unfinished:");
}

#[test]
fn its_baseline_still_hides_what_it_recorded() {
    let project = left_by_the_release();
    project.run(&["check", "--fail-on", "warning"]).exits(1);
    project
        .run(&["check", "--fail-on", "warning", "--baseline", "baseline.json"])
        .exits(0)
        .says("The baseline hides 3.");
}

#[test]
fn the_commands_of_its_hooks_still_stop_a_secret() {
    let project = left_by_the_release();
    let path =
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    for (file, event, tool) in HOOK_FILES {
        let hooks = hooks_in(&project, file);
        let input = json!({"file_path": project.root.join("memory/a.md"), "content": token()});
        let payload = json!({"hook_event_name": event, "tool_name": tool, "tool_input": input});
        let mut shell = project.command("sh");
        shell.env("PATH", &path).args(["-c", commands_in(&hooks[event])[0]]);
        finish(&mut shell, &payload.to_string()).exits(0).says("\"deny\"");
    }
}

#[test]
fn its_merge_driver_still_joins_two_new_entries() {
    let project = left_by_the_release();
    project.sh(r#"
        PATH=$(dirname "$MEMLS"):$PATH
        git add . && git commit -qm base && git checkout -qb other
        echo '- [left](left.md)' >> memory/MEMORY.md && git commit -qam left
        git checkout -q - && echo '- [right](right.md)' >> memory/MEMORY.md && git commit -qam right
        git merge -q --no-edit other"#);
    let index = project.read("memory/MEMORY.md");
    assert!(index.contains("left.md") && index.contains("right.md") && !index.contains("<<<"), "{index}");
}

#[test]
fn init_renews_its_set_up_and_adds_nothing_twice() {
    let project = left_by_the_release();
    project.run(&["init", "--yes"]).exits(0);
    for file in [".claude/settings.json", ".gemini/settings.json", ".cursor/hooks.json", ".codex/hooks.json"]
    {
        for (event, entries) in hooks_in(&project, file).as_object().unwrap() {
            let entries = entries.as_array().unwrap();
            let mut tools =
                entries.iter().flat_map(|entry| entry["matcher"].as_str().unwrap_or("").split('|'));
            let mut seen = BTreeSet::new();
            assert!(tools.all(|tool| seen.insert(tool)), "{file}: {event} runs twice");
        }
    }
    assert!(hooks_in(&project, ".claude/settings.json")["PreToolUse"].to_string().contains("Bash"));
    for file in ["CLAUDE.md", "AGENTS.md", "GEMINI.md"] {
        assert_eq!(project.read(file).matches("memory/MEMORY.md").count(), 1, "{file}");
    }
}

#[test]
fn init_removes_all_of_its_set_up() {
    let project = left_by_the_release();
    project.run(&["init", "--remove", "--yes"]).exits(0);
    let is_set_up = |name: &str| !name.starts_with("memory/") && name != ".memls-dismissed";
    for (name, text) in project.snapshot().iter().filter(|(name, _)| is_set_up(name)) {
        assert!(!text.contains("memls"), "{name} still has:\n{text}");
    }
    assert_eq!(project.read("CLAUDE.md"), "# Shop\n\nRun the tests first.\n");
}
