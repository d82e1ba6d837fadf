//! `memls context`.

use crate::project::{Project, token};

fn project_with_a_cut_home_index() -> Project {
    let project = Project::new(&[
        ("CLAUDE.md", "Shared.\n"),
        ("CLAUDE.local.md", "@mine.md\n"),
        ("mine.md", "Walnut.\n"),
    ]);
    project.write(project.home_memory().join("MEMORY.md"), "- Hazel\n".repeat(250));
    project
}

#[test]
fn context_shows_what_loads_and_what_is_cut() {
    let project = project_with_a_cut_home_index();
    project.transcript(
        r#"
        $ memls context
        Claude Code loads 4 files, 1,625 bytes (about 406 tokens), with 1 cut short.
          CLAUDE.md  (instructions; 1 line, 8 bytes)
          CLAUDE.local.md  (instructions; 1 line, 9 bytes)
          mine.md  (import; 1 line, 8 bytes)
          [HOME]/.claude/projects/[SLUG]/memory/MEMORY.md  (memory index; 250 lines, 2,000 bytes)
            [####################] 125% of 200 lines
            cut at line 201: the agent never sees 50 lines
        [exit 0]

        $ memls context --format json
        {
          "agents": [
            {
              "bytes": 1625,
              "files": [
                {
                  "bytes": 8,
                  "costliest": [],
                  "cut": null,
                  "limit": null,
                  "lines": 1,
                  "path": "CLAUDE.md",
                  "percent": null,
                  "reason": "instructions"
                },
                {
                  "bytes": 9,
                  "costliest": [],
                  "cut": null,
                  "limit": null,
                  "lines": 1,
                  "path": "CLAUDE.local.md",
                  "percent": null,
                  "reason": "instructions"
                },
                {
                  "bytes": 8,
                  "costliest": [],
                  "cut": null,
                  "limit": null,
                  "lines": 1,
                  "path": "mine.md",
                  "percent": null,
                  "reason": "import"
                },
                {
                  "bytes": 2000,
                  "costliest": [],
                  "cut": {
                    "entries": [],
                    "line": 201,
                    "lost_lines": 50
                  },
                  "limit": "200 lines",
                  "lines": 250,
                  "path": "[HOME]/.claude/projects/[SLUG]/memory/MEMORY.md",
                  "percent": 125,
                  "reason": "memory index"
                }
              ],
              "name": "claude",
              "skipped": [],
              "title": "Claude Code"
            }
          ],
          "files": [
            {
              "bytes": 8,
              "costliest": [],
              "cut": null,
              "limit": null,
              "lines": 1,
              "path": "CLAUDE.md",
              "percent": null,
              "reason": "instructions"
            },
            {
              "bytes": 9,
              "costliest": [],
              "cut": null,
              "limit": null,
              "lines": 1,
              "path": "CLAUDE.local.md",
              "percent": null,
              "reason": "instructions"
            },
            {
              "bytes": 8,
              "costliest": [],
              "cut": null,
              "limit": null,
              "lines": 1,
              "path": "mine.md",
              "percent": null,
              "reason": "import"
            },
            {
              "bytes": 2000,
              "costliest": [],
              "cut": {
                "entries": [],
                "line": 201,
                "lost_lines": 50
              },
              "limit": "200 lines",
              "lines": 250,
              "path": "[HOME]/.claude/projects/[SLUG]/memory/MEMORY.md",
              "percent": 125,
              "reason": "memory index"
            }
          ],
          "index_percent": 125,
          "not_loaded": [],
          "told_to_read": [],
          "version": 1
        }
        [exit 0]
        "#,
    );
}

#[test]
fn context_says_when_nothing_loads() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls context
        Nothing loads at start: there is no instruction file, always-on rule or MEMORY.md here.
        [exit 0]

        $ memls context --format json
        {
          "agents": [],
          "files": [],
          "index_percent": null,
          "not_loaded": [],
          "told_to_read": [],
          "version": 1
        }
        [exit 0]

        $ memls context gone
        2> error: gone: no such file or folder
        [exit 2]
        "#,
    );
}

