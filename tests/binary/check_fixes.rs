//! `memls check --fix` and `--diff`.

use crate::project::{Project, token};

#[test]
fn fixes_repair_all_of_the_demo_but_the_choices() {
    let project = Project::demo();
    let printed = project.transcript(
        r#"
        $ memls check --diff --unsafe-fixes
        --- .claude/memory/decisions/INDEX.md
        +++ .claude/memory/decisions/INDEX.md
        @@ -3,3 +3,4 @@
         | # | Title | Status | Date | Tags | Superseded By |
         |---|-------|--------|------|------|---------------|
         | ADR-001 | Keep orders in Postgres | Accepted | 2026-01-12 | db | — |
        +| ADR-002 | Queue exports | Accepted | 2026-03-02 | exports, queue | — |
        --- .claude/memory/pool-size.md
        +++ .claude/memory/pool-size.md
        @@ -1,6 +1,6 @@
         ---
         name: pool-size
        -description: Pool size: 20 connections per worker
        +description: "Pool size: 20 connections per worker"
         type: project
         scope: [db, billing]
         ---
        --- .claude/memory/release-daily.md
        +++ .claude/memory/release-daily.md
        @@ -3,5 +3,6 @@
         description: "We ship every morning"
         type: project
         scope: [release]
        +superseded_by: release-weekly.md
         ---
         The train leaves at nine.
        --- .claude/memory/staging-db.md
        +++ .claude/memory/staging-db.md
        @@ -4,4 +4,4 @@
         type: reference
         scope: [db]
         ---
        -Connect with postgres://shop:********@staging.internal/shop from the office network.
        +Connect with postgres://shop:<REDACTED:postgres-conn>@staging.internal/shop from the office network.
        2> warning: removing a secret from .claude/memory/staging-db.md is final. History keeps no secrets, so `memls undo` takes back all but that.
        2> Would apply 4 fixes.
        [exit 1]

        $ memls check --fix --unsafe-fixes
        warning[body-over-budget]: The body is 1,043 bytes, over its budget of 1,000, which runs out here. Shorten it or split it.
          --> .claude/memory/export-paging.md:26:52
           |
        26 | A cancelled export leaves its partial file in the bucket until the weekly clean-up removes it.
           |                                                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

        error[invalid-category]: 'bug' is not a category, so no search by category finds this entry. Use one of: decision, pattern, bugfix, convention, learning.
         --> .claude/memory/patterns.md:6:17
          |
        6 | <!-- @category: bug -->
          |                 ^^^

        Applied 4 fixes. 1 error, 1 warning in 11 files of 1 memory folder (.claude/memory).
        2> warning: removing a secret from .claude/memory/staging-db.md is final. History keeps no secrets, so `memls undo` takes back all but that.
        [changed .claude/memory/decisions/INDEX.md]
        [changed .claude/memory/pool-size.md]
        [changed .claude/memory/release-daily.md]
        [changed .claude/memory/staging-db.md]
        [exit 1]

        $ memls check --diff --unsafe-fixes
        2> Nothing to fix.
        [exit 0]
        "#,
    );
    printed.hides("madeUp4Demo");
}

#[test]
fn a_fix_that_removes_text_waits_to_be_asked_for() {
    let text = format!("---\nname: a\ndescription: Pool: twenty\ntype: project\n---\nKey {}\n", token());
    let project = Project::new(&[("memory/a.md", &text)]);
    project.transcript(
        r#"
        $ memls check --diff
        --- memory/a.md
        +++ memory/a.md
        @@ -1,6 +1,6 @@
         ---
         name: a
        -description: Pool: twenty
        +description: "Pool: twenty"
         type: project
         ---
         Key ********
        2> Would apply 1 fix.
        [exit 1]

        $ memls check --fix
        error[secret]: This secret (github-token) is replayed into every prompt that loads this file. Redact it, and rotate it.
         --> memory/a.md:6:5
          |
        6 | Key ********
          |     ^^^^^^^^
          |
          = fix: Redact the secret (--fix --unsafe-fixes)

        Applied 1 fix. `memls undo` takes that back. 1 error in 1 file of 1 memory folder (memory). --fix --unsafe-fixes would repair 1.
        [changed memory/a.md]
        [exit 1]

        $ memls check --diff
        2> Nothing to fix.
        [exit 0]

        $ memls check --fix --unsafe-fixes
        Applied 1 fix. No problems in 1 file of 1 memory folder (memory).
        2> warning: removing a secret from memory/a.md is final. History keeps no secrets, so `memls undo` takes back all but that.
        [changed memory/a.md]
        [exit 0]

        $ cat memory/a.md
        ---
        name: a
        description: "Pool: twenty"
        type: project
        ---
        Key <REDACTED:github-token>
        "#,
    );
}

#[test]
fn a_note_with_two_successors_names_both_by_an_unsafe_fix() {
    let new = |name| crate::project::note(name, "supersedes: old.md\n");
    let project =
        Project::new(&[("memory/a.md", &new("a")), ("memory/b.md", &new("b")), ("memory/old.md", "Old\n")]);
    project.run(&["check", "--fix"]).exits(1).says("--unsafe-fixes would repair 1");
    project.run(&["check", "--fix", "--unsafe-fixes"]).exits(0);
    assert_eq!(project.read("memory/old.md"), "---\nsuperseded_by: [a.md, b.md]\n---\nOld\n");
}
