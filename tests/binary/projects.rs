//! `memls projects`, `search --all-projects`, and the hook's word on stranded memory.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::project::{BINARY, Project, Ran, finish, note, token};

/// Gives the project at `path` one note in Claude Code's folder, and returns the host's folder for it.
fn store(project: &Project, path: &Path) -> PathBuf {
    let slug = path.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = project.home().join(".claude/projects").join(slug);
    project.write(folder.join("memory/MEMORY.md"), "- [Pool](pool.md) — twenty\n");
    project.write(folder.join("memory/pool.md"), note("pool", ""));
    folder
}

fn record(project: &Project, path: &Path) {
    let session = format!("{}\n{}\n", json!({"type": "summary"}), json!({"cwd": path.join("src")}));
    project.write(store(project, path).join("one.jsonl"), session);
}

fn beside(project: &Project, name: &str) -> PathBuf {
    project.root.parent().unwrap().join(name)
}

fn only_row(project: &Project) -> Value {
    let listed = project.run(&["projects", "--format", "json"]).exits(0).json();
    assert_eq!((&listed["version"], listed["projects"].as_array().unwrap().len()), (&json!(1), 1));
    listed["projects"][0].clone()
}

fn start_session(project: &Project) -> Ran {
    let event = json!({"hook_event_name": "SessionStart", "cwd": project.root, "session_id": "s"});
    finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0)
}

#[test]
fn each_hosts_memory_is_listed() {
    let project = Project::new(&[]);
    project.run(&["projects"]).exits(0).says("No agent keeps memory");
    project.write(store(&project, &project.root).join("memory/key.md"), token());
    let registry = json!({"projects": {beside(&project, "old").to_str().unwrap(): "old"}});
    project.write("../home/.gemini/projects.json", registry.to_string());
    project.write("../home/.gemini/tmp/old/memory/a.md", "Tiles.\n");
    project.write("../home/.claude/agent-memory/reviewer/MEMORY.md", "- fact\n".repeat(100));
    project.write("../home/.hermes/memories/MEMORY.md", "word ".repeat(220));
    project.write("../home/.openclaw/workspace/MEMORY.md", "Waters on Mondays.\n");
    project.transcript(
        r#"
        $ memls projects
        [ROOT]  (claude)
          2 notes, changed [TODAY], 1 error, 0% full
          [HOME]/.claude/projects/[SLUG]/memory
        [TEMP]/old  (gemini; its folder is gone)
          1 note, changed [TODAY], 0 errors
          [HOME]/.gemini/tmp/old/memory
        agent reviewer  (claude)
          0 notes, changed [TODAY], 0 errors, 50% full
          [HOME]/.claude/agent-memory/reviewer
        every project  (hermes)
          1 note, changed [TODAY], 0 errors, 50% full
          [HOME]/.hermes/memories
        every project  (openclaw)
          1 note, changed [TODAY], 0 errors, 0% full
          [HOME]/.openclaw/workspace

        If a project has only moved, run `memls adopt` in its new place, with its memory folder from above.
        [exit 0]
        "#,
    );
}

#[test]
fn a_path_with_marks_is_found_on_the_disk() {
    let project = Project::new(&[("../my/readme", ""), ("../my.shop/v_2/readme", "")]);
    store(&project, &beside(&project, "my.shop/v_2"));
    let row = only_row(&project);
    assert_eq!(row["project_path"], json!(beside(&project, "my.shop/v_2")));
    assert_eq!(row["project_state"], "found");
}

#[test]
fn a_gone_projects_path_comes_only_from_a_record() {
    let project = Project::new(&[]);
    let path = beside(&project, "old.shop");
    store(&project, &path);
    let row = only_row(&project);
    assert_eq!((&row["project_path"], &row["project_state"]), (&Value::Null, &json!("unknown")));
    record(&project, &path);
    assert_eq!(only_row(&project)["project_path"], json!(path));

    let project = Project::new(&[]);
    let path = beside(&project, "old.shop");
    store(&project, &path);
    project.write("../home/.claude.json", json!({"projects": {path.to_str().unwrap(): {}}}).to_string());
    assert_eq!(only_row(&project)["project_path"], json!(path));
}

#[test]
fn a_project_out_of_sight_is_not_called_gone() {
    for place in ["/no-such-top/shop", "empty/shop", "unplugged/shop", "dangling/shop", "dangling"] {
        for prepare in [record, |project: &Project, path: &Path| _ = store(project, path)] {
            let project = Project::new(&[]);
            std::fs::create_dir(beside(&project, "empty")).unwrap();
            std::os::unix::fs::symlink("nowhere", beside(&project, "dangling")).unwrap();
            prepare(&project, &beside(&project, place));
            assert_eq!(only_row(&project)["project_state"], "unknown", "{place}");
        }
    }
}

#[test]
fn a_search_of_all_projects_names_each_hits_project() {
    let project = Project::new(&[("memory/here.md", "The pool is here.\n")]);
    let old = beside(&project, "old");
    project.write(store(&project, &old).join("memory/pay.md"), note("pool pay", "private: true\n"));
    let found = project.run(&["search", "pool", "--all-projects", "--format", "json"]).exits(0).json();
    let projects: Vec<&Value> = found["hits"].as_array().unwrap().iter().map(|hit| &hit["project"]).collect();
    assert!(projects.contains(&&json!(old)) && projects.contains(&&json!(project.root)), "{found}");
    project
        .run(&["search", "pool", "--all-projects"])
        .says(&format!("Project: {}", old.display()))
        .hides("pay");
    project.run(&["search", "pool"]).hides("pool.md").hides("Project:");
}

#[test]
fn a_session_with_no_memory_hears_of_a_moved_projects() {
    let project = Project::new(&[("../live/project/readme", "")]);
    for other in ["other", "old-project", "live/project"] {
        record(&project, &beside(&project, other));
    }
    assert_eq!(start_session(&project).all, "");
    let old = beside(&project, "before/project");
    record(&project, &old);
    start_session(&project).says("-before-project/memory is from").says("memls adopt").hides("live");
    project.run(&["adopt", old.to_str().unwrap()]).exits(0);
    assert_eq!(start_session(&project).all, "");
}

#[test]
fn a_session_with_no_memory_hears_of_a_worktrees() {
    let project = Project::new(&[]);
    let worktree = beside(&project, "feature");
    store(&project, &worktree);
    assert_eq!(start_session(&project).all, "");
    project.write(".git/worktrees/feature/gitdir", format!("{}/.git\n", worktree.display()));
    start_session(&project).says("-feature/memory is from a worktree of this repository");
}

#[test]
fn a_like_name_is_no_sign_of_a_renamed_project() {
    let project = Project::new(&[]);
    record(&project, &beside(&project, "project-v1"));
    assert_eq!(start_session(&project).all, "");
}
