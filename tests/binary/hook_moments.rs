//! `memls hook` quotes memory at the moments between prompts: after a failure, after a compaction, for a subagent,
//! after a command that departs from its pin, and when a note's `relevance` is due.

use serde_json::{Value, json};

use crate::project::{BINARY, Project, files_under, finish, token};

const PROMPT: &str = "Please raise the database pool above twenty connections for the workers";
const POOL: &str = "Never raise the database pool above twenty connections";

fn note(description: &str, keys: &str, body: &str) -> String {
    format!("---\nname: a note\ndescription: {description}\ntype: feedback\n{keys}---\n{body}\n")
}

fn typed(description: &str, relevance: &str) -> String {
    note(description, &format!("scope: [global]\nrelevance: {relevance}\n"), "Because.")
}

fn shop() -> Project {
    Project::new(&[
        ("src/pool.ts", ""),
        ("memory/pool.md", &note(POOL, "", "Five workers share it. It is set in `src/pool.ts`.")),
    ])
}

/// Returns the reply's `hookSpecificOutput`, or the whole reply of a host that has none.
#[track_caller]
fn reply(project: &Project, session: &str, event: &Value) -> Value {
    let mut event = event.clone();
    event["session_id"] = session.into();
    let ran = finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0);
    assert_eq!(ran.stderr, "");
    let reply = if ran.stdout.is_empty() { Value::Null } else { ran.json() };
    reply.get("hookSpecificOutput").unwrap_or(&reply).clone()
}

#[track_caller]
fn told(project: &Project, session: &str, event: &Value) -> String {
    let reply = reply(project, session, event);
    reply["additionalContext"]
        .as_str()
        .or(reply["additional_context"].as_str())
        .unwrap_or_default()
        .to_owned()
}

fn prompt(text: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "prompt": text})
}

fn start(source: &str) -> Value {
    json!({"hook_event_name": "SessionStart", "source": source})
}

fn read(path: &str) -> Value {
    json!({"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": path}})
}

fn shell(command: &str) -> Value {
    json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": command}})
}

fn failure(output: &str) -> Value {
    json!({"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": "make"},
        "error": format!("Exit code 1\n{output}")})
}

fn task(text: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": "Agent",
        "tool_input": {"description": "Help", "prompt": text, "subagent_type": "reviewer"}})
}

fn in_subagent(id: &str, mut event: Value) -> Value {
    event["agent_id"] = id.into();
    event["agent_type"] = "reviewer".into();
    event
}

fn subagent_start(id: &str) -> Value {
    in_subagent(id, json!({"hook_event_name": "SubagentStart"}))
}

#[test]
fn a_failure_brings_the_passage_that_quotes_its_error_and_no_other() {
    let project = Project::new(&[
        ("memory/tunnel.md", &note("Quirks", "", "`ECONNREFUSED 127.0.0.1:6543` means the tunnel is down.")),
        ("memory/sharp.md", &note("Images", "", "If it says Cannot find module sharp, rebuild.")),
        (
            "memory/lock.md",
            &note("Git", "", "```\nfatal: Unable to create '/a/.git/index.lock': File exists.\n```\nWait."),
        ),
        (
            "memory/busy.md",
            &note("Editor", "", "On \"Another watcher process seems to be active\", close it."),
        ),
        ("memory/lease.md", &note("Leases", "", "After a `StaleLeaseError`, log in again.")),
        ("memory/types.md", &note("TS2742 comes from a stale store", "", "Prune it.")),
        (
            "memory/tests.md",
            &note(
                "Tests",
                "",
                "An `AssertionError` says `expected true`. `TestExport` is in `src/export.go`.",
            ),
        ),
        (
            "memory/hidden.md",
            &note(
                "Hidden",
                "",
                "<private>`fatal: zebra quota exceeded`</private>\n<!-- error: walrus lease lost -->",
            ),
        ),
        ("AGENTS.md", "# Shop\n\nBe brief.\n\n## `import cycle not allowed`\n\nMove the type to `core`.\n"),
    ]);
    for (session, (output, expected)) in [
        ("Error: connect \u{1b}[31mECONNREFUSED\u{1b}[0m 127.0.0.1:6543\r\n", "memory/tunnel.md"),
        ("Error: Cannot find module 'sharp'", "memory/sharp.md"),
        ("fatal: Unable to create 'C:\\shop\\.git\\index.lock': File exists.", "memory/lock.md"),
        ("Another watcher process seems to be active in this folder", "memory/busy.md"),
        ("shop.db.StaleLeaseError: 7", "memory/lease.md"),
        ("a.ts(3,1): error TS2742: The inferred type cannot be named", "memory/types.md"),
        ("imports shop/db from a.go: import cycle not allowed", "AGENTS.md:7: \"Move the type"),
        ("Error: connect ECONNREFUSED 127.0.0.1:6379", ""),
        ("Error: Cannot find module 'left-pad'", ""),
        ("--- FAIL: TestExport\nsrc/export.go:3: AssertionError: expected true\nFAIL", ""),
        ("fatal: zebra quota exceeded\nerror: walrus lease lost", ""),
        ("", ""),
    ]
    .into_iter()
    .enumerate()
    {
        let text = told(&project, &session.to_string(), &failure(output));
        assert_eq!(text.matches("\n- ").count(), usize::from(!expected.is_empty()), "{output}: {text}");
        assert!(text.contains(expected), "{output}: {text}");
        assert_eq!(told(&project, &session.to_string(), &failure(output)), "");
    }
}

