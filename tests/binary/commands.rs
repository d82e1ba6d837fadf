//! The commands that write, and those that read for an agent.

use std::io::Write;

use crate::project::{BINARY, Project, note, token};

fn new_note(name: &str) -> [&str; 8] {
    ["new", "note", "--name", name, "--description", "Pool: twenty", "--type", "project"]
}

#[test]
fn a_project_with_no_memory_is_told_where_it_starts() {
    let project = Project::new(&[]);
    project
        .pipe("Text", &[&new_note("pool")[..], &["--dry-run"]].concat())
        .exits(0)
        .says("+description: \"Pool: twenty\"");
    assert!(!project.root.join(".claude").exists());
    project
        .pipe("Text", &new_note("pool"))
        .exits(0)
        .says("no memory in .claude/memory")
        .says("Body: 4 of 8,000 bytes");
    project.pipe("Text", &new_note("pools")).exits(0).says("Likely related: pool.md");
    project.run(&["check", "--fail-on", "warning"]).exits(0);
}

#[test]
fn a_refusal_names_the_way_forward_and_writes_nothing() {
    let project = Project::new(&[("memory/pool.md", &note("pool", "")), (".ai/memory/a.md", "A\n")]);
    let before = project.snapshot();
    let in_root = |name| [&new_note(name)[..], &["--root", "memory"]].concat();
    project.pipe("Text", &new_note("x")).exits(2).says("--root");
    project.pipe("Text", &in_root("pool")).exits(1).says("already exists");
    project.pipe(&token(), &in_root("x")).exits(1).says("--redact");
    project.pipe("<private>open", &in_root("x")).exits(1).says("malformed-private");
    project.pipe("Chatter", &["new", "recap", "--root", "memory"]).exits(1).says("<summary>");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn retiring_a_note_tells_of_each_line_that_still_leads_to_it() {
    let index = "- [A](a.md) — a\n  - A detail\n- [B](b.md) — b\n- [C](c.md) — c\n";
    let project = Project::new(&[("memory/MEMORY.md", index), ("CLAUDE.md", "@memory/b.md\n")]);
    ["a", "b", "c"].iter().for_each(|name| project.write(format!("memory/{name}.md"), note(name, "")));
    project
        .run(&["supersede", "memory/a.md", "memory/c.md"])
        .exits(0)
        .says("MEMORY.md still leads the agent to a.md");
    project
        .run(&["archive", "memory/b.md", "--reason", "Old"])
        .exits(0)
        .says("CLAUDE.md still leads the agent to b.md")
        .hides("MEMORY.md still");
}

#[test]
#[cfg(unix)]
fn pins_are_found_through_a_linked_claude_md() {
    let project = Project::new(&[("AGENTS.md", "## Canonical commands\n\n### test\n```sh\nmake\n```\n")]);
    project.run(&["check"]).says("No problems");
    std::os::unix::fs::symlink("AGENTS.md", project.root.join("CLAUDE.md")).unwrap();
    project.run(&["check"]).says("[pin-without-why]");
    project.run(&["new", "pin", "test", "--command", "b", "--why", "w"]).exits(1).says("already pinned");
}

#[test]
fn text_that_leaves_an_ignored_file_comes_with_a_warning() {
    let index = format!("<!-- memls-ignore-file: broken-link -->\n{}", "- [A fact](gone.md)\n".repeat(230));
    let ignored = (".gitignore", "/memory/a.md\n/memory/MEMORY.md\n");
    let project = Project::new(&[ignored, ("memory/a.md", "A\n"), ("memory/MEMORY.md", &index)]);
    project.run(&["archive", "memory/a.md", "--reason", "Old"]).says("but not memory/archive/a.md");
    project
        .run(&["index", "--fit", "80"])
        .exits(0)
        .says("git ignores memory/MEMORY.md, but not memory/MEMORY-");
    project.run(&["check"]).says("No problems");
}

#[test]
fn an_ignored_index_line_in_a_tracked_trail_comes_with_a_warning() {
    let project = Project::new(&[
        (".gitignore", "MEMORY.md\n"),
        ("memory/MEMORY.md", "- [A](a.md) — my own remark\n- [B](b.md)\n"),
        ("memory/a.md", "A\n"),
        ("memory/b.md", "B\n"),
    ]);
    project
        .run(&["archive", "memory/a.md", "memory/b.md", "--reason", "Old"])
        .exits(0)
        .says("git ignores memory/MEMORY.md, but not memory/archive/a.md")
        .hides("but not memory/archive/b.md");
}

#[test]
fn an_ignored_note_gets_no_line_in_a_tracked_index() {
    let files = [
        (".gitignore", "*-local.md\n"),
        ("memory/MEMORY.md", "- [A](a.md)\n"),
        ("memory/a.md", &note("a", "")),
    ];
    let project = Project::new(&files);
    project.pipe("Text", &[&new_note("pay-local")[..], &["--supersedes", "memory/a.md"]].concat()).exits(0);
    assert!(!project.read("memory/MEMORY.md").contains("local"));
    project.run(&["check"]).says("[missing-from-index]").hides("would repair");
}

#[test]
fn a_move_tells_of_a_note_that_it_leaves_unreachable() {
    let index = ("memory/MEMORY.md", "Our pool notes.\n");
    let project = Project::new(&[index, ("memory/pool.md", &note("pool", ""))]);
    project
        .run(&["move", "memory/pool.md", "memory/limit.md"])
        .says("nothing leads from MEMORY.md to memory/limit.md");
}

#[test]
fn cursors_rule_holds_ignored_text_only_if_it_is_ignored_too() {
    let project = Project::new(&[(".gitignore", "memory\n"), ("memory/MEMORY.md", "Walnut\n")]);
    let has_it = || project.read(".cursor/rules/memls-context.mdc").contains("Walnut");
    project.run(&["context", "--cursor"]).exits(0).says("memory/MEMORY.md is left out");
    assert!(!has_it());
    project.write(".gitignore", "memory\n.cursor\n");
    project.run(&["context", "--cursor"]).exits(0);
    assert!(has_it());
}

#[test]
fn of_two_queue_lines_that_read_alike_the_one_named_goes() {
    let line = "- **2026-05-04 10:12:00** | correction | \"Same\" | ref: a\n";
    let project = Project::new(&[("memory/corrections-queue.md", &format!("# Q\n{line}## Later\n{line}"))]);
    project.run(&["sync", "--reject", "2"]).exits(0);
    assert_eq!(project.read("memory/corrections-queue.md"), format!("# Q\n{line}## Later\n"));
}

#[test]
fn twenty_writers_at_once_lose_no_line_and_share_no_number() {
    let project = Project::new(&[]);
    let names: Vec<String> = (0..20).map(|n| format!("topic-{n}")).collect();
    let calls = names.iter().flat_map(|name| {
        [[&new_note(name)[..], &["--root", "memory"]].concat(), vec!["new", "adr", name, "--root", "memory"]]
    });
    let mut children: Vec<_> =
        calls.map(|arguments| project.command(BINARY).args(arguments).spawn().unwrap()).collect();
    children.iter_mut().for_each(|child| drop(child.stdin.take().unwrap().write_all(b"Text")));
    children
        .into_iter()
        .map(|child| child.wait_with_output().unwrap())
        .for_each(|output| assert!(output.status.success(), "{output:?}"));
    assert!(names.iter().all(|name| project.read("memory/MEMORY.md").contains(&format!("({name}.md)"))));
    assert!(
        (1..=20).all(|n| project
            .read("memory/decisions/INDEX.md")
            .matches(&format!("| ADR-{n:03} |"))
            .count()
            == 1)
    );
    project.run(&["check", "--fail-on", "warning"]).exits(0);
}

#[test]
fn a_tier_rule_says_what_it_shadows_and_the_shipped_tier_is_never_written() {
    let project = Project::new(&[("../home/.claude/architectural-rules/db/pool.md", "- Ten\n")]);
    let in_tier = |tier| [&new_note("pool")[..], &["--scope", "db", "--tier", tier]].concat();
    project.pipe("- Twenty", &in_tier("project")).exits(0).says("It shadows db/pool of the shipped tier");
    assert!(
        project
            .read(".claude/rules/db/pool.md")
            .contains("kind: architectural-rule\nscope: [db]\nrelevance: on-demand\norigin: project\n")
    );
    project.pipe("- Twenty", &in_tier("shipped")).exits(1).says("never written");
}

#[test]
fn a_pin_is_added_and_replaced_only_when_asked() {
    let project = Project::new(&[]);
    let pin = ["new", "pin", "test", "--command", "make test", "--why", "It starts the database"];
    project.run(&pin).exits(0).says("Created .claude/rules/canonical-commands.md");
    project.run(&pin).exits(1).says("--replace");
    project.run(&["new", "pin", "test", "--command", "just test", "--why", "Faster", "--replace"]).exits(0);
    assert_eq!(
        project.read(".claude/rules/canonical-commands.md"),
        "# Canonical commands\n\n### test\n```sh\njust test\n```\n**Why:** Faster\n"
    );
}

#[test]
fn index_prints_each_line_it_adds_and_fits_on_request() {
    let project = Project::new(&[
        (".claude/memory/MEMORY.md", &"- a fact\n".repeat(150)),
        (".claude/memory/a.md", &format!("# Key {}\n", token())),
    ]);
    project.run(&["index"]).exits(0).says("+- [Key <REDACTED:github-token>](a.md)");
    project.run(&["index", "--fit", "50", "--root", ".claude/memory"]).exits(0).says("50% full");
}

#[test]
fn move_supersede_and_archive_keep_a_tree_healthy() {
    let project = Project::new(&[
        ("memory/MEMORY.md", "- [A](a.md)\n- [B](b.md)\n"),
        ("memory/a.md", &note("a", "")),
        ("memory/b.md", &note("b", "")),
        ("CLAUDE.md", "@memory/b.md\n"),
    ]);
    project.run(&["move", "memory/b.md", "memory/db/"]).exits(0).says("Moved memory/b.md to memory/db/b.md");
    project.run(&["move", "memory/a.md", "a.md"]).exits(1).says("inside the tree");
    project.run(&["supersede", "memory/a.md", "memory/db/b.md"]).exits(0).says("-- [A](a.md)");
    project.run(&["archive", "memory/a.md", "--reason", "Replaced"]).exits(0);
    assert_eq!(project.read("CLAUDE.md"), "@memory/db/b.md\n");
    assert!(project.read("memory/db/b.md").contains("supersedes: archive/a.md\n"));
    project.run(&["check", "--fail-on", "info"]).exits(0);
}

#[test]
fn no_command_repeats_what_a_list_leaks_of_a_private_note() {
    let project = Project::new(&[
        ("memory/topics.md", "- [Walnut](p.md) — hook\n"),
        ("memory/p.md", "---\nname: Walnut\nprivate: true\n---\n"),
    ]);
    project.run(&["search", "walnut hook"]).exits(0).says("Nothing matches");
    project.run(&["move", "memory/p.md", "memory/q.md", "--dry-run"]).exits(0).hides("Walnut");
}

#[test]
fn sync_routes_only_on_a_persons_word() {
    let queue = "# Queue\n- **t** | correction | \"SKU means stock unit\" | ref: a\n- **t** | correction | \"no\" | ref: a\n";
    let project =
        Project::new(&[("memory/active-context.md", "# Active\n"), ("memory/corrections-queue.md", queue)]);
    project.run(&["sync"]).exits(0).says("1. \"SKU means stock unit\" -> glossary.md");
    assert_eq!(project.read("memory/corrections-queue.md"), queue);
    project.run(&["sync", "--accept", "3"]).exits(2);
    project.run(&["sync", "--accept", "1=../out.md"]).exits(2);
    project.run(&["sync", "--accept", "1=patterns.md", "--reject", "2"]).exits(0).says("The queue is empty");
    assert!(project.read("memory/patterns.md").contains("## Code Conventions\n- SKU means stock unit\n"));
    assert!(project.read("memory/.last-sync").trim().parse::<u64>().is_ok());
}

#[test]
fn context_shows_home_memory_but_never_writes_it_for_cursor() {
    let project = Project::new(&[
        ("CLAUDE.md", "Shared.\n"),
        ("CLAUDE.local.md", "@mine.md\n"),
        ("mine.md", "Walnut.\n"),
    ]);
    project.write(project.home_memory().join("MEMORY.md"), "- Hazel\n".repeat(250));
    project
        .run(&["context"])
        .exits(0)
        .says("[####################] 125% of 200 lines")
        .says("cut at line 201");
    assert_eq!(project.run(&["context", "--format", "json"]).json()["index_percent"], 125);
    project.run(&["context", "--cursor"]).exits(0);
    let rule = project.read(".cursor/rules/memls-context.mdc");
    assert!(rule.contains("Shared.") && !rule.contains("Hazel") && !rule.contains("Walnut"), "{rule}");
}

#[test]
fn search_ranks_lists_and_finds_kin() {
    let project = Project::demo();
    let first = |arguments: &[&str]| {
        project.run(&[&["search", "--format", "json"], arguments].concat()).exits(0).json()["hits"][0]["path"]
            .clone()
    };
    assert_eq!(first(&["how many connections"]), ".claude/memory/pool-size.md");
    assert_eq!(first(&["shipping every morning"]), ".claude/memory/release-weekly.md");
    assert_eq!(first(&["--type", "feedback"]), ".claude/memory/small-commits.md");
    assert_eq!(first(&["--like", ".claude/memory/pool-size.md"]), ".claude/memory/export-paging.md");
    project.run(&["search", "madeUp4Demo"]).exits(0).says("Nothing matches");
}

#[test]
fn rules_and_completions_print() {
    let project = Project::new(&[]);
    assert_eq!(project.run(&["rules"]).exits(0).stdout.lines().count(), 46);
    project.run(&["rules", "secret"]).exits(0).says("<REDACTED:name>");
    project.run(&["completions", "bash"]).exits(0).says("--write-baseline");
}
