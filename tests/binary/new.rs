//! `memls new`: notes, decision records, pins and recaps.

use std::io::Write;

use crate::project::{BINARY, Project, note, spawn};

#[test]
fn a_project_with_no_memory_is_told_where_it_starts() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls new note --name pool --description 'Pool: twenty' --type project --dry-run
        < Text
        --- /dev/null
        +++ .claude/memory/MEMORY.md
        @@ -0,0 +1,3 @@
        +# Memory
        +
        +- [pool](pool.md) — Pool: twenty
        --- /dev/null
        +++ .claude/memory/pool.md
        @@ -0,0 +1,6 @@
        +---
        +name: pool
        +description: "Pool: twenty"
        +type: project
        +---
        +Text
        There was no memory in .claude/memory, so it starts there; --root names another place.
        No agent loads it yet. `memls init` sets that up.
        Body: 4 of 8,000 bytes.
        Dry run: nothing was written.
        [exit 0]
        "#,
    );
    assert!(!project.root.join(".claude").exists());
    project.transcript(
        r#"
        $ memls new note --name pool --description 'Pool: twenty' --type project
        < Text
        Created .claude/memory/MEMORY.md
          +# Memory
          +- [pool](pool.md) — Pool: twenty
        Created .claude/memory/pool.md
        There was no memory in .claude/memory, so it starts there; --root names another place.
        No agent loads it yet. `memls init` sets that up.
        Body: 4 of 8,000 bytes.
        `memls undo` takes this back.
        [created .claude/memory/MEMORY.md]
        [created .claude/memory/pool.md]
        [exit 0]

        $ cat .claude/memory/pool.md
        ---
        name: pool
        description: "Pool: twenty"
        type: project
        ---
        Text

        $ memls new note --name pools --description 'Pool: twenty' --type project
        < Text
        Updated .claude/memory/MEMORY.md
          +- [pools](pools.md) — Pool: twenty
        Created .claude/memory/pools.md
        Body: 4 of 8,000 bytes.
        Likely related: pool.md.
        `memls undo` takes this back.
        [changed .claude/memory/MEMORY.md]
        [created .claude/memory/pools.md]
        [exit 0]

        $ cat .claude/memory/MEMORY.md
        # Memory

        - [pool](pool.md) — Pool: twenty
        - [pools](pools.md) — Pool: twenty

        $ memls check --fail-on warning
        No problems in 3 files of 1 memory folder (.claude/memory).
        [exit 0]
        "#,
    );
}

#[test]
fn a_refusal_names_the_way_forward_and_writes_nothing() {
    let project = Project::new(&[("memory/pool.md", &note("pool", "")), (".ai/memory/a.md", "A\n")]);
    let before = project.snapshot();
    project.transcript(
        r#"
        $ memls new note --name x --description 'Pool: twenty' --type project
        < Text
        2> error: there are several memory folders (.ai/memory, memory); choose one with --root
        [exit 2]

        $ memls new note --name pool --description 'Pool: twenty' --type project --root memory
        < Text
        2> error: pool.md already exists. Edit it, or choose another --name and pass --supersedes
        [exit 1]

        $ memls new note --name x --description 'Pool: twenty' --type project --root memory
        < [TOKEN]
        2> error: the body holds a secret (github-token), which would be replayed into later prompts. Take it out, or pass --redact
        [exit 1]

        $ memls new note --name x --description 'Pool: twenty' --type project --root memory
        < <private>open
        2> error: nothing was written, as it would be a fault (malformed-private): This private block never closes, so other tools may show it. Add the closing tag.
        [exit 1]

        $ memls new note --name x --description 'Pool: twenty' --type project --root memory
        2> error: the body is empty. Give it on standard input
        [exit 1]

        $ memls new recap --root memory
        < Chatter
        2> error: standard input holds no summary. Give <summary><request>…</request><learned>…</learned><completed>…</completed></summary>
        [exit 1]
        "#,
    );
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_note_with_a_mere_warning_is_written_all_the_same() {
    let project = Project::new(&[("memory/pool.md", &note("pool", ""))]);
    project.transcript(
        r#"
        $ memls new note --name x --description X --type projcet
        < Text
        Created memory/MEMORY.md
          +# Memory
          +- [x](x.md) — X
        Created memory/x.md
        Body: 4 of 8,000 bytes.
        warning[invalid-value]: 'projcet' is not a known type, so loaders that filter on it pass the note over. The nearest is 'project'.
        `memls undo` takes this back.
        [created memory/MEMORY.md]
        [created memory/x.md]
        [exit 0]
        "#,
    );
}

#[test]
fn a_note_goes_to_home_memory_and_is_redacted_on_request() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls new note --name pool --description 'Pool: twenty' --type project --home --redact
        < Key [TOKEN]
        Created [HOME]/.claude/projects/[SLUG]/memory/MEMORY.md
          +# Memory
          +- [pool](pool.md) — Pool: twenty
        Created [HOME]/.claude/projects/[SLUG]/memory/pool.md
        There was no memory in [HOME]/.claude/projects/[SLUG]/memory, so it starts there; --root names another place.
        Body: 27 of 8,000 bytes.
        `memls undo` takes this back.
        [created [HOME]/.claude/projects/[SLUG]/memory/MEMORY.md]
        [created [HOME]/.claude/projects/[SLUG]/memory/pool.md]
        [exit 0]

        $ cat [HOME]/.claude/projects/[SLUG]/memory/pool.md
        ---
        name: pool
        description: "Pool: twenty"
        type: project
        ---
        Key <REDACTED:github-token>
        "#,
    );
}

