//! From a note to the code, to a cited record and to another subagent's note, and back when a file is renamed.

use serde_json::{Value, json};

use crate::client::{Client, Editor};
use crate::project::{Project, note, token};

const POOL: &str = ".claude/memory/pool.md";
const REVIEW: &str = ".claude/agent-memory/reviewer/style.md";
const FLAKY: &str = ".claude/agent-memory/qa/flaky.md";
const RECORD: &str = "docs/adr/0052-poll.md";

fn record(number: u32) -> String {
    format!(
        "# {number}. Poll the meters\n\n## Status\n\nAccepted\n\n## Context\n\nSee `src/db/pool.ts` and ADR-007.\n"
    )
}

fn started(name: &str, text: &str, more: &[(&str, &str)]) -> Client {
    let project = Project::new(&[
        (".gitignore", "dist\n"),
        ("dist/out.js", ""),
        ("src/db/pool.ts", &format!("// Walnut\nconst key = '{}';\nconst size = 20;\n", token())),
        ("src/db/query.ts", ""),
        (RECORD, &record(52)),
        (FLAKY, "---\nname: flaky\ndescription: Retry once\n---\n# Flaky\n\n## Clocks\n"),
        (".claude/agent-memory/qa/pay.md", &note("pay", "private: true\n")),
        (name, text),
    ]);
    more.iter().for_each(|(name, text)| project.write(name, text));
    let mut client = Client::start(project, Editor::VsCode);
    client.open(name);
    // This request waits until the whole project has been read.
    client.ask("references", name, "", json!({"context": {"includeDeclaration": false}}));
    client
}

/// Returns each place as `path:line`, with lines from 1.
fn definitions(client: &mut Client, name: &str, needle: &str) -> Vec<String> {
    let (found, root) = (client.ask("definition", name, needle, json!({})), client.uri(""));
    let place = |it: &Value| {
        let path = it["uri"].as_str().unwrap().strip_prefix(&root).unwrap();
        format!("{path}:{}", it["range"]["start"]["line"].as_u64().unwrap() + 1)
    };
    found.as_array().into_iter().flatten().map(place).collect()
}

/// Returns the hover's paragraphs with `|` between them, and without Markdown's escapes.
fn hover(client: &mut Client, name: &str, needle: &str) -> String {
    let hover = client.ask("hover", name, needle, json!({}));
    hover["contents"]["value"].as_str().unwrap_or_default().replace('\\', "").replace("\n\n", "|")
}

fn offered(client: &mut Client, name: &str, needle: &str) -> Vec<String> {
    let list = client.ask("completion", name, needle, json!({}));
    let items = list["items"].as_array().into_iter().flatten();
    items.map(|it| it["textEdit"]["newText"].as_str().unwrap().to_owned()).collect()
}

/// Applies what the server offers for the rename, and returns how many files it edits.
fn rename(client: &mut Client, from: &str, to: &str) -> usize {
    let files = json!({"files": [{"oldUri": client.uri(from), "newUri": client.uri(to)}]});
    let edit = client.request("workspace/willRenameFiles", files);
    client.apply(&edit);
    edit["documentChanges"].as_array().map_or(0, Vec::len)
}

#[test]
fn a_path_leads_to_its_file_and_line() {
    let text = "In `src/db/pool.ts:3`, `./src/db/query.ts#L2-L4`, `node src/db/query.ts`, `src/db/` and `src/no.ts`.\n";
    for name in [POOL, "CLAUDE.md"] {
        let mut client = started(name, text, &[]);
        assert_eq!(definitions(&mut client, name, "`src/db/po"), ["src/db/pool.ts:3"]);
        assert_eq!(definitions(&mut client, name, "pool.ts:3"), ["src/db/pool.ts:3"]);
        assert_eq!(definitions(&mut client, name, "`./src"), ["src/db/query.ts:2"]);
        assert_eq!(definitions(&mut client, name, "node src"), ["src/db/query.ts:1"]);
        assert_eq!(definitions(&mut client, name, ", `src/db"), [""; 0], "an editor cannot open a folder");
        assert_eq!(definitions(&mut client, name, "src/no"), [""; 0]);
    }
}

