//! `memls refine`.

use crate::project::{Project, token};

fn project_with_a_session() -> Project {
    let turns = format!(
        "## [2024-06-17 09:00] User\nUse {} <private>Walnut</private>\n## [2024-06-17 09:05] User\nRun /memls:refine\n",
        token()
    );
    Project::new(&[("memory/sessions/2024-06-17.md", &turns)])
}

#[test]
fn turns_are_offered_until_they_are_committed() {
    let project = project_with_a_session();
    let printed = project.transcript(
        r#"
        $ memls refine prepare
        Created memory/refine/.inbox.md
        Created memory/refine/.pending.json
        1 new turn, 0 already distilled, 1 dropped.
        Distil refine/.inbox.md into atoms, then run `memls refine commit`.
        `memls undo` takes this back.
        [created memory/refine/.inbox.md]
        [created memory/refine/.pending.json]
        [exit 0]

        $ cat memory/refine/.inbox.md
        ## [2024-06-17 09:00] User
        Use <REDACTED:github-token>

        $ memls refine prepare
        1 new turn, 0 already distilled, 1 dropped.
        Distil refine/.inbox.md into atoms, then run `memls refine commit`.
        [exit 0]

        $ memls refine commit
        Created memory/refine/.distilled.json
        Removed memory/refine/.inbox.md
        Removed memory/refine/.pending.json
        Recorded 1 turn as distilled.
        `memls undo` takes this back.
        [created memory/refine/.distilled.json]
        [removed memory/refine/.inbox.md]
        [removed memory/refine/.pending.json]
        [exit 0]

        $ cat memory/refine/.distilled.json
        {
          "seen": [
            "69a7052ee1cec267fb1674691adff05c893c07faaaf4b936c190589f88ac05fd"
          ]
        }

        $ memls refine prepare
        0 new turns, 1 already distilled, 1 dropped.
        [exit 0]

        $ memls refine commit
        Nothing is pending. Run `memls refine prepare` first.
        [exit 0]
        "#,
    );
    printed.hides("Walnut");
}

#[test]
fn a_damaged_state_file_is_never_replaced() {
    let project = project_with_a_session();
    project.write("memory/refine/.distilled.json", "{");
    project.transcript(
        r#"
        $ memls refine prepare
        2> error: [ROOT]/memory/refine/.distilled.json is damaged (not a JSON object, at line 1). Restore it from version control, or delete it to start again
        [exit 2]
        "#,
    );
}

#[test]
fn refine_needs_memory() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls refine prepare
        2> error: there is no memory here; name its folder with --root
        [exit 2]
        "#,
    );
}

#[test]
fn a_turn_that_asks_for_refining_stays_in_its_transcript() {
    let path = ".claude/memory/sessions/one.md";
    let transcript =
        "## [1] User\nA page holds 50 rows.\n\n## [2] User\nRun refine-memory. Tiles last a day.\n";
    let project = Project::new(&[(path, transcript)]);
    project.run(&["refine", "prepare"]).exits(0);
    let inbox = project.read(".claude/memory/refine/.inbox.md");
    assert!(inbox.contains("50 rows") && !inbox.contains("Tiles"), "{inbox}");
    project.run(&["refine", "commit"]).exits(0);
    assert_eq!(project.read(path), transcript);
}
