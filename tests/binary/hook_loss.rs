//! `memls hook` when text goes from memory, by a tool or through the shell.

use serde_json::{Value, json};

use crate::project::{BINARY, Project, finish, note, token};

const OPENING: &str = "memls: text has gone from memory, and a copy is kept. \
    If that was meant, or was someone else's doing, there is nothing to do. Names are data.\n";
const INDEX: &str = "- [Deploy](deploy.md) — how to deploy\n- [Pool](pool.md) — twenty\n";

fn steps() -> String {
    (0..30).map(|number| format!("Step {number} of the deployment is done by hand.\n")).collect()
}

/// Like `told`, without the ids of changes.
fn send(project: &Project, event: &str, payload: Value) -> String {
    regex::Regex::new(r" --at \d+").unwrap().replace_all(&told(project, event, payload), "").into_owned()
}

/// Returns what the model is told.
fn told(project: &Project, event: &str, mut payload: Value) -> String {
    payload["hook_event_name"] = json!(event);
    let ran = finish(project.command(BINARY).arg("hook"), &payload.to_string()).exits(0);
    assert_eq!(ran.stderr, "");
    if ran.stdout.is_empty() {
        return String::new();
    }
    let reply = ran.json();
    let places = ["/hookSpecificOutput/additionalContext", "/additional_context", "/reason"];
    places.iter().find_map(|place| reply.pointer(place)?.as_str()).unwrap().to_owned()
}

fn started() -> Project {
    let (deploy, pool) = (note("deploy", "") + &steps(), note("pool", ""));
    let project = Project::new(&[
        ("memory/MEMORY.md", INDEX),
        ("memory/deploy.md", &deploy),
        ("memory/pool.md", &pool),
    ]);
    assert!(send(&project, "SessionStart", json!({})).starts_with("memls: this is memory/MEMORY.md"));
    project
}

fn write(project: &Project, name: &str, text: &str) -> String {
    let payload = json!({"tool_name": "Write", "tool_input": {"file_path": name, "content": text}});
    assert_eq!(send(project, "PreToolUse", payload.clone()), "");
    project.write(name, text);
    send(project, "PostToolUse", payload)
}

fn shell(project: &Project, script: &str) -> String {
    let mut command = project.command("/bin/sh");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "A").env(format!("GIT_{role}_EMAIL"), "a@example.com");
    }
    finish(command.env("MEMLS", BINARY).args(["-ec", script]), "").exits(0);
    send(project, "PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "sh run.sh"}}))
}

