//! The hooks and servers that `memls init` finds in an agent's settings, and where it puts its own.

use serde_json::{Value, json};

use crate::project::Project;

#[test]
fn the_hooks_of_an_earlier_version_are_renewed_in_place() {
    let old = "command -v memls >/dev/null 2>&1 || exit 0; exec memls hook";
    let hooks = json!({"hooks": {
        "Stop": [{"hooks": [{"command": old}, {"command": "make"}]}],
        "SessionStart": [{"hooks": [{"command": "memls hook", "timeout": 5}]}],
    }});
    let project = Project::new(&[(".claude/settings.json", &hooks.to_string())]);
    project.run(&["init", "--yes"]).exits(0);
    let settings: Value = serde_json::from_str(&project.read(".claude/settings.json")).unwrap();
    let new = "memls hook --agent claude; exit 0";
    assert_eq!(
        settings["hooks"]["Stop"],
        json!([{"hooks": [{"command": new, "timeout": 30}, {"command": "make"}]}])
    );
    assert_eq!(settings["hooks"]["SessionStart"], json!([{"hooks": [{"command": new, "timeout": 5}]}]));
    project.run(&["init", "--yes"]).says("Nothing to add");
}

#[test]
fn a_hook_with_a_list_of_tools_and_with_args_is_not_added_again() {
    let item = json!([{"matcher": "Write, Edit,MultiEdit, Bash, PowerShell, Agent", "hooks": [{"command": "memls", "args": ["hook"]}]}]);
    let project =
        Project::new(&[(".claude/settings.json", &json!({"hooks": {"PreToolUse": item}}).to_string())]);
    for arguments in [&["init", "--yes"][..], &["init", "--yes", "--remove"]] {
        project.run(arguments).exits(0);
        let settings: Value = serde_json::from_str(&project.read(".claude/settings.json")).unwrap();
        assert_eq!(settings["hooks"]["PreToolUse"], item);
    }
}

#[test]
fn codexs_hooks_join_those_in_its_toml_settings() {
    let own = "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = './notify.sh' # Ours.";
    for text in [format!("{own}\n"), own.replace('\n', "\r\n")] {
        let project = Project::new(&[(".codex/config.toml", &text)]);
        let before = project.snapshot();
        project.run(&["init", "--yes"]).exits(0);
        assert_eq!(project.read(".codex/config.toml").matches("memls hook --agent codex").count(), 5);
        assert!(!project.root.join(".codex/hooks.json").exists());
        project.run(&["init", "--yes"]).says("Nothing to add");
        project.run(&["init", "--yes", "--remove"]).exits(0);
        assert_eq!(project.snapshot(), before);
    }
}

#[test]
fn copilot_and_opencode_are_set_up_and_taken_out_without_a_trace() {
    let project = Project::new(&[
        ("opencode.json", r#"{"provider": {"key": "walnut"}}"#),
        (".github/mcp.json", r#"{"mcpServers": {"docs": {"args": ["walnut"]}}}"#),
    ]);
    let before = project.snapshot();
    let init = ["init", "--agent", "copilot,opencode"];
    project
        .run(&[&init[..], &["--dry-run"]].concat())
        .says("timeoutSec")
        .says("plugins/memls.js")
        .hides("walnut");
    project.run(&[&init[..], &["--yes"]].concat()).exits(0);
    project.run(&["init", "--yes"]).says("Nothing to add for GitHub Copilot, OpenCode");
    project.run(&["init", "--yes", "--remove"]).exits(0);
    assert_eq!(project.snapshot(), before);
    assert!(!project.root.join(".opencode").exists() && !project.root.join(".github/hooks").exists());
}

#[test]
fn a_plugin_that_someone_else_wrote_is_kept() {
    let (name, script) = (".opencode/plugins/memls.js", "export const Ours = () => ({});\n");
    let project = Project::new(&[(name, script)]);
    project.run(&["init", "--yes"]).exits(0).says("by hand");
    project.run(&["init", "--yes", "--remove"]).exits(0);
    assert_eq!(project.read(name), script);
}

#[test]
fn a_plugin_that_someone_changed_is_kept_unless_only_its_line_endings_differ() {
    let name = ".opencode/plugins/memls.js";
    let project = Project::new(&[]);
    project.run(&["init", "--yes", "--agent", "opencode"]).exits(0);
    let written = project.read(name);
    let changed = written.replace("30_000", "60_000");
    project.write(name, &changed);
    project.run(&["init", "--yes"]).exits(0).says("changed by hand");
    project.run(&["init", "--yes", "--remove"]).exits(0).says("changed by hand");
    assert_eq!(project.read(name), changed);

    project.write(name, written.replace('\n', "\r\n"));
    project.run(&["init", "--yes", "--remove"]).exits(0);
    assert!(!project.root.join(name).exists());
}