#[test]
fn a_typed_note_goes_to_the_folder_of_its_kind() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls new note --name pool --description 'Pool: twenty' --type project --kind decision --scope db
        < Text
        Created .claude/memory/MEMORY.md
          +# Memory
          +- [pool](decisions/pool.md) — Pool: twenty
        Created .claude/memory/decisions/pool.md
        There was no memory in .claude/memory, so it starts there; --root names another place.
        No agent loads it yet. `memls init` sets that up.
        Body: 4 of 1,000 bytes.
        `memls undo` takes this back.
        [created .claude/memory/MEMORY.md]
        [created .claude/memory/decisions/pool.md]
        [exit 0]

        $ cat .claude/memory/decisions/pool.md
        ---
        name: pool
        description: "Pool: twenty"
        type: project
        kind: decision
        scope: [db]
        relevance: on-demand
        ---
        Text
        "#,
    );
}

#[test]
fn an_index_line_that_would_be_cut_is_left_out() {
    let project = Project::new(&[("memory/MEMORY.md", &"- A fact\n".repeat(200))]);
    project.transcript(
        r#"
        $ memls new note --name pool --description 'Pool: twenty' --type project
        < Text
        Created memory/pool.md
        Body: 4 of 8,000 bytes.
        MEMORY.md is 100% full. Make room with `memls index --fit 80`.
        warning[missing-from-index]: Nothing leads here from MEMORY.md, so the agent never reads this note. Add a line for it.
        `memls undo` takes this back.
        [created memory/pool.md]
        [exit 0]
        "#,
    );
}

#[test]
fn an_ignored_note_gets_no_line_in_a_tracked_index() {
    let project = Project::new(&[
        (".gitignore", "*-local.md\n"),
        ("memory/MEMORY.md", "- [A](a.md)\n"),
        ("memory/a.md", &note("a", "")),
    ]);
    let printed = project.transcript(
        r#"
        $ memls new note --name pay-local --description 'Pool: twenty' --type project --supersedes memory/a.md
        < Text
        Updated memory/MEMORY.md
          -- [A](a.md)
        Updated memory/a.md
        Created memory/pay-local.md
        Body: 4 of 8,000 bytes.
        warning[missing-from-index]: The agent is unlikely to find this note. Git ignores it, so it gets no line in the shared MEMORY.md.
        `memls undo` takes this back.
        [changed memory/MEMORY.md]
        [changed memory/a.md]
        [created memory/pay-local.md]
        [exit 0]

        $ memls check
        No problems in 3 files of 1 memory folder (memory). --level info shows 1 more.
        [exit 0]
        "#,
    );
    printed.hides("would repair");
    assert!(!project.read("memory/MEMORY.md").contains("local"));
}

