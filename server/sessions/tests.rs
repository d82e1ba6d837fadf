//! Each host's reader on a small transcript, the mask, the summary and the bookmark.
#![allow(clippy::disallowed_methods, reason = "the tests write transcripts")]

use std::io::Write;

use serde_json::{Value, json};

use super::formats::FORMATS;
use super::lines::{Bookmark, MAX_LINE_BYTES};
use super::session::ContextUse;
use super::transcript::{Transcript, read_in_every_format};
use super::{Event, ProjectSessions, Session, Summary};
use crate::disk::Disk;
use crate::host::by_name;
use crate::secrets::Scanner;
use crate::workspace::Layout;

pub(super) fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub(super) fn read(host: &str, text: &str) -> Session {
    read_in_every_format(text.as_bytes()).into_iter().find(|session| session.host.name == host).unwrap()
}

/// Returns a line for each turn.
pub(super) fn outline(session: &Session) -> Vec<String> {
    let line = |event: &Event| match event {
        Event::Message { speaker, text } => format!("{}: {text}", speaker.name()),
        Event::Command { script, outcome, .. } => format!("$ {script}: {outcome:?}"),
        Event::Read(path) => format!("read {}", path.display()).replace('\\', "/"),
        Event::Changed(path) => format!("changed {}", path.display()).replace('\\', "/"),
        Event::Commit(text) => format!("commit {text}"),
        Event::Compaction => "compaction".to_owned(),
    };
    session.turns.iter().map(|turn| line(&turn.event)).collect()
}

pub(super) fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "cwd": "/shop", "gitBranch": "main", "message": {"content": content.into()}})
}

