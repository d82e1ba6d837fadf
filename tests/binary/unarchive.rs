//! `memls unarchive`.

use crate::project::{Project, note};

fn archive(project: &Project, path: &str) {
    project.run(&["archive", path, "--reason", "It is over"]).exits(0);
}

#[test]
fn a_note_comes_back_as_it_was_with_its_links_and_an_index_line() {
    let pool = note("pool", "") + "See [the cache](../cache.md).\n";
    for pool in [pool.clone(), pool.replace('\n', "\r\n")] {
        let project = Project::new(&[
            ("memory/MEMORY.md", "- [cache](cache.md) — About cache\n- [pool](db/pool.md) — About pool\n"),
            ("memory/cache.md", &(note("cache", "") + "Mind [the pool](db/pool.md).\n")),
            ("memory/db/pool.md", &pool),
        ]);
        let before = project.snapshot();
        archive(&project, "memory/db/pool.md");
        project.run(&["unarchive", "memory/archive/db/pool.md"]).exits(0);
        assert_eq!(project.snapshot(), before);
    }
}

#[test]
fn words_that_only_the_closing_lines_have_or_that_follow_them_stay() {
    let closing_lines =
        "**Archived:** 2026-03-02, from a.md\n**The index said:** never on Fridays\n**Reason:** Over\n";
    let project = Project::new(&[
        ("memory/MEMORY.md", "# Memory\n"),
        ("memory/archive/a.md", &format!("Ship.\n\n{closing_lines}\n**Reason:** my own\n")),
    ]);
    project.run(&["unarchive", "memory/archive/a.md"]).exits(0);
    assert_eq!(
        project.read("memory/a.md"),
        "Ship.\n\n**The index said:** never on Fridays\n\n**Reason:** my own\n"
    );
}

#[test]
fn private_words_in_a_reason_stay_private() {
    for reason in ["Over, <private>as Walnut left</private>", "Over, <Private>as `Walnut left"] {
        let project = Project::new(&[("memory/a.md", &note("a", ""))]);
        project.run(&["archive", "memory/a.md", "--reason", reason]).exits(0);
        project.run(&["new", "pin", "test", "--command", "make test", "--why", reason]).exits(0);
        assert!(project.read("memory/archive/a.md").ends_with(" left</private>\n"));
        project.run(&["search", "--all", "over"]).exits(0).says("Over,").hides("Walnut");
    }
}

#[test]
fn a_note_comes_back_from_an_archive_that_git_ignores_unless_it_has_private_text() {
    let project = Project::new(&[
        (".gitignore", "memory/archive/\n*.local.md\n"),
        ("memory/archive/own.local.md", &note("hazelnut", "")),
        ("memory/MEMORY.md", "# Memory\n"),
        ("memory/archive/pool.md", &note("pool", "")),
        ("memory/archive/pay.md", &(note("pay", "") + "<private>Walnut</private>\n")),
    ]);
    project.run(&["unarchive", "memory/archive/pool.md"]).exits(0).says("warning");
    project.run(&["unarchive", "memory/archive/pay.md"]).exits(1);
    project.run(&["unarchive", "memory/archive/own.local.md"]);
    assert!(!project.read("memory/MEMORY.md").contains("hazelnut"));
}

#[test]
fn a_replaced_note_stays_superseded_and_unlisted() {
    let project = Project::new(&[
        ("memory/MEMORY.md", "- [a](a.md)\n- [b](b.md)\n"),
        ("memory/a.md", &note("a", "")),
        ("memory/b.md", &note("b", "")),
    ]);
    project.run(&["archive", "memory/a.md", "--reason", "Old", "--replaced-by", "memory/b.md"]).exits(0);
    project.run(&["unarchive", "memory/archive/a.md"]).exits(0).says("memory/a.md is still superseded");
    assert_eq!(project.read("memory/MEMORY.md"), "- [b](b.md)\n");
}

#[test]
fn an_open_forge_note_returns_to_its_state() {
    let rule = "---\ndescription: Shard\ntags: [Memory, CurrentTruth]\n---\nText.\n";
    let project =
        Project::new(&[("memory/crystallized/rule.md", rule), ("memory/crystallized/other.md", rule)]);
    archive(&project, "memory/crystallized/rule.md");
    project.run(&["unarchive", "memory/archived/rule.md"]).exits(0);
    assert_eq!(project.read("memory/crystallized/rule.md"), rule);
}

#[test]
fn a_note_that_is_not_archived_or_whose_path_is_taken_is_refused() {
    let project = Project::new(&[
        ("memory/MEMORY.md", "- [a](a.md)\n"),
        ("memory/a.md", "New.\n"),
        ("memory/archive/a.md", "Old.\n"),
    ]);
    let before = project.snapshot();
    project.run(&["unarchive", "memory/a.md"]).exits(1).says("not an archived note");
    project.run(&["unarchive", "memory/archive/a.md"]).exits(1).says("another note is at a.md");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn lines_that_the_user_wrote_or_added_to_stay() {
    let own = "Bills.\n\n**Archived:** invoices go cold, from January on\n**Reason:** the auditors ask\n";
    let reason = "**Reason:** The bank moved,\nand so did we.\n";
    let project = Project::new(&[
        ("memory/MEMORY.md", "# Memory\n"),
        ("memory/archive/a.md", own),
        ("memory/archive/b.md", &format!("Pay.\n\n**Archived:** 2026-03-02, from b.md\n{reason}")),
    ]);
    project.run(&["unarchive", "memory/archive/a.md", "memory/archive/b.md"]).exits(0);
    assert_eq!(project.read("memory/a.md"), own);
    assert_eq!(project.read("memory/b.md"), format!("Pay.\n\n{reason}"));
}
