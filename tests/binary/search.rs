//! `memls search`.

use crate::project::{Project, note};

#[test]
fn search_ranks_and_a_superseded_note_gives_way_to_its_successor() {
    let project = Project::demo();
    project.transcript(
        r#"
        $ memls search 'how many connections'
        .claude/memory/pool-size.md:3  ([TODAY], current, 54 bytes; matches connections)
          Pool size: 20 connections per worker
        .claude/memory/staging-db.md:7  ([TODAY], current, 87 bytes; matches connections)
          How to reach the staging database
          > Connect with postgres://shop:<REDACTED:postgres-conn>@staging.internal/shop from the office network.
        .claude/memory/export-paging.md:24  ([TODAY], current, 1,043 bytes; matches connections)
          Exports stream in pages of 5,000 rows
          > What to watch > The export also holds its connection for the whole run, which is why the pool had to grow.
        [exit 0]

        $ memls search 'shipping every morning'
        .claude/memory/release-weekly.md:3  ([TODAY], current, 54 bytes; matches shipping, every, morning)
          We ship on Tuesdays
        [exit 0]

        $ memls search 'shipping every morning' --all
        .claude/memory/release-daily.md:3  ([TODAY], superseded, 25 bytes; matches shipping, every, morning)
          We ship every morning
        .claude/memory/release-weekly.md:3  ([TODAY], current, 54 bytes; matches shipping)
          We ship on Tuesdays
        [exit 0]

        $ memls search madeUp4Demo
        Nothing matches these words. To search by meaning too, run `memls model fetch`.
        [exit 0]
        "#,
    );
}

#[test]
fn json_has_the_promised_fields() {
    let project = Project::demo();
    project.transcript(
        r#"
        $ memls search 'how many connections' --format json --limit 1
        {
          "hits": [
            {
              "bytes": 54,
              "date": "[TODAY]",
              "description": "Pool size: 20 connections per worker",
              "gone": [],
              "heading": "",
              "line": 3,
              "matched": [
                "connections"
              ],
              "passage": "Ten starved the nightly export. See [[export-paging]].",
              "passage_line": 7,
              "path": ".claude/memory/pool-size.md",
              "score": 2.16,
              "status": "current",
              "text": "",
              "title": "pool-size"
            }
          ],
          "version": 1
        }
        [exit 0]

        $ memls search zebra --format json
        {
          "hits": [],
          "version": 1
        }
        [exit 0]
        "#,
    );
}

#[test]
fn like_finds_the_closest_notes() {
    let project = Project::demo();
    project.transcript(
        r#"
        $ memls search --like .claude/memory/pool-size.md
        .claude/memory/export-paging.md:13  ([TODAY], current, 1,043 bytes; matches db, billing, pool, 20, connections, worker and 3 more)
          Exports stream in pages of 5,000 rows
          > Load tests > With pages of 1,000 rows the export spent most of its time on round trips, and took 41 minutes.
        .claude/memory/staging-db.md:7  ([TODAY], current, 87 bytes; matches db, connections)
          How to reach the staging database
          > Connect with postgres://shop:<REDACTED:postgres-conn>@staging.internal/shop from the office network.
        .claude/memory/decisions/ADR-002-queue-exports.md:3  (2026-03-02, current, 181 bytes; matches export)
          ADR-002: Queue exports: **Status:** Accepted | **Date:** 2026-03-02 | **Tags:** exports, queue
        .claude/memory/release-weekly.md:8  ([TODAY], current, 54 bytes; matches billing)
          We ship on Tuesdays
          > Daily releases left no time to watch the billing jobs.
        .claude/memory/decisions/ADR-001-postgres.md:3  (2026-01-12, current, 198 bytes; matches db)
          ADR-001: Keep orders in Postgres: **Status:** Accepted | **Date:** 2026-01-12 | **Tags:** db
        [exit 0]

        $ memls search --like gone.md
        2> error: gone.md: no such file or folder
        [exit 2]
        "#,
    );
}

