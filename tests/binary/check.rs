//! `memls check`: what it reads, and its report as text.

use crate::project::{Project, note, token};

#[test]
fn the_demo_shows_the_five_main_faults() {
    let project = Project::demo();
    let printed = project.transcript(
        r#"
        $ memls check
        warning[stale-index]: The index disagrees with its files (entries: 1 missing), so agents look up the wrong thing. Rebuild it.
         --> .claude/memory/decisions/INDEX.md:3:1
          |
        3 | | # | Title | Status | Date | Tags | Superseded By |
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: Rebuild the index (--fix)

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

        error[unquoted-description]: Strict loaders fail on this front matter: YAML reads ': ' as the start of another key. Quote the value.
         --> .claude/memory/pool-size.md:3:14
          |
        3 | description: Pool size: 20 connections per worker
          |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: Quote the description (--fix)

        error[one-way-supersedes]: release-weekly.md supersedes this note, but this does not say so and is still followed. Add superseded_by.
         --> .claude/memory/release-daily.md:2:1
          |
        2 | name: release-daily
          | ^^^^
          |
          = fix: Add superseded_by to release-daily.md (--fix)

        error[one-way-supersedes]: release-daily.md does not say that this supersedes it, so it is still followed. Add superseded_by to it.
         --> .claude/memory/release-weekly.md:6:13
          |
        6 | supersedes: release-daily.md
          |             ^^^^^^^^^^^^^^^^
          |
          = fix: Add superseded_by to release-daily.md (--fix)

        error[secret]: This secret (postgres-conn) is replayed into every prompt that loads this file. Redact it, and rotate it.
         --> .claude/memory/staging-db.md:7:30
          |
        7 | Connect with postgres://shop:********@staging.internal/shop from the office network.
          |                              ^^^^^^^^
          |
          = fix: Redact the secret (--fix --unsafe-fixes)

        5 errors, 2 warnings in 11 files of 1 memory folder (.claude/memory). --fix would repair 3. --fix --unsafe-fixes would repair 1 more.
        [exit 1]

        $ memls check --statistics
             2  error    one-way-supersedes (2 with --fix)
             1  warning  body-over-budget
             1  error    invalid-category
             1  error    secret
             1  warning  stale-index (1 with --fix)
             1  error    unquoted-description (1 with --fix)
        5 errors, 2 warnings in 11 files of 1 memory folder (.claude/memory). --fix would repair 3. --fix --unsafe-fixes would repair 1 more.
        [exit 1]
        "#,
    );
    printed.hides("madeUp4Demo");
}

#[test]
fn text_is_in_rustcs_style_with_the_true_column() {
    let project = Project::new(&[("memory/a.md", &format!("記 {} <!-- @category: Pattern -->\n", token()))]);
    project.transcript(
        r#"
        $ memls check --select invalid-category
        error[invalid-category]: 'Pattern' is not a category, so no search by category finds this entry. Use one of: decision, pattern, bugfix, convention, learning.
         --> memory/a.md:1:60
          |
        1 | 記 ******** <!-- @category: Pattern -->
          |                             ^^^^^^^
          |
          = fix: Change to 'pattern' (--fix)

        1 error in 1 file of 1 memory folder (memory). --fix would repair 1.
        [exit 1]
        "#,
    );
}

#[test]
fn a_named_file_is_judged_in_its_tree_and_only_it_is_shown() {
    let project = Project::new(&[
        ("memory/new.md", &note("new", "supersedes: old.md\n")),
        ("memory/old.md", &note("old", "")),
        ("x.md", "<!-- a -->\n[a](b.md)\n"),
    ]);
    project.transcript(
        r#"
        $ memls check memory/old.md
        error[one-way-supersedes]: new.md supersedes this note, but this does not say so and is still followed. Add superseded_by.
         --> memory/old.md:2:1
          |
        2 | name: old
          | ^^^^
          |
          = fix: Add superseded_by to old.md (--fix)

        1 error in 1 file of 1 memory folder (memory). --fix would repair 1.
        [exit 1]

        $ memls check x.md --fail-on warning
        warning[broken-link]: 'b.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> x.md:2:5
          |
        2 | [a](b.md)
          |     ^^^^

        1 warning in 1 file of 1 memory folder (.).
        [exit 1]

        $ memls check --ignore one-way-supersedes
        No problems in 2 files of 1 memory folder (memory).
        [exit 0]
        "#,
    );
}

#[test]
fn level_chooses_what_is_shown_and_fail_on_what_fails() {
    let project = Project::new(&[("memory/a.md", "[[later]] [b](b.md)\n")]);
    project.transcript(
        r#"
        $ memls check
        warning[broken-link]: 'b.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:1:15
          |
        1 | [[later]] [b](b.md)
          |               ^^^^

        1 warning in 1 file of 1 memory folder (memory).
        [exit 0]

        $ memls check --level hint --fail-on warning
        hint[unresolved-wikilink]: No note is called 'later'. Correct the name, or write the note.
         --> memory/a.md:1:1
          |
        1 | [[later]] [b](b.md)
          | ^^^^^^^^^

        warning[broken-link]: 'b.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:1:15
          |
        1 | [[later]] [b](b.md)
          |               ^^^^

        1 warning, 1 hint in 1 file of 1 memory folder (memory).
        [exit 1]

        $ memls check --level error
        No problems in 1 file of 1 memory folder (memory). --level info shows 1 more.
        [exit 0]
        "#,
    );
}

