//! History, undo and restore.

use std::process::{Child, Stdio};

use serde_json::json;

use crate::client::{Client, Editor};
use crate::project::{BINARY, Project, finish, note, spawn, token};

const BROKEN: &str = "---\nname: pool\ndescription: Pool: twenty\ntype: project\n---\nTwenty.\n";

fn start(project: &Project, arguments: &[&str]) -> Child {
    let mut command = project.command(env!("CARGO_BIN_EXE_memls"));
    spawn(command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()))
}

#[test]
fn undoing_a_move_keeps_the_secret_and_undoing_a_redaction_says_that_it_cannot() {
    let text = note("a", &format!("Log in with {} first.\n", token()));
    let project = Project::new(&[("memory/a.md", &text), ("memory/MEMORY.md", "- [A](a.md) — a\n")]);
    let before = project.snapshot();
    project.run(&["move", "memory/a.md", "memory/deep/b.md"]).exits(0);
    project.run(&["undo", "--dry-run"]).exits(0).hides(&token());
    project.run(&["undo"]).exits(0).says("Moved memory/deep/b.md to memory/a.md").hides("REDACTED");
    assert_eq!(project.snapshot(), before);
    assert!(!project.root.join("memory/deep").exists());
    project.run(&["check", "--fix", "--unsafe-fixes", "--select", "secret"]);
    project.run(&["undo"]).exits(0).says("memory/a.md has <REDACTED:…> in place of 1 secret").hides("Undid");
    project.run(&["undo"]).exits(1).says("nothing to undo");
    project.run(&["history"]).exits(0).says("memls move (undone)").says("memls check\n");
}

#[test]
fn a_restore_keeps_a_secret_that_is_still_there_and_can_be_undone() {
    let text = format!("{BROKEN}Log in with {} first.\n", token());
    let project = Project::new(&[("memory/a.md", &text)]);
    project.run(&["check", "--fix"]);
    let edited = project.read("memory/a.md").replace("Twenty.", "Thirty or more.");
    project.write("memory/a.md", &edited);
    project.run(&["undo"]).exits(1).says("memory/a.md changed after `memls check`");
    project.run(&["restore", "memory/a.md", "--at", "7"]).exits(2).says("no change 7");
    project.run(&["restore", "memory/a.md", "--at", "1"]).exits(0).hides("warning");
    assert_eq!(project.read("memory/a.md"), text);
    project.run(&["undo"]).exits(0);
    assert_eq!(project.read("memory/a.md"), edited);
}

#[test]
fn a_folder_gets_its_deleted_notes_back_but_not_its_moved_ones() {
    let project = Project::new(&[("memory/a.md", BROKEN), ("memory/b.md", &format!("{BROKEN}More.\n"))]);
    project.run(&["check", "--fix"]);
    project.run(&["move", "memory/b.md", "memory/c.md"]).exits(0);
    let before = project.snapshot();
    std::fs::remove_dir_all(project.root.join("memory")).unwrap();
    project.run(&["restore", "memory"]).exits(0);
    assert_eq!(project.snapshot(), before);
    project.run(&["restore", "memory"]).exits(1).says("no deleted note");
    project.run(&["history", "--forget", "memory/c.md"]).exits(0).says("2 files");
    project.run(&["history"]).exits(0).says("edited memory/a.md  +1 -1").hides("b.md").hides("c.md");
}

#[test]
fn a_diff_withholds_what_is_private_in_any_version() {
    let text = format!("{BROKEN}<private>walnut</private> and hazel\n");
    let index = "- [Almond](p.md) — almond\n";
    let project = Project::new(&[
        ("memory/a.md", &text),
        ("memory/p.md", "---\nprivate: true\n---\nalmond\n"),
        ("memory/MEMORY.md", index),
    ]);
    project.run(&["move", "memory/p.md", "memory/q.md"]).exits(0);
    project.run(&["check", "--fix"]);
    std::fs::remove_file(project.root.join("memory/q.md")).unwrap();
    project.write("memory/a.md", "<private>hazel</private>\n");
    project.run(&["restore", "memory/a.md"]).exits(0);
    assert!(project.read("memory/a.md").contains("walnut"));
    for format in ["text", "json"] {
        project
            .run(&["history", "--diff", "--format", format])
            .exits(0)
            .says("no lines are shown")
            .hides("walnut")
            .hides("hazel")
            .hides("lmond");
    }
}