#[test]
fn memory_in_the_home_folder_crosses_to_its_project() {
    let project = Project::new(&[("src/pool.ts", ""), (RECORD, &record(52))]);
    let path = project.home_memory().join("pool.md");
    let name = path.to_str().unwrap();
    project.write(name, "See `src/pool.ts` and ADR-052.\n");
    let mut client = Client::start(project, Editor::Neovim);
    client.open(name);
    client.ask("references", name, "", json!({"context": {"includeDeclaration": false}}));
    assert_eq!(definitions(&mut client, name, "`src"), ["src/pool.ts:1"]);
    assert_eq!(definitions(&mut client, name, "ADR"), [format!("{RECORD}:1")]);
    assert_eq!(offered(&mut client, name, "`src/"), ["pool.ts"]);
    rename(&mut client, "src/pool.ts", "src/db.ts");
    assert_eq!(client.text(name), "See `src/db.ts` and ADR-052.\n");
}

#[test]
fn a_paths_hover_names_other_notes_and_shows_nothing_of_the_file() {
    let others = [
        ("CLAUDE.md", "Mind `src/db/pool.ts`.\n"),
        (".claude/memory/a.md", "<private>`src/db/pool.ts`</private>\n"),
        (".claude/memory/b.md", "---\nprivate: true\n---\n`src/db/pool.ts`\n"),
        (".claude/memory/archive/c.md", "`src/db/pool.ts`\n"),
    ];
    let mut client =
        started(POOL, "In `src/db/pool.ts` of `src/db/`. <private>`src/db/query.ts`</private>\n", &others);
    let size = client.project.read("src/db/pool.ts").len();
    assert_eq!(
        hover(&mut client, POOL, "`src/db/po"),
        format!("**src/db/pool.ts**|{size} bytes|Also named in CLAUDE.md, {RECORD}")
    );
    assert_eq!(hover(&mut client, POOL, "of `src"), "**src/db**|Folder");
    assert_eq!(hover(&mut client, POOL, "db/que"), "");
}

#[test]
fn a_path_completes_one_folder_at_a_time() {
    let text = "a `s\n\nb `src/db/\n\nc `src/db/Q` `x`\n\nd `cat src/\n\ne `cat s\n\nf `di\n\ng `../\n\nh `.claude/agent-memory/qa/\n\n```\ni `s\n```\n";
    let mut client = started(POOL, text, &[]);
    assert_eq!(offered(&mut client, POOL, "a `s"), ["src/"]);
    assert_eq!(offered(&mut client, POOL, "b `src/db/"), ["pool.ts`", "query.ts`"]);
    assert_eq!(offered(&mut client, POOL, "c `src/db/Q"), ["query.ts"]);
    assert_eq!(offered(&mut client, POOL, "d `cat src/"), ["db/"]);
    assert_eq!(offered(&mut client, POOL, "qa/"), ["flaky.md`"], "a private note is not offered");
    for needle in ["e `cat s", "f `di", "g `../", "i `s"] {
        assert_eq!(offered(&mut client, POOL, needle), [""; 0], "{needle}");
    }
}