pub(super) fn agent(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

/// Returns Claude Code's two lines for a tool's call. The result is an error if it starts like one.
pub(super) fn tool(name: &str, input: Value, output: &str) -> String {
    let is_error =
        ["Exit code", "The user doesn't", "<tool_use_error>"].iter().any(|it| output.starts_with(it));
    jsonl(&[
        json!({"type": "assistant", "message": {"content": [{"id": "t", "name": name, "input": input}]}}),
        user(json!([{"tool_use_id": "t", "content": output, "is_error": is_error}])),
    ])
}

pub(super) fn bash(command: &str, output: &str) -> String {
    tool("Bash", json!({"command": command}), output)
}

#[test]
fn claude_code_gives_what_was_said_and_done() {
    let refusal =
        "The user doesn't want to proceed with this tool use. To tell you how, the user said:\nNever force";
    let text = [
        jsonl(&[user("Number the invoices"), json!({"type": "new-kind", "message": 3})]),
        tool("Read", json!({"file_path": "src/tax.ts"}), "contents"),
        tool("Edit", json!({"file_path": "/shop/a.ts", "new_string": "b"}), "<tool_use_error>Not found"),
        tool("Write", json!({"file_path": "/shop/b.ts", "content": "b"}), "ok"),
        bash("make", "Exit code 2"),
        bash("git push -f", refusal),
        bash("git commit -m x", "[main (root-commit) 9843002] Number them\n 1 file changed"),
        jsonl(&[
            json!({"type": "attachment", "attachment": {"commandMode": "prompt", "prompt": "Per year"}}),
            json!({
                "type": "user",
                "message": {"content": [{"tool_use_id": "q", "content": "User has answered your questions: …"}]},
                "toolUseResult": {"answers": {"With gaps?": "No"}},
            }),
            json!({"type": "system", "subtype": "compact_boundary"}),
            json!({"type": "assistant", "message": {"content": "Done", "usage": {"input_tokens": 2, "cache_read_input_tokens": 40}}}),
        ]),
    ];
    let session = read("claude", &text.concat());
    let expected = [
        "user: Number the invoices",
        "read /shop/src/tax.ts",
        "changed /shop/b.ts",
        "$ make: Failed",
        "$ git push -f: NotRun",
        "user: Never force",
        "$ git commit -m x: Succeeded",
        "commit 9843002 Number them",
        "user: Per year",
        "agent: With gaps?",
        "user: No",
        "compaction",
        "agent: Done",
    ];
    assert_eq!(outline(&session), expected);
    assert_eq!(session.context, Some(ContextUse { tokens: 42, limit: None }));
}

#[test]
fn what_claude_code_writes_in_the_users_name_is_left_out() {
    let flagged = |flag: &str| json!({"type": "user", flag: true, "message": {"content": "injected"}});
    let lines = [
        flagged("isMeta"),
        flagged("isCompactSummary"),
        flagged("isSidechain"),
        user("<command-name>/clear</command-name>"),
        user("<local-command-stdout>injected</local-command-stdout>"),
        user("<bash-stdout>injected</bash-stdout>"),
        user("[Request interrupted by user]"),
        user("Stop hook feedback:\ninjected"),
        user("<task-notification>injected</task-notification>"),
        json!({"type": "assistant", "message": {"model": "<synthetic>", "content": "API Error"}}),
        user(json!([{"text": "<ide_selection>injected</ide_selection>"}, {"text": "Fix <b>this</b>"}])),
        user(
            "<command-message>x</command-message><command-name>/review</command-name><command-args>it</command-args>",
        ),
    ];
    assert_eq!(outline(&read("claude", &jsonl(&lines))), ["user: Fix <b>this</b>", "user: /review it"]);
}

#[test]
fn codex_gives_each_message_once_and_follows_a_slow_command() {
    let item = |payload: Value| json!({"type": "response_item", "payload": payload});
    let said =
        |role: &str, text: &str| item(json!({"type": "message", "role": role, "content": [{"text": text}]}));
    let call = |id: &str, name: &str, arguments: Value| {
        item(
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()}),
        )
    };
    let output =
        |id: &str, text: &str| item(json!({"type": "function_call_output", "call_id": id, "output": text}));
    let patch = "*** Begin Patch\n*** Add File: b.txt\n+x\n*** End Patch\n";
    let counts = json!({"last_token_usage": {"total_tokens": 5}, "model_context_window": 9});
    let lines = [
        json!({"type": "session_meta", "payload": {"id": "c0de", "cwd": "/shop", "git": {"branch": "fix"}}}),
        said("developer", "injected"),
        said("user", "# AGENTS.md instructions for /shop\ninjected"),
        said("user", "<environment_context>injected</environment_context>"),
        said("user", "# Context from my IDE setup:\ninjected\n## My request for Codex:\nQueue them"),
        json!({"type": "event_msg", "payload": {"type": "user_message", "message": "Queue them"}}),
        call("1", "exec_command", json!({"cmd": "make"})),
        output("1", "Process running with session ID 47\nOutput:\nExit code: 0"),
        call("2", "write_stdin", json!({"session_id": 47})),
        output("2", "Process exited with code 1\nOutput:\n"),
        call("3", "shell", json!({"command": ["bash", "-lc", "ls"]})),
        output("3", r#"{"output": "a", "metadata": {"exit_code": 0}}"#),
        item(json!({"type": "custom_tool_call", "call_id": "4", "name": "apply_patch", "input": patch})),
        output("4", "Exit code: 0\nOutput:\nSuccess"),
        call("5", "update_plan", json!({"plan": [{"step": "A", "status": "completed"}, {"step": "B"}]})),
        json!({"type": "event_msg", "payload": {"type": "token_count", "info": counts}}),
        said("assistant", "Queued"),
    ];
    let session = read("codex", &jsonl(&lines));
    let expected =
        ["user: Queue them", "$ make: Failed", "$ ls: Succeeded", "changed /shop/b.txt", "agent: Queued"];
    assert_eq!(outline(&session), expected);
    assert_eq!([&session.id, session.branch.as_ref().unwrap()].map(|it| &**it), ["c0de", "fix"]);
    assert_eq!(session.open_tasks, ["B"]);
    assert_eq!(session.context, Some(ContextUse { tokens: 5, limit: Some(9) }));
}