#[test]
fn each_host_shows_a_failure_in_its_own_way() {
    let project = Project::new(&[("memory/a.md", &note("Quirks", "", "`EMFILE` means: raise the limit."))]);
    let input = json!({"command": "make"});
    for code in [0, 2] {
        let events = [
            json!({"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_input": input,
                "tool_response": {"llmContent": format!("Output: EMFILE\nExit Code: {code}")}}),
            json!({"hook_event_name": "PostToolUse", "timestamp": "1", "tool_name": "Bash", "tool_input": input,
                "tool_result": {"text_result_for_llm": format!("EMFILE\n<shellId: 0 completed with exit code {code}>")}}),
            json!({"hook_event_name": "postToolUse", "cursor_version": "3", "tool_name": "Shell", "tool_input": input,
                "tool_output": json!({"exitCode": code, "stderr": "EMFILE"}).to_string()}),
            json!({"hook_event_name": "tool.execute.after", "tool_name": "bash", "tool_input": input,
                "tool_response": {"output": "EMFILE", "exit": code}}),
        ];
        for (host, event) in events.iter().enumerate() {
            let text = told(&project, &format!("{host} {code}"), event);
            assert_eq!(text.contains("raise the limit"), code != 0, "{event}");
        }
    }
}

#[test]
fn a_huge_output_is_read_at_its_ends_and_none_of_it_is_kept() {
    let project = Project::new(&[("memory/a.md", &note("Quirks", "", "`EMFILE` means: raise the limit."))]);
    let output =
        format!("{}error: EMFILE walnut {}", "池 failed to compile zebra\n".repeat(100_000), token());
    let text = told(&project, "s", &failure(&output));
    assert!(text.contains("raise the limit") && !text.contains("walnut"), "{text}");
    assert!(
        files_under(&project.home())
            .values()
            .all(|kept| !kept.contains("walnut") && !kept.contains(&token()))
    );
}

#[test]
fn what_was_recalled_comes_again_after_each_compaction_as_it_is_now() {
    let project = shop();
    assert!(told(&project, "s", &prompt(PROMPT)).contains(POOL));
    let marks = files_under(&project.home().join(".local/state/memls/sessions"));
    assert!(
        !marks.is_empty() && marks.values().all(|mark| !mark.contains("pool") && !mark.contains("workers"))
    );
    assert!(told(&project, "s", &start("compact")).contains("compacted:\n- memory/pool.md"));
    assert_eq!(told(&project, "s", &prompt(PROMPT)), "");

    project.write("memory/pool.md", note(POOL, "", "Six workers share it. <private>Walnut pays.</private>"));
    let text = told(&project, "s", &start("compact"));
    assert!(text.contains("Six workers") && !text.contains("Walnut"), "{text}");

    project.write("memory/pool.md", note(POOL, "private: true\n", "Six workers share it."));
    assert_eq!(told(&project, "s", &start("compact")), "");
}

