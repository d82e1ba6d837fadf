//! Memory outside memory folders: journals, the log that `.adr-dir` names, and what `check` leaves out at home.

use serde_json::json;

use crate::project::{BINARY, Project, Ran, finish, note, token};

const JOURNALS: [(&str, &str); 8] = [
    ("tasks/lessons.md", ""),
    (".learnings/ERRORS.md", ""),
    (".Jules/sentinel.md", ""),
    (".remember/now.md", ""),
    (".squad/agents/tester/history.md", ""),
    (".claude/napkin.md", "---\ntype: feedback\n---\n"),
    ("docs/solutions/builds/cache.md", "---\nproblem_type: build_error\ntitle: Stale: again\n---\n"),
    ("docs/GOTCHAS.md", ""),
];
const INSTRUCTIONS: (&str, &str) = ("AGENTS.md", "Read ./docs/GOTCHAS.md, and not course/LESSONS.md.\n");

fn hook(project: &Project, mut event: serde_json::Value) -> Ran {
    event["cwd"] = json!(project.root);
    event["session_id"] = json!("s");
    finish(project.command(BINARY).arg("hook"), &event.to_string())
}

#[test]
fn an_ignored_journal_is_checked_recalled_guarded_and_recorded() {
    for (path, head) in JOURNALS {
        let text = format!("{head}# Kiln\n\nLet the glaze kiln cool overnight before unloading.\n");
        let project = Project::new(&[INSTRUCTIONS, (".gitignore", ".*/\ntasks/\ndocs/\n"), (path, &text)]);
        project.run(&["check"]).exits(0).says("1 file of 1 memory folder").says("and 1 instruction file");
        let prompt = "should the glaze kiln cool overnight before unloading";
        hook(&project, json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt})).says(path);

        hook(&project, json!({"hook_event_name": "SessionStart"}));
        let leaking = format!("{head}{}\n", token());
        std::fs::remove_file(project.root.join(path)).unwrap();
        let input = json!({"file_path": path, "content": leaking});
        hook(&project, json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input}))
            .says("deny");
        project.write(path, leaking);
        project.run(&["check"]).exits(1).says("error[secret]");
        project.run(&["restore", path]).exits(0);
        assert_eq!(project.read(path), text);
    }
}

#[test]
fn a_file_without_its_places_sign_is_not_memory() {
    let project = Project::new(&[INSTRUCTIONS]);
    for path in ["LESSONS.md", "tasks/todo.md", "docs/solutions/week-1.md", ".squad/templates/history.md"] {
        project.write(path, token());
    }
    project.run(&["check"]).exits(0).says("No problems in 1 instruction file");
}

#[test]
fn any_hosts_instructions_make_a_doubtful_name_memory() {
    for naming in
        [".github/copilot-instructions.md", ".cursor/rules/db/a.mdc", ".cursorrules", ".claude/rules/a.md"]
    {
        let project = Project::new(&[(naming, "Read `LESSONS.md` first.\n"), ("LESSONS.md", &token())]);
        project.run(&["check"]).exits(1).says("error[secret]");
    }
}

#[test]
fn the_hook_recalls_a_named_journal_from_any_folder() {
    let lesson = "Let the glaze kiln cool overnight before unloading.\n";
    let instructions = "See [these](./notes/ai/LESSONS.md), ../LESSONS.md and own/LESSONS.md.\n";
    let project = Project::new(&[
        ("CLAUDE.md", instructions),
        ("notes/ai/LESSONS.md", lesson),
        ("../LESSONS.md", lesson),
        ("own/LESSONS.md", lesson),
        (".gitignore", "own/\n"),
    ]);
    let ran = hook(&project, json!({"hook_event_name": "UserPromptSubmit", "prompt": lesson}));
    assert_eq!(ran.says("- notes/ai/LESSONS.md:1").stdout.matches("LESSONS.md").count(), 1);
}

#[test]
fn a_new_note_is_not_put_beside_a_journal() {
    let project = Project::new(&[("tasks/lessons.md", "Sort once.\n"), (".jules/bolt.md", "Cache it.\n")]);
    let arguments = ["new", "note", "--name", "tiles", "--description", "Tiles", "--type", "project"];
    finish(project.command(BINARY).args(arguments), "Cached.").exits(0).says(".claude/memory/tiles.md");
}

#[test]
fn the_log_that_adr_dir_names_is_started_continued_and_checked() {
    let project =
        Project::new(&[(".adr-dir", "\u{feff}./design/log/\r\n"), ("docs/adr/0007-old.md", "# 7. Old\n")]);
    project.run(&["new", "adr", "Use queues"]).exits(0).says("design/log/0001-use-queues.md");
    project.run(&["new", "adr", "Cache reads"]).exits(0).says("design/log/0002-cache-reads.md");
    project.write("design/log/0002-again.md", project.read("design/log/0002-cache-reads.md"));
    project.run(&["check"]).says("duplicate-adr-number");
}

#[test]
fn adr_dir_never_leads_out_of_the_project() {
    for written in ["../outside", ".git/hooks"] {
        let project = Project::new(&[(".adr-dir", written), (&format!("{written}/0001-a.md"), &token())]);
        project.run(&["check"]).exits(0);
        project.run(&["new", "adr", "Use queues"]).exits(0).says("docs/adr/");
    }
}

#[test]
fn check_says_when_it_leaves_out_the_projects_memory_at_home() {
    const NOTICE: &str = "which is left out. --home adds it.";
    let project = Project::new(&[("memory/a.md", "Sort once.\n")]);
    project.run(&["check"]).hides(NOTICE);
    project.write(project.home_memory().join("tiles.md"), note("tiles", ""));
    project.run(&["check"]).exits(0).says(NOTICE);
    for arguments in [&["check", "--home"][..], &["check", "memory/a.md"], &["check", "--format", "json"]] {
        project.run(arguments).hides(NOTICE);
    }
}
