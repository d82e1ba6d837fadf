#![allow(clippy::disallowed_methods, reason = "tests look at the store's files")]

use std::fs;

use super::*;
use crate::change::Change;
use crate::fixture::Fixture;
use crate::secrets::samples::github_token;

fn open(fixture: &Fixture) -> History {
    History::open(&fixture.layout(), &fixture.path(""))
}

fn look(fixture: &Fixture) -> Vec<Observed> {
    open(fixture).observe(&[fixture.path("memory")], &[fixture.path("CLAUDE.md")], "a test")
}

fn store_has(fixture: &Fixture, words: &str) -> bool {
    let files = fs::read_dir(fixture.path("../state")).unwrap().flatten();
    files.map(|it| fs::read(it.path()).unwrap()).any(|bytes| String::from_utf8_lossy(&bytes).contains(words))
}

fn run_sql(fixture: &Fixture, statement: &str) {
    Connection::open(fixture.path("../state/history.db")).unwrap().execute_batch(statement).unwrap();
}

#[test]
fn only_a_difference_after_the_first_look_is_news() {
    let fixture = Fixture::new("//- memory/a.md\none\n//- memory/deep/b.md\ntwo\n");
    assert_eq!(look(&fixture).iter().map(|it| it.is_first_sight).collect::<Vec<_>>(), [true, true]);
    let stored = fs::read(fixture.path("../state/history.db")).unwrap();
    assert_eq!(look(&fixture), []);
    assert!(fs::read(fixture.path("../state/history.db")).unwrap() == stored);
    fixture.write("CLAUDE.md", "new\n");
    fixture.remove("memory/deep/b.md");
    let news = |name, before: Option<&str>, after: Option<&str>| Observed {
        path: fixture.path(name),
        before: before.map(Into::into),
        after: after.map(Into::into),
        is_first_sight: false,
        change_id: Some(1),
    };
    assert_eq!(
        look(&fixture),
        [news("CLAUDE.md", None, Some("new\n")), news("memory/deep/b.md", Some("two\n"), None)]
    );
    assert_eq!(
        open(&fixture).watched_paths(),
        super::WatchedPaths { folders: vec![fixture.path("memory")], files: vec![fixture.path("CLAUDE.md")] }
    );
}

#[test]
fn an_own_write_is_no_news() {
    let fixture = Fixture::new("//- memory/a.md\none\n");
    look(&fixture);
    let (mut history, change) =
        (open(&fixture), Change::creating(fixture.path("memory/b.md"), "two\n".into()));
    let begun = history.begin(&change, ChangeState::Begun, &[]).unwrap();
    fixture.apply(&change);
    history.finish(&begun, None);
    assert_eq!(look(&fixture), []);
}

#[test]
fn no_secret_is_stored_and_forgotten_text_leaves_the_file() {
    let fixture =
        Fixture::new(&format!("//- memory/a.md\nwalnut {}\n//- memory/b.md\nhazel\n", github_token()));
    look(&fixture);
    fixture.write("memory/a.md", "almond\n".repeat(3000));
    look(&fixture);
    assert!(store_has(&fixture, "walnut") && !store_has(&fixture, &github_token()));
    assert_eq!(open(&fixture).forget(&fixture.path("memory/a.md")).unwrap(), 1);
    assert_eq!(
        ["walnut", "almond", "a.md", "hazel"].map(|it| store_has(&fixture, it)),
        [false, false, false, true]
    );
}

#[test]
fn a_deleted_notes_last_version_outlives_the_others() {
    let fixture = Fixture::new("//- memory/a.md\nwalnut\n//- memory/b.md\nhazel\n");
    look(&fixture);
    fixture.write("memory/a.md", "a\n");
    fixture.remove("memory/b.md");
    look(&fixture);
    for (days, expected) in [(89, [true, true]), (2, [false, true]), (270, [false, false])] {
        run_sql(&fixture, &format!("UPDATE changes SET time = time - {days} * 86400"));
        fixture.write("memory/a.md", "a".repeat(days));
        look(&fixture);
        assert_eq!(["walnut", "hazel"].map(|it| store_has(&fixture, it)), expected, "{days}");
    }
}

#[test]
fn the_oldest_versions_make_room() {
    let fixture = Fixture::new("//- memls.toml\nhistory.max-megabytes = 1\n//- memory/gone.md\nhazel\n");
    look(&fixture);
    fixture.remove("memory/gone.md");
    for round in 0..6 {
        fixture.write("memory/a.md", format!("round{round} {}", "z".repeat(300_000 + round)));
        look(&fixture);
    }
    assert_eq!(["round0", "round4", "hazel"].map(|it| store_has(&fixture, it)), [false, true, true]);
}