#[test]
fn a_wrong_call_or_bad_settings_exit_2() {
    let project = Project::new(&[("memory/a.md", "A\n"), ("main.rs", "")]);
    project.transcript(
        r#"
        $ memls check --select secrets
        2> error: unknown rule `secrets`; did you mean `secret`?
        [exit 2]

        $ memls check gone.md
        2> error: gone.md: no such file or folder
        [exit 2]

        $ memls check main.rs
        2> error: main.rs: it is not a Markdown file
        [exit 2]

        $ memls check --format xml
        2> error: invalid value 'xml' for '--format <FORMAT>'
        2>   [possible values: text, json, github, markdown, sarif]
        2>
        2> For more information, try '--help'.
        [exit 2]
        "#,
    );
    project.write("memls.toml", "[rules]\nsecrets = 'off'\n");
    project.transcript(
        r#"
        $ memls check
        2> error: memls.toml:2: unknown rule `secrets`; did you mean `secret`?
        [exit 2]
        "#,
    );
}

#[test]
fn home_memory_is_checked_on_request() {
    let project = Project::new(&[]);
    project.write(project.home_memory().join("a.md"), token());
    project.transcript(
        r#"
        $ memls check
        No memory found in this folder. memls looks for memory folders, MEMORY.md, decision records and instruction files. To name a folder, put include = ["folder"] in memls.toml. For Claude Code's own memory, pass --home.
        [exit 0]

        $ memls check --home
        error[secret]: This secret (github-token) is replayed into every prompt that loads this file. Redact it, and rotate it.
         --> [HOME]/.claude/projects/[SLUG]/memory/a.md:1:1
          |
        1 | ********
          | ^^^^^^^^
          |
          = fix: Redact the secret (--fix --unsafe-fixes)

        1 error in 1 file of 1 memory folder ([HOME]/.claude/projects/[SLUG]/memory). --fix --unsafe-fixes would repair 1.
        [exit 1]
        "#,
    );
}

#[test]
fn finding_nothing_comes_with_the_likeliest_reason() {
    let settings = ("memls.toml", "exclude = ['drafts']\ninclude = ['ntoes']\n");
    let project = Project::new(&[settings, ("memory/drafts/a.md", "A\n"), ("src/main.rs", "")]);
    project.transcript(
        r#"
        $ cd src && memls check
        No memory found in this folder. For the whole project, name its root: ../ from here. For Claude Code's own memory, pass --home.
        2> warning: the settings include [ROOT]/ntoes, which does not exist
        [exit 0]

        $ cd src && memls index --check
        No memory found in this folder. For the whole project, name its root: ../ from here. For Claude Code's own memory, pass --home.
        [exit 0]

        $ memls check memory/drafts/a.md
        No memory found in memory/drafts/a.md. The settings exclude memory/drafts/a.md. For Claude Code's own memory, pass --home.
        2> warning: the settings include ntoes, which does not exist
        [exit 0]

        $ memls check --home
        No memory found in this folder, [HOME]/.claude/memory, [HOME]/.claude/projects/[SLUG]/memory. memls looks for memory folders, MEMORY.md, decision records and instruction files. To name a folder, put include = ["folder"] in memls.toml.
        2> warning: the settings include ntoes, which does not exist
        [exit 0]
        "#,
    );
}

#[test]
fn a_secret_in_private_text_is_one_mark() {
    let project = Project::new(&[("memory/a.md", &format!("A <private>b {} c</private> d\n", token()))]);
    project.transcript(
        r#"
        $ memls check
        warning[secret]: This secret (github-token) is private, but still plain text on disk. Redact it, and rotate it.
         --> memory/a.md:1:14
          |
        1 | A [private] d
          |   ^^^^^^^^^

        1 warning in 1 file of 1 memory folder (memory).
        [exit 0]
        "#,
    );
}

#[test]
fn past_a_screenful_the_rest_of_a_rule_is_counted() {
    let links: String = (1..=300).map(|number| format!("[a](gone-{number}.md)\n")).collect();
    let project = Project::new(&[("memory/a.md", &links)]);
    project.transcript(
        r#"
        $ memls check
        warning[broken-link]: 'gone-1.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:1:5
          |
        1 | [a](gone-1.md)
          |     ^^^^^^^^^

        warning[broken-link]: 'gone-2.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:2:5
          |
        2 | [a](gone-2.md)
          |     ^^^^^^^^^

        warning[broken-link]: 'gone-3.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:3:5
          |
        3 | [a](gone-3.md)
          |     ^^^^^^^^^

        warning[broken-link]: 'gone-4.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:4:5
          |
        4 | [a](gone-4.md)
          |     ^^^^^^^^^

        warning[broken-link]: 'gone-5.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:5:5
          |
        5 | [a](gone-5.md)
          |     ^^^^^^^^^

        warning[broken-link]: 'gone-6.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:6:5
          |
        6 | [a](gone-6.md)
          |     ^^^^^^^^^

        warning[broken-link]: 'gone-7.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:7:5
          |
        7 | [a](gone-7.md)
          |     ^^^^^^^^^

        warning[broken-link]: 'gone-8.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:8:5
          |
        8 | [a](gone-8.md)
          |     ^^^^^^^^^

        ... and 292 more broken-link; show them with --all --select broken-link
        300 warnings in 1 file of 1 memory folder (memory).
        [exit 0]

        $ memls check --statistics
           300  warning  broken-link
        300 warnings in 1 file of 1 memory folder (memory).
        [exit 0]
        "#,
    );
    assert_eq!(project.run(&["check", "--all"]).stdout.matches("[broken-link]").count(), 300);
}