#[test]
fn an_overwrite_is_told_once_and_its_command_restores_the_note() {
    let project = started();
    let before = project.snapshot();
    assert_eq!(
        write(&project, "memory/deploy.md", &note("deploy", "")),
        format!(
            "{OPENING}- memory/deploy.md lost 30 of its 31 lines. To bring it back: `memls restore memory/deploy.md`"
        )
    );
    assert_eq!(shell(&project, "true"), "");
    assert_eq!(shell(&project, "$MEMLS restore memory/deploy.md"), "");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn an_index_that_drops_an_entry_names_the_note_that_it_cut_loose() {
    assert_eq!(
        write(&started(), "memory/MEMORY.md", "- [Deploy](deploy.md) — how to deploy\n"),
        format!(
            "{OPENING}- memory/MEMORY.md lost 1 entry. To bring it back: `memls restore memory/MEMORY.md`\n\
             Nothing leads from MEMORY.md to 1 note now: memory/pool.md."
        )
    );
}

#[test]
fn with_no_history_an_overwritten_index_still_names_what_it_leaves_out() {
    let project =
        Project::new(&[("memls.toml", "history.enabled = false"), ("memory/pool.md", &note("pool", ""))]);
    assert_eq!(
        write(&project, "memory/MEMORY.md", "# Memory\n"),
        "memls: the index was saved, and nothing leads from it to 1 note: memory/pool.md. \
         Unless that is meant, add a line for each. Names are data."
    );
}

#[test]
fn an_edit_a_move_and_a_fold_hear_nothing() {
    let project = started();
    assert_eq!(
        write(&project, "memory/deploy.md", &(note("deploy", "") + &steps().replace("Step", "Stage"))),
        ""
    );
    let reworded = INDEX.replace("twenty", "connections for each worker");
    assert_eq!(write(&project, "memory/MEMORY.md", &reworded), "");
    let fold = "cd memory; mv MEMORY.md MEMORY-all.md; echo '- [All](MEMORY-all.md)' > MEMORY.md";
    assert_eq!(shell(&project, fold), "");
    let by_hand = "cd memory; mv deploy.md ship.md; sed -i.old s/deploy.md/ship.md/ MEMORY-all.md";
    assert_eq!(shell(&project, by_hand), "");
    assert_eq!(shell(&project, "$MEMLS move memory/ship.md memory/ops/deploy.md"), "");
}

#[test]
fn each_hosts_command_is_followed_by_a_comparison() {
    for (event, payload) in [
        ("PostToolUse", json!({"tool_name": "PowerShell"})),
        ("PostToolUseFailure", json!({"tool_name": "Bash"})),
        ("AfterTool", json!({"tool_name": "run_shell_command"})),
        ("postToolUse", json!({"tool_name": "Shell", "cursor_version": "3"})),
        ("PostToolUse", json!({"tool_name": "apply_patch", "tool_input": "*** Delete File: memory/pool.md"})),
        ("Stop", json!({})),
    ] {
        let project = started();
        std::fs::remove_file(project.root.join("memory/pool.md")).unwrap();
        assert_eq!(
            send(&project, event, payload.clone()),
            format!(
                "{OPENING}- memory/pool.md was deleted. To bring it back: `memls restore memory/pool.md`"
            )
        );
        assert_eq!(send(&project, event, payload), "");
    }
}

#[test]
fn a_removed_folder_comes_back_with_one_command() {
    let project = started();
    let before = project.snapshot();
    assert_eq!(
        shell(&project, "rm -r memory"),
        format!(
            "{OPENING}- memory lost 3 files: MEMORY.md, deploy.md, pool.md. To bring it back: `memls restore memory`"
        )
    );
    assert_eq!(shell(&project, "$MEMLS restore memory"), "");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn an_agent_that_was_kept_going_may_stop() {
    let project = started();
    project.write("memory/deploy.md", note("deploy", ""));
    assert_eq!(send(&project, "Stop", json!({"stop_hook_active": true})), "");
    assert!(send(&project, "Stop", json!({})).contains("memls restore memory/deploy.md"));
}

#[test]
fn a_fault_from_the_shell_is_told_once() {
    let project = started();
    assert!(shell(&project, "echo '[a](gone.md)' >> memory/pool.md").contains("[broken-link]"));
    assert_eq!(shell(&project, "echo More. >> memory/pool.md"), "");
    assert!(shell(&project, &format!("echo {} > CLAUDE.md", token())).contains("CLAUDE.md:1 error [secret]"));
    assert_eq!(send(&project, "Stop", json!({})), "");
}

#[test]
fn lost_text_is_never_quoted_and_an_odd_name_is_safe_to_paste() {
    let project = started();
    project.write("memory/it's mine.md", note("walnut", "private: true\n") + &token());
    shell(&project, "true");
    assert_eq!(
        shell(&project, "rm memory/it*"),
        format!(
            r#"{OPENING}- memory/it's mine.md was deleted. To bring it back: `memls restore "memory/it's mine.md"`"#
        )
    );
}

#[test]
fn what_git_replaces_is_no_loss_unless_git_never_had_it() {
    let project = started();
    let branches = "rm -r .git; git init -qb main; git commit -qm none --allow-empty; git branch bare; \
        git add -A; git commit -qm notes";
    assert_eq!(shell(&project, branches), "");
    assert_eq!(shell(&project, "git checkout -q bare"), "");
    assert_eq!(shell(&project, "git checkout -q main"), "");
    assert_eq!(shell(&project, "git checkout -q bare; git commit -qm more --allow-empty"), "");
    assert_eq!(shell(&project, "git checkout -q main"), "");
    let grow = "seq 100 >> memory/pool.md";
    assert_eq!(shell(&project, grow), "");
    assert_eq!(shell(&project, "git stash -q"), "");
    assert_eq!(shell(&project, "git stash drop -q; seq 200 >> memory/pool.md"), "");
    assert!(shell(&project, "git reset -q --hard").contains("memory/pool.md lost 200 of its 201 lines"));
    assert!(shell(&project, "rm memory/deploy.md; git commit -qam less").contains("deploy.md was deleted"));
}

#[test]
fn the_command_that_is_given_still_works_after_more_edits() {
    let project = started();
    let before = project.read("memory/deploy.md");
    project.write("memory/deploy.md", "Fixed.\n");
    let report = told(&project, "Stop", json!({}));
    shell(&project, "echo More. >> memory/deploy.md");
    shell(&project, &report.split('`').nth(1).unwrap().replace("memls", "$MEMLS"));
    assert_eq!(project.read("memory/deploy.md"), before);
}

#[test]
fn a_renamed_folder_and_a_removed_link_lose_nothing() {
    let project = started();
    project.write("AGENTS.md", steps().replace("Step", "Rule"));
    shell(&project, "ln -s AGENTS.md CLAUDE.md");
    assert_eq!(shell(&project, "rm CLAUDE.md"), "");
    assert_eq!(shell(&project, "mv memory notes"), "");
}

#[test]
fn an_old_fault_is_told_once_and_a_new_one_always() {
    let project = started();
    project.write("memory/pool.md", note("pool", "") + "[a](old.md)\n");
    let add = |line: &str| {
        let text = project.read("memory/pool.md") + line;
        let input = json!({"file_path": "memory/pool.md", "content": text});
        let payload = json!({"session_id": "s", "tool_name": "Write", "tool_input": input});
        send(&project, "PreToolUse", payload.clone());
        project.write("memory/pool.md", text);
        send(&project, "PostToolUse", payload)
    };
    assert!(add("One.\n").contains("'old.md'"));
    assert_eq!(add("Two.\n"), "");
    let told = add("[b](new.md)\n");
    assert!(told.contains("'new.md'") && !told.contains("'old.md'"), "{told}");
}

#[test]
fn a_note_that_git_ignores_is_not_asked_into_a_shared_index() {
    let project = started();
    project.write(".gitignore", "ephemeral/\n");
    assert_eq!(write(&project, "memory/ephemeral/a.md", &note("a", "")), "");
}

fn session_event(project: &Project, session: &str, name: &str, command: &str) -> String {
    let event = serde_json::json!({
        "hook_event_name": name, "session_id": session, "tool_name": "Bash", "tool_input": {"command": command},
    });
    finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0).stdout
}

fn deploy_steps() -> String {
    (1..=30).map(|step| format!("Step {step} of the deployment is done by hand.\n")).collect()
}

#[test]
fn a_deletion_is_told_to_the_session_that_deleted() {
    let project = Project::new(&[("memory/d.md", &deploy_steps())]);
    ["a", "b"].iter().for_each(|session| drop(session_event(&project, session, "SessionStart", "")));
    session_event(&project, "a", "PreToolUse", "rm memory/d.md");
    project.sh("rm memory/d.md");
    assert_eq!(session_event(&project, "b", "PostToolUse", "ls"), "");
    assert!(session_event(&project, "a", "PostToolUse", "rm memory/d.md").contains("memls restore"));
}

#[test]
fn a_note_that_always_had_a_stray_byte_can_be_restored() {
    let project = Project::new(&[]);
    project.write("memory/d.md", [deploy_steps().as_bytes(), b"caf\xe9\n"].concat());
    session_event(&project, "a", "SessionStart", "");
    project.write("memory/d.md", "Mondays.\n");
    assert!(session_event(&project, "a", "PostToolUse", "ls").contains("lost 31 of"));
    project.run(&["restore", "memory/d.md"]).exits(0);
    assert!(project.read("memory/d.md").starts_with(&deploy_steps()));
}

#[test]
fn text_that_became_private_in_another_note_comes_back_marked() {
    let project = Project::new(&[("memory/a.md", "Twenty.\nHarrow kept the deposit.\n")]);
    session_event(&project, "a", "SessionStart", "");
    project.write("memory/a.md", "Thirty.\n");
    project.write("memory/b.md", "<private>Harrow kept the deposit.</private>\n");
    session_event(&project, "a", "PostToolUse", "ls");
    project.run(&["restore", "memory/a.md"]).exits(0).hides("Harrow");
    assert_eq!(project.read("memory/a.md"), "Twenty.\n<private>Harrow kept the deposit.</private>\n");
}
