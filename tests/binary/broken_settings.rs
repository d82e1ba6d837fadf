//! What a mistake in `memls.toml` costs, and who hears of it.

use serde_json::{Value, json};

use crate::project::{BINARY, Project, Ran, finish, note};

const PATTERN: &str = "[secrets]\npatterns = [{ name = 'tile-key', regex = 'tile_[0-9a-f]{8}' }]\n";
const KEY: &str = "tile_9f3a7c1e";

fn hook(project: &Project, name: &str, tool: &str, input: Value) -> Ran {
    let event = json!({
        "hook_event_name": name, "session_id": "s", "tool_name": tool, "tool_input": input, "prompt": "which tile key",
    });
    finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0).hides(KEY)
}

fn before_write(project: &Project, path: &str, text: &str) -> String {
    hook(project, "PreToolUse", "Write", json!({"file_path": path, "content": text})).stdout
}

fn with_settings(settings: &str) -> Project {
    let tiles = format!("---\nname: tiles\ndescription: Tile key: {KEY}\ntype: project\n---\nText\n");
    Project::new(&[("memls.toml", settings), ("memory/tiles.md", &tiles), ("memory/a.md", &note("a", ""))])
}

#[test]
fn after_a_typo_the_patterns_and_the_history_hold_and_the_reply_says_so_once() {
    let project = with_settings(&format!("{PATTERN}[hook]\nrecal = true\n"));
    assert!(
        hook(&project, "SessionStart", "", json!({})).stdout.contains("memls.toml:4: unknown key `recal`")
    );
    assert!(before_write(&project, "memory/b.md", KEY).contains("tile-key"));
    assert_eq!(before_write(&project, "memory/a.md", "Gone.\n"), "");
    project.write("memory/a.md", "Gone.\n");
    hook(&project, "PostToolUse", "Write", json!({"file_path": "memory/tiles.md", "content": ""}))
        .hides("recal");
    project.run(&["check"]).exits(2).says("recal");
    project.write("memls.toml", PATTERN);
    project.run(&["restore", "memory/a.md"]).exits(0);
    assert_eq!(project.read("memory/a.md"), note("a", ""));
}

#[test]
fn settings_that_may_hide_a_pattern_stop_writes_to_memory_and_nothing_else() {
    for settings in [format!("{PATTERN}[hook\n"), PATTERN.replace("patterns", "paterns")] {
        let project = with_settings(&settings);
        assert!(
            hook(&project, "SessionStart", "", json!({})).stdout.contains("does not recall, record or write")
        );
        assert_eq!(hook(&project, "UserPromptSubmit", "", json!({})).stdout, "");
        let refusal = before_write(&project, "memory/b.md", "Harmless.\n");
        assert!(refusal.contains("\"deny\"") && refusal.contains("memls.toml:"), "{refusal}");
        assert_eq!(before_write(&project, "README.md", "Harmless.\n"), "");
        assert_eq!(before_write(&project, "memls.toml", PATTERN), "");
        assert!(!project.home().join(".local/state/memls/history.db").exists());
    }
}

#[test]
fn a_projects_patterns_cover_its_memory_at_home() {
    let project = Project::new(&[("memls.toml", PATTERN)]);
    let path = project.home_memory().join("tiles.md");
    assert!(before_write(&project, path.to_str().unwrap(), KEY).contains("\"deny\""));
    project.write(&path, format!("The tile key is {KEY}.\n"));
    project.run(&["check", "--home"]).exits(1).says("tile-key").hides(KEY);
    hook(&project, "SessionStart", "", json!({}));
    let store = std::fs::read(project.home().join(".local/state/memls/history.db")).unwrap();
    assert!(!String::from_utf8_lossy(&store).contains(KEY));
    let mut elsewhere = project.command(BINARY);
    elsewhere.current_dir(project.home()).args(["search", "--all-projects", "tile"]);
    finish(&mut elsewhere, "").says("tiles.md").hides(KEY);
}