#[test]
fn a_tier_rule_says_what_it_shadows_and_the_shipped_tier_is_never_written() {
    let project = Project::new(&[("../home/.claude/architectural-rules/db/pool.md", "- Ten\n")]);
    project.transcript(
        r#"
        $ memls new note --name pool --description 'Pool: twenty' --type project --scope db --tier project
        < - Twenty
        Created .claude/rules/db/pool.md
        Body: 8 of 8,000 bytes.
        It shadows db/pool of the shipped tier.
        `memls undo` takes this back.
        [created .claude/rules/db/pool.md]
        [exit 0]

        $ cat .claude/rules/db/pool.md
        ---
        name: pool
        description: "Pool: twenty"
        type: project
        kind: architectural-rule
        scope: [db]
        relevance: on-demand
        origin: project
        ---
        - Twenty

        $ memls new note --name pool --description 'Pool: twenty' --type project --scope db --tier shipped
        < - Twenty
        2> error: the shipped tier is never written. Override its rule with --tier company, user or project
        [exit 1]
        "#,
    );
}

#[test]
fn a_record_takes_the_next_number_and_supersedes_on_both_sides() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls new adr 'Serve raster tiles' --tags maps
        Created docs/adr/ADR-001-serve-raster-tiles.md
        Created docs/adr/INDEX.md
          +# Decision Index
          +<!-- The rows are generated by `memls index`. Change the records, not the table. -->
          +Look a decision up here, then read only the records that bear on the task.
          +Where a record is superseded, follow the last column until you reach the one in force.
          +| # | Title | Status | Date | Tags | Superseded By |
          +|---|-------|--------|------|------|---------------|
          +| ADR-001 | Serve raster tiles | Accepted | [TODAY] | maps | — |
        There was no memory in docs/adr, so it starts there; --root names another place.
        `memls undo` takes this back.
        [created docs/adr/ADR-001-serve-raster-tiles.md]
        [created docs/adr/INDEX.md]
        [exit 0]

        $ memls new adr 'Serve vector tiles' --supersedes docs/adr/ADR-001-serve-raster-tiles.md
        Updated docs/adr/ADR-001-serve-raster-tiles.md
        Created docs/adr/ADR-002-serve-vector-tiles.md
        Updated docs/adr/INDEX.md
          -| ADR-001 | Serve raster tiles | Accepted | [TODAY] | maps | — |
          +| ADR-001 | Serve raster tiles | Superseded | [TODAY] | maps | ADR-002 |
          +| ADR-002 | Serve vector tiles | Accepted | [TODAY] | — | — |
        `memls undo` takes this back.
        [changed docs/adr/ADR-001-serve-raster-tiles.md]
        [created docs/adr/ADR-002-serve-vector-tiles.md]
        [changed docs/adr/INDEX.md]
        [exit 0]

        $ cat docs/adr/ADR-001-serve-raster-tiles.md
        # ADR-001: Serve raster tiles

        **Status:** Superseded (was Accepted) | **Date:** [TODAY] | **Tags:** maps

        ## Context

        ## Decision

        ## Rationale

        ## Consequences

        ## Alternatives Considered

        ## Superseded By

        [ADR-002: Serve vector tiles](ADR-002-serve-vector-tiles.md)

        $ cat docs/adr/ADR-002-serve-vector-tiles.md
        # ADR-002: Serve vector tiles

        **Status:** Accepted | **Date:** [TODAY]

        Supersedes [ADR-001: Serve raster tiles](ADR-001-serve-raster-tiles.md)

        ## Context

        ## Decision

        ## Rationale

        ## Consequences

        ## Alternatives Considered

        ## Superseded By

        None

        $ cat docs/adr/INDEX.md
        # Decision Index

        <!-- The rows are generated by `memls index`. Change the records, not the table. -->

        Look a decision up here, then read only the records that bear on the task.
        Where a record is superseded, follow the last column until you reach the one in force.

        | # | Title | Status | Date | Tags | Superseded By |
        |---|-------|--------|------|------|---------------|
        | ADR-001 | Serve raster tiles | Superseded | [TODAY] | maps | ADR-002 |
        | ADR-002 | Serve vector tiles | Accepted | [TODAY] | — | — |

        $ memls new adr ''
        2> error: the title needs a letter or a digit, as the file is named after it
        [exit 1]

        $ memls new adr 'Use [TOKEN]'
        2> error: the title or a tag holds a secret (github-token), which would be replayed into later prompts. Take it out
        [exit 1]
        "#,
    );
}

