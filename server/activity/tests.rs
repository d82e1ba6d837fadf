//! The limits on the log's size. `tests/binary/status.rs` tests what it records.
#![allow(clippy::disallowed_methods, reason = "the tests look at the log's files")]

use jiff::Timestamp;

use super::entry::{Entry, Place, Step};
use super::files::{self, MAX_FILE_BYTES, MAX_SESSIONS_PER_PROJECT};

fn started() -> Entry {
    Entry { time: Timestamp::now(), step: Step::Started { agent: "claude".into(), session: "s".into() } }
}

fn recalled(line: usize) -> Step {
    Step::Recalled(Place { file: "/shop/memory/pool.md".into(), line })
}

#[test]
fn a_full_log_keeps_its_first_line_and_its_latest_entries() {
    let state = tempfile::tempdir().unwrap();
    let file = files::session_file(&state.path().join("activity/shop"), "claude", "s");
    files::create(&file, &started()).unwrap();
    for line in 1..=1_000 {
        files::append(&file, &Entry { time: Timestamp::now(), step: recalled(line) }).unwrap();
        assert!(std::fs::metadata(&file).unwrap().len() <= MAX_FILE_BYTES);
    }
    let entries = files::read(&file);
    assert!(entries[0].step == started().step);
    assert!(entries.last().unwrap().step == recalled(1_000));
}

#[test]
fn a_project_keeps_only_so_many_sessions() {
    let state = tempfile::tempdir().unwrap();
    let folder = state.path().join("activity/shop");
    for session in 0..MAX_SESSIONS_PER_PROJECT + 5 {
        files::create(&files::session_file(&folder, "claude", &session.to_string()), &started()).unwrap();
    }
    assert_eq!(files::newest_first(&folder).len(), MAX_SESSIONS_PER_PROJECT);
}