#[test]
fn print_leaves_out_secrets_and_private_text() {
    let project = Project::new(&[
        ("CLAUDE.md", &format!("Key {}\n<private>Walnut</private>\n@style.md\n", token())),
        ("style.md", "Be brief.\n"),
        ("memory/MEMORY.md", "- A fact\n"),
    ]);
    let printed = project.transcript(
        r#"
        $ memls context --print
        From CLAUDE.md:

        Key <REDACTED:github-token>

        @style.md

        From style.md:

        Be brief.

        From memory/MEMORY.md:

        - A fact
        [exit 0]
        "#,
    );
    printed.hides("Walnut");
}

#[test]
fn cursors_rule_never_holds_home_or_local_memory() {
    let project = project_with_a_cut_home_index();
    project.transcript(
        r#"
        $ memls context --cursor --dry-run
        --- /dev/null
        +++ .cursor/rules/memls-context.mdc
        @@ -0,0 +1,9 @@
        +---
        +description: What this project's other agents load at start
        +alwaysApply: true
        +---
        +<!-- Generated by `memls context --cursor`. Edit the files named below instead. -->
        +
        +From CLAUDE.md:
        +
        +Shared.
        Dry run: nothing was written.
        [exit 0]

        $ memls context --cursor
        Created .cursor/rules/memls-context.mdc
        `memls undo` takes this back.
        [created .cursor/rules/memls-context.mdc]
        [exit 0]

        $ cat .cursor/rules/memls-context.mdc
        ---
        description: What this project's other agents load at start
        alwaysApply: true
        ---
        <!-- Generated by `memls context --cursor`. Edit the files named below instead. -->

        From CLAUDE.md:

        Shared.

        $ memls context --cursor
        .cursor/rules/memls-context.mdc is up to date.
        [exit 0]
        "#,
    );
    let rule = project.read(".cursor/rules/memls-context.mdc");
    assert!(!rule.contains("Hazel") && !rule.contains("Walnut"), "{rule}");
}

#[test]
fn cursors_rule_holds_ignored_text_only_if_it_is_ignored_too() {
    let project = Project::new(&[(".gitignore", "memory\n"), ("memory/MEMORY.md", "Walnut\n")]);
    project.transcript(
        r#"
        $ memls context --cursor
        Created .cursor/rules/memls-context.mdc
        memory/MEMORY.md is left out, as git ignores it. To include it, ignore .cursor/rules/memls-context.mdc too.
        `memls undo` takes this back.
        [created .cursor/rules/memls-context.mdc]
        [exit 0]

        $ cat .cursor/rules/memls-context.mdc
        ---
        description: What this project's other agents load at start
        alwaysApply: true
        ---
        <!-- Generated by `memls context --cursor`. Edit the files named below instead. -->

        "#,
    );
    assert!(!project.read(".cursor/rules/memls-context.mdc").contains("Walnut"));
    project.write(".gitignore", "memory\n.cursor\n");
    project.transcript(
        r#"
        $ memls context --cursor
        Updated .cursor/rules/memls-context.mdc
        [changed .cursor/rules/memls-context.mdc]
        [exit 0]

        $ cat .cursor/rules/memls-context.mdc
        ---
        description: What this project's other agents load at start
        alwaysApply: true
        ---
        <!-- Generated by `memls context --cursor`. Edit the files named below instead. -->

        From memory/MEMORY.md:

        Walnut
        "#,
    );
}

#[test]
fn asked_inside_home_memory_context_shows_that_memory() {
    let project = project_with_a_cut_home_index();
    let mut command = project.command(crate::project::BINARY);
    crate::project::finish(command.arg("context").current_dir(project.home_memory()), "")
        .exits(0)
        .says("125% of 200 lines")
        .hides("No agent loads");
}
