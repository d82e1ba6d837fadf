//! `memls review`.

use serde_json::Value;

use crate::project::{Project, token};
use crate::tiny_model;

const LESSON: &str =
    "The managed database allows one hundred connections, and five workers share them all day.";

fn note(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}\ntype: project\ndate: 2020-01-02\n---\n{body}\n")
}

/// Writes one item of each kind that needs neither git nor a model.
fn fill(project: &Project, folder: &std::path::Path) {
    let long =
        format!("Never skip the canary, whatever the hour of day. {}", "It caught a fault. ".repeat(16));
    let index = format!(
        "- [Pool](pool.md)\n- [Cap](cap.md)\n- [Key](key.md)\n- [Import](import.md)\n- [Canary](canary.md) — {}\n{}",
        long.trim(),
        "- A fact.\n".repeat(176)
    );
    project.write(folder.join("MEMORY.md"), index);
    for (name, body) in [
        ("pool", LESSON.to_owned()),
        ("cap", format!("{LESSON}\n\nStaging allows ten.")),
        ("key", format!("Use {}.", token())),
        ("import", "<private>Status: in progress, for Zelda</private>\n\n**Status:** in progress".to_owned()),
        ("canary", "Deploy to one host first.".to_owned()),
        ("it's lost", "Nothing links here.".to_owned()),
    ] {
        project.write(folder.join(format!("{name}.md")), note(name, &body));
    }
}

fn untidy() -> Project {
    let project = Project::new(&[]);
    fill(&project, ".claude/memory".as_ref());
    project
}

fn items(project: &Project, more: &[&str]) -> Vec<Value> {
    let listed = project.run(&[&["review", "--format", "json"], more].concat()).exits(0).json();
    listed["items"].as_array().unwrap().clone()
}

#[test]
fn the_most_harmful_comes_first_and_the_rest_is_counted() {
    let printed = untidy().transcript(
        r#"
        $ memls review
        No agent loads .claude/memory/MEMORY.md, so its notes are not found.
        `memls init` sets that up.

        error: .claude/memory/key.md  [a43aac8f]
          line 7: This secret (github-token) is replayed into every prompt that loads this file. Redact it, and rotate it.
          → Redact the secret: memls check --select secret --fix --unsafe-fixes .claude/memory/key.md
          → Leave it as it is: memls review --dismiss a43aac8f

        near-copy: 2 notes  [2b90300a]
          .claude/memory/cap.md (2020-01-02)
            About cap
          .claude/memory/pool.md (2020-01-02)
            About pool
          They share 82% of their wording, and will drift apart.
          → Merge them into the first, with nothing lost: memls merge .claude/memory/pool.md --into .claude/memory/cap.md
          → Leave it as it is: memls review --dismiss 2b90300a

        unfinished: .claude/memory/import.md  [deda2f28]
          line 9: It dates from 2020-01-02, and still says: **Status:** in progress
          → Correct it by hand
          → Archive it, if none of it holds: memls archive .claude/memory/import.md --reason 'The work is over'
          → Leave it as it is: memls review --dismiss deda2f28

        unreachable: .claude/memory/it's lost.md  [65b92241]
          line 2: Nothing leads here from MEMORY.md, so the agent never reads this note. Add a line for it.
          → Make room in the index, and add what it lacks: memls index --fit 80 .claude/memory
          → Leave it as it is: memls review --dismiss 65b92241

        long-index-line: .claude/memory/MEMORY.md  [e7db73ce]
          line 5: This line has 376 characters, over 300, and crowds out other entries. Move the detail into a note.
          → Shorten the line, and move its words into the note: memls check --select long-index-line --fix --unsafe-fixes .claude/memory/MEMORY.md
          → Leave it as it is: memls review --dismiss e7db73ce

        5 items to review.
        To compare notes by meaning too, run `memls model fetch`.
        [exit 0]

        $ memls review --limit 0
        No agent loads .claude/memory/MEMORY.md, so its notes are not found.
        `memls init` sets that up.

        5 items to review. Past --limit: 1 error, 1 near-copy, 1 unfinished, 1 unreachable, 1 long-index-line.
        To compare notes by meaning too, run `memls model fetch`.
        [exit 0]

        $ memls review .claude/memory/import.md --format json
        {
          "dismissed": 0,
          "dismissed_folders": [],
          "has_model": false,
          "items": [
            {
              "actions": [
                {
                  "action": "edit",
                  "command": null,
                  "file": "[ROOT]/.claude/memory/import.md",
                  "key": "8f19ac95",
                  "label": "Edit import.md",
                  "line": 9,
                  "title": "Correct it by hand"
                },
                {
                  "action": "archive",
                  "command": "memls archive .claude/memory/import.md --reason 'The work is over'",
                  "file": "[ROOT]/.claude/memory/import.md",
                  "key": "1dbb2f5f",
                  "label": "Archive import.md",
                  "reason": "The work is over",
                  "title": "Archive it, if none of it holds"
                },
                {
                  "action": "dismiss",
                  "command": "memls review .claude/memory/import.md --dismiss deda2f28",
                  "key": "e3db52b7",
                  "label": "Dismiss this item",
                  "title": "Leave it as it is"
                }
              ],
              "evidence": [
                {
                  "line": 9,
                  "message": "It dates from 2020-01-02, and still says: **Status:** in progress",
                  "note": 0,
                  "rule": null
                }
              ],
              "id": "deda2f28",
              "kind": "unfinished",
              "notes": [
                {
                  "date": "2020-01-02",
                  "description": "About import",
                  "file": "[ROOT]/.claude/memory/import.md",
                  "line": 9,
                  "path": ".claude/memory/import.md",
                  "title": "import"
                }
              ]
            }
          ],
          "not_compared": 0,
          "not_shown": {},
          "version": 1
        }
        [exit 0]
        "#,
    );
    printed.hides(&token());
    printed.hides("Zelda");
}

