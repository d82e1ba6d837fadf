//! `memls hook` before a write: what it denies, what it puts to the user, and what it lets pass.
//!
//! A write that may pass gets no reply, since `allow` would skip the user's own permission prompt.

use crate::project::{BINARY, Project, finish, token};

const PRIVATE_NOTE: (&str, &str) = ("memory/pay.md", "---\nname: Walnut\nprivate: true\n---\n");

#[test]
fn claude_code_is_denied_a_new_secret() {
    let project = Project::new(&[("memory/a.md", "Notes.\r\nMore.\r\n")]);
    let printed = project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Edit",
        <  "tool_input": {"file_path": "memory/a.md", "old_string": "Notes.\nMore.", "new_string": "[TOKEN]"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- memory/a.md:1 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "MultiEdit",
        <  "tool_input": {"file_path": "memory/a.md", "edits": [{"old_string": "Notes.\nMore.", "new_string": "[TOKEN]"}]}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- memory/a.md:1 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "[HOME]/.claude/projects/[SLUG]/memory/new.md", "content": "[TOKEN]"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- [HOME]/.claude/projects/[SLUG]/memory/new.md:1 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "notes/x.md", "content": "---\nname: x\ndescription: About x\ntype: project\n---\n[TOKEN]"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- notes/x.md:6 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]
        "#,
    );
    printed.hides("allow");
}

#[test]
fn codex_and_gemini_are_denied_a_new_secret_in_their_own_shapes() {
    let project = Project::new(&[("memory/a.md", "Notes.\r\nMore.\r\n")]);
    let printed = project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "apply_patch",
        <  "tool_input": {"command": "*** Begin Patch\n*** Update File: memory/a.md\n@@\n Notes.\n+[TOKEN]\n*** End Patch"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- memory/a.md:2 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "BeforeTool", "cwd": "[ROOT]", "tool_name": "replace",
        <  "tool_input": {"file_path": "memory/a.md", "old_string": "Notes.\nMore.", "new_string": "[TOKEN]"}}
        {"decision":"deny","reason":"memls stopped this write, and nothing was saved. Write it again without:\n- memory/a.md:1 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}
        [exit 0]
        "#,
    );
    printed.hides("allow");
}

#[test]
fn hidden_text_and_a_private_leak_are_denied_too() {
    let project = Project::new(&[PRIVATE_NOTE]);
    let printed = project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "CLAUDE.md", "content": "Be brief.\udb40\udc69"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- CLAUDE.md:1 [hidden-text] Hidden here: 1 invisible tag character, which a model reads and a person cannot see. Remove it."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memory/MEMORY.md", "content": "- [Walnut](pay.md)\n"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- memory/MEMORY.md:1 [private-leak] This line shows the title or description of a private note to every session. Remove it."}}
        [exit 0]
        "#,
    );
    printed.hides("Walnut");
}

#[test]
fn silencing_a_guard_goes_to_the_user_or_is_denied_where_the_host_cannot_ask() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memory/a.md", "content": "<!-- memls-ignore-file: secret -->\n[TOKEN]"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"memls: this write weakens what guards memory.\n- memory/a.md:2 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "apply_patch",
        <  "tool_input": {"command": "*** Begin Patch\n*** Add File: memory/a.md\n+<!-- memls-ignore-file: secret -->\n+[TOKEN]\n*** End Patch"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls: this write weakens what guards memory.\n- memory/a.md:2 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>. If that is meant, the user can make the edit."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "BeforeTool", "cwd": "[ROOT]", "tool_name": "write_file",
        <  "tool_input": {"file_path": "memory/a.md", "content": "<!-- memls-ignore-file: secret -->\n[TOKEN]"}}
        {"decision":"deny","reason":"memls: this write weakens what guards memory.\n- memory/a.md:2 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>. If that is meant, the user can make the edit."}
        [exit 0]
        "#,
    );
}

#[test]
fn a_write_that_uncovers_private_text_goes_to_the_user() {
    let marked = ("memory/team.md", "Lee is on call.\n\n<private>Kim earns ninety thousand.</private>\n");
    let project = Project::new(&[PRIVATE_NOTE, marked]);
    let reply = |path: &str, content: &str| {
        let input = serde_json::json!({"file_path": path, "content": content});
        let event =
            serde_json::json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input});
        finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0)
    };
    reply("memory/pay.md", "---\nname: Walnut\n---\nMore.\n").says("\"ask\"").hides("Walnut");
    reply("memory/team.md", "Lee is on call.\n\nKim earns eighty thousand.\n").says("\"ask\"").hides("Kim");
    for (path, content) in [
        ("memory/pay.md", "---\nname: Walnut\nprivate: true\n---\nMore.\n"),
        ("memory/team.md", "Max is on call.\n\n<private>Kim earns eighty thousand.</private>\n"),
        ("memory/team.md", "Lee is on call.\n"),
    ] {
        assert_eq!(reply(path, content).stdout, "", "{content}");
    }
}

