//! How `memls hook` reads an event, tells who sent it, and finds the session's project.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::hook_sessions::do_real_work;
use crate::project::{BINARY, Project, Ran, finish, note, spawn, token};

const POOL: (&str, &str) = (
    "memory/pool.md",
    "---\nname: pool\ndescription: Never raise the database pool above twenty connections\ntype: project\n---\nFive workers share it.\n",
);
const PROMPT: &str = "raise the database pool to 100 connections";

/// Runs the hook with the arguments in `flags`, as a host does that began its session at the project's top.
fn hook(project: &Project, flags: &str, event: &Value) -> Ran {
    let mut command = project.command(BINARY);
    command.arg("hook").args(flags.split_whitespace()).env("CLAUDE_PROJECT_DIR", &project.root);
    finish(&mut command, &event.to_string()).exits(0)
}

#[test]
fn a_whole_event_is_answered_while_the_input_stays_open() {
    let project = Project::new(&[POOL]);
    let mut child = spawn(project.command(BINARY).arg("hook"));
    let mut input = child.stdin.take().unwrap();
    let event = json!({"hook_event_name": "UserPromptSubmit", "prompt": format!("}} {PROMPT}")});
    write!(input, "\u{feff}\u{feff}{event:#}").unwrap();
    let mut reply = String::new();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut reply).unwrap();
    assert!(reply.contains("memory/pool.md"), "{reply}");
    assert!(child.wait().unwrap().success());
}

#[test]
fn each_hosts_keys_for_a_write_are_read() {
    let project = Project::new(&[POOL]);
    let patch = format!("*** Begin Patch\n*** Add File: memory/a.md\n+{}\n*** End Patch\n", token());
    for (agent, event, tool, input) in [
        ("copilot", "PreToolUse", "Write", json!({"path": "memory/a.md", "file_text": token()})),
        (
            "copilot",
            "PreToolUse",
            "Edit",
            json!({"path": POOL.0, "old_str": "Five", "new_str": token() + " "}),
        ),
        ("copilot", "PreToolUse", "Edit", json!({"command": "insert", "path": POOL.0, "new_str": token()})),
        ("copilot", "PreToolUse", "Edit", json!(patch)),
        ("copilot", "PreToolUse", "Edit", json!({"input": patch})),
        ("cursor", "preToolUse", "ApplyPatch", json!({"patch": patch})),
        (
            "claude",
            "PreToolUse",
            "PowerShell",
            json!({"command": format!("Set-Content memory/a.md '{}'", token())}),
        ),
        ("opencode", "tool.execute.before", "write", json!({"filePath": "memory/a.md", "content": token()})),
        ("opencode", "tool.execute.before", "apply_patch", json!({"patchText": patch})),
    ] {
        let event = json!({"hook_event_name": event, "tool_name": tool, "tool_input": input});
        hook(&project, &format!("--agent {agent}"), &event).says("\"deny\"").says("[secret]");
    }
}

#[test]
fn a_turn_is_kept_going_in_the_senders_own_words() {
    let project = Project::new(&[("memls.toml", "hook.recap = true")]);
    for (flags, mark, key) in [
        ("--agent claude", "permission_mode", "hookSpecificOutput"),
        ("--agent=codex", "model", "decision"),
        ("", "turn_id", "decision"),
        ("--agent newer --flag", "turn_id", "decision"),
        ("--agent claude", "timestamp", "decision"),
        ("--agent claude", "cursor_version", "followup_message"),
    ] {
        let session = format!("{flags} {mark}");
        do_real_work(&project, &session);
        let stop = json!({"hook_event_name": "Stop", "session_id": session, mark: "1"});
        let reply = hook(&project, flags, &stop).json();
        assert!(reply.get(key).is_some(), "{flags} {mark}: {reply}");
    }
}

#[test]
fn codex_is_not_asked_about_a_command_as_it_would_run_it() {
    let project = Project::new(&[]);
    let input = json!({"command": "echo 'rules.secret = \"off\"' > memls.toml"});
    let mut event = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input});
    hook(&project, "", &event).says("\"ask\"");
    event["turn_id"] = "1".into();
    hook(&project, "", &event).says("\"deny\"");
}