#[test]
fn a_dismissal_holds_until_the_note_changes_and_can_be_undone() {
    let project = Project::new(&[("memory/import.md", &note("import", "Status: in progress"))]);
    project.transcript(
        r#"
        $ memls review --dismiss 1f3c60a3
        Created .memls-dismissed
        Dismissed 1 item. An item comes back when one of its notes changes.
        `memls undo` takes this back.
        [created .memls-dismissed]
        [exit 0]

        $ cat .memls-dismissed
        # Items of `memls review` that were dismissed: an id, and a hash of its notes.
        version 1
        1f3c60a3 9b784bbbe90f0434

        $ memls review
        Nothing to review.
        --dismissed lists 1 item set aside.
        To compare notes by meaning too, run `memls model fetch`.
        [exit 0]

        $ memls review --dismissed
        unfinished: memory/import.md  [1f3c60a3]
          line 7: It dates from 2020-01-02, and still says: Status: in progress
          → Correct it by hand
          → Archive it, if none of it holds: memls archive memory/import.md --reason 'The work is over'

        1 item dismissed.
        --restore ID puts one back on the list.
        [exit 0]

        $ memls undo
        Removed .memls-dismissed
        Undid `memls review` (change 1).
        [removed .memls-dismissed]
        [exit 0]

        $ memls review --dismiss 1f3c60a3 00000000
        2> error: no item has the id 00000000; it may be settled, or need the paths or --home that listed it
        [exit 2]

        $ memls review --dismiss 1f3c60a3
        Created .memls-dismissed
        Dismissed 1 item. An item comes back when one of its notes changes.
        `memls undo` takes this back.
        [created .memls-dismissed]
        [exit 0]
        "#,
    );
    project.write("memory/import.md", note("import", "Status: in progress").replace('\n', "\r\n"));
    assert_eq!(items(&project, &[]).len(), 0);
    project.write("memory/import.md", note("import", "Status: in progress, still"));
    assert_eq!(items(&project, &[])[0]["id"], "1f3c60a3");
}

#[cfg(unix)]
#[test]
fn every_printed_command_settles_its_item_in_the_project_and_at_home() {
    use crate::project::{BINARY, finish};
    let folder = std::path::Path::new(BINARY).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    for more in [&[][..], &["--home"]] {
        let fresh = || {
            let project = Project::new(&[]);
            fill(&project, &if more.is_empty() { ".claude/memory".into() } else { project.home_memory() });
            project
        };
        let mut commands_run = 0;
        for (item, action) in (0..5).flat_map(|item| (0..3).map(move |action| (item, action))) {
            let project = fresh();
            let item = &items(&project, more)[item];
            let Some(command) = item["actions"][action]["command"].as_str() else { continue };
            finish(project.command("sh").env("PATH", &path).args(["-c", command]), "").exits(0);
            assert!(items(&project, more).iter().all(|it| it["id"] != item["id"]), "{command}");
            assert!(more.is_empty() || !project.root.join(".memls-dismissed").exists(), "{command}");
            commands_run += 1;
        }
        assert_eq!(commands_run, 10);
    }
}

