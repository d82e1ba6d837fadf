//! What a writer of notes gets: previews, headings as symbols, dead anchors, new links and front matter. And what a
//! source file gets: the notes that name it.

use serde_json::{Value, json};

use crate::client::{Client, Editor};
use crate::project::{Project, note, token};

const A: &str = "memory/a.md";
const POOL: &str = "memory/pool-size.md";

fn opened(text: &str, more: &[(&str, &str)]) -> Client {
    let pool = format!(
        "# Pool\n\nOne for each worker.\n\n## Limits\n\nTwenty. <private>Walnut</private> {}\n\n## Limits\n\nThirty.\n\n\
         <private>\n\n## Walnut limits\n\n</private>\n",
        token()
    );
    let pay = note("pay", "private: true\n") + "\n## Walnut limits\n\nSee `src/db/pool.ts`.\n";
    let project = Project::new(&[(A, text), (POOL, &pool), ("memory/pay.md", &pay)]);
    more.iter().for_each(|(name, text)| project.write(name, text));
    let mut client = Client::start(project, Editor::VsCode);
    client.open(A);
    client
}

fn each(list: &Value, pointer: &str) -> Vec<Value> {
    list.as_array().into_iter().flatten().map(|it| it.pointer(pointer).unwrap().clone()).collect()
}

fn apply(client: &mut Client, needle: &str, title: &str) {
    let action = client.action(A, needle, title);
    assert_eq!(client.run(&action), Value::Null);
}

/// Asks until there is an answer, as the project's files are listed in the background.
fn completion(client: &mut Client, needle: &str) -> Value {
    for _ in 0..600 {
        let answer = client.ask("completion", A, needle, json!({}));
        if !answer.is_null() {
            return answer;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("no completion at {needle}");
}

#[test]
fn a_hover_previews_the_public_text_of_the_note_or_section() {
    let mut client =
        opened("[a](pool-size.md) [b](pool-size.md#limits-1) [[pool-size#Limits]] [c](pay.md)\n", &[]);
    let mut hover = |needle| client.ask("hover", A, needle, json!({}))["contents"]["value"].to_string();
    let whole = hover("[a");
    assert!(whole.contains("One for each worker") && !whole.contains("Walnut"), "{whole}");
    let second = hover("[b");
    assert!(second.contains("Thirty") && !second.contains("Twenty"), "{second}");
    let first = hover("[[po");
    assert!(first.contains("Twenty") && !first.contains("Thirty"), "{first}");
    assert!(!hover("[c").contains("pool.ts"));
}

#[test]
fn public_headings_are_workspace_symbols() {
    let mut client = opened("Text.\n", &[]);
    let found = client.request("workspace/symbol", json!({"query": "limit"}));
    assert_eq!(each(&found, "/name"), ["Limits", "Limits"]);
    assert_eq!(each(&found, "/location/range/start/line"), [4, 8]);
    assert_eq!(each(&client.request("workspace/symbol", json!({"query": "pool"})), "/name"), ["Pool"]);
}

#[test]
fn a_dead_anchor_follows_the_typing_in_the_linked_file() {
    let mut client = opened("[a](pool-size.md#pool) [b](../guide.md#steps)\n", &[("guide.md", "# Steps\n")]);
    client.shows(A, &[]);
    client.open(POOL);
    client.type_after(POOL, "# Pool", "s");
    client.shows(A, &["broken-anchor"]);
    apply(&mut client, "#po", "Point at #pools");
    client.shows(A, &[]);
    client.open("guide.md");
    client.type_after("guide.md", "# Steps", " to take");
    client.shows(A, &["broken-anchor"]);
}

#[test]
fn a_misspelt_link_is_offered_the_near_name_in_a_large_tree() {
    let names: Vec<String> = (0..2_100).map(|number| format!("memory/pool-{number}.md")).collect();
    let others: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "Text.\n")).collect();
    // Windows opens a file by its name in any letter case, so there such a link is not broken.
    let second = if cfg!(windows) { "Pool-Sise.md" } else { "Pool-Size.md" };
    let mut client = opened(&format!("[a](pool-sise.md) [b]({second}) [[pool-siez]]\n"), &others);
    for needle in ["[a](po", "[b](Po", "[[po"] {
        apply(&mut client, needle, "Point at pool-size.md");
    }
    assert_eq!(client.text(A), "[a](pool-size.md) [b](pool-size.md) [[pool-size]]\n");
}

