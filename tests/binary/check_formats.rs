//! `memls check`, in the formats that programs read.

use serde_json::json;

use crate::project::{Project, token};

#[test]
fn json_has_the_promised_fields() {
    let text = "\u{feff}---\r\nname: a\r\ndescription: 😀: b\r\ntype: user\r\n---\r\nText";
    let project = Project::new(&[("memory/a.md", text)]);
    project.transcript(
        r#"
        $ memls check --format json
        {
          "version": 1,
          "trees": [
            {
              "dialects": [
                "claude"
              ],
              "files": 1,
              "root": "memory"
            }
          ],
          "findings": [
            {
              "path": "memory/a.md",
              "line": 3,
              "column": 14,
              "end_line": 3,
              "end_column": 18,
              "rule": "unquoted-description",
              "severity": "error",
              "message": "Strict loaders fail on this front matter: YAML reads ': ' as the start of another key. Quote the value.",
              "fix": {
                "title": "Quote the description",
                "safe": true
              }
            }
          ]
        }
        [exit 1]
        "#,
    );
}

#[test]
fn json_has_statistics_on_request_and_is_json_with_no_memory() {
    let project = Project::new(&[]);
    project.transcript(
        r#"
        $ memls check --format json
        {
          "version": 1,
          "trees": [],
          "findings": []
        }
        2> No memory found in this folder. memls looks for memory folders, MEMORY.md, decision records and instruction files. To name a folder, put include = ["folder"] in memls.toml. For Claude Code's own memory, pass --home.
        [exit 0]
        "#,
    );
    project.write("memory/a.md", "[b](b.md)\n");
    project.transcript(
        r#"
        $ memls check --format json --statistics
        {
          "version": 1,
          "trees": [
            {
              "dialects": [
                "plain"
              ],
              "files": 1,
              "root": "memory"
            }
          ],
          "findings": [
            {
              "path": "memory/a.md",
              "line": 1,
              "column": 5,
              "end_line": 1,
              "end_column": 9,
              "rule": "broken-link",
              "severity": "warning",
              "message": "'b.md' does not exist, so the agent finds nothing there. Correct the link or remove it.",
              "fix": null
            }
          ],
          "statistics": [
            {
              "count": 1,
              "fixable": 0,
              "rule": "broken-link",
              "severity": "warning"
            }
          ]
        }
        [exit 0]
        "#,
    );
}

fn project_with_each_severity() -> Project {
    Project::new(&[("memory/a b.md", &format!("{}\n[b](gone.md)\n[[later]]\n", token()))])
}

#[test]
fn github_gets_an_annotation_for_each_finding() {
    let project = project_with_each_severity();
    project.transcript(
        r#"
        $ memls check --format github --level hint
        ::error file=memory/a b.md,line=1,endLine=1,col=1,endColumn=41,title=memls secret::This secret (github-token) is replayed into every prompt that loads this file. Redact it, and rotate it.
        ::warning file=memory/a b.md,line=2,endLine=2,col=5,endColumn=12,title=memls broken-link::'gone.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
        ::notice file=memory/a b.md,line=3,endLine=3,col=1,endColumn=10,title=memls unresolved-wikilink::No note is called 'later'. Correct the name, or write the note.
        1 error, 1 warning, 1 hint in 1 file of 1 memory folder (memory). --fix --unsafe-fixes would repair 1.
        [exit 1]
        "#,
    );
}

#[test]
fn an_annotation_cannot_be_forged() {
    let project = Project::new(&[("memory/a,b.md", "<!-- @category: 5%\n::error::x -->\n")]);
    let printed = project.transcript(
        r#"
        $ memls check --format github
        ::error file=memory/a%2Cb.md,line=1,endLine=2,title=memls invalid-category::'5%25 ::error::x' is not a category, so no search by category finds this entry. Use one of: decision, pattern, bugfix, convention, learning.
        1 error in 1 file of 1 memory folder (memory).
        [exit 1]
        "#,
    );
    printed.hides("\n::error::x");
}