#[test]
fn gemini_is_replayed() {
    let said = |id: &str, who: &str, text: &str| json!({"id": id, "type": who, "content": [{"text": text}]});
    let result = json!([{"functionResponse": {"response": {"output": "Output: no\nExit Code: 2"}}}]);
    let call = json!({"name": "run_shell_command", "args": {"command": "make"}, "status": "success", "result": result});
    let lines = [
        json!({"sessionId": "9e"}),
        said("0", "user", "replaced"),
        json!({"$set": {"messages": [said("1", "user", "<session_context>injected</session_context>")]}}),
        said(
            "2",
            "user",
            "<hook_context>injected</hook_context>Build\n--- Content from referenced files ---\nx",
        ),
        said("3", "gemini", "draft"),
        json!({"id": "3", "type": "gemini", "content": "Trying", "toolCalls": [call]}),
        said("4", "user", "rewound"),
        said("5", "gemini", "rewound"),
        json!({"$rewindTo": "4"}),
        said("6", "user", "unpatched"),
        said("7", "user", "removed"),
        json!({"$patch": {"updates": [{"id": "6", "content": "Again"}], "removeIds": ["7"]}}),
        said("8", "user", "<state_snapshot>injected</state_snapshot>"),
        json!({"$patch": {"removeIds": ["2", "3"]}}),
    ];
    let expected = ["user: Build", "agent: Trying", "$ make: Failed", "user: Again", "compaction"];
    assert_eq!(outline(&read("gemini", &jsonl(&lines))), expected);
}

#[test]
fn copilot_gives_what_was_said_and_done() {
    let line = |kind: &str, data: Value| json!({"type": kind, "data": data});
    let lines = [
        line("session.start", json!({"sessionId": "c0", "context": {"cwd": "/shop"}})),
        line("user.message", json!({"content": "Build", "transformedContent": "injected"})),
        line("user.message", json!({"content": "injected", "source": "skill-pdf"})),
        line("tool.execution_start", json!({"toolName": "bash", "arguments": {"command": "make"}})),
        line(
            "tool.execution_complete",
            json!({"success": true, "result": {"content": "<exited with exit code 2>"}}),
        ),
        line(
            "tool.execution_start",
            json!({"toolName": "create", "arguments": {"path": "b", "file_text": ""}}),
        ),
        line("assistant.message", json!({"content": "It fails"})),
    ];
    let expected = ["user: Build", "$ make: Failed", "changed /shop/b", "agent: It fails"];
    assert_eq!(outline(&read("copilot", &jsonl(&lines))), expected);
}

#[test]
fn a_secret_or_private_line_is_hidden_wherever_the_session_repeats_it() {
    let password = ["x7Kq", "2LmZ9v"].concat();
    let lines = [
        agent(&format!("I will try {password}, as My narwhal account is yours")),
        user(format!("DB_PASSWORD={password}\n<private>My narwhal account.</private>")),
        user(json!([{"text": "Keep <private>one"}, {"text": "two</private> this"}])),
        user("<private>never closed"),
        agent("Still shown"),
    ];
    let said = outline(&read("claude", &jsonl(&lines)));
    assert!(said[..2].iter().all(|line| line.contains("<REDACTED") && !line.contains(&password)), "{said:?}");
    assert!(!said.concat().contains("narwhal"), "{said:?}");
    assert_eq!(said[2..], ["user: Keep  this", "agent: Still shown"]);
}

#[test]
fn a_password_that_only_a_tools_output_labels_is_hidden_also_from_a_bookmark() {
    let password = ["x7Kq", "2LmZ9v"].concat();
    let folder = tempfile::tempdir().unwrap();
    let transcript = Transcript { format: FORMATS[0], path: folder.path().join("a.jsonl"), folder: None };
    let read = tool("Read", json!({"file_path": ".env"}), &format!("1\tDB_PASSWORD={password}"));
    std::fs::write(&transcript.path, read + &jsonl(&[agent(&format!("I will try {password}"))])).unwrap();
    let disk = Disk::default();
    for bookmark in [Bookmark::default(), transcript.read_from(&disk, &Bookmark::default()).bookmark] {
        let said = outline(&transcript.session(&disk, &bookmark, &Scanner::default(), &Default::default()));
        assert!(said.last().unwrap().starts_with("agent: I will try <REDACTED"), "{said:?}");
    }
}