#[test]
fn a_clear_forgets_what_was_recalled() {
    let project = shop();
    assert!(told(&project, "s", &prompt(PROMPT)).contains(POOL));
    assert_eq!(told(&project, "s", &start("clear")) + &told(&project, "s", &start("compact")), "");
}

#[test]
fn a_lesson_is_found_again_after_others_are_added_above_it() {
    let lesson =
        |name: &str| format!("- The {name} job must never run twice at once, as `src/{name}.ts` locks.\n");
    let lessons =
        ["a", "b", "c", "d", "tiles", "f"].map(lesson).concat() + &"- And one more line.\n".repeat(40);
    let project = Project::new(&[("src/tiles.ts", ""), ("memory/lessons.md", &lessons)]);
    assert!(told(&project, "s", &read("src/tiles.ts")).contains("The tiles job"));
    project.write("memory/lessons.md", lesson("new") + &lessons);
    let text = told(&project, "s", &start("compact"));
    assert!(text.contains("The tiles job") && text.matches(" job ").count() == 1, "{text}");
}

#[test]
fn a_host_that_starts_no_session_after_a_compaction_catches_up_at_the_next_tool() {
    let project = shop();
    assert!(told(&project, "s", &prompt(PROMPT)).contains(POOL));
    assert_eq!(told(&project, "s", &json!({"hook_event_name": "PreCompact", "timestamp": "1"})), "");
    assert!(told(&project, "s", &shell("ls")).contains(POOL));
    assert_eq!(told(&project, "s", &shell("ls")), "");
}

#[test]
fn a_task_keeps_its_input_and_gains_notes_that_its_subagent_does_not_hear_again() {
    let project = shop();
    assert!(told(&project, "s", &prompt(PROMPT)).contains(POOL));
    let mut extended = reply(&project, "s", &task(PROMPT));
    let text = std::mem::replace(&mut extended["updatedInput"]["prompt"], PROMPT.into());
    assert!(
        text.as_str().unwrap().starts_with(&format!("{PROMPT}\n\nmemls:")) && text.to_string().contains(POOL)
    );
    assert_eq!(extended, json!({"hookEventName": "PreToolUse", "updatedInput": task(PROMPT)["tool_input"]}));
    assert_eq!(told(&project, "s", &subagent_start("a")), "");
    assert_eq!(told(&project, "s", &in_subagent("a", read("src/pool.ts"))), "");

    // Of two tasks that wait together, neither subagent is taken to have heard the other's notes.
    assert_ne!(reply(&project, "s", &task(PROMPT)), Value::Null);
    assert_eq!(reply(&project, "s", &task("Write a haiku about the autumn wind")), Value::Null);
    for id in ["b", "c"] {
        told(&project, "s", &subagent_start(id));
        assert!(told(&project, "s", &in_subagent(id, read("src/pool.ts"))).contains(POOL));
    }
}

#[test]
fn a_task_with_a_secret_is_left_as_it_is() {
    assert_eq!(reply(&shop(), "s", &task(&format!("{PROMPT}, with {}", token()))), Value::Null);
}

#[test]
fn a_subagent_hears_of_its_own_memory_and_the_main_agent_does_not() {
    let project = Project::new(&[
        (
            ".claude/agents/reviewer.md",
            "---\nname: reviewer\ndescription: Reviews\nmemory: project\n---\nReview.\n",
        ),
        (".claude/agent-memory/reviewer/MEMORY.md", &("- fact\n".repeat(200) + "- [Tone](tone.md)\n")),
        (".claude/agent-memory/reviewer/tone.md", &typed("Be blunt", "always")),
    ]);
    let text = told(&project, "s", &subagent_start("a"));
    assert!(
        text.contains("reviewer/MEMORY.md loads only up to line 200") && text.contains("Be blunt"),
        "{text}"
    );
    assert!(!told(&project, "s", &start("startup")).contains("Be blunt"));
    let other = json!({"hook_event_name": "SubagentStart", "agent_id": "b", "agent_type": "Explore"});
    assert_eq!(told(&project, "s", &other), "");
}

