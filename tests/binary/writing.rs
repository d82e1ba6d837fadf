//! What every writer is held to: Cursor's rule, ignored and private text, and a history that fails.

use crate::project::Project;

const RULE: &str = ".cursor/rules/memls-context.mdc";
const UNQUOTED: &str = "---\nname: a\ndescription: Pool: twenty\ntype: project\n---\n";

#[test]
fn cursors_rule_is_in_the_preview_and_never_blocks_undo() {
    let project = Project::new(&[("memory/MEMORY.md", "- [A](a.md) — one\n"), ("memory/a.md", "A\n")]);
    project.run(&["context", "--cursor"]).exits(0);
    project.run(&["move", "memory/a.md", "memory/b.md", "--dry-run"]).says("+- [A](../../memory/b.md)");
    project.run(&["move", "memory/a.md", "memory/b.md"]).exits(0);
    project.write("CLAUDE.md", "Use tabs.\n");
    project.run(&["index"]).exits(0);
    project.run(&["undo"]).exits(0).says("memls move");
    let rule = project.read(RULE);
    assert!(rule.contains("memory/a.md") && rule.contains("Use tabs."), "{rule}");
}

#[test]
fn cursors_rule_takes_in_a_file_of_a_folder_that_the_change_makes() {
    let project = Project::new(&[("CLAUDE.md", "Use tabs.\n")]);
    project.run(&["context", "--cursor"]).exits(0);
    project.run(&["new", "pin", "test", "--command", "make walnut", "--why", "It is quick"]).exits(0);
    assert!(project.read(RULE).contains("make walnut"));
    project.run(&["index", "--check"]).exits(0);
}

#[test]
fn an_old_copy_of_text_that_is_now_private_is_not_shown() {
    let project = Project::new(&[("CLAUDE.md", "Use tabs.\n\nWe pay Walnut Ltd.\n")]);
    project.run(&["context", "--cursor"]).exits(0);
    project.write("CLAUDE.md", "Use tabs.\n\n<private>We pay Walnut Ltd.</private>\n");
    for command in ["index --check", "context --agent cursor --print", "history --diff", "search pay"] {
        let ran = project.run(&Vec::from_iter(command.split(' ')));
        assert!(!ran.stdout.contains("Walnut"), "{command}: {}", ran.stdout);
    }
    project.run(&["context", "--agent", "cursor", "--print"]).says("Use tabs.");
}

#[test]
fn ignored_private_text_is_not_moved_even_to_a_named_place() {
    let project = Project::new(&[(".gitignore", "a.md\n"), ("memory/a.md", "<private>Walnut</private>\n")]);
    assert!(project.run(&["move", "memory/a.md", "memory/b.md"]).exits(1).stderr.contains("private text"));
    assert_eq!(project.read("memory/a.md"), "<private>Walnut</private>\n");
}

#[test]
fn an_ignored_successor_gives_its_file_name_and_not_its_title() {
    let successor = "---\nname: Walnut plan\ndescription: New\ntype: project\n---\n";
    let project =
        Project::new(&[(".gitignore", "b.md\n"), ("memory/a.md", "A\n"), ("memory/b.md", successor)]);
    project.run(&["archive", "memory/a.md", "--reason", "Old", "--replaced-by", "memory/b.md"]).exits(0);
    assert!(project.read("memory/archive/a.md").contains("**Replaced by:** [b](../b.md)"));
}

#[test]
fn the_trail_of_an_ignored_note_is_not_its_own_text() {
    let project = Project::new(&[(".gitignore", "a.md\n"), ("memory/a.md", "A\n"), ("memory/b.md", "B\n")]);
    for note in ["memory/a.md", "memory/b.md"] {
        project.run(&["archive", note, "--reason", "It no longer holds for this project"]).exits(0);
    }
}

#[test]
fn an_ignored_transcript_needs_an_ignored_inbox() {
    let turn = "## [1] User\nWalnut.\n";
    let project = Project::new(&[(".gitignore", "sessions\n"), ("memory/sessions/a.md", turn)]);
    assert!(project.run(&["refine", "prepare"]).exits(1).stderr.contains("refine/.inbox.md"));
    project.write(".gitignore", "sessions\n.inbox.md\n");
    project.run(&["refine", "prepare"]).exits(0);
}

#[test]
fn a_failed_history_stops_only_what_discards_text() {
    let project = Project::new(&[("memory/a.md", "A\n"), ("../not-a-folder", "")]);
    let run = |command: &str| {
        let mut memls = project.command(crate::project::BINARY);
        memls.env("XDG_STATE_HOME", project.root.join("../not-a-folder")).args(command.split(' '));
        crate::project::finish(&mut memls, "")
    };
    run("move memory/a.md memory/b.md").exits(0);
    run("new pin test --command walnut --why Quick").exits(0);
    let replace = "new pin test --command hazel --why Quicker --replace";
    assert!(run(replace).exits(1).stderr.contains("the history cannot take"));
    assert!(project.read(".claude/rules/canonical-commands.md").contains("walnut"));
    project.write("memls.toml", "history.enabled = false\n");
    run(replace).exits(0);
}

#[test]
fn a_restore_keeps_private_marks() {
    let project = Project::new(&[("memory/a.md", &format!("{UNQUOTED}We pay Walnut.\nLost.\n"))]);
    project.run(&["check", "--fix"]);
    let marked = project.read("memory/a.md").replace("Walnut", "<private>Walnut</private>");
    project.write("memory/a.md", &marked);
    assert!(project.run(&["restore", "memory/a.md"]).exits(1).stderr.contains("private marks"));
    project.write("memory/a.md", marked.replace("Lost.\n", ""));
    project.run(&["restore", "memory/a.md"]).exits(0);
    assert_eq!(project.read("memory/a.md"), marked);
}

#[test]
fn without_git_a_memory_folder_shares_its_projects_changes() {
    let project = Project::new(&[("../plain/.claude/memory/a.md", UNQUOTED)]);
    for (writer, undoer) in [("../plain", "../plain/.claude/memory"), ("../plain/.claude/memory", "../plain")]
    {
        for (folder, arguments) in [(writer, &["check", "--fix"][..]), (undoer, &["undo"])] {
            let mut memls = project.command(crate::project::BINARY);
            crate::project::finish(memls.current_dir(project.root.join(folder)).args(arguments), "").exits(0);
        }
        assert_eq!(project.read("../plain/.claude/memory/a.md"), UNQUOTED);
    }
}