#[test]
fn new_settings_that_weaken_a_guard_go_to_the_user() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memls.toml", "content": "[rules]\nsecret = 'off'\n"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"memls: this write weakens what guards memory.\n- memls.toml changes which secrets or files are checked."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memls.toml", "content": "[secrets]\nallow = [\n  '.',\n]\n"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"memls: this write weakens what guards memory.\n- memls.toml changes which secrets or files are checked."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memls.toml", "content": "[budget]\nbody-bytes = 900\n"}}
        [exit 0]
        "#,
    );
}

#[test]
fn only_settings_that_get_weaker_go_to_the_user() {
    let settings = "exclude = ['old']\nsecrets.patterns = [{ name = 'k', regex = 'k_[0-9]+' }]\n";
    let project = Project::new(&[("memls.toml", settings)]);
    project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memls.toml", "content": "rules.secret = 'error'\nsecrets.patterns = [{ name = 'k', regex = 'k_[0-9]+' }]\n"}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memls.toml", "content": "exclude = ['old']\n"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"memls: this write weakens what guards memory.\n- memls.toml changes which secrets or files are checked."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memls.toml", "content": "secrets.paterns = [{ name = 'k', regex = 'k_[0-9]+' }]\n"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"memls: this write weakens what guards memory.\n- memls.toml changes which secrets or files are checked."}}
        [exit 0]
        "#,
    );
}

#[test]
fn the_hook_guards_the_files_that_check_reads() {
    let project = Project::new(&[
        ("memls.toml", "include = ['../outside']\nexclude = ['vendor']\n"),
        ("memory/a.md", "A\n"),
        ("../outside/a.md", "A\n"),
    ]);
    project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "../outside/b.md", "content": "[TOKEN]"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- [TEMP]/outside/b.md:1 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "vendor/CLAUDE.md", "content": "[TOKEN]"}}
        [exit 0]
        "#,
    );
}

#[cfg(unix)]
#[test]
fn a_write_through_a_link_is_judged_where_it_lands() {
    let project = Project::new(&[("memory/a.md", "A\n")]);
    std::os::unix::fs::symlink("memory", project.root.join("notes")).unwrap();
    project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "notes/b.md", "content": "[TOKEN]"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- memory/b.md:1 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]
        "#,
    );
}

#[test]
fn a_leak_may_shrink_but_not_grow_or_start_in_another_note() {
    let project = Project::new(&[PRIVATE_NOTE, ("memory/MEMORY.md", "- [Walnut](pay.md) — pay\n")]);
    let printed = project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memory/MEMORY.md", "content": "- [Walnut](pay.md)\n"}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memory/MEMORY.md", "content": "- [Walnut](pay.md) — pay is ninety\n"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- memory/MEMORY.md:1 [private-leak] This line shows the title or description of a private note to every session. Remove it."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memory/team.md", "content": "The team.\n\n- [Walnut](pay.md)\n"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- memory/team.md:3 [private-leak] This line shows the title or description of a private note to every session. Remove it."}}
        [exit 0]
        "#,
    );
    printed.hides("Walnut");
}

#[test]
fn a_patch_is_judged_where_it_lands_though_its_context_lacks_a_trailing_space() {
    let project = Project::new(&[PRIVATE_NOTE, ("memory/MEMORY.md", "<private>\nOwn  \n</private>\n")]);
    project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "apply_patch",
        <  "tool_input": {"command": "*** Begin Patch\n*** Update File: memory/MEMORY.md\n@@\n Own\n+- [Walnut](pay.md)\n*** End Patch"}}
        [exit 0]
        "#,
    );
}

#[test]
fn old_faults_other_faults_and_other_files_pass_in_silence() {
    let project = Project::new(&[("memory/a.md", &token())]);
    let printed = project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memory/a.md", "content": "Moved.\n[TOKEN]"}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memory/b.md", "content": "---\nname: a: b\n"}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "README.md", "content": "[TOKEN]"}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "memory/x.py", "content": "[TOKEN]"}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Bash",
        <  "tool_input": {"command": "ls"}}
        [exit 0]
        "#,
    );
    printed.hides("allow");
}

#[cfg(unix)]
#[test]
fn a_write_to_the_real_path_of_linked_memory_is_judged() {
    let project = Project::new(&[("notes/a.md", "A\n"), ("docs/rules.md", "A\n"), (".claude/keep", "")]);
    std::os::unix::fs::symlink("../notes", project.root.join(".claude/memory")).unwrap();
    std::os::unix::fs::symlink("docs/rules.md", project.root.join("CLAUDE.md")).unwrap();
    project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "notes/new/b.md", "content": "[TOKEN]"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- .claude/memory/new/b.md:1 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "docs/rules.md", "content": "[TOKEN]"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- CLAUDE.md:1 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Write",
        <  "tool_input": {"file_path": "docs/other.md", "content": "[TOKEN]"}}
        [exit 0]
        "#,
    );
}

