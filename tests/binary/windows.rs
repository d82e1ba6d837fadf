//! What only Windows has: drive letters, backslashes, names in any letter case, and files that a program holds open.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::{Client, Editor, uri_of};
use crate::project::{BINARY, Project, Ran, finish, note, token};

const INDEX: &str = "# Memory\r\n\r\n- [Pool](pool.md) — About pool\r\n";

fn shop() -> Project {
    Project::new(&[("memory/MEMORY.md", INDEX), ("memory/pool.md", &note("pool", ""))])
}

/// Returns `C:\Shop\a.md` as it is, with forward slashes, in lower case and in upper case.
fn spellings(path: &Path) -> Vec<String> {
    let text = path.to_string_lossy().replace('/', "\\");
    vec![text.replace('\\', "/"), text.to_lowercase(), text.to_uppercase(), text]
}

/// Returns `/c/Shop/a.md` for `C:\Shop\a.md`.
fn as_in_git_bash(path: &Path) -> String {
    let text = path.to_string_lossy().replace('\\', "/");
    format!("/{}{}", text[..1].to_lowercase(), &text[2..])
}

fn before_tool(project: &Project, cwd: &str, tool: &str, input: Value) -> Ran {
    let event = json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": tool, "tool_input": input});
    finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0)
}

/// Opens the file as a virus scanner does: others may read and write it, but not replace or remove it.
fn hold_open(project: &Project, name: &str) -> File {
    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_WRITE: u32 = 2;
    let path = project.root.join(name);
    File::options().read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_WRITE).open(path).unwrap()
}

#[test]
fn every_spelling_of_a_path_gives_the_same_findings() {
    let project = shop();
    project.write("memory/pool.md", note("pool", "") + "[Gone](gone.md)\n");
    let check = |command: &mut std::process::Command| finish(command.args(["--format", "json"]), "").json();
    let expected = check(project.command(BINARY).args(["check", "memory/pool.md"]));
    assert_eq!(expected["findings"][0]["path"], "memory/pool.md");
    let mut paths = spellings(&project.root.join("memory/pool.md"));
    paths.extend([r".\memory\pool.md", r"MEMORY\Pool.md"].map(str::to_owned));
    for path in paths {
        assert_eq!(check(project.command(BINARY).args(["check", &path])), expected, "{path}");
    }
    for cwd in spellings(&project.root) {
        let found = check(project.command(BINARY).current_dir(&cwd).args(["check", r"memory\pool.md"]));
        assert_eq!(found, expected, "{cwd}");
    }
}