#[test]
fn an_agents_settings_are_not_kept() {
    let project = Project::new(&[(".claude/settings.json", "{\"env\": {\"A\": \"walnut\"}}\n")]);
    project.run(&["init", "--agent", "claude", "--yes"]).exits(0).hides("memls undo");
    project.run(&["history"]).exits(0).hides("settings");
    project.run(&["undo"]).exits(1);
}

#[test]
fn twenty_processes_at_once_are_all_recorded() {
    let project = Project::new(&[]);
    // Each has a tree of its own, so that only the store makes them take turns.
    (0..20).for_each(|n| project.write(format!("p{n}/.memory/a.md"), BROKEN));
    let before = project.snapshot();
    let children: Vec<Child> =
        (0..20).map(|n| start(&project, &["check", "--fix", &format!("p{n}")])).collect();
    children.into_iter().for_each(|mut child| _ = child.wait().unwrap());
    assert_eq!(project.run(&["history", "--format", "json"]).json()["changes"].as_array().unwrap().len(), 20);
    (0..20).for_each(|_| _ = project.run(&["undo"]).exits(0));
    assert_eq!(project.snapshot(), before);
}

#[test]
fn after_a_kill_at_any_point_undo_brings_everything_back() {
    let project = Project::new(&[]);
    (0..12).for_each(|n| project.write(format!("memory/n{n:02}.md"), BROKEN));
    let notes =
        || project.snapshot().into_iter().filter(|(name, _)| name.ends_with(".md")).collect::<Vec<_>>();
    let (before, store) = (notes(), project.home().join(".local/state/memls"));
    let kill_when = |arguments: &[&str], is_due: &dyn Fn() -> bool| {
        let mut child = start(&project, arguments);
        while !is_due() && child.try_wait().unwrap().is_none() {}
        _ = child.kill();
        child.wait().unwrap();
    };
    let is_fixed = |n: usize| project.read(format!("memory/n{n:02}.md")) != BROKEN;
    let is_recording = || store.join("history.db-journal").exists();
    let points: [&dyn Fn() -> bool; 6] =
        [&|| store.exists(), &is_recording, &|| is_fixed(0), &|| is_fixed(5), &|| is_fixed(11), &|| {
            is_fixed(11) && is_recording()
        }];
    for is_due in points {
        kill_when(&["check", "--fix"], is_due);
        kill_when(&["undo"], &|| !is_fixed(0));
        project.run(&["undo"]).hides("damaged").hides("changed after");
        assert_eq!(notes(), before);
    }
}

#[test]
fn the_editor_records_its_commands_and_offers_history_and_restore() {
    let mut client = Client::start(Project::new(&[("memory/a.md", BROKEN)]), Editor::Neovim);
    client.open("memory/a.md");
    client.request("workspace/executeCommand", json!({"command": "memls.fixAll"}));
    client.save("memory/a.md");
    let action = client.action("memory/a.md", "Twenty", "Show this note's history");
    let listing = client.request("workspace/executeCommand", action["command"].clone());
    assert!(listing["changes"].as_array().unwrap().iter().any(|it| it["by"] == "memls lsp"), "{listing}");
    assert_ne!(client.text("memory/a.md"), BROKEN);
    let action = client.action("memory/a.md", "Twenty", "Restore the previous version");
    client.run(&action);
    assert_eq!(client.text("memory/a.md"), BROKEN);
}

#[test]
fn what_is_private_under_one_name_is_withheld_under_the_other() {
    for private in ["---\nprivate: true\n---\nwalnut\n", "<private>walnut</private>\n"] {
        for is_by_memls in [true, false] {
            let project = Project::new(&[("memory/a.md", &BROKEN.replace("Twenty.", "walnut"))]);
            project.run(&["check", "--fix"]);
            project.run(&["history", "--diff"]).says("walnut");
            if is_by_memls {
                project.run(&["move", "memory/a.md", "memory/deep/b.md"]).exits(0);
            } else {
                std::fs::remove_file(project.root.join("memory/a.md")).unwrap();
            }
            project.write("memory/deep/b.md", private);
            project.run(&["history", "--diff"]).exits(0).hides("walnut");
        }
    }
}

