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

fn collection(tree: &Tree, earlier: &Catalog) -> Collection {
    let files: Vec<PathBuf> = tree.ids_by_path().iter().map(|&id| tree.note(id).path.clone()).collect();
    Collection { catalog: Catalog::build(tree, &files, earlier, &()), files, ..Collection::default() }
}

fn found(words: &str, about: Option<&str>, filters: Filters) -> Vec<String> {
    let fixture = Fixture::new(FILES);
    let (tree, base, query) = (fixture.note("memory/new.md").0, fixture.path(""), Query::new(words));
    let collection = collection(&tree, &Catalog::default());
    let scored = score_all(&[&collection], &query, None).into_iter().filter_map(|it| match about {
        Some(path) => it.about(&About::new(&base, &base.join(path))),
        None => Some(it).filter(|it| words.is_empty() || it.may_answer(&query)),
    });
    let hit = |found: &Found| Hit::new(found, tree.note(tree.at_path(found.path())?), &query, &base, &[]);
    in_order(scored, &filters)
        .iter()
        .filter_map(hit)
        .map(|hit| format!("{}:{}", hit.path, hit.line))
        .collect()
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
        assert_eq!(naming(path), ["memory/new.md:1"], "{path}");
    }
    for path in ["lib/pool.ts", "src/index.ts", "crates/pay/src/lib.rs", "src/pay.ts"] {
        assert!(naming(path).is_empty(), "{path}");
    }
}

#[test]
fn a_path_with_spaces_is_named_in_backticks_or_quotes() {
    let naming = |path| found("", Some(path), Filters::default());
    for path in ["Design Notes/Pool sizes.txt", "Design Notes", "docs/My plan.pdf"] {
        assert_eq!(naming(path), ["memory/new.md:1"], "{path}");
    }
    for path in ["Design Notes/Queue sizes.txt", "Your plan.pdf"] {
        assert!(naming(path).is_empty(), "{path}");
    }
}

#[test]
fn a_catalog_built_on_an_earlier_one_equals_a_fresh_one() {
    let fixture = Fixture::new(FILES);
    let mut tree = fixture.note("memory/new.md").0.scratch_copy();
    let earlier = collection(&tree, &Catalog::default()).catalog;
    tree.with_text(&fixture.path("memory/a.md"), "---\nsupersedes: new.md\n---\nThirty.".to_owned().into());
    tree.with_text(&fixture.path("memory/MEMORY.md"), "- [Old](old.md) — sockets".to_owned().into());
    let [reused, fresh] = [&earlier, &Catalog::default()].map(|it| collection(&tree, it).catalog);
    assert!(reused.rows == fresh.rows && reused.postings == fresh.postings);
    assert!(reused.rows != earlier.rows);
}