/// The list of rules is left out, as it repeats the manual.
#[test]
fn sarif_gets_a_result_for_each_finding() {
    let ran =
        project_with_each_severity().run(&["check", "--format", "sarif", "--fail-on", "never"]).exits(0);
    assert_eq!(ran.stderr, "");
    let mut report = ran.json();
    let rules = report["runs"][0]["tool"]["driver"]["rules"].take();
    assert_eq!(rules.as_array().unwrap().len(), 59);
    for result in report["runs"][0]["results"].as_array_mut().unwrap() {
        assert!(result.as_object_mut().unwrap().remove("partialFingerprints").is_some());
    }
    let result = |rule: &str, level: &str, [line, start, end]: [u32; 3], message: &str| {
        let region = json!({"startLine": line, "startColumn": start, "endLine": line, "endColumn": end});
        let place = json!({"artifactLocation": {"uri": "memory/a%20b.md"}, "region": region});
        json!({"ruleId": rule, "level": level, "message": {"text": message}, "locations": [{"physicalLocation": place}]})
    };
    let results = [
        result(
            "secret",
            "error",
            [1, 1, 41],
            "This secret (github-token) is replayed into every prompt that loads this file. Redact it, and rotate it.",
        ),
        result(
            "broken-link",
            "warning",
            [2, 5, 12],
            "'gone.md' does not exist, so the agent finds nothing there. Correct the link or remove it.",
        ),
        result(
            "unresolved-wikilink",
            "note",
            [3, 1, 10],
            "No note is called 'later'. Correct the name, or write the note.",
        ),
    ];
    let driver = json!({"name": "memls", "version": env!("CARGO_PKG_VERSION"), "rules": null});
    let expected = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
    });
    assert_eq!(report, expected);
}

#[test]
fn no_format_shows_a_secret_private_text_or_a_control_character() {
    let text = format!(
        "---\ndescription: a #{}\n---\n[x](gone\x1b.md) \x1b[2J <private>[Walnut](walnut.md)</private> {0}\n",
        token()
    );
    let index = "- [Hazel](gone.md) [Hazel](p.md)\n- [b](b.md)\n";
    let project = Project::new(&[
        ("memory/a.md", &text),
        ("memory/MEMORY.md", index),
        ("memory/p.md", "---\nname: Hazel\nprivate: true\nx: a: b\n---\n"),
    ]);
    for arguments in [
        &["--level", "hint"][..],
        &["--format", "json"],
        &["--format", "github"],
        &["--format", "sarif"],
        &["--diff", "--unsafe-fixes"],
    ] {
        project.run(&[&["check"], arguments].concat()).exits(1).hides("alnut").hides("Hazel").hides("\x1b");
    }
}

#[test]
fn ci_formats_name_files_from_the_top_of_the_repository() {
    let project = Project::new(&[("app/memory/a.md", "[a](gone.md)\n")]);
    project.transcript(
        r#"
        $ cd app && memls check --format github
        ::warning file=app/memory/a.md,line=1,endLine=1,col=5,endColumn=12,title=memls broken-link::'gone.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
        1 warning in 1 file of 1 memory folder (memory).
        [exit 0]
        "#,
    );
}

#[test]
fn a_fingerprint_outlasts_a_move_and_tells_twins_apart() {
    let project = Project::new(&[]);
    let fingerprints = |above: &str| {
        project.write("memory/a.md", format!("{above}{0}\n{0}\n", token()));
        let report = project.run(&["check", "--format", "sarif"]).json();
        [0, 1].map(|index| report["runs"][0]["results"][index]["partialFingerprints"]["memls/v1"].clone())
    };
    let first = fingerprints("");
    assert_ne!(first[0], first[1]);
    assert_eq!(first, fingerprints("Moved down.\n"));
}
