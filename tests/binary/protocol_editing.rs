//! Fixes, refactorings and completion, applied as an editor applies them.

use serde_json::{Value, json};

use crate::client::{Client, Editor};
use crate::project::{Project, note, token};

const INDEX: &str = ".claude/memory/MEMORY.md";

#[test]
fn fixes_land_on_the_right_bytes_after_emoji_and_cjk_in_every_encoding() {
    for editor in Editor::REAL {
        let old = "\u{feff}---\r\nname: 😀記\r\n---\r\nOld";
        let mut client = Client::start(
            Project::new(&[
                ("memory/a.md", "---\ndescription: 😀記\nsupersedes: old.md\n---\n😀記 end\n"),
                ("memory/old.md", old),
            ]),
            editor,
        );
        assert_eq!(client.is_utf8, matches!(editor, Editor::Neovim | Editor::Helix));
        client.open("memory/a.md");
        client.type_after("memory/a.md", "😀記 ", &format!("{} ", token()));
        client.type_after("memory/a.md", "description: 😀", ": ");
        let shown = client.shows("memory/a.md", &["unquoted-description", "one-way-supersedes", "secret"]);
        assert_eq!(client.covered("memory/a.md", &shown[2]["range"]), token());
        for (needle, title) in
            [("記 gh", "Redact"), ("description", "Quote"), ("supersedes", "Add superseded_by")]
        {
            let action = client.action("memory/a.md", needle, title);
            assert_eq!(action["isPreferred"] == true, editor != Editor::Zed);
            client.run(&action);
        }
        client.shows("memory/a.md", &[]);
        assert_eq!(
            client.text("memory/a.md"),
            "---\ndescription: \"😀: 記\"\nsupersedes: old.md\n---\n😀記 <REDACTED:github-token> end\n"
        );
        assert_eq!(client.text("memory/old.md"), "---\r\nname: 😀記\r\nsuperseded_by: a.md\r\n---\r\nOld");
    }
}

#[test]
fn the_back_pointer_is_offered_from_the_old_note_too_and_any_finding_can_be_ignored() {
    let mut client = Client::start(Project::demo(), Editor::Zed);
    for (name, needle, title) in [
        ("release-daily", "name", "Add superseded_by"),
        ("decisions/INDEX", "| #", "Rebuild"),
        ("staging-db", "postgres", "Ignore secret"),
    ] {
        let name = format!(".claude/memory/{name}.md");
        client.open(&name);
        let action = client.action(&name, needle, title);
        client.run(&action);
        client.shows(&name, &[]);
    }
}

#[test]
fn a_client_that_declares_no_action_literals_gets_none() {
    let mut client = Client::start(Project::new(&[("memory/a.md", &token())]), Editor::Bare);
    client.open("memory/a.md");
    client.shows("memory/a.md", &["secret"]);
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 1}});
    let params = json!({"range": range, "context": {"diagnostics": []}});
    // Once the history has the note, there are plain commands for it.
    let offered = client.ask("codeAction", "memory/a.md", "", params);
    assert!(offered.as_array().unwrap().iter().all(|it| it["command"].is_string()), "{offered}");
}

#[test]
fn fix_all_applies_only_the_safe_fixes() {
    let mut client = Client::start(
        Project::new(&[("memory/a.md", &format!("---\nname: a: b\ndescription: c: d\n---\n{}\n", token()))]),
        Editor::VsCode,
    );
    client.open("memory/a.md");
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}});
    let actions = client.ask(
        "codeAction",
        "memory/a.md",
        "",
        json!({"range": range, "context": {"diagnostics": [], "only": ["source.fixAll"]}}),
    );
    assert_eq!((actions.as_array().unwrap().len(), &actions[0]["kind"]), (1, &json!("source.fixAll.memls")));
    client.run(&actions[0]);
    client.shows("memory/a.md", &["secret"]);
}

#[test]
fn the_commands_reach_every_tree() {
    let mut client = Client::start(Project::demo(), Editor::Helix);
    let by_path = json!({"command": "memls.fixAll", "arguments": [".claude/memory/patterns.md"]});
    assert!(client.call("workspace/executeCommand", by_path)["error"].to_string().contains("not the URI"));
    for (command, repaired) in [("memls.rebuildIndex", "decisions/INDEX"), ("memls.fixAll", "pool-size")] {
        client.request("workspace/executeCommand", json!({"command": command}));
        client.shows(format!(".claude/memory/{repaired}.md"), &[]);
    }
    assert_eq!(
        client.request("workspace/executeCommand", json!({"command": "memls.showContext"}))["index_percent"],
        6
    );
}

#[test]
fn fix_all_takes_a_folder_inside_a_tree() {
    let mut client = Client::start(Project::demo(), Editor::Helix);
    client.shows(".claude/memory/decisions/INDEX.md", &["stale-index"]);
    let arguments = [client.uri(".claude/memory/decisions")];
    client.request("workspace/executeCommand", json!({"command": "memls.fixAll", "arguments": arguments}));
    client.shows(".claude/memory/decisions/INDEX.md", &[]);
}

fn with_cut_index() -> (Client, Value) {
    let facts: String = (0..230).map(|n| format!("- fact {n}.\n")).collect();
    let mut client = Client::start(Project::new(&[(INDEX, &facts)]), Editor::Neovim);
    client.open(INDEX);
    let lost = client.shows(INDEX, &["index-truncated"]).remove(0);
    assert_eq!((&lost["tags"], client.covered(INDEX, &lost["range"]).lines().count()), (&json!([1]), 30));
    let fold = client.action(INDEX, "fact 200", "Fold");
    (client, fold)
}

