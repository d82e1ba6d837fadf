//! Paths that git shows to have moved or gone: in `check`, in the editor, in search and in the hook.

use serde_json::{Value, json};

use crate::client::{Client, Editor};
use crate::project::{BINARY, Project, finish};

const NOTE: &str = "memory/pool.md";
const TEXT: &str = "The database pool is sized in `db/pool.ts`.\n";

fn shop(text: &str) -> Project {
    let code: String = (0..20).map(|it| format!("export const size{it} = {it}\n")).collect();
    let project = Project::new(&[("src/db/pool.ts", &code), ("src/app.ts", "export {}\n"), (NOTE, text)]);
    project.sh("rm -r .git; git init -q; git add -A; git commit -qm start");
    project
}

fn check(project: &Project) -> String {
    project.sh("\"$MEMLS\" check --select stale-path")
}

fn commit(project: &Project, script: &str) -> String {
    project
        .sh(&format!("{script}; git add -A; git commit -qm next; git log -1 --format=%h"))
        .trim()
        .to_owned()
}

fn told(project: &Project, tool: &str, input: Value) -> String {
    let event =
        json!({"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": tool, "tool_input": input});
    finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0).stdout
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[test]
fn a_file_is_followed_as_head_moves_on_and_back() {
    let project = shop(TEXT);
    assert!(!check(&project).contains("pool.ts"));
    project.sh("mv src/db/pool.ts src/db/sizes.ts");
    assert_has(&check(&project), "'db/pool.ts' has been moved or deleted since the last commit.");
    let id = commit(&project, "true");
    assert_has(&check(&project), &format!("'db/pool.ts' was moved to 'db/sizes.ts' in commit {id}."));
    let id = commit(&project, "mkdir lib; mv src/db/sizes.ts lib");
    assert_has(&check(&project), &format!("was moved to 'lib/sizes.ts' in commit {id}."));
    let id = commit(&project, "rm lib/sizes.ts");
    assert_has(&check(&project), &format!("was deleted in commit {id}."));
    project.sh("git reset -q --hard HEAD~2; git pack-refs --all");
    project.run(&["check", "--select", "stale-path", "--fix", "--unsafe-fixes"]).exits(0);
    assert_eq!(project.read(NOTE), TEXT.replace("pool.ts", "sizes.ts"));
}

#[test]
fn a_file_that_became_its_own_template_is_not_stale() {
    let project = shop(TEXT);
    commit(&project, "mv src/db/pool.ts src/db/pool.ts.tmpl");
    assert!(!check(&project).contains("pool.ts"));
}

#[test]
fn a_name_that_many_folders_had_is_not_taken_for_the_one_at_the_top() {
    let project = shop("Each module has its routes in `ports/`. The icons are in `art/`.\n");
    commit(&project, "for it in ports cart/ports mail/ports art; do mkdir -p $it; echo $it > $it/a.ts; done");
    commit(&project, "rm -r ports cart mail art");
    let found = check(&project);
    assert_has(&found, "'art/' was deleted");
    assert!(!found.contains("'ports/'"), "{found}");
}

#[test]
fn folders_commands_instructions_and_memory_at_home_are_checked() {
    let project = shop("Queries are in `src/db/`.\n");
    project.write("CLAUDE.md", "```sh\nnode ./src/db/pool.ts --dry\n```\n");
    project.write(".claude/skills/a/SKILL.md", TEXT);
    project.write(project.home_memory().join("own.md"), TEXT);
    commit(&project, "mv src/db src/store");
    let found = project.sh("\"$MEMLS\" check --home --select stale-path");
    for part in ["'src/db/' was moved to 'src/store/'", "'src/store/pool.ts'", "own.md"] {
        assert_has(&found, part);
    }
    assert!(!found.contains("SKILL.md"));
}

#[test]
fn a_warm_check_starts_no_git() {
    let project = shop(TEXT);
    commit(&project, "rm src/db/pool.ts");
    let first = check(&project);
    assert_has(&first, "was deleted");
    assert_eq!(project.sh("PATH=/none \"$MEMLS\" check --select stale-path"), first);
}

#[test]
fn a_clone_that_lacks_history_contents_or_files_gives_only_what_is_certain() {
    let project = shop(TEXT);
    commit(&project, "mv src/db/pool.ts src/db/sizes.ts; echo >> src/db/sizes.ts");
    let in_clone = |options: &str, name: &str, then: &str| {
        let clone = format!(
            "git config uploadpack.allowFilter true; git clone -q {options} \"file://$PWD\" ../{name}"
        );
        project.sh(&format!("{clone}; cd ../{name}; {then}; \"$MEMLS\" check --select stale-path"))
    };
    assert!(!in_clone("--depth 1", "shallow", "true").contains("pool.ts"));
    assert_has(
        &project.sh("cd ../shallow; git fetch -q --unshallow; \"$MEMLS\" check --select stale-path"),
        "was moved",
    );
    // It could only tell the move by fetching the old contents.
    assert_has(&in_clone("--filter=blob:none", "partial", "true"), "was deleted");
    let sparse = in_clone("", "sparse", "git checkout -q HEAD~; git sparse-checkout set memory");
    assert!(!sparse.contains("pool.ts"));
}

#[test]
fn the_editor_notices_a_new_commit() {
    let project = shop(TEXT);
    commit(&project, "git checkout -qb side; rm src/db/pool.ts");
    let mut client = Client::start(project, Editor::VsCode);
    client.open(NOTE);
    client.shows(NOTE, &["stale-path"]);
    commit(&client.project, "git checkout -q HEAD~ src/db/pool.ts");
    client.shows(NOTE, &[]);
}

