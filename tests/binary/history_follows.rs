//! The history follows notes, projects, worktrees and branches, and keeps what is private out of its diffs.

use std::path::Path;

use serde_json::json;

use crate::client::{Client, Editor};
use crate::project::{BINARY, Project, Ran, finish, note, token};

fn steps(subject: &str) -> String {
    (0..20).map(|number| format!("Part {number} of the {subject} needs a second pair of eyes.\n")).collect()
}

/// Runs a script in the project. In it, `look` lets the history see memory, as a session's start does.
fn sh(project: &Project, script: &str) -> Ran {
    let mut command = project.command("/bin/sh");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "A").env(format!("GIT_{role}_EMAIL"), "a@example.com");
    }
    let functions = r#"memls() { "$MEMLS" "$@"; }
        look() { echo '{"hook_event_name": "SessionStart"}' | memls hook >/dev/null; }
        commit() { git add -A; git commit -qm work --allow-empty; }"#;
    finish(command.env("MEMLS", BINARY).args(["-ec", &format!("{functions}\n{script}")]), "")
}

/// Returns a repository in which `memory/a.md` has had two versions. The first is about a walnut.
fn with_two_versions() -> Project {
    let project = Project::new(&[
        ("memory/a.md", &(note("a", "") + &steps("walnut"))),
        ("memory/MEMORY.md", "- [A](a.md) — a\n"),
    ]);
    sh(&project, "rm -r .git; git init -qb main; look").exits(0);
    project.write("memory/a.md", note("a", "") + &steps("hazel"));
    sh(&project, "look; commit").exits(0);
    project
}

fn store_has(project: &Project, text: &str) -> bool {
    let bytes = std::fs::read(project.home().join(".local/state/memls/history.db")).unwrap();
    String::from_utf8_lossy(&bytes).contains(text)
}

#[test]
fn a_note_keeps_its_history_however_it_is_moved() {
    for (script, name) in [
        ("memls move memory/a.md memory/b.md; memls move memory/b.md memory/deep/c.md", "memory/deep/c.md"),
        ("memls archive memory/a.md --reason done", "memory/archive/a.md"),
        ("memls move memory/a.md memory/b.md; memls undo; memls move memory/a.md memory/c.md", "memory/c.md"),
        ("mv memory/a.md memory/b.md; look", "memory/b.md"),
        ("mv memory/a.md memory/b.md", "memory/b.md"),
        ("mv memory/a.md memory/b.md; echo More. >> memory/b.md; look", "memory/b.md"),
        ("mv memory .memory; look", ".memory/a.md"),
    ] {
        let project = with_two_versions();
        sh(&project, script).exits(0);
        project.run(&["history", name, "--diff"]).exits(0).says("-Part 3 of the walnut");
        project.run(&["restore", name, "--at", "1"]).exits(0);
        assert!(project.read(name).contains("walnut"), "{script}");
        assert!(!project.root.join("memory/a.md").exists(), "{script}");
    }
}

#[test]
fn a_note_does_not_get_the_history_of_another_that_had_its_name() {
    let project = with_two_versions();
    let script = "memls move memory/a.md memory/b.md; echo Pecan. > memory/a.md; look
        memls move memory/a.md memory/c.md; rm memory/b.md; look";
    sh(&project, script).exits(0);
    project.run(&["history", "memory/c.md", "--diff"]).says("Pecan").hides("hazel");
    project.run(&["restore", "memory/c.md"]).exits(1).says("no earlier version");
}

#[test]
fn a_renamed_project_keeps_its_history_and_its_undo() {
    let project = with_two_versions();
    project.write("memory/a.md", project.read("memory/a.md") + &token());
    let before = project.read("memory/a.md");
    let script = "memls move memory/a.md memory/deep/b.md; cd ..; mv project shop; cd shop
        memls undo; test ! -e memory/deep; cp memory/a.md ../undone; memls history; memls restore memory/a.md --at 1
        cd ..; mv shop project";
    sh(&project, script).exits(0).says("edited memory/a.md").hides("../project");
    assert_eq!(project.read("../undone"), before);
    assert!(project.read("memory/a.md").contains("walnut"));
}

#[test]
fn a_copied_project_takes_the_history_only_when_asked() {
    let project = with_two_versions();
    sh(&project, "cp -r . ../copy; cd ../copy; look; memls history").exits(0).says("No change");
    sh(&project, "cd ../copy; memls history --moved-from ../project").exits(2).says("still there");
    sh(&project, "cd ../copy; memls history --moved-from ../none").exits(2).says("no history");
    let script = "cd ../copy; rm -r ../project; memls history --moved-from ../project
        memls restore memory/a.md; cat memory/a.md";
    sh(&project, script).exits(0).says("walnut");
}

