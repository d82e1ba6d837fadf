//! `memls merge`, and `merge`, `supersede` and `move` between trees.

use crate::client::{Client, Editor};
use crate::project::{Project, note, token};

const POOL: &str = "---\nname: pool\ndescription: Keep the pool at twenty\ntype: feedback\ntags: [db]\n---\n\
    # Pool\n\nFive workers share\none hundred connections.\n\n## Steps\n\n- Drain it\n- Restart\n\n## Why\n\nAn outage.\n";
const CAP: &str = "---\nname: cap\ndescription: The provider caps connections\ntype: feedback\ntags: [db, limits]\n---\n\
    # Cap\n\nFive workers share one hundred connections.\n\nStaging allows ten; see [deploy](../deploy.md).\n\n\
    <private>\nAsk Ada.\n\nOr Grace.\n</private>\n\n## Steps\n\n* Restart\n- Tell the team\n\n### Checking\n\n\
    Run:\n\n```sh\nmake pool\n```\n\n## Why\n\nAn outage.\n";

fn near_copies() -> Project {
    Project::new(&[
        (
            "memory/MEMORY.md",
            "- [Pool](pool.md) — twenty\n- [Cap](db/cap.md) — ask first\n- [Deploy](deploy.md)\n",
        ),
        ("memory/pool.md", POOL),
        ("memory/db/cap.md", CAP),
        ("memory/deploy.md", "Mind [the cap](db/cap.md), [cap.md](db/cap.md), [[cap]] and `db/cap.md`.\n"),
        ("CLAUDE.md", "@memory/db/cap.md\n"),
    ])
}

#[test]
fn a_merge_adds_what_is_new_in_its_section_and_turns_every_link() {
    near_copies().transcript(
        r#"
        $ memls merge memory/db/cap.md --into memory/pool.md
        Updated CLAUDE.md
        Updated memory/MEMORY.md
          -- [Cap](db/cap.md) — ask first
        Moved memory/db/cap.md to memory/archive/db/cap.md
        Updated memory/deploy.md
        Updated memory/pool.md
        `memls undo` takes this back.
        [changed CLAUDE.md]
        [changed memory/MEMORY.md]
        [created memory/archive/db/cap.md]
        [changed memory/deploy.md]
        [changed memory/pool.md]
        [removed memory/db/cap.md]
        [exit 0]

        $ cat memory/pool.md
        ---
        name: pool
        description: Keep the pool at twenty
        type: feedback
        tags: [db, limits]
        supersedes: archive/db/cap.md
        ---
        # Pool

        Five workers share
        one hundred connections.

        Staging allows ten; see [deploy](deploy.md).

        <private>
        Ask Ada.

        Or Grace.
        </private>

        **Also:** The provider caps connections

        ## Steps

        - Drain it
        - Restart
        - Tell the team

        ### Checking

        Run:

        ```sh
        make pool
        ```

        ## Why

        An outage.

        $ cat memory/deploy.md
        Mind [the cap](pool.md), [pool.md](pool.md), [[pool]] and `pool.md`.

        $ cat CLAUDE.md
        @memory/pool.md

        $ memls check
        No problems in 4 files of 1 memory folder (memory) and 1 instruction file.
        [exit 0]
        "#,
    );
}

