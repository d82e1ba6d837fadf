//! `memls adopt`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::project::{Project, files_under, note, token};

const OLD: &str = "../home/.claude/projects/-old-shop";

fn with_memory(old: &[(&str, &str)], own: &[(&str, &str)]) -> Project {
    let project = Project::new(&[]);
    old.iter().for_each(|(name, text)| project.write(format!("{OLD}/memory/{name}"), text));
    own.iter().for_each(|(name, text)| project.write(project.home_memory().join(name), text));
    project
}

fn own(project: &Project, name: &str) -> String {
    project.read(project.home_memory().join(name))
}

/// Adopts, and holds that the source stays as it was and that a second run does nothing.
#[track_caller]
fn adopt_twice(project: &Project) -> String {
    let source = files_under(&project.root.join(OLD));
    let printed =
        project.run(&["adopt", OLD, "--dry-run"]).exits(0).all + &project.run(&["adopt", OLD]).exits(0).all;
    let after = files_under(&project.home_memory());
    project.run(&["adopt", &format!("{OLD}/memory")]).exits(0).says("Nothing to adopt");
    assert_eq!((files_under(&project.root.join(OLD)), files_under(&project.home_memory())), (source, after));
    printed
}

#[test]
fn both_versions_of_a_clash_stay_and_lines_keep_their_words_and_headings() {
    let old_index = "# Old\n\n- [Same](same.md) — in other words\n\n## Style\n\n* [Tabs](tabs.md): as it was\n  and wraps\n\n\
        ## Database\n\n### Rules\n\nAsk before a migration.\n\n- [Pool](db/pool.md) — twenty\n";
    let project = with_memory(
        &[
            ("MEMORY.md", old_index),
            ("same.md", "Same.\n"),
            ("tabs.md", "Old.\n"),
            ("db/pool.md", "[t](../tabs.md)\n"),
        ],
        &[
            (
                "MEMORY.md",
                "# Memory\n\n## Style\n\n- [Tabs](tabs.md) — now\n\n## Other\n\n- [Same](same.md)\n",
            ),
            ("same.md", "Same.\n"),
            ("tabs.md", "New.\n"),
        ],
    );
    project.transcript(
        r#"
        $ memls adopt [HOME]/.claude/projects/-old-shop
        Created [HOME]/.claude/projects/[SLUG]/memory/db/pool.md
        Created [HOME]/.claude/projects/[SLUG]/memory/tabs_adopted.md
        Updated [HOME]/.claude/projects/[SLUG]/memory/MEMORY.md
          +* [Tabs](tabs_adopted.md): as it was
          +  and wraps
          +## Database
          +### Rules
          +Ask before a migration.
          +- [Pool](db/pool.md) — twenty
        Created [HOME]/.claude/projects/[SLUG]/memory/.memls-adopted
        Both have tabs.md, and they differ: the adopted one is tabs_adopted.md.
        Not carried over: 1 index line for what is listed here already, in other words.
        [HOME]/.claude/projects/-old-shop/memory is left as it was.
        `memls undo` takes this back.
        [created [HOME]/.claude/projects/[SLUG]/memory/.memls-adopted]
        [changed [HOME]/.claude/projects/[SLUG]/memory/MEMORY.md]
        [created [HOME]/.claude/projects/[SLUG]/memory/db/pool.md]
        [created [HOME]/.claude/projects/[SLUG]/memory/tabs_adopted.md]
        [exit 0]

        $ cat [HOME]/.claude/projects/[SLUG]/memory/MEMORY.md
        # Memory

        ## Style

        - [Tabs](tabs.md) — now
        * [Tabs](tabs_adopted.md): as it was
          and wraps

        ## Other

        - [Same](same.md)

        ## Database

        ### Rules

        Ask before a migration.

        - [Pool](db/pool.md) — twenty

        $ cat [HOME]/.claude/projects/[SLUG]/memory/db/pool.md
        [t](../tabs_adopted.md)

        $ memls adopt [HOME]/.claude/projects/-old-shop
        Nothing to adopt: it has all come to [HOME]/.claude/projects/[SLUG]/memory already.
        Passed over: 4 files adopted before. To copy what is gone from here again, delete [HOME]/.claude/projects/[SLUG]/memory/.memls-adopted first.
        [exit 0]
        "#,
    );
}

