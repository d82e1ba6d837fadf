//! `memls supersede`, `move` and `archive`.

use crate::project::{Project, note};

fn project_with_two_notes() -> Project {
    Project::new(&[
        ("memory/MEMORY.md", "- [A](a.md)\n- [B](b.md)\n"),
        ("memory/a.md", &note("a", "")),
        ("memory/b.md", &note("b", "")),
        ("CLAUDE.md", "@memory/b.md\n"),
    ])
}

#[test]
fn an_image_tag_and_a_link_to_a_folder_follow_a_move() {
    let project =
        Project::new(&[("memory/a.md", "<img src=\"pool.png\"> is [here](./).\n"), ("memory/pool.png", "")]);
    project.run(&["move", "memory/a.md", "memory/db/"]).exits(0);
    assert_eq!(project.read("memory/db/a.md"), "<img src=\"../pool.png\"> is [here](../).\n");

    let samples = "Write <img src=\"{{ logo }}\"> or <a href=\"${url}\">.\n";
    project.write("memory/b.md", samples);
    project.run(&["move", "memory/b.md", "memory/db/"]).exits(0);
    assert_eq!(project.read("memory/db/b.md"), samples);
}

#[test]
fn move_supersede_and_archive_keep_a_tree_healthy() {
    let project = project_with_two_notes();
    project.transcript(
        r#"
        $ memls move memory/b.md memory/db/
        Updated memory/MEMORY.md
          -- [B](b.md)
          +- [B](db/b.md)
        Moved memory/b.md to memory/db/b.md
        Updated CLAUDE.md
        `memls undo` takes this back.
        [changed CLAUDE.md]
        [changed memory/MEMORY.md]
        [created memory/db/b.md]
        [removed memory/b.md]
        [exit 0]

        $ cat CLAUDE.md
        @memory/db/b.md

        $ memls supersede memory/a.md memory/db/b.md
        Updated memory/MEMORY.md
          -- [A](a.md)
        Updated memory/a.md
        Updated memory/db/b.md
        `memls undo` takes this back.
        [changed memory/MEMORY.md]
        [changed memory/a.md]
        [changed memory/db/b.md]
        [exit 0]

        $ memls supersede memory/a.md memory/db/b.md
        Nothing to change.
        [exit 0]

        $ memls archive memory/a.md --reason Replaced
        Moved memory/a.md to memory/archive/a.md
        Updated memory/db/b.md
        `memls undo` takes this back.
        [created memory/archive/a.md]
        [changed memory/db/b.md]
        [removed memory/a.md]
        [exit 0]

        $ cat memory/archive/a.md
        ---
        name: a
        description: About a
        type: project
        superseded_by: db/b.md
        ---
        Text of a.

        **Archived:** [TODAY], from a.md
        **Reason:** Replaced

        $ cat memory/db/b.md
        ---
        name: b
        description: About b
        type: project
        supersedes: archive/a.md
        ---
        Text of b.

        $ cat memory/MEMORY.md
        - [B](db/b.md)

        $ memls check --fail-on info
        No problems in 3 files of 1 memory folder (memory) and 1 instruction file.
        [exit 0]
        "#,
    );
}