#[test]
fn a_cited_record_is_found_in_the_nearest_log() {
    let (seven, other) = (record(7), record(52));
    let logs = [
        ("api/docs/adr/0007-a.md", &*seven),
        ("web/docs/adr/0007-b.md", &*seven),
        ("web/docs/adr/0052-c.md", &*other),
        ("web/CLAUDE.md", "See ADR-52.\n"),
    ];
    let mut client = started(POOL, "Per ADR-052, not ADR-099.\n", &[]);
    assert_eq!(definitions(&mut client, POOL, "ADR-05"), [format!("{RECORD}:1")]);
    assert!(hover(&mut client, POOL, "ADR-05").contains("Poll the meters**|"));
    assert_eq!(definitions(&mut client, POOL, "ADR-09"), [""; 0]);

    let mut client = started(POOL, "Per ADR-007.\n", &logs);
    assert_eq!(definitions(&mut client, POOL, "ADR").len(), 2);
    assert_eq!(
        hover(&mut client, POOL, "ADR"),
        "**2 records have this number**|api/docs/adr/0007-a.md|web/docs/adr/0007-b.md"
    );
    ["web/CLAUDE.md", RECORD].into_iter().for_each(|name| client.open(name));
    assert_eq!(definitions(&mut client, "web/CLAUDE.md", "ADR"), ["web/docs/adr/0052-c.md:1"]);
    assert_eq!(definitions(&mut client, RECORD, "ADR-0"), [""; 0], "a record cites its own log");
}

#[test]
fn a_sibling_subagents_note_completes_resolves_and_is_renamed() {
    let text = "[f](../qa/flaky.md#clocks) [[qa/flaky]]\n\n[a](fl\n\n[[fl\n\n[[pa\n\n[[qa/flaky#Cl\n";
    let mut client = started(REVIEW, text, &[]);
    assert_eq!(offered(&mut client, REVIEW, "[a](fl"), ["../qa/flaky.md)"]);
    assert_eq!(offered(&mut client, REVIEW, "[[fl"), ["qa/flaky]]"]);
    assert_eq!(offered(&mut client, REVIEW, "[[pa"), [""; 0]);
    assert_eq!(offered(&mut client, REVIEW, "#Cl"), ["Clocks]]"]);
    assert_eq!(definitions(&mut client, REVIEW, "[f](.."), [format!("{FLAKY}:7")]);
    assert_eq!(definitions(&mut client, REVIEW, "[[qa"), [format!("{FLAKY}:1")]);
    assert!(hover(&mut client, REVIEW, "[[qa").starts_with("**flaky**|Retry once|"));
    let uses = client.ask("references", REVIEW, "[[qa", json!({"context": {"includeDeclaration": false}}));
    assert_eq!(uses.as_array().unwrap().len(), 2);
    rename(&mut client, FLAKY, ".claude/agent-memory/qa/retry.md");
    assert!(client.text(REVIEW).starts_with("[f](../qa/retry.md#clocks) [[qa/retry]]\n"));
}

#[test]
fn renaming_a_source_file_updates_only_what_is_current() {
    let text = "`src/db/pool.ts:3`, `node ./src/db/pool.ts`, [p](../../src/db/pool.ts#L3), `src/db/pool.tsx`, `lib/src/db/pool.ts`.\n";
    let others = [
        ("CLAUDE.md", "Read @src/db/pool.ts and `src/db/pool.ts`.\n"),
        (".claude/memory/archive/a.md", text),
        (".claude/memory/2026-01-05-outage.md", text),
        (".claude/memory/decisions/pool.md", text),
    ];
    let mut client = started(POOL, text, &others);
    assert_eq!(rename(&mut client, "src/db/query.ts", "src/db/sql.ts"), 0);
    assert_eq!(rename(&mut client, "src/db/pool.ts", "src/net/conn.ts"), 2);
    assert_eq!(
        client.text(POOL),
        "`src/net/conn.ts:3`, `node ./src/net/conn.ts`, [p](../../src/net/conn.ts#L3), `src/db/pool.tsx`, `lib/src/db/pool.ts`.\n"
    );
    assert_eq!(client.text("CLAUDE.md"), "Read @src/net/conn.ts and `src/net/conn.ts`.\n");
}