#[test]
fn what_a_tool_wrote_is_hidden_where_the_agent_repeats_it() {
    let password = ["x7Kq", "2LmZ9v"].concat();
    let text = format!("DB_PASSWORD={password}\n<private>\nMy narwhal account\n</private>\n");
    let answer = format!("Use {password} for My narwhal account");
    let claude = |name: &str, input: Value| tool(name, input, "ok") + &jsonl(&[agent(&answer)]);
    let patch = format!("*** Begin Patch\n*** Add File: a\n+{}\n*** End Patch\n", text.replace('\n', "\n+"));
    let codex = [
        json!({"type": "custom_tool_call", "name": "apply_patch", "input": patch}),
        json!({"type": "message", "role": "assistant", "content": answer}),
    ];
    let call = json!({"name": "write_file", "args": {"file_path": "a", "content": text}});
    let copilot = [
        json!({"type": "tool.execution_start", "data": {"toolName": "create", "arguments": {"path": "a", "file_text": text}}}),
        json!({"type": "assistant.message", "data": {"content": answer}}),
    ];
    for (host, transcript) in [
        ("claude", claude("Write", json!({"file_path": "a", "content": text}))),
        ("claude", claude("Edit", json!({"file_path": "a", "old_string": "b", "new_string": text}))),
        ("claude", claude("Edit", json!({"file_path": "a", "old_string": text, "new_string": "b"}))),
        ("claude", claude("mcp__notes__save", json!({"notes": [{"body": text}]}))),
        ("codex", jsonl(&codex.map(|payload| json!({"type": "response_item", "payload": payload})))),
        ("gemini", jsonl(&[json!({"id": "1", "type": "gemini", "content": answer, "toolCalls": [call]})])),
        ("copilot", jsonl(&copilot)),
    ] {
        let said = outline(&read(host, &transcript)).concat();
        assert!(said.contains("agent: Use <REDACTED") && !said.contains("narwhal"), "{host}: {said}");
    }
}

#[test]
fn what_the_host_attached_is_hidden_where_the_agent_repeats_it() {
    let password = ["x7Kq", "2LmZ9v"].concat();
    let file = format!("DB_PASSWORD={password}\n<private>\nMy narwhal account\n</private>\n");
    let answer = format!("Use {password} for My narwhal account");
    let claude = |line: Value| ("claude", [line, agent(&answer)]);
    let attached = |attachment: Value| claude(json!({"type": "attachment", "attachment": attachment}));
    let item = |role: &str, text: &str| json!({"type": "response_item", "payload": {"type": "message", "role": role, "content": text}});
    let codex = |role: &str, text: String| ("codex", [item(role, &text), item("assistant", &answer)]);
    let gemini = |opening: &str| {
        let asked = json!({"id": "1", "type": "user", "content": [{"text": opening}, {"text": file}]});
        ("gemini", [asked, json!({"id": "2", "type": "gemini", "content": answer})])
    };
    let copilot = |kind: &str, data: Value| {
        let answered = json!({"type": "assistant.message", "data": {"content": answer}});
        ("copilot", [json!({"type": kind, "data": data}), answered])
    };
    for (host, lines) in [
        attached(json!({"type": "file", "content": {"file": {"content": file}}})),
        attached(json!({"type": "instructions", "files": [{"content": file}]})),
        claude(json!({"type": "user", "isMeta": true, "message": {"content": file}})),
        claude(user(format!("<ide_selection>\n{file}</ide_selection>Look"))),
        claude(user(format!("<bash-stdout>{file}</bash-stdout>"))),
        codex("user", format!("# AGENTS.md instructions for /shop\n{file}")),
        codex("user", format!("# Context from my IDE setup:\n{file}## My request for Codex:\nLook")),
        codex("developer", file.clone()),
        gemini("Look at @a\n--- Content from referenced files ---\nContent from @a:\n"),
        gemini("I ran the following shell command:\n"),
        copilot("user.message", json!({"content": "Look", "transformedContent": file})),
        copilot("user.message", json!({"content": "Look", "attachments": [{"text": file}]})),
        copilot("system.message", json!({"content": file})),
    ] {
        let said = outline(&read(host, &jsonl(&lines))).concat();
        let is_hidden = !said.contains("narwhal") && !said.contains("DB_PASSWORD");
        assert!(said.contains("agent: Use <REDACTED") && is_hidden, "{}: {said}", lines[0]);
    }
}