#[test]
fn a_dry_run_prints_the_change_and_writes_nothing() {
    let project = project_with_two_notes();
    project.transcript(
        r#"
        $ memls move --root memory b.md c.md --dry-run
        --- memory/MEMORY.md
        +++ memory/MEMORY.md
        @@ -1,2 +1,2 @@
         - [A](a.md)
        -- [B](b.md)
        +- [B](c.md)
        --- memory/b.md
        +++ memory/c.md
        --- CLAUDE.md
        +++ CLAUDE.md
        @@ -1 +1 @@
        -@memory/b.md
        +@memory/c.md
        Dry run: nothing was written.
        [exit 0]

        $ memls supersede memory/a.md memory/b.md --dry-run
        --- memory/MEMORY.md
        +++ memory/MEMORY.md
        @@ -1,2 +1 @@
        -- [A](a.md)
         - [B](b.md)
        --- memory/a.md
        +++ memory/a.md
        @@ -2,5 +2,6 @@
         name: a
         description: About a
         type: project
        +superseded_by: b.md
         ---
         Text of a.
        --- memory/b.md
        +++ memory/b.md
        @@ -2,5 +2,6 @@
         name: b
         description: About b
         type: project
        +supersedes: a.md
         ---
         Text of b.
        Dry run: nothing was written.
        [exit 0]

        $ memls archive memory/a.md --reason Old --replaced-by memory/b.md --dry-run
        --- memory/MEMORY.md
        +++ memory/MEMORY.md
        @@ -1,2 +1 @@
        -- [A](a.md)
         - [B](b.md)
        --- memory/a.md
        +++ memory/archive/a.md
        @@ -2,5 +2,10 @@
         name: a
         description: About a
         type: project
        +superseded_by: b.md
         ---
         Text of a.
        +
        +**Archived:** [TODAY], from a.md
        +**Replaced by:** [b](../b.md)
        +**Reason:** Old
        --- memory/b.md
        +++ memory/b.md
        @@ -2,5 +2,6 @@
         name: b
         description: About b
         type: project
        +supersedes: archive/a.md
         ---
         Text of b.
        Dry run: nothing was written.
        [exit 0]
        "#,
    );
}

#[test]
fn a_refusal_says_why_and_writes_nothing() {
    let project = project_with_two_notes();
    project.write(".ai/memory/c.md", note("c", ""));
    project.transcript(
        r#"
        $ memls move memory/a.md a.md
        2> error: a note can move only inside the memory folder [ROOT]/memory, or into another memory folder
        [exit 1]

        $ memls move memory/a.md memory/b.md
        2> error: b.md already exists; choose another name
        [exit 1]

        $ memls move memory/gone.md memory/c.md
        2> error: memory/gone.md: no such file or folder
        [exit 2]

        $ memls supersede memory/a.md memory/a.md
        2> error: a.md cannot supersede itself
        [exit 1]

        $ memls archive memory/a.md .ai/memory/c.md --reason Old
        2> error: the notes are in two memory folders, memory and .ai/memory
        [exit 1]

        $ memls archive memory/a.md --reason ''
        2> error: --reason is empty; say why the notes no longer hold
        [exit 2]

        $ memls archive memory/MEMORY.md --reason Old
        2> error: MEMORY.md is not a note or a record, so it cannot be archived
        [exit 1]
        "#,
    );
}

#[test]
fn retiring_a_note_tells_of_each_line_that_still_leads_to_it() {
    let project = Project::new(&[
        ("memory/MEMORY.md", "- [A](a.md) — a\n  - A detail\n- [B](b.md) — b\n- [C](c.md) — c\n"),
        ("memory/a.md", &note("a", "")),
        ("memory/b.md", &note("b", "")),
        ("memory/c.md", &note("c", "")),
        ("CLAUDE.md", "@memory/b.md\n"),
    ]);
    project.transcript(
        r#"
        $ memls supersede memory/a.md memory/c.md
        Updated memory/a.md
        Updated memory/c.md
        warning: memory/MEMORY.md still leads the agent to a.md. Edit that line by hand.
        `memls undo` takes this back.
        [changed memory/a.md]
        [changed memory/c.md]
        [exit 0]

        $ memls archive memory/b.md --reason Old
        Updated memory/MEMORY.md
          -- [B](b.md) — b
        Moved memory/b.md to memory/archive/b.md
        Updated CLAUDE.md
        warning: CLAUDE.md still leads the agent to b.md. Edit that line by hand.
        `memls undo` takes this back.
        [changed CLAUDE.md]
        [changed memory/MEMORY.md]
        [created memory/archive/b.md]
        [removed memory/b.md]
        [exit 0]
        "#,
    );
}

