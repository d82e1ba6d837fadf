//! Search in the editor, and the related notes of a hover.

use serde_json::{Value, json};

use crate::client::{Client, Editor};
use crate::project::{Project, token};
use crate::tiny_model;

const POOL: &str = "memory/pool.md";
const WORKERS: &str = "memory/workers.md";
const RELEASE: &str = "memory/release.md";

fn note(name: &str, description: &str, more: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\ntype: project\n{more}---\n{body}\n")
}

fn started(editor: Editor) -> Client {
    let like_pool = "Database connection pool limit";
    let pool = format!("# Sizing\n\nTen starved the nightly export, in `src/db/pool.ts`. {}", token());
    let release = "See [[pool]] and [[pay]]. <private>Walnut</private>";
    let files = [
        (POOL, note("pool", like_pool, "", &pool)),
        (WORKERS, note("\"*workers* [x](y)\"", "Each worker has a database connection pool", "", "Four.")),
        ("memory/pay.md", note("pay", like_pool, "private: true\n", "The export of salaries.")),
        ("memory/old.md", note("old", like_pool, "", "Five.")),
        (RELEASE, note("release", "We ship the database on Tuesdays", "supersedes: old.md\n", release)),
        ("memory/MEMORY.md", "- [Pool](pool.md)\n".into()),
    ];
    let files: Vec<(&str, &str)> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
    let mut client = Client::start(Project::new(&files), editor);
    [POOL, WORKERS, RELEASE].into_iter().for_each(|name| client.open(name));
    client
}

fn call(client: &mut Client, argument: Value) -> Value {
    client.call("workspace/executeCommand", json!({"command": "memls.search", "arguments": [argument]}))
}

fn paths(client: &mut Client, argument: Value) -> Vec<Value> {
    call(client, argument)["result"]["hits"].as_array().unwrap().iter().map(|it| it["path"].clone()).collect()
}

fn related(client: &mut Client, name: &str, needle: &str) -> Option<String> {
    let hover = client.ask("hover", name, needle, json!({}));
    Some(hover["contents"]["value"].as_str().unwrap().split_once("\n\nRelated: ")?.1.to_owned())
}

#[test]
fn a_hit_has_the_place_and_the_text_of_its_line() {
    let mut client = started(Editor::VsCode);
    let hits = call(&mut client, json!("starving exports"))["result"]["hits"].take();
    assert_eq!(hits.as_array().unwrap().len(), 1);
    assert_eq!(hits[0]["location"]["uri"], client.uri(POOL));
    assert_eq!(hits[0]["location"]["range"]["start"], json!({"line": 7, "character": 0}));
    assert!(hits[0]["text"].as_str().unwrap().starts_with("Ten starved the nightly export"));
    assert_eq!(paths(&mut client, json!({"words": "database", "limit": 2})).len(), 2);
    assert_eq!(paths(&mut client, json!("walnut salaries")), [""; 0]);
}

#[test]
fn a_search_sees_unsaved_text_and_the_notes_about_a_file() {
    let mut client = started(Editor::Neovim);
    let about = json!({"about": client.uri("src/db/pool.ts")});
    assert_eq!(paths(&mut client, about.clone()), [POOL]);
    client.type_after(WORKERS, "Four.", " Zebras read src/db/pool.ts.");
    assert_eq!(paths(&mut client, json!("zebra")), [WORKERS]);
    assert_eq!(paths(&mut client, about).len(), 2);
}

#[test]
fn the_last_word_matches_as_a_prefix_while_it_is_being_typed() {
    let mut client = started(Editor::VsCode);
    assert_eq!(paths(&mut client, json!("tuesd")), [RELEASE]);
    for nothing in ["tuesd ", "tu", "waln", "salar"] {
        assert_eq!(paths(&mut client, json!(nothing)), [""; 0], "{nothing}");
    }
}

#[test]
fn a_wrong_argument_is_refused() {
    let mut client = started(Editor::Bare);
    for wrong in [json!(7), json!({"limit": -1}), json!({"query": "pool"})] {
        assert_eq!(call(&mut client, wrong)["error"]["code"], -32602);
    }
    assert_eq!(call(&mut client, json!({"about": "untitled:1"}))["error"]["code"], -32803);
}

#[test]
fn the_symbol_picker_searches_only_where_the_hits_would_show() {
    for (editor, query, found) in [
        (Editor::Helix, "starving exports", 1),
        (Editor::Helix, "starving", 0),
        (Editor::Zed, "starving exports", 0),
    ] {
        let symbols = started(editor).request("workspace/symbol", json!({"query": query}));
        assert_eq!(symbols.as_array().unwrap().len(), found, "{editor:?}: {query}");
    }
}

#[test]
fn a_hover_names_the_related_notes_that_are_public_and_current() {
    let mut client = started(Editor::VsCode);
    let link = Some(format!(r"[\*workers\* \[x\](y)]({})", client.uri(WORKERS)));
    for (name, needle) in [(POOL, "name: po"), (POOL, "# Siz"), (RELEASE, "[[po")] {
        assert_eq!(related(&mut client, name, needle), link, "{needle}");
    }
    assert_eq!(related(&mut client, RELEASE, "name: rel"), None, "one word in common is not enough");
    assert_eq!(related(&mut client, RELEASE, "[[pa"), None, "a private note's subject must not show");
    client.type_after(WORKERS, "type: project\n", "private: true\n");
    assert_eq!(related(&mut client, POOL, "name: po"), None);
    assert_eq!(related(&mut started(Editor::Bare), POOL, "name: po").unwrap(), "workers.md");
}

#[test]
fn with_a_model_a_search_finds_a_note_that_shares_no_word() {
    let project = Project::new(&[(POOL, &note("pool", "pool database", "", "pool database"))]);
    let folder = project.home().join("model");
    tiny_model::write(&folder);
    project.write("memls.toml", format!("[search]\nmodel = {}\n", json!(folder)));
    let mut client = Client::start(project, Editor::VsCode);
    // The model drops an invisible character, and for the search by words it ends a word.
    let words = "po\u{200b}ol da\u{200b}tabase";
    assert_eq!(paths(&mut client, json!({"words": words, "lexical": true})), [""; 0]);
    // On a busy machine the note may get its vector only after the first search.
    assert!((0..100).any(|_| paths(&mut client, json!(words)) == [POOL]));
}