#[test]
fn renaming_a_folder_updates_the_paths_that_go_through_it() {
    let nested = [("src/AGENTS.md", "Mind `db/pool.ts` and [it](db/pool.ts).\n")];
    let mut client = started(POOL, "`src/db/pool.ts` in `src/db/`, not `src/dbx/a.ts`.\n", &nested);
    assert_eq!(rename(&mut client, "src/db", "src/store"), 2);
    assert_eq!(client.text(POOL), "`src/store/pool.ts` in `src/store/`, not `src/dbx/a.ts`.\n");
    assert_eq!(client.text("src/AGENTS.md"), "Mind `store/pool.ts` and [it](store/pool.ts).\n");

    let mut client = started(POOL, "`src/db/pool.ts`\n", &nested);
    assert_eq!(rename(&mut client, "src", "lib"), 1, "what moves together keeps its paths");
}

#[test]
fn a_renamed_note_is_not_edited_twice() {
    let others = [(".claude/memory/cache.md", "Cache.\n"), ("CLAUDE.md", "See `.claude/memory/cache.md`.\n")];
    let mut client = started(POOL, "See `.claude/memory/cache.md` and [c](cache.md).\n", &others);
    rename(&mut client, ".claude/memory/cache.md", ".claude/memory/redis.md");
    assert_eq!(client.text(POOL), "See `.claude/memory/redis.md` and [c](redis.md).\n");
    assert_eq!(client.text("CLAUDE.md"), "See `.claude/memory/redis.md`.\n");
}

#[test]
#[cfg_attr(windows, ignore = "needs git, which Wine lacks")]
fn a_gone_paths_hover_says_where_it_went_and_a_tail_is_followed() {
    let text = "`src/a.ts`, `src/b.ts`, `db/pool.ts` and `pool.ts`. A `go.mod`, the `go.sum`.\n";
    let project =
        Project::new(&[(POOL, text), ("src/a.ts", "a\n"), ("src/b.ts", "b\n"), ("src/db/pool.ts", "")]);
    ["go.mod", "api/go.mod", "go.sum"].into_iter().for_each(|name| project.write(name, name));
    std::fs::remove_dir_all(project.root.join(".git")).unwrap();
    let commit = "-c user.name=T -c user.email=t@example.com commit -m Step";
    for words in ["init", "add .", commit, "mv src/a.ts src/c.ts", "rm src/b.ts", commit] {
        assert!(project.command("git").args(words.split(' ')).output().unwrap().status.success(), "{words}");
    }
    let mut client = Client::start(project, Editor::VsCode);
    client.open(POOL);
    // Git's history is read in the background.
    let is_known = (0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        hover(&mut client, POOL, "`src/a").starts_with("**src/a.ts**|src/a.ts moved to src/c.ts in ")
    });
    assert!(is_known);
    assert!(hover(&mut client, POOL, "`src/b").starts_with("**src/b.ts**|src/b.ts was deleted in "));
    assert_eq!(definitions(&mut client, POOL, "`db/"), ["src/db/pool.ts:1"]);
    rename(&mut client, "src/db/pool.ts", "src/net/pool.ts");
    assert_eq!(client.text(POOL), text.replace("db/", "net/"));
    assert_eq!(rename(&mut client, "go.sum", "cli/go.sum"), 0, "the name is still true");
    assert_eq!(rename(&mut client, "go.mod", "old.mod"), 0, "it may mean the other file");
}

#[test]
fn an_imported_source_file_is_neither_shown_nor_edited() {
    let script = "# Walnut\n# Run after `src/db/query.ts`.\n";
    let mut client =
        started("CLAUDE.md", "Read @run.py or `run.py`, and `src/db/query.ts`.\n", &[("run.py", script)]);
    for needle in ["@ru", "`ru"] {
        assert_eq!(hover(&mut client, "CLAUDE.md", needle), format!("**run.py**|{} bytes", script.len()));
    }
    assert_eq!(hover(&mut client, "CLAUDE.md", "`src"), "**src/db/query.ts**|0 bytes");
    assert_eq!(rename(&mut client, "src/db/query.ts", "src/sql.ts"), 1);
    assert_eq!(rename(&mut client, "run.py", "go.py"), 1);
    assert_eq!(client.text("CLAUDE.md"), "Read @go.py or `go.py`, and `src/sql.ts`.\n");
}