#[test]
fn an_ignored_note_lands_in_a_tracked_file_only_if_the_command_names_it() {
    let ignored = (".gitignore", "/memory/a.md\n/memory/b.md\n");
    let project = Project::new(&[ignored, ("memory/a.md", "A\n"), ("memory/b.md", "B\n")]);
    project.transcript(
        r#"
        $ memls archive memory/a.md --reason Old
        2> error: git ignores memory/a.md, but not memory/archive/a.md, which would get text from it. Nothing was changed. Add memory/archive/a.md to .gitignore first
        [exit 1]

        $ memls move memory/b.md memory/c.md
        Moved memory/b.md to memory/c.md
        warning: git ignores memory/b.md, but not memory/c.md, which now has text from it. Ignore that too, or read it before you commit.
        `memls undo` takes this back.
        [created memory/c.md]
        [removed memory/b.md]
        [exit 0]

        $ memls check
        No problems in 2 files of 1 memory folder (memory).
        [exit 0]
        "#,
    );
}

#[test]
fn an_ignored_index_line_never_enters_a_tracked_trail() {
    let project = Project::new(&[
        (".gitignore", "MEMORY.md\n"),
        ("memory/MEMORY.md", "- [A](a.md) — my own remark\n- [B](b.md)\n"),
        ("memory/a.md", "A\n"),
        ("memory/b.md", "B\n"),
    ]);
    project.transcript(
        r#"
        $ memls archive memory/a.md memory/b.md --reason Old
        2> error: git ignores memory/MEMORY.md, but not memory/archive/a.md, which would get text from it. Nothing was changed. Add memory/archive/a.md to .gitignore first
        [exit 1]
        "#,
    );
}

#[test]
fn a_move_tells_of_a_note_that_it_leaves_unreachable() {
    let index = ("memory/MEMORY.md", "Our pool notes.\n");
    let project = Project::new(&[index, ("memory/pool.md", &note("pool", ""))]);
    project.transcript(
        r#"
        $ memls move memory/pool.md memory/limit.md
        Moved memory/pool.md to memory/limit.md
        warning: nothing leads from MEMORY.md to memory/limit.md by its new name. `memls index` adds a line.
        `memls undo` takes this back.
        [created memory/limit.md]
        [removed memory/pool.md]
        [exit 0]
        "#,
    );
}

#[test]
fn a_move_points_out_other_markdown_and_leaves_it_alone() {
    let project = Project::new(&[("memory/a.md", "A\n"), ("README.md", "See [A](memory/a.md).\n")]);
    project.transcript(
        r#"
        $ memls move memory/a.md memory/b.md
        Moved memory/a.md to memory/b.md
        README.md is not memory and was not changed, but may link to what moved.
        `memls undo` takes this back.
        [created memory/b.md]
        [removed memory/a.md]
        [exit 0]
        "#,
    );
}

#[test]
fn a_move_does_not_repeat_what_a_list_leaks_of_a_private_note() {
    let project = Project::new(&[
        ("memory/topics.md", "- [Walnut](p.md) — hook\n"),
        ("memory/p.md", "---\nname: Walnut\nprivate: true\n---\n"),
    ]);
    let printed = project.transcript(
        r#"
        $ memls move memory/p.md memory/q.md --dry-run
        --- memory/p.md
        +++ memory/q.md
        --- memory/topics.md
        +++ memory/topics.md
        Dry run: nothing was written.
        [exit 0]
        "#,
    );
    printed.hides("Walnut");
}

#[test]
fn a_name_with_its_folder_follows_in_backticks_unless_it_may_be_the_projects() {
    let text = "`decision/x`, [`decision/x`](decision/x.md), `other/x`, decision/x and `src/parser`.\n";
    let project = Project::new(&[
        ("memory/MEMORY.md", text),
        ("memory/decision/x.md", "X\n"),
        ("memory/other/x.md", "Another\n"),
        ("memory/src/parser.md", "Parser\n"),
        ("src/parser/mod.rs", ""),
    ]);
    project.run(&["move", "memory/decision/x.md", "memory/policy/y.md"]).exits(0);
    project.run(&["move", "memory/src/parser.md", "memory/reader.md"]).exits(0);
    assert_eq!(
        project.read("memory/MEMORY.md"),
        "`policy/y`, [`policy/y`](policy/y.md), `other/x`, decision/x and `src/parser`.\n"
    );
}
