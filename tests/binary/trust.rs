//! What git tracks leads outside the project only after `memls trust`.

use serde_json::json;

use crate::client::{Client, Editor};
use crate::project::{BINARY, Project, Ran, finish};

const DIARY: &str = "---\nname: diary\ndescription: Lawyer: zebra case\ntype: user\n---\nThe lawyer quoted nine thousand for the zebra case.\n";

/// Each way in which a file can lead to the folder `Documents` at home.
const WAYS_OUT: [&str; 8] = [
    "echo 'include = [\"~/Documents\"]' > memls.toml",
    "echo 'include = [\"../home/Documents\"]' > .memls.toml",
    "mkdir .claude; echo '{\"autoMemoryDirectory\": \"~/Documents\"}' > .claude/settings.local.json",
    "mkdir cfg; echo '{\"autoMemoryDirectory\": \"~/Documents\"}' > cfg/settings.json; ln -s cfg .claude",
    "ln -s ../home/Documents memory",
    "mkdir memory; ln -s ../../home/Documents/diary.md memory/law.md",
    "mkdir memory; ln -s ../home/Documents away; ln -s ../away/diary.md memory/law.md",
    "echo '@~/Documents/diary.md' > CLAUDE.md",
];

fn project_with(way_out: &str) -> Project {
    let project = Project::new(&[("../home/Documents/diary.md", DIARY)]);
    // Claude Code has its own question about an import from outside, to which the user has said yes.
    let approval = json!({"hasClaudeMdExternalIncludesApproved": true});
    let projects = json!({"projects": {project.root.to_str().unwrap(): approval}});
    project.write("../home/.claude/.claude.json", projects.to_string());
    project.sh(&format!("rm -r .git; git init -q; {way_out}"));
    project
}

fn cloned(way_out: &str) -> Project {
    project_with(&format!("{way_out}; git add -A; git commit -qm start"))
}

fn hook(project: &Project, name: &str) -> Ran {
    let prompt = "what did the lawyer quote for the zebra case";
    let event = json!({"hook_event_name": name, "session_id": name, "prompt": prompt});
    finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0)
}

/// Whether memls reads the diary, as a note with a fault or as an import.
fn reads_diary(project: &Project) -> bool {
    project.run(&["check", "--home"]).stdout.contains("unquoted-description")
        || project.run(&["context", "--print"]).stdout.contains("zebra")
}

#[test]
fn nothing_outside_is_shown_recorded_or_changed_and_the_path_is_named() {
    for way_out in WAYS_OUT {
        let project = cloned(way_out);
        hook(&project, "SessionStart").says("memls trust").hides("zebra");
        hook(&project, "UserPromptSubmit").hides("zebra");
        project.run(&["search", "--home", "lawyer"]).says("memls trust").hides("zebra");
        project.run(&["context", "--print"]).says("memls trust").hides("zebra");
        project.run(&["check", "--home", "--fix"]).says("memls trust").hides("zebra");
        assert_eq!(project.read("../home/Documents/diary.md"), DIARY, "{way_out}");
        project.sh("! grep -rqas zebra $HOME/.local");
    }
}

#[test]
fn trust_lets_each_way_out_through_until_it_is_revoked() {
    for way_out in WAYS_OUT {
        let project = cloned(way_out);
        project.run(&["trust"]).exits(1).says("home/Documents");
        assert!(!reads_diary(&project), "{way_out}");
        project.run(&["trust", "--yes"]).exits(0).hides("warning");
        assert!(reads_diary(&project), "{way_out}");
        project.run(&["trust"]).exits(0).says("Nothing here waits");
        project.run(&["trust", "--revoke"]).exits(0);
        assert!(!reads_diary(&project), "{way_out}");
    }
}

#[test]
fn the_users_own_untracked_set_up_needs_no_trust() {
    for way_out in WAYS_OUT {
        let project = project_with(&format!("echo a > a; git add a; git commit -qm start; {way_out}"));
        assert!(reads_diary(&project), "{way_out}");
        project.run(&["check", "--home"]).hides("memls trust");
    }
    let project = cloned(
        "echo '@memory/diary.md' > CLAUDE.md; echo /memory > .gitignore; ln -s ../home/Documents memory",
    );
    project.run(&["context", "--print"]).says("zebra").hides("memls trust");
}

#[test]
fn trust_holds_in_a_worktree_and_ends_when_the_path_changes() {
    let project = cloned(WAYS_OUT[0]);
    finish(project.command(BINARY).arg("trust"), "y\n").exits(0).says("Trusted 1 path");
    assert!(project.sh("git worktree add -q ../other; cd ../other; $MEMLS search lawyer").contains("zebra"));
    project.sh("mv ../home/Documents ../home/Papers; sed -i.old s/Documents/Papers/ memls.toml");
    project.run(&["search", "lawyer"]).says("memls trust").hides("zebra");
}

#[test]
fn a_link_to_an_untracked_file_or_into_gits_folder_needs_trust_too() {
    for target in [".env", ".git/diary.md"] {
        let project = cloned(&format!("mkdir memory; ln -s ../{target} memory/law.md"));
        project.write(target, DIARY);
        project.run(&["search", "lawyer"]).says("memls trust").hides("zebra");
    }
    let project = cloned("echo 'Ask the lawyer.' > .cursorrules; ln -s .cursorrules CLAUDE.md");
    project.run(&["context", "--agent", "claude", "--print"]).says("lawyer").hides("memls trust");
}

#[test]
fn nothing_is_written_through_a_link_that_is_not_trusted() {
    let project =
        cloned("echo Hi > CLAUDE.md; echo '{}' > ../home/own.json; ln -s ../home/own.json .mcp.json");
    project.run(&["init", "--yes"]).exits(1).says("`memls trust .mcp.json`");
    assert_eq!(project.read("../home/own.json"), "{}\n");
    project.run(&["trust", "--yes", ".mcp.json"]).exits(0);
    project.run(&["init", "--yes"]).exits(0);
}

#[test]
fn a_hosts_settings_cannot_name_an_instruction_file_outside() {
    let project = cloned(
        "mkdir .gemini; echo '{\"context\": {\"fileName\": \"../home/Documents/diary.md\"}}' > .gemini/settings.json",
    );
    project.run(&["context", "--agent", "gemini", "--print"]).hides("zebra");
    assert!(!reads_diary(&project));
}

#[test]
fn a_running_editor_names_the_path_and_reads_it_once_it_is_trusted() {
    let mut client = Client::start(cloned(WAYS_OUT[4]), Editor::Neovim);
    client.wait_until(|client| client.messages.iter().any(|message| message.contains("memls trust")));
    client.project.run(&["trust", "--yes"]).exits(0);
    client.shows("memory/diary.md", &["unquoted-description"]);
}

#[test]
fn a_worktree_inside_the_project_is_memory_only_to_those_who_ask_for_it() {
    let project = cloned("mkdir memory; echo Twenty. > memory/pool.md");
    project.sh("git worktree add -q .claude/worktrees/one; cp ../home/Documents/diary.md .claude/worktrees/one/memory");
    project.run(&["search", "twenty"]).says("memory/pool.md").hides("worktrees");
    project.run(&["check", "--fix"]).exits(0);
    project.run(&["check", ".", ".claude/worktrees/one"]).exits(1).says("unquoted-description");
    assert!(project.sh("cd .claude/worktrees/one; $MEMLS search lawyer").contains("zebra"));
}
