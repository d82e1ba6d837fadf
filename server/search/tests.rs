use std::time::Duration;

use super::tree_index::TreeIndex;
use super::*;
use crate::fixture::Fixture;
use crate::workspace::Tree;

const FILES: &str = "
    //- memory/old.md
    ---
    superseded_by: new.md
    ---
    Ten sockets.
    //- memory/new.md
    ---
    date: 2026-02-01
    ---
    Twenty, in `src/db/pool.ts`, `src/lib.rs` and `index.ts`.
    See `./Design Notes/Pool sizes.txt` and \"My plan.pdf\".
    //- memory/patterns.md
    # Patterns
    - Exports stream
    <!-- @category: pattern -->
    - Fixed the exports <private>for Walnut, in `src/pay.ts`</private>
    <!-- @category: bugfix -->
    //- memory/refine/a.md
    - Exports are paged `:fact` (2026-03-01)
    ";

fn index_of(tree: &Tree) -> TreeIndex {
    let mut index = TreeIndex::new(&tree.layout, &tree.root, Default::default());
    index.update(tree, &());
    index
}

fn hits(files: &str, words: &str, about: Option<&str>, filters: Filters) -> Vec<Hit> {
    let fixture = Fixture::new(files);
    let cwd = fixture.path("");
    let workspace = fixture.workspace();
    let corpus = Corpus { workspace: &workspace, listed: &[], cwd: &cwd, paths: std::slice::from_ref(&cwd) };
    let searcher =
        Searcher::open(corpus, GitTimeouts { dates: Duration::ZERO, moved_paths: Duration::ZERO }, &());
    let question = Question {
        words: words.into(),
        about: about.map(|path| cwd.join(path)),
        filters,
        ..Question::default()
    };
    searcher.search(&question, &cwd)
}

fn found(words: &str, about: Option<&str>, filters: Filters) -> Vec<String> {
    hits(FILES, words, about, filters).iter().map(|hit| format!("{}:{}", hit.path, hit.line)).collect()
}

#[test]
fn a_superseded_note_gives_way_to_its_successor() {
    assert_eq!(found("socket", None, Filters::default()), ["memory/new.md:4"]);
    assert_eq!(found("socket", None, Filters { all: true, ..Filters::default() }), ["memory/old.md:4"]);
}

#[test]
fn entries_and_atoms_are_hits_of_their_own() {
    assert_eq!(found("export", None, Filters::default()).len(), 3);
    let bugfixes = Filters { category: Some("bugfix".into()), ..Filters::default() };
    assert_eq!(found("export", None, bugfixes), ["memory/patterns.md:4"]);
    let facts = Filters { note_type: Some(":fact".into()), ..Filters::default() };
    assert_eq!(found("export", None, facts), ["memory/refine/a.md:1"]);
    assert!(found("walnut", None, Filters::default()).is_empty());
}

#[test]
fn with_no_query_it_lists_the_newest_first() {
    let filters = Filters { since: "2026-01-01".parse().ok(), ..Filters::default() };
    assert_eq!(found("", None, filters), ["memory/refine/a.md:1", "memory/new.md:1"]);
}

#[test]
fn a_file_is_named_by_any_tail_of_its_path_but_a_common_name() {
    let naming = |path| found("", Some(path), Filters::default());
    for path in ["src/db/pool.ts", "web/src/db/pool.ts", "src/db", "src", "src/lib.rs", "index.ts"] {
        assert_eq!(naming(path), ["memory/new.md:4"], "{path}");
    }
    for path in ["lib/pool.ts", "src/index.ts", "crates/pay/src/lib.rs", "src/pay.ts"] {
        assert!(naming(path).is_empty(), "{path}");
    }
}

#[test]
fn a_path_with_spaces_is_named_in_backticks_or_quotes() {
    let naming = |path| found("", Some(path), Filters::default());
    for path in ["Design Notes/Pool sizes.txt", "Design Notes", "docs/My plan.pdf"] {
        assert_eq!(naming(path), ["memory/new.md:5"], "{path}");
    }
    for path in ["Design Notes/Queue sizes.txt", "Your plan.pdf"] {
        assert!(naming(path).is_empty(), "{path}");
    }
}

