//! What the first release (commit 6901de4) wrote, and the set-ups that its manual gave, still work.

use serde_json::json;

use crate::project::{BINARY, Project, finish, token};

const BASELINE: &str = r#"{"version": 1, "findings": [
    {"path": "memory/a.md", "rule": "broken-link", "hash": "11dd481a3da4aeae", "count": 1}
]}"#;
const WATERMARK: &str = r#"{"seen": ["41c0c9f35aca11169d4f0b16ce095379f91d999ac0b8f78a270e8eee78081185"]}"#;
const SETTINGS: &str = r#"
include = ["notes/agent"]
exclude = ["drafts"]
rules = { stale-path = "warning", long-index-line = "off" }
budget = { body-bytes = 9000, index-lines = 200, index-chars = 25000, agents-bytes = 32768, import-hops = 4 }
vocabulary = { types = ["a"], kinds = ["b"], categories = ["security"], states = ["c"] }
secrets = { allow = ["^demo-"], patterns = [{ name = "tile-key", regex = "tile_[0-9a-f]{32}" }] }
hook = { recap = false }
"#;

#[test]
fn its_baseline_still_hides_what_it_recorded() {
    let project = Project::new(&[
        ("memory/MEMORY.md", "- [A](a.md)\n"),
        ("memory/a.md", "See [b](b.md).\n"),
        ("b.json", BASELINE),
    ]);
    project.run(&["check", "--fail-on", "warning"]).exits(1);
    project
        .run(&["check", "--fail-on", "warning", "--baseline", "b.json"])
        .exits(0)
        .says("The baseline hides 1.");
}

#[test]
fn its_watermark_still_marks_its_turns() {
    let turns = "## [2024-06-17 09:00] User\nKeep the pool at twenty.\n## [2024-06-17 09:30] User\nCache the tiles.\n";
    let project = Project::new(&[
        ("memory/sessions/2024-06-17.md", turns),
        ("memory/refine/.distilled.json", WATERMARK),
    ]);
    project.run(&["refine", "prepare"]).exits(0).says("1 new turn, 1 already distilled");
}

#[test]
fn its_settings_still_load_and_apply() {
    let key = format!("tile_{}", "9c4e".repeat(8));
    let project =
        Project::new(&[("memls.toml", SETTINGS), ("notes/agent/a.md", &key), ("memory/drafts/b.md", &key)]);
    project.run(&["check"]).exits(1).says("notes/agent/a.md").says("tile-key").hides("drafts").hides(&key);
}

#[test]
fn its_hooks_still_stop_a_secret() {
    let patch = format!("*** Begin Patch\n*** Add File: memory/a.md\n+{}\n*** End Patch\n", token());
    let write = json!({"file_path": "memory/a.md", "content": token()});
    for (event, tool, input) in [
        ("PreToolUse", "Write", write.clone()),
        ("PreToolUse", "apply_patch", json!({"command": patch})),
        ("BeforeTool", "write_file", write),
    ] {
        let payload = json!({"hook_event_name": event, "tool_name": tool, "tool_input": input});
        finish(Project::new(&[]).command(BINARY).arg("hook"), &payload.to_string()).exits(0).says("\"deny\"");
    }
}
