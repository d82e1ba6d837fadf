//! Whatever a checkout's settings say, the git that memls starts runs no program and writes nothing.

use serde_json::json;

use crate::project::{BINARY, Project, files_under, finish, note};

fn shop() -> Project {
    let text = note("pool", "") + "The pool of twenty is sized by `size_of_pool` in `src/old.rs`.\n";
    Project::new(&[("memory/pool.md", &text), ("src/old.rs", "fn size_of_pool() {}\n")])
}

/// Runs each command that asks git something.
fn use_memls(project: &Project) {
    for command in
        ["search pool", "check --select stale-name,stale-path", "review", "index --dry-run", "history"]
    {
        project.run(&command.split(' ').collect::<Vec<_>>());
    }
    for name in ["SessionStart", "UserPromptSubmit", "Stop"] {
        let event = json!({"hook_event_name": name, "session_id": "s", "prompt": "is the pool twenty"});
        finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0);
    }
}

#[test]
fn no_program_in_the_settings_runs_and_git_writes_nothing() {
    let project = shop();
    project.sh(
        r#"rm -r .git; git init -q; git add -A; git commit -qm start
        git mv src/old.rs src/new.rs; git commit -qm move
        printf '#!/bin/sh\ntouch "$HOME/ran"\n' > ../trap; chmod +x ../trap
        for key in filter.x.clean filter.x.smudge diff.x.textconv diff.x.command diff.external merge.x.driver \
            core.fsmonitor core.pager gpg.program; do git config $key "$PWD/../trap"; done
        git config log.showSignature true; git config log.diffMerges remerge
        echo '* filter=x diff=x merge=x' > .git/info/attributes
        echo More. >> memory/pool.md; echo 'fn size_of_pond() {}' > src/new.rs"#,
    );
    let before = files_under(&project.root.join(".git"));
    use_memls(&project);
    project.run(&["check", "--select", "stale-name"]).says("size_of_pool");
    assert!(!project.home().join("ran").exists());
    assert_eq!(files_under(&project.root.join(".git")), before);
    project.sh("git diff HEAD || true; test -e $HOME/ran");
}

#[test]
fn a_committed_folder_that_looks_like_a_repository_is_only_a_folder() {
    let project = shop();
    project.sh(
        r#"rm -r .git; cd memory; git init -q; git add -A; git commit -qm inner
        git config core.worktree .; git config filter.x.clean 'touch $HOME/ran; cat'
        echo '* filter=x' > .gitattributes; mv .git/HEAD .git/objects .git/refs .git/index .git/config .; rm -r .git
        cd ..; git init -q; git add -A; git commit -qm start; echo More. >> memory/pool.md"#,
    );
    use_memls(&project);
    assert!(!project.home().join("ran").exists());
}

#[test]
fn a_note_keeps_its_day_whatever_variables_and_settings_git_is_given() {
    let project = shop();
    project.sh("rm -r .git; git init -q; git add -A; git commit -qm start --date 2025-01-05T12:00
        git config log.showRoot false; git config i18n.logOutputEncoding UTF-16");
    let mut search = project.command(BINARY);
    search.args(["search", "pool", "--before", "2025-02-01"]).env("GIT_DIR", "elsewhere");
    finish(search.env("GIT_INDEX_FILE", "other"), "").says("memory/pool.md");
}

#[test]
fn a_checkout_that_is_no_longer_sparse_is_checked_in_full() {
    let text = note("pool", "") + "Run `npm run gone` first.\n";
    let project =
        Project::new(&[("memory/pool.md", &text), ("package.json", r#"{"scripts": {"test": "x"}}"#)]);
    project.sh("rm -r .git; git init -q; git add -A; git commit -qm start; git sparse-checkout set memory");
    project.run(&["check"]).hides("stale-command");
    project.sh("git sparse-checkout disable");
    project.run(&["check"]).says("stale-command");
}

#[test]
fn without_git_on_the_path_a_globally_ignored_note_stays_out_of_the_index() {
    let project = Project::new(&[("memory/MEMORY.md", "# Memory\n"), ("memory/own.md", &note("own", ""))]);
    project.write("memory/pool.md", note("pool", ""));
    project.write("../home/.config/git/ignore", "own.md\n");
    finish(project.command(BINARY).arg("index").env("PATH", project.home()), "").exits(0);
    let index = project.read("memory/MEMORY.md");
    assert!(index.contains("pool.md") && !index.contains("own"), "{index}");
}