#[test]
fn folded_text_is_on_disk_before_it_leaves_the_one_buffer_that_gets_saved() {
    let (mut client, fold) = with_cut_index();
    assert_eq!(client.project.snapshot().len(), 2, "offering must write nothing");
    assert_eq!(client.run(&fold), Value::Null);
    client.save(INDEX);
    let on_disk: String = client.project.snapshot().into_values().collect();
    assert!((0..230).all(|n| on_disk.matches(&format!("- fact {n}.\n")).count() == 1));
    client.shows(INDEX, &[]);
}

#[test]
fn a_refactoring_that_is_stale_or_declined_leaves_nothing_behind() {
    let (mut client, fold) = with_cut_index();
    let before = client.project.snapshot();
    client.refuses_edits = true;
    assert!(client.run(&fold)["message"].as_str().unwrap().contains("did not apply"));
    client.type_after(INDEX, "fact 3", "!");
    assert!(client.run(&fold)["message"].as_str().unwrap().contains("the file changed"));
    assert_eq!(client.project.snapshot(), before);
}

#[test]
fn archiving_an_ignored_note_into_a_tracked_folder_is_refused() {
    let project = Project::new(&[(".gitignore", "/memory/a.md\n"), ("memory/a.md", &note("a", ""))]);
    let mut client = Client::start(project, Editor::VsCode);
    client.open("memory/a.md");
    let archive = client.action("memory/a.md", "name", "Archive this note");
    let before = client.project.snapshot();
    let expected = "git ignores memory/a.md, but not memory/archive/a.md";
    assert!(client.run(&archive)["message"].as_str().unwrap().contains(expected));
    assert_eq!(client.project.snapshot(), before);
}

#[test]
fn cursors_rule_follows_an_action_and_goes_back_if_the_editor_refuses() {
    const RULE: &str = ".cursor/rules/memls-context.mdc";
    let project =
        Project::new(&[("memory/MEMORY.md", "- [A](a.md) — walnut\n"), ("memory/a.md", &note("a", ""))]);
    project.run(&["context", "--cursor"]).exits(0);
    let mut client = Client::start(project, Editor::VsCode);
    client.open("memory/a.md");
    let archive = client.action("memory/a.md", "name", "Archive this note");
    client.refuses_edits = true;
    assert!(client.run(&archive)["message"].as_str().unwrap().contains("did not apply"));
    assert!(client.project.read(RULE).contains("walnut"));
    client.refuses_edits = false;
    assert_eq!(client.run(&archive), Value::Null);
    assert!(!client.project.read(RULE).contains("walnut"));
}

#[test]
fn undo_keeps_the_text_that_left_an_unsaved_document() {
    let text = note("a", "") + "\n## Walnuts\n\nShell them first.\n";
    let mut client = Client::start(Project::new(&[("memory/a.md", &text)]), Editor::VsCode);
    client.open("memory/a.md");
    let split = client.action("memory/a.md", "## Wal", "Split");
    assert_eq!(client.run(&split), Value::Null);
    let written = client.project.snapshot();
    client.project.run(&["undo"]).exits(0).says("stays as it is");
    assert_eq!(client.project.snapshot(), written);
}

#[test]
fn a_correction_is_routed_only_to_a_file_with_nothing_unsaved() {
    let queue = "memory/corrections-queue.md";
    let mut client = Client::start(
        Project::new(&[
            ("memory/active-context.md", "# A\n"),
            (queue, "# Q\n- **t** | correction | \"ask first\" | ref: a\n"),
        ]),
        Editor::Zed,
    );
    client.open(queue);
    client.type_after("memory/corrections-queue.md", "# Q", "ueue");
    client.open("memory/active-context.md");
    client.type_after("memory/active-context.md", "# A", "ctive");
    let route = client.action(queue, "ask", "Route to active-context.md");
    assert!(client.run(&route)["message"].as_str().unwrap().contains("save active-context.md first"));
    client.save("memory/active-context.md");
    assert_eq!(client.run(&route), Value::Null);
    assert!(
        client.project.read("memory/active-context.md").contains("- ask first (")
            && client.text(queue) == "# Queue\n"
    );
}

#[test]
fn completion_replaces_the_word_begun_and_stays_out_of_fences() {
    for editor in [Editor::Neovim, Editor::VsCode, Editor::Bare] {
        let typed = "---\nname: a: b\nscope: [😀, bi]\ndesc\nsupersedes: po\n---\n```\n[[p\n```\n";
        let mut client = Client::start(
            Project::new(&[("memory/a.md", typed), ("memory/pool.md", &note("pool", "scope: [billing]\n"))]),
            editor,
        );
        client.open("memory/a.md");
        for needle in [", bi", "\ndesc", ": po"] {
            let item = client.ask("completion", "memory/a.md", needle, json!({}))["items"][0].take();
            client.edit(&client.project.root.join("memory/a.md"), &[item["textEdit"].clone()]);
        }
        let cursor = if editor == Editor::Bare { "" } else { "$0" };
        let completed = format!("scope: [😀, billing]\ndescription: \"{cursor}\"\nsupersedes: pool.md\n");
        assert!(client.text("memory/a.md").contains(&completed), "{}", client.text("memory/a.md"));
        assert_eq!(client.ask("completion", "memory/a.md", "[[p", json!({})), Value::Null);
    }
}