#[test]
fn links_on_both_sides_lead_to_the_version_that_they_meant() {
    let (old_tabs, new_tabs) = (note("tabs", "") + "[[a]]\n", note("tabs", "") + "New.\n");
    let project = with_memory(
        &[
            ("tabs.md", &old_tabs),
            ("a.md", "[[tabs]] [[b]] ![c](c.png) [log](../one.jsonl)\n"),
            ("b.md", "[[a]] and tabs.md\n"),
            ("c.png", "old"),
            ("../one.jsonl", ""),
            ("x.md", &note("cache", "")),
        ],
        &[
            ("tabs.md", &new_tabs),
            ("mine.md", "[[tabs]] [[cache]]\n"),
            ("cache.md", "Mine.\n"),
            ("c.png", "new"),
        ],
    );
    adopt_twice(&project);
    assert_eq!(
        own(&project, "a.md"),
        "[[tabs_adopted]] [[b]] ![c](c_adopted.png) [log](../../-old-shop/one.jsonl)\n"
    );
    assert_eq!(own(&project, "b.md"), "[[a]] and tabs_adopted.md\n");
    assert_eq!(own(&project, "mine.md"), "[[tabs]] [[./cache]]\n");
    assert_eq!([own(&project, "tabs.md"), own(&project, "tabs_adopted.md")], [new_tabs, old_tabs]);
}