#[test]
fn a_restore_does_not_replace_bytes_that_are_not_utf8() {
    let project = Project::new(&[("memory/a.md", BROKEN)]);
    project.run(&["check", "--fix"]);
    let text = project.read("memory/a.md");
    project.write("memory/a.md", b"caf\xe9");
    let before = project.snapshot();
    assert!(project.run(&["restore", "memory/a.md"]).exits(1).stderr.contains("Move it away"));
    assert_eq!(project.snapshot(), before);
    std::fs::remove_file(project.root.join("memory/a.md")).unwrap();
    project.run(&["restore", "memory/a.md"]).exits(0);
    assert_eq!(project.read("memory/a.md"), text);
}

#[test]
fn undoing_an_adoption_removes_or_names_the_copies_that_are_no_text() {
    let project = Project::new(&[("../old/memory/a.md", "A.\n")]);
    for name in ["same", "edited", "only"] {
        project.write(format!("../old/memory/{name}.png"), b"\x89PNG");
    }
    project.run(&["adopt", "../old/memory"]).exits(0);
    project.write(project.home_memory().join("edited.png"), b"\x89GIF");
    std::fs::remove_file(project.root.join("../old/memory/only.png")).unwrap();
    project.run(&["undo"]).exits(0).says("same.png").says("edited.png stays").says("only.png stays");
    let left: Vec<String> = crate::project::files_under(&project.home_memory()).into_keys().collect();
    assert_eq!(left, ["edited.png", "only.png"]);
}

#[test]
fn a_secret_in_a_files_name_is_masked() {
    let name = format!("memory/{}.md", token());
    let project = Project::new(&[(&name, BROKEN)]);
    start(&project, &["check", "--fix"]).wait().unwrap();
    assert!(start(&project, &["move", &name, "memory/b.md"]).wait().unwrap().success());
    for format in ["text", "json"] {
        project.run(&["history", "--diff", "--format", format]).exits(0).says("REDACTED").hides(&token());
    }
    project.run(&["undo"]).exits(0).hides(&token());
}

fn start_session(project: &Project) {
    finish(project.command(BINARY).arg("hook"), r#"{"hook_event_name": "SessionStart"}"#).exits(0);
}

#[test]
#[cfg_attr(windows, ignore = "needs git, which Wine lacks")]
fn a_folder_does_not_get_the_notes_of_another_branch() {
    let project = Project::new(&[("memory/MEMORY.md", "# Memory\n"), ("memory/own.md", "Own\n")]);
    std::fs::remove_dir_all(project.root.join(".git")).unwrap();
    let git = |commands: &[&str]| {
        for words in commands {
            let words = format!("-c user.name=t -c user.email=t@example.com {words}");
            finish(project.command("git").args(words.split(' ')), "").exits(0);
        }
    };
    git(&["init -qb main", "add -A", "commit -qm start", "checkout -qb side"]);
    project.write("memory/side.md", "Side\n");
    project.write("memory/own.md", "Own, edited\n");
    git(&["add -A", "commit -qm side"]);
    start_session(&project);
    git(&["checkout -q main"]);
    project.run(&["restore", "memory"]).exits(1).says("belong to other git branches");
    git(&["rm -q memory/own.md", "commit -qm remove"]);
    project.run(&["restore", "memory"]).exits(0).says("Created memory/own.md").says("leaves out 1 note");
    project.run(&["restore", "memory/side.md"]).exits(0).says("Created memory/side.md");
}

#[test]
fn each_restore_goes_one_version_further_back() {
    let project = Project::new(&[("memory/MEMORY.md", "# Memory\n")]);
    for text in ["One\n", "And two\n", "And then three\n"] {
        project.write("memory/a.md", text);
        start_session(&project);
    }
    for text in ["And two\n", "One\n"] {
        project.run(&["restore", "memory/a.md"]).exits(0);
        assert_eq!(project.read("memory/a.md"), text);
    }
    project.run(&["restore", "memory/a.md"]).exits(1).says("no earlier version");
    project.write("memory/a.md", "Overwritten\n");
    project.run(&["restore", "memory/a.md"]).exits(0);
    assert_eq!(project.read("memory/a.md"), "One\n");
    project.run(&["undo", "--dry-run"]).exits(0).says("Would undo `memls restore` (change ");
    project.run(&["undo"]).exits(0).says("Undid `memls restore` (change ");
}
