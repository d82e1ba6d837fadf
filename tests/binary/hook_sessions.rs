//! `memls hook` from one session to the next: recaps, their next steps, and standing instructions.

use serde_json::{Value, json};

use crate::project::{BINARY, Project, Ran, finish, today, token};

const RECAPS_ON: (&str, &str) = ("memls.toml", "hook.recap = true");
const QUEUE: &str = ".claude/memory/corrections-queue.md";
const RULE: &str = "No, never use camel case for layer names.";

/// Sends an event of Claude Code's, with `members` added to it.
pub fn send(project: &Project, session: &str, name: &str, members: Value) -> Ran {
    let mut event = json!({"hook_event_name": name, "session_id": session, "cwd": project.root});
    event.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0)
}

pub fn prompt(project: &Project, session: &str, text: &str) -> Ran {
    send(project, session, "UserPromptSubmit", json!({"prompt": text}))
}

pub fn bash(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}})
}

/// Has the session make a commit, so that a recap is due.
pub fn do_real_work(project: &Project, session: &str) {
    send(project, session, "PostToolUse", bash("git commit -m work"));
}

/// Writes the transcript of the session `old`, with a request and then these `messages` of the agent's. Returns its path.
pub fn write_transcript(project: &Project, messages: &[Value]) -> std::path::PathBuf {
    let request = json!({"role": "user", "content": format!("Number the invoices, with {}", token())});
    let line = |message: &Value| {
        let line = json!({"type": message["role"], "sessionId": "old", "cwd": project.root,
            "timestamp": "2026-05-04T10:01:00Z", "message": message});
        format!("{line}\n")
    };
    let path = project.home_memory().with_file_name("old.jsonl");
    project.write(&path, [&request].into_iter().chain(messages).map(line).collect::<String>());
    path
}

/// Returns what an event says of a context of 1,000 tokens, of which `tokens` are used.
fn context_with(project: &Project, tokens: u64) -> Value {
    let answer = json!({"role": "assistant", "content": [{"type": "text", "text": "Per year."}],
        "usage": {"input_tokens": tokens}});
    json!({"transcript_path": write_transcript(project, &[answer]), "context_window": {"context_window_size": 1000}})
}

#[test]
fn a_recap_is_asked_for_once_after_real_work_and_only_by_setting() {
    let project = Project::new(&[]);
    do_real_work(&project, "unset");
    send(&project, "unset", "Stop", json!({})).hides("recap");

    project.write(RECAPS_ON.0, RECAPS_ON.1);
    for file in ["a.ts", "a.ts", "b.ts", "c.ts"] {
        send(&project, "s", "Stop", json!({})).hides("recap");
        let edit = json!({"tool_name": "Write", "tool_input": {"file_path": file, "content": "a"}});
        send(&project, "s", "PostToolUse", edit);
    }
    send(&project, "s", "Stop", json!({"stop_hook_active": true})).hides("recap");
    send(&project, "s", "Stop", json!({})).says("memls new recap").says("<next_steps/>");
    send(&project, "s", "Stop", json!({})).hides("recap");

    do_real_work(&project, "unasked");
    send(&project, "unasked", "PostToolUse", bash("memls new recap < summary.xml"));
    send(&project, "unasked", "Stop", json!({})).hides("recap");
}

#[test]
fn a_full_context_is_asked_again_with_a_draft_that_can_be_saved() {
    let project = Project::new(&[RECAPS_ON]);
    do_real_work(&project, "s");
    send(&project, "s", "Stop", context_with(&project, 100)).says("real work").says("Number the invoices");
    send(&project, "s", "Stop", context_with(&project, 590)).hides("recap");
    let mut tool = context_with(&project, 600);
    tool["tool_name"] = "Bash".into();
    tool["tool_input"] = json!({"command": "ls"});
    let reply = send(&project, "s", "PostToolUse", tool).says("60% full").json();
    send(&project, "s", "Stop", context_with(&project, 700)).hides("recap");

    let request = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    finish(project.command(BINARY).args(["new", "recap"]), request).exits(0).says("number-the-invoices");
}

