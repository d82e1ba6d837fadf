//! `memls hook` spends the agent's context only on words that it can act on.

use serde_json::{Value, json};

use crate::project::{BINARY, Project, Ran, finish, note};

fn hook(project: &Project, mut event: Value) -> Ran {
    event["session_id"] = "s".into();
    finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0)
}

fn prompt(project: &Project, text: &str) -> Ran {
    hook(project, json!({"hook_event_name": "UserPromptSubmit", "prompt": text}))
}

fn read(project: &Project, path: &str) -> Ran {
    hook(
        project,
        json!({"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": path}}),
    )
}

/// Enough text that a note is not quoted whole.
fn filler() -> String {
    "The lighthouse keeper winds the clock each morning and notes the weather in a ledger. ".repeat(12)
}

#[test]
fn a_list_of_related_notes_is_not_quoted_at_a_prompt() {
    let asked = "why does the invoice export retry after a gateway timeout";
    let text = |heading| {
        format!("# Clocks\n\n{}\n\n## {heading}\n\n- invoice export retry, gateway timeout\n", filler())
    };
    for heading in ["Related", "See also:", "Related Decisions", "References"] {
        let project = Project::new(&[("memory/MEMORY.md", ""), ("memory/clocks.md", &text(heading))]);
        prompt(&project, asked).hides("clocks.md");
        project.run(&["search", asked]).says("clocks.md");
    }
    let project =
        Project::new(&[("memory/MEMORY.md", ""), ("memory/clocks.md", &text("Related jobs fail at night"))]);
    prompt(&project, asked).says("gateway timeout");
}

#[test]
fn a_shortened_quote_of_wrapped_prose_has_whole_sentences() {
    let files = ["a", "b", "c"].map(|name| {
        let wrapped = format!("Job {name} must not\nretry the invoice export after a gateway timeout, as the\nbank then pays twice.");
        (format!("memory/{name}.md"), format!("# {name}\n\n{}\n{wrapped}\nAsk first.\n", &filler()[..602]))
    });
    let project = Project::new(&[("memory/MEMORY.md", "")]);
    files.iter().for_each(|(name, text)| project.write(name, text));
    let told = prompt(&project, "retry the invoice export after a gateway timeout");
    let sentence = "must not retry the invoice export after a gateway timeout, as the bank then pays twice.";
    assert_eq!(told.stdout.matches(sentence).count(), 3, "{}", told.stdout);
    assert!(told.stdout.matches("Ask first").count() < 3, "none was shortened: {}", told.stdout);
}

#[test]
fn reading_a_decision_record_does_not_bring_the_notes_that_cite_it() {
    let record = "docs/adr/0001-use-queues.md";
    let project = Project::new(&[
        ("memory/MEMORY.md", ""),
        ("memory/a.md", &format!("The reasons are in `{record}` and `docs/guide.md`.\n")),
        (record, "# 1. Use queues\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use queues.\n"),
        ("docs/guide.md", "# Guide\n"),
    ]);
    assert_eq!(read(&project, record).stdout, "");
    read(&project, "docs/guide.md").says("memory/a.md");
}

#[test]
fn a_fault_between_two_notes_is_told_once_at_the_start() {
    let project = Project::new(&[
        ("memory/MEMORY.md", "- [New](new.md)\n"),
        ("memory/new.md", &note("new", "supersedes: old.md\n")),
        ("memory/old.md", &note("old", "")),
    ]);
    assert_eq!(project.run(&["check"]).stdout.matches("error[one-way-supersedes]").count(), 2);
    let told = hook(&project, json!({"hook_event_name": "SessionStart"}));
    assert_eq!(told.stdout.matches("[one-way-supersedes]").count(), 1, "{}", told.stdout);
}

fn write(project: &Project, path: &str, content: &str) -> Ran {
    project.write(path, content);
    let input = json!({"file_path": path, "content": content});
    hook(project, json!({"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": input}))
}

#[test]
fn a_note_that_supersedes_another_is_not_told_that_it_may_repeat_it() {
    let text = |more| format!("---\nname: Tiles\ndescription: Map tiles are cached for one day\n{more}---\n");
    let project = Project::new(&[("memory/MEMORY.md", "- [Old](old.md)\n"), ("memory/old.md", &text(""))]);
    write(&project, "memory/new.md", &(text("supersedes: old.md\n") + "They last a week at the edge.\n"))
        .says("[one-way-supersedes]")
        .hides("may already say");
}

#[test]
fn an_index_that_is_written_before_its_notes_may_keep_its_lines() {
    let project = Project::new(&[]);
    write(&project, "memory/MEMORY.md", "- [Next](next.md)\n").says("[broken-link]").says("about to write");
    write(&project, "memory/next.md", "See [this](gone.md).\n").says("[broken-link]").hides("about to write");
}