#[test]
fn a_model_pairs_notes_across_subagents_unless_their_likeness_is_no_news() {
    let pairs = |first: (&str, &str), second: (&str, &str)| {
        let project = Project::new(&[]);
        let model = project.home().join("model");
        tiny_model::write(&model);
        project.write("memls.toml", format!("[search]\nmodel = '{}'\n", model.display()));
        for (name, body) in [first, second] {
            project.write(format!(".claude/agent-memory/{name}.md"), note("pool", body));
        }
        items(&project, &[]).iter().filter(|item| item["kind"] == "same-subject").count()
    };
    let (never, always) = ("never raise the database pool twenty", "raise the twenty database pool");
    assert_eq!(pairs(("coder/pool", never), ("tester/cap", always)), 1);
    assert_eq!(pairs(("coder/pool", never), ("tester/cap", never)), 0);
    assert_eq!(pairs(("coder/pool-1", never), ("coder/pool-2", always)), 0);
    assert_eq!(pairs(("coder/pool", never), ("coder/session-pool", always)), 0);
    assert_eq!(pairs(("coder/a", never), ("coder/cap", &format!("{always} [[a]]"))), 0);
}

#[test]
fn no_offer_takes_a_lesson_from_a_subagent() {
    let project = Project::new(&[]);
    let write =
        |name: &str, body: &str| project.write(format!(".claude/agent-memory/{name}.md"), note("pool", body));
    let offers = |kind: &str| -> Vec<String> {
        let items = items(&project, &[]);
        let item = items.iter().find(|item| item["kind"] == kind).unwrap();
        let ways = item["actions"].as_array().unwrap().iter().filter(|way| way["action"] != "dismiss");
        ways.map(|way| way["command"].as_str().unwrap_or("edit").replace(".claude/agent-memory/", ""))
            .collect()
    };
    write("coder/pool", &format!("{LESSON} Ask Ada."));
    write("tester/cap", LESSON);
    assert_eq!(offers("near-copy"), ["edit", "edit"]);
    let merge = [
        "merge",
        ".claude/agent-memory/tester/cap.md",
        "--into",
        ".claude/agent-memory/coder/pool.md",
        "--dry-run",
    ];
    project.run(&merge).exits(0).says("out of its agent's memory");

    write("tester/limit", LESSON);
    assert_eq!(offers("near-copy"), ["edit", "memls merge tester/limit.md --into tester/cap.md"]);

    let model = project.home().join("model");
    tiny_model::write(&model);
    project.write("memls.toml", format!("[search]\nmodel = '{}'\n", model.display()));
    write("coder/pool", "never raise the database pool twenty");
    write("tester/cap", "raise the twenty database pool");
    std::fs::remove_file(project.root.join(".claude/agent-memory/tester/limit.md")).unwrap();
    assert_eq!(offers("same-subject"), ["edit", "edit"]);
}

/// A note whose description needs quotes, which is a fault with a safe fix.
const UNQUOTED: &str = "---\nname: a\ndescription: Pool: twenty\n---\nTwenty.\n";

fn paths(item: &Value) -> Vec<&str> {
    item["notes"].as_array().unwrap().iter().map(|note| note["path"].as_str().unwrap()).collect()
}

fn dismiss_first(project: &Project, more: &[&str]) {
    project.run(&["review", "--dismiss", items(project, more)[0]["id"].as_str().unwrap()]).exits(0);
}

#[test]
fn one_fix_is_one_item_across_trees_and_spares_dismissed_notes() {
    let project = Project::new(&[(".claude/agent-memory/coder/old.md", UNQUOTED)]);
    dismiss_first(&project, &["--kind", "error"]);
    for name in ["coder/a", "coder/b", "coder/c", "coder/d", "coder/e", "tester/f"] {
        project.write(format!(".claude/agent-memory/{name}.md"), UNQUOTED);
    }
    let listed = items(&project, &["--kind", "error"]);
    assert_eq!(listed.len(), 1);
    assert_eq!(paths(&listed[0]).len(), 6);
    let command = listed[0]["actions"][0]["command"].as_str().unwrap();
    project.run(&command.split(' ').skip(1).collect::<Vec<_>>()).exits(0);
    assert_eq!(items(&project, &["--kind", "error"]).len(), 0);
    let old = std::fs::read_to_string(project.root.join(".claude/agent-memory/coder/old.md")).unwrap();
    assert_eq!(old, UNQUOTED);
}