#[test]
fn a_pin_is_added_and_replaced_only_when_asked() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls new pin test --command 'make test' --why 'It starts the database'
        Created .claude/rules/canonical-commands.md
        `memls undo` takes this back.
        [created .claude/rules/canonical-commands.md]
        [exit 0]

        $ memls new pin test --command 'make test' --why 'It starts the database'
        2> error: 'test' is already pinned in canonical-commands.md. Pass --replace to overwrite it
        [exit 1]

        $ memls new pin test --command 'just test' --why Faster --replace
        Updated .claude/rules/canonical-commands.md
        `memls undo` takes this back.
        [changed .claude/rules/canonical-commands.md]
        [exit 0]

        $ cat .claude/rules/canonical-commands.md
        # Canonical commands

        ### test
        ```sh
        just test
        ```
        **Why:** Faster
        "#,
    );
}

#[cfg(unix)]
#[test]
fn pins_are_found_through_a_linked_claude_md() {
    let project = Project::new(&[("AGENTS.md", "## Canonical commands\n\n### test\n```sh\nmake\n```\n")]);
    project.transcript(
        r#"
        $ memls check
        No problems in 1 instruction file.
        [exit 0]
        "#,
    );
    std::os::unix::fs::symlink("AGENTS.md", project.root.join("CLAUDE.md")).unwrap();
    project.transcript(
        r#"
        $ memls check
        warning[pin-without-why]: This pin gives no reason, so the agent may swap the command for one that looks the same. Add a **Why:** line.
         --> AGENTS.md:3:5
          |
        3 | ### test
          |     ^^^^

        1 warning in 1 instruction file.
        [exit 0]

        $ memls new pin test --command b --why w
        2> error: 'test' is already pinned in AGENTS.md. Pass --replace to overwrite it
        [exit 1]
        "#,
    );
}

#[test]
fn a_recap_is_made_from_the_summary_and_never_overwrites_another() {
    let project = Project::new(&[("memory/MEMORY.md", "- A fact\n")]);
    project.transcript(
        r#"
        $ memls new recap --date 2024-05-04
        < Here it is. <summary><request>Fix tiles</request>
        < <learned>Zoom > 18 & blank</learned><notes></notes></summary>
        Created memory/sessions/2024-05-04-fix-tiles.md
        `memls undo` takes this back.
        [created memory/sessions/2024-05-04-fix-tiles.md]
        [exit 0]

        $ cat memory/sessions/2024-05-04-fix-tiles.md
        ---
        name: Fix tiles
        description: "Fix tiles"
        type: session-recap
        scope: [project-project]
        date: 2024-05-04
        ---

        ## Request

        Fix tiles

        ## Learned

        Zoom > 18 & blank

        $ memls new recap --date 2024-05-04
        < <summary><request>Fix tiles</request><learned>More</learned></summary>
        Created memory/sessions/2024-05-04-fix-tiles-2.md
        `memls undo` takes this back.
        [created memory/sessions/2024-05-04-fix-tiles-2.md]
        [exit 0]

        $ memls new recap
        < <summary><request>Log in</request><learned>[TOKEN]</learned></summary>
        2> error: the summary holds a secret (github-token), which would be replayed into later prompts. Take it out, or pass --redact
        [exit 1]

        $ memls new recap --redact
        < <summary><request>Log in</request><learned>[TOKEN]</learned></summary>
        Created memory/sessions/[TODAY]-log-in.md
        `memls undo` takes this back.
        [created memory/sessions/[TODAY]-log-in.md]
        [exit 0]
        "#,
    );
}

#[test]
fn twenty_writers_at_once_lose_no_line_and_share_no_number() {
    let project = Project::new(&[]);
    let names: Vec<String> = (0..20).map(|n| format!("topic-{n}")).collect();
    let new_note =
        |name| ["new", "note", "--name", name, "--description", "Pool: twenty", "--type", "project"];
    let calls = names.iter().flat_map(|name| {
        [[&new_note(name)[..], &["--root", "memory"]].concat(), vec!["new", "adr", name, "--root", "memory"]]
    });
    let mut children: Vec<_> =
        calls.map(|arguments| spawn(project.command(BINARY).args(arguments))).collect();
    children.iter_mut().for_each(|child| drop(child.stdin.take().unwrap().write_all(b"Text")));
    children
        .into_iter()
        .map(|child| child.wait_with_output().unwrap())
        .for_each(|output| assert!(output.status.success(), "{output:?}"));
    assert!(names.iter().all(|name| project.read("memory/MEMORY.md").contains(&format!("({name}.md)"))));
    assert!(
        (1..=20).all(|n| project
            .read("memory/decisions/INDEX.md")
            .matches(&format!("| ADR-{n:03} |"))
            .count()
            == 1)
    );
    project.run(&["check", "--fail-on", "warning"]).exits(0);
}