#[test]
fn a_hit_and_a_pointer_name_the_public_paths_that_have_gone() {
    let project = shop(&format!("{TEXT}See `src/main.ts`. <private>And `src/app.ts`.</private>\n"));
    commit(&project, "mv src/db/pool.ts src/db/sizes.ts; rm src/app.ts; echo 1 > src/main.ts");
    let mark = "May be out of date: db/pool.ts is now db/sizes.ts.";
    project.run(&["search", "database"]).says(mark).hides("app.ts");
    let hits = project.run(&["search", "database", "--format", "json"]).json();
    assert_eq!(hits["hits"][0]["gone"], json!([{"path": "db/pool.ts", "moved_to": "db/sizes.ts"}]));
    assert_has(&told(&project, "Read", json!({"file_path": "src/main.ts"})), mark);
}

#[test]
fn the_hook_names_the_notes_that_a_move_or_a_deletion_leaves_behind() {
    for (command, news) in [
        ("git mv src/db/pool.ts src/sizes.ts", "src/db/pool.ts has moved to src/sizes.ts."),
        ("cd src && mv db/pool.ts . 2>/dev/null", "src/db/pool.ts has moved to src/pool.ts."),
        ("rm -rf src/db", "src/db is gone."),
        ("git rm -q src/db/pool.ts", "src/db/pool.ts is gone."),
    ] {
        let project = shop(TEXT);
        project.write("AGENTS.md", "# Shop\nEdit src/db/pool.ts with care.\n");
        let input = json!({"command": command});
        assert!(!told(&project, "Bash", input.clone()).contains("still mention"));
        project.sh(command);
        let places = r"These still mention it, so update them:\n- AGENTS.md:2\n- memory/pool.md:1";
        assert_has(&told(&project, "Bash", input.clone()), &format!("{news} {places}"));
        assert!(!told(&project, "Bash", input).contains("still mention"));
    }
}

#[test]
fn a_patch_that_deletes_is_told_and_a_move_that_keeps_the_mention_true_is_not() {
    let project = shop(TEXT);
    project.sh("mv src/db db");
    assert!(!told(&project, "Bash", json!({"command": "mv src/db db"})).contains("still mention"));
    project.sh("rm db/pool.ts");
    let patch = "*** Begin Patch\n*** Delete File: db/pool.ts\n*** End Patch";
    assert_has(&told(&project, "apply_patch", json!({"command": patch})), "db/pool.ts is gone. These still");
}

#[test]
fn a_kind_of_file_and_a_path_that_the_note_knows_to_be_gone_are_left_alone() {
    let text = "Each has `docs/faq.md` and `spec.md`. Run `make_all.sh`. Name modules like `src/db/pool.ts`.\n\nRead `src/app.ts`. Later, `src/app.ts` was removed.\n";
    let project = shop(text);
    commit(&project, "mkdir -p a/docs b/docs; touch a/docs/faq.md b/docs/faq.md a/spec.md a/make_all.sh");
    commit(&project, "rm -r a b src");
    let found = project.run(&["check", "--select", "stale-path", "--format", "json"]).json();
    assert_eq!(found["findings"].as_array().unwrap().len(), 1);
    assert_has(found["findings"][0]["message"].as_str().unwrap(), "'make_all.sh' was deleted");
}

#[test]
fn a_mention_that_a_reply_has_no_room_for_does_not_count_as_told() {
    let project = Project::new(&[]);
    for name in ["pool", "cache"] {
        for number in 0..6 {
            project.write(
                format!("memory/{name}{number}.md"),
                format!("Edit `src/{name}.ts` in step {number}.\n"),
            );
        }
    }
    let input = json!({"command": "rm src/pool.ts src/cache.ts"});
    let mentions = || told(&project, "Bash", input.clone()).matches(r"\n- memory/").count();
    assert_eq!([mentions(), mentions(), mentions()], [10, 2, 0]);
}

#[test]
fn a_deleted_packages_file_is_not_taken_for_its_twin_in_a_moved_package() {
    // Git pairs the twin that comes first, so each package is the deleted one in turn.
    for (moved, deleted) in [("cart", "mail"), ("mail", "cart")] {
        let project = shop(&format!("See `{moved}/src/index.ts`.\n\nSee `{deleted}/src/index.ts`.\n"));
        commit(
            &project,
            &format!(
                "mkdir -p cart/src mail/src; echo 'export 1' | tee cart/src/index.ts > mail/src/index.ts
                for it in a b c; do echo $it > {moved}/src/$it.ts; done; echo 2 > {deleted}/package.json"
            ),
        );
        commit(&project, &format!("mv {moved} site; rm -r {deleted}"));
        for (step, place) in [("touch later", "site"), ("mv site www", "www")] {
            commit(&project, step);
            let found = check(&project);
            assert_has(&found, &format!("'{moved}/src/index.ts' was moved to '{place}/src/index.ts'"));
            assert_has(&found, &format!("'{deleted}/src/index.ts' was deleted"));
        }
    }
}

#[test]
fn a_safe_fix_follows_a_linked_note_but_takes_no_namesake_for_it() {
    for (change, expected) in [
        ("rm memory/keys.md", "keys.md"),
        ("mv memory/keys.md memory/locks.md", "keys.md"),
        ("rm memory/db/keys.md; mkdir memory/web; mv memory/keys.md memory/web", "web/keys.md"),
    ] {
        for then in ["true", "git add -A; git commit -qm next"] {
            let project = shop("Read [this](keys.md).\n");
            commit(
                &project,
                "mkdir memory/db; echo Doors. > memory/keys.md; echo Tables. > memory/db/keys.md",
            );
            project.sh(&format!("{change}; {then}"));
            project.run(&["check", "--fix"]);
            assert_eq!(project.read(NOTE), format!("Read [this]({expected}).\n"), "{change}; {then}");
        }
    }
}