#[test]
fn a_group_that_an_earlier_release_dismissed_stays_so_until_it_is_restored() {
    let project = Project::new(&[("memory/a.md", UNQUOTED), ("memory/b.md", UNQUOTED)]);
    // An earlier release wrote this one line for both notes.
    project.write(".memls-dismissed", "version 1\nd69677c7 7ce33f5ed4104717\n");
    project.write(".claude/agent-memory/coder/c.md", UNQUOTED);
    assert_eq!(paths(&items(&project, &["--kind", "error"])[0]), [".claude/agent-memory/coder/c.md"]);
    let dismissed = items(&project, &["--dismissed"]);
    assert_eq!(paths(&dismissed[0]), ["memory/a.md", "memory/b.md"]);
    project.run(&["review", "--restore", dismissed[0]["id"].as_str().unwrap()]).exits(0);
    assert_eq!(paths(&items(&project, &["--kind", "error"])[0]).len(), 3);
    project.run(&["review", "--restore", "00000000"]).exits(2);
}

#[test]
fn a_dismissed_folder_hides_later_items_of_its_kind_but_no_secret() {
    let unfinished = note("import", "Status: in progress");
    let project = Project::new(&[("memory/old plans/a.md", &unfinished), ("memory/b.md", &unfinished)]);
    let stored = || std::fs::read_to_string(project.root.join(".memls-dismissed")).unwrap();
    project.run(&["review", "--dismiss-folder", "memory/old plans", "--kind", "unfinished"]).exits(0);
    assert!(stored().ends_with("version 2\nfolder unfinished memory/old plans/\n"), "{}", stored());
    project.write("memory/old plans/c.md", &unfinished);
    project.write("memory/old plans/d.md", UNQUOTED);
    let listed =
        || -> Vec<String> { items(&project, &[]).iter().map(|item| paths(item).join(" ")).collect() };
    assert_eq!(listed(), ["memory/old plans/d.md", "memory/b.md"]);

    project.run(&["review", "--dismiss-folder", "memory/old plans"]).exits(0);
    project.write("memory/old plans/key.md", format!("Use {}.", token()));
    assert_eq!(listed(), ["memory/old plans/key.md", "memory/b.md"]);

    let dismissed = project.run(&["review", "--dismissed", "--format", "json"]).json();
    project.run(&["review", "--restore", dismissed["items"][0]["id"].as_str().unwrap()]).exits(2);
    for folder in dismissed["dismissed_folders"].as_array().unwrap() {
        project.run(&["review", "--restore", folder["id"].as_str().unwrap()]).exits(0);
    }
    assert_eq!(listed().len(), 5);
    assert!(stored().ends_with("version 1\n"));
    project.run(&["review", "--dismiss-folder", "memory/b.md"]).exits(2);
}

#[test]
fn only_a_note_that_is_mostly_stale_is_offered_for_archiving() {
    let is_offered = |body: &str| {
        let scripts = r#"{"scripts": {"start": "vite"}}"#;
        let project = Project::new(&[("package.json", scripts), ("memory/site.md", &note("site", body))]);
        items(&project, &[])[0]["actions"].as_array().unwrap().iter().any(|way| way["action"] == "archive")
    };
    assert!(is_offered("# Site\n\nPreview with `npm run serve`."));
    assert!(!is_offered(
        "# Site\n\nPreview with `npm run serve`.\n\nThe port is fixed.\n\nAsk Ada for a key."
    ));
    assert!(is_offered("Status: in progress\n\n## Steps\nThree."));
    assert!(!is_offered("## Steps\nThree.\n\n## In progress\n- The importer"));
}

#[test]
fn a_choice_keeps_its_key_and_label_when_the_notes_change_places() {
    let dated = |name: &str, year: &str, more: &str| {
        format!(
            "---\nname: {name}\ndescription: About {name}\ntype: feedback\ndate: {year}-01-02\n{more}---\nUse {name}.\n"
        )
    };
    let relation = "scope: [style]\nrelations:\n  - type: contradicts\n    target: spaces.md\n";
    let project = Project::new(&[(".claude/memory/tabs.md", &dated("tabs", "2021", relation))]);
    let choices = |year: &str| {
        project.write(".claude/memory/spaces.md", dated("spaces", year, "scope: [style]\n"));
        items(&project, &["--kind", "same-subject"])[0]["actions"].clone()
    };
    let before = choices("2020");
    let after = choices("2022");
    assert_eq!(before[0]["label"], "Keep tabs.md and supersede spaces.md");
    assert_eq!(before[0]["label"], after[1]["label"]);
    assert_eq!(before[0]["key"], after[1]["key"]);
    assert_ne!(before[0]["key"], after[0]["key"]);
    assert_ne!(before[3]["key"], after[3]["key"], "the choice to dismiss covers the texts");
}

