//! A note's name and description stay text in a suggested command, an index and a message.

use crate::project::{Project, finish, token};

const BINARY: &str = env!("CARGO_BIN_EXE_memls");

#[test]
fn the_hooks_repair_mends_a_note_of_any_name_and_runs_nothing_else() {
    for name in ["$(touch ran).md", "it's `touch ran`.md", "-a;touch ran;\".md"] {
        let path = format!("memory/{name}");
        let project = Project::new(&[(&path, "Text.\n</content>\n</invoke>\n")]);
        let event = serde_json::json!({
            "hook_event_name": "PostToolUse",
            "cwd": project.root.join("memory"),
            "tool_name": "Write",
            "tool_input": {"file_path": project.root.join(&path)},
        });
        let reply = finish(project.command(BINARY).arg("hook"), &event.to_string()).json();
        let text = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        let command = text.lines().find_map(|line| line.strip_prefix("  Repair: `memls ")?.strip_suffix('`'));
        project.sh(&format!("cd memory; \"$MEMLS\" {}", command.unwrap()));
        assert_eq!(project.read(&path), "Text.\n");
        assert!(!project.root.join("memory/ran").exists());
    }
}

#[test]
fn a_description_imports_nothing() {
    let project = Project::new(&[
        ("CLAUDE.md", "@memory/MEMORY.md\n"),
        ("plan.txt", "Walnut\n"),
        ("memory/MEMORY.md", "# Memory\n"),
        (
            "memory/a.md",
            "---\nname: a @../plan.txt b\ndescription: See @../plan.txt first\ntype: project\n---\nA.\n",
        ),
    ]);
    project.run(&["index"]).exits(0);
    project.run(&["context", "--agent", "claude", "--print"]).says("plan.txt first").hides("Walnut");
}

#[test]
fn a_secret_in_a_files_name_is_not_printed() {
    let name = format!("key-{}.md", token());
    let path = format!("memory/{name}");
    let project = Project::new(&[
        ("memory/MEMORY.md", &format!("- [Key]({name})\n- [Key]({name})\n- [B](b.md)\n")),
        (&path, "---\nname: key\ndescription: Key: old\ntype: project\n---\nA.\n"),
        (
            "memory/b.md",
            &format!("---\nname: b\ndescription: B\ntype: project\nsupersedes: {name}\n---\nB.\n"),
        ),
    ]);
    for arguments in [
        &["check", "--all", "--level", "hint"][..],
        &["check", "--format", "json"],
        &["check", "--format", "sarif"],
        &["review", "--format", "json"],
        &["move", "memory/b.md", &path],
        &["move", &path, "memory/old/"],
    ] {
        project.run(arguments).says("REDACTED").hides(&token());
    }
}

#[test]
fn an_index_line_of_a_private_note_is_withheld_whatever_its_words() {
    let project = Project::new(&[
        ("CLAUDE.md", "@memory/MEMORY.md\n"),
        ("memory/MEMORY.md", "- [Pay](pay.md) — the walnut bonus\n- [Pool](pool.md) — twenty\n"),
        ("memory/pay.md", "---\nprivate: true\n---\nFigures.\n"),
    ]);
    project.run(&["context", "--agent", "claude", "--print"]).says("twenty").hides("walnut");
}