#[test]
fn a_damaged_store_is_set_aside_and_a_newer_one_left_alone() {
    let fixture = Fixture::new("//- memory/a.md\none\n");
    fixture.write("../state/history.db", "not a database ".repeat(100));
    let warning = || {
        let mut history = open(&fixture);
        (history.observe(&[fixture.path("memory")], &[], "a test").len(), history.take_warning())
    };
    assert!(matches!(warning(), (1, Some(text)) if text.contains("history.damaged.db")));
    assert_eq!(warning(), (0, None));
    fixture.write("memory/b.md", "two\n");
    assert_eq!(warning(), (1, None));
    run_sql(&fixture, "PRAGMA user_version = 3");
    assert!(matches!(warning(), (0, Some(text)) if text.contains("needs a newer memls")));
    assert_eq!(warning(), (0, None));
}

#[test]
fn a_locked_store_costs_one_warning() {
    let fixture = Fixture::new("//- memory/a.md\none\n");
    look(&fixture);
    let other = Connection::open(fixture.path("../state/history.db")).unwrap();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let mut history = open(&fixture).with_timeout(Duration::ZERO);
    assert_eq!(history.observe(&[fixture.path("memory")], &[], "a test"), []);
    assert!(history.take_warning().unwrap().contains("locked"));
}