#[test]
fn a_pair_needs_claims_that_clash_or_one_agent_with_the_same_lesson_twice() {
    let pairs = |first: (&str, &str), second: (&str, &str)| {
        let project = Project::new(&[]);
        let model = project.home().join("model");
        tiny_model::write(&model);
        project.write("memls.toml", format!("[search]\nmodel = '{}'\n", model.display()));
        for (name, body) in [first, second] {
            project.write(format!(".serena/memories/agent/{name}.md"), note("pool", body));
        }
        items(&project, &["--kind", "same-subject"])
    };
    let lesson = "raise the twenty database pool";
    let reworded = "raise the database pool twenty";
    assert_eq!(pairs(("coder/pool", lesson), ("coder/cap", reworded)).len(), 1);
    assert_eq!(pairs(("coder/pool", lesson), ("tester/cap", reworded)).len(), 0);
    assert_eq!(
        pairs(("coder/pool", &format!("| {lesson} |")), ("coder/cap", &format!("| {reworded} |"))).len(),
        0
    );

    let sized =
        |place: &str, size: usize, text: &str| format!("{text} {place} {size}.\n\n{text}, {text}, {text}.");
    let staging = sized("staging", 20, lesson);
    assert_eq!(pairs(("coder/pool", &staging), ("coder/cap", &sized("production", 20, reworded))).len(), 1);
    assert_eq!(pairs(("coder/pool", &staging), ("coder/cap", &sized("production", 90, reworded))).len(), 0);

    let clash = pairs(("coder/pool", lesson), ("tester/cap", &format!("never {reworded}")));
    assert_eq!(clash[0]["evidence"][2]["message"], format!("never {reworded}"));
    assert!(clash[0]["actions"].as_array().unwrap().iter().all(|way| way["action"] != "merge"));
}

#[test]
fn items_of_long_lists_clash_without_a_model_and_neither_list_is_retired_for_it() {
    let list = |items: &str| format!("- Be brief.\n- Ask Ada first.\n- Keep it green.\n{items}");
    let project = Project::new(&[
        ("memory/habits.md", &note("habits", &list("- We use npm.\n- The dev server runs on port 3000."))),
        (
            "memory/traps.md",
            &note("traps", &list("- The dev server runs on port 8080.\n- Use pnpm, never npm.")),
        ),
    ]);
    let listed = items(&project, &["--kind", "same-subject"]);
    let field = |list: &str, name: &str| -> Value {
        listed[0][list].as_array().unwrap().iter().map(|entry| entry[name].clone()).collect()
    };
    assert_eq!(field("evidence", "line"), serde_json::json!([null, 10, 11, 11, 10]));
    assert_eq!(field("actions", "action"), serde_json::json!(["edit", "edit", "dismiss"]));
    assert_eq!(field("actions", "line"), serde_json::json!([11, 10, null]));
}

#[test]
fn a_note_that_only_its_line_calls_superseded_is_listed_and_no_longer_found() {
    let index = |summary: &str| format!("- [Fax](fax.md) — {summary}\n- [Mail](mail.md) — today\n");
    let project = Project::new(&[
        ("memory/MEMORY.md", &index("slow")),
        ("memory/fax.md", "Orders come by fax.\n"),
        ("memory/mail.md", "Orders come by mail.\n"),
    ]);
    project.run(&["search", "orders"]).says("fax.md");
    project.write("memory/MEMORY.md", index("superseded by mail"));
    project.run(&["search", "orders"]).says("mail.md").hides("fax.md");
    project.run(&["search", "orders", "--all"]).says("fax.md");
    project.write("memory/fax.md", "Orders come by fax, on paper.\n");
    project.run(&["search", "orders"]).hides("fax.md");
    assert_eq!(paths(&items(&project, &["--kind", "outdated"])[0]), ["memory/MEMORY.md"]);
}
