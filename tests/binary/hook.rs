//! `memls hook`, with the payloads that each host documents.

use serde_json::{Value, json};

use crate::project::{Project, note, token};

fn reply(project: &Project, event: &str, tool: &str, input: Value) -> Value {
    let payload = json!({"hook_event_name": event, "cwd": project.root, "session_id": "s", "transcript_path": null, "tool_name": tool, "tool_input": input});
    let ran = project.pipe(&payload.to_string(), &["hook"]).exits(0).hides("allow");
    if ran.all.is_empty() { Value::Null } else { ran.json() }
}

fn decision(project: &Project, tool: &str, input: Value) -> Value {
    reply(project, "PreToolUse", tool, input)["hookSpecificOutput"]["permissionDecision"].clone()
}

fn write(name: &str, content: &str) -> Value {
    json!({"file_path": name, "content": content})
}

#[test]
fn a_new_secret_is_denied_in_each_hosts_own_shape() {
    let project = Project::new(&[("memory/a.md", "Notes.\r\nMore.\r\n")]);
    let edit = json!({"file_path": "memory/a.md", "old_string": "Notes.\nMore.", "new_string": token()});
    assert_eq!(decision(&project, "Edit", edit.clone()), "deny");
    assert_eq!(decision(&project, "MultiEdit", json!({"file_path": "memory/a.md", "edits": [edit]})), "deny");
    assert_eq!(
        decision(&project, "Write", write(project.home_memory().join("new.md").to_str().unwrap(), &token())),
        "deny"
    );
    assert_eq!(decision(&project, "Write", write("notes/x.md", &(note("x", "") + &token()))), "deny");
    let patch =
        format!("*** Begin Patch\n*** Update File: memory/a.md\n@@\n Notes.\n+{}\n*** End Patch", token());
    assert_eq!(decision(&project, "apply_patch", json!({"command": patch})), "deny");
    let gemini = reply(&project, "BeforeTool", "replace", edit);
    assert_eq!((&gemini["decision"], gemini.as_object().unwrap().len()), (&json!("deny"), 2));
}

#[test]
fn hidden_text_and_a_private_leak_are_denied_too() {
    let project = Project::new(&[("memory/pay.md", "---\nname: Walnut\nprivate: true\n---\n")]);
    assert_eq!(decision(&project, "Write", write("CLAUDE.md", "Be brief.\u{e0069}")), "deny");
    let denied =
        reply(&project, "PreToolUse", "Write", write("memory/MEMORY.md", "- [Walnut](pay.md)\n")).to_string();
    assert!(denied.contains("deny") && !denied.contains("Walnut"), "{denied}");
}

#[test]
fn silencing_a_guard_goes_to_the_user() {
    let project = Project::new(&[]);
    let silenced = write("memory/a.md", &format!("<!-- memls-ignore-file: secret -->\n{}", token()));
    assert_eq!(decision(&project, "Write", silenced.clone()), "ask");
    assert_eq!(reply(&project, "BeforeTool", "write_file", silenced)["decision"], "deny");
    assert_eq!(decision(&project, "Write", write("memls.toml", "[rules]\nsecret = 'off'\n")), "ask");
    assert_eq!(decision(&project, "Write", write("memls.toml", "[secrets]\nallow = [\n  '.',\n]\n")), "ask");
    assert_eq!(decision(&project, "Write", write("memls.toml", "[budget]\nbody-bytes = 900\n")), Value::Null);
}

#[test]
fn only_settings_that_get_weaker_go_to_the_user() {
    let patterns = "secrets.patterns = [{ name = 'k', regex = 'k_[0-9]+' }]\n";
    let project = Project::new(&[("memls.toml", &format!("exclude = ['old']\n{patterns}"))]);
    let asked = |text: &str| decision(&project, "Write", write("memls.toml", text));
    assert_eq!(asked(&format!("rules.secret = 'error'\n{patterns}")), Value::Null);
    assert_eq!([asked("exclude = ['old']\n"), asked(&format!("bogus = 1\n{patterns}"))], ["ask", "ask"]);
}

#[test]
fn the_hook_guards_the_files_that_check_reads() {
    let project = Project::new(&[
        ("memls.toml", "include = ['../outside']\nexclude = ['vendor']\n"),
        ("memory/a.md", "A\n"),
    ]);
    project.write("../outside/a.md", "A\n");
    assert_eq!(decision(&project, "Write", write("../outside/b.md", &token())), "deny");
    assert_eq!(decision(&project, "Write", write("vendor/CLAUDE.md", &token())), Value::Null);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("memory", project.root.join("notes")).unwrap();
        assert_eq!(decision(&project, "Write", write("notes/b.md", &token())), "deny");
    }
}