#[test]
fn turned_off_it_makes_no_store() {
    let fixture = Fixture::new("//- memls.toml\nhistory.enabled = false\n//- memory/a.md\none\n");
    assert_eq!(look(&fixture), []);
    assert!(!fixture.path("../state").exists());
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_it() {
    let fixture = Fixture::new("//- memory/a.md\none\n");
    look(&fixture);
    assert_eq!(
        ["../state", "../state/history.db"].map(|it| files::mode(&fixture.path(it))),
        [Some(0o700), Some(0o600)]
    );
}

#[test]
fn a_store_that_was_locked_for_the_known_paths_is_not_tried_again() {
    let fixture = Fixture::new("//- memory/a.md\none\n");
    look(&fixture);
    fixture.write("memory/a.md", "other\n");
    let other = Connection::open(fixture.path("../state/history.db")).unwrap();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let mut history = open(&fixture).with_timeout(Duration::ZERO);
    assert_eq!(history.watched_paths(), super::WatchedPaths::default());
    drop(other);
    assert_eq!(history.observe(&[fixture.path("memory")], &[], "a test"), []);
    assert!(history.take_warning().unwrap().contains("locked"));
}

#[test]
fn a_file_that_stops_being_utf8_is_compared_once_and_its_last_text_stays() {
    let fixture = Fixture::new("//- memory/a.md\none\n");
    look(&fixture);
    for name in ["memory/a.md", "memory/new.md"] {
        fs::write(fixture.path(name), b"one\ncaf\xe9\n").unwrap();
    }
    let texts: Vec<_> = look(&fixture).into_iter().map(|it| (it.before, it.after)).collect();
    let readable = Some("one\ncaf\u{fffd}\n".to_owned());
    assert_eq!(texts, [(Some("one\n".into()), readable.clone()), (None, readable)]);
    assert_eq!(look(&fixture), []);
    fixture.remove("memory/a.md");
    assert_eq!(look(&fixture)[0].before.as_deref(), Some("one\n"));
}

#[test]
fn a_secret_that_was_not_known_for_one_leaves_the_store_with_the_file() {
    for is_by_memls in [true, false] {
        let fixture = Fixture::new(&format!("//- memory/a.md\nwalnut acme-123456 {}\n", github_token()));
        look(&fixture);
        let text = format!("{} hazel acme-123456\n", github_token());
        fixture.write("memory/a.md", &text);
        look(&fixture);
        assert!(store_has(&fixture, "acme-123456"));
        fixture.write("memls.toml", "secrets.patterns = [{ name = 'acme', regex = 'acme-[0-9]{6}' }]\n");
        if is_by_memls {
            let file = crate::change::FileChange {
                path: fixture.path("memory/a.md"),
                edits: crate::change::edits::between(&text, "none\n"),
                before: Some(Arc::new(text.clone())),
                ..Default::default()
            };
            open(&fixture).begin(&Change { files: vec![file] }, ChangeState::Begun, &[]).unwrap();
        } else {
            fixture.write("memory/a.md", "none\n");
            look(&fixture);
        }
        assert_eq!(["acme-123456", "walnut", "hazel"].map(|it| store_has(&fixture, it)), [false, true, true]);
        assert_eq!(open(&fixture).change_ids(None).unwrap().len(), 2);
        assert!(
            open(&fixture).recorded_change(1).unwrap().unwrap().recorded_files[0]
                .new
                .as_ref()
                .unwrap()
                .matches(&text)
        );
    }
}

#[test]
fn forgetting_either_name_of_a_moved_note_erases_both() {
    for (name, is_move_seen) in [("memory/a.md", true), ("memory/b.md", true), ("memory/b.md", false)] {
        let fixture =
            Fixture::new("//- memory/a.md\nwalnut\n//- memory/copy.md\nhazel\n//- memory/c.md\npecan\n");
        look(&fixture);
        fixture.write("memory/a.md", "hazel\n");
        look(&fixture);
        fs::rename(fixture.path("memory/a.md"), fixture.path("memory/b.md")).unwrap();
        if is_move_seen {
            look(&fixture);
        }
        open(&fixture).forget(&fixture.path(name)).unwrap();
        assert_eq!(
            ["walnut", "hazel", "pecan"].map(|it| store_has(&fixture, it)),
            [false, false, true],
            "{name}"
        );
    }
}

/// A store as the first release wrote it: a note was edited, then moved. `{P}` is the project and `{T}` a secret.
const VERSION_1_STORE: &str = r#"
    CREATE TABLE texts (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, size INTEGER NOT NULL, body TEXT NOT NULL);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, time INTEGER NOT NULL, author TEXT NOT NULL,
        state TEXT NOT NULL, days INTEGER NOT NULL, folders TEXT NOT NULL);
    CREATE TABLE steps (
        change INTEGER NOT NULL, path TEXT NOT NULL, moved_from TEXT,
        old INTEGER, old_facts TEXT, new INTEGER, new_facts TEXT, PRIMARY KEY (change, path)) WITHOUT ROWID;
    CREATE INDEX steps_by_path ON steps (path, change);
    CREATE TABLE seen (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, text INTEGER NOT NULL, facts TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE watched (
        project TEXT NOT NULL, given TEXT NOT NULL, path TEXT NOT NULL, is_folder INTEGER NOT NULL,
        PRIMARY KEY (path, project, given, is_folder)) WITHOUT ROWID;
    INSERT INTO texts VALUES (1, x'01', 6, 'walnut'), (2, x'02', 5, 'hazel'), (3, x'03', 5, 'pecan');
    INSERT INTO changes VALUES (1, '{P}', 1700000000, 'shell', 'seen', 90, '[]'),
        (2, '{P}', 1700000060, 'memls move', 'done', 90, '["{P}/memory/deep"]');
    INSERT INTO steps VALUES
        (1, '{P}/memory/a.md', NULL, 1, '{"check":1,"mode":384}', 2, '{"check":2,"mode":420}'),
        (2, '{P}/memory/a.md', NULL, 2, '{"check":2,"mode":420}', NULL, NULL),
        (2, '{P}/memory/deep/b.md', '{P}/memory/a.md', NULL, NULL, 2, '{"check":2,"mode":420}');
    INSERT INTO seen VALUES ('{P}/memory/deep/b.md', '', 2, '{"check":2,"mode":420}'),
        ('{P}/memory/{T}.md', '', 3, '{"check":3,"mode":420}');
    INSERT INTO watched VALUES ('{P}', '{P}/memory', '{P}/memory', 1);
    PRAGMA user_version = 1;"#;

#[cfg(unix)]
#[test]
fn a_store_of_version_1_opens_whole() {
    let named_for_secret = format!("memory/{}.md", github_token());
    let fixture = Fixture::new(&format!("//- {named_for_secret}\npecan\n//- ../state/empty\n"));
    let top = History::stored_folder(&fixture.path(""));
    let sql = VERSION_1_STORE.replace("{P}", top.to_str().unwrap()).replace("{T}", &github_token());
    run_sql(&fixture, &sql);
    let mut history = open(&fixture);
    assert_eq!(history.change_ids(None).unwrap(), [2, 1]);
    assert_eq!(history.undoable_ids().unwrap(), [2]);
    assert_eq!(
        history.watched_paths(),
        super::WatchedPaths { folders: vec![top.join("memory")], files: vec![] }
    );

    let edit = history.recorded_change(1).unwrap().unwrap();
    assert_eq!(
        (edit.time.as_second(), &*edit.author, edit.state),
        (1_700_000_000, "shell", ChangeState::Seen)
    );
    let versions = [&edit.recorded_files[0].old, &edit.recorded_files[0].new].map(|it| it.clone().unwrap());
    assert_eq!(
        versions.each_ref().map(|it| (&*it.text, it.mode())),
        [("walnut", Some(0o600)), ("hazel", Some(0o644))]
    );
    let moved = history.recorded_change(2).unwrap().unwrap();
    assert_eq!(moved.new_folders, [top.join("memory/deep")]);
    assert_eq!(moved.recorded_files[1].moved_from, Some(top.join("memory/a.md")));
    let revisions = history.revisions(&top.join("memory/deep/b.md")).unwrap();
    assert_eq!(revisions.iter().map(|revision| revision.change_id).collect::<Vec<_>>(), [Some(2), Some(1)]);

    let seen = history.last_seen_under(&top.join("memory")).unwrap();
    let seen: Vec<_> = seen.iter().map(|(path, version)| (path.clone(), &*version.text)).collect();
    assert_eq!(seen, [(top.join(named_for_secret), "pecan"), (top.join("memory/deep/b.md"), "hazel")]);
    assert!(!store_has(&fixture, &github_token()));

    // The project is known from now on, without a change being recorded first.
    let renamed = top.with_file_name("renamed");
    fs::rename(&top, &renamed).unwrap();
    assert_eq!(History::open(&fixture.layout(), &renamed).change_ids(None).unwrap(), [2, 1]);
}