#[test]
fn a_short_value_that_is_marked_alone_is_hidden_as_a_whole_word() {
    for (marked, repeat, shown) in [
        ("Bob", "Tell Bob, bob and Bobby, 和Bob说", "Tell ,  and Bobby, 和说"),
        ("4821", "Type 4821 at 48210", "Type  at 48210"),
        ("\n4821\n", "Type 4821 now", "Type  now"),
        ("\n2\tlupus.\n3\t", "So: Lupus is rare", "So:  is rare"),
        ("narwhal", "The narwhal swims", "The  swims"),
        ("Will", "Ask Will, who will know", "Ask , who will know"),
        ("no", "No, there is no need", "No, there is no need"),
        ("7", "Step 7", "Step 7"),
        ("text", "The text is long", "The text is long"),
        ("\nPay the rent today\nDone\n", "Done with it", "Done with it"),
    ] {
        let lines = [user(format!("Mind <private>{marked}</private>")), agent(repeat)];
        assert_eq!(outline(&read("claude", &jsonl(&lines)))[1], format!("agent: {shown}"));
    }
}

#[test]
fn private_text_is_hidden_however_it_is_numbered_or_wrapped() {
    for output in [
        "<private>My narwhal account is overdrawn.</private>",
        "     1\t<private>\n     2\tMy narwhal account is\n     3\toverdrawn. Tell nobody.\n     4\t</private>",
        "1→<private>\n2→- My narwhal account is overdrawn.\n3→</private>",
        "a.md:1:<private>\na.md-2-My narwhal account is overdrawn.\na.md:3:</private>",
    ] {
        let text =
            bash("look", output) + &jsonl(&[agent("Né: My narwhal\r\n>  account is overdrawn, I see")]);
        assert_eq!(outline(&read("claude", &text))[1], "agent: Né: , I see", "{output}");
    }
}

#[test]
fn a_closed_pair_of_private_tags_hides_its_text_even_in_code() {
    for (text, shown) in [
        ("A ` tick <private>tapir</private> and `code`", "A ` tick  and `code`"),
        ("```\nHOST=<private>bison</private>\n```", "```\nHOST=\n```"),
        ("Log:\n\n    <private>ibex</private>", "Log:"),
        ("The tag `<private>` hides <private>okapi</private> well", "The tag `<private>` hides  well"),
    ] {
        assert_eq!(outline(&read("claude", &jsonl(&[user(text)]))), [format!("user: {shown}")]);
    }
}

#[test]
fn a_path_is_masked_with_the_rest_of_its_session() {
    let password = ["x7Kq", "2LmZ9v"].concat();
    let text = [
        jsonl(&[user(format!("DB_PASSWORD={password} <private>Narwhal Ltd</private>"))]),
        tool("Write", json!({"file_path": format!("{password}.txt"), "content": ""}), ""),
        tool("Read", json!({"file_path": "to Narwhal Ltd.md"}), ""),
    ];
    let summary = Summary::of(&read("claude", &text.concat()), &Disk::default());
    assert!(summary.files_changed[0].starts_with("<REDACTED"), "{:?}", summary.files_changed);
    assert_eq!(summary.files_read, ["to .md"]);
}

#[test]
fn the_branch_and_the_starting_folder_are_masked_with_the_rest_of_the_session() {
    let password = ["x7Kq", "2LmZ9v"].concat();
    let mut line = user(format!("DB_PASSWORD={password} <private>Narwhal</private>"));
    line["gitBranch"] = format!("try/{password}").into();
    line["cwd"] = "/clients/Narwhal/shop".into();
    let session = read("claude", &jsonl(&[line]));
    assert!(session.branch.as_ref().unwrap().starts_with("try/<REDACTED"), "{:?}", session.branch);
    assert_eq!(session.folder, std::path::Path::new("/clients/shop"));
}