#[test]
fn a_move_with_backslashes_writes_links_with_slashes_and_is_undone() {
    let project = shop();
    let before = project.snapshot();
    project.run(&["move", r"Memory\POOL.md", r"MEMORY\db\"]).exits(0);
    assert_eq!(project.read("memory/MEMORY.md"), INDEX.replace("(pool.md)", "(db/pool.md)"));
    project.run(&["undo"]).exits(0);
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_name_that_differs_only_in_case_overwrites_nothing() {
    let project = shop();
    project.write("memory/tiles.md", note("tiles", ""));
    let before = project.snapshot();
    assert_ne!(project.run(&["move", "memory/tiles.md", "memory/POOL.md"]).code, Some(0));
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_name_that_windows_cannot_store_loses_no_note() {
    let project = shop();
    let before = project.snapshot();
    // After a colon comes the name of a stream, which is hidden inside the file before it.
    for name in ["memory/what?.md", "memory/MEMORY.md:pool.md", "memory/nul.md"] {
        assert_ne!(project.run(&["move", "memory/pool.md", name]).code, Some(0), "{name}");
        assert_eq!(project.snapshot(), before, "{name}");
    }
}

#[test]
fn the_hook_stops_a_secret_under_every_spelling() {
    let project = shop();
    project.write("CLAUDE.md", "Be brief.\n");
    for name in ["memory/pool.md", "CLAUDE.md"] {
        let file = project.root.join(name);
        let mut paths = spellings(&file);
        paths.push(as_in_git_bash(&file));
        for path in paths {
            let input = json!({"file_path": path, "content": token()});
            let ran = before_tool(&project, &project.root.to_string_lossy(), "Write", input);
            ran.says("deny").says(&format!("- {name}:1 [secret]"));
        }
    }
    let mut folders = spellings(&project.root);
    // Cursor gives a folder as the path of a URI, `/C:/Shop`.
    folders.extend([as_in_git_bash(&project.root), uri_of(&project.root).replace("file://", "")]);
    for cwd in folders {
        let input = json!({"file_path": r"memory\new.md", "content": token()});
        before_tool(&project, &cwd, "Write", input).says("- memory/new.md:1 [secret]");
    }
}

#[test]
fn the_hook_follows_the_paths_of_git_bash() {
    let project = shop();
    let root = as_in_git_bash(&project.root);
    for command in [
        format!("echo {} >> '{root}/memory/pool.md'", token()),
        format!("cd '{root}/memory' && echo {} >> pool.md", token()),
    ] {
        let ran = before_tool(&project, &project.root.to_string_lossy(), "Bash", json!({"command": command}));
        ran.says("deny").says("- memory/pool.md:");
    }
}

#[test]
fn the_hosts_records_of_a_project_are_found_in_any_letter_case() {
    let project = shop();
    let lower_case = project.root.to_string_lossy().to_lowercase();
    // Gemini CLI writes every path in lower case.
    project.write("../home/.gemini/projects.json", json!({"projects": {&lower_case: "shop"}}).to_string());
    project.write("../home/.gemini/tmp/shop/memory/MEMORY.md", "[Gone](of-gemini.md)\n");
    // Claude Code keeps the case that it was started with, and VS Code gives it a small drive letter.
    let folder = format!("../home/.claude/projects/{}/memory", project.slug().to_lowercase());
    project.write(format!("{folder}/MEMORY.md"), "[Gone](of-claude.md)\n");
    let ran = project.run(&["check", "--home", "--format", "json"]);
    for link in ["of-gemini.md", "of-claude.md"] {
        assert_eq!(ran.stdout.matches(&format!("'{link}' does not exist")).count(), 1, "{}", ran.all);
    }
    project.run(&["context", "--agent", "gemini"]).says("tmp/shop/memory/MEMORY.md");
}

#[test]
fn a_file_that_stays_open_elsewhere_leaves_everything_as_it_was() {
    // The index is replaced, and the note is removed from its old place.
    for name in ["memory/MEMORY.md", "memory/pool.md"] {
        let project = shop();
        let before = project.snapshot();
        let held = hold_open(&project, name);
        let ran = project.run(&["move", "memory/pool.md", "memory/db.md"]).exits(1);
        ran.says("another program may have it open").says("Nothing was changed");
        drop(held);
        assert_eq!(project.snapshot(), before);
    }
}

/// Moves the note while its index is held open. `meanwhile` runs once memls has come to the index, which is then let go.
fn move_past_an_open_index(project: &Project, meanwhile: impl FnOnce()) -> Ran {
    let held = hold_open(project, "memory/MEMORY.md");
    thread::scope(|scope| {
        let moving = scope.spawn(|| project.run(&["move", "memory/pool.md", "memory/db.md"]));
        // New files are put in place just before the others are replaced.
        while !project.root.join("memory/db.md").exists() && !moving.is_finished() {
            thread::sleep(Duration::from_millis(5));
        }
        thread::sleep(Duration::from_millis(100));
        meanwhile();
        drop(held);
        moving.join().unwrap()
    })
}

#[test]
fn a_file_that_is_open_for_a_moment_is_waited_for() {
    let project = shop();
    move_past_an_open_index(&project, || {}).exits(0);
    assert_eq!(project.read("memory/MEMORY.md"), INDEX.replace("(pool.md)", "(db.md)"));
}

#[test]
fn what_is_written_during_that_wait_is_kept() {
    let project = shop();
    let written = format!("{INDEX}- Theirs\r\n");
    move_past_an_open_index(&project, || project.write("memory/MEMORY.md", &written)).exits(1);
    assert_eq!(project.read("memory/MEMORY.md"), written);
    assert!(fs::exists(project.root.join("memory/pool.md")).unwrap());
}

#[test]
fn an_editors_own_spelling_of_a_uri_finds_the_note_and_comes_back() {
    let folder = |project: &Project| uri_of(&project.root)["file:///".len()..].to_owned();
    // VS Code writes `file:///c%3A/Shop`, and the others `file:///C:/Shop`. A folder may be opened in any case.
    let as_vs_code = |path: &str| format!("{}%3A{}", path[..1].to_lowercase(), &path[2..]);
    for spell in [as_vs_code as fn(&str) -> String, str::to_owned, str::to_lowercase] {
        let project = shop();
        let root = format!("file:///{}", spell(&folder(&project)));
        let uri = format!("{root}/memory/MEMORY.md");
        let mut client = Client::start_in(project, Editor::VsCode, json!([{"uri": root, "name": "shop"}]));
        let text = format!("{INDEX}- [Gone](gone.md) — About it\r\n");
        let document = json!({"uri": uri, "languageId": "markdown", "version": 1, "text": text});
        client.notify("textDocument/didOpen", json!({"textDocument": document}));
        client.wait_until(|client| client.diagnostics.get(&uri).is_some_and(|shown| !shown.is_empty()));
        let link = json!({"textDocument": {"uri": uri}, "position": {"line": 2, "character": 12}});
        let target = client.request("textDocument/definition", link).to_string().to_lowercase();
        assert!(target.contains(&client.uri("memory/pool.md").to_lowercase()), "{target}");
    }
}

#[test]
fn sarif_names_a_file_outside_the_project_by_a_whole_uri() {
    let project = shop();
    project.write(project.home_memory().join("MEMORY.md"), "[Gone](gone.md)\n");
    let report = project.run(&["check", "--home", "--format", "sarif"]).json();
    let place = &report["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], uri_of(&project.home_memory().join("MEMORY.md")));
}

#[test]
fn init_connects_an_agent_and_takes_that_back() {
    let project = shop();
    let before = project.snapshot();
    project.run(&["init", "--agent", "claude", "--yes"]).exits(0);
    assert!(project.read(".claude/settings.json").contains("memls hook"));
    assert!(!project.read("CLAUDE.md").contains('\\'));
    project.run(&["init", "--remove", "--yes"]).exits(0);
    assert_eq!(project.snapshot(), before);
}