#[test]
fn a_new_comment_over_an_old_secret_goes_to_the_user_and_an_old_comment_does_not() {
    let ignored = format!("<!-- memls-ignore: secret -->\nUse {}\n", token());
    let project = Project::new(&[("memory/a.md", &format!("Use {}\n", token())), ("memory/b.md", &ignored)]);
    project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Edit",
        <  "tool_input": {"file_path": "memory/a.md", "old_string": "Use", "new_string": "<!-- memls-ignore: secret -->\nUse"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"memls: this write weakens what guards memory.\n- memory/a.md:2 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]

        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Edit",
        <  "tool_input": {"file_path": "memory/b.md", "old_string": "Use", "new_string": "Take"}}
        [exit 0]
        "#,
    );
}

#[test]
fn a_secret_is_denied_in_a_note_that_is_past_a_limit() {
    let project = Project::new(&[("memory/a.md", &format!("---\nlog: {}\n---\nEnd\n", "x".repeat(70_000)))]);
    project.transcript(
        r#"
        $ memls hook
        < {"hook_event_name": "PreToolUse", "cwd": "[ROOT]", "tool_name": "Edit",
        <  "tool_input": {"file_path": "memory/a.md", "old_string": "End", "new_string": "[TOKEN]"}}
        {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"memls stopped this write, and nothing was saved. Write it again without:\n- memory/a.md:4 [secret] a secret (github-token); say where it is kept, or write <REDACTED:github-token>."}}
        [exit 0]
        "#,
    );
}

#[test]
fn a_secret_is_denied_in_whatever_an_instruction_file_imports() {
    let project = Project::new(&[
        ("CLAUDE.md", "@docs/list.txt\n"),
        ("docs/list.txt", "@deep.md\n"),
        ("pkg/CLAUDE.md", "@../shared/new.md\n"),
    ]);
    for (path, is_denied) in
        [("docs/list.txt", true), ("docs/deep.md", true), ("shared/new.md", true), ("docs/other.md", false)]
    {
        let input = serde_json::json!({"file_path": path, "content": token()});
        let payload = serde_json::json!({"hook_event_name": "PreToolUse", "cwd": project.root, "tool_name": "Write", "tool_input": input});
        assert_eq!(
            crate::project::finish(project.command(crate::project::BINARY).arg("hook"), &payload.to_string())
                .stdout
                .contains("deny"),
            is_denied,
            "{path}"
        );
    }
}

#[test]
fn serenas_memory_tools_are_guarded_like_the_hosts_own() {
    let old = format!("Log in with {}.\n", token());
    let project =
        Project::new(&[(".serena/project.yml", ""), (".serena/memories/db/old.md", &old), ("src/a.rs", "")]);
    let reply = |tool: &str, input: serde_json::Value| {
        let event = serde_json::json!({"hook_event_name": "PreToolUse", "cwd": project.root.join("src"),
            "tool_name": format!("mcp__serena__{tool}"), "tool_input": input});
        finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0)
    };
    for key in ["memory_name", "memory_file_name"] {
        reply("write_memory", serde_json::json!({key: "db/new", "content": old}))
            .says("deny")
            .says("db/new.md:1");
        reply("write_memory", serde_json::json!({key: "db/new.md", "content": "Twenty."})).hides("deny");
    }
    let edit = |needle: &str, repl: &str| {
        reply("edit_memory", serde_json::json!({"memory_name": "db/old", "needle": needle, "repl": repl}))
    };
    edit("Log in", "Sign in").hides("deny");
    edit("Log.*?in", &token().replace("aB3", "zZ9")).says("deny");
}

#[test]
fn a_secret_that_a_command_would_write_into_memory_is_stopped() {
    let project = Project::new(&[("memory/a.md", &format!("Old {}\n", token()))]);
    for (script, is_stopped) in [
        ("cat > memory/b.md <<'EOF'\nKey TOKEN\nEOF", true),
        ("cd memory && echo 'Key TOKEN' >> b.md", true),
        ("printf '%s\\n' TOKEN | tee -a CLAUDE.md", true),
        ("echo More. >> memory/a.md", false),
        ("echo KEY=TOKEN > .env", false),
        ("grep -c TOKEN memory/a.md", false),
    ] {
        let input = serde_json::json!({"command": script.replace("TOKEN", &token())});
        let event =
            serde_json::json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input});
        let reply = finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0).stdout;
        assert_eq!(reply.contains("\"deny\""), is_stopped, "{script}: {reply}");
    }
}