#[test]
fn with_no_query_the_filters_choose_what_is_listed() {
    let project = Project::new(&[
        ("memory/a.md", &note("a", "date: 2024-01-10\nkind: decision\nscope: [db]\n")),
        ("memory/b.md", &note("b", "date: 2024-03-10\n").replace("project", "feedback")),
        ("memory/archive/c.md", &note("c", "date: 2024-02-10\n")),
    ]);
    project.transcript(
        r#"
        $ memls search
        memory/b.md:1  (2024-03-10, current, 10 bytes)
          About b
        memory/a.md:1  (2024-01-10, current, 10 bytes)
          About a
        [exit 0]

        $ memls search --all
        memory/b.md:1  (2024-03-10, current, 10 bytes)
          About b
        memory/archive/c.md:1  (2024-02-10, archived, 10 bytes)
          About c
        memory/a.md:1  (2024-01-10, current, 10 bytes)
          About a
        [exit 0]

        $ memls search --type feedback
        memory/b.md:1  (2024-03-10, current, 10 bytes)
          About b
        [exit 0]

        $ memls search --kind decision --scope db
        memory/a.md:1  (2024-01-10, current, 10 bytes)
          About a
        [exit 0]

        $ memls search --since 2024-03-10
        memory/b.md:1  (2024-03-10, current, 10 bytes)
          About b
        [exit 0]

        $ memls search --before 2024-03-10
        memory/a.md:1  (2024-01-10, current, 10 bytes)
          About a
        [exit 0]

        $ memls search --limit 0
        Nothing is listed, as --limit is 0.
        [exit 0]
        "#,
    );
}

#[test]
fn a_note_that_only_an_archive_index_lists_is_history() {
    let project = Project::new(&[
        ("memory/MEMORY.md", "- [Kept](kept.md)\n"),
        ("memory/MEMORY-archive.md", "- [Kept](kept.md)\n- [Old](old.md)\n"),
        ("memory/kept.md", &note("kept", "")),
        ("memory/old.md", &note("old", "")),
    ]);
    project.transcript(
        r#"
        $ memls search old
        memory/old.md:6  ([TODAY], history, 12 bytes; matches old)
          About old
          > Text of old.
        [exit 0]

        $ memls search kept
        memory/kept.md:6  ([TODAY], current, 13 bytes; matches kept)
          About kept
          > Text of kept.
        [exit 0]
        "#,
    );
}

#[test]
fn an_entry_is_a_hit_of_its_own() {
    let patterns = "- Cache tiles\n<!-- @category: pattern -->\n<!-- @tag: maps -->\n- Cap the zoom\n<!-- @category: bugfix -->\n";
    let project = Project::new(&[("memory/patterns.md", patterns)]);
    project.transcript(
        r#"
        $ memls search --category bugfix
        memory/patterns.md:4  ([TODAY], current, 42 bytes)
          Cap the zoom
        [exit 0]

        $ memls search --tag maps
        memory/patterns.md:1  ([TODAY], current, 62 bytes)
          Cache tiles
        [exit 0]
        "#,
    );
}

#[test]
fn the_projects_memory_in_the_home_folder_is_searched_unless_a_path_is_given() {
    let project = Project::new(&[("src/a.rs", ""), ("memory/tiles.md", &note("tiles", ""))]);
    project.write(project.home_memory().join("pool.md"), note("pool", ""));
    project.run(&["search", "pool"]).exits(0).says("memory/pool.md:6");
    project.run(&["search", "pool", "memory"]).exits(0).hides("pool.md");
    project.run(&["search", "pool", "memory", "--home"]).exits(0).says("pool.md");
    let mut from_source = project.command(crate::project::BINARY);
    from_source.current_dir(project.root.join("src")).arg("search");
    crate::project::finish(&mut from_source, "").exits(0).says("pool.md").says("tiles.md");
}

#[test]
fn a_private_note_is_not_matched_even_by_what_a_list_leaks_of_it() {
    let project = Project::new(&[
        ("memory/topics.md", "- [Walnut](p.md) — hook\n"),
        ("memory/p.md", "---\nname: Walnut\nprivate: true\n---\n"),
    ]);
    let printed = project.transcript(
        r#"
        $ memls search 'walnut hook'
        Nothing matches these words. To search by meaning too, run `memls model fetch`.
        [exit 0]

        $ memls search --like memory/p.md
        2> error: that note is private, so its words are never matched
        [exit 1]
        "#,
    );
    printed.hides("Walnut");
}

#[test]
fn a_search_from_a_source_folder_covers_the_project() {
    let project = Project::new(&[("db/pool.ts", ""), ("memory/a.md", "Mind `db/pool.ts`.\n")]);
    for arguments in [&["mind"][..], &["--about", "pool.ts"], &["--about", "pool.ts", ".."]] {
        let mut command = project.command(crate::project::BINARY);
        command.current_dir(project.root.join("db")).arg("search").args(arguments);
        crate::project::finish(&mut command, "").exits(0).says("memory/a.md:1");
    }
    project.run(&["search", "mind", "pool"]).exits(2).says("put them in quotes");
}

#[test]
fn a_secret_in_a_notes_name_is_masked() {
    let project = Project::new(&[(
        &format!("memory/{}.md", crate::project::token()),
        "---\nname: a: b\n---\nTiles.\n",
    )]);
    project.run(&["search", "tiles"]).says("memory/<REDACTED");
    project.run(&["check"]).says("memory/<REDACTED");
}