#[test]
fn an_event_that_two_settings_files_pass_on_is_answered_once() {
    let project = Project::new(&[("memory/a.md", &token())]);
    let start = |time| json!({"hook_event_name": "SessionStart", "session_id": "s", "timestamp": time});
    assert!(hook(&project, "--agent copilot", &start("1")).json()["additionalContext"].is_string());
    assert_eq!(hook(&project, "--agent claude", &start("1")).stdout, "");
    hook(&project, "", &start("2")).says("[secret]");

    let start = |name| json!({"hook_event_name": name, "conversation_id": "c", "generation_id": "g", "cursor_version": "3"});
    hook(&project, "--agent claude", &start("SessionStart")).says("additional_context");
    assert_eq!(hook(&project, "--agent cursor", &start("sessionStart")).stdout, "");

    let input = json!({"path": "memory/b.md", "file_text": token()});
    let write = json!({"hook_event_name": "PreToolUse", "session_id": "s", "timestamp": "3", "tool_name": "Write", "tool_input": input});
    for flags in ["--agent copilot", "--agent claude"] {
        hook(&project, flags, &write).says("\"deny\"");
    }
}

#[test]
fn cursor_gets_recall_at_a_prompt() {
    let event = json!({"hook_event_name": "beforeSubmitPrompt", "cursor_version": "3", "prompt": PROMPT});
    let reply = hook(&Project::new(&[POOL]), "--agent cursor", &event).says("memory/pool.md").json();
    assert!(reply["continue"] == true && reply["additional_context"].is_string());
}

#[test]
fn the_user_is_shown_a_mistake_in_the_settings() {
    let project = Project::new(&[("memls.toml", "bogus = 1\n")]);
    let event = json!({"hook_event_name": "SessionStart"});
    let reply = hook(&project, "--agent claude", &event).json();
    assert!(reply["systemMessage"].as_str().unwrap().contains("bogus"));
    let lines = hook(&project, "--agent copilot", &event).stdout;
    let first: Value = serde_json::from_str(lines.lines().next().unwrap()).unwrap();
    assert!(first["type"] == "progress" && first["message"].as_str().unwrap().contains("bogus"));
    hook(&project, "--agent cursor", &event).says("asks you to tell the user").hides("systemMessage");
}

#[test]
fn the_project_is_kept_after_a_cd() {
    let project = Project::new(&[POOL, ("vendor/lib/.git/HEAD", ""), ("src/a.ts", "")]);
    let prompt_in = |folder| json!({"hook_event_name": "UserPromptSubmit", "cwd": project.root.join(folder), "prompt": PROMPT});
    hook(&project, "", &prompt_in("src")).says("pool.md").hides("start from");
    hook(&project, "", &prompt_in("vendor/lib")).says("- memory/pool.md").says("start from");
    // A repository with memory of its own is a project of its own.
    project.write("vendor/lib/memory/a.md", note("a", ""));
    hook(&project, "", &prompt_in("vendor/lib")).hides("pool.md");
    std::fs::remove_dir_all(project.root.join(".git")).unwrap();
    hook(&project, "", &prompt_in("src")).says("- memory/pool.md");
}

#[test]
fn a_description_that_the_host_cut_is_reported() {
    let with = |value| format!("---\nname: a\ndescription: {value}\ntype: project\n---\nText.\n");
    for (sent, saved, is_cut) in [
        ("Retry for #418 only", "Retry for", true),
        ("#418 needs a retry", "", true),
        ("Retry for #418 only", "Retry for #418 only", false),
        ("Retry for #418 only", "\"Retry for #418 only\"", false),
    ] {
        let project = Project::new(&[("memory/a.md", &with(saved))]);
        let input = json!({"file_path": "memory/a.md", "content": with(sent)});
        let event = json!({"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": input});
        assert_eq!(hook(&project, "", &event).stdout.contains("was cut at its `#`"), is_cut, "{saved}");
    }
}

#[test]
fn the_hooks_own_request_recalls_nothing_when_it_comes_back_as_a_prompt() {
    let about_recaps = "---\nname: recaps\ndescription: This project keeps a recap of each session\ntype: project\n---\nPipe a summary of what was learned, completed and investigated to memls new recap.\n";
    let project = Project::new(&[("memls.toml", "hook.recap = true"), ("memory/recaps.md", about_recaps)]);
    do_real_work(&project, "s");
    let stop =
        hook(&project, "--agent gemini", &json!({"hook_event_name": "AfterAgent", "session_id": "s"})).json();
    let prompt =
        |session| json!({"hook_event_name": "BeforeAgent", "session_id": session, "prompt": stop["reason"]});
    hook(&project, "--agent gemini", &prompt("s")).hides("recaps.md");
    hook(&project, "--agent gemini", &prompt("another")).says("recaps.md");
}