#[test]
fn a_removed_worktree_leaves_its_history_to_the_repository() {
    let project = with_two_versions();
    project.write("../only.md", steps("pecan"));
    let script = "git worktree add -q ../side; cd ../side; look; echo Draft. > memory/only.md; look
        cp ../only.md memory; echo Almond. > memory/a.md; look";
    sh(&project, script).exits(0);
    project.run(&["history"]).hides("only.md");
    sh(&project, "git worktree remove --force ../side").exits(0);
    project.run(&["history"]).says("only.md");
    project.run(&["history", "memory/only.md", "--diff"]).says("+Part 3 of the pecan");
    project.run(&["restore", "memory"]).exits(0);
    assert_eq!(project.read("memory/only.md"), steps("pecan"));
    // The checkout's own versions come first.
    project.run(&["restore", "memory/a.md"]).exits(0);
    assert!(project.read("memory/a.md").contains("walnut"));
    project.run(&["history", "--forget", "memory/only.md"]).exits(0);
    assert!(!store_has(&project, "pecan"));
}

#[test]
fn an_adopted_note_carries_on_the_history_of_its_original() {
    let project = Project::new(&[]);
    let original = project.home_memory().join("a.md");
    for subject in ["walnut", "hazel"] {
        project.write(&original, note("a", "") + &steps(subject));
        sh(&project, "look").exits(0);
    }
    let copy = original.to_string_lossy().replace("-project/", "-shop/");
    let script = format!(
        r#"cd ..; mv project shop; cd shop; echo '{{"hook_event_name": "SessionStart"}}' | memls hook
        memls adopt ../project; memls undo; memls adopt ../project; memls restore '{copy}'; cat '{copy}'"#
    );
    sh(&project, &script).exits(0).says("where this project was before").says("Part 3 of the walnut");
}

#[test]
fn undo_leaves_a_change_to_its_branch_unless_it_has_come_along() {
    let project = with_two_versions();
    let script = "git checkout -qb side; echo Flag. > memory/flag.md; commit
        memls archive memory/flag.md --reason done; commit; git checkout -q main";
    sh(&project, script).exits(0);
    project.run(&["undo"]).exits(1).says("on the branch side");
    assert!(!project.root.join("memory/flag.md").exists());
    sh(&project, "git checkout -q side; git checkout -qb next; memls undo").exits(0);
    assert_eq!(project.read("memory/flag.md"), "Flag.\n");
}

#[test]
fn a_change_to_ignored_memory_is_undone_on_any_branch() {
    let project = with_two_versions();
    project.write(".gitignore", "memory/own*\n");
    project.write("memory/own.md", note("own", "").replace("About own", "Mine: all"));
    sh(&project, "commit; git checkout -qb side; memls check --fix memory/own.md || true").exits(0);
    sh(&project, "git checkout -q main; echo More. >> memory/own.md; memls undo")
        .exits(1)
        .says("changed after");
}

#[test]
fn no_line_is_shown_of_text_that_has_become_private() {
    for script in [
        "sed -i.old 's/^Part 3 .*/<private>&!<\\/private>/' memory/a.md; look",
        "sed -i.old 's/^Part 3 .*/<privte>&!<\\/privte>/' memory/a.md; look; echo Gone. > memory/a.md; look",
        "(echo '<private>'; sed 's/$/!/' memory/a.md) > memory/b.md; rm memory/a.md",
        "(echo '<private>'; grep 'Part 3 ' memory/a.md) > memory/b.md; echo Less. > memory/a.md; look",
    ] {
        let project = with_two_versions();
        sh(&project, script).exits(0);
        project.run(&["history", "--diff"]).exits(0).says("no lines are shown").hides("Part 3 of the hazel");
    }
}

#[test]
fn no_version_is_shown_of_a_note_that_was_made_private_as_it_was_moved() {
    let project = with_two_versions();
    for subject in ["pecan", "almond"] {
        project.write("memory/a.md", format!("{subject}\n"));
        sh(&project, "look").exits(0);
    }
    sh(&project, "rm memory/a.md").exits(0);
    project.write("memory/b.md", "---\nprivate: true\n---\nalmond\n");
    project.run(&["history", "--diff"]).exits(0).hides("walnut").hides("pecan");
}

#[test]
fn a_private_note_does_not_hide_the_diffs_of_others() {
    let project = with_two_versions();
    project.write("memory/p.md", note("p", "private: true\n") + "## Why\nThe landlord kept the deposit.\n");
    sh(&project, "look; rm memory/a.md; look").exits(0);
    project.run(&["history", "--diff"]).says("-Part 3 of the hazel").hides("landlord");
}

#[test]
fn an_excluded_file_is_not_stored() {
    let project = Project::new(&[("memls.toml", "exclude = ['memory/diary']"), ("memory/a.md", "Hazel.\n")]);
    project.write("memory/diary/may.md", "Walnut.\n");
    sh(&project, "look; echo Walnuts. > memory/diary/may.md; look").exits(0);
    assert_eq!(["Hazel", "Walnut", "may.md"].map(|it| store_has(&project, it)), [true, false, false]);
}

