//! `memls status` and `memls triggers --replay`, which show what the hook does.

use serde_json::{Value, json};

use crate::hook_sessions::{bash, prompt, send, write_transcript};
use crate::project::{Project, files_under};

const POOL: (&str, &str) = (
    "memory/pool.md",
    "---\nname: pool\ndescription: Never raise the database pool above twenty connections\ntype: project\n---\nFive workers share it.\n",
);
const RULES: (&str, &str) = ("CLAUDE.md", "Never run `git stash`.\n");

#[test]
fn status_names_each_next_step_until_an_agent_calls() {
    let project = Project::new(&[]);
    project.run(&["status"]).exits(0).says("No agent is in use").says("memls init --agent NAME");
    project.write(RULES.0, RULES.1);
    project.run(&["status"]).says("hook not set up").says("loads CLAUDE.md").says("Next: `memls init`");
    project.run(&["init", "--yes"]).exits(0);
    project.run(&["status"]).says("no call on record").says("Next: Start Claude Code");
    prompt(&project, "s", "hello");
    project.run(&["status"]).says("hook set up, last called").says("memls new note");
}

#[test]
fn status_shows_what_was_recalled_or_stopped_and_what_the_agent_did_next() {
    let project = Project::new(&[POOL, RULES]);
    let activity = || {
        let status = project.run(&["status", "--format", "json"]).exits(0).json();
        let row =
            |it: &Value| format!("{} {} {}", it["kind"], it["path"], it["followed_up"]).replace('"', "");
        status["activity"].as_array().unwrap().iter().map(row).collect::<Vec<_>>()
    };
    prompt(&project, "s", "raise the database pool for the walrus to 100 connections");
    send(&project, "s", "PreToolUse", bash("git stash -m narwhal")).says("deny");
    assert_eq!(activity(), ["stopped CLAUDE.md false", "recalled memory/pool.md false"]);

    send(&project, "another", "PostToolUse", bash("cat memory/pool.md"));
    assert_eq!(activity()[1], "recalled memory/pool.md false");
    send(&project, "s", "PostToolUse", json!({"tool_name": "Read", "tool_input": {"file_path": POOL.0}}));
    send(&project, "s", "PreToolUse", bash("git stash -m narwhal")).hides("deny");
    assert_eq!(activity(), ["stopped CLAUDE.md true", "recalled memory/pool.md true"]);
    project.run(&["status"]).says("was stopped by CLAUDE.md:1, and tried again").says("and opened the note");

    let logs = files_under(&project.home().join(".local/state/memls/activity"));
    assert_eq!(logs.len(), 2);
    for text in logs.values() {
        assert!(["walrus", "narwhal", "stash", "workers"].iter().all(|word| !text.contains(word)), "{text}");
    }
}

#[test]
fn a_replay_fires_each_trigger_as_the_hook_would_have() {
    let rules = "Never run `git stash`.\n\n<!-- memls-never-edit: gen/** -->\nIt is generated.\n\n\
        <!-- memls-before: git commit; needs: make lint -->\nLint first.\n\n<!-- memls-never: npm install -->\nUse pnpm.\n";
    let project = Project::new(&[("CLAUDE.md", rules)]);
    let scripts = [
        "git stash -m first",
        "git stash -m second",
        "echo a > gen/a.ts",
        "git commit -m unchecked",
        "make lint",
        "git commit -m checked",
    ];
    let call_and_result = |(id, script): (usize, &&str)| {
        let id = id.to_string();
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": script}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": "ok"});
        [json!({"role": "assistant", "content": [call]}), json!({"role": "user", "content": [result]})]
    };
    write_transcript(&project, &scripts.iter().enumerate().flat_map(call_and_result).collect::<Vec<_>>());

    let list = project.run(&["triggers", "--replay", "--format", "json"]).exits(0).json();
    let actions = |trigger: &Value| -> Value {
        trigger["firings"].as_array().unwrap().iter().map(|firing| firing["action"].clone()).collect()
    };
    let fired: Value = list["triggers"].as_array().unwrap().iter().map(actions).collect();
    assert_eq!(
        fired,
        json!([["git stash -m first"], ["echo a > gen/a.ts"], ["git commit -m unchecked"], []])
    );
    project
        .run(&["triggers", "--replay"])
        .says("claude  old")
        .says("never have fired")
        .says("Replayed 1 session.");
}