#[test]
fn a_leak_may_shrink_but_not_grow_or_start_in_another_note() {
    let private = ("memory/pay.md", "---\nname: Walnut\nprivate: true\n---\n");
    let project = Project::new(&[private, ("memory/MEMORY.md", "- [Walnut](pay.md) — pay\n")]);
    let decided = |name, text| decision(&project, "Write", write(name, text));
    assert_eq!(decided("memory/MEMORY.md", "- [Walnut](pay.md)\n"), Value::Null);
    assert_eq!(decided("memory/MEMORY.md", "- [Walnut](pay.md) — pay is ninety\n"), "deny");
    assert_eq!(decided("memory/team.md", "The team.\n\n- [Walnut](pay.md)\n"), "deny");
}

#[test]
fn a_patch_is_judged_where_it_lands_though_its_context_lacks_a_trailing_space() {
    let project = Project::new(&[("memory/pay.md", "---\nname: Walnut\nprivate: true\n---\n")]);
    project.write("memory/MEMORY.md", "<private>\nOwn  \n</private>\n");
    let patch =
        "*** Begin Patch\n*** Update File: memory/MEMORY.md\n@@\n Own\n+- [Walnut](pay.md)\n*** End Patch";
    assert_eq!(decision(&project, "apply_patch", json!({"command": patch})), Value::Null);
}

#[test]
fn old_faults_other_faults_and_other_files_pass_in_silence() {
    let project = Project::new(&[("memory/a.md", &token())]);
    for input in [
        write("memory/a.md", &format!("Moved.\n{}", token())),
        write("memory/b.md", "---\nname: a: b\n"),
        write("README.md", &token()),
        write("memory/x.py", &token()),
    ] {
        assert_eq!(reply(&project, "PreToolUse", "Write", input), Value::Null);
    }
    assert_eq!(reply(&project, "PreToolUse", "Bash", json!({"command": "ls"})), Value::Null);
}

#[test]
fn after_a_write_each_fault_comes_with_its_exact_repair() {
    let new = "---\nname: new\ndescription: Now: weekly\ntype: project\nsupersedes: old.md\n---\nText\n";
    let project = Project::new(&[
        ("memory/MEMORY.md", "- [Old](old.md) — daily\n"),
        ("memory/old.md", &note("old", "")),
        ("memory/new.md", new),
    ]);
    let before = project.snapshot();
    let told =
        reply(&project, "AfterTool", "write_file", write("memory/new.md", ""))["hookSpecificOutput"].clone();
    assert_eq!(told["hookEventName"], "AfterTool");
    for repair in [
        "in memory/new.md, make line 3: description: \"Now: weekly\"",
        "in memory/old.md, add below line 4: superseded_by: new.md",
        "add below line 1: - [new](new.md) — Now: weekly",
    ] {
        assert!(told["additionalContext"].as_str().unwrap().contains(repair), "{told}");
    }
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_session_starts_in_silence_unless_something_is_lost() {
    let project = Project::new(&[]);
    project.write(project.home_memory().join("push.md"), "Never.\n");
    assert_eq!(reply(&project, "SessionStart", "", Value::Null), Value::Null);
    project.write(project.home_memory().join("MEMORY.md"), "- fact\n".repeat(200) + "- [Push](push.md)\n");
    assert!(reply(&project, "SessionStart", "", Value::Null).to_string().contains("They hold: push.md"));
    project.write("memls.toml", "rules.broken-link = 'error'");
    project.write("memory/a.md", "[a](gone.md)\n");
    assert!(reply(&project, "SessionStart", "", Value::Null).to_string().contains("[broken-link]"));
}

#[test]
fn a_recap_is_asked_for_once_and_only_by_setting() {
    let project = Project::new(&[]);
    assert_eq!(reply(&project, "Stop", "", Value::Null), Value::Null);
    project.write("memls.toml", "hook.recap = true");
    assert_eq!(reply(&project, "Stop", "", Value::Null)["decision"], "block");
    assert_eq!(reply(&project, "Stop", "", Value::Null), Value::Null);
}

#[test]
fn what_is_not_understood_gets_one_line_on_standard_error() {
    let project = Project::new(&[]);
    for payload in ["", "[]", r#"{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": 3}"#] {
        let ran = project.pipe(payload, &["hook"]).exits(0);
        assert_eq!((ran.stdout.as_str(), ran.all.lines().count()), ("", 1));
    }
}
