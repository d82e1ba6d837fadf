//! `memls check`, in every format.

use serde_json::json;

use crate::project::{BINARY, Project, finish, note, token};

#[test]
fn the_demo_shows_the_five_main_faults_and_fixes_repair_all_but_the_choices() {
    let project = Project::demo();
    let ran = project.run(&["check"]).exits(1).says("5 errors, 2 warnings in 11 files");
    ["unquoted-description", "body-over-budget", "secret", "one-way-supersedes", "invalid-category"]
        .iter()
        .fold(ran, |ran, rule| ran.says(&format!("[{rule}]")));
    let before = project.snapshot();
    project
        .run(&["check", "--diff", "--unsafe-fixes"])
        .exits(1)
        .says("+superseded_by: release-weekly.md")
        .hides("madeUp4Demo");
    assert_eq!(project.snapshot(), before);
    project.run(&["check", "--fix", "--unsafe-fixes"]).exits(1).says("Applied 4 fixes. 1 error, 1 warning");
    project.run(&["check", "--diff", "--unsafe-fixes"]).exits(0);
}

#[test]
fn text_is_in_rustcs_style_with_the_true_column() {
    let project = Project::new(&[("memory/a.md", &format!("記 {} <!-- @category: Pattern -->\n", token()))]);
    let expected = "\
 --> memory/a.md:1:60
  |
1 | 記 ******** <!-- @category: Pattern -->
  |                             ^^^^^^^
  |
  = fix: Change to 'pattern' (--fix)

1 error in 1 file of 1 tree (memory). --fix would repair 1.
";
    project.run(&["check", "--select", "invalid-category"]).exits(1).says(expected);
}

#[test]
fn json_has_the_promised_fields() {
    let project = Project::new(&[(
        "memory/a.md",
        "\u{feff}---\r\nname: a\r\ndescription: 😀: b\r\ntype: user\r\n---\r\nText",
    )]);
    let mut report = project.run(&["check", "--format", "json"]).exits(1).json();
    report["findings"][0]["message"].take();
    let finding = json!({"path": "memory/a.md", "line": 3, "column": 14, "end_line": 3, "end_column": 18, "rule": "unquoted-description", "severity": "error", "message": null, "fix": {"title": "Quote the description", "safe": true}});
    assert_eq!(
        report,
        json!({"version": 1, "trees": [{"root": "memory", "dialects": ["claude"], "files": 1}], "findings": [finding]})
    );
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
fn an_annotation_cannot_be_forged() {
    let project = Project::new(&[("memory/a,b.md", "<!-- @category: 5%\n::error::x -->\n")]);
    let ran = project
        .run(&["check", "--format", "github"])
        .says("::error file=memory/a%2Cb.md,line=1,")
        .says("'5%25 ::error::x'");
    assert_eq!(ran.stdout.lines().filter(|line| line.starts_with("::")).count(), 1);
}

#[test]
fn a_named_file_is_judged_in_its_tree_and_only_it_is_shown() {
    let project = Project::new(&[
        ("memory/new.md", &note("new", "supersedes: old.md\n")),
        ("memory/old.md", &note("old", "")),
        ("x.md", "<!-- a -->\n[a](b.md)\n"),
    ]);
    project.run(&["check", "memory/old.md"]).exits(1).says("1 error in 1 file");
    project.run(&["check", "x.md", "--fail-on", "warning"]).exits(1).says("broken-link");
    project.run(&["check", "--ignore", "one-way-supersedes"]).exits(0).hides("x.md");
    project.run(&["check", "--select", "secrets"]).exits(2).says("did you mean `secret`");
}

#[test]
fn home_memory_is_checked_on_request() {
    let project = Project::new(&[]);
    project.write(project.home_memory().join("a.md"), token());
    project.run(&["check"]).exits(0).says("No memory found").says("--home");
    project.run(&["check", "--home"]).exits(1).says("[secret]");
}

#[test]
fn finding_nothing_comes_with_the_likeliest_reason() {
    let settings = ("memls.toml", "exclude = ['drafts']\ninclude = ['ntoes']\n");
    let project = Project::new(&[settings, ("memory/drafts/a.md", "A\n"), ("src/main.rs", "")]);
    for arguments in [&["check"][..], &["index", "--check"]] {
        finish(project.command(BINARY).current_dir(project.root.join("src")).args(arguments), "")
            .exits(0)
            .says("No memory found in this folder. For the whole project, name its root: ../ from here.");
    }
    project.run(&["check", "memory/drafts/a.md"]).says("The settings exclude memory/drafts/a.md.");
    project.run(&["check", "--home"]).exits(0).says("include ntoes, which does not exist").hides("--home");
}

#[test]
fn a_secret_in_private_text_is_one_mark() {
    let project = Project::new(&[("memory/a.md", &format!("A <private>b {} c</private> d\n", token()))]);
    project.run(&["check"]).says("| A [private] d\n");
}

#[test]
fn past_a_screenful_the_rest_of_a_rule_is_counted() {
    let project = Project::new(&[("memory/a.md", &"[a](gone.md)\n".repeat(300))]);
    let ran = project.run(&["check"]).says("292 more broken-link; show them with --all");
    assert!(ran.stdout.lines().count() < 60);
    assert_eq!(project.run(&["check", "--all"]).stdout.matches("[broken-link]").count(), 300);
    project.run(&["check", "--statistics"]).says("300  warning  broken-link");
}

#[test]
fn a_baseline_hides_as_many_as_it_recorded_from_any_folder() {
    let project = Project::new(&[("memory/a.md", &format!("{}\n", token()))]);
    project.run(&["check", "--write-baseline", "ci/known.json"]).exits(0);
    assert!(!project.read("ci/known.json").contains(&token()));
    project.write("memory/a.md", format!("Moved down.\n{}\n", token()));
    crate::project::finish(
        project.command(crate::project::BINARY).current_dir(project.root.join("memory")).args([
            "check",
            "--baseline",
            "../ci/known.json",
        ]),
        "",
    )
    .exits(0);
    project.write("memory/a.md", format!("{0}\n{0}\n", token()));
    project.run(&["check", "--baseline", "ci/known.json"]).exits(1).says("1 error");
    project.run(&["check", "--write-baseline", "memory/a.md"]).exits(1).says("is not a baseline");
}

#[test]
fn a_version_1_baseline_still_opens_and_a_newer_one_is_refused() {
    let entry =
        r#"{"path": "memory/a.md", "rule": "invalid-category", "hash": "ba7816bf8f01cfea", "count": 1}"#;
    let project = Project::new(&[
        ("memory/a.md", "<!-- @category: abc -->\n"),
        ("1.json", &format!(r#"{{"version": 1, "findings": [{entry}]}}"#)),
        ("2.json", r#"{"version": 2}"#),
    ]);
    project.run(&["check", "--baseline", "1.json"]).exits(0);
    project.run(&["check", "--baseline", "2.json"]).exits(2).says("newer memls");
}