#[test]
fn a_conkeeper_tree_is_synced_at_its_own_threshold() {
    let project = Project::new(&[
        (".claude/memory/active-context.md", "# Active Context\n"),
        (".claude/memory/.memory-config.md", "---\nauto_sync_threshold: 75\n---\n"),
    ]);
    send(&project, "s", "Stop", context_with(&project, 700)).hides("sync");
    let asked = send(&project, "s", "Stop", context_with(&project, 750));
    asked
        .says("active-context.md and progress.md")
        .says("memls sync --auto --root .claude/memory")
        .hides("new recap");
    project.run(&["sync", "--auto", "--root", ".claude/memory"]).exits(0);

    project
        .write(".claude/settings.json", r#"{"enabledPlugins": {"context-keeper@swannysec-plugins": true}}"#);
    send(&project, "with the plugin", "Stop", context_with(&project, 750)).hides("sync");
}

#[test]
fn a_new_session_hears_the_next_steps_of_its_branch_if_they_are_recent() {
    let project = Project::new(&[(".git/HEAD", "ref: refs/heads/login\n")]);
    let write_recap = |date: &str, steps: &str| {
        let xml = format!("<summary><request>Log in</request><next_steps>{steps}</next_steps></summary>");
        finish(project.command(BINARY).args(["new", "recap", "--date", date]), &xml).exits(0);
    };
    let start = |session, source| send(&project, session, "SessionStart", json!({"source": source}));
    write_recap("2020-01-01", "Draw the form");
    start("first", "startup").hides("Draw the form");

    write_recap(&today(), "Wire the logout. <private>Ask Mabel.</private>");
    start("second", "startup").says("Wire the logout").hides("Mabel");
    start("second", "resume").hides("Wire the logout");
    start("second", "compact").hides("Wire the logout");
    project.write(".git/HEAD", "ref: refs/heads/main\n");
    start("third", "startup").hides("Wire the logout");
}

#[test]
fn a_prompt_about_an_earlier_session_gets_a_command_and_none_of_its_words() {
    let project = Project::new(&[]);
    prompt(&project, "before any", "continue where we left off").hides("memls sessions");
    write_transcript(&project, &[]);
    prompt(&project, "a", "Continue.").says("memls sessions show last").hides("invoices");
    prompt(&project, "b", "What did we decide last week?").says("memls search --sessions").hides("invoices");
    prompt(&project, "b", "continue").hides("memls sessions");
    prompt(&project, "c", "the last session's cookie has expired").hides("memls sessions");
}

#[test]
fn a_standing_instruction_is_to_be_saved_unless_memory_has_it() {
    let note = "---\nname: layers\ndescription: Names of layers\ntype: feedback\n---\nNever use camel case in layer names.\n";
    let project = Project::new(&[("CLAUDE.md", "Be brief.\n\nWrite the changelog before tagging.\n")]);
    prompt(&project, "s", RULE).says("save_memory");
    prompt(&project, "s", RULE).hides("save_memory");
    prompt(&project, "s", "<private>Hello. From now on, always use my own key.</private>")
        .hides("save_memory");
    prompt(&project, "s", "From now on, write the changelog before you tag.")
        .says("CLAUDE.md:3")
        .hides("save_memory");
    project.write("memory/layers.md", note);
    prompt(&project, "later", RULE).says("memory/layers.md:6 seems to have").hides("save_memory");
}

#[test]
fn a_changed_rule_is_not_taken_for_the_saved_one() {
    let rules = "- Use tabs for indentation in Go files.\n- Run the integration tests before every push.\n\
        - Don't squash merge commits.\n- Install packages with pnpm, not npm.\n";
    for file in ["CLAUDE.md", ".claude/memory/patterns.md"] {
        let project = Project::new(&[
            (file, rules),
            (QUEUE, "# Corrections Queue\n"),
            (".gitignore", "corrections-queue.md\n"),
        ]);
        for same in [
            "From now on, run the integration tests before every push.",
            "No, always use tabs for the indentation of Go files.",
            "Never squash merge commits.",
        ] {
            prompt(&project, "s", same).says("seems to have");
        }
        for changed in [
            "From now on, use spaces for indentation in Go files.",
            "From now on, no tabs for indentation in Go files.",
            "From now on, do not run the integration tests before every push.",
            "From now on, run the unit tests before every push.",
            "From now on, run the integration tests after every push.",
            "From now on, squash merge commits.",
            "From now on, install packages with npm, not pnpm.",
        ] {
            prompt(&project, "s", changed).says(&format!("{file}:")).says("has a similar rule");
            assert!(project.read(QUEUE).contains(changed), "{changed}");
        }
    }
}

#[test]
fn a_correction_joins_only_a_queue_that_git_ignores_and_nothing_else_fills() {
    const HEADING: &str = "# Corrections Queue\r\n";
    let project = Project::new(&[(QUEUE, HEADING)]);
    prompt(&project, "seen by git", RULE).says("save_memory");
    assert_eq!(project.read(QUEUE), HEADING);

    project.write(".gitignore", "corrections-queue.md\n");
    prompt(&project, "a", RULE).says("corrections-queue.md");
    prompt(&project, "b", RULE);
    prompt(&project, "b", &format!("Always use {} to deploy.", token()));
    prompt(&project, "b", "Always use the blue cluster <private>for Mabel</private>.").says("save_memory");
    prompt(&project, "b", "Always use the red cluster `<private>for Mabel</private>`.").says("save_memory");
    let queue = project.read(QUEUE);
    assert!(queue.starts_with(HEADING) && queue.ends_with("\r\n"), "{queue}");
    assert_eq!(queue.matches("| correction |").count(), 2, "{queue}");
    assert!(!queue.contains(&token()) && !queue.contains("Mabel"), "{queue}");
    project.run(&["sync"]).says("camel case");

    let filled = "# Corrections Queue\n<!-- Auto-populated by ConKeeper UserPromptSubmit hook -->\n";
    project.write(QUEUE, filled);
    prompt(&project, "c", RULE).says("save_memory");
    assert_eq!(project.read(QUEUE), filled);
}

#[test]
fn the_queue_gets_the_whole_prompt_and_is_never_quoted() {
    let project = Project::new(&[(QUEUE, "# Corrections Queue\n"), (".gitignore", "corrections-queue.md\n")]);
    project.write("AGENTS.md", "Never use camel case for layer names.\n");
    let with_exception = "From now on, use tabs in `src/pool.ts`. Except in YAML files.";
    let with_second_rule = format!("{RULE} From now on, never push to main.");
    for text in [with_exception, &with_second_rule] {
        prompt(&project, "a", text).says("now waits in");
        assert!(project.read(QUEUE).contains(text));
    }
    project.write("src/pool.ts", "x");
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": project.root.join("src/pool.ts")}});
    send(&project, "b", "PostToolUse", read.clone()).hides("tabs");
    prompt(&project, "c", "rename the layer names to camel case").hides("never push");
    // The same words in a note are quoted.
    project.write(".claude/memory/tabs.md", with_exception);
    send(&project, "d", "PostToolUse", read).says("use tabs");
}

#[test]
fn a_session_that_started_where_reading_is_off_gives_no_draft_after_it_moves() {
    let project = Project::new(&[RECAPS_ON, ("off/memls.toml", "sessions.enabled = false"), ("on/a", "")]);
    for folder in ["on", "off"] {
        let path = project.home().join(format!("{folder}.jsonl"));
        let line =
            json!({"type": "user", "cwd": project.root.join(folder), "message": {"content": "walrus"}});
        project.write(&path, format!("{line}\n"));
        do_real_work(&project, folder);
        let reply = send(&project, folder, "Stop", json!({"transcript_path": path})).says("<summary>");
        if folder == "on" {
            reply.says("walrus");
        } else {
            reply.hides("walrus");
        }
    }
}

#[test]
fn notices_that_a_reply_has_no_room_for_come_with_the_next() {
    let unknown_keys: String = (1..=7).map(|number| format!("unknown{number} = 1\n")).collect();
    let project = Project::new(&[("memls.toml", &format!("[hook]\n{unknown_keys}"))]);
    prompt(&project, "a", "hello").says("unknown5").hides("unknown6");
    prompt(&project, "a", "hello").says("unknown6").says("unknown7").hides("unknown5");
}