#[test]
fn an_updated_index_equals_a_fresh_one() {
    let fixture = Fixture::new(FILES);
    let mut tree = fixture.note("memory/new.md").0.scratch_copy();
    let mut index = index_of(&tree);
    let earlier = index.files().to_vec();
    tree.put_text(&fixture.path("memory/a.md"), "---\nsupersedes: new.md\n---\nThirty.".to_owned().into());
    tree.put_text(&fixture.path("memory/MEMORY.md"), "- [Old](old.md) — sockets".to_owned().into());
    index.update(&tree, &());
    assert!(index.files() == index_of(&tree).files());
    assert!(index.files() != earlier);
}

fn lessons(more: &str) -> String {
    let filler: String = (0..20)
        .map(|n| format!("## Gadget {n}\n\nGadget {n} is oiled on the first of the month.\n\n"))
        .collect();
    format!("//- memory/lessons.md\n# Lessons\n\n{filler}{more}")
}

#[test]
fn each_lesson_of_a_long_note_is_a_hit_with_its_own_line_and_text() {
    let more = "## Locks\n\nTake the ledger lock first. <!-- unseen -->\n\n## Audits\n\nThe ledger <private>of Walnut </private>is audited.\n";
    let hits = hits(&lessons(more), "ledger lock", None, Filters::default());
    let shown: Vec<_> = hits.iter().map(|hit| (hit.line, hit.passage_line, &*hit.passage)).collect();
    assert_eq!(
        shown,
        [
            (85, 83, "## Locks\n\nTake the ledger lock first."),
            (89, 87, "## Audits\n\nThe ledger is audited.")
        ]
    );
}

#[test]
fn an_item_of_a_long_list_comes_with_what_introduces_the_list() {
    let items: String = ["cache", "queue", "ledger", "mailer", "router", "indexer"]
        .map(|name| format!("- Restart the {name} while the nightly export is still running\n"))
        .concat();
    let hits =
        hits(&lessons(&format!("## Nights\n\nNever do these:\n{items}")), "mailer", None, Filters::default());
    let [hit] = hits.as_slice() else { panic!("{hits:?}") };
    assert_eq!(hit.heading, "Nights > Never do these:");
    assert_eq!(hit.passage, "- Restart the mailer while the nightly export is still running");
}

#[test]
fn an_excerpt_has_whole_sentences_and_what_they_stand_under() {
    for (text, expected) in [
        ("## Rejected\n\n### Plan B\n\nFlush the mailer.\n", "Rejected > Plan B > Flush the mailer."),
        ("## Ops\n\nNever:\n\n- Panic, or\n  hurry\n- Flush the mailer\n", "Ops > Never: > Flush the mailer"),
        ("## Ops\n\n- **Never:**\n  - Flush the mailer\n", "Ops > **Never:** > Flush the mailer"),
        ("## Ops\n\n- Never:\n  - Panic\n- Flush the mailer\n", "Ops > Flush the mailer"),
        ("## Ops\n\nNever:\n* Panic\n\n1. Flush the mailer\n", "Ops > Flush the mailer"),
        ("## Ops\n\nYou must never\nflush the mailer.\n", "Ops > You must never flush the mailer."),
        ("## Ops\n\n```sh\n# stop\nflush mailer\nsync\n```\n", "Ops > flush mailer"),
        ("## Ops\n\nUse the <!-- May --> blue mailer.\n", "Ops > Use the blue mailer."),
        ("## Ops\n\nA `<!-- x -->` breaks the mailer.\n", "Ops > A `<!-- x -->` breaks the mailer."),
        ("## Ops <private>Walnut</private>\n\nFlush the mailer.\n", "Ops > Flush the mailer."),
    ] {
        let hits = hits(&lessons(text), "mailer", None, Filters::default());
        let excerpt = hits[0].excerpt();
        assert_eq!((&*excerpt.subject, excerpt.quote.as_deref()), ("Lessons", Some(expected)));
        assert!(hits[0].text.contains("mailer"), "{}", hits[0].text);
    }
}

#[test]
fn a_note_that_matches_by_its_name_alone_shows_its_opening() {
    let opening = "Drain the queue first. ".repeat(30);
    let files =
        format!("//- memory/failover.md\n{opening}\n\n## Also\n\nSee above.\n\n## End\n\n{opening}\n");
    assert_eq!(hits(&files, "failover", None, Filters::default())[0].passage, opening.trim());
}

#[test]
fn a_passage_of_an_index_says_nothing_of_a_private_note() {
    let files = "//- memory/MEMORY.md\nShip on Tuesdays.\n\n- [Pay](pay.md) — who\n  earns the most\n\
        //- memory/pay.md\n---\nprivate: true\n---\n";
    assert_eq!(hits(files, "tuesdays", None, Filters::default())[0].passage, "Ship on Tuesdays.");
}
