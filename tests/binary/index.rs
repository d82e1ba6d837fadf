//! `memls index`.

use crate::project::{Project, note, token};

#[test]
fn index_prints_each_line_it_adds() {
    let project = Project::new(&[
        (".claude/memory/MEMORY.md", "- a fact\n"),
        (".claude/memory/a.md", &format!("# Key {}\n", token())),
        (".claude/memory/b.md", &note("b", "")),
    ]);
    project.transcript(
        r#"
        $ memls index --check
        Every generated index is up to date.
        [exit 0]

        $ memls index --dry-run
        --- .claude/memory/MEMORY.md
        +++ .claude/memory/MEMORY.md
        @@ -1 +1,3 @@
         - a fact
        +- [Key <REDACTED:github-token>](a.md)
        +- [b](b.md) — About b
        Dry run: nothing was written.
        [exit 0]

        $ memls index
        Updated .claude/memory/MEMORY.md
          +- [Key <REDACTED:github-token>](a.md)
          +- [b](b.md) — About b
        `memls undo` takes this back.
        [changed .claude/memory/MEMORY.md]
        [exit 0]

        $ cat .claude/memory/MEMORY.md
        - a fact
        - [Key <REDACTED:github-token>](a.md)
        - [b](b.md) — About b

        $ memls index
        Every index is up to date.
        [exit 0]
        "#,
    );
}

#[test]
fn check_fails_until_a_generated_index_is_rebuilt() {
    let project = Project::demo();
    project.transcript(
        r#"
        $ memls index --check
        --- .claude/memory/decisions/INDEX.md
        +++ .claude/memory/decisions/INDEX.md
        @@ -3,3 +3,4 @@
         | # | Title | Status | Date | Tags | Superseded By |
         |---|-------|--------|------|------|---------------|
         | ADR-001 | Keep orders in Postgres | Accepted | 2026-01-12 | db | — |
        +| ADR-002 | Queue exports | Accepted | 2026-03-02 | exports, queue | — |
        Run `memls index` to rebuild.
        [exit 1]

        $ memls index
        Updated .claude/memory/decisions/INDEX.md
          +| ADR-002 | Queue exports | Accepted | 2026-03-02 | exports, queue | — |
        `memls undo` takes this back.
        [changed .claude/memory/decisions/INDEX.md]
        [exit 0]

        $ memls index --check
        Every generated index is up to date.
        [exit 0]
        "#,
    );
}

fn facts(count: usize) -> String {
    (1..=count).map(|number| format!("- Fact {number}\n")).collect()
}

#[test]
fn fit_folds_the_index_down_to_a_share_of_the_limit() {
    let project = Project::new(&[
        ("memls.toml", "budget.index-lines = 10\n"),
        (".claude/memory/MEMORY.md", &facts(8)),
        (".claude/memory/a.md", &note("a", "")),
    ]);
    project.transcript(
        r#"
        $ memls index --fit 50 --root .claude/memory --dry-run
        --- /dev/null
        +++ .claude/memory/MEMORY-more-2.md
        @@ -0,0 +1,4 @@
        +# More memory
        +
        +- Fact 5
        +- Fact 6
        --- /dev/null
        +++ .claude/memory/MEMORY-more.md
        @@ -0,0 +1,6 @@
        +# More memory
        +
        +- Fact 1
        +- Fact 2
        +- Fact 3
        +- Fact 4
        --- .claude/memory/MEMORY.md
        +++ .claude/memory/MEMORY.md
        @@ -1,8 +1,5 @@
        -- Fact 1
        -- Fact 2
        -- Fact 3
        -- Fact 4
        -- Fact 5
        -- Fact 6
        +- [More](MEMORY-more.md) — 4 lines: Fact 1; Fact 2; Fact 3; Fact 4
        +- [More](MEMORY-more-2.md) — 2 lines: Fact 5; Fact 6
         - Fact 7
         - Fact 8
        +- [a](a.md) — About a
        .claude/memory/MEMORY.md is 50% full.
        Dry run: nothing was written.
        [exit 0]

        $ memls index --fit 50 --root .claude/memory
        Created .claude/memory/MEMORY-more-2.md
        Created .claude/memory/MEMORY-more.md
        Updated .claude/memory/MEMORY.md
          +- [More](MEMORY-more.md) — 4 lines: Fact 1; Fact 2; Fact 3; Fact 4
          +- [More](MEMORY-more-2.md) — 2 lines: Fact 5; Fact 6
          +- [a](a.md) — About a
        .claude/memory/MEMORY.md is 50% full.
        `memls undo` takes this back.
        [created .claude/memory/MEMORY-more-2.md]
        [created .claude/memory/MEMORY-more.md]
        [changed .claude/memory/MEMORY.md]
        [exit 0]

        $ cat .claude/memory/MEMORY.md
        - [More](MEMORY-more.md) — 4 lines: Fact 1; Fact 2; Fact 3; Fact 4
        - [More](MEMORY-more-2.md) — 2 lines: Fact 5; Fact 6
        - Fact 7
        - Fact 8
        - [a](a.md) — About a

        $ memls index --fit 50
        .claude/memory/MEMORY.md is 50% full.
        [exit 0]

        $ memls index --fit 0
        2> error: invalid value '0' for '--fit <PERCENT>': give a whole number from 1 to 100
        2>
        2> For more information, try '--help'.
        [exit 2]
        "#,
    );
}

#[test]
fn an_ignored_index_is_not_folded_into_a_tracked_file() {
    let index = format!("<!-- memls-ignore-file: broken-link -->\n{}", "- [A fact](gone.md)\n".repeat(12));
    let project = Project::new(&[
        ("memls.toml", "budget.index-lines = 10\n"),
        (".gitignore", "/memory/MEMORY.md\n"),
        ("memory/MEMORY.md", &index),
    ]);
    project.transcript(
        r#"
        $ memls index --fit 80
        2> error: git ignores memory/MEMORY.md, but not memory/MEMORY-more.md, which would get text from it. Nothing was changed. Add memory/MEMORY-more.md to .gitignore first
        [exit 1]

        $ memls check
        No problems in 1 file of 1 memory folder (memory).
        [exit 0]
        "#,
    );
}

#[test]
fn an_index_with_a_merge_conflict_is_neither_rebuilt_nor_called_current() {
    let [ours, divider, theirs] = ["<", "=", ">"].map(|mark| mark.repeat(7));
    let index =
        format!("| ADR | Title |\n|---|---|\n{ours} a\n| 001 | A |\n{divider}\n| 001 | B |\n{theirs} b\n");
    let project = Project::new(&[
        ("docs/adr/ADR-001-a.md", "# ADR-001: A\n\n**Status:** Accepted\n"),
        ("docs/adr/INDEX.md", &index),
    ]);
    project.transcript(
        r#"
        $ memls index --check
        docs/adr/INDEX.md has a merge conflict. Resolve it, then run `memls index`.
        [exit 1]

        $ memls index
        docs/adr/INDEX.md has a merge conflict. Resolve it, then run `memls index`.
        [exit 0]
        "#,
    );
}