#[test]
fn relevance_decides_when_a_typed_note_is_given() {
    let project = Project::new(&[
        ("src/lib.rs", ""),
        ("src/billing/tax.ts", ""),
        ("src/app.ts", ""),
        ("memory/a.md", &typed("Spell it colour", "always")),
        ("memory/b.md", &typed("No unwrap", "when-language-rust")),
        ("memory/c.md", &typed("Money is in cents", "when-touching-billing, during-debug")),
        ("memory/d.md", &typed("Name the risks", "during-planning")),
        ("memory/e.md", &typed("Ask Walnut", "on-demand")),
        ("memory/f.md", &typed("Withdrawn", "always\nstatus: superseded")),
    ]);
    for (event, expected) in [
        (read("src/app.ts"), ""),
        (prompt("Rename the button"), ""),
        (start("startup"), "Spell it colour"),
        (start("resume"), ""),
        (shell("cat src/lib.rs"), "No unwrap"),
        (read("src/lib.rs"), ""),
        (read("src/billing/tax.ts"), "Money is in cents"),
        (prompt("Debug it"), ""),
        (prompt("Plan the move"), "Name the risks"),
        (subagent_start("a"), "Spell it colour"),
    ] {
        let text = told(&project, "s", &event);
        assert_eq!(text.matches("\n- ").count(), usize::from(!expected.is_empty()), "{event}: {text}");
        assert!(text.contains(expected), "{event}: {text}");
    }
}

#[test]
fn many_notes_keep_to_the_budget_and_wait_their_turn() {
    let project = Project::new(&[("a.rs", "")]);
    for number in 0..30 {
        project.write(format!("memory/always-{number}.md"), typed(&"Long words. ".repeat(15), "always"));
    }
    for number in 0..8 {
        project.write(format!("memory/rust-{number}.md"), typed("Rust", "when-language-rust"));
    }
    let text = told(&project, "s", &start("startup"));
    assert!(text.len() <= 3_000 && text.ends_with("than fit here."), "{text}");
    let count = || told(&project, "s", &read("a.rs")).matches("\n- memory/rust").count();
    assert_eq!([count(), count(), count(), count()], [3, 3, 2, 0]);
}

#[test]
fn a_command_that_departs_from_its_pin_hears_the_pin_once() {
    let pin =
        |verb: &str, command: &str| format!("### {verb}\n```sh\n{command}\n```\n**Why:** For {verb}.\n\n");
    let pins = [
        pin("list issues", "gh api repos/<owner>/{repo}/issues/N/events --paginate | jq length"),
        pin("test", "cd api && uv run pytest -n 4"),
        pin("lint", "npm run lint"),
        format!("<private>\n{}</private>\n", pin("deploy", "make deploy --walnut")),
    ];
    let in_instructions = format!("## Canonical commands\n\n{}", pins.concat());
    for (file, text) in [
        ("AGENTS.md", &in_instructions),
        (".claude/canonical-commands.md", &pins.concat()),
        (".claude/rules/canonical-commands.md", &pins.concat()),
    ] {
        let project = Project::new(&[(file, text)]);
        let commands = [
            ("gh api /repos/a/b/issues/7/events?per_page=9 | head", "For list issues."),
            ("timeout 60 pytest tests/a.py", "For test."),
            ("uv run pytest", "For test."),
            ("go test ./...", "For test."),
            ("cargo lint", "\"lint\" > \"npm run lint\" > \"For lint.\""),
            ("gh api --paginate repos/a/b/issues/7/events; gh api repos/a/b/issues/7/labels", ""),
            ("uv run pytest -n 8 tests/a.py; uv run ruff; pytest --help", ""),
            ("cd api; test -f a; echo pytest; jq . a.json; npm run lint -- --fix; npm lint", ""),
            ("make deploy", ""),
        ];
        for (session, (command, expected)) in commands.into_iter().enumerate() {
            let text = told(&project, &session.to_string(), &shell(command));
            assert_eq!(
                text.matches("\n- ").count(),
                usize::from(!expected.is_empty()),
                "{file} {command}: {text}"
            );
            assert!(text.contains(expected), "{file} {command}: {text}");
        }
        assert_eq!(told(&project, "1", &shell("pytest")), "");
    }
}