#[test]
fn plain_text_gets_front_matter_without_its_private_words() {
    let text = "Ship on: \"Tuesday\" <private>Walnut</private>\r\n";
    let mut client = opened(text, &[]);
    apply(&mut client, "Ship", "Add front matter");
    let front = "---\r\nname: a\r\ndescription: \"Ship on: \\\"Tuesday\\\"\"\r\ntype: project\r\n---\r\n";
    assert_eq!(client.text(A), format!("{front}{text}"));
}

#[test]
fn a_mention_of_a_public_note_becomes_a_link() {
    let mut client = opened(
        "# A\n\nMind the Pool size, `pool-size.md`, pay and [the pool size](https://a.example).\n",
        &[],
    );
    for needle in [", pa", "[the po"] {
        let at = client.after(A, needle);
        let range = json!({"range": {"start": at, "end": at}, "context": {"diagnostics": []}});
        assert!(!client.ask("codeAction", A, needle, range).to_string().contains("Link to"));
    }
    apply(&mut client, "`po", "Link to pool-size.md");
    apply(&mut client, "Pool si", "Link to pool-size.md");
    assert!(client.text(A).contains("the [Pool size](pool-size.md), [`pool-size.md`](pool-size.md), pay"));
}

const CODE: [(&str, &str); 3] = [
    ("src/db/pool.ts", "// openPool is below.\nexport function openPool() {}\n"),
    ("src/main.ts", "import { openPool } from './db/pool';\nopenPool();\n"),
    ("web/src/db/pool.ts", ""),
];

#[test]
fn a_name_in_backticks_leads_to_its_declaration() {
    let mut client = opened("Call `openPool()` once.\n", &CODE);
    let found = client.ask("definition", A, "`open", json!({}));
    assert_eq!(each(&found, "/uri"), [client.uri("src/db/pool.ts")]);
    assert_eq!(each(&found, "/range/start/line"), [1]);
}

#[test]
fn a_file_completes_by_its_bare_name() {
    let mut client = opened("See `pool.\n", &CODE);
    let found = completion(&mut client, "`pool.");
    assert_eq!(each(&found["items"], "/textEdit/newText"), ["src/db/pool.ts`", "web/src/db/pool.ts`"]);
}

#[test]
fn a_source_file_has_the_public_notes_that_name_it_and_no_findings() {
    let notes =
        [("memory/b.md", "# B\n\nAs src/db/pool.ts says.\n"), ("memory/c.md", "See `web/src/db/pool.ts`.\n")];
    let mut client =
        opened("See `src/db/pool.ts`. <private>Walnut</private>\n", &[&CODE[..], &notes].concat());
    client.open("src/db/pool.ts");
    let mut about = |file| {
        let command = json!({"command": "memls.notesAbout", "arguments": [client.uri(file)]});
        client.request("workspace/executeCommand", command)["hits"].take()
    };
    let hits = about("src/db/pool.ts");
    assert_eq!(each(&hits, "/text"), ["See `src/db/pool.ts`. [private]", "As src/db/pool.ts says."]);
    assert_eq!(each(&hits, "/location/range/start/line"), [0, 2]);
    assert_eq!(about("src/main.ts"), json!([]));
    assert!(!client.diagnostics.contains_key(&client.uri("src/db/pool.ts")));
}

#[test]
fn a_file_that_is_excluded_is_not_previewed() {
    let files = [("memls.toml", "exclude = ['hr/**']\n"), ("hr/pay.md", "Walnut earns more.\n")];
    let hover = opened("[Pay](../hr/pay.md)\n", &files).ask("hover", A, "pay.md", json!({})).to_string();
    assert!(hover.contains("bytes") && !hover.contains("Walnut"), "{hover}");
}

#[test]
fn a_link_opens_and_previews_its_section_in_any_markdown_file() {
    let guide =
        format!("# Guide\n\nWelcome.\n\n## Set-up\n\nInstall it. <private>Walnut</private> {}\n", token());
    let text = "[One](../docs/guide.md#set-up) [Two](pool-size.md#limits-1)\n";
    let mut client = opened(text, &[("docs/guide.md", &guide)]);
    for (needle, line) in [("guide.md", 4), ("pool-size.md", 8)] {
        let places = client.ask("definition", A, needle, json!({}));
        assert_eq!(each(&places, "/range/start/line"), [line], "{needle}");
    }
    let hover = client.ask("hover", A, "guide.md", json!({})).to_string();
    assert!(hover.contains("Install it"), "{hover}");
    assert!(!["Welcome", "Walnut", &token()].iter().any(|hidden| hover.contains(hidden)), "{hover}");
}