#[test]
fn line_ends_follow_the_survivor_and_undo_restores_every_byte() {
    let project = near_copies();
    project.write("memory/pool.md", POOL.replace('\n', "\r\n"));
    let before = project.snapshot();
    project.run(&["merge", "memory/db/cap.md", "memory/pool.md", "--into", "memory/pool.md"]).exits(0);
    let merged = project.read("memory/pool.md");
    assert!(merged.contains("make pool\r\n") && !merged.replace("\r\n", "").contains('\n'), "{merged}");
    project.run(&["undo"]).exits(0);
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_merge_that_would_leak_or_garble_text_is_refused() {
    let project = near_copies();
    project.write(".git/HEAD", "ref: refs/heads/main\n");
    project.write(".gitignore", "local.md\n");
    project.write("memory/local.md", "Only here.\n");
    project.write("memory/mine.md", "---\nprivate: true\n---\nWalnut.\n");
    project.write("memory/open.md", "<private>Walnut.\n");
    project.write("memory/fence.md", "```\nmake\n");
    project.write("memory/key.md", format!("Use {}.\n", token()));
    project.write("memory/one.md", "One.[^1]\n\n[^1]: First.\n");
    project.write("memory/two.md", "Two.[^1]\n\n[^1]: Second.\n");
    let printed = project.transcript(
        r#"
        $ memls merge memory/local.md --into memory/pool.md
        2> error: git ignores memory/local.md, but not memory/pool.md. Add that to .gitignore first
        [exit 1]

        $ memls merge memory/mine.md --into memory/pool.md
        2> error: mine.md is private and pool.md is not. Merge the other way, or set `private: true` in pool.md first
        [exit 1]

        $ memls merge memory/open.md --into memory/pool.md
        2> error: open.md has private tags that do not pair up; mend that first
        [exit 1]

        $ memls merge memory/pool.md --into memory/fence.md
        2> error: fence.md has a code fence that never closes; mend that first
        [exit 1]

        $ memls merge memory/key.md --into memory/pool.md
        2> error: the text to merge holds a secret (github-token), which would be replayed into later prompts. Take it out first
        [exit 1]

        $ memls merge memory/one.md --into memory/two.md
        2> error: one.md and two.md give one footnote or link label two meanings; rename it in one of them first
        [exit 1]

        $ memls merge memory/pool.md --into memory/pool.md
        2> error: pool.md cannot be merged into itself
        [exit 1]

        $ memls merge memory/MEMORY.md --into memory/pool.md
        2> error: MEMORY.md is not an ordinary note, so it cannot be merged
        [exit 1]
        "#,
    );
    printed.hides("Walnut");
}

#[test]
fn lists_of_related_notes_and_a_low_title_are_not_repeated() {
    let project = Project::new(&[
        (
            "memory/MEMORY.md",
            "| Words | File |\n|---|---|\n| old | [db/a](db/a.md) |\n| other | [c](db/c.md) |\n",
        ),
        (
            "memory/db/a.md",
            "## Old\n\n### Never\n\nAvoid:\n\n- x\n- y\n\n## Related\n\n- [b](b.md)\n- [c](c.md)\n",
        ),
        (
            "memory/db/b.md",
            "# New\n\n## Never\n\nAvoid:\n\n- x\n\nPrefer:\n\n- z\n\n## Related\n\n- [a](a.md)\n",
        ),
        ("memory/db/c.md", "See:\n\n- [a](a.md)\n- [b](b.md)\n"),
    ]);
    project.run(&["merge", "memory/db/a.md", "--into", "memory/db/b.md"]).exits(0);
    let body = "# New\n\n## Never\n\nAvoid:\n\n- x\n- y\n\nPrefer:\n\n- z\n\n## Related\n\n- [c](c.md)\n";
    assert_eq!(project.read("memory/db/b.md"), format!("---\nsupersedes: archive/db/a.md\n---\n{body}"));
    assert_eq!(project.read("memory/db/c.md"), "See:\n\n- [b](b.md)\n");
    assert!(project.read("memory/MEMORY.md").contains("| old | [db/b](db/b.md) |"));
}

#[test]
fn the_editor_puts_merged_text_on_disk_before_the_copy_leaves() {
    let text = "Run the migrations before the integration tests, because the fixtures load into the newest schema.\n";
    let project = Project::new(&[
        ("memory/MEMORY.md", "- [A](a.md)\n- [B](b.md)\n"),
        ("memory/a.md", text),
        ("memory/b.md", &format!("{text}\nAlways.\n")),
        ("CLAUDE.md", "@memory/b.md\n"),
    ]);
    let mut client = Client::start(project, Editor::VsCode);
    client.open("CLAUDE.md");
    client.open("memory/b.md");
    let merge = client.action("memory/b.md", "Run", "Merge this note into a.md");
    assert!(merge["edit"].is_null(), "{merge}");
    assert!(client.run(&merge).is_null());
    assert!(client.project.read("memory/a.md").ends_with("schema.\n\nAlways.\n"));
    assert!(client.project.read("memory/archive/b.md").contains("Always."));
    assert_eq!(client.text("CLAUDE.md"), "@memory/a.md\n");
}

fn two_subagents() -> Project {
    Project::new(&[
        (".git/HEAD", "ref: refs/heads/main\n"),
        (".claude/agent-memory/qa/MEMORY.md", "- [A](a.md) — never on Fridays\n- [B](b.md)\n"),
        (".claude/agent-memory/qa/a.md", &format!("{}After [[b]].\n", note("a", ""))),
        (".claude/agent-memory/qa/b.md", &format!("{}Before [[a]] and [that](a.md).\n", note("b", ""))),
        (".claude/agent-memory/dev/MEMORY.md", "- [C](c.md)\n"),
        (".claude/agent-memory/dev/c.md", &note("c", "")),
    ])
}

#[test]
fn a_note_moves_to_another_subagent_with_its_line_and_links() {
    two_subagents().transcript(
        r#"
        $ cd .claude/agent-memory && memls move qa/a.md dev/
        Updated dev/MEMORY.md
          +- [a](a.md) — never on Fridays
        Updated qa/MEMORY.md
          -- [A](a.md) — never on Fridays
        Updated qa/b.md
        Moved qa/a.md to dev/a.md
        `memls undo` takes this back.
        [changed .claude/agent-memory/dev/MEMORY.md]
        [created .claude/agent-memory/dev/a.md]
        [changed .claude/agent-memory/qa/MEMORY.md]
        [changed .claude/agent-memory/qa/b.md]
        [removed .claude/agent-memory/qa/a.md]
        [exit 0]

        $ cat .claude/agent-memory/dev/a.md
        ---
        name: a
        description: About a
        type: project
        ---
        Text of a.
        After [b](../qa/b.md).

        $ cat .claude/agent-memory/qa/b.md
        ---
        name: b
        description: About b
        type: project
        ---
        Text of b.
        Before [a](../dev/a.md) and [that](../dev/a.md).

        $ memls check
        No problems in 5 files of 2 memory folders (.claude/agent-memory/dev, .claude/agent-memory/qa).
        [exit 0]
        "#,
    );
}

#[test]
fn a_note_is_merged_into_another_subagents() {
    two_subagents().transcript(
        r#"
        $ cd .claude/agent-memory && memls merge qa/a.md --into dev/c.md
        Updated dev/c.md
        Updated qa/MEMORY.md
          -- [A](a.md) — never on Fridays
          +- [A](../dev/c.md) — never on Fridays
        Moved qa/a.md to qa/archive/a.md
        Updated qa/b.md
        warning: this takes the lesson of qa/a.md out of its agent's memory, as another agent loads dev/c.md. If both need it, keep both notes.
        `memls undo` takes this back.
        [changed .claude/agent-memory/dev/c.md]
        [changed .claude/agent-memory/qa/MEMORY.md]
        [created .claude/agent-memory/qa/archive/a.md]
        [changed .claude/agent-memory/qa/b.md]
        [removed .claude/agent-memory/qa/a.md]
        [exit 0]

        $ cat .claude/agent-memory/dev/c.md
        ---
        name: c
        description: About c
        type: project
        ---
        Text of c.

        Text of a.
        After [b](../qa/b.md).

        $ cat .claude/agent-memory/qa/archive/a.md
        ---
        name: a
        description: About a
        type: project
        superseded_by: ../dev/c.md
        ---
        Text of a.
        After [[b]].

        **Archived:** [TODAY], from a.md
        **Reason:** Merged into ../dev/c.md

        $ memls check
        No problems in 5 files of 2 memory folders (.claude/agent-memory/qa, .claude/agent-memory/dev).
        [exit 0]
        "#,
    );
}

#[test]
fn a_supersession_between_trees_follows_a_later_move() {
    two_subagents().transcript(
        r#"
        $ cd .claude/agent-memory && memls supersede qa/a.md dev/c.md
        Updated dev/c.md
        Updated qa/MEMORY.md
          -- [A](a.md) — never on Fridays
        Updated qa/a.md
        `memls undo` takes this back.
        [changed .claude/agent-memory/dev/c.md]
        [changed .claude/agent-memory/qa/MEMORY.md]
        [changed .claude/agent-memory/qa/a.md]
        [exit 0]

        $ cd .claude/agent-memory && memls move dev/c.md dev/d.md
        Updated dev/MEMORY.md
          -- [C](c.md)
          +- [C](d.md)
        Moved dev/c.md to dev/d.md
        Updated qa/a.md
        `memls undo` takes this back.
        [changed .claude/agent-memory/dev/MEMORY.md]
        [created .claude/agent-memory/dev/d.md]
        [changed .claude/agent-memory/qa/a.md]
        [removed .claude/agent-memory/dev/c.md]
        [exit 0]

        $ cat .claude/agent-memory/qa/a.md
        ---
        name: a
        description: About a
        type: project
        superseded_by: ../dev/d.md
        ---
        Text of a.
        After [[b]].

        **The index said:** never on Fridays

        $ cat .claude/agent-memory/dev/d.md
        ---
        name: c
        description: About c
        type: project
        supersedes: ../qa/a.md
        ---
        Text of c.

        $ memls check --fail-on error
        No problems in 5 files of 2 memory folders (.claude/agent-memory/qa, .claude/agent-memory/dev).
        [exit 0]
        "#,
    );
}

#[test]
fn no_path_of_this_machine_reaches_the_project() {
    let old = ".claude/agent-memory/qa/a.md";
    for (command, into) in [("move", None), ("supersede", None), ("merge", Some("--into"))] {
        let project = two_subagents();
        let home = project.home_memory();
        project.write(home.join("MEMORY.md"), "- [H](h.md)\n");
        project.write(home.join("h.md"), note("h", ""));
        let before = project.snapshot();
        let target = home.join(if command == "move" { "a.md" } else { "h.md" });
        let arguments: Vec<&str> = [command, old].into_iter().chain(into).chain(target.to_str()).collect();
        project.run(&arguments).exits(0);
        let all: String = project.snapshot().into_values().collect();
        assert!(all.contains("in the user's own memory"), "{command}: {all}");
        assert!(!all.contains(&project.slug()) && !all.contains("../"), "{command}: {all}");
        assert_eq!(project.read(home.join("MEMORY.md")).contains("(a.md)"), command == "move");
        project.run(&["check", "--home", "--fail-on", "error"]).exits(0);
        project.run(&["undo"]).exits(0);
        assert_eq!(project.snapshot(), before);
        assert_eq!(project.read(home.join("MEMORY.md")), "- [H](h.md)\n");
    }
}

#[test]
fn text_between_the_home_folder_and_a_repository_is_guarded() {
    let project = two_subagents();
    project.write(project.home_memory().join("MEMORY.md"), "- [H](h.md)\n- [P](p.md)\n");
    project.write(project.home_memory().join("h.md"), note("h", ""));
    project.write(project.home_memory().join("p.md"), "<private>Walnut</private>\n");
    project.transcript(
        r#"
        $ memls move [HOME]/.claude/projects/[SLUG]/memory/p.md .claude/agent-memory/dev/
        2> error: p.md holds private text or a secret, which must not enter a repository. Take it out first
        [exit 1]

        $ memls merge [HOME]/.claude/projects/[SLUG]/memory/h.md --into .claude/agent-memory/dev/c.md
        Updated [HOME]/.claude/projects/[SLUG]/memory/MEMORY.md
          -- [H](h.md)
          +- [H](../../../../../project/.claude/agent-memory/dev/c.md)
        Moved [HOME]/.claude/projects/[SLUG]/memory/h.md to [HOME]/.claude/projects/[SLUG]/memory/archive/h.md
        Updated .claude/agent-memory/dev/c.md
        warning: [HOME]/.claude/projects/[SLUG]/memory/h.md is outside this repository, but .claude/agent-memory/dev/c.md now has its text. Read it before you commit.
        warning: this takes the lesson of [HOME]/.claude/projects/[SLUG]/memory/h.md out of its agent's memory, as another agent loads .claude/agent-memory/dev/c.md. If both need it, keep both notes.
        `memls undo` takes this back.
        [changed .claude/agent-memory/dev/c.md]
        [changed [HOME]/.claude/projects/[SLUG]/memory/MEMORY.md]
        [created [HOME]/.claude/projects/[SLUG]/memory/archive/h.md]
        [removed [HOME]/.claude/projects/[SLUG]/memory/h.md]
        [exit 0]

        $ memls move .claude/agent-memory/qa/a.md [HOME]/.claude/agent-memory/qa/
        Created [HOME]/.claude/agent-memory/qa/MEMORY.md
          +# Memory
          +- [a](a.md) — never on Fridays
        Updated .claude/agent-memory/qa/MEMORY.md
          -- [A](a.md) — never on Fridays
        Updated .claude/agent-memory/qa/b.md
        Moved .claude/agent-memory/qa/a.md to [HOME]/.claude/agent-memory/qa/a.md
        `memls undo` takes this back.
        [changed .claude/agent-memory/qa/MEMORY.md]
        [changed .claude/agent-memory/qa/b.md]
        [created [HOME]/.claude/agent-memory/qa/MEMORY.md]
        [created [HOME]/.claude/agent-memory/qa/a.md]
        [removed .claude/agent-memory/qa/a.md]
        [exit 0]

        $ cat .claude/agent-memory/qa/b.md
        ---
        name: b
        description: About b
        type: project
        ---
        Text of b.
        Before [a](~/.claude/agent-memory/qa/a.md) and [that](~/.claude/agent-memory/qa/a.md).
        "#,
    );
}

#[test]
fn what_near_copies_share_is_said_once_and_what_differs_stays() {
    let project = Project::new(&[
        (
            "memory/a.md",
            "Call `drain` **first**.\n\nWait a minute. Then restart.\n\nSkip `**/a` and `**/b`.\n\n- Use ten.\n- Tell Ops.\n",
        ),
        (
            "memory/b.md",
            "Call drain first.\n\nWait a minute.\n\nSkip `/a` and `/b`.\n\n- Use ten. Never more.\n- Tell Ops. By mail.\n- Use ten now.\n",
        ),
    ]);
    project.run(&["merge", "memory/b.md", "--into", "memory/a.md"]).exits(0);
    assert_eq!(
        project.read("memory/a.md").split_once("\n---\n").unwrap().1,
        "Call `drain` **first**.\n\nWait a minute. Then restart.\n\nSkip `**/a` and `**/b`.\n\n\
         - Use ten. Never more.\n- Tell Ops. By mail.\n\nSkip `/a` and `/b`.\n\n- Use ten now.\n"
    );
}