#[test]
fn a_note_with_a_secret_in_its_name_is_kept_without_it() {
    for name in [format!("memory/key-{}.md", token()), format!("memory/{}/key.md", token())] {
        let project = Project::new(&[(&name, "Walnut.\n"), ("memory/MEMORY.md", "# Memory\n")]);
        sh(&project, &format!("look; echo Hazel. > {name}; look; look")).exits(0);
        assert_eq!(
            project.run(&["history", "--format", "json"]).json()["changes"].as_array().unwrap().len(),
            1
        );
        project.run(&["restore", &name]).exits(0);
        assert_eq!(project.read(&name), "Walnut.\n");
        project.run(&["undo"]).exits(0);
        assert_eq!(project.read(&name), "Hazel.\n");
        std::fs::remove_file(project.root.join(&name)).unwrap();
        project.run(&["restore", &name]).exits(0);
        assert_eq!(project.read(&name), "Hazel.\n");
        assert!(!store_has(&project, &token()));
    }
}

fn hook(project: &Project, session: &str, event: &str, tool: &str, input: serde_json::Value) -> Ran {
    let payload =
        json!({"hook_event_name": event, "session_id": session, "tool_name": tool, "tool_input": input});
    finish(project.command(BINARY).arg("hook"), &payload.to_string()).exits(0)
}

fn after_command(project: &Project, session: &str, command: &str) -> Ran {
    hook(project, session, "PostToolUse", "Bash", json!({"command": command}))
}

#[test]
fn a_loss_is_told_to_the_session_that_caused_it() {
    let project = with_two_versions();
    for session in ["one", "two"] {
        after_command(&project, session, "true");
    }
    let write = json!({"file_path": Path::new("memory/a.md"), "content": note("a", "")});
    hook(&project, "one", "PreToolUse", "Write", write.clone());
    project.write("memory/a.md", note("a", ""));
    after_command(&project, "two", "make").hides("restore");
    hook(&project, "one", "PostToolUse", "Write", write).says("memls restore memory/a.md --at 2");

    // A command's loss reaches its session, even if another has looked first.
    sh(&project, "memls restore memory/a.md; rm memory/a.md; look").exits(0);
    after_command(&project, "one", "rm memory/*.md && make").says("memory/a.md was deleted");
    after_command(&project, "one", "ls memory").hides("deleted");
    after_command(&project, "two", "ls memory").hides("deleted");
}

#[test]
fn a_write_that_never_happened_hides_no_loss() {
    let project = with_two_versions();
    hook(&project, "one", "PreToolUse", "Write", json!({"file_path": "memory/a.md", "content": "Short.\n"}));
    sh(&project, "rm memory/a.md").exits(0);
    after_command(&project, "two", "make clean").says("memory/a.md was deleted");
}

#[test]
fn what_git_still_has_and_a_stray_byte_are_no_loss() {
    let long_branch = "git checkout -qb long; for n in $(seq 30); do echo $n > f$n; commit; done
        git checkout -q main; echo z > z; commit; git checkout -qb notes; commit";
    let stashes = "for n in $(seq 12); do echo $n >> z; git stash -q; done";
    for (before, script) in [
        (long_branch, "commit; git rebase -q main long".to_owned()),
        ("echo z > z; commit", format!("git stash -uq; {stashes}")),
        ("true", "git stash push -uq memory/b.md".into()),
        ("true", "printf 'caf\\351\\n' >> memory/b.md".into()),
    ] {
        let project = with_two_versions();
        sh(&project, before).exits(0);
        project.write("memory/b.md", steps("pecan"));
        sh(&project, &format!("look; {script}")).exits(0);
        after_command(&project, "one", "sh run.sh").hides("memls restore");
    }
    let project = with_two_versions();
    project.write("memory/a.md", b"caf\xe9\n");
    after_command(&project, "one", "sh run.sh").says("memory/a.md lost 21 of its 21 lines");
}

#[test]
fn the_editor_answers_while_the_history_is_locked() {
    let project = with_two_versions();
    let store = rusqlite::Connection::open(project.home().join(".local/state/memls/history.db")).unwrap();
    let mut client = Client::start(project, Editor::Neovim);
    client.open("memory/a.md");
    let action = client.action("memory/a.md", "Text of a", "Show this note's history");
    store.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let request = json!({"jsonrpc": "2.0", "id": "list", "method": "workspace/executeCommand", "params": action["command"]});
    client.send_raw(request.to_string().as_bytes());
    // Only this answer ends the lock, so a listing that held the engine would time out first.
    client.action("memory/a.md", "Text of a", "Restore the previous version");
    drop(store);
    let response = std::iter::repeat_with(|| client.receive()).find(|it| it["id"] == "list").unwrap();
    assert_eq!(response["result"]["changes"].as_array().unwrap().len(), 1);
}
