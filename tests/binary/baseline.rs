//! `memls check --baseline` and `--write-baseline`.

use crate::project::{Project, token};

#[test]
fn a_baseline_hides_as_many_as_it_recorded_from_any_folder() {
    let project = Project::new(&[("memory/a.md", &format!("{}\n", token()))]);
    project.transcript(
        r#"
        $ memls check --write-baseline ci/known.json
        Recorded 1 finding in ci/known.json. `memls undo` takes this back.
        [created ci/known.json]
        [exit 0]

        $ cat ci/known.json
        {
          "version": 1,
          "findings": [
            {
              "path": "../memory/a.md",
              "rule": "secret",
              "hash": "07ab59f4731b0790",
              "detail": "fcf420ac66e0455f",
              "fingerprint": "fcf4",
              "count": 1
            }
          ]
        }
        "#,
    );
    assert!(!project.read("ci/known.json").contains(&token()));
    project.write("memory/a.md", format!("Moved down.\n{}\n", token()));
    project.transcript(
        r#"
        $ cd memory && memls check --baseline ../ci/known.json
        No problems in 1 file of 1 memory folder (.). The baseline hides 1.
        [exit 0]
        "#,
    );
    project.write("memory/a.md", format!("{0}\n{0}\n", token()));
    project.transcript(
        r#"
        $ memls check --baseline ci/known.json
        error[secret]: This secret (github-token) is replayed into every prompt that loads this file. Redact it, and rotate it.
         --> memory/a.md:2:1
          |
        2 | ********
          | ^^^^^^^^
          |
          = fix: Redact the secret (--fix --unsafe-fixes)

        1 error in 1 file of 1 memory folder (memory). The baseline hides 1.
        [exit 1]

        $ memls check --write-baseline memory/a.md
        2> error: memory/a.md exists and is not a baseline; choose another name
        [exit 1]
        "#,
    );
}

#[test]
fn a_version_1_baseline_still_opens_and_a_newer_or_damaged_one_is_refused() {
    let entry =
        r#"{"path": "memory/a.md", "rule": "invalid-category", "hash": "ba7816bf8f01cfea", "count": 1}"#;
    let project = Project::new(&[
        ("memory/a.md", "<!-- @category: abc -->\n"),
        ("1.json", &format!(r#"{{"version": 1, "findings": [{entry}]}}"#)),
        ("2.json", r#"{"version": 2}"#),
        ("damaged.json", "{"),
    ]);
    project.transcript(
        r#"
        $ memls check --baseline 1.json
        No problems in 1 file of 1 memory folder (memory). The baseline hides 1.
        [exit 0]

        $ memls check --baseline 2.json
        2> error: 2.json: its format is version 2, which needs a newer memls
        [exit 2]

        $ memls check --baseline damaged.json
        2> error: damaged.json: not a baseline (at line 1); write it again with --write-baseline
        [exit 2]

        $ memls check --baseline gone.json
        2> error: gone.json: no such baseline; make one with --write-baseline
        [exit 2]
        "#,
    );
}

#[test]
fn fix_leaves_a_recorded_finding_alone() {
    let project = Project::new(&[("memory/a.md", "- A\n<!-- @category: Pattern -->\n")]);
    project.transcript(
        r#"
        $ memls check --write-baseline known.json
        Recorded 1 finding in known.json. `memls undo` takes this back.
        [created known.json]
        [exit 0]

        $ memls check --fix --baseline known.json
        No problems in 1 file of 1 memory folder (memory). The baseline hides 1.
        [exit 0]
        "#,
    );
}

#[test]
fn a_baseline_hides_no_other_secret_and_holds_nothing_of_a_password() {
    let project = Project::new(&[]);
    let record = |text: &str| {
        project.write("memory/a.md", text);
        project.run(&["check", "--write-baseline", "known.json"]).exits(0);
        project.read("known.json")
    };
    let check = |text: &str| {
        project.write("memory/a.md", text);
        project.run(&["check", "--baseline", "known.json"])
    };
    record(&format!("Use {}\n", token()));
    check(&format!("Now use {}\n", token())).exits(0);
    check(&format!("Use {}7\n", token())).exits(1);

    let password = |owner: &str, year: u32| format!("{owner} password: Walnut{year}\n");
    assert_eq!(record(&password("Staging", 1999)), record(&password("Staging", 2001)));
    check(&format!("Moved down.\n{}", password("Staging", 2001))).exits(0);
    check(&password("Production", 1999)).exits(1);
}

#[test]
fn a_secret_recorded_without_a_detail_is_reported_again() {
    let entry = r#"{"path": "memory/a.md", "rule": "secret", "hash": "07ab59f4731b0790", "count": 1}"#;
    let baseline = format!(r#"{{"version": 1, "findings": [{entry}]}}"#);
    let project = Project::new(&[("memory/a.md", &token()), ("known.json", &baseline)]);
    project.run(&["check", "--baseline", "known.json"]).exits(1).says("error[secret]");
}

#[test]
fn neither_a_baseline_nor_a_dismissal_hides_a_new_key_on_the_same_words() {
    for start in [["AK", "IAQ7ZL3MX5TB2WN6R"].concat(), ["password: ", "x7Kq2Zr9Lm4Tb8W"].concat()] {
        let project = Project::new(&[("memory/a.md", &format!("{start}C\n"))]);
        project.run(&["check", "--write-baseline", "known.json"]).exits(0);
        let list: serde_json::Value =
            serde_json::from_str(&project.run(&["review", "--format", "json"]).stdout).unwrap();
        project.run(&["review", "--dismiss", list["items"][0]["id"].as_str().unwrap()]).exits(0);
        project.run(&["check", "--baseline", "known.json"]).exits(0);
        assert!(!project.run(&["review"]).stdout.contains("memory/a.md"));

        project.write("memory/a.md", format!("{start}D\n"));
        project.run(&["check", "--baseline", "known.json"]).exits(1);
        project.run(&["review"]).says("memory/a.md");
    }
}

#[test]
fn an_entry_without_a_fingerprint_still_hides_its_secret() {
    let project = Project::new(&[("memory/a.md", &["AK", "IAQ7ZL3MX5TB2WN6RC"].concat())]);
    project.run(&["check", "--write-baseline", "known.json"]).exits(0);
    let written = project.read("known.json");
    let older: Vec<&str> = written.lines().filter(|line| !line.contains("fingerprint")).collect();
    assert_eq!(older.len() + 1, written.lines().count());
    project.write("known.json", older.join("\n"));
    project.run(&["check", "--baseline", "known.json"]).exits(0);
}

#[test]
fn a_dry_run_shows_the_baseline_and_writes_nothing() {
    let project = Project::new(&[("memory/a.md", "Read [it](b.md).\n"), ("memory/old/b.md", "Text.\n")]);
    let before = project.snapshot();
    let ran = project.run(&["check", "--write-baseline", "known.json", "--dry-run"]);
    ran.exits(0).says(r#""rule": "broken-link""#).hides("old/b.md)");
    assert_eq!(project.snapshot(), before);
}
