//! `memls check` says once what many findings have in common, and gives a program each of them.

use crate::project::{Project, token};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

#[test]
fn a_missing_folder_is_named_once_for_all_the_notes_that_link_into_it() {
    let links = lines(6, |number| format!("[a](db/{number}.md)"));
    let project =
        Project::new(&[("memory/a.md", "[a](gone.md)\n"), ("memory/b.md", &links), ("memory/c.md", &links)]);
    project.transcript(
        r#"
        $ memls check
        warning[broken-link]: 'gone.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
         --> memory/a.md:1:5
          |
        1 | [a](gone.md)
          |     ^^^^^^^

        warning[broken-link]: The folder 'memory/db' does not exist, so the links into it lead nowhere. Restore it, or remove them.
         --> memory/b.md:1:5
          |
        1 | [a](db/1.md)
          |     ^^^^^^^
          |
          = note: 12 findings have this cause, in memory/b.md, memory/c.md. --all shows each.

        13 warnings in 3 files of 1 memory folder (memory). --level info shows 2 more.
        [exit 0]
        "#,
    );
    assert_eq!(
        project.run(&["check", "--format", "json", "--level", "warning"]).json()["findings"]
            .as_array()
            .unwrap()
            .len(),
        13
    );
    project.run(&["check", "--all"]).says("'db/6.md' does not exist").hides("this cause");
}

#[test]
fn links_to_moved_notes_have_one_cause_and_each_is_fixed() {
    let project = Project::new(&[("memory/a.md", &lines(10, |number| format!("[a]({number}.md)")))]);
    for number in 1..=10 {
        project.write(format!("memory/db/{number}.md"), format!("Fact {number}.\n"));
    }
    project
        .run(&["check"])
        .says("The linked notes are in other folders")
        .says("10 findings have this cause")
        .hides("... and");
    project.run(&["check", "--fix"]).says("Applied 10 fixes.").says("No problems");
}

#[test]
fn an_index_that_has_lost_its_notes_is_one_cause() {
    let project = Project::new(&[("memory/MEMORY.md", &lines(40, |number| format!("- [a]({number}.md)")))]);
    project
        .run(&["check"])
        .says("MEMORY.md links to files that do not exist")
        .says("40 findings have this cause")
        .hides("2.md");
}

#[test]
fn findings_with_one_message_have_one_cause_from_ten_on() {
    let rule = "---\nglobs: [\"src/**\"]\n---\nValidate input.\n";
    let project = Project::new(&[]);
    for number in 1..=9 {
        project.write(format!(".claude/rules/{number}.md"), rule);
    }
    project.run(&["check"]).hides("this cause").says("... and 1 more invalid-paths");
    project.write(".claude/rules/0.md", rule);
    project
        .run(&["check"])
        .says("10 findings have this cause, in .claude/rules/0.md, .claude/rules/1.md and 8 more.");
}

#[test]
fn secrets_are_never_taken_for_one() {
    let project = Project::new(&[("memory/a.md", &lines(12, |_| token()))]);
    project.run(&["check"]).exits(1).hides("this cause").says("... and 4 more secret");
}
