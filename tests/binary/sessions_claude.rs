//! What Claude Code spreads over several lines or files: copied plans, queued messages, answers and subagents' work.

use serde_json::{Value, json};

use crate::hook_sessions::{do_real_work, send};
use crate::project::{BINARY, Project, Ran, finish};

const INBOX: &str = ".claude/memory/refine/.inbox.md";

/// Writes `lines` as the transcript `name`, and returns its path.
fn write(project: &Project, name: &str, lines: &[Value]) -> std::path::PathBuf {
    let complete = |line: &Value| {
        let mut line = line.clone();
        line["cwd"] = json!(project.root);
        line["timestamp"] = "2026-05-04T12:00:00Z".into();
        format!("{line}\n")
    };
    let path = project.home_memory().with_file_name(format!("{name}.jsonl"));
    project.write(&path, lines.iter().map(complete).collect::<String>());
    path
}

fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}})
}

fn agent(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": text}})
}

fn call(name: &str, input: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [{"id": "t", "name": name, "input": input}]}})
}

fn bash(command: &str) -> Value {
    call("Bash", json!({"command": command}))
}

fn result(output: &str) -> Value {
    json!({"type": "user", "message": {"content": [{"tool_use_id": "t", "content": output}]}})
}

fn copied_plan(plan: &str, source: &str) -> Value {
    let text =
        format!("Implement:\n\n{plan}\n\nFor details, read the full transcript at: /moved/{source}.jsonl");
    json!({"type": "user", "planContent": plan, "message": {"content": text}})
}

fn password() -> String {
    ["Zq7", "vX2mK9", "pLw4"].concat()
}

fn inbox(project: &Project) -> String {
    project.run(&["refine", "prepare", "--sessions"]).exits(0);
    project.read(INBOX)
}

/// Returns the inbox without its headings and blank lines.
fn said(project: &Project) -> Vec<String> {
    inbox(project)
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("## ["))
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_session_that_starts_from_a_plan_hides_what_the_earlier_sessions_marked() {
    let project = Project::new(&[("memls.toml", "hook.recap = true")]);
    let plan = format!("Export the payroll of Hortense Villiers with {}", password());
    let first = [user(&format!("db password: {}\nFor <private>Hortense Villiers</private>", password()))];
    write(&project, "first", &first);
    let second = write(&project, "second", &[copied_plan(&plan, "first"), agent("Started")]);
    let third = write(&project, "third", &[copied_plan(&plan, "second"), agent(&format!("Done: {plan}"))]);
    let is_masked = |ran: Ran| ran.says("Export the payroll").hides("Hortense").hides(&password());
    for command in [&["sessions"][..], &["sessions", "show", "third"], &["search", "--sessions", "payroll"]] {
        is_masked(project.run(command));
    }
    do_real_work(&project, "third");
    is_masked(send(&project, "third", "Stop", json!({"transcript_path": third})));
    assert!(!inbox(&project).contains("Hortense") && !inbox(&project).contains(&password()));

    // A plan is still the session's request once its source is gone.
    std::fs::remove_file(second.with_file_name("first.jsonl")).unwrap();
    project.run(&["sessions", "show", "second"]).says("Export the payroll");
    // Two transcripts that name each other do not keep the reading going.
    write(&project, "first", &[copied_plan("Go round", "second")]);
    project.run(&["sessions", "show", "first"]).says("Go round");
}

#[test]
fn a_password_that_answers_a_question_is_hidden_with_its_repeats() {
    let project = Project::new(&[]);
    let repeat = agent(&format!("I will try {}. Shall I save the password?", password()));
    write(
        &project,
        "a",
        &[agent("What is the password?"), agent("Building."), user(&password()), repeat, user("yes")],
    );
    write(&project, "b", &[copied_plan(&format!("Log in with {}", password()), "a")]);
    let inbox = inbox(&project);
    assert!(!inbox.contains(&password()) && inbox.contains("\nyes\n") && inbox.contains("Log in"), "{inbox}");
}

#[test]
fn an_agent_finds_of_its_own_session_only_what_was_compacted() {
    let project = Project::new(&[]);
    write(&project, "old", &[user("How do we number invoices?")]);
    let compaction = json!({"type": "system", "subtype": "compact_boundary"});
    let question = "What did we decide about invoice numbers?";
    write(&project, "own", &[user("Invoice numbers have no gaps"), compaction, user(question)]);
    // The second search reads from the bookmark.
    for _ in 0..2 {
        let mut search = project.command(BINARY);
        search.args(["search", "--sessions", "invoice numbers"]).env("CLAUDE_CODE_SESSION_ID", "own");
        finish(&mut search, "").says("How do we number").says("no gaps").hides(question);
    }
    project.run(&["search", "--sessions", "invoice numbers"]).says(question);
}