#[test]
fn other_files_come_byte_for_byte_and_as_closed_as_they_were() {
    let project = with_memory(&[("MEMORY.md", "- [A](a.md)\n"), ("a.md", "A.\n")], &[]);
    let old = project.root.join(OLD).join("memory");
    project.write(old.join("img/chart.png"), [0xff, 0, 0xfe]);
    project.write(old.join("latin.md"), b"caf\xe9\n");
    fs::set_permissions(old.join("a.md"), fs::Permissions::from_mode(0o400)).unwrap();
    std::os::unix::fs::symlink("nowhere", old.join("link")).unwrap();
    assert!(adopt_twice(&project).contains("link is a link or cannot be read"));
    for name in ["MEMORY.md", "a.md", "img/chart.png", "latin.md"] {
        assert_eq!(fs::read(project.home_memory().join(name)).unwrap(), fs::read(old.join(name)).unwrap());
    }
    assert_eq!(fs::metadata(project.home_memory().join("a.md")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn what_was_private_stays_private() {
    let pay = note("Walnut", "private: true\n");
    let indexes = [
        "- [Walnut](pay.md) — About Walnut\n<private>\n\n## Walnut\n\n- Walnut pays late\n</private>\n- Public\n",
        "---\nprivate: true\n---\n- Walnut pays late\n",
        "- Public\n<private>\n- Walnut pays late\n",
    ];
    for index in indexes {
        for own_files in [&[("MEMORY.md", "- Mine\n")][..], &[]] {
            let project = with_memory(&[("MEMORY.md", index), ("pay.md", &pay)], own_files);
            let printed = adopt_twice(&project);
            assert!(!printed.contains("Walnut"), "{printed}");
            project.run(&["context", "--print"]).hides("Walnut");
            assert!(
                files_under(&project.home_memory()).values().any(|text| text.contains("Walnut pays late"))
            );
        }
    }
}

#[test]
fn private_text_is_not_put_where_git_would_see_it() {
    let project = with_memory(&[("a.md", "<private>Walnut</private>\n")], &[]);
    project.run(&["adopt", OLD, "--root", "notes"]).exits(1).says("git does not ignore notes/a.md");
    project.write(".gitignore", "notes/\n");
    project.run(&["adopt", OLD, "--root", "notes"]).exits(0).says("Created notes/a.md");
}

#[test]
fn a_secret_in_a_file_that_is_no_note_is_not_put_where_git_would_see_it() {
    let project =
        with_memory(&[("a.md", "A.\n"), (".env", &format!("KEY={}\n", crate::project::token()))], &[]);
    project.run(&["adopt", OLD, "--root", "notes"]).exits(1).says("git does not ignore notes/.env");
}

#[test]
fn lines_that_would_not_load_go_to_a_list_of_their_own() {
    let lines = |word: &str| (0..150).map(|number| format!("- {word} {number}\n")).collect::<String>();
    let project = with_memory(&[("MEMORY.md", &lines("Old"))], &[("MEMORY.md", &lines("New"))]);
    adopt_twice(&project);
    assert_eq!(own(&project, "MEMORY-adopted.md"), lines("Old"));
    assert!(
        own(&project, "MEMORY.md").starts_with(&(lines("New") + "- [Adopted memory](MEMORY-adopted.md)"))
    );
}

#[test]
fn geminis_memory_goes_to_gemini() {
    let project = Project::new(&[("../home/.gemini/tmp/old/memory/a.md", "A.\n")]);
    project.run(&["adopt", "../home/.gemini/tmp/old"]).exits(2).says("start it here once");
    let registry = serde_json::json!({"projects": {project.root.to_str().unwrap(): "new"}});
    project.write("../home/.gemini/projects.json", registry.to_string());
    project.run(&["adopt", "../home/.gemini/tmp/old"]).exits(0);
    assert_eq!(project.read("../home/.gemini/tmp/new/memory/a.md"), "A.\n");
}

#[test]
fn a_folder_that_is_not_other_memory_is_refused() {
    let project = with_memory(&[], &[("a.md", "A.\n")]);
    project.write("docs/a.md", "A.\n");
    project.run(&["adopt", "docs"]).exits(2).says("holds no memory");
    project.run(&["adopt", "nowhere"]).exits(2).says("no such file or folder");
    project.run(&["adopt", "."]).exits(2).says("the memory that would receive it");
}

#[test]
fn what_was_adopted_and_then_archived_redacted_moved_or_deleted_does_not_come_back() {
    let index = "- [A](a.md) — one\n- [B](b.md)\n- [C](c.md)\n- [Key](key.md)\n";
    let key = format!("Log in with {} first.\n", token());
    let project = with_memory(
        &[("MEMORY.md", index), ("a.md", "A.\n"), ("b.md", "B.\n"), ("c.md", "C.\n"), ("key.md", &key)],
        &[],
    );
    project.write("memls.toml", "[history]\nenabled = false\n");
    let path = |name: &str| project.home_memory().join(name).to_str().unwrap().to_owned();
    project.run(&["adopt", OLD]).exits(0);
    project.run(&["archive", &path("a.md"), "--reason", "Over"]).exits(0);
    project.run(&["move", &path("b.md"), &path("bee.md")]).exits(0);
    fs::remove_file(path("c.md")).unwrap();
    project.run(&["check", &path("key.md"), "--fix", "--unsafe-fixes", "--select", "secret"]);
    let tidied = files_under(&project.home_memory());
    project.run(&["adopt", OLD]).exits(0).says("Nothing to adopt").says("5 files adopted before");
    assert_eq!(files_under(&project.home_memory()), tidied);

    // A worktree's memory goes on growing. Only what is new in it comes, and without the secret.
    project.write(format!("{OLD}/memory/MEMORY.md"), format!("{index}- [D](d.md) — new\n"));
    project.write(format!("{OLD}/memory/d.md"), "D.\n");
    project.write(format!("{OLD}/memory/key.md"), format!("{key}Then wait.\n"));
    adopt_twice(&project);
    let mut files = files_under(&project.home_memory());
    assert!(files.values().all(|text| !text.contains(&token())));
    assert!(files["key_adopted.md"].ends_with("Then wait.\n"));
    assert!(files["MEMORY.md"].contains("(d.md) — new") && !files["MEMORY.md"].contains("(a.md)"));
    files.retain(|name, _| !tidied.contains_key(name));
    assert_eq!(files.into_keys().collect::<Vec<_>>(), ["d.md", "key_adopted.md"]);
}

#[test]
fn notes_that_came_without_a_record_are_known_by_their_text() {
    let key = format!("Log in with {} first.\n", token());
    let (old_way, new_way) = (note("old", ""), note("new", ""));
    let files = [
        ("MEMORY.md", "- [A](a.md) — one\n- [B](b.md)\n- [Key](key.md)\n- [Old](old.md)\n- [New](new.md)\n"),
        ("a.md", "See [B](b.md).\n"),
        ("b.md", "See [A](a.md).\n"),
        ("key.md", &key),
        ("old.md", &old_way),
        ("new.md", &new_way),
    ];
    let project = with_memory(&files, &files);
    let path = |name: &str| project.home_memory().join(name).to_str().unwrap().to_owned();
    project.run(&["archive", &path("a.md"), "--reason", "Over"]).exits(0);
    project.run(&["supersede", &path("old.md"), &path("new.md")]).exits(0);
    project.run(&["check", &path("key.md"), "--fix", "--unsafe-fixes", "--select", "secret"]);
    project.run(&["adopt", OLD, "--dry-run"]).exits(0).says("Nothing to adopt").says("every line is here");

    // A line that differs is kept, in a copy of the note that lacks the redacted secret.
    project.write(path("key.md"), own(&project, "key.md").replace("first", "last"));
    project.run(&["adopt", OLD]).exits(0).says("A secret is redacted in");
    assert_eq!(own(&project, "key_adopted.md"), own(&project, "key.md").replace("last", "first"));
    assert!(files_under(&project.home_memory()).values().all(|text| !text.contains(&token())));
}

#[test]
fn the_record_has_a_version_and_a_newer_one_is_refused() {
    let project = with_memory(&[("a.md", "A.\n")], &[]);
    project.run(&["adopt", OLD]).exits(0);
    let newer = own(&project, ".memls-adopted").replace("\nversion 1\n", "\nversion 2\n");
    project.write(project.home_memory().join(".memls-adopted"), &newer);
    project.run(&["adopt", OLD]).exits(2).says("version 2, which needs a newer memls");
    assert_eq!(own(&project, ".memls-adopted"), newer);
}

#[test]
fn a_record_is_read_with_any_line_ending_and_a_damaged_one_is_refused() {
    let project = with_memory(&[("a.md", "A.\n")], &[]);
    project.run(&["adopt", OLD]).exits(0);
    fs::remove_file(project.home_memory().join("a.md")).unwrap();
    let record = own(&project, ".memls-adopted");
    for ending in ["\r", "\r\n"] {
        let saved = format!("\u{feff}{}", record.replace('\n', ending));
        project.write(project.home_memory().join(".memls-adopted"), saved);
        project.run(&["adopt", OLD]).exits(0).says("Nothing to adopt");
    }
    project.write(project.home_memory().join(".memls-adopted"), &record[..record.len() - 5]);
    project.run(&["adopt", OLD]).exits(2).says("is damaged (at line 3)");
}

#[test]
fn a_deleted_copy_comes_back_when_its_original_is_edited_but_not_when_it_is_touched() {
    let files = [
        ("pay.md", note("pay", "private: true\n")),
        ("tax.md", "Ask <private>Walnut</private>.\n".to_owned()),
        ("key.md", format!("Log in with {} first.\n", token())),
        ("chart.png", "picture".to_owned()),
    ];
    let project = with_memory(&files.each_ref().map(|(name, text)| (*name, text.as_str())), &[]);
    project.run(&["adopt", OLD]).exits(0);
    for (name, _) in &files {
        fs::remove_file(project.home_memory().join(name)).unwrap();
        let original = fs::File::options().write(true).open(project.root.join(OLD).join("memory").join(name));
        original.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    project.run(&["adopt", OLD]).exits(0).says("Nothing to adopt").says("4 files adopted before");

    project.write(format!("{OLD}/memory/tax.md"), "Ask <private>Almond</private>.\n");
    project.run(&["adopt", OLD]).exits(0);
    assert_eq!(
        files_under(&project.home_memory()).into_keys().collect::<Vec<_>>(),
        [".memls-adopted", "tax.md"]
    );
}

#[test]
fn a_later_note_links_to_where_the_copies_are_now() {
    let project = with_memory(
        &[
            ("tabs.md", "Indent with tabs.\n"),
            ("pool.md", "<private>The pool has twenty connections.</private>\n"),
            ("port.md", "The port is 3000.\n"),
            ("tax.md", "Tax is rounded down.\n"),
            ("c.png", "old"),
        ],
        &[("tabs.md", "Indent with spaces.\n"), ("port.md", "Ships leave at noon.\n"), ("c.png", "new")],
    );
    let path = |name: &str| project.home_memory().join(name);
    project.run(&["adopt", OLD]).exits(0);
    let [from, to] = ["tabs_adopted.md", "old_style.md"].map(|name| path(name).to_str().unwrap().to_owned());
    project.run(&["move", &from, &to]).exits(0);
    fs::rename(path("pool.md"), path("database.md")).unwrap();
    project.write(path("pool.md"), "Swimming starts in May.\n");
    fs::remove_file(path("port_adopted.md")).unwrap();
    project.write(path("tax.md"), "Always round up.\n");
    fs::rename(path("c_adopted.png"), path("chart.png")).unwrap();

    let links = "[[tabs]] [t](tabs.md) [p](pool.md) [[port]] [p](port.md) [[tax]] ![c](c.png)\n";
    project.write(format!("{OLD}/memory/new.md"), links);
    adopt_twice(&project);
    assert_eq!(
        own(&project, "new.md"),
        "[[old_style]] [t](old_style.md) [p](database.md) [[port_adopted]] [p](port_adopted.md) [[tax]] ![c](chart.png)\n"
    );
}