#[test]
fn a_private_tag_that_is_never_closed_hides_as_much_as_in_a_note() {
    for (text, is_rest_shown) in [
        ("Use `List<private>` for the walrus", true),
        ("```\nList<private> all;\n```\nfor the walrus", true),
        ("Use Key<Private> for the walrus", true),
        ("My pay<private>is one walrus", false),
    ] {
        assert_eq!(
            outline(&read("claude", &jsonl(&[user(text)])))[0].contains("walrus"),
            is_rest_shown,
            "{text}"
        );
        assert_eq!(
            crate::note::sample("a.md", text).public_text().contains("walrus"),
            is_rest_shown,
            "{text}"
        );
    }
}

#[test]
fn a_damaged_line_costs_only_itself() {
    let half_an_emoji = jsonl(&[user("cut HALF")]).replace("HALF", "\\ud83d");
    let too_long = jsonl(&[user("a".repeat(MAX_LINE_BYTES))]);
    let text = format!("\u{feff}{half_an_emoji}not json\n{too_long}{}\r\n{{\"type\":\"us", agent("Next"));
    assert_eq!(outline(&read("claude", &text)), ["user: cut \u{fffd}", "agent: Next"]);
}

#[test]
fn a_summary_has_a_recaps_sections() {
    let text = [
        jsonl(&[user("Fix the build\n## Notes"), user("yes"), user("and then run the tests")]),
        tool("Read", json!({"file_path": "a.ts"}), ""),
        tool("Read", json!({"file_path": "b.ts"}), ""),
        bash("make", "Exit code 2"),
        tool("Write", json!({"file_path": "b.ts", "content": ""}), ""),
        bash("make", ""),
        bash("npm test", "Exit code 1"),
        bash("npm test --ci", ""),
        bash("git commit -qam 'Fix the build'", ""),
        tool("TaskCreate", json!({}), "Task #1 created successfully: Build"),
        tool("TaskCreate", json!({}), "Task #2 created successfully: Deploy"),
        tool("TaskUpdate", json!({"taskId": "1", "status": "completed"}), ""),
        bash("./deploy", "Exit code 1"),
        jsonl(&[agent("It builds.")]),
    ];
    let sections = Summary::of(&read("claude", &text.concat()), &Disk::default()).sections();
    let shown: Vec<String> = sections.iter().map(|it| format!("{}\n{}", it.title, it.text)).collect();
    let expected = [
        "Request\n> Fix the build\n> ## Notes\n\n- Then: and then run the tests",
        "Investigated\n- Read a.ts",
        "Learned\n- `make` failed, and later worked\n- `npm test` failed, and `npm test --ci` worked",
        "Completed\n- Changed b.ts\n- Committed Fix the build",
        "Next steps\n- Deploy\n- The last command failed: `./deploy`",
        "Notes\nThe agent's last answer:\n\n> It builds.",
    ];
    assert_eq!(shown, expected);
}

#[test]
fn a_bookmark_skips_what_was_read_unless_the_file_was_rewritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.jsonl");
    let transcript = Transcript { format: FORMATS[0], path: path.clone(), folder: None };
    let disk = Disk::default();
    let said = |bookmark: &Bookmark| {
        outline(&transcript.session(&disk, bookmark, &Scanner::default(), &Default::default()))
    };
    let last_line = jsonl(&[agent("Two")]);
    let (written, unwritten) = last_line.split_at(20);
    let start = jsonl(&[user("One")]) + &tool("Read", json!({"file_path": "a"}), "output");
    std::fs::write(&path, start.clone() + written).unwrap();
    let bookmark = transcript.read_from(&disk, &Bookmark::default()).bookmark;

    std::fs::File::options().append(true).open(&path).unwrap().write_all(unwritten.as_bytes()).unwrap();
    assert_eq!(said(&bookmark), ["user: One", "agent: Two"]);
    assert_eq!(said(&transcript.read_from(&disk, &bookmark).bookmark), ["user: One", "agent: Two"]);

    std::fs::write(&path, start.replace("One", "Uno") + &last_line).unwrap();
    assert_eq!(said(&bookmark), ["user: Uno", "read /shop/a", "agent: Two"]);

    let layout = Layout::default();
    let project = ProjectSessions::of(&layout, folder.path()).unwrap();
    assert_eq!(project.read_file(by_name("claude").unwrap(), &path).unwrap().turns.len(), 3);
    assert!(project.read_file(by_name("cursor").unwrap(), &path).is_none());
}