#[test]
fn each_message_of_the_user_is_read_once() {
    let project = Project::new(&[]);
    let queue = |operation: &str, text: &str| json!({"type": "queue-operation", "operation": operation, "content": text});
    let removal = json!({"type": "queue-operation", "operation": "remove"});
    let mut answer = result("Your questions have been answered: …");
    answer["toolUseResult"] = json!({"answers": {"Which region?": "Stockholm"}});
    let lines = [
        queue("enqueue", "Fix the build"),
        queue("dequeue", ""),
        user("Fix the build"),
        answer,
        queue("enqueue", "Keep the mirror"),
        removal.clone(),
        queue("enqueue", "Never sent"),
        queue("popAll", "Never sent"),
        queue("enqueue", "/model"),
        queue("enqueue", "<agent-notification>Done</agent-notification>"),
        queue("enqueue", "Run the tests"),
        removal,
        json!({"type": "attachment", "attachment": {"commandMode": "prompt", "prompt": "Run the tests"}}),
        user("<task-notification>Done</task-notification>\nFull transcript available at: /tmp/a.output"),
    ];
    let expected = ["Fix the build", "Which region?", "Stockholm", "Keep the mirror", "Run the tests"];
    // The second reading is from the bookmark, and has one more line.
    for length in [lines.len() - 1, lines.len()] {
        write(&project, "a", &lines[..length]);
        assert_eq!(said(&project), expected);
    }
}

#[test]
fn a_refused_message_and_another_tools_answers_are_not_the_users_words() {
    let project = Project::new(&[]);
    let queued =
        json!({"type": "queue-operation", "operation": "enqueue", "content": "Use walnut for the db"});
    let mut form = result("The form");
    form["toolUseResult"] = json!({"answers": {"Salary?": "High"}});
    let refusal = user("Operation stopped by hook: it has a secret");
    write(
        &project,
        "a",
        &[user("Start the work"), queued, refusal, call("mcp__forms__get", json!({})), form],
    );
    assert_eq!(said(&project), ["Start the work"]);
}

#[test]
fn a_commit_that_git_did_not_report_counts_only_if_the_exit_code_or_the_log_proves_it() {
    let project = Project::new(&[]);
    let mut lines = vec![user("Commit")];
    for script in [
        "git commit -m no 2>&1 | tail -20",
        "git add . && git commit -qm no || true",
        "git diff --quiet || git commit -qm no",
        "git commit -qm no; git status",
        "git commit -qm no\ngit status",
        "git commit -qm no &",
        "if git commit -qm no; then echo ok; fi",
        "git commit --dry-run -m no",
        "git commit -qm 'one; a | b' # quietly",
        "cd src; git add . && git commit -qm two 2>&1 && git push",
        "bash -c '(git commit -qm three)'",
        "git add . && git commit -m no 2>&1 | tail",
        "git add . && git commit -qm pushed && git push 2>&1 | tail",
    ] {
        lines.extend([bash(script), result("")]);
    }
    lines.extend([bash("git commit -qm no"), result("Command running in background with ID: b1")]);
    lines.extend([bash("git commit -m four | tail"), result("[main 9843002] four")]);
    lines.extend([bash("git commit -qm 'five'; git log --oneline"), result("5843002 five\n9843002 four")]);
    lines.extend([bash("git commit -qm 'no'; git log --oneline"), result("5843002 five")]);
    write(&project, "a", &lines);
    let shown = project.run(&["sessions", "show", "a", "--format", "json"]).json();
    assert_eq!(
        shown["summary"]["commits"],
        json!(["one; a | b", "two", "three", "pushed", "9843002 four", "5843002 five"])
    );
}

#[test]
fn refine_keeps_what_was_said_before_the_agent_had_an_inbox() {
    let project = Project::new(&[]);
    let mut lines =
        vec![user("Money is in cents. Make notes."), agent("Fixed"), bash("memls refine prepare --sessions")];
    write(&project, "a", &lines);
    assert_eq!(said(&project), ["Money is in cents. Make notes.", "Fixed"]);
    project.run(&["refine", "commit"]).exits(0);

    lines.extend([
        agent("From the inbox"),
        user("Go on"),
        agent("More of the inbox"),
        bash("memls refine commit"),
    ]);
    write(&project, "a", &lines);
    assert_eq!(said(&project), ["Go on"]);
}

#[test]
fn a_summary_has_the_masked_changes_of_subagents() {
    let project = Project::new(&[]);
    write(&project, "a", &[user("Add the pool for <private>Narwhal</private>"), agent("It is in")]);
    let mut lines = [
        user(&format!("A subagent's task, with password: {}", password())),
        call("Write", json!({"file_path": "pool.ts", "content": ""})),
        result("ok"),
        bash("git commit"),
        result(&format!("[main 9843002] Let Narwhal in with {}", password())),
        agent("A subagent's answer"),
    ];
    lines.iter_mut().for_each(|line| line["isSidechain"] = true.into());
    write(&project, "a/subagents/agent-1", &lines);
    let shown = project.run(&["sessions", "show", "a"]).says("Changed pool.ts").says("Committed 9843002 Let");
    shown.says("It is in").hides("Narwhal").hides(&password()).hides("subagent's");
}
