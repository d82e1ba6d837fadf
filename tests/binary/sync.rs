//! `memls sync`.

use crate::project::Project;

fn project_with_a_queue() -> Project {
    let queue = "# Queue\n- **t** | correction | \"SKU means stock unit\" | ref: a\n- **t** | correction | \"no\" | ref: a\n";
    Project::new(&[("memory/active-context.md", "# Active\n"), ("memory/corrections-queue.md", queue)])
}

#[test]
fn sync_routes_only_on_a_persons_word() {
    let project = project_with_a_queue();
    project.transcript(
        r#"
        $ memls sync
        Created memory/.last-sync
        1. "SKU means stock unit" -> glossary.md
        2. "no" -> patterns.md
        These wait for a person's word: memls sync --accept N[=FILE], or --reject N.
        `memls undo` takes this back.
        [created memory/.last-sync]
        [exit 0]

        $ memls sync --accept 3
        2> error: the queue has no line 3; it has 2
        [exit 2]

        $ memls sync --accept 1=glosary.md
        2> error: there is no glosary.md; did you mean glossary.md? To start a file of that name, create it first
        [exit 2]

        $ memls sync --accept 1=../out.md
        2> error: ../out.md is not a Markdown file of the memory folder that can take the line
        [exit 2]
        "#,
    );
    // The stamp holds the time, so whether a second run changes it would depend on the clock.
    std::fs::remove_file(project.root.join("memory/.last-sync")).unwrap();
    project.transcript(
        r#"
        $ memls sync --accept 1=patterns.md --reject 2
        Updated memory/corrections-queue.md
        Created memory/patterns.md
        Created memory/.last-sync
        The queue is empty.
        `memls undo` takes this back.
        [created memory/.last-sync]
        [changed memory/corrections-queue.md]
        [created memory/patterns.md]
        [exit 0]

        $ cat memory/patterns.md
        # Patterns

        ## Code Conventions
        - SKU means stock unit (t, ref: a)
        <!-- @category: convention -->

        $ cat memory/corrections-queue.md
        # Queue
        "#,
    );
    assert!(project.read("memory/.last-sync").trim().parse::<u64>().is_ok());
}

#[test]
fn an_accepted_line_goes_to_its_suggested_file() {
    let project = project_with_a_queue();
    project.transcript(
        r#"
        $ memls sync --accept 1
        Updated memory/corrections-queue.md
        Created memory/glossary.md
        Created memory/.last-sync
        1. "no" -> patterns.md
        These wait for a person's word: memls sync --accept N[=FILE], or --reject N.
        `memls undo` takes this back.
        [created memory/.last-sync]
        [changed memory/corrections-queue.md]
        [created memory/glossary.md]
        [exit 0]

        $ cat memory/glossary.md
        # Glossary

        - SKU means stock unit (t, ref: a)
        <!-- @category: learning -->
        "#,
    );
}

#[test]
fn auto_only_stamps() {
    let project = project_with_a_queue();
    project.transcript(
        r#"
        $ memls sync --auto
        Created memory/.last-sync
        `memls undo` takes this back.
        [created memory/.last-sync]
        [exit 0]
        "#,
    );
}

#[test]
fn sync_needs_memory() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls sync
        2> error: there is no memory here; name its folder with --root
        [exit 2]
        "#,
    );
}

#[test]
fn of_two_queue_lines_that_read_alike_the_one_named_goes() {
    let line = "- **2024-05-04 10:12:00** | correction | \"Same\" | ref: a\n";
    let project = Project::new(&[("memory/corrections-queue.md", &format!("# Q\n{line}## Later\n{line}"))]);
    project.transcript(
        r#"
        $ memls sync --reject 2
        Updated memory/corrections-queue.md
        Created memory/.last-sync
        1. "Same" -> patterns.md
        These wait for a person's word: memls sync --accept N[=FILE], or --reject N.
        `memls undo` takes this back.
        [created memory/.last-sync]
        [changed memory/corrections-queue.md]
        [exit 0]

        $ cat memory/corrections-queue.md
        # Q
        - **2024-05-04 10:12:00** | correction | "Same" | ref: a
        ## Later
        "#,
    );
}
