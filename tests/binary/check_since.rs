//! `memls check --since`, which reports what a branch did to memory.

use serde_json::{Value, json};

use crate::project::{Project, token};

/// A project on the branch `work`, whose `main` has a dead path and a broken link already.
fn branch() -> Project {
    let project = Project::new(&[
        ("src/db/pool.rs", "fn open_pool() {}\n"),
        ("src/mail.rs", "fn send_mail() {}\n"),
        ("src/fax.rs", "fn send_fax() {}\n"),
        ("web/package.json", r#"{"scripts": {"bundle": "x"}}"#),
        ("package.json", r#"{"scripts": {"start": "x"}}"#),
        ("CLAUDE.md", "Be brief.\n"),
        ("memory/pool.md", "The pool is in `src/db/`.\n\nSize it in `db/pool.rs`.\n"),
        ("memory/mail.md", "Call `send_mail()` of `src/mail.rs`.\n\nRun `npm run bundle`.\n"),
        ("memory/fax.md", "Call `send_fax()` of `src/fax.rs`.\n\nRead [this](paper.md).\n"),
    ]);
    project.sh("rm -r .git; git init -qb main; git add .; git commit -qm one
        git rm -q src/fax.rs; git commit -qm two; git checkout -qb work");
    project
}

fn report(project: &Project) -> Value {
    project.run(&["check", "--since", "main", "--format", "json"]).json()
}

fn findings(project: &Project) -> Vec<String> {
    let describe = |row: &Value| ["severity", "rule", "path"].map(|key| row[key].as_str().unwrap()).join(" ");
    report(project)["findings"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn what_the_branch_made_stale_is_a_warning_before_and_after_its_commit() {
    let project = branch();
    assert_eq!(findings(&project), [""; 0]);
    project.sh("rm -r src/db web; echo 'fn post_mail() {}' > src/mail.rs");
    let expected = [
        "warning stale-name memory/mail.md",
        "warning stale-command memory/mail.md",
        "warning stale-path memory/pool.md",
        "warning stale-path memory/pool.md",
    ];
    assert_eq!(findings(&project), expected);
    project.sh("git commit -qam three");
    assert_eq!(findings(&project), expected);
    project.run(&["check", "--since", "main", "--fail-on", "warning"]).exits(1).hides("fax");
}

#[test]
fn a_moved_note_keeps_its_older_faults_and_a_new_note_has_its_own() {
    let project = branch();
    project.sh("git mv memory/fax.md memory/telefax.md; echo 'Read [it](ink.md).' > memory/new.md");
    assert_eq!(findings(&project), ["warning broken-link memory/new.md"]);
}

#[test]
fn a_file_that_was_too_long_already_is_reported_only_if_more_of_it_is_cut() {
    let project = branch();
    let steps = |numbers: std::ops::Range<usize>| -> String {
        numbers
            .map(|number| format!("- Step {number:04} of the release needs a second pair of eyes.\n"))
            .collect()
    };
    project.write("AGENTS.md", steps(100..900));
    project.sh("git rm -q CLAUDE.md; mkdir .codex; git add .; git commit -qm long; git branch -f main");
    project.write("AGENTS.md", steps(150..900));
    assert_eq!(findings(&project), [""; 0]);
    project.write("AGENTS.md", steps(50..900));
    assert_eq!(findings(&project), ["warning load-truncated AGENTS.md"]);
}

#[test]
fn a_folder_that_left_git_is_not_stale_if_one_of_its_name_is_ignored() {
    let project = branch();
    project.write("web/hooks/state/lock.json", "{}");
    project.write("memory/locks.md", "Each app keeps its locks in `hooks/state/`.\n");
    project
        .sh("git add .; git commit -qm locks; git branch -f main; git rm -qr web/hooks; git commit -qm out");
    assert_eq!(findings(&project), ["warning stale-path memory/locks.md"]);
    project.write(".gitignore", "src/hooks/state/\n");
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn another_mention_of_a_path_that_was_dead_already_is_no_warning() {
    let project = branch();
    project.sh("printf '\\nTest `src/fax.rs` first.\\n' >> memory/fax.md");
    let ran = project.run(&["check", "--since", "main", "--level", "info", "--fail-on", "warning"]);
    ran.exits(0).says("info[stale-path]");
}

#[test]
fn later_work_on_the_other_branch_does_not_count() {
    let project = branch();
    project.sh(
        "git checkout -q main; echo > memory/paper.md; git add .; git commit -qm paper; git checkout -q work",
    );
    assert_eq!(findings(&project), [""; 0]);
    assert_eq!(report(&project)["since"]["loads"], json!([]));
}

#[test]
fn notes_about_edited_files_and_changes_to_what_loads_are_listed() {
    let project = branch();
    project.sh("echo '// Tuned.' >> src/db/pool.rs; git rm -q CLAUDE.md; echo 'Be kind.' > AGENTS.md");
    project.write("memory/hidden.md", "<private>\nMind `db/pool.rs`.\n</private>\n");
    assert_eq!(
        report(&project)["since"]["notes"],
        json!([{"path": "memory/pool.md", "files": ["src/db/pool.rs"]}])
    );
    for format in ["text", "github", "markdown"] {
        project
            .run(&["check", "--since", "main", "--format", format])
            .exits(0)
            .says("- memory/pool.md: src/db/pool.rs\n")
            .says("- Claude Code no longer loads CLAUDE.md\n")
            .says("now loads AGENTS.md (9 bytes)\n");
    }
}

#[test]
fn a_new_secret_fails_and_is_not_shown() {
    let project = branch();
    project.write("memory/a|b.md", format!("Use {}\n", token()));
    let ran = project.run(&["check", "--since", "main", "--format", "markdown"]);
    ran.exits(1).says("| error | memory/a\\|b.md:1 | secret |").hides(&token());
}

#[test]
fn no_filter_of_the_checkout_is_run() {
    let project = branch();
    project.sh("git config filter.mark.clean 'touch ran; cat'; echo '* filter=mark' > .gitattributes
        echo more >> src/mail.rs");
    project.run(&["check", "--since", "main"]).exits(0);
    assert!(!project.root.join("ran").exists());
}

#[test]
fn a_base_that_cannot_be_found_gets_its_cure() {
    let project = branch();
    project.run(&["check", "--since", "trunk"]).exits(2).says("`trunk`");
    project.run(&["check", "--since=--all"]).exits(2).says("`--all`");
    let check = "\"$MEMLS\" check --since origin/main";
    let said = project.sh(&format!(
        "git clone -q --depth 1 \"file://$PWD\" ../shallow; cd ../shallow; {check} 2>&1 || true"
    ));
    assert!(said.contains("fetch-depth: 0"), "{said}");
    let cure = said.split('`').find(|part| part.starts_with("git fetch")).unwrap();
    assert!(project.sh(&format!("cd ../shallow; {cure}; {check}")).contains("No problems"));
}

#[test]
fn a_note_that_came_with_a_merge_has_its_date() {
    let project = branch();
    project.sh(
        "git commit -q --allow-empty -m side; git checkout -q main; git merge -q --no-commit --no-ff work
        echo 'Toner is in the cellar.' > memory/toner.md; git add .
        git commit -qm merge --date 2025-03-04T12:00:00Z",
    );
    project.run(&["search", "toner"]).says("2025-03-04");
}

#[test]
fn instructions_that_move_and_leave_a_pointer_keep_their_older_faults() {
    for pointer in ["echo @AGENTS.md > CLAUDE.md", "ln -s AGENTS.md CLAUDE.md"] {
        let project = branch();
        project.write("CLAUDE.md", "Read [the plan](plan.md).\n");
        project.sh(&format!("git commit -qam plan; git branch -f main; mv CLAUDE.md AGENTS.md; {pointer}"));
        for step in ["true", "git add .; git commit -qm moved"] {
            project.sh(step);
            assert_eq!(findings(&project), [""; 0], "{pointer}; {step}");
            project.run(&["check", "--since", "main"]).hides("now loads CLAUDE.md");
        }
        project.sh("echo 'Read [the map](map.md).' >> AGENTS.md");
        assert_eq!(findings(&project), ["warning broken-link AGENTS.md"]);
    }
}

#[test]
fn a_copy_of_an_older_fault_is_new() {
    let project = branch();
    project.sh("echo More. >> memory/fax.md; echo 'Read [this](paper.md).' > memory/copy.md");
    assert_eq!(findings(&project), ["warning broken-link memory/copy.md"]);
}

#[test]
fn a_renamed_note_is_made_stale_like_any_other() {
    let project = branch();
    project.sh("git mv memory/pool.md memory/sizes.md; git rm -qr src/db; git commit -qm three");
    assert_eq!(findings(&project), ["warning stale-path memory/sizes.md"; 2]);
}

#[test]
fn linked_code_counts_as_named_code_does() {
    let project = branch();
    project
        .write("CLAUDE.md", "Size [the pool](src/db/pool.rs#L1), and never [build](dist/app.js) by hand.\n");
    project.write("memory/mail.md", "Mail is in [one file](../src/mail.rs).\n");
    project.write("memory/pool.md", "Mind [the scripts](../web/package.json).\n");
    project.sh("git commit -qam links; git branch -f main
        git rm -qr src/db; git mv src/mail.rs 'src/e mail.rs'; echo >> web/package.json");
    for step in ["true", "git commit -qam three"] {
        project.sh(step);
        assert_eq!(findings(&project), ["warning stale-path CLAUDE.md", "warning stale-path memory/mail.md"]);
    }
    assert_eq!(
        report(&project)["since"]["notes"],
        json!([{"path": "memory/pool.md", "files": ["web/package.json"]}])
    );
    project.run(&["check", "--select", "stale-path", "--fix", "--unsafe-fixes"]);
    assert_eq!(project.read("memory/mail.md"), "Mail is in [one file](../src/e%20mail.rs).\n");
}

#[test]
fn a_link_is_exempt_where_the_same_path_in_backticks_is() {
    let project = branch();
    project.write(
        "CLAUDE.md",
        "Write new queries to [the folder](src/db/).\n\nImport from `lib/mail.rs`, not [this](src/mail.rs).\n\n\
         `src/db/pool.rs` was deleted.\n\nSee [the pool](src/db/pool.rs) for it.\n",
    );
    project.sh("git add .; git commit -qm links; git branch -f main
        git rm -qr src/db; mkdir lib; git mv src/mail.rs lib; git commit -qm three");
    assert!(!findings(&project).iter().any(|finding| finding.ends_with("CLAUDE.md")));
}

#[test]
fn a_fault_in_a_new_sentence_is_new_though_another_note_has_lost_the_same() {
    let project = branch();
    project
        .sh("echo 'No more faxes.' > memory/fax.md; echo 'Now [this](paper.md) counts.' >> memory/pool.md");
    assert_eq!(findings(&project), ["warning broken-link memory/pool.md"]);
}

#[test]
fn a_deleted_makefile_makes_only_its_own_targets_stale() {
    let project = branch();
    project.write("Makefile", "ship:\n\techo\n");
    project.write("CLAUDE.md", "Release with `make ship`.\n\nClean up with `make tidy`.\n");
    project.sh("git add .; git commit -qm make; git branch -f main; rm Makefile");
    for step in ["true", "git commit -qam three"] {
        project.sh(step);
        assert_eq!(findings(&project), ["warning stale-command CLAUDE.md"]);
    }
    project.run(&["check", "--fail-on", "warning", "CLAUDE.md"]).exits(0);
    project.write(".gitignore", "Makefile\n");
    assert_eq!(findings(&project), [""; 0]);
}
